from pathlib import Path
from typing import Annotated

import typer

from relrl_logic.cli import options, running
from relrl_logic.cli.output import complain, say, say_json


def command(
    agent: options.AgentFile,
    domain: Annotated[Path, typer.Argument(help="A PDDL or PPDDL domain.")],
    problem: Annotated[Path, typer.Argument(help="One problem of that domain.")],
    skip_visited: Annotated[
        bool, typer.Option(help="Pass over moves that lead back to a visited state.")
    ] = True,
    max_steps: Annotated[
        int | None, typer.Option(help="Give up after this many steps. Default: by the size.")
    ] = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Print the plan that an agent's policy gives for a PDDL problem, without search."""
    from relrl_logic.evaluation.solving import solve
    from relrl_logic.worlds.pddl.world import pddl_text

    actor = options.actor_of(agent, trust)
    solution = solve(
        actor,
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
        running.warn_of_unknown_facts(actor)
        steps = "1 step" if len(solution.actions) == 1 else f"{len(solution.actions):,} steps"
        complain(f"{problem}: the goal was not reached after {steps}: {solution.failure}")
        raise typer.Exit(1)
