from agent_checks import AgentChecks

from relrl_logic import FittedAgent


class TestFittedAgent(AgentChecks):
    agent_class = FittedAgent
