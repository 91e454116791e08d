"""What it costs to choose each action: the labels that a policy is fitted to."""

from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.graph import StateGraph


class Costs(NamedTuple):
    """One entry for each state-action pair. The best action of a state has no regret."""

    regret: Floats
    variance: Floats
    """Of the estimate of `regret`."""
    in_loop: Floats
    """Its regret once it is seen to be part of a loop; 0 if that could be bad luck."""
    sure: Floats
    """The regret that stays however the untried actions turn out."""
    noise: float = 0.0
    """The standard error that chance outcomes leave in a typical value."""

    @classmethod
    def zero(cls, graph: StateGraph) -> "Costs":
        return cls(*np.zeros((4, len(graph.tries))))

    def in_loops(self, pairs: Ints) -> "Costs":
        regret = self.regret.copy()
        regret[pairs] = np.maximum(regret, self.in_loop)[pairs]
        return self._replace(regret=regret)

    def raised(self, pairs: Ints, factor: float) -> "Costs":
        regret, variance = self.regret.copy(), self.variance.copy()
        regret[pairs] *= factor
        variance[pairs] *= factor**2
        return self._replace(regret=regret, variance=variance)


def with_demonstrations(costs: Costs, graph: StateGraph) -> Costs:
    """Where a teacher has chosen, any other action has regret, until rewards have judged it."""
    chosen, starts, state_of = np.array(graph.demonstrated), graph.starts(), graph.state_of()
    shown = np.add.reduceat(chosen, starts)[state_of]
    known = costs.regret[costs.regret > 0]
    taught = (shown > 0) & ((np.array(graph.tries) == 0) | (len(known) == 0))
    regret = (chosen == 0) * (known.mean() if len(known) else 1.0)
    return costs._replace(
        regret=np.where(taught, regret, costs.regret),
        variance=np.where(taught, 0, costs.variance),
    )
