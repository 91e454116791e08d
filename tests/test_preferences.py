"""Rules that take, of the actions that pass their tests, that with most or least of something."""

import math

import numpy as np
import pytest
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st
from support import choice_query, swipl

import relrl_logic
from relrl_logic import Bias, FittedAgent, Policy
from relrl_logic.logic.language import Language
from relrl_logic.logic.quantities import GREATEST, LEAST, QuantityTable, preferring, quantities_in
from relrl_logic.logic.query import Path
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.forest import action_heads

# An item may have several bids, or none.
BIAS = Bias.from_text("""
state(open(item)). state(bid(item, money)). state(size(item, metres, metres)). action(take(item)).
rmode(open(+X)).
rmode((bid(+X, B), B > #[1])).
rmode((size(+X, W, H), #[2] < W * H)).
""")


@pytest.fixture(scope="module")
def shop():
    """Takes the open item with the highest bid, and of those the one of least area."""
    theory, (head,) = Theory(BIAS), action_heads(BIAS)
    is_open, *thresholds = Language(theory).candidates(Path(head)).ready
    bid, area = quantities_in(thresholds, Path(head))
    rule = preferring(preferring(Path(head, (is_open,)), bid, GREATEST), area, LEAST)
    return theory, rule, DecisionList(theory, [head], [Rule(rule, 1)])


def offer_of(items):
    facts = set()
    for number, (is_open, bids, width) in enumerate(items):
        facts |= {("open", f"i{number}")} if is_open else set()
        facts |= {("bid", f"i{number}", bid) for bid in bids} | {("size", f"i{number}", width, 2)}
    return frozenset(facts), [("take", f"i{number}") for number in range(len(items))]


def best(items):
    keys = {n: (-max(bids), w) for n, (is_open, bids, w) in enumerate(items) if is_open and bids}
    return [number for number, key in keys.items() if key == min(keys.values())]


def random_items(random, count):
    def bids():
        return random.choice([-1.5, 0.5, 2, 3], random.integers(3)).tolist()

    return [(random.random() < 0.7, bids(), int(random.integers(1, 4))) for _ in range(count)]


ITEM = st.tuples(
    st.booleans(), st.lists(st.sampled_from([-1.5, 0, 2]), max_size=2), st.integers(1, 2)
)


@settings(max_examples=40)
@given(st.lists(ITEM, min_size=1, max_size=5))
def test_training_and_acting_agree_with_brute_force(shop, items):
    theory, rule, policy = shop
    state, actions = offer_of(items)
    stored, table = theory.store(state), QuantityTable(Language(theory), rule.head)
    rows = np.array([table.add(Example.of((stored,), action)) for action in actions])
    assert table.preferred(rule, rows, np.zeros(len(rows), int)).tolist() == best(items)
    assert policy.choose(stored, actions) == (best(items) or [0])[0]


def test_plain_prolog_and_long_offers_choose_the_same(shop, tmp_path):
    theory, _, policy = shop
    cases = [
        random_items(np.random.default_rng(n), count) for n, count in enumerate([5] * 20 + [300])
    ]
    expected = [(best(items) or [0])[0] for items in cases]
    offers = list(map(offer_of, cases))
    assert [policy.choose(theory.store(state), actions) for state, actions in offers] == expected
    policy.add_to(program := ProgramText(theory, ""))
    queries = [choice_query(*offer) for offer in offers]
    assert swipl(tmp_path, str(program), queries) == list(map(str, expected))


def test_a_threshold_mode_is_enough_to_learn_the_greatest(tmp_path):
    bias = Bias.from_text(
        "state(value(lot, money)). action(take(lot)). rmode((value(+X, V), V > #))."
    )
    agent = FittedAgent(bias).learn(zoo.Auction(), 150)
    assert agent.rule_texts() == [
        "best_action(Actions, take(Lot)) :-\n"
        "    order_by([desc(Money)],\n"
        "        ( member(take(Lot), Actions),\n"
        "          value(Lot, Money)\n"
        "        )),\n"
        "    !."
    ]
    agent.save(tmp_path / "agent")
    loaded, exported = relrl_logic.load(tmp_path / "agent"), Policy.from_text(agent.to_prolog())
    for each in (agent, loaded, exported):
        assert zoo.share_of_best_choices(each, zoo.Auction((30,)), episodes=5) == 1
    state = frozenset({("value", "a", 1), ("value", "b", 3), ("value", "c", 2)})
    why = agent.explain(state, [("take", lot) for lot in "abc"])
    assert why.bindings == {"Lot": "b", "Money": 3}
    assert [offer.action[1] for offer in why.offers] == ["b", "c", "a"]


def test_a_bias_with_its_own_order_by_gets_no_preferences():
    text = "state(value(lot, n)). action(take(lot)). rmode((value(+X, V), V > #)). order_by(a, b)."
    assert "order_by" not in FittedAgent(Bias.from_text(text)).learn(zoo.Auction(), 70).draw()


class Endless(zoo.Auction):
    """Values of any size, and noise."""

    def start(self):
        self.values = dict(zip("abc", self.random.permutation(3).tolist(), strict=True))

    def facts(self):
        sizes = -math.inf, 5, self.pick([10**400, math.inf])
        return [("value", lot, sizes[rank]) for lot, rank in self.values.items()]

    def apply(self, _, lot):
        return self.values[lot] + self.random.normal() / 4, True


def test_numbers_beyond_floats_can_be_preferred():
    text = "state(value(lot, n)). action(take(lot)). rmode((value(+X, V), V > #[0]))."
    agent = FittedAgent(Bias.from_text(text)).learn(Endless(), 70)
    assert zoo.share_of_best_choices(agent, Endless()) == 1
