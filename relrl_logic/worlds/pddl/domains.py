"""Reads and checks a domain."""

import graphlib

from relrl_logic.errors import RelRLError
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.formulas import Scope, declare_objects, declared_types
from relrl_logic.worlds.pddl.model import ROOT_TYPE, Axiom, Domain, Parameters
from relrl_logic.worlds.pddl.syntax import Form, sections, typed_list

_SECTIONS = (":predicates", ":types", ":constants", ":functions", ":derived", ":action")
_ACTION_PARTS = (":parameters", ":precondition", ":effect")


def read_domain(definition: Form) -> Domain:
    parts = sections(definition, _SECTIONS)
    domain = Domain(definition[1][1], *_types(parts[":types"]))
    for form in parts[":constants"]:
        declare_objects(form, domain, domain.constants)
    for form in parts[":predicates"]:
        for index in range(1, len(form)):
            _declare(form.call(index, "a predicate"), domain, domain.predicates)
    for form in parts[":functions"]:
        _declare_functions(form, domain)
    heads = [form.call(1, "a predicate") for form in parts[":derived"]]
    for head in heads:
        if head.head not in domain.predicates:
            _declare(head, domain, domain.predicates)
    scope = Scope(domain, derived={head.head for head in heads})
    domain.strata = _strata([(_axiom(form, scope), form) for form in parts[":derived"]])
    for form in parts[":action"]:
        schema = _schema(form, scope)
        if domain.schemas.setdefault((schema.name, len(schema.parameters)), schema) is not schema:
            raise form.error(f"the action {schema.name} is declared twice")
    _check_amounts(domain)
    return domain


def _types(forms: list[Form]) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    parents: dict[str, tuple[str, ...]] = {}
    declarations: dict[str, tuple[Form, int]] = {}
    for form in forms:
        for entry in typed_list(form, 1):
            named = [kind for kind in entry.types if kind != ROOT_TYPE]
            parents[entry.name] = tuple(dict.fromkeys([*parents.get(entry.name, ()), *named]))
            declarations.setdefault(entry.name, (form, entry.name_at))
            for kind in named:
                parents.setdefault(kind, ())
    parents = {kind: own or (ROOT_TYPE,) for kind, own in parents.items() if kind != ROOT_TYPE}
    try:
        widest_first = list(graphlib.TopologicalSorter(parents).static_order())
    except graphlib.CycleError as cycle:
        kind = min(cycle.args[1])
        form, index = declarations[kind]
        raise form.error(f"the type {kind} is its own ancestor", index) from None
    lineages: dict[str, tuple[str, ...]] = {ROOT_TYPE: (ROOT_TYPE,)}
    for kind in widest_first[1:]:
        ancestors = {wide for parent in parents[kind] for wide in lineages[parent]}
        lineages[kind] = (kind, *sorted(ancestors, key=lambda wide: (-len(lineages[wide]), wide)))
    return parents, lineages


def _declare(form: Form, domain: Domain, declared: dict[str, Parameters]) -> None:
    name = form.name(0)
    entries = typed_list(form, 1, domain.lineages, variables=True)
    parameters = tuple(("?", declared_types(form, entry, domain)) for entry in entries)
    if declared.setdefault(name, parameters) != parameters:
        raise form.error(f"{name} is declared twice, with different arguments")


def _declare_functions(form: Form, domain: Domain) -> None:
    for index in range(1, len(form)):
        item = form[index]
        if form[index - 1] == "-" or (isinstance(item, str) and item[0] == "-" and item != "-"):
            if not isinstance(item, str) or item.lstrip("-") not in ("number", "int", "float"):
                raise form.error("functions whose values are objects are not supported", index)
        elif item != "-":
            _declare(form.call(index, "a function"), domain, domain.functions)


def _schema(form: Form, scope: Scope) -> model.Schema:
    name = form.name(1)
    positions: dict[str, int] = {}
    for index in range(2, len(form), 2):
        if form[index] == ":observe":
            raise form.error("sensing actions (:observe) are not supported", index)
        if form[index] not in _ACTION_PARTS or form[index] in positions:
            raise form.unexpected(index, f"{', '.join(_ACTION_PARTS)}, each once at most")
        positions[form[index]] = index + 1
    listed, precondition, effect = map(positions.get, _ACTION_PARTS)
    parameters, inner = scope.bind(form.form(listed, "a list")) if listed else ((), scope)
    return model.Schema(
        name,
        parameters,
        inner.condition(form, precondition) if precondition else model.TRUE,
        inner.effects(form, effect) if effect else (),
    )


def _axiom(form: Form, scope: Scope) -> Axiom:
    form.expect(2)
    head = form.call(1, "a predicate")
    parameters, inner = scope.bind(head, 1)
    declared = scope.domain.predicates[head.head]
    if len(declared) != len(parameters):
        raise head.error(f"{head.head} has arity {len(declared)}, not {len(parameters)}")
    typed = tuple(
        (name, wide if own == (ROOT_TYPE,) else own)
        for (name, own), (_, wide) in zip(parameters, declared, strict=True)
    )
    return Axiom(head.head, typed, inner.condition(form, 2))


def _strata(axioms: list[tuple[Axiom, Form]]) -> tuple[tuple[Axiom, ...], ...]:
    """Predicates that depend on each other share a stratum."""
    needs = {axiom.predicate: {axiom.predicate} for axiom, _ in axioms}
    for axiom, _ in axioms:
        used = {literal.predicate for literal in model.literals(axiom.body)}
        needs[axiom.predicate] |= used & needs.keys()
    for middle in needs:
        for own in needs.values():
            if middle in own:
                own |= needs[middle]
    strata: dict[frozenset[str], list[Axiom]] = {}
    for axiom, form in axioms:
        for literal in model.literals(axiom.body):
            if not literal.positive and axiom.predicate in needs.get(literal.predicate, ()):
                raise form.error(f"the derived predicate {axiom.predicate} depends on its negation")
        strata.setdefault(frozenset(needs[axiom.predicate]), []).append(axiom)
    return tuple(tuple(strata[key]) for key in sorted(strata, key=len))


def _check_amounts(domain: Domain) -> None:
    counters = domain.counters()
    for increase in domain.increases():
        for function in model.functions(increase.amount):
            if function.name in counters or function.name not in domain.functions:
                raise RelRLError(
                    f"{function.place}: numeric fluents are not supported: "
                    f"an effect reads {function.name}, which changes"
                )
