"""How much of an agent's experience counts as independent evidence."""

import numpy as np

from relrl_logic.agents.utree.autocorrelation import SHORTEST_SERIES, effective_sample_size
from relrl_logic.agents.utree.learner import Learner, tree_of_row
from relrl_logic.logic.query import Path
from relrl_logic.trees.clauses import node_text

_LATEST = 2000
_MOST_TESTS = 8


def effective_shares(learner: Learner, randomisations: int, seed: int) -> dict[str, float]:
    """Goes down the trees level by level. Each test is measured on the instances that reach it."""
    shares: dict[str, float] = {}
    if not len(learner.store):
        return shares
    targets, outcomes = learner.values().targets[-_LATEST:], learner.outcomes
    rows = outcomes.data.rows[-_LATEST:]
    tree_numbers = tree_of_row(outcomes)[rows]
    waiting = [
        (tree, tree.root, Path(tree.head), np.flatnonzero(tree_numbers == number))
        for number, tree in enumerate(learner.q.trees)
    ]
    for tree, node, path, members in waiting:
        if node.test is None or len(members) < SHORTEST_SERIES or len(shares) == _MOST_TESTS:
            continue
        holds = outcomes.holds(path, node.test, rows[members])
        text = node_text(tree.theory, path, node.test)
        if holds.any() and not holds.all() and text not in shares:
            size = effective_sample_size(
                targets[members], holds, randomisations=randomisations, seed=seed
            )
            shares[text] = size / len(members)
        waiting.append((tree, node.children[0], path.then(node.test), members[holds]))
        waiting.append((tree, node.children[1], path, members[~holds]))
    return shares
