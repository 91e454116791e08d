"""What a report says of an agent: its moves, its states and its model."""

import re

import gymnasium
import pytest

from relrl_logic import Bias, FittedAgent, LookaheadAgent, Policy, TGAgent, UTreeAgent
from relrl_logic.experiments.report.episodes import replay
from relrl_logic.experiments.report.models import described_model
from relrl_logic.experiments.report.scenes import fact_rows, snapshot
from relrl_logic.trees.drawing import outline
from relrl_logic.worlds import BlocksWorld, GymWorld, Logistics, TMaze

KEPT = """\
% Rule 7
best_action(Actions, move(X, Y)) :- member(move(X, Y), Actions), goal_on(X, Y), !.
"""


def facts(rows):
    return {text: change for row in rows for text, change in row.facts}


def test_a_rule_has_one_number_in_the_program_the_drawing_and_the_explanation(blocks_bias):
    agent = FittedAgent(blocks_bias, keep=Policy.from_text(KEPT)).learn(BlocksWorld(3), episodes=15)
    rules, program = agent.rule_texts(), agent.to_prolog()
    assert len(rules) > 1
    assert re.findall(r"% Rule (\d+)", program) == [str(n + 1) for n in range(len(rules))]
    for number, rule in enumerate(rules, 1):
        assert re.search(rf"% Rule {number}\n(%.*\n)*{re.escape(rule)}", program)
        assert f"{number}. " + rule.replace("\n", "\n   ") in agent.draw()
    moves = replay(agent, BlocksWorld(4)).moves
    assert moves[-1].choice.fired == 0 < moves[0].choice.fired
    for move in moves:
        assert move.choice.clause == rules[move.choice.fired]
        assert move.choice.offers[0][0] == f"rule {move.choice.fired + 1}"


def test_a_trees_drawing_and_its_clauses_use_the_same_names(blocks_bias):
    counting = Bias.from_text(re.sub(r"rmode\(\(?(clear|on|above|higher).*", "", blocks_bias.text))
    agent = TGAgent(counting, min_samples=10, p_tree=False).learn(BlocksWorld((4, 5)), episodes=60)
    clauses = re.findall(r"^q_value\(move.*?\.$", agent.to_prolog(), re.DOTALL | re.MULTILINE)

    def paths(branch, above):
        if not branch.children:
            return [above]
        return paths(branch.children[0], [*above, branch.text]) + paths(branch.children[1], above)

    drawn = paths(outline(agent.trees()[0][0]).root, [])
    assert any("Number2" in test for path in drawn for test in path)
    for path, clause in zip(drawn, clauses, strict=True):
        numbers = [name for test in path for name in set(re.findall(r"Number\d*", test))]
        assert len(numbers) == len(set(numbers))
        if not any(" = " in test for test in path):
            for literal in clause.splitlines()[1:-1]:
                pattern = re.escape(literal.strip(" ,"))
                assert re.search(re.sub(r"\b_\b", r"\\w+", pattern), ", ".join(path))


def test_the_maze_keeps_what_is_seen_remembered_and_hidden_apart():
    agent = UTreeAgent(Bias.builtin("tmaze"), history=2).learn(TMaze(2, 0), steps=300)
    first, _, last = replay(agent, TMaze(2, 0)).moves
    side = last.choice.action[1]
    assert f"cue({side})" in facts(first.scene.seen)
    assert facts(last.scene.seen) == {"place(corridor)": "gone", "place(junction)": "new"}
    assert f"goal({side})" in facts(last.scene.hidden)
    assert any(f"cue({side})" in goal for goal in last.choice.memory)
    assert first.choice.memory == []


def test_a_model_without_a_policy_is_shown_and_not_called_nothing():
    world = Logistics(boxes=3, trucks=1, cities=3, time_limit=30)
    agent = LookaheadAgent(Bias.builtin("logistics")).learn(world, episodes=2)
    assert not agent.progress.highest_reward
    assert "A model of the world was learned, but no policy" in agent.to_prolog()
    move = {each.name: each for each in described_model(agent.model).actions}["move/2"]
    questions = [question for question, _ in move.trees]
    assert any(
        "truck_in_city(Truck1, City1) holds after move(Truck2, City2)" in q for q in questions
    )
    assert "Reward for move(Truck1, City1)" in questions
    assert "destination/2" in move.unchanged
    world = Logistics(boxes=3, trucks=1, cities=3, time_limit=1)
    for method in ("act", "plan"):
        offers = replay(agent, world, method).moves[0].choice.offers
        assert sum(len(actions) for _, actions in offers) == 9
        assert offers[-1][0].startswith("left out" if method == "act" else "not searched")


@pytest.mark.parametrize("mode", ["ansi", None])
def test_a_terminals_colours_become_emphasis(mode):
    world = GymWorld(gymnasium.make("FrozenLake-v1", render_mode=mode), lambda n: [("at", n)])
    sketch = snapshot(world, world.reset(seed=0)[0]).sketch
    assert [text for text, marked in sketch if marked] == (["S"] if mode else [])
    assert not any("\x1b" in text for text, _ in sketch)


def test_of_very_many_facts_those_that_changed_are_kept():
    before = frozenset(("cell", n) for n in range(500))
    (row,) = fact_rows(before - {("cell", 400)} | {("cell", 999)}, before)
    assert row.facts[-2:] == [("cell(400)", "gone"), ("cell(999)", "new")]
    assert len(row.facts) + row.more == 501
