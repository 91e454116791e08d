"""All that came before each stored step of an episode."""

from array import array

from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState

START = 0
"""The past at the start of an episode."""

_MOST_SUMMARISED = 1000


class Pasts:
    """A past is a shorter one and a last step: a state with the action that was taken in it."""

    def __init__(self) -> None:
        self.states: list[StoredState] = []
        self.parents, self.last_states = array("i", [START]), array("i", [-1])
        self._state_numbers: dict[StoredState, int] = {}
        self._numbers: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.parents)

    def after(self, past: int, step: StoredState) -> int:
        state = self._state_numbers.setdefault(step, len(self.states))
        if state == len(self.states):
            self.states.append(step)
        number = self._numbers.setdefault(past << 32 | state, len(self))
        if number == len(self):
            self.parents.append(past)
            self.last_states.append(state)
        return number

    def last_step(self, past: int) -> StoredState:
        return self.states[self.last_states[past]]

    def summary(self, past: int) -> list[StoredState]:
        """The steps that say most of a past, oldest first.

        They are the latest distinct states, and further back those that last had some fact.
        """
        steps: dict[StoredState, None] = {}
        facts: set[Atom] = set()
        while past != START and len(steps) < 2 * _MOST_SUMMARISED:
            step = self.last_step(past)
            if len(steps) < _MOST_SUMMARISED or not step.facts <= facts:
                steps.setdefault(step)
                facts |= step.facts
            past = self.parents[past]
        return list(steps)[::-1]
