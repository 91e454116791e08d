"""What it costs to choose each action: the training data of the policy."""

from typing import NamedTuple

import numpy as np

from relrl_logic.agents.fitted.experience import Experience
from relrl_logic.agents.fitted.values import Values
from relrl_logic.arrays import Floats, Ints
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.table import Table

MOST_PAIRS = 15_000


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


def labels_of(experience: Experience, values: Values, most_pairs: int = MOST_PAIRS) -> Labels:
    starts, owners = experience.starts(), experience.owners()
    sizes = np.bincount(owners)
    best = np.maximum.reduceat(values.q, starts)
    regret = best[owners] - values.q
    regret[regret <= 1e-7 * abs(best[owners]) + 1e-7 * np.ptp(values.q)] = 0
    variance = values.doubt**2
    # A regret that is within the doubt counts for little.
    regret *= np.maximum(regret**2 / (regret**2 + variance + 1e-300), 0.1)
    chance = np.add.reduceat(regret, starts) / sizes
    chance_variance = np.add.reduceat(variance, starts) / sizes
    certainty = chance**2 / (chance**2 + chance_variance + 1e-300)
    tried = np.add.reduceat(np.array(experience.tries) > 0, starts)
    # Where there are too many situations, the best known are kept.
    order = np.argsort(-np.round(certainty * tried / (tried + 1), 9), kind="stable")
    order = order[chance[order] > 0]
    kept = np.sort(order[np.cumsum(sizes[order]) - sizes[order] < most_pairs])
    number = np.full(len(starts), -1)
    number[kept] = np.arange(len(kept))
    choices = {}
    for table, pairs in experience.table_pairs():
        rows = np.flatnonzero(number[owners[pairs]] >= 0)
        own = pairs[rows]
        choices[table.head] = Choices(table, rows, number[owners[own]], regret[own], variance[own])
    return Labels(choices, chance[kept], chance_variance[kept])
