"""Whether a distinction is utile."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree import ks
from relrl_logic.agents.utree.autocorrelation import thinned
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.settings import Settings
from relrl_logic.agents.utree.values import Values
from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.query import Path, Test
from relrl_logic.trees.tree import Node

_LEAST_EFFECT = 0.1  # of the standard deviation of a node's targets
_LEAST_DELAY = 0.3  # of the loss from wasting one step


class Place(NamedTuple):
    """A node's position, and the instances that reach it, in order of time."""

    path: Path
    members: Ints

    def side(self, test: Test, holds: Bools, yes: bool) -> "Place":
        if yes:
            return Place(self.path.then(test), self.members[holds])
        return Place(self.path, self.members[~holds])


class Fringe(NamedTuple):
    """A distinction tree, and the split at its bottom that speaks for it."""

    tree: Node
    members: Ints
    holds: Bools
    merit: float
    tried: float
    """How many fringes it was the pick of."""


class Scores(NamedTuple):
    log_p: Floats
    merit: Floats
    """Ranks the distinctions that are significant."""


class SplitTest:
    """Tests each action apart, corrects for the number tried, and thins correlated instances."""

    def __init__(
        self, settings: Settings, outcomes: Outcomes, values: Values, random: np.random.Generator
    ) -> None:
        self.settings, self.outcomes, self.random = settings, outcomes, random
        self.targets, self.rows = values.targets, outcomes.data.rows
        self.strata = outcomes.data.columns
        self._floors, self._delays = values.floors, values.delays
        self._resolution = values.resolution

    def holds(self, place: Place, test: Test) -> Bools:
        return self.outcomes.holds(place.path, test, self.rows[place.members])

    def handicap(self, test: Test) -> float:
        """Among tests of about equal merit, the simple and recent one carries over best."""
        recalls = any(map(self.outcomes.recall.is_recall, test.literals))
        # Alone, such a test says that something happened, and burdens all below with its variables.
        only_binds = recalls and bool(test.binds) and len(test.modes) == 1
        lagged = test.steps_back != {0}
        return 1 + 0.1 * (test.cost - 1 + lagged + only_binds) + 0.05 * recalls

    def sample(self, members: Ints) -> Ints:
        """The paper's temporal sampling, applied to the tests alone: history must stay whole."""
        every = self.settings.thinning
        return members[(members + 1) % every != 0] if isinstance(every, int) and every else members

    def clipped(self, members: Ints) -> Floats:
        """The targets, raised to the Q of any better action: how much worse does not matter."""
        return np.maximum(self.targets[members], self._floor(members))

    def relevant(self, members: Ints) -> Bools:
        """Marks the instances of actions that may be the best somewhere."""
        strata, above = self.strata[members], self.targets[members] > self._floor(members)
        found: Bools = (np.bincount(strata, above) > 0)[strata]
        return found

    def _floor(self, members: Ints) -> Floats:
        strata = self.strata[members]
        lowest = np.full(strata.max(initial=0) + 1, np.inf)
        np.minimum.at(lowest, strata, self._floors[members])
        return lowest[strata]

    def least_gap(self, members: Ints) -> float:
        spread, delay = float(self.targets[members].std()), float(self._delays[members].mean())
        return max(_LEAST_EFFECT * spread, _LEAST_DELAY * delay, self._resolution)

    def error(self, place: Place, node: Node) -> float:
        """The squared error of a subtree's Q values, over the actions that matter."""
        members = place.members[self.relevant(place.members)]
        leaves = self.outcomes.route(node, place.path, self.rows[members])
        keys = leaves * (self.strata.max() + 1) + self.strata[members]
        _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
        targets = self.clipped(members)
        errors = targets - (np.bincount(cells, targets) / counts)[cells]
        return float(errors @ errors) + self._resolution**2

    def has_variety(self, members: Ints) -> bool:
        """Whether the targets of some action differ by enough for a split to matter."""
        strata, targets = self.strata[members], self.clipped(members)
        one_of = np.zeros(strata.max() + 1)
        one_of[strata] = targets
        return bool(np.abs(targets - one_of[strata]).max() > self.least_gap(members) / 2)

    def scores(self, members: Ints, outcomes: Bools) -> Scores:
        found = ks.compare(self.clipped(members), self.strata[members], outcomes)
        # A rank test sees any difference, however small. Only one in the mean can change a Q.
        either = np.minimum(np.minimum(found.log_p, found.tail_log_p) + math.log(2), 0)
        log_p = np.where(np.abs(found.gap) > self.least_gap(members), either, 0)
        merit = (found.size * found.gap**2 * -np.expm1(log_p)).sum(axis=0)
        return Scores(ks.combined(log_p, found.size > 0), merit)

    def threshold(self, tried: float) -> float:
        return math.log(self.settings.significance) - math.log(max(tried, 1))

    def pick(self, place: Place, fringes: Sequence[Fringe]) -> Node | None:
        """The best of the fringes, which come best first, that stands up to a closer look."""
        for fringe in fringes:
            if self._log_p(fringe.members, fringe.holds) <= self.threshold(fringe.tried):
                return fringe.tree
        return None

    def upholds(self, place: Place, test: Test, holds: Bools) -> bool:
        """A test in the tree needs no correction, so one on the brink does not come and go."""
        relevant = self.relevant(place.members)
        if not relevant.any():
            return False
        return self._log_p(place.members[relevant], holds[relevant]) <= self.threshold(1)

    def _log_p(self, members: Ints, holds: Bools) -> float:
        if self.settings.thinning == "auto":
            episodes = self.outcomes.data.episodes[members]
            kept = thinned(
                self.targets[members], holds, self.strata[members], episodes, self.random
            )
            members, holds = members[kept], holds[kept]
        return float(self.scores(members, holds[:, None]).log_p[0])
