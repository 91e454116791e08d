"""The blocks world. Its rules are in prolog/worlds/blocks/world.pl."""

import itertools
import string
from collections.abc import Iterable, Sequence
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import shipped
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.blocks import towers_picture
from relrl_logic.worlds.prolog import PrologWorld
from relrl_logic.worlds.rendering import towers_text

GOALS = ("stack", "unstack", "on", "tower")
MOST_BLOCKS = 1000
_AIMS = {"stack": "one tower", "unstack": "all on the floor"}

Towers = Sequence[Sequence[str]]


class BlocksWorld(PrologWorld):
    """Blocks are moved one at a time, and the goal pays 1 and ends the episode.

    States hold `on(X, Y)`, `clear(X)` and `goal_on(A, B)`. The action is `move(X, Y)`, in which Y
    may be `floor`.

    Args:
        blocks: A size from 2 to 1,000, or several from which each episode draws one.
        goal: "stack" (one tower), "unstack" (all on the floor), "on" (one block on another) or
            "tower" (a whole configuration, drawn for each episode; it has no `optimal_steps`).
        moves: "legal", or "all" to offer every ground move; an illegal one changes nothing.
        start: Towers, each bottom first, such as `["ab", "c"]`. It replaces `blocks`. By default
            every state that does not meet the goal is equally likely.
        pair: The two blocks of the goal "on". By default each episode draws them.
        step_cost: Taken off the reward at every step.
        slip: The chance that a block on its way to another falls to the floor.
        extra_steps: Truncates an episode this many steps after the fewest possible.
    """

    def __init__(
        self,
        blocks: int | Iterable[int] = 5,
        goal: str = "on",
        *,
        moves: str = "legal",
        start: Towers | None = None,
        pair: Sequence[str] | None = None,
        step_cost: float = 0.0,
        slip: float = 0.0,
        extra_steps: int | None = None,
    ) -> None:
        several = (
            blocks if isinstance(blocks, Iterable) and not isinstance(blocks, str) else [blocks]
        )
        sizes = [checks.whole("blocks", size, 2) for size in several]
        if not sizes or max(sizes) > MOST_BLOCKS:
            raise RelRLError(f"blocks must name at least one size, each {MOST_BLOCKS} at most")
        checks.one_of("goal", goal, GOALS)
        towers = None if start is None else _checked_towers(start)
        names = list(itertools.chain(*towers)) if towers else _block_names(min(sizes))
        if pair is not None and (
            goal != "on" or len(pair) != 2 or len(set(pair) & set(names)) != 2
        ):
            raise RelRLError(f'pair must be two of the blocks, with the goal "on", not {pair!r}')
        if towers and _solved(towers, goal, pair):
            raise RelRLError(f"the start {start!r} already meets the goal")
        if goal == "tower" and extra_steps is not None:
            raise RelRLError('extra_steps needs optimal_steps, which "tower" does not have')
        self._extra_steps = (
            None if extra_steps is None else checks.whole("extra_steps", extra_steps)
        )
        super().__init__(
            shipped("blocks", "world.pl"),
            blocks=sizes,
            goal=goal,
            moves=checks.one_of("moves", moves, ("legal", "all")),
            starts=[towers] if towers else [],
            pair=list(pair or ()),
            step_cost=checks.number("step_cost", step_cost),
            slip=checks.number("slip", slip, 0, 1, ends="[)"),
        )
        self._deterministic = not slip
        self._aim = _AIMS.get(goal, "")

    def _time_limit(self) -> int | None:
        if self._extra_steps is None:
            return None
        return (self.optimal_steps() or 0) + self._extra_steps

    def picture(self) -> Svg:
        """The current state."""
        return towers_picture(self.whole_state(), self._aim)

    def render(self) -> Any:
        return towers_text(self.whole_state())


def _block_names(size: int) -> list[str]:
    return [*string.ascii_lowercase[:size], *(f"b{number}" for number in range(27, size + 1))]


def _checked_towers(start: Towers) -> list[list[str]]:
    if isinstance(start, Sequence) and not isinstance(start, str):
        towers = [list(tower) if isinstance(tower, Sequence) else [] for tower in start]
        names = list(itertools.chain(*towers))
        named = all(isinstance(name, str) and name != "floor" for name in names)
        if all(towers) and named and len(set(names)) == len(names) >= 2:
            return towers
    raise RelRLError(
        f'start must list towers of two or more distinct blocks in all, such as ["ab", "c"], '
        f"not {start!r}"
    )


def _solved(towers: list[list[str]], goal: str, pair: Sequence[str] | None) -> bool:
    if goal == "on":
        stacked = {(upper, lower) for tower in towers for lower, upper in itertools.pairwise(tower)}
        return pair is not None and tuple(pair) in stacked
    if goal == "stack":
        return len(towers) == 1
    return goal == "unstack" and all(len(tower) == 1 for tower in towers)
