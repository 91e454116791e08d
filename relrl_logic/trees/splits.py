"""The statistics of a split, for all candidate tests at once."""

from collections.abc import Sequence

import numpy as np

from relrl_logic.arrays import Bools, Floats
from relrl_logic.logic.query import Test

COUNT, WEIGHT, SUM, SQUARES = range(4)

_TIE = 1e-9
_CHUNK = 2**20


def moments(targets: Floats, weights: Floats) -> Floats:
    """Rows COUNT, WEIGHT, SUM and SQUARES. Centre the targets first, or SQUARES loses digits."""
    return np.array([np.ones_like(targets), weights, weights * targets, weights * targets**2])


def totals_where(columns: Floats, outcomes: Bools) -> Floats:
    """`columns @ outcomes`, without a whole copy of the outcomes as floats."""
    rows = max(1, _CHUNK // max(1, outcomes.shape[1]))
    total = np.zeros((len(columns), outcomes.shape[1]))
    for start in range(0, len(outcomes), rows):
        total += columns[:, start : start + rows] @ outcomes[start : start + rows]
    return total


def squared_error(sums: Floats) -> Floats:
    error: Floats = sums[SQUARES] - sums[SUM] ** 2 / np.maximum(sums[WEIGHT], 1e-300)
    return np.maximum(error, 0)


def error_reduction(yes: Floats, no: Floats) -> Floats:
    """The sum of squares between the two sides; 0 where one is empty."""
    both = (yes[COUNT] > 0) & (no[COUNT] > 0)
    left, right = np.where(both, yes[WEIGHT], 1), np.where(both, no[WEIGHT], 1)
    gap = yes[SUM] / left - no[SUM] / right
    return np.where(both, gap**2 * left * right / (left + right), 0)


def f_test(reduction: Floats, error: Floats, count: Floats) -> Floats:
    """The p-value of one-way analysis of variance for two groups of `count` in all."""
    from scipy import special  # slow to import, and acting does not need it

    freedom = np.maximum(count - 2, 1)
    within = np.maximum(error - reduction, 1e-12 * error + 1e-300)
    return np.asarray(special.fdtrc(1, freedom, reduction * freedom / within), np.float64)


def entropy(counts: Floats) -> Floats:
    """In nats, times the number of examples. Classes run along the first axis."""
    from scipy import special

    total = counts.sum(axis=0)
    return np.asarray(special.xlogy(total, total) - special.xlogy(counts, counts).sum(axis=0))


def information_gain(yes: Floats, no: Floats) -> Floats:
    return entropy(yes + no) - entropy(yes) - entropy(no)


def gain_ratio(gains: Floats, passed: Floats, count: int) -> Floats:
    """As in C4.5, only tests of at least average gain compete: a lopsided split is cheap."""
    helpful = gains > 0
    if not helpful.any():
        return gains
    competing = gains >= gains[helpful].mean() * (1 - _TIE)
    information = entropy(np.array([passed, count - passed]))
    return np.where(competing, gains / np.where(competing, information, 1), 0)


def g_test(gain: float, classes: int) -> float:
    from scipy import special

    return float(special.chdtrc(max(classes - 1, 1), 2 * gain))


def best_test(scores: Floats, tests: Sequence[Test]) -> int | None:
    """The highest positive score; among equals, the cheapest test and then the first."""
    top = scores.max(initial=0.0)
    if top <= 0:
        return None
    tied = np.flatnonzero(scores >= top * (1 - _TIE)).tolist()
    return int(min(tied, key=lambda index: tests[index].cost))
