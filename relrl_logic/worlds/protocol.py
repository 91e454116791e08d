"""What a world must provide, and the checks on what it gives."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, State, as_state, atom_text, show
from relrl_logic.worlds.limits import evaluation_limit, learning_limit


class NoActionAtStart(RelRLError):
    """An episode cannot begin. Training can go on with the world's other tasks."""

    def __init__(self, task: object = None) -> None:
        super().__init__(task)
        self.task = task

    def __str__(self) -> str:
        where = "the world" if self.task is None else f"the task {self.task}"
        return f"{where} offers no action in its start state"


class World(Protocol):
    """Any object with Gymnasium's `reset(seed=)` and `step(action)`, and with `actions()`.

    It may also have any of these:

    - `tasks()` gives ids, smallest first, for `reset(seed=..., options={"task": id})`.
    - `optimal_steps()` gives the fewest steps to the goal, for scoring. No learner sees it.
    - `step_limit()` gives the world's own limit on the episode that has just begun, or None.
    - `picture()` gives the state as SVG text, for reports and notebooks. `Canvas` helps to draw it.
    - `whole_state()` gives all the facts, hidden ones too. Only reports read it.
    - `goal_markers`, such as `{"wanted": ("at", True)}`, tells `Bias.infer` that a `wanted` fact
      asks for an `at` fact to hold. With False, it asks that the fact should not.
    - `deterministic = True` promises that the state and the action settle all that `step` returns,
      apart from truncation at `step_limit()`. A policy that loops is then found out at once.
    - `offers(action)` says whether an action is on offer, and `advance(action)` is `step` with the
      change in place of the state: (added, deleted, reward, terminated, truncated, info). With
      both, goal rules run in a large world without listing its actions.

    A subclass that overrides `step` or `actions` does not inherit the last two items.
    """

    def reset(self, *, seed: int | None = None) -> tuple[State, dict[str, Any]]: ...

    def step(self, action: Atom) -> tuple[State, Any, bool, bool, dict[str, Any]]: ...

    def actions(self) -> Sequence[Atom]: ...


class AtomSpace(gymnasium.Space[Any]):
    """All values of a Python type: relational states and actions have no fixed shape."""

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def contains(self, x: Any) -> bool:
        return isinstance(x, self.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AtomSpace) and other.kind is self.kind


class RelationalEnv(gymnasium.Env[State, Atom]):
    """The base of the shipped worlds."""

    def __init__(self) -> None:
        self.observation_space = AtomSpace(frozenset)
        self.action_space = AtomSpace(tuple)


class Step(NamedTuple):
    """One checked transition. There are no `next_actions` after termination."""

    state: State
    actions: Sequence[Atom]
    action: Atom
    reward: float
    next_state: State
    next_actions: Sequence[Atom]
    terminated: bool
    truncated: bool
    info: Any = None
    cut_off: bool = False
    """Whether it was our step limit, and not the world, that truncated the episode."""


def episode_seed(seed: int, episode: int) -> int:
    return int(np.random.SeedSequence([seed, episode]).generate_state(1)[0] >> 1)


def tasks_of(world: object) -> list[Any]:
    """Its `tasks()`, or none. A world may well have a `tasks` that is only a list of its own."""
    tasks = getattr(world, "tasks", None)
    return list(tasks()) if callable(tasks) else []


def check_is_world(world: object) -> None:
    if isinstance(world, type):
        raise RelRLError(f"expected a world, not the class {world.__name__}: call it first")
    for method in ("reset", "step", "actions"):
        if not callable(getattr(world, method, None)):
            raise RelRLError(f"{reprlib.repr(world)} is not a world: it has no {method}() method")


def begin(world: World, seed: int, task: object = None) -> tuple[State, Mapping[str, Any]]:
    """A checked `reset`."""
    options = {} if task is None else {"options": {"task": task}}
    first = world.reset(seed=seed, **options)
    if not (isinstance(first, tuple) and len(first) == 2 and not isinstance(first[1], tuple)):
        raise RelRLError(f"reset() must return (state, info), not {reprlib.repr(first)}")
    return as_state(first[0]), first[1] if isinstance(first[1], Mapping) else {}


def checked_reward(action: Atom, reward: object) -> float:
    try:
        return checks.quantity("a reward", bool(reward) if isinstance(reward, np.bool_) else reward)
    except RelRLError:
        shown = "NaN" if isinstance(reward, Real) and reward != reward else checks.shown(reward)
        raise RelRLError(
            f"the reward for {show(action)} is {shown}, not a finite number "
            f"between -{checks.LARGEST_QUANTITY:g} and {checks.LARGEST_QUANTITY:g}"
        ) from None


def checked_step(world: World, action: Atom) -> tuple[State, float, bool, bool, Any]:
    result: Any = world.step(action)
    if not (isinstance(result, tuple) and len(result) == 5):
        raise RelRLError(
            "step() must return (state, reward, terminated, truncated, info), "
            f"not {reprlib.repr(result)}"
        )
    state, reward, terminated, truncated, info = result
    return as_state(state), checked_reward(action, reward), bool(terminated), bool(truncated), info


class Episode:
    """Takes a world through one episode, and checks everything that it returns.

    Without `max_steps` the limit is the world's own, or follows its size: a short one for
    `learning`, and otherwise a long one. `steps_left` may be lowered afterwards.
    """

    def __init__(
        self,
        world: World,
        seed: int,
        max_steps: int | None = None,
        task: object = None,
        *,
        learning: bool = False,
    ) -> None:
        self._world = world
        self.state, info = begin(world, seed, task)
        self.actions = self._offered()
        self.over = False
        if not self.actions:
            raise NoActionAtStart(info.get("task", task))
        if max_steps is not None:
            self.steps_left = max_steps
        elif learning:
            self.steps_left = learning_limit(world, self.state)
        else:
            self.steps_left = evaluation_limit(world, self.state, has_goal="is_success" in info)

    def step(self, action: Atom) -> Step:
        state, reward, terminated, truncated, info = checked_step(self._world, action)
        self.steps_left -= 1
        actions = [] if terminated else self._offered()
        # With nothing on offer there is no way on: a dead end.
        terminated = not actions
        cut_off = self.steps_left <= 0 and not (terminated or truncated)
        truncated = not terminated and (truncated or cut_off)
        before = (self.state, self.actions, action)
        self.state, self.actions, self.over = state, actions, terminated or truncated
        return Step(*before, reward, state, actions, terminated, truncated, info, cut_off)

    def _offered(self) -> list[Atom]:
        return as_actions(self._world.actions())


def as_actions(actions: object) -> list[Atom]:
    if not isinstance(actions, Iterable) or isinstance(actions, str):
        raise RelRLError(f"actions must be a list of atoms, not {reprlib.repr(actions)}")
    if isinstance(actions, set | frozenset):
        # A set's order changes from one process to the next.
        return sorted(actions, key=atom_text)
    return list(actions)
