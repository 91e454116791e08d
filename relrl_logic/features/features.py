"""Literals, and the two-literal conjunctions that say something new of the sampled states."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from relrl_logic.features.excerpts import Sample
from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import Rows
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import quote

MOST_CONJUNCTIONS = 120

_MOST_PATTERNS = 500

_Truth = frozenset[tuple[Any, ...]]
"""A state's number, and then values of the inputs for which a feature holds there."""


class Feature(NamedTuple):
    text: str
    """With `_input(0)`, `_input(1)`, ... for the inputs."""
    types: tuple[str, ...]
    truth: _Truth
    predicates: tuple[Signature, ...]

    def about(self, *inputs: str) -> str:
        return re.sub("\0([0-9]+)\0", lambda found: inputs[int(found[1])], self.text)


def _input(number: int) -> str:
    """No quoted name holds a NUL character."""
    return f"\0{number}\0"


_FIRST, _SECOND = _input(0), _input(1)


def _patterns(constants: list[list[str]]) -> list[tuple[list[int], dict[int, str]]]:
    """Which arguments are inputs, up to two or else all, and which one is a constant, if any."""
    places = range(len(constants))
    sizes = sorted({0, 1, 2, len(places)})
    patterns = [
        (list(inputs), fixed)
        for size in sizes
        for inputs in itertools.combinations(places, size)
        for fixed in [{}, *({p: name} for p in places if p not in inputs for name in constants[p])]
    ]
    patterns = sorted(patterns, key=lambda pattern: len(pattern[1]))[:_MOST_PATTERNS]
    # Of literals that mean the same, the first is the one that conjunctions are built from.
    return sorted(
        patterns,
        key=lambda pattern: [(p not in pattern[0], pattern[1].get(p, "")) for p in places],
    )


class Features:
    def __init__(
        self, schema: Schema, extensions: Mapping[Signature, list[Rows]], samples: Sequence[Sample]
    ) -> None:
        self._schema, self._extensions = schema, extensions
        self._states = len(samples)
        self._objects: defaultdict[str, set[tuple[int, Any]]] = defaultdict(set)
        for signature, extension in extensions.items():
            for place, kind in enumerate(signature.types):
                self._objects[kind].update(
                    (n, row[place]) for n, rows in enumerate(extension) for row in rows
                )
        # A test is asked about an action's arguments, whether or not any fact mentions them.
        types = {action.predicate: action.types for action in schema.actions}
        for number, sample in enumerate(samples):
            for predicate, place, value in sample.arguments:
                self._objects[types[predicate][place]].add((number, value))
        self._universes: dict[str, set[tuple[int, Any]]] = {}
        self._known: set[_Truth] = set()
        self.literals: list[Feature] = []
        self.spare: list[Feature] = []
        """Literals that the sample shows no use for. They stay, because it is only a sample."""
        for signature in extensions:
            for feature, dispensable in self._literals(signature):
                if (self._is_new(feature) or self._is_plain(feature)) and not self._is_trivial(
                    feature
                ):
                    self.literals.append(feature)
                elif not dispensable:
                    self.spare.append(feature)
        fresh = (f for f in self._conjunctions() if self._is_new(f) and not self._is_trivial(f))
        self.conjunctions = list(itertools.islice(fresh, MOST_CONJUNCTIONS))

    def _is_plain(self, feature: Feature) -> bool:
        return len(feature.types) == len(feature.predicates[0].types)

    def _is_new(self, feature: Feature) -> bool:
        if not feature.truth or feature.truth in self._known:
            return False
        self._known.add(feature.truth)
        self._known.add(frozenset((row[0], *row[:0:-1]) for row in feature.truth))
        if len(feature.types) == 1:
            self._known.add(frozenset(self._everything(feature.types[0]) - feature.truth))
        return True

    def _everything(self, kind: str) -> set[tuple[int, Any]]:
        if kind not in self._universes:
            related = [o for k, o in self._objects.items() if self._schema.compatible(k, kind)]
            self._universes[kind] = set().union(*related)
        return self._universes[kind]

    def _is_trivial(self, feature: Feature) -> bool:
        if not feature.types:
            return len(feature.truth) == self._states and bool(feature.predicates[0].types)
        return (
            len(feature.types) == 1
            and bool(feature.truth)
            and feature.truth >= self._everything(feature.types[0])
        )

    def _literals(self, signature: Signature) -> Iterator[tuple[Feature, bool]]:
        """Each literal, and whether the sample alone may decide that it is of no use."""
        size = len(signature.types)
        constants = [self._schema.constants.get(kind, []) for kind in signature.types]
        for inputs, fixed in _patterns(constants):
            arguments = [
                _input(inputs.index(place))
                if place in inputs
                else quote(fixed[place])
                if place in fixed
                else "_"
                for place in range(size)
            ]
            truth = frozenset(
                (number, *(row[place] for place in inputs))
                for number, rows in enumerate(self._extensions[signature])
                for row in rows
                if all(row[place] == name for place, name in fixed.items())
            )
            types = tuple(signature.types[place] for place in inputs)
            unseen = any(
                name not in self._schema.values.get(("state", signature.predicate, place), ())
                for place, name in fixed.items()
            )
            feature = Feature(self._schema.call(signature, arguments), types, truth, (signature,))
            yield feature, unseen or self._repeats_a_type(signature)

    def _repeats_a_type(self, signature: Signature) -> bool:
        """No argument has a wider type, so a variable that fits this test always passes it."""
        if signature not in self._schema.type_facts:
            return False
        (own,) = signature.types
        others = {kind for s in self._schema.states + self._schema.actions for kind in s.types}
        return not any(self._schema.within(own, kind) for kind in others - {own})

    def _conjunctions(self) -> Iterator[Feature]:
        """A link from an input to another object, and something about that object."""
        links = [
            Feature(f.about(*order), types, truth, f.predicates)
            for f in self.literals
            if len(f.types) == 2
            for order, types, truth in (
                ((_FIRST, _SECOND), f.types, f.truth),
                ((_SECOND, _FIRST), f.types[::-1], frozenset((n, b, a) for n, a, b in f.truth)),
            )
        ]
        properties = [f for f in self.literals if len(f.types) == 1]
        for negated in (False, True):
            for link, other in itertools.product(links, properties):
                if self._joinable(link, other):
                    yield self._with_property(link, other, negated)
        for first, second in itertools.combinations(links, 2):
            if self._joinable(first, second._replace(types=second.types[::-1])):
                yield self._meeting(first, second)

    def _joinable(self, link: Feature, other: Feature) -> bool:
        middle = link.types[1]
        return middle not in self._schema.numeric and self._schema.compatible(
            middle, other.types[0]
        )

    def _with_property(self, link: Feature, other: Feature, negated: bool) -> Feature:
        truth = frozenset((n, a) for n, a, b in link.truth if ((n, b) in other.truth) != negated)
        sign = "\\+ " if negated else ""
        text = f"{link.about(_FIRST, 'Other')}, {sign}{other.about('Other')}"
        return Feature(text, link.types[:1], truth, link.predicates + other.predicates)

    def _meeting(self, first: Feature, second: Feature) -> Feature:
        """Two inputs are linked to the same object."""
        arrivals: dict[tuple[int, Any], list[Any]] = {}
        for number, start, end in second.truth:
            arrivals.setdefault((number, end), []).append(start)
        truth = frozenset((n, a, c) for n, a, b in first.truth for c in arrivals.get((n, b), ()))
        text = f"{first.about(_FIRST, 'Other')}, {second.about(_SECOND, 'Other')}"
        types = (first.types[0], second.types[0])
        return Feature(text, types, truth, first.predicates + second.predicates)
