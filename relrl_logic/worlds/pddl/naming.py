"""How types, goals and costs appear in a state, beside the domain's own predicates."""

from collections.abc import Iterator

from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import amounts, model
from relrl_logic.worlds.pddl.goals import Goal
from relrl_logic.worlds.pddl.model import ROOT_TYPE, Domain, Parameters, Problem

_PREFIXES = {
    (True, True): "goal_",
    (True, False): "goal_not_",
    (False, True): "option_",
    (False, False): "option_not_",
}
"""By whether the goal needs the literal, and whether that is positive."""


class Naming:
    """Names depend on the domain alone, so that they mean the same in all its problems."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._taken = {(name, len(parameters)) for name, parameters in domain.predicates.items()}
        self._types = {
            kind: self._claim(f"type_{kind}" if (kind, 1) in self._taken else kind, 1)
            for kind in domain.parents
        }
        self._markers = {
            (name, *role): self._claim(prefix + name, len(parameters))
            for role, prefix in _PREFIXES.items()
            for name, parameters in domain.predicates.items()
        }
        read = {f.name for each in domain.increases() for f in model.functions(each.amount)}
        self._functions = {
            name: self._claim(name, len(parameters) + 1)
            for name, parameters in domain.functions.items()
            if name in read
        }

    def context(self, problem: Problem, goal: Goal) -> Iterator[Atom]:
        """The atoms that every state of the problem has, besides its facts."""
        for name, kinds in problem.objects.items():
            yield from ((self._types[kind], name) for kind in kinds if kind != ROOT_TYPE)
        for needed, wishes in ((True, goal.needed), (False, goal.optional)):
            for atom, positive in wishes:
                yield self._markers[atom[0], needed, positive], *atom[1:]
        for term, value in problem.values.items():
            if term[0] in self._functions:
                yield self._functions[term[0]], *term[1:], amounts.plain(value)

    def goal_markers(self, goal: Goal) -> dict[str, tuple[str, bool]]:
        about = sorted({(atom[0], positive) for atom, positive in goal.needed})
        return {self._markers[name, True, positive]: (name, positive) for name, positive in about}

    def predicate_signatures(self) -> list[Signature]:
        return [self._signature(*entry) for entry in self._domain.predicates.items()]

    def goal_signatures(self, goal: Goal) -> set[Signature]:
        roles = {(atom[0], True, positive) for atom, positive in goal.needed}
        roles |= {(atom[0], False, positive) for atom, positive in goal.optional}
        return {self._signature(self._markers[r], self._domain.predicates[r[0]]) for r in roles}

    def static_signatures(self) -> list[Signature]:
        number = "number"
        while number in self._domain.lineages:
            number += "_"
        return [Signature(name, (kind,)) for kind, name in self._types.items()] + [
            Signature(name, (*self._signature(name, self._domain.functions[own]).types, number))
            for own, name in self._functions.items()
        ]

    def action_signatures(self) -> list[Signature]:
        return [self._signature(s.name, s.parameters) for s in self._domain.schemas.values()]

    def _signature(self, name: str, parameters: Parameters) -> Signature:
        return Signature(name, tuple(self._domain.common_type(types) for _, types in parameters))

    def _claim(self, name: str, arity: int) -> str:
        while (name, arity) in self._taken:
            name += "_"
        self._taken.add((name, arity))
        return name
