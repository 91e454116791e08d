"""Version 1 of TGAgent."""

from typing import Any

from relrl_logic.agents.migrations import v1


def upgraded(agent: Any) -> Any:
    content = {"q": v1.online_forest(agent["learned"]), "_restarts": v1.restarts(agent)}
    return agent | {"learned": {"content": content}}
