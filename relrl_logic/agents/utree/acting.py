"""Greedy play: what is remembered between calls of `act`, and the choice among many actions."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree.history import GROUND, Window
from relrl_logic.agents.utree.memory import Memory, facts_of
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.logic.terms import Atom, has_only_names
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.policy.offers import MANY_ACTIONS, Offer, offers_of
from relrl_logic.policy.sieve import Sieve
from relrl_logic.policy.twins import Twins, worth_finding
from relrl_logic.trees.forest import action_heads, by_predicate


class Past(NamedTuple):
    """Of the episode that is being played."""

    window: Window
    memory: Memory
    steps: int

    def seen_by(self, q: QTrees) -> Memory:
        """A test that was learned during the episode knows only the steps still in the window."""
        new: Memory = {register: () for register in q.registers if register not in self.memory}
        for step in reversed(self.window[: self.steps]) if new else ():
            new = q.recall.after(new, step)
        return {r: (new if r in new else self.memory)[r] for r in q.registers}

    def after(self, q: QTrees, step: StoredState) -> "Past":
        window = q.history_language.after(self.window, step)
        return Past(window, q.recall.after(self.seen_by(q), step), self.steps + 1)


class _TwinsInMemory(Twins):
    def among(self, q: QTrees, window: Window, memory: Memory) -> dict[str, int]:
        if self._named_places and any(memory.values()):
            return {}  # The bias can see the names in some facts, and so in what is left of them.
        steps = sorted({step for test in q.tests for step in test.steps_back})
        states = [*(window[step].facts for step in steps), *map(facts_of, memory.values())]
        return self.of(states, [path for tree in q.trees for path in tree.paths])


class Chooser:
    def __init__(self, theory: Theory) -> None:
        self._theory, self._sieve = theory, Sieve(theory)
        self._declared = {head.predicate: head.predicate for head in action_heads(theory.bias)}

    @cached_property
    def _twins(self) -> _TwinsInMemory:
        return _TwinsInMemory(self._theory.bias)

    def scored(
        self, q: QTrees, window: Window, memory: Memory, actions: Sequence[Atom]
    ) -> tuple[list[int], list[float]]:
        """The leaf and the Q of every action."""
        by_predicate(actions, self._declared)
        leaves = q.leaves_of(window, memory, actions)
        return leaves, q.q_values(leaves, actions)

    def best(self, q: QTrees, window: Window, memory: Memory, actions: Sequence[Atom]) -> int:
        """The position of the first action with the highest Q."""
        if len(actions) <= MANY_ACTIONS:
            values = self.scored(q, window, memory, actions)[1]
            return values.index(max(values))
        example, lifted = partial(q.recall.example, window, memory), q.history_language.lifted
        offers = offers_of(actions, self._declared, example)
        merges = lifted and worth_finding(window[0].facts, actions)
        twins = self._twins.among(q, window, memory) if merges else {}
        found = []
        for predicate, offer in offers:
            if predicate in lifted:
                offer.merge(twins)
                tree = q.trees[lifted[predicate]]
                values = [leaf.value[0][1] if leaf.value else q.untried for leaf in tree.leaves]
                row, value = self._sieve.first_best(tree, offer, values)
            else:
                row, value = _first_best(q, q.route([example(GROUND)], [GROUND])[0], offer)
            found.append((-value, row))
        return min(found)[1]


def _first_best(q: QTrees, leaf: int, offer: Offer) -> tuple[int, float]:
    """Among ground actions, which share a leaf."""
    actions, tried = offer.actions, dict(q.leaves[leaf].value)
    if len(offer.rows) < len(actions):
        actions = list(map(actions.__getitem__, offer.rows.tolist()))
    values = None
    if all(map(has_only_names, tried)):  # As keys, 1 and 1.0 would be the same.
        with suppress(TypeError):
            values = np.fromiter(map(tried.get, actions, repeat(q.untried)), np.float64)
    if values is None:
        values = np.array(q.q_values([leaf] * len(actions), actions))
    return int(offer.rows[values.argmax()]), float(values.max())
