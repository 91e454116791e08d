"""The tests about an episode's whole past that follow from a bias's tests about the present.

A mode is tried at fixed lags only if its rule cannot list its `+` arguments, or if its answers
change too fast: over all modes, 16 answers a step may cease to hold. `earlier` with a free
variable, as in a threshold, is not tried if it would search over 100 answers in an episode. Give
such a condition a rule of its own.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from relrl_logic.agents.utree.events import (
    ONE_STEP,
    Event,
    Pattern,
    arguments,
    is_blank,
    is_variable,
)
from relrl_logic.agents.utree.memory import Register
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.questions import Question
from relrl_logic.agents.utree.recollections import MOST_CONTENTS, Survey
from relrl_logic.logic.constants import MOST_THRESHOLDS, fillings
from relrl_logic.logic.language import Candidates, Language, OpenTest
from relrl_logic.logic.query import Path, Test, subterms
from relrl_logic.logic.terms import Term, to_text
from relrl_logic.logic.theory import Example

MOST_LAPSES = 16
"""For a step, over all the events that are remembered. Memory costs in proportion to it."""

MOST_SEARCHED = 100
"""The largest register that a test with a free variable may have to go through."""

_MOST_AT_ONCE = 2  # of the answers of an event that dates another
_MOST_FREQUENT = 0.75  # of the steps; beyond it, an event gives a blurred view of the step before
_SEARCH_COST, _LAST_COST, _PAIR_COST = 0.005, 0.01, 0.1

_Trigger = tuple[Term, Event]


class Recalled(NamedTuple):
    """The candidates for one scope."""

    questions: list[Question]
    triggers: list[_Trigger]
    own: list[Test]
    paired: list[Test]


class Recalling:
    """Offers what the stored steps show to be worth remembering, as far as it is affordable.

    It takes `size` tests that are about one event, and half as many about two, in a fixed order.
    So they stay the same from one revision to the next, and their outcomes are known.
    """

    def __init__(self, language: Language, outcomes: Outcomes, size: int) -> None:
        self._language, self._size = language, size
        self._recall, self._recollections = outcomes.recall, outcomes.recollections
        self._has_window = bool(outcomes.store.history_language.history)
        self._recalled: dict[Candidates, Recalled] = {}
        self._constants: dict[Test, list[tuple[Term, ...]]] = {}
        self._news: dict[Term, bool] = {}
        self._registers: set[Register] = set()
        self._room = MOST_CONTENTS

    def at(self, path: Path) -> Recalled:
        if not self._recall.names:
            return Recalled([], [], [], [])
        candidates = self._language.candidates(path)
        if candidates not in self._recalled:
            questions, named = self._questions(candidates, len(path.types))
            own = (test for question in (*questions, *named) for test in self._own(question))
            first, triggers = _first(own, self._size), self._triggers(questions)
            paired = _first(self._paired(questions, triggers), self._size // 2)
            self._recalled[candidates] = Recalled(questions + named, triggers, first, paired)
        return self._recalled[candidates]

    def forms(self, path: Path, test: Test) -> list[Test]:
        """All the ways to ask a test about the present of the whole past."""
        recalled = self.at(path)
        asked = [question for question in recalled.questions if question.test == test]
        own = [each for question in asked for each in self._own(question)]
        return [*own, *self._paired(asked, recalled.triggers)]

    def _questions(
        self, candidates: Candidates, scope: int
    ) -> tuple[list[Question], list[Question]]:
        """Apart come those that name one of very many constants, and so seldom matter."""
        tests = [test for test in candidates.ready if test.steps_back == {0}]
        named: set[Test] = set()
        for template in candidates.open:
            if template.test.steps_back == {0}:
                tests += (filled := list(map(template.filled, self._constants_for(template))))
                named.update(filled if len(filled) > MOST_THRESHOLDS else ())
        cut = (self._recall.questions.of(test, scope) for test in tests)
        questions = self._affordable([question for question in cut if question is not None])
        return (
            [question for question in questions if question.test not in named],
            [question for question in questions if question.test in named],
        )

    def _constants_for(self, template: OpenTest) -> list[tuple[Term, ...]]:
        """From any step: the rows of a tree may not see them, now or at any fixed lag."""
        probe = template.probe.unbound()
        if probe not in self._constants:
            found: list[tuple[Term, ...]] = []
            scope = max(template.probe.variables, default=-1) + 1
            question = self._recall.questions.of(template.probe, scope)
            if question and not question.before and self._affordable([question]):
                states = self._recollections.witnesses(question.event)
                examples = [Example.of((state,), (ONE_STEP.name,)) for state in states]
                seen = self._language.seen(Path(ONE_STEP), replace(template, probe=probe), examples)
                found = fillings(template.kinds, seen)
            self._constants[probe] = sorted(found, key=lambda each: to_text(("k", *each)))
        return self._constants[probe]

    def _affordable(self, questions: Sequence[Question]) -> list[Question]:
        """Those about the events that change least come first, as far as `MOST_LAPSES` goes."""
        recollections, costs = self._recollections, {}
        for event in dict.fromkeys(question.event for question in questions):
            if recollections.can_answer(event, everywhere=False):
                costs[event] = recollections.survey(Pattern(event, event)).lapses
        events = sorted(costs, key=costs.__getitem__)
        totals = itertools.accumulate(map(costs.__getitem__, events))
        kept = {event for event, total in zip(events, totals, strict=True) if total <= MOST_LAPSES}
        found = [each for each in questions if each.event in kept and self._is_news(each.goal)]
        return sorted(found, key=lambda question: costs[question.event])

    def _is_news(self, goal: Term) -> bool:
        """Whether the past can say more of it than the step before the present does."""
        if goal not in self._news:
            pattern, recollections = self._recall.events.pattern(goal)[0], self._recollections
            self._news[goal] = recollections.can_answer(pattern.event, everywhere=True) and (
                not self._has_window or recollections.ever_lapses(pattern)
            )
        return self._news[goal]

    def _survey(self, goal: Term) -> Survey:
        return self._recollections.survey(self._recall.events.pattern(goal)[0])

    def _can_date(self, trigger: Term) -> bool:
        if not self._is_news(trigger):
            return False
        answers, _, frequency = self._survey(trigger)
        return answers <= _MOST_AT_ONCE and (frequency <= _MOST_FREQUENT or not self._has_window)

    def _fits(self, literal: tuple[Term, ...]) -> bool:
        """Whether there is room for its register, at all the stored steps."""
        register = self._recall.register(literal)
        if register not in self._registers and self._room > 0:
            self._room -= self._recollections.count(register)
            self._registers.add(register)
        return register in self._registers

    def _own(self, question: Question) -> Iterator[Test]:
        """Whether it ever held, and whether it held the last time that its like did."""
        earlier, when_last = self._recall.names
        if self._fits(ever := (earlier, question.goal)):
            if set(filter(is_variable, subterms(question.goal))) <= question.inputs:
                yield question.asking(ever)
            elif self._recollections.largest(self._recall.register(ever)) <= MOST_SEARCHED:
                yield question.asking(ever, _SEARCH_COST)
        for trigger in question.triggers:
            last = (when_last, trigger, question.goal)
            if trigger != question.goal and self._is_news(trigger) and self._fits(last):
                yield question.asking(last, _LAST_COST)

    def _triggers(self, questions: Iterable[Question]) -> list[_Trigger]:
        """The events that may date others: the simplest first, and of those the rarest."""
        ranks = {
            (trigger, question.event): (len(_keys(trigger)), self._survey(trigger).frequency)
            for question in questions
            for trigger in question.triggers
            if not question.before and self._can_date(trigger)
        }
        return sorted(ranks, key=ranks.__getitem__)

    def _paired(
        self, questions: Sequence[Question], triggers: Iterable[_Trigger]
    ) -> Iterator[Test]:
        """Whether one thing held when another last did, and which of two was the later."""
        for (trigger, event), question in itertools.product(triggers, questions):
            when_last, goal = self._recall.names[1], question.goal
            if question.event == event:
                continue
            if self._fits(then := (when_last, trigger, goal)):
                yield question.asking(then, _PAIR_COST)
            if question.triggers[0] == goal and _keys(goal) == _keys(trigger):
                later = (when_last, (";", goal, trigger), goal)
                if self._can_date(goal) and self._can_date(later[1]) and self._fits(later):
                    yield question.asking(later, 2 * _PAIR_COST)


def _first(tests: Iterable[Test], count: int) -> list[Test]:
    return sorted(set(itertools.islice(tests, count)), key=lambda test: test.text)


def _keys(trigger: Term) -> set[Term]:
    return {term for term in arguments(trigger) if not is_blank(term)}
