"""Checks of the options that users pass."""

import difflib
import inspect
import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real

from relrl_logic.errors import RelRLError


def whole(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise RelRLError(f"{name} must be a whole number of {least} or more, not {value!r}")
    return int(value)


def number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, ends: str = "[]"
) -> float:
    """A finite number in an interval, whose brackets are `ends`."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        real = float(value)
        above = real >= low if ends[0] == "[" else real > low
        below = real <= high if ends[1] == "]" else real < high
        if above and below:
            return real
    raise RelRLError(
        f"{name} must be a number in {ends[0]}{low:g}, {high:g}{ends[1]}, not {value!r}"
    )


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise RelRLError(f"{name} must be True or False, not {value!r}")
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
    nearest = difflib.get_close_matches(str(value), valid, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    raise RelRLError(f"unknown {name} {value!r}{hint}; choose from {', '.join(valid) or 'none'}")
