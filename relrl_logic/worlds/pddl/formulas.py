"""Reads and checks conditions, effects and amounts."""

import itertools
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from relrl_logic.worlds.pddl import amounts, model
from relrl_logic.worlds.pddl.model import Amount, Condition, Domain, Effect, Literal, Parameters
from relrl_logic.worlds.pddl.syntax import Form, Typed, number, typed_list

BUILT_IN_COUNTERS = ("total-cost", "reward", "total-time", "goal-achieved", "goal-probability")

# How far each probability may be above its true value, as 0.167 is for a sixth.
_ROUNDING = Fraction(1, 2000)


def declared_types(form: Form, entry: Typed, domain: Domain) -> tuple[str, ...]:
    for kind in entry.types:
        if kind not in domain.lineages:
            raise form.error(f"the type {kind} is not declared in the domain", entry.types_at)
    return entry.types


def declare_objects(form: Form, domain: Domain, objects: dict[str, tuple[str, ...]]) -> None:
    """An object that is declared with several types has them all."""
    for entry in typed_list(form, 1, domain.lineages):
        own = [
            wide for kind in declared_types(form, entry, domain) for wide in domain.lineages[kind]
        ]
        objects[entry.name] = tuple(dict.fromkeys([*objects.get(entry.name, ()), *own]))


@dataclass(frozen=True)
class Scope:
    """The objects and variables that a formula may mention."""

    domain: Domain
    objects: Container[str] | None = None
    """None in a domain, which may name objects that its problems declare."""
    derived: Container[str] = ()
    variables: dict[str, str] = field(default_factory=dict)
    serials: Iterator[int] = field(default_factory=itertools.count)

    def bind(self, form: Form, start: int = 0) -> tuple[Parameters, "Scope"]:
        """Each variable gets a name of its own, so that none hides another."""
        fresh: dict[str, str] = {}
        parameters = []
        for entry in typed_list(form, start, self.domain.lineages, variables=True):
            if entry.name in fresh:
                raise form.error(f"the variable {entry.name} is declared twice", entry.name_at)
            fresh[entry.name] = f"{entry.name} {next(self.serials)}"
            parameters.append((fresh[entry.name], declared_types(form, entry, self.domain)))
        return tuple(parameters), replace(self, variables=self.variables | fresh)

    def condition(self, parent: Form, index: int) -> Condition:
        form = parent.call(index, "a condition")
        match self._keyword(form):
            case "and" | "or" as keyword:
                parts = tuple(self.condition(form, part) for part in range(1, len(form)))
                return model.Connective(keyword == "and", parts)
            case "not":
                form.expect(1)
                return model.negated(self.condition(form, 1))
            case "imply" | "implies":
                form.expect(2)
                premise = model.negated(self.condition(form, 1))
                return model.Connective(False, (premise, self.condition(form, 2)))
            case "forall" | "exists" as keyword:
                form.expect(2)
                parameters, inner = self.bind(form.form(1, "a list of variables"))
                return model.Quantified(keyword == "forall", parameters, inner.condition(form, 2))
            case "=" if not any(map(self._is_numeric, form[1:])):
                form.expect(2)
                return Literal("=", self._terms(form))
            case "=" | "<" | "<=" | ">" | ">=":
                raise form.unsupported("numeric fluents in conditions")
            case "preference":
                raise form.unsupported("preferences")
        return self.literal(form)

    def effects(self, parent: Form, index: int) -> tuple[Effect, ...]:
        form = parent.call(index, "an effect")
        match self._keyword(form):
            case "and":
                return tuple(e for part in range(1, len(form)) for e in self.effects(form, part))
            case "not":
                form.expect(1)
                return (replace(self._changed(form.call(1, "an atom")), positive=False),)
            case "when":
                form.expect(2)
                return (model.Whenever((), self.condition(form, 1), self.effects(form, 2)),)
            case "forall":
                form.expect(2)
                parameters, inner = self.bind(form.form(1, "a list of variables"))
                return tuple(_for_all(parameters, each) for each in inner.effects(form, 2))
            case "probabilistic":
                return (self._probabilistic(form),)
            case "oneof":
                if len(form) == 1:
                    raise form.unexpected(1, "an effect")
                share = Fraction(1, len(form) - 1)
                branches = [(share, self.effects(form, part)) for part in range(1, len(form))]
                return (model.Chance(tuple(branches)),)
            case "increase" | "decrease" as keyword:
                form.expect(2)
                amount = self.amount(form, 2)
                if keyword == "decrease":
                    amount = model.Arithmetic("-", 0, amount, form.place())
                return (model.Increase(self.function(form.call(1, "a function")), amount),)
            case "assign" | "scale-up" | "scale-down":
                raise form.unsupported("numeric fluents")
        return (self._changed(form),)

    def amount(self, parent: Form, index: int) -> Amount:
        if index < len(parent) and (value := number(parent[index])) is not None:
            return value
        form = parent.call(index, "a number")
        if form.head not in amounts.OPERATORS:
            return self.function(form)
        if form.head == "-" and len(form) == 2:
            return model.Arithmetic("-", 0, self.amount(form, 1), form.place())
        if form.head in "-/":
            form.expect(2)
        return self._combined(form, 1, max(len(form), 2))

    def function(self, form: Form) -> model.Function:
        return model.Function(form.head, self.function_arguments(form), form.place())

    def function_arguments(self, form: Form) -> tuple[str, ...]:
        name = form.name(0, "a function")
        if name not in self.domain.functions and name not in BUILT_IN_COUNTERS:
            raise form.error(f"the function {name} is not in the domain")
        return self._arguments(form, self.domain.functions.get(name, ()))

    def literal(self, form: Form) -> Literal:
        name = form.name(0, "a predicate")
        if name not in self.domain.predicates:
            raise form.error(f"the predicate {name} is not in the domain")
        return Literal(name, self._arguments(form, self.domain.predicates[name]))

    def _combined(self, form: Form, start: int, end: int) -> Amount:
        """By halves, so that a long sum is not a deep one."""
        if end - start == 1:
            return self.amount(form, start)
        middle = (start + end) // 2
        halves = self._combined(form, start, middle), self._combined(form, middle, end)
        return model.Arithmetic(form.head, *halves, form.place())

    def _keyword(self, form: Form) -> str:
        """Nothing for an atom, since a predicate may be called `when` or `increase`."""
        if not form:
            return "and"
        parameters = self.domain.predicates.get(form.head)
        fits = parameters is not None and len(parameters) == len(form) - 1
        return "" if fits and all(isinstance(item, str) for item in form) else form.head

    def _is_numeric(self, item: object) -> bool:
        return not isinstance(item, str) or item in self.domain.functions

    def _changed(self, form: Form) -> Literal:
        if form.head in self.derived:
            raise form.error(f"{form.head} is a derived predicate, so only its rules can set it")
        return self.literal(form)

    def _arguments(self, form: Form, parameters: Parameters) -> tuple[str, ...]:
        if len(parameters) != len(form) - 1:
            raise form.error(f"{form.head} has arity {len(parameters)}, not {len(form) - 1}")
        return self._terms(form)

    def _terms(self, form: Form) -> tuple[str, ...]:
        return tuple(self._term(form, index) for index in range(1, len(form)))

    def _term(self, form: Form, index: int) -> str:
        if form[index][:1] == "?":
            if form[index] not in self.variables:
                raise form.error(f"the variable {form[index]} is not declared", index)
            return self.variables[form[index]]
        name = form.name(index, "an object or a variable")
        if self.objects is None:
            if name not in self.domain.constants and name not in self.domain.borrowed:
                self.domain.borrowed[name] = form.place(index)
        elif name not in self.objects:
            raise form.error(f"the object {name} is not declared", index)
        return name

    def _probabilistic(self, form: Form) -> model.Chance:
        branches = []
        for index in range(1, len(form), 2):
            if isinstance(form[index], str) and number(form[index]) is None:
                raise form.unexpected(index, "a probability")
            amount = self.amount(form, index)
            if model.functions(amount):
                raise form.error("probabilities that depend on functions are not supported", index)
            branches.append((amounts.value_of(amount, {}, {}), self.effects(form, index + 1)))
        shares = [share for share, _ in branches]
        if min(shares, default=0) < 0 or sum(shares) > 1 + _ROUNDING * len(shares):
            raise form.error("probabilities must be 0 or more, and add up to 1 at most")
        total = max(sum(shares), 1)
        return model.Chance(tuple((Fraction(share, total), each) for share, each in branches))


def _for_all(parameters: Parameters, effect: Effect) -> Effect:
    """Joined with a `when` inside, so that the condition can find the values."""
    if isinstance(effect, model.Whenever):
        return replace(effect, parameters=parameters + effect.parameters)
    return model.Whenever(parameters, model.TRUE, (effect,))
