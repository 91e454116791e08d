"""Pruning the actions that change nothing.

An action is pruned if its chance of changing anything is under 0.02, unless that leaves none.
Nothing is pruned where changing nothing has paid more than 0, or more than some other step, since
waiting may be best there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from relrl_logic.agents.lookahead.values import ActionSet
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom, show
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.model.network import Network
from relrl_logic.model.relations import Query
from relrl_logic.policy.offers import MANY_ACTIONS, offers_of
from relrl_logic.policy.sieve import Sieve
from relrl_logic.serial import Kept, Stateful
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.forest import by_predicate
from relrl_logic.trees.tree import EXACT_DIGITS, Node, tidy

LEAST_CHANGE = 0.02
"""An action that is less likely than this to change anything is a no-op."""

_LONGEST_WAIT = 1000
_MOST_EXAMINED = 32


@dataclass
class Rewards:
    lowest: float = 0.0
    """Of all rewards, and 0."""
    best_no_op: float | None = None


class NoOpPruning(Stateful):
    """No-ops are pruned only while waiting has paid no more than anything else, nor above 0.

    A policy that waits once waits for ever, so it can then do no better than any other.
    """

    rewards: Kept[Rewards]

    def __init__(self, network: Network, gamma: float) -> None:
        self._network, self._gamma = network, gamma
        self.rewards, self._sieve = Rewards(), Sieve(network.theory)

    def observe(self, step: Transition) -> None:
        seen = self.rewards
        seen.lowest = min(seen.lowest, step.reward)
        if step.state.facts == step.next_state.facts and not step.terminated:
            best = seen.best_no_op
            seen.best_no_op = step.reward if best is None else max(best, step.reward)

    @property
    def prunes(self) -> bool:
        return (
            self.rewards.best_no_op is not None and self.rewards.best_no_op <= self.rewards.lowest
        )

    @property
    def value(self) -> float:
        """Of waiting for ever."""
        return (self.rewards.best_no_op or 0.0) / max(1 - self._gamma, 1 / _LONGEST_WAIT)

    def conditions(self) -> str:
        """The tests that decide what is pruned."""
        trees = [part.precondition.tree for part in self._network.parts.values()]
        nodes = [node for tree in trees for node, _ in tree.nodes()] if self.prunes else []
        return " ".join(n.test.text if n.test else str(n.value < LEAST_CHANGE) for n in nodes)

    def narrowed(
        self, state: StoredState, actions: Sequence[Atom], paths: Callable[[], Sequence[Path]]
    ) -> Sequence[Atom]:
        """Of very many actions, fewer that give the same choice to whatever asks only `paths`.

        Some that are sure to be pruned are left out, and all but the first of any that are twins.
        """
        if len(actions) <= MANY_ACTIONS:
            by_predicate(actions, self._network.parts)
            return actions
        offers = offers_of(actions, self._network.parts, partial(Example.of, (state,)))
        twins = self._sieve.twins.of([state.facts], paths())
        for _, offer in offers:
            offer.merge(twins)
        rows = [offer.rows for _, offer in offers]
        if self.prunes:
            left = [self._sieve.possible(p.precondition.tree, o, LEAST_CHANGE) for p, o in offers]
            some = (actions[row] for own in left for row in own.tolist())
            # If every action is pruned, none is.
            if not all(self.is_no_op(state, action) for action in some):
                rows = left
        return [actions[row] for row in np.sort(np.concatenate(rows)).tolist()]

    def is_no_op(self, state: StoredState, action: Atom) -> bool:
        return self.prunes and self._network.preconditions(state, [action])[0].value < LEAST_CHANGE

    def unpruned(self, state: StoredState, actions: Sequence[Atom]) -> list[Atom]:
        """The actions that are not pruned; or all, if none would be left."""
        return self.sorted_out(state, actions)[0]

    def sorted_out(
        self, state: StoredState, actions: Sequence[Atom]
    ) -> tuple[list[Atom], dict[Node, list[Atom]]]:
        """The unpruned actions, and the pruned ones by their leaf."""
        if not self.prunes:
            return list(actions), {}
        unpruned = []
        pruned: dict[Node, list[Atom]] = {}
        for action, leaf in zip(actions, self._network.preconditions(state, actions), strict=True):
            if leaf.value < LEAST_CHANGE:
                pruned.setdefault(leaf, []).append(action)
            else:
                unpruned.append(action)
        return (unpruned, pruned) if unpruned else (list(actions), {})

    def probe(
        self, choices: ActionSet, pruned: dict[Node, list[Atom]], random: np.random.Generator
    ) -> Atom:
        """A pruned action to try all the same: one that the effect trees dispute, if any.

        Otherwise the leaves with the least evidence are tried most.
        """
        groups = list(pruned.values())
        if not self._network.dependencies:
            scene = self._network.scene(choices.state, choices.offer)
            actions = [action for group in groups for action in group]
            some = random.permutation(len(actions))[:_MOST_EXAMINED].tolist()
            for forecast in self._network.forecasts([Query(scene, actions[n]) for n in some]):
                if any(abs(p - (a in scene.facts)) > 0.5 for a, p in forecast.effects.items()):
                    return forecast.query.action
        weights = np.array([(leaf.support + 1) ** -0.5 for leaf in pruned])
        group = groups[random.choice(len(groups), p=weights / weights.sum())]
        return group[random.integers(len(group))]

    def add_pruning(self, program: ProgramText) -> None:
        """A first clause for best_action/2."""
        member = program.library("member", 2)
        program.add_text(
            "% Actions that change nothing are left out, unless that leaves none.\n"
            "best_action(Actions, Action) :-\n"
            f"    findall(A, ({member}(A, Actions), change_probability(A, P), "
            f"P >= {LEAST_CHANGE}), Unpruned),\n"
            "    Unpruned \\== [],\n"
            "    Unpruned \\== Actions,\n"
            "    !,\n"
            "    best_action(Unpruned, Action)."
        )

    def add_value(self, program: ProgramText) -> None:
        """A first clause for q_value/2."""
        program.add_text(
            "% An action that changes nothing is worth what repeating it for ever pays.\n"
            "q_value(Action, Q) :-\n"
            "    change_probability(Action, P),\n"
            f"    P < {LEAST_CHANGE},\n"
            "    !,\n"
            f"    Q = {show(tidy(self.value, EXACT_DIGITS))}."
        )
