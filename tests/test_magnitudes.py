"""Rewards and targets that are large and close together, tiny, or not finite."""

import math

import numpy as np
import pytest
from model_support import Scripted, argument

from relrl_logic import Bias, LookaheadAgent, RelRLError, TGAgent, UTreeAgent, WorldModel
from relrl_logic.trees import RegressionTree, TGTree

BIAS = """
state(lamp(colour)). state(stage(number)). action(press(colour)). action(wait).
rmode(lamp(+C)). rmode(lamp(#)). rmode(stage(#)).
"""
PRESSES = [("press", "red"), ("press", "green")]
RED = frozenset({("lamp", "red")})
PAIRS = [(1e6, 1e6 + 1), (-1e12 - 1, -1e12), (0, 1e-15)]


def lamps(low, high, kind):
    """Pressing the lamp's colour pays more: at once, for ever, or two steps later."""

    def start(random):
        return {("lamp", ["red", "green"][random.integers(2)])}

    def rule(state, action, random):
        colour = argument(state, "lamp")
        if kind != "later":
            reward = -1e7 if action == ("wait",) else high if action[1] == colour else low
            return start(random), reward, kind != "for ever"
        if action != ("wait",):
            return {("lamp", "won" if action[1] == colour else "lost"), ("stage", 1)}, 0, False
        if ("stage", 1) in state:
            return {("lamp", colour), ("stage", 2)}, 0, False
        return state, high if colour == "won" else low, True

    def offer(state):
        return [("wait",)] if len(state) > 1 else PRESSES + [("wait",)] * (kind == "with a pit")

    return Scripted(start, offer, rule)


@pytest.mark.parametrize(
    ("low", "high", "kind"),
    [
        *((*pair, "at once") for pair in PAIRS),
        (1e6, 1e6 + 1, "for ever"),
        (100, 101, "later"),
        (0, 1, "with a pit"),
    ],
)
@pytest.mark.parametrize(
    ("cls", "options", "steps"),
    [(UTreeAgent, {"history": 0, "warmup": 100}, 400), (TGAgent, {}, 1200)],
)
def test_agents_choose_the_better_reward(cls, options, steps, low, high, kind):
    agent = cls(Bias.from_text(BIAS), **options)
    steps = steps if kind in ("for ever", "later") else 300
    agent.learn(lamps(low, high, kind), steps=steps, max_steps=20)
    assert [agent.act({("lamp", action[1])}, PRESSES) for action in PRESSES] == PRESSES


@pytest.mark.parametrize(("low", "high"), PAIRS)
def test_the_search_chooses_the_better_reward(low, high):
    agent = LookaheadAgent(Bias.from_text(BIAS)).learn(lamps(low, high, "at once"), steps=60)
    values = agent.action_values(RED, PRESSES, depth=1)
    assert (values[PRESSES[0]] - values[PRESSES[1]]) / (high - low) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("low", "high"), PAIRS)
def test_trees_and_models_give_back_their_targets(low, high):
    bias, examples = Bias.from_text(BIAS), [(RED, action) for action in PRESSES]
    assert RegressionTree(bias).fit(examples * 9, [high, low] * 9).predict(examples) == [high, low]
    online = TGTree(bias, min_samples=10)
    for example, target in zip(examples * 9, [high, low] * 9, strict=True):
        online.learn_one(*example, target)
    assert online.predict(examples) == [high, low]
    log = [(RED, PRESSES[0], high, RED, True), (RED, PRESSES[1], low, RED, True)] * 30
    for refit in (True, False):
        model = WorldModel(bias, refit=refit).fit(log)
        assert [model.reward(*example, RED) for example in examples] == [high, low]


def test_one_far_target_does_not_hide_the_others():
    bias = Bias.from_text(BIAS)
    states = [frozenset({("stage", number)}) for number in range(10)] * 10
    targets = [*range(9), -1e9] * 10
    examples = [(state, ("wait",)) for state in states]
    assert RegressionTree(bias, significance=1).fit(examples, targets).predict(examples) == targets
    model = WorldModel(bias).fit(
        (state, ("wait",), target, state) for state, target in zip(states, targets, strict=True)
    )
    assert [model.reward(state, ("wait",), state) for state in states[:10]] == targets[:10]


def test_a_drawing_tells_close_values_apart():
    examples = [(RED, action) for action in PRESSES] * 9
    drawing = RegressionTree(Bias.from_text(BIAS)).fit(examples, [1e6 + 1, 1e6] * 9).draw()
    assert "yes: 1000001 " in drawing
    assert "no: 1000000 " in drawing


@pytest.mark.parametrize("value", [math.inf, math.nan, 10**5000], ids=["inf", "nan", "huge"])
def test_numbers_out_of_range_are_refused_by_name(value, blocks_bias):
    for cls, names in [
        (TGAgent, ["temperature", "memory", "gamma", "seed"]),
        (UTreeAgent, ["warmup", "k", "thinning"]),
        (LookaheadAgent, ["width", "temperature", "refit"]),
    ]:
        for name in names:
            with pytest.raises(RelRLError, match=f"^{name} "):
                cls(blocks_bias, **{name: value})
    tree = TGTree(Bias.from_text(BIAS))
    with pytest.raises(RelRLError, match="the target"):
        tree.learn_one(RED, ("wait",), value)
    if value != math.inf:
        with pytest.raises(RelRLError, match=r"malformed atom \('stage'"):
            tree.learn_one({("stage", value)}, ("wait",), 0)


def test_numpy_numbers_and_long_seeds_are_options(blocks_bias):
    agent = LookaheadAgent(blocks_bias, seed=2**128, depth=np.int8(3), gamma=np.float32(0.5))
    assert repr([agent.options[name] for name in ("depth", "gamma")]) == "[3, 0.5]"


def test_the_papers_lookahead_outgrows_an_offset():
    agent = LookaheadAgent(Bias.from_text(BIAS), preset="paper")
    agent.learn(lamps(1e6, 1e6 + 1, "for ever"), steps=500, max_steps=20)
    assert [agent.act({("lamp", action[1])}, PRESSES) for action in PRESSES] == PRESSES
