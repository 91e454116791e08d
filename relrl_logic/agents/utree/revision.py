"""One revision of a tree: restructure its stale nodes, prune, and expand its leaves."""

from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.fringe import FEWEST_INSTANCES, FringeSearch
from relrl_logic.agents.utree.restructuring import (
    branch,
    liftable,
    pull_up,
    shifted,
    uses,
    without_test,
)
from relrl_logic.agents.utree.significance import Place, SplitTest
from relrl_logic.arrays import Bools
from relrl_logic.logic.query import Test
from relrl_logic.trees.tree import MAX_DEPTH, Node

_MARGIN = 1.5  # by which a test's merit must beat that of the one in place
_ERROR_FOR_SIZE = 0.25  # half the leaves are worth a fifth more squared error
_MOST_COMPARED = 2500


class Revision:
    """Utilities are frozen meanwhile. It builds a new tree, so Ctrl-C leaves the old one whole.

    A node is stale if an instance from `first_new` on reaches it, or if a node above it changed.
    """

    def __init__(self, split_test: SplitTest, distinctions: Distinctions, first_new: int) -> None:
        self._split_test, self._distinctions, self._first_new = split_test, distinctions, first_new
        self._settings, self._outcomes = split_test.settings, split_test.outcomes
        self._search = FringeSearch(split_test, distinctions)
        self._on_trial = False
        """Whether a pull-up above may yet be undone. Trials do not nest."""

    def visit(
        self, node: Node, place: Place, hints: Sequence[Test], depth: int, moved: bool
    ) -> Node:
        """`hints` are tests that a pull-up displaced; `moved` says that there was one above."""
        if node.test is None:
            return self._expanded(place, hints, depth, moved)
        new = len(place.members) > 0 and place.members[-1] >= self._first_new
        if not (self._settings.restructure and (new or moved or not len(place.members))):
            return self._below(
                node, place, self._split_test.holds(place, node.test), hints, depth, False
            )
        scope = len(place.path.types)
        holds = self._split_test.holds(place, node.test)
        if (simpler := self._without_redundant_test(node, place, holds, depth)) is not None:
            return self.visit(simpler, place, hints, depth, True)
        if (form := self._lag_free(node.test, place, holds)) is not None:
            node, holds, moved = (
                branch(form, *node.children),
                self._split_test.holds(place, form),
                True,
            )
        within = list(liftable(node, scope))
        better = None if self._on_trial else self._challenger(node, place, holds, [*within, *hints])
        if better is not None:
            pulled, displaced = pull_up(node, better, scope), list(dict.fromkeys([*hints, *within]))
            passing = self._split_test.holds(place, better)
            self._on_trial = True
            pulled = self._below(pulled, place, passing, displaced, depth, True)
            self._on_trial = False
            if self._improves(place, pulled, node):
                if _size(pulled) < _size(node):
                    return pulled
                node, holds = pulled, passing
        node = self._below(node, place, holds, hints, depth, moved)
        assert node.test is not None
        # A test stays while any below it does: half of an exclusive or looks redundant.
        exposed = all(child.test is None for child in node.children)
        if exposed and not self._split_test.upholds(place, node.test, holds):
            return self._expanded(place, hints, depth, True)
        return node

    def _improves(self, place: Place, new: Node, old: Node) -> bool:
        """A test that is better alone may only force the old one to be repeated below it."""
        shrinkage = _size(old) / _size(new)
        if shrinkage < 1:
            return False
        allowed: float = self._split_test.error(place, old) * shrinkage**_ERROR_FOR_SIZE
        return self._split_test.error(place, new) <= allowed

    def _below(
        self, node: Node, place: Place, holds: Bools, hints: Sequence[Test], depth: int, moved: bool
    ) -> Node:
        test, (yes, no) = node.test, node.children
        assert test is not None
        for_yes = [shifted(hint, len(place.path.types), len(test.binds)) for hint in hints]
        return branch(
            test,
            self.visit(yes, place.side(test, holds, True), for_yes, depth + 1, moved),
            self.visit(no, place.side(test, holds, False), hints, depth + 1, moved),
        )

    def _expanded(self, place: Place, hints: Sequence[Test], depth: int, moved: bool) -> Node:
        # Deep fringes cost most, so they are tried the more often the more of a leaf is new.
        new = np.count_nonzero(place.members >= self._first_new)
        deep = moved or self._split_test.random.random() * len(place.members) < 4 * new
        deepest = min(self._settings.fringe_depth if deep else 1, MAX_DEPTH - depth)
        fringe = self._search.best(place, hints, deepest) if deepest > 0 else None
        return Node() if fringe is None else self._grown(fringe, place, hints, depth, moved)

    def _grown(
        self, node: Node, place: Place, hints: Sequence[Test], depth: int, moved: bool
    ) -> Node:
        """A fringe that was just judged is not judged again; only its leaves are."""
        if node.test is None:
            return self._expanded(place, hints, depth, moved)
        holds, scope = self._split_test.holds(place, node.test), len(place.path.types)
        children = [
            self._grown(
                child,
                place.side(node.test, holds, yes),
                [shifted(hint, scope, yes * len(node.test.binds)) for hint in hints],
                depth + 1,
                moved,
            )
            for child, yes in zip(node.children, (True, False), strict=True)
        ]
        return branch(node.test, *children)

    def _without_redundant_test(
        self, node: Node, place: Place, holds: Bools, depth: int
    ) -> Node | None:
        """What replaces a test that divides nothing here, or that a pull-up pushed past a limit."""
        test, (yes, no) = node.test, node.children
        assert test is not None
        if not holds.any() or depth >= MAX_DEPTH or not self._distinctions.allows(place.path, test):
            return no
        if not holds.all():
            return None
        # Even so, it may narrow down the values of a variable for the tests below.
        loose = test.variables.intersection(place.path.binders)
        if uses(
            yes, loose - self._outcomes.settled(place.path, self._split_test.rows[place.members])
        ):
            return None
        return without_test(test, yes, len(place.path.types))

    def _lag_free(self, test: Test, place: Place, holds: Bools) -> Test | None:
        """A form of a test that names no lag, and does as well. It needs no margin.

        The lag may have won only by being significant a little sooner.
        """
        forms = self._distinctions.without_lags(place.path, test)
        if not forms or len(place.members) < FEWEST_INSTANCES:
            return None
        sample = Place(place.path, place.members[-_MOST_COMPARED:])
        tests, outcomes = self._search.columns(sample, forms if len(test.modes) > 1 else ())
        wanted = set(forms)
        columns = [column for column, each in enumerate(tests) if each in wanted]
        fringes = self._search.shortlist(sample, [tests[c] for c in columns], outcomes[:, columns])
        merit = self._split_test.scores(sample.members, holds[-_MOST_COMPARED:, None]).merit[0]
        bar = merit / self._split_test.handicap(test)
        return fringes[0].tree.test if fringes and fringes[0].merit > bar else None

    def _challenger(
        self, node: Node, place: Place, holds: Bools, hints: Sequence[Test]
    ) -> Test | None:
        """A utile test that is clearly better than the node's own."""
        assert node.test is not None
        if len(place.members) < FEWEST_INSTANCES:
            return None
        some = np.sort(self._split_test.random.permutation(len(holds))[:_MOST_COMPARED])
        sample = Place(place.path, place.members[some])
        own = self._split_test.scores(sample.members, holds[some, None])
        bar = _MARGIN * own.merit[0] / self._split_test.handicap(node.test)
        fringes = self._search.shortlist(sample, *self._search.columns(sample, hints))
        found = self._split_test.pick(sample, [fringe for fringe in fringes if fringe.merit > bar])
        if found is not None:
            return found.test
        if own.log_p[0] <= self._split_test.threshold(1):
            return None
        # A redundant test above two equal ones sinks, until it is needed or can be pruned.
        yes, no = node.children
        deep = any(below.test is not None for below in no.children)
        shared = no.test in list(liftable(yes, len(place.path.types), len(node.test.binds)))
        return no.test if deep and shared else None


def _size(node: Node) -> int:
    return sum(map(_size, node.children)) or 1
