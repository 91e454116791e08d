"""Following a tree when very many actions are on offer.

A test that concerns one argument is run once for each object, and sends whole sets of actions down
a branch. One that relates two arguments sends them down both. The actions that may have reached a
wanted leaf are then tried in full, until one has.
"""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Ints
from relrl_logic.errors import PrologError
from relrl_logic.logic.packs import Pack
from relrl_logic.logic.query import Path, Test
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.policy.offers import MANY_ACTIONS, Offer, chunks, offers_of
from relrl_logic.policy.twins import Twins, worth_finding
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tree import Node, Tree

_MOST_PACKS = 4096
_FEW_ROWS = 16


def apart_from_others(path: Path, argument: int | None) -> list[Test]:
    """The tests of a path that need no argument but this one."""
    unknown = set(range(len(path.head.types))) - {argument}
    kept = []
    for position, test in enumerate(path.tests):
        if test.variables & unknown:
            unknown.update(index for index, place in path.binders.items() if place == position)
        else:
            kept.append(test)
    return kept


def _compiled(theory: Theory, path: Path, test: Test) -> tuple[Pack, int | None] | None:
    """The test, under as much of the path as one argument decides; and that argument."""
    for argument in (None, *range(len(path.head.types))):
        kept = apart_from_others(path.then(test), argument)
        if kept and kept[-1] is test:
            context = [each for each in path.context(test.variables) if each in kept]
            return Pack(theory, path.head, context, [test]), argument
    return None


class _Branch(NamedTuple):
    """The rows include all whose actions reach the node."""

    node: Node
    path: Path
    rows: Ints


class Sieve:
    """It keeps only compiled tests, so the trees may change between calls."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self._compiled = lru_cache(_MOST_PACKS)(partial(_compiled, theory))

    @cached_property
    def twins(self) -> Twins:
        return Twins(self._theory.bias)

    def best(self, forest: Forest, state: StoredState, actions: Sequence[Atom]) -> int:
        """The position of the first action with the highest value."""
        if len(actions) <= MANY_ACTIONS:
            return int(forest.scores(state, actions).argmax())
        offers = offers_of(actions, forest.trees, partial(Example.of, (state,)))
        paths = (path for tree, _ in offers for path in tree.paths)
        twins = self.twins.of([state.facts], paths) if worth_finding(state.facts, actions) else {}
        found = []
        for tree, offer in offers:
            offer.merge(twins)
            row, value = self.first_best(tree, offer, [leaf.value for leaf in tree.leaves])
            found.append((-value, row))
        return min(found)[1]

    def first_best(self, tree: Tree, offer: Offer, values: Sequence[float]) -> tuple[int, float]:
        """The first row with the highest value, and that. `values` has one for each leaf."""
        reached = np.full(len(offer.actions), -1)
        first, most = len(offer.actions), -np.inf

        def best_so_far() -> float:
            return most

        for number, possible in self._leaves(tree, offer, values, best_so_far):
            rows = possible[: np.searchsorted(possible, first)]
            for chunk in chunks(rows[np.isin(reached[rows], (-1, number))]):
                untried = chunk[reached[chunk] < 0]
                reached[untried] = tree.route(offer.examples(untried))
                if len(found := chunk[reached[chunk] == number]):
                    first, most = int(found[0]), values[number]
                    break
        return first, most

    def possible(self, tree: Tree, offer: Offer, least: float) -> Ints:
        """Rows that include all whose leaves have a value of `least` or more."""
        found = np.zeros(len(offer.actions), np.bool_)
        for _, rows in self._leaves(tree, offer, [x.value for x in tree.leaves], lambda: least):
            found[rows] = True
        return np.flatnonzero(found)

    def _leaves(
        self, tree: Tree, offer: Offer, values: Sequence[float], least: Callable[[], float]
    ) -> Iterator[tuple[int, Ints]]:
        """Leaves with the rows that may reach them, the best first, while worth `least`."""
        numbers = {leaf: number for number, leaf in enumerate(tree.leaves)}

        @cache
        def bound(node: Node) -> float:
            return max(map(bound, node.children)) if node.children else values[numbers[node]]

        order = itertools.count(1)
        queue = [(-bound(tree.root), 0, _Branch(tree.root, Path(tree.head), offer.rows))]
        while queue and -queue[0][0] >= least():
            node, path, rows = heapq.heappop(queue)[2]
            if node.test is None:
                yield numbers[node], rows
                continue
            sides = self._sides(offer, path, node.test, rows)
            for below in map(_Branch, node.children, (path.then(node.test), path), sides):
                if len(below.rows):
                    heapq.heappush(queue, (-bound(below.node), next(order), below))

    def _sides(self, offer: Offer, path: Path, test: Test, rows: Ints) -> tuple[Ints, Ints]:
        """The rows that may pass a node's test, and those that may fail it."""
        compiled = self._compiled(path, test) if len(rows) > _FEW_ROWS else None
        if compiled is None:
            return rows, rows
        try:
            some, every = offer.outcomes(*compiled, rows)
        except PrologError:
            # A test above may guard this one. If none does, trying in full raises it again.
            return rows, rows
        return rows[some], rows[~every]
