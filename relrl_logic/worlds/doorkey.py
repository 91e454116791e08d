"""MiniGrid's DoorKey, fully observed."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.gym import GymWorld
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.grids import doorkey_picture

try:
    from minigrid.core.actions import Actions
    from minigrid.core.constants import IDX_TO_OBJECT, OBJECT_TO_IDX, STATE_TO_IDX
    from minigrid.envs import DoorKeyEnv
    from minigrid.wrappers import FullyObsWrapper
except ImportError:
    raise RelRLError("DoorKey needs MiniGrid: pip install 'relrl-logic[minigrid]'") from None

_SMALLEST, _LARGEST = 5, 1000
_HEADINGS = ("east", "south", "west", "north")
_DOOR_STATES = {number: name for name, number in STATE_TO_IDX.items()}
# MiniGrid lists its other two actions, drop and done, as unused in DoorKey.
_ACTIONS = {
    ("go", "ahead"): Actions.forward,
    ("go", "left"): Actions.left,
    ("go", "right"): Actions.right,
    ("pickup",): Actions.pickup,
    ("toggle",): Actions.toggle,
}


def _describe(observation: dict[str, Any]) -> Iterator[Atom]:
    image = observation["image"]
    for x, y in np.argwhere(image[:, :, 0] != OBJECT_TO_IDX["empty"]).tolist():
        kind, _, status = image[x, y].tolist()
        name = IDX_TO_OBJECT[kind]
        if name == "wall":
            yield "wall", x, y
        elif name == "agent":
            yield "agent", x, y, _HEADINGS[status]
        else:
            yield "at", name, x, y
        if name == "door":
            yield "door", _DOOR_STATES[status]


def _at_goal(reward: float, terminated: bool) -> bool:
    return terminated


class DoorKey(GymWorld):
    """MiniGrid's DoorKey, in full view. Each episode draws a size, which counts the walls.

    Sizes run from 5 to 1,000, and are its `tasks()`. States hold `agent(X, Y, Heading)`,
    `door(Status)`, `wall(X, Y)`, and `at(Thing, X, Y)` for the key, the door and the goal. The
    actions are `go(ahead)`, the turns `go(left)` and `go(right)`, `pickup` and `toggle`. MiniGrid's
    `drop` and `done`, which it lists as unused here, are not offered.
    """

    def __init__(self, size: int | Iterable[int] = (5, 6)) -> None:
        given = size if isinstance(size, Iterable) and not isinstance(size, str) else [size]
        sizes = sorted({checks.whole("size", each, _SMALLEST, _LARGEST) for each in given})
        if not sizes:
            raise RelRLError("DoorKey needs at least one size")
        # The agent's own view is computed at every step and never used, so it is kept small.
        self._grids = {
            each: FullyObsWrapper(DoorKeyEnv(size=each, agent_view_size=3)) for each in sizes
        }
        super().__init__(self._grids[sizes[0]], _describe, _ACTIONS, success=_at_goal)

    def tasks(self) -> list[int]:
        return list(self._grids)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        drawn, layout = self.np_random.choice(self.tasks()), self.np_random.integers(2**31)
        size = (options or {}).get("task", drawn)
        if size not in self._grids:
            raise RelRLError(f"unknown task {size!r}; the sizes are {self.tasks()}")
        self.env = self._grids[size]
        return super().reset(seed=int(layout))

    def picture(self) -> Svg:
        """The current state."""
        return doorkey_picture(self._current())

    def render(self) -> str:
        return str(self.env.get_wrapper_attr("pprint_grid")())
