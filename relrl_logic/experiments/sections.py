"""One table of a spec, read with checks that say where a mistake is."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from relrl_logic import checks
from relrl_logic.errors import RelRLError

T = TypeVar("T")

_KINDS = {str: "text", bool: "true or false", dict: "a table", list: "a list"}
_MERGED = ("parameters", "settings", "vary")


@contextmanager
def located(place: str) -> Iterator[None]:
    try:
        yield
    except RelRLError as error:
        raise type(error)(f"{place}: {error}") from None


class Section:
    """In a quick experiment, the table's own `quick` table overrides it."""

    def __init__(self, table: Any, place: str, keys: Sequence[str], quick: bool) -> None:
        self.place, self._quick = place, quick
        if not isinstance(table, dict):
            raise self.error(f"expected a table, not {table!r}")
        self.values: dict[str, Any] = dict(table)
        overrides = self.get("quick", dict, {})
        with located(place):
            for key in table:
                checks.one_of("key", key, [*keys, "skip", "quick"])
            for key in overrides:
                checks.one_of("quick key", key, [*keys, "skip"])
        self.overridden = set(overrides if quick else ())
        for key in self.overridden:
            merged = key in _MERGED and isinstance(overrides[key], dict)
            self.values[key] = (
                self.get(key, dict, {}) | overrides[key] if merged else overrides[key]
            )

    def error(self, message: str) -> RelRLError:
        return RelRLError(f"{self.place}: {message}")

    def get(self, key: str, kind: type, default: object) -> Any:
        if key in self.values and not isinstance(self.values[key], kind):
            raise self.error(f"{key} must be {_KINDS[kind]}, not {self.values[key]!r}")
        return self.values.get(key, default)

    def required(self, key: str) -> str:
        if not self.get(key, str, ""):
            raise self.error(f"{key} is missing")
        return str(self.values[key])

    def whole(self, key: str, least: int = 1) -> int | None:
        with located(self.place):
            return checks.whole(key, self.values[key], least) if key in self.values else None

    def wholes(self, key: str, least: int) -> list[int]:
        value = self.values[key]
        with located(self.place):
            found = [
                checks.whole(key, item, least)
                for item in (value if isinstance(value, list) else [value])
            ]
        if not found or len(set(found)) < len(found):
            raise self.error(f"{key} must list one or more different numbers, not {value!r}")
        return sorted(found)

    def number(self, key: str) -> float | None:
        with located(self.place):
            return checks.number(key, self.values[key]) if key in self.values else None

    def choice(self, key: str, choices: Sequence[str], default: T) -> str | T:
        with located(self.place):
            return checks.one_of(key, self.values[key], choices) if key in self.values else default

    def texts(self, key: str) -> tuple[str, ...]:
        items = self.get(key, list, [])
        if not all(isinstance(item, str) for item in items):
            raise self.error(f"{key} must be a list of names, not {items!r}")
        return tuple(items)

    def children(self, key: str, keys: Sequence[str]) -> list["Section"]:
        """A lone table counts as a list of one, and a name as a table with that name."""
        value = self.values.get(key, [])
        tables = value if isinstance(value, list) else [value]
        found = [
            Section(
                {"name": table} if isinstance(table, str) and "name" in keys else table,
                f"{self.place}, {key} {number}",
                keys,
                self._quick,
            )
            for number, table in enumerate(tables, 1)
        ]
        return [section for section in found if not section.get("skip", bool, False)]

    def combinations(self) -> list[dict[str, Any]]:
        """Every way to choose one value for each key of `vary`."""
        vary = self.get("vary", dict, {})
        for name, values in vary.items():
            if not (isinstance(values, list) and values):
                raise self.error(f"vary.{name} must list one or more values, not {values!r}")
        return [dict(zip(vary, row, strict=True)) for row in itertools.product(*vary.values())]


def innermost(nest: Sequence[Section], *keys: str) -> Section:
    """The section that decides these keys: a quick override beats any ordinary value."""
    inside_out = nest[::-1]
    quick = [section for section in inside_out if section.overridden.intersection(keys)]
    plain = [section for section in inside_out if section.values.keys() & keys]
    return [*quick, *plain, nest[-1]][0]
