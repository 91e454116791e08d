"""The plainest wording of a finished rule."""

import numpy as np

from relrl_logic.arrays import Ints
from relrl_logic.logic.query import Path
from relrl_logic.values.labels import Choices

_NEGLIGIBLE = 2e-4


def plainest(choices: Choices, rule: Path) -> Path:
    """Swaps tests for cheaper ones, while the rule applies in the same situations as well.

    "To anywhere lower than B" and "to the floor" may be equally good, and the second is clearer.
    """
    own = choices.covered(rule)
    for position, test in enumerate(rule.tests):
        rest = None if test.binds else rule.without(position)
        if rest is None:
            continue
        members = choices.covered(rest)
        tests, some, _ = choices.table.candidates(rest, choices.rows[members], own_thresholds=False)
        for column in sorted(range(len(tests)), key=lambda column: tests[column].cost):
            if tests[column].cost >= test.cost - 1e-9:
                break
            if _as_good(choices, members[some[:, column]], own):
                return plainest(choices, rest.then(tests[column]))
    return rule


def _as_good(choices: Choices, new: Ints, old: Ints) -> bool:
    """It picks only actions that the old rule did, in all its situations, and no worse."""
    return (
        bool(np.isin(new, old).all())
        and np.array_equal(np.unique(choices.situation[new]), np.unique(choices.situation[old]))
        and _regret(choices, new) <= _regret(choices, old) + _NEGLIGIBLE * choices.regret.sum()
    )


def _regret(choices: Choices, members: Ints) -> float:
    situation = choices.situation[members]
    return float((choices.regret[members] / np.bincount(situation)[situation]).sum())
