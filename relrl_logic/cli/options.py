"""Options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relrl_logic.errors import RelRLError
from relrl_logic.worlds.registry import WORLDS, is_path

if TYPE_CHECKING:
    from relrl_logic.features.bias import Bias

AgentFile = Annotated[Path, typer.Argument(metavar="AGENT", help="A saved agent, or a .pl policy.")]
Episodes = Annotated[int, typer.Option(help="How many to play.")]
MaxSteps = Annotated[
    int | None, typer.Option(help="Cut episodes off here. Default: by the world's limit or size.")
]
Verbose = Annotated[
    int,
    typer.Option(
        "--verbose",
        "-v",
        count=True,
        show_default=False,
        metavar="",
        help="Log each stage; -vv each episode too.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Trust = Annotated[
    bool, typer.Option("--trust", help="Run the saved bias even if the sandbox refuses it.")
]
WORLD_HELP = (
    "A .pl world, a .pddl or .rddl domain, a name in rddlrepository, "
    f"or one of: {', '.join(WORLDS)}."
)
WorldName = Annotated[str, typer.Argument(metavar="WORLD", help=WORLD_HELP)]
Problems = Annotated[
    list[Path] | None,
    typer.Argument(
        help="PDDL problems or RDDL instances: files, folders or rddlrepository's numbers."
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option(
        "--param", "-p", metavar="NAME=VALUE", help="A parameter of the world, as in blocks=3,4,5."
    ),
]


def _value(text: str) -> Any:
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except (ValueError, RecursionError):
        return [_value(part) for part in text.split(",") if part] if "," in text else text


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    """A value is JSON, a list with commas, or else text."""
    result = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise RelRLError(f"expected NAME=VALUE, not {pair!r}")
        result[name.replace("-", "_")] = _value(text)
    return result


def world_of(name: str, problems: list[Path] | None, parameters: list[str] | None) -> Any:
    from relrl_logic.worlds.registry import class_of, make_world

    given = assignments(parameters)
    if problems:
        given["instances" if class_of(name) == "RDDLWorld" else "problems"] = problems
    return make_world(name, **given)


def bias_of(name: str) -> "Bias":
    from relrl_logic.features.bias import Bias

    return Bias.from_file(name) if is_path(name) or Path(name).is_file() else Bias.builtin(name)


def is_policy_file(path: Path) -> bool:
    return path.suffix.lower() in (".pl", ".pro", ".prolog")


def policy_of(path: Path) -> Any:
    from relrl_logic.policy.program import Policy

    return Policy.from_file(path)


def actor_of(path: Path, trust: bool) -> Any:
    from relrl_logic.agents.registry import load

    return policy_of(path) if is_policy_file(path) else load(path, trust=trust)
