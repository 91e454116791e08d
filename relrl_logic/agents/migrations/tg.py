"""Version 1 of TGAgent."""

from typing import Any

from relrl_logic.agents.migrations import v1


def upgraded(agent: Any) -> Any:
    content = {"q": v1.online_forest(agent["learned"]), "_top_rewards": []}
    return agent | {"learned": {"content": content}}
