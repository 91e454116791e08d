"""Players that learn nothing, to stand beside the learners of a spec."""

from collections.abc import Sequence
from random import Random

from relrl_logic import Policy
from relrl_logic.logic.terms import Atom, State


class RandomPlay:
    def __init__(self, bias: object, seed: int) -> None:
        self._random = Random(seed)

    def learn(self, world: object, **budget: object) -> None:
        pass

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self._random.choice(actions)


class DoingNothing(RandomPlay):
    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return ("noop",)


class WrittenRule(RandomPlay):
    def __init__(self, bias: object, seed: int, file: str) -> None:
        self._policy = Policy.from_file(file)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self._policy.act(state, actions)
