"""Final rewards that depend on the clock, as a bonus for finishing early does.

No state shows the clock. Averaged, such a reward would favour whichever ending was first reached
late in training, when episodes were short, and a detour to that ending would then look best.
"""

import numpy as np

from relrl_logic.data.graph import END, Edges, StateGraph

_FEWEST_SPARE = 5
"""Endings beyond the two that any line passes through."""
_TOLERANCE = 1e-4
"""Of the range of the final rewards."""


def untimed_edges(graph: StateGraph) -> Edges:
    """If each final reward is linear in the episode's length, it is taken at length 0.

    Every step then earns as much of the slope as all endings share.
    """
    edges = graph.edges()
    if not edges.squares[edges.target == END].any():
        return edges
    pair, length, reward = np.array(graph.endings).T
    pairs, first, own, count = np.unique(pair, True, True, True)
    lag, gap = length - length[first][own], reward - reward[first][own]
    spread = np.bincount(own, lag**2)
    slope, sloped = np.bincount(own, lag * gap) / np.maximum(spread, 1), spread > 0
    tolerance = _TOLERANCE * np.ptp(reward)
    if (count[sloped] - 2).sum() < _FEWEST_SPARE or abs(gap - slope[own] * lag).max() > tolerance:
        return edges
    start = reward[first] - slope * length[first]
    # An ending that was seen at one length only may lie on the line of another.
    for lone in np.flatnonzero(~sloped):
        misses = abs(start + slope * length[first[lone]] - reward[first[lone]])[sloped]
        if misses.min() <= tolerance:
            start[lone] = start[sloped][misses.argmin()]
    final = np.flatnonzero(edges.target == END)
    edges.reward[final] = start[np.searchsorted(pairs, edges.pair[final])]
    edges.squares[final] = 0
    edges.reward[:] += np.clip(0, slope[sloped].min(), slope[sloped].max())
    return edges
