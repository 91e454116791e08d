import pytest

from relrl_logic.worlds import rendering


def on(*pairs, name="on"):
    return frozenset((name, *pair.split()) for pair in pairs)


def test_facts_are_grouped_and_in_natural_order():
    state = {("at", "b10"), ("at", "b2"), ("raining",), ("weight", "It's", 3.5)}
    assert rendering.facts_text(state) == "at(b2) at(b10)\nraining\nweight('It\\'s',3.5)"


def test_blocks_stand_in_towers():
    state = on("a floor", "c a", "b floor") | {("clear", "b"), ("goal_on", "a", "b")}
    assert rendering.towers_text(state).splitlines() == [
        "[c]",
        "[a] [b]",
        "=======",
        "goal_on(a,b)",
    ]


def test_a_whole_goal_is_drawn_too():
    state = on("a floor", "b floor") | on("b floor", "a b", name="goal_on")
    assert rendering.towers_text(state).splitlines()[-4:] == ["goal:", "[a]", "[b]", "==="]


@pytest.mark.parametrize(
    "state", [on(), on("a b", "b a"), on("a floor", "b a", "c a"), on("a floor", "a a")]
)
def test_an_impossible_state_is_listed(state):
    assert rendering.towers_text(state) == rendering.facts_text(state)
