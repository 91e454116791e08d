"""A picture of the logistics world."""

from relrl_logic.logic.terms import State, Term, show
from relrl_logic.worlds.pictures.canvas import Canvas, Svg, text_width
from relrl_logic.worlds.rendering import arguments_of, natural_order

_ROW = 30
_ACROSS = 2


def logistics_picture(state: State) -> Svg:
    """A panel for each city in use, with its boxes and then its trucks."""
    canvas = Canvas("Cities, with their boxes and trucks")
    goals = {pair[0]: pair[1] for pair in arguments_of(state, "destination", 2)}
    lying, loaded, parked = (
        arguments_of(state, name, 2) for name in ("box_in_city", "box_on_truck", "truck_in_city")
    )
    cities = sorted({city for _, city in [*lying, *parked, *goals.items()]}, key=natural_order)
    labels = {
        box: show(box) + (f" → {show(goals[box])}" if box in goals else "")
        for box, _ in [*lying, *loaded]
    }
    box_width = max(map(text_width, labels.values()), default=0) + 12
    cab = max((text_width(show(truck)) for truck, _ in parked), default=0) + 14
    width = box_width + cab + 34

    def at(pairs: list[tuple[Term, ...]], place: Term) -> list[Term]:
        return [thing for thing, where in pairs if where == place]

    def crate(x: float, y: float, across: float, fill: str) -> None:
        canvas.rect(x, y - 10, across, 20, fill=fill, stroke="grey")

    def box(name: Term, x: float, y: float, place: Term | None) -> None:
        crate(x, y, box_width, "green" if name in goals and goals[name] == place else "yellow")
        canvas.text(x + box_width / 2, y, labels[name], fill="black")

    def truck(name: Term, x: float, top: float) -> float:
        cargo = at(loaded, name)
        bottom = top + max(1, len(cargo)) * 24 + 4
        canvas.rect(x, top, box_width + 8, bottom - top, fill="faint", stroke="grey")
        canvas.rect(x + box_width + 8, bottom - 22, cab, 22, fill="blue", stroke="grey", radius=5)
        canvas.text(x + box_width + 8 + cab / 2, bottom - 11, show(name), fill="black")
        for wheel in (x + 14, x + box_width + 8 + cab / 2):
            canvas.circle(wheel, bottom + 2, 4, fill="grey", stroke="none")
        for number, each in enumerate(cargo):
            box(each, x + 4, top + 14 + 24 * number, None)
        return bottom + 14

    def contents(city: Term, left: float, top: float) -> float:
        canvas.text(left + 10, top + 15, f"city {show(city)}", anchor="start", bold=True)
        y = top + _ROW
        for each in at(lying, city):
            box(each, left + 12, y + 10, city)
            y += _ROW - 4
        for each in at(parked, city):
            y = truck(each, left + 12, y)
        return y + 4

    top = 0.0
    for first in range(0, len(cities), _ACROSS):
        row = list(enumerate(cities[first : first + _ACROSS]))
        bottom = max(contents(city, n * (width + 10), top) for n, city in row)
        for n, _ in row:
            canvas.rect(n * (width + 10), top, width, bottom - top, stroke="line", radius=8)
        top = bottom + 10
    canvas.key("box → its destination", lambda x, y: crate(x - 8, y, 16, "yellow"))
    canvas.key("delivered", lambda x, y: crate(x - 8, y, 16, "green"))
    canvas.key(
        "truck, with its load behind",
        lambda x, y: canvas.rect(x - 8, y - 8, 16, 16, fill="blue", stroke="grey", radius=5),
    )
    return canvas.svg()
