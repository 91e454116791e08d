"""Literals with variables. `("$v", n)` is a variable, and `("$l", n)` one local to a negation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from relrl_logic import serial
from relrl_logic.logic.query import LOCAL, VARIABLE
from relrl_logic.logic.terms import Atom, Predicate, Term

Variable: TypeAlias = tuple[str, int]
Binding: TypeAlias = Mapping[Any, Any]

OBJECT = "$object"
"""Holds of every object, for an action's argument that no fact mentions."""


class Kind(StrEnum):
    FACT = "fact"
    ABSENT = "absent"
    """The parts have no solution. The arguments are the variables that they share."""
    DIFFERENT = "different"
    EQUAL = "equal"
    PENDING = "pending"
    """A goal marker, and as its one part the test that the goal is not met."""
    READY = "ready"
    """The parts are the guards of a goal, and all hold."""
    REACHES = "reaches"
    """The map's keys, From and To: none or more links lead from one to the other."""
    TOWARD = "toward"
    """The keys, From, To and Next: the link to Next starts a shortest route."""
    NEAREST = "nearest"
    """As TOWARD, for the nearest To for which the parts hold. It binds only Next."""
    ONCE = "once"
    """The first solution of the parts."""
    CALL = "call"
    """Only in the text of a program: a named part."""


class Literal(NamedTuple):
    kind: Kind
    name: str
    arguments: tuple[Any, ...]
    parts: tuple["Literal", ...] = ()

    @property
    def atom(self) -> Atom:
        return (self.name, *self.arguments)

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.arguments)

    @property
    def variables(self) -> frozenset[Variable]:
        own = frozenset(filter(is_variable, self.arguments))
        return own | variables_of(self.parts) if self.kind in _TRANSPARENT else own

    def renamed(self, binding: Binding) -> "Literal":
        arguments = tuple([binding.get(term, term) for term in self.arguments])
        if self.kind is Kind.DIFFERENT:
            return different(*arguments)
        if self.kind is Kind.ABSENT:
            arguments = tuple(dict.fromkeys(filter(is_variable, arguments)))
        return Literal(self.kind, self.name, arguments, renamed(self.parts, binding))


def _as_term(literal: Literal) -> Term:
    return (literal.kind.value, (literal.name, *literal.arguments), *map(_as_term, literal.parts))


def _from_term(term: Any) -> Literal:
    kind, (name, *arguments), *parts = term
    return Literal(Kind(kind), str(name), tuple(arguments), tuple(map(_from_term, parts)))


serial.stored_as(Literal, Term, _as_term, _from_term)

Conjunction: TypeAlias = tuple[Literal, ...]

_TRANSPARENT = (Kind.ONCE, Kind.NEAREST)
TESTS = (Kind.ABSENT, Kind.DIFFERENT, Kind.READY)
"""The kinds that bind nothing."""


class Map(NamedTuple):
    """A graph. In a link, variables 0 and 1 are its ends, and the next `keys` pick the graph."""

    keys: int
    onward: tuple[Conjunction, ...]
    backward: tuple[Conjunction, ...]
    """The same links, ordered for when their second end is known."""


def variable(number: int) -> Variable:
    return (VARIABLE, number)


def is_variable(term: object) -> bool:
    return type(term) is tuple and term[0] in (VARIABLE, LOCAL)


def fact(atom: Atom) -> Literal:
    return Literal(Kind.FACT, atom[0], atom[1:])


def different(first: Any, second: Any) -> Literal:
    return Literal(Kind.DIFFERENT, "", tuple(sorted((first, second), key=_constants_last)))


def _constants_last(term: Any) -> tuple[bool, Any]:
    return (False, term) if is_variable(term) else (True, repr(term))


def absent(parts: Sequence[Literal], shared: Iterable[Any] | None = None) -> Literal:
    """The variables that are not `shared` become local. By default all are shared."""
    own = variables_in_order(parts)
    outer = set(own if shared is None else shared)
    local = {term: (LOCAL, n) for n, term in enumerate(t for t in own if t not in outer)}
    return Literal(Kind.ABSENT, "", tuple(t for t in own if t in outer), renamed(parts, local))


def renamed(literals: Iterable[Literal], binding: Binding) -> Conjunction:
    return tuple([literal.renamed(binding) for literal in literals])


def numbering(literals: Iterable[Literal]) -> dict[Variable, Variable]:
    return {term: variable(number) for number, term in enumerate(variables_in_order(literals))}


def standard(literals: Conjunction) -> Conjunction:
    """With the variables numbered in order, so that renamings become equal."""
    return renamed(literals, numbering(literals))


def filled(atom: Atom, binding: Binding) -> Atom:
    return (atom[0], *[binding.get(term, term) for term in atom[1:]])


def variables_of(literals: Iterable[Literal]) -> frozenset[Variable]:
    return frozenset().union(*[literal.variables for literal in literals])


def bound_by(literals: Iterable[Literal]) -> frozenset[Variable]:
    return variables_of(literal for literal in literals if literal.kind not in TESTS)


def variables_in_order(literals: Iterable[Literal]) -> list[Variable]:
    terms = (term for literal in flattened(literals) for term in literal.arguments)
    return list(dict.fromkeys(filter(is_variable, terms)))


def flattened(literals: Iterable[Literal]) -> Iterator[Literal]:
    """The literals, and those inside the ones that only group."""
    for literal in literals:
        yield literal
        if literal.kind in _TRANSPARENT:
            yield from flattened(literal.parts)


def nested(literals: Iterable[Literal]) -> Iterator[Literal]:
    for literal in literals:
        yield literal
        yield from nested(literal.parts)


def predicates_of(literals: Iterable[Literal]) -> set[Predicate]:
    return {each.predicate for each in nested(literals) if each.kind in (Kind.FACT, Kind.PENDING)}


def matched(pattern: Atom, atom: Atom, binding: Binding) -> dict[Any, Any] | None:
    """The binding, widened so that the pattern becomes the atom."""
    if pattern[0] != atom[0] or len(pattern) != len(atom):
        return None
    wider = dict(binding)
    for term, value in zip(pattern[1:], atom[1:], strict=True):
        if (wider.setdefault(term, value) if is_variable(term) else term) != value:
            return None
    return wider


def components(literals: Iterable[Literal], bound: frozenset[Variable]) -> list[list[Literal]]:
    """Groups that share no variable but the `bound` ones, each in the order given."""
    listed = list(literals)
    groups: list[tuple[frozenset[Variable], list[int]]] = []
    for position, literal in enumerate(listed):
        free = literal.variables - bound
        joined = [group for group in groups if group[0] & free]
        groups = [group for group in groups if not group[0] & free]
        members = sorted([position, *(member for group in joined for member in group[1])])
        groups.append((free.union(*(group[0] for group in joined)), members))
    return [[listed[member] for member in members] for members in sorted(g[1] for g in groups)]
