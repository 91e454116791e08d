"""One decision of `plan`: which search is run, and when it may overrule the policy."""

import zlib
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.no_ops import NoOpPruning
from relrl_logic.agents.lookahead.returns import Pay
from relrl_logic.agents.lookahead.rollouts import Rollouts
from relrl_logic.agents.lookahead.sampler import ModelSampler
from relrl_logic.agents.lookahead.search import Imagined, Search, Valued
from relrl_logic.agents.lookahead.settings import Settings
from relrl_logic.agents.lookahead.values import ActionSet, ValueLearner
from relrl_logic.arrays import Floats
from relrl_logic.logic.terms import Atom, atom_text
from relrl_logic.model.network import Network
from relrl_logic.model.relations import MOST_IMAGINED_ATOMS
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.trees.tree import Tree


class Planner(NamedTuple):
    """What the agent has learned, as far as a decision needs it."""

    network: Network
    no_ops: NoOpPruning
    values: ValueLearner
    settings: Settings
    pay: Pay
    seed: int


def fits_the_state(network: Network, choices: ActionSet) -> bool:
    """A model that is wrong about the state at hand is no guide to those that follow.

    It has to expect just these actions, and not hold that the episode is already over.
    """
    state, offer, _ = choices
    if len(offer) > MOST_IMAGINED_ATOMS:
        return False
    for part in network.parts.values():
        if _judges_states(part.end.tree):
            name, types = part.signature
            (leaf,) = part.end.leaves([(state, state)], [(name, *["any"] * len(types))])
            if leaf.value > 0.5:
                return False
    return set(network.offers([network.scene(state, offer)])[0]) == set(offer)


def _judges_states(tree: Tree) -> bool:
    """Whether a tree about steps asks about the next state, and not about the action."""
    tests = [node.test for node, _ in tree.nodes() if node.test is not None]
    arguments = range(len(tree.head.types))
    return any(-1 in test.steps_back for test in tests) and all(
        test.variables.isdisjoint(arguments) and (test.binds or test.steps_back == {-1})
        for test in tests
    )


class Plan:
    """Each search is run when it is first needed."""

    def __init__(self, planner: Planner, choices: ActionSet, depth: int) -> None:
        self.planner, self.choices, self.depth = planner, choices, depth

    @property
    def policy(self) -> DecisionList:
        return self.planner.values.distilled().policy

    def _sampler(self) -> ModelSampler:
        """The samples are seeded by the state, so the same question gets the same answer."""
        text = "".join(sorted(map(atom_text, self.choices.state.facts)))
        random = np.random.default_rng([self.planner.seed, zlib.crc32(text.encode()), 4])
        return ModelSampler(self.planner.network, self.planner.values.latest.triple, random)

    @cached_property
    def rollouts(self) -> Rollouts | None:
        """None unless they are asked for, and the policy's own comes to an end."""
        _, no_ops, _, settings, pay, _ = self.planner
        if not (settings.rollouts and self.depth):
            return None
        found = Rollouts(self._sampler(), no_ops, self.policy, settings, pay, self.choices)
        return found if found.is_settled else None

    @cached_property
    def _searched(self) -> tuple[Search, Valued]:
        _, no_ops, values, settings, _, _ = self.planner
        search = Search(self._sampler(), no_ops, values.latest.direct, settings)
        return search, search.run(*self.choices, self.depth)

    @cached_property
    def _q(self) -> Floats:
        return self._searched[1].q if self.rollouts is None else self.rollouts.search(self.depth)

    @property
    def values(self) -> dict[Atom, float]:
        return dict(zip(self.choices.unpruned, self._q.tolist(), strict=True))

    @property
    def leaves_it_to_the_policy(self) -> bool:
        settings = self.planner.settings
        return settings.rollouts and settings.cautious and self.rollouts is None

    @cached_property
    def action(self) -> Atom:
        return self.choices.unpruned[self._position()]

    def _position(self) -> int:
        state, _, unpruned = self.choices
        if self.leaves_it_to_the_policy:
            return self.policy.choose(state, unpruned)
        best, is_cautious = int(self._q.argmax()), self.planner.settings.cautious
        if self.rollouts is not None:
            favourite, ceiling = self.rollouts.favourite, self.rollouts.ceiling
            if best == favourite or self._q[best] <= self._q[favourite]:
                return favourite
            # A model's chances are its least exact part, so a gain has to stand out from them.
            margin = self.rollouts.spread(best) + 1e-12 * abs(ceiling)
            return favourite if is_cautious and self._q[best] <= ceiling + margin else best
        if not is_cautious:
            return best
        q, low, high = self._searched[1]
        ranks = self.policy.forest.scores(state, unpruned)
        favourite = int(np.where(ranks == ranks.min(), q, -np.inf).argmax())
        return int(low.argmax()) if low.max() > high[favourite] else favourite

    def line(self) -> list[Imagined]:
        """What the search expects to follow from the choice."""
        action = self.action
        if self.rollouts is None:
            return self._searched[0].line(self.choices.state, action)
        return self.rollouts.line(self.choices.unpruned.index(action))
