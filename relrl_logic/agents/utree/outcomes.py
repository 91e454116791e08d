"""The outcomes of distinctions on the store's rows.

Windows seldom recur, but the one or two steps that a distinction looks at often do. So Prolog
evaluates it once for each distinct *view*: the states at those steps, and the action if lifted.
"""

from array import array
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from relrl_logic.agents.utree.instances import Arrays, Instances
from relrl_logic.arrays import Bools, Ints
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.packs import Pack, grouped
from relrl_logic.logic.query import AT, Head, Path, Test
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.trees.tree import Node

CACHE_BYTES = 64 * 2**20
_COMPILED_BYTES = 800  # of a test, in Prolog


@lru_cache(maxsize=2**14)
def steps_back(test: Test) -> frozenset[int]:
    """The history indices that a test looks at."""
    return frozenset(-x[1] if isinstance(x, tuple) and x[0] == AT else 0 for x in test.literals)


class _Answers:
    """A pack's outcomes for the views met so far, then whether its context had one solution."""

    def __init__(self, pack: Pack, width: int) -> None:
        self.pack = pack
        self.views = np.array([np.iinfo(np.intp).max])
        self.bits = np.zeros((1, width + 1), np.bool_)

    @property
    def bytes(self) -> int:
        return self.views.nbytes + self.bits.nbytes + (self.bits.shape[1] + 2) * _COMPILED_BYTES


class Outcomes:
    """Callers pass only rows that satisfy the path they pass."""

    def __init__(self, theory: Theory, store: Instances) -> None:
        self._theory = theory
        self.store = store
        self._answers: OrderedDict[object, _Answers] = OrderedDict()
        self._bytes = 0
        self._glimpses: dict[frozenset[int], tuple[dict[object, int], array[int]]] = {}
        self.catch_up()

    def catch_up(self) -> Arrays:
        """Takes in the rows that the store has gained."""
        self._views: dict[frozenset[int], Ints] = {}
        self._example = cache(self.store.example)
        self.data = self.store.arrays()
        return self.data

    def matrix(self, path: Path, tests: Sequence[Test], rows: Ints) -> tuple[list[Test], Bools]:
        """The tests in a new order, and a column for each."""
        packs: dict[object, tuple[tuple[Test, ...], list[Test]]] = {}
        for context, group in grouped(path, tests, self.settled(path, rows)).items():
            for test in group:
                packs.setdefault((context, steps_back(test)), (context, []))[1].append(test)
        parts = [self._run(path.head, *pack, rows)[:, :-1] for pack in packs.values()]
        ordered = [test for _, group in packs.values() for test in group]
        return ordered, np.hstack([np.zeros((len(rows), 0), np.bool_), *parts])

    def holds(self, path: Path, test: Test, rows: Ints) -> Bools:
        return self.matrix(path, [test], rows)[1][:, 0]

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

    def settled(self, path: Path, rows: Ints) -> frozenset[int]:
        """The variables that have a single value in every row."""
        single: set[int] = set()
        scope = len(path.head.types)
        for test in path.tests:
            inputs = {index for index in test.variables if len(path.head.types) <= index < scope}
            if test.binds and inputs <= single:
                context = (*path.context(inputs, frozenset(single)), test)
                if self._run(path.head, context, [], rows).all():
                    single.update(range(scope, scope + len(test.binds)))
            scope += len(test.binds)
        return frozenset(single)

    def distinct_examples(
        self, tests: Iterable[Test], rows: Ints, most: int, random: np.random.Generator
    ) -> list[Example]:
        """A sample of rows that `tests` see differently, so that rare constants are in it too."""
        first = np.sort(np.unique(self._view_numbers(tests)[rows], return_index=True)[1])
        if len(first) > most:
            first = random.choice(first, most, replace=False)
        return list(map(self._example, rows[first].tolist()))

    def _view_numbers(self, tests: Iterable[Test]) -> Ints:
        steps = frozenset[int]().union(*map(steps_back, tests))
        if steps not in self._views:
            numbers, seen = self._glimpses.setdefault(steps, ({}, array("q")))
            for window in self.store.windows[len(seen) :]:
                seen.append(numbers.setdefault(tuple([window[s] for s in steps]), len(numbers)))
            glimpses = np.array(seen, np.intp)[self.data.row_decision]
            self._views[steps] = glimpses << 31 | self.data.row_subject
        return self._views[steps]

    def _run(self, head: Head, context: tuple[Test, ...], tests: list[Test], rows: Ints) -> Bools:
        if not len(rows):
            return np.zeros((0, len(tests) + 1), np.bool_)
        key = (head, *(test.text for test in context), None, *(test.text for test in tests))
        if key not in self._answers:
            answers = _Answers(Pack(self._theory, head, context, tests), len(tests))
            self._answers[key] = answers
            self._bytes += answers.bytes
        self._answers.move_to_end(key)
        answers = self._answers[key]
        views = self._view_numbers([*context, *tests[:1]])[rows]
        places = answers.views.searchsorted(views)
        unknown = answers.views[places] != views
        if unknown.any():
            self._extend(answers, views[unknown], rows[unknown])
            places = answers.views.searchsorted(views)
        while self._bytes > CACHE_BYTES and len(self._answers) > 1:
            self._bytes -= self._answers.popitem(last=False)[1].bytes
        return answers.bits.take(places, axis=0)

    def _extend(self, answers: _Answers, views: Ints, rows: Ints) -> None:
        new, first = np.unique(views, return_index=True)
        found = answers.pack.run(list(map(self._example, rows[first].tolist())))
        places, bits = answers.views.searchsorted(new), np.column_stack([found.some, found.unique])
        with uninterrupted:
            answers.views = np.insert(answers.views, places, new)
            answers.bits = np.insert(answers.bits, places, bits, axis=0)
            self._bytes += new.nbytes + bits.nbytes
