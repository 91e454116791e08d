"""The arithmetic of costs, rewards and metrics. It is exact: numbers are integers or fractions."""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl.model import Amount, Arithmetic, Function, Number

OPERATORS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
}


def plain(value: Number) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def ground(function: Function, binding: Mapping[str, str]) -> Atom:
    return (function.name, *[binding.get(term, term) for term in function.arguments])


def value_of(amount: Amount, values: Mapping[Atom, Number], binding: Mapping[str, str]) -> Number:
    if isinstance(amount, Function):
        term = ground(amount, binding)
        if term not in values:
            raise RelRLError(f"{amount.place}: ({' '.join(term)}) has no value in :init")
        return values[term]
    if isinstance(amount, Arithmetic):
        left, right = (value_of(side, values, binding) for side in (amount.left, amount.right))
        if amount.operator == "/" and not right:
            raise RelRLError(f"{amount.place}: division by zero")
        return OPERATORS[amount.operator](left, right)
    return amount


def extremes(amount: Amount, values: Mapping[Atom, Number]) -> tuple[Number, Number]:
    """Its least and greatest value, going by those of its parts."""
    if isinstance(amount, Function):
        own = [value for term, value in values.items() if term[0] == amount.name]
        return min(own, default=0), max(own, default=0)
    if isinstance(amount, Arithmetic):
        corners = [
            OPERATORS[amount.operator](left, right)
            for left in extremes(amount.left, values)
            for right in extremes(amount.right, values)
            if right or amount.operator != "/"
        ]
        return min(corners, default=0), max(corners, default=0)
    return amount, amount


def weights_of(
    amount: Amount, counters: Collection[str], values: Mapping[Atom, Number]
) -> dict[Atom, Number]:
    """The factor of each counter in a sum. The constant part is under `()`."""
    if isinstance(amount, Function) and amount.name in counters:
        return {ground(amount, {}): 1}
    if not isinstance(amount, Arithmetic):
        return {(): value_of(amount, values, {})}
    left, right = (weights_of(side, counters, values) for side in (amount.left, amount.right))
    combine = OPERATORS[amount.operator]
    if amount.operator in "+-":
        total: dict[Atom, Number] = defaultdict(int, left)
        for term, weight in right.items():
            total[term] = combine(total[term], weight)
        return dict(total)
    if amount.operator == "*" and left.keys() == {()}:
        left, right = right, left
    if right.keys() != {()}:
        raise RelRLError(f"{amount.place}: a metric must be a weighted sum of costs and rewards")
    if amount.operator == "/" and not right[()]:
        raise RelRLError(f"{amount.place}: division by zero")
    return {term: combine(weight, right[()]) for term, weight in left.items()}
