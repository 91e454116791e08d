"""A user's rules, kept in front of those that an agent learns.

State predicates that only the kept rules use are added to the bias. A helper that the bias defines
in the same way is written once. One that clashes is exported as `kept_NAME`, so that each set of
rules keeps its meaning.
"""

from collections.abc import Sequence

from relrl_logic.errors import PrologError, RelRLError
from relrl_logic.logic import engine
from relrl_logic.logic.bias import Bias, Signature
from relrl_logic.logic.names import spellings, state_declaration
from relrl_logic.logic.terms import Atom, Predicate, State, indicator, list_text, string_text
from relrl_logic.logic.theory import Theory
from relrl_logic.policy.decision import Decision, Follower
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.program import Policy
from relrl_logic.policy.runner import near_miss
from relrl_logic.trees.clauses import ProgramText


def _undeclared(policy: Policy, bias: Bias) -> list[Predicate]:
    if not isinstance(policy, Policy):
        raise RelRLError(f"keep takes a Policy, such as Policy.from_file(path), not {policy!r}")
    needed = engine.ask(f"relrl_policy_keeping:needed_states({policy.runner.module})")
    known = {*bias.background, *(signature.predicate for signature in bias.states)}
    missing = [(name, arity) for name, arity in needed if (name, arity) not in known]
    for predicate in missing:
        if predicate in policy.runner.unknowns and (other := near_miss(predicate, known)):
            raise RelRLError(
                f"{policy.runner.unknowns[predicate]}: unknown predicate {indicator(predicate)}. "
                f"Did you mean {indicator(other)}? If not, declare it dynamic"
            )
    return missing


def bias_for(policy: Policy, bias: Bias) -> Bias:
    """The bias, made to declare all the state predicates that the policy's rules ask about."""
    lines = [
        state_declaration(Signature(name, ("any",) * arity), spelling)
        for (name, arity), spelling in spellings(_undeclared(policy, bias)).items()
    ]
    return bias.extended("\n".join(["% For the kept rules.", *lines])) if lines else bias


class KeptRules:
    """A policy's rules, without its last resort.

    They are run as they are exported, beside the bias, so they may call its background predicates.
    """

    def __init__(self, policy: Policy, theory: Theory) -> None:
        if missing := _undeclared(policy, theory.bias):
            raise RelRLError(
                f"{policy.name} asks about {indicator(missing[0])}, "
                f"which {theory.bias.name} does not declare"
            )
        self.policy = policy
        self._theory = theory
        program = ProgramText(theory, "")
        DecisionList(theory, []).add_to(program)
        self.add_to(program)
        trust = (policy.trusted, theory.bias.trusted)
        self._alone = Policy.from_text(
            str(program), f"<rules of {policy.name}>", trusted=None if None in trust else all(trust)
        )
        if not self._alone.memoryless:
            raise RelRLError(
                f"{policy.name}: rules that assert, retract or draw at random cannot be kept"
            )

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision | None:
        """None if no kept rule applies."""
        try:
            decision = self._alone.decide(state, actions)
        except PrologError:
            self.policy.decide(state, actions)  # the same error, with the lines of the user's file
            raise
        return None if decision.rule is None else decision

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation | None:
        return self._alone.explain(state, actions) if self.decide(state, actions) else None

    def follow(self, state: State) -> Follower | None:
        """Its decisions have no rule where no kept rule applies."""
        return self._alone.follow(state)

    def rule_texts(self) -> list[str]:
        return self._alone.rule_texts()

    def add_to(self, program: ProgramText) -> None:
        """Call this last: helpers are renamed where they clash with what the program has."""
        modules = f"{self.policy.runner.module},{self._theory.module}"
        sections = list_text(map(string_text, program.sections))
        rules, helpers = map(
            self.policy.clause_texts, engine.ask(f"relrl_policy_keeping:kept({modules},{sections})")
        )
        program.put_first("best_action", rules)
        if helpers:
            program.add_text("\n".join(["% What the kept rules need.\n", *helpers]))
