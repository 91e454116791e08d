"""Grows a tree in full, then prunes it to the shortest description of its examples."""

from typing import NamedTuple

import numpy as np
from scipy import special

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.table import Table
from relrl_logic.trees.induction import Criterion, Entropy, Limits, Variance, induce
from relrl_logic.trees.splits import information_gain
from relrl_logic.trees.tree import Node

MOST_LEAVES = 64

_LIMITS = Limits(min_leaf=1, significance=0.05, max_leaves=MOST_LEAVES)
_MOST_CLASSES = 8
_MOST_PAIRED = 200
# In nats. Most leaves of a model are certain, so one counterexample can pay for a test.
_TEST = 5.0
_PAIR = 14.0
_CERTAIN_LEAF = 0.8
_UNCERTAIN_LEAF = 2.3


class Evidence:
    """Splits rest on how often each example was seen, and values on what it stands for."""

    def __init__(self, targets: Floats, counts: Floats, weights: Floats) -> None:
        self.targets, self._counts = targets, counts
        self._means = Variance(targets, weights, exact=True)
        values, self._classes = np.unique(targets, return_inverse=True)
        self._discrete, self._binary = len(values) <= _MOST_CLASSES, len(values) == 2
        self._splits: Criterion = (
            Entropy(targets.tolist(), counts)
            if self._discrete
            else Variance(targets, counts, repeats=True)
        )
        # Targets are stated to a thousandth of their range, not counting a few that lie far out.
        usual = 10 * len(values) * np.median(np.diff(values)) if len(values) > 1 else 0.0
        self._floor = (1e-3 * min(np.ptp(targets), usual)) ** 2

    def leaf(self, members: Ints) -> Node:
        node = self._means.leaf(members)
        node.support = float(self._counts[members].sum())
        return node

    def gains(self, members: Ints, outcomes: Bools) -> Floats:
        """Where no test helps alone, as with an exclusive or, each is judged with a second."""
        gains = self._splits.gains(members, outcomes)
        if self._binary and gains.max(initial=0) < _TEST and self.length(members) > _PAIR:
            _, firsts = np.unique(np.packbits(outcomes, axis=0), axis=1, return_index=True)
            if 0 < len(firsts) <= _MOST_PAIRED:
                paired = self._paired_gains(members, outcomes[:, firsts])
                gains[firsts] += np.where(paired > _PAIR, paired, 0)
        return gains

    def _paired_gains(self, members: Ints, outcomes: Bools) -> Floats:
        """For each test, the gain of the best second test on the better of its sides."""
        passes = outcomes.astype(np.float64)
        counts = self._counts[members] * (self._classes[members] == [[0], [1]])
        alone = counts @ passes
        both = np.array([(passes.T * own) @ passes for own in counts])
        rest = (counts.sum(axis=1, keepdims=True) - alone)[:, :, None]
        second_only = alone[:, None, :] - both
        under_yes = information_gain(both, alone[:, :, None] - both)
        under_no = information_gain(second_only, rest - second_only)
        best: Floats = np.maximum(under_yes, under_no).max(axis=1)
        return best

    def p_value(self, members: Ints, gain: float) -> float:
        return self._splits.p_value(members, gain)

    def length(self, members: Ints) -> float:
        """The nats that it takes to state these targets in one leaf."""
        targets, counts = self.targets[members], self._counts[members]
        if not len(targets) or not np.ptp(targets):
            return _CERTAIN_LEAF
        if self._discrete:
            # The marginal likelihood under a uniform Dirichlet prior.
            seen = np.bincount(self._classes[members], counts)
            seen = seen[seen > 0]
            nats = special.gammaln(seen.sum() + len(seen)) - special.gammaln(len(seen))
            return float(_UNCERTAIN_LEAF + nats - special.gammaln(seen + 1).sum())
        variance = np.average((targets - np.average(targets, weights=counts)) ** 2, weights=counts)
        nats = counts.sum() / 2 * np.log1p(variance / self._floor)
        return float(_UNCERTAIN_LEAF + nats + np.log(counts.sum()))


class Pruned(NamedTuple):
    length: float
    root: Node
    members: dict[Node, Ints]
    """The examples of each leaf."""


def shortest(table: Table, evidence: Evidence) -> Pruned:
    tree, leaf_of = induce(table, np.arange(len(table)), evidence, _LIMITS)
    reached = {leaf: np.flatnonzero(leaf_of == number) for number, leaf in enumerate(tree.leaves)}

    def prune(node: Node) -> tuple[float, Ints]:
        if node.test is None:
            return evidence.length(reached[node]), reached[node]
        (yes, passed), (no, failed) = map(prune, node.children)
        members = np.concatenate([passed, failed])
        whole, split = evidence.length(members), _TEST * node.test.cost + yes + no
        if whole <= split:
            node.test, node.children, reached[node] = None, (), members
        return min(whole, split), members

    return Pruned(prune(tree.root)[0], tree.root, reached)
