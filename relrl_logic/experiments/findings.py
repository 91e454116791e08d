"""Who did best in each world, and by how much."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from relrl_logic.arrays import Floats
from relrl_logic.experiments.design import Spec, Training
from relrl_logic.experiments.metrics import direction, is_rate, meaning, words
from relrl_logic.experiments.summary import Summary, amount, figure, last_values

_MOST_MEASURES = 3

Standings = dict[tuple[str, str], dict[str, Floats]]
"""By test and metric, and then by agent: the last value of each seed."""


class Finding(NamedTuple):
    grid: str
    world: str
    test: str
    metric: str
    winner: str | None
    """The agent that is ahead by more than the seeds' noise, if one is."""
    is_contest: bool
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.grid, self.world, self.subject]))}: {self.text}"


def findings(spec: Spec, summary: Summary) -> list[Finding]:
    worlds: dict[tuple[str, str], Standings] = {}
    for (grid, world, agent, test, metric), rows in summary.series.items():
        if not np.isnan(values := last_values(rows)).any():
            worlds.setdefault((grid, world), {}).setdefault((test, metric), {})[agent] = values
    found = []
    for (grid, world), standings in worlds.items():
        trainings = [each for each in spec.trainings(grid) if each.world.label == world]
        for test, metric in _telling(spec, trainings, standings):
            agents = standings[test, metric]
            # Probes are as often sizes of one thing as rivals.
            is_contest = bool(trainings) and len(agents) > 1
            if is_contest:
                winner, text = _contest(metric, direction(spec, metric), agents)
            else:
                each = (f"{amount(metric, x.mean())} for {agent}" for agent, x in agents.items())
                winner, text = None, f"{'; '.join(each)}."
            successes = standings.get((test, "success_rate"), {}).values()
            if metric == "mean_return" and successes and not any(map(np.any, successes)):
                text += " No episode succeeded."
            subject = ", ".join(filter(None, [test, words(metric, spec)]))
            found.append(Finding(grid, world, test, metric, winner, is_contest, subject, text))
    return found


def _telling(
    spec: Spec, trainings: Sequence[Training], standings: Standings
) -> list[tuple[str, str]]:
    """The tests' scores and the cost of each milestone; failing those, the spec's own measures."""
    milestones = [milestone for training in trainings for milestone in training.milestones]
    costs = {f"{each.name}_{unit}" for each in milestones for unit in ("steps", "seconds")}
    # Runs that stop at a score all end near it.
    scores = [] if any(each.stop for each in milestones) else list(_scores(spec, standings))
    own = [key for key in standings if direction(spec, key[1]) and not meaning(key[1])]
    cited = [key for key in own if any(each.metric == key[1] for each in spec.published)]
    metrics = list(dict.fromkeys(metric for _, metric in cited or own))[:_MOST_MEASURES]
    measures = [key for key in own if key[1] in metrics]
    return [*scores, *(key for key in standings if key[1] in costs)] or measures


def _scores(spec: Spec, standings: Standings) -> Iterator[tuple[str, str]]:
    """For each test, the most telling metric that is not 0 for all."""
    for test in (test for test, metric in standings if metric == "mean_return"):
        rates = (
            metric
            for metric in spec.scores
            if any(values.any() for values in standings.get((test, metric), {}).values())
        )
        yield test, next(rates, "mean_return")


def _contest(metric: str, sign: int, agents: dict[str, Floats]) -> tuple[str | None, str]:
    means = {agent: float(f"{values.mean():.12g}") for agent, values in agents.items()}
    first, *others = sorted(agents, key=lambda agent: -sign * means[agent])
    best = amount(metric, means[first])
    level = [first, *(agent for agent in others if means[agent] == means[first])]
    behind = [agent for agent in others if agent not in level]
    if len(level) > 1:
        if math.isinf(means[first]):
            return None, "no agent got there on every seed."
        rest = f" Next is {behind[0]}, with {amount(metric, means[behind[0]])}." if behind else ""
        return None, f"{', '.join(level[:-1])} and {level[-1]} tie at {best}.{rest}"
    second = behind[0]
    if math.isinf(means[second]):
        if len(agents[first]) > 1 and all(np.isinf(agents[other]).all() for other in behind):
            return first, f"{first} wins, with {best}: no other agent got there on any seed."
        return None, f"only {first} got there on every seed, with {best}."
    lead = f"{_gap(metric, means[first], means[second])}: {best} against "
    lead += f"{amount(metric, means[second])} for {second}"
    if min(len(agents[first]), len(agents[second])) < 2:
        return None, f"{first} leads {lead}. One seed cannot show whether that is chance."
    if not all(_is_clear(agents[first], agents[other]) for other in behind):
        return None, f"{first} leads {lead}. The seeds vary too much to call it a win."
    return first, f"{first} wins {lead}."


def _gap(metric: str, best: float, second: float) -> str:
    small, large = sorted((best, second))
    if is_rate(metric):
        return f"by {100 * (large - small):.3g} percentage points"
    if 0 < 2 * best <= second:
        return f"by a factor of {figure(float(f'{second / best:.2g}'))}"
    return f"by {figure(large - small)}"


def _is_clear(first: Floats, second: Floats) -> bool:
    """Whether Welch's 95% interval for the difference of the means leaves out 0."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        return True
    if min(len(first), len(second)) < 2:
        return False
    shares = [values.var(ddof=1) / len(values) for values in (first, second)]
    if not sum(shares):
        return True
    freedom = sum(shares) ** 2 / sum(
        share**2 / (len(values) - 1) for share, values in zip(shares, (first, second), strict=True)
    )
    return bool(abs(first.mean() - second.mean()) > stdtrit(freedom, 0.975) * sum(shares) ** 0.5)
