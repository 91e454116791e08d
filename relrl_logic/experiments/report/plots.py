"""An experiment's figures, drawn with Matplotlib."""

import itertools
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from relrl_logic.experiments.curves import AXES, Curve, WorldResults
from relrl_logic.experiments.design import Published, Spec, Training
from relrl_logic.experiments.metrics import is_rate, words
from relrl_logic.experiments.results import Results
from relrl_logic.experiments.summary import Comparison, Line, bootstrap, cited

# Okabe and Ito's colours, with dashes and markers so that they survive printing in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP"
_PANEL_INCHES = (2.7, 2.1)
_COLUMNS = 3
_CHARACTERS_ACROSS = 36
_NARROW_INCHES = 3.4
_PUBLISHED_MARKERS = "*x+12"
_AXIS_WORDS = {
    "episodes": "training episodes",
    "steps": "training steps",
    "seconds": "training CPU seconds",
}
_PUBLISHED: dict[str, Any] = {
    "color": "#444444",
    "linestyle": "none",
    "marker": "*",
    "markersize": 8,
}


class Picture(NamedTuple):
    grid: str
    name: str
    caption: str
    figure: Figure


def pictures(results: Results, *, narrow: bool = False) -> Iterator[Picture]:
    """With `narrow`, the panels stand in one column that fits a phone."""
    spec = results.spec
    for grid in spec.grids:
        trainings, lines = spec.trainings(grid), results.lines(grid, everything=True)
        published = [
            each
            for each in results.comparisons
            if each.line.grid == grid and each.published.number is not None
        ]
        painter = _Painter(
            spec, list(dict.fromkeys(line.agent for line in lines)), published, narrow
        )
        aimed = {each.metric for each in (*spec.targets, *spec.published) if each.grid == grid}
        worlds = {}
        for label in dict.fromkeys(training.world.label for training in trainings):
            own = [training for training in trainings if training.world.label == label]
            world = WorldResults(
                label,
                *(
                    [r for r in rows if r[:2] == (grid, label)]
                    for rows in (results.rows, results.timings)
                ),
            )
            if len(world.tests) > 1:
                worlds[label] = world, own
            seeds = _seeds(line for line in lines if line.world == label)
            for name, caption, figure in _over_time(painter, world, own[0].unit, aimed):
                yield Picture(grid, f"{label} {name}", f"{caption} for {label}. {seeds}", figure)
        if worlds:
            seeds = _seeds(line for line in lines if line.world in worlds)
            caption = f"The trained agents on each test world. {seeds}"
            yield Picture(grid, "by world", caption, painter.by_world(worlds))
        if left := painter.undrawn():
            caption = f"Beside the published figures. {_seeds(each.line for each in left)}"
            yield Picture(grid, "published", caption, painter.beside_published(left))


def _seeds(lines: Iterable[Line]) -> str:
    counts = {line[:3]: line.seeds for line in sorted(lines, key=lambda line: line.seeds)}.values()
    fewest, most = min(counts, default=1), max(counts, default=1)
    if most == 1:
        return "From one seed."
    seeds = most if fewest == most else f"{fewest} to {most}"
    where = " where there is more than one" if fewest == 1 else ""
    return f"Means of {seeds} seeds, with 95% bootstrap intervals{where}."


def _over_time(
    painter: "_Painter", world: WorldResults, unit: str, aimed: set[str]
) -> Iterator[tuple[str, str, Figure]]:
    series = world.over_time()
    scores = [
        (test, metric)
        for test, metric in series
        if world.is_score(test, metric) and metric in {painter.headline(world, [test]), *aimed}
    ] or [key for key in series if key == ("", "online_return")]
    others = [k for k in series if not world.is_score(*k) and k not in scores and world.varies(*k)]
    if scores:
        panels = [(*key, axis) for key in scores for axis in AXES]
        yield "learning", "Learning curves", painter.over_time(world, panels, unit)
    if others:
        panels = [(*key, unit) for key in others]
        yield "measures", "Other measures", painter.over_time(world, panels, unit)


def _compact(value: float, _position: object = None) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _label_values(axes: Axes, metric: str, title: str) -> None:
    axes.set_title(textwrap.fill(title, _CHARACTERS_ACROSS))
    axes.set_ylabel(textwrap.fill(words(metric), 26))
    if is_rate(metric):
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    elif metric == "leaves":
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def _size_parameter(trainings: Sequence[Training], tests: Sequence[str]) -> tuple[str, list[Any]]:
    """The one number that tells the test worlds apart, if there is one, and its values."""
    worlds = {
        test.world.label: training.test_world(test, training.points[-1]).arguments
        for training in trainings
        for test in training.tests
    }
    for name in worlds[tests[0]]:
        sizes = [worlds[test].get(name) for test in tests]
        if all(type(size) in (int, float) for size in sizes) and len(set(sizes)) == len(tests):
            return name, sizes
    return "", []


def _mark(axes: Axes, published: Published, x: float | None) -> None:
    """A star at x, or without one a line across the panel."""
    value, text = published.number or 0, f"published: {cited(published)}"
    if x is None:
        axes.axhline(value, color=_PUBLISHED["color"], linewidth=0.8, linestyle=(0, (5, 3)))
    else:
        axes.plot([x], [value], clip_on=False, **_PUBLISHED)
    # A line's label stands at its start, since most curves end at the right.
    edge, shift, side = (0, 3, "left") if x is None else (1, 0, "right")
    place: dict[str, Any] = {
        "xy": (edge, value),
        "xycoords": ("axes fraction", "data"),
        "xytext": (shift, 3),
        # A curve may run behind the label.
        "bbox": {"facecolor": axes.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 0.5},
    }
    axes.annotate(text, **place, textcoords="offset points", ha=side, fontsize="small")


class _Painter:
    """Gives each agent one look in all the figures of a grid."""

    def __init__(
        self, spec: Spec, agents: list[str], published: list[Comparison], narrow: bool
    ) -> None:
        self._spec = spec
        self._agents, self._published, self._narrow = agents, published, narrow
        self._drawn: set[int] = set()

    def _cited(self, world: str, test: str, metric: str, at_points: bool) -> list[Published]:
        """The published figures for a panel, which count as drawn from now on."""
        found = {
            position: each.published
            for position, each in enumerate(self._published)
            if (each.line.world, each.line.test, each.line.metric) == (world, test, metric)
            and (at_points or each.line.point is None)
        }
        self._drawn.update(found)
        return list(dict.fromkeys(found.values()))

    def _system_look(self, system: str) -> dict[str, Any]:
        index = list(dict.fromkeys(each.published.by for each in self._published)).index(system)
        return _PUBLISHED | {"marker": _PUBLISHED_MARKERS[index % len(_PUBLISHED_MARKERS)]}

    def headline(self, world: WorldResults, tests: Sequence[str]) -> str:
        return world.headline(tests, self._spec.scores)

    def undrawn(self) -> list[Comparison]:
        return [each for n, each in enumerate(self._published) if n not in self._drawn]

    def _look(self, agent: str) -> dict[str, Any]:
        index = self._agents.index(agent)
        return {
            "color": _COLOURS[index % len(_COLOURS)],
            "linestyle": _DASHES[index % len(_DASHES)],
            "marker": _MARKERS[index % len(_MARKERS)],
        }

    def _across(self, panels: Sized) -> int:
        return 1 if self._narrow else min(len(panels), _COLUMNS)

    def _figure(
        self, count: int, drawn: set[str], published: Iterable[Published] = ()
    ) -> tuple[Figure, list[Axes]]:
        """`count` panels under a legend of the agents that are `drawn`, and of other systems."""
        columns = 1 if self._narrow else min(count, _COLUMNS)
        rows = math.ceil(count / columns)
        width = _NARROW_INCHES if self._narrow else max(4.4, _PANEL_INCHES[0] * columns)
        looks = {agent: self._look(agent) for agent in self._agents if agent in drawn}
        looks |= {
            f"{each.by} (published)".strip(): self._system_look(each.by) for each in published
        }
        inches = [0.65 + 0.062 * len(name) for name in looks]
        across = len(looks) if sum(inches) < width else max(1, int(width / max(inches)))
        legend_rows = math.ceil(len(looks) / across)
        height = _PANEL_INCHES[1] * rows + 0.2 * legend_rows + 0.15
        figure = Figure(figsize=(width, height), layout="constrained")
        legend = figure.legend(
            [Line2D([], [], **look) for look in looks.values()],
            ["agent"] * len(looks),
            loc="outside upper center",
            ncols=math.ceil(len(looks) / legend_rows),
        )
        for text, name in zip(legend.get_texts(), looks, strict=True):
            text.set_text(name)  # Given as a label, one that starts with _ would be dropped.
        return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]

    def over_time(
        self, world: WorldResults, panels: Sequence[tuple[str, str, str]], unit: str
    ) -> Figure:
        curves = [world.curves(*panel) for panel in panels]
        by_all_axes = len({axis for _, _, axis in panels}) > 1 and not self._narrow
        figure, all_axes = self._figure(len(panels), {agent for c in curves for agent in c})
        for axes, (test, metric, axis), own in zip(all_axes, panels, curves, strict=True):
            self._draw(axes, own)
            for each in self._cited(world.label, test, metric, at_points=axis == unit):
                _mark(axes, each, each.point)
            axes.set_xlabel(_AXIS_WORDS[axis])
            _label_values(axes, metric, test)
            if by_all_axes and axis != AXES[0]:
                axes.set_ylabel("")
            if by_all_axes and axis != AXES[1]:
                axes.set_title("")
        return figure

    def _draw(self, axes: Axes, curves: dict[str, Curve]) -> None:
        for agent, (x, mean, low, high) in curves.items():
            look = self._look(agent)
            axes.fill_between(x, low, high, color=look["color"], alpha=0.16, linewidth=0)
            axes.plot(x, mean, markevery=[-1], clip_on=False, **look)
        ends = [curve.x[-1] for curve in curves.values()]
        if min(curve.x[0] for curve in curves.values()) > 0 and max(ends) > 15 * min(ends):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(ticker.LogLocator(numticks=8))
            axes.xaxis.set_minor_locator(ticker.NullLocator())
        else:
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_compact)

    def by_world(self, worlds: dict[str, tuple[WorldResults, list[Training]]]) -> Figure:
        drawn = {
            agent
            for world, _ in worlds.values()
            for test in world.tests
            for agent in world.last_values(test, "mean_return")
        }
        cited = {
            (label, test): self._cited(
                label, test, self.headline(world, world.tests), at_points=False
            )
            for label, (world, _) in worlds.items()
            for test in world.tests
        }
        figure, all_axes = self._figure(len(worlds), drawn, itertools.chain(*cited.values()))
        for axes, (label, (world, trainings)) in zip(all_axes, worlds.items(), strict=True):
            tests, metric = world.tests, self.headline(world, world.tests)
            parameter, sizes = _size_parameter(trainings, tests)
            if parameter:
                tests = [test for _, test in sorted(zip(sizes, tests, strict=True))]
                axes.set_xticks(range(len(tests)), map(_compact, sorted(sizes)))
                axes.set_xlabel(f"{parameter} in the test world")
            else:
                names = [textwrap.fill(test, 14) for test in tests]
                widest = max(len(line) for name in names for line in name.splitlines())
                if widest * len(names) <= _CHARACTERS_ACROSS:
                    axes.set_xticks(range(len(tests)), names)
                else:
                    axes.set_xticks(range(len(tests)), tests, rotation=35, ha="right")
                    figure.set_figheight(figure.get_figheight() + 0.6 / self._across(worlds))
            self._draw_finals(axes, [world.last_values(t, metric) for t in tests], bool(parameter))
            for x, test in enumerate(tests):
                for each in cited[label, test]:
                    axes.plot([x], [each.number or 0], clip_on=False, **self._system_look(each.by))
            axes.set_xlim(-0.4, len(tests) - 0.6)
            _label_values(axes, metric, f"trained on {label}")
        return figure

    def _draw_finals(self, axes: Axes, finals: list[dict[str, Any]], joined: bool) -> None:
        agents = [agent for agent in self._agents if any(agent in final for final in finals)]
        for index, agent in enumerate(agents):
            shift = (index - (len(agents) - 1) / 2) * min(0.08, 0.6 / len(agents))
            found = {x + shift: final[agent] for x, final in enumerate(finals) if agent in final}
            look = self._look(agent)
            if not joined:
                look["linestyle"] = "none"
            low, high = np.array([bootstrap(values) for values in found.values()]).T
            axes.vlines(list(found), low, high, color=look["color"], linewidth=1)
            axes.plot(list(found), [v.mean() for v in found.values()], clip_on=False, **look)

    def beside_published(self, comparisons: Sequence[Comparison]) -> Figure:
        """A panel for each metric, with a row for each world and test."""
        panels: dict[str, dict[str, list[Comparison]]] = {}
        for each in comparisons:
            line = each.line
            labels = [line.world or line.agent, line.test, line.point and f"at {line.point:,}"]
            name = ", ".join(map(str, filter(None, labels)))
            panels.setdefault(line.metric, {}).setdefault(name, []).append(each)
        agents = {each.line.agent for each in comparisons}
        figure, all_axes = self._figure(len(panels), agents, (x.published for x in comparisons))
        tallest = max(map(len, panels.values()))
        figure.set_figheight(figure.get_figheight() * max(0.7, (tallest + 2) / 7))
        for axes, (metric, rows) in zip(all_axes, panels.items(), strict=True):
            for row, own in enumerate(rows.values()):
                lines = {each.line.agent: each.line for each in own}.values()
                for place, line in enumerate(lines, 1):
                    y, look = row + 0.4 * place / len(lines) - 0.2, self._look(line.agent)
                    axes.plot([line.low, line.high], [y, y], color=look["color"], linewidth=1)
                    axes.plot([line.mean], [y], clip_on=False, **look)
                for theirs in dict.fromkeys(each.published for each in own):
                    look = self._system_look(theirs.by)
                    axes.plot([theirs.number or 0], [row - 0.2], clip_on=False, **look)
            axes.set_yticks(range(len(rows)), [textwrap.fill(row, 18) for row in rows])
            axes.set_ylim(len(rows) - 0.5, -0.5)
            axes.set_xlabel(words(metric, self._spec))
        return figure
