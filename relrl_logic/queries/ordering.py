"""The order in which to try a conjunction's literals, so that it fails or succeeds quickly.

The literal with fewest solutions goes first. Whatever then falls apart into independent groups is
solved group by group, so that the failure of one never runs through the solutions of another.
"""

import math
from collections.abc import Iterable, Sequence

from relrl_logic.queries.literals import (
    TESTS,
    Conjunction,
    Kind,
    Literal,
    Variable,
    components,
    is_variable,
    variables_of,
)
from relrl_logic.queries.statistics import Statistics

Variables = frozenset[Variable]

# A goal's guards count as this many lookups.
_GUARDS = 200.0
# A whole relation grows with the problem, more than what is related to one object does.
_GROWTH = 4.0


class UnboundError(ValueError):
    """No order of the literals binds every variable before it is tested."""


def ordered(
    literals: Iterable[Literal],
    statistics: Statistics,
    bound: Variables,
    wanted: Variables = frozenset(),
    often_bound: Variables = frozenset(),
) -> Conjunction:
    """All values of the `wanted` variables are kept, and one solution for the rest.

    The result is also to be quick when it is called with the `often_bound` ones known.
    """

    def cost(literal: Literal) -> float:
        fanouts = (_fanout(literal, known, statistics) for known in (bound, bound | often_bound))
        return math.prod(max(fanout, 0.01) for fanout in fanouts)

    def enumerates(group: Sequence[Literal]) -> bool:
        return bool((variables_of(group) - bound) & wanted)

    groups = components(literals, bound)
    groups.sort(key=lambda group: (enumerates(group), len(group) * min(map(cost, group))))
    result: list[Literal] = []
    for group in groups:
        first = min(group, key=cost)
        if math.isinf(cost(first)):
            raise UnboundError(f"nothing binds the variables of {first}")
        rest = [literal for literal in group if literal is not first]
        own = wanted if enumerates(group) else frozenset()
        body = (
            _with_ordered_parts(first, statistics),
            *ordered(rest, statistics, bound | first.variables, own, often_bound),
        )
        may_be_retried = bool(wanted) or group is not groups[-1]
        if may_be_retried and not enumerates(group) and not _is_single(body, bound, statistics):
            body = (Literal(Kind.ONCE, "", (), body),)
        result += body
    return tuple(result)


def _with_ordered_parts(literal: Literal, statistics: Statistics) -> Literal:
    if literal.kind is Kind.ABSENT:
        return literal._replace(parts=ordered(literal.parts, statistics, literal.variables))
    return literal


def _known(literal: Literal, bound: Variables) -> tuple[int, ...]:
    return tuple(
        place
        for place, term in enumerate(literal.arguments)
        if term in bound or not is_variable(term)
    )


def _fanout(literal: Literal, bound: Variables, statistics: Statistics) -> float:
    """Infinite if the literal cannot run yet."""
    known, size = _known(literal, bound), len(literal.arguments)
    if literal.kind in (Kind.FACT, Kind.PENDING):
        fanout = statistics.fanout(literal.predicate, known) if len(known) < size else 0.0
        return fanout * _GROWTH if fanout > 1 and not known else fanout
    if literal.kind is Kind.EQUAL:
        return 0.0 if known else math.inf
    if literal.kind in TESTS:
        return math.inf if len(known) < size else _GUARDS if literal.kind is Kind.READY else 0.1
    source = size - (2 if literal.kind is Kind.REACHES else 3)
    ends = {source, source + 1} if literal.kind is Kind.REACHES else {source + 1}
    if not (set(range(source)) <= set(known) and ends & set(known)):
        return math.inf
    # Whatever is known, a search goes through all the places that one end leads to.
    return statistics.reach[literal.name] * (2 if source + 1 in known else 2.5)


def _is_single(body: Conjunction, bound: Variables, statistics: Statistics) -> bool:
    """Whether there is one solution at most anyway."""
    for literal in body:
        if literal.kind is not Kind.ONCE and not literal.variables <= bound:
            is_lookup = literal.kind in (Kind.FACT, Kind.PENDING)
            # That there is only one of something in the sample may not last.
            known = _known(literal, bound)
            if not (is_lookup and known and statistics.is_key(literal.predicate, known)):
                return False
        bound |= literal.variables
    return True
