"""What evaluation may ask of anything that chooses actions by rules."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from relrl_logic.logic.terms import Atom, State


class Decision(NamedTuple):
    action: Atom
    rule: int | None
    """A position in `rule_texts()`, or None for the last resort."""


@runtime_checkable
class RuleBased(Protocol):
    def decide(self, state: State, actions: Sequence[Atom]) -> Decision:
        """What `act` chooses, and by which rule."""

    def rule_texts(self) -> list[str]:
        """The clauses, in the order in which they are tried, without the last resort."""


class Follower(Protocol):
    """A policy in one episode, whose state is updated in place. It chooses as `act` does."""

    def update(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> None: ...

    def propose(self) -> Decision | None:
        """The choice if that action is on offer, or None if the actions have to be listed."""

    def decide(self, actions: Sequence[Atom]) -> Decision: ...


@runtime_checkable
class Followable(Protocol):
    def follow(self, state: State) -> Follower | None:
        """None if this policy needs each state whole."""
