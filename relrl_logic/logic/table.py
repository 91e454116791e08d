"""Examples that are kept, with the outcomes of tests on them, which never change."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.language import Language, OpenTest
from relrl_logic.logic.packs import Outcomes, Pack, grouped
from relrl_logic.logic.query import Head, Path, Test
from relrl_logic.logic.theory import Example, Theory

CACHE_BYTES = 48 * 2**20
_BYTES_PER_TEST = 600  # its compiled form in Prolog
_MOST_PLANS = 2048


class Matrix(NamedTuple):
    """Candidate tests, and their outcomes for each example; see `Outcomes`."""

    tests: tuple[Test, ...]
    some: Bools
    every: Bools


class _Block:
    """One pack's outcomes, eight to a byte, for the views that have been asked about."""

    def __init__(self, pack: Pack, width: int) -> None:
        self._pack = pack
        self._width = width
        self._slots = np.zeros(0, np.int32)
        self._used = 0
        self._some = self._every = np.zeros((0, -(-width // 8)), np.uint8)
        self._unique = np.zeros(0, np.bool_)

    @property
    def bytes(self) -> int:
        return self._slots.nbytes + 2 * self._some.nbytes + (self._width + 2) * _BYTES_PER_TEST

    def outcomes(self, example: Callable[[int], Example], rows: Ints, views: Ints) -> Outcomes:
        if (missing := views.max(initial=-1) + 1 - len(self._slots)) > 0:
            self._slots = np.concatenate([self._slots, np.full(missing, -1, np.int32)])
        slots = self._slots[views]
        if (unknown := slots < 0).any():
            new, first = np.unique(views[unknown], return_index=True)
            self._fill(list(map(example, rows[unknown][first].tolist())), new)
            slots = self._slots[views]
        unique = self._unique[slots]
        some = self._unpacked(self._some.take(slots, axis=0))
        return Outcomes(
            some, some if unique.all() else self._unpacked(self._every.take(slots, axis=0)), unique
        )

    def _fill(self, examples: Sequence[Example], views: Ints) -> None:
        found = self._pack.run(examples)
        used = self._used
        self._some = np.concatenate([self._some[:used], np.packbits(found.some, axis=1)])
        self._every = np.concatenate([self._every[:used], np.packbits(found.every, axis=1)])
        self._unique = np.concatenate([self._unique[:used], found.unique])
        self._used += len(views)
        self._slots[views] = np.arange(used, self._used)

    def _unpacked(self, packed: Any) -> Bools:
        return np.unpackbits(packed, axis=1, count=self._width).view(np.bool_)


class Group(NamedTuple):
    key: Hashable
    head: Head
    context: tuple[Test, ...]
    tests: tuple[Test, ...]


class OutcomeCache:
    """Runs tests on numbered rows. Callers pass only rows that satisfy the path they pass."""

    _example: Callable[[int], Example]
    """That of a row. A subclass provides it."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self._blocks: OrderedDict[Hashable, _Block] = OrderedDict()
        self._bytes = 0

    def clear(self) -> None:
        """Forgets all outcomes."""
        self._bytes = 0
        self._blocks.clear()

    def _views(self, group: Group, rows: Ints) -> Ints:
        """Small numbers, equal for rows that the group cannot tell apart. Each is run once."""
        return rows

    def _examples(self, group: Group) -> Callable[[int], Example]:
        """Gives a row's example, with all that the group looks at."""
        return self._example

    def _packed(self, tests: Sequence[Test]) -> Iterable[Sequence[Test]]:
        """Apart, the tests that bind nothing are shared by nodes with different scopes."""
        return ([t for t in tests if bool(t.binds) == binding] for binding in (False, True))

    def outcomes(self, path: Path, tests: Sequence[Test], rows: Ints) -> Matrix:
        """The outcomes of chosen tests, which come back in another order."""
        return self._matrix(self._plan(path, tests, self.settled(path, rows)), rows)

    def holds(self, path: Path, test: Test, rows: Ints) -> Bools:
        return self.outcomes(path, [test], rows).some[:, 0]

    def passing(self, path: Path, rows: Ints) -> Ints:
        """Those of any rows that satisfy the path."""
        above = Path(path.head)
        for test in path.tests:
            rows = rows[self.holds(above, test, rows)]
            above = above.then(test)
        return rows

    def settled(self, path: Path, rows: Ints) -> frozenset[int]:
        """The variables with one value in each row. Tests on them need no other yes-test."""
        settled: frozenset[int] = frozenset()
        for position, test in enumerate(path.tests):
            new = {index for index, place in path.binders.items() if place == position}
            inputs = test.variables.intersection(path.binders) - new
            if new and inputs <= settled:
                group = _group(path.head, (*path.context(inputs, settled), test), ())
                if self._run(group, rows).unique.all():
                    settled |= new
        return settled

    def _plan(self, path: Path, tests: Sequence[Test], settled: frozenset[int]) -> list[Group]:
        return [
            _group(path.head, context, tuple(part))
            for context, group in grouped(path, tests, settled).items()
            for part in self._packed(group)
            if part
        ]

    def _matrix(self, plan: list[Group], rows: Ints) -> Matrix:
        found = [self._run(group, rows) for group in plan]
        nothing = np.zeros((len(rows), 0), np.bool_)
        some = np.hstack([nothing, *[part.some for part in found]])
        alike = all(part.some is part.every for part in found)
        every = some if alike else np.hstack([part.every for part in found])
        return Matrix(tuple(test for group in plan for test in group.tests), some, every)

    def _run(self, group: Group, rows: Ints) -> Outcomes:
        block = self._blocks.get(group.key)
        if block is None:
            pack = Pack(self._theory, group.head, group.context, group.tests)
            block = self._blocks[group.key] = _Block(pack, len(group.tests))
            self._bytes += block.bytes
        self._blocks.move_to_end(group.key)
        before = block.bytes
        outcomes = block.outcomes(self._examples(group), rows, self._views(group, rows))
        self._bytes += block.bytes - before
        while self._bytes > CACHE_BYTES and len(self._blocks) > 1:
            self._bytes -= self._blocks.popitem(last=False)[1].bytes
        return outcomes


class Table(OutcomeCache):
    """Rows are examples of one head, on which it can try all the tests of a language."""

    def __init__(self, language: Language, head: Head) -> None:
        super().__init__(language.theory)
        self.language = language
        self.head = head
        self.examples: list[Example] = []
        self._example = self.examples.__getitem__
        self._plans: dict[Any, list[Group]] = {}
        self._completed: dict[Any, list[Test]] = {}

    def __len__(self) -> int:
        return len(self.examples)

    def add(self, example: Example) -> int:
        self.examples.append(example)
        self._completed.clear()
        return len(self.examples) - 1

    def candidates(self, path: Path, rows: Ints, *, own_thresholds: bool = True) -> Matrix:
        """Every test that the bias allows after `path`, in an order that depends on it alone.

        Constants for `#` come from the whole table. With `own_thresholds`, thresholds come from
        `rows` instead: they are finer, but their outcomes are seldom of use at another node.
        """
        candidates = self.language.candidates(path)
        settled = self.settled(path, rows)
        loose = frozenset(path.binders) - settled
        bearing = tuple(test for test in path.tests if test.binds or test.variables & loose)
        own = [test for test in candidates.open if own_thresholds and test.has_threshold]
        key = (candidates, settled, bearing, bool(own), len(self) if candidates.open else 0)
        if key not in self._plans:
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            shared = [
                t for test in candidates.open if test not in own for t in self._shared(path, test)
            ]
            self._plans[key] = [
                *self._plan(path, candidates.ready, settled),
                *self._plan(path, shared, settled),
            ]
        plan = self._plans[key]
        if own:
            examples = [self.examples[row] for row in rows]
            tests = [t for test in own for t in self.language.completed(path, test, examples)]
            plan = plan + self._plan(path, tests, settled)
        return self._matrix(plan, rows)

    def _shared(self, path: Path, test: OpenTest) -> list[Test]:
        binders = Path(self.head, tuple(each for each in path.tests if each.binds))
        key = (binders.context(test.probe.variables), test)
        if key not in self._completed:
            self._completed[key] = self.language.completed(binders, test, self.examples)
        return self._completed[key]


def _group(head: Head, context: tuple[Test, ...], tests: tuple[Test, ...]) -> Group:
    key = head, len(context), *[test.text for test in context + tests]
    return Group(key, head, context, tests)
