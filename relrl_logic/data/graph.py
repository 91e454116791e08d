"""The state graph: experience pooled over states that differ only in the names of objects.

Such states are one *abstract state*. The actions that a symmetry of the state exchanges are one
*state-action pair*, or pair for short. Both are numbered in the order in which they were met.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState

END = -1
"""Stands for the next state after a terminal step."""


class AbstractState(NamedTuple):
    """The first of a set of equivalent states, with one action for each set of equivalent ones."""

    state: StoredState
    actions: list[Atom]
    first_pair: int

    @property
    def pairs(self) -> range:
        return range(self.first_pair, self.first_pair + len(self.actions))


class Located(NamedTuple):
    state: int
    pairs: list[int]
    """The pair of each action on offer."""


@dataclass(slots=True)
class Outcome:
    count: int = 0
    reward: float = 0.0
    squares: float = 0.0
    """Of the rewards about their mean."""

    def add(self, reward: float) -> None:
        self.count += 1
        gap = reward - self.reward
        self.reward += gap / self.count
        self.squares += gap * (reward - self.reward)


class Edges(NamedTuple):
    """The outcomes as arrays: `pair` led so many `times` to the abstract state `target`."""

    pair: Ints
    target: Ints
    times: Floats
    reward: Floats
    squares: Floats


def _object_count(facts: State) -> int:
    return len({name for fact in facts for name in fact[1:] if isinstance(name, str)})


class StateGraph:
    def __init__(self, symmetry: Symmetry) -> None:
        self._symmetry = symmetry
        self._known: dict[int, tuple[int, dict[int, int]]] = {}
        self.states: list[AbstractState] = []
        self.tries: list[int] = []
        """How often each pair was tried."""
        self.sizes: list[int] = []
        """How many of its state's actions it stands for."""
        self.demonstrated: list[int] = []
        """How often a teacher chose it."""
        self.passed_over: Counter[int] = Counter()
        """How often it came earlier in the offer than what a teacher chose."""
        self.outcomes: dict[int, dict[int, Outcome]] = {}
        self.links = 0
        """How many of the outcomes lead to another abstract state."""
        self.begun: Counter[int] = Counter()
        """How many episodes began in each abstract state."""
        self.longest = 0
        """The most steps in an episode."""
        self._last, self._length = END, 0
        self.endings: list[tuple[int, int, float]] = []
        """The last pair, the length and the last reward of each episode that terminated."""
        self.has_chance = False
        """Whether some pair has had different outcomes..."""
        self.has_chance_moves = False
        """...and not only in their rewards."""

    def locate(self, state: StoredState, actions: Sequence[Atom]) -> Located:
        """Finds the abstract state, and adds it if it is new."""
        key, action_keys = self._symmetry.keys(state.facts, actions)
        if key not in self._known:
            new, pairs = AbstractState(state, [], len(self.tries)), {}
            for action, action_key in zip(actions, action_keys, strict=True):
                if action_key not in pairs:
                    pairs[action_key] = new.pairs.stop
                    new.actions.append(action)
            self.tries += [0] * len(pairs)
            self.sizes += Counter(action_keys).values()
            self.demonstrated += [0] * len(pairs)
            self._known[key] = len(self.states), pairs
            self.states.append(new)
        number, pairs = self._known[key]
        return Located(number, [pairs[action_key] for action_key in action_keys])

    def record(self, state: int, pair: int, reward: float, target: int) -> None:
        """A step that does not follow on from the last one begins an episode."""
        if state != self._last:
            self.begun[state] += 1
            self._length = 0
        self._last, self._length = target, self._length + 1
        self.longest = max(self.longest, self._length)
        if target == END:
            self.endings.append((pair, self._length, reward))
        self.tries[pair] += 1
        outcomes = self.outcomes.setdefault(pair, {})
        self.links += target not in outcomes and target != state
        outcomes.setdefault(target, Outcome()).add(reward)
        self.has_chance |= len(outcomes) > 1 or outcomes[target].squares > 0
        self.has_chance_moves |= len(outcomes) > 1

    def varies_in_size(self) -> bool:
        """Whether episodes began with different numbers of objects."""
        sizes = (_object_count(self.states[number].state.facts) for number in self.begun)
        first = next(sizes, 0)
        return any(size != first for size in sizes)

    def starts(self) -> Ints:
        """Each abstract state's first pair. Its pairs are consecutive."""
        return np.array([state.first_pair for state in self.states], np.intp)

    def visits(self) -> Floats:
        """How many steps were taken from each abstract state."""
        return np.add.reduceat(np.array(self.tries, np.float64), self.starts())

    def state_of(self) -> Ints:
        """Each pair's abstract state."""
        return np.repeat(np.arange(len(self.states)), [len(s.actions) for s in self.states])

    def successors(self) -> Ints:
        """For each pair, the one abstract state that it has always led to, or END."""
        successor = np.full(len(self.tries), END)
        for pair, outcomes in self.outcomes.items():
            if len(outcomes) == 1:
                (successor[pair],) = outcomes
        return successor

    def edges(self) -> Edges:
        rows = [
            (pair, target, outcome.count, outcome.reward, outcome.squares)
            for pair, outcomes in self.outcomes.items()
            for target, outcome in outcomes.items()
        ]
        columns = np.array(rows, np.float64).reshape(-1, 5).T
        return Edges(columns[0].astype(np.intp), columns[1].astype(np.intp), *columns[2:])
