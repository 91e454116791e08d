"""Tests on quantities: how many facts there are of a kind, and the numbers that facts hold."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relrl_logic.logic.query import LOCAL, Test, indices, substituted
from relrl_logic.logic.terms import Atom, Predicate, State, Term, predicate_of

LARGEST_THRESHOLD = 32

_MOST_GIVEN = 2
_MOST_QUANTITIES = 24
_MOST_TESTS = 600
_VALUE: Term = (LOCAL, 0)

Count = tuple[Predicate, tuple[int, ...], int]
"""So many facts of a predicate have held at once, and agreed at these places."""


def counts_in(facts: State) -> set[Count]:
    groups = Counter(
        (predicate_of(fact), given, tuple([fact[place + 1] for place in given]))
        for fact in facts
        for size in range(min(len(fact) - 1, _MOST_GIVEN + 1))
        for given in itertools.combinations(range(len(fact) - 1), size)
    )
    return {
        (predicate, given, min(count, LARGEST_THRESHOLD))
        for (predicate, given, _), count in groups.items()
        if count > 1
    }


class Quantities(NamedTuple):
    """What there is to count and compare in the states seen."""

    counts: frozenset[Count] = frozenset()
    numeric: frozenset[str] = frozenset()
    """The types that have numbers."""

    def sizes(self, predicate: Predicate, given: tuple[int, ...]) -> list[int]:
        return sorted(n for own, places, n in self.counts if (own, places) == (predicate, given))


class Quantity(NamedTuple):
    literals: tuple[Term, ...]
    """They give the first local variable its value."""
    fact: Atom
    thresholds: Sequence[int] = ()

    @property
    def vagueness(self) -> float:
        """A quantity about the objects at hand is likelier to matter than one about all."""
        return 0.02 * len(indices([self.fact], LOCAL) - {0}) - 0.01 * bool(self.thresholds)


def tally(fact: Atom, thresholds: Sequence[int]) -> Quantity:
    return Quantity((("aggregate_all", "count", fact, _VALUE),), fact, thresholds)


def comparisons(
    quantities: Sequence[Quantity], numbers: Sequence[Term], *, of_goals: bool
) -> list[Test]:
    """Each quantity against thresholds, against the `numbers` in scope, and against the others.

    A bound that the state gives is cheaper than a fixed one: it carries over to other worlds.
    In tests `of_goals` a fixed one is dearer still, since "3" is likely to stand for "all".
    """
    kept = sorted(quantities, key=lambda quantity: quantity.vagueness)[:_MOST_QUANTITIES]
    tests = [test for quantity in kept for test in _alone(quantity, numbers, of_goals)]
    tests += [test for pair in itertools.permutations(kept, 2) for test in _paired(*pair)]
    return sorted(tests, key=lambda test: test.cost)[:_MOST_TESTS]


def _shifted(step: int) -> Term:
    return ("+" if step > 0 else "-", _VALUE, 1) if step else _VALUE


def _alone(quantity: Quantity, numbers: Sequence[Term], of_goals: bool) -> Iterator[Test]:
    cost = 1.2 + quantity.vagueness
    for least in quantity.thresholds:
        extra = (3 if of_goals else 0.15) + 0.005 * least
        yield Test((*quantity.literals, (">=", _VALUE, least)), cost=cost + extra)
    for number, step in itertools.product(numbers, (1, -1, 0)):
        equal = ("number", number), ("=:=", number, _shifted(step))
        yield Test((*quantity.literals, *equal), cost=cost)


def _paired(first: Quantity, second: Quantity) -> Iterator[Test]:
    """Whether the first has reached the second: now, with one more, or with one fewer."""
    if first.fact[0] == second.fact[0] or (second.thresholds and not first.thresholds):
        return
    apart = len(first.fact)
    bound = [substituted(x, LOCAL, lambda n: (LOCAL, n + apart)) for x in second.literals]
    # Two counts are often equal by accident, in worlds of one size.
    cost = 1.25 + first.vagueness + second.vagueness + 0.3 * bool(second.thresholds)
    for step in (0, 1, -1):
        reached = (">=", _shifted(step), (LOCAL, apart))
        yield Test((*first.literals, *bound, reached), cost=cost + 0.005 * abs(step))
