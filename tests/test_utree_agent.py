"""UTreeAgent keeps what every agent promises, with ground and with lifted actions."""

from agent_checks import AgentChecks
from utree_support import choices_in_swipl

from relrl_logic import Bias, UTreeAgent
from relrl_logic.worlds import TMaze


class TestLiftedActions(AgentChecks):
    agent_class = UTreeAgent
    episodes = 18

    def make(self, seed=0, **options):
        return super().make(seed, history=1, recall=False, **options)

    def exported_choices(self, folder, agent, walk):
        return choices_in_swipl(folder, agent, walk)


class TestGroundActions(AgentChecks):
    agent_class = UTreeAgent
    episodes = 60

    def bias(self):
        return Bias.builtin("tmaze")

    def world(self):
        return TMaze(3)

    def larger_world(self):
        return TMaze(3, distractors=5, moves="all")

    def exported_choices(self, folder, agent, walk):
        return choices_in_swipl(folder, agent, walk)
