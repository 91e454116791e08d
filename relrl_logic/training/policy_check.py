"""Runs a policy on the state graph: where it loops, and what it loses."""

from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.data.graph import END
from relrl_logic.logic.quantities import split
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.settings import Settings
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.forests import routed


def ranked(experience: Experience, policy: DecisionList) -> tuple[Floats, Bools]:
    """Each pair's rule, and whether the earliest in its state may choose it."""
    graph, state_of = experience.graph, experience.graph.state_of()
    rank = routed(experience, policy.forest).per_pair(lambda leaf: leaf.value)
    chosen = rank == np.minimum.reduceat(rank, graph.starts())[state_of]
    for table, pairs in experience.tables():
        for position, path in enumerate(policy.paths):
            if path.head == table.head and split(path)[1]:
                own = pairs[rows := np.flatnonzero((chosen & (rank == position))[pairs])]
                chosen[np.delete(own, table.preferred(path, rows, state_of[own]))] = False
    return rank, chosen


def choices(experience: Experience, policy: DecisionList) -> Ints:
    """The pair that the policy takes in each abstract state."""
    earliest = np.flatnonzero(ranked(experience, policy)[1])
    return earliest[np.unique(experience.graph.state_of()[earliest], return_index=True)[1]]


class Walk(NamedTuple):
    """What a policy does on the graph, in an average episode."""

    occupancy: Floats
    """How often it is in each abstract state."""
    flow: Floats
    """How often it takes each pair."""
    loss: float
    """The sum of its regrets, which is the return that it gives up."""
    later: Floats
    """For each pair, how much more the policy loses after it than after its state's other pairs."""
    bias: Floats
    """For each pair, how many times likelier it is than if ties were broken at random."""


class PolicyCheck:
    """A pair that was never tried is taken to lead where the other pairs of its state did."""

    def __init__(self, experience: Experience, regret: Floats, settings: Settings) -> None:
        self._experience, self._graph, self._regret = experience, experience.graph, regret
        self._dynamics = Dynamics(self._graph, settings)

    def walk(self, policy: DecisionList) -> Walk:
        """Of actions that tie it takes the first, in each order that they were offered in."""
        chosen = ranked(self._experience, policy)[1]
        is_chosen = chosen.tolist().__getitem__
        firsts = [next(filter(is_chosen, offer)) for offer in self._experience.offers()]
        return self._walk(np.bincount(firsts, minlength=len(chosen)), chosen)

    def random_walk(self) -> Walk:
        return self._walk(np.array(self._graph.sizes), np.ones(len(self._regret), np.bool_))

    def best_walk(self) -> Walk:
        lowest = np.minimum.reduceat(self._regret, self._dynamics.starts)
        best = self._regret == lowest[self._dynamics.state_of]
        return self._walk(best * self._graph.sizes, best)

    def _shares(self, counts: Ints) -> Floats:
        dynamics = self._dynamics
        shares: Floats = counts / np.add.reduceat(counts, dynamics.starts)[dynamics.state_of]
        return shares

    def _walk(self, counts: Ints, tied: Bools) -> Walk:
        from scipy import sparse

        graph, dynamics, taken = self._graph, self._dynamics, self._shares(counts)
        size, tried, owner = len(graph.states), dynamics.tried, dynamics.state_of[dynamics.tried]
        untried = 1 - np.bincount(owner, taken[tried], size)
        usual = dynamics.tries / graph.visits()[owner]
        leaving = taken[tried] + untried[owner] * usual
        taking = sparse.csr_array((leaving, (owner, np.arange(len(tried)))), (size, len(tried)))
        moves, cost = (
            taking @ dynamics.moves,
            np.add.reduceat(taken * self._regret, dynamics.starts),
        )
        onward = moves.T.tocsr()
        now = np.bincount(list(graph.begun), list(graph.begun.values()), size) / graph.begun.total()
        occupancy, loss = np.zeros((2, size))
        for _ in range(dynamics.horizon):
            occupancy, now, loss = occupancy + now, onward @ now, cost + moves @ loss
        after, later = dynamics.moves @ loss, np.zeros(len(taken))
        later[tried] = after - np.bincount(owner, usual * after, size)[owner]
        flow = occupancy[dynamics.state_of] * taken
        bias = taken / np.where(tied, self._shares(tied * graph.sizes), 1)
        return Walk(occupancy, flow, float(flow @ self._regret), later, bias)


def looping_pairs(experience: Experience, policy: DecisionList) -> Ints:
    """The pairs that the policy may choose, and that have always led back to themselves."""
    from scipy.sparse import csgraph, csr_array

    graph = experience.graph
    starts, state_of, successor = graph.starts(), graph.state_of(), graph.successors()
    rank, chosen = ranked(experience, policy)
    # With no rule, the first action is taken. All of them would tie much of the graph together.
    chosen &= (rank < len(policy.rules)) | (np.arange(len(rank)) == starts[state_of])
    pairs = np.flatnonzero(chosen & (successor != END))
    sources, targets, size = state_of[pairs], successor[pairs], len(starts)
    moves = csr_array((np.ones(len(pairs)), (sources, targets)), (size, size))
    _, component = csgraph.connected_components(moves, connection="strong")
    looping: Ints = pairs[component[sources] == component[targets]]
    return looping
