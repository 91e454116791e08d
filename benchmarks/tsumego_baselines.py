"""A player for tsumego.toml that follows one proverb, and learns nothing."""

from collections import Counter
from collections.abc import Sequence

from baselines import RandomPlay

from relrl_logic.logic.terms import Atom, State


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
