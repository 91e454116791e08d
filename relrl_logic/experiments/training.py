"""One job from start to end: training in stretches, and measuring after each."""

import gc
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relrl_logic.agents.base import Agent, EpisodeReport
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation.scoring import evaluate
from relrl_logic.experiments import metrics
from relrl_logic.experiments.building import bias_name, build_agent, build_bias, build_world
from relrl_logic.experiments.design import Job, Measure, Milestone, Part, Test, Training
from relrl_logic.experiments.places import Places
from relrl_logic.experiments.records import Keep, Reading, Record, named_numbers
from relrl_logic.experiments.versions import versions
from relrl_logic.logic.terms import indicator
from relrl_logic.worlds.protocol import World


@dataclass(frozen=True)
class Run:
    """What a measure is told about the training so far."""

    seed: int
    point: int
    episodes: int
    steps: int
    log: list[EpisodeReport]
    """Every training episode so far."""
    parameters: dict[str, Any]
    """Those of the training world."""
    _world: Part
    _places: Places

    def world(self, **changes: Any) -> World:
        """A new world like the training world, with any parameters changed."""
        return build_world(self._world.changed(changes), self._places)

    def path(self, text: str) -> Path:
        """A file that is named as in the spec."""
        return self._places.path(text)


def perform(job: Job, places: Places, start: Record | None, keep: Keep, interval: float) -> Record:
    """Carries on from `start`, and calls `keep` about every `interval` seconds."""
    gc.collect()
    metrics.reset_peak_memory()
    record = start or Record()
    if isinstance(job.work, Measure):
        for test, metric, value in _call(job.work, places, job.seed):
            timing = job.work.is_timing(metric)
            record.readings.append(Reading(None, None, None, test, metric, value, timing))
    else:
        _Trainer(job.work, job.seed, places, record, keep, interval).run()
    record.versions, record.done = versions(), True
    return record


def _call(measure: Measure, places: Places, *leading: Any) -> list[tuple[str, str, float]]:
    part = measure.function
    given = places.function(part.name)(*leading, **places.resolved(part.arguments))
    several = isinstance(given, Iterable) and not isinstance(given, Mapping | str)
    rows = [named_numbers(part.name, row) for row in (given if several else [given])]
    found = [(label, name, value) for label, numbers in rows for name, value in numbers.items()]
    if len({entry[:2] for entry in found}) < len(found):
        raise RelRLError(f"{part.name} gave a number twice: label each row with a text value")
    return found


class _Trainer:
    def __init__(
        self,
        training: Training,
        seed: int,
        places: Places,
        record: Record,
        keep: Keep,
        interval: float,
    ) -> None:
        self.training, self.seed, self.places, self.record = training, seed, places, record
        self._keep, self._interval = keep, interval
        self._worlds: dict[str, World] = {}
        began = time.process_time()
        bias = build_bias(training, places)
        if record.agent is None and bias_name(training) == "infer":
            record.seconds += time.process_time() - began
        self.agent = build_agent(training.agent, bias, seed, places)
        if record.agent is not None:
            self.agent = type(self.agent).from_json(record.agent, trust=True)
            record.agent = None
        record.background = sorted(map(indicator, bias.background)) if bias else []
        self._kept_at = time.monotonic()
        self._clock = time.process_time()

    def run(self) -> None:
        record, points = self.record, self.training.points
        for point in points[record.points_done :]:
            self._train_until(point)
            self._note_training(point)
            self._score(point, end_only=False)
            stop = [m.stop for m in self.training.milestones if self._newly_reached(m, point)]
            if point == points[-1] or (any(stop) and self._all_stops_reached()):
                self._score(point, end_only=True)
                self._close_milestones(point)
                break
            record.points_done += 1
            self._checkpoint()
        if isinstance(self.agent, Agent):
            record.agent = self.agent.to_json()

    def _world(self, part: Part, use: str) -> World:
        key = repr((use, part.name, part.arguments))
        if key not in self._worlds:
            self._worlds[key] = build_world(part, self.places)
        return self._worlds[key]

    def _spent(self) -> dict[str, int]:
        log = self.record.log
        return {"episodes": len(log), "steps": sum(steps for steps, _, _ in log)}

    def _train_until(self, point: int) -> None:
        training = self.training
        world = self._world(training.world_until(point), "training")
        limits = {training.unit: max(0, point - self._spent()[training.unit])}
        if training.max_steps is not None:
            limits["max_steps"] = training.max_steps
        self._clock = time.process_time()
        self.agent.learn(world, callback=self._after_episode, **limits)
        self.record.seconds += time.process_time() - self._clock

    def _after_episode(self, report: EpisodeReport) -> None:
        steps, total, terminated, *_ = report
        self.record.log.append((int(steps), float(total), bool(terminated)))
        # An agent that is about to stop early must finish this call of `learn`. From a checkpoint
        # it would get another, which it takes as a request to train on.
        if self._checkpoint_is_due() and not self.agent._is_done:
            self.record.seconds += time.process_time() - self._clock
            self._checkpoint()
            self._clock = time.process_time()

    def _checkpoint_is_due(self) -> bool:
        return (
            time.monotonic() - self._kept_at >= self._interval
            and self.training.checkpoints
            and isinstance(self.agent, Agent)
        )

    def _checkpoint(self) -> None:
        if self._checkpoint_is_due():
            self._peak_memory()
            self.record.agent = self.agent.to_json()
            self._keep(self.record)
            self.record.agent = None
            self._kept_at = time.monotonic()

    def _peak_memory(self) -> float:
        self.record.peak_memory_mb = max(self.record.peak_memory_mb, metrics.peak_memory_mb() or 0)
        return self.record.peak_memory_mb

    def _note(
        self, point: int, test: str, numbers: Mapping[str, float | None], timing: bool = False
    ) -> None:
        episodes, steps = self._spent().values()
        self.record.readings += [
            Reading(point, episodes, steps, test, metric, float(value), timing)
            for metric, value in numbers.items()
            if value is not None
        ]

    def _note_training(self, point: int) -> None:
        record = self.record
        returns = [total for _, total, _ in record.log[record.logged_at_last_point :]]
        record.logged_at_last_point = len(record.log)
        numbers = {
            "online_return": math.fsum(returns) / len(returns) if returns else None,
            "leaves": getattr(self.agent, "leaf_count", None),
            **{f"train_{unit}": count for unit, count in self._spent().items()},
        }
        self._note(point, "", numbers)
        costs = {"train_seconds": record.seconds, "peak_memory_mb": self._peak_memory() or None}
        self._note(point, "", costs, timing=True)

    def _score(self, point: int, end_only: bool) -> None:
        for test in self.training.tests:
            if test.end_only == end_only:
                self._test(test, point)
        for measure in self.training.measures:
            if measure.end_only == end_only:
                self._measure(measure, point)

    def _test(self, test: Test, point: int) -> None:
        world = self._world(self.training.test_world(test, point), "test")
        method = test.method or self.training.method
        began = time.process_time()
        score = evaluate(
            self.agent, world, test.episodes, self.seed, max_steps=test.max_steps, method=method
        )
        seconds = time.process_time() - began
        label = test.world.label
        self._note(point, label, {name: getattr(score, name) for name in metrics.TEST_METRICS})
        self._note(point, label, {"test_seconds": seconds}, timing=True)

    def _measure(self, measure: Measure, point: int) -> None:
        world = self.training.world_until(point)
        log = [EpisodeReport(*entry) for entry in self.record.log]
        episodes, steps = self._spent().values()
        parameters = self.places.resolved(world.arguments)
        run = Run(self.seed, point, episodes, steps, log, parameters, world, self.places)
        # A label beyond the function's name tells its variants apart.
        variant = measure.function.label.removeprefix(measure.function.name.rpartition(":")[2])
        for label, metric, value in _call(measure, self.places, self.agent, run):
            self._note(
                point, f"{variant} {label}".strip(), {metric: value}, measure.is_timing(metric)
            )

    def _reached(self, milestone: Milestone) -> bool:
        return any(r.metric == f"{milestone.name}_reached" for r in self.record.readings)

    def _all_stops_reached(self) -> bool:
        return all(self._reached(m) for m in self.training.milestones if m.stop)

    def _newly_reached(self, milestone: Milestone, point: int) -> bool:
        values = [
            reading.value
            for reading in self.record.readings
            if (reading.point, reading.metric) == (point, milestone.metric)
            and milestone.test in (None, reading.test)
        ]
        if self._reached(milestone) or not values or not all(map(milestone.bounds.hold, values)):
            return False
        self._note_milestone(milestone, point, True, {**self._spent()}, self.record.seconds)
        return True

    def _close_milestones(self, point: int) -> None:
        never = dict.fromkeys(self._spent(), math.inf)
        for milestone in self.training.milestones:
            self._newly_reached(milestone, point)
            if not self._reached(milestone):
                self._note_milestone(milestone, point, False, never, math.inf)

    def _note_milestone(
        self, milestone: Milestone, point: int, met: bool, spent: dict[str, float], seconds: float
    ) -> None:
        numbers = {f"{milestone.name}_{k}": value for k, value in {"reached": met, **spent}.items()}
        self._note(point, "", numbers)
        self._note(point, "", {f"{milestone.name}_seconds": seconds}, timing=True)
