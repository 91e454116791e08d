"""The T-maze. Its rules are in prolog/worlds/tmaze/world.pl."""

from typing import Any

from relrl_logic import checks
from relrl_logic.logic.bias import shipped
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.grids import tmaze_picture
from relrl_logic.worlds.prolog import PrologWorld
from relrl_logic.worlds.rendering import tmaze_text


class TMaze(PrologWorld):
    """A cue at the start names the arm that pays 1; the other costs 1.

    Args:
        length: The steps from the cue to the junction.
        distractors: Lamps, each of which takes a random colour at every step.
        moves: "legal", or "all" to offer every direction everywhere; a wall stops the agent.
    """

    def __init__(self, length: int = 4, distractors: int = 3, *, moves: str = "legal") -> None:
        self._length = checks.whole("length", length, 1, 1_000_000)
        super().__init__(
            shipped("tmaze", "world.pl"),
            length=self._length,
            distractors=checks.whole("distractors", distractors, 0, 10_000),
            moves=checks.one_of("moves", moves, ("legal", "all")),
        )

    def render(self) -> Any:
        return tmaze_text(self.whole_state(), self._length)

    def picture(self) -> Svg:
        """The current state."""
        return tmaze_picture(self.whole_state(), self._length)
