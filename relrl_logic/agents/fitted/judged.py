"""How the default agent chooses between fits: by trials in the training world, or a larger one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from relrl_logic.agents.fitted.acting import RuleAgent
from relrl_logic.evaluation.runs import Run
from relrl_logic.evaluation.walking import is_deterministic
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.policy.program import Policy
from relrl_logic.serial import Kept
from relrl_logic.settings import Settings
from relrl_logic.training import trials
from relrl_logic.training.fit import Fit
from relrl_logic.training.trials import Endings, Rival, Score
from relrl_logic.worlds.protocol import World, tasks_of


class _Validated(NamedTuple):
    fit: Fit
    score: Score


class JudgedAgent(RuleAgent):
    _best: Kept[_Validated | None]
    _endings: Kept[Endings]

    def __init__(
        self, bias: Bias, keep: Policy | None, seed: int, gamma: float, **options: Any
    ) -> None:
        super().__init__(bias, keep, seed, gamma, **options)
        self.settings = Settings(self.gamma, **options)
        self._best, self._best_is_judged, self._endings = None, False, Endings()
        self._tasks: list[object] = []

    def _trial(
        self,
        fit: Fit,
        world: World,
        tasks: Sequence[object],
        max_steps: int | None = None,
        *,
        has_rivals: bool = False,
    ) -> tuple[Score, list[Run]]:
        rules = self._rules if fit is self._latest else self._stack(fit)
        settings, chance = self.settings, self._goals.has_chance or self.experience.graph.has_chance
        if has_rivals and self.experience.is_noisy:
            settings = replace(settings, trial_episodes=settings.contest_episodes)
        runs = trials.play(rules, world, tasks, self.seed, max_steps, settings)
        return trials.scored(runs, self._endings, chance=chance), runs

    @property
    def _opened(self) -> Sequence[object]:
        """The tasks as far as training got."""
        return self._tasks[: max(self._curriculum.reached + 1, self._goals.reached)]

    def _adopt_best(self, rivals: Sequence[Rival], world: World, max_steps: int | None) -> None:
        """Takes the fit that does best in the training world, with its score."""
        tasks, opened, fits = self._tasks, self._opened, [rival.fit for rival in rivals]
        played = (self._trial(f, world, opened, max_steps, has_rivals=len(fits) > 1) for f in fits)
        scores, runs = zip(*played, strict=True)
        exact = bool(tasks) and is_deterministic(world)
        best = trials.best_of(rivals, runs, self._endings, exact=exact)
        score = scores[best]
        if len(opened) < len(tasks):
            reach = f"on the first {len(opened)} of {len(tasks)} tasks, as far as training got"
            score = replace(score, summary=f"{score.summary}, {reach}")
        with uninterrupted:
            self._latest, self.score = fits[best], score

    def _validated(self, world: World, fit: Fit) -> tuple[_Validated, list[Run]]:
        """The better of this fit and the best so far, and the failures of this one."""

        def judged(candidate: Fit) -> tuple[_Validated, list[Run]]:
            score, runs = self._trial(candidate, world, tasks_of(world))
            self.progress.steps += sum(run.played for run in runs)
            return _Validated(candidate, score), list(filter(self._endings.missed, runs))

        if self._best is not None and not self._best_is_judged:
            self._best = judged(self._best.fit)[0]
        self._best_is_judged = True
        new, failures = judged(fit)
        return max(filter(None, [new, self._best]), key=lambda each: each.score.rank), failures
