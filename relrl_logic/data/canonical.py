"""The canonical form and the symmetries of a set of atoms over anonymous objects.

This is individualisation and refinement (McKay and Piperno). Colour refinement tells most objects
apart. Where some still look alike, each is singled out in turn, and the least of the resulting
numberings is the canonical one. Hashes only steer the search: forms are compared in full.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

MOST_WORK = 300_000
"""Atoms visited in one search, beyond those that its first refinements need."""

_MOST_DEPTH = 40


class Shape(NamedTuple):
    """An atom: all that it says apart from its distinct anonymous objects, and those."""

    kind: int
    digest: int
    """A hash of the kind that is the same in every process."""
    objects: tuple[str, ...]


Form = list[tuple[int, ...]]
"""Each atom's kind and the numbers of its objects, sorted."""

_Colours = dict[str, int]
"""For each object, how many objects have an earlier colour."""

_Renaming = dict[str, str]
"""Only of the objects that move."""


class _Leaf(NamedTuple):
    form: Form
    numbers: _Colours


class _TooRegular(Exception):
    pass


def canonical(facts: list[Shape], actions: list[Shape]) -> tuple[Form, list[int]]:
    """The form of all the atoms, and for each action the place in it of the first of its orbit.

    If the search is cut short, the form begins with (0,) and each action is alone in its orbit.
    Equal forms still mean that the atoms are the same under a renaming.
    """
    search = _Search(facts + actions)
    colours = dict.fromkeys([name for atom in search.atoms for name in atom.objects], 0)
    colours = search.refined(search.refined(colours, facts), search.atoms)
    search.work_left = MOST_WORK + 20 * len(search.atoms)
    try:
        form, numbers = search.least(colours)
    except _TooRegular:
        numbers = {name: number for number, name in enumerate(sorted(colours))}
        form = [(0,), *sorted(_numbered(search.atoms, numbers))]
        search.symmetries.clear()
    places = {atom: place for place, atom in enumerate(form)}
    own = [places[atom] for atom in _numbered(actions, numbers)]
    return form, _first_of_orbits(actions, own, search.symmetries) if search.symmetries else own


def _numbered(atoms: list[Shape], numbers: _Colours) -> Form:
    number = numbers.__getitem__
    return [(kind, *map(number, objects)) for kind, _, objects in atoms]


def _renamed(atom: Shape, renaming: _Renaming) -> tuple[int, int, tuple[str, ...]]:
    kind, digest, objects = atom
    return kind, digest, tuple(map(renaming.get, objects, objects))


def _first_of_orbits(atoms: list[Shape], own: list[int], symmetries: list[_Renaming]) -> list[int]:
    moving = defaultdict(list)
    for symmetry in symmetries:
        for name in symmetry:
            moving[name].append(symmetry)
    first: dict[tuple[int, int, tuple[str, ...]], int] = {}
    for place, start in sorted(zip(own, atoms, strict=True)):
        reached = [] if start in first else [start]
        first.setdefault(start, place)
        for atom in reached:
            for name in atom.objects:
                for symmetry in moving[name]:
                    if (image := _renamed(atom, symmetry)) not in first:
                        first[image] = place
                        reached.append(Shape(*image))
    return [first[atom] for atom in atoms]


class _Search:
    def __init__(self, atoms: list[Shape]) -> None:
        self.atoms = atoms
        self.work_left = float("inf")
        self.symmetries: list[_Renaming] = []
        """Those found so far. In the end they generate all."""

    def refined(self, colours: _Colours, atoms: list[Shape]) -> _Colours:
        """Splits colours by the atoms that their objects are in, until none splits."""
        count, before = len(set(colours.values())), 0
        while before < count < len(colours):
            self.work_left -= len(atoms)
            if self.work_left < 0:
                raise _TooRegular
            sums, colour = dict.fromkeys(colours, 0), colours.__getitem__
            for _, digest, objects in atoms:
                share = step = hash((digest, *map(colour, objects)))
                for name in objects:
                    sums[name] += share
                    share += step
            starts: dict[tuple[int, int], int] = {}
            ordered = sorted(
                zip(zip(colours.values(), sums.values(), strict=True), colours, strict=True)
            )
            colours = {name: starts.setdefault(new, n) for n, (new, name) in enumerate(ordered)}
            count, before = len(starts), count
        return colours

    def least(self, colours: _Colours, depth: int = 0) -> _Leaf:
        """The least numbering that respects the colours. Also finds the symmetries that do."""
        known = len(self.symmetries)
        colours, cell = self._next_cell(colours, self.symmetries)
        if not cell:
            return self._leaf(colours)
        first, *others = cell
        if depth > _MOST_DEPTH:
            raise _TooRegular
        leaves = [self.least(self._singled_out(first, colours), depth + 1)]
        tried = [first]
        for name in others:
            if name in _orbit(tried, self.symmetries[known:]):
                continue
            tried.append(name)
            child = self._singled_out(name, colours)
            # Usually any numbering below will show that this object is like an earlier one.
            if not self._matches(self._any_leaf(child), leaves):
                leaf = self.least(child, depth + 1)
                if not self._matches(leaf, leaves):
                    leaves.append(leaf)
        return min(leaves, key=lambda each: each.form)

    def _any_leaf(self, colours: _Colours) -> _Leaf:
        while True:
            colours, cell = self._next_cell(colours, [])
            if not cell:
                return self._leaf(colours)
            colours = self._singled_out(cell[0], colours)

    def _leaf(self, numbers: _Colours) -> _Leaf:
        return _Leaf(sorted(_numbered(self.atoms, numbers)), numbers)

    def _matches(self, leaf: _Leaf, earlier: list[_Leaf]) -> bool:
        """Two numberings with one form differ by a symmetry, which is noted."""
        for other in earlier:
            if other.form == leaf.form:
                named = {number: name for name, number in other.numbers.items()}
                pairs = [(name, named[number]) for name, number in leaf.numbers.items()]
                self.symmetries.append({name: image for name, image in pairs if name != image})
                return True
        return False

    def _singled_out(self, name: str, colours: _Colours) -> _Colours:
        own = colours[name]
        split = {other: c + (c == own and other != name) for other, c in colours.items()}
        return self.refined(split, self.atoms)

    def _next_cell(self, colours: _Colours, found: list[_Renaming]) -> tuple[_Colours, list[str]]:
        """The first objects to share a colour, after those that can be numbered in any order."""
        if len(set(colours.values())) == len(colours):
            return colours, []
        cells = defaultdict(list)
        for name in sorted(colours):
            cells[colours[name]].append(name)
        for colour, cell in sorted(cells.items()):
            if len(cell) > 1:
                swaps = [{one: other, other: one} for one, other in pairwise(cell)]
                if not all(map(self._is_symmetry, swaps)):
                    return colours, cell
                found += swaps
                colours = colours | {name: colour + n for n, name in enumerate(cell)}
        return colours, []

    def _is_symmetry(self, renaming: _Renaming) -> bool:
        held, atoms_of = self._index
        return all(_renamed(atom, renaming) in held for name in renaming for atom in atoms_of[name])

    @cached_property
    def _index(self) -> tuple[set[Shape], dict[str, list[Shape]]]:
        atoms_of = defaultdict(list)
        for atom in self.atoms:
            for name in atom.objects:
                atoms_of[name].append(atom)
        return set(self.atoms), atoms_of


def _orbit(names: Sequence[str], symmetries: list[_Renaming]) -> set[str]:
    reached = list(names)
    seen = set(reached)
    for name in reached:
        new = {symmetry.get(name, name) for symmetry in symmetries} - seen
        seen |= new
        reached += new
    return seen
