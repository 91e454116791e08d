"""Finds the values of variables that meet a condition, without trying them all.

A condition becomes a plan of joins and tests, as in a database. Rows of values pass through it
lazily, so asking for one match costs little however many there are.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.facts import Facts, Index, Picker, Row, picker
from relrl_logic.worlds.pddl.model import Condition, Literal, Parameters

_MOST_NESTED = 8

_Unbound: TypeAlias = dict[str, tuple[str, ...]]


class _Holds(NamedTuple):
    atom: Picker
    relation: set[Atom]
    positive: bool

    def passes(self, row: Row) -> bool:
        return (self.atom(row) in self.relation) is self.positive

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        atom, relation, positive = self
        return (row for row in rows if (atom(row) in relation) is positive)


class _Equal(NamedTuple):
    left: int
    right: int
    positive: bool

    def passes(self, row: Row) -> bool:
        return (row[self.left] == row[self.right]) is self.positive

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        return filter(self.passes, rows)


class _Possible(NamedTuple):
    """Some plan has a match or, if not `positive`, none has."""

    plans: list["_Plan"]
    positive: bool

    def passes(self, row: Row) -> bool:
        for plan in self.plans:
            for _ in plan.rows(row):
                return self.positive
        return not self.positive

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        return filter(self.passes, rows)


class _All(NamedTuple):
    """Many tests as one step, since each step nests a call."""

    tests: list["_Test"]

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        return (row for row in rows if all(test.passes(row) for test in self.tests))


class _OfType(NamedTuple):
    position: int
    members: frozenset[str]

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        position, members = self
        return (row for row in rows if row[position] in members)


class _Join(NamedTuple):
    """Appends each atom that agrees with the row."""

    key: Picker
    atoms: Index

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        key, matching = self.key, self.atoms.get
        return (row + atom for row in rows for atom in matching(key(row), ()))


class _Each(NamedTuple):
    members: frozenset[str]

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        return ((*row, member) for row in rows for member in self.members)


class _Union(NamedTuple):
    """Appends the values that any of the plans finds, each once."""

    branches: list[tuple["_Plan", Picker]]

    def apply(self, rows: Iterable[Row]) -> Iterable[Row]:
        for row in rows:
            seen = set()
            for plan, pick in self.branches:
                for values in map(pick, plan.rows(row)):
                    if values not in seen:
                        seen.add(values)
                        yield row + values


_Test: TypeAlias = _Holds | _Equal | _Possible


class _Plan:
    """`layout` names what each position of a row holds, once all the steps have run."""

    def __init__(
        self, facts: Facts, layout: Sequence[str], unbound: _Unbound, condition: Condition
    ) -> None:
        self._facts = facts
        self._unbound = dict(unbound)
        self._pending = [(part, model.terms(part)) for part in model.conjuncts(condition)]
        self.layout = list(layout)
        self._opening = self._ready_tests()
        self._steps: list[_Test | _All | _OfType | _Join | _Each | _Union] = []
        while self._unbound:
            self._bind_more()
            tests = self._ready_tests()
            self._steps += tests if len(tests) <= _MOST_NESTED else [_All(tests)]

    def rows(self, row: Row) -> Iterable[Row]:
        for test in self._opening:
            if not test.passes(row):
                return ()
        rows: Iterable[Row] = (row,)
        for step in self._steps:
            rows = step.apply(rows)
        return rows

    def pick(self, names: Iterable[str]) -> Picker:
        return picker([self.layout.index(name) for name in names])

    def _ready_tests(self) -> list[_Test]:
        ready = [part for part, terms in self._pending if terms.isdisjoint(self._unbound)]
        self._pending = [each for each in self._pending if not each[1].isdisjoint(self._unbound)]
        ready.sort(key=lambda part: not isinstance(part, Literal))
        return [self._test(part) for part in ready]

    def _test(self, part: Condition) -> _Test:
        if not isinstance(part, Literal):
            universal = isinstance(part, model.Quantified) and part.universal
            plans = self._alternatives(model.negated(part) if universal else part, {})
            return _Possible(plans, not universal)
        if part.predicate == "=":
            left, right = map(self.layout.index, part.arguments)
            return _Equal(left, right, part.positive)
        atom = self.pick((part.predicate, *part.arguments))
        return _Holds(atom, self._facts.relations[part.predicate], part.positive)

    def _alternatives(self, part: Condition, unbound: _Unbound) -> list["_Plan"]:
        """For a disjunction or an `exists`."""
        if isinstance(part, model.Quantified):
            return [_Plan(self._facts, self.layout, unbound | dict(part.parameters), part.body)]
        assert isinstance(part, model.Connective)
        return [_Plan(self._facts, self.layout, unbound, each) for each in part.parts]

    def _bind_more(self) -> None:
        """By the atom with fewest matches, or else by alternatives, or else by a type."""
        parts = [part for part, _ in self._pending]
        atoms = [p for p in parts if isinstance(p, Literal) and p.positive and p.predicate != "="]
        choices = [
            part
            for part in parts
            if isinstance(part, model.Connective)
            or (isinstance(part, model.Quantified) and not part.universal)
        ]
        if atoms:
            best = min(atoms, key=self._expected_matches)
            del self._pending[parts.index(best)]
            self._join(best)
        elif choices:
            choice, terms = self._pending.pop(parts.index(choices[0]))
            own = {name: self._unbound.pop(name) for name in list(self._unbound) if name in terms}
            plans = self._alternatives(choice, own)
            self._steps.append(_Union([(plan, plan.pick(own)) for plan in plans]))
            self.layout += own
        else:
            name = next(iter(self._unbound))
            self._steps.append(_Each(self._facts.members(self._unbound.pop(name))))
            self.layout.append(name)

    def _expected_matches(self, literal: Literal) -> float:
        known = [term not in self._unbound for term in literal.arguments]
        return self._facts.expected_matches(literal, known)

    def _join(self, literal: Literal) -> None:
        arguments = dict(enumerate(literal.arguments, start=1))
        known = {place: term for place, term in arguments.items() if term not in self._unbound}
        index = self._facts.index(literal.predicate, tuple(known))
        self._steps.append(_Join(self.pick(known.values()), index))
        start = len(self.layout)
        self.layout += (literal.predicate, *literal.arguments)
        for place, term in arguments.items():
            if term in self._unbound:
                types = self._unbound.pop(term)
                if not self._facts.covers_all(types):
                    self._steps.append(_OfType(start + place, self._facts.members(types)))
            elif place not in known:
                self._steps.append(_Equal(self.layout.index(term), start + place, True))


class Query:
    """Given values for the names in `given`, finds values for `parameters`.

    A match has the values of `shown`, which may name constants too. By default it has those of
    `parameters`, and then none comes twice. Their order means nothing.
    """

    def __init__(
        self,
        facts: Facts,
        condition: Condition,
        parameters: Parameters = (),
        given: Sequence[str] = (),
        shown: Sequence[str] | None = None,
    ) -> None:
        if shown is None:
            shown = [name for name, _ in parameters]
        self._constants = constants_of(model.literals(condition), shown)
        self._plan = _Plan(facts, [*given, *self._constants], dict(parameters), condition)
        self._pick = self._plan.pick(shown)

    def matches(self, values: Row = ()) -> Iterator[Row]:
        return map(self._pick, self._plan.rows(values + self._constants))

    def holds(self, values: Row = ()) -> bool:
        for _ in self._plan.rows(values + self._constants):
            return True
        return False


def constants_of(literals: Iterable[Literal], others: Iterable[str] = ()) -> Row:
    """Predicates and objects. With these in a row, any atom can be picked from it in one go."""
    names = [name for literal in literals for name in (literal.predicate, *literal.arguments)]
    return tuple(dict.fromkeys(name for name in (*names, *others) if name[0] != "?"))
