"""Very many actions, as columns of numbers that NumPy can filter."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from operator import countOf, itemgetter
from typing import Any, TypeVar

import numpy as np

from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.packs import Pack
from relrl_logic.logic.terms import Atom, Predicate
from relrl_logic.logic.theory import Example
from relrl_logic.trees.forest import by_predicate

_Item = TypeVar("_Item")

MakeExample = Callable[[Atom], Example]

MANY_ACTIONS = 200
"""Up to so many, it is quicker to try every action in full."""

_FIRST_CHUNK, _LARGEST_CHUNK = 16, 1024
_MOST_KINDS = 2**20


class Offer:
    """The actions of one predicate in one state. A row is a position among all that are offered."""

    def __init__(self, actions: Sequence[Atom], rows: Ints, example: MakeExample) -> None:
        self.actions, self.rows, self._example = actions, rows, example
        self._columns: dict[int, Ints] = {}
        self._numbers = _numbering()

    def examples(self, rows: Ints) -> list[Example]:
        return [self._example(self.actions[row]) for row in rows.tolist()]

    def merge(self, twins: Mapping[str, int]) -> None:
        """Of the actions that differ only by swapping twins, keeps the first."""
        if not twins:
            return
        arity = len(self.actions[self.rows[0]]) - 1
        columns = [self._column(argument, self.rows) for argument in range(arity)]
        if not all(isinstance(value, str) for value in self._numbers):
            return
        kinds = _numbered(twins.get(value, value) for value in self._numbers)
        count = int(kinds.max(initial=0)) + 1
        size = count**arity * 2 ** math.comb(arity, 2)
        if size > _MOST_KINDS:
            return
        keys = np.zeros(len(self.rows), np.intp)
        for column in columns:
            keys = count * keys + kinds[column]
        for one, other in itertools.combinations(columns, 2):
            keys = 2 * keys + (one == other)
        firsts = np.full(size, len(self.actions))
        np.minimum.at(firsts, keys, self.rows)
        self.rows = np.sort(firsts[firsts < len(self.actions)])

    def outcomes(self, pack: Pack, argument: int | None, rows: Ints) -> tuple[Bools, Bools]:
        """For a pack of one test that sees one `argument`, or none: its `some` and `every`.

        It is run once for each value of that argument.
        """
        numbers = np.zeros(len(rows), np.intp) if argument is None else self._column(argument, rows)
        samples = np.full(numbers.max(initial=0) + 1, -1)
        samples[numbers] = rows
        present = samples >= 0
        found = pack.run(self.examples(samples[present]))
        some, every = np.zeros((2, len(samples)), np.bool_)
        some[present], every[present] = found.some[:, 0], found.every[:, 0]
        return some[numbers], every[numbers]

    def _column(self, argument: int, rows: Ints) -> Ints:
        """Equal numbers for equal values. Each row is read once, and only if it is asked for."""
        if argument not in self._columns:
            self._columns[argument] = np.full(len(self.actions), -1)
        column = self._columns[argument]
        unread = rows[column[rows] < 0]
        if len(unread) == len(self.actions):
            column[:] = self._read(self.actions, argument)
        elif len(unread):
            column[unread] = self._read([self.actions[r] for r in unread.tolist()], argument)
        return column[rows]

    def _read(self, actions: Sequence[Atom], argument: int) -> Ints:
        value = itemgetter(argument + 1)
        with suppress(TypeError):
            found = _numbered(map(value, actions), self._numbers)
            if all(isinstance(each, str) for each in self._numbers):
                return found
        # As keys 1 and 1.0 are the same, and in Prolog they are not.
        return _numbered(zip(map(repr, map(value, actions))), self._numbers)


def offers_of(
    actions: Sequence[Atom], declared: Mapping[Predicate, _Item], example: MakeExample
) -> list[tuple[_Item, Offer]]:
    """As `by_predicate`, but with no loop in Python. Arguments are checked when they are used."""
    count = len(actions)
    if countOf(map(type, actions), tuple) == count:
        ((item, _),) = by_predicate(actions[:1], declared)
        alike = countOf(map(len, actions), len(actions[0])) == count
        if alike and countOf(map(itemgetter(0), actions), actions[0][0]) == count:
            return [(item, Offer(actions, np.arange(count), example))]
        with suppress(TypeError, IndexError):
            kinds = _numbered(zip(map(itemgetter(0), actions), map(len, actions), strict=True))
            groups = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
            items = by_predicate([actions[rows[0]] for rows in groups], declared)
            return [
                (item, Offer(actions, rows, example))
                for (item, _), rows in zip(items, groups, strict=True)
            ]
    return [
        (item, Offer(actions, np.array(rows), example))
        for item, rows in by_predicate(actions, declared)
    ]


def _numbered(values: Iterable[Hashable], numbers: dict[Any, int] | None = None) -> Ints:
    """Equal values get equal numbers, in the order in which they first occur."""
    known = _numbering() if numbers is None else numbers
    return np.fromiter(map(known.__getitem__, values), np.intp)


def _numbering() -> dict[Any, int]:
    return defaultdict(itertools.count().__next__)


def chunks(rows: Ints) -> Iterator[Ints]:
    """Ever larger ones, for a search that mostly ends at once."""
    start, size = 0, _FIRST_CHUNK
    while start < len(rows):
        yield rows[start : start + size]
        start, size = start + size, min(4 * size, _LARGEST_CHUNK)
