"""Value iteration, with the leaves as states.

On models of this size it is quicker than prioritised sweeping: see benchmarks/utree_sweeping.py.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from relrl_logic.agents.utree.instances import TERMINAL, Arrays
from relrl_logic.arrays import Floats, Ints

MOST_SWEEPS = 2000
_DIGITS = 6
_SMALL_GAP = 1e-3  # of the largest reward
_TRACED_SWEEPS = 16


class Model(NamedTuple):
    """A *cell* is a leaf with an action tried in it, and an *action set* the cells on offer.

    The cell after the last stands for untried actions, and the set after the last for the end.
    """

    leaves: Ints
    columns: Ints
    counts: Ints
    rewards: Floats
    transitions: sparse.csr_array
    """The probability of each action set after each cell."""
    action_set_cells: Ints
    action_set_starts: Ints
    cells: Ints
    """This and the fields below are for each instance."""
    action_sets: Ints
    next_action_sets: Ints
    optimism: int = 0
    """A cell with fewer instances is worth `initial` at least. With 0, see `utilities`."""
    initial: float = 0.0

    @property
    def least(self) -> Floats:
        return np.where(self.counts < self.optimism, self.initial, -np.inf)


class Values(NamedTuple):
    model: Model
    q: Floats
    targets: Floats
    """For each instance, its reward and the discounted utility of what followed.

    These and the floors may all be less by a constant.
    """
    floors: Floats
    """For each instance, the Q of a better action that was on offer, or minus infinity."""
    delays: Floats
    """For each instance, what it would lose if all that followed came one step later."""
    resolution: float
    """Differences below this are rounding."""
    following: Floats
    """For each instance, the utility in its target."""
    gamma: float


def estimate(data: Arrays, leaf_of_row: Ints) -> Model:
    """Equations 2 and 3 of the paper, where an instance's reward is the one that follows it."""
    width = int(data.choice_column.max()) + 1
    keys = leaf_of_row[data.choice_row] * width + data.choice_column
    tried, cells, counts = np.unique(keys[data.chosen], return_inverse=True, return_counts=True)
    numbers = np.full(keys.max() + 1, len(tried))
    numbers[tried] = np.arange(len(tried))
    offered = numbers[keys]
    # Decisions with the same cells on offer have the same sum of 64 random bits for each cell.
    marks = np.random.default_rng(0).integers(2**64, size=len(tried) + 1, dtype=np.uint64)
    sums = np.add.reduceat(marks[offered], data.first_choice[:-1])
    _, examples, action_set_of = np.unique(sums, return_index=True, return_inverse=True)
    lengths = np.diff(data.first_choice)[examples]
    starts = np.cumsum(lengths) - lengths
    choices = np.repeat(data.first_choice[examples] - starts, lengths) + np.arange(lengths.sum())
    next_action_sets = np.append(action_set_of, len(examples))[data.following]
    transitions = sparse.csr_array(
        (1 / counts[cells], (cells, next_action_sets)), (len(tried), len(examples) + 1)
    )
    rewards = np.bincount(cells, data.rewards) / counts
    leaves, columns = np.divmod(tried, width)
    action_sets = action_set_of[data.row_decision[data.rows]]
    return Model(
        leaves,
        columns,
        counts,
        rewards,
        transitions,
        offered[choices],
        starts,
        cells,
        action_sets,
        next_action_sets,
    )


def utilities(model: Model, q: Floats) -> Floats:
    """The best Q in each action set. Without optimism, an untried action has the lowest Q."""
    padded = np.concatenate((q, (model.initial if model.optimism else q.min(),)))
    return np.concatenate(
        (np.maximum.reduceat(padded[model.action_set_cells], model.action_set_starts), (0,))
    )


def iterate(model: Model, gamma: float, tolerance: float) -> Floats:
    """Equation 1, until it converges. Each sweep uses the utilities of the sweep before."""
    q, least = model.rewards, model.least
    for sweep in range(MOST_SWEEPS):
        previous, q = q, model.rewards + gamma * (model.transitions @ utilities(model, q))
        np.maximum(q, least, out=q)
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
        greedy = (q[model.cells] >= best[model.action_sets] - step)[1:]
        following = best[model.next_action_sets]
        following[:-1] += goes_on * greedy * excess[1:]
        returns = data.rewards + gamma * following
        # Half steps, because the greedy actions change with Q and full ones would oscillate.
        q = np.maximum((q + np.bincount(model.cells, returns) / model.counts) / 2, model.least)
        excess = returns - utilities(model, q)[model.action_sets]
    return q


def _least_gap(rewards: Floats) -> float:
    """Between rewards that differ by more than rounding; infinite if none do."""
    values = np.unique(rewards)
    gaps = np.diff(values)
    return float(gaps[gaps > 1e-15 * np.abs(values[1:])].min(initial=np.inf))


def _common_value(data: Arrays, gamma: float) -> tuple[float, Floats]:
    """The one Q that best explains all rewards, and the rewards under which each Q is that less.

    This is shaping by a constant potential, which changes no policy.
    """
    shares = np.where(data.following == TERMINAL, 1, 1 - gamma)
    common = float(data.rewards @ shares / (shares @ shares)) if shares.any() else 0.0
    return common, data.rewards - common * shares


def _top_range(rewards: Floats) -> float:
    """Of the rewards that are within half of the largest one; infinite if they are all alike."""
    peak = rewards[np.abs(rewards).argmax()]
    extent = float(np.ptp(rewards[np.abs(rewards - peak) <= abs(peak) / 2]))
    return extent if extent > 1e-15 * abs(peak) else math.inf


def solve(data: Arrays, leaf_of_row: Ints, gamma: float, trace: float, optimism: int = 0) -> Values:
    """Values are good to a millionth of the largest reward, or of a gap that is much smaller."""
    scale = max(float(np.abs(data.rewards).max()), 1e-290) if data.rewards.any() else 1.0
    gap, top_range, common = _least_gap(data.rewards), _top_range(data.rewards), 0.0
    if gap < _SMALL_GAP * scale:
        common, rewards = _common_value(data, gamma)
        data = data._replace(rewards=rewards)
        scale = max(gap, 10.0**-_DIGITS * float(np.abs(rewards).max()), 1e-290)
    model = estimate(data, leaf_of_row)._replace(optimism=optimism, initial=-common)
    decimals = _DIGITS - math.floor(math.log10(scale))
    step = 10.0**-decimals
    q = iterate(model, gamma, step / 10)
    if trace:
        q = _followed(data, model, q, gamma, trace, step)
    best, goes_on = utilities(model, q), data.following != TERMINAL
    following = best[model.next_action_sets]
    targets = data.rewards + gamma * following
    whole = following + common * goes_on
    # A delay is the measure of what matters, but must not hide a choice between large rewards.
    delays = np.minimum((1 - gamma) * (whole - whole.min()) * goes_on, top_range / 10)
    floors = np.where(q[model.cells] < best[model.action_sets], best[model.action_sets], -np.inf)
    # Rounded, because a rank test would tell 0.1 + 0.2 from 0.3.
    q, targets, floors = (each.round(decimals) for each in (q + common, targets, floors))
    return Values(model, q, targets, floors, delays, 10 * step, following, gamma)


def fringe_targets(data: Arrays, values: Values, members: Ints, leaves: Ints) -> Floats:
    """The targets of some instances, after value iteration over the new `leaves` that they are in.

    The utilities of all other leaves stay as they are.
    """
    gamma, count, later = values.gamma, int(leaves.max()) + 1, members[1:]
    columns = data.choice_column[data.chosen[members]]
    # The leaf of a lifted action gives the utility of a state only if no other action was better.
    stays = (later == members[:-1] + 1) & ((columns[1:] > 0) | np.isinf(values.floors[later]))
    stays = np.flatnonzero(stays & (data.episodes[later] == data.episodes[members[:-1]]))
    targets, next_leaves = values.targets[members], leaves[stays + 1]
    targets[stays] -= gamma * values.following[members[stays]]
    columns = np.unique(columns, return_inverse=True)[1]
    size = count * (int(columns.max()) + 1)
    cells = columns * count + leaves
    tries = np.bincount(cells, minlength=size).reshape(-1, count)
    sums = np.bincount(cells, targets, size).reshape(-1, count)
    moves = gamma * np.bincount(cells[stays] * count + next_leaves, minlength=size * count)
    moves = moves.reshape(-1, count, count)
    # Staying in a leaf is solved for at once, which saves most of the sweeps.
    weights = np.maximum(tries - moves.diagonal(axis1=1, axis2=2), 1e-9)
    moves = moves * (1 - np.eye(count))
    least = np.where(tries < values.model.optimism, values.model.initial, -np.inf)
    best = np.zeros(count)
    for _ in range(MOST_SWEEPS):
        q = np.maximum(np.where(tries > 0, (sums + moves @ best) / weights, -np.inf), least)
        previous, best = best, np.where(tries.any(axis=0), q.max(axis=0), 0)
        if np.abs(best - previous).max() <= values.resolution / 100:
            break
    targets[stays] += gamma * best[next_leaves]
    return targets.round(round(1 - math.log10(values.resolution)))
