"""Two policies on the same episodes."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from relrl_logic.evaluation.intervals import Interval, bonett_price, student
from relrl_logic.evaluation.results import Evaluation, columns, figure, is_rate, label, span
from relrl_logic.evaluation.scoring import evaluate
from relrl_logic.evaluation.walking import Actor
from relrl_logic.worlds.protocol import World


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. `first` and `second` are the two evaluations."""

    first: Evaluation
    second: Evaluation

    @cached_property
    def differences(self) -> dict[str, float]:
        """Each score of the second policy, less the first's."""
        return {name: statistics.fmean(values) for name, values in self._paired.items()}

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """95% intervals of the differences: Bonett and Price's for rates, Student's for means."""
        return {
            name: (bonett_price if is_rate(name) else student)(values)
            for name, values in self._paired.items()
        }

    @cached_property
    def _samples(self) -> dict[str, tuple[list[float], list[float]]]:
        """A world may speak of success only when there is one, and so to only one policy."""
        ours, theirs = self.first.samples, self.second.samples
        return {
            name: (ours.get(name, [0.0] * len(values)), theirs.get(name, [0.0] * len(values)))
            for name, values in max(ours, theirs, key=len).items()
        }

    @property
    def _paired(self) -> dict[str, list[float]]:
        return {
            name: [later - earlier for earlier, later in zip(*pair, strict=True)]
            for name, pair in self._samples.items()
        }

    def table(self, first: str = "first", second: str = "second") -> str:
        shown = {*self.first.shown, *self.second.shown}
        rows = [(f"{self.first.episodes:,} episodes", first, second, "difference", "")]
        for name, pair in self._samples.items():
            if name in shown:
                one, other = (figure(name, statistics.fmean(values)) for values in pair)
                difference = figure(name, self.differences[name], "+")
                interval = span(name, self.intervals[name], "+")
                rows.append((label(name), one, other, difference, interval))
        ours, theirs = self.first.cut_off_rate, self.second.cut_off_rate
        if ours or theirs:
            rows.append(("stopped by max_steps", f"{ours:.1%}", f"{theirs:.1%}", "", ""))
        return columns(rows)

    def __str__(self) -> str:
        return self.table()


def compare(
    first: Actor, second: Actor, world: World, episodes: int = 100, seed: int = 0, **options: Any
) -> Comparison:
    """Evaluates both on the same seeds, with any of `evaluate`'s options.

    Pairing the episodes takes the luck of the start out of the difference.
    """
    return Comparison(
        evaluate(first, world, episodes, seed, **options),
        evaluate(second, world, episodes, seed, **options),
    )
