"""Instances that follow one another are not independent: measuring that, and thinning them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, special

from relrl_logic import checks
from relrl_logic.agents.utree.ks import compare
from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.errors import RelRLError

SHORTEST_SERIES = 10
MOST_RANDOMISATIONS = 10**7
_SHIFTS_AT_ONCE = 500


def _autocorrelation(series: Floats) -> Floats:
    """At lags 1, 2 and so on; all 0 for a constant series."""
    size = fft.next_fast_len(2 * len(series), real=True)
    power = np.abs(fft.rfft(series - series.mean(), size)) ** 2
    covariance = fft.irfft(power, size)[: len(series)]
    result: Floats = covariance[1:] / (covariance[0] or 1)
    return result


def inflation(targets: Floats, holds: Bools) -> float:
    """How many instances are worth one independent one, by Bartlett's formula."""
    if len(targets) < SHORTEST_SERIES or np.ptp(targets) == 0:
        return 1.0
    ranks = np.searchsorted(np.sort(targets), targets).astype(np.float64)
    of_targets = _autocorrelation(ranks)
    lags = int(np.argmax(np.append(of_targets < 2 / np.sqrt(len(targets)), True)))
    if not lags:
        return 1.0
    of_outcomes = _autocorrelation(holds.astype(np.float64))
    return max(1.0, 1 + 2 * float(of_targets[:lags] @ of_outcomes[:lags]))


def thinned(
    targets: Floats, holds: Bools, strata: Ints, episodes: Ints, random: np.random.Generator
) -> Ints:
    """Positions of a nearly independent sample, from instances in order of time.

    Each stratum is cut into stretches as long as its autocorrelation requires, and one instance is
    drawn from each. Episodes are independent, so no stretch spans two.
    """
    kept = []
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        stretch = 2 * inflation(targets[members], holds[members]) - 1
        if stretch > 1:
            numbers = (np.arange(len(members)) / stretch + random.random()).astype(np.intp)
            cuts = np.diff(numbers, prepend=-1) | np.diff(episodes[members], prepend=-1)
            starts = np.flatnonzero(cuts)
            members = members[random.integers(starts, np.append(starts[1:], len(members)))]
        kept.append(members)
    return np.concatenate(kept)


def effective_sample_size(
    targets: ArrayLike,
    outcomes: ArrayLike,
    *,
    randomisations: int = 10_000,
    level: float = 0.05,
    seed: int = 0,
) -> float:
    """The number of independent instances that a series is worth to a Kolmogorov-Smirnov test.

    `targets` and the boolean `outcomes` of a distinction are in order of time. The outcomes are
    rotated by random amounts, which keeps each series' autocorrelation and breaks their link. The
    distance that a share `level` of the rotations exceed is then read as a critical value.
    """
    try:
        values, holds = np.asarray(targets, np.float64), np.asarray(outcomes)
    except (TypeError, ValueError, OverflowError) as error:
        raise RelRLError(f"targets and outcomes must be series of numbers: {error}") from None
    if values.ndim != 1 or values.shape != holds.shape or len(values) < SHORTEST_SERIES:
        raise RelRLError(f"targets and outcomes must be equally long, {SHORTEST_SERIES} at least")
    if not np.isfinite(values).all() or set(holds.tolist()) != {False, True}:
        raise RelRLError("targets must be finite, and outcomes booleans of which both occur")
    checks.whole("randomisations", randomisations, 1, MOST_RANDOMISATIONS)
    checks.number("level", level, 0, 1, ends="()")
    random = np.random.default_rng(checks.whole("seed", seed))
    count, holds = len(values), holds.astype(np.bool_)
    # Ties shrink the distance, which would pass for a larger sample, so they are broken at random.
    ranks = np.argsort(np.lexsort((random.random(count), values))).astype(np.float64)
    rotations = np.lib.stride_tricks.sliding_window_view(np.tile(holds, 2), count)
    shifts, repeats = np.unique(random.integers(1, count, randomisations), return_counts=True)
    distances = [
        compare(ranks, np.zeros(count, np.intp), rotations[some].T).distance[0]
        for some in np.array_split(shifts, -(-len(shifts) // _SHIFTS_AT_ONCE))
    ]
    critical = np.quantile(np.repeat(np.concatenate(distances), repeats), 1 - level)
    share = holds.mean()
    return float((special.kolmogi(level) / critical) ** 2 / (share * (1 - share)))
