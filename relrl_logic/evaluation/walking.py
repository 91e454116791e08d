"""A policy and a world, taken through one episode a step at a time."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from relrl_logic.logic.terms import Atom, State
from relrl_logic.policy.decision import Decision, Followable, Follower, RuleBased
from relrl_logic.worlds.protocol import World, as_actions, checked_reward, checked_step


class Actor(Protocol):
    """`reset()`, if there is one, is called before each episode."""

    def act(self, state: State, actions: Sequence[Atom]) -> Atom: ...


class Move(NamedTuple):
    added: Collection[Atom]
    deleted: Collection[Atom]
    reward: float
    terminated: bool
    truncated: bool
    info: Mapping[str, Any]


def _stands_in(thing: object, shortcut: str, *methods: str) -> bool:
    """Whether `shortcut` speaks for `methods`: not in a subclass that overrides only those."""
    scopes = [getattr(thing, "__dict__", {}), *map(vars, type(thing).__mro__)]
    for scope in scopes:
        if shortcut in scope:
            return True
        if any(method in scope for method in methods):
            return False
    return False


def names_its_rules(actor: object) -> bool:
    return isinstance(actor, RuleBased) and _stands_in(actor, "decide", "act")


def is_memoryless(actor: object) -> bool:
    """Whether the same state and offer are known to give the same choice."""
    declared = getattr(actor, "memoryless", None)
    if isinstance(actor, RuleBased):
        return names_its_rules(actor) and declared is not False
    return declared is True


def is_deterministic(world: object) -> bool:
    """Whether the same state and action are known to give the same step."""
    if hasattr(world, "advance") and not _advances(world):
        return False
    return getattr(world, "deterministic", False) is True and _stands_in(
        world, "deterministic", "step", "actions"
    )


def _advances(world: object) -> bool:
    return _stands_in(world, "advance", "step") and _stands_in(world, "offers", "actions")


class Fingerprints:
    """Zobrist hashing: 128 bits stand for a state, and follow it at the cost of its changes."""

    def __init__(self) -> None:
        bits = random.Random(0).getrandbits
        self._keys: dict[Atom, int] = defaultdict(lambda: bits(128))
        self.current = 0

    def after(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> int:
        fingerprint = self.current
        for atom in (*added, *deleted):
            fingerprint ^= self._keys[atom]
        return fingerprint

    def follow(self, move: Move) -> int:
        self.current = self.after(move.added, move.deleted)
        return self.current


class Walk(Protocol):
    def choose(self) -> Decision | None:
        """None at a dead end."""

    def choose_from(self, actions: Sequence[Atom]) -> Decision: ...

    def take(self, action: Atom) -> Move: ...


class WholeStates:
    """Shows the policy each state and each offer in full. Any policy and any world can."""

    def __init__(self, actor: Any, world: World, start: State, method: str = "act") -> None:
        self._world = world
        self.state = start
        self.actions = as_actions(world.actions())
        self._decide: Callable[[State, Sequence[Atom]], Decision]
        if method == "act" and names_its_rules(actor):
            self._decide = actor.decide
        else:
            act = getattr(actor, method)
            self._decide = lambda state, actions: Decision(act(state, actions), None)

    def choose(self) -> Decision | None:
        return self.choose_from(self.actions) if self.actions else None

    def choose_from(self, actions: Sequence[Atom]) -> Decision:
        return self._decide(self.state, actions)

    def take(self, action: Atom) -> Move:
        before = self.state
        self.state, reward, terminated, truncated, info = checked_step(self._world, action)
        self.actions = [] if terminated else as_actions(self._world.actions())
        added, deleted = self.state - before, before - self.state
        return Move(added, deleted, reward, terminated, truncated, _mapping(info))


class ChangesOnly:
    """Passes on only what changed, and lists the actions only when the policy needs them."""

    def __init__(self, follower: Follower, world: Any) -> None:
        self._follower, self._world = follower, world

    def choose(self) -> Decision | None:
        proposal = self._follower.propose()
        if proposal is not None and self._world.offers(proposal.action):
            return proposal
        actions = as_actions(self._world.actions())
        return self.choose_from(actions) if actions else None

    def choose_from(self, actions: Sequence[Atom]) -> Decision:
        return self._follower.decide(actions)

    def take(self, action: Atom) -> Move:
        added, deleted, reward, terminated, truncated, info = self._world.advance(action)
        self._follower.update(added, deleted)
        reward = checked_reward(action, reward)
        return Move(added, deleted, reward, bool(terminated), bool(truncated), _mapping(info))


def _mapping(info: object) -> Mapping[str, Any]:
    return info if isinstance(info, Mapping) else {}


def start_walk(actor: Any, world: World, start: State, method: str = "act") -> Walk:
    """The quickest walk that both can do, in a world that has just been reset to `start`."""
    followable = isinstance(actor, Followable) and _stands_in(actor, "follow", "act", "decide")
    if method == "act" and followable and _advances(world):
        follower = actor.follow(start)
        if follower is not None:
            return ChangesOnly(follower, world)
    return WholeStates(actor, world, start, method)


def reset_actor(actor: object) -> None:
    reset = getattr(actor, "reset", None)
    if callable(reset):
        reset()
