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
    max_steps: Annotated[int | None, typer.Option(help="Give up here. Default: 10,000.")] = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Print the plan that an agent's policy gives for a PDDL problem, without search."""
    from relrl_logic.evaluation.solving import MAX_STEPS, solve
    from relrl_logic.trees.clauses import counted

    solution = solve(
        load(agent, trust=trust),
        domain,
        problem,
        skip_visited=skip_visited,
        max_steps=MAX_STEPS if max_steps is None else max_steps,
        seed=seed,
    )
    if as_json:
        say_json(
            {
                "solved": solution.solved,
                "steps": len(solution.actions),
                "skipped": solution.skipped,
                "failure": solution.failure,
                "plan": str(solution).splitlines(),
            }
        )
    elif solution.solved and solution.actions:
        say(str(solution))
    if not solution.solved:
        steps = counted(len(solution.actions), "step")
        complain(f"{problem}: the goal was not reached after {steps}: {solution.failure}")
        raise typer.Exit(1)
