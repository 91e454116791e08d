import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import swipl

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.language import Language
from relrl_logic.logic.theory import Theory
from relrl_logic.trees import ClassificationTree, RegressionTree, TGTree, splits
from relrl_logic.trees.forest import action_heads
from relrl_logic.trees.tg import OnlineForest, TGLimits

BIAS = Bias.from_text("""
state(inside(shape, shape)). state(round(shape)). state(size(shape, cm)).
action(judge(shape)).
rmode(inside(+X, -Y)). rmode(round(+X)). rmode((size(+X, S), S > #)).
""")


def scenes(count, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        facts = [("inside", "a", "b"), ("inside", "a", "c"), *(("round", x) for x in "abc")]
        chosen = {fact for fact in facts if random.random() < 0.5}
        yield frozenset(chosen | {("size", "a", int(random.integers(6)))}), ("judge", "a")


def in_something_round(state):
    return any({("inside", "a", x), ("round", x)} <= state for x in "bc")


@given(st.integers(0, 10**6))
def test_split_statistics_match_scipy(seed):
    random = np.random.default_rng(seed)
    targets, side = random.normal(size=30), np.arange(30) < random.integers(2, 28)
    moments = splits.moments(targets, np.ones(30))
    yes, no = (splits.totals_where(moments, each[:, None]) for each in (side, ~side))
    p = splits.f_test(
        splits.error_reduction(yes, no), splits.squared_error(yes + no), np.array([30])
    )
    assert p[0] == pytest.approx(stats.f_oneway(targets[side], targets[~side]).pvalue)

    counts = random.integers(1, 20, size=(2, 3)).astype(float)
    expected = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    assert splits.g_test(float(splits.information_gain(*counts)), 3) == pytest.approx(expected)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_tg_learns_a_relational_target_at_any_offset(offset):
    tree = TGTree(BIAS)
    for state, action in scenes(900):
        tree.learn_one(state, action, offset + in_something_round(state))
    fresh = list(scenes(50, seed=1))
    assert tree.predict(fresh) == [offset + in_something_round(state) for state, _ in fresh]


def test_tg_waits_for_its_minimum_and_children_inherit_their_side():
    tree, action = TGTree(BIAS, min_samples=10), ("judge", "a")
    states = [frozenset({("round", "a")}), frozenset()]
    for number in range(9):
        tree.learn_one(states[number % 2], action, number % 2 * 9)
    assert tree.predict_one(states[0], action) == 4
    tree.learn_one(states[1], action, 9)
    assert [tree.predict_one(state, action) for state in states] == [0, 9]


@pytest.mark.parametrize(
    ("exceptions", "misfits", "leaves"), [(3, 0, 1), (6, 0, 2), (6, 1, 1), (30, 1, 2)]
)
def test_a_dear_test_waits_for_more_exceptions_unless_it_explains_all(exceptions, misfits, leaves):
    theory = Theory(BIAS)
    limits = TGLimits(min_error=4, min_error_if_dear=20)
    forest = OnlineForest.start(Language(theory), action_heads(BIAS), limits)
    rounded, plain = theory.store({("round", "a")}), theory.store(set())
    frames = [(rounded,)] * exceptions + [(plain,)] * 200
    targets = (np.arange(len(frames)) < exceptions + misfits).astype(float)
    forest.learn(frames, [("judge", "a")] * len(frames), targets)
    assert forest.leaf_count == leaves


def test_tg_finds_a_threshold():
    tree = TGTree(BIAS)
    for state, action in scenes(200):
        tree.learn_one(state, action, float(any(f[0] == "size" and f[2] > 3 for f in state)))
    assert "Cm > 3" in tree.to_prolog()
    assert tree.forest.leaf_count == 2


def test_a_classification_tree_keeps_its_labels_as_text(tmp_path):
    examples = list(scenes(200))
    labels = ["It's in" if in_something_round(state) else "Dehors é" for state, _ in examples]
    tree = ClassificationTree(BIAS).fit(examples, labels)
    assert tree.predict(examples) == labels
    assert tree.draw().splitlines()[:3] == [
        "judge(Shape1)",
        "└── inside(Shape1, Shape2) ?",
        "    ├── yes: round(Shape2) ?",
    ]
    goal = "prediction(judge(a), Label), atom_length(Label, Answer)"
    answers = swipl(tmp_path, tree.to_prolog(), [(state, goal) for state, _ in examples])
    assert answers == [str(len(label)) for label in labels]


def test_a_regression_tree_gives_the_means_and_ignores_noise():
    examples, random = list(scenes(400)), np.random.default_rng(0)
    rounds = np.array([("round", "a") in state for state, _ in examples])
    targets = 3 * rounds + random.normal(size=400)
    tree = RegressionTree(BIAS, significance=0.001).fit(examples, targets)
    means = np.where(rounds, targets[rounds].mean(), targets[~rounds].mean())
    assert tree.predict(examples) == pytest.approx(means)


def test_bad_targets_are_refused():
    (example,) = scenes(1)
    with pytest.raises(RelRLError, match="target"):
        TGTree(BIAS).learn_one(*example, float("nan"))
    with pytest.raises(RelRLError, match="one target for each"):
        RegressionTree(BIAS).fit([example], [1, 2])
