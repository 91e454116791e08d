"""Finds a short list of rules whose choices have little regret.

A policy need not recognise every best action, only one in each situation. That is why a few
rules are enough where a classifier of best actions would need many leaves.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.fitted.labels import Labels
from relrl_logic.agents.fitted.rule_search import Effort, Found, Goal, RuleSearch, cost_of
from relrl_logic.agents.policy import Rule
from relrl_logic.arrays import Bools, Floats
from relrl_logic.logic.query import Path

MOST_RULES = 30

_STANDARD_ERRORS = 2.0


class _Cover(NamedTuple):
    """For each situation: whether a rule applies, and its mean regret there, with its variance."""

    applies: Bools
    regret: Floats
    variance: Floats


class Distiller:
    def __init__(self, labels: Labels, effort: Effort) -> None:
        self._labels, self._effort = labels, effort
        # One ordinary situation pays for a short rule; in a large sample it takes a few.
        self._price = max(0.1 * float(np.median(labels.chance)), 3e-4 * labels.chance.sum())
        self._covers: dict[Path, _Cover] = {}

    def run(self, previous: Sequence[Path], cautions: Sequence[float]) -> list[Rule]:
        """Mends the `previous` list, builds a new one for each caution, and keeps the best."""
        best = self._polished(self._extended(self._pruned(list(previous)), cautions[0]))
        for caution in cautions if previous else cautions[1:]:
            rival = self._polished(self._extended([], caution))
            simple, other = sorted((best, rival), key=self._cost)
            best = other if self._worth_it(simple, other) else simple
        return list(self._with_support(best))

    def _cover(self, path: Path) -> _Cover:
        if path not in self._covers:
            choices = self._labels.choices[path.head]
            members = choices.covered(path)
            situation, size = choices.situation[members], len(self._labels.chance)
            count = np.bincount(situation, minlength=size)
            regret, variance = (
                np.bincount(situation, column[members], size) / np.maximum(count, 1)
                for column in (choices.regret, choices.variance)
            )
            self._covers[path] = _Cover(count > 0, regret, variance)
        return self._covers[path]

    def _outcome(self, rules: Sequence[Path]) -> _Cover:
        """Each situation under the first rule that applies in it."""
        regret, variance = self._labels.chance, self._labels.chance_variance
        applies = np.zeros(len(regret), np.bool_)
        for cover in map(self._cover, reversed(rules)):
            regret = np.where(cover.applies, cover.regret, regret)
            variance = np.where(cover.applies, cover.variance, variance)
            applies |= cover.applies
        return _Cover(applies, regret, variance)

    def _cost(self, rules: Sequence[Path]) -> float:
        return round(sum(map(cost_of, rules)), 6)

    def _loss(self, rules: Sequence[Path]) -> float:
        return float(self._outcome(rules).regret.sum()) + self._price * self._cost(rules)

    def _worth_it(self, simple: Sequence[Path], other: Sequence[Path]) -> bool:
        """Whether the costlier list saves more regret than its price, and than noise explains."""
        without, within = self._outcome(simple), self._outcome(other)
        saved = without.regret - within.regret
        noise = np.sqrt(np.minimum(without.variance + within.variance, saved**2).sum())
        extra = self._cost(other) - self._cost(simple)
        hurdle = max(self._price * (extra + 1e-3), _STANDARD_ERRORS * noise * min(extra, 1))
        return bool(saved.sum() > hurdle)

    def _search(
        self, before: Sequence[Path], after: Sequence[Path], caution: float, to_beat: float = 0.0
    ) -> Path | None:
        baseline = np.where(self._outcome(before).applies, np.nan, self._outcome(after).regret)
        goal = Goal(baseline, caution, self._price)
        best: Found | None = None
        for choices in self._labels.choices.values():
            best = (
                RuleSearch(choices, goal, self._effort).run(best.score if best else to_beat) or best
            )
        return best.path if best else None

    def _extended(self, rules: list[Path], caution: float) -> list[Path]:
        """Adds rules at the end, the safest first, since later rules cannot undo their errors."""
        while len(rules) < MOST_RULES:
            rule = self._search(rules, [], caution)
            if rule is not None:
                rules = [*rules, rule]
            elif caution > 1:
                caution = max(caution / 4, 1)
            else:
                break
        return rules

    def _polished(self, rules: list[Path]) -> list[Path]:
        """Replaces each rule by the best in its place, and adds exceptions, while that helps."""
        rules = self._pruned(rules)
        for _ in range(3):
            start = rules
            for position in reversed(range(len(rules))):
                before, after = rules[:position], rules[position + 1 :]
                merit = self._loss(before + after) - self._loss(rules)
                if better := self._search(before, after, 1, max(merit, 0)):
                    rules = [*before, better, *after]
            if len(rules) < MOST_RULES and (exception := self._search([], rules, 1)):
                rules = [exception, *rules]
            rules = self._pruned(self._reordered(rules))
            if self._loss(rules) >= self._loss(start) - 1e-3 * self._price:
                return start
        return rules

    def _reordered(self, rules: list[Path]) -> list[Path]:
        for rule in list(rules):
            others = [other for other in rules if other is not rule]
            for position in range(len(others) + 1):
                moved = [*others[:position], rule, *others[position:]]
                if self._loss(moved) < self._loss(rules) - 1e-3 * self._price:
                    rules = moved
        return rules

    def _simplifications(self, rules: list[Path]) -> Iterator[list[Path]]:
        for position, rule in enumerate(rules):
            before, after = rules[:position], rules[position + 1 :]
            yield before + after
            for test in range(len(rule.tests)):
                if (shorter := rule.without(test)) is not None:
                    yield [*before, shorter, *after]
                    # A wider rule may be harmless further down.
                    for later in range(1, len(after) + 1):
                        yield [*before, *after[:later], shorter, *after[later:]]

    def _pruned(self, rules: list[Path]) -> list[Path]:
        while options := [s for s in self._simplifications(rules) if not self._worth_it(s, rules)]:
            rules = min(options, key=lambda option: round(self._loss(option) / self._price, 3))
        return rules

    def _with_support(self, rules: list[Path]) -> Iterator[Rule]:
        for position, rule in enumerate(rules):
            chooses = self._cover(rule).applies & ~self._outcome(rules[:position]).applies
            yield Rule(rule, int(chooses.sum()))
