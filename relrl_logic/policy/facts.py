"""The state that a loaded policy sees, and the changes that bring Prolog's copy up to date."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from itertools import pairwise

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, Predicate, atom_text, indicator, list_text, quote

_FEW = 16


class _Relation:
    """One predicate's facts. Prolog must have them in the order of their text, as `act` does."""

    def __init__(self, predicate: Predicate, store: str) -> None:
        self._indicator = f"({quote(store)})/{predicate[1]}"
        self._prefix, self._skipped = quote(store), len(quote(predicate[0]))
        self._texts: dict[Atom, str] = {}
        self._order: list[str] = []

    def change(self, added: list[Atom], removed: list[Atom]) -> str:
        gone = [self._texts.pop(atom) for atom in removed]
        new = [self._prefix + atom_text(atom)[self._skipped :] for atom in added]
        self._texts.update(zip(added, new, strict=True))
        order = self._order
        if len(new) + len(gone) > _FEW + len(order) // 8:
            self._order = sorted(self._texts.values())
            return f"all({self._indicator},{list_text(self._order)})"
        for text in gone:
            del order[bisect_left(order, text)]
        for text in new:
            insort(order, text)
        # Prolog adds only at the ends, so all moves but the longest run with nothing new in it.
        places = [-1, *sorted(bisect_left(order, text) for text in new), len(order)]
        before, after = max(pairwise(places), key=lambda run: run[1] - run[0])
        front, back = list_text(reversed(order[: before + 1])), list_text(order[after:])
        return f"some({self._indicator},{list_text(gone)},{front},{back})"


class Facts:
    def __init__(self, storage: Callable[[Predicate], str]) -> None:
        """`storage` gives the name under which a predicate's facts are kept, or "" for none."""
        self._storage = storage
        self.stores: dict[Predicate, str] = {}
        """For each predicate that any state has had."""
        self._relations: dict[Predicate, _Relation] = {}
        self._atoms: set[Atom] = set()

    def clear(self) -> str:
        self._atoms, self._relations = set(), {}
        return "clear"

    def become(self, state: Set[Atom], touched: Iterable[Atom] | None = None) -> list[str]:
        """The changes that lead to `state`, which differs from the last only in `touched`."""
        atoms = self._atoms
        if touched is None:
            added, removed = state - atoms, atoms - state
        else:
            added = {atom for atom in touched if atom in state and atom not in atoms}
            removed = {atom for atom in touched if atom in atoms and atom not in state}
        changed: dict[Predicate, tuple[list[Atom], list[Atom]]] = defaultdict(lambda: ([], []))
        for side, some in enumerate((added, removed)):
            for atom in some:
                if not (isinstance(atom, tuple) and atom and isinstance(atom[0], str)):
                    atom_text(atom)  # says what is wrong with it
                changed[atom[0], len(atom) - 1][side].append(atom)
        atoms -= removed
        atoms |= added
        return [
            relation.change(*changed[predicate])
            for predicate in sorted(changed)
            if (relation := self._relation(predicate))
        ]

    def _relation(self, predicate: Predicate) -> _Relation | None:
        if predicate not in self.stores:
            store = self._storage(predicate)
            for other, taken in self.stores.items():
                if store and store.rstrip("@") == taken.rstrip("@") and other[1] == predicate[1]:
                    raise RelRLError(
                        f"the policy has one name for the world's {indicator(other)} and "
                        f"{indicator(predicate)}: tell them apart with relrl_spelling/2"
                    )
            self.stores[predicate] = store
        if predicate not in self._relations and self.stores[predicate]:
            self._relations[predicate] = _Relation(predicate, self.stores[predicate])
        return self._relations.get(predicate)
