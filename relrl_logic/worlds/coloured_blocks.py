"""Three coloured blocks. The rules are in prolog/worlds/coloured_blocks/world.pl."""

from typing import Any

from relrl_logic import checks
from relrl_logic.logic.bias import shipped
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.blocks import towers_picture
from relrl_logic.worlds.prolog import PrologWorld
from relrl_logic.worlds.rendering import towers_text


class ColouredBlocks(PrologWorld):
    """Put green on red, in full view: Dabney and McGovern's blocksworld2.

    The paper does not say when an episode ends. By default one ends after the moves of a shortest
    solution, which is the reading under which TG learns as the paper reports.

    Args:
        reward: "shortest" pays 1 only for a shortest solution, as in the paper; "goal" for any.
        moves: "legal", or "all" to offer illegal moves too, which change nothing.
        cut_short: Whether an episode ends, in failure, once a shortest solution is too late.
            The reward "goal" ignores it.
    """

    def __init__(
        self, reward: str = "shortest", *, moves: str = "legal", cut_short: bool = True
    ) -> None:
        super().__init__(
            shipped("coloured_blocks", "world.pl"),
            reward=checks.one_of("reward", reward, ("shortest", "goal")),
            moves=checks.one_of("moves", moves, ("legal", "all")),
            cut_short=checks.flag("cut_short", cut_short),
        )

    def render(self) -> Any:
        return towers_text(self.whole_state(), floor="table")

    def picture(self) -> Svg:
        """The current state."""
        return towers_picture(self.whole_state(), "green on red", floor="table")
