"""Trees and decision lists in the one form that is drawn, and as text for the terminal."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import show
from relrl_logic.logic.writing import write_head
from relrl_logic.trees.clauses import counted, node_text
from relrl_logic.trees.tree import Node, Tree

LeafLabel = Callable[[Node], str]

LAST_RESORT = "otherwise, the first action on offer"


class Branch(NamedTuple):
    """A test with its yes and no `children`, or a leaf. It reads as the leaves' clauses do."""

    text: str
    path: Path
    children: tuple["Branch", ...] = ()


class Outline(NamedTuple):
    head: str
    root: Branch


def brief(value: float) -> str:
    """Four digits, or more so that 1000000 and 1000001 do not look the same."""
    return f"{value:.4g}" if abs(value) < 100 else f"{round(value, 2):.15g}"


def value_label(leaf: Node) -> str:
    value = brief(leaf.value) if isinstance(leaf.value, float) else show(leaf.value)
    return f"{value}  ({counted(leaf.support, 'example')})"


def outline(tree: Tree, label: LeafLabel = value_label) -> Outline:
    def branch(node: Node, path: Path) -> Branch:
        if node.test is None:
            return Branch(label(node), path)
        yes, no = node.children
        children = branch(yes, path.then(node.test)), branch(no, path)
        return Branch(node_text(tree.theory, path, node.test), path, children)

    top = Path(tree.head)
    return Outline(write_head(top), branch(tree.root, top))


def draw(trees: Iterable[Tree], label: LeafLabel = value_label) -> str:
    outlines = [outline(tree, label) for tree in trees]
    return "\n".join(x for head, root in outlines for x in (head, *_lines(root, "└── ", "    ")))


def _lines(branch: Branch, first: str, indent: str) -> Iterator[str]:
    if not branch.children:
        yield first + branch.text
        return
    yield f"{first}{branch.text} ?"
    yes, no = branch.children
    yield from _lines(yes, f"{indent}├── yes: ", f"{indent}│   ")
    yield from _lines(no, f"{indent}└── no: ", f"{indent}    ")


def numbered(rules: Sequence[str]) -> list[str]:
    """The entries of a decision list: its clauses under their numbers, and the last resort."""
    width = len(f"{len(rules)}. ")
    entries = [
        f"{number}. ".rjust(width) + textwrap.indent(rule, " " * width)[width:]
        for number, rule in enumerate(rules, 1)
    ]
    return [*entries, LAST_RESORT]
