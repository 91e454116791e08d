"""Imagined steps, from the learned model and the learned values alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from relrl_logic.errors import PrologError
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.network import Forecast, Network
from relrl_logic.trees.forest import Forest, Frame

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

SURE = 0.999
_MOST_FAILURES = 3


class Worth(NamedTuple):
    reward: float
    end: float
    """The chance that the step ends the episode."""
    value: float
    """Q(s, a, s'), which includes the reward."""
    doubt: float


class Imagined(NamedTuple):
    weight: float
    state: StoredState
    worth: Worth


class Imagination:
    """A state that the bias's rules cannot be run on costs its sample, not the run."""

    def __init__(self, network: Network, q: Forest, random: np.random.Generator) -> None:
        self.network, self._q, self._random = network, q, random
        self.failures = 0

    def worths(self, frames: Sequence[Frame], actions: Sequence[Atom]) -> list[Worth]:
        payoffs, leaves = self.network.payoffs(frames, actions), self._q.leaves(frames, actions)
        return [
            Worth(reward, 1.0, reward, 0.0)
            if end >= SURE
            else Worth(reward, end, leaf.value, leaf.spread)
            for (reward, end), leaf in zip(payoffs, leaves, strict=True)
        ]

    def outcomes(self, forecasts: Sequence[Forecast], width: int) -> list[list[Imagined]]:
        """For each forecast, next states whose weights add up to 1; or none."""
        network = self.network
        drawn = [
            (number, weight, (forecast.query.scene.state, network.theory.store(facts)))
            for number, forecast in enumerate(forecasts)
            for facts, weight in network.successors(forecast, width, self._random).items()
            if network.acyclic.allows(facts, forecast.query.scene.facts)
        ]
        worths = self.guarded(
            lambda some: self.worths(
                [frame for _, _, frame in some], [forecasts[n].query.action for n, _, _ in some]
            ),
            drawn,
        )
        found: list[list[Imagined]] = [[] for _ in forecasts]
        for (number, weight, frame), worth in zip(drawn, worths, strict=True):
            if worth is not None:
                found[number].append(Imagined(weight, frame[1], worth))
        return list(map(_normalised, found))

    def guarded(
        self, run: Callable[[Sequence[_Item]], Sequence[_Answer]], items: Sequence[_Item]
    ) -> Sequence[_Answer | None]:
        """Answers None for the items on which Prolog goes wrong. That is slow, so it gives up."""
        if self.failures >= _MOST_FAILURES:
            return [None] * len(items)
        try:
            return run(items)
        except PrologError:
            if len(items) == 1:
                self.failures += 1
                return [None]
        return [answer for item in items for answer in self.guarded(run, [item])]


def _normalised(outcomes: list[Imagined]) -> list[Imagined]:
    total = sum(outcome.weight for outcome in outcomes)
    if total == 1:
        return outcomes
    return [outcome._replace(weight=outcome.weight / total) for outcome in outcomes]
