"""Beam search for one rule: a conjunction that picks actions of low regret in many situations."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from relrl_logic.agents.fitted.labels import Choices
from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic.query import Path, Test

RULE_COST = 1.0
"""What a rule costs besides its tests."""

_NEGATION_COST = 0.05
# An unfinished rule is judged by what it could still gain, less these multiples of its regret.
_STRICTNESS = (0.3, 1.0, 4.0)
_CHUNK = 2**21


class Effort(NamedTuple):
    width: int
    """For each level of strictness, the rules kept at each length."""
    length: int


class Goal(NamedTuple):
    baseline: Floats
    """Each situation's regret without the new rule; NaN where an earlier rule decides."""
    caution: float
    """How many times a rule's own regret counts."""
    price: float
    """The regret that one unit of cost must save."""


class Found(NamedTuple):
    score: float
    path: Path


def cost_of(path: Path) -> float:
    return RULE_COST + sum(test.cost for test in path.tests)


class _Partial(NamedTuple):
    path: Path
    members: Ints


class _Children(NamedTuple):
    """A rule's extensions by each test, and then by each test's negation."""

    parent: _Partial
    tests: tuple[Test, ...]
    some: Bools
    every: Bools
    gain: Floats
    potential: Floats
    regret: Floats
    price: Floats

    def child(self, index: int) -> _Partial:
        path, members = self.parent
        if index < len(self.tests):
            return _Partial(path.then(self.tests[index]), members[self.some[:, index]])
        index -= len(self.tests)
        test = self.tests[index].negated(len(path.types))
        return _Partial(path.then(test), members[~self.every[:, index]])


class RuleSearch:
    def __init__(self, choices: Choices, goal: Goal, effort: Effort) -> None:
        self._choices, self._goal, self._effort = choices, goal, effort
        # The best action of this predicate may still have regret, and be worth choosing.
        lowest = np.full(len(goal.baseline), np.inf)
        np.minimum.at(lowest, choices.situation, choices.regret)
        self._prize = np.nan_to_num(np.maximum(goal.baseline - lowest, 0))
        self._good = choices.regret <= (lowest + 0.1 * self._prize)[choices.situation]

    def run(self, to_beat: float = 0.0) -> Found | None:
        """The best rule, if its gain less its price is above `to_beat`."""
        best = Found(to_beat, Path(self._choices.table.head))
        none = best
        if self._prize.sum() - self._goal.price * RULE_COST <= to_beat:
            return None
        beam = list(self._starts())
        for start in beam:
            gain = self._scores(start.members, np.ones((len(start.members), 1), np.bool_))[0][0]
            best = self._better(best, gain - self._goal.price * cost_of(start.path), start.path)
        seen = {self._signature(start) for start in beam}
        for _ in range(self._effort.length):
            families = [self._children(partial) for partial in beam]
            families = [family for family in families if family.tests]
            for family in families:
                net = self._rounded(family.gain - family.price)
                index = int(net.argmax())
                best = self._better(best, net[index], family.child(index).path)
            beam = self._next_beam(families, best.score, seen)
        return None if best is none else best

    def _rounded(self, scores: Floats) -> Floats:
        """Ties must not be decided by rounding noise."""
        unit = self._goal.price * 1e-3
        return np.round(scores / unit) * unit

    def _better(self, best: Found, score: float, path: Path) -> Found:
        return Found(float(score), path) if score > best.score + self._goal.price * 2e-3 else best

    def _starts(self) -> Iterator[_Partial]:
        table, rows = self._choices.table, self._choices.rows
        members = np.flatnonzero(~np.isnan(self._goal.baseline[self._choices.situation]))
        top = Path(table.head)
        root = table.language.root(table.head)
        rooted = members[table.holds(top, root, rows[members])] if root else members[:0]
        if root and len(rooted):
            yield _Partial(top.then(root), rooted)
        # A root that always holds loses nothing, and is dropped later if it is not used.
        if len(rooted) < len(members):
            yield _Partial(top, members)

    def _children(self, parent: _Partial) -> _Children:
        members = parent.members
        tests, some, every = self._choices.table.candidates(
            parent.path, self._choices.rows[members]
        )
        # A test that every example passes is of use only for what it binds.
        passed = some.any(axis=0)
        useful = passed & (~every.all(axis=0) | np.array([bool(t.binds) for t in tests], np.bool_))
        columns = np.flatnonzero(useful)
        tests = tuple(tests[column] for column in columns.tolist())
        some, every = some[:, columns], every[:, columns]
        costs = np.array([test.cost for test in tests]) + cost_of(parent.path)
        price = self._goal.price * np.concatenate([costs, costs + _NEGATION_COST])
        scores = self._scores(members, np.hstack([some, ~every]))
        return _Children(parent, tests, some, every, *scores, price)

    def _scores(self, members: Ints, covers: Bools) -> tuple[Floats, Floats, Floats]:
        """For each column: its gain, the most that narrowing it could gain, and its regret."""
        situation = self._choices.situation[members]
        firsts = np.flatnonzero(np.diff(situation, prepend=-1))
        own, size = situation[firsts], len(members)
        summing = sparse.csr_array(
            (
                np.concatenate([np.ones(size), self._choices.regret[members], self._good[members]]),
                np.tile(np.arange(size), 3),
                np.concatenate([firsts, firsts + size, firsts + 2 * size, [3 * size]]),
            ),
            shape=(3 * len(own), size),
        )
        result = np.zeros((3, covers.shape[1]))
        step = max(1, _CHUNK // size)
        for start in range(0, covers.shape[1], step):
            part = np.ascontiguousarray(covers[:, start : start + step], np.float64)
            count, regret, good = (summing @ part).reshape(3, len(own), -1)
            total = (regret / np.maximum(count, 1)).sum(axis=0)
            gain = self._goal.baseline[own] @ np.minimum(count, 1) - self._goal.caution * total
            result[:, start : start + step] = gain, self._prize[own] @ np.minimum(good, 1), total
        return result[0], result[1], result[2]

    def _signature(self, partial: _Partial) -> tuple[bytes, tuple[Test, ...]]:
        return partial.members.tobytes(), tuple(test for test in partial.path.tests if test.binds)

    def _next_beam(
        self, families: list[_Children], to_beat: float, seen: set[tuple[bytes, tuple[Test, ...]]]
    ) -> list[_Partial]:
        if not families:
            return []
        owner = np.repeat(np.arange(len(families)), [len(family.price) for family in families])
        index = np.concatenate([np.arange(len(family.price)) for family in families])
        hope = np.concatenate([family.potential - family.price for family in families])
        regret = np.concatenate([family.regret for family in families])
        binds = np.concatenate(
            [[bool(t.binds) for t in f.tests] + [False] * len(f.tests) for f in families]
        )
        alive = hope - self._goal.price > to_beat
        # New variables pay off only at the next test, so they get a share of their own.
        lanes = [(s, alive & ~binds) for s in _STRICTNESS] + [(_STRICTNESS[0], alive & binds)]
        beam = []
        for strictness, allowed in lanes:
            candidates = np.flatnonzero(allowed)
            promise = self._rounded(hope - strictness * regret)[candidates]
            room = self._effort.width
            for pick in candidates[np.argsort(-promise, kind="stable")[: 20 * room]].tolist():
                child = families[owner[pick]].child(int(index[pick]))
                signature = self._signature(child)
                if signature not in seen and len(child.members):
                    seen.add(signature)
                    beam.append(child)
                    room -= 1
                    if not room:
                        break
        return beam
