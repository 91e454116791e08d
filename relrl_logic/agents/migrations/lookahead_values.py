"""Version 1 of LookaheadAgent's learners of values."""

from typing import Any

from relrl_logic.agents.migrations import fitted, v1


def upgraded(values: Any, refit: bool) -> Any:
    return _fitted(values) if refit else _incremental(values)


def _fitted(data: Any) -> Any:
    log = list(map(v1.Archive(*data["archive"]).step, data["log"]))
    experience, firsts = data["replay"]
    guide, *final = [
        [fitted.fit(fit), list(map(v1.forest, forests)), steps]
        for fit, forests, steps in data["fits"]
    ]
    return {
        "_log": log,
        "_replay": {
            "experience": fitted.experience(experience),
            "_firsts": [[edge, log[position]] for *edge, position in firsts],
        },
        "_pruning": data["pruning"],
        "_guide": guide,
        "_final": final[0] if final else None,
    }


def _incremental(data: Any) -> Any:
    direct, triple, recent, archive = data
    archive = v1.Archive(*archive)
    return {
        "_direct": v1.online_forest(direct),
        "_triple": v1.online_forest(triple),
        "_recent": [[archive.states[state], archive.offers[offer]] for state, offer in recent],
    }
