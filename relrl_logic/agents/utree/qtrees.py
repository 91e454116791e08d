"""The trees with their values: one for all ground actions, and one for each lifted action."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from relrl_logic.agents.utree.history import LIFTED, HistoryLanguage, Window
from relrl_logic.agents.utree.memory import Memory, Recall, Register
from relrl_logic.agents.utree.values import Values
from relrl_logic.logic.terms import Atom, atom_text
from relrl_logic.logic.theory import Example
from relrl_logic.trees.tree import EXACT_DIGITS, Node, Tree, tidy


class QTrees:
    """A leaf's value lists (action, Q) for what was tried in it, best first.

    In the tree of a lifted action, the one entry is under LIFTED.
    """

    def __init__(
        self,
        history_language: HistoryLanguage,
        recall: Recall,
        trees: Iterable[Tree],
        untried: float | None,
    ) -> None:
        self.history_language, self._untried = history_language, untried
        self.trees, self.recall = list(trees), recall
        self.tests = [node.test for tree in self.trees for node, _ in tree.nodes() if node.test]
        self.leaves = [leaf for tree in self.trees for leaf in tree.leaves]
        self.firsts = [self.leaves.index(tree.leaves[0]) for tree in self.trees]
        """The position in `leaves` of each tree's first leaf."""
        self._index()

    @cached_property
    def registers(self) -> tuple[Register, ...]:
        """Those that the trees read."""
        return self.recall.registers(self.tests)

    def regrown(self, roots: Iterable[Node]) -> "QTrees":
        """Other trees for the same actions, which have no values yet."""
        pairs = zip(self.trees, roots, strict=True)
        trees = [Tree(tree.theory, tree.head, root) for tree, root in pairs]
        for tree in trees:
            for leaf in tree.leaves:
                leaf.value = ()
        return QTrees(self.history_language, self.recall, trees, self._untried)

    def _index(self) -> None:
        self._tables = [{atom_text(a): q for a, q in leaf.value} for leaf in self.leaves]
        values = [q for table in self._tables for q in table.values()]
        self.untried: float = min(values, default=0.0) if self._untried is None else self._untried
        """The Q of an action in a leaf where it was never taken."""
        self.has_distinct_values = len(set(values)) > 1
        self.has_distinctions = sum(map(bool, self._tables)) > len(self.trees)

    def assign(self, values: Values, actions: Sequence[Atom]) -> None:
        entries: list[list[tuple[Atom, float]]] = [[] for _ in self.leaves]
        counts = [0] * len(self.leaves)
        model = values.model
        cells = (model.leaves, model.columns, model.counts, values.q)
        for leaf, column, count, q in zip(*(each.tolist() for each in cells), strict=True):
            entries[leaf].append((actions[column], tidy(q, EXACT_DIGITS)))
            counts[leaf] += count
        for node, tried, count in zip(self.leaves, entries, counts, strict=True):
            node.value = tuple(sorted(tried, key=lambda entry: (-entry[1], atom_text(entry[0]))))
            node.support = count
        self._index()

    def route(self, examples: Sequence[Example], subjects: Sequence[Atom]) -> list[int]:
        """The position in `leaves` of each example's leaf."""
        groups: dict[int, list[int]] = {}
        for place, subject in enumerate(subjects):
            groups.setdefault(self.history_language.tree_of(subject), []).append(place)
        found = [0] * len(examples)
        for number, places in groups.items():
            leaves = self.trees[number].route([examples[place] for place in places])
            for place, leaf in zip(places, leaves.tolist(), strict=True):
                found[place] = self.firsts[number] + leaf
        return found

    def leaves_of(self, window: Window, memory: Memory, actions: Sequence[Atom]) -> list[int]:
        subjects = self.history_language.subjects(actions)
        texts = list(map(atom_text, subjects))
        distinct = dict(zip(texts, subjects, strict=True))
        examples = [self.recall.example(window, memory, subject) for subject in distinct.values()]
        found = dict(zip(distinct, self.route(examples, list(distinct.values())), strict=True))
        return [found[text] for text in texts]

    def q_values(self, leaves: Sequence[int], actions: Sequence[Atom]) -> list[float]:
        lifted = self.history_language.lifted
        keys = [LIFTED if (a[0], len(a) - 1) in lifted else a for a in actions]
        return [
            self._tables[leaf].get(atom_text(key), self.untried)
            for leaf, key in zip(leaves, keys, strict=True)
        ]
