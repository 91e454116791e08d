"""Version 1 of LookaheadAgent."""

from typing import Any

from relrl_logic.agents.migrations import lookahead_values, v1


def upgraded(agent: Any) -> Any:
    learned, refit = agent["learned"], agent["options"]["refit"]
    rewards = learned["rewards"]
    content = {
        "_curriculum": learned["curriculum"],
        "_network": network(learned["model"], refit),
        "_no_ops": {"rewards": {"lowest": rewards["lowest"], "best_no_op": rewards["best_idle"]}},
        "_restarts": v1.restarts(agent),
        "trust": learned["trust"],
        "_values": lookahead_values.upgraded(learned["values"], refit),
    }
    return agent | {"learned": {"content": content}}


def network(data: Any, refit: bool) -> Any:
    archive = v1.Archive(*data["archive"])
    parts = [
        {
            "learners": [
                _refitted(each, archive) if refit else {"_online": v1.online_tree(each)}
                for each in learners
            ],
            "dependence": _dependence(dependence, archive),
            # A step that did not say whether it ended was taken to go on.
            "endings": [False] if _has_learned(learners[0], refit) else [],
        }
        for learners, dependence in data["parts"]
    ]
    objects = zip(("_stated", "_offered", "_newcomers"), data["vocabulary"], strict=True)
    return {
        "parts": parts,
        "objects": dict(objects),
        "acyclic": {"names": data["acyclic"]},
        "scores": data["scores"],
        "knows_offers": any(_has_learned(learners[1], refit) for learners, _ in data["parts"]),
    }


def _has_learned(learner: Any, refit: bool) -> bool:
    if refit:
        return bool(learner["examples"])
    return any(support for _, support, _, _ in v1.nodes(learner["tree"]["root"]))


def _refitted(data: Any, archive: v1.Archive) -> Any:
    counts = zip(("_seen", "_fitted_on", "_fits", "_wrong"), data["counts"], strict=True)
    examples = [
        [[*archive.example(example), target, weight], count]
        for example, target, weight, count in data["examples"]
    ]
    return {"tree": v1.tree(data["tree"]), **dict(counts), "_examples": examples}


def _dependence(data: Any, archive: v1.Archive) -> Any:
    log, seen, fitted_on, shape, grafts = data
    return {
        "_log": list(map(archive.example, log)),
        "_seen": seen,
        "_fitted_on": fitted_on,
        "_shape": shape,
        "_grafts": [graft and v1.nodes(graft) for graft in grafts],
    }
