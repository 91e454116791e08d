"""Learning from logs and demonstrations, and the files that hold them."""

import json
import runpy

import pytest
import zoo
from agent_checks import wander
from support import ROOT, choice_query, swipl

import relrl_logic
from relrl_logic import (
    Bias,
    FittedAgent,
    Policy,
    RelRLError,
    evaluate,
    read_choices,
    read_log,
    write_log,
)
from relrl_logic.worlds import BlocksWorld

steps_of = runpy.run_path(str(ROOT / "benchmarks/teaching.py"))["steps_of"]

LAMPS = "state(lit(lamp)). state(at(n)). action(press(lamp)). rmode(lit(+X))."
PRESSES = [("press", "a"), ("press", "b")]


def lit(*lamps):
    return frozenset(("lit", lamp) for lamp in lamps)


def one_press(action, reward):
    return lit("b"), ("press", action), reward, lit(), True, PRESSES


def six_fields(steps):
    return [(s.state, s.action, s.reward, s.next_state, s.terminated, s.actions) for s in steps]


def optimal_rate(agent):
    return evaluate(agent, BlocksWorld(15), 10, max_steps=15).optimal_rate


def test_a_log_of_random_play_gives_an_optimal_policy(blocks_bias):
    agent = FittedAgent(blocks_bias).fit(six_fields(steps_of("random", 100, seed=100)))
    assert (optimal_rate(agent), agent.diagnosis(), agent.score) == (1, None, None)
    assert f"from {agent.progress.steps:,} logged steps." in agent.to_prolog()


@pytest.mark.parametrize("teacher", ["any optimal", "first optimal"])
def test_demonstrations_give_an_optimal_policy_that_learning_keeps(teacher, blocks_bias):
    choices = [(s.state, s.actions, s.action) for s in steps_of(teacher, 40, seed=100)]
    agent = FittedAgent(blocks_bias).imitate(choices)
    assert (optimal_rate(agent), agent.diagnosis()) == (1, None)
    taught = agent.rule_texts()
    assert agent.learn(BlocksWorld((3, 4, 5)), episodes=3).rule_texts() == taught


@pytest.mark.parametrize("seed", [109, 111])
def test_a_teacher_with_many_good_actions_gives_rules_that_carry_over(seed, blocks_bias):
    """In 109, `on` fits as well as `above`. In 111, only wide rules describe the teacher."""
    agent = FittedAgent(blocks_bias).imitate(steps_of("any optimal", 20, seed))
    assert evaluate(agent, BlocksWorld(12), 20, seed, max_steps=14).optimal_rate == 1


def test_rewards_overrule_a_bad_teacher():
    world = zoo.Lights()
    bad = [
        (state, offer, action)
        for seed in range(10)
        for state, offer in wander(world, seed, steps=1)
        for action in offer
        if not world.is_best(action)
    ]
    agent = FittedAgent(Bias.from_text(world.bias)).imitate(bad)
    assert zoo.share_of_best_choices(agent, zoo.Lights((6,))) < 0.7
    assert zoo.share_of_best_choices(agent.learn(world, 60), zoo.Lights((6,))) == 1


def test_a_taught_agent_is_saved_whole(blocks_bias, tmp_path):
    agent = FittedAgent(blocks_bias).fit(steps_of("random", 3, seed=100))
    agent.imitate(steps_of("to the floor", 3, seed=100)).save(tmp_path / "agent.relrl")
    loaded = relrl_logic.load(tmp_path / "agent.relrl")
    assert loaded.diagnosis() == agent.diagnosis()
    first, second = (each.learn(BlocksWorld(3), 3).to_prolog() for each in (agent, loaded))
    assert first == second


def test_a_next_state_may_be_shown_only_under_other_names():
    late = lit("a") | {("at", 1)}, ("press", "a"), 1, lit(), True, PRESSES
    right = lit("b"), ("press", "b"), 0, lit("b") | {("at", 1)}, False, PRESSES
    agent = FittedAgent(Bias.from_text(LAMPS)).fit([late, right, one_press("a", 0)] * 2)
    assert agent.progress.steps == 6
    assert agent.act(lit("b"), PRESSES) == ("press", "b")


def test_a_truncated_episode_is_not_taken_for_one_that_ended():
    cut = lit("b"), ("press", "a"), -1, frozenset({("at", 7)}), False, PRESSES
    log = [one_press("a", -9), one_press("b", -5)] * 2 + [cut] * 20
    assert FittedAgent(Bias.from_text(LAMPS)).fit(log).act(lit("b"), PRESSES) == ("press", "b")


@pytest.mark.parametrize(
    ("teacher", "episodes", "said"),
    [("random", 15, "the log covers too little"), ("to the floor", 3, "cover too little")],
)
def test_too_little_is_called_that(teacher, episodes, said, blocks_bias):
    agent, steps = FittedAgent(blocks_bias), steps_of(teacher, episodes, seed=100)
    (agent.fit if teacher == "random" else agent.imitate)(steps)
    assert said in agent.diagnosis()
    assert "longer" not in agent.diagnosis()


def test_a_log_without_reward_is_called_that():
    agent = FittedAgent(Bias.from_text(LAMPS)).fit([one_press("a", 0), one_press("b", 0)])
    assert "covers too little: the reward is 0 in all 2 steps" in agent.diagnosis()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (one_press("a", 0)[:4], "transition 1: .*what else was on offer"),
        (one_press("a", float("nan")), "transition 1: a reward"),
        (one_press("c", 0), r"press\(c\) is not among"),
        ((*one_press("a", 0)[:5], [("press", "a"), ("fly",)]), "undeclared action fly"),
        (({("lit", None)}, *one_press("a", 0)[1:]), "malformed atom"),
    ],
)
def test_nothing_is_learned_from_half_a_log(bad, message):
    agent = FittedAgent(Bias.from_text(LAMPS))
    before = agent.to_json()
    with pytest.raises(RelRLError, match=message):
        agent.fit([one_press("b", 1), bad])
    assert agent.to_json() == before


def test_a_file_holds_what_was_written_however_it_is_saved(tmp_path):
    state = frozenset({("café", "it's\u2028été", 1, 2.5, ("f", "x")), ("dry",)})
    record = state, ("go", "é"), -0.5, lit(), False, [("go", "é"), ("wait",)], [("wait",)]
    path = tmp_path / "my log.jsonl"
    write_log(path, [record, one_press("a", 1)])
    assert read_log(path) == [record, (*one_press("a", 1), None)]
    path.write_text(path.read_text("utf-8") + "\n", encoding="utf-8-sig", newline="\r\n")
    assert read_choices(path)[0] == (state, record[5], record[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reward": None}, '"reward" is missing'),
        ({"reward": "1"}, "a reward must be a finite number"),
        ({"terminated": 0}, "terminated must be"),
        ({"state": ["lit(a)"]}, '"state" must be a list of atoms'),
        ({"state": [["lit", True]]}, "malformed atom"),
        ({"state": [["lit", {}]]}, "malformed atom"),
        ({"action": "press(a)"}, "malformed atom"),
        ({"actions": [["press", "a"], ["fly"]]}, "undeclared action fly"),
        ('{"state": [', "not JSON"),
        ("[1]", "each line must be one JSON object"),
        ("[" * 10**5, "a number is too long, or lists nest too deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named(change, message, tmp_path):
    write_log(path := tmp_path / "log.jsonl", [one_press("a", 1)])
    good = path.read_text()
    bad = change if isinstance(change, str) else json.dumps(json.loads(good) | change)
    path.write_text(f"{good}\n{bad}\n{good}")
    with pytest.raises(RelRLError, match=f"log.jsonl:3: {message}"):
        read_log(path, Bias.from_text(LAMPS))


CLEAR_A = """
best_action(Actions, move(X, floor)) :-
    member(move(X, floor), Actions), goal_on(A, _), above(X, A), !.
best_action([Action|_], Action).
"""


def test_kept_rules_come_first_and_the_rest_is_learned(blocks_bias, tmp_path):
    agent = FittedAgent(blocks_bias, keep=Policy.from_text(CLEAR_A), seed=100)
    agent.learn(BlocksWorld((3, 4, 5)), 100).save(tmp_path / "agent.relrl")
    loaded = relrl_logic.load(tmp_path / "agent.relrl")
    assert (optimal_rate(loaded), len(loaded.policy.rules)) == (1, 2)
    assert "above(X, A)" in loaded.rule_texts()[0]
    assert set(evaluate(loaded, BlocksWorld(15), 10).firings) == {0, 1, 2}
    walk = list(wander(BlocksWorld(9), 0, steps=12))
    expected = [str(offer.index(agent.act(state, offer))) for state, offer in walk]
    assert swipl(tmp_path, loaded.to_prolog(), [choice_query(*each) for each in walk]) == expected


def test_the_learned_rules_steer_clear_of_a_bad_kept_one():
    bias = Bias.from_text("state(at(place)). action(go(place)). rmode(+X = #).")
    keep = Policy.from_text(":- dynamic at/1. best_action(_, go(pit)) :- at(ledge).")
    roads = {"home": ["ledge", "lane"], "ledge": ["town", "pit"], "lane": ["town"]}
    pay = {("ledge", "town"): 2, ("lane", "town"): 1}

    def at(place):
        return frozenset({("at", place)})

    def offer(place):
        return [("go", there) for there in roads[place]]

    log = [
        (at(here), ("go", to), pay.get((here, to), 0), at(to), to not in roads, offer(here))
        for here in roads
        for to in roads[here]
    ]
    free, bound = (FittedAgent(bias, keep=rules).fit(log * 2) for rules in (None, keep))
    assert free.act(at("home"), offer("home")) == ("go", "ledge")
    assert bound.act(at("home"), offer("home")) == ("go", "lane")
