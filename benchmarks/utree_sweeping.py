"""Prioritised sweeping, timed against the value iteration that UTreeAgent uses."""

import heapq
import time

import numpy as np

from relrl_logic.agents.utree.values import estimate, iterate, utilities

TOLERANCE = 1e-6


def prioritised(model, gamma, q):
    """Backs up the predecessors of whichever menu's utility has changed most."""
    best = utilities(model, q)
    q = (model.rewards + gamma * (model.transitions @ best)).tolist()
    best, untried = best.tolist(), [min(q)]
    menus = [cells.tolist() for cells in np.split(model.menu_cells, model.menu_starts[1:])]
    into = model.transitions.tocsc()
    sources = [
        list(zip(into.indices[a:b].tolist(), into.data[a:b].tolist(), strict=True))
        for a, b in zip(into.indptr, into.indptr[1:], strict=False)
    ]
    holding = [[] for _ in range(len(q) + 1)]
    for menu, cells in enumerate(menus):
        for cell in cells:
            holding[cell].append(menu)
    q += untried

    def change(menu):
        return max([q[cell] for cell in menus[menu]]) - best[menu]

    queue = [(-abs(change(menu)), menu) for menu in range(len(menus))]
    heapq.heapify(queue)
    while queue:
        menu = heapq.heappop(queue)[1]
        if abs(by := change(menu)) > TOLERANCE:
            best[menu] += by
            for cell, chance in sources[menu]:
                q[cell] += gamma * chance * by
            for other in {other for cell, _ in sources[menu] for other in holding[cell]}:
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
