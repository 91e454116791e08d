"""The numbers that every run records."""

import sys
from contextlib import suppress
from pathlib import Path

from relrl_logic.experiments.design import Spec, Training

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
_COST_ENDINGS = (
    *("leaves", "seconds", "_ms", "_mb", "steps", "episodes", "error", "errors", "loss"),
    "cut_off_rate",
)
_GAINS = (
    *("success_rate", "optimal_rate", "mean_return", "reward_per_step", "online_return"),
    *("_reached", "accuracy"),
)
_COST_WORDS = {"error", "errors", "loss", "failure", "failures", "regret", "lines", "rules"}
_RATES = ("optimal_rate", "success_rate", "cut_off_rate")
_UNTIL = {
    "reached": "share of runs that reach",
    "episodes": "training episodes until",
    "steps": "training steps until",
    "seconds": "CPU seconds until",
}
_GLOSSARY = {
    "optimal_rate": ("optimal episodes", "The share of test episodes solved in the fewest steps."),
    "success_rate": ("successful episodes", "The share of test episodes that met the goal."),
    "cut_off_rate": ("episodes cut off", "The share of test episodes that hit the step limit."),
    "mean_return": ("mean return", "The sum of a test episode's rewards, not discounted."),
    "mean_steps": ("steps per episode", "The mean length of a test episode."),
    "reward_per_step": ("reward per step", "All of a test's reward, over all its steps."),
    "online_return": (
        "return in training",
        "The mean return of the training episodes since the last measurement, exploration and all.",
    ),
    "leaves": (
        "size of the policy",
        "The leaves of the trees that choose, or the rules of a list with its last resorts.",
    ),
    "train_episodes": ("training episodes", "An agent may stop before those asked for."),
    "train_steps": ("training steps", "The actions taken in the world while learning."),
    "train_seconds": ("training CPU seconds", "With inferring the bias, and every refit."),
    "test_seconds": ("test CPU seconds", "For all the episodes of the test."),
    "peak_memory_mb": ("peak memory in MB", "The most resident memory that the process held."),
}


def built_in_metrics(training: Training) -> list[str]:
    milestones = [
        f"{milestone.name}_{unit}" for milestone in training.milestones for unit in _UNTIL
    ]
    return [*TEST_METRICS, *_TRAINING_METRICS, *_TIMINGS, *milestones]


def direction(spec: Spec, metric: str) -> int:
    """1 if more is better, -1 if less is, and 0 if neither the spec nor the name says."""
    if metric in spec.lower_is_better or metric in spec.higher_is_better:
        return -1 if metric in spec.lower_is_better else 1
    for target in spec.targets:
        least, most = target.bounds.at_least, target.bounds.at_most
        if (
            target.metric == metric
            and metric not in _GLOSSARY
            and (least is None) != (most is None)
        ):
            return -1 if least is None else 1
    if metric.endswith(_COST_ENDINGS) or _COST_WORDS.intersection(metric.split("_")):
        return -1
    return int(metric.endswith(_GAINS))


def is_rate(metric: str) -> bool:
    return metric in _RATES


def words(metric: str, spec: Spec | None = None) -> str:
    """With a `spec`, its milestones are told from the metrics that they resemble."""
    name, _, unit = metric.rpartition("_")
    trainings = [job.work for job in spec.jobs if isinstance(job.work, Training)] if spec else []
    if unit in _UNTIL and any(m.name == name for each in trainings for m in each.milestones):
        return f"{_UNTIL[unit]} “{name}”"
    return _GLOSSARY[metric][0] if metric in _GLOSSARY else metric.replace("_", " ")


def meaning(metric: str) -> str:
    """Of a metric that every run records, and otherwise nothing."""
    return _GLOSSARY[metric][1] if metric in _GLOSSARY else ""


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
