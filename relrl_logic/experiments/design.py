"""What a spec asks for, with its grids multiplied out. Everything here is plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Part:
    """A world, an agent or a function, and the keyword arguments to call it with."""

    name: str
    label: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def changed(self, arguments: dict[str, Any]) -> "Part":
        return replace(self, arguments=self.arguments | arguments)


@dataclass(frozen=True)
class Test:
    world: Part
    """With no name, it holds changes to the training world."""
    episodes: int
    max_steps: int | None
    method: str | None
    end_only: bool


@dataclass(frozen=True)
class Measure:
    function: Part
    end_only: bool
    timing: bool | tuple[str, ...]

    def is_timing(self, metric: str) -> bool:
        return self.timing if isinstance(self.timing, bool) else metric in self.timing


@dataclass(frozen=True)
class Bounds:
    at_least: float | None
    at_most: float | None

    def hold(self, value: float) -> bool:
        """A mean that misses only by rounding noise does not miss."""
        value = float(f"{value:.12g}")
        return (self.at_least is None or value >= self.at_least) and (
            self.at_most is None or value <= self.at_most
        )


@dataclass(frozen=True)
class Milestone:
    name: str
    metric: str
    test: str | None
    bounds: Bounds
    stop: bool


@dataclass(frozen=True)
class Training:
    world: Part
    changes: tuple[tuple[int, dict[str, Any]], ...]
    """The parameters that the world takes on after each of these points."""
    agent: Part
    bias: str | None
    unit: str
    points: tuple[int, ...]
    max_steps: int | None
    method: str
    tests: tuple[Test, ...]
    measures: tuple[Measure, ...]
    milestones: tuple[Milestone, ...]
    checkpoints: bool

    def world_until(self, point: int) -> Part:
        world = self.world
        for after, parameters in self.changes:
            if after < point:
                world = world.changed(parameters)
        return world

    def test_world(self, test: Test, point: int) -> Part:
        if test.world.name:
            return test.world
        return self.world_until(point).changed(test.world.arguments)


@dataclass(frozen=True)
class Job:
    """One seed of a training, or of a probe."""

    grid: str
    seed: int
    work: Training | Measure
    files: tuple[str, ...]

    @property
    def labels(self) -> tuple[str, str, str]:
        """The grid, the world and the agent. A probe stands in the agent's place."""
        if isinstance(self.work, Measure):
            return self.grid, "", self.work.function.label
        return self.grid, self.work.world.label, self.work.agent.label

    def parts(self) -> Iterator[Part]:
        work = self.work
        if isinstance(work, Measure):
            yield work.function
            return
        yield from (work.world, work.agent)
        yield from (work.world.changed(parameters) for _, parameters in work.changes)
        yield from (test.world for test in work.tests)
        yield from (measure.function for measure in work.measures)

    def __str__(self) -> str:
        return " / ".join([*filter(None, self.labels), f"seed {self.seed}"])


@dataclass(frozen=True)
class Selection:
    """The results that match every label given."""

    grid: str
    metric: str
    world: str | None
    agent: str | None
    test: str | None
    point: int | None
    note: str


@dataclass(frozen=True)
class Published(Selection):
    value: float | str
    """Text is shown, but not compared."""
    by: str
    tolerance: float

    @property
    def number(self) -> float | None:
        return None if isinstance(self.value, str) else self.value


@dataclass(frozen=True)
class Target(Selection):
    """What the author of a spec hopes for."""

    bounds: Bounds
    every_seed: bool


@dataclass(frozen=True)
class Spec:
    path: Path
    text: str
    quick: bool
    title: str
    description: str
    grids: dict[str, str]
    """The description of each."""
    jobs: tuple[Job, ...]
    published: tuple[Published, ...]
    targets: tuple[Target, ...]
    scores: tuple[str, ...]
    """A test is judged by the first of these metrics that it has."""
    lower_is_better: tuple[str, ...]
    higher_is_better: tuple[str, ...]

    def trainings(self, grid: str) -> list[Training]:
        """One for each world and agent."""
        works = {job.labels: job.work for job in self.jobs if job.grid == grid}
        return [work for work in works.values() if isinstance(work, Training)]
