"""The rules of the grammar. Each class is one: its size, its values in NumPy, and its Prolog.

A *concept* holds of some individuals, a *role* of some pairs, and a *number* gives individuals a
value. In Prolog each is a goal or a few, which may call rules that it adds to the book.

The names in an inferred bias show the rule that made each test:

- `on_differs(X)`: `on` and its goal copy lead from X to different objects.
- `every_link_up(X)`: `link` leads from X only to objects that are `up`.
- `clear_along_on(X)`: X is `clear`, or steps of `on` lead to an object that is.
- `count_link_up(X, N)`: `link` leads from X to N objects that are `up`.
- `several_link_up(X)`: that count is two or more.
- `road_steps_to_spare(X, N)`: the nearest `spare` is N steps of `road` away.

`inverse_` reads a relation backwards, and `_arg2` says that X is a literal's second argument.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.features.relations import Chain, Fact, Relation
from relrl_logic.features.rulebook import COUNT, OWN, Rulebook
from relrl_logic.features.sampled import Sampled, Slot, Sort
from relrl_logic.features.schema import call
from relrl_logic.logic.terms import quote

Subject = Sequence[str]
"""The variables that stand for one individual."""


def subject(name: str, sort: Sort) -> Subject:
    return (
        [name]
        if len(sort) == 1
        else [f"{name}{'abcdefgh'[n % 8] * (1 + n // 8)}" for n in range(len(sort))]
    )


class Scope:
    """One clause or mode: the book that it may add to, and names for its own variables."""

    def __init__(self, book: Rulebook, *names: str) -> None:
        self.book = book
        self._names: Iterator[str] = itertools.chain(
            names, (f"{names[-1]}{number}" for number in itertools.count(2))
        )

    def fresh(self, sort: Sort) -> Subject:
        return subject(next(self._names), sort)


def _body(goals: Sequence[str]) -> str:
    return ", ".join(goals)


def _negated(goals: Sequence[str]) -> str:
    return f"\\+ {goals[0]}" if len(goals) == 1 else f"\\+ ({_body(goals)})"


def _own(*arguments: str) -> str:
    return f"{OWN}({', '.join(arguments)})"


def _shown(individual: Subject) -> str:
    return individual[0] if len(individual) == 1 else f"({', '.join(individual)})"


@dataclass(frozen=True)
class Literal:
    """A relation with individuals in some slots, constants in others, and the rest left open."""

    relation: Relation
    slots: tuple[Slot, ...]
    constants: tuple[tuple[int, str], ...] = ()
    size: int = 1
    """It is 2 for one that takes an individual apart, such as a cell into its row and column."""

    @property
    def sorts(self) -> list[Sort]:
        return [tuple(self.relation.types[place] for place in slot) for slot in self.slots]

    @property
    def is_closed(self) -> bool:
        """No argument is open, so it has one solution at most for its individuals."""
        return sum(map(len, self.slots)) + len(self.constants) == len(self.relation.types)

    @property
    def label(self) -> str:
        return "_".join([self.relation.label, *(name for _, name in self.constants)])

    def rows(self, sampled: Sampled) -> Iterator[tuple[int, tuple[Any, ...]]]:
        for number, rows in enumerate(sampled.rows(self.relation)):
            for row in rows:
                if not self.constants or all(row[p] == name for p, name in self.constants):
                    yield number, row

    def individuals(self, sampled: Sampled) -> list[Ints]:
        """For each slot, the individual that each of its facts has there."""
        rows = list(self.rows(sampled))
        parts = [slice(slot[0], slot[-1] + 1) for slot in self.slots]
        return [np.array([sampled.index[n, row[p]] for n, row in rows], np.intp) for p in parts]

    def goal(self, book: Rulebook, *subjects: Subject) -> str:
        given = {place: quote(name) for place, name in self.constants}
        for slot, variables in zip(self.slots, subjects, strict=True):
            given.update(zip(slot, variables, strict=True))
        places = range(len(self.relation.types))
        return call(self.relation.name(book), [given.get(place, "_") for place in places])


@dataclass(frozen=True)
class Role:
    """A literal with two slots. Its inverse has them in the other order."""

    literal: Literal

    @property
    def source(self) -> Sort:
        return self.literal.sorts[0]

    @property
    def target(self) -> Sort:
        return self.literal.sorts[1]

    @property
    def relation(self) -> Relation:
        return self.literal.relation

    @property
    def size(self) -> int:
        return self.literal.size + isinstance(self.relation, Chain)

    @property
    def label(self) -> str:
        first, second = self.literal.slots
        return self.literal.label if first < second else f"inverse_{self.literal.label}"

    def inverse(self) -> "Role":
        return Role(replace(self.literal, slots=self.literal.slots[::-1]))

    def values(self, sampled: Sampled) -> Any:
        """A sparse matrix of ones."""
        from scipy import sparse  # slow to import, and acting does not need it

        sources, targets = self.literal.individuals(sampled)
        pairs = np.divmod(np.unique(sources * sampled.size + targets), sampled.size)
        shape = (sampled.size, sampled.size)
        return sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape)

    def count(self, sampled: Sampled, targets: Bools) -> Floats:
        """How many of the targets each individual is related to."""
        counts: Floats = sampled.of(self) @ targets.astype(np.float32)
        return counts

    def goal(self, book: Rulebook, source: Subject, target: Subject) -> str:
        return self.literal.goal(book, source, target)

    def anything(self, book: Rulebook, source: Subject) -> str:
        return self.goal(book, source, "_" * len(self.target))


class _Expression(ABC):
    @property
    @abstractmethod
    def sort(self) -> Sort: ...

    @property
    @abstractmethod
    def label(self) -> str:
        """A name for its rule, or a part of one."""

    @property
    def parts(self) -> list[Any]:
        return [part for part in vars(self).values() if isinstance(part, _Expression | Role)]

    @property
    def size(self) -> int:
        return 1 + sum(int(part.size) for part in self.parts)

    @property
    def relations(self) -> list[Relation]:
        return [
            relation
            for part in self.parts
            for relation in ([part.relation] if isinstance(part, Role) else part.relations)
        ]


class Concept(_Expression):
    @property
    def lists(self) -> bool:
        """Its goals can also find the individuals that it holds of."""
        return False

    @abstractmethod
    def values(self, sampled: Sampled) -> Bools: ...

    @abstractmethod
    def goals(self, scope: Scope, x: Subject) -> list[str]: ...


class _Named(Concept):
    """A concept that is more than a conjunction, and so has a rule of its own."""

    @abstractmethod
    def rule(self, scope: Scope, x: Subject) -> list[str]:
        """A comment, and then the clauses."""

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        rule = self.rule(Scope(scope.book, "Y", "Z"), subject("X", self.sort))
        return [call(scope.book.define(self.label, self.sort, *rule), x)]


class Number(_Expression):
    @abstractmethod
    def values(self, sampled: Sampled) -> Floats:
        """NaN for an individual that has none."""

    @abstractmethod
    def goal(self, book: Rulebook, x: Subject, number: str) -> str: ...


@dataclass(frozen=True)
class Primitive(Concept):
    literal: Literal

    lists = True

    @property
    def size(self) -> int:
        return self.literal.size

    @property
    def sort(self) -> Sort:
        return self.literal.sorts[0]

    @property
    def label(self) -> str:
        place = self.literal.slots[0][0]
        return f"{self.literal.label}_arg{place + 1}" if place else self.literal.label

    @property
    def relations(self) -> list[Relation]:
        return [self.literal.relation]

    def values(self, sampled: Sampled) -> Bools:
        holds = np.zeros(sampled.size, np.bool_)
        holds[self.literal.individuals(sampled)[0]] = True
        return holds

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        return [self.literal.goal(scope.book, x)]


@dataclass(frozen=True)
class Anything(Concept):
    of: Sort

    size, label = 0, ""

    @property
    def sort(self) -> Sort:
        return self.of

    def values(self, sampled: Sampled) -> Bools:
        return np.ones(sampled.size, np.bool_)

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        return []


@dataclass(frozen=True)
class Not(Concept):
    concept: Concept

    @property
    def sort(self) -> Sort:
        return self.concept.sort

    @property
    def label(self) -> str:
        return f"not_{self.concept.label}"

    def values(self, sampled: Sampled) -> Bools:
        return ~sampled.of(self.concept)

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        return [_negated(self.concept.goals(scope, x))]


@dataclass(frozen=True)
class And(Concept):
    """`first` has the narrower sort."""

    first: Concept
    second: Concept

    @property
    def sort(self) -> Sort:
        return self.first.sort

    @property
    def label(self) -> str:
        return "_and_".join(part.label for part in self._ordered)

    @property
    def lists(self) -> bool:
        return self.first.lists or self.second.lists

    @property
    def _ordered(self) -> list[Concept]:
        return sorted([self.first, self.second], key=lambda part: not part.lists)

    def values(self, sampled: Sampled) -> Bools:
        return sampled.of(self.first) & sampled.of(self.second)

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        return [goal for part in self._ordered for goal in part.goals(scope, x)]


@dataclass(frozen=True)
class _Related(_Expression):
    """About the individuals of a concept that a role leads to."""

    role: Role
    concept: Concept

    @property
    def sort(self) -> Sort:
        return self.role.source

    def _labelled(self, word: str) -> str:
        return "_".join(filter(None, [word, self.role.label, self.concept.label]))

    def _counts(self, sampled: Sampled) -> Floats:
        return self.role.count(sampled, sampled.of(self.concept))

    def _step(self, scope: Scope, x: Subject) -> tuple[Subject, str, list[str]]:
        """The related individual, the goal that finds it, and the concept's goals about it."""
        y = scope.fresh(self.role.target)
        return y, self.role.goal(scope.book, x, y), self.concept.goals(scope, y)


class Some(_Related, Concept):
    lists = True

    @property
    def label(self) -> str:
        return self._labelled("some")

    def values(self, sampled: Sampled) -> Bools:
        return self._counts(sampled) > 0

    def goals(self, scope: Scope, x: Subject) -> list[str]:
        _, link, goals = self._step(scope, x)
        return [link, *goals]


class Every(_Related, _Named):
    @property
    def label(self) -> str:
        return self._labelled("every")

    @property
    def size(self) -> int:
        """As large as the test that it is the negation of."""
        return super().size + 1

    def values(self, sampled: Sampled) -> Bools:
        return ~(self.role.count(sampled, ~sampled.of(self.concept)) > 0)

    def rule(self, scope: Scope, x: Subject) -> list[str]:
        y, link, goals = self._step(scope, x)
        return [
            f"Every {_shown(y)} with {link} has {_body(goals)}.",
            f"{_own(*x)} :- {_negated([link, _negated(goals)])}.",
        ]


class Count(_Related, Number):
    """The role's literal is closed, so that each related individual is found once."""

    @property
    def label(self) -> str:
        return self._labelled("count")

    def values(self, sampled: Sampled) -> Floats:
        return self._counts(sampled)

    def goal(self, book: Rulebook, x: Subject, number: str) -> str:
        own = subject("X", self.sort)
        y, link, goals = self._step(Scope(book, "Y", "Z"), own)
        comment = f"N is how many {_shown(y)} have {_body([link, *goals])}."
        plain = self.concept.concept if isinstance(self.concept, Not) else self.concept
        if not goals:
            counted = self.role.anything(book, own)
        elif plain is not self.concept or (
            isinstance(plain, Primitive) and plain.literal.is_closed
        ):
            counted = f"({link}, {goals[0]})"
        else:
            counted = f"({link}, once({goals[0] if len(goals) == 1 else f'({_body(goals)})'}))"
        clause = f"{_own(*own, 'N')} :- aggregate_all(count, {counted}, N)."
        return call(book.define(self.label, (*self.sort, COUNT), comment, clause), [*x, number])


@dataclass(frozen=True)
class Several(_Named):
    count: Count

    @property
    def sort(self) -> Sort:
        return self.count.sort

    @property
    def label(self) -> str:
        return f"several{self.count.label.removeprefix('count')}"

    def values(self, sampled: Sampled) -> Bools:
        return np.greater(sampled.of(self.count), 1)

    def rule(self, scope: Scope, x: Subject) -> list[str]:
        counted = self.count.goal(scope.book, x, "N")
        return [f"{counted} gives two or more.", f"{_own(*x)} :- {counted}, N > 1."]


def _steps(role: Role, sampled: Sampled, targets: Bools) -> Floats:
    steps, frontier = np.where(targets, 0.0, np.nan), targets
    for number in itertools.count(1):
        frontier = (role.count(sampled, frontier) > 0) & np.isnan(steps)
        if not frontier.any():
            break
        steps[frontier] = number
    return steps


class Along(_Related, _Named):
    """`Some` over the role's reflexive and transitive closure."""

    @property
    def label(self) -> str:
        return f"{self.concept.label}_along_{self.role.label}"

    def values(self, sampled: Sampled) -> Bools:
        return ~np.isnan(_steps(self.role, sampled, sampled.of(self.concept)))

    def rule(self, scope: Scope, x: Subject) -> list[str]:
        y = scope.fresh(self.role.target)
        link, here = self.role.goal(scope.book, x, y), _body(self.concept.goals(scope, x))
        forest = isinstance(self.role.relation, Fact) and self.role.relation.forest
        return [
            f"{here} holds, or does so further along {link}.",
            *([] if forest else [f":- table {OWN}/{len(x)}."]),
            f"{_own(*x)} :- {here}.",
            f"{_own(*x)} :- {link}, {_own(*y)}.",
        ]


class Distance(_Related, Number):
    """The concept `lists` its individuals."""

    @property
    def label(self) -> str:
        return f"{self.role.label}_steps_to_{self.concept.label}"

    def values(self, sampled: Sampled) -> Floats:
        return _steps(self.role, sampled, sampled.of(self.concept))

    def goal(self, book: Rulebook, x: Subject, number: str) -> str:
        scope, own = Scope(book, "Y", "Z"), subject("X", self.sort)
        y = scope.fresh(self.role.target)
        link, target = self.role.goal(book, own, y), _body(self.concept.goals(scope, own))
        name = book.define(
            self.label,
            (*self.sort, COUNT),
            f"N is the fewest steps along {link} to where {target}.",
            f":- table {_own(*'_' * len(own), 'min')}.",
            f"{_own(*own, '0')} :- {target}.",
            f"{_own(*own, 'N')} :- {_own(*y, 'M')}, {link}, N is M + 1.",
        )
        return call(name, [*x, number])


@dataclass(frozen=True)
class Differs(_Named):
    """A role and its goal copy lead to different individuals: the negation of equal roles."""

    role: Role
    wanted: Role

    size, lists = 1, True

    @property
    def sort(self) -> Sort:
        return self.role.source

    @property
    def label(self) -> str:
        return f"{self.role.label}_differs"

    def values(self, sampled: Sampled) -> Bools:
        differs: Bools = np.diff((sampled.of(self.role) != sampled.of(self.wanted)).indptr) > 0
        return differs

    def rule(self, scope: Scope, x: Subject) -> list[str]:
        y = scope.fresh(self.role.target)
        true, wanted = (role.goal(scope.book, x, y) for role in (self.role, self.wanted))
        return [
            f"{true} and {wanted} do not hold of the same {_shown(y)}.",
            f"{_own(*x)} :- {wanted}, \\+ {true}.",
            f"{_own(*x)} :- {true}, \\+ {wanted}.",
        ]


@dataclass(frozen=True)
class Meeting:
    """Two roles lead from two individuals to the same one."""

    first: Role
    second: Role

    size = 3

    @property
    def relations(self) -> list[Relation]:
        return [self.first.relation, self.second.relation]

    def between(self, sampled: Sampled, these: Ints, those: Ints) -> Bools:
        shared = sampled.of(self.first)[these].multiply(sampled.of(self.second)[those])
        meets: Bools = np.diff(shared.indptr) > 0
        return meets

    def goals(self, scope: Scope, x: Subject, y: Subject) -> list[str]:
        other = scope.fresh(self.first.target)
        return [self.first.goal(scope.book, x, other), self.second.goal(scope.book, y, other)]
