"""UTreeAgent keeps what every agent promises, with ground and with lifted actions."""

from agent_checks import AgentChecks
from support import choice_query, swipl

from relrl_logic import Bias, UTreeAgent
from relrl_logic.logic.terms import atom_text
from relrl_logic.worlds import TMaze


def choices_in_swipl(folder, agent, walk):
    """Each query passes the steps before it, with the actions that swipl itself chose."""
    queries = []
    for state, offer in walk:
        facts = ",".join(sorted(map(atom_text, state)))
        remember = (
            "( retract(past_steps(Past)) -> true ; Past = [] ), "
            f"assertz(past_steps([[{facts}]-Best|Past]))"
        )
        queries.append((state, f"{choice_query(state, offer)[1]}, {remember}"))
    return swipl(folder, agent.to_prolog(), queries)


class TestLiftedActions(AgentChecks):
    agent_class = UTreeAgent
    episodes = 30

    def make(self, seed=0, **options):
        return super().make(seed, history=1, **options)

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
