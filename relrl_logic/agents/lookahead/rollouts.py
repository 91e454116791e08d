"""Policy rollout: a few free steps, then the policy to the end.

In a right model, an action whose line returns more than the policy's own is an improvement, and
taking such actions cannot cycle. A Q tree at the leaves promises neither.

`plan` first follows the policy in the model, until the episode ends or a state repeats. It then
tries each line of up to `depth` actions that could do better, and follows the policy from its end.
With `cautious`, a line has to win by more than the standard deviation of its own return. Where the
policy's rollout outlasts the budget, the policy's choice stands.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.no_ops import NoOpPruning
from relrl_logic.agents.lookahead.returns import Pay, Returns
from relrl_logic.agents.lookahead.sampler import ModelSampler, Sample
from relrl_logic.agents.lookahead.search import (
    ATOMS_PER_NODE,
    CHUNK,
    MOST_DEPTH,
    PROMISING,
    Imagined,
    Spending,
    likeliest,
    rounded,
)
from relrl_logic.agents.lookahead.settings import Settings
from relrl_logic.agents.lookahead.values import ActionSet
from relrl_logic.arrays import Floats
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.matching import Scene
from relrl_logic.model.relations import Query
from relrl_logic.policy.decision_list import DecisionList

_LARGEST_GAMMA = 0.999
"""Without a discount a detour would cost nothing, and could be taken for ever."""
_NEGLIGIBLE = 1e-3
_SETTLED = 0.01


@dataclass(eq=False)
class _Node:
    scene: Scene
    actions: Sequence[Atom]
    favourite: int
    """The position of the policy's action."""
    outcomes: dict[int, list[Sample]] = field(default_factory=dict)


class _Arrival(NamedTuple):
    """One way to a state."""

    state: StoredState
    chance: float = 1.0
    gathered: float = 0.0
    discount: float = 1.0


class Rollouts:
    """A state that was not followed counts as the worst there is, so a value is a lower bound."""

    def __init__(
        self,
        sampler: ModelSampler,
        no_ops: NoOpPruning,
        policy: DecisionList,
        settings: Settings,
        pay: Pay,
        choices: ActionSet,
    ) -> None:
        self._sampler, self._no_ops, self._policy = sampler, no_ops, policy
        self._settings, self._pay = settings, pay
        self._gamma = gamma = min(settings.gamma, _LARGEST_GAMMA)
        self._worst = min(pay.lowest, pay.lowest / (1 - gamma))
        self._best = max(pay.highest, pay.highest_ongoing / (1 - gamma))
        self.spending = Spending(sampler, settings)
        self._order = {action: place for place, action in enumerate(choices.offer)}
        scene = sampler.network.scene(choices.state, choices.offer)
        self._root = self._node(scene, choices.unpruned)
        self._nodes: dict[State, _Node | None] = {scene.facts: self._root}
        self.favourite = self._root.favourite
        self._follow([_Arrival(choices.state)])
        self._returns = self._values(self._worst)
        low = self._returns.of(scene.facts).get(self.favourite, self._worst)
        high = self._values(self._best).of(scene.facts).get(self.favourite, self._best)
        self.ceiling = high
        """The most that following the policy can return."""
        self.is_settled = high - low <= _SETTLED * (self._best - self._worst)
        """Whether the policy could be followed to its end, or into a loop."""

    def search(self, depth: int) -> Floats:
        """For each action at the root, the best return with `depth` steps free of the policy."""
        level, seen = [_Arrival(self._root.scene.state)], {self._root.scene.facts}
        for steps in range(min(depth, MOST_DEPTH)):
            floor = max(self._at_root()) if steps else -np.inf
            opened = []
            for arrival in level:
                if self._may_beat(arrival, floor) and (node := self._reach(arrival.state)):
                    self._open(arrival, node, floor)
                    opened.append((arrival, node))
            self._returns = self._values(self._worst)
            width = PROMISING if steps and self._settings.selective else None
            ahead = [
                onward
                for arrival, node in opened
                for place in self._ranked(node, self._returns.of(node.scene.facts))[:width]
                for onward in self._after(arrival, node, place)
            ]
            level = []
            for arrival in ahead:
                if arrival.state.facts not in seen:
                    seen.add(arrival.state.facts)
                    level.append(arrival)
            if not level or self.spending.is_over:
                break
        return rounded(np.array(self._at_root()))

    def _at_root(self) -> list[float]:
        own = self._returns.of(self._root.scene.facts)
        return [own.get(place, self._worst) for place in range(len(self._root.actions))]

    def spread(self, place: int) -> float:
        """The standard deviation of the return of an action at the root."""
        return self._returns.spreads(self._root.scene.facts).get(place, 0.0)

    def line(self, place: int) -> list[Imagined]:
        """The likeliest steps behind the value of an action at the root."""
        steps, seen = list[Imagined](), set[_Node]()
        node: _Node | None = self._root
        while node is not None and node not in seen and node.outcomes.get(place):
            seen.add(node)
            steps.append(likeliest(node.scene.state, node.actions[place], node.outcomes[place]))
            node = None if steps[-1].ends else self._nodes.get(steps[-1].outcome.state.facts)
            if node and (own := self._returns.of(node.scene.facts)):
                better = max(own, key=own.__getitem__)
                is_tied = np.isclose(own[better], own.get(node.favourite, -np.inf), 1e-12, 0)
                place = node.favourite if is_tied else better
        return steps

    def _node(self, scene: Scene, unpruned: Sequence[Atom]) -> _Node:
        return _Node(scene, unpruned, self._policy.choose(scene.state, unpruned))

    def _reach(self, state: StoredState) -> _Node | None:
        """Ties in a policy go to the first action, so offers are put in the world's own order."""

        def imagined(scenes: Sequence[Scene]) -> list[_Node | None]:
            offer = self._sampler.network.offers(scenes)[0]
            offer.sort(key=lambda action: self._order.get(action, len(self._order)))
            self.spending.spent += 1 + len(offer) // ATOMS_PER_NODE
            return [self._node(scenes[0], self._no_ops.unpruned(state, offer)) if offer else None]

        if state.facts not in self._nodes and not self.spending.is_over:
            scene = self._sampler.network.scene_after(self._root.scene, state)
            self._nodes[state.facts] = self._sampler.guarded(imagined, [scene])[0]
        return self._nodes.get(state.facts)

    def _take(self, choices: Iterable[tuple[_Node, int]]) -> None:
        new = [(node, place) for node, place in choices if place not in node.outcomes]
        queries = [Query(node.scene, node.actions[place]) for node, place in new]
        # A lucky outcome that was drawn alone would pass for a sure one.
        found = self.spending.sample(queries, narrowing=False)
        for (node, place), outcomes in zip(new, found, strict=True):
            node.outcomes[place] = outcomes

    def _open(self, arrival: _Arrival, node: _Node, floor: float) -> None:
        """Tries every action, and follows the policy from there: where Q expects most, first."""
        self._take((node, place) for place in range(len(node.actions)))
        starts = [x for place in self._ranked(node, {}) for x in self._after(arrival, node, place)]
        for first in range(0, len(starts), CHUNK):
            self._follow(starts[first : first + CHUNK], floor)

    def _follow(self, arrivals: Sequence[_Arrival], floor: float = -np.inf) -> None:
        """All take a step of the policy together, until they end, loop or cannot beat `floor`."""
        seen: set[State] = set()
        while arrivals:
            chances: defaultdict[State, float] = defaultdict(float)
            for arrival in arrivals:
                chances[arrival.state.facts] += arrival.chance
            going = []
            for arrival in arrivals:
                facts = arrival.state.facts
                if facts in seen or chances[facts] < _NEGLIGIBLE:
                    continue
                if self._may_beat(arrival, floor) and (node := self._reach(arrival.state)):
                    seen.add(facts)
                    going.append((arrival._replace(chance=min(chances[facts], 1)), node))
            self._take((node, node.favourite) for _, node in going)
            arrivals = [x for own, node in going for x in self._after(own, node, node.favourite)]

    def _may_beat(self, arrival: _Arrival, floor: float) -> bool:
        """An unlucky outcome is followed all the same, since it is part of an average."""
        most = arrival.gathered + arrival.discount * self._best
        return arrival.chance < 1 or (most > floor and not math.isclose(most, floor, rel_tol=1e-12))

    def _after(self, arrival: _Arrival, node: _Node, place: int) -> list[_Arrival]:
        return [
            _Arrival(
                state,
                arrival.chance * weight * (1 - step.end),
                arrival.gathered + arrival.discount * step.reward,
                arrival.discount * self._gamma,
            )
            for weight, state, step in node.outcomes[place]
            if step.end < 1
        ]

    @staticmethod
    def _ranked(node: _Node, values: dict[int, float]) -> list[int]:
        """The best first, and among equals by Q(s, a, s')."""

        def worth(place: int) -> tuple[float, float]:
            guess = sum(x.weight * x.step_value.value for x in node.outcomes[place])
            return values.get(place, -np.inf), guess

        return sorted(node.outcomes, key=worth, reverse=True)

    def _values(self, rest: float) -> Returns:
        """Any state that was not followed is worth `rest`."""
        taken = {
            node.scene.facts: own
            for node in self._nodes.values()
            if node and (own := {p: outcomes for p, outcomes in node.outcomes.items() if outcomes})
        }
        return Returns(taken, self._gamma, self._pay, rest)
