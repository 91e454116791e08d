"""Noticing that the rewards have changed, so that what came before can be forgotten."""

import math

import numpy as np

from relrl_logic.agents.utree import ks
from relrl_logic.agents.utree.autocorrelation import thinned
from relrl_logic.agents.utree.instances import Arrays
from relrl_logic.arrays import Ints

_CUTS = 24
_LEAST_DISTANCE = 0.3
_LEAST_SHARE = 0.1
_LOG_LEVEL = math.log(1e-9)
_FEWEST_KEPT = 100


def change_point(data: Arrays, leaf_of_row: Ints, random: np.random.Generator) -> int:
    """The first instance under new rewards, or 0 if they are as they were.

    Time is tried as a distinction. It counts if, in leaves that the tree could not split further,
    the same actions pay very differently before and after, for a good share of recent instances.
    """
    count = len(data.chosen)
    if count < 2 * _FEWEST_KEPT:
        return 0
    keys = leaf_of_row[data.rows] * (data.choice_column.max() + 1) + data.columns
    cells = np.unique(keys, return_inverse=True)[1]
    cuts = np.linspace(0, count - _FEWEST_KEPT, _CUTS + 1, dtype=np.intp)[1:]
    later = np.arange(count)[:, None] >= cuts
    found = ks.compare(data.rewards, cells, later)
    changed = (found.distance >= _LEAST_DISTANCE) & (found.log_p < _LOG_LEVEL)
    best = int(np.where(changed, found.log_p, 0).sum(axis=0).argmin())
    affected = changed[cells, best]
    if affected[cuts[best] :].mean() < _LEAST_SHARE:
        return 0
    rewards, cells, after = data.rewards[affected], cells[affected], later[affected, best]
    kept = thinned(rewards, after, cells, data.episodes[affected], random)
    again = ks.compare(rewards[kept], cells[kept], after[kept, None])
    return int(cuts[best]) if ks.combined(again.log_p, again.size > 0)[0] < _LOG_LEVEL else 0
