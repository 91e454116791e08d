"""Samples that need no random numbers."""

from collections.abc import Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


def spread(items: Sequence[_Item], count: int) -> list[_Item]:
    """Up to `count` items, evenly spaced from the first to the last."""
    count = min(count, len(items))
    return [items[number * (len(items) - 1) // max(count - 1, 1)] for number in range(count)]
