"""LookaheadAgent's options, and the preset that gives the paper's algorithm."""

from dataclasses import dataclass, fields, replace
from typing import Any

from relrl_logic import checks

MOST_BUDGET = 1_000_000


@dataclass(frozen=True)
class Settings:
    gamma: float = 0.95
    depth: int = 2
    width: int = 4
    budget: int = 1000
    explore_depth: int = 1
    temperature: float = 0.03
    refit: bool = True
    dependencies: bool = True
    adaptive: bool = True
    selective: bool = True
    cautious: bool = True


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        gamma=0.9,
        width=2,
        temperature=0.1,
        refit=False,
        dependencies=False,
        adaptive=False,
        selective=False,
        cautious=False,
    ),
}


def checked(preset: str, **given: Any) -> Settings:
    """The preset, changed by those of the `given` options that are not None."""
    base = PRESETS[checks.one_of("preset", preset, PRESETS)]
    chosen = replace(base, **{name: value for name, value in given.items() if value is not None})
    for field in fields(Settings):
        if field.type is bool:
            checks.flag(field.name, getattr(chosen, field.name))
    checks.number("budget", checks.whole("budget", chosen.budget, 1), 1, MOST_BUDGET)
    return replace(
        chosen,
        gamma=checks.number("gamma", chosen.gamma, 0, 1),
        depth=checks.whole("depth", chosen.depth),
        width=checks.whole("width", chosen.width, 1),
        budget=int(chosen.budget),
        explore_depth=checks.whole("explore_depth", chosen.explore_depth),
        temperature=checks.number("temperature", chosen.temperature, 0, ends="(]"),
    )
