"""The outcomes of distinctions on the store's rows.

Windows seldom recur, but the one or two steps that a distinction looks at often do. So Prolog
evaluates it once for each distinct *view*: the states at those steps, and the action if lifted.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from relrl_logic.agents.utree.history import Window
from relrl_logic.agents.utree.instances import Arrays, Instances
from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.query import Path, Test
from relrl_logic.logic.table import Group, OutcomeCache
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.trees.tree import Node


class _Views:
    """Numbers the distinct views of some time steps, in the order in which the rows came."""

    def __init__(self, steps: frozenset[int]) -> None:
        self._steps = steps
        self._states: dict[object, int] = {}
        self._of_decision = array("q")
        self._known: dict[int, int] = {}
        self._of_row: Ints = np.zeros(0, np.intp)

    def of_rows(self, windows: Sequence[Window], data: Arrays) -> Ints:
        done, states, known = len(self._of_row), self._states, self._known
        if done < len(data.row_subject):
            for window in windows[len(self._of_decision) :]:
                seen = tuple([window[step] for step in self._steps])
                self._of_decision.append(states.setdefault(seen, len(states)))
            decisions = np.array(self._of_decision, np.intp)[data.row_decision[done:]]
            keys, places = np.unique(decisions << 31 | data.row_subject[done:], return_inverse=True)
            numbers = np.array([known.setdefault(key, len(known)) for key in keys.tolist()])
            self._of_row = np.concatenate([self._of_row, numbers[places]])
        return self._of_row


class Outcomes(OutcomeCache):
    def __init__(self, theory: Theory, store: Instances) -> None:
        super().__init__(theory)
        self.store = store
        self._numberings: dict[frozenset[int], _Views] = {}
        self.catch_up()

    def catch_up(self) -> Arrays:
        """Takes in the rows that the store has gained."""
        self._example = cache(self.store.example)
        self.data = self.store.arrays()
        return self.data

    def _views(self, group: Group, rows: Ints) -> Ints:
        return self._view_numbers([*group.context, *group.tests[:1]])[rows]

    def _packed(self, tests: Sequence[Test]) -> Iterable[Sequence[Test]]:
        packs: dict[frozenset[int], list[Test]] = {}
        for test in tests:
            packs.setdefault(test.steps_back, []).append(test)
        return packs.values()

    def matrix(self, path: Path, tests: Sequence[Test], rows: Ints) -> tuple[list[Test], Bools]:
        """The tests in a new order, and a column for each."""
        found = self.outcomes(path, tests, rows)
        return list(found.tests), found.some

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
        first = np.sort(np.unique(self._view_numbers(tests)[rows], return_index=True)[1])
        if len(first) > most:
            first = random.choice(first, most, replace=False)
        return list(map(self._example, rows[first].tolist()))

    def _view_numbers(self, tests: Iterable[Test]) -> Ints:
        steps = frozenset[int]().union(*[test.steps_back for test in tests])
        if steps not in self._numberings:
            self._numberings[steps] = _Views(steps)
        return self._numberings[steps].of_rows(self.store.windows, self.data)
