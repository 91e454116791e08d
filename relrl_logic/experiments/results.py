"""What an experiment found, as rows, as a summary and as CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from relrl_logic.experiments.design import Spec, Target
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.local import Failure
from relrl_logic.experiments.records import Record
from relrl_logic.experiments.summary import Line, Row, cells, matches, summarise
from relrl_logic.files import write_atomically

# They are in the files and the pictures; a summary shows them only beside a target.
_MINOR = ("test_seconds", "train_episodes", "online_return")


class Results:
    """`rows` are the same on any machine, and `timings` are not. Printing gives the summary."""

    def __init__(
        self, spec: Spec, out: Path, tasks: Sequence[Task], failures: dict[str, Failure]
    ) -> None:
        self.spec, self.out, self.failures = spec, out, failures
        self.finished: list[tuple[Task, Record]] = []
        self.rows: list[Row] = []
        self.timings: list[Row] = []
        everything = []
        for task in tasks:
            record = task.stored() if str(task.job) not in failures else None
            if record is not None and record.done:
                self.finished.append((task, record))
                for r in record.readings:
                    row = Row._make((*task.job.labels, task.job.seed, *r[:-1]))
                    (self.timings if r.timing else self.rows).append(row)
                    everything.append(row)
        self.unfinished = len(tasks) - len(self.finished)
        self.summary: list[Line] = summarise(spec, everything)
        self.unmatched: list[Target] = [
            target for target in spec.targets if not any(matches(target, r) for r in everything)
        ]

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

    def table(self, grid: str) -> list[list[str]]:
        return cells(
            [
                line
                for line in self.summary
                if line.grid == grid
                and (line.metric not in _MINOR or line.target or line.published is not None)
            ]
        )

    def background(self, grid: str) -> list[str]:
        """A sentence for each set of background predicates that the grid's agents were given."""
        users: dict[str, dict[str, None]] = {}
        for task, record in self.finished:
            own, world, agent = task.job.labels
            if own == grid and world:
                given = ", ".join(record.background) or "none"
                users.setdefault(given, {})[f"{agent} on {world}"] = None
        if len(users) == 1:
            return [f"Background predicates: {given}." for given in users]
        return [f"Background predicates of {', '.join(who)}: {p}." for p, who in users.items()]

    def remarks(self) -> list[str]:
        found = [f"Failed: {job}: {failure.message}" for job, failure in self.failures.items()]
        if self.unfinished:
            total = self.unfinished + len(self.finished)
            found.append(f"{self.unfinished} of {total} runs are not finished, and not counted.")
        elif not self.spec.quick:
            found += [f"No result matches the target for {t.metric!r}." for t in self.unmatched]
        if self.spec.quick:
            found.append("This was a quick experiment: the targets are for the full one.")
        return found

    def __str__(self) -> str:
        parts = []
        for grid in self.spec.grids:
            table = self.table(grid)
            if len(table) > 1:
                title = f"{self.spec.title}: {grid}" if grid else self.spec.title
                parts.append("\n".join([title, *_aligned(table), *self.background(grid)]))
        return "\n\n".join(filter(None, [*parts, "\n".join(self.remarks())]))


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
