"""The paper's values: Q-learning with TG, on steps and their next states."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from relrl_logic.agents.lookahead.values import (
    ActionSet,
    AgentHooks,
    Distilled,
    Estimates,
    ValueLearner,
)
from relrl_logic.data.experience import Experience
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.language import Language
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.qvalues import boltzmann
from relrl_logic.rules.examples import examples_of
from relrl_logic.rules.selection import choose_rules
from relrl_logic.serial import Kept, Offer
from relrl_logic.settings import Settings
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.induction import Limits
from relrl_logic.trees.tg import OnlineForest, TGLimits
from relrl_logic.values.fitted_q import Values
from relrl_logic.values.forests import fit_forest
from relrl_logic.values.regrets import regrets

_LIMITS = TGLimits(memory=50)
_MOST_DISTILLED = 200
_WORK = 5e7
_SETTINGS = Settings(beam_width=1, error_weights=(8, 8))


class IncrementalValues(ValueLearner):
    """Keeps only a few recent states, on which the policy is distilled from the lookahead."""

    _direct: Kept[OnlineForest]
    _triple: Kept[OnlineForest]
    _recent: Kept[deque[tuple[StoredState, Offer]]]

    def __init__(self, language: Language, gamma: float, hooks: AgentHooks) -> None:
        self._language, self._gamma = language, gamma
        self._action_set, self._look_ahead, self._temperature, _ = hooks
        bias = language.theory.bias
        self._heads = action_heads(bias)
        self._direct = OnlineForest.start(language, self._heads, _LIMITS)
        self._triple = OnlineForest.start(language, action_heads(bias, (0, 1)), _LIMITS)
        self._recent = deque(maxlen=_MOST_DISTILLED)
        self._distilled: Distilled | None = None

    @property
    def guide(self) -> Estimates:
        return Estimates(self._direct, self._triple)

    def begin_episode(self, random: np.random.Generator) -> None:
        self._action_sets: list[ActionSet] = []
        self._best: list[float] = []
        self._distilled = None

    def choose(self, choices: ActionSet, random: np.random.Generator) -> Atom:
        values = self._look_ahead(choices, random)
        self._action_sets.append(choices)
        self._best.append(values.max())
        return choices.unpruned[boltzmann(values, self._temperature(), random)]

    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None:
        self._distilled = None
        self._recent.extend([(step.state, step.actions) for step in (steps[0], *steps[1:][-2:])])
        if not steps[-1].terminated:
            self.choose(self._action_set(steps[-1].next_state, steps[-1].next_actions), random)
        onward = self._action_sets[1:]
        direct = [self._direct.scores(choices.state, choices.unpruned).max() for choices in onward]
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
            choices = self._action_set(state, offer)
            pairs = experience.locate(state, choices.unpruned).pairs
            if pairs[0] not in values:
                values.update(zip(pairs, self._look_ahead(choices, random).tolist(), strict=True))
        q = np.array([values[pair] for pair in range(len(values))])
        forest = fit_forest(experience, np.arange(len(q)), q, Limits(2, 0.01, 48))
        costs = regrets(experience.graph, Values(forest, q, q, np.zeros(len(q))), _SETTINGS)
        rules = choose_rules(examples_of(experience, costs, _SETTINGS), [], _SETTINGS, _WORK)
        return Distilled(DecisionList(theory, self._heads, rules), forest)
