"""The choices that a policy gets wrong, as examples for which new tests can be composed."""

from collections import defaultdict

import numpy as np

from relrl_logic.data.costs import Costs
from relrl_logic.data.experience import Experience
from relrl_logic.data.records import Choice
from relrl_logic.features.growth import Contrast, grown
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import predicate_of
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.sampling import spread
from relrl_logic.settings import Settings
from relrl_logic.training.policy_check import ranked


def with_new_tests(
    experience: Experience, costs: Costs, policy: DecisionList, settings: Settings
) -> Bias:
    """The bias, longer if the policy often takes a worse action for the best one of its kind.

    Both must have been tried, and must differ by more than noise.
    """
    graph, bias = experience.graph, experience.theory.bias
    if not bias.max_new_tests:
        return bias
    tried, (rule, taken) = np.array(graph.tries) > 0, ranked(experience, policy)
    is_best = tried & (costs.sure == 0)
    is_worse = tried & (costs.sure > settings.standard_errors * np.sqrt(costs.variance))
    has_both = np.logical_or.reduceat([is_best, is_worse], graph.starts(), axis=1).all(axis=0)
    by_rule: defaultdict[float, tuple[list[Contrast], list[Contrast]]] = defaultdict(
        lambda: ([], [])
    )
    for number in np.flatnonzero(has_both).tolist():
        state, actions, first = graph.states[number]
        own = slice(first, first + len(actions))
        best = actions[is_best[own].argmax()]
        kin = [predicate_of(action) == predicate_of(best) for action in actions]
        if (worse := is_worse[own] & kin).any():
            mistaken = worse & taken[own]
            other = actions[(costs.sure[own] * (mistaken if mistaken.any() else worse)).argmax()]
            contrast = Choice(state.facts, actions, best), Choice(state.facts, actions, other)
            by_rule[rule[own].min()][not mistaken.any()].append(contrast)
    # A new test need not be right where an earlier rule decides.
    confused, clear = max(by_rule.values(), key=lambda each: len(each[0]), default=([], []))
    if len(confused) < max(settings.min_confusions, settings.confused_share * len(clear)):
        return bias
    return grown(bias, *(spread(each, settings.max_confusions) for each in (confused, clear)))
