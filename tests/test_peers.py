"""The baselines that the speed comparison rests on. PPO itself is not needed here."""

import runpy

import pytest
from support import ROOT, swipl

from relrl_logic import evaluate
from relrl_logic.logic.terms import atom_text
from relrl_logic.worlds import BlocksWorld

ppo = runpy.run_path(str(ROOT / "benchmarks" / "peers_ppo.py"))
TabularQ = runpy.run_path(str(ROOT / "benchmarks" / "peers_tabular.py"))["TabularQ"]


def test_tabular_q_finds_the_true_values():
    world, agent = BlocksWorld(3, pair=("a", "b")), TabularQ(None, seed=0)
    agent.learn(world, steps=2000, callback=lambda report: None)
    assert evaluate(agent, world, 30).optimal_rate == 1
    for seed in range(10):
        state, _ = world.reset(seed=seed)
        assert max(agent.q[state].values()) == pytest.approx(0.9 ** (world.optimal_steps() - 1))


def test_ppo_is_given_what_the_bias_derives(tmp_path, blocks_bias):
    rules = [line for line in blocks_bias.text.splitlines() if not line.startswith("rmode")]
    program = "\n".join(
        [
            ":- dynamic on/2, clear/1, goal_on/2.",
            ":- style_check(-singleton).",
            ":- discontiguous type/1.",
            *rules,
        ]
    )
    goal = (
        "findall(F, ((on(X, _), (on(Y, _) ; Y = floor), "
        "member(F, [above(X, Y), higher(X, Y), height(X, _), blocks_above(X, _), towers(_)])), "
        "call(F)), All), sort(All, Sorted), Answer = Sorted"
    )
    states = [BlocksWorld(5).reset(seed=seed)[0] for seed in range(5)]
    answers = swipl(tmp_path, program, [(state, goal) for state in states])
    for state, answer in zip(states, answers, strict=True):
        derived = {f"{fact})" for fact in answer[1:-2].split("),")}
        assert set(map(atom_text, ppo["background_relations"](state))) == derived
        vector = ppo["VectorBlocks"](5, True, 0).vector(state)
        assert vector.sum() == len(state) + len(derived)
