"""Batch induction of regression and classification trees, best split first."""

import heapq
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.query import Path, Test, joined
from relrl_logic.logic.table import Matrix, Table
from relrl_logic.logic.terms import Term
from relrl_logic.trees import splits
from relrl_logic.trees.tree import EXACT_DIGITS, MAX_DEPTH, Node, Tree, tidy

_PAIRS_PER_NODE = 2000


class Criterion(Protocol):
    """What a tree predicts. `members` are positions among the training examples."""

    def leaf(self, members: Ints) -> Node: ...

    def gains(self, members: Ints, outcomes: Bools) -> Floats: ...

    def p_value(self, members: Ints, gain: float) -> float: ...


class Variance:
    """Targets are taken for estimates, good to a millionth of their range, unless `exact`.

    With `repeats`, the F-test counts an example as often as its weight says.
    """

    def __init__(
        self,
        targets: Floats,
        weights: Floats | None = None,
        *,
        exact: bool = False,
        repeats: bool = False,
    ) -> None:
        self._targets, self._size = targets, splits.WEIGHT if repeats else splits.COUNT
        self._weights = np.ones_like(targets) if weights is None else weights
        extent = np.ptp(targets) if len(targets) and not exact else 0.0
        self._resolution = 1e-6 * extent
        self._digits = 10 if extent > 1e-4 * np.abs(targets).max(initial=0) else EXACT_DIGITS

    def leaf(self, members: Ints) -> Node:
        targets, weights = self._targets[members], self._weights[members]
        deviations = targets - targets[0]  # Sums of these lose no digits to a common offset.
        excess = np.dot(deviations, weights) / weights.sum()
        spread = float(np.sqrt(np.dot((deviations - excess) ** 2, weights) / weights.sum()))
        mean = targets[0] + excess
        if abs(mean) < 1e-14 * spread:
            mean = 0.0
        varies = spread > max(self._resolution, 1e-15 * abs(mean))
        return Node(tidy(mean, self._digits), len(members), spread if varies else 0.0)

    def _moments(self, members: Ints) -> Floats:
        targets = self._targets[members]
        return splits.moments(targets - targets.mean(), self._weights[members])

    def gains(self, members: Ints, outcomes: Bools) -> Floats:
        moments = self._moments(members)[: splits.SQUARES]
        yes = splits.totals_where(moments, outcomes)
        return splits.error_reduction(yes, moments.sum(axis=1, keepdims=True) - yes)

    def p_value(self, members: Ints, gain: float) -> float:
        sums = self._moments(members).sum(axis=1, keepdims=True)
        error = splits.squared_error(sums)
        return float(splits.f_test(np.array([gain]), error, sums[self._size])[0])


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
    gain_ratio: bool = False
    """Ranks a node's tests by their gain over the entropy of the split."""
    pairs: bool = False
    """Where no single test helps, tries conjunctions of two."""


class Grown(NamedTuple):
    tree: Tree
    leaf_of: Ints
    """For each training example, the position of its leaf in `tree.leaves`."""


class _Place(NamedTuple):
    node: Node
    path: Path
    members: Ints
    depth: int


class _Split(NamedTuple):
    gain: float
    test: Test
    holds: Bools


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
        matrix = self._table.candidates(place.path, self._rows[members])
        split = self._best(members, matrix.tests, matrix.some)
        if not self._significant(members, split):
            split = self._best_pair(place, matrix) if self._limits.pairs else None
        if split is not None:
            entry = (-tidy(split.gain), next(self._order), place, split.test, split.holds)
            heapq.heappush(self._queue, entry)

    def _best(self, members: Ints, tests: Sequence[Test], outcomes: Bools) -> _Split | None:
        least, passed = self._limits.min_leaf, outcomes.sum(axis=0)
        allowed = (passed >= least) & (len(members) - passed >= least)
        scores = gains = np.where(allowed, self._criterion.gains(members, outcomes), 0)
        if self._limits.gain_ratio:
            scores = splits.gain_ratio(gains, passed, len(members))
        best = splits.best_test(scores, tests)
        return None if best is None else _Split(gains[best], tests[best], outcomes[:, best].copy())

    def _significant(self, members: Ints, split: _Split | None, tries: int = 1) -> bool:
        if split is None:
            return False
        p_value = min(self._criterion.p_value(members, split.gain) * tries, 1)
        return p_value <= self._limits.significance

    def _best_pair(self, place: _Place, matrix: Matrix) -> _Split | None:
        """The first test may only bind a variable, or be one half of an exclusive or."""
        members, finalists, tries = place.members, [], 0
        for first, holds in self._openings(matrix):
            seconds = self._table.candidates(place.path.then(first), self._rows[members[holds]])
            outcomes = np.zeros((len(members), len(seconds.tests)), np.bool_)
            outcomes[holds] = seconds.some
            tries += len(seconds.tests)
            if split := self._best(members, seconds.tests, outcomes):
                finalists.append(split._replace(test=joined([first, split.test])))
            if tries >= _PAIRS_PER_NODE:
                break
        if not finalists:
            return None
        outcomes = np.column_stack([split.holds for split in finalists])
        best = self._best(members, [split.test for split in finalists], outcomes)
        # Among so many pairs some look good by chance, so Bonferroni's correction applies.
        return best if self._significant(members, best, tries) else None

    def _openings(self, matrix: Matrix) -> list[tuple[Test, Bools]]:
        """The tests that bind a variable or narrow the examples in a new way, cheapest first."""
        found: dict[object, tuple[Test, Bools]] = {}
        columns = zip(matrix.tests, matrix.some.T, strict=True)
        for test, holds in sorted(columns, key=lambda column: column[0].cost):
            if holds.sum() >= self._limits.min_leaf and (test.binds or not holds.all()):
                found.setdefault(test if test.binds else holds.tobytes(), (test, holds))
        return list(found.values())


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
