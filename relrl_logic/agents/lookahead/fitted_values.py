"""The default values: the learning loop's refits, and a Q(s, a, s') besides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.replay import Replay
from relrl_logic.agents.lookahead.values import (
    ActionSet,
    AgentHooks,
    Distilled,
    Estimates,
    ValueLearner,
)
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.terms import Atom
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.serial import Kept
from relrl_logic.settings import Settings
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fit import Fit
from relrl_logic.training.loop import is_due, refit
from relrl_logic.trees.forest import Forest, action_heads

_SEARCHING_EPISODES = 0.5


class _Fit(NamedTuple):
    fit: Fit
    estimates: Estimates
    steps: int


class FittedValues(ValueLearner):
    _log: Kept[list[Transition]]
    _replay: Kept[Replay]
    _pruning: Kept[str | None]
    """What was pruned throughout the replay, or None if that has changed along the way."""
    _guide: Kept[_Fit]
    _final: Kept[_Fit | None]
    """The thorough fit at the end of `learn`, until the guide is refitted."""

    def __init__(self, language: Language, gamma: float, hooks: AgentHooks) -> None:
        self._language, self._hooks, theory = language, hooks, language.theory
        self._settings = Settings(gamma)
        self._log = []
        self._replay = Replay(language, hooks.action_set)
        self._pruning = hooks.pruning()
        blank = Estimates(
            *[Forest.blank(theory, action_heads(theory.bias, k)) for k in ((0,), (0, 1))]
        )
        self._guide, self._final = _Fit(Fit.blank(theory), blank, 0), None

    @property
    def guide(self) -> Estimates:
        return self._guide.estimates

    @property
    def latest(self) -> Estimates:
        return (self._final or self._guide).estimates

    def distilled(self) -> Distilled:
        return Distilled((self._final or self._guide).fit.policy, self.latest.direct)

    def begin_episode(self, random: np.random.Generator) -> None:
        self._explorer = Explorer(self._replay.experience, self._guide.fit, self._settings, random)
        self._searching = random.random() < _SEARCHING_EPISODES
        if self._pruning != self._hooks.pruning():
            self._pruning = None

    def choose(self, choices: ActionSet, random: np.random.Generator) -> Atom:
        """Some episodes follow the lookahead, and the others seek what has not been tried."""
        if self._searching:
            values = self._hooks.look_ahead(choices, random)
            if np.ptp(values):
                return choices.unpruned[boltzmann(values, self._hooks.temperature(), random)]
        return self._explorer.choose(choices.state, choices.unpruned)

    def record(self, step: Transition) -> None:
        self._replay.record(step)
        self._log.append(step)

    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None:
        if is_due(len(self._log), self._guide.steps, self._settings):
            replay, pruning = self._consistent_replay(), self._hooks.pruning()
            fit = self._refit(replay, self._settings.quick())
            with uninterrupted:
                self._replay, self._pruning, self._guide, self._final = replay, pruning, fit, None

    def finish(self) -> None:
        if self._log and (self._final is None or self._final.steps < len(self._log)):
            self._final = self._refit(self._consistent_replay(), self._settings)

    def _consistent_replay(self) -> Replay:
        """A state with other unpruned actions is another abstract state, which splits the graph."""
        if self._pruning == self._hooks.pruning():
            return self._replay
        replay = Replay(self._language, self._hooks.action_set)
        for step in self._log:
            replay.record(step)
        return replay

    def _refit(self, replay: Replay, settings: Settings) -> _Fit:
        if not replay.experience.log.steps:
            blank = Fit.blank(self._language.theory)
            return _Fit(blank, self._guide.estimates, len(self._log))
        fit = refit(replay.experience, self._guide.fit, settings)
        return _Fit(fit, replay.estimates(fit.q, settings), len(self._log))
