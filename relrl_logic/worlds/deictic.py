"""The deictic blocks world. Its rules are in prolog/worlds/deictic/world.pl."""

from typing import Any

from relrl_logic import checks
from relrl_logic.logic.bias import shipped
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.prolog import PrologWorld

EPISODE_STEPS = 200


class DeicticBlocks(PrologWorld):
    """Pick up the green block from under the red one, seeing only the block in focus.

    This is a reconstruction of Dabney and McGovern's blocksworld1; docs/utree.md has its rules.

    Args:
        distractors: Blue blocks, on the stacks that do not hold the green one.
    """

    def __init__(self, distractors: int = 0) -> None:
        self._steps = 0
        super().__init__(
            shipped("deictic", "world.pl"), distractors=checks.whole("distractors", distractors)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        self._steps = 0
        return super().reset(seed=seed, options=options)

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        state, reward, terminated, _, info = super().step(action)
        self._steps += 1
        return state, reward, terminated, self._steps >= EPISODE_STEPS and not terminated, info
