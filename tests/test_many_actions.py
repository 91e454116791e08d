"""The shortcuts for very many actions choose as trying every action does."""

from functools import partial

import numpy as np
import pytest

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.policy.offers import offers_of
from relrl_logic.policy.sieve import Sieve
from relrl_logic.policy.twins import Twins, worth_finding
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.tree import Node, Tree

BIAS = """
state(link(thing, thing)). state(red(thing)). state(wanted(thing)).
action(join(thing, thing)). action(take(thing)). action(rest).
root(wanted(_)).
type(same(T, T)). same(X, X).
rmode(red(+X)). rmode(link(+X, +Y)). rmode(link(+X, -Y)). rmode(same(+X, +Y)).
"""
THINGS = [f"t{number}" for number in range(15)]
X = variable(0)


def random_node(language, path, random, depth):
    if not depth or random.random() < 0.1:
        return Node(float(random.integers(6)))
    tests = [*language.candidates(path).ready]
    tests += [Test((("=", X, THINGS[-1]),))] if path.types else []
    test = tests[random.integers(len(tests))] if path.tests else language.root(path.head)
    sides = [random_node(language, own, random, depth - 1) for own in (path.then(test), path)]
    return Node(test=test, children=tuple(sides))


def situation(random, crowded):
    """A crowded one has so many facts that twins are not sought."""
    some = partial(random.choice, THINGS[:8])
    facts = {("link", str(some()), str(some())) for _ in range(6)}
    facts |= {("wanted", str(some())) for _ in range(2)}
    facts |= {("red", thing) for thing in THINGS if random.random() < 0.7}
    facts |= {("red", f"bystander{number}") for number in range(150 * crowded)}
    actions = [("join", a, b) for a in THINGS for b in THINGS]
    if random.random() < 0.5:
        actions += [("rest",), *[("take", thing) for thing in THINGS]]
    return frozenset(facts), [actions[index] for index in random.permutation(len(actions))]


@pytest.mark.parametrize("crowded", [False, True])
def test_trees_and_rules_choose_as_if_every_action_were_tried(crowded):
    theory = Theory(Bias.from_text(BIAS))
    language, sieve, heads = Language(theory), Sieve(theory), action_heads(theory.bias)
    for seed in range(15):
        random = np.random.default_rng(seed)
        forest = Forest(Tree(theory, h, random_node(language, Path(h), random, 6)) for h in heads)
        facts, actions = situation(random, crowded)
        assert worth_finding(facts, actions) != crowded
        state = theory.store(facts)
        values = forest.scores(state, actions)
        assert sieve.best(forest, state, actions) == values.argmax()
        offers = offers_of(actions, forest.trees, partial(Example.of, (state,)))
        high = [row for tree, offer in offers for row in sieve.possible(tree, offer, 4)]
        assert set(high) >= set(np.flatnonzero(values >= 4))
        paths = forest.trees["join", 2].paths
        policy = DecisionList(theory, heads, [Rule(path, 1) for path in paths[:8]])
        assert policy.choose(state, actions) == policy.forest.scores(state, actions).argmin()


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("", "abc"),
        ("special(a). rmode(special(+X)).", "bc"),
        ("early(X) :- red(X), X @< b2. rmode(early(+X)).", ""),
        ("first(X) :- once(red(Y)), X = Y. rmode(first(+X)).", ""),
    ],
)
def test_objects_are_twins_only_if_the_bias_cannot_tell_them_apart(rules, expected):
    state = frozenset({("link", "d", "e"), *[("red", name) for name in "abcd"]})
    assert "".join(sorted(Twins(Bias.from_text(BIAS + rules)).of([state], []))) == expected


def one_test(rules, *tests):
    theory = Theory(Bias.from_text(BIAS + rules))
    node = Node(1.0)
    for test in reversed(tests):
        node = Node(test=Test((test,)), children=(node, Node(0.0)))
    forest = Forest([Tree(theory, action_heads(theory.bias)[0], node)])
    return lambda facts, actions: Sieve(theory).best(forest, theory.store(facts), actions)


def test_equal_numbers_of_two_kinds_stay_apart():
    actions = [("join", first, other) for first in (1, 1.0) for other in range(150)]
    assert one_test("", ("float", X))(frozenset(), actions) == 150


def test_a_test_that_needs_its_guard_is_not_run_without_it():
    best = one_test("big(X) :- 6 / X < 2.", ("link", X, variable(1)), ("big", X))
    actions = [("join", a, b) for a in range(15) for b in range(15)]
    assert actions[best({("link", 1, 2), ("link", 4, 3)}, actions)] == ("join", 4, 3)


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (("fly", "a"), "undeclared"),
        (("join", "a"), "undeclared"),
        ("abc", "malformed"),
        ((), "malformed"),
    ],
)
def test_an_odd_action_among_many_is_refused(odd, message):
    with pytest.raises(RelRLError, match=message):
        one_test("", ("red", X))(frozenset(), [*[("join", "a", "b")] * 300, odd])
