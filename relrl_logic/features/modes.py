"""Expressions as modes. Writing one adds the rules that it calls to the book."""

from collections.abc import Sequence

from relrl_logic.features.expressions import (
    Concept,
    Literal,
    Meeting,
    Number,
    Scope,
    Subject,
    subject,
)
from relrl_logic.features.rulebook import Rulebook, variable_names
from relrl_logic.features.sampled import Sort


def mode(*goals: str) -> str:
    return f"rmode(({', '.join(goals)}))." if len(goals) > 1 else f"rmode({goals[0]})."


def _input(name: str, sort: Sort) -> Subject:
    return [f"+{variable}" for variable in subject(name, sort)]


def literal_mode(book: Rulebook, literal: Literal) -> str:
    names = iter(variable_names(len(literal.relation.types)))
    return mode(literal.goal(book, *([f"+{next(names)}" for _ in slot] for slot in literal.slots)))


def concept_mode(book: Rulebook, concept: Concept) -> str:
    """A conjunction stays one in the mode, so that learners pay for each of its literals."""
    return mode(*concept.goals(Scope(book, "Other"), _input("X", concept.sort)))


def existence_mode(book: Rulebook, concept: Concept) -> str:
    return mode(*concept.goals(Scope(book, "Other"), subject("Any", concept.sort)))


def meeting_mode(book: Rulebook, meeting: Meeting) -> str:
    inputs = _input("X", meeting.first.source), _input("Y", meeting.second.source)
    return mode(*meeting.goals(Scope(book, "Other"), *inputs))


def threshold_mode(book: Rulebook, number: Number, cuts: Sequence[int] = ()) -> str:
    """Without `cuts`, the learner finds them in its data."""
    listed = f"[{', '.join(map(str, cuts))}]" if cuts else ""
    return mode(number.goal(book, _input("X", number.sort), "N"), f"N > #{listed}")


def comparison_mode(book: Rulebook, number: Number) -> str:
    near, far = (number.goal(book, _input(x, number.sort), n) for x, n in ("XN", "YM"))
    return mode(near, far, "N < M")


def defined_mode(book: Rulebook, number: Number) -> str:
    return mode(number.goal(book, _input("X", number.sort), "_"))
