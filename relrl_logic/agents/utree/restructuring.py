"""Moving a test to the top of a subtree, after Utgoff's Iterative Tree Induction.

Variables are numbered in the order in which a path binds them, so moving a test renumbers those
below it. `scope` is the number of variables in scope at the node. No function changes its input.
"""

from collections.abc import Callable, Iterator

from relrl_logic.logic.query import VARIABLE, Test, variable
from relrl_logic.trees.tree import Node


def branch(test: Test, yes: Node, no: Node) -> Node:
    return Node(test=test, children=(yes, no))


def shifted(test: Test, scope: int, by: int) -> Test:
    """A test for a scope that is larger `by` some variables, which it does not use."""
    if not by or not test.binds:
        return test
    return test.mapped(VARIABLE, lambda n: variable(n + by if n >= scope else n))


def _renumbered(node: Node, number: Callable[[int], int]) -> Node:
    if node.test is None:
        return Node()
    test = node.test.mapped(VARIABLE, lambda n: variable(number(n)))
    return branch(test, *(_renumbered(child, number) for child in node.children))


def uses(node: Node, variables: frozenset[int]) -> bool:
    """Whether a subtree asks about any of the variables, which must be in scope at its top."""
    return node.test is not None and (
        bool(node.test.variables & variables) or any(uses(c, variables) for c in node.children)
    )


def without_test(test: Test, yes: Node, scope: int) -> Node | None:
    """The yes-branch of a test, fit to take its place; None if it needs the test's variables."""
    count = len(test.binds)
    if uses(yes, frozenset(range(scope, scope + count))):
        return None
    return _renumbered(yes, lambda n: n - count if n >= scope else n) if count else yes


def liftable(node: Node, scope: int, extra: int = 0) -> Iterator[Test]:
    """The tests of a subtree whose variables would be in scope at its top, numbered for there."""
    if node.test is not None:
        if not node.test.variables.intersection(range(scope, scope + extra)):
            yield shifted(node.test, scope, -extra)
        yield from liftable(node.children[0], scope, extra + len(node.test.binds))
        yield from liftable(node.children[1], scope, extra)


def pull_up(node: Node, test: Test, scope: int) -> Node:
    """A subtree with `test` at its top, by the three cases of the paper's figure 3."""
    if node.test == test:
        return node
    if node.test is None or all(child.test is None for child in node.children):
        return branch(test, Node(), Node())  # (c): the test replaces the last distinction
    old, (yes, no) = node.test, node.children
    if yes.test is None:
        return pull_up(no, test, scope)  # (b): a leaf's instances join its sibling's subtree
    yes = pull_up(yes, shifted(test, scope, len(old.binds)), scope + len(old.binds))
    if no.test is None and (alone := without_test(old, yes, scope)) is not None:
        return alone  # (b), unless that would take variables out of scope
    return _transposed(old, yes, pull_up(no, test, scope), scope)  # (a)


def _transposed(old: Test, yes: Node, no: Node, scope: int) -> Node:
    """Swaps a test with the one that both of its children make."""
    assert no.test is not None
    first, second = len(old.binds), len(no.test.binds)

    def swapped(n: int) -> int:
        if n < scope or n >= scope + first + second:
            return n
        return n + second if n < scope + first else n - first

    both = _renumbered(yes.children[0], swapped) if first and second else yes.children[0]
    return branch(
        no.test,
        branch(shifted(old, scope, second), both, no.children[0]),
        branch(old, yes.children[1], no.children[1]),
    )
