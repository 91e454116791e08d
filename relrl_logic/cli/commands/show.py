from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import say, say_json, say_prolog
from relrl_logic.errors import RelRLError
from relrl_logic.files import read_text

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent


def command(
    agent: options.AgentFile,
    tree: Annotated[bool, typer.Option("--tree", help="Draw the rules or trees.")] = False,
    q_tree: Annotated[bool, typer.Option("--q-tree", help="Draw the Q tree.")] = False,
    dot: Annotated[bool, typer.Option("--dot", help="Print the drawing for Graphviz.")] = False,
    svg: Annotated[bool, typer.Option("--svg", help="Print the drawing as SVG.")] = False,
    policy: Annotated[bool, typer.Option("--policy", help="Leave q_value/2 out.")] = False,
    bias: Annotated[bool, typer.Option("--bias", help="Print the agent's bias.")] = False,
    planner: Annotated[
        bool, typer.Option("--planner", help="Print a program that solves a PDDL problem alone.")
    ] = False,
    trust: Annotated[bool, typer.Option("--trust", hidden=True)] = False,
    as_json: options.AsJson = False,
) -> None:
    """Print a saved agent as a standalone Prolog program, or draw it. Nothing in it is run."""
    from relrl_logic.agents.registry import load_inert

    if options.is_policy_file(agent):
        if tree or q_tree or dot or svg or bias or planner:
            raise RelRLError(
                f"{agent} is a program: only a saved agent has trees, a bias and a planner"
            )
        text = read_text(agent)
        say_json({"program": text}) if as_json else say_prolog(text)
    elif planner:
        text = _planner_text(load_inert(agent))
        say_json({"program": text}) if as_json else say_prolog(text)
    elif as_json:
        say_json(_described(load_inert(agent), q_tree, policy))
    elif dot or svg:
        loaded = load_inert(agent)
        say(loaded.to_svg(values=q_tree) if svg else loaded.to_dot(values=q_tree))
    elif tree or q_tree:
        say(load_inert(agent).draw(values=q_tree))
    elif bias:
        say_prolog(_bias_text(agent))
    else:
        say_prolog(load_inert(agent).to_prolog(values=not policy))


def _planner_text(agent: "Agent") -> str:
    if not hasattr(agent, "to_planner"):
        raise RelRLError(f"only a fitted agent has a planner, and this one is {agent.kind}")
    return str(agent.to_planner())


def _bias_text(path: Path) -> str:
    """With the files that it includes, which are as much to be read before it is trusted."""
    from relrl_logic.agents.saving import read_agent

    try:
        main, *included = read_agent(path)[0]["bias"]
        more = [f"% The included file {each['name']!r}\n{each['text']}" for each in included]
        return "\n".join([main["text"], *more])
    except (LookupError, TypeError, ValueError):
        raise RelRLError(f"{path} is damaged: it holds no bias") from None


def _described(agent: "Agent", q_tree: bool, policy: bool) -> dict[str, object]:
    return {
        "agent": agent.kind,
        "options": agent.options,
        "episodes": agent.progress.episodes,
        "steps": agent.progress.steps,
        "leaves": agent.leaf_count,
        "diagnosis": agent.diagnosis(),
        "tree": agent.draw(values=q_tree),
        "program": agent.to_prolog(values=not policy),
        "bias": agent.bias.text,
    }
