"""Running a whole experiment."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import joblib

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.experiments import cluster, folder, local
from relrl_logic.experiments.defaults import CHECKPOINT_SECONDS
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.places import Places
from relrl_logic.experiments.preflight import check_jobs
from relrl_logic.experiments.results import Results
from relrl_logic.experiments.spec import read_spec
from relrl_logic.files import StrPath, as_path


def run_experiment(
    spec: StrPath,
    out: StrPath,
    *,
    quick: bool = False,
    data: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    only: Sequence[str] = (),
    report: bool = True,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Runs whatever of the spec is not yet finished in `out`, and writes the results there.

    Args:
        quick: Applies the spec's `quick` overrides.
        data: The folder that `{data}` stands for.
        jobs: How many processes to spawn; by default, one a core. With 1, runs stay in this one.
        scheduler: The address of a Dask scheduler, whose workers then do the runs.
        only: Labels of grids, worlds or agents. Only the runs that have them all are run.
        report: Whether to draw the figures and write the HTML report.
        checkpoint_seconds: About how much of a run an interruption may cost.
        progress: Told how many runs have ended, and of how many.
    """
    count = joblib.cpu_count() if jobs is None else checks.whole("jobs", jobs, 1)
    if jobs is not None and scheduler is not None:
        raise RelRLError("give either jobs or a scheduler, whose workers set the pace")
    interval = checks.number("checkpoint_seconds", checkpoint_seconds, 0)
    design = read_spec(spec, checks.flag("quick", quick))
    places = Places(_absolute(spec).parent, None if data is None else _absolute(data))
    target = _absolute(out)
    tasks = folder.tasks_of(design, places, target)
    folder.check_is_ours(target, tasks)
    waiting = [task for task in _chosen(tasks, only) if not _is_done(task)]
    check_jobs(design, [task.job for task in waiting], places)
    folder.prepare(target, design, tasks)
    if scheduler is not None:
        outcomes = cluster.on_cluster(waiting, interval, scheduler)
    elif jobs == 1:
        outcomes = local.in_this_process(waiting, interval)
    else:
        outcomes = local.in_processes(waiting, interval, count)
    failures = {}
    report_progress = progress or (lambda ended, total: None)
    report_progress(0, len(waiting))
    with closing(outcomes):
        for ended, (task, failure) in enumerate(outcomes, 1):
            if failure is not None:
                failures[str(task.job)] = failure
            report_progress(ended, len(waiting))
    results = Results(design, target, tasks, dict(sorted(failures.items())))
    results.write_tables()
    if report:
        from relrl_logic.experiments.report.page import write_report

        write_report(results)
    return results


def _absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(as_path(path)))


def _is_done(task: Task) -> bool:
    record = task.stored()
    return record is not None and record.done


def _chosen(tasks: list[Task], only: Sequence[str]) -> list[Task]:
    labels = dict.fromkeys(label for task in tasks for label in task.job.labels if label)
    names = [only] if isinstance(only, str) else only
    wanted = {checks.one_of("label", name, labels) for name in names}
    chosen = [task for task in tasks if wanted <= set(task.job.labels)]
    if not chosen:
        raise RelRLError(f"no run has all of the labels {', '.join(map(repr, names))}")
    return chosen
