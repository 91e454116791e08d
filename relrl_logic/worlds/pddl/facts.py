"""The atoms that hold, by predicate, with the indexes that queries ask for."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TypeAlias

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl.model import Literal, Problem

Row: TypeAlias = tuple[str, ...]
Picker: TypeAlias = Callable[[Row], Row]
Index: TypeAlias = dict[Row, set[Atom]]


def picker(positions: Sequence[int]) -> Picker:
    """Gives a tuple even for one position or none, which `itemgetter` does not."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


class Facts:
    """Relations and indexes are changed in place, so that queries can hold on to them."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.relations: defaultdict[str, set[Atom]] = defaultdict(set)
        self._indexes: defaultdict[str, dict[tuple[int, ...], tuple[Picker, Index]]]
        self._indexes = defaultdict(dict)
        self._members: dict[tuple[str, ...], frozenset[str]] = {}
        for atom in problem.initial:
            self.relations[atom[0]].add(atom)

    def __contains__(self, atom: Atom) -> bool:
        return atom in self.relations[atom[0]]

    def of(self, predicates: Iterable[str]) -> frozenset[Atom]:
        return frozenset().union(*[self.relations[predicate] for predicate in predicates])

    def update(self, added: Iterable[Atom], deleted: Iterable[Atom] = ()) -> None:
        for atom in deleted:
            self.relations[atom[0]].remove(atom)
            for key, index in self._indexes[atom[0]].values():
                index[key(atom)].remove(atom)
        for atom in added:
            self.relations[atom[0]].add(atom)
            for key, index in self._indexes[atom[0]].values():
                index[key(atom)].add(atom)

    def index(self, predicate: str, positions: tuple[int, ...]) -> Index:
        """The predicate's atoms by what they have at these positions."""
        if positions not in self._indexes[predicate]:
            key = picker(positions)
            index: Index = defaultdict(set)
            for atom in self.relations[predicate]:
                index[key(atom)].add(atom)
            self._indexes[predicate][positions] = key, index
        return self._indexes[predicate][positions][1]

    def members(self, types: tuple[str, ...]) -> frozenset[str]:
        if types not in self._members:
            wanted, objects = set(types), self._problem.objects
            self._members[types] = frozenset(
                o for o in objects if not wanted.isdisjoint(objects[o])
            )
        return self._members[types]

    def covers_all(self, types: tuple[str, ...]) -> bool:
        return len(self.members(types)) == len(self._problem.objects)

    def expected_matches(self, literal: Literal, known: Iterable[bool]) -> float:
        """If some arguments are known, and atoms are spread evenly over the objects."""
        matches = float(len(self.relations[literal.predicate]) or 1)
        parameters = self._problem.domain.predicates.get(literal.predicate, ())
        for _, types in itertools.compress(parameters, known):
            matches /= len(self.members(types)) or 1
        return matches
