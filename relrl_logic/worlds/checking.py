"""Finds the usual mistakes in a world by playing it at random."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, atom_text, indicator, predicate_of, show
from relrl_logic.worlds.protocol import (
    Episode,
    Step,
    World,
    as_actions,
    check_is_world,
    episode_seed,
    tasks_of,
)

_MOST_SHOWN = 8
_SEEDING = "Draw all randomness from the seed given to reset, and let reset clear all state"


class _Watched:
    """Stands between a world and `Episode`, which would take an empty offer for a dead end."""

    def __init__(self, world: Any) -> None:
        self._world = world
        self._cut_off = False
        self.reset = world.reset

    def step(self, action: Atom) -> Any:
        result = self._world.step(action)
        self._cut_off = isinstance(result, tuple) and len(result) == 5 and bool(result[3])
        return result

    def actions(self) -> list[Atom]:
        actions = as_actions(self._world.actions())
        declared = {each.predicate for each in getattr(self._world, "action_signatures", ())}
        for action in actions:
            atom_text(action)
            if declared and predicate_of(action) not in declared:
                name = indicator(predicate_of(action))
                raise RelRLError(f"{show(action)} is on offer, but {name} is no declared action")
        if not (actions or self._cut_off):
            raise RelRLError("no action is on offer in a state that is not terminal")
        if len(set(actions)) < len(actions):
            raise RelRLError("actions() lists an action twice")
        if as_actions(self._world.actions()) != actions:
            raise RelRLError("actions() gives another answer when it is asked again")
        return actions


def check_world(world: World, *, episodes: int = 20, max_steps: int = 50, seed: int = 0) -> None:
    """Raises a RelRLError that names the first mistake found, and how to reach it.

    It plays random episodes and then replays them, so give it the smallest version of a world.
    These are the mistakes that it finds:

    - facts and actions that are not ground atoms, or that a Prolog world does not declare;
    - randomness that ignores the seed, and state that survives `reset`;
    - a state that is not terminal and offers no action;
    - an offer that has duplicates, or changes when it is asked for twice;
    - results of the wrong shape, rewards that are not finite, and exceptions;
    - a world in which no action does anything.
    """
    check_is_world(world)
    checks.whole("max_steps", max_steps, 1)
    checks.whole("seed", seed)
    tasks = [None, *tasks_of(world)]
    starts = [
        (episode_seed(seed, number), tasks[number % len(tasks)])
        for number in range(checks.whole("episodes", episodes, 1))
    ]
    records = [_played(world, *start, max_steps) for start in starts]
    # Replayed after all the others, an episode also shows what they left behind.
    for start, record in zip(starts, records, strict=True):
        _played(world, *start, max_steps, expected=record)
    steps = [step for record in records for step in record]
    if all(s.state == s.next_state and not (s.reward or s.terminated) for s in steps):
        raise RelRLError(f"in {len(steps)} random steps no action had any effect or reward")


def _played(
    world: World, seed: int, task: object, max_steps: int, expected: Sequence[Step] = ()
) -> list[Step]:
    random = np.random.default_rng(seed)
    steps: list[Step] = []
    taken: list[Atom] = []
    try:
        episode = Episode(_Watched(world), seed, max_steps, task)
        _check_view(episode, *(expected[0][:2] if expected else ()))
        _check_oracle(world)
        while not episode.over:
            taken.append(episode.actions[random.integers(len(episode.actions))])
            steps.append(step := episode.step(taken[-1]))
            if not expected:
                _check_view(episode)
                continue
            before = expected[len(steps) - 1]
            _check_view(episode, before.next_state, before.next_actions)
            for name in ("reward", "terminated", "truncated"):
                if getattr(step, name) != getattr(before, name):
                    raise _unseeded(
                        f"{name} was {getattr(before, name)}, then {getattr(step, name)}"
                    )
    except Exception as error:
        cause = error if isinstance(error, RelRLError) else f"the world raised {error!r}"
        raise RelRLError(f"{cause}\n{_route(seed, task, taken)}") from error
    return steps


def _check_view(episode: Episode, state: Any = None, actions: Any = None) -> None:
    """`state` and `actions` are what the same seed and actions gave the first time."""
    for atom in episode.state:
        atom_text(atom)
    if state is not None and state != episode.state:
        differing = sorted(map(show, state ^ episode.state))[:_MOST_SHOWN]
        raise _unseeded(f"the states differ in {', '.join(differing)}")
    if actions is not None and actions != episode.actions:
        raise _unseeded("the actions on offer differ, if only in their order")


def _check_oracle(world: World) -> None:
    steps = world.optimal_steps() if hasattr(world, "optimal_steps") else None
    if steps is not None and not (isinstance(steps, Integral) and int(steps) >= 0):
        raise RelRLError(f"optimal_steps() must give a whole number or None, not {steps!r}")


def _unseeded(difference: str) -> RelRLError:
    return RelRLError(f"unseeded randomness: with the same seed, {difference}. {_SEEDING}")


def _route(seed: int, task: object, taken: list[Atom]) -> str:
    options = "" if task is None else f", options={{'task': {task!r}}}"
    skipped = [f"{len(taken) - _MOST_SHOWN} more steps"] if len(taken) > _MOST_SHOWN else []
    parts = [f"reset(seed={seed}{options})", *skipped, *map(show, taken[-_MOST_SHOWN:])]
    return f"This happened after: {', '.join(parts)}"
