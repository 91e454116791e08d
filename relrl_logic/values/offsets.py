"""Q-learning on TG trees where the largest rewards are close together, as 100 and 101 are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from relrl_logic.data.transitions import Transition
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tree import EXACT_DIGITS, tidy

_CLOSE = 0.1


@dataclass
class Restarts:
    """Q's climb towards such rewards would drown their gap, in sums that are never forgotten.

    So the leaves' sums start afresh each time that the steps have doubled. If no episode
    terminates, Q also jumps to where its mean TD error is 0.
    """

    top_rewards: list[float] = field(default_factory=list)
    """The two largest seen, by magnitude."""
    steps: int = 0
    terminates: bool = False

    def after(self, episode: Sequence[Transition], q: Forest, gamma: float) -> float | None:
        """If a restart is due, what to add to every Q."""
        rewards = {*self.top_rewards, *(tidy(step.reward, EXACT_DIGITS) for step in episode)}
        top = self.top_rewards = sorted(rewards, key=lambda reward: (abs(reward), reward))[-2:]
        before, self.steps = self.steps, self.steps + len(episode)
        self.terminates |= episode[-1].terminated
        doubled = self.steps.bit_length() > before.bit_length()
        if not (doubled and 0 < abs(top[-1] - top[0]) < _CLOSE * abs(top[-1])):
            return None
        if self.terminates or gamma == 1:
            return 0.0
        taken = q.values([(step.state,) for step in episode], [step.action for step in episode])
        best = np.array([q.scores(step.next_state, step.next_actions).max() for step in episode])
        errors = np.array([step.reward for step in episode]) + gamma * best - taken
        return float(errors.mean()) / (1 - gamma)
