"""The composed tests that an inferred bias starts with: the smallest, and then the worthiest.

Learning takes time in proportion to the number of tests, and with more of them, more fit by chance.

Of a size that does not fit whole, those that mention a goal come first, and then those that split
the sampled objects most evenly.
"""

from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from relrl_logic.features.expressions import Concept, Count, Distance, Meeting, Primitive, Several
from relrl_logic.features.grammar import Grammar, worthiest
from relrl_logic.features.literals import Literals
from relrl_logic.features.sampled import Sampled
from relrl_logic.features.variables import Variables

MOST_CONCEPTS = [200, 200, 200, 64, 0]
"""Concepts of each size from 1 on are added until the pool has this many."""

MOST_COUNTS = 16
MOST_DISTANCES = 10
MOST_MEETINGS = 24

_Kind = TypeVar("_Kind", Concept, Count, Distance)


class Pool(NamedTuple):
    concepts: list[Concept]
    counts: list[Count]
    distances: list[Distance]
    meetings: list[Meeting]


class _Shelf(Generic[_Kind]):
    """Takes one size after another. Once one does not fit whole, no larger one comes in."""

    def __init__(self, grammar: Grammar, variables: Variables) -> None:
        self._grammar, self._variables = grammar, variables
        self.kept: list[_Kind] = []
        self.offered = 0

    def add(self, layer: Iterable[_Kind], most: int) -> None:
        if self.offered < most:
            usable = [each for each in layer if self._variables.cover(each.sort)]
            self.kept += worthiest(usable, self._grammar.worth, most - self.offered)
            self.offered += len(usable)


def pool_of(sampled: Sampled, literals: Literals, variables: Variables) -> Pool:
    grammar = Grammar(sampled, literals)
    concepts = _Shelf[Concept](grammar, variables)
    counts, distances = _Shelf[Count](grammar, variables), _Shelf[Distance](grammar, variables)
    for most in MOST_CONCEPTS:
        most_counts = MOST_COUNTS if most else 0
        has_room_for_distances = grammar.has_maps and distances.offered < MOST_DISTANCES
        if (
            concepts.offered >= most
            and counts.offered >= most_counts
            and not has_room_for_distances
        ):
            break
        layer, numbers = grammar.grow()
        # These two have modes of their own.
        concepts.add((each for each in layer if not isinstance(each, Primitive | Several)), most)
        counts.add((each for each in numbers if isinstance(each, Count)), most_counts)
        distances.add((each for each in numbers if isinstance(each, Distance)), MOST_DISTANCES)
    meetings = grammar.meetings()
    worthy = worthiest(list(meetings), meetings.get, MOST_MEETINGS)
    return Pool(concepts.kept, counts.kept, distances.kept, worthy)
