"""Trees and decision lists as Graphviz pictures."""

import itertools
from collections.abc import Iterable, Sequence

import graphviz

from relrl_logic.errors import RelRLError
from relrl_logic.trees.drawing import Branch, LeafLabel, numbered, outline, value_label
from relrl_logic.trees.tree import Tree

_FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "11"}
_HEAD = {"shape": "plaintext", "style": "", "fontsize": "13"}
_TEST = {"style": "filled", "fillcolor": "#f4f6f8", "color": "#6b7683"}
_LEAF = {"style": "rounded,filled", "fillcolor": "#dcecf7", "color": "#0072b2"}
_COLUMN_INCHES = 0.6 * 11 / 72


def _label(text: str) -> str:
    """Graphviz would read backslashes, angle brackets and entities as markup."""
    return str(graphviz.escape(text.replace("&", "&amp;"))).replace("\n", "\\n")


def _stacked(text: str) -> str:
    """Breaks the line at each comma outside brackets, so that the tree stays narrow."""
    stacked, depth = "", 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        stacked += "\n" if character == " " and not depth and stacked[-1:] == "," else character
    return stacked


def _blank() -> graphviz.Digraph:
    return graphviz.Digraph(
        graph_attr={"ordering": "out", "nodesep": "0.25", "ranksep": "0.25"},
        node_attr={"shape": "box", "height": "0.3", "margin": "0.12,0.06", **_FONT},
        edge_attr={"color": "#6b7683", "arrowsize": "0.6", **_FONT, "fontsize": "10"},
    )


def tree_graph(trees: Iterable[Tree], label: LeafLabel = value_label) -> graphviz.Digraph:
    graph, numbers = _blank(), itertools.count()

    def add(text: str, look: dict[str, str]) -> str:
        name = f"node{next(numbers)}"
        graph.node(name, graphviz.nohtml(_label(text)), **look)
        return name

    def add_branch(branch: Branch) -> str:
        if not branch.children:
            return add(_stacked(branch.text).replace("  (", "\n("), _LEAF)
        name = add(_stacked(branch.text), _TEST)
        yes, no = branch.children
        graph.edge(name, add_branch(yes), " yes ")
        graph.edge(name, add_branch(no), " no ", style="dashed")
        return name

    for tree in trees:
        head, root = outline(tree, label)
        graph.edge(add(head, _HEAD), add_branch(root))
    return graph


def list_graph(rules: Sequence[str]) -> graphviz.Digraph:
    graph, entries = _blank(), numbered(rules)
    columns = max(len(line) for entry in entries for line in entry.splitlines())
    look = {"fontname": "Courier,monospace", "width": f"{columns * _COLUMN_INCHES + 0.4:.2f}"}
    for number, entry in enumerate(entries):
        text = "".join(f"{_label(line)}\\l" for line in entry.splitlines())
        graph.node(f"rule{number}", graphviz.nohtml(text), **look, **_LEAF)
        if number:
            graph.edge(f"rule{number - 1}", f"rule{number}", style="dashed")
    return graph


def svg_of(graph: graphviz.Digraph) -> str:
    try:
        return str(graph.pipe(format="svg", encoding="utf-8", quiet=True))
    except graphviz.ExecutableNotFound:
        raise RelRLError(
            "drawing needs Graphviz's dot program: install it with "
            "`apt-get install graphviz` or `brew install graphviz`"
        ) from None
    except graphviz.CalledProcessError as error:
        raise RelRLError(f"Graphviz could not draw it: {error.stderr}") from None
