"""What is left of a precondition once the state is known: a formula over the action variables.

A formula knows its value when every variable keeps its default, and bounds on its value whatever
they are set to. It can tell how one choice changes these without going through all its terms.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeAlias


class Span(NamedTuple):
    default: float
    low: float
    high: float


class Effects(NamedTuple):
    """The choices after which a condition is false."""

    for_now: set[int]
    """If nothing else is chosen."""
    for_good: set[int]
    """Whatever else is."""
    untried: dict[int, "Variable"]


class Formula:
    span: Span
    variables: dict["Variable", Any]
    conjuncts: Sequence["Formula"] = ()

    def span_with(self, variable: "Variable", value: float) -> Span:
        raise NotImplementedError

    def given(self, variable: "Variable", value: float) -> "Value":
        raise NotImplementedError

    @cached_property
    def negation(self) -> "Value":
        return apply(operator.not_, self)

    def effects(self, choices: set[int]) -> Effects:
        """They are worked out as they are asked for, and at least for these choices."""
        effects = self._effects
        for choice in effects.untried.keys() & choices:
            variable = effects.untried.pop(choice)
            span = self.span_with(variable, variable.choices[choice])
            if not span.default:
                (effects.for_now if span.high else effects.for_good).add(choice)
        return effects

    @cached_property
    def _effects(self) -> Effects:
        return Effects(set(), set(), {c: v for v in self.variables for c in v.choices})


Value: TypeAlias = Formula | float


class Variable(Formula):
    """A ground action fluent. `choices` has its other values, each under a number of its own."""

    def __init__(self, default: float, choices: dict[int, float] | None = None) -> None:
        self.choices = choices or {}
        values = [-math.inf, math.inf] if choices is None else [default, *choices.values()]
        self.span = Span(default, min(values), max(values))
        self.variables = {self: None}

    def span_with(self, variable: "Variable", value: float) -> Span:
        return Span(value, value, value)

    def given(self, variable: "Variable", value: float) -> Value:
        return value


class Sum(Formula):
    def __init__(self, constant: float, terms: list[Formula]) -> None:
        self.constant, self.terms = constant, terms
        columns = zip(*(term.span for term in terms), strict=True)
        self.span = Span(*(constant + sum(column) for column in columns))
        self.variables = {}
        for term in terms:
            for variable in term.variables:
                self.variables.setdefault(variable, []).append(term)

    def span_with(self, variable: Variable, value: float) -> Span:
        default, low, high = self.span
        for term in self.variables[variable]:
            old, new = term.span, term.span_with(variable, value)
            default += new.default - old.default
            low += new.low - old.low
            high += new.high - old.high
        if math.isnan(default + low + high):
            # An infinite term cannot be taken out again.
            return _span(self.given(variable, value))
        return Span(default, low, high)

    def given(self, variable: Variable, value: float) -> Value:
        return total([self.constant, *(_given(term, variable, value) for term in self.terms)])


class Call(Formula):
    """A `monotone` function is so in each argument, and has its extremes at their bounds."""

    def __init__(
        self, function: Callable[..., Any], arguments: Sequence[Value], monotone: bool
    ) -> None:
        self.function, self.arguments, self.monotone = function, arguments, monotone
        self.span = self._over([_span(each) for each in arguments])
        self.variables = {}
        for each in arguments:
            if isinstance(each, Formula):
                self.variables |= each.variables

    def span_with(self, variable: Variable, value: float) -> Span:
        return self._over(
            [
                each.span_with(variable, value)
                if isinstance(each, Formula) and variable in each.variables
                else _span(each)
                for each in self.arguments
            ]
        )

    def given(self, variable: Variable, value: float) -> Value:
        arguments = [_given(each, variable, value) for each in self.arguments]
        return apply(self.function, *arguments, monotone=self.monotone)

    def _over(self, spans: list[Span]) -> Span:
        default = self.function(*[span.default for span in spans])
        if all(span.low == span.high for span in spans):
            return Span(default, default, default)
        if self.monotone:
            corners = [self.function(*ends) for ends in product(*[{s.low, s.high} for s in spans])]
            if not any(map(math.isnan, corners)):
                return Span(default, min(corners), max(corners))
        if isinstance(default, bool):
            return Span(default, False, True)
        return Span(default, -math.inf, math.inf)


def _span(value: Value) -> Span:
    return value.span if isinstance(value, Formula) else Span(value, value, value)


def _given(formula: Value, variable: Variable, value: float) -> Value:
    if isinstance(formula, Formula) and variable in formula.variables:
        return formula.given(variable, value)
    return formula


def apply(function: Callable[..., Any], *arguments: Value, monotone: bool = True) -> Value:
    call = Call(function, arguments, monotone)
    return call.span.default if call.span.low == call.span.high or not call.variables else call


def total(values: Iterable[Value]) -> Value:
    constant: float = 0
    terms: list[Formula] = []
    for value in values:
        if isinstance(value, Sum):
            constant += value.constant
            terms += value.terms
        elif isinstance(value, Formula):
            terms.append(value)
        else:
            constant += value
    return Sum(constant, terms) if terms else constant


def negation(value: Value) -> Value:
    return value.negation if isinstance(value, Formula) else not value


def conjunction(values: Sequence[Value]) -> Value:
    if not all(values):
        return False
    parts = [value for value in values if isinstance(value, Formula)]
    if len(parts) < 2:
        return parts[0] if parts else True
    whole = Call(operator.le, (len(parts), Sum(0, parts)), monotone=True)
    whole.conjuncts = parts
    return whole


def disjunction(values: Sequence[Value]) -> Value:
    parts = [value for value in values if value]
    if not all(isinstance(part, Formula) for part in parts):
        return True
    if len(parts) < 2:
        return parts[0] if parts else False
    return apply(operator.le, 1, total(parts))


def equality(left: Value, right: Value) -> Value:
    return conjunction([apply(operator.le, left, right), apply(operator.le, right, left)])


def split(conditions: Iterable[Value]) -> list[Formula] | None:
    """The open conditions, with conjunctions taken apart; None if one is false."""
    found = []
    waiting = list(conditions)
    for condition in waiting:  # It grows as conjunctions are met.
        if not isinstance(condition, Formula):
            if not condition:
                return None
        elif condition.conjuncts:
            waiting += condition.conjuncts
        else:
            found.append(condition)
    return found
