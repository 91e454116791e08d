"""Results over seeds, beside their targets and published figures."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.experiments.design import Spec, Target
from relrl_logic.experiments.metrics import is_cost

_RESAMPLES = 2000


class Row(NamedTuple):
    """One number from one run."""

    grid: str
    world: str
    agent: str
    seed: int
    point: int | None
    episodes: int | None
    steps: int | None
    test: str
    metric: str
    value: float


class Line(NamedTuple):
    """One metric over the seeds. With no `point`, each seed gives its last value."""

    grid: str
    world: str
    agent: str
    test: str
    metric: str
    point: int | None
    seeds: int
    mean: float
    worst: float
    low: float
    high: float
    published: float | str | None
    target: str
    met: bool | None
    note: str


def bootstrap(values: Floats) -> tuple[Floats, Floats]:
    """The 95% percentile interval of the mean over the first axis, which is the seeds."""
    count = len(values)
    if count < 2 or not np.isfinite(values).all():
        return np.full(values.shape[1:], np.nan), np.full(values.shape[1:], np.nan)
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    low, high = np.quantile(values[draws].mean(axis=1), [0.025, 0.975], axis=0)
    return low, high


def matches(target: Target, row: Row) -> bool:
    return (target.grid, target.metric) == (row.grid, row.metric) and all(
        wanted in (None, found)
        for wanted, found in zip(
            (target.world, target.agent, target.test, target.point),
            (row.world, row.agent, row.test, row.point),
            strict=True,
        )
    )


def summarise(spec: Spec, rows: Iterable[Row]) -> list[Line]:
    series: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        series[row.grid, row.world, row.agent, row.test, row.metric].append(row)
    lines = []
    for found in series.values():
        aimed = [(t, own) for t in spec.targets if (own := [r for r in found if matches(t, r)])]
        lines += [_line(spec, own, target) for target, own in aimed]
        last = max(row.point or 0 for row in found)
        if not any(target.point in (None, last) for target, _ in aimed):
            lines.append(_line(spec, found, None))
    return lines


def _line(spec: Spec, rows: Sequence[Row], target: Target | None) -> Line:
    values = np.array(list({row.seed: row.value for row in rows}.values()))
    first = rows[0]
    mean = float(values.mean())
    lower_is_better = is_cost(first.metric) or first.metric in spec.lower_is_better
    aim, met = "", None
    if target and (aim := _aim(target)):
        if target.bounds.at_least is None or target.bounds.at_most is None:
            lower_is_better = target.bounds.at_least is None
        met = all(map(target.bounds.hold, values if target.every_seed else [mean]))
    low, high = bootstrap(values)
    return Line(
        *(first.grid, first.world, first.agent, first.test, first.metric),
        point=target.point if target else None,
        seeds=len(values),
        mean=mean,
        worst=float(values.max() if lower_is_better else values.min()),
        low=float(low),
        high=float(high),
        published=target.published if target else None,
        target=aim,
        met=met,
        note=target.note if target else "",
    )


def _aim(target: Target) -> str:
    bounds = ((">=", target.bounds.at_least), ("<=", target.bounds.at_most))
    text = ", ".join(f"{sign} {figure(bound)}" for sign, bound in bounds if bound is not None)
    return f"{text} each seed" if text and target.every_seed else text


def figure(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return "not reached" if value == math.inf else ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def cells(lines: Sequence[Line], notes: Sequence[str]) -> list[list[str]]:
    """A table for people, with its heading first, and without the columns that are empty."""
    heading = ["world", "agent", "test", "metric", "seeds", "mean", "worst", "95% interval"]
    heading += ["published", "target", "met", "note"]
    body = [
        [
            *(line.world, line.agent, line.test),
            line.metric if line.point is None else f"{line.metric} at {line.point:,}",
            *map(figure, (line.seeds, line.mean, line.worst)),
            "" if math.isnan(line.low) else f"{figure(line.low)} to {figure(line.high)}",
            figure(line.published),
            line.target,
            {None: "", True: "yes", False: "MISSED"}[line.met],
            f"[{notes.index(line.note) + 1}]" if line.note else "",
        ]
        for line in lines
    ]
    used = [index for index in range(len(heading)) if any(row[index] for row in body)]
    return [[row[index] for index in used] for row in [heading, *body]]
