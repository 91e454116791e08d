"""Regression trees on the state-action pairs of an agent's experience."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.settings import Settings
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.induction import Limits, Variance, induce
from relrl_logic.trees.tree import Node, Tree
from relrl_logic.values.dynamics import Dynamics


def fit_forest(experience: Experience, pairs: Ints, targets: Floats, limits: Limits) -> Forest:
    """Trees for targets on some of the pairs, which must be in ascending order."""
    trees = []
    for table, own in experience.tables():
        _, rows, members = np.intersect1d(own, pairs, assume_unique=True, return_indices=True)
        if len(rows):
            stride = -(-len(rows) // Settings.max_q_examples)
            rows, members = rows[::stride], members[::stride]
            trees.append(induce(table, rows, Variance(targets[members]), limits).tree)
        else:
            unseen = Node(float(targets.mean()), 0, float(targets.std()))
            trees.append(Tree(experience.theory, table.head, unseen))
    return Forest(trees)


def shifted(forest: Forest, amount: float) -> Forest:
    """The same forest, with `amount` added to its values."""
    for tree in forest.trees.values() if amount else ():
        for node, _ in tree.nodes():
            node.value += amount
    return forest


class Routing(NamedTuple):
    """The leaves of a forest, and the one that each pair reaches."""

    leaves: list[Node]
    leaf_of: Ints

    def per_pair(self, of_leaf: Callable[[Node], float]) -> Floats:
        return np.array(list(map(of_leaf, self.leaves)), np.float64)[self.leaf_of]


def routed(experience: Experience, forest: Forest) -> Routing:
    leaves: list[Node] = []
    leaf_of = np.zeros(len(experience.graph.tries), np.intp)
    for table, pairs in experience.tables():
        tree = forest.trees[table.head.predicate]
        leaf_of[pairs] = len(leaves) + (tree.route(table.examples) if len(tree.leaves) > 1 else 0)
        leaves += tree.leaves
    return Routing(leaves, leaf_of)


def fit_no_ops(experience: Experience, dynamics: Dynamics, settings: Settings) -> Forest:
    """Trees for the chance that an action leaves the abstract state as it was."""
    limits = Limits(min_leaf=1, significance=settings.significance, max_leaves=32)
    return fit_forest(experience, dynamics.tried, dynamics.stays, limits)


def is_no_op(leaf: Node, settings: Settings) -> bool:
    return bool(leaf.value >= 1 and leaf.support >= settings.no_op_support)
