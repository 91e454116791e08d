"""Runs a policy in a world, to say how good it is and where it fails.

A trial is up to 50 greedy episodes, of which none begins after 2,000 steps. It covers the tasks
that training has reached; in a deterministic world, once each. Rival lists play the same episodes,
up to 400 under chance. A longer one wins if it never fails and the shorter does, or if its gain is
over two standard errors, by the trial and the values together. One is enough if the values alone
give two.

A policy is at fault if it loops or is cut off where ending pays, if it ends in failure (under
chance, if it always does), if it always earns less than exploring did, or if it always loops at a
cost in a world without chance where no episode has ended.
"""

import itertools
import logging
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from relrl_logic.evaluation.intervals import student
from relrl_logic.evaluation.results import Evaluation
from relrl_logic.evaluation.runs import Player, Run
from relrl_logic.evaluation.scoring import Actor
from relrl_logic.evaluation.walking import is_deterministic
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit
from relrl_logic.trees.clauses import counted
from relrl_logic.worlds.protocol import World, episode_seed

# Apart from the episodes of training, and from those that `evaluate` plays.
_FIRST_EPISODE = 2**39
_STANDARD_ERRORS = 2

_log = logging.getLogger(__name__)


@dataclass
class Endings:
    """The returns of the training episodes that terminated. They show what a world's goal is."""

    count: int = 0
    mean: float = 0.0
    best: float = 0.0

    def add(self, total_reward: float) -> None:
        self.best = max(self.best, total_reward) if self.count else total_reward
        self.count += 1
        self.mean += (total_reward - self.mean) / self.count

    def missed(self, run: Run) -> bool:
        """Unless the world says, an endless run fails if it gets nowhere, and ending pays more."""
        if run.success is not None:
            return not run.success
        stuck = run.outcome == "loop" or (run.outcome == "cut_off" and run.total_reward <= 0)
        return stuck and self.count > 0 and run.total_reward < self.best


@dataclass(frozen=True)
class Score:
    """How a policy did in a trial. As text, it is one line."""

    episodes: int
    failures: int
    success_rate: float | None
    mean_return: float
    mean_steps: float
    summary: str
    fault: str | None
    """What is wrong with the policy, if the trial shows that something is."""

    @property
    def rank(self) -> tuple[float, float, float]:
        """Higher is better."""
        return -self.failures / self.episodes, self.mean_return, -self.mean_steps

    def __str__(self) -> str:
        return self.summary


def play(
    actor: Actor,
    world: World,
    tasks: Sequence[object],
    seed: int,
    max_steps: int | None,
    settings: Settings,
) -> list[Run]:
    """Always the same episodes, spread over the `tasks` if there are any, smallest first."""
    count, player = settings.trial_episodes, Player(actor, world, max_steps)
    if len(tasks) > count:
        tasks = [tasks[number * (len(tasks) - 1) // (count - 1)] for number in range(count)]
    if tasks and is_deterministic(world):
        count = len(tasks)
    runs: list[Run] = []
    for number, task in zip(range(count), itertools.cycle(tasks or [None])):
        if sum(run.played for run in runs) < settings.trial_steps:
            runs.append(player.play(episode_seed(seed, _FIRST_EPISODE + number), task))
    # A start that offers no action says nothing about the policy.
    return [run for run in runs if run.steps] or runs


class Rival(NamedTuple):
    """A policy, and what the values promise that it gains over the first of its rivals."""

    fit: Fit
    gain: float = 0.0
    error: float = math.inf


def believed(rivals: Sequence[Rival]) -> Rival:
    """The first, unless another promises more than noise explains."""
    sure = [rivals[0], *(each for each in rivals if each.gain > _STANDARD_ERRORS * each.error)]
    return max(sure, key=lambda rival: rival.gain)


def best_of(
    rivals: Sequence[Rival], runs: Sequence[Sequence[Run]], endings: Endings, *, exact: bool
) -> int:
    """Each rival has its runs of the same episodes, and the shortest comes first.

    A later one wins only by never failing where the best so far does, or by a return that is
    higher beyond noise. The runs have none if they are `exact`: one of each task, without chance.
    """
    best = 0
    for number in range(1, len(rivals)):
        pairs = list(zip(runs[best], runs[number], strict=False))
        old, new = (sum(map(endings.missed, own)) for own in zip(*pairs, strict=True))
        gains = [second.total_reward - first.total_reward for first, second in pairs]
        if old != new and (exact or not (old and new)):
            wins = new < old
        elif exact:
            wins = round(math.fsum(gains), 9) > 0
        else:
            wins = _is_gain(gains, rivals[number].gain - rivals[best].gain, rivals[number].error)
        best = number if wins else best
    return best


def _is_gain(measured: Sequence[float], promised: float, error: float) -> bool:
    """Weighs the trial and the values by their precisions."""
    low, high = student(measured)
    noise = (high - low) / (2 * _STANDARD_ERRORS)
    if noise == 0 or error == math.inf:
        return round(low, 9) > 0
    total = statistics.fmean(measured) / noise**2 + promised / error**2
    # A short trial is often unlucky, so it takes more to overrule values that are sure.
    needed = 1 if promised > _STANDARD_ERRORS * error else _STANDARD_ERRORS
    return total > needed * math.sqrt(1 / noise**2 + 1 / error**2)


def scored(runs: Sequence[Run], endings: Endings, *, chance: bool) -> Score:
    """Under `chance`, even the best policy may sometimes end badly."""
    result, missed = Evaluation(tuple(runs)), list(filter(endings.missed, runs))
    _log.info("trial: %s", result.summary())
    loops = sum(run.outcome == "loop" for run in missed)
    share = f"in {len(missed)} of {counted(len(runs), 'trial episode')}"
    fault = None
    if len(missed) == len(runs):
        fault = f"the policy never reaches the goal: it fails {share}"
    elif missed and not (chance and all(run.terminated for run in missed)):
        fault = f"the policy fails {share}"
    elif all(run.outcome == "ended" and run.total_reward < endings.mean for run in runs):
        fault = (
            (
                f"the policy does worse than exploring did: its mean return is "
                f"{result.mean_return:.4g}, against {endings.mean:.4g}"
            )
            if endings.count
            else None
        )
    elif not (chance or endings.count) and all(
        run.outcome == "loop" and run.total_reward < 0 for run in runs
    ):
        fault = "no episode has ended, and the policy loops at a cost: any goal is never reached"
    if fault and loops:
        fault += f", and loops in {loops}"
    figures = result.success_rate, result.mean_return, result.mean_steps
    return Score(len(runs), len(missed), *figures, result.summary(), fault)
