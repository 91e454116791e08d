"""The behaviour policy: it seeks the untried, and otherwise follows the policy of a fit.

Each episode makes a random number of detours to untried actions, by known routes if need be. Under
chance, once all is tried, they lead to the least tried. Actions that a small tree expects to change
nothing are seldom tried.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence

import numpy as np

from relrl_logic.data.experience import BARRED, Experience
from relrl_logic.data.graph import END, Located
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit
from relrl_logic.values.forests import is_no_op


class Explorer:
    """The behaviour in one episode."""

    def __init__(
        self, experience: Experience, fit: Fit, settings: Settings, random: np.random.Generator
    ) -> None:
        self._experience, self._fit, self._settings = experience, fit, settings
        self._graph, self._random = experience.graph, random
        self._detours = settings.max_detours ** random.random()
        if self._graph.has_chance and not self._graph.endings:
            # No goal is missed by exploring, and small differences take many varied steps to show.
            self._detours = max(
                self._detours, settings.endless_detours * self._graph.longest * random.random()
            )
        self._rate = settings.detour_rate
        if self._graph.has_chance:
            self._rate = random.choice(settings.chance_detour_rates)
        self._taken: Counter[int] = Counter()
        self._route: dict[int, int] = {}

    def choose(self, state: StoredState, actions: Sequence[Atom]) -> Atom:
        here = self._experience.locate(state, actions)
        if BARRED in here.pairs:
            return actions[here.pairs.index(max(here.pairs))]
        pair = None
        if self._detours > 0 and self._random.random() < self._rate:
            self._detours -= 1
        elif self._fit.policy.rules:
            pair = self._greedy(here)
            # Going round in circles teaches less with every lap.
            if self._random.random() * (1 + self._taken[pair]) > 1:
                pair = None
        if pair is None:
            pair = self._curious(here.state)
        self._taken[pair] += 1
        alike = [action for action, own in zip(actions, here.pairs, strict=True) if own == pair]
        return alike[self._random.integers(len(alike))]

    def after(self, script: Sequence[Atom]) -> Callable[[StoredState, Sequence[Atom]], Atom]:
        """Takes these actions first, for as long as they are on offer."""
        left = deque(script)

        def choose(state: StoredState, actions: Sequence[Atom]) -> Atom:
            if left and left[0] in actions:
                return left.popleft()
            left.clear()
            return self.choose(state, actions)

        return choose

    def _greedy(self, here: Located) -> int:
        """The policy's choice is tried at least once, so that its mistakes come to light."""
        passing, pair = self._policy_in(here.state)
        if pair is None or self._random.random() >= self._settings.preferring_rate:
            pair = int(self._random.choice([each for each in here.pairs if each in passing]))
        best = self._fit.best_pairs
        known = here.state < len(best) and best[here.state] in here.pairs
        if (
            known
            and self._graph.tries[pair]
            and self._random.random() < self._settings.best_known_rate
        ):
            return best[here.state]
        return pair

    def _policy_in(self, number: int) -> tuple[set[int], int | None]:
        """The pairs that pass the first rule that applies, and the one it prefers, if it does."""
        if number not in self._fit.choices:
            policy, (state, actions, first) = self._fit.policy, self._graph.states[number]
            ranks = policy.forest.scores(state, actions)
            prefers = policy.prefers(int(ranks.min()))
            self._fit.choices[number] = (
                set((first + np.flatnonzero(ranks == ranks.min())).tolist()),
                first + policy.choose(state, actions) if prefers else None,
            )
        return self._fit.choices[number]

    def _curious(self, number: int) -> int:
        pairs = self._graph.states[number].pairs
        tries = np.array(self._graph.tries[pairs.start : pairs.stop])
        weights = np.array(self._weights_of(number))
        untried = np.where(tries == 0, weights, 0)
        if self._random.random() < untried.sum():
            return self._drawn(pairs, untried)
        if number not in self._route:
            self._route = self._route_to_frontier(number)
        if number in self._route:
            return self._route.pop(number)
        return self._drawn(pairs, weights / (1 + tries) ** 2)

    def _drawn(self, pairs: range, weights: np.ndarray) -> int:
        return pairs[self._random.choice(len(pairs), p=weights / weights.sum())]

    def _weights_of(self, number: int) -> list[float]:
        """Low for the actions that are expected to change nothing."""
        weights = self._fit.exploration_weights.get(number)
        if weights is None:
            state, actions, _ = self._graph.states[number]
            leaves = self._fit.no_ops.leaves([(state,)] * len(actions), actions)
            weights = [
                1 / (leaf.support + 2) if is_no_op(leaf, self._settings) else 1.0 for leaf in leaves
            ]
            self._fit.exploration_weights[number] = weights
        return weights

    def _route_to_frontier(self, start: int) -> dict[int, int]:
        """The pair to take in each state on the way to the nearest with an untried action.

        Under chance one try says little, so failing that, the way to the least tried.
        """
        graph, exhausted = self._graph, self._fit.exhausted
        if exhausted.get(start) == graph.links and not graph.has_chance:
            return {}
        states, tries, outcomes = graph.states, graph.tries, graph.outcomes.get
        came_by: dict[int, tuple[int, int]] = {start: (END, END)}
        waiting, goal = deque([start]), start
        fewest = math.inf if graph.has_chance and self._settings.retrying else 1
        while waiting and fewest and len(came_by) < self._settings.max_route_states:
            number = waiting.popleft()
            for pair, weight in enumerate(self._weights_of(number), states[number].first_pair):
                if weight == 1 and tries[pair] < fewest:
                    fewest, goal = tries[pair], number
                for target in outcomes(pair, ()):
                    if target not in came_by and target != END:
                        came_by[target] = number, pair
                        waiting.append(target)
        if fewest == 1 and not (waiting or graph.has_chance):
            exhausted.update(dict.fromkeys(came_by, graph.links))
        route = {}
        while goal != start:
            goal, taken = came_by[goal]
            route[goal] = taken
        return route
