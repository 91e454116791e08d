"""Chooses a decision list by one objective: little regret, in few tests.

    loss = log(regret + floor) + length_penalty * (length + risk_cost * risk)

`regret` sums, over the states, the regret of what the list chooses there. So each test must remove
a share of the regret that is left: easy where the costs can be fitted, and hard where the rest is
noise. A list need not recognise every best action, only one in each state, which keeps it short.

`length` counts rules and tests, with extra for numbers and named objects. A rule's `risk` is its
regret wherever it applies, over a random choice's. Actions that tie are charged their mean, since
the order of an offer need not carry over.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats
from relrl_logic.logic.query import Path
from relrl_logic.rules.beam import cost_of, repeats_in
from relrl_logic.rules.examples import Examples
from relrl_logic.settings import Settings

TIE = 1e-5


class Cover(NamedTuple):
    """For each state: whether a rule applies, and its mean regret there, with its variance."""

    applies: Bools
    regret: Floats
    variance: Floats


class Objective:
    def __init__(self, examples: Examples, settings: Settings) -> None:
        self._examples, self._settings = examples, settings
        self._floor = settings.regret_floor * examples.scale
        self._members = cache(lambda rule: examples.actions[rule.head].covered(rule))
        self._covers: dict[Path, Cover] = {}
        self._risks: dict[Path, float] = {}
        self._costs: dict[tuple[Path, ...], float] = {}
        self._regrets: dict[tuple[Path, ...], float] = {}
        self._shares_errors = any(own.errors is not None for own in examples.actions.values())
        self._outcomes: dict[tuple[Path, ...], Cover] = {}

    def loss(self, rules: Sequence[Path], penalty: float | None = None) -> float:
        penalty = penalty or self._settings.length_penalty
        return round(math.log(self.regret(rules)) + penalty * self.cost(rules), 8)

    def regret(self, rules: Sequence[Path]) -> float:
        if (key := tuple(rules)) not in self._regrets:
            self._regrets[key] = float(self.outcome(key).regret.sum())
        return self._regrets[key] + self._floor

    def is_exact(self, rules: Sequence[Path]) -> bool:
        """Whether too little regret is left to pay for another test."""
        return math.log(self.regret(rules) / self._floor) < self._settings.length_penalty

    def cost(self, rules: Sequence[Path]) -> float:
        if (key := tuple(rules)) not in self._costs:
            weight = self._settings.risk_cost
            cost = sum(cost_of(rule) + weight * self.risk(rule) for rule in rules)
            self._costs[key] = round(cost - self.discount(rules), 6)
        return self._costs[key]

    def discount(self, rules: Sequence[Path]) -> float:
        """A teacher shows so few states that rules often tie. Then those most alike win."""
        settings = self._settings
        return settings.repeat_discount * repeats_in(rules) if settings.safe_rules else 0

    def risk(self, rule: Path) -> float:
        """Its regret wherever it applies, over that of the random policy.

        A rule that is right only because earlier ones hide it is unlikely to carry over.
        """
        if rule not in self._risks:
            cover = self.cover(rule)
            random = self._examples.random_regret[cover.applies].sum()
            self._risks[rule] = round(float(cover.regret.sum() / random), 4) if random else 0.0
        return self._risks[rule]

    def prefers(
        self, longer: Sequence[Path], shorter: Sequence[Path], penalty: float | None = None
    ) -> bool:
        """Whether the longer list has a lower loss, and saves more than noise explains."""
        if self.loss(longer, penalty) > self.loss(shorter, penalty) - TIE:
            return False
        without, within = self.outcome(shorter), self.outcome(longer)
        saved = without.regret - within.regret
        if self._settings.safe_rules and saved.sum() == 0:
            return True
        own = np.minimum(without.variance + within.variance, saved**2).sum()
        shared = self._errors(longer) - self._errors(shorter) if self._shares_errors else 0
        noise = np.sqrt(own + np.sum(shared**2))
        extra = self.cost(longer) - self.cost(shorter)
        return bool(saved.sum() > self._settings.standard_errors * noise * min(extra, 1))

    def _errors(self, rules: Sequence[Path]) -> Floats | float:
        """How the list's regret moves with each of the errors that many states share."""
        total: Floats | float = 0.0
        for position, rule in enumerate(rules):
            actions = self._examples.actions[rule.head]
            if actions.errors is not None:
                members = self._members(rule)
                state = actions.state[members]
                shares = ~self.outcome(rules[:position]).applies[state] / np.bincount(state)[state]
                total = total + shares @ actions.errors[members]
        return total

    def cover(self, rule: Path) -> Cover:
        if rule not in self._covers:
            actions = self._examples.actions[rule.head]
            members = self._members(rule)
            state, size = actions.state[members], len(self._examples.random_regret)
            count = np.bincount(state, minlength=size)
            regret, variance = (
                np.bincount(state, column[members], size) / np.maximum(count, 1)
                for column in (actions.regret, actions.variance)
            )
            self._covers[rule] = Cover(count > 0, regret, variance)
        return self._covers[rule]

    def outcome(self, rules: Sequence[Path]) -> Cover:
        """Each state under the first rule that applies in it."""
        key, examples = tuple(rules), self._examples
        if not key:
            return Cover(
                np.zeros(len(examples.random_regret), np.bool_),
                examples.last_resort,
                examples.variance,
            )
        if key not in self._outcomes:
            first, rest = self.cover(key[0]), self.outcome(key[1:])
            if len(self._outcomes) * len(first.applies) > 10**6:
                self._outcomes.clear()
            self._outcomes[key] = Cover(
                first.applies | rest.applies,
                np.where(first.applies, first.regret, rest.regret),
                np.where(first.applies, first.variance, rest.variance),
            )
        return self._outcomes[key]
