"""Goal rules in their final form: clauses whose literals stand in the order in which they run."""

from typing import NamedTuple

from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    Map,
    components,
    fact,
    variable,
    variables_of,
)
from relrl_logic.queries.ordering import UnboundError, ordered
from relrl_logic.queries.statistics import Statistics
from relrl_logic.rules.regression.rule import Choice, GoalRule, goal_name


class GoalClause(NamedTuple):
    goal: Literal
    body: Conjunction
    choices: tuple[Choice, ...]
    steps: int
    is_a_move: bool


class GoalProgram(NamedTuple):
    clauses: tuple[GoalClause, ...] = ()
    maps: tuple[tuple[str, Map], ...] = ()
    guards: tuple[tuple[str, Conjunction], ...] = ()
    """By the name of their goal, whose arguments are their first variables."""


def clause_of(rule: GoalRule, guards: Conjunction, statistics: Statistics) -> GoalClause:
    body = [rule.goal, *rule.body]
    if guards:
        names = {variable(n): term for n, term in enumerate(rule.goal.arguments)}
        ready = Literal(Kind.READY, goal_name(rule.goal), tuple(names), guards)
        body.append(ready.renamed(names))
    in_order = _to_nearest(rule, body, statistics) or ordered(body, statistics, frozenset())
    bound = variables_of(body)
    choices = tuple(
        Choice(a, ordered(condition, statistics, bound)) for a, condition in rule.choices
    )
    return GoalClause(rule.goal, in_order, choices, rule.steps, rule.moves is not None)


def _to_nearest(rule: GoalRule, body: list[Literal], statistics: Statistics) -> Conjunction:
    """Where one thing moves, and any target will do for the action, it heads for the nearest."""
    route = next((literal for literal in body if literal.kind is Kind.TOWARD), None)
    if route is None or rule.moves is None:
        return ()
    *_, start, target, onward = route.arguments
    known = tuple(place for place, term in enumerate(rule.moves.arguments) if term != start)
    mover = rule.moves.variables
    if target not in route.variables - mover or not statistics.is_key(rule.moves.predicate, known):
        return ()
    groups = components((x for x in body if x != route), mover | {onward})
    wanted = [x for group in groups if target in variables_of(group) for x in group]
    first_link = [x for group in groups if onward in variables_of(group) for x in group]
    acted_on = variables_of(
        x for action, condition in rule.choices for x in (fact(action), *condition)
    )
    if not wanted or (variables_of(wanted) - mover) & (acted_on | {onward}):
        return ()
    rest = [x for x in body if x != route and x not in wanted and x not in first_link]
    end = frozenset([target])
    try:
        parts = ordered(wanted, statistics, mover, end, end)
    except UnboundError:
        return ()
    return (
        *ordered(rest, statistics, frozenset(), mover),
        Literal(Kind.NEAREST, route.name, route.arguments, parts),
        *ordered(first_link, statistics, variables_of(rest) | {onward}),
    )
