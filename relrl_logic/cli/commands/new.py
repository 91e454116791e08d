import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import say, say_json
from relrl_logic.errors import RelRLError
from relrl_logic.files import read_text, shipped_folder


def command(
    name: Annotated[Path, typer.Argument(help="The folder for world.pl and bias.pl.")],
    as_json: options.AsJson = False,
) -> None:
    """Write a small working world and its bias, to edit. Overwrites nothing."""
    world, bias = name / "world.pl", name / "bias.pl"
    for path in (world, bias):
        if os.path.lexists(path):
            raise RelRLError(f"{path} exists already, so nothing was written")
    try:
        name.mkdir(parents=True, exist_ok=True)
        for path in (world, bias):
            with path.open("x", encoding="utf-8") as file:
                file.write(read_text(shipped_folder("prolog") / "template" / path.name))
    except OSError as error:
        raise RelRLError(f"cannot write in {name}: {error.strerror}") from None
    if as_json:
        say_json({"world": str(world), "bias": str(bias)})
        return
    say(f"Wrote {world} and {bias}. Next:\n")
    say("  " + shlex.join(["relrl", "verify", str(world)]))
    say("  " + shlex.join(["relrl", "train", str(world), "--bias", str(bias)]))
