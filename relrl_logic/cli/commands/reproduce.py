from typing import Annotated

import typer

from relrl_logic.cli.commands import experiment
from relrl_logic.cli.options import AsJson
from relrl_logic.cli.output import say, say_json
from relrl_logic.experiments import shipped
from relrl_logic.experiments.defaults import CHECKPOINT_SECONDS


def command(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    out: experiment.Out = None,
    quick: experiment.Quick = False,
    data: experiment.Data = None,
    jobs: experiment.Jobs = None,
    scheduler: experiment.Scheduler = None,
    only: experiment.Only = None,
    report: experiment.Report = True,
    checkpoint_seconds: experiment.Checkpoints = CHECKPOINT_SECONDS,
    as_json: AsJson = False,
) -> None:
    """Run an experiment that comes with the package, beside its published figures."""
    if name is not None:
        spec = shipped.spec_path(name)
        experiment.command(
            spec, out, quick, data, jobs, scheduler, only, report, checkpoint_seconds, as_json
        )
    elif as_json:
        say_json(shipped.titles())
    else:
        titles = shipped.titles()
        width = max(map(len, titles), default=0)
        say("\n".join(f"{name:<{width}}  {title}" for name, title in titles.items()))
