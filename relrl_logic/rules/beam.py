"""Beam search for one rule: a conjunction that picks actions of low regret in many states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints, run_starts
from relrl_logic.logic.quantities import (
    GREATEST,
    LEAST,
    PREFERENCE_COST,
    extreme,
    preferring,
    quantities_in,
)
from relrl_logic.logic.query import Path, Test
from relrl_logic.rules.examples import Actions
from relrl_logic.settings import Settings

RULE_COST = 1.0
"""What a rule costs besides its tests."""

_NEGATION_COST = 0.05
_CHUNK = 2**21
_WORK_PER_RULE = 60_000
_WORK_IN_PROLOG = 20


@dataclass
class Budget:
    work: float
    """What is left to spend, in test outcomes examined."""
    scopes: set[tuple[Test, ...]] = field(default_factory=set)
    """The sets of new variables met so far. Prolog has to work out the tests on each."""


class Target(NamedTuple):
    baseline: Floats
    """Each state's regret without the new rule; NaN where an earlier rule decides."""
    error_weight: float
    """How many times a rule's own regret counts."""
    penalty: float
    """The regret that one unit of cost must save."""
    seed: int | None = None
    """A state whose best action the rule must cover."""


class Found(NamedTuple):
    score: float
    path: Path


def cost_of(path: Path) -> float:
    return RULE_COST + sum(test.cost for test in path.tests)


def repeats_in(rules: Sequence[Path]) -> int:
    """How many tests are of a kind that another test has already used."""
    modes = [test.modes for rule in rules for test in rule.tests if test.modes]
    return len(modes) - len(set(modes))


def _varies(quantity: Test, path: Path) -> bool:
    """Whether it depends on the action, and so may differ within a state."""
    arguments = range(len(path.head.types))
    return not quantity.variables.isdisjoint(arguments) or any(
        not test.variables.isdisjoint(arguments) for test in path.context(quantity.variables)
    )


class _Partial(NamedTuple):
    path: Path
    members: Ints

    @property
    def signature(self) -> tuple[bytes, tuple[Test, ...]]:
        return self.members.tobytes(), tuple(test for test in self.path.tests if test.binds)


class _Children(NamedTuple):
    """A rule's extensions by each test, and then by each test's negation."""

    parent: _Partial
    tests: list[Test]
    covers: Bools
    binds: Bools
    gain: Floats
    potential: Floats
    """The most that narrowing the rule could gain."""
    regret: Floats
    penalty: Floats

    def path(self, index: int) -> Path:
        path, test = self.parent.path, self.tests[index % len(self.tests)]
        return path.then(test if index < len(self.tests) else test.negated(len(path.types)))

    def child(self, index: int) -> _Partial:
        return _Partial(self.path(index), self.parent.members[self.covers[:, index]])


class BeamSearch:
    def __init__(
        self, actions: Actions, target: Target, settings: Settings, budget: Budget
    ) -> None:
        self._actions, self._target, self._settings, self._budget = (
            actions,
            target,
            settings,
            budget,
        )
        # The best action of this predicate may still have regret, and be worth choosing.
        lowest = np.full(len(target.baseline), np.inf)
        np.minimum.at(lowest, actions.state, actions.regret)
        self._prize = np.nan_to_num(np.maximum(target.baseline - target.error_weight * lowest, 0))
        self._good = actions.regret <= (lowest + 0.1 * self._prize)[actions.state]
        self._seen: set[tuple[bytes, tuple[Test, ...]]] = set()
        self.bound = float(self._prize.sum()) - target.penalty * RULE_COST
        """No rule scores more."""
        self._seed = None
        if target.seed is not None:
            own = np.flatnonzero(actions.state == target.seed)
            if self._prize[target.seed] > 0:
                self._seed = own[actions.regret[own].argmin()]
            else:
                self.bound = -np.inf

    def run(self, to_beat: float, margin: float) -> list[Found]:
        """The best few rules whose gain less their penalty is within `margin` of the best."""
        found: list[Found] = []
        best, best_length, finalists = to_beat, 0, self._settings.finalists
        if self.bound <= to_beat - margin:
            return found
        beam = [each for each in self._starts() if self._seed is None or self._seed in each.members]
        for start in beam:
            gain = self._scores(start.members, np.ones((len(start.members), 1), np.bool_))[0]
            net = self._rounded(gain - self._target.penalty * cost_of(start.path))
            found.append(Found(float(net[0]), start.path))
            best = max(best, net[0])
            self._seen.add(start.signature)
        for length in range(1, self._settings.max_rule_length + 1):
            families = list(map(self._children, beam))
            # Preferences are dear to seek, and the beam has its most promising rules first.
            for family in families[: self._settings.preferring_rules]:
                for each in self._preferring(family.parent, family.tests, best - margin):
                    found.append(each)
                    if each.score > best:
                        best, best_length = each.score, length
            families = [family for family in families if family.tests]
            for family in families:
                net = self._rounded(family.gain - family.penalty)
                if net.max() > best:
                    best, best_length = net.max(), length
                close = np.flatnonzero(net > best - margin)
                for index in close[np.argsort(-net[close], kind="stable")[:finalists]].tolist():
                    found.append(Found(float(net[index]), family.path(index)))
            if not families or length >= max(best_length, 2) + self._settings.patience:
                break
            beam = self._next_beam(families, best)
        found = [each for each in found if each.score > best - margin]
        return sorted(found, key=lambda each: -each.score)[:finalists]

    def _rounded(self, scores: Floats) -> Floats:
        """Ties must not be decided by rounding noise."""
        unit = self._target.penalty * 2e-3
        return np.round(scores / unit) * unit

    def _starts(self) -> Iterator[_Partial]:
        table, rows = self._actions.table, self._actions.rows
        members = np.flatnonzero(~np.isnan(self._target.baseline[self._actions.state]))
        top = Path(table.head)
        root = table.language.root(table.head)
        rooted = members[table.holds(top, root, rows[members])] if root else members[:0]
        if root and len(rooted):
            yield _Partial(top.then(root), rooted)
        # A root that always holds loses nothing, and is dropped later if it is not used.
        if len(rooted) < len(members):
            yield _Partial(top, members)

    def _children(self, parent: _Partial) -> _Children:
        path, members = parent
        table, rows = self._actions.table, self._actions.rows[members]
        candidates, some, every = table.candidates(path, rows, own_thresholds=False)
        self._budget.work -= _WORK_PER_RULE + some.size * (
            1 + sum(bool(t.binds) for t in path.tests)
        )
        scope = tuple(test for test in path.tests if test.binds and test.modes)
        if scope and scope not in self._budget.scopes:
            self._budget.scopes.add(scope)
            self._budget.work -= _WORK_IN_PROLOG * some.size
        # A test that every example passes is of use only for what it binds.
        binds = np.array([bool(test.binds) for test in candidates], np.bool_)
        useful = np.flatnonzero(some.any(axis=0) & (binds | ~every.all(axis=0)))
        tests = [candidates[column] for column in useful.tolist()]
        covers = np.hstack([some[:, useful], ~every[:, useful]])
        costs = np.array([test.cost for test in tests]) + cost_of(path)
        penalty = self._target.penalty * np.concatenate([costs, costs + _NEGATION_COST])
        binding = np.concatenate([binds[useful], np.zeros(len(tests), np.bool_)])
        scores = self._scores(members, covers)
        return _Children(parent, tests, covers, binding, *scores, penalty)

    def _preferring(self, rule: _Partial, tests: list[Test], least: float) -> Iterator[Found]:
        """The rule with its best preference, and then with the best to break the ties that stay."""
        path, members = rule
        table, state, price = self._actions.table, self._actions.state, self._target.penalty
        quantities, values, score, potential = list[Test](), None, -np.inf, np.inf
        for _ in range(self._settings.max_preferences if table.may_prefer else 0):
            own = state[members]
            firsts, charge = run_starts(own), price * (cost_of(path) + PREFERENCE_COST)
            potential = min(potential, self._prize[own[firsts]].sum())
            if len(firsts) == len(own) or potential - charge <= least:
                return
            if values is None:
                if not (quantities := [q for q in quantities_in(tests, path) if _varies(q, path)]):
                    return
                values = table.ranges(path, quantities, self._actions.rows[members])
                values = values.reshape(len(members), -1)
            covers = extreme(values, own)
            gains, potentials, _ = self._scores(members, covers)
            nets = self._rounded(gains - charge)
            if nets[best := int(nets.argmax())] <= score:
                return
            path = preferring(path, quantities[best // 2], (GREATEST, LEAST)[best % 2])
            score, potential = float(nets[best]), potentials[best]
            yield Found(score, path)
            members, values = members[covers[:, best]], values[covers[:, best]]
            if not len(members):
                return

    def _scores(self, members: Ints, covers: Bools) -> tuple[Floats, Floats, Floats]:
        """The gain, potential and regret of each column."""
        state = self._actions.state[members]
        firsts = run_starts(state)
        own, size = state[firsts], len(members)
        regrets, goods = self._actions.regret[members], self._good[members]
        baseline, prize = self._target.baseline[own], self._prize[own]
        result = np.zeros((3, covers.shape[1]))
        if len(own) < size:
            from scipy import sparse

            summing = sparse.csr_array(
                (
                    np.concatenate([np.ones(size), regrets, goods]),
                    np.arange(3 * size) % size,
                    np.concatenate([firsts, firsts + size, firsts + 2 * size, [3 * size]]),
                ),
                shape=(3 * len(own), size),
            )
        step = max(1, _CHUNK // size)
        for start in range(0, covers.shape[1], step):
            part = covers[:, start : start + step].astype(np.float64, order="C")
            if len(own) == size:
                totals = np.array([baseline, prize * goods, regrets]) @ part
            else:
                count, regret, good = (summing @ part).reshape(3, len(own), -1)
                covered = baseline @ np.minimum(count, 1)
                regret /= np.maximum(count, 1, out=count)
                totals = np.array([covered, prize @ np.minimum(good, 1, out=good), regret.sum(0)])
            result[:, start : start + step] = totals
        return result[0] - self._target.error_weight * result[2], result[1], result[2]

    def _next_beam(self, families: list[_Children], to_beat: float) -> list[_Partial]:
        owner = np.repeat(np.arange(len(families)), [len(family.penalty) for family in families])
        index = np.concatenate([np.arange(len(family.penalty)) for family in families])
        bound = np.concatenate([family.potential - family.penalty for family in families])
        regret = np.concatenate([family.regret for family in families])
        binds = np.concatenate([family.binds for family in families])
        alive = bound - self._target.penalty > to_beat
        merit = self._rounded(bound - regret)
        if self._seed is not None:
            alive &= np.concatenate([f.covers[f.parent.members == self._seed][0] for f in families])
            merit = self._rounded(np.concatenate([f.gain - f.penalty for f in families]))
        width = self._settings.beam_width if self._budget.work > 0 else 1
        # A test that brings in a variable pays off only at the next, so such tests get a lane.
        apart = binds & self._settings.binding_lane
        beam, lane = [], 2 * width if self._budget.work > 0 else 1
        for allowed, room in ((alive & ~apart, 3 * width), (alive & apart, lane)):
            candidates = np.flatnonzero(allowed)
            for pick in candidates[np.argsort(-merit[candidates], kind="stable")[: 20 * room]]:
                child = families[owner[pick]].child(int(index[pick]))
                if child.signature not in self._seen and len(child.members):
                    self._seen.add(child.signature)
                    beam.append(child)
                    room -= 1
                    if not room:
                        break
        return beam
