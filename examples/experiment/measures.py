"""A measure for transfer.toml."""

from relrl_logic.agents.base import Agent
from relrl_logic.experiments import Run


def program_size(agent: Agent, run: Run) -> dict[str, float]:
    return {"program_lines": len(agent.to_prolog(values=False).splitlines())}
