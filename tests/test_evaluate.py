import math
import random
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from relrl_logic import RelRLError, evaluate
from relrl_logic.evaluation.comparing import compare
from relrl_logic.evaluation.failures import report
from relrl_logic.evaluation.intervals import bonett_price, student, wilson
from relrl_logic.policy.decision import Decision
from relrl_logic.worlds import BlocksWorld, GymWorld, Logistics, PrologWorld, TMaze


class Scripted:
    def __init__(self, choose):
        self.act = choose


FIRST = Scripted(lambda _, actions: actions[0])


def to_floor(_, actions):
    return next(action for action in actions if action[2] == "floor")


class Chain:
    """From square n the one action leads to `arrows[n]` and pays `rewards[n]`. None is the end."""

    deterministic = True

    def __init__(self, arrows, rewards=None, info=None, limit=None):
        self.arrows, self.rewards = arrows, rewards or [0] * len(arrows)
        self.info, self.limit = info or (lambda square: {}), limit

    def step_limit(self):
        return self.limit

    def reset(self, *, seed=None):
        self.square = self.steps = 0
        return frozenset({("at", 0)}), {}

    def actions(self):
        return [("go",)]

    def step(self, action):
        reward, self.square = self.rewards[self.square], self.arrows[self.square]
        self.steps += 1
        state = frozenset({("at", "end" if self.square is None else self.square)})
        return state, reward, self.square is None, self.steps == self.limit, self.info(self.square)


class ByParity:
    """Rule 1 fires on even squares, and the last resort on odd ones."""

    def __init__(self, memoryless=True):
        self.memoryless = memoryless

    def act(self, state, actions):
        return actions[0]

    def decide(self, state, actions):
        [(_, square)] = state
        return Decision(actions[0], None if square % 2 else 0)

    def rule_texts(self):
        return ["best_action(_, go) :- even.", "best_action(_, go) :- fail."]


def test_intervals_worked_out_by_hand():
    # Newcombe's example of Wilson's interval: 81 of 263.
    assert wilson([1] * 81 + [0] * 182) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    values = [1.0, 4.0, 2.5, 7]
    assert student(values) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert student([0.1] * 3) == pytest.approx((0.1, 0.1))
    half = 1.96 * math.sqrt(0.2 / 10)
    assert bonett_price([0] * 8) == pytest.approx((-half, half), abs=1e-4)


def test_the_paired_interval_covers_the_true_difference():
    dice = random.Random(0)
    samples = [dice.choices([1, 0, -1], [0.15, 0.8, 0.05], k=30) for _ in range(300)]
    assert statistics.fmean(low <= 0.1 <= high for low, high in map(bonett_price, samples)) > 0.93


def test_scores_worked_out_by_hand():
    world = BlocksWorld(goal="unstack", start=["abcd"], step_cost=0.1)
    result = evaluate(Scripted(to_floor), world, episodes=3)
    assert (result.success_rate, result.optimal_rate, result.mean_steps) == (1, 1, 3)
    assert result.mean_return == pytest.approx(0.7)
    assert [(run.outcome, run.steps) for run in result.runs] == [("success", 3)] * 3
    cut = evaluate(Scripted(to_floor), world, episodes=3, max_steps=2)
    assert (cut.success_rate, cut.optimal_rate, cut.mean_steps, cut.cut_off_rate) == (0, 0, 2, 1)
    assert "3 stopped by max_steps, at 2 steps" in str(cut)


@pytest.mark.parametrize("reward", [-1, 0, 1])
def test_success_is_never_guessed_from_rewards(reward):
    result = evaluate(FIRST, Chain([1, None], [-1, reward]), 2)
    assert (result.success_rate, result.optimal_rate, result.failures) == (None, None, [])
    assert result.outcomes == {"ended": 2}
    assert "success" not in str(result) + "".join(result.intervals)


def test_a_pole_is_judged_only_by_a_function():
    world = GymWorld("CartPole-v1", lambda o: [("lean", o[2] + o[3] / 2 + o[0] / 100 + o[1] / 10)])
    balancer = Scripted(lambda state, actions: actions[next(iter(state))[1] > 0])
    held = evaluate(balancer, world, 1)
    assert (held.success_rate, held.mean_steps, held.cut_off_rate) == (None, 500, 0)
    result = compare(FIRST, balancer, world, 2, success=lambda reward, terminated: not terminated)
    assert (result.first.outcomes, result.second.outcomes) == ({"failure": 2}, {"success": 2})


def test_a_task_without_end_has_a_reward_per_step():
    result = evaluate(FIRST, Chain([1, 0], [-1234.5678, 0.5]), 2)
    assert (result.mean_steps, result.outcomes) == (1000, {"loop": 2})
    assert result.reward_per_step == pytest.approx(-617.0339)
    rows = [line.split() for line in str(result).splitlines()]
    assert ["reward", "per", "step", "-617", "(-617", "to", "-617)"] in rows
    assert ["mean", "return", "-617,034", "(-617,034", "to", "-617,034)"] in rows


@given(st.data(), st.integers(1, 6), st.none() | st.integers(1, 30), st.none() | st.integers(1, 30))
def test_working_out_a_loop_equals_playing_it(data, size, max_steps, limit):
    def each(values):
        return data.draw(st.lists(values, min_size=size, max_size=size))

    arrows, rewards = each(st.none() | st.integers(0, size - 1)), each(st.floats(-9, 9))
    world = Chain(arrows, rewards, lambda square: {"is_success": square == 2}, limit)
    quick, slow = (evaluate(ByParity(m), world, 1, max_steps=max_steps) for m in (True, False))
    assert quick == slow
    assert slow.played == slow.mean_steps == sum(slow.firings.values())


@pytest.mark.parametrize(
    ("squares", "outcome"),
    [([1, 2, 3, 4, 5, 6, 0], "cut_off"), ([1, 2, 2, 1, 2, 1, 1], "loop")],
)
def test_under_chance_a_state_that_recurs_is_not_yet_a_loop(squares, outcome):
    class Drifting(Chain):
        def step(self, action):
            return frozenset({("at", squares.pop(0))}), 1, False, False, {}

    assert evaluate(FIRST, Drifting([0]), 1, max_steps=7).outcomes == {outcome: 1}


def test_a_loop_at_the_goal_is_a_success():
    world = Chain([1, 1], info=lambda square: {"is_success": square == 1})
    quick, slow = (evaluate(ByParity(memoryless), world, 1) for memoryless in (True, False))
    assert (quick, quick.outcomes) == (slow, {"success": 1})


def test_a_loop_does_not_use_up_a_huge_limit():
    [run] = evaluate(ByParity(), Chain([1, 2, 3, 1], [5, 1, 0, 0]), 1, max_steps=10**12 + 1).runs
    assert (run.outcome, run.played, run.loop_start) == ("loop", 4, 1)
    assert run.total_reward == 5 + math.ceil(10**12 / 3)


def test_a_subclass_does_not_inherit_promises():
    class Impatient(Chain):
        def step(self, action):
            state, reward, *_ = super().step(action)
            return state, reward, self.steps == 9, False, {}

    class Contrary(ByParity):
        def act(self, state, actions):
            return actions[-1]

    assert evaluate(ByParity(), Impatient([0]), 1).outcomes == {"ended": 1}
    result = evaluate(Contrary(), BlocksWorld(3), 1)
    assert result == evaluate(Scripted(Contrary().act), BlocksWorld(3), 1)


@pytest.mark.parametrize(
    ("rules", "certain"),
    [
        ("effect(go, [+on]).", True),
        ("effect(go, 1, [+on]). effect(go, 1, []).", False),
        ("effect(go, [+on]) :- lucky. lucky :- maybe(0.1).", False),
        ("effect(go, [+on]). observe(dark).", False),
        ("terminal :- flag(steps, N, N + 1), N > 5.", False),
    ],
)
def test_a_prolog_world_knows_whether_it_is_deterministic(rules, certain, tmp_path):
    (tmp_path / "w.pl").write_text(f"state(on). start([]). available(go). {rules}")
    assert PrologWorld(tmp_path / "w.pl").deterministic is certain


def test_shipped_worlds_know_whether_they_are_deterministic():
    worlds = BlocksWorld(), Logistics(), BlocksWorld(slip=0.1), Logistics(slip=0.1), TMaze()
    assert [world.deterministic for world in worlds] == [True, True, False, False, False]


def test_the_report_shows_rules_and_the_loop():
    world = Chain([1, 2, 1], [0, 0, -1], lambda square: {"is_success": False})
    result = evaluate(ByParity(), world, 2, max_steps=10)
    assert result.firings == {0: 10, None: 10}
    assert report(ByParity(), world, result).splitlines() == [
        "% rule 1: fired 10 times",
        "best_action(_, go) :- even.",
        "% rule 2: fired 0 times",
        "best_action(_, go) :- fail.",
        "% last resort: fired 10 times",
        "",
        f"The shortest failing episode: seed {result.runs[0].seed}",
        "It starts in",
        "    at(0)",
        "  1  go  rule 1",
        "  2  go  last resort             <- the loop starts here",
        "  3  go  rule 1       reward -1",
        "It loops: it is back where it was before step 2, in",
        "    at(1)",
    ]


def test_an_endless_task_is_traced_only_where_it_is_stuck():
    stuck, busy = Chain([1, 1]), Chain([*range(1, 9), 0])
    assert "It loops" in report(FIRST, stuck, evaluate(FIRST, stuck, 1, max_steps=10))
    assert report(FIRST, busy, evaluate(FIRST, busy, 1, max_steps=10)) == ""


def test_a_runs_seed_starts_it_again_and_every_step_is_recorded():
    world, steps = BlocksWorld(5, "unstack"), []
    result = evaluate(Scripted(to_floor), world, 4, record=steps.append)
    starts = [steps[sum(run.steps for run in result.runs[:n])].state for n in range(4)]
    assert starts == [world.reset(seed=run.seed)[0] for run in result.runs]
    assert (len(steps), sum(step.terminated for step in steps)) == (result.played, 4)


def test_a_comparison_pairs_the_episodes():
    world = BlocksWorld(5, "unstack", step_cost=0.1)
    result = compare(FIRST, Scripted(to_floor), world, 12, max_steps=6)
    ours, theirs = ([run.total_reward for run in e.runs] for e in (result.first, result.second))
    expected = stats.ttest_rel(theirs, ours).confidence_interval()
    assert result.intervals["mean_return"] == pytest.approx(tuple(expected))
    assert result.differences["success_rate"] == pytest.approx(1 - result.first.success_rate)
    assert "difference" in str(result)


@pytest.mark.parametrize("reward", [math.inf, math.nan, 10**400, "1"])
def test_a_reward_must_be_a_finite_number(reward):
    with pytest.raises(RelRLError, match="not a finite number"):
        evaluate(FIRST, Chain([None], [reward]))


def test_misuse_is_named():
    with pytest.raises(RelRLError, match="episodes"):
        evaluate(Scripted(to_floor), BlocksWorld(3), episodes=0)
    with pytest.raises(RelRLError, match="call it first"):
        evaluate(Scripted(to_floor), BlocksWorld)
    with pytest.raises(RelRLError, match="no plan"):
        evaluate(Scripted(to_floor), BlocksWorld(3), method="plan")
    with pytest.raises(RelRLError, match="success must be a function"):
        evaluate(Scripted(to_floor), BlocksWorld(3), success=True)
