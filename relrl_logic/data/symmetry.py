"""Keys that are equal for states that differ only in the names of their objects.

No test can tell such states apart, so their experience is pooled. The keys come from colour
refinement (Weisfeiler and Leman): an object's colour is a hash of the facts that it is in.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State, predicate_of, to_text

_Shape = tuple[int, tuple[str, ...]]
"""A hash of an atom without its objects' names, and those objects."""

_MOST_SHAPES = 100_000


def _stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


class Symmetry:
    """Numbers, and names that the bias mentions or may pick up with `#`, are not anonymous."""

    def __init__(self, bias: Bias, *, merge: bool = True) -> None:
        self._names = bias.names
        self._all_named = not merge or "any" in bias.named_types
        self._named_places = {
            (signature.predicate, place)
            for signature in bias.states + bias.actions
            for place, kind in enumerate(signature.types)
            if any(bias.compatible(kind, named) for named in bias.named_types)
        }
        self._shapes: dict[Atom, _Shape] = {}

    def keys(self, state: State, actions: Sequence[Atom]) -> tuple[int, list[int]]:
        """A key for the state with its offer, and one for each action in it."""
        graph = _Graph([self._shape(fact) for fact in state])
        action_keys = [graph.key(*self._shape(action)) for action in actions]
        return hash((graph.summary, *sorted(set(action_keys)))), action_keys

    def _shape(self, atom: Atom) -> _Shape:
        shape = self._shapes.get(atom)
        if shape is None:
            objects: list[str] = []

            def blanked(term: Any, named: bool) -> Any:
                if isinstance(term, tuple):
                    return (term[0], *[blanked(part, named) for part in term[1:]])
                if not isinstance(term, str):
                    return int(term) if term % 1 == 0 else term
                if self._all_named or term in self._names:
                    return term
                if term not in objects:
                    objects.append(term)
                return ("$object", objects.index(term), term if named else "")

            parts = [
                blanked(part, (predicate_of(atom), place) in self._named_places)
                for place, part in enumerate(atom[1:])
            ]
            if len(self._shapes) >= _MOST_SHAPES:
                self._shapes.clear()
            shape = self._shapes[atom] = _stable_hash(to_text((atom[0], *parts))), tuple(objects)
        return shape


class _Graph:
    def __init__(self, facts: list[_Shape]) -> None:
        self._facts = facts
        self._places: dict[str, list[tuple[int, int]]] = {}
        for number, (_, objects) in enumerate(facts):
            for place, name in enumerate(objects):
                self._places.setdefault(name, []).append((number, place))
        colours, hashes = self._refined(dict.fromkeys(self._places, 0))
        self.summary = hash(tuple(sorted(hashes)))
        self._views: dict[tuple[str, ...], _View] = {(): _View(colours)}

    def _refined(self, colours: dict[str, int]) -> tuple[dict[str, int], list[int]]:
        classes, stable = len(set(colours.values())), False
        while True:
            hashes = [hash((*[colours[o] for o in names], shape)) for shape, names in self._facts]
            if stable:
                return colours, hashes
            colours = {
                name: hash(tuple(sorted([hashes[fact] + place for fact, place in places])))
                for name, places in self._places.items()
            }
            before, classes = classes, len(set(colours.values()))
            stable = classes <= before or classes == len(colours)

    def key(self, shape: int, objects: tuple[str, ...]) -> int:
        """Look-alike objects are singled out in turn, since it matters how they are related."""
        chosen: tuple[str, ...] = ()
        view = self._views[chosen]
        parts = []
        for place, name in enumerate(objects):
            parts.append(view.colours.get(name, 0))
            if name in view.alike and not view.alike.isdisjoint(objects[place + 1 :]):
                chosen += (name,)
                if chosen not in self._views:
                    self._views[chosen] = _View(self._refined({**view.colours, name: 1})[0])
                view = self._views[chosen]
        return hash((*parts, shape))


class _View:
    def __init__(self, colours: dict[str, int]) -> None:
        self.colours = colours
        counts = Counter(colours.values())
        self.alike = {name for name, colour in colours.items() if counts[colour] > 1}
