"""The registers at every stored step, and how events come and go. Both are worked out on demand."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree.events import Answers, Event, Pattern
from relrl_logic.agents.utree.memory import Contents, Entries, Recall, Register, updated
from relrl_logic.agents.utree.pasts import START, Pasts
from relrl_logic.arrays import Ints
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Term
from relrl_logic.logic.theory import StoredState

MOST_CONTENTS = 200_000
"""Distinct ones, over all the registers that are on trial. Each takes some 600 bytes."""

_SURVEYED = 256
_MOST_WITNESSED = 1024


class Survey(NamedTuple):
    """Means for a step, over the first few in the store."""

    answers: float
    lapses: float
    """The answers that held at the step before, and no longer do."""
    frequency: float
    """How often an answer holds."""


class _Answered:
    """An event's answers in each distinct state of the pasts."""

    def __init__(self) -> None:
        self.sets: list[Answers] = []
        self.numbers: dict[Answers, int] = {}
        self.of_state = array("i")
        self.witnesses: dict[tuple[Term, ...], StoredState] = {}


class _Folded:
    """A register's contents after each past."""

    def __init__(self) -> None:
        self.contents: list[Contents] = [()]
        self.numbers: dict[Contents, int] = {(): 0}
        self.of_past = array("i", [0])
        self.largest = 0


class Recollections:
    def __init__(self, recall: Recall, pasts: Pasts) -> None:
        self._recall, self._pasts = recall, pasts
        self._answered: dict[Event, _Answered] = {}
        self._folded: dict[Register, _Folded] = {}
        self._surveys: dict[Pattern, tuple[int, Survey]] = {}
        self._steady_until: dict[Pattern, int] = {}
        self._failed: set[Event] = set()

    def numbers(self, register: Register) -> Ints:
        """For each past, a number that is the same where the register's contents are."""
        return np.array(self._fold(register).of_past, np.int32)

    def memory(self, registers: Sequence[Register], past: int) -> dict[Register, Contents]:
        folds = map(self._fold, registers)
        return {r: f.contents[f.of_past[past]] for r, f in zip(registers, folds, strict=True)}

    def count(self, register: Register) -> int:
        """Of the distinct contents that it has had."""
        return len(self._fold(register).contents)

    def trim(self) -> None:
        """Bounds the space taken. What is dropped comes back the same when it is asked for."""
        if sum(len(folded.contents) for folded in self._folded.values()) > 2 * MOST_CONTENTS:
            self._folded.clear()

    def largest(self, register: Register) -> int:
        """The most entries that it has had."""
        return self._fold(register).largest

    def witnesses(self, event: Event) -> list[StoredState]:
        """A few states, among which each of the event's first answers holds."""
        return list(dict.fromkeys(self._answers(event).witnesses.values()))

    def can_answer(self, event: Event, *, everywhere: bool) -> bool:
        """A rule that serves for given arguments may be too costly, or go wrong, without them."""
        if event not in self._failed:
            try:
                self._answers(event, None if everywhere else _SURVEYED)
            except RelRLError:
                self._failed.add(event)
        return event not in self._failed

    def survey(self, pattern: Pattern) -> Survey:
        end = min(len(self._pasts), _SURVEYED)
        if self._surveys.get(pattern, (0,))[0] != end:
            held, lapses, distinct = 0, 0, set[tuple[Term, ...]]()
            for before, now, count in self._changes(pattern, START + 1, end):
                held, lapses = held + count * len(now), lapses + count * len(before - now)
                distinct |= now
            found = Survey(held / end, lapses / end, held / end / max(len(distinct), 1))
            self._surveys[pattern] = end, found
        return self._surveys[pattern][1]

    def ever_lapses(self, pattern: Pattern) -> bool:
        """If not, the step before the present says all that the past does."""
        first, end = self._steady_until.get(pattern, START + 1), len(self._pasts)
        if first != START and not self.survey(pattern).lapses:
            steady = all(before <= now for before, now, _ in self._changes(pattern, first, end))
            self._steady_until[pattern] = end if steady else START
            return not steady
        return True

    def _changes(
        self, pattern: Pattern, first: int, end: int
    ) -> list[tuple[Answers, Answers, int]]:
        """The answers before and at the last steps of some pasts, and how often that occurred."""
        answered, pasts = self._answers(pattern.event, end), self._pasts

        def number(past: int) -> int:
            return -1 if past == START else answered.of_state[pasts.last_states[past]]

        pairs = Counter((number(pasts.parents[past]), number(past)) for past in range(first, end))
        seen: dict[int, Answers] = {
            n: frozenset(map(pattern.values, answered.sets[n]))
            for n in {n for pair in pairs for n in pair} - {-1}
        } | {-1: frozenset()}
        return [(seen[before], seen[now], count) for (before, now), count in pairs.items()]

    def _answers(self, event: Event, count: int | None = None) -> _Answered:
        answered = self._answered.get(event) or self._answered.setdefault(event, _Answered())
        states = self._pasts.states[len(answered.of_state) : count]
        found = self._recall.events.answers(event, states) if states else []
        for state, answers in zip(states, found, strict=True):
            if answers not in answered.numbers:
                if len(answered.witnesses) < _MOST_WITNESSED:
                    answered.witnesses |= dict.fromkeys(answers - answered.witnesses.keys(), state)
                answered.sets.append(answers)
                answered.numbers[answers] = len(answered.sets) - 1
            answered.of_state.append(answered.numbers[answers])
        return answered

    def _fold(self, register: Register) -> _Folded:
        folded = self._folded.get(register) or self._folded.setdefault(register, _Folded())
        of_past, pasts = folded.of_past, self._pasts
        if (first := len(of_past)) == len(pasts):
            return folded
        answered = [self._answers(event) for event in register.events]
        keys, values = answered[0].of_state, answered[-1].of_state
        entries: dict[tuple[int, int], Entries] = {}
        moves: dict[tuple[int, int, int], int] = {}
        for parent, state in zip(pasts.parents[first:], pasts.last_states[first:], strict=True):
            move = of_past[parent], keys[state], values[state]
            number = moves.get(move)
            if number is None:
                if move[1:] not in entries:
                    sets = [each.sets[each.of_state[state]] for each in answered]
                    entries[move[1:]] = register.entries(*sets)
                contents = updated(folded.contents[move[0]], entries[move[1:]])
                if contents not in folded.numbers:
                    size = sum(len(layer.entries) for layer in contents)
                    folded.largest = max(folded.largest, size)
                    folded.contents.append(contents)
                    folded.numbers[contents] = len(folded.contents) - 1
                number = moves[move] = folded.numbers[contents]
            of_past.append(number)
        return folded
