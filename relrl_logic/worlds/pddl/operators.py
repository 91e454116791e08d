"""An action schema made ready for one problem: where it applies, and what it does."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import amounts, model
from relrl_logic.worlds.pddl.facts import Facts, Row, picker
from relrl_logic.worlds.pddl.matching import Query, constants_of
from relrl_logic.worlds.pddl.model import Condition, Effect, Literal, Number, Problem

Draw: TypeAlias = Callable[[], float]


@dataclass
class Outcome:
    added: set[Atom] = field(default_factory=set)
    deleted: set[Atom] = field(default_factory=set)
    gain: Number = 0
    """What the metric gains."""


class Effects:
    """`names` are the variables whose values `collect` is given."""

    def __init__(
        self, effects: Sequence[Effect], names: Row, facts: Facts, problem: Problem
    ) -> None:
        self._names, self._problem = names, problem
        literals = [effect for effect in effects if isinstance(effect, Literal)]
        self._constants = constants_of(literals)
        position = {name: place for place, name in enumerate(names + self._constants)}
        self._atoms = [
            (picker([position[name] for name in (each.predicate, *each.arguments)]), each.positive)
            for each in literals
        ]
        self._increases = counted(effects, problem)
        self._conditional: list[tuple[Query, Effects]] = []
        self._chances: list[list[tuple[float, Effects]]] = []
        for effect in effects:
            if isinstance(effect, model.Whenever):
                wider = names + tuple(name for name, _ in effect.parameters)
                query = Query(facts, effect.condition, effect.parameters, names, wider)
                self._conditional.append((query, Effects(effect.effects, wider, facts, problem)))
            elif isinstance(effect, model.Chance):
                bounds = map(float, itertools.accumulate(share for share, _ in effect.branches))
                branches = [Effects(each, names, facts, problem) for _, each in effect.branches]
                self._chances.append(list(zip(bounds, branches, strict=True)))

    def collect(self, values: Row, draw: Draw, outcome: Outcome) -> None:
        row = values + self._constants
        for atom, positive in self._atoms:
            (outcome.added if positive else outcome.deleted).add(atom(row))
        for increase in self._increases:
            binding = dict(zip(self._names, values, strict=True))
            if weight := self._problem.metric.weights.get(
                amounts.ground(increase.counter, binding)
            ):
                amount = amounts.value_of(increase.amount, self._problem.values, binding)
                outcome.gain += weight * amount
        for branches in self._chances:
            drawn = draw()
            for bound, effects in branches:
                if drawn < bound:
                    effects.collect(values, draw, outcome)
                    break
        for query, effects in self._conditional:
            # Sorted, so that the same seed gives the same draws in every process.
            for match in sorted(query.matches(values)):
                effects.collect(match, draw, outcome)


def counted(effects: Iterable[Effect], problem: Problem) -> list[model.Increase]:
    """The increases that matter to the metric."""
    counters = {term[0] for term in problem.metric.weights}
    return [e for e in effects if isinstance(e, model.Increase) and e.counter.name in counters]


def has_value(function: str, arguments: Row) -> Literal:
    """The space keeps its name apart from those of the domain's predicates."""
    return Literal(f"{function} defined", arguments)


class Operator:
    def __init__(self, schema: model.Schema, facts: Facts, problem: Problem) -> None:
        self._schema, self._facts = schema, facts
        self._names = tuple(name for name, _ in schema.parameters)
        self._members = [facts.members(types) for _, types in schema.parameters]
        # In PDDL an action does not apply where its cost has no value.
        self._conditions = model.conjuncts(schema.precondition) + [
            has_value(function.name, function.arguments)
            for increase in counted(schema.effects, problem)
            for function in model.functions(increase.amount)
        ]
        self._precondition = Query(facts, _all_of(self._conditions), given=self._names)
        self.effects = Effects(schema.effects, self._names, facts, problem)

    def applies(self, values: Row) -> bool:
        typed = all(map(frozenset.__contains__, self._members, values))
        return typed and self._precondition.holds(values)

    def instances(self) -> Iterator[Atom]:
        """In no particular order."""
        queries, arrange = self._factors
        if not all(query.holds() for query in queries):
            return iter(())
        rows: Iterable[Row] = [(self._schema.name,)]
        for query in queries:
            rows = _product(rows, list(query.matches()))
        return map(arrange, rows)

    def sample(self, most: int) -> list[Atom]:
        """Sorted, and the same whenever the state is. Only the factors are listed in full."""
        queries, arrange = self._factors
        factors = [sorted(query.matches()) for query in queries]
        total = math.prod(map(len, factors))
        if total <= most:
            return sorted(self.instances())
        generator, chosen = random.Random(0), set[Atom]()
        while len(chosen) < most:
            chosen.add(arrange(sum(map(generator.choice, factors), (self._schema.name,))))
        return sorted(chosen)

    def some_instance(self) -> Atom | None:
        queries, arrange = self._factors
        row: Row = (self._schema.name,)
        for query in queries:
            if (match := next(query.matches(), None)) is None:
                return None
            row += match
        return arrange(row)

    @cached_property
    def _factors(self) -> tuple[list[Query], Callable[[Row], Atom]]:
        """A query for each group of parameters that conditions link: the groups combine freely."""
        groups = {name: frozenset([name]) for name in self._names}
        mentions = [model.terms(condition) & groups.keys() for condition in self._conditions]
        for names in mentions:
            linked = frozenset().union(*[groups[name] for name in names])
            groups.update(dict.fromkeys(linked, linked))
        parts: dict[frozenset[str], list[Condition]] = {group: [] for group in groups.values()}
        for condition, names in zip(self._conditions, mentions, strict=True):
            parts.setdefault(groups[min(names)] if names else frozenset(), []).append(condition)
        queries, order = [], [""]
        for group in sorted(parts, key=len):
            parameters = tuple(each for each in self._schema.parameters if each[0] in group)
            queries.append(Query(self._facts, _all_of(parts[group]), parameters))
            order += [name for name, _ in parameters]
        return queries, picker([0, *map(order.index, self._names)])


def _all_of(conditions: Iterable[Condition]) -> Condition:
    return model.Connective(True, tuple(conditions))


def _product(rows: Iterable[Row], endings: list[Row]) -> Iterator[Row]:
    return (row + ending for row in rows for ending in endings)
