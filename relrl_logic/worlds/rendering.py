"""States as text for people."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence

from relrl_logic.logic.terms import Atom, State, Term, predicate_of, show, to_text

_WIDTH = 80


def _natural(term: Term) -> list[str | int]:
    """An order in which b2 comes before b10."""
    parts = re.split(r"([0-9]+)", show(term))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def facts_text(state: Iterable[Atom]) -> str:
    """Any state, with a paragraph for each predicate."""
    ordered = sorted(state, key=lambda atom: (predicate_of(atom), _natural(atom)))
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


def _arguments(state: State, name: str, arity: int) -> list[Atom]:
    found = [atom for atom in state if predicate_of(atom) == (name, arity)]
    return [atom[1:] for atom in sorted(found, key=_natural)]


def _towers(pairs: Sequence[Atom]) -> list[list[Term]] | None:
    """Each from the bottom up, or None if these (upper, lower) pairs are not towers."""
    upper = {lower: block for block, lower in pairs if lower != "floor"}
    towers = [[block] for block, lower in pairs if lower == "floor"]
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


def towers_text(state: State) -> str:
    """Blocks as towers, with the goal and any other facts below them."""
    towers = _towers(_arguments(state, "on", 2))
    if towers is None:
        return facts_text(state)
    lines, shown = _drawn(towers), {("on", 2), ("clear", 1)}
    goal = _towers(_arguments(state, "goal_on", 2))
    if goal is not None and sum(map(len, goal)) > 1:
        lines += ["", "goal:", *_drawn(goal)]
        shown.add(("goal_on", 2))
    rest = facts_text(atom for atom in state if predicate_of(atom) not in shown)
    return "\n".join([*lines, rest]).rstrip()
