"""Grounds the action preconditions in a state. pyRDDLGym works out all that mentions no action."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from relrl_logic.worlds.rddl import formulas
from relrl_logic.worlds.rddl.formulas import (
    Formula,
    Value,
    Variable,
    apply,
    conjunction,
    disjunction,
    equality,
    negation,
    total,
)
from relrl_logic.worlds.rddl.syntax import names_in, parts_of

_MOST_REMEMBERED = 64


def _branch(test: Any, yes: Any, no: Any) -> Any:
    return yes if test else no


def _numerically(function: Callable[..., Any], *values: float) -> Any:
    """A NumPy function, in Python's numbers: unlike NumPy's, its booleans can be subtracted."""
    return function(*(1 * value for value in values)).item()


def _quotient(a: Value, b: Value) -> Value:
    monotone = not isinstance(b, Formula) and b != 0
    return apply(partial(_numerically, np.divide), a, b, monotone=monotone)


_UNARY: dict[str, Callable[..., Value]] = {"~": negation, "-": partial(apply, operator.neg)}
_OPERATORS: dict[str, Callable[..., Value]] = {
    "^": lambda a, b: conjunction((a, b)),
    "&": lambda a, b: conjunction((a, b)),
    "|": lambda a, b: disjunction((a, b)),
    "=>": lambda a, b: b is True or disjunction((negation(a), b)),
    "<=>": equality,
    "==": equality,
    "~=": lambda a, b: negation(equality(a, b)),
    "<=": partial(apply, operator.le),
    "<": partial(apply, operator.lt),
    ">=": lambda a, b: apply(operator.le, b, a),
    ">": lambda a, b: apply(operator.lt, b, a),
    "+": lambda a, b: total((a, b)),
    "-": lambda a, b: total((a, apply(operator.neg, b))),
    "*": partial(apply, operator.mul),
    "/": _quotient,
    "if": lambda c, a, b: apply(_branch, c, a, b) if isinstance(c, Formula) else _branch(c, a, b),
}
_AGGREGATIONS: dict[str, Callable[[Sequence[Value]], Value]] = {
    "forall": conjunction,
    "exists": disjunction,
    "sum": total,
    "avg": lambda values: apply(operator.truediv, total(values), len(values)),
    "prod": partial(reduce, partial(apply, operator.mul)),
    "minimum": partial(reduce, partial(apply, min)),
    "maximum": partial(reduce, partial(apply, max)),
}


class Precondition:
    """`variables` has an array of them for each action fluent."""

    def __init__(self, expression: Any, simulator: Any, variables: dict[str, Any]) -> None:
        self._expression, self._simulator, self._variables = expression, simulator, variables
        self._actions = {
            part: sorted(names_in(part) & variables.keys()) for part in parts_of(expression)
        }
        self.fluents = sorted(names_in(expression) & simulator.rddl.state_fluents.keys())
        self._remembered: dict[tuple[bytes, ...], list[Formula] | None] = {}

    def conditions(self) -> list[Formula] | None:
        """What it asks of the actions in the simulator's state; None if they cannot meet it."""
        key = tuple(np.asarray(self._simulator.subs[n], float).tobytes() for n in self.fluents)
        if key not in self._remembered:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            body = self._expression
            while body.etype == ("aggregation", "forall"):
                body = body.args[-1]
            self._remembered[key] = formulas.split(self._ground(body).ravel().tolist())
        return self._remembered[key]

    def _ground(self, expression: Any) -> Any:
        """An array of values, with an axis for each variable in scope."""
        simulator, (kind, name) = self._simulator, expression.etype
        if not self._actions[expression]:
            return np.asarray(simulator._sample(expression, simulator.subs)).astype(object)
        if kind == "pvar":
            return self._fluent(expression)
        if kind == "aggregation" and name in _AGGREGATIONS:
            shape = self._shape(expression)
            rows = self._ground(expression.args[-1]).reshape(int(np.prod(shape)), -1).tolist()
            return np.array([_AGGREGATIONS[name](row) for row in rows], object).reshape(shape)
        if kind == "func":
            function = (simulator.UNARY | simulator.BINARY)[name]
            combine: Any = partial(apply, partial(_numerically, function), monotone=False)
        else:
            combine = (_UNARY if len(expression.args) == 1 else _OPERATORS).get(name)
        if combine is None:
            return self._opaque(expression)
        arguments = [self._ground(each) for each in expression.args]
        return np.asarray(np.frompyfunc(combine, len(arguments), 1)(*arguments), object)

    def _fluent(self, expression: Any) -> Any:
        name, arguments = expression.args
        if any(self._actions.get(each) for each in arguments or ()):
            return self._opaque(expression)
        variables = self._variables[name]
        positions = np.arange(variables.size).reshape(variables.shape)
        taken = self._simulator._sample(expression, self._simulator.subs | {name: positions})
        return np.asarray(variables.ravel()[taken], object)

    def _opaque(self, expression: Any) -> Any:
        """Such as a switch on an action: pyRDDLGym is asked, for each setting that is tried."""
        simulator, state = self._simulator, dict(self._simulator.subs)
        names = self._actions[expression]
        variables: list[Variable] = [v for name in names for v in self._variables[name].flat]

        def value_at(position: tuple[int, ...], *values: float) -> Any:
            rest, arrays = iter(values), {}
            for name in names:
                like = np.asarray(simulator.noop_actions[name])
                arrays[name] = np.fromiter(rest, like.dtype, like.size).reshape(like.shape)
            return np.asarray(simulator._sample(expression, state | arrays))[position].item()

        result = np.empty(self._shape(expression), object)
        for position in np.ndindex(result.shape):
            result[position] = apply(partial(value_at, position), *variables, monotone=False)
        return result

    def _shape(self, expression: Any) -> tuple[int, ...]:
        scope = self._simulator.traced.cached_objects_in_scope(expression)
        return tuple(len(self._simulator.rddl.type_to_objects[kind]) for _, kind in scope)
