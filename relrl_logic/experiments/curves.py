"""Which curves an experiment has, and their means and intervals over seeds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.experiments.metrics import TEST_METRICS
from relrl_logic.experiments.summary import Row, bootstrap

AXES = ("episodes", "steps", "seconds")

_MOST_POSITIONS = 200
_BOOKKEEPING = ("train_episodes", "train_steps")


class Curve(NamedTuple):
    x: Floats
    mean: Floats
    low: Floats
    high: Floats


def mean_curve(runs: Sequence[tuple[Sequence[float], Sequence[float]]]) -> Curve:
    """Each run is its x and y values. Runs reach a point at different steps and seconds, so each
    is interpolated, and one that stopped early keeps its last value."""
    x = np.unique(np.concatenate([xs for xs, _ in runs]))
    x = x[x >= max(xs[0] for xs, _ in runs)]
    if len(x) > _MOST_POSITIONS:
        x = x[np.linspace(0, len(x) - 1, _MOST_POSITIONS).round().astype(int)]
    values = np.array([np.interp(x, xs, ys) for xs, ys in runs])
    return Curve(x, values.mean(axis=0), *bootstrap(values))


class WorldResults:
    """The rows of one world in one grid."""

    def __init__(self, label: str, rows: Sequence[Row], timings: Sequence[Row]) -> None:
        self.label = label
        self._seconds = {
            (row.agent, row.seed, row.point): row.value
            for row in timings
            if row.metric == "train_seconds"
        }
        self._series: dict[tuple[str, str], dict[str, dict[int, list[Row]]]] = defaultdict(dict)
        for row in rows:
            if row.metric not in _BOOKKEEPING and np.isfinite(row.value):
                agents = self._series[row.test, row.metric]
                agents.setdefault(row.agent, {}).setdefault(row.seed, []).append(row)

    @property
    def tests(self) -> list[str]:
        return [test for test, metric in self._series if metric == "mean_return"]

    def headline(self, tests: Sequence[str], scores: Sequence[str]) -> str:
        """The first of the `scores` that all of these tests have."""
        if "optimal_rate" in scores and all(
            (test, "optimal_rate") in self._series for test in tests
        ):
            return "optimal_rate"
        if "success_rate" not in scores or not all(
            (test, "success_rate") in self._series for test in tests
        ):
            return "mean_return"
        successes = (self.last_values(test, "success_rate").values() for test in tests)
        ever = any(values.any() for agents in successes for values in agents)
        return "success_rate" if ever else "mean_return"

    def over_time(self) -> list[tuple[str, str]]:
        """The tests and metrics that were measured at more than one point."""
        return [
            key
            for key, agents in self._series.items()
            if any(len(rows) > 1 for seeds in agents.values() for rows in seeds.values())
        ]

    def varies(self, test: str, metric: str) -> bool:
        runs = (rows for seeds in self._series[test, metric].values() for rows in seeds.values())
        return len({row.value for rows in runs for row in rows}) > 1

    def is_score(self, test: str, metric: str) -> bool:
        return metric in TEST_METRICS and test in self.tests

    def curves(self, test: str, metric: str, axis: str) -> dict[str, Curve]:
        def position(row: Row) -> float:
            if axis == "seconds":
                return self._seconds[row.agent, row.seed, row.point]
            return float(getattr(row, axis))

        return {
            agent: mean_curve(
                [(list(map(position, rows)), [r.value for r in rows]) for rows in seeds.values()]
            )
            for agent, seeds in self._series[test, metric].items()
        }

    def last_values(self, test: str, metric: str) -> dict[str, Floats]:
        return {
            agent: np.array([rows[-1].value for rows in seeds.values()])
            for agent, seeds in self._series.get((test, metric), {}).items()
        }
