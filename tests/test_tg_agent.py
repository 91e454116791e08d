import numpy as np
import pytest
from agent_checks import AgentChecks
from scipy import special

from relrl_logic import TGAgent, evaluate
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.worlds import BlocksWorld


class TestTGAgent(AgentChecks):
    agent_class = TGAgent
    episodes = 80


def test_learns_to_unstack(blocks_bias):
    world = BlocksWorld(4, "unstack")
    agent = TGAgent(blocks_bias, seed=0).learn(world, episodes=300)
    assert evaluate(agent, world, episodes=50, seed=1).optimal_rate >= 0.9


def test_boltzmann_draws_from_the_softmax():
    values, random = np.array([1000.0, 1000.5, 999.0]), np.random.default_rng(0)
    draws = [boltzmann(values, 0.5, random) for _ in range(5000)]
    assert np.bincount(draws) / 5000 == pytest.approx(special.softmax(values / 0.5), abs=0.02)
