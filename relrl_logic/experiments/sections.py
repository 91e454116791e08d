"""The tables of a spec, read with checks that say where a mistake is."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, Field

from relrl_logic.checks import LARGEST_WHOLE
from relrl_logic.errors import RelRLError, located
from relrl_logic.options import Options, number, whole

_Child = TypeVar("_Child", bound="Section")

_MERGED = ("parameters", "settings", "vary")


class Section(Options):
    """In a quick experiment, the table's own `quick` table overrides it."""

    kinds: ClassVar = Options.kinds | {bool: "true or false"}
    skip: bool = False
    quick: dict[str, Any] = Field({})
    _place: str
    _is_quick: bool

    @classmethod
    def read(cls, table: Any, place: str, quick: bool) -> Self:
        with located(place):
            if not isinstance(table, dict):
                raise RelRLError(f"expected a table, not {table!r}")
            own = cls.checked(table)
            overridden = {
                key: getattr(own, key, {}) | new if key in _MERGED and type(new) is dict else new
                for key, new in own.quick.items()
            }
            with located("quick"):
                short = cls.checked(table | overridden)
        section = short if quick else own
        section._place, section._is_quick = place, quick
        return section

    @property
    def place(self) -> str:
        return self._place

    @property
    def overridden(self) -> set[str]:
        return set(self.quick if self._is_quick else ())

    def has(self, *keys: str) -> bool:
        return not self.model_fields_set.isdisjoint(keys)

    def error(self, message: str) -> RelRLError:
        return RelRLError(f"{self._place}: {message}")

    def children(self, key: str, kind: type[_Child]) -> list[_Child]:
        """A lone table counts as a list of one, and a name as a table with that name."""
        value = getattr(self, key) if self.has(key) else []
        found = [
            kind.read(
                {"name": table} if type(table) is str and "name" in kind.model_fields else table,
                f"{self._place}, {key} {position}",
                self._is_quick,
            )
            for position, table in enumerate(value if isinstance(value, list) else [value], 1)
        ]
        return [section for section in found if not section.skip]


def innermost(nest: Sequence[Section], *keys: str) -> Any:
    """The section that decides these keys: a quick override beats any ordinary value."""
    inside_out = nest[::-1]
    quick = [section for section in inside_out if section.overridden.intersection(keys)]
    return [*quick, *(section for section in inside_out if section.has(*keys)), nest[-1]][0]


def _different(numbers: list[int]) -> list[int]:
    if not numbers or len(set(numbers)) < len(numbers):
        raise ValueError
    return sorted(numbers)


_Whole = Annotated[int, Field(ge=0)]
_Wholes = Annotated[list[_Whole], AfterValidator(_different)]
_WHOLES = "a whole number of {} or more, or a list of different numbers"
_Name = Annotated[str, Field(min_length=1, description="text that is not empty")]
_Method = Literal["act", "plan"]


class _Seeded(Section):
    seeds: Annotated[int, Field(ge=1, le=LARGEST_WHOLE)] | _Wholes = Field(
        10, description=_WHOLES.format(1)
    )
    files: list[str] = Field([])


class Inherited(_Seeded):
    """The keys that the innermost table decides. Those of type Any hold further tables."""

    episodes: _Whole | _Wholes = Field(0, description=_WHOLES.format(0))
    steps: _Whole | _Wholes = Field(0, description=_WHOLES.format(0))
    every: int | None = whole(None, 1)
    max_steps: int | None = whole(None, 1)
    bias: str | None = None
    method: _Method = "act"
    checkpoints: bool = True
    test: Any = None
    measure: Any = None
    milestone: Any = None


class _Runs(Inherited):
    description: str = ""
    world: Any = None
    agent: Any = None
    probe: Any = None
    published: Any = None
    target: Any = None


class Grid(_Runs):
    name: _Name


class Top(_Runs):
    title: str | None = None
    grid: Any = None
    headline: Literal["optimal_rate", "success_rate", "mean_return"] = "optimal_rate"
    lower_is_better: list[str] = Field([])
    higher_is_better: list[str] = Field([])


class Varied(Section):
    name: _Name
    label: str | None = None
    vary: dict[str, Any] = Field({})

    def combinations(self) -> list[dict[str, Any]]:
        """Every way to choose one value for each key of `vary`."""
        for name, values in self.vary.items():
            if not (isinstance(values, list) and values):
                raise self.error(f"vary.{name} must list one or more values, not {values!r}")
        rows = itertools.product(*self.vary.values())
        return [dict(zip(self.vary, row, strict=True)) for row in rows]


class _Called(Varied):
    parameters: dict[str, Any] = Field({})


class World(Inherited, _Called):
    change: Any = None


class Change(Section):
    after: int = whole(0, 1)
    parameters: dict[str, Any] = Field({})


class Agent(Inherited, Varied):
    settings: dict[str, Any] = Field({})


class Test(_Called):
    name: str = ""
    episodes: int = whole(100, 1)
    max_steps: int | None = whole(None, 1)
    method: _Method | None = None
    at: Literal["points", "end"] = "points"


class Function(_Called):
    timing: bool | list[str] = False


class Measure(Function):
    at: Literal["points", "end"] = "points"


class Probe(Function, _Seeded): ...


class _Metric(Section):
    metric: _Name
    test: str | None = None


class _Bounded(_Metric):
    at_least: float | None = number(None)
    at_most: float | None = number(None)


class Milestone(_Bounded):
    name: _Name
    stop: bool = False


class Selecting(_Metric):
    world: str | None = None
    agent: str | None = None
    point: int | None = whole(None)
    note: str = ""


class Published(Selecting):
    value: float | str | dict[str, float | str] = Field(
        description="a finite number, text, or a table of these by system"
    )
    by: str = ""
    tolerance: float = Field(0.0, ge=0, description="a number of 0 or more")


class Target(Selecting, _Bounded):
    every_seed: bool = False
    published: float | str | None = Field(None, description="a finite number or text")
