from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import say, say_json, say_prolog


def command(
    settings: Annotated[
        Path, typer.Argument(help="NAME.s, with NAME.kb and perhaps NAME.bg beside it.")
    ],
    pairs: Annotated[
        bool, typer.Option(help="Where no single test helps, try conjunctions of two.")
    ] = True,
    tree: Annotated[bool, typer.Option("--tree", help="Draw the tree as well.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Learn a classification or regression tree from a data set of TILDE or ACE."""
    from relrl_logic.ace import fit
    from relrl_logic.trees.clauses import comment

    result = fit(settings, pairs=pairs)
    if as_json:
        say_json(asdict(result) | {"accuracy": result.accuracy})
        return
    if tree:
        say(comment(result.drawing) + "\n")
    say_prolog(str(result))
