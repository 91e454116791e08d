"""Changes to an order that might mend a run which cycled or met a dead end."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl_logic.queries.facts import Row
from relrl_logic.queries.literals import Literal
from relrl_logic.rules.regression.guards import Conflict, guards_against
from relrl_logic.rules.regression.protection import protections
from relrl_logic.rules.regression.rule import GoalRule
from relrl_logic.rules.regression.rulebook import Order, Rulebook
from relrl_logic.rules.regression.running import End, Firing, Problem, Run

_MOST_BLAMED = 12
_MOST_GUARDS = 40


def repairs(book: Rulebook, order: Order, problem: Problem, run: Run) -> Iterator[Order]:
    """The broadest first: an order of goals, then a guard, then the place of one rule."""
    blamed, rivals = _blame(book, problem, run)
    rules = list(dict.fromkeys(firing.by.rule for firing in blamed))
    yield from tier_moves(book, order)
    for name, guard in itertools.islice(
        _guards(book, order, problem, blamed, rivals), _MOST_GUARDS
    ):
        yield replace(order, guards={**order.guards, name: (*order.guards.get(name, ()), guard)})
    for shield in dict.fromkeys(map(tuple, protections(book, problem, blamed))):
        first = min(map(order.tier, book.rules)) - 1
        tiers = {**order.tiers, **{rule.purpose: first for rule in shield}}
        yield replace(order, added=(*order.added, *shield), tiers=tiers)
    passed = run.firings if run.end is End.STUCK else blamed
    for rule, chosen in overtakings(book, order, problem, passed):
        yield promoted(order, rule, chosen)
    for rule in rules:
        yield replace(order, dropped=order.dropped | {rule})


def tier_moves(book: Rulebook, order: Order) -> Iterator[Order]:
    """The goals of one name, or of one name and achiever, move between the others or join them."""
    tiers = {rule.purpose: order.tier(rule) for rule in book.rules}
    names = dict.fromkeys(purpose.goal for purpose in tiers)
    groups = [frozenset(p for p in tiers if p.goal == name) for name in names]
    for group in dict.fromkeys([*groups, *(frozenset([purpose]) for purpose in tiers)]):
        others = sorted({tier for purpose, tier in tiers.items() if purpose not in group})
        if others:
            between = [(low + high) / 2 for low, high in itertools.pairwise(others)]
            for tier in (others[-1] + 1, others[0] - 1, *between, *others):
                if any(tiers[purpose] != tier for purpose in group):
                    yield replace(order, tiers={**order.tiers, **dict.fromkeys(group, tier)})


def overtakings(
    book: Rulebook, order: Order, problem: Problem, firings: Sequence[Firing]
) -> list[tuple[GoalRule, GoalRule]]:
    """Each rule that had another action to offer, with the one of its tier that came before it."""
    rules = book.listed(order)
    return list(
        dict.fromkeys(
            (other.rule, by.rule)
            for node, by, action in firings
            for other in rules
            if order.tier(other.rule) == order.tier(by.rule)
            and problem.action(node, other) not in (None, action)
        )
    )


def promoted(order: Order, rule: GoalRule, before: GoalRule) -> Order:
    return replace(order, promoted={**order.promoted, rule: order.level(before) - 0.25})


def _blame(
    book: Rulebook, problem: Problem, run: Run
) -> tuple[list[Firing], list[tuple[Literal, Row]]]:
    """The steps at fault, and the goals that suffered: those in the cycle, or the first lost."""
    nodes = [*(firing.node for firing in run.firings), run.last]
    if problem.lost_goals(run.last):
        fatal = bisect.bisect(
            range(len(nodes)), False, key=lambda n: bool(problem.lost_goals(nodes[n]))
        )
        return run.firings[:fatal][-1:], problem.lost_goals(nodes[fatal])
    first = nodes.index(run.last) if run.end is End.CYCLE else 0
    blamed = run.firings[first:][-_MOST_BLAMED:]
    if run.end is End.STUCK:
        return blamed[::-1], problem.pending(run.last.facts)
    served = [goals_of(book, problem, firing) for firing in blamed]
    return blamed, list(dict.fromkeys(goal for goals in served for goal in goals))


def goals_of(book: Rulebook, problem: Problem, firing: Firing) -> list[tuple[Literal, Row]]:
    rule, facts = firing.by.rule, firing.node.facts
    rows = set(book.served(rule, facts, firing.action))
    return [
        (g, row) for g, row in problem.pending(facts) if g.name == rule.goal.name and row in rows
    ]


def _guards(
    book: Rulebook,
    order: Order,
    problem: Problem,
    blamed: Sequence[Firing],
    rivals: Sequence[tuple[Literal, Row]],
) -> Iterator[tuple[str, Literal]]:
    seen = {(name, guard) for name, guards in order.guards.items() for guard in guards}
    for firing in blamed:
        facts = firing.node.facts
        waiting = [rival for rival in problem.pending(facts) if rival in rivals]
        allowed = book.ready_goals(problem, firing.node, order)
        ready = [goal for goal in goals_of(book, problem, firing) if goal in allowed]
        for own, rival in itertools.product(ready[:1], waiting):
            if own != rival:
                for guard in guards_against(Conflict(facts, *own, *rival), book.model.matcher):
                    if (own[0].name, guard) not in seen:
                        seen.add((own[0].name, guard))
                        yield own[0].name, guard
