"""Exploration for the warm-up: prefer the actions that have caused rare changes, or have paid.

Before any distinction is utile, epsilon-greedy control repeats one action, and a uniform walk
seldom makes the few moves that matter within one window of history.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.utree.instances import Instances
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.terms import Atom, atom_text
from relrl_logic.logic.theory import StoredState

_UNIFORM_SHARE = 0.2
_END = ("end", True)


class Curiosity:
    """A change is a fact that came or went, or the end of an episode.

    An action that has ever paid in a state counts as if it always did: what else it takes may be
    hidden, and only more tries can show that.
    """

    def __init__(self, store: Instances) -> None:
        self._store = store
        self._counted = self._payments = 0
        self._paying: set[tuple[StoredState, str]] = set()
        self._totals: Counter[object] = Counter()
        self._tries: Counter[tuple[StoredState, str]] = Counter()
        self._caused: defaultdict[tuple[StoredState, str], Counter[object]] = defaultdict(Counter)

    def choose(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> int:
        """The position of an action: one that is new in this state, if there is any."""
        self._catch_up()
        keys = [(state, atom_text(action)) for action in actions]
        new = [place for place, key in enumerate(keys) if key not in self._tries]
        if new:
            return new[random.integers(len(new))]
        weights = np.cumsum([self._rarity(key) ** 2 for key in keys])
        if random.random() < _UNIFORM_SHARE or not weights[-1]:
            return int(random.integers(len(actions)))
        return int(weights.searchsorted(random.random() * weights[-1], side="right"))

    def _rarity(self, key: tuple[StoredState, str]) -> float:
        shares = [count / self._totals[change] for change, count in self._caused[key].items()]
        pay = 1 / self._payments if key in self._paying else 0
        return math.fsum(shares) / self._tries[key] + pay

    def _catch_up(self) -> None:
        while self._counted < len(self._store):
            state, action, after = self._store.transition(self._counted)
            changes: list[object] = [_END]
            if after is not None:
                changes = [(fact, fact in after.facts) for fact in state.facts ^ after.facts]
            key = state, atom_text(action)
            with uninterrupted:
                self._tries[key] += 1
                self._caused[key].update(changes)
                self._totals.update(changes)
                if self._store.reward(self._counted) > 0:
                    self._paying.add(key)
                    self._payments += 1
                self._counted += 1
