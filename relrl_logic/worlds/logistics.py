"""The logistics world. Its rules are in prolog/worlds/logistics/world.pl."""

from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import shipped
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.pictures.logistics import logistics_picture
from relrl_logic.worlds.prolog import PrologWorld
from relrl_logic.worlds.rendering import logistics_text

MOST_OBJECTS = 100


class Logistics(PrologWorld):
    """Trucks carry boxes between cities, and having every box at its destination pays 1.

    The defaults are the first setting of Croonenborghs et al. (2006). The second is
    `Logistics(boxes=4, trucks=2, cities=2, goals=3)`.

    States hold `box_on_truck/2`, `box_in_city/2`, `truck_in_city/2` and `destination/2`. The
    actions are `load_box_on_truck(Box, Truck)`, `unload_box_on_truck(Box, Truck)` and
    `move(Truck, City)`.

    Args:
        goals: How many boxes have a destination; by default, all. Each episode draws them anew.
        moves: "all" offers every ground action, and an illegal one changes nothing; or "legal".
        slip: The chance that a box slips back as it is loaded or unloaded.
        time_limit: Truncates an episode after this many steps.
    """

    def __init__(
        self,
        boxes: int = 2,
        trucks: int = 3,
        cities: int = 2,
        goals: int | None = None,
        *,
        moves: str = "all",
        slip: float = 0.0,
        time_limit: int | None = 150,
    ) -> None:
        sizes = {
            "boxes": checks.whole("boxes", boxes, 1),
            "trucks": checks.whole("trucks", trucks, 1),
            "cities": checks.whole("cities", cities, 2),
        }
        for name, size in sizes.items():
            if size > MOST_OBJECTS:
                raise RelRLError(f"{name} must be {MOST_OBJECTS} at most, not {size}")
        goals = boxes if goals is None else checks.whole("goals", goals, 1)
        if goals > boxes:
            raise RelRLError(f"goals must not exceed the number of boxes, {boxes}, but is {goals}")
        self._limit = None if time_limit is None else checks.whole("time_limit", time_limit, 1)
        super().__init__(
            shipped("logistics", "world.pl"),
            goals=goals,
            moves=checks.one_of("moves", moves, ("all", "legal")),
            slip=checks.number("slip", slip, 0, 1, ends="[)"),
            **sizes,
        )
        self._deterministic = not slip

    def _time_limit(self) -> int | None:
        return self._limit

    def picture(self) -> Svg:
        """The current state."""
        return logistics_picture(self.whole_state())

    def render(self) -> Any:
        return logistics_text(self.whole_state())
