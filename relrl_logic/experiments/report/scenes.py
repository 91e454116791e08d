"""How a report shows a state: as the world draws it, and as facts with their changes marked."""

import base64
import io
import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from matplotlib.image import imsave
from rich.text import Text

from relrl_logic.logic.terms import Atom, State, predicate_of, show
from relrl_logic.worlds.gym import GymWorld
from relrl_logic.worlds.protocol import World
from relrl_logic.worlds.rendering import natural_order

_MOST_OF_A_PREDICATE = 40
_MOST_REPEATED = 30


class Snapshot(NamedTuple):
    seen: State
    hidden: State
    image: str | None
    """The address of a picture, which holds it."""
    sketch: list[tuple[str, bool]]
    """The world's own text, in pieces that it did or did not colour."""


class FactRow(NamedTuple):
    """The facts of one predicate."""

    facts: list[tuple[str, str]]
    """Each with its change: "new", "gone" or none."""
    more: int


class Scene(NamedTuple):
    image: str | None
    sketch: list[tuple[str, bool]]
    seen: list[FactRow]
    hidden: list[FactRow]


def data_address(content: bytes, kind: str = "svg+xml") -> str:
    """As an image, even a user's SVG can run no script and fetch nothing."""
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def snapshot(world: World, state: State) -> Snapshot:
    whole = getattr(world, "whole_state", None)
    hidden = frozenset(whole()) - state if callable(whole) else frozenset()
    if callable(picture := getattr(world, "picture", None)):
        return Snapshot(state, hidden, data_address(picture().encode()), [])
    drawn = _rendered(world)
    if isinstance(drawn, np.ndarray):
        imsave(file := io.BytesIO(), drawn, format="png")
        return Snapshot(state, hidden, data_address(file.getvalue(), "png"), [])
    return Snapshot(state, hidden, None, _pieces(drawn) if isinstance(drawn, str) else [])


def _rendered(world: Any) -> object:
    """Our own `render` methods only list the facts, and Gymnasium's may open a window."""
    render = getattr(world, "render", None)
    if isinstance(world, GymWorld) and type(world).render is GymWorld.render:
        is_wanted = world.env.render_mode in ("ansi", "rgb_array")
    else:
        is_wanted = not str(getattr(render, "__module__", "")).startswith("relrl_logic.")
    with suppress(NotImplementedError):
        return render() if is_wanted and callable(render) else None
    return None


def _pieces(terminal_text: str) -> list[tuple[str, bool]]:
    """Colour often marks where the agent is, so it becomes emphasis."""
    text = Text.from_ansi(terminal_text)
    marked = {place for span in text.spans for place in range(span.start, span.end)}
    runs = itertools.groupby(enumerate(text.plain), lambda each: each[0] in marked)
    return [("".join(letter for _, letter in run), is_marked) for is_marked, run in runs]


def scenes(snapshots: Sequence[Snapshot]) -> tuple[list[Scene], list[FactRow]]:
    """A scene for each, and the facts that are left out of them all because they never change."""
    fixed = frozenset.intersection(*(each.seen for each in snapshots))
    if len(snapshots[0].seen) > _MOST_REPEATED:
        varying = {predicate_of(atom) for each in snapshots for atom in each.seen - fixed}
        fixed = frozenset(atom for atom in fixed if predicate_of(atom) not in varying)
    else:
        fixed = frozenset()
    made = [
        Scene(
            now.image,
            now.sketch,
            fact_rows(now.seen - fixed, before.seen - fixed),
            fact_rows(now.hidden, before.hidden),
        )
        for before, now in zip([snapshots[0], *snapshots], snapshots, strict=False)
    ]
    return made, fact_rows(fixed, fixed)


def _in_order(atoms: Iterable[Atom]) -> list[Atom]:
    return sorted(atoms, key=lambda atom: (predicate_of(atom), natural_order(atom)))


def fact_rows(now: State, before: State) -> list[FactRow]:
    """Of a predicate with very many facts, those that changed are kept first."""
    changes = dict.fromkeys(now - before, "new") | dict.fromkeys(before - now, "gone")
    rows = []
    for _, group in itertools.groupby(_in_order(now | before), predicate_of):
        atoms = list(group)
        kept = set(sorted(atoms, key=lambda atom: atom not in changes)[:_MOST_OF_A_PREDICATE])
        facts = [(show(atom), changes.get(atom, "")) for atom in atoms if atom in kept]
        rows.append(FactRow(facts, len(atoms) - len(facts)))
    return rows
