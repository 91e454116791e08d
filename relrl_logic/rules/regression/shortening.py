"""Shorter plans from the same rules: other orders, and a preference among a rule's targets."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    absent,
    fact,
    variable,
    variables_in_order,
)
from relrl_logic.rules.regression.repairs import overtakings, promoted, tier_moves
from relrl_logic.rules.regression.rule import GoalRule
from relrl_logic.rules.regression.rulebook import Order
from relrl_logic.rules.regression.running import Problem
from relrl_logic.rules.regression.trials import Trials
from relrl_logic.sampling import spread


def shortened(
    trials: Trials, order: Order, problems: Sequence[Problem], *, are_given: bool
) -> Order:
    """Takes each change that saves steps on a panel of the larger problems, and then on all."""
    panel = spread(problems[len(problems) // 3 :], trials.settings.panel)
    limit = min(trials.work + 0.2 * trials.settings.work, 0.8 * trials.settings.work)
    # Made-up problems are too alike to show that a preference is more than luck.
    for changes in (_reorderings, _preferences) if are_given else (_reorderings,):
        while trials.work < limit:
            hopeful = itertools.takewhile(
                lambda _: trials.work < limit, changes(trials, order, panel)
            )
            better = next(
                (c for c in hopeful if _is_shorter(trials, order, c, panel, problems)), None
            )
            if better is None:
                break
            order = better
    return order


def _is_shorter(
    trials: Trials,
    order: Order,
    rival: Order,
    panel: Sequence[Problem],
    problems: Sequence[Problem],
) -> bool:
    is_longer_text = len(rival.added) > len(order.added)
    least = trials.settings.least_gain_for_rule if is_longer_text else trials.settings.least_gain
    if trials.gain(order, rival, panel) <= least:
        return False
    savings = trials.savings(order, rival, problems) or [0.0]
    noise = trials.settings.standard_errors * math.hypot(*savings) if is_longer_text else 0
    return sum(savings) > max(least, noise)


def _overtakings(
    trials: Trials, order: Order, panel: Sequence[Problem]
) -> list[tuple[GoalRule, GoalRule]]:
    pairs = dict.fromkeys(
        pair
        for problem in panel[::3]
        for pair in overtakings(trials.book, order, problem, trials.run(order, problem).firings)
    )
    return sorted(pairs, key=lambda pair: (pair[0].steps, pair[1].steps))


def _reorderings(trials: Trials, order: Order, panel: Sequence[Problem]) -> Iterator[Order]:
    yield _eager(trials, order, panel)
    yield from (promoted(order, *pair) for pair in _overtakings(trials, order, panel))
    yield from tier_moves(trials.book, order)


def _eager(trials: Trials, order: Order, panel: Sequence[Problem]) -> Order:
    """Doing what can be done before moving on may pay only once several rules do it."""
    tried: set[tuple[GoalRule, GoalRule]] = set()
    while pairs := [
        (rule, chosen)
        for rule, chosen in _overtakings(trials, order, panel)
        if rule.moves is None and chosen.moves is not None and (rule, chosen) not in tried
    ]:
        tried.update(pairs)
        for rule, chosen in pairs:
            rival = promoted(order, rule, chosen)
            is_behind = order.level(rule) >= order.level(chosen)
            if is_behind and trials.gain(order, rival, panel) >= -trials.settings.least_gain:
                order = rival
    return order


def _preferences(trials: Trials, order: Order, panel: Sequence[Problem]) -> Iterator[Order]:
    """A copy of a rule goes before it, with one more condition on where it heads."""
    seen: dict[GoalRule, list[Facts]] = {}
    for problem in panel[::2]:
        for firing in trials.run(order, problem).firings:
            if firing.by.rule.moves is not None:
                seen.setdefault(firing.by.rule, []).append(firing.node.facts)
    for rule, states in sorted(seen.items(), key=lambda item: -len(item[1])):
        for condition in _conditions(trials, rule, spread(states, 6), panel[0].goals):
            copy = replace(rule, body=(*rule.body, *condition))
            if trials.book.can_run(copy):
                rival = replace(order, added=(*order.added, copy))
                yield replace(rival, promoted={**order.promoted, copy: order.level(rule) - 0.01})


def _conditions(
    trials: Trials, rule: GoalRule, states: Sequence[Facts], goals: Sequence[Literal]
) -> Iterator[Conjunction]:
    """That something with business of its own is, or is not, related to a target of the rule."""
    matcher = trials.book.model.matcher
    own = variables_in_order([rule.goal, *rule.body])
    assert rule.moves is not None
    targets = [x.arguments[-2] for x in rule.body if x.kind is Kind.TOWARD]
    ends = targets or rule.choices[0].action[1:]
    subjects = [
        t for t in own if t in (*ends, *rule.goal.arguments) and t not in rule.moves.variables
    ]
    other, *spare = (variable(len(own) + number) for number in range(8))
    predicates = dict.fromkeys((a[0], len(a) - 1) for state in states for a in state.listed())
    links = [name for name, arity in predicates if arity == 2]
    business = [
        fact((name, other, *spare[: arity - 1]))
        for name, arity in predicates
        if (name, arity) in matcher.changing and 0 < arity <= len(spare)
    ] + [
        g.renamed(dict(zip(g.arguments, (other, *spare), strict=False)))
        for g in goals
        if g.arguments
    ]
    base = [rule.goal, *rule.body]
    for subject, name, more in itertools.product(subjects, links, business):
        for link in (fact((name, other, subject)), fact((name, subject, other))):
            parts = (link, more)
            if link.name == more.name:
                continue
            sides = [parts, (absent(parts, own),)]
            # It is of use only if it tells the rule's solutions in one state apart.
            queries = [matcher.query([*base, *side], ()) for side in sides]
            if any(
                all(next(query(state), None) is not None for query in queries) for state in states
            ):
                yield from sides
