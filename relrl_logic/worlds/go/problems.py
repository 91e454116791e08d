"""Makes problems, and keeps those for testing apart from those for training.

The generator grows an eye space, rings it with white stones, and makes up to four flaws. It then
puts stones on up to a third of the open points, so that whoever plays first wins and Black needs
three moves or more. A hash that is equal for isomorphic shapes gives a third of them to "test".
"""

import hashlib
from functools import lru_cache
from random import Random

import numpy as np

from relrl_logic.worlds.go.board import (
    SIDE,
    Frame,
    Graph,
    Point,
    Position,
    Problem,
    around,
    beside,
    connected_parts,
    members,
)
from relrl_logic.worlds.go.solver import LIVES, layouts, solve

FEWEST_POINTS = 5
"""Below this there are too few shapes to divide between training and testing."""

SPLITS = ("train", "test")

_ORIGINS = [(0, 0), (SIDE // 2, 0), (SIDE // 2, SIDE // 2)]
"""A corner, a side and the centre."""

_MOST_FLAWS = 4
_FEWEST_MOVES = 3


def fingerprint(graph: Graph) -> bytes:
    """The same for isomorphic graphs, by Weisfeiler and Leman's refinement of colours.

    NetworkX has such a hash, but changes it between versions, and the split must not change.
    """
    colours = [b"point"] * graph.size + [b"marked", b"wall"]
    for _ in range(graph.size):
        colours = [
            hashlib.sha256(colour + b"".join(sorted(colours[n] for n in members(others)))).digest()
            for colour, others in zip(colours, graph.neighbours, strict=True)
        ]
    return hashlib.sha256(b"".join(sorted(colours))).digest()


def split_of(graph: Graph) -> str:
    """A third of the shapes are for testing, with all their positions, wherever they lie."""
    return "test" if int.from_bytes(fingerprint(graph), "big") % 3 == 0 else "train"


@lru_cache(20_000)
def generate(size: int, split: str, number: int) -> Problem:
    """One of an endless, fixed series of problems with `size` open points."""
    random = Random(f"{size} {split} {number}")
    while True:
        frame = _draw_frame(size, random)
        if frame and split_of(frame.graph) == split and (start := _draw_start(frame.graph, random)):
            return Problem(frame, start)


def _draw_frame(size: int, random: Random) -> Frame | None:
    """Grows an eye space and rings it with white stones. Then it makes flaws in the ring."""
    space = {random.choice(_ORIGINS)}
    for _ in range(size - 1 - random.randint(0, min(_MOST_FLAWS, size - 3))):
        # A point is listed once for each neighbour, which favours compact shapes.
        space.add(random.choice(sorted(new for old in space for new in beside([old]) - space)))
    ring = around(space)
    marked, points = set(ring), set(space)
    while len(points) < size and len(marked) > 1:
        is_gap = random.random() < 0.8
        flaw = random.choice(sorted(marked if is_gap else beside(marked) - marked - space))
        marked.discard(flaw)
        # Black may hold a corner of the ring. Any other flaw is a gap, or an outside liberty.
        if flaw not in ring - beside(space) or random.random() < 0.5:
            points.add(flaw)
        marked, *cut_off = sorted(connected_parts(marked), key=len, reverse=True)
        points.update(*cut_off)
    wall = around(points | marked)
    if len(points) != size or len(marked) < 3 or len(connected_parts(wall)) > 1:
        return None
    return _turned(points, marked, wall, random)


def _turned(points: set[Point], marked: set[Point], wall: set[Point], random: Random) -> Frame:
    """By one of the board's eight symmetries."""
    flip_x, flip_y, swap = (random.random() < 0.5 for _ in range(3))

    def turn(point: Point) -> Point:
        x, y = point[::-1] if swap else point
        return SIDE - 1 - x if flip_x else x, SIDE - 1 - y if flip_y else y

    return Frame(
        tuple(sorted(map(turn, points))), frozenset(map(turn, marked)), frozenset(map(turn, wall))
    )


def _draw_start(graph: Graph, random: Random) -> Position | None:
    """A position that whoever plays first wins, with stones on a third of the points at most."""
    black_first, white_first = solve(graph).table
    black, white, _ = layouts(graph.size)
    is_unsettled = (black_first >= _FEWEST_MOVES) & (black_first < LIVES) & (white_first == LIVES)
    # A stone that is joined to its own fixed string would disguise a smaller problem.
    is_loose = (black & graph.touching(graph.wall) | white & graph.touching(graph.marked)) == 0
    by_stones: dict[int, list[Position]] = {}
    for number in np.flatnonzero(is_unsettled & is_loose):
        position = Position(int(black[number]), int(white[number]))
        stones = graph.size - graph.empty(position).bit_count()
        if stones <= graph.size // 3:
            by_stones.setdefault(stones, []).append(position)
    if not by_stones:
        return None
    return random.choice(by_stones[random.choice(sorted(by_stones))])
