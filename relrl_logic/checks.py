"""Checks of the options that users pass."""

import difflib
import inspect
import math
import reprlib
from collections.abc import Callable, Iterable
from numbers import Integral, Real

from relrl_logic.errors import RelRLError

LARGEST_WHOLE = 2**63 - 1
LARGEST_QUANTITY = 1e100
"""Of a reward or a target: sums of their squares must not overflow."""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        """Python refuses to print an integer of thousands of digits."""
        digits = round(x.bit_length() * math.log10(2))
        return repr(x) if digits < 40 else f"an integer of about {digits:,} digits"


shown = _Brief().repr


def whole(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """By default it must fit NumPy's integers, unless it is a seed, which is only hashed."""
    most = most or (2**1024 if name == "seed" else LARGEST_WHOLE)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise RelRLError(f"{name} must be a whole number of {least} or more, not {shown(value)}")
    if int(value) > most:
        raise RelRLError(f"{name} is {shown(most)} at most, not {shown(value)}")
    return int(value)


def number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, ends: str = "[]"
) -> float:
    """A finite number in an interval, whose brackets are `ends`."""
    if isinstance(value, Real) and not isinstance(value, bool) and _is_finite(value):
        real = float(value)
        above = real >= low if ends[0] == "[" else real > low
        below = real <= high if ends[1] == "]" else real < high
        if above and below:
            return real
    raise RelRLError(f"{name} must be {interval(low, high, ends)}, not {shown(value)}")


def interval(low: float, high: float, ends: str) -> str:
    if (low, high) == (-math.inf, math.inf):
        return "a finite number"
    return f"a number in {ends[0]}{low:g}, {high:g}{ends[1] if high < math.inf else ')'}"


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def quantity(name: str, value: object) -> float:
    """A reward or a target. True and False count as 1 and 0."""
    real = number(name, int(value) if isinstance(value, bool) else value)
    return number(name, real, -LARGEST_QUANTITY, LARGEST_QUANTITY)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise RelRLError(f"{name} must be True or False, not {shown(value)}")
    return value


def keywords(target: Callable[..., object], given: Iterable[str]) -> None:
    """For options that arrive as text, from the command line or a spec."""
    parameters = inspect.signature(target).parameters.values()
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters):
        names = [parameter.name for parameter in parameters]
        # An agent's first argument is given apart from its options.
        names = names[1:] if names[:1] == ["bias"] else names
        for name in given:
            one_of(f"{target.__name__} option", name, names)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    valid = list(choices)
    if isinstance(value, str) and value in valid:
        return value
    nearest = difflib.get_close_matches(value, valid, n=1) if isinstance(value, str) else []
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    given = repr(value) if isinstance(value, str) else shown(value)
    raise RelRLError(f"unknown {name} {given}{hint}; choose from {', '.join(valid) or 'none'}")
