"""The actions on offer, against every joint action that pyRDDLGym's own check allows."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relrl_logic import RelRLError
from relrl_logic.worlds import RDDLWorld
from relrl_logic.worlds.rddl import completion

NOOP = ("noop",)
TEXT = """
domain rules {
    types { thing : object; side : { @none, @left, @right }; };
    pvariables {
        COST(thing) : { non-fluent, real, default = 1.5 };
        WALL(side) : { non-fluent, bool, default = false };
        NEAR(thing, thing) : { non-fluent, bool, default = false };
        held(thing) : { state-fluent, bool, default = false };
        take(thing) : { action-fluent, bool, default = false };
        rest : { action-fluent, bool, default = true };
        turn : { action-fluent, side, default = @none };
        bid : { action-fluent, int, default = 0 };
    };
    cpfs { held'(?t) = take(?t); };
    reward = 0;
    action-preconditions { bid > -2; 1.5 >= bid; };
    state-action-constraints { RULES };
}
instance some {
    domain = rules;
    objects { thing : { THINGS }; };
    non-fluents { COST(a) = -0.5; WALL(@left); NEAR(a, b); NEAR(c, a); };
    init-state { held(b); };
    max-nondef-actions = MOST;
    horizon = 5;
}
"""
TAKEN = "(sum_{?t : thing} [ take(?t) ])"
RULES = [
    "forall_{?t : thing} [ take(?t) => ~held(?t) ]",
    "forall_{?t : thing} [ held(?t) => take(?t) ]",
    "forall_{?t : thing, ?u : thing} [ NEAR(?u, ?t) ^ take(?t) => take(?u) ]",
    "(exists_{?t : thing} [ take(?t) & ~held(?t) ]) | ~rest",
    f"{TAKEN} == 2",
    f"{TAKEN} <= 1 + bid",
    f"{TAKEN} ~= 1",
    f"mod[{TAKEN}, 2] == abs[bid]",
    f"{TAKEN} / 2 > bid",
    f"(1 / ({TAKEN} - 1) < 1) - rest <= 0",
    "(sum_{?t : thing} [ COST(?t) * take(?t) ]) - bid < 1.5",
    "(avg_{?t : thing} [ take(?t) ]) >= 0.3",
    "(prod_{?t : thing} [ 1 + take(?t) ]) * -bid <= 2",
    "(max_{?t : thing} [ COST(?t) * take(?t) ]) > (min_{?t : thing} [ take(?t) + bid ])",
    "rest <=> (turn == @none)",
    "if (rest) then bid == 0 else turn ~= @right",
    "~WALL(turn)",
    "switch (turn) { case @left : rest, case @right : bid < 0, default : true }",
    "forall_{?t : thing} [ take(?t) => (if (held(?t)) then ~rest else ~WALL(turn)) ]",
]


def world_with(folder, rules, most="pos-inf", things="a, b, c"):
    text = TEXT.replace("RULES", "".join(f"{rule};" for rule in rules))
    path = folder / "rules.rddl"
    path.write_text(text.replace("MOST", str(most)).replace("THINGS", things), encoding="utf-8")
    return RDDLWorld(path)


def legal_sets(world, most):
    options = [[None, ("take", thing)] for thing in "abc"] + [
        [None, ("not_rest",)],
        [None, ("turn", "left"), ("turn", "right")],
        [None, ("bid", -1), ("bid", 1)],
    ]
    simulator = world._task.simulator
    for combination in product(*options):
        *takes, rest, turn, bid = combination
        arrays = {
            "take": np.array([take is not None for take in takes]),
            "rest": np.bool_(rest is None),
            "turn": np.int64(options[4].index(turn)),
            "bid": np.int64(bid[1] if bid else 0),
        }
        chosen = frozenset(filter(None, combination))
        with np.errstate(all="ignore"):
            if len(chosen) <= most and simulator.check_action_preconditions(arrays, silent=True):
                yield chosen


def check_offers(world, most, seed):
    random, over = np.random.default_rng(seed), False
    world.reset(seed=0)
    for time in range(3):
        legal, chosen = set(legal_sets(world, most)), frozenset()
        assert over == (not legal) or time == 0
        while True:
            expected = {action for each in legal if chosen <= each for action in each - chosen}
            assert set(world.actions()) == expected | ({NOOP} if chosen in legal else set())
            if not legal:
                return
            action = world.actions()[random.integers(len(world.actions()))]
            chosen |= {action} - {NOOP}
            _, _, over, _, info = world.step(action)
            complete = action == NOOP or not any(chosen < each for each in legal)
            assert info["time"] == time + complete
            if complete:
                assert chosen in legal
                break


@pytest.mark.parametrize("rule", RULES)
def test_an_action_is_on_offer_if_some_legal_joint_action_has_it(tmp_path, rule):
    check_offers(world_with(tmp_path, [rule]), 6, seed=0)


@given(
    st.lists(st.sampled_from(RULES), min_size=2, max_size=4), st.integers(1, 4), st.integers(0, 99)
)
def test_also_under_several_rules_and_a_limit(tmp_path, rules, most, seed):
    check_offers(world_with(tmp_path, rules, most), most, seed)


def test_a_state_without_a_legal_action_ends_the_episode(tmp_path):
    world = world_with(tmp_path, [RULES[0], f"{TAKEN} == 2"], most=2)
    world.reset(seed=0)
    assert world.actions() == [("take", "a"), ("take", "c")]
    world.step(("take", "c"))
    assert world.step(("take", "a"))[2:4] == (True, False)


MANY = ", ".join(["a, b, c", *(f"t{number}" for number in range(97))])


def test_many_forced_actions_need_no_enumeration(tmp_path):
    world = world_with(tmp_path, ["forall_{?t : thing} [ take(?t) ]"], most=100, things=MANY)
    world.reset(seed=0)
    assert world.actions() == [("take", thing) for thing in MANY.split(", ")]


def test_a_search_that_is_too_long_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(completion, "MOST_TRIES", 50)
    world = world_with(tmp_path, [f"2 * {TAKEN} == 11"], things=MANY)
    with pytest.raises(RelRLError, match=r"rules.rddl:\d+: 50 tries were too few"):
        world.reset(seed=0)
