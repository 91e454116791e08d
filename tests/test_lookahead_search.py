import functools

import numpy as np
import pytest
from model_support import Scripted, blocks_model, random_log

from relrl_logic import Bias
from relrl_logic.agents.lookahead.no_ops import NoOpPruning, Rewards
from relrl_logic.agents.lookahead.sampler import ModelSampler
from relrl_logic.agents.lookahead.search import Search
from relrl_logic.agents.lookahead.settings import Settings
from relrl_logic.agents.lookahead.trust import Trust, errors_of
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.query import Test
from relrl_logic.model.cycles import Acyclic
from relrl_logic.model.relations import Query
from relrl_logic.model.world_model import WorldModel
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.tree import Node
from relrl_logic.worlds import BlocksWorld

GAMMA, GUESS = 0.9, 0.25


def constant(model, offsets):
    forest = Forest.blank(model.network.theory, action_heads(model.bias, offsets))
    for tree in forest.trees.values():
        tree.root.value = GUESS
    return forest


def sampler_of(model):
    return ModelSampler(model.network, constant(model, (0, 1)), np.random.default_rng(0))


def search(model, state, offer, depth, **options):
    """The values of the unpruned actions when every guess is GUESS, and their search."""
    no_ops = NoOpPruning(model.network, GAMMA)
    no_ops.rewards = Rewards(0, 0)
    settings = Settings(**{"gamma": GAMMA, "selective": False} | options)
    searcher = Search(sampler_of(model), no_ops, constant(model, (0,)), settings)
    stored = model.network.theory.store(state)
    unpruned = no_ops.unpruned(stored, offer)
    return dict(
        zip(unpruned, searcher.run(stored, offer, unpruned, depth).q, strict=True)
    ), searcher


def moves(below):
    clear = [block for block in below if block not in below.values()]
    return [(x, y) for x in clear for y in [*clear, "floor"] if y not in (x, below[x])]


def expectimax(below, goal, move, depth, slip):
    """`slip` has the chance for a block that starts on the floor, and for one that does not."""
    block, to = move
    chance = 0 if to == "floor" else slip[below[block] != "floor"]
    total = 0
    for weight, place in ((1 - chance, to), (chance, "floor")):
        after = below | {block: place}
        if after[goal[0]] == goal[1]:
            total += weight
        elif depth == 1:
            total += weight * GUESS
        elif weight:
            best = max(expectimax(after, goal, m, depth - 1, slip) for m in moves(after))
            total += weight * GAMMA * best
    return total


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("slip", [0.0, 0.2])
def test_values_are_those_of_brute_force(depth, slip):
    model = blocks_model(slip)
    probe = BlocksWorld(start=["ab", "c", "d"], pair="da").reset(seed=0)[0]
    learned = [1 - model.probabilities(probe, ("move", x, "c"))["on", x, "c"] for x in "db"]
    world = BlocksWorld(3, moves="legal" if slip else "all")
    for seed in range(4):
        state, _ = world.reset(seed=seed)
        below = {fact[1]: fact[2] for fact in state if fact[0] == "on"}
        goal = next(fact[1:] for fact in state if fact[0] == "goal_on")
        truth = {("move", *m): expectimax(below, goal, m, depth, learned) for m in moves(below)}
        assert search(model, state, world.actions(), depth)[0] == pytest.approx(truth)


@functools.cache
def start_of(blocks):
    world = BlocksWorld(blocks, moves="all")
    return world.reset(seed=3)[0], world.actions()


def test_repeated_states_are_expanded_once():
    values, searcher = search(blocks_model(), *start_of(3), 10**9)
    # Three blocks have 13 states, with 30 moves in all.
    assert searcher.spending.spent <= 13 + 30
    assert max(values.values()) in [pytest.approx(GAMMA**steps) for steps in range(3)]


@pytest.mark.parametrize("slip", [0.0, 0.2])
def test_an_explosive_search_meets_the_budget(slip):
    world = BlocksWorld(9)
    state, _ = world.reset(seed=3)
    values, searcher = search(
        blocks_model(slip), state, world.actions(), 10**9, width=10**9, budget=150
    )
    assert 150 <= searcher.spending.spent <= 160
    assert set(values) == set(world.actions())


def test_a_budget_too_small_for_the_root_falls_back_on_q():
    values, searcher = search(blocks_model(), *start_of(9), 2, budget=1)
    assert searcher.spending.spent == 1
    assert list(values.values()) == [GUESS] * len(values)


def test_a_selective_search_spends_less():
    spent = [
        search(blocks_model(), *start_of(5), 3, selective=selective)[1].spending.spent
        for selective in (True, False)
    ]
    assert spent[0] < spent[1]


def test_if_every_action_is_pruned_none_is():
    state, _ = start_of(3)
    idle = [("move", "floor", "a"), ("move", "a", "a")]
    assert list(search(blocks_model(), state, idle, 2)[0]) == idle


def test_a_state_that_breaks_the_rules_costs_only_its_sample():
    bias = Bias.from_text(
        "state(level(number)). state(coin). action(toss). fragile :- coin, level(N), _ is 1 / N."
    )
    tossing = Scripted(
        lambda _: {("level", 1)},
        lambda _: [("toss",)],
        lambda state, _, random: (
            state | {("coin",)} if random.random() < 0.5 else state,
            0,
            False,
        ),
    )
    model = WorldModel(bias).fit(random_log(tossing, 60, length=1))
    state, q = frozenset({("level", 0)}), constant(model, (0, 1))
    sampler, tree = ModelSampler(model.network, q, np.random.default_rng(0)), q.trees["toss", 0]
    tree.root.split(Test(("fragile",)).at(1), Node(1.0), Node(0.0))
    tree.reshaped()
    scene = model.network.scene(model.network.theory.store(state), [])
    (outcomes,) = sampler.outcomes(model.network.forecasts([Query(scene, ("toss",))]), 4)
    assert [(outcome.weight, outcome.state.facts) for outcome in outcomes] == [(1, state)]


def test_a_cycle_is_refused_until_one_has_been_seen(blocks_bias):
    acyclic, chain = Acyclic(blocks_bias), frozenset({("on", "a", "b"), ("on", "b", "c")})
    ring = chain | {("on", "c", "a")}
    acyclic.observe(chain)
    assert acyclic.allows(chain | {("on", "a", "c")}, chain)
    assert not acyclic.allows(ring, chain)
    acyclic.observe(ring)
    assert acyclic.allows(ring, chain)


def test_errors_that_change_reward_weigh_most():
    model = blocks_model()
    state, _ = BlocksWorld(start=["a", "b", "c"], pair="ab").reset(seed=0)
    store, action = model.network.theory.store, ("move", "a", "c")
    expected = frozenset(model.probabilities(state, action))
    solved = frozenset(model.probabilities(state, ("move", "a", "b")))
    steps = [
        Transition(store(state), [action], action, reward, store(following), [], bool(reward))
        for following, reward in [(expected, 0), (expected - {("clear", "b")}, 0), (solved, 1)]
    ]
    errors = errors_of(sampler_of(model), model.network.foresee(steps), steps, 1.0)
    assert errors == pytest.approx([0, 0.01, 1])


def test_depth_follows_the_error():
    assert [Trust(error).depth(5) for error in (1, 0.09, 0.03, 0)] == [0, 1, 3, 5]
    trust = Trust()
    trust.add([0] * 99)
    assert trust.depth(5) == 5
    trust.add([1] * 20)
    assert trust.depth(5) == 0
