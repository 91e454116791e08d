"""Conjunctions compiled into Python generators: one nested loop for each literal.

Only numbered names go into the generated code. Users' predicates and constants are passed as
values.
"""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from relrl_logic.logic.terms import Predicate
from relrl_logic.queries.facts import Row, access
from relrl_logic.queries.graphs import Graph
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    Map,
    Variable,
    is_variable,
    predicates_of,
    standard,
    variable,
)
from relrl_logic.queries.ordering import ordered
from relrl_logic.queries.statistics import Statistics

Query = Callable[..., Iterator[Row]]
"""Called with the facts and the given values, it yields the values that are sought."""


class Matcher:
    def __init__(self, statistics: Statistics, changing: Collection[Predicate]) -> None:
        self.statistics, self.changing = statistics, changing
        self.maps: dict[str, Map] = {}
        self.graphs: dict[str, Graph] = {}
        self._queries: dict[Any, Query] = {}
        self._truths: dict[Conjunction, bool] = {}

    def add_map(self, name: str, keys: int, links: Sequence[Conjunction]) -> None:
        ways, queries = [], []
        for end in (0, 1):
            given = [variable(number) for number in (end, *range(2, 2 + keys))]
            other = variable(1 - end)
            ways.append(
                tuple(
                    ordered(x, self.statistics, frozenset(given), frozenset([other])) for x in links
                )
            )
            queries.append([compiled(link, given, [other], {}) for link in ways[-1]])
        self.maps[name] = Map(keys, *ways)
        self.graphs[name] = Graph(queries[0], queries[1], all(map(self.is_fixed, links)))
        starts = self.first(links[0], (), [variable(number) for number in (0, *range(2, 2 + keys))])
        sizes = [
            len(self.graphs[name].connected(state, tuple(own), start, backward=False))
            for state in self.statistics.largest[::4]
            for start, *own in itertools.islice(starts(state), 3)
        ]
        self.statistics.reach[name] = sum(sizes) / len(sizes) if sizes else 1.0

    def is_fixed(self, literals: Iterable[Literal]) -> bool:
        return predicates_of(literals).isdisjoint(self.changing)

    def query(
        self, literals: Iterable[Literal], given: Sequence[Variable], sought: Sequence[Any] = ()
    ) -> Query:
        """All values of what is `sought`, some perhaps more than once."""
        return self._query(tuple(literals), tuple(given), tuple(sought), every=True)

    def first(
        self, literals: Iterable[Literal], given: Sequence[Variable], sought: Sequence[Any]
    ) -> Query:
        """For a caller that takes one solution. Failure is found much sooner than by `query`."""
        return self._query(tuple(literals), tuple(given), tuple(sought), every=False)

    def _query(
        self, literals: Conjunction, given: tuple[Variable, ...], sought: Row, *, every: bool
    ) -> Query:
        key = (literals, given, sought, every)
        if key not in self._queries:
            wanted = frozenset(filter(is_variable, sought) if every else ())
            body = ordered(literals, self.statistics, frozenset(given), wanted)
            self._queries[key] = compiled(body, given, sought, self.graphs)
        return self._queries[key]

    def is_ever_true(self, literals: Iterable[Literal]) -> bool:
        """In any of the sampled states."""
        key = standard(tuple(dict.fromkeys(literals)))
        if key not in self._truths:
            query = self.query(key, ())
            self._truths[key] = any(succeeds(query(state)) for state in self.statistics.states)
        return self._truths[key]


def succeeds(solutions: Iterator[Row]) -> bool:
    return next(solutions, None) is not None


def compiled(
    body: Conjunction, given: Sequence[Variable], sought: Sequence[Any], graphs: Mapping[str, Graph]
) -> Query:
    """The literals run in the order given."""
    source = _Source(graphs)
    parameters = ", ".join(["facts", *map(source.name, given)])
    code = f"lambda {parameters}: {source.generator(sought, body, set(given))}"
    query: Query = eval(code, {"islice": itertools.islice, "succeeds": succeeds, **source.values})
    return query


class _Source:
    def __init__(self, graphs: Mapping[str, Graph]) -> None:
        self._graphs = graphs
        self._numbers = itertools.count()
        self.values: dict[str, Any] = {}

    def name(self, term: Any) -> str:
        if is_variable(term):
            return f"{term[0][1]}{int(term[1])}"
        name = f"c{next(self._numbers)}"
        self.values[name] = term
        return name

    def _row(self, terms: Iterable[Any]) -> str:
        return f"({''.join(f'{self.name(term)}, ' for term in terms)})"

    def generator(self, sought: Iterable[Any], body: Conjunction, bound: set[Variable]) -> str:
        inner = set(bound)
        clauses = " ".join(self._clause(literal, inner) for literal in body)
        return f"({self._row(sought)} for _ in (0,) {clauses})"

    def _loop(self, terms: Sequence[Any], rows: str, bound: set[Variable]) -> str:
        """Binds the terms that are free, and compares the others."""
        targets, tests = [], []
        for term in terms:
            if is_variable(term) and term not in bound:
                bound.add(term)
                targets.append(self.name(term))
            else:
                targets.append(f"t{next(self._numbers)}")
                tests.append(f" if {targets[-1]} == {self.name(term)}")
        return f"for ({''.join(f'{target}, ' for target in targets)}) in {rows}{''.join(tests)}"

    def _clause(self, literal: Literal, bound: set[Variable]) -> str:
        arguments, parts = literal.arguments, literal.parts
        free = [term for term in arguments if is_variable(term) and term not in bound]
        match literal.kind:
            case Kind.FACT | Kind.PENDING:
                known = tuple(place for place, term in enumerate(arguments) if term not in free)
                index = f"facts[{self.name(access(literal.predicate, known))}]"
                key = self._row(arguments[place] for place in known)
                lookup = (
                    self._loop(free, f"{index}.get({key}, ())", bound)
                    if free
                    else f"if {key} in {index}"
                )
                return " ".join([lookup, *[self._clause(part, bound) for part in parts]])
            case Kind.ABSENT:
                if len(parts) == 1 and parts[0].kind is Kind.FACT and parts[0].variables <= bound:
                    return f"if not ({self._clause(parts[0], bound).removeprefix('if ')})"
                return f"if not succeeds({self.generator((), parts, bound)})"
            case Kind.READY:
                return " ".join(self._clause(part, bound) for part in parts)
            case Kind.DIFFERENT:
                return f"if {self.name(arguments[0])} != {self.name(arguments[1])}"
            case Kind.EQUAL:
                unknown, other = arguments[::-1] if arguments[1] in free else arguments
                return self._loop([unknown], f"[{self._row([other])}]", bound)
            case Kind.ONCE:
                new = sorted(_exported(parts) - bound)
                return self._loop(new, f"islice({self.generator(new, parts, bound)}, 1)", bound)
        return self._route(literal, bound)

    def _route(self, literal: Literal, bound: set[Variable]) -> str:
        size = 2 if literal.kind is Kind.REACHES else 3
        source, target, *onward = literal.arguments[-size:]
        graph = self.name(self._graphs[literal.name])
        where = f"facts, {self._row(literal.arguments[:-size])}"
        if literal.kind is Kind.NEAREST:
            test = self.generator((), literal.parts, bound | {target})
            targets = f"(row[0] for row in {self.generator([target], literal.parts, bound)})"
            question = (
                f"{self.name(source)}, lambda {self.name(target)}: succeeds({test}), {targets}"
            )
            return self._loop(onward, f"zip({graph}.nearest({where}, {question}))", bound)
        if literal.kind is Kind.TOWARD:
            hops = f"{graph}.toward({where}, {self.name(target)}).items()"
            return self._loop([source, *onward], hops, bound)
        backward = target in bound or not is_variable(target)
        known, other = (target, source) if backward else (source, target)
        places = f"zip({graph}.connected({where}, {self.name(known)}, {backward}))"
        return self._loop([other], places, bound)


def _exported(body: Conjunction) -> set[Variable]:
    """The variables that have values after a conjunction."""
    found: set[Variable] = set()
    for literal in body:
        if literal.kind is Kind.ONCE:
            found |= _exported(literal.parts)
        elif literal.kind is Kind.NEAREST:
            found.add(literal.arguments[-1])
        else:
            found |= literal.variables
    return found
