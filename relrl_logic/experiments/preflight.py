"""Finding a spec's mistakes before anything runs, by making each thing in it once."""

from collections.abc import Callable, Iterable
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError, located
from relrl_logic.experiments.building import build_agent, build_bias, build_world, check_call
from relrl_logic.experiments.design import Job, Measure, Part, Selection, Spec, Training
from relrl_logic.experiments.metrics import TEST_METRICS, built_in_metrics
from relrl_logic.experiments.places import Places


def check_jobs(spec: Spec, jobs: Iterable[Job], places: Places) -> None:
    made: dict[str, Any] = {}

    def once(key: object, make: Callable[[], Any]) -> Any:
        if repr(key) not in made:
            made[repr(key)] = make()
        return made[repr(key)]

    def check_world(world: Part) -> None:
        once((world.name, world.arguments), lambda: bool(build_world(world, places)))

    def check_training(training: Training) -> None:
        for point in training.points:
            with located(f"world {training.world.label!r}"):
                check_world(training.world_until(point))
            for test in training.tests:
                with located(f"test {test.world.label!r}"):
                    check_world(training.test_world(test, point))
        with located(f"agent {training.agent.label!r}"):
            bias = once((training.bias, training.world), lambda: build_bias(training, places))
            _check_methods(training, build_agent(training.agent, bias, 0, places))
        for measure in training.measures:
            _check_function(measure, places, "agent", "run")
        _check_milestones(training)

    for job in {job.labels: job for job in jobs}.values():
        with located(f"{spec.path}, grid {job.grid!r}" if job.grid else str(spec.path)):
            if isinstance(job.work, Training):
                check_training(job.work)
            else:
                _check_function(job.work, places, "seed")
    if not spec.quick:
        for kind, selections in (("target", spec.targets), ("published figure", spec.published)):
            for each in selections:
                with located(f"{spec.path}, the {kind} for {each.metric!r}"):
                    _check_selection(each, [job for job in spec.jobs if job.grid == each.grid])


def _check_methods(training: Training, agent: object) -> None:
    for method in ("learn", *(test.method or training.method for test in training.tests)):
        if not callable(getattr(agent, method, None)):
            raise RelRLError(f"{type(agent).__name__} has no {method}() method")


def _check_function(measure: Measure, places: Places, *leading: str) -> None:
    part = measure.function
    with located(part.name):
        check_call(places.function(part.name), *leading, **places.resolved(part.arguments))


def _check_milestones(training: Training) -> None:
    labels = [test.world.label for test in training.tests]
    for milestone in training.milestones:
        with located(f"milestone {milestone.name!r}"):
            if not training.measures:
                checks.one_of("metric", milestone.metric, built_in_metrics(training))
            if milestone.test is not None and milestone.metric in TEST_METRICS:
                checks.one_of("test", milestone.test, labels)


def _check_selection(wanted: Selection, jobs: list[Job]) -> None:
    """What a user's function will name is not known yet, so that is checked in the summary."""
    trainings = [job.work for job in jobs if isinstance(job.work, Training)]
    if wanted.point is not None:
        points = sorted({point for training in trainings for point in training.points})
        checks.one_of("point", str(wanted.point), map(str, points))
    if len(trainings) < len(jobs):
        return
    if not any(training.measures for training in trainings):
        names = [name for training in trainings for name in built_in_metrics(training)]
        checks.one_of("metric", wanted.metric, dict.fromkeys(names))
    if wanted.test is not None and wanted.metric in TEST_METRICS:
        labels = [test.world.label for training in trainings for test in training.tests]
        checks.one_of("test", wanted.test, dict.fromkeys(labels))
