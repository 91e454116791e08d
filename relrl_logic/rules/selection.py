"""Local search for the decision list of least loss, among rules that beam search proposes."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from relrl_logic.logic.query import Path
from relrl_logic.policy.decision_list import Rule
from relrl_logic.rules.beam import BeamSearch, Budget, Target
from relrl_logic.rules.examples import Examples
from relrl_logic.rules.objective import TIE, Objective
from relrl_logic.settings import Settings


def choose_rules(
    examples: Examples, start: Sequence[Path], settings: Settings, work: float
) -> list[Rule]:
    """Improves the list `start`, builds others from nothing, and returns the best."""
    if not len(examples.random_regret):
        return []
    return list(_Search(examples, settings, Budget(work)).run(start))


class _Search:
    def __init__(self, examples: Examples, settings: Settings, budget: Budget) -> None:
        self._examples, self._settings, self._budget = examples, settings, budget
        self._objective = Objective(examples, settings)
        self._shortenings = cache(_shortenings)
        self._answers: dict[tuple[tuple[Path, ...], ...], Path | None] = {}

    def run(self, start: Sequence[Path]) -> Iterator[Rule]:
        objective = self._objective
        weight, *other_weights = self._settings.error_weights
        weight /= 2 if start else 1
        lists = [self._pruned(self._extended(self._pruned(list(start)), weight))]
        if self._settings.is_quick and objective.is_exact(lists[0]):
            self._budget.work = 0
        for weight in other_weights:
            if self._budget.work > 0:
                lists.append(self._pruned(self._extended([], weight)))
        distinct = dict.fromkeys(map(tuple, sorted(lists, key=objective.loss)))
        best, *rivals = (self._polished(list(rules)) for rules in distinct)
        for rival in rivals:
            shorter, longer = sorted((best, rival), key=objective.cost)
            best = longer if objective.prefers(longer, shorter) else shorter
        # Polishing takes most of the time, so only the winner gets more than one round.
        while (better := self._polished(best)) != best:
            best = better
        best = best if self._settings.is_quick else self._with_default_rule(best)
        for position, rule in enumerate(best):
            chooses = objective.cover(rule).applies & ~objective.outcome(best[:position]).applies
            yield Rule(rule, int(chooses.sum()))

    def _proposed(
        self,
        before: Sequence[Path],
        after: Sequence[Path],
        incumbent: Sequence[Path] = (),
        error_weight: float = 1,
        length_penalty: float | None = None,
        seed: int | None = None,
    ) -> Path | None:
        """The best rule to put between two lists, if it beats the rule that is there now."""
        objective, settings = self._objective, self._settings
        current, without = objective.regret([*before, *incumbent, *after]), [*before, *after]
        # The loss is logarithmic, so near the current list a test costs this much regret.
        penalty = (length_penalty or settings.length_penalty) * current

        def discount(rules: Sequence[Path]) -> float:
            """What they save by their likeness to the rest of the list."""
            return penalty * (objective.discount([*without, *rules]) - objective.discount(without))

        merit = objective.regret(without) - current - penalty * objective.cost(incumbent)
        merit += discount(incumbent) - penalty * objective.discount(incumbent)
        decided = objective.outcome(before).applies
        baseline = np.where(
            decided, 0 if settings.safe_rules else np.nan, objective.outcome(after).regret
        )
        target = Target(baseline, error_weight, penalty, seed)
        searches = [
            BeamSearch(actions, target, settings, self._budget)
            for actions in self._examples.actions.values()
        ]
        searches.sort(key=lambda search: -np.round(search.bound / penalty, 3))
        best, to_beat = None, max(merit, 0)
        slack = discount(incumbent)  # so that rivals as alike are proposed too
        for search in searches:
            for score, path in search.run(to_beat - slack, penalty):
                score += discount([path])
                if score > to_beat:
                    score -= penalty * settings.risk_cost * objective.risk(path)
                    if score > to_beat + 1e-3 * penalty:
                        best, to_beat = path, score
        return best

    def _extended(self, rules: list[Path], error_weight: float) -> list[Path]:
        """Adds rules at the end, the safest first, since later rules cannot undo their errors."""
        while len(rules) < self._settings.max_rules:
            rule = self._proposed(rules, [], [], error_weight)
            if rule is not None and self._objective.prefers([*rules, rule], rules):
                rules = [*rules, rule]
            elif error_weight > 1:
                error_weight = max(error_weight / 4, 1)
            else:
                break
        return rules

    def _with_default_rule(self, rules: list[Path]) -> list[Path]:
        """States where no rule applies may be rare in training, yet hold the policy for good."""
        objective, settings = self._objective, self._settings
        applies, regret, _ = objective.outcome(rules)
        penalty = settings.default_rule_penalty * regret[~applies].sum() / objective.regret(rules)
        if not (0 < penalty < settings.length_penalty and len(rules) < settings.max_rules):
            return rules
        rule = self._proposed(rules, [], length_penalty=penalty)
        if rule is not None and objective.prefers([*rules, rule], rules, penalty):
            return [*rules, rule]
        return rules

    def _polished(self, start: list[Path]) -> list[Path]:
        """Replaces each rule by the best in its place, and adds exceptions, if that helps."""
        rules, loss, budget = start, self._objective.loss, self._budget
        if not self._settings.polishing or budget.work <= 0:
            return start
        for position in reversed(range(len(rules))):
            before, after = rules[:position], rules[position + 1 :]
            if budget.work > 0 and (new := self._best_between(before, after, [rules[position]])):
                rules = min(rules, [*before, new, *after], key=loss)
        for position in sorted({0, len(rules) // 2, len(rules)}, reverse=True):
            before, after = rules[:position], rules[position:]
            room = budget.work > 0 and len(rules) < self._settings.max_rules
            if room and (new := self._best_between(before, after)):
                rules = [*before, new, *after]
        rules = self._pruned(self._with_exceptions(rules))
        return start if loss(rules) > loss(start) - TIE else rules

    def _best_between(
        self, before: list[Path], after: list[Path], incumbent: Sequence[Path] = ()
    ) -> Path | None:
        """Lists that are polished apart often meet, and then ask the same questions."""
        if (key := (tuple(before), tuple(after), tuple(incumbent))) not in self._answers:
            self._answers[key] = self._proposed(before, after, incumbent)
        return self._answers[key]

    def _with_exceptions(self, rules: list[Path]) -> list[Path]:
        """For each of the states where the list loses most, seeks a rule that gets it right."""
        objective = self._objective
        lost = objective.outcome(rules).regret
        for state in np.argsort(-lost, kind="stable")[: self._settings.exceptions].tolist():
            applying = (at for at, rule in enumerate(rules) if objective.cover(rule).applies[state])
            position = next(applying, len(rules))
            before, after = rules[:position], rules[position:]
            room = self._budget.work > 0 and len(rules) < self._settings.max_rules
            if room and (new := self._proposed(before, after, seed=state)):
                rules = [*before, new, *after]
        return rules

    def _pruned(self, rules: list[Path]) -> list[Path]:
        prefers = self._objective.prefers
        while options := [each for each in self._simplified(rules) if not prefers(rules, each)]:
            rules = min(options, key=self._objective.loss)
        return rules

    def _simplified(self, rules: list[Path]) -> Iterator[list[Path]]:
        for position, rule in enumerate(rules):
            before, after = rules[:position], rules[position + 1 :]
            yield before + after
            for shorter in self._shortenings(rule):
                # A wider rule may be harmless further down.
                for later in sorted({0, min(1, len(after)), len(after)}):
                    yield [*before, *after[:later], shorter, *after[later:]]


def _shortenings(rule: Path) -> list[Path]:
    return list(filter(None, map(rule.without, range(len(rule.tests)))))
