"""The learning loop.

An agent collects experience by exploring (`exploration.py`), or is given it as a log or as
demonstrations. Whenever that has grown enough, `refit` labels each action with its regret, and
chooses the decision list with little regret in few tests:

    loss = log(regret + floor) + length_penalty * (length + risk_cost * risk)

It runs the list on the state graph, and refits where it loops. The list then guides exploration,
which brings its remaining mistakes to light, as trials on a larger world do (`trials.py`).
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from relrl_logic.data.costs import Costs, with_demonstrations
from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Path
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.rules.examples import examples_of
from relrl_logic.rules.selection import choose_rules
from relrl_logic.rules.teacher import describe_teacher
from relrl_logic.settings import Settings
from relrl_logic.training import policy_check
from relrl_logic.training.fit import Fit
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.fitted_q import exact_forest, fit_values
from relrl_logic.values.forests import fit_no_ops
from relrl_logic.values.patience import patient
from relrl_logic.values.regrets import regrets

_log = logging.getLogger(__name__)


def is_due(size: int, fitted_on: int, settings: Settings) -> bool:
    return size >= max(settings.first_refit, settings.refit_growth * fitted_on)


def refit(experience: Experience, previous: Fit, settings: Settings) -> Fit:
    fit, costs = label(experience, previous, settings)
    return replace(fit, policy=choose_policy(experience, costs, previous.policy.paths, settings))


def label(experience: Experience, previous: Fit, settings: Settings) -> tuple[Fit, Costs]:
    """The cost of each action, from rewards and from demonstrations, and a fit with no rules."""
    graph, fit = experience.graph, replace(Fit.blank(experience.theory), size=experience.log.size)
    _log.info("labelling %d pairs in %d abstract states", len(graph.tries), len(graph.states))
    costs = Costs.zero(graph)
    if graph.outcomes:
        settings = patient(graph, settings)
        dynamics = Dynamics(graph, settings)
        fit.no_ops = fit_no_ops(experience, dynamics, settings)
        guesses = previous.q if previous.policy.rules and previous.best_pairs else None
        values = fit_values(experience, dynamics, fit.no_ops, guesses, settings)
        exact = settings.exact_q and not values.noise.any()
        fit.q = exact_forest(experience, dynamics, values, settings) if exact else values.forest
        fit.best_pairs = [
            s.first_pair + int(values.q[s.first_pair : s.pairs.stop].argmax()) for s in graph.states
        ]
        costs = regrets(graph, values, settings)
    if any(graph.demonstrated):
        costs = with_demonstrations(costs, graph, *describe_teacher(experience, settings), settings)
    return fit, costs


def choose_policy(
    experience: Experience, costs: Costs, start: Sequence[Path], settings: Settings
) -> DecisionList:
    """The list of least loss, checked on the state graph."""
    if costs.teacher is not None:
        start, settings = costs.teacher, settings.taught()
    policy = _induced(experience, costs, start, settings)
    policy = _without_loops(experience, costs, policy, settings)
    if costs.sure.any():
        policy = _faithful_if_needed(experience, costs, policy, settings)
    return policy


def _induced(
    experience: Experience,
    costs: Costs,
    start: Sequence[Path],
    settings: Settings,
    required: Iterable[int] = (),
    effort: float = 1,
) -> DecisionList:
    examples = examples_of(experience, costs, settings, required)
    seen = np.count_nonzero(np.add(experience.graph.tries, experience.graph.demonstrated))
    work = effort * min(settings.work + settings.work_per_pair * seen, settings.max_work)
    rules = choose_rules(examples, start, settings, work)
    _log.info("chose %d rules for %d abstract states", len(rules), len(examples.random_regret))
    return DecisionList(experience.theory, experience.heads, rules)


def _without_loops(
    experience: Experience, costs: Costs, policy: DecisionList, settings: Settings
) -> DecisionList:
    """A detour costs its regret once. A loop costs it at every lap, so its choices weigh more."""
    settings = replace(settings, error_weights=settings.error_weights[:1])
    required: set[int] = set()
    attempts: list[tuple[int, DecisionList]] = []
    while True:
        looping = policy_check.looping_pairs(experience, policy)
        looping = looping[costs.in_loop[looping] > 0]
        _log.info("the policy loops in %d pairs of the state graph", len(looping))
        attempts.append((len(looping), policy))
        if not len(looping) or len(attempts) > settings.loop_repairs:
            # Where no rule can break a loop, the added weight only spoils a good one.
            return min(attempts, key=lambda attempt: attempt[0])[1]
        costs = costs.in_loops(looping).raised(looping, settings.loop_weight)
        required.update(experience.graph.state_of()[looping].tolist())
        effort = 3 ** -len(attempts)
        policy = _induced(experience, costs, policy.paths, settings, required, effort)


def _faithful_if_needed(
    experience: Experience, costs: Costs, policy: DecisionList, settings: Settings
) -> DecisionList:
    """Where no short list is good, takes as many rules as it needs to follow the values."""
    if settings.tolerated_loss == np.inf:
        return policy
    dynamics = Dynamics(experience.graph, settings)

    def loss(of: DecisionList | None) -> float:
        chosen = None if of is None else policy_check.choices(experience, of)
        return policy_check.loss_of(dynamics, chosen, costs.sure)

    short = loss(policy)
    if short <= max(settings.tolerated_loss * loss(None), 3 * costs.noise):
        return policy
    # Small regrets count almost as much as large ones.
    flat = costs._replace(regret=costs.sure**0.25, variance=np.zeros(len(costs.sure)))
    strict = replace(settings, leniency=0, error_weights=settings.error_weights[:1])
    faithful = _induced(experience, flat, [], strict)
    _log.info("a short list loses %.3g, and a faithful one %.3g", short, long := loss(faithful))
    return faithful if long < short / 2 else policy
