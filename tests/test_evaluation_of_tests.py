"""The compiled evaluator against plain swipl and against Python."""

import gc
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import swipl

from relrl_logic import Bias, FittedAgent, RelRLError
from relrl_logic.logic import engine
from relrl_logic.logic.language import Language
from relrl_logic.logic.packs import Pack
from relrl_logic.logic.query import Head, Path, Test, variable
from relrl_logic.logic.table import Table
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.logic.viewer import Viewer
from relrl_logic.trees import RegressionTree
from relrl_logic.worlds import BlocksWorld

DECLARATIONS = "state(edge(n, n)). state(mark(n)). action(pick(n)).\n"
RULES = """
:- use_module(library(ordsets)).
:- table reach/2.
reach(X, Y) :- reach(X, Z), edge(Z, Y).
reach(X, Y) :- edge(X, Y).
:- table steps(_, _, min).
steps(X, Y, 1) :- edge(X, Y).
steps(X, Y, N) :- steps(X, Z, M), edge(Z, Y), N is M + 1.
:- dynamic special/1.
:- assertz(special(b)).
:- op(700, xfx, ~>).
X ~> Y :- edge(X, Y).
count(Goal, N) :- aggregate_all(count, Goal, N).
trail(X) --> [X].
trail(X) --> [Y], { edge(X, Y) }, trail(Y).
kind(X, K), mark(X) => K = marked.
kind(_, K) => K = plain.

tabled(X) :- reach(X, X).
moded(X) :- steps(X, _, N), N =:= 2.
negation(X) :- \\+ edge(X, _).
cut(X) :- mark(X), !, edge(X, _).
cut(X) :- edge(_, X).
collected(X) :- findall(Y, edge(X, Y), Ys), length(Ys, N), N mod 2 =:= 1.
counted(X) :- count(edge(_, X), 1).
closure(X) :- findall(Y, X ~> Y, Ys), maplist(mark, Ys).
lambda(X) :- include([Y]>>edge(Y, X), [a, b], [_|_]).
sets(X) :- setof(Y, Z^(edge(Y, Z)), Ys), ord_memberchk(X, Ys).
universal(X) :- forall(mark(Y), edge(X, Y)).
asserted(X) :- edge(X, Y), special(Y).
grammar(X) :- phrase(trail(X), [c, c]).
guarded(X) :- kind(X, plain).
"""
NAMES = [line.split("(")[0] for line in RULES.split("\n\n")[1].splitlines()]
NAMES = list(dict.fromkeys(NAMES))

nodes = st.sampled_from("abcd")
graphs = st.frozensets(
    st.tuples(st.just("edge"), nodes, nodes) | st.tuples(st.just("mark"), nodes), max_size=8
)


@settings(max_examples=4)
@given(st.lists(st.tuples(graphs, nodes), min_size=25, max_size=25))
def test_background_rules_mean_what_they_do_in_plain_swipl(tmp_path, cases):
    theory = Theory(Bias.from_text(DECLARATIONS + RULES))
    tests = [Test(((name, variable(0)),)) for name in NAMES]
    examples = [Example.of((theory.store(state),), ("pick", node)) for state, node in cases]
    found = Pack(theory, Head("pick", ("n",)), [], tests).run(examples).some
    queries = [
        (state, f"abolish_all_tables, {name}({node}), Answer = yes")
        for state, node in cases
        for name in NAMES
    ]
    expected = swipl(tmp_path, ":- dynamic edge/2, mark/1.\n" + RULES, queries)
    assert found.ravel().tolist() == [answer == "yes" for answer in expected]


@pytest.mark.parametrize("name", NAMES)
def test_an_exported_tree_holds_the_rules_that_it_needs(name, tmp_path):
    random = np.random.default_rng(0)
    facts = [("edge", x, y) for x in "abc" for y in "abc"] + [("mark", x) for x in "abc"]
    states = [frozenset(f for f in facts if random.random() < 0.4) for _ in range(30)]
    examples = [(state, ("pick", "a")) for state in states]
    bias = Bias.from_text(f"{DECLARATIONS}{RULES}rmode({name}(+X)).")
    tree = RegressionTree(bias, min_leaf=1, significance=1).fit(examples, random.random(30))
    assert tree.forest.leaf_count == 2
    answers = swipl(
        tmp_path, tree.to_prolog(), [(s, "prediction(pick(a), Answer)") for s in states]
    )
    assert list(map(float, answers)) == tree.predict(examples)


def holds(literals, state, binding):
    """Joint solutions by brute force."""
    if not literals:
        return True
    (name, *arguments), *rest = literals
    if name == "\\+":
        return not holds(arguments, state, binding) and holds(rest, state, binding)
    for fact in state | {("same", node, node) for node in "abcd"}:
        extended = dict(binding)
        pairs = zip(arguments, fact[1:], strict=False)
        matches = fact[0] == name and all(extended.setdefault(a, v) == v for a, v in pairs)
        if matches and holds(rest, state, extended):
            return True
    return False


JOINT = Bias.from_text(
    DECLARATIONS + "type(same(T, T)). same(X, X). rmode(same(+X, +Y)). rmode(mark(+-X)). "
    "rmode(edge(+X, +-Y)). rmode(edge(-X, +Y)). rmode(\\+ edge(+X, -Y))."
)


@given(st.lists(st.tuples(graphs, nodes), min_size=1, max_size=6), st.data())
def test_a_node_asks_for_a_joint_solution(cases, data):
    theory = Theory(JOINT)
    table = Table(Language(theory), Head("pick", ("n",)))
    for state, node in cases:
        table.add(Example.of((theory.store(state),), ("pick", node)))
    path, rows = Path(table.head), np.arange(len(cases))
    for _ in range(4):
        tests, some, every = table.candidates(path, rows)
        above = [literal for test in path.tests for literal in test.literals]
        for row, passed, always in zip(rows, some, every, strict=True):
            state, binding = cases[row][0], {variable(0): cases[row][1]}
            assert passed.tolist() == [holds([*above, *t.literals], state, binding) for t in tests]
            negations = [[*above, ("\\+", *test.literals)] for test in tests]
            assert (~always).tolist() == [holds(each, state, binding) for each in negations]
        if not some.any():
            break
        column = data.draw(st.sampled_from(np.flatnonzero(some.any(axis=0)).tolist()))
        path, rows = path.then(tests[column]), rows[some[:, column]]


PAIRS = """
two(X, Y) :- edge(X, Z), ( edge(Z, Y) ; Y = Z, mark(Z) ).
loose(X, _) :- mark(X).
first(X, Y) :- edge(X, Y), !.
apart(X, Y) :- mark(X), X \\== Y, \\+ edge(X, Y).
"""


@given(graphs, nodes)
def test_tests_that_share_a_scan_answer_as_they_do_alone(state, node):
    theory, head = Theory(Bias.from_text(DECLARATIONS + PAIRS)), Head("pick", ("n",))
    tests = [
        Test(((name, variable(0), other),))
        for name in ("edge", "two", "loose", "first", "apart")
        for other in (*"abc", variable(0), ("$l", 0))
    ]
    example = [Example.of((theory.store(state),), ("pick", node))]
    alone = [Pack(theory, head, [], [test]).run(example).some[0, 0] for test in tests]
    assert Pack(theory, head, [], tests).run(example).some[0].tolist() == alone


def test_a_variable_is_shared_across_time_steps():
    theory = Theory(Bias.from_text(DECLARATIONS + RULES))
    now, before = (theory.store({("mark", "a"), ("edge", x, x)}) for x in "ab")
    head = Head("pick", (), offsets=(0, -1))
    looped = Test((("tabled", variable(0)),))
    marked = Test((("mark", variable(0)),), ("n",))
    pack = Pack(theory, head, [marked.at(-1)], [looped.at(-1), looped, looped.at(-1).negated(1)])
    found = pack.run([Example.of(frame, ("pick",)) for frame in [(now, before), (before, now)]])
    assert found.some.tolist() == [[False, True, True], [True, False, False]]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("p(X) :- p(X).", "loop"),
        ("p(X) :- p(Y), on(X, Y).", "recurse|loop"),
        ("p(_) :- numlist(1, 100000000, _).", "stack overflow|loop"),
        ("p(X) :- X > 1.", "Arithmetic"),
        ("p(_) :- G = halt, G.", "halt"),
        ("p(_) :- throw(oops).", "oops"),
    ],
)
def test_a_rule_that_goes_wrong_is_named_and_others_carry_on(rule, message, blocks_bias):
    other = FittedAgent(blocks_bias)
    bias = Bias.from_text(
        f"state(on(b, b)). state(clear(b)). action(move(b, b)).\n{rule}\n"
        "rmode(clear(+X)). rmode(p(+X))."
    )
    world = BlocksWorld(3, "stack")
    with pytest.raises(RelRLError, match=f"<bias>:2: in p/1: .*({message})"):
        FittedAgent(bias).learn(world, episodes=30)
    assert other.learn(world, episodes=10).diagnosis() is None


def test_agents_with_clashing_rules_run_in_threads():
    def learned(body, results):
        bias = Bias.from_text(f"{DECLARATIONS} p(X) :- {body}. rmode(p(+X)).")
        cases = [(frozenset({("mark", "a")}), ("pick", node)) for node in "aaabbb"]
        for _ in range(20):
            results.append(RegressionTree(bias).fit(cases, [1, 1, 1, 0, 0, 0]).predict(cases[2:4]))

    first, second = [], []
    jobs = [("mark(X). :- table p/1", first), ("atom(X)", second)]
    threads = [threading.Thread(target=learned, args=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (first, second) == ([[1, 0]] * 20, [[0.5, 0.5]] * 20)


def test_a_fact_leaves_a_large_state_however_its_number_was_written():
    theory = Theory(Bias.from_text(DECLARATIONS))
    viewer, rest = Viewer(theory), {("edge", n, n) for n in range(100)}
    marked = Pack(theory, Head("pick", ()), [], [Test((("mark", ("$l", 0)),))])
    answers = []
    for marks in ({("mark", 1)}, {("mark", 1.0)}, set()):
        with viewer.showing(frozenset(rest | marks)) as stored:
            answers.append(marked.run([Example.of((stored,), ("pick",))]).some[0, 0])
    assert answers == [True, True, False]


def test_discarded_biases_leave_no_code_behind(blocks_bias):
    def code_size():
        gc.collect()
        return engine.ask("'>>'([Size], (garbage_collect_clauses, statistics(codes, Size)))")

    before = code_size()
    for _ in range(50):
        Theory(blocks_bias)
    assert code_size() - before < 2000


def test_states_and_modules_leave_prolog_when_collected():
    def count(goal):
        gc.collect()
        return engine.ask(f"aggregate_all(count, ({goal}))")

    theory = Theory(Bias.from_text(DECLARATIONS + RULES))
    module = theory.module
    pack = Pack(theory, Head("pick", ()), [], [Test((("reach", "a", "a"),))])
    for number in range(50):
        pack.run([Example.of((theory.store({("mark", number)}),), ("pick",))])
    assert count(f"{module}:'mark@'(_, _)") == 1
    del theory, pack
    assert count(f"relrl_notes:note({module}, _, _)") == 0
    plain = Theory(Bias.from_text(DECLARATIONS)).module
    assert count(f"current_module({plain})") == 0
