"""Value iteration, with the leaves as states."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from relrl_logic.agents.utree.instances import TERMINAL, Arrays
from relrl_logic.arrays import Floats, Ints

MOST_SWEEPS = 2000
_DIGITS = 6
_TRACED_SWEEPS = 16


class Model(NamedTuple):
    """A *cell* is a leaf with an action tried in it, and a *menu* the cells that are on offer.

    The cell after the last stands for untried actions, and the menu after the last for the end.
    """

    leaves: Ints
    columns: Ints
    counts: Ints
    rewards: Floats
    transitions: sparse.csr_array
    """The probability of each menu after each cell."""
    menu_cells: Ints
    menu_starts: Ints
    cells: Ints
    """This and the fields below are for each instance."""
    menus: Ints
    next_menus: Ints


class Values(NamedTuple):
    model: Model
    q: Floats
    targets: Floats
    """For each instance, its reward and the discounted utility of what followed."""
    floors: Floats
    """For each instance, the Q of a better action that was on offer, or minus infinity."""
    delays: Floats
    """For each instance, what it would lose if all that followed came one step later."""
    resolution: float
    """Differences below this are rounding."""


def estimate(data: Arrays, leaf_of_row: Ints) -> Model:
    """Equations 2 and 3 of the paper, where an instance's reward is the one that follows it."""
    width = int(data.choice_column.max()) + 1
    keys = leaf_of_row[data.choice_row] * width + data.choice_column
    tried, cells, counts = np.unique(keys[data.chosen], return_inverse=True, return_counts=True)
    numbers = np.full(keys.max() + 1, len(tried))
    numbers[tried] = np.arange(len(tried))
    offered = numbers[keys]
    # Situations with the same cells on offer have the same sum of 64 random bits for each cell.
    marks = np.random.default_rng(0).integers(2**64, size=len(tried) + 1, dtype=np.uint64)
    sums = np.add.reduceat(marks[offered], data.first_choice[:-1])
    _, examples, menu_of = np.unique(sums, return_index=True, return_inverse=True)
    lengths = np.diff(data.first_choice)[examples]
    starts = np.cumsum(lengths) - lengths
    choices = np.repeat(data.first_choice[examples] - starts, lengths) + np.arange(lengths.sum())
    next_menus = np.append(menu_of, len(examples))[data.following]
    transitions = sparse.csr_array(
        (1 / counts[cells], (cells, next_menus)), (len(tried), len(examples) + 1)
    )
    rewards = np.bincount(cells, data.rewards) / counts
    leaves, columns = np.divmod(tried, width)
    menus = menu_of[data.row_situation[data.rows]]
    return Model(
        leaves,
        columns,
        counts,
        rewards,
        transitions,
        offered[choices],
        starts,
        cells,
        menus,
        next_menus,
    )


def utilities(model: Model, q: Floats) -> Floats:
    """The best Q in each menu. An untried action is worth as little as the worst that was tried."""
    padded = np.concatenate((q, (q.min(),)))
    return np.concatenate((np.maximum.reduceat(padded[model.menu_cells], model.menu_starts), (0,)))


def iterate(model: Model, gamma: float, tolerance: float) -> Floats:
    """Equation 1, until it converges. Each sweep uses the utilities of the sweep before."""
    q = model.rewards
    for sweep in range(MOST_SWEEPS):
        previous, q = q, model.rewards + gamma * (model.transitions @ utilities(model, q))
        if sweep % 8 == 0 and np.abs(q - previous).max() <= tolerance:
            break
    return q


def _followed(
    data: Arrays, model: Model, q: Floats, gamma: float, trace: float, step: float
) -> Floats:
    """Corrects Q by what really came after each instance, while the actions were greedy.

    These are Watkins's lambda-returns. The model lets a path enter a leaf one way and leave it
    another, which a leaf that hides part of the state does not allow; whole trajectories show it.
    """
    goes_on = trace * (data.episodes[1:] == data.episodes[:-1])
    excess = np.zeros(len(data.rewards))
    for _ in range(_TRACED_SWEEPS):
        best = utilities(model, q)
        greedy = (q[model.cells] >= best[model.menus] - step)[1:]
        following = best[model.next_menus]
        following[:-1] += goes_on * greedy * excess[1:]
        returns = data.rewards + gamma * following
        # Half steps, because the greedy actions change with Q and full ones would oscillate.
        q = (q + np.bincount(model.cells, returns) / model.counts) / 2
        excess = returns - utilities(model, q)[model.menus]
    return q


def solve(data: Arrays, leaf_of_row: Ints, gamma: float, trace: float) -> Values:
    model = estimate(data, leaf_of_row)
    scale = max(float(np.abs(data.rewards).max()), 1e-290) if data.rewards.any() else 1.0
    decimals = _DIGITS - math.floor(math.log10(scale))
    step = 10.0**-decimals
    q = iterate(model, gamma, step / 10)
    if trace:
        q = _followed(data, model, q, gamma, trace, step)
    best = utilities(model, q)
    following = best[model.next_menus]
    targets = data.rewards + gamma * following
    delays = (1 - gamma) * (following - following.min()) * (data.following != TERMINAL)
    floors = np.where(q[model.cells] < best[model.menus], best[model.menus], -np.inf)
    # Rounded, because a rank test would tell 0.1 + 0.2 from 0.3.
    return Values(
        model, q.round(decimals), targets.round(decimals), floors.round(decimals), delays, 10 * step
    )
