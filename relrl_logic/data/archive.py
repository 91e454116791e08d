"""Saving examples, so that each state, offer and atom is written once."""

from collections.abc import Iterable, Sequence
from typing import Any

from relrl_logic.data.transitions import Transition
from relrl_logic.logic.terms import Atom, State, atom_text, from_json, plain
from relrl_logic.logic.theory import StoredState, Theory

Frame = tuple[StoredState, ...]


class AtomIndex:
    """Writes each atom once, however many states hold it."""

    def __init__(self, saved: Iterable[Any] = ()) -> None:
        self.atoms: list[Atom] = [from_json(atom) for atom in saved]
        self._numbers: dict[str, int] = {}

    def number(self, atom: Atom) -> int:
        number = self._numbers.setdefault(atom_text(atom), len(self.atoms))
        if number == len(self.atoms):
            self.atoms.append(plain(atom))
        return number

    def numbers(self, atoms: Iterable[Atom]) -> list[int]:
        return [self.number(atom) for atom in atoms]

    def of_state(self, state: State) -> list[int]:
        return self.numbers(sorted(state, key=atom_text))

    def listed(self, numbers: Iterable[int]) -> list[Atom]:
        return [self.atoms[number] for number in numbers]

    def state(self, numbers: Iterable[int]) -> State:
        return frozenset(self.listed(numbers))


class Archive:
    def __init__(self, theory: Theory, data: Any = ((), (), ())) -> None:
        self.atoms = AtomIndex(data[0])
        self._states = [theory.store(self.atoms.state(numbers)) for numbers in data[1]]
        self._offers = [self.atoms.listed(numbers) for numbers in data[2]]
        self._numbers: dict[State, int] = {}
        self._offer_numbers: dict[tuple[Atom, ...], int] = {}

    def of_state(self, state: StoredState) -> int:
        return self._numbers.setdefault(state.facts, len(self._numbers))

    def state(self, number: int) -> StoredState:
        return self._states[number]

    def of_example(self, frame: Frame, atom: Atom) -> list[int]:
        return [self.atoms.number(atom), *map(self.of_state, frame)]

    def example(self, numbers: list[int]) -> tuple[Frame, Atom]:
        return tuple(map(self.state, numbers[1:])), self.atoms.atoms[numbers[0]]

    def of_offer(self, actions: Sequence[Atom]) -> int:
        return self._offer_numbers.setdefault(tuple(actions), len(self._offer_numbers))

    def offer(self, number: int) -> list[Atom]:
        return self._offers[number]

    def of_step(self, step: Transition) -> list[Any]:
        example = self.of_example((step.state, step.next_state), step.action)
        offers = self.of_offer(step.actions), self.of_offer(step.next_actions)
        return [example, *offers, step.reward, step.terminated]

    def step(self, data: list[Any]) -> Transition:
        (state, following), action = self.example(data[0])
        offer, onward = map(self.offer, data[1:3])
        return Transition(state, offer, action, float(data[3]), following, onward, bool(data[4]))

    def to_json(self) -> Any:
        """Call it last, when everything has its number."""
        states = [self.atoms.of_state(facts) for facts in self._numbers]
        offers = [self.atoms.numbers(actions) for actions in self._offer_numbers]
        return [self.atoms.atoms, states, offers]
