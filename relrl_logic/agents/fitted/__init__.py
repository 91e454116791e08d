"""The default learner."""

from relrl_logic.agents.fitted.agent import FittedAgent

__all__ = ["FittedAgent"]
