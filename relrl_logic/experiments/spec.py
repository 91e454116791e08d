"""Reading a spec. The format is in docs/specs.md."""

import itertools
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError, located
from relrl_logic.experiments import sections
from relrl_logic.experiments.design import (
    Bounds,
    Job,
    Measure,
    Milestone,
    Part,
    Published,
    Spec,
    Target,
    Test,
    Training,
)
from relrl_logic.experiments.sections import Section, innermost
from relrl_logic.files import StrPath, as_path, read_text

_SCORES = ("optimal_rate", "success_rate", "mean_return")
_UNITS = ("episodes", "steps")


def read_spec(path: StrPath, quick: bool = False) -> Spec:
    text = read_text(path)
    try:
        top = sections.Top.read(tomllib.loads(text), str(path), quick)
    except (ValueError, RecursionError) as error:
        raise RelRLError(f"{path}: {error}") from None
    grids = top.children("grid", sections.Grid)
    for key in ("probe", "published", "target"):
        if top.has("grid") and top.has(key):
            raise top.error(f"in a spec with grids, write [[grid.{key}]]")
    for metric in set(top.lower_is_better).intersection(top.higher_is_better):
        raise top.error(f"{metric!r} is in both lower_is_better and higher_is_better")
    nests: list[list[Section]] = [[top, grid] for grid in grids] if top.has("grid") else [[top]]
    names = [grid.name for grid in grids] if top.has("grid") else [""]
    _distinct(top, "grids", names)
    jobs: list[Job] = []
    published: list[Published] = []
    targets: list[Target] = []
    for name, nest in zip(names, nests, strict=True):
        own = list(_jobs(name, nest))
        _distinct(nest[-1], "runs", map(str, own))
        jobs += own
        for figure in nest[-1].children("published", sections.Published):
            published += _published(figure, _selection(name, figure, own, quick))
        for aim in nest[-1].children("target", sections.Target):
            selection, bounds = _selection(name, aim, own, quick), Bounds(aim.at_least, aim.at_most)
            targets.append(Target(**selection, bounds=bounds, every_seed=aim.every_seed))
            if aim.published is not None:
                published.append(Published(**selection, value=aim.published, by="", tolerance=0))
    if not jobs:
        raise top.error("there is nothing to run")
    descriptions = [grid.description for grid in grids] or [""]
    return Spec(
        path=as_path(path),
        text=text,
        quick=quick,
        title=as_path(path).stem if top.title is None else top.title,
        description=top.description,
        grids=dict(zip(names, descriptions, strict=True)),
        jobs=tuple(jobs),
        published=tuple(published),
        targets=tuple(targets),
        scores=_SCORES[_SCORES.index(top.headline) :],
        lower_is_better=tuple(top.lower_is_better),
        higher_is_better=tuple(top.higher_is_better),
    )


def _distinct(section: Section, what: str, labels: Iterable[str]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise section.error(f"{count} {what} are called {label!r}: label each differently")


def _inherited(nest: Sequence[Section], key: str, kind: type[Section]) -> Any:
    return innermost(nest, key).children(key, kind)


def _jobs(grid: str, nest: list[Section]) -> Iterator[Job]:
    for probe in nest[-1].children("probe", sections.Probe):
        for measure in _measures(probe, end_only=False):
            yield from _seeded(grid, [*nest, probe], measure)
    if nest[-1].has("probe") and not nest[-1].has("world", "agent"):
        return
    for key in ("world", "agent"):
        if not getattr(innermost(nest, key), key):
            raise nest[-1].error(f"{key} is missing")
    worlds = [(s, p) for s in _inherited(nest, "world", sections.World) for p in _parts(s)]
    agents = [(s, p) for s in _inherited(nest, "agent", sections.Agent) for p in _parts(s)]
    for (world_section, world), (agent_section, agent) in itertools.product(worlds, agents):
        inner = [*nest, world_section, agent_section]
        yield from _seeded(grid, inner, _training(inner, world, agent))


def _seeded(grid: str, nest: list[Any], work: Training | Measure) -> list[Job]:
    seeds = innermost(nest, "seeds").seeds
    files = tuple(file for section in nest for file in section.files)
    return [Job(grid, n, work, files) for n in (range(seeds) if type(seeds) is int else seeds)]


def _training(nest: list[Section], world: Part, agent: Part) -> Training:
    if "seed" in agent.arguments or "bias" in agent.arguments:
        raise nest[-1].error("seed and bias are not settings: use the keys seeds and bias")
    changes = [(c.after, c.parameters) for c in nest[-2].children("change", sections.Change)]
    if not all(after for after, _ in changes):
        raise nest[-2].error("each change needs the point after which it happens: after = N")
    unit, points = _points(nest)
    points |= {after for after, _ in changes if after < max(points)}
    tables = [sections.Test.checked({})]
    if innermost(nest, "test").has("test"):
        tables = _inherited(nest, "test", sections.Test)
    tests = [
        Test(part, table.episodes, table.max_steps, table.method, table.at == "end")
        for table in tables
        for part in _parts(table)
    ]
    _distinct(innermost(nest, "test"), "tests", [test.world.label for test in tests])
    measures = _inherited(nest, "measure", sections.Measure)
    return Training(
        world=world,
        changes=tuple(sorted(changes, key=lambda change: change[0])),
        agent=agent,
        bias=innermost(nest, "bias").bias,
        unit=unit,
        points=tuple(sorted(points)),
        max_steps=innermost(nest, "max_steps").max_steps,
        method=innermost(nest, "method").method,
        tests=tuple(tests),
        measures=tuple(m for table in measures for m in _measures(table, table.at == "end")),
        milestones=tuple(map(_milestone, _inherited(nest, "milestone", sections.Milestone))),
        checkpoints=innermost(nest, "checkpoints").checkpoints,
    )


def _points(nest: list[Section]) -> tuple[str, set[int]]:
    section = innermost(nest, *_UNITS)
    units = [u for u in _UNITS if u in section.overridden] or list(filter(section.has, _UNITS))
    if len(units) != 1:
        raise section.error("say how long to train, with either episodes or steps")
    given, every = getattr(section, units[0]), innermost(nest, "every").every
    points = set(given if isinstance(given, list) else [given])
    return units[0], points.union(range(every, max(points), every) if every else ())


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    if isinstance(value, str) and value.startswith(("{data}", "{here}")):
        return PurePath(value).stem
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parts(section: Any) -> Iterator[Part]:
    """Only a test may have no name."""
    name, label = section.name, section.label
    fixed = section.settings if isinstance(section, sections.Agent) else section.parameters
    base = name.rpartition(":")[2] if ".py:" in name else PurePath(name).stem
    for varied in section.combinations():
        arguments = fixed | varied
        shown = arguments if not name and label is None else varied
        words = [
            base if label is None else _filled(section, label, arguments),
            *(f"{k}={_shown(v)}" for k, v in shown.items() if f"{{{k}}}" not in (label or "")),
        ]
        yield Part(
            name, " ".join(filter(None, words)) or ("" if name else "training world"), arguments
        )


def _filled(section: Section, label: str, arguments: dict[str, Any]) -> str:
    with located(section.place):
        return re.sub(
            r"\{(\w+)\}",
            lambda match: _shown(arguments[checks.one_of("label field", match[1], arguments)]),
            label,
        )


def _measures(section: sections.Function, end_only: bool) -> Iterator[Measure]:
    timing = section.timing if isinstance(section.timing, bool) else tuple(section.timing)
    if ".py:" not in section.name:
        raise section.error(f'name a function as "file.py:function", not {section.name!r}')
    return (Measure(function, end_only, timing) for function in _parts(section))


def _milestone(section: sections.Milestone) -> Milestone:
    if not section.has("at_least", "at_most"):
        raise section.error("a milestone needs at_least or at_most")
    bounds = Bounds(section.at_least, section.at_most)
    return Milestone(section.name, section.metric, section.test, bounds, section.stop)


def _published(section: sections.Published, selection: dict[str, Any]) -> list[Published]:
    values = section.value if isinstance(section.value, dict) else {section.by: section.value}
    if isinstance(section.value, dict) and (section.by or not values):
        raise section.error("a table of values names one or more systems, and needs no by")
    return [
        Published(**selection, value=value, by=by, tolerance=section.tolerance)
        for by, value in values.items()
    ]


def _selection(
    grid: str, section: sections.Selecting, jobs: list[Job], quick: bool
) -> dict[str, Any]:
    # A quick experiment may have left out the runs that it is for.
    for column, key in enumerate(() if quick else ("world", "agent"), 1):
        if section.has(key):
            with located(section.place):
                known = dict.fromkeys(job.labels[column] for job in jobs)
                checks.one_of(key, getattr(section, key), known)
    return {"grid": grid} | section.model_dump(
        include={"metric", "world", "agent", "test", "point", "note"}
    )
