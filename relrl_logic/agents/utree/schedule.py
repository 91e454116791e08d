"""When to explore, iterate values, revise the tree and forget.

The last three cost in proportion to the store, so the waits are in proportion to it too: the cost
of a step does not grow with the run.
"""

import math
from dataclasses import dataclass

import numpy as np

from relrl_logic.arrays import Ints

_ENOUGH_FINDS = 30
_LONGEST_WARMUP = 4
_VALUES_SHARE = 50
_FREQUENT_VALUES_SHARE = 250
_REVISION_SHARE = 6
_LEAST_VALUES_WAIT = 20
_LEAST_REVISION_WAIT = 40


@dataclass
class Schedule:
    """Times are counts of training steps."""

    memory: int
    last_revision: int = 0
    next_revision: int = _LEAST_REVISION_WAIT
    next_values: int = 1
    finds: int = 0
    """The steps so far that paid or ended an episode."""

    def warmth(self, now: int, warmup: int) -> float:
        """How much of the warm-up is over. It lasts longer while there is little to aim at."""
        share = now / warmup if warmup else math.inf
        return min(1.0, share, max(self.finds / _ENOUGH_FINDS, share / _LONGEST_WARMUP))

    def valued(self, now: int, stored: int, *, often: bool) -> None:
        share = _FREQUENT_VALUES_SHARE if often else _VALUES_SHARE
        self.next_values = now + max(min(stored, _LEAST_VALUES_WAIT), stored // share)

    def revised(self, now: int, stored: int, *, often: bool) -> None:
        self.valued(now, stored, often=often)
        self.last_revision, self.next_revision = now, now + self._wait(stored)

    def _wait(self, stored: int) -> int:
        return max(_LEAST_REVISION_WAIT, stored // _REVISION_SHARE)

    def first_kept(self, episodes: Ints) -> int:
        """Makes room for the steps until the next revision, by whole episodes if they are short."""
        wait = self._wait(len(episodes))
        first = len(episodes) + wait - self.memory
        if first <= 0:
            return 0
        boundary = int(np.searchsorted(episodes, episodes[first - 1], side="right"))
        return boundary if boundary - first <= wait // 2 else first
