import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from relrl_logic import serial
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import (
    Kind,
    Literal,
    absent,
    bound_by,
    different,
    fact,
    filled,
    is_variable,
    variable,
)
from relrl_logic.queries.matching import Matcher, compiled
from relrl_logic.queries.ordering import ordered
from relrl_logic.queries.statistics import Statistics

OBJECTS = ["a", "b", "c", 1]
X, Y, Z, W = VARIABLES = [variable(number) for number in range(4)]


def atoms(terms):
    shapes = [("rain", 0), ("p", 1), ("q", 2), ("p", 2), ("r", 3)]
    return st.one_of([st.tuples(st.just(name), *[terms] * arity) for name, arity in shapes])


states = st.frozensets(atoms(st.sampled_from(OBJECTS)), max_size=30)
patterns = atoms(st.sampled_from([*VARIABLES, "a"])).map(fact)


@st.composite
def conjunctions(draw):
    facts = draw(st.lists(patterns, min_size=1, max_size=4))
    bound = sorted(bound_by(facts))
    denials = draw(st.lists(st.lists(patterns, min_size=1, max_size=2), max_size=2))
    apart = [different(*bound[:2])] if len(bound) > 1 and draw(st.booleans()) else []
    return [*(absent(parts, bound) for parts in denials), *apart, *facts], bound


def brute_force(literals, state, binding):
    free = {t for x in literals for t in x.arguments if is_variable(t) and t not in binding}
    for values in itertools.product(OBJECTS, repeat=len(free)):
        wider = binding | dict(zip(free, values, strict=True))
        if all(holds(literal, state, wider) for literal in literals):
            yield wider


def holds(literal, state, binding):
    if literal.kind is Kind.ABSENT:
        return next(brute_force(literal.parts, state, binding), None) is None
    ground = filled(literal.atom, binding)
    return ground[1] != ground[2] if literal.kind is Kind.DIFFERENT else ground in state


@given(states, conjunctions(), st.integers(0, 4))
def test_a_query_finds_what_brute_force_does(state, conjunction, count):
    (literals, bound), facts = conjunction, Facts(state)
    matcher = Matcher(Statistics([facts]), ())
    solutions = list(brute_force(literals, state, {}))
    sought = bound[:count]
    expected = {tuple(binding[term] for term in sought) for binding in solutions}
    assert set(matcher.query(literals, (), sought)(facts)) == expected
    first = next(matcher.first(literals, (), bound)(facts), None)
    assert dict(zip(bound, first, strict=True)) in solutions if solutions else first is None


@given(conjunctions())
def test_literals_are_saved_whole(conjunction):
    form = list[Literal]
    assert serial.load(form, serial.dump(conjunction[0], form)) == conjunction[0]


def test_a_group_that_fails_is_not_tried_again_for_each_solution_of_another():
    class Counting(Facts):
        lookups = 0

        def __getitem__(self, way):
            Counting.lookups += 1
            return super().__getitem__(way)

    sample = Facts(frozenset([("p", 0), ("q", 0, 0), ("r", 0), ("s", 0), ("s", 1), ("t", 0)]))
    body = [fact(("p", X)), fact(("q", Y, Z)), fact(("r", Z)), fact(("s", W)), fact(("t", W))]
    query = compiled(ordered(body, Statistics([sample]), frozenset()), (), [X, Y, W], {})
    many = [each for n in range(50) for each in (("p", n), ("q", n, n), ("r", n), ("s", n))]
    assert list(query(Counting(frozenset([*many, ("t", -1)])))) == []
    assert Counting.lookups < 120


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6))), st.sets(st.integers(0, 6)))
def test_routes_are_as_short_as_scipy_finds_them(roads, targets):
    facts = Facts(frozenset([*(("road", *r) for r in roads), *(("inn", t) for t in targets)]))
    matcher = Matcher(Statistics([facts]), ())
    matcher.add_map("road", 0, [(fact(("road", X, Y)),)])
    matrix = np.zeros((7, 7))
    for road in roads:
        matrix[road] = 1
    distance = csgraph.shortest_path(matrix, unweighted=True)
    reaches = Literal(Kind.REACHES, "road", (X, Y))
    route = Literal(Kind.NEAREST, "road", (X, Y, Z), (fact(("inn", Y)),))
    nearest = compiled((route,), [X], [Z], matcher.graphs)
    to_inn = distance[:, sorted(targets)].min(axis=1, initial=np.inf)
    for place in range(7):
        onward, backward = (matcher.query([reaches], [a], [b]) for a, b in ((X, Y), (Y, X)))
        for query, row in ((onward, distance[place]), (backward, distance[:, place])):
            assert {other for (other,) in query(facts, place)} == set(np.flatnonzero(row < np.inf))
        steps = [step for (step,) in nearest(facts, place)]
        assert len(steps) == (0 < to_inn[place] < np.inf)
        assert all((place, step) in roads and to_inn[step] == to_inn[place] - 1 for step in steps)
