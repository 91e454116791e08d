"""The search for a utile distinction tree at a node, shallowest first."""

from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.utree.distinctions import Distinctions, Sample
from relrl_logic.agents.utree.restructuring import branch
from relrl_logic.agents.utree.significance import Fringe, Place, SplitTest
from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.query import Path, Test
from relrl_logic.trees.tree import Node

FEWEST_INSTANCES = 16
"""With fewer, no Kolmogorov-Smirnov test reaches the usual levels."""

_SHORTLIST = 3
_FEWEST_ON_A_SIDE = 5
_MOST_CROSSED = 512
_MOST_CELLS = 2**25


def _varying_columns(tests: Sequence[Test], outcomes: Bools) -> tuple[list[Test], Bools]:
    varying = np.flatnonzero(outcomes.any(axis=0) & ~outcomes.all(axis=0))
    return [tests[column] for column in varying.tolist()], outcomes.take(varying, axis=1)


class FringeSearch:
    def __init__(self, split_test: SplitTest, distinctions: Distinctions) -> None:
        self._split_test, self._distinctions = split_test, distinctions
        self._tables: dict[int, tuple[list[Test], Bools, Ints] | None] = {}

    def best(
        self, place: Place, hints: Sequence[Test], deepest: int, own: Test | None = None
    ) -> Node | None:
        """A utile fringe, or None. `hints` are tried along with the sampled tests.

        The node's `own` test is on the shortlist whatever its merit, and wins a tie.
        """
        place = Place(place.path, place.members[self._split_test.relevant(place.members)])
        if len(place.members) < FEWEST_INSTANCES or not self._split_test.has_variety(place.members):
            return None
        tests, outcomes = self.columns(place, hints)
        fringes = self._carrying_over(place, tests, outcomes)
        if own in tests:
            holds, tree = outcomes[:, tests.index(own)], branch(own, Node(), Node())
            others = [fringe for fringe in fringes if fringe.tree.test != own]
            fringes = [Fringe(tree, place.members, holds, 0, 1), *others]
        found = self._split_test.pick(place, fringes)
        for depth in range(2, deepest + 1):
            if found is None:
                fringes = self._chained(place, depth) + self._crossed(place, tests, outcomes, depth)
                found = self._split_test.pick(
                    place, sorted(fringes, key=lambda fringe: -fringe.merit)
                )
        return found

    def columns(self, place: Place, hints: Sequence[Test] = ()) -> tuple[list[Test], Bools]:
        """The sampled tests and the hints that tell some of the instances from others."""
        rows = self._split_test.rows[place.members]
        sample = self._distinctions.single(place.path, rows)
        extra = [t for t in hints if t not in sample and self._distinctions.allows(place.path, t)]
        if (table := self._table(place, sample)) is None:
            return self._varying(place, *sample.groups, list(dict.fromkeys(extra)))
        tests, outcomes = _varying_columns(table[0], table[1][table[2][rows]])
        more, theirs = self._varying(place, list(dict.fromkeys(extra)))
        return tests + more, np.hstack([outcomes, theirs]) if more else outcomes

    def _table(self, place: Place, sample: Sample) -> tuple[list[Test], Bools, Ints] | None:
        """The sample's outcomes for the whole tree, and each row's position among them.

        It serves the nodes, often most, where no variable but those of the root is in scope, and
        each has one value.
        """
        path, outcomes = place.path, self._split_test.outcomes
        top, rows = (
            Path(path.head, tuple(t for t in path.tests if t.binds)),
            self._distinctions.rows,
        )
        if not sample.shared or top.tests not in ((), (self._distinctions.root(path),)):
            return None
        if id(sample) not in self._tables:
            self._tables[id(sample)] = None
            rows = outcomes.passing(top, np.unique(rows))
            fits = len(rows) * len(sample) * len(self._tables) <= _MOST_CELLS
            if fits and len(outcomes.settled(top, rows)) == len(top.binders):
                parts = [outcomes.matrix(top, group, rows) for group in sample.groups]
                positions = np.zeros(rows.max(initial=0) + 1, np.intp)
                positions[rows] = np.arange(len(rows))
                tests = [test for ordered, _ in parts for test in ordered]
                self._tables[id(sample)] = tests, np.hstack([part for _, part in parts]), positions
        return self._tables[id(sample)]

    def _varying(
        self, place: Place, *groups: Sequence[Test], chains: bool = False
    ) -> tuple[list[Test], Bools]:
        rows = self._split_test.rows[place.members]
        tests: list[Test] = []
        parts = [np.zeros((len(rows), 0), np.bool_)]
        outcomes = self._split_test.outcomes
        matrix = outcomes.chain_matrix if chains else outcomes.matrix
        width = max(1, _MOST_CELLS // len(rows))
        for group in groups:
            for start in range(0, len(group), width):
                some = group[start : start + width]
                found = _varying_columns(*matrix(place.path, some, rows))
                tests += found[0]
                parts.append(found[1])
        return tests, np.hstack(parts)

    def shortlist(
        self, place: Place, tests: Sequence[Test], outcomes: Bools, rivals: float = 1
    ) -> list[Fringe]:
        """The best significant tests, best first. `rivals` such lists are made in all."""
        if not tests:
            return []
        log_p, merit = self._split_test.scores(place.members, outcomes)
        tried = rivals * len(tests)
        significant = np.flatnonzero(log_p <= self._split_test.threshold(tried)).tolist()
        handicap = self._split_test.handicap
        merits = {column: merit[column] / handicap(tests[column]) for column in significant}
        fringes: dict[bytes, Fringe] = {}
        for column in sorted(merits, key=lambda column: -float(f"{merits[column]:.9g}")):
            holds, tree = outcomes[:, column], branch(tests[column], Node(), Node())
            fringe = Fringe(tree, place.members, holds, merits[column], tried)
            fringes.setdefault((holds ^ holds[0]).tobytes(), fringe)
            if len(fringes) == _SHORTLIST:
                break
        return list(fringes.values())

    def _chained(self, place: Place, depth: int) -> list[Fringe]:
        """A test that brings in a variable may say nothing until another asks about it."""
        chains = self._distinctions.chained(place.path, depth)
        return self._carrying_over(place, *self._varying(place, chains, chains=True))

    def _carrying_over(self, place: Place, tests: list[Test], outcomes: Bools) -> list[Fringe]:
        """The shortlist. A test at a fixed lag heads it only if it beats its lag-free forms."""
        fringes = self.shortlist(place, tests, outcomes)
        best = fringes[0].tree.test if fringes else None
        forms = self._distinctions.without_lags(place.path, best) if best else []
        known = set(tests) if forms else ()
        more, theirs = self._varying(place, [test for test in forms if test not in known])
        return (
            self.shortlist(place, tests + more, np.hstack([outcomes, theirs])) if more else fringes
        )

    def _crossed(
        self, place: Place, tests: Sequence[Test], outcomes: Bools, depth: int, rivals: float = 1
    ) -> list[Fringe]:
        """Fringes in which a test matters on one side of others, as in an exclusive or."""
        if depth == 1:
            return self.shortlist(place, tests, outcomes, rivals)
        random = self._split_test.random
        if depth == 2:
            columns = np.sort(random.permutation(len(tests))[:_MOST_CROSSED])
            scores = self._pair_scores(place.members, outcomes[:, columns])
            firsts = [
                (int(columns[index // 2]), index % 2 == 0)
                for index in np.argsort(-scores.round(2), axis=None, kind="stable")[:2].tolist()
                if scores.flat[index] > -self._split_test.threshold(rivals * len(tests) ** 2)
            ]
        else:
            drawn = random.permutation(len(tests))[:_SHORTLIST].tolist()
            firsts = [(column, bool(random.integers(2))) for column in drawn]
        fringes = []
        for column, yes in firsts:
            side = place.side(tests[column], outcomes[:, column], yes)
            if len(side.members) >= FEWEST_INSTANCES:
                among = rivals * 2 * (len(tests) if depth == 2 else _SHORTLIST)
                for fringe in self._crossed(side, *self.columns(side), depth - 1, among):
                    children = (fringe.tree, Node()) if yes else (Node(), fringe.tree)
                    fringes.append(fringe._replace(tree=branch(tests[column], *children)))
        return fringes

    def _pair_scores(self, members: Ints, outcomes: Bools) -> Floats:
        """For the yes and the no side of each test, the largest z squared of a second test.

        Two matrix products screen all pairs, so that only the best need a rank test.
        """
        best = np.zeros((outcomes.shape[1], 2))
        strata, clipped = self._split_test.strata[members], self._split_test.clipped(members)
        least = self._split_test.least_gap(members)
        for stratum in np.flatnonzero(np.bincount(strata) >= FEWEST_INSTANCES):
            targets = clipped[strata == stratum]
            if np.ptp(targets) <= least:
                continue
            z = ((targets - targets.mean()) / targets.std()).astype(np.float32)
            x = outcomes[strata == stratum].astype(np.float32)
            counts, sums, passed, total = x.T @ x, (x.T * z) @ x, x.sum(axis=0), z @ x
            sides = [(counts, sums, passed, total)]
            sides.append((passed - counts, total - sums, len(z) - passed, -total))
            for side, (count, sum_, size, whole) in enumerate(sides):
                share = count / np.maximum(size, 1)[:, None]
                enough = np.minimum(count, size[:, None] - count) >= _FEWEST_ON_A_SIDE
                variance = np.where(enough, count * (1 - share), np.inf)
                squares = (sum_ - share * whole[:, None]) ** 2 / variance
                best[:, side] = np.maximum(best[:, side], squares.max(axis=1, initial=0))
        return best
