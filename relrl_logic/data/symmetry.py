"""Keys that are equal for states that differ only in the names of their objects.

No test can tell such states apart, so their experience is pooled. Whatever the bias can see of
names, or of the order of facts, is made part of the atoms, and then canonical forms are compared.

That keeps numbers, names that the bias mentions or could pick up with `#`, names that a rule
measures or compares, and the order of facts among which a cut or `findall/3` picks. A bias that
calls a built goal, a dynamic predicate or an unknown built-in pools nothing, and the log names the
call. A state so regular that the search visits over 300,000 atoms is kept by itself.
"""

import logging
import zlib
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

from relrl_logic.data.canonical import Shape, canonical
from relrl_logic.logic import engine
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of

_MOST_SHAPES = 100_000

_log = logging.getLogger(__name__)


_Lookup = list[tuple[int, set[str]]]
"""The arguments by which facts are looked up, each with constants that it is known not to be."""


class Symmetry:
    """Keys can only be compared for equality, and only with those of the same object."""

    def __init__(self, bias: Bias, *, merge: bool = True) -> None:
        self._constants = bias.names
        self._all_named = not merge
        self._named_places: defaultdict[Predicate, list[int]] = defaultdict(list)
        self._lookups: defaultdict[Predicate, list[_Lookup]] = defaultdict(list)
        for kind, *details in _sensitivities(bias) if merge else ():
            if kind == "all":
                self._all_named = True
                _log.info(
                    "renamed states are not pooled: %s may see names by %s", bias.name, *details
                )
            elif kind == "names":
                name, arity, place = details
                self._named_places[name, arity].append(place)
            else:
                name, arity, bound = details
                self._lookups[name, arity].append([(place, set(rest)) for place, *rest in bound])
        self._kinds: dict[Hashable, tuple[int, int]] = {}
        self._shapes: dict[str, dict[Atom, Shape]] = {"fact": {}, "action": {}}

    def keys(self, state: State, actions: Sequence[Atom]) -> tuple[int, list[int]]:
        """A key for the state with its offer, and one for each action in it.

        Two states have the same key just if a renaming turns one into the other, and two actions
        in them have the same key just if some such renaming turns one into the other. Only
        a state too regular for the search (see `canonical`) may miss its equals.
        """
        offer, facts = self._shapes_of("action", actions), self._shapes_of("fact", state)
        for fact, ranks in self._ranks(state).items():
            meaning, objects = self._blanked("fact", fact)
            facts[fact] = Shape(*self._kind((meaning, *ranks)), objects)
        form, orbits = canonical(list(facts.values()), list(offer.values()))
        # A kind fixes how many objects follow it, so the number is the form without loss.
        key = int.from_bytes(array("I", chain([1], *form)), "big")
        orbit_of = dict(zip(offer, orbits, strict=True))
        return key, [orbit_of[action] for action in actions]

    def _kind(self, meaning: Hashable) -> tuple[int, int]:
        if meaning not in self._kinds:
            self._kinds[meaning] = len(self._kinds) + 1, zlib.crc32(ascii(meaning).encode())
        return self._kinds[meaning]

    def _shapes_of(self, role: str, atoms: Iterable[Atom]) -> dict[Atom, Shape]:
        known = self._shapes[role]
        if len(known) > _MOST_SHAPES:
            known.clear()
        return {atom: known.get(atom) or self._shape(role, atom) for atom in atoms}

    def _shape(self, role: str, atom: Atom) -> Shape:
        meaning, objects = self._blanked(role, atom)
        shape = self._shapes[role][atom] = Shape(*self._kind(meaning), objects)
        return shape

    def _blanked(self, role: str, atom: Atom) -> tuple[Hashable, tuple[str, ...]]:
        """All that tests can see of an atom, and its anonymous objects."""
        objects: dict[str, int] = {}

        def blanked(term: Any) -> Any:
            if isinstance(term, tuple):
                if len(term) == 1 and term[0] != "[]":
                    return blanked(term[0])
                return term if term[0] == "$string" else (term[0], *map(blanked, term[1:]))
            if not isinstance(term, str) or self._all_named or term in self._constants:
                return term
            return None, objects.setdefault(term, len(objects))

        named = self._named_places.get(predicate_of(atom), ()) if role == "fact" else ()
        parts = *map(blanked, atom[1:]), *[(None, atom[place]) for place in named]
        return (role, atom[0], len(atom), *parts), tuple(objects)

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
