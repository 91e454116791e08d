"""Steps 4 and 5 of the paper's algorithm, with its equations 4 to 6, for `preset="paper"`.

The preset pools the actions, uses the Kolmogorov-Smirnov test alone and uncorrected, and demands
that every pair of fringe leaves differ. Each stale node gets the distinction tree with the lowest
mean log p, or is pruned with all below it.

Where the paper is silent, the preset acts at random until its first distinction, since a greedy
agent's pooled targets hardly vary and no first split is found. It values a seldom seen action at 0
or more, so as not to repeat the one action that has paid. A leaf needs 16 instances to split, and
the end of an episode is worth 0 and clears the history.

The preset and the default both depart from the text in these ways:

- Equations 2 and 4 use the reward that follows an instance, not r(i).
- Equation 5 ranges over distinct pairs of leaves, and 6 is an argmin, in logarithms.
- Equation 8 divides by D squared. Its randomisations are rotations, which keep autocorrelation.
- The bound on the sample is 458.2, so 459 single tests and 459 chains are drawn, not 458.
- Values are iterated, and the tree revised, at intervals that grow with the store. That bounds the
  cost of a step.
- Value iteration is run for only the three best candidates of each kind, and by default for none.
- Every cth instance is left out of the tests but not forgotten, so that history stays whole.
- Variable memories are Prolog's joint bindings, which are stricter than sets.
- A test is pulled up only to where its variables are in scope.
- Memory is bounded, by `memory`.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.utree import ks
from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.fringe import FringeSearch
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.restructuring import branch, liftable, pull_up, shifted
from relrl_logic.agents.utree.settings import Settings
from relrl_logic.agents.utree.significance import Fringe, Place, Scores, SplitTest
from relrl_logic.agents.utree.values import Values, fringe_targets
from relrl_logic.arrays import Bools, Ints
from relrl_logic.logic.query import Test
from relrl_logic.trees.tree import MAX_DEPTH, Node


class PaperSplitTest(SplitTest):
    """Pools the actions, corrects nothing, and asks that every pair of fringe leaves differ."""

    def __init__(
        self, settings: Settings, outcomes: Outcomes, values: Values, random: np.random.Generator
    ) -> None:
        super().__init__(settings, outcomes, values, random)
        self.strata = np.zeros_like(self.strata)
        self._floors = np.full_like(self._floors, -np.inf)
        self._values = values

    def handicap(self, test: Test) -> float:
        return 1.0

    def least_gap(self, members: Ints) -> float:
        return 0.0

    def scores(self, members: Ints, outcomes: Bools) -> Scores:
        log_p = ks.compare(self.targets[members], self.strata[members], outcomes).log_p[0]
        return Scores(log_p, -log_p)

    def threshold(self, tried: float) -> float:
        return super().threshold(1)

    def pick(self, place: Place, fringes: Sequence[Fringe]) -> Node | None:
        """Equations 5 and 6: the lowest mean log p wins, if every one of its p is low enough."""
        judged = [(self._log_ps(place, fringe), fringe.tree) for fringe in fringes]
        log_ps, best = min(judged, key=lambda pair: np.mean(pair[0]), default=([0.0], None))
        return best if max(log_ps) <= self.threshold(1) else None

    def _log_ps(self, place: Place, fringe: Fringe) -> list[float]:
        """For each pair of the fringe's leaves, after value iteration over those leaves."""
        members = place.members
        if len(fringe.members) == len(members):
            leaves = fringe.holds.astype(np.intp)
        else:
            leaves = self.outcomes.route(fringe.tree, place.path, self.rows[members])
        targets = fringe_targets(self.outcomes.data, self._values, members, leaves)
        log_ps = []
        for first, second in itertools.combinations(np.unique(leaves), 2):
            either = np.flatnonzero((leaves == first) | (leaves == second))
            sides = (leaves[either] == first)[:, None]
            log_ps.append(float(ks.compare(targets[either], 0 * either, sides).log_p[0, 0]))
        return log_ps or [0.0]


class PaperRevision:
    """Gives every stale node and every leaf the best distinction tree for its instances."""

    def __init__(self, split_test: SplitTest, distinctions: Distinctions, first_new: int) -> None:
        self._split_test, self._first_new = split_test, first_new
        self._search = FringeSearch(split_test, distinctions)

    def visit(
        self, node: Node, place: Place, hints: Sequence[Test], depth: int, moved: bool
    ) -> Node:
        """`hints` are tests that a pull-up displaced; `moved` says that there was one above."""
        settings = self._split_test.settings
        stale = moved or not len(place.members) or place.members[-1] >= self._first_new
        if node.test is not None and not (stale and settings.restructure):
            return self._arranged(node, branch(node.test, Node(), Node()), place, (), depth, False)
        hints = list(dict.fromkeys([*liftable(node, len(place.path.types)), *hints]))
        deepest = min(settings.fringe_depth, MAX_DEPTH - depth)
        best = self._search.best(place, hints, deepest, node.test) if deepest > 0 else None
        return Node() if best is None else self._arranged(node, best, place, hints, depth, moved)

    def _arranged(
        self, node: Node, top: Node, place: Place, hints: Sequence[Test], depth: int, moved: bool
    ) -> Node:
        """Pulls the tests of `top` up, one at a time, and visits what is then below them."""
        if top.test is None:
            return self.visit(node, place, hints, depth, moved)
        test, scope = top.test, len(place.path.types)
        holds = self._split_test.holds(place, test)
        sides = zip(pull_up(node, test, scope).children, top.children, (True, False), strict=True)
        children = [
            self._arranged(
                child,
                wanted,
                place.side(test, holds, yes),
                [shifted(hint, scope, yes * len(test.binds)) for hint in hints],
                depth + 1,
                moved or test != node.test,
            )
            for child, wanted, yes in sides
        ]
        return branch(test, *children)
