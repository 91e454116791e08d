from collections import Counter

import pytest

from relrl_logic import RelRLError
from relrl_logic.worlds import PrologWorld

DICE = """
parameter(sides, [low, high]).
state(shown/1). state(rolls/1). state(secret/0).
start([shown(none), rolls(0), secret]).
available(roll).
available(peek).
effect(roll, Weight, [-shown(_), +shown(Side), -rolls(N), +rolls(M)]) :-
    parameter(sides, Sides), nth1(Weight, Sides, Side), rolls(N), M is N + 1.
reward(roll, N + Noise) :- before(rolls(N)), random(Noise).
terminal :- rolls(2).
observe(shown(Side)) :- shown(Side).
"""


def world_from(folder, text, **parameters):
    (folder / "world.pl").write_text(text)
    return PrologWorld(folder / "world.pl", **parameters)


def test_effects_follow_their_weights_and_the_observation_hides_the_rest(tmp_path):
    world = world_from(tmp_path, DICE, sides=["One", "it's", 3])
    counts = Counter()
    for seed in range(600):
        world.reset(seed=seed)
        counts.update(world.step(("roll",))[0])
    shares = [counts["shown", side] / 600 for side in ("One", "it's", 3)]
    assert shares == pytest.approx([1 / 6, 2 / 6, 3 / 6], abs=0.05)
    assert counts.total() == 600
    assert ("secret",) in world.whole_state()


def test_worlds_that_take_turns_keep_their_own_randomness(tmp_path):
    def run(world, other):
        world.reset(seed=5)
        for name in ("roll", "peek", "roll"):
            yield world.step((name,))[:3]
            if other:
                other.reset()

    alone = list(run(world_from(tmp_path, DICE), None))
    assert list(run(world_from(tmp_path, DICE), world_from(tmp_path, DICE))) == alone
    assert [(int(reward), done) for _, reward, done in alone] == [(0, False), (0, False), (1, True)]


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("effect(go, [+at(_)]).", "not a ground atom"),
        ("effect(go, [+near(a)]).", "no state/1 declares"),
        ("effect(go, [at(b)]).", r"list of \+Fact and -Fact"),
        ("effect(go, -1, []).", "weight"),
        ("reward(go, much).", "not a number"),
        ("terminal :- terminal.", "loop"),
        ("terminal :- arrived.", "unknown predicate arrived/0"),
    ],
)
def test_a_mistake_is_reported_with_its_line(clause, message, tmp_path):
    def first_step():
        world = world_from(tmp_path, f"state(at/1). start([at(a)]). available(go).\n{clause}")
        world.reset()
        world.step(("go",))

    with pytest.raises(RelRLError, match=rf"world\.pl:2: .*{message}"):
        first_step()


def test_misuse_is_named(tmp_path):
    with pytest.raises(RelRLError, match="no parameter side;"):
        world_from(tmp_path, DICE, side=2)
    with pytest.raises(RelRLError, match="start/1"):
        world_from(tmp_path, "available(go).")
    world = world_from(tmp_path, DICE)
    with pytest.raises(RelRLError, match="reset"):
        world.actions()
    world.reset()
    with pytest.raises(RelRLError, match="cheat is not on offer"):
        world.step(("cheat",))
