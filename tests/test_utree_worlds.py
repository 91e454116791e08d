"""The deictic world, the coloured blocks, the T-maze, and attributed graphs."""

import itertools

import networkx as nx
import numpy as np
import pytest

from relrl_logic import RelRLError, UTreeAgent, evaluate
from relrl_logic.worlds import ColouredBlocks, DeicticBlocks, TMaze
from relrl_logic.worlds.graphs import from_networkx, graph_bias

PICK, PUT, MARK = ("pick_up",), ("put_down",), ("marker_to_focus", "marker")


def on(colour):
    return ("focus_on", colour)


def move(direction):
    return ("move_focus", direction)


def play(world, seed, actions):
    world.reset(seed=seed)
    return [world.step(action) for action in actions]


def seen(state, name):
    return next(fact[3] for fact in state if fact[0] == "attribute" and fact[2] == name)


@pytest.fixture(scope="module")
def deictic():
    return DeicticBlocks()


def aside(world, seed):
    """A direction in which the green block has a neighbouring stack."""
    return "left" if play(world, seed, [on("green"), move("left")])[1][1] == -0.1 else "right"


@pytest.mark.parametrize("seed", range(4))
def test_six_steps_uncover_and_lift_the_green_block(deictic, seed):
    plan = [on("red"), PICK, move(aside(deictic, seed)), PUT, on("green"), PICK]
    steps = play(deictic, seed, plan)
    assert " ".join(seen(step[0], "colour") for step in steps[:5]) == "red green table table green"
    assert " ".join(seen(step[0], "holding") for step in steps) == "no yes yes no no yes"
    assert [step[1:3] for step in steps] == [(-0.1, False)] * 5 + [(10, True)]
    state, _ = deictic.reset(seed=seed)
    assert deictic.optimal_steps() == (5 if seen(state, "colour") == "red" else 6)


@pytest.mark.parametrize(
    "actions",
    [
        [on("green"), PICK],
        [on("table"), PICK],
        [on("red"), PUT],
        [on("red"), move("up")],
        [on("table"), move("down")],
        [on("red"), on("blue")],
        [on("red"), PICK, PICK],
        [on("red"), PICK, on("red")],
        [on("red"), PICK, move("down"), PUT, on("green"), PICK],
        [move("left")] * 3,
    ],
)
def test_an_invalid_action_costs_more_and_changes_nothing(deictic, actions):
    before, after = play(deictic, 0, actions)[-2:]
    assert after[:3] == (before[0], -0.2, False)


def test_the_marker_is_seen_only_beside_the_focus(deictic):
    actions = [on("red"), MARK, move("down"), move("down"), ("focus_to_marker", "marker")]
    steps = play(deictic, 0, actions)[1:]
    assert [[fact[2:] for fact in step[0] if fact[0] == "relation"] for step in steps] == [
        [("at", "marker", "this")],
        [("on", "marker", "this")],
        [],
        [("at", "marker", "this")],
    ]


def test_focus_on_picks_at_random_and_episodes_are_cut_off(deictic):
    steps = play(deictic, 0, [on("table"), move("up")] * 100)
    assert 20 < sum(seen(step[0], "colour") == "green" for step in steps) < 50
    assert [step[3] for step in steps] == [False] * 199 + [True]


def test_distractors_can_be_moved():
    steps = play(DeicticBlocks(distractors=1), 0, [on("blue"), PICK])
    assert (seen(steps[0][0], "colour"), seen(steps[1][0], "holding")) == ("blue", "yes")


def test_coloured_blocks_pay_for_the_shortest_solutions_found_by_brute_force():
    world, plain = ColouredBlocks(cut_short=False), ColouredBlocks("goal")
    starts = {world.reset(seed=seed)[0]: seed for seed in range(80)}
    assert len(starts) == 10
    for seed in starts.values():
        plans, solved = [[]], []
        while not solved:
            longer = []
            for plan in plans:
                play(world, seed, plan)
                longer += [[*plan, action] for action in world.actions()]
            plans = longer
            solved = [plan for plan in plans if play(world, seed, plan)[-1][2]]
        assert {play(world, seed, plan)[-1][1] for plan in solved} == {1}
        world.reset(seed=seed)
        assert world.optimal_steps() == len(solved[0])
    flat = next(
        seed for seed in starts.values() if play(world, seed, []) or len(world.actions()) == 6
    )
    detour = [("move", "blue", "red"), ("move", "blue", "table"), ("move", "green", "red")]
    assert [play(each, flat, detour)[-1][1:3] for each in (world, plain)] == [(0, True), (1, True)]
    _, reward, terminated, _, info = play(ColouredBlocks(), flat, detour[:1])[0]
    assert (reward, terminated, info) == (0, True, {"is_success": False})


def test_the_maze_shows_its_cue_once_and_pays_for_that_arm():
    world, cues = TMaze(4, distractors=2), set()
    for seed, turn in itertools.product(range(6), ["left", "right"]):
        (cue,) = (fact[1] for fact in world.reset(seed=seed)[0] if fact[0] == "cue")
        assert world.optimal_steps() == 5
        steps = play(world, seed, [("go", "forward")] * 4 + [("go", turn)])
        assert all(sorted(f[0] for f in step[0]) == ["lamp", "lamp", "place"] for step in steps)
        assert [step[1] for step in steps] == [0, 0, 0, 0, 1 if turn == cue else -1]
        cues.add(cue)
    assert cues == {"left", "right"}


def test_a_wall_stops_the_agent():
    steps = play(
        TMaze(1, 0, moves="all"), 0, [("go", "left"), ("go", "forward"), ("go", "forward")]
    )
    assert [("place", "junction") in step[0] for step in steps] == [False, True, True]
    assert not any(step[2] for step in steps)


def test_a_graph_becomes_facts():
    graph = nx.DiGraph()
    graph.add_node("A", type="box", weight=np.float32(2.5), open=True, note=None)
    graph.add_node((0, 1), type="cell")
    graph.add_edge("A", (0, 1), type="in", since=3)
    cell, edge = ("[]", 0, 1), ("edge", "A", ("[]", 0, 1))
    assert from_networkx(graph, focus="A") == {
        ("focus", "A"),
        ("object", "A", "box"),
        ("object", cell, "cell"),
        ("attribute", "A", "weight", 2.5),
        ("attribute", "A", "open", "true"),
        ("relation", edge, "in", "A", cell),
        ("attribute", edge, "since", 3),
    }


def test_undirected_edges_hold_both_ways_and_parallel_ones_stay_apart():
    graph = nx.MultiGraph()
    graph.add_nodes_from("ba", kind="town")
    graph.add_edges_from([("b", "a"), ("b", "a")], kind="road")
    assert {fact for fact in from_networkx(graph, type_key="kind") if fact[0] == "relation"} == {
        ("relation", ("edge", "a", "b", key), "road", *ends)
        for key in (0, 1)
        for ends in ("ab", "ba")
    }


@pytest.mark.parametrize(
    ("data", "focus", "message"),
    [({}, None, "no type"), ({"type": "t", "x": {}}, None, "dict"), ({"type": "t"}, 2, "focus")],
)
def test_a_bad_graph_is_refused(data, focus, message):
    graph = nx.Graph()
    graph.add_node(1, **data)
    with pytest.raises(RelRLError, match=message):
        from_networkx(graph, focus=focus)


class Bridge:
    """Cross if the edge out of the focus is strong enough."""

    def reset(self, seed=None):
        random, graph = np.random.default_rng(seed), nx.DiGraph()
        here, there, elsewhere = random.permutation(3).tolist()
        graph.add_nodes_from(range(3), type="bank")
        self.strength = int(random.integers(4))
        graph.add_edge(here, there, type="bridge", strength=self.strength)
        graph.add_edge(there, elsewhere, type="bridge", strength=int(random.integers(4)))
        return from_networkx(graph, focus=here), {}

    def actions(self):
        return [("cross",), ("stay",)]

    def step(self, action):
        return frozenset(), float((action == ("cross",)) == (self.strength > 1)), True, False, {}


def test_the_graph_bias_reaches_an_attribute_of_a_relation_of_the_focus():
    agent = UTreeAgent(graph_bias([("cross",), ("stay",)], static=[0]), history=0)
    assert evaluate(agent.learn(Bridge(), steps=300), Bridge(), episodes=40).mean_return == 1
    assert "attribute(Relation1, strength, Value), number(Value), Value > 1" in agent.draw()
