"""Fitted Q iteration on the state graph, for worlds without chance.

A pair that was tried is backed up along its observed outcomes. One that was not takes a
pessimistic value from its leaf in the Q tree, so that a guess does not outbid a known route. Nor
does a guess condemn an action: the tree mostly tells states apart, so it may yet be the best.
"""

from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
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
    errors: Floats | None = None
    """By pair: how its value moves with each of the independent errors of a shared model."""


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
    limits = Limits(2, settings.significance, settings.max_q_leaves)
    for _ in range(settings.value_rounds):
        forest = fit_forest(experience, tried, targets := dynamics.targets(values), limits)
        mean, spread = _guesses(routed(experience, forest), tried, targets)
        low = np.where(no_op, -np.inf, mean - settings.pessimism * spread)
        before, values = values, dynamics.solve(low, values)
        if abs(values - before).max() <= 1e-4 * np.ptp(values):
            break
    high = np.where(no_op, -np.inf, mean + settings.pessimism * spread)
    staying = dynamics.stays >= 1
    no_op_reward = dynamics.rewards[staying].mean() if staying.any() else 0.0

    def q_of(guess: Floats, state_values: Floats) -> Floats:
        waiting = np.minimum(no_op_reward + settings.gamma * state_values, state_values)
        q = np.where(no_op, waiting[state_of], guess)
        q[tried] = dynamics.targets(state_values)
        return q

    q, q_upper = q_of(low, values), q_of(high, dynamics.solve(high, values))
    if settings.doubting_guesses:
        guessed = ~no_op & (np.array(experience.graph.tries) == 0)
        q_upper = np.where(guessed, np.maximum.reduceat(q_upper, starts)[state_of], q_upper)
    if not settings.is_quick:
        # Without chance every difference in value is real, and users get to see it.
        forest = fit_forest(experience, tried, q[tried], Limits(1, 1.0, settings.max_q_leaves))
    return Values(shifted(forest, dynamics.baseline), q, q_upper, np.zeros(len(q)))


def _guesses(routing: Routing, tried: Ints, targets: Floats) -> tuple[Floats, Floats]:
    """For each pair, the mean and the standard deviation of its leaf."""
    leaf, size = routing.leaf_of[tried], len(routing.leaves)
    mean, members = routing.per_pair(lambda node: node.value), np.bincount(leaf, minlength=size)
    deviations = np.bincount(leaf, (targets - mean[tried]) ** 2, size)
    # One imaginary pair with the overall variance keeps small leaves from looking certain.
    variance = (deviations + deviations.sum() / len(leaf)) / np.maximum(members, 1)
    return mean, np.sqrt(np.where(members > 0, variance, targets.var()))[routing.leaf_of]
