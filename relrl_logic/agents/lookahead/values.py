"""What LookaheadAgent needs of a learner of values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.serial import Stateful
from relrl_logic.trees.forest import Forest


class Estimates(NamedTuple):
    direct: Forest
    """Q(s, a)."""
    triple: Forest
    """Q(s, a, s')."""


class Distilled(NamedTuple):
    policy: DecisionList
    q: Forest


class ActionSet(NamedTuple):
    """A state, the actions on offer in it, and those of them that are not pruned."""

    state: StoredState
    offer: Sequence[Atom]
    unpruned: Sequence[Atom]


class AgentHooks(NamedTuple):
    """What the agent does for its learner of values."""

    action_set: Callable[[StoredState, Sequence[Atom]], ActionSet]
    look_ahead: Callable[[ActionSet, np.random.Generator], Floats]
    """The values of the unpruned actions, as searched while learning."""
    temperature: Callable[[], float]
    pruning: Callable[[], str]
    """A text that changes whenever the pruned actions do."""


class ValueLearner(ABC, Stateful):
    @property
    @abstractmethod
    def guide(self) -> Estimates:
        """For use while learning."""

    @property
    def latest(self) -> Estimates:
        return self.guide

    @abstractmethod
    def distilled(self) -> Distilled: ...

    @abstractmethod
    def begin_episode(self, random: np.random.Generator) -> None: ...

    @abstractmethod
    def choose(self, choices: ActionSet, random: np.random.Generator) -> Atom: ...

    def record(self, step: Transition) -> None:
        """Must be quick."""

    @abstractmethod
    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None: ...

    def finish(self) -> None:
        """Runs at the end of `learn`, and must not change what later training does."""
