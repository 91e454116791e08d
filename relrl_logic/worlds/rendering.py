"""States as text for people."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence

from relrl_logic.logic.terms import Atom, State, Term, predicate_of, show, to_text

_WIDTH = 60


def natural_order(term: Term) -> list[str | int]:
    """An order in which b2 comes before b10."""
    parts = re.split(r"([0-9]+)", show(term))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def facts_text(state: Iterable[Atom]) -> str:
    """Any state, with a paragraph for each predicate."""
    ordered = sorted(state, key=lambda atom: (predicate_of(atom), natural_order(atom)))
    return "\n".join(
        textwrap.fill(
            " ".join(map(to_text, atoms)),
            _WIDTH,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for _, atoms in itertools.groupby(ordered, predicate_of)
    )


def arguments_of(state: State, name: str, arity: int) -> list[Atom]:
    found = [atom for atom in state if predicate_of(atom) == (name, arity)]
    return [atom[1:] for atom in sorted(found, key=natural_order)]


def towers_of(pairs: Sequence[Atom], floor: str) -> list[list[Term]] | None:
    """Each from the bottom up, or None if these (upper, lower) pairs are not towers."""
    upper = {lower: block for block, lower in pairs if lower != floor}
    towers = [[block] for block, lower in pairs if lower == floor]
    for tower in towers:
        while tower[-1] in upper:
            tower.append(upper.pop(tower[-1]))
    blocks = [block for tower in towers for block in tower]
    return towers if blocks and len(blocks) == len(set(blocks)) == len(pairs) else None


def _columns(columns: Sequence[Sequence[str]]) -> list[str]:
    """Cells from the bottom up, standing on a floor."""
    width = max(len(cell) for column in columns for cell in column)
    rows = [
        " ".join(cell.center(width) for cell in row)
        for row in itertools.zip_longest(*columns, fillvalue="")
    ]
    return [*(row.rstrip() for row in reversed(rows)), "=" * len(rows[0])]


def _drawn(towers: list[list[Term]]) -> list[str]:
    width = max(len(show(block)) for tower in towers for block in tower)
    return _columns([[f"[{show(block):^{width}}]" for block in tower] for tower in towers])


def towers_text(state: State, floor: str = "floor") -> str:
    """Blocks as towers, with the goal and any other facts below them."""
    towers = towers_of(arguments_of(state, "on", 2), floor)
    if towers is None:
        return facts_text(state)
    lines, shown = _drawn(towers), {("on", 2), ("clear", 1)}
    goal = towers_of(arguments_of(state, "goal_on", 2), floor)
    if goal is not None and sum(map(len, goal)) > 1:
        lines += ["", "goal:", *_drawn(goal)]
        shown.add(("goal_on", 2))
    rest = facts_text(atom for atom in state if predicate_of(atom) not in shown)
    return "\n".join([*lines, rest]).rstrip()


def logistics_text(state: State) -> str:
    """A line for each city in use, with its boxes and trucks. An arrow is a box's destination."""
    goals = {box: f"->{show(city)}" for box, city in arguments_of(state, "destination", 2)}

    def boxes(relation: str, place: Term) -> list[str]:
        here = [box for box, where in arguments_of(state, relation, 2) if where == place]
        return [show(box) + goals.get(box, "") for box in here]

    parked = arguments_of(state, "truck_in_city", 2)
    located = [
        *parked,
        *arguments_of(state, "box_in_city", 2),
        *arguments_of(state, "destination", 2),
    ]
    lines = []
    for city in sorted({city for _, city in located}, key=natural_order):
        trucks = [
            f"{show(truck)}[{' '.join(boxes('box_on_truck', truck))}]"
            for truck, where in parked
            if where == city
        ]
        lines.append("  ".join([f"{show(city)}:", *boxes("box_in_city", city), *trucks]))
    return "\n".join(lines)


def deictic_text(state: State) -> str:
    """The deictic world's whole state, not what the agent sees of it."""

    def colour(block: Term) -> str:
        return str(block[0] if isinstance(block, tuple) else block)

    def cell(block: Term) -> str:
        focus, marker = ("focused", block) in state, ("marked", block) in state
        return f"{'>' if focus else ' '}[{colour(block):^5}]{'*' if marker else ' '}"

    placed = sorted(arguments_of(state, "at", 3), key=lambda place: place[1:])
    stacks = itertools.groupby(placed, lambda place: place[1])
    drawn = _columns([[cell(block) for block, _, _ in stack] for _, stack in stacks])
    held = ", ".join(colour(block) for (block,) in arguments_of(state, "held", 1)) or "nothing"
    return "\n".join([*drawn, f"> focus   * marker   holding {held}"])


def tmaze_text(state: State, length: int) -> str:
    """The T-maze's whole state: @ is the agent, and $ the arm that pays. Left is up."""

    def arm(side: str) -> str:
        mark = "@" if ("turned", side) in state else "$" if ("goal", side) in state else "."
        return "  " * length + mark

    walking = not arguments_of(state, "turned", 1)
    corridor = ("@" if walking and ("position", n) in state else "." for n in range(length + 1))
    return "\n".join([arm("left"), " ".join(corridor), arm("right")])
