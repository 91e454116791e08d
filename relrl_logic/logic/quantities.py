"""The numbers that a bias compares with thresholds, and preferences by them.

`count(+X, N), N > #` shows that N is a *quantity* of X. A rule may end in *preferences*: among
the actions that pass its tests, it takes the one whose quantity is greatest, or least. That carries
over to larger worlds where a threshold does not.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from numbers import Real

import numpy as np

from relrl_logic.arrays import Floats, Ints, run_starts
from relrl_logic.logic.language import Language, OpenTest
from relrl_logic.logic.packs import Meter
from relrl_logic.logic.query import (
    HOLE,
    LOCAL,
    VARIABLE,
    Head,
    Path,
    Test,
    indices,
    joined,
    substituted,
    variable,
)
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Term
from relrl_logic.logic.writing import library_of

# A preference is a test that binds its number to a variable of one of these types.
GREATEST, LEAST = "$greatest", "$least"

PREFERENCE_COST = 1.3
"""More than a plain test, and less than a threshold."""

_COMPARISONS = {"<", ">", "=<", ">="}
_NUMBER = (HOLE, 0)


@lru_cache(maxsize=2**14)
def quantity_in(test: Test, scope_size: int) -> Test | None:
    """What a threshold test compares: its other literals, with the number as a hole."""
    *literals, last = test.literals
    if not (isinstance(last, tuple) and len(last) == 3 and last[0] in _COMPARISONS):
        return None
    sides = [side for side in last[1:] if not isinstance(side, Real) and side != _NUMBER]
    if len(sides) != 1 or indices([*literals, *sides], HOLE):
        return None
    first = test.local_count

    def local(index: int) -> Term:
        return variable(index) if index < scope_size else (LOCAL, first + index - scope_size)

    side, *literals = (substituted(part, VARIABLE, local) for part in [*sides, *literals])
    if isinstance(side, tuple) and side[0] == LOCAL:
        return Test(tuple(literals), (), test.modes).mapped(
            LOCAL, lambda index: _NUMBER if index == side[1] else (LOCAL, index)
        )
    guards = [("number", variable(index)) for index in sorted(indices([side], VARIABLE))]
    return Test((*literals, *guards, ("is", _NUMBER, side)), (), test.modes)


def quantities_in(tests: Iterable[Test], path: Path) -> list[Test]:
    found = (quantity_in(test, len(path.types)) for test in tests)
    return list(dict.fromkeys(filter(None, found)))


def preferring(path: Path, quantity: Test, order: str) -> Path:
    number = variable(len(path.types))
    return path.then(
        replace(quantity.mapped(HOLE, lambda _: number), binds=(order,), cost=PREFERENCE_COST)
    )


def split(path: Path) -> tuple[Path, list[tuple[Test, str]]]:
    """A rule's tests, and the quantity and the order of each of its preferences."""
    body = Path(path.head, tuple(t for t in path.tests if t.binds not in ((GREATEST,), (LEAST,))))
    size = len(body.types)
    return body, [
        (
            Test(test.literals).mapped(VARIABLE, lambda n: variable(n) if n < size else _NUMBER),
            test.binds[0],
        )
        for test in path.tests[len(body.tests) :]
    ]


def extreme(values: Floats, state: Ints) -> np.ndarray:
    """Which rows have the greatest value of their state in each column. `state` ascends."""
    firsts = run_starts(state)
    best = np.fmax.reduceat(values, firsts)
    return np.asarray(values == np.repeat(best, np.diff(firsts, append=len(state)), axis=0))


class QuantityTable(Table):
    """Also keeps the values of quantities."""

    def __init__(self, language: Language, head: Head) -> None:
        super().__init__(language, head)
        self._ranges: dict[Test, Floats] = {}
        """For each row: the greatest value, and the least one negated. Infinite if not known."""

    @cached_property
    def may_prefer(self) -> bool:
        """Preferences are exported with Prolog's order_by/2, so the bias must not have its own."""
        return not library_of(self._theory, "order_by", 2)

    def completed(self, path: Path, test: OpenTest) -> list[Test]:
        """With constants from the whole table."""
        return self._shared(path, test)

    def ranges(self, path: Path, quantities: Sequence[Test], rows: Ints) -> Floats:
        """By row and quantity: its greatest value and its negated least one, or NaN for both."""
        queries = list(quantities)
        if path.binders:
            settled = self.settled(path, rows)
            queries = [_within(path.context(q.variables, settled), q) for q in quantities]
        found = np.empty((len(queries), len(rows), 2))
        for query, own in zip(queries, found, strict=True):
            known = self._ranges.get(query, own[:0])
            if len(known) < len(self):
                more = np.full((len(self) - len(known), 2), np.inf)
                known = self._ranges[query] = np.concatenate([known, more])
            known.take(rows, axis=0, out=own, mode="clip")
        if (unknown := found[:, :, 0] == np.inf).any():
            missing = list(itertools.compress(queries, unknown.any(axis=1)))
            self._measure(missing, rows[unknown.any(axis=0)])
            return self.ranges(path, quantities, rows)
        return found.swapaxes(0, 1)

    def _measure(self, queries: Sequence[Test], rows: Ints) -> None:
        examples = [self.examples[row] for row in rows.tolist()]
        readings = Meter(self._theory, self.head, queries).run(examples)
        for number, query in enumerate(queries):
            self._ranges[query][rows] = readings[:, number] * (1, -1)

    def preferred(self, path: Path, rows: Ints, state: Ints) -> Ints:
        """The positions among `rows` that a rule would choose from, given the `state` of each."""
        body, preferences = split(path)
        members = np.searchsorted(rows, self.passing(path, rows))
        for quantity, order in preferences if len(members) else ():
            values = self.ranges(body, [quantity], rows[members])[:, 0, int(order == LEAST)]
            members = members[extreme(values, state[members])]
        return members


@lru_cache(maxsize=2**14)
def _within(context: tuple[Test, ...], quantity: Test) -> Test:
    return joined([*context, quantity])
