import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli.options import AsJson
from relrl_logic.cli.output import complain, progress_bar, say, say_json
from relrl_logic.experiments.defaults import CHECKPOINT_SECONDS, ONE_THREAD
from relrl_logic.experiments.shipped import default_folder

_INTERRUPTED = 130

Out = Annotated[
    Path | None, typer.Option("--out", "-o", help="Where results go. Default: results/NAME.")
]
Quick = Annotated[bool, typer.Option("--quick", help="Run the spec's small version.")]
Data = Annotated[Path | None, typer.Option(help="The folder that {data} stands for in the spec.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", help="Processes to run in. Default: one a core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Report = Annotated[bool, typer.Option(help="Draw the figures and write report.html.")]
Checkpoints = Annotated[float, typer.Option(help="About how much an interruption may cost.")]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL", help="Run only this grid, world or agent for now."),
]


def command(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A TOML file.")],
    out: Out = None,
    quick: Quick = False,
    data: Data = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    only: Only = None,
    report: Report = True,
    checkpoint_seconds: Checkpoints = CHECKPOINT_SECONDS,
    as_json: AsJson = False,
) -> None:
    """Run a grid of worlds, agents and seeds. The same command resumes it."""
    os.environ.update(ONE_THREAD)  # Before NumPy is imported.
    from relrl_logic.experiments.runner import run_experiment

    folder = out or default_folder(spec.stem, quick)
    try:
        with _progress() as progress:
            results = run_experiment(
                spec,
                folder,
                quick=quick,
                data=data,
                jobs=jobs,
                scheduler=scheduler,
                only=only or (),
                report=report,
                checkpoint_seconds=checkpoint_seconds,
                progress=progress,
            )
    except KeyboardInterrupt:
        complain(f"interrupted. The same command carries on from {folder}", "warning")
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        say_json(
            {
                "out": str(folder),
                "summary": [line._asdict() for line in results.summary],
                "unfinished": results.unfinished,
                "failures": {job: failure.message for job, failure in results.failures.items()},
            }
        )
    else:
        say(str(results))
        print(f"Results are in {folder}{': open report.html' if report else ''}", file=sys.stderr)
    if results.failures:
        complain(f"{len(results.failures)} of the runs failed: see {folder / 'failures.txt'}")
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """The bar starts once the number of runs is known."""
    with ExitStack() as stack:
        bars = []

        def update(ended: int, total: int) -> None:
            if ended == 0:
                bars.append(stack.enter_context(progress_bar("runs", total)))
            else:
                bars[0](1)

        yield update
