"""Distils a policy, tries it on the graph of experience, and mends it where it fails."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Path
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.rules.distillation import Distiller
from relrl_logic.rules.plainness import plainest
from relrl_logic.rules.rule_search import Effort
from relrl_logic.training import rehearsal
from relrl_logic.values.fitted_q import Graph, Values
from relrl_logic.values.labels import MOST_PAIRS, Labels, Regrets, labels_of, regrets_of

_LAPS = 6
"""How many times the regret of a choice in a loop counts."""

_TOLERATED = 0.25
"""The share of what choosing at random loses that a short policy may lose."""


class Mender:
    def __init__(
        self,
        experience: Experience,
        graph: Graph,
        values: Values,
        effort: Effort,
        *,
        thorough: bool,
    ) -> None:
        self._experience, self._graph, self._values = experience, graph, values
        self._effort, self._thorough = effort, thorough
        self._regrets = regrets_of(experience, values)

    def run(self, previous: DecisionList) -> DecisionList:
        policy = self._without_loops(previous)
        if not self._thorough:
            return policy
        loss, noise = self._loss(policy), np.sqrt(self._values.noise[self._graph.tried].mean())
        if loss > max(_TOLERATED * self._loss(None), 3 * noise):
            faithful = self._faithful()
            if self._loss(faithful) < loss / 2:
                policy = faithful
        choices = self._labels(self._regrets).choices
        rules = [Rule(plainest(choices[path.head], path), count) for path, count in policy.rules]
        return DecisionList(self._experience.theory, list(choices), rules)

    def _labels(self, regrets: Regrets, keep: Iterable[int] = ()) -> Labels:
        most = MOST_PAIRS if self._thorough else MOST_PAIRS // 3
        return labels_of(self._experience, regrets, most, sorted(keep))

    def _distilled(
        self,
        labels: Labels,
        start: Sequence[Path],
        cautions: Sequence[float] = (),
        *,
        work: float = 1,
        lenient: bool = True,
    ) -> DecisionList:
        rules = []
        if len(labels.chance):
            effort = replace(self._effort, work=work * self._effort.work)
            rules = Distiller(labels, effort, lenient=lenient).run(start, cautions)
        return DecisionList(self._experience.theory, list(labels.choices), rules)

    def _without_loops(self, policy: DecisionList) -> DecisionList:
        graph, regrets = self._graph, self._regrets
        # A move that failed a few times by chance only looks like a loop.
        clear = regrets.cautious**2 > 9 * self._values.noise
        futile = rehearsal.futile_pairs(graph, regrets.cautious)
        regrets.weigh(futile[clear[futile]], _LAPS)
        cautions = (3, 12) if self._thorough else (4,)
        policy = self._distilled(self._labels(regrets), policy.paths, cautions)
        mended: set[int] = set()
        attempts: list[tuple[int, DecisionList]] = []
        while True:
            looping = rehearsal.looping_pairs(self._experience, graph, policy)
            looping = looping[clear[looping]]
            attempts.append((len(looping), policy))
            if not len(looping) or len(attempts) > (3 if self._thorough else 1):
                # Where no rule can break a loop, the added weight only spoils a good one.
                return min(attempts, key=lambda attempt: attempt[0])[1]
            regrets.likely[looping] = np.maximum(regrets.likely, regrets.cautious / 2)[looping]
            regrets.weigh(looping, _LAPS)
            mended.update(graph.owners[looping].tolist())
            labels = self._labels(regrets, mended)
            policy = self._distilled(labels, policy.paths, work=3 ** -len(attempts))

    def _loss(self, policy: DecisionList | None) -> float:
        return rehearsal.loss_of(self._experience, self._graph, policy, self._regrets.sure)

    def _faithful(self) -> DecisionList:
        """As many rules as it takes to follow the values: small regrets count almost as large."""
        sure = self._regrets.sure
        flattened = self._regrets._replace(likely=sure**0.25, variance=np.zeros(len(sure)))
        return self._distilled(self._labels(flattened), [], lenient=False)
