"""Solves gripper's test problems, and compares the plans with the optimum."""

from pathlib import Path

from validator import objection

from relrl_logic.evaluation.solving import solve
from relrl_logic.worlds import PDDLWorld


def gripper_plans(agent, run):
    folder = Path(run.parameters["problems"]).parent
    domain, problems, lengths = folder / "domain.pddl", sorted(folder.glob("test/*.pddl")), []
    for problem in problems:
        state, _ = PDDLWorld(domain, problem).reset(seed=0)
        optimum = 3 * sum(fact[0] == "ball" for fact in state) - 1  # for an even number of balls
        solution = solve(agent, domain, problem, skip_visited=False)
        if solution.solved and objection(domain, problem, str(solution)) is None:
            lengths.append(len(solution.actions) / optimum)
    return {"coverage": len(lengths) / len(problems), "worst_length": max(lengths, default=None)}
