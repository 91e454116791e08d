"""How long an episode may run when the user does not say.

A world's own limit comes first. Otherwise, where n is the number of objects in the first state:

- `learn` allows 4n steps, and 200 at least.
- `evaluate` allows ten times `optimal_steps()` and 100 more, if the world has that method.
- `solve`, and `evaluate` in a deterministic PDDL problem with a goal, allow 10,000 + n².
- In any other world, `evaluate` allows 50n steps, and 1,000 at least.
"""

from collections.abc import Iterator
from numbers import Integral

import gymnasium
from gymnasium.wrappers import TimeLimit

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import State


def own_limit(world: object) -> int | None:
    """The world's `step_limit()`, or failing that the limit of its Gymnasium wrappers."""
    method = getattr(world, "step_limit", None)
    if not callable(method):
        return gymnasium_limit(world)
    limit = method()
    if limit is None:
        return None
    if isinstance(limit, bool) or not isinstance(limit, Integral) or int(limit) < 1:
        raise RelRLError(f"step_limit() must give a positive whole number or None, not {limit!r}")
    return int(limit)


def gymnasium_limit(env: object) -> int | None:
    return min(_time_limits(env), default=None)


def _time_limits(env: object) -> Iterator[int]:
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, TimeLimit):
            # `spec` would give it too, but only for an environment that was registered.
            yield env._max_episode_steps
        env = env.env


def learning_limit(world: object, start: State) -> int:
    """Short, since an exploring agent learns more from a fresh start than from being lost."""
    return own_limit(world) or max(200, 4 * _objects(start))


def evaluation_limit(world: object, start: State, *, has_goal: bool = False) -> int:
    """Long enough for any sensible policy. It never depends on the policy, so scores compare."""
    if limit := own_limit(world):
        return limit
    oracle = getattr(world, "optimal_steps", None)
    if callable(oracle) and (fewest := oracle()) is not None:
        return int(10 * fewest + 100)
    if has_goal and getattr(world, "deterministic", False) is True:
        # Here a policy that loops is found out early, so patience costs little.
        return planning_limit(start)
    return max(1000, 50 * _objects(start))


def planning_limit(start: State) -> int:
    return 10_000 + _objects(start) ** 2


def _objects(state: State) -> int:
    return len({argument for atom in state for argument in atom[1:]})
