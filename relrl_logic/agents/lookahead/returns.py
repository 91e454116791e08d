"""Value iteration over a graph of imagined steps, which may have loops."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.sampler import Sample
from relrl_logic.arrays import Floats
from relrl_logic.logic.terms import State

_MOST_SWEEPS = 5000


class Pay(NamedTuple):
    """The rewards that real steps have had."""

    lowest: float
    highest: float
    highest_ongoing: float
    """Among those that did not end their episode."""


class Returns:
    """`taken` has each state's actions, by number, with their outcomes. Others are worth `rest`."""

    def __init__(
        self,
        taken: Mapping[State, Mapping[int, Sequence[Sample]]],
        gamma: float,
        pay: Pay,
        rest: float,
    ) -> None:
        self._taken, self._gamma = taken, gamma
        self._numbers = {facts: number for number, facts in enumerate(taken)}
        if not taken:
            return
        choices = [outcomes for own in taken.values() for outcomes in own.values()]
        edges = [edge for outcomes in choices for edge in outcomes]
        self._firsts = np.cumsum([0, *map(len, choices)])[:-1]
        self._starts = np.cumsum([0, *map(len, taken.values())])[:-1]
        self._child = np.array([self._numbers.get(edge.state.facts, -1) for edge in edges])
        self._weight = np.array([edge.weight for edge in edges])
        reward, self._end, _, _ = np.array([edge.step_value for edge in edges]).T
        # Where the trees for reward and for ending disagree, a prize could be won again and again.
        most = self._end * pay.highest + (1 - self._end) * pay.highest_ongoing
        self._reward = np.minimum(reward, most)
        self._q, self._v = self._fixed_point(
            self._reward, gamma, rest, lambda q: np.maximum.reduceat(q, self._starts)
        )

    def of(self, facts: State) -> dict[int, float]:
        """The expected return of each action taken in a state, if the best are taken after it."""
        return self._by_action(facts, self._q) if facts in self._taken else {}

    def spreads(self, facts: State) -> dict[int, float]:
        """The standard deviations of those returns, by the law of total variance."""
        if facts not in self._taken:
            return {}
        onward, end = self._gamma * self._v[self._child], self._end
        expected = np.repeat(self._q, np.diff(self._firsts, append=len(end)))
        squares = (self._reward + (1 - end) * onward - expected) ** 2 + end * (1 - end) * onward**2
        spans = np.split(self._q, self._starts[1:])
        best = self._starts + [int(span.argmax()) for span in spans]
        variances, _ = self._fixed_point(squares, self._gamma**2, 0.0, lambda q: q[best])
        return self._by_action(facts, np.sqrt(variances))

    def _by_action(self, facts: State, values: Floats) -> dict[int, float]:
        start, actions = self._starts[self._numbers[facts]], self._taken[facts]
        return dict(zip(actions, values[start : start + len(actions)].tolist(), strict=True))

    def _fixed_point(
        self, gain: Floats, discount: float, rest: float, chosen: Callable[[Floats], Floats]
    ) -> tuple[Floats, Floats]:
        """For each action; and for each state, with `rest` at the end."""
        v, carried = np.append(np.zeros(len(self._taken)), rest), discount * (1 - self._end)
        for _ in range(_MOST_SWEEPS):
            q = np.add.reduceat(self._weight * (gain + carried * v[self._child]), self._firsts)
            before, v = v, np.append(chosen(q), rest)
            if np.array_equal(before, v):
                break
        return q, v
