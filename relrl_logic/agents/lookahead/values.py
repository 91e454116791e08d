"""What LookaheadAgent needs of a learner of values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy.decision_list import DecisionList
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

    @property
    def live(self) -> Sequence[Atom]:
        return self.unpruned


class AgentHooks(NamedTuple):
    """What the agent does for its learner of values."""

    survey: Callable[[StoredState, Sequence[Atom]], ActionSet]
    look_ahead: Callable[[ActionSet, np.random.Generator], Floats]
    """The values of the unpruned actions, as searched while learning."""
    temperature: Callable[[], float]
    pruning: Callable[[], str]
    """A text that changes whenever the pruned actions do."""


Menu = ActionSet
Senses = AgentHooks


class ValueLearner(ABC):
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

    def record(self, step: Transition) -> None:  # noqa: B027
        """Must be quick."""

    @abstractmethod
    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Runs at the end of `learn`, and must not change what later training does."""

    @abstractmethod
    def to_json(self) -> Any: ...

    @abstractmethod
    def restore(self, data: Any) -> None: ...
