"""What the end of an episode pays.

Where a problem has costs and a goal but no reward for it, a learner would gain by stopping at a
dead end, or by putting the costs off for ever. So the ends are paid for. But a learner discounts,
which makes a large reward at the goal a reason to hurry at any price. So they are paid little more
than is needed, which depends on what finishing can cost.

Let C be that cost, and c the cost of the cheapest step. A dead end costs 2C. The goal pays
2C - 100c if that is positive, since 100c is what dawdling costs anyway at a discount of 0.99.

C and c come from one search of at most 20,000 steps, of which learners see nothing else. If it sees
every reachable state, C is the cost of a cheapest plan from the worst state that has one. Otherwise
c is 0, and C is twice the cost of the plan that it found, or is estimated from the problem's size.
"""

from typing import NamedTuple

from relrl_logic.worlds.pddl import amounts, model
from relrl_logic.worlds.pddl.finishing import Costs, measure
from relrl_logic.worlds.pddl.goals import Goal
from relrl_logic.worlds.pddl.model import Number, Problem
from relrl_logic.worlds.pddl.operators import counted

_HORIZON = 100
"""What a cost of 1 in every step adds up to, at the agents' default discount."""


class Endings(NamedTuple):
    goal: Number
    dead_end: Number


def has_costs(problem: Problem) -> bool:
    """Whether the metric minimises what actions do, or counts only what they lose."""
    weights = problem.metric.weights.values()
    gains = [gain for schema in problem.domain.schemas.values() for gain in _gains(schema, problem)]
    minimised = all(weight < 0 for weight in weights)
    return bool(weights) and (minimised or all(greatest <= 0 for _, greatest in gains))


def endings_of(problem: Problem, goal: Goal) -> Endings:
    if problem.metric.at_goal or not problem.metric.weights:
        return Endings(problem.metric.at_goal or 1, 0)
    if problem.goal is None or not has_costs(problem):
        return Endings(0, 0)
    finishing, least_step = measure(problem, goal) or _estimated(problem, goal)
    stake = 2 * max(finishing, -finishing) or 1
    return Endings(max(stake - _HORIZON * least_step, 0), -stake)


def _gains(schema: model.Schema, problem: Problem) -> list[tuple[Number, Number]]:
    """The least and the greatest gain of each of its increases, and of the step itself."""
    gains = [(problem.metric.per_step, problem.metric.per_step)]
    for increase in counted(model.nested(schema.effects), problem):
        corners = [
            weight * extreme
            for extreme in amounts.extremes(increase.amount, problem.values)
            for term, weight in problem.metric.weights.items()
            if term[0] == increase.counter.name
        ]
        gains.append((min(corners), max(corners)))
    return gains


def _estimated(problem: Problem, goal: Goal) -> Costs:
    """As if a plan took the dearest action once for each object and each part of the goal."""
    schemas = problem.domain.schemas.values()
    dearest = max(-sum(least for least, _ in _gains(schema, problem)) for schema in schemas)
    return Costs(dearest * (len(problem.objects) + len(goal.needed) + len(schemas)), 0)
