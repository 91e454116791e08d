"""The objects of each type, over which ground atoms range."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State, Term, to_text
from relrl_logic.model.counting import Count, Quantities, counts_in
from relrl_logic.serial import Added, Kept, Stateful

MOST_REMEMBERED = 256

Typed = tuple[str, Term]
"""An object after the type of the place where it was seen."""


class Domain:
    def __init__(self, bias: Bias, objects: Iterable[Typed]) -> None:
        self._bias = bias
        self.objects = frozenset(objects)
        self._of: dict[str, list[Term]] = {}

    def of(self, kind: str) -> list[Term]:
        if kind not in self._of:
            fitting = {k for k in {k for k, _ in self.objects} if self._bias.compatible(k, kind)}
            self._of[kind] = sorted({x for k, x in self.objects if k in fitting}, key=to_text)
        return self._of[kind]

    def size(self, types: Sequence[str]) -> int:
        return math.prod(len(self.of(kind)) for kind in types)

    def drawn(
        self, name: str, types: Sequence[str], most: int, random: np.random.Generator
    ) -> list[tuple[Atom, float]]:
        """Ground atoms, each with the number that it stands for. None of the rest is listed."""
        size = self.size(types)
        columns = [self.of(kind) for kind in types]
        if size <= most:
            picks: Any = np.ndindex(*map(len, columns))
        else:
            picks = (random.random((most, len(types))) * list(map(len, columns))).astype(int)
        weight = max(size / most, 1.0)
        return [
            ((name, *[column[i] for column, i in zip(columns, pick, strict=True)]), weight)
            for pick in picks
        ]


class ObjectIndex(Stateful):
    """Remembers the objects that a state does not reveal, and those that tests may name."""

    _stated: Kept[set[Typed]]
    _offered: Kept[set[Typed]]
    _newcomers: Kept[set[Typed]]
    """They turned up in a next state unannounced, as the values of a counter do."""
    _counters: Added[set[str]]
    """The types of the newcomers that are whole numbers. These may step to one not yet seen."""
    _counts: Added[set[Count]]

    def __init__(self, bias: Bias) -> None:
        self._bias = bias
        self._fact_types = {s.predicate: s.types for s in bias.states}
        self._action_types = {s.predicate: s.types for s in bias.actions}
        self._stated, self._offered, self._newcomers = set(), set(), set()
        self._counters, self._counts = set(), set()
        self._lasting = frozenset(bias.constants)

    def mentioned(self, facts: Iterable[Atom], actions: Iterable[Atom] = ()) -> set[Typed]:
        return {
            pair
            for atoms, types in ((facts, self._fact_types), (actions, self._action_types))
            for atom in atoms
            for pair in zip(types[atom[0], len(atom) - 1], atom[1:], strict=True)
        }

    def domain(self, facts: State, actions: Iterable[Atom]) -> Domain:
        return self.stepped(
            Domain(self._bias, self.mentioned(facts, actions) | self._lasting), facts
        )

    def stepped(self, domain: Domain, facts: State) -> Domain:
        """With the numbers that the counters among the facts may step to."""
        present = self.mentioned(facts) if self._counters else ()
        counters = [(k, n) for k, n in present if k in self._counters and isinstance(n, int)]
        steps = {(kind, n + step) for kind, n in counters for step in (-1, 0, 1)}
        return domain if steps <= domain.objects else Domain(self._bias, domain.objects | steps)

    def nearby(self, facts: Iterable[Atom], action: Atom) -> Domain:
        return Domain(self._bias, self.mentioned(facts, [action]).union(self._bias.constants))

    def everything(self) -> Domain:
        return Domain(self._bias, self._stated | self._offered)

    def quantities(self) -> Quantities:
        numeric = {kind for kind, x in self._stated | self._offered if isinstance(x, int | float)}
        return Quantities(frozenset(self._counts), frozenset(numeric))

    def observe(self, facts: State, actions: Iterable[Atom], following: State) -> None:
        stated, offered = self.mentioned(facts), self.mentioned((), actions)
        added = self.mentioned(following - facts)
        present = {x for _, x in stated | offered}
        _remember(self._newcomers, {pair for pair in added if pair[1] not in present})
        self._counters.update(kind for kind, x in self._newcomers if isinstance(x, int))
        self._counts.update(counts_in(facts))
        _remember(self._stated, stated | added)
        _remember(self._offered, offered)
        self._update()

    def _update(self) -> None:
        stated = {x for _, x in self._stated}
        unstated = [pair for pair in self._offered if pair[1] not in stated]
        self._lasting = frozenset([*self._bias.constants, *self._newcomers, *unstated])

    _restored = _update


def _remember(known: set[Typed], seen: set[Typed]) -> None:
    for pair in sorted(seen - known, key=to_text):
        if sum(kind == pair[0] for kind, _ in known) < MOST_REMEMBERED:
            known.add(pair)
