import gymnasium
import pytest

from relrl_logic import RelRLError
from relrl_logic.worlds import BlocksWorld, GymWorld, Logistics
from relrl_logic.worlds.protocol import Episode, NoActionAtStart


class Corridor:
    """Never ends. `cells` sets its size."""

    def __init__(self, cells=3, truncates_at=None):
        self.cells, self.truncates_at = cells, truncates_at

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return frozenset(("cell", n) for n in range(self.cells)), {}

    def actions(self):
        return [("wait",)] if self.cells else []

    def step(self, action):
        self.steps += 1
        return frozenset(), 0, False, self.steps == self.truncates_at, {}


def limits(world):
    return Episode(world, 0, learning=True).steps_left, Episode(world, 0).steps_left


def test_limits_follow_the_size_of_a_world():
    assert limits(Corridor(3)) == (200, 1000)
    assert limits(Corridor(500)) == (2000, 25_000)
    assert limits(BlocksWorld(start=["abc"], goal="unstack")) == (200, 120)


def test_limits_are_the_worlds_own_where_it_has_one():
    assert limits(Logistics(time_limit=3000)) == (3000, 3000)
    assert limits(GymWorld("CartPole-v1", lambda _: [])) == (500, 500)
    bare = gymnasium.make("CartPole-v1").unwrapped
    assert limits(GymWorld(gymnasium.wrappers.TimeLimit(bare, 4000), lambda _: [])) == (4000, 4000)
    assert Episode(Logistics(time_limit=3000), 0, 7).steps_left == 7


@pytest.mark.parametrize("limit", [0, 2.5, "9", True])
def test_a_wrong_limit_is_refused(limit):
    world = Corridor()
    world.step_limit = lambda: limit
    with pytest.raises(RelRLError, match="step_limit"):
        Episode(world, 0)


@pytest.mark.parametrize(("truncates_at", "ours"), [(None, True), (1, False)])
def test_our_cut_off_is_told_from_the_worlds_truncation(truncates_at, ours):
    step = Episode(Corridor(truncates_at=truncates_at), 0, 1).step(("wait",))
    assert (step.truncated, step.cut_off) == (True, ours)


def test_a_start_without_actions_names_its_task():
    with pytest.raises(NoActionAtStart, match="the task p07 offers no action") as caught:
        Episode(Corridor(0), 0, task="p07")
    assert caught.value.task == "p07"
