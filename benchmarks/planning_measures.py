"""Solves a domain's test problems, and compares the plans with the best known."""

import json
from pathlib import Path

from validator import objection

from relrl_logic.evaluation.solving import solve
from relrl_logic.files import read_text
from relrl_logic.worlds import PDDLWorld


def plans(agent, run, most_objects=None):
    folder = Path(run.parameters["problems"][0]).parent.parent
    domain = folder / "domain.pddl"
    known = json.loads(read_text(folder.parent / "best-known-costs.json"))
    groups = {}
    for problem in sorted(folder.glob("test/*.pddl")):
        state, _ = PDDLWorld(domain, problem).reset(seed=0)
        if most_objects and len({name for fact in state for name in fact[1:]}) > most_objects:
            continue
        # The table has no gripper problems: n balls take 3n - 1 steps.
        best = known.get(f"{folder.name}/test/{problem.name}") or (
            3 * sum(fact[0] == "ball" for fact in state) - 1
        )
        group = "hard" if problem.name.startswith("hard") else "easy and medium"
        groups.setdefault(group, []).append(_attempt(agent, domain, problem, best))
    for group, attempts in groups.items():
        valid, bare, ratios = zip(*attempts, strict=True)
        lengths = [ratio for ratio, solved in zip(ratios, valid, strict=True) if solved]
        yield {
            "problems": group,
            "solved": sum(valid) / len(valid),
            "solved_without_skipping": sum(bare) / len(bare),
            **({"length_ratio": max(lengths)} if lengths else {}),
        }


def _attempt(agent, domain, problem, best):
    def is_valid(solution):
        return solution.solved and objection(domain, problem, str(solution)) is None

    solution = solve(agent, domain, problem, max_steps=3 * best)
    valid = bare = is_valid(solution)
    if solution.skipped:
        bare = is_valid(solve(agent, domain, problem, skip_visited=False, max_steps=3 * best))
    return valid, bare, len(solution.actions) / best
