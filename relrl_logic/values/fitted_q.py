"""Fitted Q iteration on the graph of experience.

A pair that was tried is backed up along its observed outcomes. One that was not takes the value
of its leaf in the Q tree, less twice the leaf's spread, so that a guess does not outbid a known
route.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import END, Experience
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.induction import Limits, Variance, induce
from relrl_logic.trees.tree import Node, Tree

_CAUTION = 2.0
_MOST_SWEEPS = 1000
_MOST_FITTED = 20_000
_IDLE_LIMITS = Limits(min_leaf=1, significance=0.01, max_leaves=32)


class Values(NamedTuple):
    forest: Forest
    q: Floats
    """A cautious value for each pair."""
    hope: Floats
    """Its value if what is untried turns out well."""
    noise: Floats
    """The variance that chance outcomes leave in both."""


class Graph:
    """The tried pairs as arrays, and value iteration over them."""

    def __init__(self, experience: Experience, gamma: float) -> None:
        self.gamma = gamma
        self.starts, self.owners = experience.starts(), experience.owners()
        self.edges = edges = experience.edges()
        self.tried, self._slot = np.unique(edges.pair, return_inverse=True)
        self.tries = np.bincount(self._slot, edges.times).astype(np.float64)
        share = edges.times / self.tries[self._slot]
        self.rewards = np.bincount(self._slot, share * edges.reward)
        stayed = edges.times * (edges.target == self.owners[edges.pair])
        self.stays: Floats = np.bincount(self._slot, stayed) / self.tries
        live = edges.target != END
        self.moves = sparse.csr_array(
            (share[live], (self._slot[live], edges.target[live])),
            shape=(len(self.tried), len(self.starts)),
        )
        self._active, self._firsts = np.unique(self.owners[self.tried], return_index=True)

    def targets(self, values: Floats) -> Floats:
        backed_up: Floats = self.rewards + self.gamma * (self.moves @ values)
        return backed_up

    def scatter(self, values: Floats) -> Floats:
        """For each tried pair, the sum of squares of its single returns about their mean."""
        edges = self.edges
        returns = edges.reward + self.gamma * np.append(values, 0)[edges.target]
        gaps = returns - self.targets(values)[self._slot]
        return np.bincount(self._slot, edges.times * gaps**2 + edges.squares).astype(np.float64)

    def solve(self, guesses: Floats, prior: Floats, trust: Floats, start: Floats) -> Floats:
        """State values. A tried pair's Q is `trust` of its backup, and the rest of its `prior`."""
        untried = guesses.copy()
        untried[self.tried] = -np.inf
        floor = np.maximum.reduceat(untried, self.starts)
        values = np.where(np.isfinite(floor), floor, start)
        tolerance = 1e-9 * abs(self.rewards).max()
        anchor = (1 - trust) * prior
        for _ in range(_MOST_SWEEPS):
            best = np.maximum.reduceat(trust * self.targets(values) + anchor, self._firsts)
            best = np.maximum(best, floor[self._active])
            change = abs(best - values[self._active]).max()
            values[self._active] = best
            if change <= tolerance:
                break
        return values


class Fit(NamedTuple):
    """A forest, and what it says of each pair."""

    forest: Forest
    leaves: list[Node]
    leaf_of: Ints

    def per_pair(self, per_leaf: list[float]) -> Floats:
        return np.array(per_leaf, np.float64)[self.leaf_of]


def fit_forest(
    experience: Experience, pairs: Ints, targets: Floats, weights: Floats, limits: Limits
) -> Forest:
    """Regression trees for targets on some of the pairs, which must be in ascending order."""
    trees = []
    for table, own in experience.table_pairs():
        _, rows, members = np.intersect1d(own, pairs, assume_unique=True, return_indices=True)
        if len(rows):
            stride = -(-len(rows) // _MOST_FITTED)
            rows, members = rows[::stride], members[::stride]
            criterion = Variance(targets[members], weights[members])
            trees.append(induce(table, rows, criterion, limits).tree)
        else:
            unseen = Node(float(targets.mean()), 0, float(targets.std()))
            trees.append(Tree(experience.theory, table.head, unseen))
    return Forest(trees)


def routed(experience: Experience, forest: Forest) -> Fit:
    leaves: list[Node] = []
    leaf_of = np.zeros(len(experience.tries), np.intp)
    for table, pairs in experience.table_pairs():
        tree = forest.trees[table.head.predicate]
        leaf_of[pairs] = len(leaves) + (tree.route(table.examples) if len(tree.leaves) > 1 else 0)
        leaves += tree.leaves
    return Fit(forest, leaves, leaf_of)


def fit_idleness(experience: Experience, graph: Graph) -> Forest:
    """Trees for the chance that an action leaves the situation as it was."""
    return fit_forest(experience, graph.tried, graph.stays, np.ones_like(graph.stays), _IDLE_LIMITS)


def is_idle(leaf: Node) -> bool:
    return bool(leaf.value >= 1 and leaf.support >= 10)


class _Belief(NamedTuple):
    mean: Floats
    spread: Floats
    trust: Floats
    """For tried pairs: the weight of their own returns against their leaf's mean."""
    noise: Floats
    """For tried pairs: the variance that is left in their value."""


def _belief(graph: Graph, fit: Fit, values: Floats) -> _Belief:
    """Empirical Bayes: pairs vary within a leaf, and returns vary within a pair."""
    leaf, size = fit.leaf_of[graph.tried], len(fit.leaves)
    targets, scatter = graph.targets(values), graph.scatter(values)
    mean = fit.per_pair([node.value for node in fit.leaves])
    members = np.bincount(leaf, minlength=size)
    deviations = np.bincount(leaf, (targets - mean[graph.tried]) ** 2, size)
    # One imaginary pair with the overall variance keeps small leaves from looking certain.
    overall = deviations.sum() / len(leaf)
    observed = np.where(members > 0, (deviations + overall) / np.maximum(members, 1), targets.var())
    repeats = np.bincount(leaf, graph.tries - 1, size)
    if repeats.sum() > 0:
        pooled = scatter.sum() / repeats.sum()
        within = (np.bincount(leaf, scatter, size) + 2 * pooled) / (repeats + 2)
    else:
        within = observed / 2
    sampling = within * np.bincount(leaf, 1 / graph.tries, size) / np.maximum(members, 1)
    between = np.maximum(observed - sampling, 0.1 * observed)
    error = within[leaf] / graph.tries
    certain = error <= 1e-18 * (1 + targets**2)
    trust = np.where(certain, 1, between[leaf] / np.where(certain, 1, between[leaf] + error))
    shared = (sampling / np.maximum(members, 1))[leaf]
    noise = np.where(certain, 0, trust * error + (1 - trust) ** 2 * shared)
    return _Belief(mean, np.sqrt(between)[fit.leaf_of], trust, noise)


def fit_values(
    experience: Experience,
    graph: Graph,
    idle: Bools,
    previous: Forest | None,
    rounds: int,
    limits: Limits,
) -> Values:
    """`idle` marks the pairs that are expected to change nothing, if they are ever tried."""
    sure = np.ones(len(graph.tried))
    # A situation in which everything looks idle still needs a value.
    idle = idle & ~np.logical_and.reduceat(idle, graph.starts)[graph.owners]
    worst = min(graph.rewards.min(), 0) * min(1 / (1 - graph.gamma + 1e-9), len(graph.starts))
    values = np.full(len(graph.starts), worst)
    guesses = np.full(len(idle), worst)
    if previous is not None:
        fit = routed(experience, previous)
        guesses = fit.per_pair([leaf.value - _CAUTION * leaf.spread for leaf in fit.leaves])
    values = graph.solve(np.where(idle, -np.inf, guesses), sure * 0, sure, values)
    weights = sure
    if graph.scatter(values).any():
        # Among hundreds of candidate tests, some always fit the noise.
        limits = replace(limits, significance=limits.significance / 30)
        # Later tries say less, as they are often of the same few pairs.
        weights = np.sqrt(graph.tries)
    for _ in range(rounds):
        forest = fit_forest(experience, graph.tried, graph.targets(values), weights, limits)
        belief = _belief(graph, routed(experience, forest), values)
        prior = belief.mean[graph.tried]
        low = np.where(idle, -np.inf, belief.mean - _CAUTION * belief.spread)
        before, values = values, graph.solve(low, prior, belief.trust, values)
        if abs(values - before).max() <= 1e-4 * np.ptp(values):
            break
    high = np.where(idle, -np.inf, belief.mean + _CAUTION * belief.spread)
    hopes = graph.solve(high, prior, belief.trust, values)
    staying = graph.stays >= 1
    idle_reward = graph.rewards[staying].mean() if staying.any() else 0.0

    def q_of(guess: Floats, state_values: Floats) -> Floats:
        waiting = np.minimum(idle_reward + graph.gamma * state_values, state_values)
        q = np.where(idle, waiting[graph.owners], guess)
        q[graph.tried] = belief.trust * graph.targets(state_values) + (1 - belief.trust) * prior
        return q

    noise = np.zeros(len(idle))
    noise[graph.tried] = belief.noise
    return Values(forest, q_of(low, values), q_of(high, hopes), noise)
