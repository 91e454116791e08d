"""Where a policy would go round in circles.

A detour costs its regret once. A loop costs it at every lap, so its choices must weigh more.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from relrl_logic.agents.fitted.experience import END, Experience
from relrl_logic.agents.fitted.values import Graph, routed
from relrl_logic.agents.policy import Policy
from relrl_logic.arrays import Floats, Ints


def _successors(graph: Graph) -> Ints:
    """For each pair, the one situation that it has always led to, or END."""
    edges = graph.edges
    successor = np.full(len(graph.owners), END)
    successor[edges.pair] = edges.target
    successor[np.bincount(edges.pair, minlength=len(successor)) > 1] = END
    return successor


def futile_pairs(graph: Graph, regret: Floats) -> Ints:
    """The pairs that change nothing, or after which the only best thing is to undo them."""
    successor = _successors(graph)
    best = regret == 0
    lowest = np.minimum.reduceat(np.where(best, successor, len(successor)), graph.starts)
    highest = np.maximum.reduceat(np.where(best, successor, END), graph.starts)
    onward = np.append(np.where(lowest == highest, lowest, END), END)[successor]
    return np.flatnonzero(~best & ((successor == graph.owners) | (onward == graph.owners)))


def looping_pairs(experience: Experience, graph: Graph, policy: Policy) -> Ints:
    """The pairs that the policy may choose, and that have always led back to themselves."""
    fit = routed(experience, policy.forest)
    rank = fit.per_pair([leaf.value for leaf in fit.leaves])
    chosen = rank == np.minimum.reduceat(rank, graph.starts)[graph.owners]
    # With no rule, the first action is taken. All of them would tie much of the graph together.
    chosen &= (rank < len(policy.rules)) | (np.arange(len(rank)) == graph.starts[graph.owners])
    successor = _successors(graph)
    pairs = np.flatnonzero(chosen & (successor != END))
    sources, targets, size = graph.owners[pairs], successor[pairs], len(graph.starts)
    moves = sparse.csr_array((np.ones(len(pairs)), (sources, targets)), (size, size))
    _, component = csgraph.connected_components(moves, connection="strong")
    looping: Ints = pairs[component[sources] == component[targets]]
    return looping
