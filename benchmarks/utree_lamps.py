"""A row of lamps and two buttons, for measuring false splits and recovery from change."""

import numpy as np


class Lamps:
    """The `telling` lamp says which button pays 1. With None, the reward is Gaussian noise.

    `persistence` is the correlation, from one step to the next, of each lamp and of the noise.
    """

    def __init__(self, telling=None, length=200, lamps=8, persistence=0.0):
        self.telling, self.length = telling, length
        self.lamps, self.persistence = lamps, persistence

    def reset(self, *, seed=None):
        self.random, self.steps = np.random.default_rng(seed), 0
        self.lit = self.random.random(self.lamps) < 0.5
        self.noise = self.random.normal()
        return self.state(), {}

    def state(self):
        return frozenset(("lit", f"lamp{number}") for number in np.flatnonzero(self.lit))

    def actions(self):
        return [("press", "left"), ("press", "right")]

    def step(self, action):
        keep = self.persistence
        self.noise = keep * self.noise + (1 - keep**2) ** 0.5 * self.random.normal()
        if self.telling is None:
            reward = self.noise
        else:
            reward = float(self.lit[self.telling] == (action[1] == "left"))
        self.lit = self.lit ^ (self.random.random(self.lamps) < (1 - keep) / 2)
        self.steps += 1
        over = self.steps >= self.length
        # Noise is cut off, not ended: the time left would otherwise be worth knowing.
        ended = over and self.telling is not None
        return self.state(), reward, ended, over and not ended, {}
