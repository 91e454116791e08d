"""95% confidence intervals. SciPy's statistics are slow to import, so they load on first use."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

LEVEL = 0.95


class Interval(NamedTuple):
    low: float
    high: float


def wilson(hits: Sequence[float]) -> Interval:
    """For a rate, from zeros and ones."""
    from scipy import stats

    low, high = stats.binomtest(int(sum(hits)), len(hits)).proportion_ci(LEVEL, "wilson")
    return Interval(float(low), float(high))


def student(values: Sequence[float]) -> Interval:
    """For a mean."""
    from scipy import stats

    if len(values) < 2:
        return Interval(-math.inf, math.inf)
    mean, error = statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))
    low, high = stats.t.interval(LEVEL, len(values) - 1)
    return Interval(mean + float(low) * error, mean + float(high) * error)


def bonett_price(differences: Sequence[float]) -> Interval:
    """For the difference of two paired rates, from each pair's -1, 0 or 1.

    It is Wald's, with one more pair won by each side. Student's would claim certainty whenever
    all the pairs agree.
    """
    from scipy import stats

    pairs = len(differences) + 2
    won, lost = ((differences.count(side) + 1) / pairs for side in (1, -1))
    error = math.sqrt((won + lost - (won - lost) ** 2) / pairs)
    low, high = stats.norm.interval(LEVEL, won - lost, error)
    return Interval(max(-1.0, float(low)), min(1.0, float(high)))
