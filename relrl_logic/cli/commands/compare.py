from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli import options, running
from relrl_logic.cli.output import progress_bar, say, say_json


def command(
    first: Annotated[Path, typer.Argument(help="A saved agent, or a .pl policy.")],
    second: Annotated[Path, typer.Argument(help="Another.")],
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    episodes: options.Episodes = 100,
    max_steps: options.MaxSteps = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Score two policies on the same episodes, with 95% intervals for second minus first."""
    from relrl_logic.evaluation.comparing import compare

    one, other = options.actor_of(first, trust), options.actor_of(second, trust)
    environment = options.world_of(world, problems, parameters)
    with progress_bar("scoring", 2 * episodes) as advance:
        result = compare(
            one,
            other,
            environment,
            episodes,
            seed,
            max_steps=max_steps,
            callback=lambda: advance(1),
        )
    for actor, score in ((one, result.first), (other, result.second)):
        if score.success_rate != 1:
            running.warn_of_unknown_facts(actor)
    if as_json:
        say_json(
            {
                "first": running.as_json(result.first),
                "second": running.as_json(result.second),
                "differences": result.differences,
                "intervals": result.intervals,
            }
        )
    else:
        say(result.table(str(first), str(second)))
