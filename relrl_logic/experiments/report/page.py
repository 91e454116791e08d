"""Fills the report's templates, which escape all that they are given."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from relrl_logic.experiments.design import Spec, Training
from relrl_logic.experiments.folder import slug
from relrl_logic.experiments.local import Failure
from relrl_logic.experiments.metrics import words
from relrl_logic.experiments.report.exhibits import Exhibit, cases, exhibit
from relrl_logic.experiments.report.labels import Glossary, glossary
from relrl_logic.experiments.report.plots import pictures
from relrl_logic.experiments.report.scenes import data_address
from relrl_logic.experiments.results import Results
from relrl_logic.experiments.summary import Comparison, Line, amount, side_by_side
from relrl_logic.files import read_bytes, write_atomically
from relrl_logic.logic.terms import show
from relrl_logic.trees.clauses import counted
from relrl_logic.trees.drawing import LAST_RESORT

_TEMPLATES = Path(__file__).parent / "templates"


class _Figure(NamedTuple):
    caption: str
    wide: str
    narrow: str


class _Shown(NamedTuple):
    title: str
    exhibit: Exhibit | None
    failure: str


class _Grid(NamedTuple):
    name: str
    description: str
    main: list[list[Line]]
    everything: list[list[Line]]
    background: list[str]
    figures: list[_Figure]
    agents: list[_Shown]
    glossary: Glossary


def write_report(results: Results) -> None:
    figures = _save_figures(results)
    grids = [
        _Grid(
            name,
            description,
            side_by_side(_once(results.lines(name))),
            side_by_side(_once(results.lines(name, everything=True))),
            results.background(name),
            figures.get(name, []),
            list(_agents(results, name)),
            glossary(results.spec, name, results.lines(name, everything=True)),
        )
        for name, description in results.spec.grids.items()
    ]
    cited: dict[tuple[object, ...], list[Comparison]] = {}
    for grid in grids:
        lines = [line for group in grid.main for line in group if line.published is not None]
        cited |= {line[:6]: [] for line in lines}
    for comparison in results.comparisons:
        cited[comparison.line[:6]].append(comparison)
    used = {f"{k} {v}": None for _, record in results.finished for k, v in record.versions.items()}
    page = _environment(results.spec).get_template("report.html")
    text = page.render(
        spec=results.spec,
        results=results,
        grids=grids,
        cited=cited,
        verdicts=Counter(each.matched for each in results.comparisons),
        wins=Counter(each.winner for each in results.findings if each.is_contest),
        versions=list(used),
    )
    write_atomically(results.out / "report.html", text)


def _environment(spec: Spec) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        amount=amount, cases=cases, counted=counted, isnan=math.isnan, LAST_RESORT=LAST_RESORT
    )
    environment.filters.update(
        words=partial(words, spec=spec), show=show, capital=lambda t: t[:1].upper() + t[1:]
    )
    return environment


def _once(lines: list[Line]) -> list[Line]:
    """The summary repeats a line for each of its targets."""
    return list({line[:6]: line for line in lines}.values())


def _save_figures(results: Results) -> dict[str, list[_Figure]]:
    folder = results.out / "figures"
    folder.mkdir(exist_ok=True)
    found: dict[str, list[_Figure]] = {}
    names: set[str] = set()
    with matplotlib.style.context(["default", _TEMPLATES / "paper.mplstyle"]):
        for picture, narrow in zip(pictures(results), pictures(results, narrow=True), strict=True):
            name = slug(f"{picture.grid} {picture.name}")
            name = f"{name}-{len(names) + 1}" if name in names else name
            names.add(name)
            addresses = _save(picture.figure, folder / name), _address(narrow.figure)
            found.setdefault(picture.grid, []).append(_Figure(picture.caption, *addresses))
    return found


def _save(figure: Figure, stem: Path) -> str:
    figure.savefig(f"{stem}.png")
    figure.set_layout_engine("none")  # Laying out takes most of the time, and once is enough.
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    figure.savefig(f"{stem}.svg", metadata={"Date": None})
    return data_address(read_bytes(f"{stem}.svg"))


def _address(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
    return data_address(file.getvalue())


def _agents(results: Results, grid: str) -> Iterator[_Shown]:
    """The first seed of each world and agent."""
    seen: set[tuple[str, str, str]] = set()
    for task, _ in results.finished:
        job = task.job
        wanted = job.grid == grid and job.labels not in seen and task.agent_path.exists()
        if not (wanted and isinstance(job.work, Training)):
            continue
        seen.add(job.labels)
        title = f"{job.labels[2]} on {job.labels[1]}, seed {job.seed}"
        try:
            yield _Shown(title, exhibit(task, job.work), "")
        except Exception as error:  # Users' worlds run here, and the rest is still worth having.
            yield _Shown(title, None, Failure.of(error).message)
