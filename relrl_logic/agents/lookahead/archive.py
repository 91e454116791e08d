"""Saving examples, so that each state and atom is written once."""

from typing import Any

from relrl_logic.agents.saving import AtomIndex
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.trees.forest import Frame


class Archive:
    def __init__(self, theory: Theory, data: Any = ((), ())) -> None:
        self.atoms = AtomIndex(data[0])
        self._states = [theory.store(self.atoms.state(numbers)) for numbers in data[1]]
        self._numbers: dict[State, int] = {}

    def of_state(self, state: StoredState) -> int:
        return self._numbers.setdefault(state.facts, len(self._numbers))

    def state(self, number: int) -> StoredState:
        return self._states[number]

    def of_example(self, frame: Frame, atom: Atom) -> list[int]:
        return [self.atoms.number(atom), *map(self.of_state, frame)]

    def example(self, numbers: list[int]) -> tuple[Frame, Atom]:
        return tuple(map(self.state, numbers[1:])), self.atoms.atoms[numbers[0]]

    def to_json(self) -> Any:
        """Call it last, when everything has its number."""
        states = [self.atoms.of_state(facts) for facts in self._numbers]
        return [self.atoms.atoms, states]
