"""Sets of options, as an agent or a table of a spec has them, validated by pydantic."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from types import UnionType
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from relrl_logic import checks
from relrl_logic.errors import RelRLError


def whole(default: int | None, least: int = 0, most: int = checks.LARGEST_WHOLE) -> Any:
    return Field(default, ge=least, le=most, description=f"a whole number of {least} or more")


def number(
    default: float | None, low: float = -math.inf, high: float = math.inf, ends: str = "[]"
) -> Any:
    """A finite number in an interval, whose brackets are `ends`."""
    bounds: Any = {"ge" if ends[0] == "[" else "gt": low, "le" if ends[1] == "]" else "lt": high}
    return Field(default, description=checks.interval(low, high, ends), **bounds)


class Options(BaseModel):
    """A field's description says what it must be, where its type alone does not."""

    kinds: ClassVar[dict[Any, str]] = {
        str: "text",
        bool: "True or False",
        dict: "a table",
        list: "a list of names",
    }
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        for name in given:
            checks.one_of("key", name, cls.model_fields)
        try:
            return cls.model_validate({name: _native(value) for name, value in given.items()})
        except ValidationError as error:
            fault = error.errors()[0]
        name = str(fault["loc"][0])
        if name not in given:
            raise RelRLError(f"{name} is missing")
        field, value = cls.model_fields[name], checks.shown(given[name])
        if fault["type"] == "less_than_equal" and field.annotation in (int, int | None):
            raise RelRLError(f"{name} is {fault['ctx']['le']:,} at most, not {value}")
        is_union = get_origin(field.annotation) in (Union, UnionType)
        forms = get_args(field.annotation) if is_union else [field.annotation]
        if get_origin(forms[0]) is Literal and isinstance(given[name], str):
            checks.one_of(name, given[name], get_args(forms[0]))
        kinds = [cls.kinds.get(get_origin(form) or form) for form in forms]
        wanted = field.description or " or ".join(filter(None, kinds)) or "text"
        raise RelRLError(f"{name} must be {wanted}, not {value}")

    @classmethod
    def from_preset(cls, presets: Mapping[str, Any], arguments: Mapping[str, Any]) -> Self:
        """The options among a call's `arguments`. One that is None is left to the preset."""
        given = {name: arguments[name] for name in cls.model_fields if arguments[name] is not None}
        return cls.checked(presets[checks.one_of("preset", arguments["preset"], presets)] | given)


def _native(value: Any) -> Any:
    """NumPy's numbers as Python's."""
    if isinstance(value, int) or not isinstance(value, Real):
        return value
    return int(value) if isinstance(value, Integral) else float(value)
