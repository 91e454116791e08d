"""Steps as learners see them."""

from typing import NamedTuple

from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.serial import Offer


class Transition(NamedTuple):
    """One step as a learner sees it. There are no `next_actions` after termination."""

    state: StoredState
    actions: Offer
    action: Atom
    reward: float
    next_state: StoredState
    next_actions: Offer
    terminated: bool
