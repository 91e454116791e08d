"""Learning a classification or regression tree from a data set."""

import math
from dataclasses import dataclass

import numpy as np

from relrl_logic import checks
from relrl_logic.ace.data_set import DataSet, read_data_set
from relrl_logic.ace.settings import Settings, ignored, read_settings
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic.query import Head
from relrl_logic.logic.terms import Term, show
from relrl_logic.logic.writing import named
from relrl_logic.trees.clauses import comment, counted, leaf_clause
from relrl_logic.trees.drawing import draw
from relrl_logic.trees.induction import Entropy, Limits, Variance, induce
from relrl_logic.trees.pruning import prune
from relrl_logic.trees.tree import Node, Tree


@dataclass(frozen=True)
class Fit:
    """A tree and how well it fits its training examples. As text it is a Prolog program."""

    mode: str
    """Either classify or regression."""
    examples: int
    correct: int | None
    """None for regression."""
    rmse: float | None
    """The root of the mean squared error; None for classification."""
    tests: int
    """The tree's inner nodes. A node may hold several `literals`."""
    literals: int
    ignored: list[str]
    clauses: str
    drawing: str

    @property
    def accuracy(self) -> float | None:
        return None if self.correct is None else self.correct / self.examples

    def __str__(self) -> str:
        lines = [
            f"Training RMSE: {self.rmse:.4g} on {counted(self.examples, 'example')}"
            if self.accuracy is None
            else f"Training accuracy: {self.correct}/{self.examples} ({self.accuracy:.1%})",
            f"Size: {counted(self.tests, 'test')}, {counted(self.literals, 'literal')}",
        ]
        if self.ignored:
            lines.append(f"Ignored settings: {', '.join(self.ignored)}")
        return "\n\n".join([self.clauses, comment("\n".join(lines))])


def fit(settings: StrPath, *, pairs: bool = True) -> Fit:
    """Learns from NAME.s, NAME.kb and, if it exists, NAME.bg.

    With `pairs`, a node where no single test helps tries conjunctions of two.

    Gain ratio ranks only the tests of at least average gain, as in C4.5. Pruning uses the exact
    binomial bound, and raises no subtrees. Pairs are tried cheapest first, up to about 2,000, and a
    regression's F-test is corrected for the number tried.
    """
    checks.flag("pairs", pairs)
    data = read_data_set(settings)
    chosen = read_settings(data.settings, data.targets)
    classifying = chosen.tilde_mode == "classify"
    if not classifying:
        _check_numbers(settings, data.targets)
    tree = (_classification_tree if classifying else _regression_tree)(data, chosen, pairs)
    # The finished tree is run afresh, so the score is that of the clauses that are printed.
    predictions = [tree.leaves[leaf].value for leaf in tree.route(data.table.examples)]
    outcomes = list(zip(predictions, data.targets, strict=True))
    # A root that every example passes decides nothing.
    tests = [node.test for node, _ in tree.nodes() if node.test and node.children[1].support]
    return Fit(
        mode=chosen.tilde_mode,
        examples=len(outcomes),
        correct=sum(guess == truth for guess, truth in outcomes) if classifying else None,
        rmse=None if classifying else float(np.sqrt(np.mean(np.diff(outcomes) ** 2))),
        tests=len(tests),
        literals=sum(len(test.literals) for test in tests),
        ignored=ignored(data.settings, chosen, data.form),
        clauses="\n".join(_clause(tree, leaf, data.roles, classifying) for leaf in tree.leaves),
        drawing=draw([tree]),
    )


def _check_numbers(settings: StrPath, targets: list[Term]) -> None:
    for target in targets:
        if not (isinstance(target, int | float) and math.isfinite(target)):
            raise RelRLError(
                f"{settings}: regression needs numbers, but a target is {show(target)}"
            )


def _classification_tree(data: DataSet, settings: Settings, pairs: bool) -> Tree:
    """Grows while any test has gain, and leaves it to pruning to judge."""
    limits = Limits(
        min_leaf=settings.minimal_cases,
        significance=1.0,
        max_leaves=len(data.targets),
        gain_ratio=settings.heuristic == "gainratio",
        pairs=pairs,
    )
    tree = induce(data.table, np.arange(len(data.targets)), Entropy(data.targets), limits).tree
    if settings.pruning == "c45":
        prune(tree, settings.confidence_level)
    return tree


def _regression_tree(data: DataSet, settings: Settings, pairs: bool) -> Tree:
    limits = Limits(settings.minimal_cases, settings.ftest, len(data.targets), pairs=pairs)
    criterion = Variance(np.array(data.targets, np.float64))
    return induce(data.table, np.arange(len(data.targets)), criterion, limits).tree


def _clause(tree: Tree, leaf: Node, roles: list[str], classifying: bool) -> str:
    def clause_head(head: Head, value: Term) -> Term:
        keys = iter(head.term[1:])  # type: ignore[index]
        others = {"value": value, "other": named("_")}
        return (head.name, *[next(keys) if role == "key" else others[role] for role in roles])

    right = round(leaf.support * (1 - leaf.spread))
    quality = f"{right:,} right" if classifying else f"standard deviation {leaf.spread:.4g}"
    clause = leaf_clause(tree, leaf, clause_head).text
    return f"% {counted(leaf.support, 'example')}, {quality}\n{clause}"
