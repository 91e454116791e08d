from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import say_json, say_prolog


def command(
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A new file for it.")] = None,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Write a bias for a world, to keep and edit."""
    from relrl_logic import Bias

    bias = Bias.infer(options.world_of(world, problems, parameters), out, seed=seed)
    if as_json:
        say_json({"bias": bias.text, "modes": len(bias.modes)})
    elif out is None:
        say_prolog(bias.text)
    else:
        typer.echo(f"Wrote {len(bias.modes)} modes to {out}", err=True)
