"""The facts that hold in a problem now: which actions apply, and what they change.

Nothing is grounded in advance, so a step costs about as much as the actions that it offers.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.model import Condition, Effect, Literal

Binding: TypeAlias = dict[str, str]


def ground(literal: Literal, binding: Binding) -> Atom:
    return (literal.predicate, *[binding.get(name, name) for name in literal.arguments])


class Situation:
    def __init__(self, domain: model.Domain, problem: model.Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._members: dict[tuple[str, ...], dict[str, None]] = {}
        self.facts: set[Atom] = set()
        self._index: defaultdict[object, set[Atom]] = defaultdict(set)
        self._wanted = {(ground(part, {}), part.positive) for part in problem.goal}
        self._unmet = sum(positive for _, positive in self._wanted)
        self._witness: Atom | None = None
        self.update(problem.initial, ())

    def at_goal(self) -> bool:
        return not self._unmet

    def offers(self, action: Atom) -> bool:
        schema = self._domain.schemas.get(action[0])
        if schema is None or len(schema.parameters) != len(action) - 1:
            return False
        pairs = list(zip(schema.parameters, action[1:], strict=True))
        binding = {name: value for (name, _), value in pairs}
        return all(value in self._objects_of(types) for (_, types), value in pairs) and all(
            self.holds(part, binding) for part in schema.precondition
        )

    def is_dead_end(self) -> bool:
        if self._witness is None or not self.offers(self._witness):
            schemas = self._domain.schemas.values()
            self._witness = next((a for schema in schemas for a in self._instances(schema)), None)
        return self._witness is None

    def actions(self) -> list[Atom]:
        """In the domain's order of schemas, then alphabetical."""
        schemas = self._domain.schemas.values()
        return [action for schema in schemas for action in sorted(self._instances(schema))]

    def changes(self, action: Atom, draw: Callable[[], float]) -> tuple[set[Atom], set[Atom]]:
        """What is added, and what is deleted. An atom that is both ends up true."""
        schema = self._domain.schemas[action[0]]
        names = [name for name, _ in schema.parameters]
        binding = dict(zip(names, map(str, action[1:]), strict=True))
        changes = list(self._changes(schema.effects, binding, draw))
        added = {atom for atom, positive in changes if positive}
        return added - self.facts, ({atom for atom, _ in changes} - added) & self.facts

    def update(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> None:
        for atoms, change in ((deleted, set.discard), (added, set.add)):
            for atom in atoms:
                true = change is set.add
                self._unmet += ((atom, not true) in self._wanted) - ((atom, true) in self._wanted)
                change(self.facts, atom)
                change(self._index[atom[0]], atom)
                for position, value in enumerate(atom[1:]):
                    change(self._index[atom[0], position, value], atom)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        if isinstance(condition, Literal):
            atom = ground(condition, binding)
            true = atom[1] == atom[2] if atom[0] == "=" else atom in self.facts
            return true == condition.positive
        if isinstance(condition, model.Connective):
            truths = (self.holds(part, binding) for part in condition.parts)
            return all(truths) if condition.conjunctive else any(truths)
        bindings = self._extensions(binding, condition.parameters)
        truths = (self.holds(condition.body, each) for each in bindings)
        return all(truths) if condition.universal else any(truths)

    def _changes(
        self, effects: Iterable[Effect], binding: Binding, draw: Callable[[], float]
    ) -> Iterator[tuple[Atom, bool]]:
        for effect in effects:
            if isinstance(effect, Literal):
                yield ground(effect, binding), effect.positive
            elif isinstance(effect, model.When):
                if self.holds(effect.condition, binding):
                    yield from self._changes(effect.effects, binding, draw)
            elif isinstance(effect, model.ForEach):
                for each in self._extensions(binding, effect.parameters):
                    yield from self._changes(effect.effects, each, draw)
            else:
                left = draw()
                for probability, branch in effect.branches:
                    left -= probability
                    if left < 0:
                        yield from self._changes(branch, binding, draw)
                        break

    def _objects_of(self, types: tuple[str, ...]) -> dict[str, None]:
        if types not in self._members:
            self._members[types] = dict.fromkeys(
                name
                for name, kind in self._problem.objects.items()
                if not set(types).isdisjoint(self._domain.lineages[kind])
            )
        return self._members[types]

    def _extensions(self, binding: Binding, parameters: model.Parameters) -> Iterator[Binding]:
        names = [name for name, _ in parameters]
        for values in itertools.product(*[self._objects_of(types) for _, types in parameters]):
            yield binding | dict(zip(names, values, strict=True))

    def _instances(self, schema: model.Schema) -> Iterator[Atom]:
        needed, others = [], []
        for part in schema.precondition:
            if isinstance(part, Literal) and part.positive and part.predicate != "=":
                needed.append(part)
            else:
                others.append(part)
        allowed = {name: self._objects_of(types) for name, types in schema.parameters}
        for match in self._matches(needed, {}, allowed):
            free = tuple(each for each in schema.parameters if each[0] not in match)
            for binding in self._extensions(match, free) if free else (match,):
                if all(self.holds(part, binding) for part in others):
                    yield (schema.name, *[binding[name] for name in allowed])

    def _matches(
        self, literals: list[Literal], binding: Binding, allowed: dict[str, dict[str, None]]
    ) -> Iterator[Binding]:
        """Joins the literals with the facts, always going on with the one that has fewest."""
        if not literals:
            yield binding
            return
        candidates = [self._candidates(literal, binding) for literal in literals]
        first = min(range(len(literals)), key=lambda number: len(candidates[number]))
        rest = literals[:first] + literals[first + 1 :]
        for fact in candidates[first]:
            wider = dict(binding)
            for name, value in zip(literals[first].arguments, fact[1:], strict=True):
                if name not in allowed:
                    if name != value:
                        break
                elif wider.setdefault(name, value) != value or value not in allowed[name]:
                    break
            else:
                yield from self._matches(rest, wider, allowed)

    def _candidates(self, literal: Literal, binding: Binding) -> set[Atom]:
        fewest = self._index[literal.predicate]
        for position, name in enumerate(literal.arguments):
            value = binding.get(name, name)
            if value[0] != "?":
                fewest = min(fewest, self._index[literal.predicate, position, value], key=len)
        return fewest
