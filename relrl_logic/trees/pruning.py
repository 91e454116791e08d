"""C4.5's error-based pruning of classification trees, without subtree raising."""

from relrl_logic.trees.tree import Node, Tree


def pessimistic_errors(examples: float, errors: float, confidence: float) -> float:
    """The errors to expect of a leaf, at the upper end of a binomial confidence interval."""
    from scipy import special  # slow to import, and acting does not need it

    if examples <= errors:
        return examples
    return examples * float(special.betaincinv(errors + 1, examples - errors, 1 - confidence))


def prune(tree: Tree, confidence: float = 0.25) -> None:
    """Makes a leaf of each node that is expected to err no more than its subtree."""
    _pruned_errors(tree.root, confidence)
    tree.reshaped()


def _pruned_errors(node: Node, confidence: float) -> float:
    as_leaf = pessimistic_errors(node.support, round(node.spread * node.support), confidence)
    if node.children:
        as_subtree = sum(_pruned_errors(child, confidence) for child in node.children)
        if as_subtree < as_leaf:
            return as_subtree
        node.test, node.children = None, ()
    return as_leaf
