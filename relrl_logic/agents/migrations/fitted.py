"""Version 1 of FittedAgent, which saved the state graph and no log."""

import math
from typing import Any

from relrl_logic.agents.migrations import v1


def upgraded(agent: Any) -> Any:
    learned = agent["learned"]
    latest = learned["latest"]
    content = {
        "_curriculum": learned["curriculum"],
        "experience": experience(learned["experience"]),
        "score": None,
        "validation": None,
        "_behaviour": fit(learned["guide"]),
        "_latest": fit(latest or learned["guide"]),
        "_finished_at": latest["steps"] if latest else 0,
        "_best": None,
        "_induced": None,
        "_endings": {},
        "_given": 0,
        "_gap": None,
        "_goals": {
            "stage": "poor model",
            "fit": [[[], [], []], [], 0, 0, [], 0],
            "walks": [],
            "_surveyed": 0,
            "_fits": 0,
        },
    }
    return agent | {"keep": None, "learned": {"content": content}}


def fit(data: Any) -> Any:
    heads = {(head["name"], len(head["types"])): head for head, _ in v1.forest(data["q"])}
    return {
        "size": data["steps"],
        "q": v1.forest(data["q"]),
        "no_ops": v1.forest(data["idleness"]),
        "policy": [
            [{"head": heads[name, arity], "tests": list(map(v1.test, tests))}, support]
            for (name, arity), tests, support in data["policy"]
        ],
    }


def experience(data: Any) -> Any:
    """A log that gives the same graph, with the same numbers."""
    changes, pairs = [], []
    before: set[int] = set()
    for number, (facts, offer) in enumerate(data["situations"]):
        changes.append([sorted(before.symmetric_difference(facts)), offer])
        pairs += [(number, position) for position in range(len(offer))]
        before = set(facts)
    end = len(changes)
    changes.append([sorted(before), []])
    steps = [
        [*pairs[pair], reward, end if target == -1 else target, True]
        for pair, target, count, mean, squares in data["outcomes"]
        for reward in _rewards(count, mean, squares)
    ]
    atoms = v1.Archive(data["atoms"]).atoms
    return {"log": {"steps": steps, "demonstrations": [], "_atoms": atoms, "_changes": changes}}


def _rewards(count: int, mean: float, squares: float) -> list[float]:
    """Rewards with this mean, and this sum of squares about it."""
    half = count // 2
    gap = math.sqrt(squares / (2 * half)) if half else 0.0
    return [mean - gap, mean + gap] * half + [mean] * (count % 2)
