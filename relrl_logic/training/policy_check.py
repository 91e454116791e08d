"""Runs a policy on the state graph: where it loops, and what it loses."""

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.data.graph import END
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.forests import routed

_HORIZON = 300


def _ranked(experience: Experience, policy: DecisionList) -> tuple[Floats, Bools]:
    """Each pair's rule, and whether that is the earliest in its state."""
    graph = experience.graph
    rank = routed(experience, policy.forest).per_pair(lambda leaf: leaf.value)
    return rank, rank == np.minimum.reduceat(rank, graph.starts())[graph.state_of()]


def choices(experience: Experience, policy: DecisionList) -> Ints:
    """The pair that the policy takes in each abstract state."""
    earliest = np.flatnonzero(_ranked(experience, policy)[1])
    return earliest[np.unique(experience.graph.state_of()[earliest], return_index=True)[1]]


def loss_of(dynamics: Dynamics, chosen: Ints | None, regret: Floats) -> float:
    """The discounted regret of these choices, or of random ones, from the average state met."""
    from scipy import sparse

    size, state_of, tried = len(dynamics.starts), dynamics.state_of, dynamics.tried
    if chosen is None:
        share = 1 / np.bincount(state_of)[state_of]
    else:
        share = np.bincount(chosen, minlength=len(regret)).astype(np.float64)
    now = np.bincount(state_of, share * regret, size)
    taking = sparse.csr_array(
        (share[tried], (state_of[tried], np.arange(len(tried)))), (size, len(tried))
    )
    moves, loss = dynamics.gamma * (taking @ dynamics.moves), now
    for _ in range(_HORIZON):
        loss = now + moves @ loss
    return float(np.average(loss, weights=np.bincount(state_of[tried], dynamics.tries, size)))


def looping_pairs(experience: Experience, policy: DecisionList) -> Ints:
    """The pairs that the policy may choose, and that have always led back to themselves."""
    from scipy.sparse import csgraph, csr_array

    graph = experience.graph
    starts, state_of, successor = graph.starts(), graph.state_of(), graph.successors()
    rank, chosen = _ranked(experience, policy)
    # With no rule, the first action is taken. All of them would tie much of the graph together.
    chosen &= (rank < len(policy.rules)) | (np.arange(len(rank)) == starts[state_of])
    pairs = np.flatnonzero(chosen & (successor != END))
    sources, targets, size = state_of[pairs], successor[pairs], len(starts)
    moves = csr_array((np.ones(len(pairs)), (sources, targets)), (size, size))
    _, component = csgraph.connected_components(moves, connection="strong")
    looping: Ints = pairs[component[sources] == component[targets]]
    return looping
