import itertools
import re

import pytest
import zoo
from support import swipl

from relrl_logic import Bias, FittedAgent, RelRLError, evaluate
from relrl_logic.logic.lint import check_bias
from relrl_logic.worlds import BlocksWorld

WORLDS = [kind for kind in zoo.Toy.__subclasses__() if kind.__module__ == "zoo"]


@pytest.fixture(scope="module")
def tower_bias():
    return Bias.infer(BlocksWorld((3, 4), "tower"))


def test_types_come_from_the_objects_that_arguments_share():
    bias = Bias.infer(zoo.Lights())
    types = {signature.name: signature.types for signature in bias.states + bias.actions}
    switch, lamp = types["wire"]
    assert switch != lamp
    assert (types["flip"], types["lit"], types["dark"]) == ((switch,), (lamp,), (lamp,))
    assert bias.constants == ()


def test_attribute_values_become_constants():
    assert {name for _, name in Bias.infer(zoo.Fruit()).constants} == {"red", "green", "gold"}


def test_an_inferred_bias_has_no_mistakes(tower_bias):
    assert check_bias(tower_bias).problems == []


@pytest.mark.parametrize("kind", WORLDS, ids=lambda kind: kind.__name__)
def test_every_inferred_mode_can_apply(kind):
    assert check_bias(Bias.infer(kind())).problems == []


def test_a_block_is_in_place_only_on_blocks_that_are(tower_bias, tmp_path):
    goal = {("goal_on", *pair) for pair in [("a", "floor"), "ba", "cb", ("d", "floor"), "ed"]}
    state = {("on", *pair) for pair in [("a", "floor"), ("b", "floor"), "cb", ("d", "floor"), "ed"]}
    rules = [line for line in tower_bias.text.splitlines() if line.startswith("pending_on")]
    program = "\n".join([":- dynamic on/2, goal_on/2, clear/1.", *rules, ""])
    query = (goal | state, "setof(X, pending_on_along_on(X), Answer)")
    assert swipl(tmp_path, program, [query]) == ["[b,c]"]


def test_whole_towers_are_learned_with_it(tower_bias):
    agent = FittedAgent(tower_bias, seed=20).learn(BlocksWorld((3, 4), "tower"), 100)
    assert evaluate(agent, BlocksWorld(15, "tower"), 5, max_steps=30).success_rate == 1


@pytest.mark.parametrize(
    ("small", "large"),
    [
        (zoo.Corridor(), zoo.Corridor((15,))),
        (zoo.Lights(), zoo.Lights((10,))),
        (zoo.Auction(), zoo.Auction((8,))),
    ],
    ids=lambda world: type(world).__name__,
)
def test_it_serves_worlds_written_in_python(small, large):
    agent = FittedAgent(Bias.infer(small), seed=20).learn(small, 120)
    assert zoo.share_of_best_choices(agent, large) >= 0.95


class Renamed(zoo.Lights):
    def __init__(self, names, sizes=(2, 3, 4)):
        super().__init__(sizes)
        self.names = names

    def facts(self):
        wire, lit, flag = self.names
        wires = [(wire, *rest) for name, *rest in super().facts() if name == "wire"]
        lamps = [f"l{number}" for number in range(len(self.lit))]
        return [
            *wires,
            *[(wire, *pair) for pair in itertools.pairwise(lamps)],
            *[(lit, lamp) for lamp, on in zip(lamps, self.lit, strict=True) if on],
            *[(f"goal_{lit}", lamp) for lamp in lamps],
            (f"goal_{flag}",),
            *[(flag,)] * int(self.lit[0]),
        ]


@pytest.mark.parametrize(
    "names",
    [
        ("Wired {to}", "it's été", "same"),
        ("is", "number", "true"),
        ("member", "action", "dynamic"),
        (",", "+", "-"),
        ("same", "table", "goals_left"),
        ("relrl_wire", "state", "halt"),
        ("dif", "not", "mod"),
    ],
    ids=" ".join,
)
def test_a_world_may_call_its_predicates_anything(names):
    bias = Bias.infer(Renamed(names))
    assert {signature.name for signature in bias.states} >= set(names)
    assert len(bias.modes) == len(Bias.infer(Renamed("abc")).modes)
    agent = FittedAgent(bias, seed=20).learn(Renamed(names), 30)
    assert zoo.share_of_best_choices(agent, Renamed(names, (6,)), 5) == 1


def test_a_world_may_say_which_predicates_state_goals():
    world = Renamed(("wire", "lit", "flag"))
    world.goal_markers = {"goal_flag": ("flag", False)}
    assert Bias.infer(world).goals == ((("goal_flag", 0), ("flag", 0), False),)


def test_the_file_is_an_ordinary_one_and_edits_are_safe(tmp_path):
    path = tmp_path / "bias.pl"
    assert Bias.infer(zoo.Lights(), path).text == Bias.from_file(path).text
    path.write_text(path.read_text() + "% mine\n")
    with pytest.raises(RelRLError, match="not overwritten"):
        Bias.infer(zoo.Lights(), path)
    assert path.read_text().endswith("% mine\n")


class Owner(zoo.Toy):
    """Only the owner is in any fact; the others appear in actions alone."""

    def start(self):
        self.owner = self.pick("abc")

    def facts(self):
        return [("owns", self.owner, "key"), ("owns", self.owner, "map")]

    def actions(self):
        return [("pick", person) for person in "abc"]

    def apply(self, *action):
        return float(self.is_best(action)), True

    def is_best(self, action):
        return action[1] == self.owner


class Pet(Owner):
    """The needed test is a conjunction that is true of every person whom a fact mentions."""

    def facts(self):
        return [("owner", self.owner), ("owns", self.owner, "rex"), ("dog", "rex")]


class Buttons(Owner):
    """Twenty names that no fact mentions."""

    def actions(self):
        return [("press", f"b{number}") for number in range(20)]

    def is_best(self, action):
        return action[1] == "b13"


class Bids(Owner):
    """Numbers that no fact mentions."""

    def actions(self):
        return [("bid", number) for number in self.random.permutation(6).tolist()]

    def is_best(self, action):
        return action[1] > 3


class Sacks(zoo.Auction):
    """One argument holds a name or a number, which must not hide the numbers in another."""

    def facts(self):
        return [*super().facts(), ("last_bid", self.pick(["none", 5]))]


class Tolls(zoo.Auction):
    """The cheapest road from here is best, whatever roads from elsewhere cost."""

    def facts(self):
        roads = [("toll", "here", there, toll) for there, toll in self.values.items()]
        return [*roads, ("toll", "l0", "l1", -1), ("toll", "l0", "here", 2)]

    def actions(self):
        return [("drive", "here", there) for there in self.values]

    def apply(self, *action):
        return float(self.is_best(action)), True

    def is_best(self, action):
        return self.values[action[2]] == min(self.values.values())


@pytest.mark.parametrize("kind", [Owner, Pet, Buttons, Bids, Sacks, Tolls])
def test_the_needed_test_is_there(kind):
    world = kind()
    agent = FittedAgent(Bias.infer(world), seed=20).learn(world, 150)
    assert zoo.share_of_best_choices(agent, world) >= 0.95


def modes(bias):
    return {mode.text for mode in bias.modes}


class Yard(zoo.Toy):
    """No walk sweeps up all the leaves, and only the last of 40 tasks has a leaf that is dry."""

    def tasks(self):
        return list(range(40))

    def reset(self, seed=None, options=None):
        self.task = options["task"]
        return super().reset(seed)

    def start(self):
        self.left = 100 if self.task else 0

    def facts(self):
        leaves = [f"leaf{number}" for number in range(self.left)]
        wet = [("wet", leaf) for leaf in leaves[self.task == 39 :]]
        return [*(("in", leaf, "yard") for leaf in leaves), *wet, *[("sunny",)] * (self.task == 39)]

    def actions(self):
        return [("sweep", f"leaf{self.left - 1}")] if self.left else []

    def apply(self, *_):
        self.left -= 1
        return 0, False


def test_what_the_walks_never_see_vary_can_still_be_tested():
    """The first task also offers no action, and is passed over."""
    assert {"in(_, _)", "in(+X, _)", "wet(+X)", "sunny"} <= {
        re.sub(r"\b_\w+", "_", text) for text in modes(Bias.infer(Yard()))
    }


def test_a_world_that_never_offers_an_action_is_refused():
    world = Owner()
    world.actions = list
    with pytest.raises(RelRLError, match="offers no action"):
        Bias.infer(world)


def test_large_problems_alone_give_the_rules_that_small_ones_do(tower_bias, monkeypatch):
    monkeypatch.setattr("relrl_logic.features.survey.WALKS", 4)
    large = Bias.infer(BlocksWorld(55, "tower"))
    needed = {"pending_on(+X, +Y)", "achieved_on(+X, +Y)", "pending_on_along_on(+X)"}
    assert needed <= modes(large) & modes(tower_bias)


def test_goals_are_declared_for_regression(tower_bias):
    assert tower_bias.goals == ((("goal_on", 2), ("on", 2), True),)
