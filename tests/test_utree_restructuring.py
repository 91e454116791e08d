"""Pull-ups lose no instance and leave no variable out of scope; sampling draws what it should."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relrl_logic import Bias, UTreeAgent
from relrl_logic.agents.utree import joins
from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.restructuring import branch, liftable, pull_up
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.trees.tree import Node, Tree
from relrl_logic.worlds import BlocksWorld

BIAS = """
state(on(block, block)). state(clear(block)). action(move(block, block)).
rmode(on(+X, -Y)). rmode(on(-X, +Y)). rmode(clear(+X)). rmode(on(+X, floor)).
"""
A, B, C, D = (Test((name,)) for name in "abcd")


def shape(node):
    return node.test and (node.test.literals[0], *map(shape, node.children))


def fork(test, yes=None, no=None):
    return branch(test, yes or Node(), no or Node())


@pytest.fixture(scope="module")
def agent():
    agent = UTreeAgent(Bias.from_text(BIAS), history=1, recall=False, fringe_depth=1)
    agent.learn(BlocksWorld(4, "stack"), steps=60).learner.outcomes.catch_up()
    return agent


def random_tree(agent, path, random, depth):
    if depth == 0 or random.random() < 0.15:
        return Node()
    tests = agent.language.candidates(path).ready
    test = tests[random.integers(len(tests))]
    below = (random_tree(agent, above, random, depth - 1) for above in (path.then(test), path))
    return branch(test, *below)


def test_the_three_cases():
    both = fork(A, fork(B, fork(C)), fork(B, None, fork(D)))
    c, d = ("c", None, None), ("d", None, None)
    assert shape(pull_up(both, B, 0)) == ("b", ("a", c, None), ("a", None, d))
    assert shape(pull_up(fork(A, fork(B, fork(C))), B, 0)) == ("b", c, None)
    assert shape(pull_up(fork(A, None, fork(B, fork(C))), B, 0)) == ("b", c, None)
    assert shape(pull_up(fork(A), C, 0)) == c


def test_a_binder_stays_if_a_test_below_needs_it():
    binder, user = Test((("p", variable(0)),), ("t",)), Test((("q", variable(0)),))
    tree = fork(binder, fork(B, fork(user)))
    assert list(liftable(tree, 0)) == [binder, B]
    p, q = binder.literals[0], user.literals[0]
    assert shape(pull_up(tree, B, 0)) == ("b", (p, (q, None, None), None), (p, None, None))


@given(seed=st.integers(0, 2**30))
def test_pull_ups_keep_every_instance_and_every_variable(agent, seed):
    random, outcomes = np.random.default_rng(seed), agent.learner.outcomes
    top, rows = Path(agent.learner.q.trees[0].head), outcomes.data.rows
    node = random_tree(agent, top, random, 4)
    for _ in range(2):
        tests = [*liftable(node, 2), *agent.language.candidates(top).ready[:2]]
        test = tests[random.integers(len(tests))]
        node = pull_up(node, test, 2)
        assert node.test == test
    for below, path in node.walk(top):
        if below.test is not None:
            # The refinement operator offers only tests whose variables are in scope and in order.
            assert below.test in agent.language.candidates(path).ready
    examples = [outcomes.example(row) for row in rows]
    by_one_clause = Tree(agent.theory, top.head, node).route(examples)
    assert outcomes.route(node, top, rows).tolist() == by_one_clause.tolist()


def test_a_transposition_renumbers_variables_and_keeps_the_partition(agent):
    def on(upper, lower):
        return Test((("on", variable(upper), variable(lower)),), ("block",))

    def grounded(index):
        return Test((("on", variable(index), "floor"),))

    outcomes = agent.learner.outcomes
    top, rows = Path(agent.learner.q.trees[0].head), outcomes.data.rows
    before = fork(on(0, 2), fork(on(1, 3), fork(grounded(2), fork(grounded(3)))), fork(on(1, 2)))
    after = pull_up(before, on(1, 2), 2)
    assert Tree(agent.theory, top.head, after).paths[0].tests == (
        on(1, 2),
        on(0, 3),
        grounded(3),
        grounded(2),
    )
    old, new = (outcomes.route(tree, top, rows).tolist() for tree in (before, after))
    assert len(set(zip(old, new, strict=True))) == len(set(old)) == len(set(new)) > 2


def test_sampling_draws_as_many_as_asked_and_reaches_the_whole_space(agent):
    outcomes, top = agent.learner.outcomes, Path(agent.learner.q.trees[0].head)

    def sampler(size, seed):
        random = np.random.default_rng(seed)
        return Distinctions(agent.language, outcomes, outcomes.data.rows, size, random)

    assert len(sampler(5, 0).single(top, outcomes.data.rows)) == 5
    space = set(sampler(10_000, 0).chained(top, 2))
    draws = [sampler(60, seed).chained(top, 2) for seed in range(40)]
    assert {len(drawn) for drawn in draws} == {60}
    assert set().union(*draws) == space
    assert len(space) > 120


def test_joins_agree_with_prolog(agent, monkeypatch):
    monkeypatch.setattr(joins, "_MOST_COMBINATIONS", 10**5)
    outcomes, top = agent.learner.outcomes, Path(agent.learner.q.trees[0].head)
    sampler = Distinctions(
        agent.language, outcomes, outcomes.data.rows, 150, np.random.default_rng(0)
    )
    for path in (top, top.then(Test((("on", variable(2), variable(1)),), ("block",)))):
        rows, chains = outcomes.passing(path, sampler.rows), sampler.chained(path, 2)
        found = [matrix(path, chains, rows) for matrix in (outcomes.matrix, outcomes.chain_matrix)]
        plain, joined = (dict(zip(t, holds.T.tolist(), strict=True)) for t, holds in found)
        assert plain == joined
        assert len(outcomes._joins.columns(path, chains, rows)) > 50
