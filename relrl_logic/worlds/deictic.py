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

    This is a reconstruction of Dabney and McGovern's blocksworld1, whose details the paper omits.
    There are three table blocks, with red on green on one of them. The goal pays 10, an invalid
    action costs 0.2, and any other 0.1. An episode has 200 steps at most.

    The agent sees the colour of the block in focus, whether it holds something, and the marker if
    that is on or next to the focus. Focus and marker start on random blocks. The actions are:

    - `move_focus(up)`, `down`, `left` or `right`. The focus cannot leave the blocks, and moving
      sideways into air drops it to that stack's top.
    - `focus_on(red)`, `green`, `blue` or `table`, which picks at random among the matches.
    - `pick_up`, which needs an empty hand and a clear, movable block in focus. The focus, and a
      marker on the block, drop to the one below.
    - `put_down`, which places the held block on the focused stack.
    - `marker_to_focus(marker)` and `focus_to_marker(marker)`.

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
