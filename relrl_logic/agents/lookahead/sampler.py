"""Imagined steps, from the learned model and the learned values alone.

An imagined state is dropped if it has a cycle in a relation that has never had one, or if the
bias's rules go wrong on it.
"""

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


class StepValue(NamedTuple):
    reward: float
    end: float
    """The chance that the step ends the episode."""
    value: float
    """Q(s, a, s'), which includes the reward."""
    spread: float


class Sample(NamedTuple):
    weight: float
    state: StoredState
    step_value: StepValue


class ModelSampler:
    """A state that the bias's rules cannot be run on costs its sample, not the run."""

    def __init__(self, network: Network, q: Forest, random: np.random.Generator) -> None:
        self.network, self._q, self._random = network, q, random
        self.failures = 0

    def step_values(self, frames: Sequence[Frame], actions: Sequence[Atom]) -> list[StepValue]:
        payoffs, leaves = self.network.payoffs(frames, actions), self._q.leaves(frames, actions)
        return [
            StepValue(reward, 1.0, reward, 0.0)
            if end >= SURE
            else StepValue(reward, end, leaf.value, leaf.spread)
            for (reward, end), leaf in zip(payoffs, leaves, strict=True)
        ]

    def outcomes(self, forecasts: Sequence[Forecast], width: int) -> list[list[Sample]]:
        """For each forecast, next states whose weights add up to 1; or none."""
        network = self.network
        drawn = [
            (number, weight, (forecast.query.scene.state, network.theory.store(facts)))
            for number, forecast in enumerate(forecasts)
            for facts, weight in network.successors(forecast, width, self._random).items()
            if network.acyclic.allows(facts, forecast.query.scene.facts)
        ]
        step_values = self.guarded(
            lambda some: self.step_values(
                [frame for _, _, frame in some], [forecasts[n].query.action for n, _, _ in some]
            ),
            drawn,
        )
        found: list[list[Sample]] = [[] for _ in forecasts]
        for (number, weight, frame), step_value in zip(drawn, step_values, strict=True):
            if step_value is not None:
                found[number].append(Sample(weight, frame[1], step_value))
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


def _normalised(outcomes: list[Sample]) -> list[Sample]:
    total = sum(outcome.weight for outcome in outcomes)
    if total == 1:
        return outcomes
    return [outcome._replace(weight=outcome.weight / total) for outcome in outcomes]
