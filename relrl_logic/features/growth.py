"""A longer bias, for when a learner meets choices that its tests cannot tell apart.

The grammar is searched on the states where a rule took a surely worse action, up to size 8. Up to
four tests are added at a time: those that tell most of the pairs of actions apart for their size.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from relrl_logic.arrays import Bools, Ints
from relrl_logic.data.records import Choice
from relrl_logic.errors import RelRLError
from relrl_logic.features import modes
from relrl_logic.features.excerpts import Sample
from relrl_logic.features.expressions import Concept, Meeting, Number
from relrl_logic.features.grammar import Grammar
from relrl_logic.features.literals import Literals
from relrl_logic.features.relations import relations_of
from relrl_logic.features.rulebook import Rulebook
from relrl_logic.features.sampled import Sampled, Sort
from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import extensions
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, predicate_of, show

LARGEST = 8
MOST_AT_A_TIME = 4

_STANDARD_ERRORS = 3

Contrast = tuple[Choice, Choice]
"""A better and a worse action of one predicate, in one state or in two."""

_AnyBias = TypeVar("_AnyBias", bound=Bias)


class _Candidate(NamedTuple):
    size: int
    votes: Ints
    """For each contrast: 1 if it favours the better choice, -1 if the worse, and else 0."""
    write: Callable[[Rulebook], str]


def grown(
    bias: _AnyBias, confusions: Sequence[Contrast], controls: Sequence[Contrast] = ()
) -> _AnyBias:
    """The bias with a few tests that tell the `confusions` apart, or else the same object.

    Expressions are enumerated up to size `LARGEST`, or until one separates them all. The one that
    separates most for its size is taken, repeatedly. Each that it gets backwards counts against
    it, among the `controls` too, and the balance must be more than luck.
    Earlier modes keep their numbers, and earlier rules their meanings.
    """
    _check(bias, contrasts := [*confusions, *controls])
    if not (confusions and bias.max_new_tests):
        return bias
    left = np.arange(len(contrasts)) < len(confusions)
    candidates = list(_Pairs(bias, contrasts).candidates(left))
    candidates = [each for each in candidates if (each.votes >= left).all()] or candidates

    def merit(candidate: _Candidate) -> float:
        won, lost = (candidate.votes[left] > 0).sum(), (candidate.votes < 0).sum()
        is_sure = won - lost > _STANDARD_ERRORS * math.sqrt(won + lost)
        return float(is_sure * (won - lost) / candidate.size)

    book = Rulebook(_schema(bias, []), _names(bias), bias.text)
    lines: list[str] = []
    while candidates and len(lines) < min(bias.max_new_tests, MOST_AT_A_TIME):
        if not merit(best := max(candidates, key=merit)):
            break
        left &= best.votes <= 0
        lines.append(best.write(book))
    lines = [line for line in dict.fromkeys(lines) if line not in bias.text]
    if not lines:
        return bias
    lines.append(f"max_new_tests({bias.max_new_tests - len(lines)}).")
    tests = "\n".join(["% Tests that tell apart choices which those above could not.", *lines])
    return bias.extended("\n\n".join([*map(str, book.definitions), tests]))


def _check(bias: Bias, confusions: Sequence[Contrast]) -> None:
    declared = {signature.predicate for signature in bias.actions}
    for first, second in confusions:
        predicate = predicate_of(first.action)
        if predicate not in declared or predicate != predicate_of(second.action):
            raise RelRLError(
                f"{show(first.action)} and {show(second.action)} are not of one declared action"
            )


def _names(bias: Bias) -> set[str]:
    return {*bias.names, *(name for name, _ in bias.background)}


def _schema(bias: Bias, samples: Sequence[Sample]) -> Schema:
    signatures = {("state", s.predicate): s for s in bias.states}
    signatures |= {("action", s.predicate): s for s in bias.actions}
    values: defaultdict[Any, set[Any]] = defaultdict(set)
    named: defaultdict[str, bool] = defaultdict(bool)
    for sample in samples:
        for role, atoms in (("state", sample.facts), ("action", sample.actions)):
            for atom in atoms:
                predicate = predicate_of(atom)
                for place, kind in enumerate(signatures[role, predicate].types):
                    values[role, predicate, place].add(atom[place + 1])
                    named[kind] |= not isinstance(atom[place + 1], Real)
    kinds = {kind for signature in bias.states for kind in signature.types}
    return Schema(
        states=list(bias.states),
        actions=list(bias.actions),
        subtypes=[*bias.subtypes, *((kind, "any") for kind in sorted(kinds - {"any"}))],
        constants={
            kind: sorted({c for own, c in bias.constants if own == kind and isinstance(c, str)})
            for kind in kinds
        },
        numeric={kind for kind, names in named.items() if not names},
        values=dict(values),
        type_facts=set(),
        markers={goal.marker for goal in bias.goals},
        targets={goal.marker: (goal.fact, goal.holds) for goal in bias.goals},
        spellings={s.predicate: bias.spelling(s.predicate) for s in bias.states},
    )


class _Pairs:
    def __init__(self, bias: Bias, confusions: Sequence[Contrast]) -> None:
        states, actions = ({s.predicate for s in own} for own in (bias.states, bias.actions))
        numbers: dict[Sample, int] = {}
        choices: list[tuple[int, Atom]] = []
        for state, offered, action in (choice for pair in confusions for choice in pair):
            sample = Sample(
                frozenset(fact for fact in state if predicate_of(fact) in states),
                tuple(a for a in dict.fromkeys([*offered, action]) if predicate_of(a) in actions),
            )
            choices.append((numbers.setdefault(sample, len(numbers)), action))
        self._sampled = sampled = Sampled(_schema(bias, list(numbers)), list(numbers))
        self._states = np.array([number for number, _ in choices], np.intp)
        self._slots: list[list[tuple[Sort, Ints]]] = []
        """For each action predicate and slot, what each choice holds there, or -1."""
        for offer in sampled.offers:
            positions = {choice: position for position, choice in enumerate(offer.actions)}
            rows = np.array([positions.get(choice, -1) for choice in choices])
            self._slots.append([(s, np.where(rows < 0, -1, c[rows])) for s, c in offer.arguments])
        facts = extensions([sample.facts for sample in numbers])
        # So few states cannot show what changes, so relations get the rules for both cases.
        relations = relations_of(sampled.schema, facts, None)
        self._literals = Literals(sampled, relations)

    def candidates(self, wanted: Bools) -> Iterator[_Candidate]:
        """Up to the size at which one separates all the `wanted` pairs."""
        grammar = Grammar(self._sampled, self._literals)
        meetings = [each for meeting in grammar.meetings() for each in self._of_meeting(meeting)]
        while grammar.size < LARGEST:
            concepts, numbers = grammar.grow()
            layer = [each for concept in concepts for each in self._of_concept(concept)]
            layer += [each for number in numbers for each in self._of_number(number)]
            layer += meetings if grammar.size == Meeting.size else []
            yield from layer
            if any((each.votes >= wanted).all() for each in layer):
                return

    def _columns(self, sort: Sort) -> Iterator[tuple[int, Ints]]:
        """Each slot that a test of this sort fits, after the number of its action predicate."""
        for number, slots in enumerate(self._slots):
            yield from ((number, c) for own, c in slots if self._sampled.compatible(own, sort))

    def _of_concept(self, concept: Concept) -> Iterator[_Candidate]:
        values = concept.values(self._sampled)
        write = partial(modes.concept_mode, concept=concept)
        for _, column in self._columns(concept.sort):
            yield from _both_ways(concept.size, values[column], write)
        if concept.lists:
            somewhere = np.isin(self._states, self._sampled.state_of[values])
            write = partial(modes.existence_mode, concept=concept)
            yield from _both_ways(concept.size + 1, somewhere, write)

    def _of_number(self, number: Number) -> Iterator[_Candidate]:
        """Its threshold mode also lets rules prefer the action with most of it, or least."""
        values, write = number.values(self._sampled), partial(modes.threshold_mode, number=number)
        for _, column in self._columns(number.sort):
            yield from _both_ways(number.size, values[column], write)

    def _of_meeting(self, meeting: Meeting) -> Iterator[_Candidate]:
        write = partial(modes.meeting_mode, meeting=meeting)
        columns = (self._columns(role.source) for role in (meeting.first, meeting.second))
        for (action, these), (other, those) in itertools.product(*columns):
            if action == other and these is not those:
                values = meeting.between(self._sampled, these, those)
                yield from _both_ways(meeting.size, values, write)


def _both_ways(size: int, values: Any, write: Callable[[Rulebook], str]) -> Iterator[_Candidate]:
    """Wanting more of something and wanting less, or a test and its negation."""
    better, worse = values[::2], values[1::2]
    votes = (better > worse).astype(np.int8) - (better < worse)
    if votes.any():
        yield from (_Candidate(size, votes, write), _Candidate(size, -votes, write))
