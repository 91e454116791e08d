import itertools
import logging
import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from relrl_logic import Bias, FittedAgent, LookaheadAgent, evaluate
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.logic import query
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.worlds import BlocksWorld

NAMES = ["a", "bb", "c1", "7", "e e"]
SIGNATURE = """state(edge(n, n)). state(red(n)). state(size(n, number)). state(between(n, n, n)).
action(go(n, n)). action(pick(n)). """
PLAIN = Symmetry(Bias.from_text(SIGNATURE))

names = st.sampled_from(NAMES)
facts = st.one_of(
    st.tuples(st.just("edge"), names, names),
    st.tuples(st.just("red"), names | st.tuples(st.just("pair"), names, names)),
    st.tuples(st.just("size"), names, st.integers(-2, 0)),
    st.tuples(st.just("between"), names, names, names),
)
EVERY_MOVE = frozenset(("go", x, y) for x in NAMES for y in NAMES)
offers = st.just(EVERY_MOVE) | st.frozensets(st.sampled_from(sorted(EVERY_MOVE)), min_size=1)
RENAMINGS = [dict(zip(NAMES, order, strict=True)) for order in itertools.permutations(NAMES)]


def renamed(term, renaming):
    if isinstance(term, tuple):
        return (term[0], *(renamed(part, renaming) for part in term[1:]))
    return renaming.get(term, term)


def all_renamed(atoms, renaming):
    return frozenset(renamed(atom, renaming) for atom in atoms)


def rings(*cycles):
    return frozenset(("edge", ring[i - 1], ring[i]) for ring in cycles for i in range(len(ring)))


@given(st.frozensets(facts, max_size=5), offers, st.sampled_from(RENAMINGS))
@example(rings(NAMES[:2], NAMES[2:]), EVERY_MOVE, RENAMINGS[77])
@example(frozenset(), EVERY_MOVE, RENAMINGS[5])
def test_action_keys_are_the_orbits_and_survive_renaming(state, offer, renaming):
    actions = sorted(offer)
    key, action_keys = PLAIN.keys(state, actions)
    others = [renamed(action, renaming) for action in reversed(actions)]
    assert PLAIN.keys(all_renamed(state, renaming), others) == (key, action_keys[::-1])
    group = [r for r in RENAMINGS if all_renamed(state | offer, r) == state | offer]
    orbits = [min(renamed(action, r) for r in group) for action in actions]
    assert len(set(zip(orbits, action_keys, strict=True))) == len(set(orbits))
    assert len(set(action_keys)) == len(set(orbits))


def test_there_is_one_key_for_each_graph_up_to_isomorphism():
    """There are 34 graphs on five vertices, and 104 binary relations on three."""
    picks = [("pick", name) for name in NAMES]

    def count(links):
        subsets = itertools.product(*[([], link) for link in links])
        return len({PLAIN.keys(frozenset().union(*subset), picks)[0] for subset in subsets})

    assert count([rings(pair) for pair in itertools.combinations(NAMES, 2)]) == 34
    assert count([[("edge", x, y)] for x in NAMES[:3] for y in NAMES[:3]]) == 104


def test_regular_graphs_that_colour_refinement_confuses_are_kept_apart():
    picks = [("pick", name) for name in "abcdef"]
    assert PLAIN.keys(rings("abc", "def"), picks)[0] != PLAIN.keys(rings("abcdef"), picks)[0]


@given(st.lists(st.integers(1, 4), max_size=5), st.randoms(use_true_random=False), st.booleans())
def test_a_node_is_known_by_the_length_of_its_ring(lengths, draw, both_ways):
    def keys():
        nodes = iter(draw.sample([f"n{number}" for number in range(20)], 20))
        cycles = [list(itertools.islice(nodes, length)) for length in lengths]
        state = rings(*cycles, *[cycle[::-1] for cycle in cycles if both_ways])
        return PLAIN.keys(state, [("pick", node) for cycle in cycles for node in cycle])

    key, action_keys = keys()
    assert keys() == (key, action_keys)
    expected = [length for length in lengths for _ in range(length)]
    assert len({*zip(expected, action_keys, strict=True)}) == len({*action_keys}) == len({*lengths})


def test_a_state_too_regular_to_search_pools_nothing():
    cycles = [[f"n{ring}_{n}" for n in range(3 + ring % 3)] for ring in range(60)]
    picks = [("pick", node) for cycle in cycles for node in cycle]
    assert len(set(PLAIN.keys(rings(*cycles), picks)[1])) == len(picks)


def test_a_predicate_is_traced_under_the_name_that_the_world_gives_it():
    bias = Bias.from_text("state((number)/1 as card(c)). action(go). rmode(card(#)).")
    symmetry = Symmetry(bias)
    assert symmetry.keys({("number", "ace")}, [("go",)]) != symmetry.keys(
        {("number", "two")}, [("go",)]
    )


def bias_with(rule):
    return Bias.from_text(f"{SIGNATURE} type(p(n)). rmode(p(+X)).\n{rule}")


def outcomes_by_key(bias):
    """What Prolog says of p/1 under every renaming of some states, for each key of a pick."""
    theory, symmetry, picks = Theory(bias), Symmetry(bias), [("pick", name) for name in NAMES]
    a, b, c, d, e = NAMES
    fork = {("edge", a, b), ("edge", a, c), ("edge", c, d), ("red", b), ("red", e)}
    sized = fork | {("size", b, 1), ("size", c, 2)}
    states = [all_renamed(state, r) for state in (fork, sized) for r in RENAMINGS[::5]]
    examples = [Example.of((theory.store(state),), pick) for state in states for pick in picks]
    wanted = [query.variable(0)]
    test = query.Test((("p", *wanted),))
    found = solutions(theory, query.Head("pick", ("n",)), [test], wanted, examples, 1)
    keys = [symmetry.keys(state, picks) for state in states]
    pairs = [(key, action_key) for key, action_keys in keys for action_key in action_keys]
    outcomes = {}
    for pair, rows in zip(pairs, found, strict=True):
        outcomes.setdefault(pair, set()).add(bool(rows))
    return outcomes


@pytest.mark.parametrize(
    "rule",
    [
        "p(X) :- atom_length(X, 1).",
        "p(X) :- edge(X, Y), atom_length(Y, 2).",
        "p(X) :- edge(X, Y), atom_number(Y, _).",
        "p(X) :- sub_atom(X, 0, 1, _, c).",
        "p(X) :- atom_concat(b, b, Y), edge(X, Y).",
        "p(X) :- catch(N is [X], _, fail), N > 0.",
        "p(X) :- edge(X, Y), X @< Y.",
        "p(X) :- findall(Y, red(Y), L), sort(L, [X|_]).",
        "p(X) :- findall(Y, red(Y), [First|_]), X = First.",
        "p(X) :- findall(Y, red(Y), L), length(L, N), nth1(N, L, X).",
        "p(X) :- setof(Y, red(Y), L), last(L, X).",
        "p(X) :- aggregate_all(set(Y), red(Y), [X|_]).",
        "p(X) :- aggregate_all(bag(Y), red(Y), [X|_]).",
        "p(X) :- aggregate_all(max(0, Y), red(Y), max(_, Z)), X == Z.",
        "p(X) :- once(edge(X, Y)), red(Y).",
        "p(X) :- edge(X, Y), !, red(Y).",
        "p(X) :- ( edge(X, Y), ! ; fail ), red(Y).",
        "p(X) :- ( edge(X, Y) -> red(Y) ; fail ).",
        "p(X) :- \\+ ( edge(X, Y), !, red(Y) ).",
        "p(X), edge(X, Y) => red(Y).\np(_) => fail.",
        "q(X, Y) :- edge(X, Y), !.\np(X) :- q(X, Y), red(Y).",
        "q(X, N) :- edge(X, Y), size(Y, N).\np(X) :- once(q(X, N)), N > 1.",
        "p(X) :- maplist([Y, Z]>>once(edge(Y, Z)), [X], [W]), red(W).",
        "p(X) :- call([_]>>edge(X, Y), 1), once(edge(X, Y)), red(Y).",
        "p(X) :- include([Y]>>(edge(Y, Z), !, red(Z)), [X], [_]).",
        "p(X) :- Z \\== a, Z = a, once(edge(Z, Y)), red(Y), X == Z.",
        "p(X) :- limit(1, edge(X, Y)), red(Y).",
        "p(X) :- G =.. [atom_length, X, 1], call(G).",
        ":- table q(min).\nq(Y) :- red(Y).\np(X) :- q(Y), X == Y.",
        ":- dynamic q/1.\n:- atom_concat(b, b, Y), assertz(q(Y)).\np(X) :- q(X).",
        "sum_list([Y|_], Y).\np(X) :- findall(Y, red(Y), L), sum_list(L, X).",
    ],
)
def test_what_a_rule_tells_apart_is_never_pooled(rule):
    outcomes = outcomes_by_key(bias_with(rule)).values()
    assert set().union(*outcomes) == {True, False}
    assert all(len(seen) == 1 for seen in outcomes)


@pytest.mark.parametrize(
    "rule",
    [
        "p(X) :- red(X), !.\np(X) :- edge(X, Y), p(Y), !.",
        "p(X) :- ( edge(X, _) -> \\+ red(X) ; once(red(X)) ).",
        "p(X) :- ( size(X, N) -> N > 1 ; fail ).",
        "p(X) :- forall(edge(X, Y), red(Y)).",
        "p(X) :- findall(Y, edge(X, Y), L), length(L, 2).",
        "p(X) :- findall(Y, edge(X, Y), L), sort(L, S), length(S, 2).",
        "p(X) :- setof(Y, Z^(edge(X, Z), edge(Z, Y)), L), length(L, 1).",
        "p(X) :- aggregate_all(max(N), size(_, N), Most), size(X, Most).",
        "p(X) :- maplist([Y]>>edge(Y, _), [X]).",
        ":- table d(_, min).\nd(X, 0) :- red(X).\nd(X, N) :- d(Y, M), edge(X, Y), N is M + 1.\n"
        "p(X) :- d(X, N), N > 0.",
    ],
)
def test_ordinary_rules_leave_every_renaming_pooled(rule):
    outcomes = outcomes_by_key(bias_with(rule))
    assert len(outcomes) == 2 * len(NAMES)
    assert all(len(seen) == 1 for seen in outcomes.values())


@pytest.mark.parametrize(
    ("modes", "pooled"),
    [
        ("rmode(edge(+X, -Y)).", True),
        ("rmode(edge(#, +X)).", True),
        ("rmode((size(+X, N), N > #)).", True),
        ("rmode(\\+ edge(+X, #)).", False),
        ("rmode(edge(+X, bb)).", False),
        ("rmode(+X = #).", False),
        ("rmode(+X @< +Y).", False),
        ("rmode(#(C: edge(_, C), edge(+X, C))).", False),
        ("type(q(n, other)). q(X, Y) :- edge(X, Y). rmode(q(+X, #)).", False),
        ("rmode(edge(+X, -Y)). lookahead(edge(_, Y), atom_length(Y, 2)).", False),
        ("root((edge(_, Y), atom_length(Y, 2))).", False),
    ],
)
def test_names_that_a_mode_can_see_are_kept_apart(modes, pooled):
    symmetry = Symmetry(Bias.from_text(SIGNATURE + modes))
    one, other = (symmetry.keys({("edge", "a", end)}, [("pick", "a")]) for end in ("bb", "c1"))
    assert (one == other) == pooled


def test_the_call_that_prevents_pooling_is_logged(caplog):
    with caplog.at_level(logging.INFO, "relrl_logic"):
        Symmetry(bias_with("p(X) :- upcase_atom(X, X)."))
    assert "upcase_atom/2" in caplog.text


@pytest.mark.parametrize("inferred", [False, True])
def test_five_blocks_stand_in_seven_ways(inferred, blocks_bias):
    """Seven is the number of partitions of five."""
    bias = Bias.infer(BlocksWorld(blocks=(3, 4), goal="tower")) if inferred else blocks_bias
    symmetry, keys = Symmetry(bias), set()
    for seed in range(300):
        draw, order = random.Random(seed), random.Random(seed).sample("abcde", 5)
        below = ["floor", *(draw.choice([block, "floor"]) for block in order[:-1])]
        state = frozenset(("on", *pair) for pair in zip(order, below, strict=True))
        keys.add(symmetry.keys(state, [("move", block, "floor") for block in order])[0])
    assert len(keys) == 7


class Rings:
    """A ring of three beside a ring of four. Picking a node of the triangle pays."""

    def reset(self, seed=None):
        nodes = random.Random(seed).sample("abcdefg", 7)
        self.triangle, self.state = nodes[:3], rings(nodes[:3], nodes[3:])
        return self.state, {}

    def actions(self):
        return [("pick", node) for node in "abcdefg"]

    def step(self, action):
        won = action[1] in self.triangle
        return self.state, float(won), True, False, {"is_success": won}


@pytest.mark.parametrize("kind", [FittedAgent, LookaheadAgent])
def test_agents_find_the_triangle(kind):
    bias = Bias.from_text(
        """state(edge(n, n)). action(pick(n)). rmode(in_triangle(+X)).
        in_triangle(X) :- edge(X, Y), edge(Y, Z), edge(Z, X)."""
    )
    assert evaluate(kind(bias).learn(Rings(), episodes=60), Rings()).success_rate == 1
