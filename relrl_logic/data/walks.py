"""Episodes kept as a start and its changes, with only some of their offers, which may be huge."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from relrl_logic.data.transitions import Transition
from relrl_logic.logic.terms import Atom, State, atom_text

_SMALL_OFFER = 50
_LARGEST_OFFER = 5000


class Stride(NamedTuple):
    action: Atom
    changed: tuple[Atom, ...]
    """The facts that were added or deleted."""
    reward: float
    terminated: bool
    offer: tuple[Atom, ...]
    """Empty unless it was kept."""


@dataclass
class Walk:
    task: int | None
    """A position among the world's tasks."""
    start: State = frozenset()
    strides: list[Stride] = field(default_factory=list)
    is_guided: bool = True
    """Whether every step was chosen by a policy."""

    def add(self, step: Transition) -> None:
        """The larger an offer, the fewer like it are kept, but for each action's first."""
        if not self.strides:
            self.start = step.state.facts
        is_first = all(stride.action[0] != step.action[0] for stride in self.strides)
        is_due = (len(self.strides) + 1) % (len(step.actions) // _SMALL_OFFER + 1) == 0
        keep = (is_first or is_due) and len(step.actions) <= _LARGEST_OFFER
        changed = tuple(sorted(step.state.facts ^ step.next_state.facts, key=atom_text))
        offer = tuple(step.actions) if keep else ()
        self.strides.append(Stride(step.action, changed, step.reward, step.terminated, offer))

    def steps(self, start: State | None = None) -> Iterator[tuple[State, Stride, State]]:
        """`start` may leave out the facts that never change."""
        state = self.start if start is None else start
        for stride in self.strides:
            following = state.symmetric_difference(stride.changed)
            yield state, stride, following
            state = following

    @property
    def end(self) -> State:
        state = set(self.start)
        for stride in self.strides:
            state.symmetric_difference_update(stride.changed)
        return frozenset(state)
