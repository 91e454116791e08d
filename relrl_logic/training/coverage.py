"""Whether a log or a set of demonstrations is enough for the policy that was fitted to it."""

import numpy as np

from relrl_logic.data.experience import Experience
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.settings import Settings
from relrl_logic.training import policy_check


def gap(experience: Experience, policy: DecisionList, settings: Settings) -> str | None:
    """What is missing. Where states never recur, rules with many examples make up for that."""
    graph = experience.graph
    seen = np.add(graph.tries, graph.demonstrated)
    backed = seen[policy_check.choices(experience, policy)] > 0
    if not policy.rules or backed.sum() >= settings.enough_examples * len(policy.rules):
        return None
    if graph.outcomes:
        if (untried := 1 - backed.mean()) > settings.max_untried:
            return (
                f"the log covers too little: in {untried:.0%} of its states, it never shows the "
                "action that the policy takes. Log more episodes, with more varied actions"
            )
        return None
    # Good and Turing: the share of what was seen once is the chance that the next is new.
    visits = np.add.reduceat(seen, graph.starts())
    if (new := (visits == 1).sum() / visits.sum()) > settings.max_unseen:
        return (
            f"the demonstrations cover too little: {new:.0%} of further ones would be in states "
            "of a new kind. Give more of them"
        )
    return None
