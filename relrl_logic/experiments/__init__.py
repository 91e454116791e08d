"""Measuring agents: one evaluation, or a grid of them from a spec."""

from typing import TYPE_CHECKING

from relrl_logic.lazy import lazy_attributes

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


__getattr__ = lazy_attributes(__name__, _HOMES)
