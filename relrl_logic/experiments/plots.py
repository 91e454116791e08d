"""An experiment's figures, drawn with Matplotlib."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from relrl_logic.experiments.curves import AXES, Curve, WorldResults
from relrl_logic.experiments.design import Training
from relrl_logic.experiments.results import Results
from relrl_logic.experiments.summary import bootstrap

# Okabe and Ito's colours, with dashes and markers so that they survive printing in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP"
_PANEL_INCHES = (2.7, 2.1)
_COLUMNS = 3
_CHARACTERS_ACROSS = 36
_WORDS = {
    "episodes": "training episodes",
    "steps": "training steps",
    "seconds": "training CPU seconds",
    "optimal_rate": "optimal episodes",
    "success_rate": "successful episodes",
    "online_return": "return in training",
    "leaves": "leaves in the tree",
}


class Picture(NamedTuple):
    grid: str
    name: str
    caption: str
    figure: Figure


def pictures(results: Results) -> Iterator[Picture]:
    for grid in results.spec.grids:
        trainings = [
            job.work
            for job in results.spec.jobs
            if job.grid == grid and isinstance(job.work, Training)
        ]
        painter = _Painter(list(dict.fromkeys(training.agent.label for training in trainings)))
        aimed = {
            each.metric
            for each in (*results.spec.targets, *results.spec.published)
            if each.grid == grid
        }
        worlds = {}
        for label in dict.fromkeys(training.world.label for training in trainings):
            own = [training for training in trainings if training.world.label == label]
            world = WorldResults(
                *(
                    [r for r in rows if r[:2] == (grid, label)]
                    for rows in (results.rows, results.timings)
                )
            )
            if len(world.tests) > 1:
                worlds[label] = world, own
            yield from _over_time(painter, grid, label, world, own[0].unit, aimed)
        if worlds:
            caption = "The trained agents on each test world"
            yield Picture(grid, "by world", caption, painter.by_world(worlds))


def _over_time(
    painter: "_Painter", grid: str, label: str, world: WorldResults, unit: str, aimed: set[str]
) -> Iterator[Picture]:
    series = world.over_time()
    scores = [
        (test, metric)
        for test, metric in series
        if world.is_score(test, metric) and metric in {world.headline([test]), *aimed}
    ] or [key for key in series if key == ("", "online_return")]
    others = [k for k in series if not world.is_score(*k) and k not in scores and world.varies(*k)]
    if scores:
        figure = painter.over_time(world, [(*key, axis) for key in scores for axis in AXES])
        yield Picture(grid, f"{label} learning", f"Learning curves for {label}", figure)
    if others:
        figure = painter.over_time(world, [(*key, unit) for key in others])
        yield Picture(grid, f"{label} measures", f"Other measures for {label}", figure)


def _words(name: str) -> str:
    return _WORDS.get(name, name.replace("_", " "))


def _compact(value: float, _position: object = None) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _label_values(axes: Axes, metric: str, title: str) -> None:
    axes.set_title(textwrap.fill(title, _CHARACTERS_ACROSS))
    axes.set_ylabel(textwrap.fill(_words(metric), 26))
    if metric in ("optimal_rate", "success_rate", "cut_off_rate"):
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


class _Painter:
    """Gives each agent one look in all the figures of a grid."""

    def __init__(self, agents: list[str]) -> None:
        self._agents = agents

    def _look(self, agent: str) -> dict[str, Any]:
        index = self._agents.index(agent)
        return {
            "color": _COLOURS[index % len(_COLOURS)],
            "linestyle": _DASHES[index % len(_DASHES)],
            "marker": _MARKERS[index % len(_MARKERS)],
        }

    def _figure(self, count: int, drawn: set[str]) -> tuple[Figure, list[Axes]]:
        """`count` panels under a legend of the agents that are `drawn`."""
        columns, rows = min(count, _COLUMNS), math.ceil(count / _COLUMNS)
        width = max(4.4, _PANEL_INCHES[0] * columns)
        agents = [agent for agent in self._agents if agent in drawn]
        inches = [0.65 + 0.062 * len(agent) for agent in agents]
        across = len(agents) if sum(inches) < width else max(1, int(width / max(inches)))
        legend_rows = math.ceil(len(agents) / across)
        height = _PANEL_INCHES[1] * rows + 0.2 * legend_rows + 0.15
        figure = Figure(figsize=(width, height), layout="constrained")
        legend = figure.legend(
            [Line2D([], [], **self._look(agent)) for agent in agents],
            ["agent"] * len(agents),
            loc="outside upper center",
            ncols=math.ceil(len(agents) / legend_rows),
        )
        for text, agent in zip(legend.get_texts(), agents, strict=True):
            text.set_text(agent)  # Given as a label, one that starts with _ would be dropped.
        return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]

    def over_time(self, world: WorldResults, panels: Sequence[tuple[str, str, str]]) -> Figure:
        curves = [world.curves(*panel) for panel in panels]
        by_all_axes = len({axis for _, _, axis in panels}) > 1
        figure, all_axes = self._figure(len(panels), {agent for c in curves for agent in c})
        for axes, (test, metric, axis), own in zip(all_axes, panels, curves, strict=True):
            self._draw(axes, own)
            axes.set_xlabel(_words(axis))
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
        figure, all_axes = self._figure(len(worlds), drawn)
        for axes, (label, (world, trainings)) in zip(all_axes, worlds.items(), strict=True):
            tests, metric = world.tests, world.headline(world.tests)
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
                    figure.set_figheight(figure.get_figheight() + 0.6 / min(len(worlds), _COLUMNS))
            self._draw_finals(axes, [world.last_values(t, metric) for t in tests], bool(parameter))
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
