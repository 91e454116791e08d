"""Prioritised sweeping, timed against the value iteration that UTreeAgent uses."""

import heapq
import time

import numpy as np

from relrl_logic.agents.utree.values import estimate, iterate, utilities

TOLERANCE = 1e-6


def prioritised(model, gamma, q):
    """Backs up the predecessors of whichever action set's utility has changed most."""
    best = utilities(model, q)
    q = (model.rewards + gamma * (model.transitions @ best)).tolist()
    best, untried = best.tolist(), [min(q)]
    action_sets = [
        cells.tolist() for cells in np.split(model.action_set_cells, model.action_set_starts[1:])
    ]
    into = model.transitions.tocsc()
    sources = [
        list(zip(into.indices[a:b].tolist(), into.data[a:b].tolist(), strict=True))
        for a, b in zip(into.indptr, into.indptr[1:], strict=False)
    ]
    holding = [[] for _ in range(len(q) + 1)]
    for action_set, cells in enumerate(action_sets):
        for cell in cells:
            holding[cell].append(action_set)
    q += untried

    def change(action_set):
        return max([q[cell] for cell in action_sets[action_set]]) - best[action_set]

    queue = [(-abs(change(action_set)), action_set) for action_set in range(len(action_sets))]
    heapq.heapify(queue)
    while queue:
        action_set = heapq.heappop(queue)[1]
        if abs(by := change(action_set)) > TOLERANCE:
            best[action_set] += by
            for cell, chance in sources[action_set]:
                q[cell] += gamma * chance * by
            for other in {other for cell, _ in sources[action_set] for other in holding[cell]}:
                heapq.heappush(queue, (-abs(change(other)), other))
    return np.array(q[:-1])


def sweeping(agent, run):
    """Sweeping starts from the values before the last 2% of instances; iteration from nothing."""
    data, leaves = agent.learner.store.arrays(), agent.learner.leaf_of_row()
    count = len(data.chosen) * 49 // 50
    fields = ("chosen", "rewards", "following", "episodes")
    old = estimate(data._replace(**{f: getattr(data, f)[:count] for f in fields}), leaves)
    cells = zip(old.leaves, old.columns, strict=True)
    known = dict(zip(cells, iterate(old, agent.gamma, TOLERANCE), strict=True))
    model = estimate(data, leaves)
    cells = zip(model.leaves, model.columns, strict=True)
    warm = np.array([known.get(cell, min(known.values())) for cell in cells])
    began = time.process_time()
    iterated = iterate(model, agent.gamma, TOLERANCE)
    between = time.process_time()
    swept = prioritised(model, agent.gamma, warm)
    return {
        "iteration_ms": 1000 * (between - began),
        "sweeping_ms": 1000 * (time.process_time() - between),
        "sweeping_error": float(np.abs(swept - iterated).max()),
    }
