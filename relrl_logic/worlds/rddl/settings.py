"""Checks an instance's objects and values against its domain, line by line."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.worlds.rddl.syntax import Block, Setting

MOST_GROUND_FLUENTS = 5_000_000

_VALUES = {
    "bool": ((bool,), "true or false"),
    "int": ((bool, int), "a whole number"),
    "real": ((bool, int, float), "a number"),
}


def objects_of(domain: Block, blocks: Sequence[Block]) -> dict[str, list[str]]:
    """The members of every type, enumerated ones too, without their `@`."""
    types = dict(domain.sections.get("types", ()))
    objects = {
        kind: [] if values == "object" else [value.removeprefix("@") for value in values]
        for kind, values in types.items()
    }
    for block in blocks:
        for kind, names in block.sections.get("objects", ()):
            if types.get(kind) != "object":
                raise block.error(f"the domain {domain.name} has no object type {kind}")
            known = set(objects[kind])
            objects[kind] += [name for name in names if name not in known]
    for kind, names in objects.items():
        if not names:
            raise blocks[-1].error(f"the instance has no objects of the type {kind}")
    _check_size(domain.sections["pvariables"], objects, blocks[-1])
    return objects


def _check_size(declared: Iterable[Any], objects: Mapping[str, list[str]], instance: Block) -> None:
    size = 0
    for fluent in declared:
        kinds = fluent.param_types or ()
        for kind in (*kinds, *(() if fluent.range in _VALUES else (fluent.range,))):
            if kind not in objects:
                raise RelRLError(f"{fluent.place}: {kind} is not declared in types")
        size += math.prod(len(objects[kind]) for kind in kinds)
    if size > MOST_GROUND_FLUENTS:
        raise instance.error(f"{size:,} ground fluents; the limit is {MOST_GROUND_FLUENTS:,}")


def checked_settings(
    settings: Iterable[Setting],
    role: str,
    declared: Iterable[Any],
    objects: Mapping[str, list[str]],
) -> list[Any]:
    """The settings of the fluents that have this role, in pyRDDLGym's form."""
    fluents = {each.name: each for each in declared if each.fluent_type == role}
    members = {kind: set(names) for kind, names in objects.items()}
    values: dict[tuple[str, tuple[str, ...]], Any] = {}
    for setting in settings:
        try:
            if setting.name not in fluents:
                checks.one_of(role, setting.name, fluents)
            _check(setting, fluents[setting.name], members)
            key = setting.name, tuple(setting.arguments)
            if values.setdefault(key, setting.value) != setting.value:
                raise RelRLError(f"{setting.name} was already given the value {values[key]} here")
        except RelRLError as error:
            raise RelRLError(f"{setting.place}: {error}") from None
    return [((name, list(names) or None), value) for (name, names), value in values.items()]


def _check(setting: Setting, fluent: Any, members: Mapping[str, set[str]]) -> None:
    kinds, value = fluent.param_types or (), setting.value
    if len(kinds) != len(setting.arguments):
        raise RelRLError(f"the arguments of {fluent.name} are ({', '.join(kinds)})")
    for name, kind in zip(setting.arguments, kinds, strict=True):
        if name.removeprefix("@") not in members[kind]:
            raise RelRLError(f"{name} is not of the type {kind}")
    if fluent.range in _VALUES:
        classes, wanted = _VALUES[fluent.range]
        if not isinstance(value, classes):
            raise RelRLError(f"{fluent.name} must be {wanted}, not {value}")
    elif not isinstance(value, str) or value.removeprefix("@") not in members[fluent.range]:
        raise RelRLError(f"{fluent.name} must be of the type {fluent.range}, not {value}")
