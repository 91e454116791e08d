"""check_world, `relrl new`, `relrl verify`, and the tutorial."""

import itertools
import re

import pytest
from support import ROOT, relrl

from relrl_logic import Bias, FittedAgent, RelRLError, evaluate
from relrl_logic.worlds import BlocksWorld, PDDLWorld, PrologWorld, check_world

CHORES, COURIER = ROOT / "examples" / "chores", ROOT / "examples" / "courier"


class Counter:
    """A sound world, in which each keyword replaces one part."""

    def __init__(self, **parts):
        self.calls = itertools.count()
        vars(self).update({name: part.__get__(self) for name, part in parts.items()})

    def reset(self, seed=None):
        self.count = 0
        return self.state(), {}

    def state(self):
        return frozenset({("count", self.count)})

    def actions(self):
        return [("add", 1), ("add", 2)]

    def reward(self):
        return 1

    def step(self, action):
        self.count += action[1]
        return self.state(), self.reward(), self.count > 5, False, {}


@pytest.mark.parametrize(
    "make",
    [
        Counter,
        lambda: BlocksWorld(blocks=3, goal="on"),
        lambda: PDDLWorld(COURIER / "domain.pddl", COURIER / "train"),
    ],
)
def test_sound_worlds_pass(make):
    assert check_world(make(), episodes=5) is None


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"state": lambda w: frozenset({("count", None)})}, "malformed atom"),
        ({"state": lambda w: {("noise", next(w.calls))}}, "unseeded .* differ in noise"),
        ({"reward": lambda w: next(w.calls)}, "unseeded .* reward was 0"),
        ({"reward": lambda w: float("nan")}, "NaN"),
        ({"reward": lambda w: 1 / 0}, "raised ZeroDivisionError"),
        ({"actions": lambda w: [("add", 1)][: w.count < 2]}, r"no action .*\n.*add\(1\), add\(1\)"),
        ({"actions": lambda w: [("add", 1)] * 2}, "twice"),
        ({"actions": lambda w: [("add", next(w.calls))]}, "another answer"),
        ({"step": lambda w, action: (w.state(), 0, False, False, {})}, "no action had any effect"),
        ({"step": lambda w, action: (w.state(), 0, False, {})}, "must return"),
        ({"optimal_steps": lambda w: -1}, "optimal_steps"),
    ],
)
def test_mistakes_in_python_are_named(parts, message):
    with pytest.raises(RelRLError, match=message):
        check_world(Counter(**parts))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[-todo(Chore)]", "[-todo(Chore), +after(_, Chore)]", r"world.pl:19: .* not a ground"),
        ("terminal :- success.", "", "no action is on offer in a state that is not terminal"),
        ("action(do(chore))", "action(go(chore))", "do/1 is no declared action"),
        ("reward(_, 1) :- success.", "reward(_, N) :- flag(chores, N, N + 1).", "unseeded"),
    ],
)
def test_mistakes_in_prolog_are_named(tmp_path, old, new, message):
    (tmp_path / "world.pl").write_text((CHORES / "world.pl").read_text().replace(old, new))
    with pytest.raises(RelRLError, match=message):
        check_world(PrologWorld(tmp_path / "world.pl"))


def test_new_writes_a_world_that_can_be_learned_and_never_overwrites(tmp_path):
    assert relrl("new", "my toys", cwd=tmp_path).returncode == 0
    world, bias = tmp_path / "my toys" / "world.pl", tmp_path / "my toys" / "bias.pl"
    assert "No mistake" in relrl("verify", world).stdout
    agent = FittedAgent(Bias.from_file(bias)).learn(PrologWorld(world), 40)
    assert evaluate(agent, PrologWorld(world, toys=10), 5).mean_steps == 20
    world.unlink()
    bias.write_text("mine")
    again = relrl("new", "my toys", cwd=tmp_path)
    assert (again.returncode, bias.read_text(), world.exists()) == (1, "mine", False)
    assert "bias.pl exists already" in again.stderr


def test_the_tutorial_builds_the_example_and_its_policy_carries_over():
    tutorial = (ROOT / "docs" / "worlds.md").read_text(encoding="utf-8").split("\n## ")[1]
    *world, bias = re.findall(r"```prolog\n(.*?)```", tutorial, re.DOTALL)
    assert (CHORES / "world.pl").read_text().endswith("\n".join(world))
    assert (CHORES / "bias.pl").read_text() == bias
    agent = FittedAgent(Bias.from_text(bias)).learn(PrologWorld(CHORES / "world.pl"), 50)
    assert evaluate(agent, PrologWorld(CHORES / "world.pl", chores=30), 5).optimal_rate == 1
