"""Tests, and the paths of yes-tests that give their variables meaning.

A test is a ground term: `("$v", n)` is the nth variable in scope, `("$l", n)` a variable of the
test alone, `("$c", n)` a hole for a constant, and `("$at", offset, goal)` a goal about another
time step.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from relrl_logic.logic.terms import Predicate, Term, list_text, quote, to_text

VARIABLE, LOCAL, HOLE, AT = "$v", "$l", "$c", "$at"


def variable(index: int) -> Term:
    return (VARIABLE, index)


def subterms(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term, tuple) and term[0] not in (VARIABLE, LOCAL, HOLE):
        for part in term[1:]:
            yield from subterms(part)


def indices(terms: Iterable[Term], tag: str) -> set[int]:
    return {p[1] for t in terms for p in subterms(t) if isinstance(p, tuple) and p[0] == tag}


def substituted(term: Term, tag: str, value: Callable[[int], Term]) -> Term:
    if not isinstance(term, tuple):
        return term
    if term[0] == tag:
        return value(term[1])
    return (term[0], *[substituted(part, tag, value) for part in term[1:]])


def conjunction(literals: Sequence[Term]) -> Term:
    return literals[0] if len(literals) == 1 else (",", literals[0], conjunction(literals[1:]))


@dataclass(frozen=True, eq=False)
class Test:
    """A conjunction of literals, which brings variables of the types `binds` into scope."""

    __test__ = False  # not for pytest to collect

    literals: tuple[Term, ...]
    binds: tuple[str, ...] = ()
    modes: tuple[int, ...] = ()
    cost: float = 1.0
    """Among equally good tests the cheapest wins, as the likeliest to carry over."""

    @cached_property
    def text(self) -> str:
        return list_text(map(to_text, self.literals))

    @cached_property
    def variables(self) -> frozenset[int]:
        return frozenset(indices(self.literals, VARIABLE))

    @cached_property
    def steps_back(self) -> frozenset[int]:
        """How long ago each of the states that it looks at was."""
        return frozenset(-x[1] if isinstance(x, tuple) and x[0] == AT else 0 for x in self.literals)

    @cached_property
    def local_count(self) -> int:
        return max(indices(self.literals, LOCAL), default=-1) + 1

    def with_locals_from(self, first: int) -> "Test":
        if not (first and self.local_count):
            return self
        return self.mapped(LOCAL, lambda n: (LOCAL, first + n))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Test) and (self.text, self.binds) == (other.text, other.binds)

    def __hash__(self) -> int:
        return hash(self.text)

    def mapped(self, tag: str, value: Callable[[int], Term]) -> "Test":
        return replace(self, literals=tuple(substituted(x, tag, value) for x in self.literals))

    def unbound(self) -> "Test":
        """With variables of its own in place of those in scope."""
        order: dict[int, int] = {}
        first = self.local_count
        return self.mapped(VARIABLE, lambda n: (LOCAL, first + order.setdefault(n, len(order))))

    def negated(self, scope_size: int) -> "Test":
        """Its new variables become local, since a negation binds nothing."""
        first = max(indices(self.literals, LOCAL), default=-1) + 1
        inner = self.mapped(
            VARIABLE, lambda n: variable(n) if n < scope_size else (LOCAL, first + n - scope_size)
        ).literals
        match inner:
            case [("\\+", goal)] if not indices([goal], LOCAL):
                return Test((goal,), (), self.modes, self.cost)
        return Test((("\\+", conjunction(inner)),), (), self.modes, self.cost + 0.05)

    def at(self, offset: int) -> "Test":
        """The same question about another time step."""
        if offset == 0:
            return self
        literals = tuple((AT, offset, literal) for literal in self.literals)
        return replace(self, literals=literals, cost=self.cost + 0.01 * abs(offset))


def joined(tests: Sequence[Test]) -> Test:
    """One test that asks whether consecutive tests have a joint solution."""
    parts, first = [], 0
    for test in tests:
        parts.append(test.with_locals_from(first))
        first = max(first, parts[-1].local_count)
    whole = Test(
        tuple([literal for part in parts for literal in part.literals]),
        tuple(kind for test in tests for kind in test.binds),
        tuple(mode for test in tests for mode in test.modes),
        sum(test.cost for test in tests),
    )
    # The parts have these already, and working them out again costs more than all the rest.
    vars(whole)["text"] = list_text([part.text[1:-1] for part in parts if part.literals])
    vars(whole)["variables"] = frozenset[int]().union(*[part.variables for part in parts])
    return whole


@dataclass(frozen=True)
class Head:
    """What a tree's examples are: typed arguments, and one state for each time offset."""

    name: str
    types: tuple[str, ...]
    offsets: tuple[int, ...] = (0,)
    memory: tuple[str, ...] = ()
    """What UTree's `earlier` and `when_last` are called, if examples have a memory too."""

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.types)

    @property
    def term(self) -> Term:
        return (self.name, *map(variable, range(len(self.types))))

    @property
    def text(self) -> str:
        slots = [*self.offsets, *([("memory", *self.memory)] if self.memory else [])]
        return f"head({list_text(map(to_text, slots))},{quote(self.name)},{len(self.types)})"


@dataclass(frozen=True)
class Path:
    """The yes-tests above a node."""

    head: Head
    tests: tuple[Test, ...] = ()

    @cached_property
    def types(self) -> tuple[str, ...]:
        return self.head.types + tuple(kind for test in self.tests for kind in test.binds)

    @cached_property
    def binders(self) -> dict[int, int]:
        """For each variable outside the head, the position of the test that introduces it."""
        positions = [position for position, test in enumerate(self.tests) for _ in test.binds]
        return dict(enumerate(positions, start=len(self.head.types)))

    @cached_property
    def _hash(self) -> int:
        return hash((self.head, self.tests))

    def __hash__(self) -> int:
        return self._hash

    def then(self, test: Test) -> "Path":
        return Path(self.head, (*self.tests, test))

    def context(
        self, variables: Iterable[int], settled: frozenset[int] = frozenset()
    ) -> tuple[Test, ...]:
        """The tests that bear on `variables`, for an example known to pass the whole path.

        A variable that is `settled` has one value at most, so only its binder matters.
        """
        positions: set[int] = set()
        seen: set[int] = set()
        waiting = list(variables)
        while waiting:
            index = waiting.pop()
            if index in seen or index not in self.binders:
                continue
            seen.add(index)
            bearing = (
                [self.binders[index]]
                if index in settled
                else [place for place, test in enumerate(self.tests) if index in test.variables]
            )
            positions.update(bearing)
            waiting += [other for place in bearing for other in self.tests[place].variables]
        return tuple(self.tests[position] for position in sorted(positions))

    def without(self, position: int) -> "Path | None":
        """The path less one test, or None if a later test uses a variable that it binds."""
        gone = [index for index, place in self.binders.items() if place == position]
        later = self.tests[position + 1 :]
        if gone:
            if any(test.variables.intersection(gone) for test in later):
                return None
            later = tuple(
                test.mapped(VARIABLE, lambda n: variable(n - len(gone) if n > gone[0] else n))
                for test in later
            )
        return Path(self.head, self.tests[:position] + later)


def listed(tests: Iterable[Test]) -> str:
    return list_text(test.text for test in tests)
