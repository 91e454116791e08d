"""Which actions a teacher would accept, from the ones that it was seen to choose.

An action that was passed over need not be bad, since many may be equally good. So the teacher is
taken to choose among the actions that a set of rules covers, at random or always the first, and the
set is the one of least description length. It covers the choices, and little else. Any other action
has regret 1, and each rule of the policy must then be right on its own.
"""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Path
from relrl_logic.rules.beam import BeamSearch, Budget, Target, cost_of, repeats_in
from relrl_logic.rules.examples import Actions
from relrl_logic.settings import Settings

_log = logging.getLogger(__name__)

_Searcher = Callable[[Actions, Target, Settings, Budget], BeamSearch]


def describe_teacher(experience: Experience, settings: Settings) -> tuple[list[Path], Bools]:
    """Its rules, and for each pair of a demonstrated state, whether it chose that or might have."""
    teacher, orderly = _Teacher(experience, settings), _OrderlyTeacher(experience, settings)
    rules, other = teacher.rules(), orderly.rules()
    # Its rules say nothing of the actions further down an offer, so they have to be clearly better.
    if orderly.description_length(other) + settings.order_evidence < teacher.description_length(
        rules
    ):
        rules = other
    _log.info("%d rules describe the teacher", len(rules))
    return rules, teacher.covered(rules) | (teacher.chosen > 0)


class _Teacher:
    """Chooses at random among the actions that it accepts."""

    def __init__(self, experience: Experience, settings: Settings) -> None:
        graph, self._settings = experience.graph, settings
        self._starts, self._state_of = graph.starts(), graph.state_of()
        self.chosen = np.array(graph.demonstrated, np.float64)
        self._shown = self._per_state(self.chosen)
        self._rejected = self._shown
        # The search sees a sample of the states, and the description length all of them.
        stride = -(-np.count_nonzero(self._shown) // settings.max_pairs)
        self._tables, self._sample = {}, self._state_of % stride == 0
        for table, pairs in experience.tables():
            rows = np.flatnonzero(self._shown[pairs])
            self._tables[table.head] = table, rows, pairs
        self._budget = Budget(settings.work + settings.work_per_pair * settings.max_pairs / 4)
        self._covers: dict[Path, Bools] = {}

    def rules(self) -> list[Path]:
        # The narrowest first, while there is work to spend: it is the likeliest to be right.
        starts = map(self._covering, sorted(self._settings.teacher_error_weights, reverse=True))
        return min(map(self._improved, starts), key=self.description_length)

    def _surprise(self, weights: Floats) -> float:
        return float(-self.chosen @ np.log(weights / self._per_state(weights)))

    def _additions(self, weights: Floats) -> list[Path]:
        """The rules that would make the choices likeliest, given the weights that others give."""
        shares = (1 - weights) / self._per_state(weights)
        search = partial(_LikelihoodSearch, states=self._state_of, shown=self._shown, shares=shares)
        return self._proposed(-self.chosen * np.log(weights), -2, search)

    def description_length(self, rules: Sequence[Path]) -> float:
        """In nats: of the rules, and of the choices given the rules."""
        surprise = self._surprise(self._weights(rules))
        length = sum(map(cost_of, rules)) - self._settings.repeat_discount * repeats_in(rules)
        return round(surprise + self._settings.nats_per_test * length, 6)

    def covered(self, rules: Sequence[Path]) -> Bools:
        covered = np.zeros(len(self.chosen), np.bool_)
        for rule in rules:
            if rule not in self._covers:
                table, rows, pairs = self._tables[rule.head]
                self._covers[rule] = np.zeros(len(covered), np.bool_)
                self._covers[rule][pairs[table.passing(rule, rows)]] = True
            covered |= self._covers[rule]
        return covered

    def _covering(self, error_weight: float) -> list[Path]:
        """Sequential covering. Starting narrow avoids one wide rule where two belong."""
        rules: list[Path] = []
        while len(rules) < self._settings.max_rules:
            explained = -self.chosen * np.log(self._weights(rules))
            gains = np.where(self.chosen > 0, explained, -error_weight * self._rejected)
            if not (found := self._proposed(gains, 0)):
                break
            rules.append(found[0])
        return rules

    def _improved(self, rules: list[Path]) -> list[Path]:
        """Drops, replaces and adds rules while that shortens the description."""
        while self._budget.work > 0:
            start = rules
            for old in [*start, None]:
                rest = [rule for rule in rules if rule != old]
                options = [[*rest, new] for new in self._additions(self._weights(rest))]
                rules = min(rules, rest, *options, key=self.description_length)
            if rules is start:
                break
        return rules

    def _proposed(
        self, gains: Floats, least: float, searcher: _Searcher = BeamSearch
    ) -> list[Path]:
        """The rules that cover most gain for their length, if that is over `least` tests' worth."""
        price, found = self._settings.nats_per_test, []
        target = Target(np.maximum(gains, 0), 1, price)
        for table, rows, pairs in self._tables.values():
            rows = rows[self._sample[pairs[rows]]]
            own = pairs[rows]
            # Each pair counts on its own, as if it were a state.
            actions = Actions(table, rows, own, np.maximum(-gains[own], 0), np.zeros(len(own)))
            search = searcher(actions, target, self._settings, self._budget)
            found += search.run(least * price, 3 * price)
        found.sort(key=lambda each: -each.score)
        return [path for score, path in found if score > least * price]

    def _weights(self, rules: Sequence[Path]) -> Floats:
        return np.where(self.covered(rules), 1, self._settings.teacher_lapse)

    def _per_state(self, values: Floats) -> Floats:
        """For each pair, the sum over its state."""
        sums: Floats = np.add.reduceat(values, self._starts)[self._state_of]
        return sums


class _OrderlyTeacher(_Teacher):
    """Takes the first action on offer that it accepts."""

    def __init__(self, experience: Experience, settings: Settings) -> None:
        super().__init__(experience, settings)
        passed_over = experience.graph.passed_over
        self._rejected = np.array([passed_over[pair] for pair in range(len(self.chosen))], float)
        self._lapses = -math.log(settings.teacher_lapse) * self._rejected

    def _surprise(self, weights: Floats) -> float:
        return float(self._lapses @ (weights == 1) - self.chosen @ np.log(weights))

    def _additions(self, weights: Floats) -> list[Path]:
        return self._proposed(-self.chosen * np.log(weights) - self._lapses * (weights < 1), -2)


class _LikelihoodSearch(BeamSearch):
    """Scores a rule by the log likelihood that it adds, which is not a sum over its pairs.

    A rule that allows k actions gives the chosen one 1/k, so each further one costs less. Charging
    each as if it were the first would hide the wide rules of a teacher who has many good actions.
    """

    def __init__(
        self,
        actions: Actions,
        target: Target,
        settings: Settings,
        budget: Budget,
        *,
        states: Ints,
        shown: Floats,
        shares: Floats,
    ) -> None:
        """For each pair: its state, the choices there, and the share it would add to the weight."""
        super().__init__(actions, target, settings, budget)
        self._states, self._shown, self._shares = states, shown, shares

    def _scores(self, members: Ints, covers: Bools) -> tuple[Floats, Floats, Floats]:
        from scipy import sparse

        pairs = self._actions.state[members]
        _, firsts, state = np.unique(self._states[pairs], return_index=True, return_inverse=True)
        shown, explained = self._shown[pairs[firsts]], self._target.baseline[pairs]
        covered = covers.astype(np.float64, order="C")

        def gain(shares: Floats) -> Floats:
            summing = sparse.csr_array((shares, (state, np.arange(len(pairs)))))
            widened: Floats = np.asarray(summing @ covered)
            gains: Floats = explained @ covered - shown @ np.log1p(widened)
            return gains

        shares = self._shares[pairs]
        now, narrowed = gain(shares), gain(shares * (explained > 0))
        return now, narrowed, narrowed - now
