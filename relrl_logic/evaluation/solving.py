"""Solving a PDDL problem by following a policy, without search."""

import hashlib
from collections import Counter
from dataclasses import dataclass

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation.scoring import Actor
from relrl_logic.files import StrPath, as_path
from relrl_logic.logic.terms import Atom, State, indicator

MAX_STEPS = 10_000

# A policy with no memory is lost at its second visit; one with memory gets some more.
_MOST_VISITS = 10


@dataclass(frozen=True)
class Solution:
    """As text it is an IPC plan, one action a line."""

    actions: tuple[Atom, ...]
    skipped: int
    """How many of the policy's choices were passed over for leading back to a visited state."""
    failure: str | None = None
    """Why the goal was not reached."""

    @property
    def solved(self) -> bool:
        return self.failure is None

    def __str__(self) -> str:
        return "\n".join(f"({' '.join(action)})" for action in self.actions)


class _Trail:
    """Counts visits by 128-bit fingerprints: a long plan's states would fill gigabytes."""

    def __init__(self, start: State) -> None:
        self.state = start
        self._fingerprint = 0
        self._visits = Counter([self._fingerprint])

    def visits(self, state: State) -> int:
        return self._visits[self._fingerprint_of(state)]

    def enter(self, state: State) -> None:
        self._fingerprint, self.state = self._fingerprint_of(state), state
        self._visits[self._fingerprint] += 1

    def _fingerprint_of(self, state: State) -> int:
        fingerprint = self._fingerprint
        for atom in state ^ self.state:
            digest = hashlib.blake2b(" ".join(atom).encode(), digest_size=16).digest()
            fingerprint ^= int.from_bytes(digest)
        return fingerprint


def solve(
    agent: Actor,
    domain: StrPath,
    problem: StrPath,
    *,
    skip_visited: bool = True,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Solution:
    """Follows `agent.act`. When its choice leads to a visited state, asks again without it.

    In a probabilistic domain, where trying again can be right, nothing is skipped, and the
    result is the one run that `seed` draws.
    """
    from relrl_logic.worlds.pddl.world import PDDLWorld  # needs an extra

    checks.flag("skip_visited", skip_visited)
    checks.whole("max_steps", max_steps, 1)
    if as_path(problem).is_dir():
        raise RelRLError(f"{problem} is a folder: solve takes one problem file")
    world = PDDLWorld(domain, problem)
    if hasattr(agent, "bias"):
        known = {signature.predicate for signature in agent.bias.actions}
        if known.isdisjoint(signature.predicate for signature in world.action_signatures):
            names = ", ".join(map(indicator, sorted(known)))
            raise RelRLError(f"{domain}: the agent is for another domain, with the actions {names}")
    start, info = world.reset(seed=checks.whole("seed", seed))
    if hasattr(agent, "reset"):
        agent.reset()
    trail, skipping = _Trail(start), skip_visited and world.deterministic
    plan: list[Atom] = []
    skipped = 0

    def failed(reason: str) -> Solution:
        return Solution(tuple(plan), skipped, reason)

    while not info["is_success"]:
        actions = world.actions()
        if not actions:
            return failed("no action applies: a dead end")
        if len(plan) == max_steps:
            return failed("the step limit was reached")
        if world.deterministic and trail.visits(trail.state) > _MOST_VISITS:
            return failed("the policy goes round in circles")
        action = agent.act(trail.state, actions)
        while skipping and trail.visits(world.successor(action)):
            skipped += 1
            actions = [other for other in actions if other != action]
            if not actions:
                return failed("every action leads back to a visited state")
            action = agent.act(trail.state, actions)
        state, _, _, _, info = world.step(action)
        trail.enter(state)
        plan.append(action)
    return Solution(tuple(plan), skipped)
