"""Finds a short list of rules whose choices have little regret.

A policy need not recognise every best action, only one in each situation. That is why a few
rules are enough where a classifier of best actions would need many leaves.

A list's loss is the logarithm of its regret plus a multiple of its cost. So each test must remove
a share of the regret that is left: easy where the labels can be fitted, and hard where the rest
is noise.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats
from relrl_logic.logic.query import Path, joined
from relrl_logic.policy.decision_list import Rule
from relrl_logic.rules.rule_search import Effort, Found, Goal, RuleSearch, cost_of
from relrl_logic.values.labels import Labels

MOST_RULES = 30

_STANDARD_ERRORS = 2.0
_SHARE = 0.03
_NEGLIGIBLE = 0.03
_MISFIT = 4
_MOST_MISFIT = 0.2
_RISK_COST = 2.0
_TIE = 1e-5


class _Cover(NamedTuple):
    """For each situation: whether a rule applies, and its mean regret there, with its variance."""

    applies: Bools
    regret: Floats
    variance: Floats


class Distiller:
    def __init__(self, labels: Labels, effort: Effort, *, lenient: bool = True) -> None:
        """If `lenient`, it gives up small gains for a shorter list when no list fits exactly."""
        self._labels, self._effort, self._lenient = labels, effort, lenient
        chance = labels.chance
        situations = chance.sum() ** 2 / (chance**2).sum()
        # While a list is short, even a good rule removes only a small share of the regret.
        self._building_share = min(0.25 / math.sqrt(situations), _SHARE / 4)
        # Regret below this is hardly worth a test, even if it is all that is left.
        self._floor = _NEGLIGIBLE * chance.sum()
        self._covers: dict[Path, _Cover] = {}
        self._risks: dict[Path, float] = {}
        self._outcomes: dict[tuple[Path, ...], _Cover] = {}

    def run(self, previous: Sequence[Path], cautions: Sequence[float]) -> list[Rule]:
        """Mends the `previous` list, builds a new one for each caution, and keeps the best."""
        starts = [(self._pruned(list(previous)), 4.0, self._building_share)] if previous else []
        starts += [([], caution, _SHARE) for caution in cautions]
        if not previous:
            starts.insert(0, ([], 8.0, self._building_share))
        first = self._extended(*starts[0])
        if self._lenient:
            # Small gains are then quirks of small problems, which do not carry over.
            unexplained = self._outcome(first).regret.sum()
            self._floor += min(_MISFIT * unexplained, _MOST_MISFIT * self._labels.chance.sum())
        lists = [self._pruned(first)]
        lists += [
            self._pruned(self._extended(*start)) for start in starts[1:] if self._effort.work > 0
        ]
        best, *rivals = map(self._polished, sorted(lists, key=self._loss))
        for rival in rivals:
            simple, other = sorted((best, rival), key=self._cost)
            best = other if self._worth_it(simple, other) else simple
        return list(self._with_support(self._tidied(best)))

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
        key, labels = tuple(rules), self._labels
        if not key:
            return _Cover(
                np.zeros(len(labels.chance), np.bool_), labels.chance, labels.chance_variance
            )
        if key not in self._outcomes:
            first, rest = self._cover(key[0]), self._outcome(key[1:])
            if len(self._outcomes) * len(labels.chance) > 10**6:
                self._outcomes.clear()
            self._outcomes[key] = _Cover(
                first.applies | rest.applies,
                np.where(first.applies, first.regret, rest.regret),
                np.where(first.applies, first.variance, rest.variance),
            )
        return self._outcomes[key]

    def _cost(self, rules: Sequence[Path]) -> float:
        return round(sum(cost_of(rule) + _RISK_COST * self._risk(rule) for rule in rules), 6)

    def _risk(self, rule: Path) -> float:
        """Its regret wherever it applies, against that of chance.

        A rule that is right only because earlier ones hide it is unlikely to carry over.
        """
        if rule not in self._risks:
            cover = self._cover(rule)
            chance = self._labels.chance[cover.applies].sum()
            self._risks[rule] = round(float(cover.regret.sum() / chance), 4) if chance else 0.0
        return self._risks[rule]

    def _regret(self, rules: Sequence[Path]) -> float:
        return float(self._outcome(rules).regret.sum() + self._floor)

    def _loss(self, rules: Sequence[Path], share: float = _SHARE) -> float:
        return round(math.log(self._regret(rules)) + share * self._cost(rules), 8)

    def _worth_it(
        self, simple: Sequence[Path], other: Sequence[Path], share: float = _SHARE
    ) -> bool:
        """Whether the costlier list has a lower loss, and saves more than noise explains."""
        if self._loss(other, share) > self._loss(simple, share) - _TIE:
            return False
        without, within = self._outcome(simple), self._outcome(other)
        saved = without.regret - within.regret
        noise = np.sqrt(np.minimum(without.variance + within.variance, saved**2).sum())
        extra = self._cost(other) - self._cost(simple)
        return bool(saved.sum() > _STANDARD_ERRORS * noise * min(extra, 1))

    def _search(
        self,
        before: Sequence[Path],
        after: Sequence[Path],
        caution: float,
        incumbent: Sequence[Path] = (),
        share: float = _SHARE,
    ) -> Path | None:
        """The best rule to put between two lists, if it beats the rule that is there now."""
        current, without = [*before, *incumbent, *after], [*before, *after]
        price = share * self._regret(current)
        merit = self._regret(without) - self._regret(current) - price * self._cost(incumbent)
        baseline = np.where(self._outcome(before).applies, np.nan, self._outcome(after).regret)
        goal = Goal(baseline, caution, price)
        searches = [RuleSearch(each, goal, self._effort) for each in self._labels.choices.values()]
        best, to_beat = None, max(merit, 0)
        # Where few situations are left, many rules tie, and a wider form of a known one is safest.
        searches.sort(key=lambda search: -round(search.bound / price, 3))
        for search in [None, *searches]:
            found = (
                search.run(to_beat, price * _RISK_COST / 2)
                if search
                else self._wider(without, goal)
            )
            for score, path in found:
                if score > to_beat:
                    score -= price * _RISK_COST * self._risk(path)
                    if score > to_beat + 1e-3 * price:
                        best, to_beat = path, score
        return best

    def _wider(self, rules: Sequence[Path], goal: Goal) -> Iterator[Found]:
        for rule in rules:
            for path in filter(None, map(rule.without, range(len(rule.tests)))):
                cover = self._cover(path)
                gain = np.nansum((goal.baseline - goal.caution * cover.regret)[cover.applies])
                yield Found(float(gain) - goal.price * cost_of(path), path)

    def _extended(self, rules: list[Path], caution: float, share: float) -> list[Path]:
        """Adds rules at the end, the safest first, since later rules cannot undo their errors."""
        while len(rules) < MOST_RULES:
            rule = self._search(rules, [], caution, share=share)
            if rule is not None and self._worth_it(rules, [*rules, rule], share):
                rules = [*rules, rule]
            elif caution > 1:
                caution = max(caution / 4, 1)
            else:
                break
        return rules

    def _polished(self, rules: list[Path]) -> list[Path]:
        """Replaces each rule by the best in its place, and adds exceptions, while that helps."""
        while self._effort.work > 0:
            start = rules
            for position in reversed(range(len(rules))):
                before, after = rules[:position], rules[position + 1 :]
                if self._effort.work > 0 and (
                    new := self._search(before, after, 1, [rules[position]])
                ):
                    rules = min(rules, [*before, new, *after], key=self._loss)
            for position in sorted({0, len(rules) // 2, len(rules)}, reverse=True):
                before, after = rules[:position], rules[position:]
                room = self._effort.work > 0 and len(rules) < MOST_RULES
                if room and (new := self._search(before, after, 1)):
                    rules = [*before, new, *after]
            rules = self._pruned(self._reordered(rules))
            if self._loss(rules) > self._loss(start) - _TIE:
                return start
        return rules

    def _reordered(self, rules: list[Path]) -> list[Path]:
        for rule in list(rules):
            others = [other for other in rules if other is not rule]
            for position in range(len(others) + 1):
                moved = [*others[:position], rule, *others[position:]]
                if self._loss(moved) < self._loss(rules) - _TIE:
                    rules = moved
        return rules

    def _simplifications(self, rules: list[Path]) -> Iterator[list[Path]]:
        for position, rule in enumerate(rules):
            before, after = rules[:position], rules[position + 1 :]
            yield before + after
            for test in range(len(rule.tests)):
                if (shorter := rule.without(test)) is not None:
                    # A wider rule may be harmless further down.
                    for later in sorted({0, min(1, len(after)), len(after)}):
                        yield [*before, *after[:later], shorter, *after[later:]]

    def _pruned(self, rules: list[Path]) -> list[Path]:
        while options := [s for s in self._simplifications(rules) if not self._worth_it(s, rules)]:
            rules = min(options, key=self._loss)
        return rules

    def _tidied(self, rules: list[Path]) -> list[Path]:
        """Drops the tests that only lower a rule's risk: they change no choice for the better."""
        for simpler in self._simplifications(rules):
            if self._regret(simpler) <= self._regret(rules) * (1 + 1e-9):
                return self._tidied(simpler)
        return rules

    def _merged(self, rule: Path) -> Path:
        """`on(X, Y), p(Y), on(X, Z), q(Z)` loses a variable, if the data never needs two."""
        for test in joined(rule.tests).mergers() if rule.tests else ():
            narrower = Path(rule.head, (test,))
            if all(map(np.array_equal, self._cover(narrower), self._cover(rule))):
                return self._merged(narrower)
        return rule

    def _with_support(self, rules: list[Path]) -> Iterator[Rule]:
        for position, rule in enumerate(rules):
            chooses = self._cover(rule).applies & ~self._outcome(rules[:position]).applies
            yield Rule(self._merged(rule), int(chooses.sum()))
