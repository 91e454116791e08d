"""The outcomes of distinctions on the store's rows.

Windows seldom recur, but the one or two steps that a distinction looks at often do. So Prolog
evaluates it once for each distinct *view*: the states at those steps, the contents of the registers
that it reads, and the action if lifted.
"""

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree.instances import Arrays, Instances
from relrl_logic.agents.utree.joins import Joins
from relrl_logic.agents.utree.memory import Recall, Register
from relrl_logic.agents.utree.recollections import Recollections
from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.query import AT, Path, Test
from relrl_logic.logic.table import Group, OutcomeCache
from relrl_logic.logic.theory import Example
from relrl_logic.trees.tree import Node

_MOST_NUMBERED = 2**23
_TRIED_DECISIONS = 4096
_MOST_DISTINCT = 0.9
_MOST_SIGHTS = 2**14


class _Sight(NamedTuple):
    """What some tests look at."""

    steps: frozenset[int]
    registers: frozenset[Register]


class _Views:
    """Numbers the distinct views of a sight, in the order in which the rows came."""

    def __init__(self, sight: _Sight, store: Instances, recollections: Recollections) -> None:
        self._steps, self.registers = sight.steps, sorted(sight.registers, key=repr)
        self._store, self._recollections = store, recollections
        self._seen: dict[object, int] = {}
        self._of_decision = array("i")
        self._known: dict[int, int] = {}
        self._of_row: Ints = np.zeros(0, np.int32)

    def of_rows(self, data: Arrays) -> Ints:
        if len(self._of_row) < len(data.row_subject):
            self._number(data, int(np.searchsorted(data.row_decision, _TRIED_DECISIONS)))
        if len(self._of_row) < len(data.row_subject):
            tried = self._of_decision[:_TRIED_DECISIONS]
            if max(tried) < _MOST_DISTINCT * len(tried):
                self._number(data, len(data.row_subject))
            else:  # Views seldom recur, so every further row gets a number of its own.
                rows = np.arange(len(self._of_row), len(data.row_subject), dtype=np.int32)
                self._of_row = np.concatenate([self._of_row, rows])
        return self._of_row

    def _number(self, data: Arrays, end: int) -> None:
        done, seen, known = len(self._of_row), self._seen, self._known
        if done < end:
            new = slice(len(self._of_decision), data.row_decision[end - 1] + 1)
            windows, pasts = self._store.windows[new], np.array(self._store.past_of[new], int)
            parts: list[Sequence[object]] = [[w[step] for w in windows] for step in self._steps]
            parts += [self._recollections.numbers(r)[pasts].tolist() for r in self.registers]
            views = zip(*parts or [[0] * len(windows)], strict=True)
            self._of_decision.extend([seen.setdefault(view, len(seen)) for view in views])
            decisions = np.array(self._of_decision, np.intp)[data.row_decision[done:end]]
            subjects = data.row_subject[done:end]
            keys, places = np.unique(decisions << 31 | subjects, return_inverse=True)
            numbers = [known.setdefault(key, len(known)) for key in keys.tolist()]
            self._of_row = np.concatenate([self._of_row, np.array(numbers, np.int32)[places]])

    @property
    def size(self) -> int:
        """In numbers, of which an entry of a dict is worth some twenty."""
        return len(self._of_row) + 20 * (len(self._seen) + len(self._known))


def _sight_of(recall: Recall, test: Test) -> _Sight:
    literals = [x for x in test.literals if not recall.is_recall(x)]
    steps = [-x[1] if isinstance(x, tuple) and x[0] == AT else 0 for x in literals]
    return _Sight(frozenset(steps), frozenset(recall.registers([test])))


class Outcomes(OutcomeCache):
    def __init__(self, recall: Recall, store: Instances) -> None:
        super().__init__(recall.events.theory)
        self.recall, self.store = recall, store
        self.recollections = Recollections(recall, store.pasts)
        self._numberings: dict[_Sight, _Views] = {}
        self._of_group: dict[Hashable, _Views] = {}
        self._sight = lru_cache(_MOST_SIGHTS)(partial(_sight_of, recall))
        self.catch_up()

    def catch_up(self) -> Arrays:
        """Takes in the rows that the store has gained."""
        self.data = self.store.arrays()
        self._joins: Joins | None = None
        self.recollections.trim()
        if sum(views.size for views in self._numberings.values()) > _MOST_NUMBERED:
            self.clear()
            self._of_group, self._numberings = {}, {}
        return self.data

    def example(self, row: int, registers: Sequence[Register] = ()) -> Example:
        store = self.store
        decision = store.decision_of(row)
        memory = self.recollections.memory(registers, store.past_of[decision]) if registers else {}
        return self.recall.example(store.windows[decision], memory, store.subject(row))

    def _examples(self, group: Group) -> Callable[[int], Example]:
        return partial(self.example, registers=self._numbering_of(group).registers)

    def _views(self, group: Group, rows: Ints) -> Ints:
        return self._numbering_of(group).of_rows(self.data)[rows]

    def _numbering_of(self, group: Group) -> _Views:
        views = self._of_group.get(group.key)
        if views is None:
            if len(self._of_group) >= _MOST_SIGHTS:
                self._of_group.clear()
            views = self._of_group[group.key] = self._numbering([*group.context, *group.tests])
        return views

    def _packed(self, tests: Sequence[Test]) -> Iterable[Sequence[Test]]:
        packs: dict[object, list[Test]] = {}
        for test in tests:
            steps, registers = self._sight(test)
            events = frozenset([register.key.event for register in registers])
            packs.setdefault((steps, events), []).append(test)
        return packs.values()

    def matrix(self, path: Path, tests: Sequence[Test], rows: Ints) -> tuple[list[Test], Bools]:
        """The tests in a new order, and a column for each."""
        found = self.outcomes(path, tests, rows)
        return list(found.tests), found.some

    def chain_matrix(
        self, path: Path, tests: Sequence[Test], rows: Ints
    ) -> tuple[list[Test], Bools]:
        """The same, for tests that are unlikely to be asked for again."""
        if tests and self._joins is None:
            self._joins = Joins(self.recall.events, self.store, self.data)
        joined = self._joins.columns(path, tests, rows) if self._joins else {}
        others, outcomes = self.matrix(path, [test for test in tests if test not in joined], rows)
        return [*joined, *others], np.vstack([*joined.values(), outcomes.T]).T

    def route(self, node: Node, path: Path, rows: Ints) -> Ints:
        """The position of each row's leaf among those below `node`."""
        found = np.zeros(len(rows), np.intp)
        waiting, leaves = [(node, path, np.arange(len(rows)))], 0
        while waiting:
            node, path, members = waiting.pop()
            if node.test is None:
                found[members] = leaves
                leaves += 1
                continue
            holds = self.holds(path, node.test, rows[members])
            waiting.append((node.children[1], path, members[~holds]))
            waiting.append((node.children[0], path.then(node.test), members[holds]))
        return found

    def distinct_examples(
        self, tests: Iterable[Test], rows: Ints, most: int, random: np.random.Generator
    ) -> list[Example]:
        """A sample of rows that `tests` see differently, so that rare constants are in it too."""
        views = self._numbering(tests)
        first = np.sort(np.unique(views.of_rows(self.data)[rows], return_index=True)[1])
        if len(first) > most:
            first = random.choice(first, most, replace=False)
        return [self.example(row, views.registers) for row in rows[first].tolist()]

    def _numbering(self, tests: Iterable[Test]) -> _Views:
        sights = list(map(self._sight, tests))
        sight = _Sight(
            frozenset[int]().union(*[each.steps for each in sights]),
            frozenset[Register]().union(*[each.registers for each in sights]),
        )
        if sight not in self._numberings:
            self._numberings[sight] = _Views(sight, self.store, self.recollections)
        return self._numberings[sight]
