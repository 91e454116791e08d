"""What each optional part of goal regression is worth: python regression_ablation.py FOLDER

FOLDER is that of the `ipc` benchmark. The seeds are not the ones that it reports.
"""

import json
import math
import statistics
import sys
from dataclasses import replace
from pathlib import Path

from relrl_logic import Bias, FittedAgent, solve
from relrl_logic.worlds import PDDLWorld

SEEDS = (100, 101)
DOMAINS = (
    "classical/logistics",
    "classical/driverlog",
    "classical/tpp",
    "ipc2023/blocksworld",
    "ipc2023/childsnack",
    "ipc2023/miconic",
)
WITHOUT = {
    "nothing": {},
    "variants": {"variants": (0, 0)},
    "other goals in variants": {"other_goals": 0},
    "other orders": {"least_gain": math.inf},
    "preferences": {"least_gain_for_rule": math.inf},
    "merging": {"merging": False},
}


class GoalRulesAlone(FittedAgent):
    """Induction would make up for some of what is left out."""

    @property
    def _is_done(self):
        return not self._goals.is_learning


def measured(folder, changes, seed):
    """The lengths of the plans found, as multiples of the reference, and the number of rules."""
    domain, references = folder / "domain.pddl", folder.parent / "reference-lengths.json"
    lengths = json.loads(references.read_text())
    world = PDDLWorld(domain, sorted((folder / "train").iterdir())[:40])
    agent = GoalRulesAlone(Bias.infer(world), seed=seed)
    agent._goals.settings = replace(agent._goals.settings, **changes)
    agent.learn(world, episodes=1000)
    tests = sorted((folder / "test").iterdir())
    ratios = []
    for problem in tests if len(tests) == 5 else sorted(folder.glob("test/medium-*"))[5::6]:
        plan = solve(agent, domain, problem, skip_visited=False)
        reference = lengths[f"{folder.name}/test/{problem.name}"]
        ratios += [reference and len(plan.actions) / reference] if plan.solved else []
    return ratios, len(agent.rule_texts())


def cell(folder, changes):
    runs = [measured(folder, changes, seed) for seed in SEEDS]
    ratios = [ratio for own, _ in runs for ratio in own]
    length = f"{statistics.median(filter(None, ratios)):.2f}" if any(ratios) else "-"
    return f"{len(ratios)}, {length}, {statistics.mean(rules for _, rules in runs):.0f}"


if __name__ == "__main__":
    print("| without |", " | ".join(Path(name).name for name in DOMAINS), "|")
    for part, changes in WITHOUT.items():
        cells = [cell(Path(sys.argv[1]) / name, changes) for name in DOMAINS]
        print(f"| {part} |", " | ".join(cells), "|", flush=True)
