"""The settings that steer induction, with TILDE's defaults."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from relrl_logic import checks
from relrl_logic.errors import RelRLError


class Setting(NamedTuple):
    """`name` is None unless the setting has one ground argument, its `value`."""

    place: str
    text: str
    name: str | None = None
    value: Any = None


@dataclass(frozen=True)
class Settings:
    tilde_mode: str | None = None
    heuristic: str = "gainratio"
    minimal_cases: int = 2
    pruning: str = "c45"
    confidence_level: float = 0.25
    ftest: float = 0.05


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "tilde_mode": partial(checks.one_of, choices=("classify", "regression")),
    "minimal_cases": partial(checks.whole, least=1),
    "confidence_level": partial(checks.number, low=0, high=1, ends="()"),
    "ftest": partial(checks.number, low=0, high=1, ends="(]"),
}
# ACE has further values for these. The default does the same job, so they are only ignored.
_CHOICES = {"heuristic": ("gain", "gainratio"), "pruning": ("c45", "none")}
_ONLY_FOR = {
    "heuristic": "classify",
    "pruning": "classify",
    "confidence_level": "classify",
    "ftest": "regression",
}


def read_settings(given: Iterable[Setting]) -> Settings:
    """Of a setting that is repeated, the last counts."""
    values: dict[str, Any] = {}
    for place, _, name, value in given:
        if name in _CHECKS:
            try:
                values[name] = _CHECKS[name](name, value)
            except RelRLError as error:
                raise RelRLError(f"{place}: {error}") from None
        elif name in _CHOICES and value in _CHOICES[name]:
            values[name] = value
    return Settings(**values)


def ignored(given: Iterable[Setting], used: Settings, form: str) -> list[str]:
    """The settings that make no difference, each once."""
    obeyed = {
        name: value
        for name, value in vars(used).items()
        if _ONLY_FOR.get(name, used.tilde_mode) == used.tilde_mode
    } | {"load": form}
    texts = [s.text for s in given if s.name not in obeyed or obeyed[s.name] != s.value]
    return list(dict.fromkeys(texts))
