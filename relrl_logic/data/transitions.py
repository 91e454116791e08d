"""Steps as learners see them."""

from collections.abc import Sequence
from typing import NamedTuple

from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState


class Transition(NamedTuple):
    """One step as a learner sees it. There are no `next_actions` after termination."""

    state: StoredState
    actions: Sequence[Atom]
    action: Atom
    reward: float
    next_state: StoredState
    next_actions: Sequence[Atom]
    terminated: bool
