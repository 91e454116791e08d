"""The empirical model: the tried pairs of a state graph as arrays, and value iteration on them."""

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.graph import END, StateGraph
from relrl_logic.settings import Settings
from relrl_logic.values.deadlines import untimed_edges


class Dynamics:
    """Its values are relative to `baseline`, so that an offset in the rewards drowns nothing."""

    def __init__(self, graph: StateGraph, settings: Settings) -> None:
        from scipy import sparse  # Slow to import, and an agent that only acts has no need of it.

        self.gamma, self._sweeps = settings.gamma, settings.max_sweeps
        self.starts, self.state_of = graph.starts(), graph.state_of()
        self.horizon = int(np.clip(graph.longest, *settings.horizon))
        edges = untimed_edges(graph) if settings.untimed_endings else graph.edges()
        onward = edges.target != END
        offset = self.baseline = 0.0
        # An offset changes no choice, unless some steps end an episode and others do not.
        if len(onward) and onward.all() == onward.any():
            offset = self.baseline = float(edges.reward.min())
            if onward.all():
                self.baseline = offset / (1 - self.gamma) if self.gamma < 1 else 0.0
        self.edges = edges = edges._replace(reward=edges.reward - offset)
        self.tried, self._slot = np.unique(edges.pair, return_inverse=True)
        self.tries = np.bincount(self._slot, edges.times).astype(np.float64)
        share = edges.times / self.tries[self._slot]
        self.rewards = np.bincount(self._slot, share * edges.reward)
        stayed = edges.times * (edges.target == self.state_of[edges.pair])
        self.stays: Floats = np.bincount(self._slot, stayed) / self.tries
        self.moves = sparse.csr_array(
            (share[onward], (self._slot[onward], edges.target[onward])),
            shape=(len(self.tried), len(self.starts)),
        )
        self._active, self._firsts = np.unique(self.state_of[self.tried], return_index=True)

    def targets(self, values: Floats) -> Floats:
        backed_up: Floats = self.rewards + self.gamma * (self.moves @ values)
        return backed_up

    def scatter(self, values: Floats) -> Floats:
        """For each tried pair, the sum of squares of its single returns about their mean."""
        edges = self.edges
        returns = edges.reward + self.gamma * np.append(values, 0)[edges.target]
        gaps = returns - self.targets(values)[self._slot]
        return np.bincount(self._slot, edges.times * gaps**2 + edges.squares).astype(np.float64)

    def solve(self, guesses: Floats, start: Floats) -> Floats:
        """State values, with `guesses` for the pairs that were not tried."""
        untried = guesses.copy()
        untried[self.tried] = -np.inf
        floor = np.maximum.reduceat(untried, self.starts)
        values = np.where(np.isfinite(floor), floor, start)
        tolerance = 1e-9 * (np.ptp(self.rewards) or abs(self.rewards).max())
        for _ in range(self._sweeps):
            best = np.maximum.reduceat(self.targets(values), self._firsts)
            best = np.maximum(best, floor[self._active])
            change = abs(best - values[self._active]).max()
            values[self._active] = best
            if change <= tolerance:
                break
        return values
