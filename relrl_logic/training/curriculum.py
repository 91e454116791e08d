"""Which of a world's tasks to train on next: small ones first, larger ones as those are solved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Curriculum:
    reached: int = 0
    """The position of the task to solve next."""
    failures: int = 0
    """Attempts at it so far."""

    def choose(self, tasks: Sequence[object], random: np.random.Generator, *, evenly: bool) -> int:
        """Unless `evenly`, most episodes go to small tasks, which can be explored to the full."""
        frontier = min(self.reached, len(tasks) - 1)
        if random.random() < (0.3 if self.reached < len(tasks) else 0.0):
            # One task that cannot be solved must not bar the way to the rest.
            return min(frontier + int(random.integers(1 + self.failures // 10)), len(tasks) - 1)
        return int((frontier + 1) * random.random() ** (1 if evenly else 1.5))

    def skip(self, position: int) -> None:
        """A task that cannot be played does not hold up those after it."""
        if position == self.reached:
            self.reached += 1

    def record(self, position: int, solved: bool) -> None:
        if position >= self.reached:
            self.failures += 1
            if solved:
                self.reached, self.failures = position + 1, 0
