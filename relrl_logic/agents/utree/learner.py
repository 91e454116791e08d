"""The store, the trees and their values, kept in step with one another.

- Control is epsilon-greedy. During the warm-up, a falling share of steps takes an action that is
  new in the observation, that has paid there, or that has changed facts which seldom change.
- Values come from value iteration over the leaves, of 2,000 sweeps at most. Lambda-returns along
  the stored episodes then correct them, because a leaf that hides state lets the model join the
  start of one path to the end of another.
- The tree is revised whenever the store has grown by a sixth. A clearly better test is pulled up, a
  test that is no longer significant is pruned, and then leaves are expanded.
- Single tests are tried first. Only if none is utile are chains of tests tried, and crossings such
  as an exclusive or.
- A test is utile if it separates the targets of some action, by a Kolmogorov-Smirnov test or by a
  G-test on their share of high targets. The evidence is corrected for the number of candidates, and
  must hold again on a sample that is thinned for autocorrelation.
- If the same actions in the same leaves come to pay very differently, all that came before the
  change is forgotten.
"""

from array import array
from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.utree.curiosity import Curiosity
from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.drift import change_point
from relrl_logic.agents.utree.instances import Instances
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.paper import PaperRevision, PaperSplitTest
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.agents.utree.restructuring import branch
from relrl_logic.agents.utree.revision import Revision
from relrl_logic.agents.utree.settings import Settings, sample_size
from relrl_logic.agents.utree.significance import Place, SplitTest
from relrl_logic.agents.utree.values import Values, solve
from relrl_logic.arrays import Ints
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom
from relrl_logic.trees.tree import Node

_MOST_ROUNDS = 2


class Learner:
    """Revising and forgetting make a new learner, so that Ctrl-C leaves this one whole."""

    def __init__(
        self, language: Language, settings: Settings, gamma: float, outcomes: Outcomes, q: QTrees
    ) -> None:
        self._language, self._settings, self._gamma = language, settings, gamma
        self.outcomes, self.store, self.q = outcomes, outcomes.store, q
        self.curiosity = Curiosity(self.store)
        self._leaves = array("q")
        """The leaf of each row of the store, as far as they have been routed."""

    def q_values(self, decision: int, actions: Sequence[Atom]) -> list[float]:
        self._route_new_rows()
        return self.q.q_values([self._leaves[r] for r in self.store.rows_of(decision)], actions)

    def _route_new_rows(self) -> None:
        rows = range(len(self._leaves), self.store.row_count)
        if rows:
            examples = [self.outcomes.example(row, self.q.registers) for row in rows]
            self._leaves.extend(self.q.route(examples, [self.store.subject(row) for row in rows]))

    def leaf_of_row(self) -> Ints:
        self._route_new_rows()
        return np.array(self._leaves, np.intp)

    def values(self) -> Values:
        data, settings = self.outcomes.catch_up(), self._settings
        return solve(data, self.leaf_of_row(), self._gamma, settings.trace, settings.optimism)

    def assign(self, values: Values) -> None:
        with uninterrupted:
            self.q.assign(values, self.store.columns)

    def revised(self, first_new: int, random: np.random.Generator) -> tuple["Learner", Values]:
        """Restructures and expands the trees. New leaves change the utilities, so it repeats."""
        learner, values = self, self.values()
        for _ in range(1 if self._settings.paper else _MOST_ROUNDS):
            roots = learner._revised_roots(values, first_new, random)
            trees = learner.q.trees
            if all(map(_same, roots, (tree.root for tree in trees))):
                break
            learner = self._with(self.outcomes, roots)
            values = learner.values()
            first_new = len(self.store)
        return learner, values

    def since(self, first: int) -> "Learner":
        """The same trees, without values, and the instances from the `first` on."""
        outcomes = Outcomes(self.outcomes.recall, self.store.since(first, self._language.theory))
        return self._with(outcomes, [tree.root for tree in self.q.trees])

    def change_point(self, random: np.random.Generator) -> int:
        return change_point(self.outcomes.data, self.leaf_of_row(), random)

    def _with(self, outcomes: Outcomes, roots: Sequence[Node]) -> "Learner":
        q = self.q.regrown(map(_bare, roots))
        learner = Learner(self._language, self._settings, self._gamma, outcomes, q)
        if outcomes is self.outcomes:
            learner.curiosity = self.curiosity
        tree_numbers = tree_of_row(outcomes)
        leaves = np.zeros(len(tree_numbers), np.int64)
        for number, tree in enumerate(q.trees):
            rows = np.flatnonzero(tree_numbers == number)
            leaves[rows] = q.firsts[number] + outcomes.route(tree.root, Path(tree.head), rows)
        learner._leaves.frombytes(leaves.tobytes())
        return learner

    def _revised_roots(
        self, values: Values, first_new: int, random: np.random.Generator
    ) -> list[Node]:
        split_test = self.split_test(values, random)
        tree_numbers = tree_of_row(self.outcomes)[split_test.rows]
        roots = []
        for number, tree in enumerate(self.q.trees):
            members = split_test.sample(np.flatnonzero(tree_numbers == number))
            size = sample_size(self._settings.alpha, self._settings.k)
            sampler = Distinctions(
                self._language, self.outcomes, split_test.rows[members], size, random
            )
            kind = PaperRevision if self._settings.paper else Revision
            revision = kind(split_test, sampler, first_new)
            place = Place(Path(tree.head), members)
            roots.append(self._revised_tree(tree.root, place, split_test, revision))
        return roots

    def _revised_tree(
        self, node: Node, place: Place, split_test: SplitTest, revision: Revision | PaperRevision
    ) -> Node:
        """The bias's `root` test stays on top, from the first instance for which it holds."""
        if (root := self._language.root(place.path.head)) is not None:
            holds = split_test.holds(place, root)
            if node.test == root or holds.any():
                yes, no = node.children if node.test == root else (Node(), node)
                return branch(
                    root,
                    revision.visit(yes, place.side(root, holds, True), (), 1, False),
                    revision.visit(no, place.side(root, holds, False), (), 1, False),
                )
        return revision.visit(node, place, (), 0, False)

    def split_test(self, values: Values, random: np.random.Generator) -> SplitTest:
        kind = PaperSplitTest if self._settings.paper else SplitTest
        return kind(self._settings, self.outcomes, values, random)


def tree_of_row(outcomes: Outcomes) -> Ints:
    store: Instances = outcomes.store
    tree_numbers = np.array(
        [store.history_language.tree_of(subject) for subject in store.subjects], np.intp
    )
    return tree_numbers[outcomes.data.row_subject]


def _bare(node: Node) -> Node:
    """A copy of the tests alone."""
    return Node(test=node.test, children=tuple(map(_bare, node.children)))


def _same(first: Node, second: Node) -> bool:
    return first.test == second.test and all(map(_same, first.children, second.children))
