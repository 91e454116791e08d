"""Pictures of the blocks worlds."""

from collections.abc import Callable, Sequence

from relrl_logic.logic.terms import State, Term, show
from relrl_logic.worlds.pictures.canvas import Canvas, Svg, text_width
from relrl_logic.worlds.rendering import arguments_of, towers_of

_HEIGHT = 28
_GAP = 10
_PAINTS = ("red", "green", "blue", "yellow", "purple")

Towers = Sequence[Sequence[Term]]


def _block(canvas: Canvas, x: float, level: int, width: float, name: str, fill: str) -> None:
    top = -_HEIGHT * (level + 1)
    canvas.rect(x, top, width, _HEIGHT - 1, fill=fill, radius=3, stroke="grey")
    canvas.text(x + width / 2, top + _HEIGHT / 2, name, fill="ink" if fill == "faint" else "black")


def _stand(canvas: Canvas, left: float, towers: Towers, paint: Callable[[Term], str]) -> float:
    """Draws towers side by side, and returns their right edge."""
    width = max(_HEIGHT, *(text_width(show(b)) + 10 for tower in towers for b in tower))
    for column, tower in enumerate(towers):
        for level, block in enumerate(tower):
            _block(canvas, left + column * (width + _GAP), level, width, show(block), paint(block))
    return left + len(towers) * (width + _GAP) - _GAP


def _floor(canvas: Canvas, left: float, right: float, name: str, *, drawn: bool = True) -> None:
    if drawn:
        canvas.line(left - 6, 1, right + 6, 1, thickness=3)
    canvas.text((left + right) / 2, 16, name, fill="grey")


def _sample(canvas: Canvas, fill: str) -> Callable[[float, float], None]:
    return lambda x, y: canvas.rect(x - 8, y - 8, 16, 16, fill=fill, radius=3, stroke="grey")


def towers_picture(state: State, aim: str = "", floor: str = "floor") -> Svg:
    """The goal stands beside the towers. `aim` words one that the state does not hold."""
    canvas = Canvas("Towers of blocks")
    towers = towers_of(arguments_of(state, "on", 2), floor) or [["?"]]
    wanted = arguments_of(state, "goal_on", 2)
    whole = towers_of(wanted, floor)
    pair = [] if whole else [list(each[::-1]) for each in wanted]

    def paint(block: Term) -> str:
        if any(block in each for each in pair):
            return "yellow"
        return str(block) if block in _PAINTS else "faint"

    # The floor has spare room, so that a small world keeps its width as the blocks move.
    right = max(_stand(canvas, 0, towers, paint), min(sum(map(len, towers)), 5) * 38 - _GAP)
    _floor(canvas, 0, right, floor)
    if goal := whole or pair:
        left = right + 44
        _floor(canvas, left, _stand(canvas, left, goal, paint), "goal", drawn=bool(whole))
    if pair:
        canvas.key("named in the goal", _sample(canvas, "yellow"))
    if aim:
        canvas.key(f"Goal: {aim}")
    return canvas.svg()


def deictic_picture(state: State) -> Svg:
    """The whole state. The agent sees only the block in focus, the hand and a marker nearby."""
    canvas, width = Canvas("Blocks, with a focus and a marker"), 56

    def colour(block: Term) -> str:
        return str(block[0] if isinstance(block, tuple) else block)

    def draw(block: Term, x: float, level: int) -> None:
        name = colour(block)
        _block(canvas, x, level, width, name, name if name in _PAINTS else "faint")

    def focus(x: float, y: float, across: float = 16, up: float = 14) -> None:
        canvas.rect(x - across / 2, y - up / 2, across, up, thickness=3, radius=4)

    def marker(x: float, y: float) -> None:
        canvas.polygon(x - 5, y, x + 5, y - 6, x + 5, y + 6, fill="purple")

    places = arguments_of(state, "at", 3)
    for block, column, level in places:
        draw(block, (column - 1) * (width + 24), level)
    for block, column, level in places:
        x, y = (column - 1) * (width + 24) + width / 2, -_HEIGHT * (level + 0.5)
        if ("focused", block) in state:
            focus(x, y, width + 4, _HEIGHT + 2)
        if ("marked", block) in state:
            marker(x + width / 2 + 9, y)
    hand = max(column for _, column, _ in places) * (width + 24) + 6
    canvas.rect(hand - 4, -3 * _HEIGHT - 4, width + 8, _HEIGHT + 7, stroke="grey", dashed=True)
    canvas.text(hand + width / 2, -1.5 * _HEIGHT, "hand", fill="grey")
    for (block,) in arguments_of(state, "held", 1):
        draw(block, hand, 2)
    canvas.key("focus: the only block seen", focus)
    canvas.key("marker", marker)
    canvas.key("Goal: hold the green block")
    return canvas.svg()
