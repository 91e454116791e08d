import pytest
import zoo
from scipy import stats

from relrl_logic import RelRLError, evaluate
from relrl_logic.evaluation.scoring import student, wilson
from relrl_logic.worlds import BlocksWorld


class Scripted:
    def __init__(self, choose):
        self.act = choose


def to_floor(_, actions):
    return next(action for action in actions if action[2] == "floor")


@pytest.mark.parametrize("successes", [0, 3, 20])
def test_intervals_match_scipy(successes):
    expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    assert wilson(successes, 20) == pytest.approx(tuple(expected))
    values = [1.0, 4.0, 2.5, successes]
    assert student(values) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


def test_scores_worked_out_by_hand():
    world = BlocksWorld(goal="unstack", start=["abcd"], step_cost=0.1)
    result = evaluate(Scripted(to_floor), world, episodes=3)
    assert (result.success_rate, result.optimal_rate, result.mean_steps) == (1, 1, 3)
    assert result.mean_return == pytest.approx(0.7)
    cut = evaluate(Scripted(to_floor), world, episodes=3, max_steps=2)
    assert (cut.success_rate, cut.optimal_rate, cut.mean_steps) == (0, 0, 2)


def test_success_where_the_world_does_not_say():
    corridor = zoo.Corridor()
    walker = Scripted(lambda _, actions: next(filter(corridor.is_best, actions)))
    result = evaluate(walker, corridor, episodes=10)
    assert (result.success_rate, result.optimal_rate) == (1, None)
    reckless = evaluate(Scripted(lambda _, actions: actions[0]), zoo.Bridges((1,)), episodes=400)
    assert reckless.success_rate == pytest.approx(0.7, abs=0.06)


def test_an_endless_world_cannot_hang_it():
    result = evaluate(Scripted(lambda _, actions: actions[0]), zoo.Machines(), episodes=1)
    assert (result.success_rate, result.mean_steps) == (0, 1000)


def test_misuse_is_named():
    with pytest.raises(RelRLError, match="episodes"):
        evaluate(Scripted(to_floor), BlocksWorld(3), episodes=0)
    with pytest.raises(RelRLError, match="call it first"):
        evaluate(Scripted(to_floor), BlocksWorld)
    with pytest.raises(RelRLError, match="no plan"):
        evaluate(Scripted(to_floor), BlocksWorld(3), method="plan")
