"""Choosing the constants for `#` from the values seen in the data."""

import itertools
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

from relrl_logic.logic.terms import to_text

MOST_THRESHOLDS = 32
MOST_CONSTANTS = 256

THRESHOLDS = ("lower", "upper")


def fillings(kinds: Sequence[str], seen: Sequence[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Constants for a test's holes: the commonest names, each with its own thresholds."""
    named = [place for place, kind in enumerate(kinds) if kind not in THRESHOLDS]
    groups: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
    for values in seen:
        groups.setdefault(tuple(values[place] for place in named), []).append(values)
    result: list[tuple[Any, ...]] = []
    for key in sorted(groups, key=lambda key: (-len(groups[key]), to_text(("k", *key)))):
        columns = zip(kinds, zip(*groups[key], strict=True), strict=True)
        choices = [thresholds(c, kind) if kind in THRESHOLDS else c[:1] for kind, c in columns]
        result += itertools.product(*choices)
    return (
        result[:: -(-len(result) // MOST_CONSTANTS) or 1] if not named else result[:MOST_CONSTANTS]
    )


def thresholds(values: Sequence[float], side: str) -> list[float]:
    """One cut between neighbouring values, thinned to quantiles where there are many."""
    counts = Counter(values)
    distinct = sorted(counts)
    gaps = list(range(len(distinct) - 1))
    if len(gaps) > MOST_THRESHOLDS:
        below = list(itertools.accumulate(counts[value] for value in distinct))
        band = [count * (MOST_THRESHOLDS + 1) // (len(values) + 1) for count in below]
        gaps = [gap for gap in gaps if band[gap] > (band[gap - 1] if gap else 0)]
    return [_between(distinct[gap], distinct[gap + 1], side) for gap in gaps]


def _between(low: float, high: float, side: str) -> float:
    """The roundest number near the middle; between whole numbers, one of the two will do."""
    whole = isinstance(low, int) and isinstance(high, int)
    if not whole and max(abs(low), abs(high)) < sys.float_info.max / 2:
        for digits in range(-15, 17):
            middle = round((low + high) / 2, digits)
            if low < middle < high:
                return middle + 0.0
    return low if side == "lower" else high
