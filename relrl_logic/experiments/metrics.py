"""The numbers that every run records."""

import sys
from contextlib import suppress
from pathlib import Path

from relrl_logic.experiments.design import Training

TEST_METRICS = (
    "success_rate",
    "optimal_rate",
    "mean_return",
    "mean_steps",
    "reward_per_step",
    "cut_off_rate",
)
_TRAINING_METRICS = ("online_return", "leaves", "train_episodes", "train_steps")
_TIMINGS = ("train_seconds", "test_seconds", "peak_memory_mb")
_COSTS = (
    "leaves",
    "seconds",
    "_ms",
    "_mb",
    "steps",
    "episodes",
    "error",
    "errors",
    "loss",
    "cut_off_rate",
)


def built_in_metrics(training: Training) -> list[str]:
    milestones = [
        f"{milestone.name}_{unit}"
        for milestone in training.milestones
        for unit in ("reached", "episodes", "steps", "seconds")
    ]
    return [*TEST_METRICS, *_TRAINING_METRICS, *_TIMINGS, *milestones]


def is_cost(metric: str) -> bool:
    """Whether the name says that less is better."""
    return metric.endswith(_COSTS)


def reset_peak_memory() -> None:
    """Only Linux can. Elsewhere the peak is that of the process's whole life."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory_mb() -> float | None:
    with suppress(OSError, IndexError):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
