"""Rollouts against returns worked out from the true world, and against models that are wrong."""

from types import SimpleNamespace

import numpy as np
import pytest
from model_support import blocks_model
from support import ROOT
from test_lookahead_search import GAMMA, constant, moves

from relrl_logic import Bias, LookaheadAgent, evaluate
from relrl_logic.agents.lookahead.explaining import explained
from relrl_logic.agents.lookahead.no_ops import NoOpPruning, Rewards
from relrl_logic.agents.lookahead.planning import Plan, Planner
from relrl_logic.agents.lookahead.returns import Pay, Returns
from relrl_logic.agents.lookahead.sampler import Sample, StepValue
from relrl_logic.agents.lookahead.settings import Settings
from relrl_logic.agents.lookahead.values import ActionSet, Distilled, Estimates
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.trees.forest import action_heads
from relrl_logic.trees.tree import Node
from relrl_logic.worlds import BlocksWorld, PrologWorld

X, Y = variable(0), variable(1)
RULES = [Test((("goal_on", X, Y),)), Test((("=", Y, "floor"),))]
"""Finish if that is possible, and else take down any block: safe, but wasteful."""
CARRIER = ROOT / "examples" / "carrier"


def plan_of(state, offer, depth, rules=RULES, **options):
    model = blocks_model()
    theory, heads = model.network.theory, action_heads(model.bias)
    policy = DecisionList(theory, heads, [Rule(Path(heads[0], (test,)), 1) for test in rules])
    estimates = Estimates(constant(model, (0,)), constant(model, (0, 1)))
    values = SimpleNamespace(latest=estimates, distilled=lambda: Distilled(policy, estimates[0]))
    no_ops = NoOpPruning(model.network, GAMMA)
    no_ops.rewards = Rewards(0, 0)
    settings = Settings(**{"gamma": GAMMA} | options)
    stored = theory.store(state)
    planner = Planner(model.network, no_ops, values, settings, Pay(0, 1, 0), 0)
    return Plan(planner, ActionSet(stored, offer, no_ops.unpruned(stored, offer)), depth)


def true_return(below, goal, move, free, order):
    after = below | {move[0]: move[1]}
    if move == goal:
        return 1
    onward = sorted(moves(after), key=lambda move: order.index(("move", *move)))
    if free == 1:
        onward = [goal] if goal in onward else [m for m in onward if m[1] == "floor"][:1]
    return GAMMA * max(true_return(after, goal, m, max(free - 1, 1), order) for m in onward)


@pytest.mark.parametrize("seed", range(4))
def test_values_are_the_policys_true_returns(seed):
    world = BlocksWorld(5, moves="all")
    state, offer = world.reset(seed=seed)[0], world.actions()[::-1]
    below = {fact[1]: fact[2] for fact in state if fact[0] == "on"}
    goal = next(fact[1:] for fact in state if fact[0] == "goal_on")
    truth = {("move", *m): true_return(below, goal, m, 1, offer) for m in moves(below)}
    assert plan_of(state, offer, 1).values == pytest.approx(truth)
    deeper = max(true_return(below, goal, move, 2, offer) for move in moves(below))
    assert max(plan_of(state, offer, 2).values.values()) == pytest.approx(deeper)


def start(towers, pair):
    world = BlocksWorld(start=towers, pair=pair, moves="all")
    return world.reset(seed=0)[0], world.actions()


def test_a_wasteful_policy_is_overruled_and_the_explanation_says_how():
    why = explained(plan_of(*start(["ab", "cd", "e"], "ce"), 1))
    assert (why.line[1:], why.ends, why.value) == ([("move", "c", "e")], True, GAMMA)
    assert why.action[:2] == ("move", "d")
    assert "where the policy's move(b, floor) is worth 0.81" in str(why)
    assert why.clause.startswith("expected_reward(move(")


def test_among_equals_the_policys_action_is_kept():
    state, offer = start(["ab", "c", "d"], "ac")
    plan = plan_of(state, offer, 2)
    assert list(plan.values.values()).count(GAMMA) > 1
    assert plan.action == ("move", "b", "floor")


def test_a_policy_that_loops_is_worth_nothing_and_is_rescued():
    plan = plan_of(*start(["a", "b", "cd"], "cb"), 2, rules=[])
    assert plan.rollouts.ceiling == 0
    assert plan.values[plan.action] == GAMMA


def test_a_policy_that_outlasts_the_budget_is_followed():
    plan = plan_of(*start(["ab", "cd", "e"], "ce"), 2, budget=2)
    assert plan.action == ("move", "b", "floor")
    assert "left to the policy" in str(explained(plan))


def test_the_mean_and_spread_of_a_return_are_those_of_its_distribution():
    here = SimpleNamespace(facts=frozenset())
    toss = [Sample(0.3, here, StepValue(1, 1, 0, 0)), Sample(0.7, here, StepValue(0, 0, 0, 0))]
    returns = Returns({here.facts: {0: toss}}, GAMMA, Pay(0, 1, 0), 0)
    values, chances = GAMMA ** np.arange(200), 0.3 * 0.7 ** np.arange(200)
    mean = values @ chances
    assert returns.of(here.facts)[0] == pytest.approx(mean)
    assert returns.spreads(here.facts)[0] == pytest.approx(np.sqrt((values - mean) ** 2 @ chances))


def test_a_goal_learned_in_one_size_does_not_make_plan_cycle_in_another():
    """With three balls, "all in the yard" and "three in the yard" cannot be told apart."""
    agent = LookaheadAgent(Bias.from_file(CARRIER / "bias.pl"), budget=100)
    agent.learn(PrologWorld(CARRIER / "world.pl", balls=[3]), episodes=15, max_steps=60)
    larger = PrologWorld(CARRIER / "world.pl", balls=[5])
    assert evaluate(agent, larger, 1, method="plan", max_steps=14).success_rate == 1

    state = {("robot_at", "yard"), ("ball_at", "b0", "shed")}
    state |= {("ball_at", f"b{number}", "yard") for number in (1, 2, 3)}
    offer = agent.model.actions(state)
    tree = agent.model.network.parts["drop", 1].end.tree
    three = (
        ("aggregate_all", "count", ("ball_at", ("$l", 1), "yard"), ("$l", 0)),
        (">=", ("$l", 0), 3),
    )
    tree.root.split(Test(three).at(1), Node(1.0), Node(0.0))
    tree.reshaped()
    assert "the depth is 0" in agent.explain(state, offer, "plan").reason
    assert agent.plan(state, offer) == ("go", "shed")
