"""The default agent."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.base import EpisodeReport
from relrl_logic.agents.distilling import DistillingAgent
from relrl_logic.data.experience import Experience
from relrl_logic.data.records import all_checked, checked_choice, checked_record
from relrl_logic.data.transitions import Transition
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation.runs import Run
from relrl_logic.interrupts import orderly_interrupts, uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy import qvalues
from relrl_logic.policy.decision import Decision
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.kept import KeptRules, bias_for
from relrl_logic.policy.program import Policy
from relrl_logic.serial import Kept
from relrl_logic.settings import Settings
from relrl_logic.training import coverage, trials
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fit import Fit
from relrl_logic.training.loop import is_due, refit
from relrl_logic.training.trials import Endings, Score
from relrl_logic.trees.clauses import ProgramText, counted
from relrl_logic.trees.forest import Forest
from relrl_logic.worlds.protocol import Episode, Step, World, check_is_world, tasks_of

_log = logging.getLogger(__name__)


class _Validated(NamedTuple):
    fit: Fit
    score: Score


def _kept_action(kept: KeptRules, state: State, actions: Sequence[Atom]) -> Atom | None:
    decision = kept.decide(state, actions)
    return decision and decision.action


class FittedAgent(DistillingAgent):
    """Keeps its experience, labels each action with its regret, and fits a short list of rules.

    `training/loop.py` has the algorithm, and `settings.py` all its settings.

    >>> from relrl_logic.worlds import BlocksWorld
    >>> agent = FittedAgent(Bias.builtin("blocks")).learn(BlocksWorld(4, "unstack"), episodes=30)
    >>> agent.score.success_rate
    1.0

    Args:
        keep: A `Policy` whose rules come first, and are never changed.
        max_q_leaves: The most leaves in each Q tree.
        beam_width: The breadth of the search for each rule of the policy.
        max_rule_length: The most tests in a rule.
        merge_renamings: Pools states that differ only in the names of their objects.
    """

    kind = "fitted"

    experience: Kept[Experience]
    score: Kept[Score | None]
    """How the policy did in the training world, at the end of `learn`."""
    validation: Kept[Score | None]
    """How it did in the world given as `validate=`."""
    _behaviour: Kept[Fit]
    """What training follows. It is refitted on a schedule, so two calls of `learn` equal one."""
    _latest: Kept[Fit]
    """What users get."""
    _finished_at: Kept[int]
    """The size of the log when `_latest` was last fitted for users."""
    _best: Kept[_Validated | None]
    _endings: Kept[Endings]
    _given: Kept[int]
    """How many of the steps came from logs."""
    _gap: Kept[str | None]
    """What the logs and demonstrations lack."""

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
        if keep is not None and isinstance(bias, Bias):
            bias = bias_for(keep, bias)
        super().__init__(bias, seed, gamma, **options)
        self._kept = kept = None if keep is None else KeptRules(keep, self.theory)
        self.settings = Settings(self.gamma, **options)
        self.experience = Experience(
            self.language,
            self.heads,
            merge=merge_renamings,
            imposed=partial(_kept_action, kept) if kept else None,
        )
        self._behaviour = self._latest = Fit.blank(self.theory)
        self.score = self.validation = self._best = self._gap = None
        self._finished_at, self._given, self._endings = 0, 0, Endings()
        self._larger: World | None = None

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
        from, and the best policy is kept. Those steps count in `progress.steps`.
        """
        if validate is not None:
            check_is_world(validate)
        # The best policy so far was perhaps judged in another world.
        self._larger, self._best_is_judged = validate, False
        try:
            super().learn(world, episodes, steps=steps, max_steps=max_steps, callback=callback)
        finally:
            self._larger = None
        with orderly_interrupts():
            tasks = tasks_of(world)
            opened = tasks[: self._curriculum.reached + 1]
            score = self._trial(world, opened, max_steps)[0]
            if len(opened) < len(tasks):
                reach = f"on the first {len(opened)} of {len(tasks)} tasks, as far as training got"
                score = replace(score, summary=f"{score.summary}, {reach}")
            self.score = score
        return self

    def fit(self, transitions: Iterable[Any]) -> Self:
        """Learns from (state, action, reward, next_state, terminated, actions) tuples."""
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
            return self._fitted_offline()

    def imitate(self, choices: Iterable[Any]) -> Self:
        """Learns from a teacher's (state, actions, action) triples."""
        checked = all_checked(choices, "choice", checked_choice, self.bias)
        with orderly_interrupts():
            with uninterrupted:
                self.experience.add_choices(checked)
            return self._fitted_offline()

    def _fitted_offline(self) -> Self:
        fit = refit(self.experience, self._behaviour, self.settings)
        gap = coverage.gap(self.experience, fit.policy, self.settings)
        with uninterrupted:
            self._adopt(fit)
            self._behaviour, self._finished_at, self._best, self._gap = fit, fit.size, None, gap
        return self

    # The episode loop's hooks.

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._explorer = Explorer(self.experience, self._behaviour, self.settings, random)

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        return self._explorer.choose(state, actions)

    def _record(self, step: Transition) -> None:
        self.experience.record(step)

    def _note_ending(self, report: EpisodeReport, last: Step) -> None:
        super()._note_ending(report, last)
        if report.terminated:
            self._endings.add(report.total_reward)

    def _end_episode(self, random: np.random.Generator) -> None:
        if is_due(self.experience.log.size, self._behaviour.size, self.settings):
            settings = self.settings.quick() if self._larger is None else self.settings
            self._behaviour = refit(self.experience, self._behaviour, settings)
            self._adopt(self._behaviour)
            if self._larger is not None:
                self._best, failures = self._validated(self._larger, self._behaviour)
                self._learn_from(self._larger, failures, random)

    def _finish_learning(self) -> None:
        fit, size = self._latest, self.experience.log.size
        if size > self._finished_at:
            fit = refit(self.experience, self._behaviour, self.settings)
            self._adopt(fit)
        if self._larger is not None:
            best = self._validated(self._larger, fit)[0]
            self._adopt(best.fit)
            self.validation = best.score
        self._finished_at = size

    def _adopt(self, fit: Fit) -> None:
        with uninterrupted:
            self._latest, self.score, self.validation = fit, None, None

    # Trials.

    def _trial(
        self, world: World, tasks: Sequence[object], max_steps: int | None = None
    ) -> tuple[Score, list[Run]]:
        runs = trials.play(self, world, tasks, self.seed, max_steps, self.settings)
        return trials.scored(runs, self._endings, chance=self.experience.graph.has_chance), runs

    def _validated(self, world: World, fit: Fit) -> tuple[_Validated, list[Run]]:
        """The better of this fit and the best so far, and the failures of this one."""

        def judged(candidate: Fit) -> tuple[_Validated, list[Run]]:
            self._adopt(candidate)
            score, runs = self._trial(world, tasks_of(world))
            self.progress.steps += sum(run.played for run in runs)
            return _Validated(candidate, score), list(filter(self._endings.missed, runs))

        if self._best is not None and not self._best_is_judged:
            self._best = judged(self._best.fit)[0]
        self._best_is_judged = True
        new, failures = judged(fit)
        return max(filter(None, [new, self._best]), key=lambda each: each.score.rank), failures

    def _learn_from(self, world: World, failures: list[Run], random: np.random.Generator) -> None:
        """Takes each failure's own steps again, and then explores from its start."""
        failures = sorted(
            (run for run in failures if run.steps), key=lambda run: len(run.decisions)
        )
        for run in failures[: self.settings.failures_fed_back]:
            for script in ([decision.action for decision in run.decisions], []):
                self._begin_episode(random)
                episode = Episode(world, run.seed, None, run.task, learning=True)
                self._play(episode, self._explorer.after(script))

    # The policy.

    @property
    def policy(self) -> DecisionList:
        return self._latest.policy

    @property
    def q(self) -> Forest:
        return self._latest.q

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self.decide(state, actions).action

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision:
        """What `act` chooses, and the position of its rule in `rule_texts()`."""
        offered, kept = self._offered(actions), self._kept
        if kept and (decision := kept.decide(state, offered)):
            return decision
        with self._viewer.showing(state) as stored:
            action, rule = self.policy.decide(stored, offered)
        return Decision(
            action, rule + len(kept.rule_texts()) if kept and rule is not None else rule
        )

    def rule_texts(self) -> list[str]:
        """The clauses in the order in which they are tried, without the last resort."""
        return (self._kept.rule_texts() if self._kept else []) + self.policy.rule_texts()

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        kept = self._kept and self._kept.explain(state, actions)
        return kept or self.policy.explain(*self._offer(state, actions), self.q)

    def to_prolog(self, *, values: bool = True) -> str:
        program = ProgramText(self.theory, self._header())
        self.policy.add_to(program)
        if values:
            qvalues.add_q_value(program, self.q)
        if self._kept:
            self._kept.add_to(program)
        return str(program)

    # What there is to say about it.

    @property
    def _tells_actions_apart(self) -> bool:
        """Kept rules may leave nothing to learn."""
        return bool(self.policy.rules or (self._kept and self.experience.log.size))

    def diagnosis(self) -> str | None:
        given = self._given + len(self.experience.log.demonstrations)
        if given and self.score is None and self._finished_at == self.experience.log.size:
            return self._gap if self._tells_actions_apart else self._unusable()
        if cause := super().diagnosis():
            return cause
        if self.score and self.score.fault:
            return self.score.fault
        if self.validation and self.validation.fault:
            return f"in validation, {self.validation.fault}"
        return None

    def _unusable(self) -> str:
        """Why a log or a set of demonstrations gave no rule."""
        if self.experience.log.demonstrations:
            return (
                f"the demonstrations cover too little for any rule: give more, {self._more_tests()}"
            )
        if self.progress.has_signal:
            return f"the log covers too little for any rule: log more, {self._more_tests()}"
        return (
            f"the log covers too little: the reward is {self.progress.highest_reward:g} in all "
            f"{counted(self.progress.steps, 'step')}. Log episodes that reach a goal"
        )

    def _sources(self) -> str:
        progress, shown = self.progress, len(self.experience.log.demonstrations)
        given = [
            counted(count, noun)
            for count, noun in ((self._given, "logged step"), (shown, "demonstration"))
            if count
        ]
        parts = [f"from {' and '.join(given)}"] if given else []
        if progress.episodes or not given:
            own = counted(progress.steps - self._given, "step")
            parts.append(f"in {counted(progress.episodes, 'episode')} ({own})")
        return ", and ".join(parts)

    # Saving.

    def to_json(self) -> Any:
        return super().to_json() | {"keep": self._kept and self._kept.policy.program.to_json()}

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        keep = data["keep"] and Policy(Program.from_json(data["keep"]), trusted=trust)
        return super().from_json(data | {"options": data["options"] | {"keep": keep}}, trust=trust)
