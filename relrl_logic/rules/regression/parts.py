"""Finds the runs of literals that several clauses share, so that each can be written once."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    Variable,
    components,
    fact,
    flattened,
    numbering,
    standard,
    variables_in_order,
)
from relrl_logic.rules.regression.program import GoalClause

_PLAIN = (Kind.FACT, Kind.PENDING, Kind.DIFFERENT)
_LONGEST = 8


class Part(NamedTuple):
    head: Literal
    body: Conjunction
    action: str
    """Of the clauses that have it nearest the goal, moves aside."""


def with_named_parts(clauses: Sequence[GoalClause]) -> tuple[list[GoalClause], list[Part]]:
    """A call stands in a run's place, so the literals still run in the same order."""
    result = list(clauses)
    parts: list[Part] = []
    while True:
        users: dict[Conjunction, list[GoalClause]] = {}
        for clause in result:
            for run in dict.fromkeys(map(standard, _runs(clause.body))):
                users.setdefault(run, []).append(clause)
        best = max(users, key=lambda run: _saving(run, users[run]), default=None)
        if best is None or _saving(best, users[best]) < 0:
            return result, parts
        shared = {term for clause in users[best] for term in _shared(best, clause)}
        head = Literal(
            Kind.CALL, str(len(parts)), tuple(t for t in variables_in_order(best) if t in shared)
        )
        rank = min((clause.is_a_move, clause.steps) for clause in users[best])
        nearest = [c.choices[0].action[0] for c in users[best] if (c.is_a_move, c.steps) == rank]
        parts.append(Part(head, best, _shared_words(nearest)))
        result = [clause._replace(body=_replaced(clause.body, parts[-1])) for clause in result]


def _shared_words(actions: Sequence[str]) -> str:
    """`sample` for `sample_rock` and `sample_soil`; failing that, the first."""
    columns = zip(*(re.split(r"[-_]", action) for action in actions), strict=False)
    shared = itertools.takewhile(lambda words: len(set(words)) == 1, columns)
    return "_".join(words[0] for words in shared) or actions[0]


def _saving(run: Conjunction, users: Sequence[GoalClause]) -> int:
    return len(users) * (len(run) - 1) - len(run) - 1


def _runs(body: Conjunction) -> Iterator[Conjunction]:
    for start, literal in enumerate(body):
        if literal.kind in (Kind.ONCE, Kind.NEAREST):
            yield from _runs(literal.parts)
        for end in range(start + 2, min(len(body), start + _LONGEST) + 1):
            if _is_worth_a_name(body[start:end]):
                yield body[start:end]


def _is_worth_a_name(run: Conjunction) -> bool:
    """It is about one thing, and says more than its name would."""
    kinds = [literal.kind for literal in run]
    return (
        all(kind in _PLAIN for kind in kinds)
        and len(components(run, frozenset())) == 1
        and (len(run) > 2 or Kind.PENDING in kinds)
    )


def _shared(part: Conjunction, clause: GoalClause) -> Iterator[Variable]:
    """The part's variables that the rest of a clause uses."""
    actions = [x for action, condition in clause.choices for x in (fact(action), *condition)]
    for run in (run for run in _runs(clause.body) if standard(run) == part):
        outside = {
            t for x in flattened([*clause.body, *actions]) if x not in run for t in x.arguments
        }
        yield from (new for old, new in numbering(run).items() if old in outside)


def _replaced(body: Conjunction, part: Part) -> Conjunction:
    if not body:
        return ()
    run = body[: len(part.body)]
    if standard(run) == part.body:
        names = {new: old for old, new in numbering(run).items()}
        return (part.head.renamed(names), *_replaced(body[len(run) :], part))
    first = body[0]
    if first.kind in (Kind.ONCE, Kind.NEAREST):
        first = first._replace(parts=_replaced(first.parts, part))
    return (first, *_replaced(body[1:], part))
