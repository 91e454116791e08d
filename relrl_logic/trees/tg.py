"""TG (Driessens, Ramon and Blockeel, 2001): a regression tree that keeps sums, not examples.

For each leaf, test and outcome it keeps a count, a sum and a sum of squares. A leaf that has seen
enough examples splits on the test that most reduces the squared error, if an F-test finds that
significant. The children start with no statistics, and with the mean of their side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.constants import MOST_CONSTANTS, MOST_THRESHOLDS
from relrl_logic.logic.language import Language
from relrl_logic.logic.packs import Pack, grouped
from relrl_logic.logic.query import Head, Path, Test
from relrl_logic.logic.terms import Atom, Predicate
from relrl_logic.logic.theory import Example
from relrl_logic.serial import FloatArray, Kept, Stateful
from relrl_logic.trees import splits
from relrl_logic.trees.forest import Forest, Frame, by_predicate
from relrl_logic.trees.splits import COUNT, SUM, WEIGHT
from relrl_logic.trees.tree import EXACT_DIGITS, MAX_DEPTH, Node, Tree, tidy

DEAR = 0.955


@dataclass(frozen=True)
class TGLimits:
    min_samples: int = 50
    significance: float = 0.001
    min_side: int = 3
    memory: int | None = None
    """A leaf's value weighs about this many recent examples; None weighs all alike."""
    min_error: float = 0.0
    """The squared error that a leaf needs to split: for 0/1 targets, about its exceptions.

    It shrinks with targets that are closer together than 1.
    """
    min_error_if_dear: float = 0.0
    """The same for a test that costs `DEAR` or more and leaves some error.

    Such tests are many, and often fit in part by accident.
    """
    repeats: bool = False
    """Whether the F-test counts an example as often as its weight says."""
    cost_exponent: float = 0.0
    """Among significant tests, each one's gain is divided by its cost to this power."""

    def share(self, of_weight: float, examples: int) -> float:
        """How far a leaf's value moves to the mean of new examples, given their share of all."""
        if self.memory is None:
            return of_weight
        return max(of_weight, 1 - (1 - 1 / self.memory) ** examples)


@dataclass
class _Sums:
    """A leaf's sums for each test and outcome, of targets less the first that it saw."""

    shift: float | None
    weight: float
    harvested: list[list[Test]]
    tests: list[Test]
    sums: FloatArray


class _Tally(_Sums):
    def __init__(self, language: Language, path: Path) -> None:
        self._language, self._path = language, path
        candidates = language.candidates(path)
        tests = list(candidates.ready)
        super().__init__(
            None, 0.0, [[] for _ in candidates.open], tests, np.zeros((2, 4, len(tests)))
        )
        self._packs: list[tuple[Pack, list[int]]] = []

    def harvest(self, examples: Sequence[Example]) -> None:
        """Constants join as they turn up: each test has its own counts, so it can start late."""
        waiting = self._language.candidates(self._path).open
        new = []
        for test, known in zip(waiting, self.harvested, strict=True):
            most = MOST_CONSTANTS if "constant" in test.kinds else MOST_THRESHOLDS
            if len(known) >= (most if test.kinds else 1):
                continue
            for constants in dict.fromkeys(self._language.seen(self._path, test, examples)):
                filled = test.filled(constants)
                if len(known) < most and filled not in known:
                    new.append(filled)
                    known.append(filled)
        self.extend(new)

    def extend(self, tests: Sequence[Test]) -> None:
        if new := [test for test in dict.fromkeys(tests) if test not in self.tests]:
            self.tests += new
            self.sums = np.pad(self.sums, ((0, 0), (0, 0), (0, len(new))))
            self._packs = []

    def outcomes(self, examples: Sequence[Example]) -> Any:
        if not self._packs:
            columns = {test: column for column, test in enumerate(self.tests)}
            self._packs = [
                (
                    Pack(self._language.theory, self._path.head, context, tests),
                    [columns[t] for t in tests],
                )
                for context, tests in grouped(self._path, self.tests).items()
            ]
        found = np.zeros((len(examples), len(self.tests)), np.bool_)
        for pack, positions in self._packs:
            found[:, positions] = pack.run(examples).some
        return found


class Preview:
    """The values that leaves take as they learn targets one by one. It changes no leaf.

    Each target can then rest on those before it, and Prolog still gets them all in one batch.
    """

    def __init__(self, limits: TGLimits) -> None:
        self._limits = limits
        self._learned: dict[Node, tuple[float, float]] = {}

    def _value_and_weight(self, leaf: Node) -> tuple[float, float]:
        return self._learned.get(leaf) or (leaf.value, leaf.data.weight if leaf.data else 0.0)

    def value(self, leaf: Node) -> float:
        return self._value_and_weight(leaf)[0]

    def learn(self, leaf: Node, target: float) -> None:
        value, weight = self._value_and_weight(leaf)
        share = self._limits.share(1 / (weight + 1), 1)
        self._learned[leaf] = value + share * (target - value), weight + 1


class OnlineTree(Stateful):
    tree: Kept[Tree]

    def __init__(self, language: Language, head: Head, limits: TGLimits) -> None:
        self._language, self._limits = language, limits
        top = Node()
        if root := language.root(head):
            top.split(root, Node(), Node())
        self.tree = Tree(language.theory, head, top)

    def prepare(
        self, examples: Sequence[Example], targets: Floats, weights: Floats
    ) -> Callable[[], None]:
        """Does the slow part, in Prolog, and returns the quick update that is left."""
        numbers = self.tree.route(examples)
        work = []
        for number in dict.fromkeys(numbers.tolist()):
            leaf, path = self.tree.leaves[number], self.tree.paths[number]
            if leaf.data is None:
                leaf.data = _Tally(self._language, path)
            members = np.flatnonzero(numbers == number)
            own = [examples[member] for member in members.tolist()]
            with uninterrupted:
                leaf.data.harvest(own)
            work.append((leaf, leaf.data.outcomes(own), targets[members], weights[members]))

        def update() -> None:
            if any([self._update(*item) for item in work]):  # noqa: C419 (every leaf must run)
                self.tree.reshaped()

        return update

    def _update(self, leaf: Node, outcomes: Any, targets: Floats, weights: Floats) -> bool:
        tally: _Tally = leaf.data
        if tally.shift is None:
            tally.shift = float(targets[0])
        moments = splits.moments(targets - tally.shift, weights)
        yes = splits.totals_where(moments, outcomes)
        total = moments.sum(axis=1)
        tally.sums[0] += yes
        tally.sums[1] += total[:, None] - yes
        tally.weight += total[WEIGHT]
        leaf.support += len(targets)
        share = self._limits.share(total[WEIGHT] / tally.weight, len(targets))
        mean = tally.shift + total[SUM] / total[WEIGHT]
        leaf.value = tidy(leaf.value + share * (mean - leaf.value), EXACT_DIGITS)
        return leaf.support >= self._limits.min_samples and self._try_split(leaf)

    def _try_split(self, leaf: Node) -> bool:
        tally: _Tally = leaf.data
        yes, no = tally.sums
        both, limits = yes + no, self._limits
        reduction, error = splits.error_reduction(yes, no), splits.squared_error(both)
        resolution = (1e-14 * (tally.shift or 0)) ** 2 * tally.weight + 1e-12 * both[splits.SQUARES]
        # Where targets have two values this is the gap between them, and else a typical one.
        unit = both[splits.SQUARES] / np.maximum(np.abs(yes[SUM]) + np.abs(no[SUM]), 1e-300)
        costs = np.array([test.cost for test in tally.tests])
        trusted = (costs < DEAR) | np.isclose(reduction, error, rtol=1e-9, atol=0)
        least = np.where(trusted, limits.min_error, limits.min_error_if_dear)
        allowed = (
            (np.minimum(yes[COUNT], no[COUNT]) >= limits.min_side)
            & (both[COUNT] >= limits.min_samples)
            & (reduction > resolution)
            & (error >= least * np.minimum(unit, 1) ** 2)
        )
        if not allowed.any():
            return False
        size = both[WEIGHT if limits.repeats else COUNT]
        significant = allowed & (splits.f_test(reduction, error, size) <= limits.significance)
        gains = np.where(significant if limits.cost_exponent else allowed, reduction, 0)
        if limits.cost_exponent:
            gains /= costs**limits.cost_exponent
        best = splits.best_test(gains, tally.tests)
        if best is None or not significant[best]:
            return False
        if _depth(self.tree.root, leaf) >= MAX_DEPTH:
            return False
        means = [tally.shift + side[SUM, best] / side[WEIGHT, best] for side in (yes, no)]
        leaf.split(tally.tests[best], *(Node(tidy(mean, EXACT_DIGITS)) for mean in means))
        leaf.data = None
        return True

    @property
    def _tallies(self) -> Kept[list[_Sums | None]]:
        return [leaf.data for leaf in self.tree.leaves]

    @_tallies.setter
    def _tallies(self, saved: list[_Sums | None]) -> None:
        for leaf, path, sums in zip(self.tree.leaves, self.tree.paths, saved, strict=True):
            if sums is not None:
                if sums.sums.shape != (2, 4, len(sums.tests)):
                    raise ValueError("a leaf's sums do not match its tests")
                leaf.data = _Tally(self._language, path)
                vars(leaf.data).update(vars(sums))


def _depth(top: Node, leaf: Node) -> int:
    level, depth = [top], 0
    while leaf not in level:
        level, depth = [child for node in level for child in node.children], depth + 1
    return depth


class OnlineForest(Forest, Stateful):
    """A TG tree for each head."""

    _learners: Kept[dict[Predicate, OnlineTree]]

    def __init__(self, learners: Sequence[OnlineTree]) -> None:
        super().__init__(learner.tree for learner in learners)
        self._learners = {learner.tree.head.predicate: learner for learner in learners}

    @classmethod
    def start(cls, language: Language, heads: Sequence[Head], limits: TGLimits) -> "OnlineForest":
        return cls([OnlineTree(language, head, limits) for head in heads])

    def learn(
        self,
        frames: Sequence[Frame],
        atoms: Sequence[Atom],
        targets: Floats,
        weights: Floats | None = None,
    ) -> None:
        """Leaves are tried for a split once, after the whole batch."""
        weights = np.ones(len(atoms)) if weights is None else weights
        updates = [
            learner.prepare(
                [Example.of(frames[p], atoms[p]) for p in positions],
                targets[positions],
                weights[positions],
            )
            for learner, positions in by_predicate(atoms, self._learners)
        ]
        with uninterrupted:
            for update in updates:
                update()

    def restart(self, shift: float) -> None:
        """Drops every leaf's sums, and adds `shift` to its value. The tests stay."""
        with uninterrupted:
            for tree in self.trees.values():
                for leaf in tree.leaves:
                    leaf.value, leaf.data = tidy(leaf.value + shift, EXACT_DIGITS), None

    def _restored(self) -> None:
        self.trees = {predicate: each.tree for predicate, each in self._learners.items()}
