"""A board as text, written and read, and as a picture."""

from collections.abc import Mapping
from typing import NamedTuple

from relrl_logic.errors import RelRLError
from relrl_logic.worlds.go.board import (
    COLUMNS,
    SIDE,
    Frame,
    Point,
    Position,
    Problem,
    beside,
    connected_parts,
    name_of,
)
from relrl_logic.worlds.go.solver import MOST_POINTS
from relrl_logic.worlds.pictures import Canvas, Svg

_BLACK, _WHITE, _MARKED, _OPEN, _KO, _OUTSIDE = "XO@.*-"
_SPACING = 28


class Board(NamedTuple):
    """The sign of each point, in a rectangle around a problem."""

    columns: range
    rows: range
    signs: Mapping[Point, str]


def board_of(frame: Frame, position: Position) -> Board:
    xs, ys = zip(*frame.wall, *frame.marked, *frame.points, strict=True)
    columns, rows = range(min(xs), max(xs) + 1), range(max(ys), min(ys) - 1, -1)
    signs = {(x, y): _OUTSIDE for x in columns for y in rows}
    signs |= dict.fromkeys([*frame.points, *frame.marked], _OPEN)
    signs |= dict.fromkeys(frame.points_of(position.black), _BLACK)
    white = frame.points_of(position.white)
    signs |= dict.fromkeys(white, _WHITE) | dict.fromkeys(white & frame.marked, _MARKED)
    if position.ko is not None:
        signs[frame.points[position.ko]] = _KO
    return Board(columns, rows, signs)


def write(board: Board) -> str:
    lines = [f"{y + 1:2} " + " ".join(board.signs[x, y] for x in board.columns) for y in board.rows]
    return "\n".join([*lines, "   " + " ".join(COLUMNS[x] for x in board.columns)])


def _signs(text: str) -> dict[Point, str]:
    lines = [line.split() for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    letters = "".join(lines.pop()).lower() if lines else ""
    if not lines or letters not in COLUMNS:
        raise RelRLError(
            "a diagram has numbered rows, and then a line with the letters of its columns "
            f"(a run of {COLUMNS})"
        )
    signs: dict[Point, str] = {}
    rows = [str(row + 1) for row in range(SIDE)]
    for above, (label, *rest) in zip([None, *lines], lines, strict=False):
        if label not in rows or (above and int(label) != int(above[0]) - 1):
            raise RelRLError(
                f"a diagram's rows start with their numbers, which count down within {SIDE} to 1, "
                f"but one starts with {label!r}"
            )
        row = "".join(rest)
        if len(row) != len(letters) or set(row) - {_BLACK, _WHITE, _MARKED, _OPEN, _OUTSIDE}:
            raise RelRLError(
                f"row {label} of the diagram needs {len(letters)} of the signs X O @ . -, "
                f"but is {' '.join(rest)!r}"
            )
        signs |= {(COLUMNS.index(letters) + x, int(label) - 1): sign for x, sign in enumerate(row)}
    return signs


def read(text: str) -> Problem:
    """The inverse of `write`, for a position without a ko."""
    signs = _signs(text)
    black, white, marked, empty = (
        {point for point in signs if signs[point] == sign}
        for sign in (_BLACK, _WHITE, _MARKED, _OPEN)
    )
    strings = [string for string in connected_parts(white | marked) if string & marked]
    if len(strings) != 1:
        raise RelRLError(f"a diagram marks one white string with @, not {len(strings)}")
    marked = strings[0]
    drawn = black | white | marked | empty
    if leaks := {point for point in drawn - black if beside([point]) - drawn}:
        raise RelRLError(f"Black's wall does not enclose {name_of(min(leaks))} in the diagram")
    wall = {point for part in connected_parts(black) if beside(part) - drawn for point in part}
    points = drawn - wall - marked
    if not 0 < len(points) <= MOST_POINTS:
        raise RelRLError(
            f"a diagram needs 1 to {MOST_POINTS} points inside the wall, besides the marked "
            f"string, but this has {len(points)}"
        )
    frame = Frame(tuple(sorted(points)), frozenset(marked), frozenset(wall))
    graph = frame.graph
    start = Position(frame.nodes_at(black) | graph.wall, frame.nodes_at(white) | graph.marked)
    for stones in (start.black, start.white):
        if smothered := graph.smothered(stones, graph.empty(start)):
            stone = name_of(min(frame.points_of(smothered)))
            raise RelRLError(f"the stone at {stone} in the diagram has no liberty")
    return Problem(frame, start)


def draw(board: Board, latest: Mapping[Point, str], caption: str) -> Svg:
    """`latest` has a label for the stones that were just played."""
    canvas = Canvas(f"A life-and-death problem. {caption}")
    _grid(canvas, board)

    def stone(x: float, y: float, sign: str, radius: float = _SPACING / 2 - 1) -> None:
        canvas.circle(x, y, radius, fill="black" if sign == _BLACK else "white", stroke="black")
        if sign == _MARKED:
            size = radius / 2
            corners = (x, y - size, x - 0.87 * size, y + size / 2, x + 0.87 * size, y + size / 2)
            canvas.polygon(*corners, stroke="black")

    def ko(x: float, y: float) -> None:
        canvas.rect(x - 6, y - 6, 12, 12, fill="red", stroke="black")

    canvas.key("the string to capture", lambda x, y: stone(x, y, _MARKED, 8))
    for point, sign in board.signs.items():
        x, y = _SPACING * point[0], -_SPACING * point[1]
        if sign == _KO:
            ko(x, y)
            canvas.key("forbidden by ko", ko)
        elif sign == _OPEN:
            canvas.circle(x, y, 4, fill="blue", stroke="black")
            canvas.key("open", lambda x, y: canvas.circle(x, y, 4, fill="blue", stroke="black"))
        elif sign != _OUTSIDE:
            stone(x, y, sign)
            if point in latest:
                canvas.text(x, y, latest[point], fill="white" if sign == _BLACK else "black")
    canvas.key(caption)
    return canvas.svg()


def _grid(canvas: Canvas, board: Board) -> None:
    """Lines run on past the stones, except at the edge of the board, which is drawn thick."""
    margin, last = 0.75, SIDE - 1
    left, right = board.columns[0] - margin, board.columns[-1] + margin
    top, bottom = board.rows[0] + margin, board.rows[-1] - margin
    width, height = _SPACING * (right - left), _SPACING * (top - bottom)
    canvas.rect(_SPACING * left, -_SPACING * top, width, height, fill="wood", stroke="none")
    for x in board.columns:
        ends = (_SPACING * x, -_SPACING * min(top, last), _SPACING * x, -_SPACING * max(bottom, 0))
        canvas.line(*ends, stroke="black", thickness=3 if x in (0, last) else 1)
        canvas.text(_SPACING * x, -_SPACING * bottom + 12, COLUMNS[x])
    for y in board.rows:
        span = (_SPACING * max(left, 0), -_SPACING * y, _SPACING * min(right, last), -_SPACING * y)
        canvas.line(*span, stroke="black", thickness=3 if y in (0, last) else 1)
        canvas.text(_SPACING * left - 5, -_SPACING * y, str(y + 1), anchor="end")
