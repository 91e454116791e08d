"""The plainest wording of a finished rule."""

import numpy as np

from relrl_logic.arrays import Ints
from relrl_logic.logic.query import Path
from relrl_logic.rules.examples import Actions

_NEGLIGIBLE = 2e-4


def plainest(actions: Actions, rule: Path) -> Path:
    """Swaps tests for cheaper ones, while the rule applies in the same states as well.

    "To anywhere lower than B" and "to the floor" may be equally good, and the second is clearer.
    """
    own = actions.covered(rule)
    for position, test in enumerate(rule.tests):
        rest = None if test.binds else rule.without(position)
        if rest is None:
            continue
        members = actions.covered(rest)
        tests, some, _ = actions.table.candidates(rest, actions.rows[members], own_thresholds=False)
        for column in sorted(range(len(tests)), key=lambda column: tests[column].cost):
            if tests[column].cost >= test.cost - 1e-9:
                break
            if _as_good(actions, members[some[:, column]], own):
                return plainest(actions, rest.then(tests[column]))
    return rule


def _as_good(actions: Actions, new: Ints, old: Ints) -> bool:
    """It picks only actions that the old rule did, in all its states, and no worse."""
    return (
        bool(np.isin(new, old).all())
        and np.array_equal(np.unique(actions.state[new]), np.unique(actions.state[old]))
        and _regret(actions, new) <= _regret(actions, old) + _NEGLIGIBLE * actions.regret.sum()
    )


def _regret(actions: Actions, members: Ints) -> float:
    state = actions.state[members]
    return float((actions.regret[members] / np.bincount(state)[state]).sum())
