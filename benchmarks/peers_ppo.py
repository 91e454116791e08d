"""sb3-contrib's MaskablePPO as an agent for the blocks world."""

import itertools
import string
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from relrl_logic import RelRLError
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.protocol import Episode, World, episode_seed


def background_relations(state: State) -> set[Atom]:
    """The facts that the rules of the built-in blocks bias derive, other than same/2."""
    below = {atom[1]: atom[2] for atom in state if atom[0] == "on"}
    under: dict[str, list[str]] = {block: [] for block in below}
    for block, chain in under.items():
        while block != "floor":
            block = below[block]
            chain.append(block)
    height = {"floor": 0} | {block: len(chain) for block, chain in under.items()}
    return {
        *(("above", block, lower) for block, chain in under.items() for lower in chain),
        *(("higher", x, y) for x in below for y in height if height[x] > height[y]),
        *(("height", block, height[block]) for block in below),
        *(("blocks_above", b, sum(b in chain for chain in under.values())) for b in below),
        ("towers", sum(lower == "floor" for lower in below.values())),
    }


class VectorBlocks(gymnasium.Env[NDArray[np.float32], int]):
    """An input for each ground atom, and an output for each ground move."""

    world: World
    max_steps: int
    callback: Callable[[tuple[int, float, bool]], object]

    def __init__(self, size: int, relations: bool, seed: int) -> None:
        blocks, counts = string.ascii_lowercase[:size], range(size + 1)
        pairs = [(x, y) for x in blocks for y in (*blocks, "floor") if x != y]
        atoms = [
            *((name, *pair) for name in ("on", "goal_on") for pair in pairs),
            *(("clear", block) for block in blocks),
        ]
        if relations:
            atoms += [
                *((name, *pair) for name in ("above", "higher") for pair in pairs),
                *itertools.product(("height", "blocks_above"), blocks, counts),
                *(("towers", count) for count in counts),
            ]
        self._inputs = {atom: index for index, atom in enumerate(atoms)}
        self._relations, self._seed, self._episodes = relations, seed, 0
        self.moves = [("move", *pair) for pair in pairs]
        self.reported_steps = 0
        self.observation_space = gymnasium.spaces.Box(0, 1, (len(atoms),))
        self.action_space = gymnasium.spaces.Discrete(len(self.moves))

    def vector(self, state: State) -> NDArray[np.float32]:
        facts = state | background_relations(state) if self._relations else state
        vector = np.zeros(len(self._inputs), np.float32)
        vector[[self._inputs[fact] for fact in facts]] = 1
        return vector

    def mask(self, actions: Sequence[Atom]) -> NDArray[np.bool_]:
        return np.array([move in actions for move in self.moves])

    def action_masks(self) -> NDArray[np.bool_]:
        return self.mask(self._episode.actions)

    def reset(self, **_: Any) -> tuple[NDArray[np.float32], dict[str, Any]]:
        seed = episode_seed(self._seed, self._episodes)
        self._episode = Episode(self.world, seed, self.max_steps)
        self._episodes += 1
        self._rewards: list[float] = []
        return self.vector(self._episode.state), {}

    def step(self, action: int) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        step = self._episode.step(self.moves[action])
        self._rewards.append(step.reward)
        if self._episode.over:
            self.reported_steps += len(self._rewards)
            self.callback((len(self._rewards), sum(self._rewards), step.terminated))
        return self.vector(step.next_state), step.reward, step.terminated, step.truncated, {}


class PPO:
    """`settings` go to MaskablePPO. With `relations` it also sees the background relations."""

    def __init__(
        self, bias: object, *, seed: int, blocks: int = 5, relations: bool = False, **settings: Any
    ) -> None:
        try:
            import torch
            from sb3_contrib import MaskablePPO
        except ImportError:
            raise RelRLError("this benchmark needs PPO: pip install sb3-contrib") from None
        torch.set_num_threads(1)
        self._env = VectorBlocks(blocks, relations, seed)
        self._model = MaskablePPO("MlpPolicy", self._env, seed=seed, device="cpu", **settings)

    def learn(
        self, world: World, *, steps: int, callback: Callable[..., object], max_steps: int = 200
    ) -> None:
        env = self._env
        env.world, env.max_steps, env.callback = world, max_steps, callback
        # The episode under way carries on, and its steps have not been reported yet.
        left = env.reported_steps + steps - self._model.num_timesteps
        if left > 0:
            self._model.learn(left, reset_num_timesteps=False)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        env = self._env
        choice, _ = self._model.predict(
            env.vector(state), action_masks=env.mask(actions), deterministic=True
        )
        return env.moves[int(choice)]
