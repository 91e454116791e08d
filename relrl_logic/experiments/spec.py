"""Reading a spec. The format is in docs/experiments.md."""

import itertools
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.experiments.design import (
    Bounds,
    Job,
    Measure,
    Milestone,
    Part,
    Spec,
    Target,
    Test,
    Training,
)
from relrl_logic.experiments.sections import Section, innermost, located
from relrl_logic.files import StrPath, as_path, read_text

_SEEDS = 10
_TEST_EPISODES = 100
_METHODS = ("act", "plan")
_UNITS = ("episodes", "steps")

_INHERITED = (
    *("seeds", *_UNITS, "every", "max_steps", "bias", "method"),
    *("test", "measure", "milestone", "checkpoints", "files"),
)
_GRID = ("description", "world", "agent", "probe", "target", *_INHERITED)
_TOP = ("title", "grid", "lower_is_better", *_GRID)
_PART = ("name", "label", "parameters", "vary")
_WORLD = (*_PART, "change", *_INHERITED)
_AGENT = ("name", "label", "settings", "vary", *_INHERITED)
_TEST = (*_PART, "episodes", "max_steps", "method", "at")
_MEASURE = (*_PART, "at", "timing")
_PROBE = (*_PART, "timing", "seeds", "files")
_MILESTONE = ("name", "metric", "test", "at_least", "at_most", "stop")
_TARGET = (
    *("metric", "world", "agent", "test", "point"),
    *("at_least", "at_most", "every_seed", "published", "note"),
)


def read_spec(path: StrPath, quick: bool = False) -> Spec:
    text = read_text(path)
    try:
        top = Section(tomllib.loads(text), str(path), _TOP, quick)
    except tomllib.TOMLDecodeError as error:
        raise RelRLError(f"{path}: {error}") from None
    grids = top.children("grid", ("name", *_GRID))
    if "grid" in top.values and top.values.keys() & {"probe", "target"}:
        raise top.error("in a spec with grids, write [[grid.probe]] and [[grid.target]]")
    nests = [[top, grid] for grid in grids] if "grid" in top.values else [[top]]
    names = [grid.required("name") for grid in grids] if "grid" in top.values else [""]
    _distinct(top, "grids", names)
    jobs: list[Job] = []
    targets: list[Target] = []
    for name, nest in zip(names, nests, strict=True):
        own = list(_jobs(name, nest))
        _distinct(nest[-1], "runs", map(str, own))
        jobs += own
        targets += [
            _target(name, table, own, quick) for table in nest[-1].children("target", _TARGET)
        ]
    if not jobs:
        raise top.error("there is nothing to run")
    descriptions = [grid.get("description", str, "") for grid in grids] or [""]
    return Spec(
        path=as_path(path),
        text=text,
        quick=quick,
        title=top.get("title", str, as_path(path).stem),
        description=top.get("description", str, ""),
        grids=dict(zip(names, descriptions, strict=True)),
        jobs=tuple(jobs),
        targets=tuple(targets),
        lower_is_better=top.texts("lower_is_better"),
    )


def _distinct(section: Section, what: str, labels: Iterable[str]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise section.error(f"{count} {what} are called {label!r}: label each differently")


def _inherited(nest: Sequence[Section], key: str, keys: Sequence[str]) -> list[Section]:
    return innermost(nest, key).children(key, keys)


def _jobs(grid: str, nest: list[Section]) -> Iterator[Job]:
    probes = nest[-1].children("probe", _PROBE)
    for probe in probes:
        for measure in _measures(probe):
            yield from _seeded(grid, [*nest, probe], measure)
    if "probe" in nest[-1].values and not nest[-1].values.keys() & {"world", "agent"}:
        return
    for key in ("world", "agent"):
        if not innermost(nest, key).values.get(key):
            raise nest[-1].error(f"{key} is missing")
    worlds = [(s, part) for s in _inherited(nest, "world", _WORLD) for part in _parts(s)]
    agents = [(s, p) for s in _inherited(nest, "agent", _AGENT) for p in _parts(s, "settings")]
    for (world_section, world), (agent_section, agent) in itertools.product(worlds, agents):
        inner = [*nest, world_section, agent_section]
        yield from _seeded(grid, inner, _training(inner, world, agent))


def _seeded(grid: str, nest: list[Section], work: Training | Measure) -> list[Job]:
    section = innermost(nest, "seeds")
    listed = isinstance(section.values.get("seeds"), list)
    seeds = section.wholes("seeds", 0) if listed else range(section.whole("seeds") or _SEEDS)
    files = tuple(file for section in nest for file in section.texts("files"))
    return [Job(grid, seed, work, files) for seed in seeds]


def _training(nest: list[Section], world: Part, agent: Part) -> Training:
    if "seed" in agent.arguments or "bias" in agent.arguments:
        raise nest[-1].error("seed and bias are not settings: use the keys seeds and bias")
    changes = [
        (change.whole("after") or 0, change.get("parameters", dict, {}))
        for change in nest[-2].children("change", ("after", "parameters"))
    ]
    if not all(after for after, _ in changes):
        raise nest[-2].error("each change needs the point after which it happens: after = N")
    unit, points = _points(nest)
    points |= {after for after, _ in changes if after < max(points)}
    tests = [test for table in _inherited(nest, "test", _TEST) for test in _tests(table)]
    if "test" not in innermost(nest, "test").values:
        tests = [Test(Part("", "training world"), _TEST_EPISODES, None, None, False)]
    labels = [test.world.label for test in tests]
    _distinct(innermost(nest, "test"), "tests", labels)
    measures = [m for table in _inherited(nest, "measure", _MEASURE) for m in _measures(table)]
    return Training(
        world=world,
        changes=tuple(sorted(changes, key=lambda change: change[0])),
        agent=agent,
        bias=innermost(nest, "bias").get("bias", str, None),
        unit=unit,
        points=tuple(sorted(points)),
        max_steps=innermost(nest, "max_steps").whole("max_steps"),
        method=innermost(nest, "method").choice("method", _METHODS, "act"),
        tests=tuple(tests),
        measures=tuple(measures),
        milestones=tuple(map(_milestone, _inherited(nest, "milestone", _MILESTONE))),
        checkpoints=innermost(nest, "checkpoints").get("checkpoints", bool, True),
    )


def _points(nest: list[Section]) -> tuple[str, set[int]]:
    section = innermost(nest, *_UNITS)
    units = [unit for unit in _UNITS if unit in section.overridden] or [
        unit for unit in _UNITS if unit in section.values
    ]
    if len(units) != 1:
        raise section.error("say how long to train, with either episodes or steps")
    points = set(section.wholes(units[0], 0))
    every = innermost(nest, "every").whole("every")
    return units[0], points.union(range(every, max(points), every) if every else ())


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    if isinstance(value, str) and value.startswith(("{data}", "{here}")):
        return PurePath(value).stem
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parts(section: Section, key: str = "parameters", unnamed: str = "") -> Iterator[Part]:
    """With `unnamed`, the name is optional, and that is the label when nothing else is known."""
    name = section.get("name", str, "") if unnamed else section.required("name")
    fixed = section.get(key, dict, {})
    label = section.get("label", str, None)
    base = name.rpartition(":")[2] if ".py:" in name else PurePath(name).stem
    for varied in section.combinations():
        arguments = fixed | varied
        shown = arguments if unnamed and not name and label is None else varied
        words = [
            base if label is None else _filled(section, label, arguments),
            *(f"{k}={_shown(v)}" for k, v in shown.items() if f"{{{k}}}" not in (label or "")),
        ]
        yield Part(name, " ".join(filter(None, words)) or unnamed, arguments)


def _filled(section: Section, label: str, arguments: dict[str, Any]) -> str:
    with located(section.place):
        return re.sub(
            r"\{(\w+)\}",
            lambda match: _shown(arguments[checks.one_of("label field", match[1], arguments)]),
            label,
        )


def _end_only(section: Section) -> bool:
    return section.choice("at", ("points", "end"), "points") == "end"


def _tests(section: Section) -> Iterator[Test]:
    for world in _parts(section, unnamed="training world"):
        yield Test(
            world,
            section.whole("episodes") or _TEST_EPISODES,
            section.whole("max_steps"),
            section.choice("method", _METHODS, None),
            _end_only(section),
        )


def _measures(section: Section) -> Iterator[Measure]:
    timing = section.values.get("timing", False)
    for function in _parts(section):
        if ".py:" not in function.name:
            raise section.error(f'name a function as "file.py:function", not {function.name!r}')
        yield Measure(
            function,
            _end_only(section),
            timing if isinstance(timing, bool) else section.texts("timing"),
        )


def _bounds(section: Section) -> Bounds:
    return Bounds(section.number("at_least"), section.number("at_most"))


def _milestone(section: Section) -> Milestone:
    if _bounds(section) == Bounds(None, None):
        raise section.error("a milestone needs at_least or at_most")
    return Milestone(
        section.required("name"),
        section.required("metric"),
        section.get("test", str, None),
        _bounds(section),
        section.get("stop", bool, False),
    )


def _target(grid: str, section: Section, jobs: list[Job], quick: bool) -> Target:
    def label(key: str, column: int) -> str | None:
        given: str | None = section.get(key, str, None)
        known = list(dict.fromkeys(job.labels[column] for job in jobs))
        # A quick experiment may have left out the runs that the target is for.
        return given if quick else section.choice(key, known, None)

    published = section.values.get("published")
    return Target(
        grid=grid,
        metric=section.required("metric"),
        world=label("world", 1),
        agent=label("agent", 2),
        test=section.get("test", str, None),
        point=section.whole("point", 0),
        bounds=_bounds(section),
        every_seed=section.get("every_seed", bool, False),
        published=published if isinstance(published, str) else section.number("published"),
        note=section.get("note", str, ""),
    )
