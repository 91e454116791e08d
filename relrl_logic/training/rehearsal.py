"""What a policy would do on the graph of experience: where it loops, and what it loses.

A detour costs its regret once. A loop costs it at every lap, so its choices must weigh more.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import END, Experience
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.values.fitted_q import Graph, routed

_HORIZON = 300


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


def _ranked(experience: Experience, graph: Graph, policy: DecisionList) -> tuple[Floats, Bools]:
    """Each pair's rule, and whether that is the earliest in its situation."""
    fit = routed(experience, policy.forest)
    rank = fit.per_pair([leaf.value for leaf in fit.leaves])
    return rank, rank == np.minimum.reduceat(rank, graph.starts)[graph.owners]


def loss_of(
    experience: Experience, graph: Graph, policy: DecisionList | None, regret: Floats
) -> float:
    """The discounted regret that a policy, or chance, runs up from the average situation met."""
    size = len(graph.starts)
    share = 1 / np.bincount(graph.owners)[graph.owners]
    if policy is not None:
        chosen = np.flatnonzero(_ranked(experience, graph, policy)[1])
        share = np.zeros(len(share))
        share[chosen[np.unique(graph.owners[chosen], return_index=True)[1]]] = 1
    now = np.bincount(graph.owners, share * regret, size)
    tried = graph.tried
    taking = sparse.csr_array(
        (share[tried], (graph.owners[tried], np.arange(len(tried)))), (size, len(tried))
    )
    moves, loss = graph.gamma * (taking @ graph.moves), now
    for _ in range(_HORIZON):
        loss = now + moves @ loss
    return float(np.average(loss, weights=np.bincount(graph.owners[tried], graph.tries, size)))


def looping_pairs(experience: Experience, graph: Graph, policy: DecisionList) -> Ints:
    """The pairs that the policy may choose, and that have always led back to themselves."""
    rank, chosen = _ranked(experience, graph, policy)
    # With no rule, the first action is taken. All of them would tie much of the graph together.
    chosen &= (rank < len(policy.rules)) | (np.arange(len(rank)) == graph.starts[graph.owners])
    successor = _successors(graph)
    pairs = np.flatnonzero(chosen & (successor != END))
    sources, targets, size = graph.owners[pairs], successor[pairs], len(graph.starts)
    moves = sparse.csr_array((np.ones(len(pairs)), (sources, targets)), (size, size))
    _, component = csgraph.connected_components(moves, connection="strong")
    looping: Ints = pairs[component[sources] == component[targets]]
    return looping
