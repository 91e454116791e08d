"""The state graph over the unpruned actions only, with a table of whole steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from relrl_logic.agents.lookahead.values import ActionSet, Estimates
from relrl_logic.data.experience import Experience
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.language import Language
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.serial import Items, Kept, Stateful
from relrl_logic.settings import Settings
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.induction import Limits, Variance, induce
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.forests import fit_forest, routed, shifted

_MOST_FITTED = 5000
_LIMITS = Limits(min_leaf=1, significance=0.1, max_leaves=48)


class Replay(Stateful):
    experience: Kept[Experience]
    _firsts: Kept[Items[tuple[int, int], Transition]]
    """The step by which each pair first led to each abstract state."""

    def __init__(
        self, language: Language, action_set: Callable[[StoredState, Sequence[Atom]], ActionSet]
    ) -> None:
        bias, self._action_set = language.theory.bias, action_set
        self.experience = Experience(language, action_heads(bias))
        self._tables = {h.predicate: Table(language, h) for h in action_heads(bias, (0, 1))}
        self._rows: dict[Table, list[tuple[int, int]]] = {t: [] for t in self._tables.values()}
        self._firsts = {}

    def record(self, step: Transition) -> None:
        unpruned = self._action_set(step.state, step.actions).unpruned
        if step.action not in unpruned:
            if step.state.facts == step.next_state.facts and not step.terminated:
                return
            unpruned = [*unpruned, step.action]
        onward: Sequence[Atom] = []
        if not step.terminated:
            onward = self._action_set(step.next_state, step.next_actions).unpruned
        self.experience.record(step._replace(actions=unpruned, next_actions=onward))
        pair = self.experience.locate(step.state, unpruned).pairs[unpruned.index(step.action)]
        edge = pair, self.experience.locate(step.next_state, onward).state
        if edge not in self._firsts:
            self._firsts[edge] = step
            self._add_row(edge, step)

    def _add_row(self, edge: tuple[int, int], step: Transition) -> None:
        table = self._tables[predicate_of(step.action)]
        table.add(Example.of((step.state, step.next_state), step.action))
        self._rows[table].append(edge)

    def _restored(self) -> None:
        for edge, step in self._firsts.items():
            self._add_row(edge, step)

    def estimates(self, q: Forest, settings: Settings) -> Estimates:
        """Both kinds of Q tree, for the graph's values when `q` judges what is untried."""
        graph = self.experience.graph
        dynamics = Dynamics(graph, settings)
        guesses = routed(self.experience, q).per_pair(lambda leaf: leaf.value - leaf.spread)
        guesses -= dynamics.baseline
        relative = dynamics.solve(guesses, np.full(len(graph.states), min(guesses.min(), 0)))
        values = np.append(relative + dynamics.baseline, 0)
        trees = []
        for table, edges in self._rows.items():
            rows = np.arange(len(edges))[:: -(-len(edges) // _MOST_FITTED) or 1]
            targets = [
                graph.outcomes[pair][target].reward + settings.gamma * values[target]
                for pair, target in (edges[row] for row in rows)
            ]
            trees.append(induce(table, rows, Variance(np.array(targets)), _LIMITS).tree)
        # Among so few pairs no split looks significant, and each can have a leaf of its own.
        few = len(dynamics.tried) <= _LIMITS.max_leaves
        limits = replace(_LIMITS, significance=1) if few else _LIMITS
        direct = fit_forest(self.experience, dynamics.tried, dynamics.targets(relative), limits)
        direct = shifted(direct, dynamics.baseline)
        for tree in (*trees, *direct.trees.values()):
            # A leaf with few examples is less sure than their agreement makes it look.
            overall = tree.root.spread
            for leaf in tree.leaves:
                leaf.spread = float(np.hypot(leaf.spread, overall / np.sqrt(leaf.support + 1)))
        return Estimates(direct, Forest(trees))
