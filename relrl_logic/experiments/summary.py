"""Results over seeds, beside the published figures."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, TypeVar

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.experiments.design import Published, Selection, Spec, Target
from relrl_logic.experiments.metrics import direction, is_rate

_RESAMPLES = 2000
_ROUNDING = 1e-12
_Selection = TypeVar("_Selection", bound=Selection)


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
    lowest: float
    highest: float
    matched: bool | None
    """Whether the mean is as good as every published number. None if that cannot be said."""


class Comparison(NamedTuple):
    line: Line
    published: Published
    matched: bool | None

    @property
    def verdict(self) -> str:
        if self.matched is None:
            return "not compared"
        return "matched" if self.matched else "not matched"


def bootstrap(values: Floats) -> tuple[Floats, Floats]:
    """The 95% percentile interval of the mean over the first axis, which is the seeds."""
    count = len(values)
    if count < 2 or not np.isfinite(values).all():
        return np.full(values.shape[1:], np.nan), np.full(values.shape[1:], np.nan)
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    low, high = np.quantile(values[draws].mean(axis=1), [0.025, 0.975], axis=0)
    return low, high


def matches(selection: Selection, row: Row | Line) -> bool:
    return (selection.grid, selection.metric) == (row.grid, row.metric) and all(
        wanted in (None, found)
        for wanted, found in zip(
            (selection.world, selection.agent, selection.test, selection.point),
            (row.world, row.agent, row.test, row.point),
            strict=True,
        )
    )


def last_values(rows: Iterable[Row]) -> Floats:
    """One for each seed."""
    return np.array(list({row.seed: row.value for row in rows}.values()))


class Summary:
    """`partial` has the labels of the runs with seeds still to come, which are not judged."""

    def __init__(self, spec: Spec, rows: Iterable[Row], partial: Set[tuple[str, str, str]]) -> None:
        self._spec, self._partial = spec, partial
        self.series: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        """By grid, world, agent, test and metric."""
        for row in rows:
            self.series[row.grid, row.world, row.agent, row.test, row.metric].append(row)
        self.lines: list[Line] = []
        self.comparisons: list[Comparison] = []
        for found in self.series.values():
            self._add(found)

    def _add(self, rows: list[Row]) -> None:
        def chosen(selections: Iterable[_Selection]) -> list[_Selection]:
            return [each for each in selections if any(matches(each, row) for row in rows)]

        targets, published = chosen(self._spec.targets), chosen(self._spec.published)
        points = [each.point for each in (*targets, *published)]
        if not {None, max(row.point or 0 for row in rows)}.intersection(points):
            points.append(None)
        lines = {point: self._line(rows, point) for point in points}
        for point, line in lines.items():
            own = [each for each in published if each.point == point]
            compared = [Comparison(line, each, self._matched(line, each)) for each in own]
            self.comparisons += compared
            lines[point] = _beside(line, compared)
        self.lines += [self._judged(lines[target.point], target) for target in targets]
        aimed = {target.point for target in targets}
        self.lines += [line for point, line in lines.items() if point not in aimed]

    def _line(self, rows: Sequence[Row], point: int | None) -> Line:
        first, values = rows[0], last_values(row for row in rows if point in (None, row.point))
        low, high = map(float, bootstrap(values))
        lowest, highest = float(values.min()), float(values.max())
        return Line(
            *(first.grid, first.world, first.agent, first.test, first.metric, point),
            seeds=len(values),
            mean=float(values.mean()),
            worst=highest if direction(self._spec, first.metric) < 0 else lowest,
            low=low,
            high=high,
            published=None,
            target="",
            met=None,
            note="",
            lowest=lowest,
            highest=highest,
            matched=None,
        )

    def _matched(self, line: Line, published: Published) -> bool | None:
        number, sign = published.number, direction(self._spec, line.metric)
        if number is None or self._spec.quick or line[:3] in self._partial or math.isnan(line.mean):
            return None
        margin = published.tolerance + _ROUNDING * abs(number)
        if abs(line.mean - number) <= margin:
            return True
        return sign * (line.mean - number) > 0 if sign else None

    def _judged(self, line: Line, target: Target) -> Line:
        line = line._replace(note=target.note or line.note, target=_aim(target))
        if not line.target:
            return line
        bounds = target.bounds
        if bounds.at_least is None or bounds.at_most is None:
            line = line._replace(worst=line.highest if bounds.at_least is None else line.lowest)
        met = all(
            map(bounds.hold, (line.lowest, line.highest) if target.every_seed else [line.mean])
        )
        # Some of the seeds cannot meet a target for all of them.
        return line._replace(met=None if met and line[:3] in self._partial else met)


def _beside(line: Line, compared: Sequence[Comparison]) -> Line:
    if not compared:
        return line
    first, *more = figures = [each.published for each in compared]
    verdicts = [each.matched for each in compared if each.published.number is not None]
    return line._replace(
        published="; ".join(map(cited, figures)) if more else first.value,
        matched=None if None in verdicts or not verdicts else all(verdicts),
        note=" ".join(dict.fromkeys(each.note for each in figures if each.note)),
    )


def cited(published: Published) -> str:
    return f"{published.by} {amount(published.metric, published.value)}".strip()


def _aim(target: Target) -> str:
    bounds = ((">=", target.bounds.at_least), ("<=", target.bounds.at_most))
    text = ", ".join(f"{sign} {bound:,.10g}" for sign, bound in bounds if bound is not None)
    return f"{text} each seed" if text and target.every_seed else text


def figure(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return "not reached" if value == math.inf else ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(figure, (low, high))))


def amount(metric: str, value: float | str) -> str:
    """A figure, or a percentage for a rate. Only 0 and 1 are written as 0% and 100%."""
    if isinstance(value, str) or not (is_rate(metric) and math.isfinite(value)):
        return figure(value)
    short = f"{100 * value:.3g}"
    return f"{100 * value:.10g}%" if short == "100" else f"{short}%"


def side_by_side(lines: Iterable[Line]) -> list[list[Line]]:
    """Groups of the lines that differ only in their agent, a world at a time."""
    groups: dict[tuple[str, str, str, int | None], list[Line]] = defaultdict(list)
    for line in lines:
        groups[line.world, line.test, line.metric, line.point].append(line)
    worlds = list(dict.fromkeys(key[0] for key in groups))
    order = sorted(groups, key=lambda key: (worlds.index(key[0]), not key[1]))
    return [groups[key] for key in order]


def cells(lines: Sequence[Line], notes: Sequence[str]) -> list[list[str]]:
    """A table for people, with its heading first, and without the columns that are empty."""
    heading = ["world", "test", "metric", "agent", "seeds", "mean", "95% interval", "range"]
    heading += ["published", "matched", "target", "met", "note"]
    body = [
        [
            *(line.world, line.test),
            line.metric if line.point is None else f"{line.metric} at {line.point:,}",
            *(line.agent, figure(line.seeds), figure(line.mean)),
            "" if math.isnan(line.low) else _span(line.low, line.high),
            "" if line.seeds == 1 else _span(line.lowest, line.highest),
            figure(line.published),
            {None: "", True: "yes", False: "no"}[line.matched],
            line.target,
            {None: "", True: "yes", False: "MISSED"}[line.met],
            f"[{notes.index(line.note) + 1}]" if line.note else "",
        ]
        for group in side_by_side(lines)
        for line in group
    ]
    used = [index for index in range(len(heading)) if any(row[index] for row in body)]
    return [[row[index] for index in used] for row in [heading, *body]]
