"""The second source of rules: goal regression in a learned model.

It takes the first episodes of training. A survey of short walks gives operators, and `find_program`
gives rules. A round of episodes then follows those rules in the world itself. If the world
surprised the model, all is fitted again. If the rules did all that the reward asks, training is
over.
"""

import logging
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from relrl_logic.data.walks import Walk
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State, atom_text, predicate_of
from relrl_logic.model.operators.fitting import Fitted, fit_model
from relrl_logic.model.operators.operator import Operator
from relrl_logic.queries.literals import variable
from relrl_logic.rules.regression.policy import GoalPolicy
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.rules.regression.rule import pending
from relrl_logic.rules.regression.running import Problem
from relrl_logic.rules.regression.search import find_program
from relrl_logic.sampling import spread
from relrl_logic.serial import Kept, Stateful
from relrl_logic.settings import RegressionSettings
from relrl_logic.training.survey import Walker, effective_tries, way_to_rarest

_log = logging.getLogger(__name__)


class Stage(StrEnum):
    SURVEY = "survey"
    CHECK = "check"
    SOLVED = "solved"
    """The rules reach every goal, and nothing else is rewarded."""
    PARTIAL = "partial"
    """The model is good, but induction may do better."""
    POOR_MODEL = "poor model"


class GoalFit(NamedTuple):
    program: GoalProgram = GoalProgram()
    operators: tuple[Operator, ...] = ()
    solved: int = 0
    problems: int = 0
    """How many the rules were tried on in the model."""
    unsolvable: tuple[State, ...] = ()
    """The starts of those with a goal that no plan reaches."""
    walks: int = 0
    """How many it rests on."""


class GoalLearner(Stateful):
    stage: Kept[Stage]
    fit: Kept[GoalFit]
    walks: Kept[list[Walk]]
    _surveyed: Kept[int]
    """The number of walks when the latest survey began."""
    _fits: Kept[int]

    def __init__(self, bias: Bias, seed: int, settings: RegressionSettings) -> None:
        self._bias, self._seed, self.settings = bias, seed, settings
        self.stage = Stage.SURVEY if bias.goals else Stage.POOR_MODEL
        self.fit, self.walks, self._surveyed, self._fits = GoalFit(), [], 0, 0
        self._skipped = self._tasks = 0
        self._task: int | None = None
        self._script: list[Atom] = []

    @property
    def is_learning(self) -> bool:
        return self.stage in (Stage.SURVEY, Stage.CHECK)

    def survey_again(self) -> None:
        """For a world in which the rules fail. The old walks still count, but not their tasks."""
        self.stage, self._surveyed, self._fits = Stage.SURVEY, len(self.walks), 0

    # One episode.

    def choose_task(self, tasks: int, random: np.random.Generator) -> int | None:
        """The position of a task, if the world has so many."""
        settings, own = self.settings, self.walks[self._surveyed :]
        too_large = [w.task for w in own if w.task and len(w.start) > settings.max_facts]
        self._tasks = min([tasks, *too_large])
        picks = spread(range(self._tasks), settings.max_tasks)
        self._script = []
        if self.stage is Stage.CHECK:
            order, number = spread(picks, settings.check_episodes), len(self.walks) - self.fit.walks
        else:
            # A first pass over all sizes makes any part of the survey a fair sample.
            order, number = [p for first in range(4) for p in picks[first::4]], len(own)
        self._task = order[(number + self._skipped) % len(order)] if order else None
        if self.stage is Stage.SURVEY and len(own) >= self._planned_walks:
            self._task, self._script = way_to_rarest(own, random)
        return self._task

    def skip_task(self) -> None:
        self._skipped += 1

    @property
    def _planned_walks(self) -> int:
        return max(self.settings.min_walks, min(self._tasks, self.settings.max_tasks))

    @property
    def _planned_checks(self) -> int:
        """A task that always starts alike, in a world without chance, need be checked only once."""
        own = self.walks[self._surveyed : self.fit.walks]
        repeats = len({walk.start for walk in own}) <= self._tasks and not self.has_chance
        most = self.settings.check_episodes
        return min(most, self._tasks) if repeats else most

    def begin(self, rules: GoalPolicy | None, random: np.random.Generator) -> Walker:
        self._skipped = 0
        rules = rules if self.stage is Stage.CHECK else None
        return Walker(Walk(self._task), self.walks, random, self._script, rules)

    def shares(self, size: int) -> bool:
        """Whether induction, with so much experience, is to have the steps of this walk too."""
        is_small = self._task is None or self._task <= self._tasks // 10
        most = self.settings.shared_steps * (1 if self.stage is Stage.CHECK else 0.8)
        return self.is_learning and is_small and size < most

    @property
    def step_limit(self) -> float:
        return (
            self.settings.walk_steps + len(self._script) if self.stage is Stage.SURVEY else np.inf
        )

    def end(self, walk: Walk) -> None:
        """Each stage is worked out first and then taken on, so Ctrl-C loses only this walk."""
        walks = [*self.walks, walk]
        stage, fit = (self._after_survey if self.stage is Stage.SURVEY else self._after_check)(
            walks
        )
        with uninterrupted:
            self._fits += fit is not self.fit
            self.walks, self.stage, self.fit = walks, stage, fit
        if not self.is_learning:
            _log.info("goal regression ends after %d episodes: %s", len(walks), stage)

    def refit_with(self, more: Sequence[Walk]) -> None:
        walks = [*self.walks, *more]
        if (fit := self.fitted(walks)).solved:
            self.walks, self.fit = walks, fit

    # What was found.

    def best_so_far(self) -> GoalProgram:
        """Also from a survey that is not finished, which goes on as if it had not been asked."""
        if self.stage is Stage.SURVEY and len(self.walks) > self.fit.walks:
            return self.fitted(self.walks).program
        return self.fit.program

    @property
    def reached(self) -> int:
        """How many of the tasks the walks range over, if they gave a model."""
        tasks = [walk.task + 1 for walk in self.walks[self._surveyed :] if walk.task is not None]
        return 0 if self.stage is Stage.POOR_MODEL else max(tasks, default=0)

    @property
    def has_chance(self) -> bool:
        return any(operator.probability < 1 for operator in self.fit.operators)

    def has_induction_stalled(self, failures: int, outcomes: int) -> bool:
        return failures >= self.settings.patience or outcomes >= self.settings.max_outcomes

    def operators(self) -> tuple[Operator, ...]:
        """Those behind `best_so_far`."""
        return self.fit.operators or fit_model(self.walks, self._bias).model.in_running_order()

    def constant_facts(self) -> list[Atom]:
        """What every problem says of the bias's constants alone, such as their types."""
        constants = {value for _, value in self._bias.constants}
        changed = {
            atom for walk in self.walks for stride in walk.strides for atom in stride.changed
        }
        common = frozenset.intersection(*(walk.start for walk in self.walks)) - changed
        return sorted((a for a in common if len(a) == 2 and a[1] in constants), key=atom_text)

    def remark(self) -> str | None:
        """What the model says of a policy's failures."""
        fit = self.fit
        if fit.unsolvable:
            return f"In the learned model, {len(fit.unsolvable)} of the problems have no solution"
        if self.stage is Stage.PARTIAL and fit.solved < fit.problems / 2:
            return (
                f"The actions are understood, yet goal rules solve only {fit.solved} of "
                f"{fit.problems} problems: this world may have no compact policy, and need search"
            )
        return None

    # The stages.

    def _after_survey(self, walks: Sequence[Walk]) -> tuple[Stage, GoalFit]:
        settings, done = self.settings, len(walks) - self._surveyed
        if done == settings.min_walks // 2 and self._is_hopeless(walks):
            return Stage.POOR_MODEL, self.fit
        tries = effective_tries(walks)
        is_thin = any(tries[action.name] < settings.min_tries for action in self._bias.actions)
        if done < self._planned_walks + is_thin * settings.extra_walks:
            return Stage.SURVEY, self.fit
        return self._refitted(walks)

    def _is_hopeless(self, walks: Sequence[Walk]) -> bool:
        return fit_model(walks, self._bias).accuracy < self.settings.min_accuracy / 2

    def _after_check(self, walks: Sequence[Walk]) -> tuple[Stage, GoalFit]:
        settings, fit = self.settings, self.fit
        checks = walks[fit.walks :]
        failures = sum(
            not (
                (self._succeeds(walk) and (walk.is_guided or len(walk.strides) == 1))
                or walk.start in fit.unsolvable
            )
            for walk in checks
        )
        if len(checks) < self._planned_checks and failures < settings.check_failures:
            return Stage.CHECK, fit
        _log.info("the goal rules fail in %d of %d episodes", failures, len(checks))
        # A model that foresaw these episodes has nothing to learn from them.
        may_refit = failures and self._fits < settings.max_fits
        if may_refit and any(fit_model(walks, self._bias, fit.walks).errors[fit.walks :]):
            return self._refitted(walks)
        is_done = (
            not failures and fit.solved + len(fit.unsolvable) >= settings.min_solved * fit.problems
        )
        is_done = is_done and self._pays_only_for_goals(walks)
        return Stage.SOLVED if is_done else Stage.PARTIAL, fit

    def _refitted(self, walks: Sequence[Walk]) -> tuple[Stage, GoalFit]:
        fit = self.fitted(walks)
        if not fit.operators:
            return Stage.POOR_MODEL, fit
        return Stage.CHECK if fit.solved else Stage.PARTIAL, fit

    def fitted(self, walks: Sequence[Walk]) -> GoalFit:
        fitted = fit_model(walks, self._bias)
        problems = self._problems(fitted)
        if fitted.accuracy < self.settings.min_accuracy or not problems:
            return GoalFit(walks=len(walks))
        random = np.random.default_rng([self._seed, len(walks), 3])
        program, solved, unsolvable = find_program(fitted.model, problems, self.settings, random)
        lost = {
            (problem.start.facts.atoms, id(problem.start.facts.fixed)) for problem in unsolvable
        }
        pairs = zip(walks, fitted.starts, strict=True)
        starts = tuple(dict.fromkeys(w.start for w, s in pairs if (s.atoms, id(s.fixed)) in lost))
        operators = fitted.model.in_running_order()
        return GoalFit(program, operators, solved, len(problems), starts, len(walks))

    def _problems(self, fitted: Fitted) -> list[Problem]:
        goals = [pending(g, tuple(map(variable, range(g.marker[1])))) for g in self._bias.goals]
        starts = {(start.atoms, id(start.fixed)): start for start in fitted.starts}.values()
        problems = [Problem(fitted.model, goals, start, seed) for seed, start in enumerate(starts)]
        problems = sorted((p for p in problems if p.start.unmet), key=lambda problem: problem.size)
        small = [p for p in problems if p.size <= self.settings.max_facts] or problems[:1]
        return spread(small, self.settings.max_tasks)

    def _unmet(self, state: State) -> int:
        goals = {goal.marker: goal for goal in self._bias.goals}
        return sum(
            ((goal.fact[0], *atom[1:]) in state) != goal.holds
            for atom in state
            if (goal := goals.get(predicate_of(atom))) is not None
        )

    def _succeeds(self, walk: Walk) -> bool:
        return walk.strides[-1].terminated and not self._unmet(walk.end)

    def _pays_only_for_goals(self, walks: Sequence[Walk]) -> bool:
        """Whether a step's reward follows from the goals that it meets, so short plans are best."""
        rewards: dict[tuple[int, int], set[float]] = {}
        for walk in walks:
            left = self._unmet(walk.start)
            for _, stride, after in walk.steps():
                before, left = left, self._unmet(after)
                ending = (-1 if left else 1) if stride.terminated else 0
                # A world whose goal is met at the start pays for any step.
                if before:
                    rewards.setdefault((ending, before - left), set()).add(stride.reward)
        idling = max(rewards.get((0, 0), {0}))
        finishing = [max(own) for (ending, _), own in rewards.items() if ending == 1]
        giving_up = [max(own) for (ending, _), own in rewards.items() if ending == -1]
        # The goal's reward hides the cost of an action that has only ever come last.
        strides = [stride for walk in walks for stride in walk.strides if stride.changed]
        priced = {stride.action[0] for stride in strides if not stride.terminated}
        return (
            all(len(own) == 1 for own in rewards.values())
            and (not idling or all(stride.action[0] in priced for stride in strides))
            and idling <= 0
            and min(finishing, default=-np.inf) >= max([idling, *giving_up])
        )
