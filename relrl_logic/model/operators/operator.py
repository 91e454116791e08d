"""Operators, and the world as they describe it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from relrl_logic.logic.terms import Atom, State, predicate_of
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import (
    Conjunction,
    Variable,
    filled,
    matched,
    variables_in_order,
    variables_of,
)
from relrl_logic.queries.matching import Matcher
from relrl_logic.queries.ordering import ordered


class Effect(NamedTuple):
    """It happens for every solution of its condition, which may have variables of its own."""

    atom: Atom
    adds: bool
    condition: Conjunction = ()


@dataclass(frozen=True, eq=False)
class Operator:
    """One outcome of an action, under one case of its precondition."""

    action: Atom
    variables: tuple[Variable, ...]
    """The action's, and then those of the objects that it affects without naming them."""
    precondition: Conjunction
    effects: tuple[Effect, ...]
    probability: float = 1.0

    def own_variables(self, effect: Effect) -> list[Variable]:
        return [term for term in variables_in_order(effect.condition) if term not in self.variables]


class Outcome(NamedTuple):
    probability: float
    atoms: State


class ActionModel:
    """With the probability that an action's operators leave over, nothing happens."""

    def __init__(self, operators: Iterable[Operator], matcher: Matcher) -> None:
        self.operators = list(operators)
        self.matcher = matcher
        self._by_action: dict[Any, list[Operator]] = {}
        for operator in self.operators:
            self._by_action.setdefault(predicate_of(operator.action), []).append(operator)

    def in_running_order(self) -> tuple[Operator, ...]:
        """The operators with their literals in an order in which Prolog can run them."""

        def arranged(literals: Conjunction, bound: Iterable[Variable]) -> Conjunction:
            return ordered(
                literals, self.matcher.statistics, frozenset(bound), variables_of(literals)
            )

        return tuple(
            replace(
                operator,
                precondition=arranged(operator.precondition, ()),
                effects=tuple(
                    effect._replace(condition=arranged(effect.condition, operator.variables))
                    for effect in operator.effects
                ),
            )
            for operator in self.operators
        )

    def outcomes(self, facts: Facts, action: Atom) -> list[Outcome]:
        """What the changing facts may become. Empty if no precondition holds."""
        found: list[Outcome] = []
        case = None
        for operator in self._by_action.get(predicate_of(action), ()):
            binding = matched(operator.action, action, {})
            if binding is None or case not in (None, operator.precondition):
                continue
            query = self.matcher.first(operator.precondition, list(binding), operator.variables)
            if (values := next(query(facts, *binding.values()), None)) is not None:
                case = operator.precondition
                found.append(Outcome(operator.probability, self.applied(operator, facts, values)))
        left = 1 - sum(outcome.probability for outcome in found)
        return [*found, Outcome(left, facts.atoms)] if found and left > 1e-9 else found

    def actions(self, facts: Facts) -> Iterator[Atom]:
        """Those with a precondition that holds, some more than once."""
        for operator in self.operators:
            query = self.matcher.query(operator.precondition, (), operator.action[1:])
            yield from ((operator.action[0], *row) for row in query(facts))

    def applied(self, operator: Operator, facts: Facts, values: tuple[Any, ...]) -> State:
        binding = dict(zip(operator.variables, values, strict=True))
        changes: dict[bool, list[Atom]] = {True: [], False: []}
        for effect in operator.effects:
            if not effect.condition:
                changes[effect.adds].append(filled(effect.atom, binding))
                continue
            query = self.matcher.query(effect.condition, operator.variables, effect.atom[1:])
            changes[effect.adds] += [(effect.atom[0], *row) for row in query(facts, *values)]
        return facts.atoms.difference(changes[False]).union(changes[True])
