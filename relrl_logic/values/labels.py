"""What it costs to choose each action: the training data of the policy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.table import Table
from relrl_logic.values.fitted_q import Values

MOST_PAIRS = 12_000

_DOUBTFUL_SHARE = 0.1


class Choices(NamedTuple):
    """The labelled rows of one action's table, in the order of their situations."""

    table: Table
    rows: Ints
    situation: Ints
    regret: Floats
    variance: Floats

    def covered(self, path: Path) -> Ints:
        """The positions among `rows` that satisfy a path."""
        return np.searchsorted(self.rows, self.table.passing(path, self.rows))


class Labels(NamedTuple):
    choices: dict[Head, Choices]
    chance: Floats
    """For each situation, the mean regret of its actions: what having no rule costs."""
    chance_variance: Floats


class Regrets(NamedTuple):
    """How far each pair's value falls short of the best in its situation."""

    likely: Floats
    variance: Floats
    cautious: Floats
    """Going by the routes that are known."""
    sure: Floats
    """The part of that which stays if the untried turns out well."""

    def weigh(self, pairs: Ints, factor: float) -> None:
        self.likely[pairs] *= factor
        self.variance[pairs] *= factor**2


def regrets_of(experience: Experience, values: Values) -> Regrets:
    """A regret counts in full if it stays whether the untried turns out badly or well."""
    starts, owners = experience.starts(), experience.owners()

    def shortfall(q: Floats) -> Floats:
        best = np.maximum.reduceat(q, starts)[owners]
        return np.where(best - q <= 1e-7 * (abs(best) + np.ptp(q)), 0, best - q)

    cautious, hopeful = shortfall(values.q), shortfall(values.hope)
    sure = np.minimum(cautious, hopeful)
    noise = values.noise + np.maximum.reduceat(values.noise * (cautious == 0), starts)[owners]
    beyond_noise = sure**3 / (sure**2 + noise + 1e-300)
    likely = beyond_noise + _DOUBTFUL_SHARE * (cautious - beyond_noise)
    variance = values.noise + (likely - beyond_noise) ** 2
    if values.noise.any():
        # Under chance, the situations that were met most are the best known.
        weight = np.sqrt(np.maximum(np.add.reduceat(experience.tries, starts), 1))[owners]
        likely, variance = weight * likely, weight**2 * variance
    return Regrets(likely, variance, cautious, sure)


def labels_of(
    experience: Experience, regrets: Regrets, most_pairs: int = MOST_PAIRS, keep: Sequence[int] = ()
) -> Labels:
    """Of too many situations it takes those in `keep`, and then the best known."""
    starts, owners = experience.starts(), experience.owners()
    sizes = np.bincount(owners)
    chance = np.add.reduceat(regrets.likely, starts) / sizes
    chance_variance = np.add.reduceat(regrets.variance, starts) / sizes
    tried = np.add.reduceat(np.array(experience.tries) > 0, starts)
    merit = chance**2 / (chance**2 + chance_variance + 1e-300) * tried / (tried + 1)
    merit[list(keep)] = 2
    order = np.argsort(-np.round(merit, 9), kind="stable")
    order = order[chance[order] > 0]
    kept = np.sort(order[np.cumsum(sizes[order]) - sizes[order] < most_pairs])
    number = np.full(len(starts), -1)
    number[kept] = np.arange(len(kept))
    choices = {}
    for table, pairs in experience.table_pairs():
        rows = np.flatnonzero(number[owners[pairs]] >= 0)
        own = pairs[rows]
        choices[table.head] = Choices(
            table, rows, number[owners[own]], regrets.likely[own], regrets.variance[own]
        )
    return Labels(choices, chance[kept], chance_variance[kept])
