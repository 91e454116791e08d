import json
import runpy

import pytest
from support import ROOT, relrl

from relrl_logic import Bias, FittedAgent, RelRLError
from relrl_logic.evaluation.solving import solve
from relrl_logic.worlds import PDDLWorld

COURIER = ROOT / "examples" / "courier"
DOMAIN, SMALL, TOWN = (
    COURIER / name for name in ("domain.pddl", "train/one-item.pddl", "test/town.pddl")
)
RIDES = """
state('courier-at'(place)). state(at(item, place)). state(goal_at(item, place)).
state(carrying(item)). state('hands-free').
state(item(item)). state(letter(item)). state(parcel(item)). state(place(place)).
action(ride(place, place)). action(collect(item, place)). action(deliver(item, place)).
rmode(goal_at(+I, +P)).
rmode((carrying(I), goal_at(I, +P))).
type(waiting(place)).
waiting(P) :- at(I, P), \\+ goal_at(I, P).
rmode(waiting(+P)).
rmode('hands-free').
"""

objection = runpy.run_path(str(ROOT / "benchmarks" / "validator.py"))["objection"]


class Preferring:
    """Takes the first action that is on its list, or else the first on offer."""

    def __init__(self, *actions):
        self.actions = [tuple(action.split()) for action in actions]

    def act(self, state, actions):
        return next((action for action in self.actions if action in actions), actions[0])


DITHERER = Preferring(
    "deliver card school",
    "collect card mill",
    "ride depot mill",
    "ride mill depot",
    "ride depot school",
)


def test_a_move_back_is_skipped_for_the_next_choice():
    solution = solve(DITHERER, DOMAIN, SMALL)
    assert str(solution).splitlines() == [
        "(ride depot mill)",
        "(collect card mill)",
        "(ride mill depot)",
        "(ride depot school)",
        "(deliver card school)",
        f"; {solution.caveat}",
        "; cost = 5 (unit cost)",
    ]
    assert "overridden, first at step" in solution.caveat
    assert (solution.solved, solution.skipped) == (True, 1)
    assert objection(DOMAIN, SMALL, str(solution)) is None


@pytest.mark.parametrize(
    ("agent", "options", "reason"),
    [
        (DITHERER, {"skip_visited": False}, "circles"),
        (DITHERER, {"max_steps": 4}, "step limit"),
        (Preferring(), {}, "every action leads back"),
    ],
)
def test_failures_give_their_reason(agent, options, reason):
    solution = solve(agent, DOMAIN, SMALL, **options)
    assert not solution.solved
    assert reason in solution.failure


def test_a_plan_may_use_the_whole_step_limit():
    assert solve(DITHERER, DOMAIN, SMALL, max_steps=5).solved


def test_a_goal_that_holds_needs_no_step(tmp_path):
    problem = tmp_path / "done.pddl"
    problem.write_text(SMALL.read_text().replace("(at card school)", "(at card mill)"))
    solution = solve(DITHERER, DOMAIN, problem)
    assert (solution.solved, solution.actions) == (True, ())


def test_chance_may_be_tried_again(tmp_path):
    both = tmp_path / "die.pddl"
    both.write_text(
        "(define (domain die) (:predicates (six)) (:action roll :effect (probabilistic 1/6 (six))))"
        "(define (problem p) (:domain die) (:goal (six)))"
    )
    runs = [solve(Preferring(), both, both, seed=seed) for seed in range(30)]
    assert all(run.solved for run in runs)
    assert max(len(run.actions) for run in runs) > 11


def test_an_agent_for_another_domain_is_refused(blocks_bias):
    with pytest.raises(RelRLError, match=r"domain\.pddl: the agent is for another domain.* move/2"):
        solve(FittedAgent(blocks_bias), DOMAIN, SMALL)


def test_a_folder_is_not_a_problem():
    with pytest.raises(RelRLError, match="is a folder"):
        solve(DITHERER, DOMAIN, COURIER / "train")


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        ("(ride depot mill)", "Goals"),
        ("(collect card mill)", "Preconditions"),
        ("(fly depot mill)", "no action"),
    ],
)
def test_the_validator_rejects_bad_plans(plan, complaint):
    assert complaint in objection(DOMAIN, SMALL, plan)


def test_the_command_prints_a_valid_plan_or_fails(tmp_path):

    saved = tmp_path / "courier.relrl"
    FittedAgent(Bias.from_text(RIDES)).learn(PDDLWorld(DOMAIN, COURIER / "train"), 40).save(saved)
    done = relrl("solve", saved, DOMAIN, TOWN)
    assert done.returncode == 0, done.stderr
    assert objection(DOMAIN, TOWN, done.stdout) is None
    cut = relrl("solve", saved, DOMAIN, TOWN, "--max-steps", "3", "--json")
    assert cut.returncode == 1
    assert json.loads(cut.stdout)["plan"] == done.stdout.splitlines()[:3]
    assert "town.pddl: the goal was not reached after 3 steps" in cut.stderr
