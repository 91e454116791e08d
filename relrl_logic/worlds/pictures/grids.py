"""Pictures of the worlds that are grids: Taxi, DoorKey and the T-maze."""

from relrl_logic.logic.terms import State
from relrl_logic.worlds.pictures.canvas import Canvas, Svg
from relrl_logic.worlds.rendering import arguments_of

_HEADINGS = {"east": (1, 0), "south": (0, 1), "west": (-1, 0), "north": (0, -1)}
_MOST_CELLS = 8


def _grid(canvas: Canvas, columns: int, rows: int, cell: float) -> None:
    """Cell (x, y) is centred on (x * cell, y * cell)."""
    left, right, bottom = -cell / 2, (columns - 0.5) * cell, (rows - 0.5) * cell
    every = 1 if cell >= 24 else 5
    for column in range(columns + 1):
        canvas.line(left + column * cell, left, left + column * cell, bottom, stroke="line")
    for row in range(rows + 1):
        canvas.line(left, left + row * cell, right, left + row * cell, stroke="line")
    for column in range(0, columns, every):
        canvas.text(column * cell, left - 11, str(column), fill="grey", size=12)
    for row in range(0, rows, every):
        canvas.text(left - 6, row * cell, str(row), fill="grey", size=12, anchor="end")


def _arrow(canvas: Canvas, x: float, y: float, size: float, heading: str, fill: str) -> None:
    dx, dy = (size * part for part in _HEADINGS[heading])
    canvas.polygon(x + dx, y + dy, x - dx - dy, y - dy + dx, x - dx + dy, y - dy - dx, fill=fill)


def taxi_picture(state: State, columns: int, rows: int) -> Svg:
    canvas, cell = Canvas("The taxi's map, with north at the top"), 44

    def taxi(x: float, y: float, size: float = 8) -> None:
        canvas.rect(x - size, y - size * 0.7, 2 * size, size * 1.4, fill="yellow", radius=size / 3)

    def passenger(x: float, y: float) -> None:
        canvas.circle(x, y, 7, fill="blue")

    def destination(x: float, y: float, size: float = 8) -> None:
        canvas.rect(x - size, y - size, 2 * size, 2 * size, fill="green", stroke="none")

    _grid(canvas, columns, rows, cell)
    places = {name: (x * cell, y * cell) for name, x, y in arguments_of(state, "at", 3)}
    destination(*places["destination"], cell / 2 - 1)
    canvas.rect(-cell / 2, -cell / 2, columns * cell, rows * cell, thickness=3)
    for column, row in arguments_of(state, "wall_east_of", 2):
        x = (column + 0.5) * cell
        canvas.line(x, (row - 0.5) * cell, x, (row + 0.5) * cell, thickness=3)
    ((column, row),) = arguments_of(state, "taxi", 2)
    taxi(column * cell, row * cell + 5, 16)
    if "passenger" in places:
        passenger(places["passenger"][0] - 11, places["passenger"][1] - 12)
    else:
        passenger(column * cell, row * cell + 5)
    canvas.key("taxi", taxi)
    canvas.key("passenger", passenger)
    canvas.key("destination", destination)
    canvas.key("wall", lambda x, y: canvas.line(x, y - 8, x, y + 8, thickness=3))
    canvas.key("North is up.")
    return canvas.svg()


def doorkey_picture(state: State) -> Svg:
    canvas = Canvas("Two rooms, with a door and its key")
    walls = arguments_of(state, "wall", 2)
    size = max(max(wall) for wall in walls) + 1
    cell = min(40, max(18, 300 // size))

    def square(x: float, y: float, fill: str, half: float = 8) -> None:
        canvas.rect(x - half, y - half, 2 * half, 2 * half, fill=fill, stroke="none")

    def key(x: float, y: float, half: float = 8) -> None:
        canvas.line(x, y, x + half, y, x + half, y + half / 2, thickness=2)
        canvas.circle(x - half / 2, y, half / 2, fill="yellow")

    def door(x: float, y: float, half: float = 8, *, shut: bool = True) -> None:
        fill = "wood" if shut else "none"
        canvas.rect(x - half, y - half, 2 * half, 2 * half, fill=fill, dashed=not shut)
        if shut:
            canvas.circle(x + half / 2, y, half / 6, fill="black", stroke="none")

    _grid(canvas, size, size, cell)
    for column, row in walls:
        square(column * cell, row * cell, "grey", cell / 2)
    places = {name: (x * cell, y * cell) for name, x, y in arguments_of(state, "at", 3)}
    status = next((name for (name,) in arguments_of(state, "door", 1)), "open")
    if "goal" in places:
        square(*places["goal"], "green", cell / 2 - 1)
    if "door" in places:
        door(*places["door"], cell / 2 - 2, shut=status != "open")
    if "key" in places:
        key(*places["key"], cell * 0.36)
    ((column, row, heading),) = arguments_of(state, "agent", 3)
    _arrow(canvas, column * cell, row * cell, cell * 0.3, heading, "red")
    canvas.key("agent, facing its tip", lambda x, y: _arrow(canvas, x, y, 7, "east", "red"))
    canvas.key("goal", lambda x, y: square(x, y, "green"))
    canvas.key("wall", lambda x, y: square(x, y, "grey"))
    canvas.key(f"door, {status}", lambda x, y: door(x, y, shut=status != "open"))
    canvas.key("key" if "key" in places else "key, carried", key)
    return canvas.svg()


def tmaze_picture(state: State, length: int) -> Svg:
    """The whole state. Of a long corridor, only the ends and the agent's cell are drawn."""
    canvas, cell = Canvas("A corridor with a cue at its start, and two arms at its end"), 34
    ((position,),), ((side,),) = arguments_of(state, "position", 1), arguments_of(state, "goal", 1)
    turned = [arm for (arm,) in arguments_of(state, "turned", 1)]
    shown = sorted({0, position, length}) if length >= _MOST_CELLS else range(length + 1)

    def square(x: float, y: float, fill: str, half: float = 8, *, hidden: bool = False) -> None:
        canvas.rect(x - half, y - half, 2 * half, 2 * half, fill=fill, stroke="grey", dashed=hidden)

    def agent(x: float, y: float) -> None:
        canvas.circle(x, y, 8, fill="blue")

    x, places = 0, {}
    for before, number in zip([-1, *shown], shown, strict=False):
        if number > before + 1:
            canvas.text(x, 0, "…", fill="grey")
            x += cell
        square(x, 0, "faint", cell / 2)
        if number < length:
            canvas.text(x, cell - 6, str(number), fill="grey", size=12)
        places[number], x = x, x + cell
    arms = {"left": -cell, "right": cell}
    for arm, y in arms.items():
        square(places[length], y, "green" if arm == side else "faint", cell / 2, hidden=arm == side)
        canvas.text(places[length] + cell / 2 + 6, y, arm, anchor="start")
    is_seen = position == 0
    left = min(-cell / 2, places[length] - cell - 80)
    canvas.rect(left, -cell - 14, 92, 24, fill="yellow" if is_seen else "none", dashed=not is_seen)
    canvas.text(left + 46, -cell - 2, f"cue: {side}", fill="black" if is_seen else "grey")
    agent(places[position], arms[turned[0]] if turned else 0)
    canvas.key("agent", agent)
    canvas.key("the arm that pays: hidden", lambda x, y: square(x, y, "green", hidden=True))
    canvas.key("The cue is in sight." if is_seen else "The cue is out of sight.")
    return canvas.svg()
