"""Trees as Graphviz pictures."""

from collections.abc import Iterable, Sequence

import graphviz

from relrl_logic.errors import RelRLError
from relrl_logic.logic.query import Path
from relrl_logic.logic.writing import write_head, write_tests
from relrl_logic.trees.drawing import LeafLabel, value_label
from relrl_logic.trees.tree import Tree

_FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "11"}
_HEAD = {"shape": "plaintext", "style": "", "fontsize": "13"}
_TEST = {"style": "filled", "fillcolor": "#f4f6f8", "color": "#6b7683"}
_LEAF = {"style": "rounded,filled", "fillcolor": "#dcecf7", "color": "#0072b2"}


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


def _graph(trees: Iterable[Tree], label: LeafLabel, rules: Sequence[str]) -> graphviz.Digraph:
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "nodesep": "0.25", "ranksep": "0.25"},
        node_attr={"shape": "box", "height": "0.3", "margin": "0.12,0.06", **_FONT},
        edge_attr={"color": "#6b7683", "arrowsize": "0.6", **_FONT, "fontsize": "10"},
    )

    def add(name: str, text: str, look: dict[str, str]) -> None:
        graph.node(name, graphviz.nohtml(_label(text)), **look)

    for number, rule in enumerate(rules):
        lines = _label(f"rule {number + 1}\n{rule}\n").replace("\\n", "\\l")
        graph.node(f"rule{number}", graphviz.nohtml(lines), fontname="Courier,monospace", **_LEAF)
        if number:
            graph.edge(f"rule{number - 1}", f"rule{number}", " otherwise ", style="dashed")
    for number, tree in enumerate(trees):
        nodes = list(tree.nodes())
        names = {node: f"tree{number}_{index}" for index, (node, _) in enumerate(nodes)}
        add(f"tree{number}", write_head(Path(tree.head)), _HEAD)
        if rules:
            graph.edge(f"rule{len(rules) - 1}", f"tree{number}", " otherwise ", style="dashed")
        graph.edge(f"tree{number}", names[tree.root])
        for node, path in nodes:
            if node.test is None:
                add(names[node], _stacked(label(node)).replace("  (", "\n("), _LEAF)
                continue
            test = write_tests(tree.theory, path, [node.test])[0]
            add(names[node], _stacked(test), _TEST)
            yes, no = node.children
            graph.edge(names[node], names[yes], " yes ")
            graph.edge(names[node], names[no], " no ", style="dashed")
    return graph


def to_dot(trees: Iterable[Tree], label: LeafLabel = value_label, rules: Sequence[str] = ()) -> str:
    return str(_graph(trees, label, rules).source)


def to_svg(trees: Iterable[Tree], label: LeafLabel = value_label, rules: Sequence[str] = ()) -> str:
    try:
        return str(_graph(trees, label, rules).pipe(format="svg", encoding="utf-8", quiet=True))
    except graphviz.ExecutableNotFound:
        raise RelRLError(
            "drawing a tree needs Graphviz's dot program: install it with "
            "`apt-get install graphviz` or `brew install graphviz`"
        ) from None
    except graphviz.CalledProcessError as error:
        raise RelRLError(f"Graphviz could not draw the tree: {error.stderr}") from None
