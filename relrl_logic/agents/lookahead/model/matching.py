"""Finds the atoms that may reach a leaf, without listing every ground atom.

The facts and equalities among a leaf's yes-tests are run as a query with the atom's arguments
unbound. Other tests are left out, so the answer may hold too much but never too little.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from relrl_logic.agents.lookahead.model.objects import Domain
from relrl_logic.logic.query import LOCAL, VARIABLE, Path, joined, variable
from relrl_logic.logic.terms import Atom, Predicate, Term, predicate_of
from relrl_logic.logic.theory import StoredState

_Bindings = dict[Term, Term]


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


def _is_variable(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] in (VARIABLE, LOCAL)


class Pattern:
    """The first `width` of the head's arguments are sought, and the others are given."""

    def __init__(self, path: Path, width: int, facts: Sequence[Predicate]) -> None:
        self._types = path.head.types[:width]
        self._sought = [variable(number) for number in range(width)]
        self._given = [variable(number) for number in range(width, len(path.head.types))]
        waiting: list[Any] = [
            literal
            for literal in joined(path.tests).literals
            if isinstance(literal, tuple)
            and (literal[0] == "=" or predicate_of(literal) in facts)
            and all(_is_variable(part) or not isinstance(part, tuple) for part in literal[1:])
        ]
        self._literals: list[Atom] = []
        bound = set(self._given)
        while step := self._next(waiting, bound):
            self._literals.append(step)
            waiting.remove(step)
            bound.update(step[1:])
        self._free = [place for place, own in enumerate(self._sought) if own not in bound]

    def _next(self, waiting: list[Atom], bound: set[Term]) -> Atom | None:
        """The literal that is most tied down, as long as something is still sought."""
        if bound.issuperset(self._sought):
            return None

        def known(literal: Atom) -> int:
            return sum(part in bound or not _is_variable(part) for part in literal[1:])

        usable = [x for x in waiting if known(x) < len(x) - 1 and (x[0] != "=" or known(x))]
        return max(usable, key=lambda x: (x[0] == "=", known(x)), default=None)

    def breadth(self, domain: Domain) -> int:
        """How many atoms each solution stands for."""
        return domain.size([self._types[place] for place in self._free])

    def arguments(self, scene: Scene, given: Sequence[Term]) -> Iterator[tuple[Term, ...]]:
        solutions = [dict(zip(self._given, given, strict=True))]
        for literal in self._literals:
            solutions = [new for old in solutions for new in _extended(old, literal, scene)]
        for found in solutions:
            yield from itertools.product(
                *[
                    (found[own],) if own in found else scene.domain.of(kind)
                    for own, kind in zip(self._sought, self._types, strict=True)
                ]
            )


def _extended(bindings: _Bindings, literal: Atom, scene: Scene) -> Iterator[_Bindings]:
    parts = literal[1:]
    values = [bindings.get(part) if isinstance(part, tuple) else part for part in parts]
    place, value = next(((n, v) for n, v in enumerate(values, 1) if v is not None), (0, None))
    facts: list[Atom]
    if literal[0] == "=":
        facts = [("=", value, value)]
    else:
        facts = scene.lookup((literal[0], len(parts)), place, value)
    for fact in facts:
        new = dict(bindings)
        for part, actual in zip(parts, fact[1:], strict=True):
            if (new.setdefault(part, actual) if isinstance(part, tuple) else part) != actual:
                break
        else:
            yield new
