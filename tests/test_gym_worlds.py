import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from support import python

from relrl_logic import Bias, FittedAgent, RelRLError, evaluate
from relrl_logic.logic.lint import check_bias
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import HOLE, Head, Test
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.worlds import DoorKey, GymWorld, Taxi, check_world

WAYS = ["left", "down", "right", "up"]


def square(observation):
    return [("square", np.int64(observation))]


def values(theory, state, *goal):
    """What the goal's None may be, under the bias's background rules."""
    test = Test((tuple((HOLE, 0) if part is None else part for part in goal),))
    example = Example.of((theory.store(state),), ("ask",))
    [found] = solutions(theory, Head("ask", ()), [test], [(HOLE, 0)], [example], 99)
    return {value for (value,) in found}


@pytest.fixture(scope="module")
def taxi():
    return Taxi(), Theory(Bias.builtin("taxi"))


@pytest.fixture(scope="module")
def doorkey():
    return DoorKey((5, 8)), Theory(Bias.builtin("doorkey"))


def test_a_wrapped_environment_runs_as_the_bare_one():
    world, bare = GymWorld("FrozenLake-v1", square, WAYS), gymnasium.make("FrozenLake-v1")
    for seed in range(10):
        assert world.reset(seed=seed)[0] == {("square", bare.reset(seed=seed)[0])}
        for number in (1, 2, 1, 2):
            observation, *rest = bare.step(number)
            state, *ours = world.step((WAYS[number],))
            assert (state, ours) == ({("square", observation)}, rest)
            assert type(next(iter(state))[1]) is int


def test_actions_may_be_numbered_masked_or_continuous(taxi):
    masked = GymWorld(taxi[0].env.spec.id, square, masked=True)
    mask = masked.reset(seed=0)[1]["action_mask"]
    assert masked.actions() == [("action", number) for number in np.flatnonzero(mask)]
    pushes = {"back": np.float32([-1]), "on": np.float32([1])}
    car = GymWorld("MountainCarContinuous-v0", lambda seen: [("speed", seen[1])], pushes)
    car.reset(seed=0)
    [(_, speed)] = car.step(("back",))[0]
    assert speed < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Nowhere-v0", square), "cannot make 'Nowhere-v0'"),
        (("FrozenLake-v1", square, WAYS[:3]), "has 4 actions"),
        (("FrozenLake-v1", square, ["up"] * 4), "named twice"),
        (("FrozenLake-v1", square, {"jump": 7}), "not in Discrete"),
        (("Pendulum-v1", square), "give a dict"),
        (("FrozenLake-v1", lambda seen: None), "must return atoms"),
        (("FrozenLake-v1", lambda seen: ("square", seen)), "malformed atom"),
    ],
)
def test_misuse_is_named(arguments, message):
    with pytest.raises(RelRLError, match=message):
        GymWorld(*arguments).reset(seed=0)


@pytest.mark.parametrize(("make", "name"), [(Taxi, "taxi"), (DoorKey, "doorkey")])
def test_the_shipped_worlds_and_biases_are_sound(make, name):
    world = make()
    check_world(world, episodes=3, max_steps=20)
    assert pickle.loads(pickle.dumps(world)).reset(seed=3)[0] == world.reset(seed=3)[0]
    assert not check_bias(Bias.builtin(name)).problems
    assert world.render().count("\n") > 3


@given(st.integers(0, 10**6))
def test_taxi_walls_are_where_gymnasium_stops_the_taxi(taxi, seed):
    world, theory = taxi
    state, info = world.reset(seed=seed)
    [column] = [atom[1] for atom in state if atom[0] == "taxi"]
    blocked = {"east": not info["action_mask"][2], "west": not info["action_mask"][3]}
    inner = {"east": column < 4, "west": column > 0}
    assert values(theory, state, "wall", None) == {w for w in blocked if blocked[w] and inner[w]}


@given(st.integers(0, 10**6))
def test_doorkey_bearings_are_minigrids_own(doorkey, seed):
    world, theory = doorkey
    state, _ = world.reset(seed=seed)
    game = world.env.unwrapped
    for _, thing, x, y in (atom for atom in state if atom[0] == "at"):
        assert game.grid.get(x, y).type == thing
        offset = np.subtract((x, y), game.agent_pos)
        ahead, right = offset @ game.dir_vec, offset @ game.right_vec
        sides = {"ahead": ahead > 0, "behind": ahead < 0, "right": right > 0, "left": right < 0}
        assert values(theory, state, "lies", thing, None) == {s for s in sides if sides[s]}


def test_doorkey_sizes_are_tasks():
    world = DoorKey([8, 5])
    assert world.tasks() == [5, 8]
    assert ("at", "goal", 6, 6) in world.reset(seed=0, options={"task": 8})[0]
    with pytest.raises(RelRLError, match="size must be a whole number of 5 or more"):
        DoorKey(4)


def test_the_smallest_doorkey_is_learned():
    agent = FittedAgent(Bias.builtin("doorkey")).learn(DoorKey(5), 40)
    assert evaluate(agent, DoorKey(5), 20, max_steps=30).success_rate == 1


def test_a_missing_extra_is_named():
    done = python(
        "-c", "import sys; sys.modules['minigrid'] = None; from relrl_logic.worlds import DoorKey"
    )
    assert "pip install 'relrl-logic[minigrid]'" in done.stderr


class Masked(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(1)

    def __init__(self, space, mask):
        self.action_space, self.mask = space, mask

    def reset(self, *, seed=None, options=None):
        return 0, {"action_mask": self.mask}


def bits(*flags):
    return np.array(flags, np.int8)


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (spaces.Discrete(3, start=-1), bits(1, 0, 0)),
        (spaces.Discrete(3, start=1), bits(1, 0, 1)),
        (spaces.MultiDiscrete([2, 3], start=[5, -1]), (bits(0, 1), bits(1, 0, 1))),
        (spaces.MultiDiscrete([[2], [2]]), ((bits(1, 1),), (bits(0, 1),))),
        (spaces.MultiBinary(3), bits(0, 1, 2)),
        (spaces.Tuple([spaces.Discrete(2, start=1), spaces.MultiBinary(1)]), (bits(0, 1), bits(2))),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(2)), {"a": bits(0, 1), "b": None}),
    ],
    ids=str,
)
def test_a_mask_allows_what_gymnasium_would_sample(space, mask):
    def samples(mask):
        drawn = [space.sample(mask) for _ in range(100)]
        return {str(spaces.flatten(space, each)): each for each in drawn}

    space.seed(0)
    world = GymWorld(Masked(space, mask), square, samples(None), masked=True)
    world.reset()
    assert {name for (name,) in world.actions()} == samples(mask).keys()


def test_masks_joined_end_to_end_serve_too_and_wrong_ones_are_refused():
    space, actions = spaces.MultiDiscrete([2, 3]), {"a": (0, 2), "b": [1, 2], "c": (1, 0)}
    world = GymWorld(Masked(space, bits(0, 1, 0, 0, 1)), square, actions, masked=True)
    world.reset()
    assert world.actions() == [("b",)]
    with pytest.raises(RelRLError, match="should have 5 entries"):
        GymWorld(Masked(space, bits(0, 1)), square, actions, masked=True).reset()


@pytest.mark.parametrize("push", [np.array([-1.0]), [-1.0], -1, np.array([-1])], ids=repr)
def test_a_continuous_action_may_have_any_number_type(push):
    world, bare = GymWorld("Pendulum-v1", lambda _: [], {"p": push}), gymnasium.make("Pendulum-v1")
    world.reset(seed=0)
    bare.reset(seed=0)
    assert world.step(("p",))[1] == bare.step(np.float32([-1]))[1]


@pytest.mark.parametrize(
    ("space", "action"),
    [(spaces.Box(-2, 2), [2.5]), (spaces.Box(0, 9, dtype=int), [1.5]), (spaces.Box(0, 1), "x")],
)
def test_an_action_outside_its_space_is_refused(space, action):
    with pytest.raises(RelRLError, match="which is not in Box"):
        GymWorld(Masked(space, None), square, {"push": action})
