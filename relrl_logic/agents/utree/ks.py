"""Two-sample Kolmogorov-Smirnov tests, for many distinctions and many strata at once."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from relrl_logic.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 2**17
_TAIL = 3.0  # beyond it, the first term of Kolmogorov's series is exact to rounding


class Comparison(NamedTuple):
    """Rows are the strata that occur, in order, and columns are distinctions."""

    distance: Floats
    size: Floats
    """n1 * n2 / (n1 + n2), which is 0 where a side is empty."""
    gap: Floats
    """The mean target of the yes side, less that of the no side."""
    tail_log_p: Floats
    """Of a 2 by 2 table: the sides against high and low targets, cut at their widest divide.

    The distance alone overlooks rare rewards: 8 in 40 against none in 2,000 gives it p = 0.09.
    """

    @property
    def log_p(self) -> Floats:
        return log_kolmogorov(self.distance * np.sqrt(self.size))


def log_kolmogorov(x: Floats) -> Floats:
    """The log of the survival function of Kolmogorov's distribution, which never underflows."""
    near = np.log(special.kolmogorov(np.minimum(x, _TAIL)))
    return np.where(x < _TAIL, near, np.log(2) - 2 * x**2)


def compare(targets: Floats, strata: Ints, outcomes: Bools) -> Comparison:
    """Within each stratum, compares the targets on the two sides of each column of `outcomes`."""
    count = len(targets)
    order = np.lexsort((targets, strata))
    new_stratum = np.diff(strata[order], prepend=-1) != 0
    new_level = new_stratum | (np.diff(targets[order], prepend=np.nan) != 0)
    # A level is the instances of one stratum with one target: ties must enter together.
    bounds = np.append(np.flatnonzero(new_level), count)
    levels = sparse.csr_array((np.ones(count, np.float32), order, bounds), (len(bounds) - 1, count))
    values, sizes = targets[order[bounds[:-1]]], np.diff(bounds).astype(np.float64)
    first = np.flatnonzero(new_stratum[bounds[:-1]])
    lengths = np.diff(first, append=len(values))
    totals = np.add.reduceat(sizes, first)
    shares = sizes / np.repeat(totals, lengths)
    centred = values - np.repeat(np.add.reduceat(values * shares, first), lengths)

    high = _above_divide(centred, shares, first, lengths)
    highs = np.add.reduceat(sizes * high, first)

    def chunk(columns: Bools) -> tuple[Floats, Floats, Floats, Floats]:
        yes = np.ascontiguousarray((levels @ columns.astype(np.float32)).T, np.float64)
        passed = np.add.reduceat(yes, first, axis=1)
        size = passed * (totals - passed) / totals
        scale = np.divide(1, size, out=np.zeros_like(size), where=size > 0)
        gap = np.add.reduceat(yes * centred, first, axis=1) * scale
        tail = _log_table_bound(np.add.reduceat(yes * high, first, axis=1), passed, highs, totals)
        # The excess over a fair share sums to 0 in each stratum, so one running sum serves all.
        yes -= np.repeat(passed, lengths, axis=1) * shares
        excess = np.abs(np.cumsum(yes, axis=1, out=yes), out=yes)
        return np.maximum.reduceat(excess, first, axis=1) * scale, size, gap, tail

    width = max(8, _CELLS_AT_ONCE // len(values))
    starts = range(0, max(outcomes.shape[1], 1), width)
    parts = [chunk(outcomes[:, start : start + width]) for start in starts]
    return Comparison(*(np.concatenate(part).T for part in zip(*parts, strict=True)))


def _above_divide(centred: Floats, shares: Floats, first: Ints, lengths: Ints) -> Bools:
    """Cuts each stratum's levels in two, where that explains the most variance."""
    below = np.cumsum(shares) - np.repeat(np.arange(len(first)), lengths)
    explained = np.cumsum(centred * shares) ** 2 / np.maximum(below * (1 - below), 1e-9)
    best = explained == np.repeat(np.maximum.reduceat(explained, first), lengths)
    places = np.arange(len(shares))
    cuts = np.minimum.reduceat(np.where(best, places, len(places)), first)
    high: Bools = places > np.repeat(cuts, lengths)
    return high


def _log_table_bound(both: Floats, rows: Floats, columns: Floats, total: Floats) -> Floats:
    """Chernoff's bound on the p of a G-test, from a table's corner and its margins."""

    def spread(*counts: Floats) -> Floats | int:
        return sum(count * np.log(np.maximum(count, 1)) for count in counts)

    cells = spread(both, rows - both, columns - both, total - rows - columns + both)
    margins = spread(rows, total - rows, columns, total - columns) - spread(total)
    bound: Floats = np.minimum(np.log(2) - (cells - margins), 0)
    return bound


def combined(log_p: Floats, tested: Bools) -> Floats:
    """For each column, the log p of a difference in any stratum.

    Fisher's method finds evidence that is spread out, and Bonferroni's evidence in one stratum.
    """
    count = np.maximum(tested.sum(axis=0), 1)
    with np.errstate(divide="ignore"):
        fisher = np.log(special.gammaincc(count, -log_p.sum(axis=0)))
    bonferroni = log_p.min(axis=0) + np.log(count)
    either = np.minimum(np.where(np.isfinite(fisher), fisher, log_p.sum(axis=0)), bonferroni)
    result: Floats = np.minimum(either + np.log(np.minimum(count, 2)), 0)
    return result
