"""Which actions a teacher would accept, from the ones that it was seen to choose.

An action that was passed over need not be bad, since many may be equally good. So the teacher is
taken to choose at random among the actions that a set of rules covers, and the set is the one of
least description length. It covers the choices, and as little else as it briefly can.
"""

import logging
from collections.abc import Sequence

import numpy as np

from relrl_logic.arrays import Bools, Floats
from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Path
from relrl_logic.rules.beam import BeamSearch, Budget, Target, cost_of
from relrl_logic.rules.examples import Actions
from relrl_logic.settings import Settings

_log = logging.getLogger(__name__)


def accepted_pairs(experience: Experience, settings: Settings) -> Bools:
    """For each pair of a demonstrated state, whether the teacher chose it or might have."""
    teacher = _Teacher(experience, settings)
    starts = [teacher.covering(weight) for weight in settings.teacher_error_weights]
    rules = min(map(teacher.improved, starts), key=teacher.description_length)
    _log.info("%d rules describe the teacher", len(rules))
    return teacher.covered(rules) | (teacher.chosen > 0)


class _Teacher:
    def __init__(self, experience: Experience, settings: Settings) -> None:
        graph, self._settings = experience.graph, settings
        self._starts, self._state_of = graph.starts(), graph.state_of()
        self.chosen = np.array(graph.demonstrated, np.float64)
        self._shown = self._per_state(self.chosen)
        # The search sees a sample of the states, and the description length all of them.
        stride = -(-np.count_nonzero(self._shown) // settings.max_pairs)
        self._tables, self._sample = {}, self._state_of % stride == 0
        for table, pairs in experience.tables():
            rows = np.flatnonzero(self._shown[pairs])
            self._tables[table.head] = table, rows, pairs
        self._budget = Budget(settings.work + settings.work_per_pair * settings.max_pairs / 4)
        self._covers: dict[Path, Bools] = {}

    def description_length(self, rules: Sequence[Path]) -> float:
        """In nats: of the rules, and of the choices given the rules."""
        weights = self._weights(rules)
        surprise = -self.chosen @ np.log(weights / self._per_state(weights))
        return round(float(surprise) + self._settings.nats_per_test * sum(map(cost_of, rules)), 6)

    def covered(self, rules: Sequence[Path]) -> Bools:
        covered = np.zeros(len(self.chosen), np.bool_)
        for rule in rules:
            if rule not in self._covers:
                table, rows, pairs = self._tables[rule.head]
                self._covers[rule] = np.zeros(len(covered), np.bool_)
                self._covers[rule][pairs[table.passing(rule, rows)]] = True
            covered |= self._covers[rule]
        return covered

    def covering(self, error_weight: float) -> list[Path]:
        """Sequential covering. Starting narrow avoids one wide rule where two belong."""
        rules: list[Path] = []
        while len(rules) < self._settings.max_rules:
            explained = -self.chosen * np.log(self._weights(rules))
            gains = np.where(self.chosen > 0, explained, -error_weight * self._shown)
            if not (found := self._proposed(gains, 0)):
                break
            rules.append(found[0])
        return rules

    def improved(self, rules: list[Path]) -> list[Path]:
        """Drops, replaces and adds rules while that shortens the description."""
        while self._budget.work > 0:
            start = rules
            for old in [*start, None]:
                rest = [rule for rule in rules if rule != old]
                weights = self._weights(rest)
                # What covering each pair would save, if it were the only new one in its state.
                dilution = np.log1p((1 - weights) / self._per_state(weights))
                gains = -self.chosen * np.log(weights) - self._shown * dilution
                options = [[*rest, new] for new in self._proposed(gains, -2)]
                rules = min(rules, rest, *options, key=self.description_length)
            if rules is start:
                break
        return rules

    def _proposed(self, gains: Floats, least: float) -> list[Path]:
        """The rules that cover most gain for their length, if that is over `least` tests' worth."""
        price, found = self._settings.nats_per_test, []
        target = Target(np.maximum(gains, 0), 1, price)
        for table, rows, pairs in self._tables.values():
            rows = rows[self._sample[pairs[rows]]]
            own = pairs[rows]
            # Each pair counts on its own, as if it were a state.
            actions = Actions(table, rows, own, np.maximum(-gains[own], 0), np.zeros(len(own)))
            search = BeamSearch(actions, target, self._settings, self._budget)
            found += search.run(least * price, 3 * price)
        found.sort(key=lambda each: -each.score)
        return [path for score, path in found if score > least * price]

    def _weights(self, rules: Sequence[Path]) -> Floats:
        return np.where(self.covered(rules), 1, self._settings.teacher_lapse)

    def _per_state(self, values: Floats) -> Floats:
        """For each pair, the sum over its state."""
        sums: Floats = np.add.reduceat(values, self._starts)[self._state_of]
        return sums
