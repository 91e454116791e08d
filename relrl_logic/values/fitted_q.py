"""Fitted Q iteration on the state graph.

A pair that was tried is backed up along its observed outcomes. One that was not takes a
pessimistic value from its leaf in the Q tree, so that a guess does not outbid a known route.
"""

from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.experience import Experience
from relrl_logic.settings import Settings
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.induction import Limits
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.forests import Routing, fit_forest, is_no_op, routed, shifted


class Values(NamedTuple):
    forest: Forest
    q: Floats
    """A pessimistic value for each pair, less a baseline that all share."""
    q_upper: Floats
    """Its value if what is untried turns out well."""
    noise: Floats
    """The variance that chance outcomes leave in both."""


class _Belief(NamedTuple):
    mean: Floats
    spread: Floats
    trust: Floats
    """For tried pairs: the weight of their own returns against their leaf's mean."""
    noise: Floats
    """For tried pairs: the variance that is left in their value."""


def fit_values(
    experience: Experience,
    dynamics: Dynamics,
    no_ops: Forest,
    previous: Forest | None,
    settings: Settings,
) -> Values:
    tried, starts, state_of = dynamics.tried, dynamics.starts, dynamics.state_of
    no_op = routed(experience, no_ops).per_pair(lambda leaf: is_no_op(leaf, settings)) > 0
    # A state in which everything looks like a no-op still needs a value.
    no_op &= ~np.logical_and.reduceat(no_op, starts)[state_of]
    worst = min(dynamics.rewards.min(), 0) * min(1 / (1 - settings.gamma + 1e-9), len(starts))
    guesses = np.full(len(no_op), worst)
    if previous is not None:
        guesses = routed(experience, previous).per_pair(
            lambda leaf: leaf.value - dynamics.baseline - settings.pessimism * leaf.spread
        )
    values = dynamics.solve(np.where(no_op, -np.inf, guesses), np.full(len(starts), worst))
    noisy = dynamics.scatter(values).any()
    significance = settings.noisy_significance if noisy else settings.significance
    limits = Limits(2, significance, settings.max_q_leaves)
    # Later tries say less, as they are often of the same few pairs.
    weights = np.sqrt(dynamics.tries) if noisy else None
    for _ in range(settings.value_rounds):
        forest = fit_forest(experience, tried, dynamics.targets(values), limits, weights)
        belief = _belief(dynamics, routed(experience, forest), values, settings)
        prior = belief.mean[tried]
        low = np.where(no_op, -np.inf, belief.mean - settings.pessimism * belief.spread)
        before, values = values, dynamics.solve(low, values, prior, belief.trust)
        if abs(values - before).max() <= 1e-4 * np.ptp(values):
            break
    high = np.where(no_op, -np.inf, belief.mean + settings.pessimism * belief.spread)
    upper = dynamics.solve(high, values, prior, belief.trust)
    staying = dynamics.stays >= 1
    no_op_reward = dynamics.rewards[staying].mean() if staying.any() else 0.0

    def q_of(guess: Floats, state_values: Floats) -> Floats:
        waiting = np.minimum(no_op_reward + settings.gamma * state_values, state_values)
        q = np.where(no_op, waiting[state_of], guess)
        q[tried] = belief.trust * dynamics.targets(state_values) + (1 - belief.trust) * prior
        return q

    noise = np.zeros(len(no_op))
    noise[tried] = belief.noise
    return Values(shifted(forest, dynamics.baseline), q_of(low, values), q_of(high, upper), noise)


def exact_forest(
    experience: Experience, dynamics: Dynamics, values: Values, settings: Settings
) -> Forest:
    """Q trees for a world without chance, where every difference in value is real."""
    limits = Limits(1, 1.0, settings.max_q_leaves)
    forest = fit_forest(experience, dynamics.tried, values.q[dynamics.tried], limits)
    return shifted(forest, dynamics.baseline)


def _belief(dynamics: Dynamics, routing: Routing, values: Floats, settings: Settings) -> _Belief:
    """Empirical Bayes: pairs vary within a leaf, and returns vary within a pair."""
    leaf, size, tries = routing.leaf_of[dynamics.tried], len(routing.leaves), dynamics.tries
    targets, scatter = dynamics.targets(values), dynamics.scatter(values)
    mean = routing.per_pair(lambda node: node.value)
    members = np.bincount(leaf, minlength=size)
    deviations = np.bincount(leaf, (targets - mean[dynamics.tried]) ** 2, size)
    # One imaginary pair with the overall variance keeps small leaves from looking certain.
    overall = deviations.sum() / len(leaf)
    observed = np.where(members > 0, (deviations + overall) / np.maximum(members, 1), targets.var())
    repeats = np.bincount(leaf, tries - 1, size)
    if repeats.sum() > 0:
        pooled = scatter.sum() / repeats.sum()
        within = (np.bincount(leaf, scatter, size) + 2 * pooled) / (repeats + 2)
    else:
        within = observed / 2
    sampling = within * np.bincount(leaf, 1 / tries, size) / np.maximum(members, 1)
    between = np.maximum(observed - sampling, 0.1 * observed)
    error = within[leaf] / tries
    certain = (error <= (1e-12 * abs(targets).max()) ** 2) | (not settings.shrinkage)
    trust = np.where(certain, 1, between[leaf] / np.where(certain, 1, between[leaf] + error))
    shared = (sampling / np.maximum(members, 1))[leaf]
    noise = np.where(certain, 0, trust * error + (1 - trust) ** 2 * shared)
    return _Belief(mean, np.sqrt(between)[routing.leaf_of], trust, noise)
