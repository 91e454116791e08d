"""What it costs to choose each action: the labels that a policy is fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.graph import StateGraph
from relrl_logic.logic.query import Path
from relrl_logic.settings import Settings


class Costs(NamedTuple):
    """One entry for each state-action pair. The best action of a state has no regret."""

    regret: Floats
    variance: Floats
    """Of the estimate of `regret`."""
    in_loop: Floats
    """Its regret once it is seen to be part of a loop; 0 if that could be bad luck."""
    sure: Floats
    """The regret that stays however the untried actions turn out."""
    teacher: Sequence[Path] | None = None
    """If they come from a teacher alone, the rules that describe it."""
    errors: Floats | None = None
    """By pair: how it moves with each of the errors that a model's estimates share."""
    weight: Floats | None = None
    """How much each abstract state counts. Without it all count alike, or those best known do."""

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


def with_demonstrations(
    costs: Costs, graph: StateGraph, rules: Sequence[Path], accepted: Bools, settings: Settings
) -> Costs:
    """An action that a teacher would not have accepted has regret, until rewards have judged it.

    Values from a few steps would only spoil what the teacher shows, so at first they do not count.
    """
    shown = np.add.reduceat(graph.demonstrated, graph.starts())[graph.state_of()] > 0
    known = costs.regret[costs.regret > 0]
    needed = min(settings.steps_per_taught_pair * shown.sum(), settings.max_taught_steps)
    if not len(known) or sum(graph.tries) < needed:
        return Costs.zero(graph)._replace(regret=(shown & ~accepted).astype(float), teacher=rules)
    untried = shown & (np.array(graph.tries) == 0)
    return costs._replace(
        regret=np.where(untried, ~accepted * known.mean(), costs.regret),
        variance=np.where(untried, 0, costs.variance),
    )
