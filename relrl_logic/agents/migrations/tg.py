"""Version 1 of TGAgent."""

from typing import Any

from relrl_logic.agents.migrations import v1


def upgraded(agent: Any) -> Any:
    return agent | {"learned": {"content": {"q": v1.online_forest(agent["learned"])}}}
