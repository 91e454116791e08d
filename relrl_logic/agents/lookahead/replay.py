"""FittedAgent's graph of experience, over the live actions only, with a table of whole steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relrl_logic.agents.lookahead.values import Estimates, Menu
from relrl_logic.data.experience import END, Experience
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.language import Language
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.induction import Limits, Variance, induce
from relrl_logic.values.fitted_q import Graph, fit_forest, routed

_MOST_FITTED = 5000
_LIMITS = Limits(min_leaf=1, significance=0.1, max_leaves=48)


class Replay:
    def __init__(
        self, language: Language, survey: Callable[[StoredState, Sequence[Atom]], Menu]
    ) -> None:
        bias, self._survey = language.theory.bias, survey
        self.experience = Experience(language, action_heads(bias))
        self._tables = {h.predicate: Table(language, h) for h in action_heads(bias, (0, 1))}
        self._rows: dict[Table, list[tuple[int, int]]] = {t: [] for t in self._tables.values()}
        self._firsts: dict[tuple[int, int], int] = {}
        """Where in the log each pair first led to each situation."""

    def record(self, step: Transition, position: int) -> None:
        live = self._survey(step.state, step.actions).live
        if step.action not in live:
            if step.state.facts == step.next_state.facts and not step.terminated:
                return
            live = [*live, step.action]
        pair = self.experience.locate(step.state, live).pairs[live.index(step.action)]
        target = END
        if not step.terminated:
            onward = self._survey(step.next_state, step.next_actions)
            target = self.experience.locate(onward.state, onward.live).situation
        self.experience.record(pair, step.reward, target)
        if (pair, target) not in self._firsts:
            self._add(pair, target, step, position)

    def _add(self, pair: int, target: int, step: Transition, position: int) -> None:
        table = self._tables[predicate_of(step.action)]
        table.add(Example.of((step.state, step.next_state), step.action))
        self._rows[table].append((pair, target))
        self._firsts[pair, target] = position

    def estimates(self, q: Forest, gamma: float) -> Estimates:
        """Both kinds of Q tree, for the graph's values when `q` judges what is untried."""
        graph, fit = Graph(self.experience, gamma), routed(self.experience, q)
        guesses = fit.per_pair([leaf.value - leaf.spread for leaf in fit.leaves])
        sure = np.ones(len(graph.tried))
        start = np.full(len(graph.starts), min(guesses.min(), 0))
        values = np.append(graph.solve(guesses, 0 * sure, sure, start), 0)
        trees = []
        for table, edges in self._rows.items():
            rows = np.arange(len(edges))[:: -(-len(edges) // _MOST_FITTED) or 1]
            targets = [
                self.experience.outcomes[pair][target].reward + gamma * values[target]
                for pair, target in (edges[row] for row in rows)
            ]
            trees.append(induce(table, rows, Variance(np.array(targets)), _LIMITS).tree)
        # Among so few pairs no split looks significant, and each can have a leaf of its own.
        limits = _LIMITS if len(sure) > _LIMITS.max_leaves else replace(_LIMITS, significance=1)
        direct = fit_forest(self.experience, graph.tried, graph.targets(values[:-1]), sure, limits)
        for tree in (*trees, *direct.trees.values()):
            # A leaf with few examples is less sure than their agreement makes it look.
            overall = tree.root.spread
            for leaf in tree.leaves:
                leaf.spread = float(np.hypot(leaf.spread, overall / np.sqrt(leaf.support + 1)))
        return Estimates(direct, Forest(trees))

    def to_json(self) -> Any:
        return [self.experience.to_json(), [[*edge, first] for edge, first in self._firsts.items()]]

    def restore(self, data: Any, log: Sequence[Transition]) -> None:
        self.experience.restore(data[0])
        for pair, target, position in data[1]:
            self._add(pair, target, log[position], position)
