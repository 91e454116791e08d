"""Removes from a rule what the rest of it implies, and tells when one rule covers another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from relrl_logic.logic.terms import Atom
from relrl_logic.queries.literals import (
    OBJECT,
    TESTS,
    Conjunction,
    Kind,
    Literal,
    Variable,
    absent,
    bound_by,
    components,
    fact,
    filled,
    is_variable,
    matched,
    renamed,
    variable,
    variables_in_order,
    variables_of,
)
from relrl_logic.queries.matching import Matcher
from relrl_logic.rules.regression.rule import Choice, GoalRule

_PLAIN = (Kind.FACT, Kind.PENDING, Kind.DIFFERENT)


def simplified(rule: GoalRule, matcher: Matcher) -> GoalRule | None:
    """None if the facts do not determine the rule's action."""
    if len(rule.choices) == 1:
        ((action, condition),) = rule.choices
        rule = replace(rule, body=(*rule.body, *condition), choices=(Choice(action),))
    body = [x for x in dict.fromkeys(rule.body) if x.name != OBJECT]
    body = [x for x in body if x.kind is not Kind.REACHES or len(set(x.arguments[-2:])) == 2]
    bound = bound_by([rule.goal, *body])
    body = [x for x in body if x.kind not in TESTS or x.variables <= bound]
    choices = tuple(
        Choice(action, tuple(x for x in condition if x.name != OBJECT))
        for action, condition in rule.choices
    )
    used = rule.goal.variables.union(*(fact(action).variables for action, _ in choices))
    if not all(
        variables_of([rule.goal, fact(action), *condition]) <= bound | bound_by(condition)
        for action, condition in choices
    ):
        return None
    used |= variables_of(x for _, condition in choices for x in condition)
    if rule.moves is not None:
        used |= rule.moves.variables
    while implied := next(_implied(rule, body, used, matcher), None):
        body = [literal for literal in body if literal not in implied]
    return _renumbered(replace(rule, body=_reduced(tuple(body), used), choices=choices))


def _implied(
    rule: GoalRule, body: Sequence[Literal], used: frozenset[Variable], matcher: Matcher
) -> Iterator[Sequence[Literal]]:
    """Groups of literals that held, in all the sampled states, wherever one other literal did."""
    # Of two that imply each other, a type goes before a relation, and a fixed fact before others.
    body = sorted(body, key=lambda x: (x.predicate in matcher.changing, len(x.arguments)))
    every = [rule.goal, *body]
    for literal in body:
        rest = [other for other in every if other != literal]
        if literal.kind in (Kind.DIFFERENT, Kind.ABSENT) and _is_idle(literal, rest, matcher):
            yield [literal]
        if _is_a_link(literal, rest, matcher):
            yield [literal]
    premises = [[x] for x in reversed(every) if x.kind in (Kind.FACT, Kind.PENDING)]
    for premise in [[], *premises]:
        known = variables_of(premise)
        for group in components((x for x in body if [x] != premise), known):
            own = variables_of(group)
            if (
                own & used <= known
                and (own & known or not premise)
                and rule.moves not in group
                and all(literal.kind is Kind.FACT for literal in group)
                and not matcher.is_ever_true([*premise, absent(group, known)])
            ):
                yield group


def _is_a_link(literal: Literal, rest: Sequence[Literal], matcher: Matcher) -> bool:
    """The step that a route takes is one of its links."""
    for route in (x for x in rest if x.kind is Kind.TOWARD and literal.variables <= x.variables):
        *keys, start, _, onward = route.arguments
        names = {variable(number): term for number, term in enumerate((start, onward, *keys))}
        links = matcher.maps[route.name].onward
        if all(
            any(x.variables <= names.keys() and x.renamed(names) == literal for x in link)
            for link in links
        ):
            return True
    return False


def _is_idle(test: Literal, rest: Sequence[Literal], matcher: Matcher) -> bool:
    """Whether an inequality or a negation always held where the literals on its variables did."""
    about = [x for x in rest if x.variables & test.variables and x.kind in _PLAIN]
    about = [x for x in about if x.variables <= bound_by(about)]
    if test.kind is Kind.ABSENT:
        return bool(test.variables) and not matcher.is_ever_true([*about, *test.parts])
    kept, lost = sorted(test.arguments, key=is_variable)
    return not matcher.is_ever_true(renamed(about, {lost: kept}))


def _reduced(body: Conjunction, used: frozenset[Variable]) -> Conjunction:
    """Plotkin's reduction: a literal goes if the body can be mapped into the rest."""
    for literal in body:
        rest = tuple(other for other in body if other != literal)
        if not literal.variables <= used and _maps_into(body, rest, {term: term for term in used}):
            return _reduced(rest, used)
    return body


def _shapes(literal: Literal) -> Iterator[Atom]:
    """A literal as atoms that match only those of literals that imply it."""
    if literal.kind is Kind.ABSENT:
        names = {term: f"${number}" for number, term in enumerate(literal.arguments)}
        yield (renamed(literal.parts, names), *literal.arguments)
    else:
        yield ((literal.kind, literal.name), *literal.arguments)
    if literal.kind is Kind.DIFFERENT:
        yield ((literal.kind, literal.name), *reversed(literal.arguments))


def _maps_into(
    general: Iterable[Literal], specific: Iterable[Literal], binding: dict[Any, Any]
) -> bool:
    atoms: dict[Any, list[Atom]] = {}
    for atom in (shape for literal in specific for shape in _shapes(literal)):
        atoms.setdefault(atom[0], []).append(atom)

    def search(patterns: list[Atom], binding: dict[Any, Any]) -> bool:
        if not patterns:
            return True
        options = [
            [
                wider
                for atom in atoms[pattern[0]]
                if (wider := matched(pattern, atom, binding)) is not None
            ]
            for pattern in patterns
        ]
        first = min(range(len(patterns)), key=lambda number: len(options[number]))
        rest = patterns[:first] + patterns[first + 1 :]
        return any(search(rest, wider) for wider in options[first])

    patterns = [next(_shapes(literal)) for literal in general]
    return all(pattern[0] in atoms for pattern in patterns) and search(patterns, binding)


def covers(general: GoalRule, specific: GoalRule) -> bool:
    """Whether the first applies to a goal wherever the second does, and has no longer a plan."""
    return (
        general.steps <= specific.steps
        and general.purpose.goal == specific.purpose.goal
        and _maps_into([general.goal, *general.body], [specific.goal, *specific.body], {})
    )


def common_part(first: GoalRule, second: GoalRule, matcher: Matcher) -> GoalRule | None:
    """A generalisation of two rules with one action: the first, less what the second lacks."""
    if first.purpose != second.purpose or len(first.choices) + len(second.choices) != 2:
        return None
    heads = [
        [rule.goal, Literal(Kind.ONCE, *_named(rule.choices[0].action))] for rule in (first, second)
    ]
    target = [*heads[1], *second.body]
    if not _maps_into(heads[0], target, {}):
        return None
    kept: list[Literal] = []
    acted_on = heads[0][1].variables
    for literal in sorted(first.body, key=lambda x: -len(x.variables & acted_on)):
        if _maps_into([*heads[0], *kept, literal], target, {}):
            kept.append(literal)
    # What only said where a route starts is idle without the route.
    groups = components(kept, frozenset())
    anchored = variables_of(heads[0])
    body = [x for g in groups if variables_of(g) & anchored or not variables_of(g) for x in g]
    moves = first.moves if first.moves in body else None
    steps = max(first.steps, second.steps)
    return simplified(
        replace(
            first,
            body=tuple(body),
            steps=steps,
            moves=moves,
            prepares=first.prepares and second.prepares,
        ),
        matcher,
    )


def _named(action: Atom) -> tuple[str, tuple[Any, ...]]:
    return action[0], action[1:]


def _renumbered(rule: GoalRule) -> GoalRule:
    every = [rule.goal, *rule.body, *(x for a, c in rule.choices for x in (fact(a), *c))]
    names = {term: variable(number) for number, term in enumerate(variables_in_order(every))}
    return replace(
        rule,
        goal=rule.goal.renamed(names),
        body=renamed(rule.body, names),
        choices=tuple(Choice(filled(a, names), renamed(c, names)) for a, c in rule.choices),
        moves=rule.moves and rule.moves.renamed(names),
    )
