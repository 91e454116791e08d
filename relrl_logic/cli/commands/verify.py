from typing import Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import say, say_json
from relrl_logic.errors import RelRLError


def command(
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    episodes: Annotated[int, typer.Option(help="How many to play, each twice.")] = 20,
    max_steps: Annotated[int, typer.Option(help="Cut episodes off here.")] = 50,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Play a world at random, and look for the usual mistakes."""
    from relrl_logic.worlds.checking import check_world

    try:
        environment = options.world_of(world, problems, parameters)
        check_world(environment, episodes=episodes, max_steps=max_steps, seed=seed)
    except RelRLError as error:
        if as_json:
            say_json({"mistake": str(error)})
        raise
    if as_json:
        say_json({"mistake": None})
    else:
        say(f"No mistake found in {episodes} random episodes, each played twice.")
