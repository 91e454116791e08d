"""The rules of Go, inside a wall of black stones.

A problem has a few open points, on which stones come and go. All else is fixed until the game is
over: White's marked string, and Black's wall, which has liberties outside. So the rules see a small
graph, of the open points and one node for each of those two. A set of nodes is a bit mask.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

COLUMNS = "abcdefghjklmnopqrst"
SIDE = len(COLUMNS)

Point = tuple[int, int]
"""Column and row, from (0, 0) at the lower left."""

Move = int | None
"""The number of an open point, or None for a pass."""


def name_of(point: Point) -> str:
    return f"{COLUMNS[point[0]]}{point[1] + 1}"


def _shifted(points: Iterable[Point], steps: list[Point]) -> set[Point]:
    moved = {(x + right, y + up) for x, y in points for right, up in steps}
    return {(x, y) for x, y in moved if 0 <= x < SIDE and 0 <= y < SIDE}


def beside(points: Iterable[Point]) -> set[Point]:
    """The points that a line joins to one of these."""
    return _shifted(points, [(1, 0), (-1, 0), (0, 1), (0, -1)])


def around(points: set[Point]) -> set[Point]:
    """The ring that encloses these points, corners included."""
    return _shifted(points, [(right, up) for right in (-1, 0, 1) for up in (-1, 0, 1)]) - points


def connected_parts(points: Iterable[Point]) -> list[set[Point]]:
    left, parts = set(points), []
    while left:
        part, edge = set(), {min(left)}
        while edge:
            part |= edge
            left -= edge
            edge = beside(edge) & left
        parts.append(part)
    return parts


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Position(NamedTuple):
    """The nodes of each colour, and the point that ko forbids to the player whose turn it is."""

    black: int
    white: int
    ko: int | None = None


@dataclass(frozen=True)
class Graph:
    """All that the rules need to know of a problem's shape.

    Args:
        neighbours: For each open point, then for the marked string, and then for the wall.
    """

    neighbours: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return len(self.neighbours) - 2

    @cached_property
    def marked(self) -> int:
        return 1 << self.size

    @cached_property
    def wall(self) -> int:
        return 2 << self.size

    def empty(self, position: Position) -> int:
        return (self.marked - 1) & ~(position.black | position.white)

    def touching(self, nodes: int) -> int:
        found = 0
        while nodes:
            lowest = nodes & -nodes
            found |= self.neighbours[lowest.bit_length() - 1]
            nodes ^= lowest
        return found

    def joined(self, seeds: int, stones: int) -> int:
        """The strings of `stones` that hold any of the seeds."""
        found = edge = seeds & stones
        while edge:
            edge = self.touching(edge) & stones & ~found
            found |= edge
        return found

    def strings(self, stones: int) -> Iterator[int]:
        while stones:
            string = self.joined(stones & -stones, stones)
            yield string
            stones ^= string

    def smothered(self, stones: int, empty: int) -> int:
        """Those of one colour's stones whose strings have no liberty."""
        return stones & ~self.joined(self.touching(empty) | self.wall, stones)

    def play(self, position: Position, move: Move, *, black: bool) -> Position | None:
        """The position after a move, or None if the point is taken, or it is suicide or ko."""
        if move is None:
            return Position(position.black, position.white)
        stone, empty = 1 << move, self.empty(position)
        if not stone & empty or move == position.ko:
            return None
        own, other = position[:2] if black else (position.white, position.black)
        own, empty = own | stone, empty ^ stone
        taken = self.smothered(other, empty)
        if not taken and self.smothered(own, empty):
            return None
        is_ko = (
            taken.bit_count() == 1 and taken != self.marked and not self.neighbours[move] & ~other
        )
        ko = taken.bit_length() - 1 if is_ko else None
        return Position(own, other ^ taken, ko) if black else Position(other ^ taken, own, ko)

    def moves(self, position: Position, *, black: bool) -> dict[Move, Position]:
        """Each legal move with its result. The pass is last."""
        tried: list[Move] = [*members(self.empty(position)), None]
        results = ((move, self.play(position, move, black=black)) for move in tried)
        return {move: result for move, result in results if result is not None}

    def is_captured(self, position: Position) -> bool:
        return not position.white & self.marked


@dataclass(frozen=True)
class Frame:
    """Where a problem's open points, marked string and wall lie on the board."""

    points: tuple[Point, ...]
    marked: frozenset[Point]
    wall: frozenset[Point]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the graph's nodes."""
        return (*map(name_of, self.points), "marked", "wall")

    @cached_property
    def _nodes(self) -> list[frozenset[Point]]:
        return [*(frozenset({point}) for point in self.points), self.marked, self.wall]

    @cached_property
    def graph(self) -> Graph:
        return Graph(tuple(self.nodes_at(beside(node) - node) for node in self._nodes))

    def nodes_at(self, points: set[Point]) -> int:
        return sum(1 << number for number, node in enumerate(self._nodes) if node & points)

    def points_of(self, nodes: int) -> set[Point]:
        return {point for number in members(nodes) for point in self._nodes[number]}


class Problem(NamedTuple):
    """Black is to play, and to capture the marked string."""

    frame: Frame
    start: Position
