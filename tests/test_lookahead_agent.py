from agent_checks import AgentChecks

from relrl_logic import LookaheadAgent
from relrl_logic.worlds import BlocksWorld


class TestLookaheadAgent(AgentChecks):
    agent_class = LookaheadAgent
    episodes = 16

    def world(self):
        return BlocksWorld(3, "on", moves="all", extra_steps=10)

    def larger_world(self):
        return BlocksWorld((4, 7), "on", moves="all")
