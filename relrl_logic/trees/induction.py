"""Batch induction of regression and classification trees, best split first."""

import heapq
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.query import Path, Test
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Term
from relrl_logic.trees import splits
from relrl_logic.trees.tree import MAX_DEPTH, Node, Tree, tidy


class Criterion(Protocol):
    """What a tree predicts. `members` are positions among the training examples."""

    def leaf(self, members: Ints) -> Node: ...

    def gains(self, members: Ints, outcomes: Bools) -> Floats: ...

    def p_value(self, members: Ints, gain: float) -> float: ...


class Variance:
    def __init__(self, targets: Floats, weights: Floats | None = None) -> None:
        self._targets = targets
        self._weights = np.ones_like(targets) if weights is None else weights
        self._resolution = (
            max(1e-6 * np.ptp(targets), 1e-13 * abs(targets).max()) if len(targets) else 0
        )

    def leaf(self, members: Ints) -> Node:
        targets, weights = self._targets[members], self._weights[members]
        mean = np.dot(targets, weights) / weights.sum()
        spread = float(np.sqrt(np.dot((targets - mean) ** 2, weights) / weights.sum()))
        return Node(tidy(mean), len(members), spread if spread > self._resolution else 0.0)

    def _moments(self, members: Ints) -> Floats:
        targets = self._targets[members]
        return splits.moments(targets - targets.mean(), self._weights[members])

    def gains(self, members: Ints, outcomes: Bools) -> Floats:
        moments = self._moments(members)[: splits.SQUARES]
        yes = splits.totals_where(moments, outcomes)
        return splits.error_reduction(yes, moments.sum(axis=1, keepdims=True) - yes)

    def p_value(self, members: Ints, gain: float) -> float:
        sums = self._moments(members).sum(axis=1, keepdims=True)
        return float(splits.f_test(np.array([gain]), splits.squared_error(sums), sums[0])[0])


class Entropy:
    """Among classes that are equally common, a leaf takes the one that was seen first."""

    def __init__(self, labels: Sequence[Term], weights: Floats | None = None) -> None:
        self.classes = list(dict.fromkeys(labels))
        numbers = {label: number for number, label in enumerate(self.classes)}
        self._counts = np.zeros((len(self.classes), len(labels)))
        self._counts[[numbers[label] for label in labels], np.arange(len(labels))] = (
            1 if weights is None else weights
        )

    def leaf(self, members: Ints) -> Node:
        counts = self._counts[:, members].sum(axis=1)
        best = int(counts.argmax())
        return Node(self.classes[best], len(members), float(1 - counts[best] / counts.sum()))

    def gains(self, members: Ints, outcomes: Bools) -> Floats:
        counts = self._counts[:, members]
        yes = splits.totals_where(counts, outcomes)
        no = np.maximum(counts.sum(axis=1, keepdims=True) - yes, 0)
        gains = splits.information_gain(yes, no)
        return np.where(gains > 1e-9 * counts.sum(), gains, 0)

    def p_value(self, members: Ints, gain: float) -> float:
        return splits.g_test(gain, int(self._counts[:, members].any(axis=1).sum()))


@dataclass(frozen=True)
class Limits:
    min_leaf: int = 2
    significance: float = 0.05
    max_leaves: int = 1000


class Grown(NamedTuple):
    tree: Tree
    leaf_of: Ints
    """For each training example, the position of its leaf in `tree.leaves`."""


class _Place(NamedTuple):
    node: Node
    path: Path
    members: Ints
    depth: int


class _Induction:
    def __init__(self, table: Table, rows: Ints, criterion: Criterion, limits: Limits) -> None:
        self._table, self._rows, self._criterion, self._limits = table, rows, criterion, limits
        self._members: dict[Node, Ints] = {}
        self._queue: list[tuple[float, int, _Place, Test, Bools]] = []
        self._order = itertools.count()

    def run(self) -> Grown:
        table, everyone = self._table, np.arange(len(self._rows))
        top = _Place(self._criterion.leaf(everyone), Path(table.head), everyone, 0)
        root = table.language.root(table.head)
        holds = None if root is None else table.holds(top.path, root, self._rows)
        if root is not None and holds is not None and holds.any():
            self._split(top, root, holds)
        else:
            self._consider(top)
        while self._queue and len(self._members) < self._limits.max_leaves:
            self._split(*heapq.heappop(self._queue)[2:])
        _merge_equal_leaves(top.node, self._members)
        tree = Tree(table.language.theory, table.head, top.node)
        leaf_of = np.zeros(len(everyone), np.intp)
        for number, leaf in enumerate(tree.leaves):
            leaf_of[self._members[leaf]] = number
        return Grown(tree, leaf_of)

    def _split(self, place: _Place, test: Test, holds: Bools) -> None:
        self._members.pop(place.node, None)
        children = []
        for path, side in ((place.path.then(test), holds), (place.path, ~holds)):
            members = place.members[side]
            unseen = Node(place.node.value, 0, place.node.spread)
            children.append(self._criterion.leaf(members) if len(members) else unseen)
            self._consider(_Place(children[-1], path, members, place.depth + 1))
        place.node.split(test, *children)

    def _consider(self, place: _Place) -> None:
        self._members[place.node] = members = place.members
        least = self._limits.min_leaf
        if len(members) < 2 * least or not place.node.spread or place.depth >= MAX_DEPTH:
            return
        tests, outcomes, _ = self._table.candidates(place.path, self._rows[members])
        passed = outcomes.sum(axis=0)
        allowed = (passed >= least) & (len(members) - passed >= least)
        gains = np.where(allowed, self._criterion.gains(members, outcomes), 0)
        best = splits.best_test(gains, tests)
        if (
            best is None
            or self._criterion.p_value(members, gains[best]) > self._limits.significance
        ):
            return
        entry = (
            -tidy(gains[best]),
            next(self._order),
            place,
            tests[best],
            outcomes[:, best].copy(),
        )
        heapq.heappush(self._queue, entry)


def _merge_equal_leaves(node: Node, members: dict[Node, Ints]) -> None:
    for child in node.children:
        _merge_equal_leaves(child, members)
    if node.children and all(c.test is None and c.value == node.value for c in node.children):
        members[node] = np.concatenate([members.pop(child) for child in node.children])
        node.test, node.children = None, ()


def induce(table: Table, rows: Ints, criterion: Criterion, limits: Limits) -> Grown:
    """Grows a tree on the table's `rows`, whose targets the criterion holds in the same order."""
    if len(rows) == 0:
        return Grown(Tree(table.language.theory, table.head), np.zeros(0, np.intp))
    return _Induction(table, rows, criterion, limits).run()
