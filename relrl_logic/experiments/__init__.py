"""Measuring agents: one evaluation, or a grid of them from a spec."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relrl_logic.experiments.results import Results
    from relrl_logic.experiments.runner import run_experiment
    from relrl_logic.experiments.shipped import reproduce
    from relrl_logic.experiments.training import Run

# Imported on first use, so that `relrl --help` does not wait for SciPy and Matplotlib.
_HOMES = {
    "Results": "results",
    "Run": "training",
    "reproduce": "shipped",
    "run_experiment": "runner",
}

__all__ = ["Results", "Run", "reproduce", "run_experiment"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
