"""Keys that are equal for states that differ only in the names of their objects.

No test can tell such states apart, so their experience is pooled. A state and its offer are
drawn as a coloured graph, whose canonical form and automorphisms come from BLISS (Junttila and
Kaski). Whatever the bias can see of names, or of the order of facts, is part of the colours.
"""

import logging
from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from relrl_logic.logic import engine
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of

_MOST_SHAPES = 100_000
_OBJECT = 0
"""The colour of every anonymous object."""

_log = logging.getLogger(__name__)


class _Shape(NamedTuple):
    """An atom is a path of vertices, each joined to one of its anonymous objects."""

    colours: tuple[int, ...]
    objects: tuple[str, ...]


_Lookup = list[tuple[int, set[str]]]
"""The arguments by which facts are looked up, each with constants that it is known not to be."""


class Symmetry:
    """Keys can only be compared for equality, and only with those of the same object."""

    def __init__(self, bias: Bias, *, merge: bool = True) -> None:
        self._constants = bias.names
        self._all_named = not merge
        self._named_places: set[tuple[Predicate, int]] = set()
        self._lookups: defaultdict[Predicate, list[_Lookup]] = defaultdict(list)
        for kind, *details in _sensitivities(bias) if merge else ():
            if kind == "all":
                self._all_named = True
                _log.info(
                    "renamed states are not pooled: %s may see names by %s", bias.name, *details
                )
            elif kind == "names":
                name, arity, place = details
                self._named_places.add(((name, arity), place))
            else:
                name, arity, bound = details
                self._lookups[name, arity].append([(place, set(rest)) for place, *rest in bound])
        self._colours: dict[Hashable, int] = {}
        self._facts: dict[Atom, _Shape] = {}
        self._actions: dict[Atom, _Shape] = {}

    def keys(self, state: State, actions: Sequence[Atom]) -> tuple[int, list[int]]:
        """A key for the state with its offer, and one for each action in it.

        Two states have the same key just if a renaming turns one into the other, and two actions
        in them have the same key just if some such renaming turns one into the other.
        """
        if len(self._facts) + len(self._actions) > _MOST_SHAPES:
            self._facts.clear()
            self._actions.clear()
        offer = {a: self._actions.get(a) or self._action_shape(a) for a in actions}
        facts = {fact: self._facts.get(fact) or self._fact_shape(fact) for fact in state}
        for fact, ranks in self._ranks(state).items():
            (first, *rest), objects = facts[fact]
            facts[fact] = _Shape((self._colour((first, *ranks)), *rest), objects)
        key, orbits = _canonical([*offer.values(), *facts.values()], len(offer))
        orbit_of = dict(zip(offer, orbits, strict=True))
        return key, [orbit_of[action] for action in actions]

    def _colour(self, meaning: Hashable) -> int:
        return self._colours.setdefault(meaning, len(self._colours) + 1)

    def _action_shape(self, action: Atom) -> _Shape:
        shape = self._actions[action] = self._shape("action", action, [])
        return shape

    def _fact_shape(self, fact: Atom) -> _Shape:
        predicate = predicate_of(fact)
        seen = [part for place, part in enumerate(fact) if (predicate, place) in self._named_places]
        shape = self._facts[fact] = self._shape("fact", fact, seen)
        return shape

    def _shape(self, role: str, atom: Atom, seen: list[Any]) -> _Shape:
        objects: dict[str, int] = {}

        def blanked(term: Any) -> Any:
            if isinstance(term, tuple):
                if len(term) == 1 and term[0] != "[]":
                    return blanked(term[0])
                return term if term[0] == "$string" else (term[0], *map(blanked, term[1:]))
            if not isinstance(term, str) or self._all_named or term in self._constants:
                return term
            return None, objects.setdefault(term, len(objects))

        meaning = role, atom[0], tuple(map(blanked, atom[1:])), tuple(seen)
        colours = [self._colour((meaning, step)) for step in range(max(len(objects), 1))]
        return _Shape(tuple(colours), tuple(objects))

    def _ranks(self, state: State) -> dict[Atom, list[tuple[int, int]]]:
        """Where the order of a lookup's answers matters, the position of all but the first."""
        ranks: defaultdict[Atom, list[tuple[int, int]]] = defaultdict(list)
        for (name, arity), lookups in self._lookups.items():
            facts = [fact for fact in state if fact[0] == name and len(fact) == arity + 1]
            for number, lookup in enumerate(lookups):
                answers = defaultdict(list)
                for fact in facts:
                    if all(fact[place] not in never for place, never in lookup):
                        answers[tuple([fact[place] for place, _ in lookup])].append(fact)
                for found in answers.values():
                    if len(found) > 1:
                        for rank, fact in enumerate(sorted(found, key=atom_text)[1:]):
                            ranks[fact].append((number, rank))
        return ranks


def _sensitivities(bias: Bias) -> Any:
    engine.load_part("renaming/analysis")
    module, _ = bias.load()
    return engine.ask(f"relrl_renaming:sensitivities({module.name})")


def _canonical(shapes: list[_Shape], actions: int) -> tuple[int, list[int]]:
    """The canonical form as one number, and the orbit of each of the first shapes."""
    # Imported late, because igraph brings in pyplot.
    from igraph import Graph

    colours: list[int] = []
    edges = []
    heads = []
    vertices: dict[str, int] = {}
    for path, objects in shapes:
        vertex = head = len(colours)
        heads.append(head)
        colours += path
        for name in objects:
            if name not in vertices:
                vertices[name] = len(colours)
                colours.append(_OBJECT)
            edges.append((vertex, vertices[name]))
            if vertex > head:
                edges.append((vertex - 1, vertex))
            vertex += 1
    graph = Graph(len(colours), edges)
    order = graph.canonical_permutation(color=colours)
    labels = sorted(range(len(order)), key=order.__getitem__)
    orbits = _orbits(graph.automorphism_group(color=colours), heads[:actions], labels)
    form = sorted(
        (colours[head], *[labels[vertices[name]] for name in objects])
        for head, (_, objects) in zip(heads, shapes, strict=True)
    )
    return int.from_bytes(array("I", [n for atom in form for n in atom]).tobytes() + b"\1"), orbits


def _orbits(generators: list[list[int]], vertices: list[int], labels: list[int]) -> list[int]:
    """For each vertex, the least label in its orbit."""
    least: dict[int, int] = {}
    for start in sorted(vertices, key=labels.__getitem__):
        reached = [start]
        for vertex in reached:
            if vertex not in least:
                least[vertex] = labels[start]
                reached += [moved[vertex] for moved in generators]
    return [least[vertex] for vertex in vertices]
