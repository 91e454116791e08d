"""Where a policy would go round in circles.

A detour costs its regret once. A loop costs it at every lap, so its choices must weigh more.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from relrl_logic.agents.fitted.experience import END, Experience
from relrl_logic.agents.fitted.values import Graph, routed
from relrl_logic.agents.policy import Policy
from relrl_logic.arrays import Ints


def looping_pairs(experience: Experience, graph: Graph, policy: Policy) -> Ints:
    """The pairs that the policy may choose, and that have always led back to themselves."""
    fit = routed(experience, policy.forest)
    rank = fit.per_pair([leaf.value for leaf in fit.leaves])
    chosen = rank == np.minimum.reduceat(rank, graph.starts)[graph.owners]
    edges = graph.edges
    only_outcome = np.bincount(edges.pair, minlength=len(rank))[edges.pair] == 1
    taken = chosen[edges.pair] & only_outcome & (edges.target != END)
    pairs, targets = edges.pair[taken], edges.target[taken]
    size = len(graph.starts)
    moves = sparse.csr_array((np.ones(len(pairs)), (graph.owners[pairs], targets)), (size, size))
    _, component = csgraph.connected_components(moves, connection="strong")
    return np.sort(pairs[component[graph.owners[pairs]] == component[targets]])
