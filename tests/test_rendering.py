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


def test_logistics_lists_each_city():
    state = (
        on("b1 c1", name="box_in_city")
        | on("b2 t1", "b3 t1", name="box_on_truck")
        | on("t1 c2", "t2 c1", name="truck_in_city")
        | on("b2 c3", name="destination")
    )
    assert rendering.logistics_text(state) == "c1:  b1  t2[]\nc2:  t1[b2->c3 b3]\nc3:"


def test_the_deictic_world_shows_focus_marker_and_hand():
    table = {("at", ("table", column), column, 0) for column in (1, 2)}
    rest = {("at", "green", 2, 1), ("focused", "green"), ("marked", ("table", 1)), ("held", "red")}
    assert rendering.deictic_text(frozenset(table | rest)).splitlines() == [
        "          >[green]",
        " [table]*  [table]",
        "===================",
        "> focus   * marker   holding red",
    ]


def test_the_maze_shows_the_agent_and_the_prize():
    state = frozenset({("position", 1), ("goal", "right")})
    assert rendering.tmaze_text(state, 2) == "    .\n. @ .\n    $"
    assert rendering.tmaze_text(state | {("turned", "left")}, 2) == "    @\n. . .\n    $"
