"""How FittedAgent behaves while it learns: it seeks the untried, then heads for reward."""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from relrl_logic.data.experience import END, Experience, Located
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.training.fitting import Knowledge
from relrl_logic.values.fitted_q import is_idle

_MOST_DETOURS = 40
_MOST_SEARCHED = 300


class Explorer:
    """The behaviour in one episode."""

    def __init__(
        self, experience: Experience, knowledge: Knowledge, random: np.random.Generator
    ) -> None:
        self._experience, self._knowledge, self._random = experience, knowledge, random
        # Some episodes stray early and far, others now and then along the policy's own route.
        self._detours = _MOST_DETOURS ** random.random()
        self._rate = random.choice([0.2, 0.5, 1.0])
        self._taken: Counter[int] = Counter()
        self._route: dict[int, int] = {}

    def choose(self, state: StoredState, actions: Sequence[Atom]) -> Atom:
        here = self._experience.locate(state, actions)
        pair = None
        if self._detours > 0 and self._random.random() < self._rate:
            self._detours -= 1
        elif self._knowledge.policy.rules:
            pair = self._greedy(here, state, actions)
            # Going round in circles teaches less with every lap.
            if self._random.random() * (1 + self._taken[pair]) > 1:
                pair = None
        if pair is None:
            pair = self._curious(here.situation)
        self._taken[pair] += 1
        alike = [action for action, own in zip(actions, here.pairs, strict=True) if own == pair]
        return alike[self._random.integers(len(alike))]

    def _greedy(self, here: Located, state: StoredState, actions: Sequence[Atom]) -> int:
        """The policy's choice is tried at least once, so that its mistakes come to light."""
        ranks = self._knowledge.policy.forest.scores(state, actions)
        pair = here.pairs[int(self._random.choice(np.flatnonzero(ranks == ranks.min())))]
        best = self._knowledge.best_pairs
        if (
            here.situation < len(best)
            and self._experience.tries[pair]
            and self._random.random() < 0.7
        ):
            return best[here.situation]
        return pair

    def _curious(self, situation: int) -> int:
        pairs = self._experience.situations[situation].pairs
        tries = np.array(self._experience.tries[pairs.start : pairs.stop])
        promise = np.array(self._promise_of(situation))
        untried = np.where(tries == 0, promise, 0)
        if self._random.random() < untried.sum():
            return self._drawn(pairs, untried)
        if situation not in self._route:
            self._route = self._route_to_frontier(situation)
        if situation in self._route:
            return self._route.pop(situation)
        return self._drawn(pairs, promise / (1 + tries) ** 2)

    def _drawn(self, pairs: range, weights: np.ndarray) -> int:
        return pairs[self._random.choice(len(pairs), p=weights / weights.sum())]

    def _promise_of(self, number: int) -> list[float]:
        """Low for the actions that are expected to change nothing."""
        promise = self._knowledge.promise.get(number)
        if promise is None:
            state, actions, _ = self._experience.situations[number]
            leaves = self._knowledge.idleness.leaves([(state,)] * len(actions), actions)
            promise = [1 / (leaf.support + 2) if is_idle(leaf) else 1.0 for leaf in leaves]
            self._knowledge.promise[number] = promise
        return promise

    def _route_to_frontier(self, start: int) -> dict[int, int]:
        """The pair to take in each situation on the way to the nearest with an untried action."""
        experience = self._experience
        came_by: dict[int, tuple[int, int]] = {start: (END, END)}
        waiting = deque([start])
        while waiting and len(came_by) < _MOST_SEARCHED:
            number = waiting.popleft()
            pairs = experience.situations[number].pairs
            for pair, promise in zip(pairs, self._promise_of(number), strict=True):
                if not experience.tries[pair] and promise == 1:
                    route = {}
                    while number != start:
                        number, taken = came_by[number]
                        route[number] = taken
                    return route
                for target in experience.outcomes.get(pair, ()):
                    if target != END and target not in came_by:
                        came_by[target] = number, pair
                        waiting.append(target)
        return {}
