"""The training data of a policy: a sample of abstract states, with the regret of each action."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.costs import Costs
from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.table import Table
from relrl_logic.settings import Settings


class Actions(NamedTuple):
    """The labelled rows of one action predicate's table, in the order of their states."""

    table: Table
    rows: Ints
    state: Ints
    regret: Floats
    variance: Floats

    def covered(self, path: Path) -> Ints:
        """The positions among `rows` that satisfy a path."""
        return np.searchsorted(self.rows, self.table.passing(path, self.rows))


class Examples(NamedTuple):
    actions: dict[Head, Actions]
    random_regret: Floats
    """For each state, the regret of the random policy."""
    random_variance: Floats
    scale: float
    """The random policy's total regret, less that of disasters, which would dwarf the rest."""


def examples_of(
    experience: Experience, costs: Costs, settings: Settings, required: Iterable[int] = ()
) -> Examples:
    """Of too many states it takes the `required` ones, and then the best known."""
    graph = experience.graph
    starts, state_of = graph.starts(), graph.state_of()
    sizes = np.bincount(state_of)
    regret = np.add.reduceat(costs.regret, starts) / sizes
    variance = np.add.reduceat(costs.variance, starts) / sizes
    seen = np.add.reduceat(np.add(graph.tries, graph.demonstrated) > 0, starts)
    merit = regret**2 / (regret**2 + variance + 1e-300) * seen / (seen + 1)
    merit[list(required)] = 2
    order = np.argsort(-np.round(merit, 9), kind="stable")
    order = order[regret[order] > 0]
    kept = np.sort(order[np.cumsum(sizes[order]) - sizes[order] < settings.max_pairs])
    number = np.full(len(starts), -1)
    number[kept] = np.arange(len(kept))
    actions = {}
    for table, pairs in experience.tables():
        rows = np.flatnonzero(number[state_of[pairs]] >= 0)
        own = pairs[rows]
        actions[table.head] = Actions(
            table, rows, number[state_of[own]], costs.regret[own], costs.variance[own]
        )
    least = np.minimum.reduceat(np.where(costs.sure > 0, costs.sure, np.inf), starts)
    typical = np.median(least[least < np.inf]) if costs.sure.any() else 0
    ordinary = costs.regret * (costs.sure <= settings.disaster_ratio * typical)
    scale = float((np.add.reduceat(ordinary, starts) / sizes)[kept].sum())
    return Examples(actions, regret[kept], variance[kept], scale)
