"""The raw record of what an agent has seen. It knows no bias, and all else is derived from it."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.terms import Atom, State, atom_text
from relrl_logic.serial import Added, Kept, Stateful

_Numbers = tuple[int, ...]


class LoggedStep(NamedTuple):
    observation: int
    action: int
    """A position in the observation's offer."""
    reward: float
    following: int
    """The next observation. It offers no action if the episode has terminated."""
    renamed: bool = False
    """Whether `following` is the next state only up to a renaming of objects."""


class Demonstration(NamedTuple):
    observation: int
    action: int


class Log(Stateful):
    """An observation is a state with the actions on offer. Each distinct one has a number."""

    steps: Kept[list[LoggedStep]]
    demonstrations: Kept[list[Demonstration]]
    _atoms: Kept[list[Atom]]
    forgotten: Added[int]
    """How many steps came before these."""

    def __init__(self) -> None:
        self.steps, self.demonstrations, self._atoms = [], [], []
        self.forgotten = 0
        self._observations: list[tuple[_Numbers, _Numbers]] = []
        self._restored()

    @property
    def size(self) -> int:
        return self.forgotten + len(self.steps) + len(self.demonstrations)

    @property
    def observation_count(self) -> int:
        return len(self._observations)

    def observe(self, state: State, actions: Sequence[Atom]) -> int:
        with uninterrupted:
            # Sorted, so that the numbers do not depend on Python's hashing.
            facts = sorted(self._numbered(sorted(state, key=atom_text)))
            entry = tuple(facts), tuple(self._numbered(actions))
            number = self._observation_numbers.setdefault(entry, len(self._observations))
            if number == len(self._observations):
                self._observations.append(entry)
        return number

    def observation(self, number: int) -> tuple[State, list[Atom]]:
        facts, offer = self._observations[number]
        return frozenset([self._atoms[n] for n in facts]), [self._atoms[n] for n in offer]

    def later_half(self) -> "Log":
        """A log without the older half of the steps."""
        log, half = Log(), len(self.steps) // 2
        log.forgotten = self.forgotten + half
        renumbered = cache(lambda number: log.observe(*self.observation(number)))
        log.demonstrations = [Demonstration(renumbered(n), at) for n, at in self.demonstrations]
        log.steps = [
            step._replace(
                observation=renumbered(step.observation), following=renumbered(step.following)
            )
            for step in self.steps[half:]
        ]
        return log

    def _numbered(self, atoms: Iterable[Atom]) -> list[int]:
        numbers = []
        for atom in atoms:
            numbers.append(self._atom_numbers.setdefault(atom_text(atom), len(self._atoms)))
            if numbers[-1] == len(self._atoms):
                self._atoms.append(atom)
        return numbers

    @property
    def _changes(self) -> Kept[list[tuple[_Numbers, _Numbers]]]:
        """The observations, each with only the facts in which it differs from the one before."""
        return [
            (tuple(sorted(set(before).symmetric_difference(facts))), offer)
            for (before, _), (facts, offer) in pairwise([((), ()), *self._observations])
        ]

    @_changes.setter
    def _changes(self, changes: list[tuple[_Numbers, _Numbers]]) -> None:
        facts: set[int] = set()
        for changed, offer in changes:
            if not all(0 <= number < len(self._atoms) for number in changed + offer):
                raise ValueError("an observation has an atom that is not in the log")
            facts.symmetric_difference_update(changed)
            self._observations.append((tuple(sorted(facts)), offer))

    def _restored(self) -> None:
        self._atom_numbers = {atom_text(atom): n for n, atom in enumerate(self._atoms)}
        self._observation_numbers = {entry: n for n, entry in enumerate(self._observations)}
        known = range(len(self._observations))
        taken = [(each.observation, each.action) for each in self.steps]
        if any(step.following not in known for step in self.steps) or any(
            number not in known or action not in range(len(self._observations[number][1]))
            for number, action in [*taken, *self.demonstrations]
        ):
            raise ValueError("a step has a state or an action that is not in the log")
