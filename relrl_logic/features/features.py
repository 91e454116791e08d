"""Literals and two-literal conjunctions, kept if they say something new of the sampled states."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from relrl_logic.features.background import call
from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import Rows
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import quote

MOST_CONJUNCTIONS = 120

_Truth = frozenset[tuple[Any, ...]]
"""A state's number, and then values of the inputs for which a feature holds there."""


class Feature(NamedTuple):
    text: str
    """With {0}, {1}, ... for the inputs."""
    types: tuple[str, ...]
    truth: _Truth
    predicates: tuple[Signature, ...]

    def about(self, *inputs: str) -> str:
        return self.text.format(*inputs)


def _template(name: str, arguments: list[str]) -> str:
    """Braces in users' names must not be taken for inputs."""
    text = call(name, [f"\0{a[1:]}\1" if a.startswith("\0") else a for a in arguments])
    return text.replace("{", "{{").replace("}", "}}").replace("\0", "{").replace("\1", "}")


class Features:
    def __init__(self, schema: Schema, extensions: Mapping[Signature, list[Rows]]) -> None:
        self._schema, self._extensions = schema, extensions
        self._states = max(map(len, extensions.values()), default=0)
        self._objects: dict[str, set[tuple[int, Any]]] = {}
        for signature, extension in extensions.items():
            for place, kind in enumerate(signature.types):
                objects = self._objects.setdefault(kind, set())
                objects.update((n, row[place]) for n, rows in enumerate(extension) for row in rows)
        self._known: set[_Truth] = set()
        every = [feature for signature in extensions for feature in self._literals(signature)]
        # The world's own facts stay even if the sample shows no use for them: it is only a sample.
        self.literals = [
            feature
            for feature in every
            if (self._is_new(feature) or self._is_plain(feature)) and not self._is_trivial(feature)
        ]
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
        related = [o for k, o in self._objects.items() if self._schema.compatible(k, kind)]
        return set().union(*related)

    def _is_trivial(self, feature: Feature) -> bool:
        if not feature.types:
            return len(feature.truth) == self._states and bool(feature.predicates[0].types)
        return (
            len(feature.types) == 1
            and bool(feature.truth)
            and feature.truth >= self._everything(feature.types[0])
        )

    def _literals(self, signature: Signature) -> Iterator[Feature]:
        """Each argument is an input, is left open, or is a constant."""
        options = [
            ["+", "_", *(("=", name) for name in self._schema.constants.get(kind, ()))]
            for kind in signature.types
        ]
        for pattern in itertools.islice(itertools.product(*options), 500):
            inputs = [place for place, option in enumerate(pattern) if option == "+"]
            fixed = {place: option[1] for place, option in enumerate(pattern) if option[0] == "="}
            if len(fixed) > 1 or 2 < len(inputs) < len(pattern):
                continue
            arguments = [
                f"\0{inputs.index(place)}"
                if place in inputs
                else quote(fixed[place])
                if place in fixed
                else "_"
                for place in range(len(pattern))
            ]
            truth = frozenset(
                (number, *(row[place] for place in inputs))
                for number, rows in enumerate(self._extensions[signature])
                for row in rows
                if all(row[place] == name for place, name in fixed.items())
            )
            types = tuple(signature.types[place] for place in inputs)
            yield Feature(_template(signature.name, arguments), types, truth, (signature,))

    def _conjunctions(self) -> Iterator[Feature]:
        """A link from an input to another object, and something about that object."""
        links = [
            Feature(f.about(*order), types, truth, f.predicates)
            for f in self.literals
            if len(f.types) == 2 and "{{" not in f.text
            for order, types, truth in (
                (("{0}", "{1}"), f.types, f.truth),
                (("{1}", "{0}"), f.types[::-1], frozenset((n, b, a) for n, a, b in f.truth)),
            )
        ]
        properties = [f for f in self.literals if len(f.types) == 1 and "{{" not in f.text]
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
        text = f"{link.about('{0}', 'Other')}, {sign}{other.about('Other')}"
        return Feature(text, link.types[:1], truth, link.predicates + other.predicates)

    def _meeting(self, first: Feature, second: Feature) -> Feature:
        """Two inputs are linked to the same object."""
        arrivals: dict[tuple[int, Any], list[Any]] = {}
        for number, start, end in second.truth:
            arrivals.setdefault((number, end), []).append(start)
        truth = frozenset((n, a, c) for n, a, b in first.truth for c in arrivals.get((n, b), ()))
        text = f"{first.about('{0}', 'Other')}, {second.about('{1}', 'Other')}"
        types = (first.types[0], second.types[0])
        return Feature(text, types, truth, first.predicates + second.predicates)
