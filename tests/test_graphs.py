import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from relrl_logic import RelRLError, TGAgent
from relrl_logic.trees import graphs
from relrl_logic.worlds import BlocksWorld

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


@pytest.fixture(scope="module")
def trees(blocks_bias):
    return TGAgent(blocks_bias, min_samples=10).learn(BlocksWorld(3), episodes=40).trees()[0]


@needs_dot
def test_following_the_edges_meets_the_leaves_in_order(trees):
    (tree,) = trees
    source = graphs.tree_graph(trees, lambda leaf: str(tree.leaves.index(leaf))).source
    read = subprocess.run(["dot", "-Tjson0"], input=source, capture_output=True, text=True)
    graph = json.loads(read.stdout)
    edges = {(edge["tail"], edge.get("label", "").strip()): edge["head"] for edge in graph["edges"]}

    def leaves(node):
        if (node, "yes") not in edges:
            return [int(graph["objects"][node]["label"])]
        return leaves(edges[node, "yes"]) + leaves(edges[node, "no"])

    assert len(tree.leaves) > 2
    assert leaves(edges[0, ""]) == list(range(len(tree.leaves)))


@needs_dot
@pytest.mark.parametrize("text", ["<b>x</b>", '\\+ "é" \\N \\', 'a\\"b', "&lt; & {a|b}"])
def test_labels_stay_text(trees, text):
    svg = ElementTree.fromstring(graphs.svg_of(graphs.tree_graph(trees, lambda leaf: text)))
    shown = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert shown.count(text) == len(trees[0].leaves)


def test_a_missing_dot_is_named(trees, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert graphs.tree_graph(trees).source.startswith("digraph")
    with pytest.raises(RelRLError, match="install graphviz"):
        graphs.svg_of(graphs.tree_graph(trees))
