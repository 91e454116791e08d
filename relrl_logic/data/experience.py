"""Everything that an agent has seen, as a graph of situations and outcomes."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.archive import AtomIndex
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Head
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState

END = -1
"""Stands for the next situation after a terminal step."""

_MOST_REMEMBERED = 2000


class Situation(NamedTuple):
    """The first of a set of equivalent states, with one action for each set of equivalent ones."""

    state: StoredState
    actions: list[Atom]
    first_pair: int

    @property
    def pairs(self) -> range:
        return range(self.first_pair, self.first_pair + len(self.actions))


class Located(NamedTuple):
    situation: int
    pairs: list[int]
    """For each action on offer, the number of its pair of situation and action."""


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
    """The outcomes as arrays: pair `pair` led `count` times to situation `target`."""

    pair: Ints
    target: Ints
    times: Floats
    reward: Floats
    squares: Floats


class Experience:
    def __init__(self, language: Language, heads: Sequence[Head], *, merge: bool = True) -> None:
        self._symmetry = Symmetry(language.theory.bias, merge=merge)
        self.theory = language.theory
        self.tables = {head.predicate: Table(language, head) for head in heads}
        self._table_pairs: dict[Table, list[int]] = {table: [] for table in self.tables.values()}
        self.situations: list[Situation] = []
        self.tries: list[int] = []
        """How often each pair was tried."""
        self.outcomes: dict[int, dict[int, Outcome]] = {}
        self._known: dict[int, tuple[int, dict[int, int]]] = {}
        self._recent: OrderedDict[StoredState, tuple[Sequence[Atom], Located]] = OrderedDict()

    def locate(self, state: StoredState, actions: Sequence[Atom]) -> Located:
        """Finds the situation, and adds it if it is new."""
        recent = self._recent.get(state)
        if recent is not None and recent[0] == actions:
            return recent[1]
        key, action_keys = self._symmetry.keys(state.facts, actions)
        with uninterrupted:
            if key not in self._known:
                self._add(key, state, actions, action_keys)
            number, pairs = self._known[key]
            located = Located(number, [pairs[action_key] for action_key in action_keys])
            self._recent[state] = actions, located
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent.popitem(last=False)
        return located

    def _add(self, key: int, state: StoredState, actions: Sequence[Atom], keys: list[int]) -> None:
        situation = Situation(state, [], len(self.tries))
        pairs: dict[int, int] = {}
        frame = (state,)
        for action, action_key in zip(actions, keys, strict=True):
            if action_key not in pairs:
                pairs[action_key] = len(self.tries)
                table = self.tables[predicate_of(action)]
                table.add(Example.of(frame, action))
                self._table_pairs[table].append(len(self.tries))
                situation.actions.append(action)
                self.tries.append(0)
        self._known[key] = len(self.situations), pairs
        self.situations.append(situation)

    def record(self, pair: int, reward: float, target: int) -> None:
        self.tries[pair] += 1
        self.outcomes.setdefault(pair, {}).setdefault(target, Outcome()).add(reward)

    def table_pairs(self) -> Iterator[tuple[Table, Ints]]:
        """Each table, with the pair that each of its rows is."""
        for table, pairs in self._table_pairs.items():
            yield table, np.array(pairs, np.intp)

    def starts(self) -> Ints:
        """Each situation's first pair. Its pairs are consecutive."""
        return np.array([situation.first_pair for situation in self.situations], np.intp)

    def owners(self) -> Ints:
        """Each pair's situation."""
        return np.repeat(np.arange(len(self.situations)), [len(s.actions) for s in self.situations])

    def edges(self) -> Edges:
        columns = np.array(self._rows(), np.float64).reshape(-1, 5).T
        return Edges(columns[0].astype(np.intp), columns[1].astype(np.intp), *columns[2:])

    def _rows(self) -> list[list[Any]]:
        return [
            [pair, target, outcome.count, outcome.reward, outcome.squares]
            for pair, outcomes in self.outcomes.items()
            for target, outcome in outcomes.items()
        ]

    def to_json(self) -> Any:
        index = AtomIndex()
        situations = [
            [index.of_state(s.state.facts), index.numbers(s.actions)] for s in self.situations
        ]
        return {"atoms": index.atoms, "situations": situations, "outcomes": self._rows()}

    def restore(self, data: Any) -> None:
        index = AtomIndex(data["atoms"])
        for facts, numbers in data["situations"]:
            state, actions = self.theory.store(index.state(facts)), index.listed(numbers)
            key, action_keys = self._symmetry.keys(state.facts, actions)
            self._add(key, state, actions, action_keys)
        for pair, target, count, reward, squares in data["outcomes"]:
            if not END <= target < len(self.situations):
                raise ValueError(f"there is no situation {target}")
            self.tries[pair] += count
            self.outcomes.setdefault(pair, {})[target] = Outcome(count, reward, squares)
