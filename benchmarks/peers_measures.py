"""A measure for peers.toml."""

import time

from relrl_logic.agents.base import Agent
from relrl_logic.experiments import Run


def one_call(agent: Agent, run: Run, max_steps: int) -> dict[str, float]:
    """The CPU time of making the same agent with one `learn`, and so one final refit."""
    again, world = type(agent)(agent.bias, **agent.options), run.world()
    began = time.process_time()
    again.learn(world, episodes=run.episodes, max_steps=max_steps)
    return {"one_call_seconds": time.process_time() - began}
