import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_support import random_log

from relrl_logic import RelRLError
from relrl_logic.worlds import BlocksWorld, Logistics


def successor(state, action):
    name, first, second = action
    city = {fact[1]: fact[2] for fact in state if fact[0] == "truck_in_city"}
    if name == "move":
        old, new = ("truck_in_city", first, city[first]), ("truck_in_city", first, second)
    else:
        old, new = ("box_in_city", first, city[second]), ("box_on_truck", first, second)
        old, new = (old, new) if name == "load_box_on_truck" else (new, old)
    return state - {old} | {new} if old in state else state


def delivered(state):
    return all(("box_in_city", *fact[1:]) in state for fact in state if fact[0] == "destination")


@settings(max_examples=8)
@given(st.integers(0, 2**30), st.sampled_from([(2, 3, 2, 2), (4, 2, 2, 3), (1, 1, 3, 1)]))
def test_steps_follow_the_rules(seed, sizes):
    boxes, trucks, cities, goals = sizes
    for step in random_log(Logistics(*sizes), 40, seed):
        assert len(step.actions) == 2 * boxes * trucks + trucks * cities
        assert len(step.state) == boxes + trucks + goals
        assert not delivered(step.state)
        assert step.next_state == successor(step.state, step.action)
        assert step.reward == step.terminated == delivered(step.next_state)


def test_legal_moves_are_those_that_change_something():
    everything, legal = Logistics(3, 2, 3), Logistics(3, 2, 3, moves="legal")
    for seed in range(10):
        state, _ = everything.reset(seed=seed)
        assert legal.reset(seed=seed)[0] == state
        assert legal.actions() == [a for a in everything.actions() if successor(state, a) != state]


def test_goals_change_between_episodes():
    world = Logistics()
    states = [world.reset(seed=seed)[0] for seed in range(40)]
    assert len({frozenset(f for f in state if f[0] == "destination") for state in states}) == 4


def test_boxes_slip_and_trucks_do_not():
    log = random_log(Logistics(4, 2, 2, moves="legal", slip=0.3), 800)
    stuck = [step.state == step.next_state for step in log if step.action[0] != "move"]
    assert np.mean(stuck) == pytest.approx(0.3, abs=0.06)
    assert all(step.state != step.next_state for step in log if step.action[0] == "move")


def test_a_block_slips_to_the_floor():
    world, landed = BlocksWorld(start=["ab", "c"], pair="ca", slip=0.2), []
    for seed in range(400):
        world.reset(seed=seed)
        state = world.step(("move", "b", "c"))[0]
        landed += [fact[2] for fact in state if fact[:2] == ("on", "b")]
        assert (("clear", "c") in state) == (landed[-1] == "floor")
    assert len(landed) == 400
    assert landed.count("floor") / 400 == pytest.approx(0.2, abs=0.06)


def test_the_time_limit_truncates():
    world = Logistics(time_limit=3)
    world.reset(seed=0)
    assert [world.step(("move", "t1", "c1"))[3] for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    "options", [{"cities": 1}, {"boxes": 101}, {"goals": 3}, {"slip": 1}, {"moves": "some"}]
)
def test_a_bad_parameter_is_refused(options):
    with pytest.raises(RelRLError, match=next(iter(options))):
        Logistics(**options)
