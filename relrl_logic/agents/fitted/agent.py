"""The default agent."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.base import EpisodeReport
from relrl_logic.agents.fitted.judged import JudgedAgent
from relrl_logic.data.records import all_checked, checked_choice, checked_record
from relrl_logic.data.transitions import Transition
from relrl_logic.data.walks import Walk
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation.runs import Run
from relrl_logic.interrupts import orderly_interrupts, uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy.program import Policy
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.serial import Kept
from relrl_logic.settings import Settings
from relrl_logic.training import coverage
from relrl_logic.training.backward import Stage
from relrl_logic.training.confusions import with_new_tests
from relrl_logic.training.curriculum import Curriculum
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fit import Fit
from relrl_logic.training.loop import is_due, label, proposals, refit
from relrl_logic.training.rule_stack import by_source
from relrl_logic.training.survey import Walker
from relrl_logic.training.trials import Rival, believed
from relrl_logic.worlds.protocol import Episode, Step, World, check_is_world, tasks_of

_log = logging.getLogger(__name__)


def _actions(run: Run) -> list[Atom]:
    return [decision.action for decision in run.decisions]


class FittedAgent(JudgedAgent):
    """Keeps its experience, labels each action with its regret, and fits a short list of rules.

    Where the bias declares goals, it first learns operators and regresses the goals through them.
    `training/loop.py` and `training/backward.py` have the algorithms, and `settings.py` all the
    settings.

    >>> from relrl_logic.worlds import BlocksWorld
    >>> agent = FittedAgent(Bias.builtin("blocks")).learn(BlocksWorld(4, "unstack"), episodes=30)
    >>> agent.score.success_rate
    1.0

    Args:
        keep: A `Policy` whose rules come first, and are never changed. Training obeys them, so
            the learned rules plan around them. It is saved with the agent.
        gamma: The discount. A lower one makes risky shortcuts worth taking, which changes the
            task. Where steps only cost and episodes end, the default is raised toward 1 if it
            would prefer a known route to a cheaper one.
        max_q_leaves: The most leaves in each Q tree.
        beam_width: The breadth of the search for each rule of the policy.
        max_rule_length: The most tests in a rule.
        merge_renamings: Pools states that differ only in the names of their objects. Off is
            slower, and never more correct.
    """

    kind = "fitted"

    _behaviour: Kept[Fit]
    """What training follows. It is refitted on a schedule, so two calls of `learn` equal one."""
    _induced: Kept[Fit | None]
    """The last fit for users with all its rules, where they may get only some."""

    def __init__(
        self,
        bias: Bias,
        *,
        keep: Policy | None = None,
        seed: int = 0,
        gamma: float = Settings.gamma,
        max_q_leaves: int = Settings.max_q_leaves,
        beam_width: int = Settings.beam_width,
        max_rule_length: int = Settings.max_rule_length,
        merge_renamings: bool = Settings.merge_renamings,
    ) -> None:
        options: dict[str, Any] = {
            "merge_renamings": checks.flag("merge_renamings", merge_renamings),
            "max_q_leaves": checks.whole("max_q_leaves", max_q_leaves, 2),
            "beam_width": checks.whole("beam_width", beam_width, 1),
            "max_rule_length": checks.whole("max_rule_length", max_rule_length, 1),
        }
        super().__init__(bias, keep, seed, gamma, **options)
        self._behaviour, self._induced = self._latest, None
        self._larger: World | None = None
        self._rivals: list[Rival] = []

    # Three ways to learn.

    def learn(
        self,
        world: World,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        max_steps: int | None = None,
        callback: Callable[[EpisodeReport], object] | None = None,
        validate: World | None = None,
    ) -> Self:
        """Trains as every agent does, and then measures the policy's `score` in the world.

        Each new policy is also tried in the world `validate`. Its failures there are learned
        from, and the best policy is kept. Those steps count in `progress.steps` and toward
        `steps`, which a trial may overrun. A later call without `validate` keeps its own policy.
        """
        check_is_world(world)
        if validate is not None:
            check_is_world(validate)
        self._tasks = tasks_of(world)
        if self._is_done and (episodes or steps):
            with orderly_interrupts():
                self._reopen(world, max_steps)
        # The best policy so far was perhaps judged in another world.
        self._larger, self._best_is_judged = validate, False
        try:
            super().learn(world, episodes, steps=steps, max_steps=max_steps, callback=callback)
        finally:
            self._larger = None
        with orderly_interrupts():
            self._adopt_best(self._rivals, world, max_steps)
        return self

    def fit(self, transitions: Iterable[Any]) -> Self:
        """Learns from (state, action, reward, next_state, terminated, actions) tuples.

        Objects with those attributes serve too. Without a seventh field, `next_actions`, a step
        that does not terminate counts only if the log shows its next state's actions elsewhere.
        So the last step of a cut-off episode may be left out, but is never taken for an end.
        """
        records = all_checked(transitions, "transition", checked_record, self.bias)
        with orderly_interrupts():
            with uninterrupted:
                used = self.experience.add_records(records)
                if not used:
                    raise RelRLError(
                        "no transition ends an episode or leads to a state whose actions the log "
                        "shows: log whole episodes, or give each its next_actions"
                    )
                for record in used:
                    self.progress.count(record)
                self._given += len(used)
            _log.info("%d of %d transitions lead to a known state", len(used), len(records))
            return self._fitted_offline(self._latest.goals)

    def imitate(self, choices: Iterable[Any]) -> Self:
        """Learns from a teacher's (state, actions, action) triples. They give no Q values."""
        checked = all_checked(choices, "choice", checked_choice, self.bias)
        with orderly_interrupts():
            with uninterrupted:
                self.experience.add_choices(checked)
            # Goal rules would come before what the teacher shows.
            return self._fitted_offline(GoalProgram())

    def _fitted_offline(self, goals: GoalProgram) -> Self:
        fit = refit(self.experience, self._behaviour, self.settings)
        gap = coverage.gap(self.experience, fit.policy, self.settings)
        with uninterrupted:
            self._adopt(replace(fit, goals=goals))
            self._behaviour, self._finished_at, self._best, self._gap = fit, fit.size, None, gap
            self._induced = None
        return self

    # The episode loop's hooks.

    def _choose_task(self, world: World, random: np.random.Generator) -> object:
        if not self._goals.is_learning:
            return super()._choose_task(world, random)
        self._task, position = None, self._goals.choose_task(len(self._tasks), random)
        return None if position is None else self._tasks[position]

    def _skip_task(self) -> None:
        self._goals.skip_task() if self._goals.is_learning else super()._skip_task()

    @property
    def _most_steps(self) -> float:
        return self._goals.step_limit

    def _begin_episode(self, random: np.random.Generator) -> None:
        # The end of an earlier call may have left users with other rules than training follows.
        if self._goals.stage is Stage.CHECK and self._latest.goals != self._goals.fit.program:
            self._adopt(replace(self._latest, goals=self._goals.fit.program))
        self._explorer: Explorer | Walker = (
            self._goals.begin(self._rules.goals, random)
            if self._goals.is_learning
            else Explorer(self.experience, self._behaviour, self.settings, random)
        )

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        return self._explorer.choose(state, actions)

    def _record(self, step: Transition) -> None:
        if isinstance(self._explorer, Walker):
            self._explorer.record(step)
        if not isinstance(self._explorer, Walker) or self._goals.shares(self.experience.log.size):
            self.experience.record(step)

    def _note_ending(self, report: EpisodeReport, last: Step) -> None:
        super()._note_ending(report, last)
        if report.terminated:
            self._endings.add(report.total_reward)

    def _end_episode(self, random: np.random.Generator) -> None:
        if isinstance(self._explorer, Walker):
            self._goals.end(self._explorer.walk)
            if self._latest.goals is not self._goals.fit.program:
                self._adopt(replace(self._latest, goals=self._goals.fit.program))
            if self._larger is not None and self._goals.stage is Stage.SOLVED:
                self._validate_goals(self._larger, random)
            return
        affordable = self.settings.max_noisy_outcomes / max(len(self.bias.modes), 1)
        if self.experience.forget_beyond(min(self.settings.max_noisy_pairs, int(affordable))):
            self._behaviour = replace(self._behaviour, best_pairs=[])
        log = self.experience.log
        # Once steps are forgotten, a refit has no more to go on than the last, and costs as much.
        if is_due(log.size, self._behaviour.size * (3 if log.forgotten else 1), self.settings):
            self._refit_behaviour()
            if self._larger is not None:
                self._best, failures = self._validated(self._larger, self._behaviour)
                self._learn_from(self._larger, failures, random)

    def _refit_behaviour(self) -> None:
        settings = self.settings.quick() if self._larger is None else self.settings
        rivals, costs = proposals(self.experience, self._behaviour, settings)
        fit = believed(rivals).fit
        bias = with_new_tests(self.experience, costs, fit.policy, settings)
        if bias is not self.bias:
            self._take_up(bias)
            fit = refit(self.experience, self._behaviour, settings)
        self._behaviour = fit
        self._adopt(replace(fit, goals=self._goals.fit.program))

    def _take_up(self, bias: Bias) -> None:
        """All that depends on the bias is derived again, as it is when an agent is loaded."""
        saved = self.to_json() | {"bias": bias.program.to_json()}
        other = self.from_json(saved, trust=bias.trusted)
        other._behaviour = replace(other._behaviour, best_pairs=[])
        other.settings, other._tasks, other._larger = self.settings, self._tasks, self._larger
        with uninterrupted:
            vars(self).update(vars(other))

    @property
    def _is_done(self) -> bool:
        if self._goals.stage is not Stage.PARTIAL or not self._tasks:
            return self._goals.stage is Stage.SOLVED
        outcomes = len(self.experience.graph.tries) * len(self.bias.modes)
        return self._goals.has_induction_stalled(self._curriculum.failures, outcomes)

    def _finish_learning(self) -> None:
        size, goals = self.experience.log.size, self._goals.best_so_far()
        if size <= self._finished_at:
            found = [Rival(self._induced or self._latest)]
        elif self._goals.stage is Stage.SOLVED and not self._behaviour.policy.rules:
            # Where goal rules are enough, only the values are wanted, for `explain` and q_value/2.
            found = [Rival(label(self.experience, self._behaviour, self.settings.quick())[0])]
        else:
            found = proposals(self.experience, self._behaviour, self.settings)[0]
        found = [rival._replace(fit=replace(rival.fit, goals=goals)) for rival in found]
        self._adopt(fit := believed(found).fit)
        self._induced = fit if goals.clauses and fit.policy.rules else None
        self._rivals = by_source(fit, found, self.theory) if self._induced else found
        if self._larger is not None:
            for rival in self._rivals[::-1]:
                self._best = self._validated(self._larger, rival.fit)[0]
            assert self._best is not None
            self._adopt(self._best.fit)
            self.validation, self._rivals = self._best.score, [Rival(self._best.fit)]
        self._finished_at = size

    # Learning from trials.

    def _reopen(self, world: World, max_steps: int | None) -> None:
        """Training that has stopped starts again in a world where the policy fails otherwise."""
        is_solved, old = self._goals.stage is Stage.SOLVED, self.score
        tasks = self._tasks if is_solved else self._opened
        new = self._trial(self._latest, world, tasks, max_steps)[0]
        is_same = old is not None and (old.failures, old.mean_steps) == (
            new.failures,
            new.mean_steps,
        )
        if not (is_same or (is_solved and not new.failures)):
            self._goals.survey_again()
            self._curriculum = Curriculum()

    def _validate_goals(self, world: World, random: np.random.Generator) -> None:
        """The starts from which the rules fail become problems to find rules for."""
        for _ in range(self._goals.settings.max_fits):
            self._best, failures = self._validated(world, self._latest)
            failures = [run for run in failures if run.steps][: self.settings.failures_fed_back]
            if not failures:
                return
            walks = []
            for run in failures:
                self._explorer = Walker(Walk(None), self._goals.walks, random, _actions(run))
                episode = Episode(
                    world, run.seed, len(run.decisions) + self._goals.settings.walk_steps, run.task
                )
                self._play(episode, self._explorer.choose)
                walks.append(self._explorer.walk)
            self._goals.refit_with(walks)
            self._adopt(replace(self._latest, goals=self._goals.fit.program))
        self._goals.stage = Stage.PARTIAL

    def _learn_from(self, world: World, failures: list[Run], random: np.random.Generator) -> None:
        """Takes each failure's own steps again, and then explores from its start."""
        failures = sorted(
            (run for run in failures if run.steps), key=lambda run: len(run.decisions)
        )
        for run in failures[: self.settings.failures_fed_back]:
            for script in (_actions(run), []):
                self._explorer = Explorer(self.experience, self._behaviour, self.settings, random)
                episode = Episode(world, run.seed, None, run.task, learning=True)
                self._play(episode, self._explorer.after(script))

    # Saving.

    def to_json(self) -> Any:
        return super().to_json() | {"keep": self._kept and self._kept.policy.program.to_json()}

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        keep = data["keep"] and Policy(Program.from_json(data["keep"]), trusted=trust)
        return super().from_json(data | {"options": data["options"] | {"keep": keep}}, trust=trust)
