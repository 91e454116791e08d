"""The score at the end of training, the diagnosis that follows from it, and `validate=`."""

import logging

import pytest
import zoo

import relrl_logic
from relrl_logic import Bias, FittedAgent, Policy, evaluate
from relrl_logic.evaluation.runs import Run
from relrl_logic.training.trials import Endings, scored
from relrl_logic.worlds import BlocksWorld


def run(outcome, total_reward, success=None):
    ended = outcome in ("success", "failure", "ended")
    return Run(0, outcome, 5, total_reward, success, ended, not ended, None, None, None, (), {}, 5)


WON, LOST, STUCK = run("success", 1, True), run("failure", 0, False), run("loop", 0, False)


@pytest.mark.parametrize(
    ("runs", "endings", "chance", "fault"),
    [
        ([WON] * 9, Endings(), False, None),
        ([WON] * 8 + [STUCK], Endings(), True, "fails in 1 of 9 trial episodes, and loops in 1"),
        ([WON, LOST], Endings(), False, "fails in 1 of 2"),
        ([WON, LOST], Endings(), True, None),
        ([LOST], Endings(), True, "never reaches the goal"),
        ([run("loop", -200)], Endings(9, -90, -13), False, "never reaches the goal"),
        ([run("loop", -200)], Endings(), False, "no episode has ended"),
        ([run("ended", -100)], Endings(9, -60, -13), False, "worse than exploring"),
        ([run("cut_off", 500)], Endings(9, 40, 90), False, None),
        ([run("loop", 500)], Endings(), True, None),
        ([run("loop", 0)], Endings(9, -1, -1), False, None),
    ],
)
def test_what_counts_as_a_fault(runs, endings, chance, fault):
    found = scored(runs, endings, chance=chance).fault
    assert found is None if fault is None else fault in found


def test_training_ends_with_a_score_and_logs_its_stages(blocks_bias, caplog):
    with caplog.at_level(logging.INFO, "relrl_logic"):
        agent = FittedAgent(blocks_bias).learn(BlocksWorld(4, "unstack"), 20)
    assert (agent.score.episodes, agent.score.failures, agent.diagnosis()) == (50, 0, None)
    assert "success rate 100.0%" in str(agent.score)
    assert all(stage in caplog.text for stage in ("labelling", "chose 1 rules", "trial: success"))


def test_a_policy_that_loops_is_reported_and_that_is_saved(tmp_path):
    world = zoo.Corridor()
    keep = Policy.from_text(":- dynamic at/1. best_action(_, wait) :- at(c0).")
    agent = FittedAgent(Bias.from_text(world.bias), keep=keep).learn(world, 20, max_steps=20)
    agent.save(tmp_path / "agent.relrl")
    loaded = relrl_logic.load(tmp_path / "agent.relrl")
    assert 0 < loaded.score.failures < 25
    assert f"loops in {loaded.score.failures}" in loaded.diagnosis()
    assert "% Beware: the policy fails" in loaded.to_prolog()


class Counted(BlocksWorld):
    taken = 0

    def step(self, action):
        self.taken += 1
        return super().step(action)


def test_validation_teaches_what_the_small_world_cannot(blocks_bias):
    def trained(*calls, **options):
        agent = FittedAgent(blocks_bias, seed=102)
        for episodes in calls:
            agent.learn(BlocksWorld(3), episodes, **options)
        return agent

    alone, larger = trained(60), Counted(6)
    validated = trained(60, validate=larger)
    assert evaluate(alone, BlocksWorld(6), 30).success_rate < 0.9
    assert evaluate(validated, BlocksWorld(6), 30).success_rate == 1
    assert validated.validation.failures == 0
    assert validated.progress.episodes == 60
    assert 60 < validated.progress.steps - larger.taken < 1000
    assert trained(30, 30, validate=larger).rule_texts() == validated.rule_texts()
