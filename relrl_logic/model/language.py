"""The tests that model trees get besides the bias's own.

Plain tests are the state predicates and equalities. Wider sets add the bias's modes, two facts that
share an object, counts and numbers, and the names of a type that has 24 objects or fewer. A
refitted tree is grown with each set, and the shortest description wins. Reward and termination
trees also ask each test of the next state, as `afterwards(Test)`.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Flag
from functools import cached_property
from typing import Any

from relrl_logic.logic.bias import Signature
from relrl_logic.logic.language import Candidates, Language
from relrl_logic.logic.query import LOCAL, VARIABLE, Head, Path, Test, indices, joined, variable
from relrl_logic.logic.terms import Term
from relrl_logic.model.counting import Quantities, Quantity, comparisons, tally
from relrl_logic.model.objects import Typed

_MOST_PER_PREDICATE = 600
_MOST_JOINS = 600
_MOST_REMEMBERED = 256
_LINK: Term = (LOCAL, 0)


class Reach(Flag):
    """The sets of tests that are added to the plain ones."""

    PLAIN = 0
    """Equality, and the state predicates over variables in scope, constants and `_`."""
    FULL = 1
    """The bias's modes, and two facts that share an object."""
    COUNTING = 2
    """How many facts there are of a kind, and the numbers in facts, compared."""
    NAMED = 4
    """The names of objects, and the modes under the bias's root."""
    ALL = FULL | COUNTING | NAMED


class ModelLanguage(Language):
    """A `rooted` tree is about a whole step: it starts with the root, and may ask about any fact.

    In any other, the next state is unfinished, so background rules are not run on it.
    """

    def __init__(
        self,
        base: Language,
        reach: Reach,
        names: Sequence[Typed],
        quantities: Quantities,
        *,
        rooted: bool,
    ) -> None:
        super().__init__(base.theory)
        self._base, self._reach, self._rooted, self._names = base, reach, rooted, names
        self._bias, self._quantities = base.theory.bias, quantities
        self._known: dict[Any, Candidates] = {}

    @cached_property
    def _goals(self) -> set[Term]:
        """The root's predicates. They steer the agent, and so can seem to steer the world."""
        root = None if self._rooted else self._base.root(Head("any", ()))
        return {x[0] if isinstance(x, tuple) else x for x in root.literals} if root else set()

    def root(self, head: Head) -> Test | None:
        return self._base.root(head) if self._rooted else None

    def candidates(self, path: Path) -> Candidates:
        offsets = path.head.offsets if self._rooted else (0,)
        present = Path(replace(path.head, offsets=offsets), path.tests)
        own = self._base.candidates(present) if Reach.FULL in self._reach else None
        key = (path.types, path.head.offsets, len(path.head.types), own)
        if key not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            tests = [*self._equalities(path.types)]
            tests += [t.at(k) for t in self._about_facts(path.types) for k in path.head.offsets]
            tests += own.ready if own else ()
            if Reach.COUNTING in self._reach:
                tests += [t.at(k) for t in self._counting(path.types) for k in offsets]
            if Reach.NAMED in self._reach and not self._rooted:
                tests += self._under_root(present)
            self._known[key] = Candidates(tuple(dict.fromkeys(tests)), own.open if own else ())
        return self._known[key]

    def _fitting(self, kind: str, types: Sequence[str]) -> list[Term]:
        return [variable(n) for n, own in enumerate(types) if self._bias.compatible(own, kind)]

    def _constants(self, kind: str, pairs: Sequence[Typed]) -> list[Term]:
        return list(dict.fromkeys(x for own, x in pairs if self._bias.compatible(own, kind)))

    def _equalities(self, types: Sequence[str]) -> Iterator[Test]:
        for number, kind in enumerate(types):
            for other in self._fitting(kind, types[:number]):
                yield Test((("=", other, variable(number)),), cost=0.85)
            for constant in self._constants(kind, self._bias.constants):
                yield Test((("=", variable(number), constant),), cost=0.87)
            for name in self._constants(kind, self._names):
                yield Test((("=", variable(number), name),), cost=1.5)

    def _about_facts(self, types: Sequence[str]) -> Iterator[Test]:
        for signature in self._bias.states:
            for literal in self._literals(signature, types, self._bias.constants):
                vague = sum(not _is(VARIABLE, part) for part in literal[1:])
                yield Test((literal,), cost=0.9 + 0.03 * vague + 0.1 * (literal[0] in self._goals))
        if Reach.FULL in self._reach:
            yield from itertools.islice(self._joins(types), _MOST_JOINS)
            if self._rooted:
                yield from self._quantified()
        if Reach.NAMED in self._reach:
            for signature in self._bias.states:
                for literal in self._literals(signature, types, self._names):
                    yield Test((literal,), cost=1.5)

    def _literals(
        self,
        signature: Signature,
        types: Sequence[str],
        constants: Sequence[Typed],
        link: int | None = None,
    ) -> Iterator[tuple[Any, ...]]:
        """Where there would be too many, those with the fewest places filled."""
        options = [
            [] if place == link else self._fitting(kind, types) + self._constants(kind, constants)
            for place, kind in enumerate(signature.types)
        ]
        blank = [_LINK if place == link else (LOCAL, place + 1) for place in range(len(options))]
        room, name = _MOST_PER_PREDICATE, self._bias.spelling(signature.predicate)
        for count in range(len(options) + 1):
            for places in itertools.combinations(range(len(options)), count):
                size = math.prod(len(options[place]) for place in places)
                if size <= room:
                    room -= size
                    for values in itertools.product(*[options[place] for place in places]):
                        filled = dict(zip(places, values, strict=True))
                        yield (name, *[filled.get(p, b) for p, b in enumerate(blank)])

    def _linking(
        self, types: Sequence[str], *, of_any: bool = False
    ) -> list[tuple[str, tuple[Any, ...]]]:
        """Literals with one place kept for another object, each after that object's type.

        Unless `of_any`, their other places are not all blank.
        """
        return [
            (kind, literal)
            for signature in self._bias.states
            for place, kind in enumerate(signature.types)
            for literal in self._literals(signature, types, (), place)
            if of_any or len(literal) == 2 or indices([literal], VARIABLE)
        ]

    def _joins(self, types: Sequence[str]) -> Iterator[Test]:
        for (kind, first), (other, second) in itertools.combinations(self._linking(types), 2):
            if self._bias.compatible(kind, other):
                # The second literal's blanks are its own.
                apart = [
                    (LOCAL, part[1] + len(first)) if _is(LOCAL, part) and part != _LINK else part
                    for part in second
                ]
                yield Test((first, tuple(apart)), cost=1.2)

    def _quantified(self) -> Iterator[Test]:
        """Whether some fact has, or lacks, a counterpart: that is how goals are usually met."""
        for first in self._bias.states:
            anything = [(LOCAL, place) for place in range(len(first.types))]
            fact = (self._bias.spelling(first.predicate), *anything)
            for local, kind in zip(anything, first.types, strict=True):
                for constant in self._constants(kind, self._bias.constants):
                    yield Test((fact, ("\\=", local, constant)), cost=1.0)
            for second in self._bias.states:
                if (
                    second != first
                    and len(second.types) == len(anything) > 0
                    and all(map(self._bias.compatible, first.types, second.types))
                ):
                    other = (self._bias.spelling(second.predicate), *anything)
                    yield Test((fact, other), cost=1.05)
                    yield Test((fact, ("\\+", other)), cost=1.05)

    def _counting(self, types: Sequence[str]) -> list[Test]:
        quantities, numeric = [], self._quantities.numeric
        for signature in self._bias.states:
            for literal in self._literals(signature, types, self._bias.constants):
                given = tuple(p for p, part in enumerate(literal[1:]) if not _is(LOCAL, part))
                if sizes := self._quantities.sizes(signature.predicate, given):
                    quantities.append(tally(literal, sizes))
        for kind, literal in self._linking(types, of_any=True):
            if kind in numeric:
                quantities.append(Quantity((literal, ("number", _LINK)), literal))
        numbers = [variable(number) for number, kind in enumerate(types) if kind in numeric]
        return comparisons(quantities, numbers, of_goals=self._rooted)

    def _under_root(self, path: Path) -> list[Test]:
        root = self._base.root(Head(path.head.name, path.types))
        if root is None:
            return []
        found = self._base.candidates(path.then(root)).ready
        tests = [joined([root, t]) for t in found if not t.variables.isdisjoint(root.variables)]
        return sorted(tests, key=lambda test: test.cost)[:_MOST_JOINS]


def _is(tag: str, term: Term) -> bool:
    return isinstance(term, tuple) and term[0] == tag
