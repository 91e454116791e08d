"""Chains of facts, evaluated as joins.

A chain that looks at three steps sees nearly every instance differently, although each of its
literals has only a few distinct sets of answers. So it is worked out once for each combination of
those. Prolog runs the chains that have rules or too many combinations.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree.events import Events, is_variable
from relrl_logic.agents.utree.instances import Arrays, Instances
from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.query import AT, LOCAL, Path, Test, variable
from relrl_logic.logic.terms import Predicate, Term, predicate_of, to_text
from relrl_logic.logic.theory import StoredState

_MOST_COMBINATIONS = 256
_LARGEST_RELATION = 16

Relation = frozenset[tuple[str, ...]]
"""Its values are texts, since 1 and 1.0 are equal in Python and differ in Prolog."""


class _Numbered(NamedTuple):
    """Distinct relations, and which of them each state or row has."""

    relations: list[Relation]
    numbers: Ints


class _Part(NamedTuple):
    variables: tuple[Term, ...]
    relations: list[Relation]
    of_row: Ints


def _numbered(relations: Iterable[Relation]) -> _Numbered | None:
    known: dict[Relation, int] = {}
    numbers = []
    for relation in relations:
        numbers.append(known.setdefault(relation, len(known)))
        if len(known) > _MOST_COMBINATIONS:
            return None
    return _Numbered(list(known), np.array(numbers, np.intp))


class Joins:
    """For the store as it is now."""

    def __init__(self, events: Events, store: Instances, data: Arrays) -> None:
        self._events, self._store, self._data = events, store, data
        states: dict[StoredState, int] = {}
        windows = [[states.setdefault(s, len(states)) for s in window] for window in store.windows]
        self._states, self._windows = list(states), np.array(windows, np.intp)
        self._facts: dict[Predicate, _Numbered | None] = {}
        self._answers: dict[object, _Numbered | None] = {}
        self._tables: dict[object, dict[int, bool]] = {}

    def columns(self, path: Path, tests: Sequence[Test], rows: Ints) -> dict[Test, Bools]:
        """The outcomes of those tests that can be had this way."""
        windows = self._windows[self._data.row_decision[rows]].T.copy()
        parts: dict[str, _Part | None] = {}
        head, found = self._head(path, rows), {}

        def part(literal: Term, owner: int) -> _Part | None:
            if (text := repr(literal)) not in parts:
                parts[text] = self._part(literal, windows)
            if (own := parts[text]) is None or not owner:
                return own
            # Each test has local variables of its own.
            names = [
                (v, owner) if isinstance(v, tuple) and v[0] == LOCAL else v for v in own.variables
            ]
            return own._replace(variables=tuple(names))

        for test in tests:
            joint = (test, *path.context(test.variables))
            wanted = [part(x, owner) for owner, each in enumerate(joint) for x in each.literals]
            if any(min(each.variables, default=math.inf) < len(path.head.types) for each in joint):
                wanted.insert(0, head)
            known = [each for each in wanted if each is not None]
            size = math.prod(len(each.relations) for each in known)
            if len(known) == len(wanted) and size <= _MOST_COMBINATIONS:
                found[test] = _outcomes(
                    known, size, self._tables.setdefault((path.head, joint), {})
                )
        return found

    def _head(self, path: Path, rows: Ints) -> _Part:
        subjects = [
            frozenset({tuple(map(to_text, each[1:]))})
            for each in self._store.subjects[: _MOST_COMBINATIONS + 1]
        ]
        variables = tuple(map(variable, range(len(path.head.types))))
        return _Part(variables, subjects, self._data.row_subject[rows])

    def _part(self, literal: Term, windows: Ints) -> _Part | None:
        step, goal = 0, literal
        if isinstance(literal, tuple) and literal[0] == AT:
            step, goal = -literal[1], literal[2]
        name, *arguments = goal if isinstance(goal, tuple) else (goal,)
        if any(isinstance(term, tuple) and not is_variable(term) for term in arguments):
            return None
        variables = tuple(dict.fromkeys(filter(is_variable, arguments)))
        # For each argument a constant, or the place where its variable first occurs.
        wanted = tuple(arguments.index(t) if is_variable(t) else to_text(t) for t in arguments)
        if (name, wanted) not in self._answers:
            self._answers[name, wanted] = self._matching((name, len(wanted)), wanted)
        if (answers := self._answers[name, wanted]) is None:
            return None
        return _Part(variables, answers.relations, answers.numbers[windows[step]])

    def _matching(self, spelled: Predicate, wanted: Sequence[int | str]) -> _Numbered | None:
        if (predicate := self._events.state_predicate(spelled)) is None:
            return None
        if predicate not in self._facts:
            self._facts[predicate] = _numbered(
                frozenset(
                    tuple(map(to_text, f[1:])) for f in s.facts if predicate_of(f) == predicate
                )
                for s in self._states
            )
        facts = self._facts[predicate]
        if facts is None or max(map(len, facts.relations)) > _LARGEST_RELATION:
            return None
        places = [place for place, first in enumerate(wanted) if first == place]
        answers = _numbered(
            frozenset(
                tuple(fact[place] for place in places)
                for fact in relation
                if fact == tuple(w if isinstance(w, str) else fact[w] for w in wanted)
            )
            for relation in facts.relations
        )
        return answers and _Numbered(answers.relations, answers.numbers[facts.numbers])


def _outcomes(parts: Sequence[_Part], size: int, known: dict[int, bool]) -> Bools:
    keys = parts[0].of_row
    for part in parts[1:]:
        keys = keys * len(part.relations) + part.of_row
    table = np.zeros(size, np.bool_)
    for key in np.flatnonzero(np.bincount(keys)).tolist():
        if key not in known:
            rest, relations = key, []
            for part in reversed(parts):
                rest, number = divmod(rest, len(part.relations))
                relations.append((part.variables, part.relations[number]))
            known[key] = all(relation for _, relation in relations) and _joins(relations, {})
        table[key] = known[key]
    return table[keys]


def _joins(relations: Sequence[tuple[Sequence[Term], Relation]], bound: dict[Term, str]) -> bool:
    if not relations:
        return True
    variables, relation = relations[-1]
    for values in relation:
        own = dict(zip(variables, values, strict=True))
        if (own | bound).items() >= own.items() and _joins(relations[:-1], own | bound):
            return True
    return False
