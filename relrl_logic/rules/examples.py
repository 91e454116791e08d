"""The training data of a policy: a sample of abstract states, with the regret of each action."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.costs import Costs
from relrl_logic.data.experience import Experience
from relrl_logic.data.graph import StateGraph
from relrl_logic.logic.quantities import QuantityTable
from relrl_logic.logic.query import Head, Path
from relrl_logic.settings import Settings


class Actions(NamedTuple):
    """The labelled rows of one action predicate's table, in the order of their states."""

    table: QuantityTable
    rows: Ints
    state: Ints
    regret: Floats
    variance: Floats
    errors: Floats | None = None

    def covered(self, path: Path) -> Ints:
        """The positions among `rows` that a rule would choose from."""
        return self.table.preferred(path, self.rows, self.state)


class Examples(NamedTuple):
    actions: dict[Head, Actions]
    random_regret: Floats
    """For each state, the regret of the random policy."""
    last_resort: Floats
    """What it costs there that no rule applies."""
    variance: Floats
    scale: float
    """The random policy's total regret, less that of disasters, which would dwarf the rest."""


def examples_of(
    experience: Experience, costs: Costs, settings: Settings, required: Iterable[int] = ()
) -> Examples:
    """Of too many states it takes the `required` ones, and then some of the others."""
    graph = experience.graph
    starts, state_of = graph.starts(), graph.state_of()
    sizes = np.bincount(state_of)

    def mean(column: Floats) -> Floats:
        means: Floats = np.add.reduceat(column, starts) / sizes
        return means

    regret, variance = mean(costs.regret), mean(costs.variance)
    kept, weight = _sample(graph, costs, regret, variance, settings.max_pairs, required)
    number = np.full(len(starts), -1)
    number[kept] = np.arange(len(kept))
    actions, errors = {}, costs.errors
    if errors is not None:
        # Measured from the state's mean, so that the last resort has none.
        errors = errors - (np.add.reduceat(errors, starts) / sizes[:, None])[state_of]
    for table, pairs in experience.tables():
        rows = np.flatnonzero(number[state_of[pairs]] >= 0)
        own = pairs[rows]
        scaling = weight[state_of[own]]
        labels = costs.regret[own] * scaling, costs.variance[own] * scaling**2
        shared = None if errors is None else errors[own] * scaling[:, None]
        actions[table.head] = Actions(table, rows, number[state_of[own]], *labels, shared)
    least = np.minimum.reduceat(np.where(costs.sure > 0, costs.sure, np.inf), starts)
    typical = np.median(least[least < np.inf]) if costs.sure.any() else 0
    ordinary = mean(costs.regret * (costs.sure <= settings.disaster_ratio * typical))
    # `act` takes the first action. Where that is a good one, it need not be in a larger world.
    last_resort = np.maximum(regret, costs.regret[starts]) if settings.first_action else regret
    totals = (regret * weight)[kept], (last_resort * weight)[kept], (variance * weight**2)[kept]
    return Examples(actions, *totals, float((ordinary * weight)[kept].sum()))


def _sample(
    graph: StateGraph,
    costs: Costs,
    regret: Floats,
    variance: Floats,
    most: int,
    required: Iterable[int],
) -> tuple[Ints, Floats]:
    """States with up to about `most` pairs, and every state's weight."""
    if costs.weight is None:
        seen = np.add.reduceat(np.add(graph.tries, graph.demonstrated) > 0, graph.starts())
        merit = np.round(regret**2 / (regret**2 + variance + 1e-300) * seen / (seen + 1), 9)
    else:
        # Priority sampling (Duffield, Lund and Thorup, 2007), whose weighted sums are unbiased.
        merit = costs.weight / np.random.default_rng(0).random(len(regret))
        regret = regret * costs.weight
    merit[list(required)] = merit.max() + 1
    order = np.argsort(-merit, kind="stable")
    order = order[regret[order] > 0]
    sizes = np.bincount(graph.state_of())[order]
    fits = np.cumsum(sizes) - sizes < most
    if costs.weight is None:
        return np.sort(order[fits]), np.ones(len(regret))
    return np.sort(order[fits]), np.maximum(costs.weight, merit[order[~fits]].max(initial=0))
