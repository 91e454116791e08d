"""From costs to lists of rules: a short one, and if that gives up return, a longer one.

The short list is run on the state graph. Where it loops, those choices weigh more and it is
refitted. If it still gives up over 2% of what random play does, a longer one is sought: states
count as often as the list meets them, and a test costs a tenth as much. Under chance, in a world
of several sizes, only a trial can speak for that list: values also pay for accidents of each size.
"""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.costs import Costs
from relrl_logic.data.experience import Experience
from relrl_logic.data.graph import StateGraph
from relrl_logic.logic.query import Path
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.rules.examples import examples_of
from relrl_logic.rules.selection import choose_rules
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit, Shortfall
from relrl_logic.training.policy_check import PolicyCheck, Walk, looping_pairs
from relrl_logic.training.trials import Rival

_log = logging.getLogger(__name__)


def short_list(
    experience: Experience, costs: Costs, start: Sequence[Path], settings: Settings
) -> DecisionList:
    """The list of least loss, in which all states count alike, refitted if it loops."""
    if costs.teacher is not None:
        start, settings = costs.teacher, settings.taught()
    if settings.is_quick and costs.errors is None:
        # Without chance, exploration soon tries all that matters, whichever list it follows.
        settings = replace(settings, max_preferences=0)
    return _without_loops(experience, costs, _induced(experience, costs, start, settings), settings)


def by_return(
    experience: Experience, costs: Costs, short: Fit, earlier: DecisionList, settings: Settings
) -> list[Rival]:
    """The short list with what it gives up, and a longer one if that gives up clearly less."""
    is_noisy = costs.errors is not None
    needs_trial = is_noisy and settings.sizes_need_trial and experience.graph.varies_in_size()
    # A quick fit gets no trial, and without chance the short list explores well enough.
    if not costs.sure.any() or (settings.is_quick and (needs_trial or not is_noisy)):
        return [Rival(short)]
    check = PolicyCheck(experience, costs.sure, settings)
    first, ideal, at_random = check.walk(short.policy), check.best_walk(), check.random_walk().loss
    rivals = [Rival(replace(short, shortfall=Shortfall(first.loss, at_random)))]
    tolerated = settings.tolerated_loss * at_random
    doubt = settings.standard_errors * _error(first, ideal, costs)
    # However doubtful the values, a large loss is worth a rival: it must still prove itself.
    enough = max(tolerated, doubt if settings.is_quick else min(doubt, at_random / 4))
    if first.loss <= (tolerated if needs_trial else enough):
        return rivals
    best = min(first, check.walk(earlier), key=lambda walk: walk.loss)
    policy, misses, by_own_values = short.policy if best is first else earlier, 0, False
    weight = ideal.occupancy / ideal.occupancy.sum()
    for _ in range(settings.reweightings):
        if (best is not first and best.loss <= enough) or misses == 2:
            break
        weight = 0.3 * weight + 0.7 * best.occupancy / best.occupancy.sum()
        labels = _reweighted(experience.graph, costs, best, weight, by_own_values, settings)
        other = _induced(experience, labels, policy.paths, settings.faithful())
        if (walk := check.walk(other)).loss < best.loss:
            best, policy, misses = walk, other, 0
        else:
            misses, by_own_values = misses + 1, not by_own_values
    _log.info("the short list gives up %.3g, and a longer one %.3g", first.loss, best.loss)
    if (gain := first.loss - best.loss) > tolerated:
        longer = replace(short, policy=policy, shortfall=Shortfall(best.loss, at_random))
        # The list was fitted to these very values, so they can never be sure of it.
        error = math.inf if needs_trial else math.hypot(_error(first, best, costs), gain / 3)
        rivals.append(Rival(longer, gain, error))
    return rivals


def _reweighted(
    graph: StateGraph, costs: Costs, walk: Walk, weight: Floats, own: bool, settings: Settings
) -> Costs:
    """Costs for a list that is to improve on a walk.

    A policy falls short of the best by its regrets in the states that it meets (Kakade and
    Langford, 2002), so those count most. By its `own` values, this is a step of policy iteration.
    """
    if own:
        regret = costs.sure + walk.later
        regret -= np.minimum.reduceat(regret, graph.starts())[graph.state_of()]
    else:
        # The objective charges the mean of actions that tie, but `act` takes the first.
        regret = costs.sure * np.maximum(walk.bias, 1)
    others = settings.off_policy_share * graph.visits() / graph.visits().sum()
    return costs._replace(regret=regret, weight=weight + others)


def _error(first: Walk, second: Walk, costs: Costs) -> float:
    """The standard error of the difference between their losses."""
    # A pair that is taken again and again is part of a loop, whose loss is not in doubt.
    change = np.clip(first.flow - second.flow, -1, 1)
    shared = 0 if costs.errors is None else np.sum((change @ costs.errors) ** 2)
    return math.sqrt(change**2 @ costs.variance + shared)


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
    while costs.in_loop.any():
        looping = looping_pairs(experience, policy)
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
    return policy
