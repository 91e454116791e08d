"""Scoring an agent's greedy behaviour."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import special

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.protocol import Episode, World, check_is_world, episode_seed

MAX_STEPS = 1000

_Z = 1.959963984540054
# Keeps evaluation episodes apart from the training episodes of an agent with the same seed.
_FIRST_EPISODE = 2**40


class Actor(Protocol):
    def act(self, state: State, actions: Sequence[Atom]) -> Atom: ...

    def reset(self) -> None: ...


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    success_rate: float
    optimal_rate: float | None
    """The share of episodes that succeed in `optimal_steps()`; None if the world cannot say."""
    mean_return: float
    mean_steps: float
    intervals: dict[str, Interval]
    """95% intervals, under the names above: Wilson's for rates and Student's for means."""

    def __str__(self) -> str:
        lines = [f"{'episodes':<14}{self.episodes}"]
        for name, (low, high) in self.intervals.items():
            form = ".1%" if name.endswith("rate") else ".4g"
            value = f"{getattr(self, name):{form}}"
            lines.append(f"{name.replace('_', ' '):<14}{value:<8}({low:{form}} to {high:{form}})")
        return "\n".join(lines)


class _Record(NamedTuple):
    rewards: list[float]
    terminated: bool
    verdict: bool | None
    optimal_steps: int | None


def evaluate(
    agent: Actor,
    world: World,
    episodes: int = 100,
    seed: int = 0,
    *,
    max_steps: int | None = None,
    method: str = "act",
    callback: Callable[[], object] | None = None,
) -> Evaluation:
    """Plays greedy episodes with the agent's `method`, and calls `callback` after each.

    `max_steps` cuts an episode off. By default that is after 1,000 steps, or where the world has
    `optimal_steps()`, after ten times those and a hundred more.
    """
    check_is_world(world)
    checks.whole("episodes", episodes, 1)
    checks.whole("seed", seed)
    if max_steps is not None:
        checks.whole("max_steps", max_steps, 1)
    choose = getattr(agent, checks.one_of("method", method, ("act", "plan")), None)
    if choose is None:
        raise RelRLError(f"{agent!r} has no {method}() method to evaluate")
    records = []
    for number in range(episodes):
        if hasattr(agent, "reset"):
            agent.reset()
        records.append(_play(choose, world, episode_seed(seed, _FIRST_EPISODE + number), max_steps))
        if callback is not None:
            callback()
    return _summary(records)


def _play(choose: Any, world: World, seed: int, max_steps: int | None) -> _Record:
    episode = Episode(world, seed, max_steps or MAX_STEPS)
    oracle = getattr(world, "optimal_steps", None)
    optimal = oracle() if callable(oracle) else None
    if max_steps is None and optimal is not None:
        episode.steps_left = 10 * optimal + 100
    rewards = []
    while not episode.over:
        step = episode.step(choose(episode.state, episode.actions))
        rewards.append(step.reward)
    info = step.info if isinstance(step.info, Mapping) else {}
    verdict = info.get("is_success", info.get("success"))
    return _Record(rewards, step.terminated, None if verdict is None else bool(verdict), optimal)


def _successes(records: Sequence[_Record]) -> list[bool]:
    """Unless the world says, a success ends with a gain, or with no more than a step's cost."""
    ordinary = [reward for record in records for reward in record.rewards[:-1]]
    usual = float(np.median(ordinary)) if ordinary else 0.0
    only_costs = usual < 0 and all(record.rewards[-1] <= 0 for record in records)
    return [
        record.terminated
        and (record.rewards[-1] >= usual if only_costs else record.rewards[-1] > 0)
        if record.verdict is None
        else record.verdict
        for record in records
    ]


def _summary(records: Sequence[_Record]) -> Evaluation:
    successes = _successes(records)
    optimal = [
        success and len(record.rewards) <= record.optimal_steps
        for record, success in zip(records, successes, strict=True)
        if record.optimal_steps is not None
    ]
    returns = [math.fsum(record.rewards) for record in records]
    steps = [len(record.rewards) for record in records]
    intervals = {
        "success_rate": wilson(sum(successes), len(records)),
        **({"optimal_rate": wilson(sum(optimal), len(optimal))} if optimal else {}),
        "mean_return": student(returns),
        "mean_steps": student(steps),
    }
    return Evaluation(
        len(records),
        sum(successes) / len(records),
        float(sum(optimal) / len(optimal)) if optimal else None,
        math.fsum(returns) / len(records),
        sum(steps) / len(records),
        intervals,
    )


def wilson(successes: int, trials: int) -> Interval:
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Interval(
        0.0 if successes == 0 else float(centre - half),
        1.0 if successes == trials else float(centre + half),
    )


def student(values: Sequence[float]) -> Interval:
    mean = math.fsum(values) / len(values)
    if len(values) < 2:
        return Interval(-math.inf, math.inf)
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    half = float(special.stdtrit(len(values) - 1, 0.975)) * error
    return Interval(mean - half, mean + half)
