"""LookaheadAgent's options, and the preset that gives the paper's algorithm."""

from typing import Any

from relrl_logic.options import Options, number, whole


class Settings(Options):
    gamma: float = number(0.95, 0, 1)
    depth: int = whole(2)
    width: int = whole(4, 1)
    budget: int = whole(1000, 1, 1_000_000)
    explore_depth: int = whole(1)
    temperature: float = number(0.03, 1e-100)
    refit: bool = True
    dependencies: bool = True
    adaptive: bool = True
    selective: bool = True
    cautious: bool = True
    rollouts: bool = True
    always_plan: bool = False


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"gamma": 0.9, "width": 2, "temperature": 0.1, "always_plan": True}
    | dict.fromkeys(
        ["refit", "dependencies", "adaptive", "selective", "cautious", "rollouts"], False
    ),
}
