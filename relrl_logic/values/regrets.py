"""Costs from rewards: how far each action's value falls short of the best in its state."""

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.costs import Costs
from relrl_logic.data.graph import END, StateGraph
from relrl_logic.settings import Settings
from relrl_logic.values.fitted_q import Values


def regrets(graph: StateGraph, values: Values, settings: Settings) -> Costs:
    """A regret counts in full if it stays whether the untried turns out badly or well."""
    starts, state_of = graph.starts(), graph.state_of()

    def shortfall(q: Floats) -> Floats:
        best = np.maximum.reduceat(q, starts)[state_of]
        return np.where(best - q <= 2e-9 * (abs(best) + np.ptp(q)), 0, best - q)

    known = shortfall(values.q)
    sure = np.minimum(known, shortfall(values.q_upper))
    noise = values.noise + np.maximum.reduceat(values.noise * (known == 0), starts)[state_of]
    beyond_noise = sure * (sure**2 / (sure**2 + noise + 1e-300))
    doubtful = settings.doubtful_share * (known - beyond_noise)
    regret, variance = beyond_noise + doubtful, values.noise + doubtful**2
    # A move that failed a few times by chance only looks like a loop.
    in_loop = np.where(known**2 > 9 * values.noise, known / 2, 0)
    undone = _undone(graph, known)
    costs = Costs(regret, variance, in_loop, sure)
    if values.errors is not None:
        # A shared model knows all states alike, so a fair sample of them will do.
        costs = costs._replace(errors=values.errors, weight=np.minimum(graph.visits(), 1))
    return costs.raised(undone[in_loop[undone] > 0], settings.undone_weight)


def _undone(graph: StateGraph, regret: Floats) -> Ints:
    """The pairs that change nothing, or after which the only best thing is to undo them."""
    successor, starts, state_of = graph.successors(), graph.starts(), graph.state_of()
    best = regret == 0
    lowest = np.minimum.reduceat(np.where(best, successor, len(successor)), starts)
    highest = np.maximum.reduceat(np.where(best, successor, END), starts)
    onward = np.append(np.where(lowest == highest, lowest, END), END)[successor]
    return np.flatnonzero(~best & ((successor == state_of) | (onward == state_of)))
