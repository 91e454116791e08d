"""The players of tsumego.toml that learn nothing."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from relrl_logic.logic.terms import Atom, State


class RandomPlay:
    def __init__(self, bias: object, seed: int) -> None:
        self._random = Random(seed)

    def learn(self, world: object, **budget: object) -> None:
        pass

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self._random.choice(actions)


class CentreOfTheEye(RandomPlay):
    """The beginner's rule: the first of the moves with the greatest `eye_neighbours/2`."""

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        facts = [fact for fact in state if len(fact) == 3]
        eyes = {fact[1] for fact in state if fact[0] == "empty"}
        eyes -= {point for name, string, point in facts if (name, string) == ("liberty", "wall")}
        eyes |= {
            point
            for name, point, string in facts
            if name == "stone" and string != "wall" and ("colour", string, "black") in state
        }
        counts = Counter(
            point for name, point, near in facts if name == "adjacent" and near in eyes
        )
        return max(actions, key=lambda action: counts[action[-1]])
