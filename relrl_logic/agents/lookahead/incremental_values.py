"""The paper's values: Q-learning with TG, on steps and their next states."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from relrl_logic.agents.lookahead.values import (
    Distilled,
    Estimates,
    Menu,
    Senses,
    ValueLearner,
)
from relrl_logic.data.archive import Archive
from relrl_logic.data.experience import Experience
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.language import Language
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.rules.distillation import Distiller
from relrl_logic.rules.rule_search import Effort
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.induction import Limits
from relrl_logic.trees.tg import OnlineForest, TGLimits
from relrl_logic.values.fitted_q import Values, fit_forest
from relrl_logic.values.labels import labels_of, regrets_of

_LIMITS = TGLimits(memory=50)
_MOST_DISTILLED = 200
_WORK = 5e7


class IncrementalValues(ValueLearner):
    """Keeps only a few recent states, on which the policy is distilled from the lookahead."""

    def __init__(self, language: Language, gamma: float, senses: Senses) -> None:
        self._language, self._gamma = language, gamma
        self._survey, self._look_ahead, self._temperature, _ = senses
        bias = language.theory.bias
        self._heads = action_heads(bias)
        self._direct = OnlineForest.start(language, self._heads, _LIMITS)
        self._triple = OnlineForest.start(language, action_heads(bias, (0, 1)), _LIMITS)
        self._recent: deque[tuple[StoredState, Sequence[Atom]]] = deque(maxlen=_MOST_DISTILLED)
        self._distilled: Distilled | None = None

    @property
    def guide(self) -> Estimates:
        return Estimates(self._direct, self._triple)

    def begin_episode(self, random: np.random.Generator) -> None:
        self._menus: list[Menu] = []
        self._best: list[float] = []
        self._distilled = None

    def choose(self, menu: Menu, random: np.random.Generator) -> Atom:
        values = self._look_ahead(menu, random)
        self._menus.append(menu)
        self._best.append(values.max())
        return menu.live[boltzmann(values, self._temperature(), random)]

    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None:
        self._distilled = None
        self._recent.extend([(step.state, step.actions) for step in (steps[0], *steps[1:][-2:])])
        if not steps[-1].terminated:
            self.choose(self._survey(steps[-1].next_state, steps[-1].next_actions), random)
        onward = self._menus[1:]
        direct = [self._direct.scores(menu.state, menu.live).max() for menu in onward]
        rewards, actions = np.array([s.reward for s in steps]), [s.action for s in steps]
        for forest, best, frames in (
            (self._direct, direct, [(step.state,) for step in steps]),
            (self._triple, self._best[1:], [(step.state, step.next_state) for step in steps]),
        ):
            forest.learn(frames, actions, rewards + self._gamma * np.append(best, 0)[: len(steps)])

    def distilled(self) -> Distilled:
        if self._distilled is None:
            self._distilled = self._distil()
        return self._distilled

    def _distil(self) -> Distilled:
        theory, random = self._language.theory, np.random.default_rng(0)
        if not self._recent:
            return Distilled(DecisionList(theory, self._heads), Forest.blank(theory, self._heads))
        experience = Experience(self._language, self._heads)
        values: dict[int, float] = {}
        for state, offer in self._recent:
            menu = self._survey(state, offer)
            pairs = experience.locate(state, menu.live).pairs
            if pairs[0] not in values:
                values.update(zip(pairs, self._look_ahead(menu, random).tolist(), strict=True))
        q = np.array([values[pair] for pair in range(len(values))])
        forest = fit_forest(experience, np.arange(len(q)), q, np.ones(len(q)), Limits(2, 0.01, 48))
        labels = labels_of(
            experience, regrets_of(experience, Values(forest, q, q, np.zeros(len(q))))
        )
        rules = Distiller(labels, Effort(1, 6, _WORK)).run([], (8,)) if len(labels.chance) else []
        return Distilled(DecisionList(theory, self._heads, rules), forest)

    def to_json(self) -> Any:
        archive = Archive(self._language.theory)
        recent = [[archive.of_state(s), archive.of_offer(offer)] for s, offer in self._recent]
        return [self._direct.to_json(), self._triple.to_json(), recent, archive.to_json()]

    def restore(self, data: Any) -> None:
        self._direct, self._triple = (
            OnlineForest.restore(self._language, _LIMITS, forest) for forest in data[:2]
        )
        archive = Archive(self._language.theory, data[3])
        self._recent.extend((archive.state(n), archive.offer(offer)) for n, offer in data[2])
