"""Trees to use without an agent. An example is a state and an atom that `action/1` declares.

Targets keep 15 significant digits, and must lie within ±1e100.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Language
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, State, atom_text, plain
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.trees.clauses import ProgramText, calling, tree_clauses
from relrl_logic.trees.drawing import draw
from relrl_logic.trees.forest import Forest, action_heads, by_predicate
from relrl_logic.trees.induction import Criterion, Entropy, Limits, Variance, induce
from relrl_logic.trees.tg import OnlineForest, TGLimits
from relrl_logic.trees.tree import Node, Tree


class _Estimator:
    def __init__(self, bias: Bias) -> None:
        self._theory = Theory(bias)
        self._language = Language(self._theory)
        self._heads = action_heads(bias)
        self.forest = Forest.blank(self._theory, self._heads)

    def predict_one(self, state: State, action: Atom) -> Any:
        return self.predict([(state, action)])[0]

    def predict(self, examples: Sequence[tuple[State, Atom]]) -> list[Any]:
        frames = [(self._theory.store(state),) for state, _ in examples]
        return [leaf.value for leaf in self.forest.leaves(frames, [atom for _, atom in examples])]

    def to_prolog(self) -> str:
        trees = self.forest.trees.values()
        header = f"A {type(self).__name__} of relrl-logic. Assert a state's facts, then ask."
        program = ProgramText(self._theory, header, [path for t in trees for path in t.paths])
        clauses = tree_clauses(trees, calling("prediction"))
        program.add("prediction(+Action, -Value)", "The first clause that holds answers.", clauses)
        return str(program)

    def draw(self) -> str:
        return draw(self.forest.trees.values())


class TGTree(_Estimator):
    """The incremental regression tree. A leaf splits once an F-test on its sums is significant."""

    forest: OnlineForest

    def __init__(self, bias: Bias, *, min_samples: int = 50, significance: float = 0.001) -> None:
        super().__init__(bias)
        limits = TGLimits(
            checks.whole("min_samples", min_samples, 3),
            checks.number("significance", significance, 0, 1, ends="(]"),
        )
        self.forest = OnlineForest.start(self._language, self._heads, limits)

    def learn_one(self, state: State, action: Atom, target: float, weight: float = 1.0) -> Self:
        targets = np.array([checks.quantity("the target", target)])
        weights = np.array(
            [checks.number("the weight", weight, 0, checks.LARGEST_QUANTITY, ends="(]")]
        )
        self.forest.learn([(self._theory.store(state),)], [action], targets, weights)
        return self


class _BatchTree(_Estimator):
    def __init__(
        self, bias: Bias, *, min_leaf: int = 2, significance: float = 0.05, max_leaves: int = 1000
    ) -> None:
        super().__init__(bias)
        self._limits = Limits(
            checks.whole("min_leaf", min_leaf, 1),
            checks.number("significance", significance, 0, 1, ends="(]"),
            checks.whole("max_leaves", max_leaves, 2),
        )

    def _criterion(self, targets: Sequence[Any]) -> Criterion:
        raise NotImplementedError

    def fit(self, examples: Sequence[tuple[State, Atom]], targets: Sequence[Any]) -> Self:
        if len(examples) != len(targets) or len(examples) == 0:
            raise RelRLError(
                f"fit needs one target for each of one or more examples, "
                f"not {len(targets)} for {len(examples)}"
            )
        overall = self._criterion(targets).leaf(np.arange(len(targets))).value
        trees = {head.predicate: Tree(self._theory, head, Node(overall)) for head in self._heads}
        for blank, positions in by_predicate([atom for _, atom in examples], trees):
            table = Table(self._language, blank.head)
            for position in positions:
                state, atom = examples[position]
                table.add(Example.of((self._theory.store(state),), atom))
            criterion = self._criterion([targets[position] for position in positions])
            grown = induce(table, np.arange(len(table)), criterion, self._limits)
            trees[blank.head.predicate] = grown.tree
        self.forest = Forest(trees.values())
        return self


class RegressionTree(_BatchTree):
    """Splits to reduce the squared error, while an F-test finds the split significant."""

    def _criterion(self, targets: Sequence[Any]) -> Criterion:
        return Variance(np.array([checks.quantity("a target", t) for t in targets]), exact=True)


class ClassificationTree(_BatchTree):
    """Splits for information gain, while a G-test finds it significant. Labels are terms."""

    def _criterion(self, targets: Sequence[Any]) -> Criterion:
        for label in targets:
            atom_text(("label", label))
        return Entropy([plain(label) for label in targets])
