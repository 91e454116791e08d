"""What a set of episodes says about a policy."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from relrl_logic.evaluation.intervals import Interval, student, wilson
from relrl_logic.evaluation.runs import Outcome, Run

_RATES = ("success_rate", "optimal_rate")


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` returns: its `runs`, and their scores. Returns are not discounted."""

    runs: tuple[Run, ...]
    rule_texts: tuple[str, ...] | None = None
    """The policy's clauses, or None if it does not choose by rules."""

    @property
    def episodes(self) -> int:
        return len(self.runs)

    @property
    def success_rate(self) -> float | None:
        """None if the world does not say what a success is."""
        return self._mean("success_rate")

    @property
    def optimal_rate(self) -> float | None:
        """The share of episodes that succeed in `optimal_steps()`; None if the world cannot say."""
        return self._mean("optimal_rate")

    @property
    def mean_return(self) -> float:
        return statistics.fmean(self.samples["mean_return"])

    @property
    def mean_steps(self) -> float:
        return statistics.fmean(self.samples["mean_steps"])

    @property
    def reward_per_step(self) -> float:
        """The score for a task that never ends, whose return only grows with the step limit."""
        return statistics.fmean(self.samples["reward_per_step"])

    @property
    def cut_off_rate(self) -> float:
        """The share of episodes that our step limit ended, and not the world."""
        return statistics.fmean(run.cut_off for run in self.runs)

    @property
    def continuing(self) -> bool:
        """Whether the task seems to have no end: nothing terminated, and there is no goal."""
        return self.success_rate is None and not any(run.terminated for run in self.runs)

    @cached_property
    def samples(self) -> dict[str, list[float]]:
        """The episodes' values of each score that this world has."""
        runs = self.runs
        found: dict[str, list[float]] = {}
        if any(run.success is not None for run in runs):
            found["success_rate"] = [float(bool(run.success)) for run in runs]
            found["optimal_rate"] = [
                float(bool(run.success) and run.steps <= run.optimal_steps)
                for run in runs
                if run.optimal_steps is not None
            ]
        found["mean_return"] = [run.total_reward for run in runs]
        found["reward_per_step"] = [run.total_reward / max(run.steps, 1) for run in runs]
        found["mean_steps"] = [float(run.steps) for run in runs]
        return {name: values for name, values in found.items() if values}

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """95% intervals, under the scores' names: Wilson's for rates and Student's for means."""
        return {
            name: (wilson if is_rate(name) else student)(values)
            for name, values in self.samples.items()
        }

    @property
    def outcomes(self) -> Counter[Outcome]:
        """How many runs had each outcome."""
        return Counter(run.outcome for run in self.runs)

    @property
    def firings(self) -> Counter[int | None]:
        """Steps by position in `rule_texts`, with None for the last resort."""
        total: Counter[int | None] = Counter()
        if self.rule_texts is not None:
            for run in self.runs:
                total.update(run.firings)
        return total

    @property
    def failures(self) -> list[Run]:
        """The runs that missed the goal, if the world has one; the quickest to read first."""
        missed = [run for run in self.runs if not run.success and self.success_rate is not None]
        return sorted(missed, key=lambda run: len(run.decisions))

    @property
    def played(self) -> int:
        return sum(run.played for run in self.runs)

    def summary(self) -> str:
        """The score and the failures, on one line."""
        name = "reward_per_step" if self.continuing else next(iter(self.samples))
        score = f"{label(name)} {figure(name, self._mean(name) or 0.0)}"
        return f"{score} over {self.episodes:,} episodes ({self._tally()})"

    @property
    def shown(self) -> list[str]:
        """The scores that are worth printing."""
        return [name for name in self.samples if name != "reward_per_step" or self.continuing]

    def __str__(self) -> str:
        scores = [
            (label(name), figure(name, self._mean(name) or 0.0), span(name, self.intervals[name]))
            for name in self.shown
        ]
        notes = []
        if len(self.outcomes) > 1 or not self.outcomes.keys() & {"success", "ended"}:
            notes.append(("outcomes", self._tally()))
        if limits := sorted(run.steps for run in self.runs if run.cut_off):
            at = f"{limits[0]:,}" + (f" to {limits[-1]:,}" if limits[-1] > limits[0] else "")
            notes.append(("step limit", f"{len(limits):,} stopped by max_steps, at {at} steps"))
        return columns([("episodes", str(self.episodes)), *scores, *notes])

    def __repr__(self) -> str:
        return f"<Evaluation: {self.summary()}>"

    def _mean(self, name: str) -> float | None:
        return statistics.fmean(self.samples[name]) if name in self.samples else None

    def _tally(self) -> str:
        return ", ".join(f"{n:,} {label(outcome)}" for outcome, n in self.outcomes.most_common())


def is_rate(name: str) -> bool:
    return name in _RATES


def label(name: str) -> str:
    return name.replace("_", " ")


def figure(name: str, value: float, sign: str = "") -> str:
    if is_rate(name):
        return f"{value:{sign}.1%}"
    return f"{value:{sign},.0f}" if 1000 <= abs(value) < 1e12 else f"{value:{sign}.4g}"


def span(name: str, interval: Interval, sign: str = "") -> str:
    return f"({figure(name, interval.low, sign)} to {figure(name, interval.high, sign)})"


def columns(rows: Sequence[Sequence[str]]) -> str:
    """A table whose rows may be short. The last cell of a row does not widen its column."""
    widths = [
        max((len(row[place]) + 2 for row in rows if place < len(row) - 1), default=0)
        for place in range(max(map(len, rows)))
    ]
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)
