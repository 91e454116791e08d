"""The deictic blocks world. Its rules are in prolog/worlds/deictic/world.pl."""

from typing import Any

from relrl_logic import checks
from relrl_logic.logic.bias import shipped
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.blocks import deictic_picture
from relrl_logic.worlds.prolog import PrologWorld
from relrl_logic.worlds.rendering import deictic_text

EPISODE_STEPS = 200


class DeicticBlocks(PrologWorld):
    """Pick up the green block from under the red one, seeing only the block in focus.

    This is a reconstruction of Dabney and McGovern's blocksworld1; docs/utree.md has its rules.

    Args:
        distractors: Blue blocks, on the stacks that do not hold the green one.
    """

    def __init__(self, distractors: int = 0) -> None:
        super().__init__(
            shipped("deictic", "world.pl"),
            distractors=checks.whole("distractors", distractors, 0, 10_000),
        )

    def _time_limit(self) -> int | None:
        return EPISODE_STEPS

    def render(self) -> Any:
        return deictic_text(self.whole_state())

    def picture(self) -> Svg:
        """The current state."""
        return deictic_picture(self.whole_state())
