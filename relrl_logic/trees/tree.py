"""The logical decision tree that every learner grows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from relrl_logic import serial
from relrl_logic.arrays import Ints
from relrl_logic.logic.packs import Router
from relrl_logic.logic.query import Head, Path, Test, listed
from relrl_logic.logic.terms import Term
from relrl_logic.logic.theory import Example, Theory

MAX_DEPTH = 100
EXACT_DIGITS = 15
"""All that a float is sure to hold."""


def tidy(value: float, digits: int = 10) -> float:
    """Drops rounding noise, so that equal values tie and print briefly."""
    return float(f"{value:.{digits}g}") + 0.0


@dataclass(eq=False)
class Node:
    """A leaf, or with a `test` a node whose `children` are the yes and the no branch."""

    value: Any = 0.0
    support: float = 0
    """How many examples the value rests on."""
    spread: float = 0.0
    """The standard deviation of their targets; for classes, the share that is of another."""
    test: Test | None = None
    children: tuple["Node", ...] = ()
    data: Any = None
    """Belongs to the learner, and is not saved with the tree."""

    def split(self, test: Test, yes: "Node", no: "Node") -> None:
        self.test, self.children = test, (yes, no)

    def walk(self, path: Path) -> Iterator[tuple["Node", Path]]:
        """This node and all below it, yes-branches first, each with the yes-tests above it."""
        waiting = [(self, path)]
        while waiting:
            node, above = waiting.pop()
            yield node, above
            if node.test is not None:
                yes, no = node.children
                waiting += [(no, above), (yes, above.then(node.test))]


Listing = list[tuple[Term, int | float, float, Test | None]]
"""The value, support, spread and test of each node, yes-branches first."""


def listing(top: Node) -> Listing:
    own: Listing = [(top.value, top.support, top.spread, top.test)]
    return own + [entry for child in top.children for entry in listing(child)]


def from_listing(entries: Listing) -> Node:
    """New nodes, without their learner's `data`."""
    below: list[Node] = []
    for value, support, spread, test in reversed(entries):
        children = () if test is None else (below.pop(), below.pop())
        below.append(Node(value, support, spread, test, children))
    (top,) = below
    return top


class Tree:
    """Call `reshaped` after changing a node's test or children."""

    def __init__(self, theory: Theory, head: Head, root: Node | None = None) -> None:
        self.theory = theory
        self.head = head
        self.root = root or Node()
        self.reshaped()

    def reshaped(self) -> None:
        found = [(node, path) for node, path in self.nodes() if node.test is None]
        self.leaves = [node for node, _ in found]
        self.paths = [path for _, path in found]
        """The yes-tests above each leaf. Tried in this order, the first that holds decides."""
        self._router: Router | None = None

    def nodes(self) -> Iterator[tuple[Node, Path]]:
        return self.root.walk(Path(self.head))

    def compile(self) -> Router:
        if self._router is None:
            numbers = {leaf: number for number, leaf in enumerate(self.leaves)}

            def text(node: Node, path: Path) -> str:
                if node.test is None:
                    return str(numbers[node])
                tests = listed([*path.context(node.test.variables), node.test])
                yes, no = node.children
                return f"node({tests},{text(yes, path.then(node.test))},{text(no, path)})"

            self._router = Router(self.theory, self.head, text(self.root, Path(self.head)))
        return self._router

    def route(self, examples: Sequence[Example]) -> Ints:
        """The position in `leaves` of each example's leaf."""
        return self.compile().run(examples)


def _rebuilt(saved: tuple[Head, Listing]) -> Tree:
    tree = Tree(serial.theory(), saved[0], from_listing(saved[1]))
    tree.compile()  # A test that is malformed or unsafe is refused now, not at the first use.
    return tree


serial.stored_as(Tree, tuple[Head, Listing], lambda tree: (tree.head, listing(tree.root)), _rebuilt)
