"""One policy from all the sources of rules: those kept, those regressed, and those induced."""

from collections.abc import Sequence
from dataclasses import replace

from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.viewer import Viewer
from relrl_logic.policy import qvalues
from relrl_logic.policy.decision import Decision, Follower
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.kept import KeptRules
from relrl_logic.rules.regression.policy import GoalPolicy
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.training.fit import Fit
from relrl_logic.training.trials import Rival
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.forest import action_heads


class RuleStack:
    """The first rule that applies chooses, in that order of the sources."""

    def __init__(self, fit: Fit, kept: KeptRules | None, theory: Theory, viewer: Viewer) -> None:
        self.fit, self._kept, self._theory, self._viewer = fit, kept, theory, viewer
        self.goals = GoalPolicy(fit.goals, theory) if fit.goals.clauses else None
        self._leaders = [each for each in (kept, self.goals) if each]

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return self.decide(state, actions).action

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision:
        before = 0
        for leader in self._leaders:
            if decision := leader.decide(state, actions):
                break
            before += len(leader.rule_texts())
        else:
            with self._viewer.showing(state) as stored:
                decision = self.fit.policy.decide(stored, actions)
        return decision if decision.rule is None else decision._replace(rule=before + decision.rule)

    def follow(self, state: State) -> Follower | None:
        """Goal rules bind their own action, so they need no list of those on offer."""
        return self.goals.follow(state, self.decide) if self.goals and not self._kept else None

    def leading_texts(self) -> list[str]:
        """The clauses that come before the induced ones."""
        return [text for leader in self._leaders for text in leader.rule_texts()]

    def rule_texts(self) -> list[str]:
        return self.leading_texts() + self.fit.policy.rule_texts()

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        stored, q = self._theory.store(state), self.fit.q
        if self._kept and (found := self._kept.explain(state, actions)):
            return found
        if self.goals and (found := self.goals.explain(state, actions)):
            value = float(q.scores(stored, [found.action])[0])
            return replace(found, value=value, rule=self.decide(state, actions).rule)
        return self.fit.policy.explain(stored, actions, q, len(self.leading_texts()))

    def program(self, header: str, *, values: bool) -> ProgramText:
        program = ProgramText(self._theory, header)
        self.fit.policy.add_to(program)
        if self.goals:
            self.goals.add_to(program)
        if values:
            qvalues.add_q_value(program, self.fit.q)
        if self._kept:
            self._kept.add_to(program)
        program.number(self.rule_texts())
        return program


def by_source(fit: Fit, induced: Sequence[Rival], theory: Theory) -> list[Rival]:
    """The policies that a fit's two sources of rules give, those that carry furthest first."""
    alone = replace(fit, policy=DecisionList(theory, action_heads(theory.bias)))
    lists = [Rival(replace(each.fit, goals=GoalProgram())) for each in induced]
    return [Rival(alone), Rival(fit), *lists]
