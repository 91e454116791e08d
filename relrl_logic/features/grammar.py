"""Enumerates expressions by size, and keeps those whose values on the sample are new.

This follows Francès, Bonet and Geffner (2021), with an action's argument as the concept's object.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.features.expressions import (
    Along,
    And,
    Anything,
    Concept,
    Count,
    Differs,
    Distance,
    Every,
    Meeting,
    Not,
    Number,
    Primitive,
    Role,
    Several,
    Some,
)
from relrl_logic.features.literals import Literals
from relrl_logic.features.relations import Chain, Fact, Progress
from relrl_logic.features.sampled import Sampled, Sort

MOST_PARTS = 200
"""Of one size, this many concepts and as many numbers are composed further."""

_MOST_ACTIONS = 3000

_Item = TypeVar("_Item")


def worthiest(items: Sequence[_Item], worth: Callable[[_Item], Any], room: int) -> list[_Item]:
    """As many as there is room for. Those of equal worth stay or go together."""
    if len(items) <= room:
        return list(items)
    worths = list(map(worth, items))
    bar = sorted(worths, reverse=True)[max(room, 0)]
    return [item for item, own in zip(items, worths, strict=True) if own > bar]


def impurity(values: Bools | Floats) -> float:
    """Gini's: the chance that two of them, drawn at random, differ."""
    if not len(values):
        return 0.0
    counts = np.bincount(np.nan_to_num(values.astype(np.float32) + 1).astype(np.intp))
    return 1 - int(counts @ counts) / len(values) ** 2


def _digest(values: Any) -> bytes:
    return hashlib.blake2b(values.tobytes(), digest_size=16).digest()


class Grammar:
    """Call `grow` for each size in turn."""

    def __init__(self, sampled: Sampled, literals: Literals) -> None:
        self._sampled, self._literals = sampled, literals
        self.size = 0
        self._known: set[bytes] = set()
        self._concepts: defaultdict[int, list[Concept]] = defaultdict(list)
        self._numbers: defaultdict[int, list[Number]] = defaultdict(list)
        self._all_roles = list(self._distinct_roles())
        numeric = sampled.schema.numeric
        self._roles = [r for r in self._all_roles if numeric.isdisjoint(r.source + r.target)]
        self._steps = [role for role in self._roles if not isinstance(role.relation, Chain)]
        self._countable = list(filter(self._is_countable, self._roles))
        self._maps = self._loops(lambda fact: not fact.changing and not fact.of_goal)
        self.has_maps = bool(self._maps)
        self._held: dict[Sort, Any] = {}

    def grow(self) -> tuple[list[Concept], list[Number]]:
        """The next size's new tests. No conjunction or negation is one: learners make those."""
        self.size += 1
        numbers = list(filter(self._is_new_number, self._numbers_of(self.size)))
        self._numbers[self.size] = worthiest(numbers, self.worth, MOST_PARTS)
        tests: list[Concept] = []
        parts: list[Concept] = []
        for concept in self._concepts_of(self.size):
            values, universe = concept.values(self._sampled), self._sampled.universe(concept.sort)
            own, rest = values & universe, ~values & universe
            if not own.any() or not rest.any() or not self._is_new(np.packbits(own)):
                continue
            if not isinstance(concept, Not | And) and _digest(np.packbits(rest)) not in self._known:
                tests.append(concept)
            parts.append(concept)
        self._concepts[self.size] = worthiest(parts, self.worth, MOST_PARTS)
        return tests, numbers

    def worth(self, expression: Concept | Number) -> tuple[bool, float]:
        """Whether it speaks of the goal, and then how evenly it splits the individuals.

        Those that the sampled actions hold count for as much as all of its sort do.
        """
        sampled, sort = self._sampled, expression.sort
        if sort not in self._held:
            columns: list[Ints] = [
                c for o in sampled.offers for s, c in o.arguments if sampled.compatible(s, sort)
            ]
            self._held[sort] = np.unique(np.concatenate([np.zeros(0, np.intp), *columns]))
        values = expression.values(sampled)
        split = impurity(values[sampled.universe(sort)]) + impurity(values[self._held[sort]])
        return any(relation.of_goal for relation in expression.relations), split

    def meetings(self) -> dict[Meeting, float]:
        """Those that say something new of two arguments of an action, each with its impurity."""
        found: dict[Meeting, float] = {}
        for offer in self._sampled.offers:
            stride = len(offer.actions) // _MOST_ACTIONS + 1
            columns = [(sort, column[::stride]) for sort, column in offer.arguments]
            for first, second in itertools.combinations(columns, 2):
                for meeting, values in self._meetings_between(*first, *second):
                    mirrored = Meeting(meeting.second, meeting.first)
                    known = mirrored if mirrored in found else meeting
                    found[known] = max(found.get(known, 0.0), impurity(values))
        return found

    def _meetings_between(
        self, sort: Sort, these: Ints, other: Sort, those: Ints
    ) -> Iterator[tuple[Meeting, Bools]]:
        sampled = self._sampled
        plain = [these == those, np.zeros(len(these), np.bool_)]
        plain += [sampled.of(role)[these, those] > 0 for role in self._from(sort, self._all_roles)]
        known = {_digest(each) for values in plain for each in (values, ~values)}
        roles = self._from(sort, self._steps), self._from(other, self._steps)
        for first, second in itertools.product(*roles):
            if sampled.compatible(first.target, second.target):
                meeting = Meeting(first, second)
                values = meeting.between(sampled, these, those)
                if (digest := _digest(values)) not in known:
                    known.add(digest)
                    yield meeting, values

    def _from(self, sort: Sort, roles: list[Role]) -> list[Role]:
        return [role for role in roles if self._sampled.compatible(role.source, sort)]

    def _is_new(self, values: Any) -> bool:
        digest = _digest(values)
        new = digest not in self._known
        self._known.add(digest)
        return new

    def _is_new_number(self, number: Number) -> bool:
        """One that is never above one says no more than a concept does."""
        values = np.nan_to_num(number.values(self._sampled), nan=-1).astype(np.int32)
        universe = self._sampled.universe(number.sort)
        own = values[universe]
        if not len(own) or own.min() == own.max() or own.max() < 2:
            return False
        return self._is_new(np.where(universe, values, -1))

    def _distinct_roles(self) -> Iterator[Role]:
        for literal in self._literals.with_slots(2):
            for role in (Role(literal), Role(literal).inverse()):
                matrix = self._sampled.of(role)
                if matrix.nnz and self._is_new(np.concatenate([matrix.indptr, matrix.indices])):
                    yield role

    def _fan_out(self, role: Role) -> int:
        return int(np.diff(self._sampled.of(role).indptr).max())

    def _is_countable(self, role: Role) -> bool:
        """Along a closure with a table, counting for everything would take quadratic space.

        Counts along goals shorten small problems' plans, by rules that get stuck in large ones.
        """
        relation = role.relation
        fits = relation.link.forest if isinstance(relation, Chain) else not relation.of_goal
        return fits and role.literal.is_closed and self._fan_out(role) > 1

    def _related(self, roles: Sequence[Role], size: int) -> Iterator[tuple[Role, Concept]]:
        """Each role with each concept of its targets, where their sizes add up to `size`."""
        for role in roles:
            for concept in self._concepts[size - role.size]:
                if self._sampled.compatible(role.target, concept.sort):
                    yield role, concept

    def _loops(self, fits: Callable[[Fact], bool]) -> list[Role]:
        """The world's own roles that lead back into their sort."""
        return [
            role
            for role in self._steps
            if isinstance(role.relation, Fact) and fits(role.relation)
            if self._sampled.compatible(role.source, role.target)
        ]

    def _numbers_of(self, size: int) -> Iterator[Number]:
        yield from (Count(r, Anything(r.target)) for r in self._countable if r.size + 1 == size)
        yield from itertools.starmap(Count, self._related(self._countable, size - 1))
        for role, target in self._related(self._maps, size - 1):
            # The distance to a neighbour of something is little more than the distance to that.
            if target.lists and role.relation not in target.relations:
                yield Distance(role, target)

    def _concepts_of(self, size: int) -> Iterator[Concept]:
        """Of two with the same values the first stays, so the cheaper rules come first."""
        yield from (Primitive(each) for each in self._literals.with_slots(1) if each.size == size)
        if size == 1:
            yield from self._differences()
        yield from (Not(c) for c in self._concepts[size - 1] if not isinstance(c, Not))
        yield from self._conjunctions(size)
        yield from itertools.starmap(Some, self._related(self._steps, size - 1))
        yield from itertools.starmap(Every, self._related(self._steps, size - 2))
        chains = self._loops(lambda fact: fact.chains)
        yield from itertools.starmap(Along, self._related(chains, size - 1))
        yield from (Several(n) for n in self._numbers[size - 1] if isinstance(n, Count))

    def _differences(self) -> Iterator[Differs]:
        for literal in self._literals.with_slots(2):
            goal = literal.relation
            if isinstance(goal, Progress) and goal.holds and not goal.met and literal.is_closed:
                true, wanted = (
                    Role(replace(literal, relation=r)) for r in (goal.fact, goal.marker)
                )
                yield Differs(true, wanted)
                yield Differs(true.inverse(), wanted.inverse())

    def _conjunctions(self, size: int) -> Iterator[And]:
        within = self._sampled.schema.within
        for smaller in range(1, (size + 1) // 2):
            these, those = self._concepts[smaller], self._concepts[size - 1 - smaller]
            pairs = (
                itertools.combinations(these, 2)
                if these is those
                else itertools.product(these, those)
            )
            for first, second in pairs:
                if self._sampled.compatible(first.sort, second.sort):
                    narrower = all(map(within, first.sort, second.sort))
                    yield And(first, second) if narrower else And(second, first)
