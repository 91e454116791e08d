"""The default agent."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.distilling import DistillingAgent
from relrl_logic.data.experience import END, Experience
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy import qvalues
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.training.curriculum import Curriculum
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fitting import Knowledge, Settings, refit
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.forest import Forest

_FIRST_REFIT = 60
_GROWTH = 1.6


class FittedAgent(DistillingAgent):
    """Keeps its experience, refits Q on all of it, and distils a short policy.

    Args:
        max_q_leaves: The most leaves in each Q tree.
        beam_width: The breadth of the search for each rule of the policy.
        max_rule_length: The most tests in a rule.
        merge_renamings: Pools states that differ only in the names of their objects.
    """

    kind = "fitted"

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        gamma: float = 0.99,
        max_q_leaves: int = 48,
        beam_width: int = 3,
        max_rule_length: int = 6,
        merge_renamings: bool = True,
    ) -> None:
        sizes = {
            "max_q_leaves": checks.whole("max_q_leaves", max_q_leaves, 2),
            "beam_width": checks.whole("beam_width", beam_width, 1),
            "max_rule_length": checks.whole("max_rule_length", max_rule_length, 1),
        }
        merge = checks.flag("merge_renamings", merge_renamings)
        super().__init__(bias, seed, gamma, merge_renamings=merge, **sizes)
        self._settings = Settings(self.gamma, **sizes)
        self.experience = Experience(self.language, self.heads, merge=merge)
        # Training follows `_guide`, refitted on a schedule, and users get `_latest`. Kept apart,
        # they make two calls of `learn` equal to one.
        self._guide = self._latest = Knowledge.none(self.theory, self.heads)

    @property
    def policy(self) -> DecisionList:
        return self._latest.policy

    @property
    def q(self) -> Forest:
        return self._latest.q

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._explorer = Explorer(self.experience, self._guide, random)

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        return self._explorer.choose(state, actions)

    def _record(self, step: Transition) -> None:
        experience = self.experience
        pair = experience.locate(step.state, step.actions).pairs[step.actions.index(step.action)]
        target = END
        if not step.terminated:
            target = experience.locate(step.next_state, step.next_actions).situation
        experience.record(pair, step.reward, target)
        self._last_step = step

    def _end_episode(self, random: np.random.Generator) -> None:
        """Refits are spaced geometrically, so their cost is linear in the experience."""
        self._finish_task(self._last_step)
        if self.progress.steps >= max(_FIRST_REFIT, _GROWTH * self._guide.steps):
            guide = refit(self.experience, self._guide, self._settings, thorough=False)
            self._guide = self._latest = guide

    def _finish_learning(self) -> None:
        stale = self._latest is self._guide or self._latest.steps < self.progress.steps
        if stale and self.progress.steps:
            self._latest = refit(self.experience, self._guide, self._settings, thorough=True)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        offered = self._offered(actions)
        with self._viewer.showing(state) as stored:
            return offered[self.policy.choose(stored, offered)]

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        return self.policy.explain(*self._offer(state, actions), self.q)

    def to_prolog(self, *, values: bool = True) -> str:
        paths = self.policy.paths + (qvalues.paths_of(self.q) if values else [])
        program = ProgramText(self.theory, self._header(), paths)
        self.policy.add_to(program)
        if values:
            qvalues.add_q_value(program, self.q)
        return str(program)

    def _learned_to_json(self) -> Any:
        return {
            "experience": self.experience.to_json(),
            "curriculum": asdict(self._curriculum),
            "guide": self._guide.to_json(),
            "latest": None if self._latest is self._guide else self._latest.to_json(),
        }

    def _restore(self, data: Any) -> None:
        self.experience.restore(data["experience"])
        self._curriculum = Curriculum(**data["curriculum"])
        self._guide = self._latest = Knowledge.from_json(self.theory, self.heads, data["guide"])
        if data["latest"] is not None:
            self._latest = Knowledge.from_json(self.theory, self.heads, data["latest"])
