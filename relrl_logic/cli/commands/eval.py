from typing import Annotated

import typer

from relrl_logic.agents.registry import load
from relrl_logic.cli import options, running
from relrl_logic.cli.output import say, say_json


def command(
    agent: options.AgentFile,
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    episodes: Annotated[int, typer.Option(help="How many to play.")] = 100,
    max_steps: Annotated[int | None, typer.Option(help="Cut episodes off here.")] = None,
    method: Annotated[str, typer.Option(help="act, or plan for a lookahead agent.")] = "act",
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Score a saved agent's greedy policy, with 95% intervals."""
    result = running.score(
        load(agent, trust=trust),
        options.world_of(world, problems, parameters),
        episodes,
        seed,
        max_steps=max_steps,
        method=method,
    )
    if as_json:
        say_json(running.as_json(result))
    else:
        say(str(result))
