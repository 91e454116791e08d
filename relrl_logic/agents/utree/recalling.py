"""The tests about an episode's whole past that follow from a bias's tests about the present."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from relrl_logic.agents.utree.events import Event, Pattern, arguments, is_blank, is_variable
from relrl_logic.agents.utree.memory import Recall
from relrl_logic.agents.utree.questions import Question
from relrl_logic.agents.utree.recollections import Recollections
from relrl_logic.logic.query import Test, subterms
from relrl_logic.logic.terms import Term

MOST_LAPSES = 16
"""For a step, over all the events that are remembered. Memory costs in proportion to it."""

MOST_SEARCHED = 100
"""The largest register that a test with a free variable may have to go through."""

_MOST_AT_ONCE = 2  # of the answers of an event that dates another, for each of its objects
_MOST_FREQUENT = 0.75
_SEARCH_COST, _LAST_COST, _PAIR_COST = 0.005, 0.01, 0.1


class Recalling:
    """Offers only what the stored steps show to be worth remembering, and affordable.

    Where `has_window`, the step before the present can be asked about anyway.
    """

    def __init__(self, recall: Recall, recollections: Recollections, *, has_window: bool) -> None:
        self._recall, self._recollections, self._has_window = recall, recollections, has_window
        self._news: dict[Term, bool] = {}

    def affordable(self, questions: Sequence[Question]) -> list[Question]:
        """Those about the events that change least, as far as `MOST_LAPSES` goes."""
        recollections, costs = self._recollections, {}
        for event in dict.fromkeys(question.event for question in questions):
            if recollections.can_answer(event, everywhere=False):
                costs[event] = recollections.survey(Pattern(event, event)).lapses
        events = sorted(costs, key=costs.__getitem__)
        totals = itertools.accumulate(map(costs.__getitem__, events))
        kept = {event for event, total in zip(events, totals, strict=True) if total <= MOST_LAPSES}
        return [q for q in questions if q.event in kept and self._is_news(q.goal)]

    def _is_news(self, goal: Term) -> bool:
        if goal not in self._news:
            pattern, recollections = self._recall.events.pattern(goal)[0], self._recollections
            self._news[goal] = recollections.can_answer(pattern.event, everywhere=True) and (
                not self._has_window or recollections.ever_lapses(pattern)
            )
        return self._news[goal]

    def _is_rare(self, trigger: Term) -> bool:
        """What nearly always holds gives only a blurred view of the step before."""
        survey = self._recollections.survey(self._recall.events.pattern(trigger)[0])
        return survey.frequency <= _MOST_FREQUENT or not self._has_window

    def own(self, question: Question) -> Iterator[Test]:
        """Whether it ever held, and whether it held the last time that its like did."""
        earlier, when_last = self._recall.names
        literal = (earlier, question.goal)
        is_lookup = set(filter(is_variable, subterms(question.goal))) <= question.inputs
        if is_lookup or (
            self._recollections.largest(self._recall.register(literal)) <= MOST_SEARCHED
        ):
            yield question.asking(literal, 0 if is_lookup else _SEARCH_COST)
        for trigger in question.triggers:
            if trigger != question.goal and self._is_news(trigger):
                yield question.asking((when_last, trigger, question.goal), _LAST_COST)

    def triggers(self, questions: Iterable[Question]) -> list[tuple[Term, Event]]:
        """The events that may date others: the simplest first, and of those the rarest."""
        found = {}
        for question in questions:
            for trigger in () if question.before else question.triggers:
                if self._is_news(trigger):
                    survey = self._recollections.survey(self._recall.events.pattern(trigger)[0])
                    if survey.answers <= _MOST_AT_ONCE and self._is_rare(trigger):
                        found[trigger, question.event] = len(_keys(trigger)), survey.frequency
        return sorted(found, key=found.__getitem__)

    def paired(
        self, questions: Sequence[Question], triggers: Iterable[tuple[Term, Event]]
    ) -> Iterator[Test]:
        """Whether one thing held when another last did, and which of two was the later."""
        for trigger, event in triggers:
            when_last = self._recall.names[1]
            for question in questions:
                if question.event == event:
                    continue
                yield question.asking((when_last, trigger, question.goal), _PAIR_COST)
                own = question.triggers[0]
                if own == question.goal and _keys(own) == _keys(trigger):
                    either = (";", own, trigger)
                    if self._is_news(either) and self._is_rare(either):
                        yield question.asking((when_last, either, own), 2 * _PAIR_COST)


def _keys(trigger: Term) -> set[Term]:
    return {term for term in arguments(trigger) if not is_blank(term)}
