"""The tests of one literal, which composed tests are made of."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from relrl_logic.arrays import Ints
from relrl_logic.features.expressions import Literal
from relrl_logic.features.relations import Fact, Relation
from relrl_logic.features.sampled import Sampled, Slot

_MOST_PATTERNS = 500

_Pattern = tuple[tuple[Slot, ...], tuple[tuple[int, str], ...]]


def _patterns(constants: list[list[str]], compound: list[Slot]) -> list[_Pattern]:
    """Which slots are inputs, up to two or else all, and which argument is a constant, if any."""
    places = range(len(constants))
    single = [(place,) for place in places]
    choices = [
        *(
            c
            for size in sorted({0, 1, 2, len(places)})
            for c in itertools.combinations(single, size)
        ),
        *(c for size in (1, 2) for c in itertools.combinations(compound, size)),
    ]
    patterns: list[_Pattern] = [(slots, ()) for slots in choices]
    patterns += [
        (slots, ((place, name),))
        for slots in choices
        for place in places
        if not any(place in slot for slot in slots)
        for name in constants[place]
    ]

    def order(pattern: _Pattern) -> list[tuple[bool, str]]:
        inputs, fixed = set(itertools.chain(*pattern[0])), dict(pattern[1])
        return [(place not in inputs, fixed.get(place, "")) for place in places]

    # Of literals that mean the same, the first is the one that others are composed of.
    return sorted(patterns[: max(_MOST_PATTERNS, len(choices))], key=order)


def _fingerprint(columns: Sequence[Ints]) -> tuple[int, bytes]:
    rows = np.column_stack(columns)[np.lexsort(columns)]
    distinct = np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)])
    return len(columns), rows[distinct].tobytes()


class Literals:
    def __init__(self, sampled: Sampled, relations: Sequence[Relation]) -> None:
        self._sampled, self._schema = sampled, sampled.schema
        self._known: set[tuple[int, bytes]] = set()
        self.useful: list[Literal] = []
        self.spare: list[Literal] = []
        """Those that the sample shows no use for. They stay, because it is only a sample."""
        for relation in relations:
            constants = [self._schema.constants.get(kind, []) for kind in relation.types]
            compound = list(sampled.compound_slots(relation.types))
            for slots, fixed in _patterns(constants, compound):
                splits = any((place,) in slots for whole in compound for place in whole)
                literal = Literal(relation, slots, fixed, 1 + splits)
                if self._is_useful(literal):
                    self.useful.append(literal)
                elif not self._is_dispensable(literal):
                    self.spare.append(literal)

    def with_slots(self, count: int) -> Iterator[Literal]:
        return (literal for literal in self.useful if len(literal.slots) == count)

    def _is_useful(self, literal: Literal) -> bool:
        """It is new or has only inputs, and it does not always hold."""
        sampled, plain = self._sampled, literal.is_closed and not literal.constants
        if not literal.slots:
            states = np.unique([number for number, _ in literal.rows(sampled)])
            new = len(states) > 0 and self._is_new((0, states.tobytes()))
            return plain or (new and len(states) < sampled.states)
        columns = literal.individuals(sampled)
        if not len(columns[0]):
            return plain
        new = self._is_new(_fingerprint(columns))
        if len(columns) > 1:
            self._known.add(_fingerprint(columns[::-1]))
            return new or plain
        rest = sampled.universe(literal.sorts[0]).copy()
        rest[columns[0]] = False
        self._known.add((1, np.flatnonzero(rest).tobytes()))
        return (new or plain) and bool(rest.any())

    def _is_new(self, fingerprint: tuple[int, bytes]) -> bool:
        new = fingerprint not in self._known
        self._known.add(fingerprint)
        return new

    def _is_dispensable(self, literal: Literal) -> bool:
        """Whether the sample alone may decide that it is of no use."""
        if not isinstance(literal.relation, Fact):
            return bool(literal.constants)
        schema, signature = self._schema, literal.relation.signature
        if any(
            name not in schema.values.get(("state", signature.predicate, place), ())
            for place, name in literal.constants
        ):
            return True
        if signature not in schema.type_facts:
            return False
        # Unless an argument has a wider type, a variable that fits this test always passes it.
        (own,) = signature.types
        others = {kind for s in schema.states + schema.actions for kind in s.types}
        return not any(schema.within(own, kind) for kind in others - {own})
