from typing import Annotated

import typer

from relrl_logic.agents.registry import load
from relrl_logic.cli import options
from relrl_logic.cli.output import say, say_json, say_prolog


def command(
    agent: options.AgentFile,
    tree: Annotated[bool, typer.Option("--tree", help="Draw the tree that chooses.")] = False,
    q_tree: Annotated[bool, typer.Option("--q-tree", help="Draw the Q tree.")] = False,
    dot: Annotated[bool, typer.Option("--dot", help="Print the tree for Graphviz.")] = False,
    svg: Annotated[bool, typer.Option("--svg", help="Print the tree as SVG.")] = False,
    policy: Annotated[bool, typer.Option("--policy", help="Leave q_value/2 out.")] = False,
    bias: Annotated[bool, typer.Option("--bias", help="Print the agent's bias.")] = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Print a saved agent as a standalone Prolog program, or as a tree."""
    loaded = load(agent, trust=trust)
    if as_json:
        say_json(
            {
                "agent": loaded.kind,
                "options": loaded.options,
                "episodes": loaded.progress.episodes,
                "steps": loaded.progress.steps,
                "leaves": loaded.leaf_count,
                "diagnosis": loaded.diagnosis(),
                "tree": loaded.draw(values=q_tree),
                "program": loaded.to_prolog(values=not policy),
                "bias": loaded.bias.text,
            }
        )
    elif dot or svg:
        say(loaded.to_svg(values=q_tree) if svg else loaded.to_dot(values=q_tree))
    elif tree or q_tree:
        say(loaded.draw(values=q_tree))
    else:
        say_prolog(loaded.bias.text if bias else loaded.to_prolog(values=not policy))
