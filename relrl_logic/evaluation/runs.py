"""One greedy episode, and how it came out."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from relrl_logic.evaluation import walking
from relrl_logic.logic.terms import Atom
from relrl_logic.policy.decision import Decision
from relrl_logic.worlds.limits import evaluation_limit, own_limit
from relrl_logic.worlds.protocol import Step, World, as_actions, begin

Outcome: TypeAlias = Literal["success", "failure", "ended", "loop", "cut_off"]
SuccessTest: TypeAlias = Callable[[float, bool], bool]


@dataclass(frozen=True)
class Run:
    """One episode of an evaluation."""

    seed: int
    """`world.reset(seed=seed)` starts this episode again."""
    outcome: Outcome
    """A "success" met the goal, a "failure" terminated without it, and "ended" terminated in a
    world that does not say which. A "loop" was cut off while going round states that it had been
    in before, and "cut_off" while it still met new ones."""
    steps: int
    total_reward: float
    success: bool | None
    """None if the world did not say."""
    terminated: bool
    cut_off: bool
    """Whether the limit that ended it was ours, and not the world's own."""
    optimal_steps: int | None
    task: Any
    """The task that was asked for, if any."""
    loop_start: int | None
    """In a loop, `decisions[loop_start:]` lead back to the state in which they began."""
    decisions: tuple[Decision, ...] = field(repr=False)
    """Each step's action and rule; in a loop, up to the end of its first lap."""
    firings: Mapping[int | None, int] = field(repr=False, hash=False)
    """How many of the steps each rule chose."""
    played: int = field(repr=False, compare=False)
    """The steps really taken: fewer than `steps` where a loop's laps were worked out."""


class _Taken(NamedTuple):
    decision: Decision
    reward: float
    verdict: object


@dataclass(frozen=True)
class Player:
    """Plays episodes. The fields are the arguments of `evaluate`."""

    actor: walking.Actor
    world: World
    max_steps: int | None = None
    method: str = "act"
    success: SuccessTest | None = None
    record: Callable[[Step], object] | None = None

    def play(self, seed: int, task: object = None) -> Run:
        world = self.world
        walking.reset_actor(self.actor)
        start, info = begin(world, seed, task)
        oracle = getattr(world, "optimal_steps", None)
        optimal = oracle() if callable(oracle) else None
        own = own_limit(world)
        limit = self.max_steps or evaluation_limit(world, start, has_goal="is_success" in info)
        walk = (walking.WholeStates if self.record else walking.start_walk)(
            self.actor, world, start, self.method
        )
        predictable = self._laps_repeat() and limit <= (own or limit)
        taken, trail, terminated, truncated = self._walk(walk, limit, predictable)

        may_loop = not terminated and (walking.is_deterministic(world) or _is_confined(trail))
        loop = _first_lap(trail) if may_loop else None
        steps = len(taken)
        if loop and predictable and not truncated:
            steps = limit
        # Steps that were not played repeat those of the lap.
        times = [1] * len(taken)
        last = len(taken) - 1
        if loop and steps > len(taken):
            laps, rest = divmod(steps - loop.start, len(loop))
            times[loop.start :] = [laps + (place < rest) for place in range(len(loop))]
            last = loop[rest - 1]
        firings: Counter[int | None] = Counter()
        rewards: Counter[float] = Counter()
        for step, count in zip(taken, times, strict=True):
            firings[step.decision.rule] += count
            rewards[step.reward] += count

        success = self._verdict(taken[last] if taken else None, info, terminated)
        return Run(
            seed=seed,
            outcome=_outcome(success, terminated, loop is not None),
            steps=steps,
            total_reward=float(sum(Fraction(reward) * count for reward, count in rewards.items())),
            success=success,
            terminated=terminated,
            cut_off=not (terminated or truncated or steps == own),
            optimal_steps=optimal,
            task=task,
            loop_start=loop.start if loop else None,
            decisions=tuple(step.decision for step in taken[: loop.stop if loop else None]),
            firings=dict(firings),
            played=len(taken),
        )

    def _laps_repeat(self) -> bool:
        """Whether a state that recurs is bound to recur for ever."""
        return (
            self.record is None
            and self.method == "act"
            and walking.is_memoryless(self.actor)
            and walking.is_deterministic(self.world)
        )

    def _walk(
        self, walk: walking.Walk, limit: int, stop_at_loop: bool
    ) -> tuple[list[_Taken], list[int], bool, bool]:
        """The steps, the states' fingerprints, and whether the world terminated or truncated."""
        fingerprints = walking.Fingerprints()
        taken: list[_Taken] = []
        trail, seen = [fingerprints.current], {fingerprints.current}
        for number in itertools.count(1):
            decision = walk.choose()
            if decision is None:
                return taken, trail, True, False
            move = self._take(walk, decision.action, number == limit)
            taken.append(_Taken(decision, move.reward, move.info.get("is_success")))
            trail.append(here := fingerprints.follow(move))
            if move.terminated:
                return taken, trail, True, False
            if move.truncated or number == limit or (stop_at_loop and here in seen):
                break
            seen.add(here)
        return taken, trail, not as_actions(self.world.actions()), move.truncated

    def _take(self, walk: walking.Walk, action: Atom, at_limit: bool) -> walking.Move:
        if self.record is None:
            return walk.take(action)
        assert isinstance(walk, walking.WholeStates)
        before = (walk.state, walk.actions, action)
        move = walk.take(action)
        ended = not walk.actions
        cut_off = at_limit and not (ended or move.truncated)
        flags = (ended, cut_off or (move.truncated and not ended))
        self.record(
            Step(*before, move.reward, walk.state, walk.actions, *flags, move.info, cut_off)
        )
        return move

    def _verdict(
        self, last: _Taken | None, first_info: Mapping[str, Any], terminated: bool
    ) -> bool | None:
        if last is not None and self.success is not None:
            return bool(self.success(last.reward, terminated))
        verdict = first_info.get("is_success") if last is None else last.verdict
        return None if verdict is None else bool(verdict)


def _outcome(success: bool | None, terminated: bool, looping: bool) -> Outcome:
    if success:
        return "success"
    if terminated:
        return "ended" if success is None else "failure"
    return "loop" if looping else "cut_off"


def _is_confined(trail: Sequence[int]) -> bool:
    """Whether its last quarter has no new state. By chance, a single state often recurs."""
    recent = math.ceil(len(trail) / 4)
    return set(trail[-recent:]) <= set(trail[:-recent])


def _first_lap(trail: Sequence[int]) -> range | None:
    """The first time round of the cycle that the states end in, as positions of steps."""
    end = len(trail) - 1
    start = next((place for place in reversed(range(end)) if trail[place] == trail[end]), None)
    if start is None:
        return None
    period = end - start
    while start and trail[start - 1] == trail[start - 1 + period]:
        start -= 1
    return range(start, start + period)
