"""A longer bias, for when a learner meets choices that its tests cannot tell apart."""

import itertools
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
from relrl_logic.features.expressions import Concept, Meeting, Number, Value
from relrl_logic.features.grammar import Grammar
from relrl_logic.features.literals import Literals
from relrl_logic.features.relations import relations_of
from relrl_logic.features.rulebook import Rulebook
from relrl_logic.features.sampled import Sampled, Sort
from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import extensions
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, predicate_of, show

LARGEST = 9
MOST_NEW_TESTS = 8

Confusion = tuple[Choice, Choice]
"""A better and a worse action of one predicate, in one state or in two."""

_AnyBias = TypeVar("_AnyBias", bound=Bias)


class _Candidate(NamedTuple):
    size: int
    separates: Bools
    write: Callable[[Rulebook], str]


def grown(bias: _AnyBias, confusions: Sequence[Confusion]) -> _AnyBias:
    """The bias with a few more tests, or the same object if none tells any of the pairs apart.

    Expressions are enumerated up to size `LARGEST`, and the first that separates every pair is
    taken. Failing that, so is the one that separates most of the rest for its size, repeatedly.
    Earlier modes keep their numbers, and earlier rules their meanings.
    """
    _check(bias, confusions)
    if not confusions:
        return bias
    candidates = list(_Pairs(bias, confusions).candidates())
    candidates = [each for each in candidates if each.separates.all()] or candidates
    book = Rulebook(_schema(bias, []), _names(bias), bias.text)
    left = np.ones(len(confusions), np.bool_)
    lines: list[str] = []
    while candidates and len(lines) < MOST_NEW_TESTS:
        best = max(candidates, key=lambda each: (each.separates & left).sum() / each.size)
        if not (best.separates & left).any():
            break
        left &= ~best.separates
        lines.append(best.write(book))
    lines = [line for line in dict.fromkeys(lines) if line not in bias.text]
    if not lines:
        return bias
    tests = "\n".join(["% Tests that tell apart choices which those above could not.", *lines])
    return bias.extended("\n\n".join([*map(str, book.definitions), tests]))


def _check(bias: Bias, confusions: Sequence[Confusion]) -> None:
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
    def __init__(self, bias: Bias, confusions: Sequence[Confusion]) -> None:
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

    def candidates(self) -> Iterator[_Candidate]:
        grammar = Grammar(self._sampled, self._literals)
        meetings = [each for meeting in grammar.meetings() for each in self._of_meeting(meeting)]
        while grammar.size < LARGEST:
            concepts, numbers = grammar.grow()
            layer = [each for concept in concepts for each in self._of_concept(concept)]
            layer += [each for number in numbers for each in self._of_number(number)]
            layer += meetings if grammar.size == Meeting.size else []
            yield from layer
            if any(each.separates.all() for each in layer):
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
        """A threshold seldom carries over, so it counts as twice the size.

        The world's own numbers are left out: they would tell anything apart.
        """
        if not isinstance(number, Value):
            values = number.values(self._sampled)
            write = partial(modes.threshold_mode, number=number)
            for _, column in self._columns(number.sort):
                for cut in np.unique(values[column])[:-1]:
                    yield from _both_ways(2 * number.size, values[column] > cut, write)

    def _of_meeting(self, meeting: Meeting) -> Iterator[_Candidate]:
        write = partial(modes.meeting_mode, meeting=meeting)
        columns = (self._columns(role.source) for role in (meeting.first, meeting.second))
        for (action, these), (other, those) in itertools.product(*columns):
            if action == other and these is not those:
                values = meeting.between(self._sampled, these, those)
                yield from _both_ways(meeting.size, values, write)


def _both_ways(size: int, holds: Bools, write: Callable[[Rulebook], str]) -> Iterator[_Candidate]:
    """A test and its negation, each with the pairs in which only the better choice passes it."""
    better, worse = holds[::2], holds[1::2]
    for separates in (better & ~worse, worse & ~better):
        if separates.any():
            yield _Candidate(size, separates, write)
