"""Measures and probes for UTreeAgent."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter
from utree_lamps import Lamps

from relrl_logic import Bias, UTreeAgent
from relrl_logic.agents.utree import effective_sample_size
from relrl_logic.agents.utree.autocorrelation import thinned
from relrl_logic.worlds import DeicticBlocks
from relrl_logic.worlds.deictic import EPISODE_STEPS

# One who sees everything needs 6 steps, or 5 from the one start in five with red in focus.
FEWEST_STEPS = 6 - 1 / 5
BEST_RETURN = 10 - 0.1 * (FEWEST_STEPS - 1)


def recent_returns(agent, run, window=5000):
    """The training episodes of the last steps, less one that the end of the budget cut short."""
    log = list(run.log)
    if len(log) > 1 and not log[-1][2] and log[-1][0] < EPISODE_STEPS:
        log.pop()
    steps, returns, _ = np.array(log[::-1], float).T
    recent = np.cumsum(steps) - steps < window
    return {
        "share_of_optimum": returns[recent].mean() / BEST_RETURN,
        "reward_per_step": returns[recent].sum() / steps[recent].sum(),
    }


def false_splits(seed, persistence, steps=2000, preset="default"):
    bias = Bias.from_file(Path(__file__).parent / "biases" / "lamps.pl")
    agent, sizes = UTreeAgent(bias, seed=seed, preset=preset), []
    world = Lamps(length=40, persistence=persistence)
    agent.learn(world, steps=steps, callback=lambda _: sizes.append(agent.leaf_count))
    return {"never_split": float(max(sizes) == 1), "final_leaves": sizes[-1]}


def obsolete_tests(agent, run):
    """Tests in the tree on anything but the lamp that tells now."""
    wanted = (("lit", f"lamp{run.parameters['telling']}"),)
    tests = [node.test for tree in agent.trees()[0] for node, _ in tree.nodes() if node.test]
    return {"obsolete_tests": sum(test.literals != wanted for test in tests)}


def effective_shares(seed, steps=2000, randomisations=10_000):
    """Effective over actual sample size on a random walk, whose targets are discounted returns."""
    world, random = DeicticBlocks(), np.random.default_rng(seed)
    state, _ = world.reset(seed=seed)
    states, actions, rewards, episodes = [], [], [], [0]
    for _ in range(steps):
        states.append(state)
        actions.append(world.actions()[random.integers(len(world.actions()))])
        state, reward, terminated, truncated, _ = world.step(actions[-1])
        rewards.append(reward)
        episodes.append(episodes[-1] + (terminated or truncated))
        if terminated or truncated:
            state, _ = world.reset()
    episodes = np.array(episodes[:-1])
    parts = np.split(np.array(rewards), np.flatnonzero(np.diff(episodes)) + 1)
    targets = np.concatenate([lfilter([1], [1, -0.9], part[::-1])[::-1] for part in parts])
    distinctions = {
        "object": [("object", "marker", "marker") in state for state in states],
        "relation": [("relation", "link", "at", "marker", "this") in state for state in states],
        "action": [action[0] == "move_focus" for action in actions],
    }
    numbers, found = np.arange(steps), []
    for kind, outcomes in distinctions.items():
        holds = np.array(outcomes)
        samples = {
            "all": numbers,
            "without_15th": numbers[numbers % 15 != 14],
            "without_10th": numbers[numbers % 10 != 9],
            "auto": thinned(targets, holds, 0 * numbers, episodes, random),
        }
        shares = {
            f"share_{name}": effective_sample_size(
                targets[kept], holds[kept], randomisations=randomisations, seed=seed
            )
            / len(kept)
            for name, kept in samples.items()
        }
        found.append({"kind": kind, **shares})
    return found
