"""Finds the atoms that may reach a leaf, without listing every ground atom.

The facts and equalities among a leaf's yes-tests are run as a query with the atom's arguments
unbound. Other tests are left out, so the answer may hold too much but never too little.
"""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

from relrl_logic.logic.query import Path, joined, variable
from relrl_logic.logic.terms import Atom, Predicate, Term, predicate_of
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.objects import Domain
from relrl_logic.queries.literals import is_variable


class Scene:
    """A state, the objects that exist in it, and an index of its facts."""

    def __init__(self, state: StoredState, domain: Domain) -> None:
        self.state, self.facts, self.domain = state, state.facts, domain
        self._indexes: dict[tuple[Predicate, int], dict[Term, list[Atom]]] = {}

    def lookup(self, predicate: Predicate, place: int = 0, value: Any = None) -> list[Atom]:
        """The facts with `value` at a place, counted from 1; by default, all."""
        index = self._indexes.get((predicate, place))
        if index is None:
            index = self._indexes[predicate, place] = {}
            name, arity = predicate
            for fact in self.facts:
                if fact[0] == name and len(fact) == arity + 1:
                    index.setdefault(fact[place], []).append(fact)
        return index.get(value if place else predicate[0], [])


class _Step(NamedTuple):
    """One literal. A solution is a tuple of values, to which each step appends."""

    predicate: Predicate
    known: tuple[tuple[int, int], ...]
    """Places in the fact, each with the slot of the solution that it must equal."""
    new: tuple[int, ...]
    """The places whose values are appended."""


class Pattern(NamedTuple):
    """A solution starts with the given arguments and the constants."""

    constants: tuple[Term, ...]
    steps: tuple[_Step, ...]
    sought: tuple[int | str, ...]
    """For each argument, its slot; or its type, if any object of that will do."""

    def breadth(self, domain: Domain) -> int:
        """How many atoms each solution stands for."""
        free = [kind for kind in self.sought if isinstance(kind, str)]
        return domain.size(free) if free else 1

    def arguments(self, scene: Scene, given: Atom) -> list[tuple[Term, ...]]:
        solutions = [given + self.constants]
        for predicate, known, new in self.steps:
            place, slot = known[0] if known else (0, 0)
            extended = []
            for values in solutions:
                for fact in scene.lookup(predicate, place, place and values[slot]):
                    if len(known) < 2 or all(fact[p] == values[s] for p, s in known):
                        extended.append(values + tuple([fact[p] for p in new]))
            solutions = extended
        return [
            arguments
            for values in solutions
            for arguments in itertools.product(
                *[scene.domain.of(x) if isinstance(x, str) else (values[x],) for x in self.sought]
            )
        ]


def pattern_of(path: Path, width: int, facts: Mapping[Predicate, Predicate]) -> Pattern:
    """The first `width` of the head's arguments are sought, and the others are given.

    `facts` has each state predicate under the name that tests call it by.
    """
    waiting: list[Any] = [
        literal
        for literal in joined(path.tests).literals
        if isinstance(literal, tuple)
        and (literal[0] == "=" or predicate_of(literal) in facts)
        and all(is_variable(part) or not isinstance(part, tuple) for part in literal[1:])
    ]
    sought = [variable(number) for number in range(width)]
    constants = list(dict.fromkeys(p for x in waiting for p in x[1:] if not is_variable(p)))
    given = [variable(number) for number in range(width, len(path.head.types))]
    slots = {term: slot for slot, term in enumerate(given + constants)}
    size, steps = len(slots), []

    def tied(literal: Atom) -> int:
        return sum(part in slots for part in literal[1:])

    while not all(own in slots for own in sought):
        usable = [x for x in waiting if tied(x) < len(x) - 1 and (x[0] != "=" or tied(x))]
        if not usable:
            break
        literal = max(usable, key=lambda x: (x[0] == "=", tied(x)))
        places = list(enumerate(literal[1:], start=1))
        known = tuple((place, slots[part]) for place, part in places if part in slots)
        new = {part: place for place, part in places if part not in slots}
        if literal[0] == "=":
            slots.update(dict.fromkeys(new, known[0][1]))
        else:
            slots.update(zip(new, itertools.count(size)))
            size += len(new)
            steps.append(_Step(facts[predicate_of(literal)], known, tuple(new.values())))
    kinds = tuple(slots.get(own, kind) for own, kind in zip(sought, path.head.types, strict=False))
    return Pattern(tuple(constants), tuple(steps), kinds)
