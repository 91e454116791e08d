from pathlib import Path
from typing import Annotated, Any

import typer

from relrl_logic.cli import options, running
from relrl_logic.cli.keeping import check_folder, has_content
from relrl_logic.cli.output import inform, say, say_json
from relrl_logic.errors import RelRLError


def command(
    agent: options.AgentFile,
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    episodes: options.Episodes = 100,
    max_steps: options.MaxSteps = None,
    method: Annotated[str, typer.Option(help="act, or plan for a lookahead agent.")] = "act",
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new JSON Lines file for every step.")
    ] = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Score a policy, with 95% intervals; count its rules' firings, and show where it fails."""
    from relrl_logic.evaluation import failures

    if record is not None:
        _check_is_new(record)
    actor, environment = (
        options.actor_of(agent, trust),
        options.world_of(world, problems, parameters),
    )
    steps: list[Any] = []
    keep = None if record is None else steps.append
    result = running.score(
        actor, environment, episodes, seed, max_steps=max_steps, method=method, record=keep
    )
    if result.success_rate != 1:
        running.warn_of_unknown_facts(actor)
    if record is not None:
        from relrl_logic.data.jsonl import write_log

        _check_is_new(record)
        write_log(record, steps)
        inform(f"Recorded {len(steps):,} steps in {record}")
    if as_json:
        say_json(running.as_json(result))
    else:
        say(str(result))
        if details := failures.report(actor, environment, result, method=method):
            say(f"\n{details}")


def _check_is_new(path: Path) -> None:
    check_folder(path)
    if has_content(path):
        raise RelRLError(f"{path} exists, so it is not overwritten")
