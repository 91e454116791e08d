"""Tabular Q-learning, with an entry for each ground state and action."""

from collections.abc import Callable, Sequence

import numpy as np

from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.protocol import Episode, World, episode_seed


class TabularQ:
    """Epsilon-greedy. A learning rate of 1 is the best there is in a deterministic world."""

    def __init__(
        self, bias: object, *, seed: int, gamma: float = 0.9, rate: float = 1, epsilon: float = 0.3
    ) -> None:
        self._seed, self._gamma, self._rate, self._epsilon = seed, gamma, rate, epsilon
        self._random = np.random.default_rng(seed)
        self._episodes = 0
        self.q: dict[State, dict[Atom, float]] = {}

    def _values(self, state: State, actions: Sequence[Atom]) -> list[float]:
        known = self.q.get(state, {})
        return [known.get(action, 0.0) for action in actions]

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        values = self._values(state, actions)
        return actions[values.index(max(values))]

    def _explore(self, state: State, actions: Sequence[Atom]) -> Atom:
        if self._random.random() >= self._epsilon:
            values = self._values(state, actions)
            best = max(values)
            actions = [a for a, value in zip(actions, values, strict=True) if value == best]
        return actions[self._random.integers(len(actions))]

    def learn(
        self, world: World, *, steps: int, callback: Callable[..., object], max_steps: int = 200
    ) -> None:
        while steps > 0:
            seed = episode_seed(self._seed, self._episodes)
            episode = Episode(world, seed, min(max_steps, steps))
            trail = []
            while not episode.over:
                trail.append(episode.step(self._explore(episode.state, episode.actions)))
            # Backwards, as RRL-TG makes its targets, so that a reward reaches the whole episode.
            for step in reversed(trail):
                future = max(self._values(step.next_state, step.next_actions), default=0.0)
                known = self.q.setdefault(step.state, {})
                old = known.get(step.action, 0.0)
                known[step.action] = old + self._rate * (step.reward + self._gamma * future - old)
            self._episodes += 1
            steps -= len(trail)
            callback((len(trail), sum(step.reward for step in trail), trail[-1].terminated))
