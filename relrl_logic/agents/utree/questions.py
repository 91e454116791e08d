"""A test about one step, made ready to be asked of the whole past."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from relrl_logic.agents.utree.events import ANY, Event, Events, arguments, is_control, is_variable
from relrl_logic.logic.query import LOCAL, VARIABLE, Test, conjunction, indices, subterms, variable
from relrl_logic.logic.terms import Term
from relrl_logic.logic.writing import named


@dataclass(frozen=True)
class Question:
    """A test about one step, cut into the `goal` that needs the state and what surrounds it."""

    test: Test
    before: tuple[Term, ...]
    goal: Term
    after: tuple[Term, ...]
    inputs: frozenset[Term]
    """The goal's variables that have values already."""
    event: Event
    triggers: tuple[Term, ...]
    """Events that date the goal, the last time that they held: itself, with blanks."""
    _asked: dict[Term, Test] = field(default_factory=dict)

    def asking(self, literal: Term, cost: float = 0) -> Test:
        """The test, with a literal about the past in place of its goal."""
        if literal not in self._asked:
            literals = (*self.before, literal, *self.after)
            self._asked[literal] = replace(self.test, literals=literals, cost=self.test.cost + cost)
        return self._asked[literal]


class Questions:
    """Cuts tests up. That depends on the bias alone."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._known: dict[object, Question | None] = {}

    def of(self, test: Test, scope: int) -> Question | None:
        """None if the test says nothing of the state, or its answers cannot be listed."""
        key = test, test.modes, test.cost, frozenset(n for n in test.variables if n < scope)
        if key not in self._known:
            self._known[key] = self._cut(test, scope)
        return self._known[key]

    def _cut(self, test: Test, scope: int) -> Question | None:
        literals = test.literals
        match literals:
            case [("\\+", goal)]:  # A tree has a branch for each answer.
                literals = (goal,)
        places = [place for place, x in enumerate(literals) if self._events.is_about_state(x)]
        if not places:
            return None
        before, after = literals[: places[0]], literals[places[-1] + 1 :]
        uses = Counter(part for x in literals for part in subterms(x) if is_variable(part))
        lone = [part for part, count in uses.items() if count == 1 and _is_local(part)]
        goal = _replaced(
            conjunction(literals[places[0] : places[-1] + 1]), dict.fromkeys(lone, ANY)
        )
        given = {*map(variable, range(scope)), *(part for x in before for part in subterms(x))}
        inputs = frozenset(part for part in subterms(goal) if is_variable(part) and part in given)
        if not self._events.is_enumerable(goal, inputs):
            return None
        event = self._events.pattern(goal)[0].event
        return Question(test, before, goal, after, inputs, event, self._triggers(goal, inputs))

    def _triggers(self, goal: Term, inputs: frozenset[Term]) -> tuple[Term, ...]:
        """The goal as it is, with each argument in turn blank, and with all of them blank."""
        outputs = [part for part in subterms(goal) if is_variable(part) and part not in inputs]
        free = variable(max(indices([goal], VARIABLE), default=-1) + 1)
        known = [
            term
            for term in dict.fromkeys(arguments(goal))
            if term in inputs
            or (
                not any(is_variable(part) or part == ANY for part in subterms(term))
                and self._events.is_enumerable(_replaced(goal, {term: free}), [free])
            )
        ]
        everything = [term for term in known if term in inputs or not is_control(goal)]
        choices = [[], *([term] for term in known), everything]
        return tuple(dict.fromkeys(_blanked(goal, [*outputs, *terms]) for terms in choices))


def _is_local(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] == LOCAL


def _replaced(term: Term, new: dict[Term, Term], *, is_goal: bool = True) -> Term:
    if not is_goal and term in new:
        return new[term]
    if not isinstance(term, tuple) or is_variable(term) or term == ANY:
        return term
    inner = is_goal and is_control(term)
    return (term[0], *[_replaced(part, new, is_goal=inner) for part in term[1:]])


def _blanked(goal: Term, terms: Iterable[Term]) -> Term:
    uses = Counter(part for argument in arguments(goal) for part in subterms(argument))
    joining = [term for term in dict.fromkeys(terms) if uses[term] > 1]
    names = {term: named(f"Some{number or ''}") for number, term in enumerate(joining)}
    return _replaced(goal, dict.fromkeys(terms, ANY) | names)
