"""A shorter text that does as well: fewer exceptions to the order, and fewer rules."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from relrl_logic.rules.regression.rule import GoalRule
from relrl_logic.rules.regression.rulebook import Order
from relrl_logic.rules.regression.running import End, Problem
from relrl_logic.rules.regression.simplify import common_part
from relrl_logic.rules.regression.trials import Trials

_NEGLIGIBLE = 0.001


def pruned(trials: Trials, order: Order, problems: Sequence[Problem]) -> Order:
    pruner = _Pruner(trials, order, problems, trials.work + 0.2 * trials.settings.work)
    pruner.undo_exceptions()
    pruner.drop_rules()
    while trials.settings.merging and pruner.merge_rules():
        pruner.drop_rules()
    return pruner.with_every_action()


class _Pruner:
    def __init__(
        self, trials: Trials, order: Order, problems: Sequence[Problem], limit: float
    ) -> None:
        self._trials, self._order, self._limit = trials, order, limit
        self._problems = [p for p in problems if trials.run(order, p).end is End.SOLVED]
        self._found = [each.rule for each in trials.book.listed(order)]

    def _try(self, rival: Order, likeliest: Sequence[Problem] = ()) -> bool:
        """`likeliest` are the problems in which a failure would show first."""
        trials, order = self._trials, self._order
        if (
            trials.work < self._limit
            and not any(trials.run(rival, problem).end is not End.SOLVED for problem in likeliest)
            and trials.gain(order, rival, self._problems) >= -_NEGLIGIBLE
        ):
            self._order = rival
        return self._order is rival

    def _uses(self) -> dict[GoalRule, list[Problem]]:
        uses: dict[GoalRule, list[Problem]] = {
            r.rule: [] for r in self._trials.book.listed(self._order)
        }
        for problem in self._problems:
            for rule in dict.fromkeys(
                f.by.rule for f in self._trials.run(self._order, problem).firings
            ):
                uses[rule].append(problem)
        return uses

    def undo_exceptions(self) -> None:
        for rule in self._order.promoted:
            promoted = {
                other: level for other, level in self._order.promoted.items() if other is not rule
            }
            self._try(replace(self._order, promoted=promoted))
        for name, guards in self._order.guards.items():
            for guard in guards:
                rest = tuple(other for other in self._order.guards[name] if other != guard)
                self._try(replace(self._order, guards={**self._order.guards, name: rest}))

    def drop_rules(self) -> None:
        uses = self._uses()
        idle = {rule for rule in uses if not uses[rule]}
        self._order = replace(self._order, dropped=self._order.dropped | idle)
        for rule in sorted(filter(uses.get, uses), key=lambda rule: len(uses[rule])):
            self._try(replace(self._order, dropped=self._order.dropped | {rule}), uses[rule])

    def merge_rules(self) -> bool:
        """Two rules with one action give way to what they share, in the place of the later."""
        book, uses, before = self._trials.book, self._uses(), self._order
        for first, second in reversed(list(itertools.combinations(uses, 2))):
            order = self._order
            if self._trials.work < self._limit and order.dropped.isdisjoint((first, second)):
                common = common_part(second, first, book.model.matcher)
                if common is not None and book.can_run(common):
                    rival = replace(
                        order,
                        dropped=order.dropped | {first, second},
                        added=(*order.added, common),
                        promoted={**order.promoted, common: order.level(second)},
                    )
                    self._try(rival, uses[first] + uses[second])
        return self._order is not before

    def with_every_action(self) -> Order:
        """An action that some plan needed keeps a rule, though these problems do without it."""
        for rule in sorted(self._found, key=lambda rule: rule.steps):
            kept = [each.rule for each in self._trials.book.listed(self._order)]
            actions = {choice.action[0] for each in kept for choice in each.choices}
            if rule.choices[0].action[0] not in actions:
                self._limit = float("inf")
                self._try(replace(self._order, dropped=self._order.dropped - {rule}))
        return self._order
