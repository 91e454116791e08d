"""What each heuristic of the fitted learner is worth. Run it from a checkout:

    python benchmarks/ablation.py results/ablation.jsonl --data FOLDER

Experience is collected once for each world and seed, with the default settings. Values and rules
are then fitted to it with one heuristic switched off, and the policy is scored on a larger world.
The rules start from nothing, since those that guided exploration would hide the difference.
With --retrain, the agent is trained anew without the heuristic, as those of exploration need.
Finished runs are kept in the results file, and not made again.
"""

import argparse
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from baselines import RandomPlay

from relrl_logic import Bias, FittedAgent, evaluate, worlds
from relrl_logic.agents.base import Agent
from relrl_logic.settings import Settings
from relrl_logic.training.improvement import by_return, short_list
from relrl_logic.training.loop import label
from relrl_logic.worlds import BlocksWorld, Logistics, PrologWorld, Taxi
from relrl_logic.worlds.protocol import tasks_of

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))

import zoo  # noqa: E402

DEFAULTS = "defaults"
OF_EXPLORATION: dict[str, dict[str, Any]] = {
    "chance_detours": {"endless_detours": 0, "chance_detour_rates": (0.5,), "best_known_rate": 0},
    "detour_rate=0.5": {"detour_rate": 0.5},
    "preferring_rate": {"preferring_rate": 0},
    "max_route_states": {"max_route_states": 0},
    "retrying": {"retrying": False},
    "no_op_support": {"no_op_support": math.inf},
}
OF_COSTS: dict[str, dict[str, Any]] = {
    "untimed_endings": {"untimed_endings": False},
    "pessimism": {"pessimism": 0},
    "doubting_guesses": {"doubting_guesses": False},
    "product_handicap": {"product_handicap": 1},
    "crossed_factors": {"crossed_factors": 0},
    "lasting_terms": {"lasting_terms": False},
    "least_effects": {"least_effects": (0, 0)},
    "doubtful_share=0": {"doubtful_share": 0},
    "doubtful_share=1": {"doubtful_share": 1},
    "undone_weight": {"undone_weight": 1},
}
OF_RULES: dict[str, dict[str, Any]] = {
    "first_action": {"first_action": False},
    "max_preferences": {"max_preferences": 0},
    "preferring_rules": {"preferring_rules": 99},
    "default_rule_penalty": {"default_rule_penalty": 0},
    "risk_cost": {"risk_cost": 0},
    "standard_errors": {"standard_errors": 0},
    "error_weights": {"error_weights": (8,)},
    "binding_lane": {"binding_lane": False},
    "polishing": {"polishing": False},
    "loop_repairs": {"loop_repairs": 0},
    "sizes_need_trial": {"sizes_need_trial": False},
    "tolerated_loss": {"tolerated_loss": math.inf},
}
VARIANTS = OF_EXPLORATION | OF_COSTS | OF_RULES


class Case(NamedTuple):
    bias: Bias
    world: Any
    episodes: int
    score: Callable[[FittedAgent], float]
    """From 0 to 1."""


def _rate(name: str, world: Any, episodes: int, steps: int) -> Callable[[Any], float]:
    return lambda agent: getattr(evaluate(agent, world, episodes, max_steps=steps), name)


def _on(episodes: int, slip: float = 0) -> Case:
    score = _rate("optimal_rate", BlocksWorld(15), 30, 16)
    return Case(Bias.builtin("blocks"), BlocksWorld((3, 4, 5), slip=slip), episodes, score)


def _nlrl() -> Case:
    small, large = (
        BlocksWorld(start=[tower], pair=["a", "b"], moves="all", step_cost=0.02)
        for tower in ("abcd", "abcdefg")
    )
    bias = Bias.from_file(HERE / "biases/bare_blocks.pl")
    return Case(bias, small, 200, _rate("optimal_rate", large, 1, 20))


def _inferred(world: Any, episodes: int, score: Callable[[FittedAgent], float]) -> Case:
    """Without its goal declarations, so that all the rules come from induction."""
    lines = Bias.infer(world).text.splitlines()
    text = "\n".join(line for line in lines if not line.startswith("regress("))
    return Case(Bias.from_text(text), world, episodes, score)


def _shipped(name: str, small: Any, episodes: int, large: Any, tests: int, steps: int) -> Case:
    return Case(Bias.builtin(name), small, episodes, _rate("success_rate", large, tests, steps))


def _toy(small: Any, large: Any, episodes: int) -> Case:
    bias = Bias.from_text(small.bias)
    return Case(bias, small, episodes, lambda agent: zoo.share_of_best_choices(agent, large))


def _lake(episodes: int, tests: int, **options: Any) -> Case:
    score = _rate("mean_return", zoo.Lake(**options), tests, 100)
    return Case(Bias.from_text(zoo.Lake.bias), zoo.Lake(**options), episodes, score)


def _by_return(world: Any, episodes: int, good: float) -> Callable[[Any], float]:
    """0 for random play, and 1 for the return `good`: the optimum, or a written rule's."""
    earned = _rate("mean_return", world, episodes, 40)
    random = earned(RandomPlay(None, 0))
    return lambda agent: (earned(agent) - random) / (good - random)


def _noisy(name: str, episodes: int, tests: int, good: float, **larger: Any) -> Case:
    file, bias = HERE / f"noisy/{name}.pl", Bias.from_file(HERE / f"noisy/{name}_bias.pl")
    score = _by_return(PrologWorld(file, **larger), tests, good)
    return Case(bias, PrologWorld(file), episodes, score)


def _pddl(folder: Path, train: str, episodes: int, test: str, tests: int) -> Case:
    small, large = (
        worlds.PDDLWorld(folder / "domain.pddl", sorted(folder.glob(f"{pattern}.pddl")))
        for pattern in (f"train/{train}", f"test/{test}")
    )
    return _inferred(small, episodes, _rate("success_rate", large, tests, 150))


def _rddl(name: str, good: float) -> Case:
    score = _by_return(worlds.RDDLWorld(name, instances=5), 30, good)
    return _inferred(worlds.RDDLWorld(name, instances=[1, 2, 3]), 300, score)


SLOW: dict[str, Callable[[], Case]] = {
    "SysAdmin": lambda: _rddl("SysAdmin_MDP_ippc2011", 590),
    "Wildfire": lambda: _rddl("Wildfire_MDP_ippc2014", -657),
}
"""These run only when they are named."""


def cases(data: Path | None) -> dict[str, Callable[[], Case]]:
    made: dict[str, Callable[[], Case]] = {
        "on, 30 episodes": lambda: _on(30),
        "on, slipping": lambda: _on(150, slip=0.2),
        "NLRL on": _nlrl,
        "towers": lambda: _inferred(
            BlocksWorld((3, 4, 5), "tower"),
            100,
            _rate("success_rate", BlocksWorld(12, "tower"), 10, 24),
        ),
        "logistics": lambda: _shipped(
            "logistics", Logistics(3, 2, 2), 60, Logistics(5, 3, 3), 10, 40
        ),
        "Taxi": lambda: _shipped("taxi", Taxi(), 300, Taxi(), 60, 25),
        "DoorKey": lambda: _shipped(
            "doorkey", worlds.DoorKey([5, 6]), 300, worlds.DoorKey(12), 20, 80
        ),
        "corridor": lambda: _toy(zoo.Corridor(slip=0.3), zoo.Corridor((20,)), 40),
        "fruit": lambda: _toy(zoo.Fruit(noise=1), zoo.Fruit((2, 9)), 300),
        "machines": lambda: _toy(zoo.Machines(), zoo.Machines((3, 10)), 3),
        "bridges": lambda: _toy(zoo.Bridges(), zoo.Bridges((6,)), 60),
        "grid": lambda: _toy(zoo.Grid(), zoo.Grid((8,)), 60),
        "lake": lambda: _lake(500, 40, is_slippery=True),
        "large lake": lambda: _lake(300, 1, is_slippery=False, map_name="8x8"),
        "harbour": lambda: Case(
            Bias.from_text(zoo.Harbour.bias), zoo.Harbour(), 80, _by_return(zoo.Harbour(), 40, 54)
        ),
        "harbour, inferred": lambda: _inferred(
            zoo.Harbour(), 80, _by_return(zoo.Harbour(), 40, 54)
        ),
        "tic-tac-toe": lambda: _noisy("tictactoe", 1500, 400, 0.66),
        "sysadmin": lambda: _noisy("sysadmin", 8, 30, 447, machines=15),
    }
    if data is not None:
        pddl = data / "pddl"
        made |= {
            "ferry": lambda: _pddl(pddl / "ferry", "p[01]?", 300, "easy-*", 10),
            "gripper": lambda: _pddl(pddl / "gripper", "*", 150, "prob10", 1),
            "blocksworld": lambda: _pddl(pddl / "blocksworld", "p[01]?", 300, "easy-*", 10),
            "tireworld": lambda: _pddl(pddl / "triangle-tireworld", "*", 500, "p05", 10),
        }
    return made


def retrained(case: Case, seed: int, variants: list[str]) -> Iterator[dict[str, Any]]:
    for variant in variants:
        agent, began = FittedAgent(case.bias, seed=seed), time.process_time()
        agent.settings = Settings(**VARIANTS.get(variant, {}))
        agent.learn(case.world, case.episodes)
        seconds = time.process_time() - began
        yield _row(variant, agent, float(case.score(agent)), seconds)


def _row(variant: str, agent: FittedAgent, score: float, seconds: float) -> dict[str, Any]:
    size = sum(1 + sum(len(test.literals) for test in path.tests) for path in agent.policy.paths)
    return {"variant": variant, "score": score, "size": size, "seconds": seconds}


def refitted(case: Case, seed: int, variants: list[str]) -> Iterator[dict[str, Any]]:
    agent = FittedAgent(case.bias, seed=seed)
    # The fit and the trial that end `learn` would be wasted here.
    agent._finish_learning, agent._tasks = lambda: None, tasks_of(case.world)
    Agent.learn(agent, case.world, case.episodes)
    experience, guide, scores = agent.experience, agent._behaviour, {}
    policies = {}
    usual = label(experience, guide, agent.settings)
    for variant in variants:
        began = time.process_time()
        settings = replace(agent.settings, **VARIANTS.get(variant, {}))
        fit, costs = label(experience, guide, settings) if variant in OF_COSTS else usual
        same = variant in OF_COSTS and all(map(np.array_equal, costs, usual[1]))
        if (key := DEFAULTS if same else variant) not in policies:
            short = replace(fit, policy=short_list(experience, costs, [], settings))
            rivals = by_return(experience, costs, short, short.policy, settings)
            if len(rivals) > 1:
                agent._adopt_best(rivals, case.world, None)
            policies[key] = agent.policy if len(rivals) > 1 else short.policy
        policy = policies[key]
        seconds, paths = time.process_time() - began, tuple(policy.paths)
        agent._latest = replace(fit, policy=policy)
        if paths not in scores:
            scores[paths] = float(case.score(agent))
        yield _row(variant, agent, scores[paths], seconds)


def table(rows: list[dict[str, Any]]) -> str:
    usual = {(row["world"], row["seed"]): row for row in rows if row["variant"] == DEFAULTS}
    lines = ["| without | runs worse | better | score | literals | worlds that change most |"]
    lines.append("| --- " * 6 + "|")
    for variant in dict.fromkeys(row["variant"] for row in rows if row["variant"] != DEFAULTS):
        own = [(row, usual[row["world"], row["seed"]]) for row in rows if row["variant"] == variant]
        gaps = [100 * (row["score"] - base["score"]) for row, base in own]
        by_world: dict[str, list[float]] = {}
        for (row, _), gap in zip(own, gaps, strict=True):
            by_world.setdefault(row["world"], []).append(gap)
        means = {world: statistics.fmean(each) for world, each in by_world.items()}
        most = sorted((w for w in means if abs(means[w]) >= 2), key=lambda w: -abs(means[w]))[:3]
        size = sum(row["size"] for row, _ in own) / sum(base["size"] for _, base in own) - 1
        cells = [
            f"`{variant}`",
            f"{sum(gap < -2 for gap in gaps)} of {len(gaps)}",
            str(sum(gap > 2 for gap in gaps)),
            f"{statistics.fmean(gaps):+.1f}",
            f"{size:+.0%}",
            "; ".join(f"{world} {means[world]:+.0f}" for world in most),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    mean = statistics.fmean(100 * row["score"] for row in usual.values())
    return "\n".join([*lines, "", f"With the defaults, the mean score is {mean:.1f}."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--data", type=Path, help="adds the PDDL worlds of docs/results.md")
    parser.add_argument("--seeds", type=int, nargs="*", default=[100, 101, 102])
    parser.add_argument("--worlds", nargs="*")
    parser.add_argument("--variants", nargs="*", choices=VARIANTS)
    parser.add_argument("--retrain", action="store_true", help="trains anew for each variant")
    options = parser.parse_args()
    options.results.parent.mkdir(parents=True, exist_ok=True)
    options.results.touch()
    rows = list(map(json.loads, options.results.read_text().splitlines()))
    done = {(row["world"], row["seed"], row["variant"]) for row in rows}
    usual = OF_EXPLORATION if options.retrain else OF_COSTS | OF_RULES
    made, variants = cases(options.data), [DEFAULTS, *(options.variants or usual)]
    ablate = retrained if options.retrain else refitted
    if not options.retrain and OF_EXPLORATION.keys() & variants:
        parser.error("a heuristic of exploration needs --retrain")
    for seed in options.seeds:
        for world in options.worlds or made:
            if missing := [each for each in variants if (world, seed, each) not in done]:
                for result in ablate((made | SLOW)[world](), seed, missing):
                    rows.append({"world": world, "seed": seed, **result})
                    with options.results.open("a") as file:
                        print(json.dumps(rows[-1]), file=file)
    print(table(rows))


if __name__ == "__main__":
    main()
