from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.agents.registry import load
from relrl_logic.cli import options
from relrl_logic.cli.output import complain, say, say_json


def command(
    agent: options.AgentFile,
    domain: Annotated[Path, typer.Argument(help="A PDDL or PPDDL domain.")],
    problem: Annotated[Path, typer.Argument(help="One problem of that domain.")],
    skip_visited: Annotated[
        bool, typer.Option(help="Pass over moves that lead back to a visited state.")
    ] = True,
    max_steps: Annotated[
        int | None, typer.Option(help="Give up here. Default: by the size.")
    ] = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Print the plan that an agent's policy gives for a PDDL problem, without search."""
    from relrl_logic.evaluation.solving import solve
    from relrl_logic.trees.clauses import counted
    from relrl_logic.worlds.pddl.world import pddl_text

    solution = solve(
        load(agent, trust=trust),
        domain,
        problem,
        skip_visited=skip_visited,
        max_steps=max_steps,
        seed=seed,
    )
    if as_json:
        say_json(
            {
                "solved": solution.solved,
                "steps": len(solution.actions),
                "skipped": solution.skipped,
                "failure": solution.failure,
                "first_skip": solution.first_skip,
                "cost": solution.cost,
                "plan": list(map(pddl_text, solution.actions)),
            }
        )
    elif solution.solved:
        say(str(solution))
    if solution.caveat:
        complain(solution.caveat, "warning")
    if not solution.solved:
        steps = counted(len(solution.actions), "step")
        complain(f"{problem}: the goal was not reached after {steps}: {solution.failure}")
        raise typer.Exit(1)
