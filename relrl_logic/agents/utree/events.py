"""Events: what the agent can remember of a step, and their answers in a state.

An event is a goal whose variables are numbered from 0. Its *answers* in a state are the values of
those for which it holds. Tests that differ only in their arguments share an event.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from relrl_logic.logic.query import HOLE, LOCAL, VARIABLE, Head, Test, subterms, variable
from relrl_logic.logic.terms import (
    Predicate,
    Term,
    from_json,
    list_text,
    predicate_of,
    show,
    to_text,
)
from relrl_logic.logic.theory import Example, Pace, StoredState, Theory
from relrl_logic.logic.writing import named

ANY = named("_")
ONE_STEP = Head("step", ())

_VARIABLE = re.compile(r"'\$v'\((\d+)\)")
_BLANK = re.compile(r"'\$name'\('(\w+)'\)|'\$unbound'")

Event = Test
Answers = frozenset[tuple[Term, ...]]


def is_blank(term: Term) -> bool:
    """Whether it stands for any value. A blank with a name has one value throughout its goal."""
    return isinstance(term, tuple) and term[0] == "$name"


def is_variable(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] in (VARIABLE, LOCAL, HOLE)


def is_control(goal: Term) -> bool:
    return isinstance(goal, tuple) and goal[0] in (",", ";", "\\+")


def arguments(goal: Term) -> Iterator[Term]:
    """Those of all the literals of a goal."""
    for part in goal[1:] if isinstance(goal, tuple) else ():
        yield from arguments(part) if is_control(goal) else (part,)


@dataclass(frozen=True)
class Pattern:
    """An event, and a template of it that leaves out the values that are of no interest."""

    event: Event
    template: Test

    def __hash__(self) -> int:
        return hash(self.template.text)

    @cached_property
    def _kept(self) -> list[int]:
        return sorted(self.template.variables)

    @cached_property
    def _format(self) -> str:
        text = show(self.template.literals[0]).replace("{", "{{").replace("}", "}}")
        return _VARIABLE.sub(lambda match: f"{{{self._kept.index(int(match[1]))}}}", text)

    def values(self, answer: tuple[Term, ...]) -> tuple[Term, ...]:
        """Those of the template's variables."""
        kept = self._kept
        return answer if len(kept) == len(answer) else tuple([answer[place] for place in kept])

    def written(self, values: tuple[Term, ...]) -> str:
        return self._format.format(*map(show, values))


def readable(text: str) -> str:
    """With variables in place of blanks."""
    return _BLANK.sub(lambda match: match[1] or "_", text)


class Events:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        bias = theory.bias
        self._facts = {(bias.spelling(s.predicate), len(s.types)): s.name for s in bias.states}
        self._enumerable: dict[tuple[str, str], bool] = {}
        self._patterns: dict[str, tuple[Pattern, list[Term]]] = {}
        self._about_state: dict[str, bool] = {}

    def pattern(self, goal: Term) -> tuple[Pattern, list[Term]]:
        """The most general event that serves a goal, and what the goal has for its variables."""
        if (text := to_text(goal)) not in self._patterns:
            self._patterns[text] = self._pattern(goal)
        return self._patterns[text]

    def _pattern(self, goal: Term) -> tuple[Pattern, list[Term]]:
        terms: list[Term] = []
        if (whole := self._whole_relation(goal)) is not None:
            assert isinstance(goal, tuple)
            terms, event = list(goal[1:]), whole
            template: Term = (
                goal[0],
                *[term if term == ANY else variable(place) for place, term in enumerate(terms)],
            )
        else:
            event, template = _opened(goal, terms)
        return Pattern(Test((event,)), Test((template,))), terms

    def _whole_relation(self, goal: Term) -> Term | None:
        if not isinstance(goal, tuple) or is_control(goal):
            return None
        inner = [part for term in goal[1:] if term != ANY for part in subterms(term)]
        free = [variable(place) for place in range(len(goal) - 1)]
        whole = (goal[0], *free)
        return whole if not any(map(is_blank, inner)) and self.is_enumerable(whole, free) else None

    def state_predicate(self, spelled: Predicate) -> Predicate | None:
        """As the world calls it, or None for any other predicate."""
        return (self._facts[spelled], spelled[1]) if spelled in self._facts else None

    def is_enumerable(self, goal: Term, inputs: Iterable[Term]) -> bool:
        """Whether a goal can list the values of variables that a test would give it."""
        key = to_text(goal), list_text(sorted(map(to_text, inputs)))
        if key not in self._enumerable:
            self._enumerable[key] = bool(self.theory.ask("relrl_memory:enumerable", *key))
        return self._enumerable[key]

    def is_about_state(self, literal: Term) -> bool:
        text = to_text(literal)
        if text not in self._about_state:
            self._about_state[text] = bool(self.theory.ask("relrl_memory:about_state", text))
        return self._about_state[text]

    def answers(self, event: Event, states: Sequence[StoredState]) -> list[Answers]:
        (goal,) = event.literals
        atom = goal if isinstance(goal, tuple) else (goal,)
        free = tuple(map(variable, range(len(atom) - 1)))
        if atom[1:] == free and (name := self._facts.get(predicate_of(atom))) is not None:
            return [
                frozenset([f[1:] for f in state.facts if f[0] == name and len(f) == len(atom)])
                for state in states
            ]
        wanted = list_text(to_text(variable(index)) for index in sorted(event.variables))
        batches = self.theory.batches(
            [Example.of((state,), (ONE_STEP.name,)) for state in states],
            lambda batch: self.theory.ask(
                "relrl_evaluate:answers", ONE_STEP.text, event.text, wanted, batch
            ),
            Pace(),
        )
        return [frozenset(from_json(each)[1:] for each in found) for b in batches for found in b]


def _opened(term: Term, terms: list[Term]) -> tuple[Term, Term]:
    """An event and its template. `terms` gains what each of their variables stands for."""
    if is_variable(term) or is_blank(term):
        if term == ANY or term not in terms:
            terms.append(term)
        own = variable(len(terms) - 1 if term == ANY else terms.index(term))
        return own, term if is_blank(term) else own
    if not isinstance(term, tuple):
        return term, term
    parts = [_opened(part, terms) for part in term[1:]]
    return (term[0], *[part[0] for part in parts]), (term[0], *[part[1] for part in parts])
