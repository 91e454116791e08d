"""What an experiment found, as rows, as a summary and as CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.experiments.design import Spec, Training
from relrl_logic.experiments.findings import Finding, findings
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.local import Failure
from relrl_logic.experiments.records import Record
from relrl_logic.experiments.summary import Line, Row, Summary, cells, matches, side_by_side
from relrl_logic.files import write_atomically

_MINOR = ("test_seconds", "train_episodes", "online_return", "peak_memory_mb", "mean_steps")
_NEVER_SAID = 'The spec names {}, which no test has: its world must give info["is_success"]'


class Results:
    """What `run_experiment` returns. Printing it gives the findings and the summary.

    Attributes:
        rows: A named tuple for each number of each run. They are the same on any machine.
        timings: The same, for the numbers that depend on the machine.
        summary: A named tuple for each metric over the seeds, as in summary.csv.
        comparisons: Each published figure, with its line of the summary and whether it was matched.
        findings: Who did best in each world, and by how much.
        failures: Why each run that failed did.
    """

    def __init__(
        self, spec: Spec, out: Path, tasks: Sequence[Task], failures: dict[str, Failure]
    ) -> None:
        self.spec, self.out, self.failures = spec, out, failures
        self.finished: list[tuple[Task, Record]] = []
        self.rows: list[Row] = []
        self.timings: list[Row] = []
        for task in tasks:
            record = task.stored() if str(task.job) not in failures else None
            if record is not None and record.done:
                self.finished.append((task, record))
        everything = []
        for row, timing in _rows(self.finished):
            (self.timings if timing else self.rows).append(row)
            everything.append(row)
        self.unfinished = len(tasks) - len(self.finished)
        done = {task.name for task, _ in self.finished}
        partial = {task.job.labels for task in tasks if task.name not in done}
        summary = Summary(spec, everything, partial)
        self.summary: list[Line] = summary.lines
        self.comparisons = summary.comparisons
        self.findings: list[Finding] = findings(spec, summary)
        self._unmatched = list(_unmatched(spec, everything))

    def write_tables(self) -> None:
        _write_csv(self.out / "results.csv", Row._fields, self.rows)
        _write_csv(self.out / "timings.csv", Row._fields, self.timings)
        _write_csv(self.out / "summary.csv", Line._fields, self.summary)
        errors = self.out / "failures.txt"
        if self.failures:
            texts = [f"{job}: {f.message}\n{f.details}" for job, f in self.failures.items()]
            write_atomically(errors, "\n".join(texts))
        else:
            errors.unlink(missing_ok=True)

    def lines(self, grid: str, everything: bool = False) -> list[Line]:
        """By default: a score for each test, the main costs, and whatever the spec points at."""
        lines = [line for line in self.summary if line.grid == grid]
        rated = {line[:4] for line in lines if line.metric == "optimal_rate" == self.spec.scores[0]}
        judged = {line[:4] for line in lines if line.metric == "success_rate"}

        def is_minor(line: Line) -> bool:
            implied = (
                (line.metric in ("success_rate", "mean_return") and line[:4] in rated)
                or (line.metric == "reward_per_step" and line[:4] in judged)
                or (line.metric == "cut_off_rate" and not line.mean)
            )
            aimed = line.target or line.note or line.published is not None
            return (implied or line.metric in _MINOR) and not aimed

        groups = side_by_side(lines)
        return [x for group in groups if everything or not all(map(is_minor, group)) for x in group]

    def table(self, grid: str, everything: bool = False) -> list[list[str]]:
        """The `lines` as text, under a heading."""
        return cells(self.lines(grid, everything), self._notes(grid))

    def _notes(self, grid: str) -> list[str]:
        return list({line.note: None for line in self.summary if line.grid == grid and line.note})

    def footnotes(self, grid: str) -> list[str]:
        numbered = [f"[{number}] {note}" for number, note in enumerate(self._notes(grid), 1)]
        return [*numbered, *self.background(grid)]

    def background(self, grid: str) -> list[str]:
        """A sentence for each set of background predicates that the grid's agents were given."""
        given = {
            task.job.labels[1:]: ", ".join(record.background) or "none"
            for task, record in self.finished
            if task.job.grid == grid
            and isinstance(task.job.work, Training)
            and task.job.work.bias != "none"
        }
        pairs = {task.job.labels[1:] for task, _ in self.finished if task.job.grid == grid}
        sentences = []
        for predicates in dict.fromkeys(given.values()):
            users = [pair for pair in given if given[pair] == predicates]
            sentences.append(f"Background predicates{_of(users, pairs)}: {predicates}.")
        return sentences

    def remarks(self) -> list[str]:
        found = [f"Failed: {job}: {failure.message}" for job, failure in self.failures.items()]
        if self.unfinished:
            total = self.unfinished + len(self.finished)
            found.append(f"{self.unfinished} of {total} runs are not finished, and not counted.")
        elif not self.spec.quick:
            found += self._unmatched
        if self.spec.quick:
            found.append("This was a quick experiment, to try the spec. Its numbers prove little.")
        return found

    def __str__(self) -> str:
        parts = []
        for grid in self.spec.grids:
            table = self.table(grid)
            if len(table) > 1:
                title = f"{self.spec.title}: {grid}" if grid else self.spec.title
                parts.append("\n".join([title, *_aligned(table), *self.footnotes(grid)]))
        found = "\n".join(str(finding) for finding in self.findings if finding.is_contest)
        return "\n\n".join(filter(None, [found, *parts, "\n".join(self.remarks())]))


def _rows(finished: Sequence[tuple[Task, Record]]) -> Iterator[tuple[Row, bool]]:
    """Each reading, and whether it is a timing.

    Some worlds speak of success only when there is one. A run that never heard of it there has a
    rate of 0, and must not drop out of the mean.
    """
    found = [
        (Row._make((*task.job.labels, task.job.seed, *reading[:-1])), reading.timing)
        for task, record in finished
        for reading in record.readings
    ]
    rates = [row for row, _ in found if row.metric in ("success_rate", "optimal_rate")]
    judged = {(row.grid, row.world, row.test, row.metric) for row in rates}
    scored = {row[:-2] for row in rates}
    for row, timing in found:
        if row.metric == "cut_off_rate" and row[:-2] not in scored:
            for metric in ("success_rate", "optimal_rate"):
                if (row.grid, row.world, row.test, metric) in judged:
                    yield row._replace(metric=metric, value=0.0), False
        yield row, timing


def _of(users: list[tuple[str, str]], pairs: set[tuple[str, str]]) -> str:
    """The shortest way to name some of a grid's pairs of world and agent."""
    if len(users) == len(pairs):
        return ""
    for column, word in enumerate(("on", "of")):
        labels = dict.fromkeys(pair[column] for pair in users)
        if sum(pair[column] in labels for pair in pairs) == len(users):
            return f" {word} {'; '.join(labels)}"
    return f" of {'; '.join(f'{agent} on {world}' for world, agent in users)}"


def _unmatched(spec: Spec, rows: list[Row]) -> Iterator[str]:
    """Mistakes in naming what users' functions give, which could not be seen beforehand."""
    trainings = [job.work for job in spec.jobs if isinstance(job.work, Training)]
    named = [milestone.metric for training in trainings for milestone in training.milestones]
    wanted = (*spec.targets, *spec.published)
    unmet = [each.metric for each in wanted if not any(matches(each, row) for row in rows)]
    known = dict.fromkeys(row.metric for row in rows)
    for metric in dict.fromkeys([*named, *unmet]):
        if metric in ("success_rate", "optimal_rate") and "success_rate" not in known:
            yield f"{_NEVER_SAID.format(metric)}."
            continue
        try:
            checks.one_of("metric", metric, known)
        except RelRLError as error:
            yield f"The spec names an {error}."
        else:
            if metric in unmet:
                yield f"No result has all the labels that the spec gives for {metric!r}."


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    ruled = [table[0], ["-" * width for width in widths], *table[1:]]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in ruled]


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    # A spreadsheet would run text that starts like a formula.
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _write_csv(path: Path, heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([heading, *(map(_cell, row) for row in rows)])
    write_atomically(path, text.getvalue())
