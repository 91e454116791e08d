import itertools
import json
import runpy

import pytest
from support import ROOT, relrl

from relrl_logic import Bias, FittedAgent, RelRLError, evaluate, solve
from relrl_logic.policy.decision import Decision
from relrl_logic.policy.program import Policy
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
    agent = FittedAgent(Bias.from_text(RIDES)).learn(PDDLWorld(DOMAIN, COURIER / "train"), 40)
    agent.save(saved)
    done = relrl("solve", saved, DOMAIN, TOWN)
    assert done.returncode == 0, done.stderr
    assert objection(DOMAIN, TOWN, done.stdout) is None
    assert done.stdout.endswith(f"; cost = {done.stdout.count('(') - 1} (unit cost)\n")
    exported = tmp_path / "courier.pl"
    exported.write_text(agent.to_prolog())
    cut = relrl("solve", exported, DOMAIN, TOWN, "--max-steps", "3", "--json")
    assert cut.returncode == 1
    assert json.loads(cut.stdout)["plan"] == done.stdout.splitlines()[:3]
    assert "town.pddl: the goal was not reached after 3 steps" in cut.stderr


COUNTER = """
(define (domain counter) (:requirements :negative-preconditions)
  (:predicates (at ?n) (next ?n ?m) (lit ?n) (free))
  (:action go :parameters (?n ?m) :precondition (and (at ?n) (next ?n ?m))
    :effect (and (not (at ?n)) (at ?m)))
  (:action light :parameters (?n) :precondition (free) :effect (lit ?n))
  (:action quench :parameters (?n) :precondition (lit ?n) :effect (not (lit ?n))))
"""


def corridor(folder, length, extra=""):
    path = folder / "corridor.pddl"
    cells = [f"c{number}" for number in range(length + 1)]
    links = " ".join(f"(next {a} {b})" for a, b in itertools.pairwise(cells))
    path.write_text(
        f"{COUNTER} (define (problem p) (:domain counter) (:objects {' '.join(cells)})"
        f"(:init (at c0) {links} {extra}) (:goal (at c{length})))"
    )
    return path


class Walker:
    """Goes on. Followed, it proposes a wrong action in cell 2 and none in cell 3."""

    def act(self, state, actions):
        return self.decide(state, actions).action

    def decide(self, state, actions):
        return Decision(next(action for action in actions if action[0] == "go"), 0)

    def rule_texts(self):
        return ["go"]


class FollowedWalker(Walker):
    def follow(self, state):
        return Follower()


class Follower:
    cell = 0

    def update(self, added, deleted):
        assert deleted == {("at", f"c{self.cell}")}
        self.cell += 1

    def propose(self):
        if self.cell != 3:
            return Decision(("go", f"c{self.cell}", f"c{self.cell + 1 + (self.cell == 2)}"), 0)
        return None

    def decide(self, actions):
        return Walker().decide(None, actions)


def test_a_followable_policy_lists_actions_only_when_it_must(tmp_path, monkeypatch):
    path = corridor(tmp_path, 1211)
    plain = solve(Walker(), path, path), evaluate(Walker(), PDDLWorld(path, path), 1)
    assert (len(plain[0].actions), plain[1].success_rate, plain[1].mean_steps) == (1211, 1, 1211)
    listed, actions = [], PDDLWorld.actions
    monkeypatch.setattr(PDDLWorld, "actions", lambda world: listed.append(1) or actions(world))
    monkeypatch.setattr(PDDLWorld, "step", lambda *_: pytest.fail("a whole state was made"))
    agent = FollowedWalker()
    assert (solve(agent, path, path), evaluate(agent, PDDLWorld(path, path), 1)) == plain
    assert len(listed) == 4


def test_a_subclass_that_changes_the_steps_is_stepped(tmp_path):
    class Costly(PDDLWorld):
        def step(self, action):
            state, _, *rest = super().step(action)
            return state, -1, *rest

    path = corridor(tmp_path, 5)
    assert evaluate(FollowedWalker(), Costly(path, path), 1).mean_return == -5


def test_a_policy_that_gets_nowhere_is_soon_given_up(tmp_path):
    class Fiddler:
        def act(self, state, actions):
            return next((action for action in actions if action[0] != "go"), actions[0])

    path = corridor(tmp_path, 40, "(free)")
    solution = solve(Fiddler(), path, path)
    assert "no nearer the goal" in solution.failure
    assert len(solution.actions) + solution.skipped < 3000


def test_an_agent_with_memory_is_asked_once_a_step():
    class Remembering(Preferring):
        def reset(self):
            self.history = []

        def act(self, state, actions):
            self.history.append(super().act(state, actions))
            return self.history[-1]

    agent = Remembering(*map(" ".join, DITHERER.actions))
    solution = solve(agent, DOMAIN, SMALL)
    assert (tuple(agent.history), solution.skipped) == (solution.actions, 0)
    assert "circles" in solution.failure


def test_the_command_says_when_it_overrides_the_policy(tmp_path):
    path = corridor(tmp_path, 2, "(lit c0) (next c1 c0)")
    (tmp_path / "back.pl").write_text(
        """best_action(Actions, go(X, c0)) :- member(go(X, c0), Actions), !.
        best_action(Actions, go(X, Y)) :- member(go(X, Y), Actions), !."""
    )
    done = relrl("solve", tmp_path / "back.pl", path, path)
    assert done.stdout.splitlines()[:2] == ["(go c0 c1)", "(go c1 c2)"]
    assert "overridden, first at step 2: skipped 1 choice" in done.stderr


def test_goal_rules_solve_without_listing_actions(tmp_path, monkeypatch):
    policy = Policy.from_text(
        """best_action(Actions, Action) :- goal_action(Action), memberchk(Action, Actions), !.
        best_action([Action|_], Action).
        goal_action(go(X, Y)) :- at(X), next(X, Y)."""
    )
    path = corridor(tmp_path, 30, "(free)")
    plain = solve(Walker(), path, path)
    monkeypatch.setattr(PDDLWorld, "actions", lambda _: pytest.fail("actions were listed"))
    assert solve(policy, path, path) == plain
    assert evaluate(policy, PDDLWorld(path, path), 2).firings == {0: 60}
