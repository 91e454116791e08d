"""Guards that make one goal wait for another, from a run in which the two clashed."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from relrl_logic.logic.terms import Atom
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import (
    OBJECT,
    Kind,
    Literal,
    absent,
    different,
    fact,
    variable,
)
from relrl_logic.queries.matching import Matcher, succeeds
from relrl_logic.queries.ordering import ordered


class Conflict(NamedTuple):
    """In this state a goal was taken up, and a rival that should have come first was pending."""

    facts: Facts
    goal: Literal
    row: Row
    rival: Literal
    rival_row: Row


def guards_against(conflict: Conflict, matcher: Matcher) -> Iterator[Literal]:
    """Each says: no goal like the rival is pending, and related to this one as the rival was."""
    facts, goal, row, rival, rival_row = conflict
    own = [variable(number) for number in range(len(row))]
    theirs = [variable(len(row) + number) for number in range(len(rival_row))]
    waiting = rival.renamed(dict(zip(rival.arguments, theirs, strict=True)))
    objects = dict(zip((*own, *theirs), row + rival_row, strict=True))
    for relation in _relations(facts, own, theirs, objects, waiting, matcher):
        (rival_literal,) = (literal for literal in relation if literal.kind is Kind.PENDING)
        pairs = [
            pair for pair in zip(own, rival_literal.arguments, strict=False) if len(set(pair)) == 2
        ]
        for apart in [(), *((different(*pair),) for pair in pairs)]:
            rivals = set(
                matcher.query([*relation, *apart], own, rival_literal.arguments)(facts, *row)
            )
            # A goal must not wait for itself.
            if rival_row in rivals and not (goal.name == rival.name and row in rivals):
                yield from ordered(
                    [absent([*relation, *apart], own)], matcher.statistics, frozenset(own)
                )
                if not apart:
                    break


def _relations(
    facts: Facts,
    own: Sequence[Any],
    theirs: Sequence[Any],
    objects: dict[Any, Any],
    waiting: Literal,
    matcher: Matcher,
) -> Iterator[list[Literal]]:
    """The rival shares an object with the goal, or a route or one fact joins the two."""
    for mine, other in itertools.product(own, theirs):
        for name, plan in matcher.maps.items():
            for ends in ((mine, other), (other, mine)) if not plan.keys else ():
                route = Literal(Kind.REACHES, name, ends)
                if succeeds(matcher.query([route], ends)(facts, *map(objects.get, ends))):
                    yield [route, waiting]
        if objects[mine] == objects[other]:
            yield [waiting.renamed({other: mine})]
    for atom in facts.listed():
        if atom[0] != OBJECT and any(objects[other] in atom[1:] for other in theirs):
            for pattern in _liftings(atom, objects):
                is_about_both = set(pattern[1:]) & set(own) or len(pattern) == 2
                if is_about_both and set(pattern[1:]) & set(theirs) and pattern != waiting.atom:
                    yield [fact(pattern), waiting]


def _liftings(atom: Atom, objects: dict[Any, Any]) -> Iterator[Atom]:
    options = [
        [term for term, own in objects.items() if own == value] or [variable(len(objects) + place)]
        for place, value in enumerate(atom[1:])
    ]
    return ((atom[0], *terms) for terms in itertools.product(*options))
