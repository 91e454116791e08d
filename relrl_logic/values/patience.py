"""Keeps the default discount from outweighing costs.

Where steps only cost and episodes end, the aim is the least total cost, and a discount is only a
means of convergence. Yet at 0.99 it is worth paying 5 to reach a reward of 500 a step sooner.
"""

from dataclasses import replace

import numpy as np

from relrl_logic.arrays import Bools, Floats
from relrl_logic.data.graph import END, StateGraph
from relrl_logic.settings import Settings
from relrl_logic.values.dynamics import Dynamics

_DISCOUNTS = tuple(1 - 10.0**-digits for digits in range(3, 10))
_NO_ROUTE = 1e12
"""In rewards: the value of a state from which no way to an end is known."""


def patient(graph: StateGraph, settings: Settings) -> Settings:
    """With the first discount, from the default up, that prefers no known route to a cheaper."""
    if settings.gamma != Settings.gamma:
        return settings
    edges = graph.edges()
    onward = edges.reward[edges.target != END]
    if not 0 < len(onward) < len(edges.reward) or onward.max() > 0 or onward.min() == 0:
        return settings
    dynamics, scale = Dynamics(graph, replace(settings, gamma=1)), abs(edges.reward).max()
    start = np.full(len(dynamics.starts), -_NO_ROUTE * scale)
    values = _solved(dynamics, start, np.ones(len(dynamics.tried), bool), start, settings)
    owners, totals = dynamics.state_of[dynamics.tried], dynamics.targets(values)
    known = totals > -np.sqrt(_NO_ROUTE) * scale
    # Under chance, the estimates of equal routes differ by a step's cost or so.
    slack = max(-onward[onward < 0].max() * graph.has_chance, 1e-12 * scale)
    dearer = known & (totals < values[owners] - slack)
    if not dearer.any():
        return settings
    for gamma in (settings.gamma, *_DISCOUNTS):
        dynamics.gamma = gamma
        discounted = _solved(dynamics, values, known, start, settings)
        if not (dearer & (dynamics.targets(discounted) >= discounted[owners] - 1e-9 * scale)).any():
            break
    return replace(settings, gamma=gamma)


def _solved(
    dynamics: Dynamics, values: Floats, usable: Bools, floor: Floats, settings: Settings
) -> Floats:
    """Value iteration on the `usable` ones of the tried pairs."""
    owners = dynamics.state_of[dynamics.tried][usable]
    states, firsts = np.unique(owners, return_index=True)
    tolerance = 1e-12 * abs(dynamics.rewards).max()
    for _ in range(settings.max_sweeps):
        before, values = values, floor.copy()
        best = np.maximum.reduceat(dynamics.targets(before)[usable], firsts)
        values[states] = np.maximum(best, floor[states])
        if abs(values - before).max() <= tolerance:
            break
    return values
