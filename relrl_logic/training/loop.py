"""The learning loop.

An agent collects experience by exploring (`exploration.py`), or is given it as a log or as
demonstrations. Whenever that has grown enough, `refit` labels each action with its regret, and
chooses the decision list with little regret in few tests:

    loss = log(regret + floor) + length_penalty * (length + risk_cost * risk)

It runs the list on the state graph. If the list gives up return there, a longer one is proposed too
(`improvement.py`), and trials in the world decide between them (`trials.py`). The list then guides
exploration, which brings its remaining mistakes to light.
"""

import logging
from dataclasses import replace

from relrl_logic.data.costs import Costs, with_demonstrations
from relrl_logic.data.experience import Experience
from relrl_logic.rules.teacher import describe_teacher
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit
from relrl_logic.training.improvement import by_return, short_list
from relrl_logic.training.trials import Rival, believed
from relrl_logic.values.advantages import linear_values
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.fitted_q import fit_values
from relrl_logic.values.forests import fit_no_ops
from relrl_logic.values.patience import patient
from relrl_logic.values.regrets import regrets

_log = logging.getLogger(__name__)


def is_due(size: int, fitted_on: int, settings: Settings) -> bool:
    return size >= max(settings.first_refit, settings.refit_growth * fitted_on)


def refit(experience: Experience, previous: Fit, settings: Settings) -> Fit:
    """The best of the proposals, as far as can be said without a trial."""
    return believed(proposals(experience, previous, settings)[0]).fit


def proposals(
    experience: Experience, previous: Fit, settings: Settings
) -> tuple[list[Rival], Costs]:
    """The short list, and then any that is longer and promises more."""
    fit, costs = label(experience, previous, settings)
    fit = replace(fit, policy=short_list(experience, costs, previous.policy.paths, settings))
    return by_return(experience, costs, fit, previous.policy, settings), costs


def label(experience: Experience, previous: Fit, settings: Settings) -> tuple[Fit, Costs]:
    """The cost of each action, from rewards and from demonstrations, and a fit with no rules."""
    graph, fit = experience.graph, replace(Fit.blank(experience.theory), size=experience.log.size)
    _log.info("labelling %d pairs in %d abstract states", len(graph.tries), len(graph.states))
    costs = Costs.zero(graph)
    if graph.outcomes:
        settings = patient(graph, settings)
        dynamics = Dynamics(graph, settings)
        fit.no_ops = fit_no_ops(experience, dynamics, settings)
        if experience.is_noisy:
            values = linear_values(experience, dynamics, settings)
            fit.best_pairs = [s.pairs[int(values.q[s.pairs].argmax())] for s in graph.states]
        else:
            guesses = previous.q if previous.policy.rules and previous.has_values else None
            values = fit_values(experience, dynamics, fit.no_ops, guesses, settings)
        fit.q, costs = values.forest, regrets(graph, values, settings)
    if any(graph.demonstrated):
        costs = with_demonstrations(costs, graph, *describe_teacher(experience, settings), settings)
    return fit, costs
