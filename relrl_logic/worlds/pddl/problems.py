"""Reads and checks a problem."""

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import amounts, model
from relrl_logic.worlds.pddl.formulas import BUILT_IN_COUNTERS, Scope, declare_objects
from relrl_logic.worlds.pddl.model import Domain, Effect, Number, Problem
from relrl_logic.worlds.pddl.syntax import Form, number, sections

_ONCE = (":domain", ":goal", ":goal-reward", ":metric")


def read_problem(definition: Form, domain: Domain) -> Problem:
    parts = sections(definition, (":init", ":objects", *_ONCE))
    for keyword in _ONCE:
        for position, form in enumerate(parts[keyword]):
            if position:
                raise form.error(f"a problem has one {keyword} at most")
            form.expect(2 if keyword == ":metric" else 1)
    for form in parts[":domain"]:
        if form[1] != domain.name:
            raise form.error(f"the problem is for the domain {form.name(1)}, not {domain.name}")
    objects = dict(domain.constants)
    for form in parts[":objects"]:
        declare_objects(form, domain, objects)
    for name, place in domain.borrowed.items():
        if name not in objects:
            raise RelRLError(
                f"{place}: the object {name} is not declared, here or in {definition.source.path}"
            )
    scope = Scope(domain, objects, domain.derived())
    start = _Start(scope, objects)
    for form in parts[":init"]:
        start.read(form)
    return Problem(
        domain,
        objects,
        frozenset(start.facts),
        tuple(start.chances),
        start.values,
        next((scope.condition(form, 1) for form in parts[":goal"]), None),
        _metric(parts, scope, start.values),
    )


class _Start:
    """The entries of `:init`."""

    def __init__(self, scope: Scope, objects: dict[str, tuple[str, ...]]) -> None:
        self._scope, self._objects = scope, objects
        self.facts: list[Atom] = []
        self.chances: list[Effect] = []
        self.values: dict[Atom, Number] = {}
        # For each predicate, the words that may stand at each position. Facts share these strings.
        self._fitting = {
            name: [{name: name}, *(self._members(types) for _, types in parameters)]
            for name, parameters in scope.domain.predicates.items()
            if name not in scope.derived
        }

    def read(self, section: Form) -> None:
        for index in range(1, len(section)):
            entry = section[index]
            if isinstance(entry, str):
                entry = section.call(index, "a fact")
            try:
                fitting = self._fitting[entry[0]]
                if len(fitting) == len(entry):
                    self.facts.append(tuple(map(dict.__getitem__, fitting, entry)))
                    continue
            except (LookupError, TypeError):
                pass
            self._read_other(section, index)

    def _members(self, types: tuple[str, ...]) -> dict[str, str]:
        wanted = set(types)
        return {name: name for name, own in self._objects.items() if not wanted.isdisjoint(own)}

    def _read_other(self, section: Form, index: int) -> None:
        entry = section.call(index, "a fact")
        if entry.head == "and":
            self.read(entry)
        elif entry.head == "=":
            self._read_value(entry)
        elif entry.head == "at" and len(entry) == 3 and isinstance(entry[2], Form):
            raise entry.unsupported("timed initial literals")
        elif entry.head in ("unknown", "or") and entry.head not in self._fitting:
            raise entry.unsupported("unknown initial facts")
        else:
            effects = self._scope.effects(section, index)
            for effect in model.nested(effects):
                if isinstance(effect, model.Literal):
                    if effect.positive:
                        self._check_types(effect, entry)
                elif not isinstance(effect, model.Chance):
                    raise section.unexpected(index, "a fact, a value, probabilistic or oneof")
            # What is left out here is negated facts, which are false anyway.
            self.chances += [effect for effect in effects if isinstance(effect, model.Chance)]

    def _read_value(self, entry: Form) -> None:
        entry.expect(2)
        function, value = entry.call(1, "a function"), number(entry[2])
        term = (function.head, *self._scope.function_arguments(function))
        if value is None:
            raise entry.unexpected(2, "a number")
        if self.values.setdefault(term, value) != value:
            raise entry.error(f"({' '.join(term)}) is given two values")

    def _check_types(self, fact: model.Literal, entry: Form) -> None:
        parameters = self._scope.domain.predicates[fact.predicate]
        for name, (_, types) in zip(fact.arguments, parameters, strict=True):
            if set(types).isdisjoint(self._objects[name]):
                raise entry.error(
                    f"{name} has type {self._objects[name][0]}, "
                    f"but {fact.predicate} takes {' or '.join(types)} there"
                )


def _metric(parts: dict[str, list[Form]], scope: Scope, values: dict[Atom, Number]) -> model.Metric:
    """Without one, PPDDL maximises `reward`, and PDDL counts steps whatever they cost."""
    changed = scope.domain.counters()
    weights: dict[Atom, Number] = {("reward",): 1}
    for form in parts[":metric"]:
        if form[1] not in ("minimize", "maximize"):
            raise form.unexpected(1, "minimize or maximize")
        sign = 1 if form[1] == "maximize" else -1
        stated = amounts.weights_of(scope.amount(form, 2), {*changed, *BUILT_IN_COUNTERS}, values)
        weights = {term: sign * weight for term, weight in stated.items() if term and weight}
    rewards = [
        amounts.value_of(scope.amount(form, 1), values, {}) for form in parts[":goal-reward"]
    ]
    counted = {term: weight for term, weight in weights.items() if term[0] in changed}
    # Time alone only asks for few steps, as a problem without a metric does.
    per_step = weights.get(("total-time",), 0) if counted and "total-time" not in changed else 0
    return model.Metric(counted, per_step, weights.get(("reward",), 0) * sum(rewards))
