"""Trees as text for the terminal."""

from collections.abc import Callable, Iterable, Iterator

from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import show
from relrl_logic.logic.writing import write_head, write_tests
from relrl_logic.trees.clauses import counted
from relrl_logic.trees.tree import Node, Tree

LeafLabel = Callable[[Node], str]


def brief(value: float) -> str:
    """Four digits, or more so that 1000000 and 1000001 do not look the same."""
    return f"{value:.4g}" if abs(value) < 100 else f"{round(value, 2):.15g}"


def value_label(leaf: Node) -> str:
    value = brief(leaf.value) if isinstance(leaf.value, float) else show(leaf.value)
    return f"{value}  ({counted(leaf.support, 'example')})"


def draw(trees: Iterable[Tree], label: LeafLabel = value_label) -> str:
    lines = []
    for tree in trees:
        top = Path(tree.head)
        lines += [write_head(top), *_lines(tree, tree.root, top, label, "└── ", "    ")]
    return "\n".join(lines)


def _lines(
    tree: Tree, node: Node, path: Path, label: LeafLabel, first: str, indent: str
) -> Iterator[str]:
    if node.test is None:
        yield first + label(node)
        return
    yield f"{first}{write_tests(tree.theory, path, [node.test])[0]} ?"
    yes, no = node.children
    yield from _lines(tree, yes, path.then(node.test), label, f"{indent}├── yes: ", f"{indent}│   ")
    yield from _lines(tree, no, path, label, f"{indent}└── no: ", f"{indent}    ")
