"""How the default agent acts, exports its rules, and says what is wrong with them."""

import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Any

from relrl_logic.agents.distilling import DistillingAgent
from relrl_logic.data.experience import Experience
from relrl_logic.errors import RelRLError
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.policy.decision import Decision, Follower
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.kept import KeptRules, bias_for
from relrl_logic.policy.program import Policy
from relrl_logic.rules.regression.planner_text import planner_text
from relrl_logic.serial import Kept
from relrl_logic.settings import RegressionSettings
from relrl_logic.training.backward import GoalLearner
from relrl_logic.training.fit import Fit, Shortfall
from relrl_logic.training.rule_stack import RuleStack
from relrl_logic.training.trials import Score
from relrl_logic.trees.clauses import counted
from relrl_logic.trees.forest import Forest


def _kept_action(kept: KeptRules, state: State, actions: Sequence[Atom]) -> Atom | None:
    decision = kept.decide(state, actions)
    return decision and decision.action


class RuleAgent(DistillingAgent):
    experience: Kept[Experience]
    score: Kept[Score | None]
    """How the policy did in the training world, at the end of `learn`."""
    validation: Kept[Score | None]
    """How it did in the world given as `validate=`."""
    _latest: Kept[Fit]
    """What users get."""
    _finished_at: Kept[int]
    """The size of the log when `_latest` was last fitted for users."""
    _given: Kept[int]
    """How many of the steps came from logs."""
    _gap: Kept[str | None]
    """What the logs and demonstrations lack."""
    _goals: Kept[GoalLearner]

    def __init__(
        self, bias: Bias, keep: Policy | None, seed: int, gamma: float, **options: Any
    ) -> None:
        if keep is not None and isinstance(bias, Bias):
            bias = bias_for(keep, bias)
        super().__init__(bias, seed, gamma, **options)
        self._kept = kept = None if keep is None else KeptRules(keep, self.theory)
        self.experience = Experience(
            self.language,
            self.heads,
            merge=options["merge_renamings"],
            imposed=partial(_kept_action, kept) if kept else None,
        )
        self._latest, self.score, self.validation = Fit.blank(self.theory), None, None
        self._finished_at, self._given, self._gap = 0, 0, None
        self._goals = GoalLearner(self.bias, self.seed, RegressionSettings())
        self._acting = self._stack(self._latest)

    def _adopt(self, fit: Fit) -> None:
        with uninterrupted:
            self._latest, self.score, self.validation = fit, None, None

    def _restored(self) -> None:
        self._acting = self._stack(self._latest)  # rules that do not fit the bias are refused now

    @property
    def policy(self) -> DecisionList:
        return self._latest.policy

    @property
    def shortfall(self) -> Shortfall | None:
        """The return that the induced `rules` give up in an episode, and what `random` play would.

        It is measured against the learned values, whose noise makes it look larger than it is.
        """
        return None if self._latest.goals.clauses else self._latest.shortfall

    @property
    def q(self) -> Forest:
        return self._latest.q

    def _stack(self, fit: Fit) -> RuleStack:
        return RuleStack(fit, self._kept, self.theory, self._viewer)

    @property
    def _rules(self) -> RuleStack:
        if self._acting.fit is not self._latest:
            self._acting = self._stack(self._latest)
        return self._acting

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self.decide(state, actions).action

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision:
        """What `act` chooses, and the position of its rule in `rule_texts()`."""
        return self._rules.decide(state, self._offered(actions))

    def follow(self, state: State) -> Follower | None:
        """For `evaluate` and `solve`: the policy in one episode, told only what changes."""
        return self._rules.follow(state)

    def rule_texts(self) -> list[str]:
        """The clauses in the order in which they are tried, without the last resort."""
        return self._rules.rule_texts()

    def _leading_rules(self) -> list[str]:
        return self._rules.leading_texts()

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        return self._rules.explain(state, self._offered(actions))

    def to_prolog(self, *, values: bool = True) -> str:
        return str(self._rules.program(self._header(), values=values))

    def to_planner(self) -> str:
        """The policy with the learned operators: a program that solves a PDDL problem alone."""
        goals = self._rules.goals
        if goals is None:
            raise RelRLError(
                "this agent has no goal rules, so it has no planner: "
                "that takes a bias with regress/2, and a world that operators describe"
            )
        program = self._rules.program(self._header(), values=False)
        model = self._goals.operators(), self._goals.constant_facts()
        program.add_text(planner_text(goals.writer, *model, proposes=not self._kept))
        return str(program)

    # What there is to say about it.

    @property
    def _tells_actions_apart(self) -> bool:
        """Kept rules may leave nothing to learn."""
        return bool(
            self.policy.rules
            or self._latest.goals.clauses
            or (self._kept and self.experience.log.size)
        )

    def diagnosis(self) -> str | None:
        given = self._given + len(self.experience.log.demonstrations)
        if given and self.score is None and self._finished_at == self.experience.log.size:
            return self._gap if self._tells_actions_apart else self._unusable()
        if cause := super().diagnosis() or (self.score and self.score.fault):
            return ". ".join(filter(None, [cause, self._goals.remark()]))
        if self.validation and self.validation.fault:
            return f"in validation, {self.validation.fault}"
        return None

    def _unusable(self) -> str:
        """Why a log or a set of demonstrations gave no rule."""
        if self.experience.log.demonstrations:
            return (
                f"the demonstrations cover too little for any rule: give more, {self._more_tests()}"
            )
        if self.progress.has_signal:
            return f"the log covers too little for any rule: log more, {self._more_tests()}"
        return (
            f"the log covers too little: the reward is {self.progress.highest_reward:g} in all "
            f"{counted(self.progress.steps, 'step')}. Log episodes that reach a goal"
        )

    def _header(self) -> str:
        notes = [textwrap.fill(str(self.shortfall), 78)] if self.shortfall else []
        return "\n".join([super()._header(), *notes])

    def _sources(self) -> str:
        progress, shown = self.progress, len(self.experience.log.demonstrations)
        given = [
            counted(count, noun)
            for count, noun in ((self._given, "logged step"), (shown, "demonstration"))
            if count
        ]
        parts = [f"from {' and '.join(given)}"] if given else []
        if progress.episodes or not given:
            own = counted(progress.steps - self._given, "step")
            parts.append(f"in {counted(progress.episodes, 'episode')} ({own})")
        return ", and ".join(parts)
