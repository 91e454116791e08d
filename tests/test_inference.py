import pytest
import zoo
from support import swipl

from relrl_logic import Bias, FittedAgent, RelRLError, RelRLWarning, evaluate
from relrl_logic.logic.lint import check_bias
from relrl_logic.worlds import BlocksWorld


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


def test_a_block_is_in_place_only_on_blocks_that_are(tower_bias, tmp_path):
    goal = {("goal_on", *pair) for pair in [("a", "floor"), "ba", "cb", ("d", "floor"), "ed"]}
    state = {("on", *pair) for pair in [("a", "floor"), ("b", "floor"), "cb", ("d", "floor"), "ed"]}
    rules = [line for line in tower_bias.text.splitlines() if " :- " in line]
    program = "\n".join([":- dynamic on/2, goal_on/2, clear/1.", *rules, ""])
    query = (goal | state, "setof(X, out_of_place(X), Answer)")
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


class Awkward(zoo.Lights):
    def facts(self):
        names = {"wire": "Wired {to}", "lit": "same", "dark": "it's été"}
        return [(names[name], *rest) for name, *rest in super().facts()] + [("number", "l0")]


def test_names_stay_text_and_built_in_ones_are_left_out():
    bias = Bias.infer(Awkward())
    assert {signature.name for signature in bias.states} == {"Wired {to}", "same", "it's été"}
    with pytest.warns(RelRLWarning, match="number/1"):
        agent = FittedAgent(bias, seed=20).learn(Awkward(), 60)
    assert zoo.share_of_best_choices(agent, Awkward((9,))) == 1


def test_the_file_is_an_ordinary_one_and_edits_are_safe(tmp_path):
    path = tmp_path / "bias.pl"
    assert Bias.infer(zoo.Lights(), path).text == Bias.from_file(path).text
    path.write_text(path.read_text() + "% mine\n")
    with pytest.raises(RelRLError, match="not overwritten"):
        Bias.infer(zoo.Lights(), path)
    assert path.read_text().endswith("% mine\n")
