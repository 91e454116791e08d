"""A state's facts, indexed as they are asked for."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from relrl_logic.logic.terms import Atom, Predicate, State, atom_text

Row = tuple[Any, ...]
Index = dict[Row, list[Row]]
"""For values at the known positions, those at the others."""


@dataclass(frozen=True, eq=False)
class Access:
    """A way to look facts up. There is one object for each, so that it hashes at no cost."""

    predicate: Predicate
    known: tuple[int, ...]


access = functools.cache(Access)


class Facts(dict[Access, Index]):
    """`fixed` holds the predicates that never change, and is shared by a problem's states."""

    __slots__ = ("_rows", "atoms", "fixed", "searches")

    def __init__(self, atoms: State, fixed: "Facts | None" = None) -> None:
        self.atoms, self.fixed = atoms, fixed
        self.searches: dict[Any, Any] = {}
        """The results of searches along maps."""
        self._rows: dict[Predicate, list[Atom]] | None = None

    @property
    def by_predicate(self) -> dict[Predicate, list[Atom]]:
        if self._rows is None:
            self._rows = {}
            for atom in sorted(self.atoms, key=atom_text):
                self._rows.setdefault((atom[0], len(atom) - 1), []).append(atom)
        return self._rows

    def __missing__(self, wanted: Access) -> Index:
        if self.fixed is not None and wanted.predicate in self.fixed.by_predicate:
            index = self.fixed[wanted]
        else:
            index = _indexed(self.by_predicate.get(wanted.predicate, ()), wanted)
        self[wanted] = index
        return index

    def holds(self, atom: Atom) -> bool:
        return atom in self.atoms or (self.fixed is not None and atom in self.fixed.atoms)

    def rows(self, predicate: Predicate) -> list[Row]:
        return self[access(predicate, ())].get((), [])

    def listed(self) -> list[Atom]:
        own = [atom for atoms in self.by_predicate.values() for atom in atoms]
        return own if self.fixed is None else own + self.fixed.listed()


def _indexed(atoms: Iterable[Atom], wanted: Access) -> Index:
    arity, size = wanted.predicate[1], len(wanted.known)
    if size == arity:
        return {atom[1:]: [()] for atom in atoms}
    if not size:
        return {(): rows} if (rows := [atom[1:] for atom in atoms]) else {}
    known = [place + 1 for place in wanted.known]
    others = [place for place in range(1, arity + 1) if place not in known]
    index: Index = {}
    for atom in atoms:
        key = tuple([atom[place] for place in known])
        index.setdefault(key, []).append(tuple([atom[place] for place in others]))
    return index
