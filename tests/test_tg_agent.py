import numpy as np
import pytest
from agent_checks import AgentChecks
from model_support import Scripted
from scipy import special

from relrl_logic import Bias, TGAgent, evaluate
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.worlds import BlocksWorld


class TestTGAgent(AgentChecks):
    agent_class = TGAgent
    episodes = 80


def test_q_alone_learns_to_unstack(blocks_bias):
    world = BlocksWorld(4, "unstack")
    agent = TGAgent(blocks_bias, seed=0, p_tree=False).learn(world, episodes=150)
    assert evaluate(agent, world, episodes=30, seed=1).optimal_rate >= 0.9
    assert agent.p is None
    assert agent.draw() == agent.draw(values=True)


def test_the_p_tree_is_smaller_than_the_q_tree_and_carries_over(blocks_bias):
    agent = TGAgent(blocks_bias, seed=0).learn(BlocksWorld((3, 4, 5), "stack"), episodes=100)
    assert agent.leaf_count < agent.q.leaf_count
    assert evaluate(agent, BlocksWorld(10, "stack", extra_steps=0), episodes=10).optimal_rate == 1
    assert "q_value" not in agent.to_prolog(values=False)


def test_a_reward_passes_back_along_its_episode():
    def rule(state, action, _):
        return {("at", action[0])}, int(action == ("third",)), action == ("third",)

    order = {"start": "first", "first": "second", "second": "third", "third": "first"}
    world = Scripted(lambda _: {("at", "start")}, lambda s: [(order[min(s)[1]],)], rule)
    bias = Bias.from_text("state(at(place)). action(first). action(second). action(third).")
    agent = TGAgent(bias, gamma=0.5).learn(world, episodes=1)
    assert [tree.root.value for tree in agent.q.trees.values()] == [0.25, 0.5, 1]


def test_the_best_action_may_be_an_exclusive_or_of_state_and_action():
    def rule(state, action, _):
        return state, (1 + bool(state)) * (bool(state) == (action[1] == "left")), True

    turns = [("go", "left"), ("go", "right")]
    world = Scripted(lambda random: [("lit",)][: int(random.random() < 0.5)], lambda _: turns, rule)
    bias = Bias.from_text("state(lit). action(go(side)). rmode(lit). rmode(+X = left).")
    agent = TGAgent(bias, min_samples=10).learn(world, episodes=200)
    assert [agent.act(state, turns) for state in ({("lit",)}, set())] == turns


def test_boltzmann_draws_from_the_softmax():
    values, random = np.array([1000.0, 1000.5, 999.0]), np.random.default_rng(0)
    draws = [boltzmann(values, 0.5, random) for _ in range(5000)]
    assert np.bincount(draws) / 5000 == pytest.approx(special.softmax(values / 0.5), abs=0.02)
