"""The default values: FittedAgent's refits, and a Q(s, a, s') besides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.replay import Replay
from relrl_logic.agents.lookahead.values import Distilled, Estimates, Menu, Senses, ValueLearner
from relrl_logic.data.archive import Archive
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.terms import Atom
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fitting import Knowledge, Settings, refit
from relrl_logic.trees.forest import Forest, action_heads

_FIRST_REFIT = 60
_GROWTH = 1.6
_SEARCHING_EPISODES = 0.5


class _Fit(NamedTuple):
    knowledge: Knowledge
    estimates: Estimates
    steps: int


class FittedValues(ValueLearner):
    def __init__(self, language: Language, gamma: float, senses: Senses) -> None:
        self._language, self._senses, theory = language, senses, language.theory
        self._heads = action_heads(theory.bias)
        self._settings = Settings(gamma, max_q_leaves=48, beam_width=3, max_rule_length=6)
        self._log: list[Transition] = []
        self._replay = Replay(language, senses.survey)
        self._pruning: str | None = senses.pruning()
        """What was pruned throughout the replay, or None if that has changed along the way."""
        blank = Estimates(
            *[Forest.blank(theory, action_heads(theory.bias, k)) for k in ((0,), (0, 1))]
        )
        self._guide = self._latest = _Fit(Knowledge.none(theory, self._heads), blank, 0)

    @property
    def guide(self) -> Estimates:
        return self._guide.estimates

    @property
    def latest(self) -> Estimates:
        return self._latest.estimates

    def distilled(self) -> Distilled:
        return Distilled(self._latest.knowledge.policy, self._latest.estimates.direct)

    def begin_episode(self, random: np.random.Generator) -> None:
        self._explorer = Explorer(self._replay.experience, self._guide.knowledge, random)
        self._searching = random.random() < _SEARCHING_EPISODES
        if self._pruning != self._senses.pruning():
            self._pruning = None

    def choose(self, menu: Menu, random: np.random.Generator) -> Atom:
        """Some episodes follow the lookahead, and the others seek what has not been tried."""
        if self._searching:
            values = self._senses.look_ahead(menu, random)
            if np.ptp(values):
                return menu.live[boltzmann(values, self._senses.temperature(), random)]
        return self._explorer.choose(menu.state, menu.live)

    def record(self, step: Transition) -> None:
        self._replay.record(step, len(self._log))
        self._log.append(step)

    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None:
        if len(self._log) >= max(_FIRST_REFIT, _GROWTH * self._guide.steps):
            replay, pruning = self._consistent_replay(), self._senses.pruning()
            fit = self._refit(replay, thorough=False)
            with uninterrupted:
                self._replay, self._pruning, self._guide, self._latest = replay, pruning, fit, fit

    def finish(self) -> None:
        if self._log and (self._latest is self._guide or self._latest.steps < len(self._log)):
            self._latest = self._refit(self._consistent_replay(), thorough=True)

    def _consistent_replay(self) -> Replay:
        """A state with other live actions is another situation, which splits the graph."""
        if self._pruning == self._senses.pruning():
            return self._replay
        replay = Replay(self._language, self._senses.survey)
        for position, step in enumerate(self._log):
            replay.record(step, position)
        return replay

    def _refit(self, replay: Replay, *, thorough: bool) -> _Fit:
        if not replay.experience.outcomes:
            blank = Knowledge.none(self._language.theory, self._heads)
            return _Fit(blank, self._guide.estimates, len(self._log))
        fit = refit(replay.experience, self._guide.knowledge, self._settings, thorough=thorough)
        return _Fit(fit, replay.estimates(fit.q, self._settings.gamma), len(self._log))

    def to_json(self) -> Any:
        archive = Archive(self._language.theory)
        fits = [self._guide] if self._latest is self._guide else [self._guide, self._latest]
        return {
            "log": [archive.of_step(step) for step in self._log],
            "archive": archive.to_json(),
            "replay": self._replay.to_json(),
            "pruning": self._pruning,
            "fits": [
                [fit.knowledge.to_json(), [q.to_json() for q in fit.estimates], fit.steps]
                for fit in fits
            ],
        }

    def restore(self, data: Any) -> None:
        theory = self._language.theory
        self._log = list(map(Archive(theory, data["archive"]).step, data["log"]))
        self._replay.restore(data["replay"], self._log)
        self._pruning = data["pruning"]
        fits = [
            _Fit(
                Knowledge.from_json(theory, self._heads, own),
                Estimates(*[Forest.from_json(theory, q) for q in forests]),
                steps,
            )
            for own, forests, steps in data["fits"]
        ]
        self._guide, self._latest = fits[0], fits[-1]
