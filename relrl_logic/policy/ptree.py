"""The P-tree (Džeroski, De Raedt and Driessens, 2001): is an action the best in its state?

A Q tree has to tell distances apart, which grow with the world. Its choices need not.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.logic.language import Language
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.trees.forest import Forest, by_predicate
from relrl_logic.trees.induction import Entropy, Limits, induce
from relrl_logic.trees.tree import Node, tidy

MOST_EXAMPLES = 5000
MOST_OF_A_KIND = 50
"""A state gives so many of its best actions at most, and so many of the others."""

# Which action is best is often an exclusive or, of a test on the state and one on the action.
_LIMITS = Limits(min_leaf=1, significance=0.01, max_leaves=200, pairs=True)


class _Best(Entropy):
    """A leaf's value is Laplace's estimate that an action in it is the best."""

    def __init__(self, labels: Floats, weights: Floats) -> None:
        super().__init__(labels.tolist(), weights)
        self._labels, self._weights = labels, weights

    def leaf(self, members: Ints) -> Node:
        weights = self._weights[members]
        share = (self._labels[members] @ weights + 1) / (weights.sum() + 2)
        return Node(tidy(share), float(weights.sum()), super().leaf(members).spread)


def p_forest(
    language: Language, q: Forest, visits: Iterable[tuple[StoredState, Sequence[Atom]]]
) -> Forest | None:
    """Induces a tree for each of Q's heads from the latest visits, which come first.

    A state whose actions all tie says nothing. If they do in every state, there is no forest.
    """
    tables = {predicate: Table(language, tree.head) for predicate, tree in q.trees.items()}
    columns: dict[Table, list[tuple[float, int]]] = {table: [] for table in tables.values()}
    for (state, offer), count in Counter((s, tuple(actions)) for s, actions in visits).items():
        if sum(map(len, columns)) >= MOST_EXAMPLES:
            break
        values = q.scores(state, offer)
        is_best = values == values.max()
        for label in () if is_best.all() else (True, False):
            kind = np.flatnonzero(is_best == label)
            some = [offer[place] for place in kind[:: -(-len(kind) // MOST_OF_A_KIND)].tolist()]
            for table, places in by_predicate(some, tables):
                for place in places:
                    table.add(Example.of((state,), some[place]))
                    columns[table].append((float(label), count))
    if not any(columns.values()):
        return None
    return Forest(
        induce(table, np.arange(len(own)), _Best(*np.reshape(own, (-1, 2)).T), _LIMITS).tree
        for table, own in columns.items()
    )
