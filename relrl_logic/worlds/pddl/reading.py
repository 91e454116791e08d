"""Checks plado's syntax trees, and turns them into domains and problems."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.model import ROOT_TYPE, Condition, Domain, Effect, Literal, Problem
from relrl_logic.worlds.pddl.syntax import error_at, parse, unsupported

# Scores that no condition can read, so leaving them out changes no plan's validity.
_SCORES = ("total-cost", "reward")


def read_domain(path: StrPath) -> Domain:
    tree = parse(path, "domain")
    domain = Domain(str(tree.name), _lineages(tree.types), {}, {}, {})
    domain.constants.update(_objects(tree.constants, domain))
    scope = _Scope(domain, domain.constants, tree.name)
    for predicate in _distinct(tree.predicates, "predicate"):
        domain.predicates[str(predicate.name)] = scope.parameters(predicate.parameters)
    for action in _distinct(tree.actions, "action"):
        parameters, inner = _Scope(domain, domain.constants, action.name).bind(action.parameters)
        domain.schemas[str(action.name)] = model.Schema(
            str(action.name),
            parameters,
            model.conjuncts(inner.condition(action.precondition)),
            inner.effects(action.effect),
        )
    return domain


def read_problem(path: StrPath, domain: Domain) -> Problem:
    tree = parse(path, "problem")
    if tree.domain_name != domain.name:
        raise error_at(
            tree.domain_name, f"the problem is for the domain {tree.domain_name}, not {domain.name}"
        )
    objects = _objects(tree.objects, domain)
    scope = _Scope(domain, objects, tree.name)
    facts = [scope.fact(entry) for entry in tree.initial if _kind(entry) == "Atom"]
    goal = []
    for part in model.conjuncts(scope.condition(tree.goal)):
        if not isinstance(part, Literal) or part.predicate == "=":
            raise RelRLError(
                f"{path}: goals with or, imply, exists, forall or = are not supported: "
                "a goal must be a conjunction of atoms and negated atoms"
            )
        goal.append(part)
    initial = frozenset((fact.predicate, *fact.arguments) for fact in facts)
    return Problem(objects, initial, tuple(goal))


def _kind(node: object) -> str:
    return type(node).__name__


def _distinct(definitions: Iterable[Any], what: str) -> Iterable[Any]:
    seen = set()
    for definition in definitions:
        if definition.name in seen:
            raise error_at(definition.name, f"the {what} {definition.name} is declared twice")
        seen.add(definition.name)
        yield definition


def _lineages(types: Iterable[Any]) -> dict[str, tuple[str, ...]]:
    parents: dict[str, str] = {}
    for declared in types:
        name, parent = declared.name, declared.parent_type_name
        known = parents.get(name, ROOT_TYPE)
        if " " in parent or (ROOT_TYPE not in (known, parent) and known != parent):
            raise unsupported(name, "types with several parents")
        parents[name] = known if parent == ROOT_TYPE else parent
        parents.setdefault(parent, ROOT_TYPE)
    lineages: dict[str, tuple[str, ...]] = {ROOT_TYPE: (ROOT_TYPE,)}
    for name in parents:
        lineage = [name]
        while lineage[-1] != ROOT_TYPE:
            if parents[lineage[-1]] in lineage:
                raise error_at(name, f"the type {lineage[-1]} is its own ancestor")
            lineage.append(parents[lineage[-1]])
        lineages[str(name)] = tuple(map(str, lineage))
    return lineages


def _types(text: str, domain: Domain) -> tuple[str, ...]:
    for name in text.split():
        if name not in domain.lineages:
            raise error_at(text, f"the type {name} is not declared in the domain")
    return tuple(map(str, text.split()))


def _objects(definitions: Iterable[Any], domain: Domain) -> dict[str, str]:
    objects = dict(domain.constants)
    for definition in definitions:
        kind, *others = _types(definition.type_name, domain)
        if others or objects.setdefault(str(definition.name), kind) != kind:
            raise unsupported(definition.name, "objects with several types")
    return objects


class _Scope:
    """The objects and variables that a formula may mention. `owner` places errors."""

    def __init__(
        self, domain: Domain, objects: dict[str, str], owner: Any, variables: Iterable[str] = ()
    ) -> None:
        self.domain = domain
        self.objects = objects
        self.owner = owner
        self.variables = frozenset(variables)

    def parameters(self, definitions: Iterable[Any]) -> model.Parameters:
        return tuple((str(each.name), _types(each.type_name, self.domain)) for each in definitions)

    def bind(self, definitions: Iterable[Any]) -> tuple[model.Parameters, "_Scope"]:
        parameters = self.parameters(_distinct(definitions, "variable"))
        variables = self.variables | {name for name, _ in parameters}
        return parameters, _Scope(self.domain, self.objects, self.owner, variables)

    def literal(self, atom: Any, positive: bool = True) -> Literal:
        names = [argument.name for argument in atom.arguments]
        if atom.name != "=":
            if atom.name not in self.domain.predicates:
                raise error_at(atom.name, f"the predicate {atom.name} is not in the domain")
            arity = len(self.domain.predicates[atom.name])
            if arity != len(names):
                raise error_at(atom.name, f"{atom.name} has arity {arity}, not {len(names)}")
        for name in names:
            if name not in self.variables and name not in self.objects:
                what = "variable" if name.startswith("?") else "object"
                raise error_at(name, f"the {what} {name} is not declared")
        return Literal(str(atom.name), tuple(map(str, names)), positive)

    def fact(self, atom: Any) -> Literal:
        fact = self.literal(atom)
        expected = self.domain.predicates[fact.predicate]
        for name, (_, types) in zip(fact.arguments, expected, strict=True):
            kind = self.objects[name]
            if set(types).isdisjoint(self.domain.lineages[kind]):
                wanted = " or ".join(types)
                raise error_at(
                    atom.name, f"{name} has type {kind}, but {atom.name} takes {wanted} there"
                )
        return fact

    def condition(self, node: Any, positive: bool = True) -> Condition:
        match _kind(node):
            case "NoneType" | "Truth":
                return model.Connective(positive, ())
            case "Atom":
                return self.literal(node, positive)
            case "Negation":
                return self.condition(node.sub_formula, not positive)
            case "Conjunction" | "Disjunction" as kind:
                parts = tuple(self.condition(part, positive) for part in node.sub_formulas)
                return model.Connective((kind == "Conjunction") == positive, parts)
            case "Forall" | "Exists" as kind:
                parameters, inner = self.bind(node.parameters)
                body = inner.condition(node.sub_formula, positive)
                return model.Quantified((kind == "Forall") == positive, parameters, body)
        raise error_at(
            self.owner, f"numeric fluents (a comparison in {self.owner}) are not supported"
        )

    def effects(self, node: Any) -> tuple[Effect, ...]:
        match _kind(node):
            case "AtomEffect":
                return (self.literal(node),)
            case "NegativeEffect":
                return (replace(self.literal(node.atom), positive=False),)
            case "ConjunctiveEffect":
                return tuple(effect for part in node.effects for effect in self.effects(part))
            case "ConditionalEffect":
                return (model.When(self.condition(node.condition), self.effects(node.effect)),)
            case "UniversalEffect":
                parameters, inner = self.bind(node.parameters)
                return (model.ForEach(parameters, inner.effects(node.effect)),)
            case "ProbabilisticEffect":
                return (self._chance(node.outcomes),)
        if node.variable.name not in _SCORES:
            raise unsupported(node.variable.name, "numeric fluents")
        return ()

    def _chance(self, outcomes: Iterable[Any]) -> model.Chance:
        branches = []
        total = Fraction()
        for outcome in outcomes:
            text = outcome.probability.value_str
            try:
                probability = Fraction(text)
            except (ValueError, ZeroDivisionError):
                raise error_at(text, f"{text} is not a probability") from None
            total += probability
            if probability < 0 or total > 1:
                raise error_at(text, "probabilities must be 0 or more, and add up to 1 at most")
            branches.append((probability, self.effects(outcome.effect)))
        return model.Chance(tuple(branches))
