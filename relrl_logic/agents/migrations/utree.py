"""Version 1 of this agent."""

from typing import Any


def upgraded(agent: Any) -> Any:
    return agent
