import itertools

import numpy as np
import pytest
import zoo
from agent_checks import AgentChecks, wander
from hypothesis import given
from hypothesis import strategies as st
from support import choice_query, swipl

from relrl_logic import Bias, FittedAgent, RelRLError, RelRLWarning, TGAgent, evaluate
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.worlds import BlocksWorld


class TestFittedAgent(AgentChecks):
    agent_class = FittedAgent


@pytest.mark.parametrize(("goal", "episodes"), [("stack", 60), ("unstack", 60), ("on", 200)])
def test_a_short_policy_carries_over_to_a_large_world(goal, episodes, blocks_bias, tmp_path):
    agent = FittedAgent(blocks_bias, seed=20).learn(BlocksWorld((3, 4, 5), goal), episodes)
    assert agent.leaf_count <= 4
    assert evaluate(agent, BlocksWorld(25, goal), episodes=10).optimal_rate == 1

    # With this many moves on offer, `act` shortlists them by their arguments.
    crowded = BlocksWorld(20, goal, moves="all")
    offers = [(crowded.reset(seed=seed)[0], crowded.actions()) for seed in range(6)]
    expected = [str(offer.index(agent.act(state, offer))) for state, offer in offers]
    assert swipl(tmp_path, agent.to_prolog(), [choice_query(*each) for each in offers]) == expected


class DearRepairs(zoo.Machines):
    """At the usual price, repairing a running machine is so nearly worth it that noise decides."""

    def apply(self, name, machine=None):
        reward, done = super().apply(name, machine)
        return reward - 0.5 * (name == "repair"), done


@pytest.mark.parametrize(
    ("small", "large", "episodes"),
    [
        (zoo.Corridor(), zoo.Corridor((20,)), 60),
        (zoo.Corridor(slip=0.2), zoo.Corridor((20,)), 150),
        (zoo.Fruit(), zoo.Fruit((2, 9)), 300),
        (zoo.Parcels(), zoo.Parcels(), 200),
        (zoo.Auction(), zoo.Auction((10,)), 200),
        (DearRepairs(), DearRepairs((3, 10)), 15),
        (zoo.Bridges(), zoo.Bridges((6,)), 150),
        (zoo.Lights(failure=0.3), zoo.Lights((12,)), 80),
    ],
    ids=lambda value: type(value).__name__,
)
def test_copes_with_other_kinds_of_world(small, large, episodes):
    agent = FittedAgent(Bias.from_text(small.bias), seed=20).learn(small, episodes)
    assert zoo.share_of_best_choices(agent, large, episodes=40) >= 0.95


@pytest.mark.parametrize(
    ("options", "episodes", "least"),
    [({"is_slippery": True}, 500, 0.6), ({"is_slippery": False, "map_name": "8x8"}, 300, 1)],
)
def test_takes_as_many_rules_as_a_world_needs(options, episodes, least):
    agent = FittedAgent(Bias.from_text(zoo.Lake.bias), seed=20).learn(zoo.Lake(**options), episodes)
    assert evaluate(agent, zoo.Lake(**options), episodes=50).mean_return >= least


def test_acting_in_a_large_world_does_not_depend_on_earlier_states(blocks_bias, tmp_path):
    agent = FittedAgent(blocks_bias).learn(BlocksWorld(4, "stack"), 20)
    walks = [*wander(BlocksWorld(70, "stack"), 1), *wander(BlocksWorld(80, "on"), 2)]
    expected = [str(offer.index(agent.act(state, offer))) for state, offer in walks]
    assert swipl(tmp_path, agent.to_prolog(), [choice_query(*each) for each in walks]) == expected


def test_q_values_are_the_discounted_returns(tmp_path):
    world = zoo.Corridor((4,))
    bias = Bias.from_text(world.bias + "rmode((next(+X, Z), next(Z, +Y))). rmode(next(-X, +Y)).")
    agent = FittedAgent(bias, gamma=0.5).learn(world, 60)
    world.size, world.at, world.exit = 4, 1, 2
    queries = [(world.facts(), f"q_value({name}, Answer)") for name in ("right", "wait")]
    assert list(map(float, swipl(tmp_path, agent.to_prolog(), queries))) == [-1, -1.5]


def test_the_program_reads_as_a_person_would_write_it(blocks_bias):
    agent = FittedAgent(blocks_bias).learn(BlocksWorld(4, "unstack"), 30)
    program = agent.to_prolog(values=False)
    assert "best_action(Actions, move(Block, floor)) :-\n" in program
    assert "% 3 situations\n" in program
    assert "above" not in program


def test_says_when_no_test_separates_the_values():
    agent = FittedAgent(Bias.from_text("state(on(b, b)). state(clear(b)). action(move(b, b))."))
    agent.learn(BlocksWorld(3, "stack"), 20)
    assert "no test separates the values" in agent.diagnosis()
    assert "Nothing was learned" in agent.to_prolog()


class Ladder(zoo.Lights):
    """Only a curriculum reaches the larger tasks: chance alone does not light 14 lamps."""

    def __init__(self):
        super().__init__()
        self.asked = []

    def tasks(self):
        return [2, 3, 4, 14]

    def reset(self, seed=None, options=None):
        self.sizes = (options["task"],)
        self.asked.append(options["task"])
        return super().reset(seed)


def test_tasks_come_smallest_first():
    world = Ladder()
    FittedAgent(Bias.from_text(world.bias)).learn(world, 60)
    assert list(dict.fromkeys(world.asked)) == world.tasks()


class GappedLadder(Ladder):
    def tasks(self):
        return [2, 3, 4]

    def actions(self):
        return [] if self.sizes == (2,) else super().actions()


def test_a_task_with_no_action_is_named_and_left_out():
    world = GappedLadder()
    with pytest.warns(RelRLWarning, match="the task 2 offers no action") as caught:
        agent = FittedAgent(Bias.from_text(world.bias)).learn(world, 20)
    assert (len(caught), agent.progress.left_out, agent.progress.episodes) == (1, ["2"], 20)
    assert (agent.diagnosis(), 4 in world.asked) == (None, True)
    world.tasks = lambda: [2]
    with pytest.raises(RelRLError, match="the task 2 offers no action"):
        agent.learn(world, 1)


class DearerLadder(Ladder):
    def tasks(self):
        return [2, 3, 4]

    def step(self, action):
        state, _, solved, truncated, _ = super().step(action)
        return state, solved / len(self.lit), solved, truncated, {"is_success": solved}


def test_the_world_says_when_a_task_is_solved():
    world = DearerLadder()
    assert FittedAgent(Bias.from_text(world.bias)).learn(world, 20)._curriculum.reached == 3


@pytest.mark.parametrize("agent_class", [FittedAgent, TGAgent])
def test_the_limit_on_steps_is_the_worlds_own(agent_class):
    world = zoo.Machines()
    agent = agent_class(Bias.from_text(world.bias)).learn(world, steps=210)
    assert (agent.progress.episodes, agent.progress.cut_off) == (2, 1)
    world.step_limit = lambda: 300
    assert agent.learn(world, 1).progress.steps == 510


class Signal(zoo.Toy):
    """The lit button pays a little more. The pit, if there is one, costs far more."""

    bias = "state(lit(button)). action(press(button)). action(jump). rmode(lit(+X))."

    def __init__(self, low, high, ends, pit=False):
        self.low, self.high, self.ends, self.pit = low, high, ends, pit

    def start(self):
        self.lit = self.pick("ab")

    def facts(self):
        return [("lit", self.lit)]

    def actions(self):
        return [("press", "a"), ("press", "b")] + [("jump",)] * self.pit

    def is_best(self, action):
        return action == ("press", self.lit)

    def apply(self, *action):
        reward = -1e7 if action == ("jump",) else self.high if self.is_best(action) else self.low
        self.start()
        return reward, self.ends


@pytest.mark.parametrize("ends", [True, False])
@pytest.mark.parametrize(
    ("low", "high", "pit"),
    [(1e6, 1e6 + 1, False), (-1e12 - 1, -1e12, False), (0, 1e-15, False), (0, 1, True)],
)
def test_the_size_of_rewards_does_not_matter(low, high, pit, ends):
    world = Signal(low, high, ends, pit)
    agent = FittedAgent(Bias.from_text(world.bias), gamma=0.9).learn(world, steps=50, max_steps=5)
    assert zoo.share_of_best_choices(agent, world, steps=2) == 1
    state, _ = world.reset(seed=0)
    value = agent.explain(state, world.actions()).value
    assert pit or value == pytest.approx(high * (1 if ends else 10), rel=1e-6, abs=0)


def test_a_world_may_have_a_list_called_tasks():
    world = zoo.Lights()
    world.tasks = ["light the lamps"]
    assert FittedAgent(Bias.infer(world)).learn(world, 30).diagnosis() is None


GRAPH_BIAS = "state(edge(n, n)). state(tag(n, t)). action(go(n, n)). "
nodes = st.sampled_from("abcd")
graphs = st.frozensets(st.tuples(st.just("edge"), nodes, nodes), max_size=6)


def renamed(atoms, names):
    return [(name, *(names["abcd".index(x)] for x in arguments)) for name, *arguments in atoms]


@given(graphs, st.permutations("abcd"))
def test_keys_are_equal_just_where_a_renaming_makes_pairs_equal(state, names):
    symmetry = Symmetry(Bias.from_text(GRAPH_BIAS))
    actions = [("go", x, y) for x in "abcd" for y in "abcd"]
    key, action_keys = symmetry.keys(state, actions)
    assert symmetry.keys(frozenset(renamed(state, names)), renamed(actions, names)) == (
        key,
        action_keys,
    )
    automorphisms = [p for p in itertools.permutations("abcd") if set(renamed(state, p)) == state]
    orbits = [min(renamed([action], p)[0] for p in automorphisms) for action in actions]
    assert np.array_equal(
        *(np.array([[a == b for a in x] for b in x]) for x in (orbits, action_keys))
    )


@pytest.mark.parametrize(
    ("mode", "merged"),
    [("", True), ("rmode(tag(+X, #)).", False), ("rmode(tag(+X, red)).", False)],
)
def test_names_that_tests_can_see_are_kept_apart(mode, merged):
    symmetry = Symmetry(Bias.from_text(GRAPH_BIAS + mode))
    red, blue = (symmetry.keys({("tag", "a", hue)}, [("go", "a", "a")]) for hue in ("red", "blue"))
    assert (red == blue) == merged
