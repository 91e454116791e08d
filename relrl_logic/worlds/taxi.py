"""Dietterich's Taxi, from Gymnasium."""

from collections.abc import Iterator
from typing import Any, cast

import gymnasium
from gymnasium.envs.registration import find_highest_version

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.gym import GymWorld
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.grids import taxi_picture

_MOVES = [("move", direction) for direction in ("south", "north", "east", "west")]
_IN_TAXI = 4


def _delivered(reward: float, terminated: bool) -> bool:
    return terminated


class Taxi(GymWorld):
    """Gymnasium's Taxi. Positions are (column, row), from the north-west corner.

    States hold `taxi(Column, Row)`, `at(destination, Column, Row)`, `wall_east_of(Column, Row)`,
    and `at(passenger, Column, Row)` or `aboard`. All six actions are always on offer: `move(north)`
    and the like, `pickup` and `dropoff`.
    """

    def __init__(self) -> None:
        name = f"Taxi-v{find_highest_version(None, 'Taxi')}"
        env = gymnasium.make(name, render_mode="ansi")
        super().__init__(env, self._describe, [*_MOVES, "pickup", "dropoff"], success=_delivered)
        self._game = cast(Any, env.unwrapped)
        self._walls = [
            ("wall_east_of", column, row)
            for row in range(self._game.max_row + 1)
            for column in range(self._game.max_col)
            if self._game.desc[row + 1, 2 * column + 2] == b"|"
        ]

    def picture(self) -> Svg:
        """The current state."""
        return taxi_picture(self._current(), self._game.max_col + 1, self._game.max_row + 1)

    def _describe(self, observation: int) -> Iterator[Atom]:
        row, column, passenger, destination = self._game.decode(observation)
        stands = self._game.locs
        yield "taxi", column, row
        yield "at", "destination", *reversed(stands[destination])
        if passenger == _IN_TAXI:
            yield ("aboard",)
        else:
            yield "at", "passenger", *reversed(stands[passenger])
        yield from self._walls
