"""What a goal asks for, in ground literals: to tell learners, and to count those still unmet.

Quantifiers are spelled out for up to 100,000 instances. The parts that are left give no atoms.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.facts import Facts
from relrl_logic.worlds.pddl.matching import Query
from relrl_logic.worlds.pddl.model import Condition, Literal, Problem

MOST_INSTANCES = 100_000

Wish: TypeAlias = tuple[Atom, bool]
"""An atom, and whether it should hold."""


class Goal(NamedTuple):
    needed: frozenset[Wish]
    """Met in every state that meets the goal."""
    optional: frozenset[Wish]
    """The other literals of its alternatives."""
    rest: tuple[Condition, ...]
    """What must hold besides `needed`."""


class _Summary(NamedTuple):
    needed: frozenset[Wish] = frozenset()
    mentioned: frozenset[Wish] = frozenset()
    exact: bool = True


_ALWAYS = _Summary()
_UNKNOWN = _Summary(exact=False)


class _TooLargeError(Exception):
    pass


def goal_of(problem: Problem) -> Goal:
    needed: set[Wish] = set()
    mentioned: set[Wish] = set()
    rest = []
    expansion = None
    for part in model.conjuncts(problem.goal or model.TRUE):
        if isinstance(part, Literal) and part.predicate != "=":
            needed.add(((part.predicate, *part.arguments), part.positive))
            continue
        expansion = expansion or _Expansion(problem)
        try:
            summary = expansion.summary(part, {}) or _UNKNOWN
        except _TooLargeError:
            summary = _UNKNOWN
        needed |= summary.needed
        mentioned |= summary.mentioned
        if not summary.exact:
            rest.append(part)
    return Goal(frozenset(needed), frozenset(mentioned - needed), tuple(rest))


class _Expansion:
    """Spells out quantifiers, and settles what the static facts can."""

    def __init__(self, problem: Problem) -> None:
        self._facts = Facts(problem)
        self._changing = problem.changing()
        self._queries: dict[int, Query] = {}
        self._instances = 0

    def summary(self, condition: Condition, binding: dict[str, str]) -> _Summary | None:
        """None if the condition never holds."""
        if isinstance(condition, Literal):
            atom = (condition.predicate, *[binding.get(t, t) for t in condition.arguments])
            if condition.predicate in self._changing:
                wish = frozenset([(atom, condition.positive)])
                return _Summary(wish, wish)
            true = atom[1] == atom[2] if atom[0] == "=" else atom in self._facts
            return _ALWAYS if true == condition.positive else None
        if isinstance(condition, model.Connective):
            parts = (self.summary(part, binding) for part in condition.parts)
            return _all(parts) if condition.conjunctive else _any(parts)
        cases = [self.summary(condition.body, each) for each in self._cases(condition, binding)]
        return _all(cases) if condition.universal else _any(cases)

    def _cases(self, part: model.Quantified, binding: dict[str, str]) -> Iterator[dict[str, str]]:
        """The bindings that the static facts leave as witnesses, or as counterexamples."""
        if id(part) not in self._queries:
            sought = model.conjuncts(model.negated(part.body) if part.universal else part.body)
            static = tuple(
                each
                for each in sought
                if self._changing.isdisjoint(literal.predicate for literal in model.literals(each))
            )
            condition = model.Connective(True, static)
            self._queries[id(part)] = Query(self._facts, condition, part.parameters, list(binding))
        names = [name for name, _ in part.parameters]
        for match in self._queries[id(part)].matches(tuple(binding.values())):
            self._instances += 1
            if self._instances > MOST_INSTANCES:
                raise _TooLargeError
            yield binding | dict(zip(names, match, strict=True))


def _all(parts: Iterable[_Summary | None]) -> _Summary | None:
    possible = []
    for part in parts:
        if part is None:
            return None
        possible.append(part)
    needed = frozenset().union(*[part.needed for part in possible])
    mentioned = frozenset().union(*[part.mentioned for part in possible])
    return _Summary(needed, mentioned, all(part.exact for part in possible))


def _any(parts: Iterable[_Summary | None]) -> _Summary | None:
    possible = [part for part in parts if part is not None]
    if not possible:
        return None
    needed = frozenset.intersection(*[part.needed for part in possible])
    if any(part.exact and part.needed == needed for part in possible):
        # One alternative asks for no more than all of them do.
        return _Summary(needed, needed)
    return _Summary(needed, frozenset().union(*[part.mentioned for part in possible]), False)
