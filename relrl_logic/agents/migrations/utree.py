"""Version 1 of UTreeAgent."""

from typing import Any

from relrl_logic.agents.migrations import v1


def upgraded(agent: Any) -> Any:
    learned = agent["learned"]
    store = learned["store"]
    archive = v1.Archive(store["atoms"], store["states"], store["offers"])
    decisions = [
        [[archive.states[state] for state in window], archive.offers[offer]]
        for offer, *window in store["situations"]
    ]
    content = {
        "_schedule": learned["schedule"],
        "_learned": [v1.forest(learned["trees"]), decisions, store["instances"]],
    }
    return agent | {"learned": {"content": content}}
