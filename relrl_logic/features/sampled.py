"""Sampled states, laid out so that an expression is evaluated in all of them at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from relrl_logic.arrays import Bools, Ints
from relrl_logic.features.excerpts import Sample
from relrl_logic.features.relations import Relation
from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import Rows
from relrl_logic.logic.terms import Atom, Predicate, predicate_of

Sort = tuple[str, ...]
"""The type of an individual: one object's, or several where it takes several to name a thing."""

Slot = tuple[int, ...]
"""The arguments that hold one individual."""

_Values = TypeVar("_Values", covariant=True)


class _Expression(Protocol[_Values]):
    def values(self, sampled: "Sampled") -> _Values: ...


class Offer(NamedTuple):
    """The sampled actions of one predicate."""

    actions: list[tuple[int, Atom]]
    """Each after its state's number."""
    arguments: list[tuple[Sort, Ints]]
    """For each slot, the individual that each action holds there."""


class Sampled:
    """Individuals are numbered across states: the same name in two states is two of them."""

    def __init__(self, schema: Schema, samples: Sequence[Sample]) -> None:
        self.schema, self.states = schema, len(samples)
        self._facts: list[dict[Predicate, Rows]] = [{} for _ in samples]
        actions: defaultdict[Predicate, list[tuple[int, Atom]]] = defaultdict(list)
        for number, sample in enumerate(samples):
            for fact in sample.facts:
                self._facts[number].setdefault(predicate_of(fact), set()).add(fact[1:])
            for action in sample.actions:
                actions[predicate_of(action)].append((number, action))
        # A relation such as adjacent(x, y, x, y) shows that a pair of objects names one thing.
        halves = {(s.types[: len(s.types) // 2], s.types) for s in schema.states}
        self._compound = sorted({h for h, types in halves if len(h) > 1 and h + h == types})
        self.index: dict[tuple[int, tuple[Any, ...]], int] = {}
        self._members: defaultdict[Sort, set[int]] = defaultdict(set)
        for signature in schema.states:
            facts = [
                (number, row)
                for number, own in enumerate(self._facts)
                for row in own.get(signature.predicate, ())
            ]
            self._numbered(signature.types, facts)
        # A test is asked about an action's arguments, whether or not any fact mentions them.
        self.offers: list[Offer] = [
            Offer(own, self._numbered(signature.types, [(n, action[1:]) for n, action in own]))
            for signature in schema.actions
            if (own := actions[signature.predicate])
        ]
        self.size = len(self.index)
        self.state_of = np.array([number for number, _ in self.index], np.intp)
        self._universes: dict[Sort, Bools] = {}
        self._rows: dict[Relation, list[Rows]] = {}
        self._values: dict[object, Any] = {}

    def _numbered(
        self, types: Sort, rows: list[tuple[int, tuple[Any, ...]]]
    ) -> list[tuple[Sort, Ints]]:
        columns = []
        for slot in [*((place,) for place in range(len(types))), *self.compound_slots(types)]:
            sort, part = types[slot[0] : slot[-1] + 1], slice(slot[0], slot[-1] + 1)
            column = [self.index.setdefault((n, row[part]), len(self.index)) for n, row in rows]
            self._members[sort].update(column)
            columns.append((sort, np.array(column, np.intp)))
        return columns

    def compound_slots(self, types: Sort) -> Iterator[Slot]:
        for sort in self._compound:
            start = 0
            while start < len(types):
                fits = types[start : start + len(sort)] == sort
                if fits:
                    yield tuple(range(start, start + len(sort)))
                start += len(sort) if fits else 1

    def compatible(self, first: Sort, second: Sort) -> bool:
        return len(first) == len(second) and all(map(self.schema.compatible, first, second))

    def universe(self, sort: Sort) -> Bools:
        """The individuals that a test of this sort may be asked about."""
        if sort not in self._universes:
            self._universes[sort] = np.zeros(self.size, np.bool_)
            for other, members in self._members.items():
                if self.compatible(sort, other):
                    self._universes[sort][list(members)] = True
        return self._universes[sort]

    def rows(self, relation: Relation) -> list[Rows]:
        if relation not in self._rows:
            self._rows[relation] = list(map(relation.rows, self._facts))
        return self._rows[relation]

    def of(self, expression: _Expression[_Values]) -> _Values:
        """Its values, which are remembered."""
        if expression not in self._values:
            self._values[expression] = expression.values(self)
        values: _Values = self._values[expression]
        return values
