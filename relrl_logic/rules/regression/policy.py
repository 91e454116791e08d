"""Goal rules at work. They run as the Prolog text that is exported, so the two cannot differ."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from relrl_logic.logic.interface import state_interface
from relrl_logic.logic.terms import Atom, State, quote
from relrl_logic.logic.theory import Theory
from relrl_logic.policy.decision import Decision, Follower
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.program import Policy
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.rules.regression.writing import GoalWriter
from relrl_logic.trees.clauses import ProgramText

Decider = Callable[[State, Sequence[Atom]], Decision]


class GoalPolicy:
    def __init__(self, goals: GoalProgram, theory: Theory) -> None:
        self.goals, self._bias = goals, theory.bias
        self.writer = GoalWriter(goals, theory)

    @cached_property
    def _policy(self) -> Policy:
        # It holds nothing of the bias's own rules, and calls only state predicates, so it is safe
        # whoever saved it.
        states = [(self._bias.spelling(s.predicate), len(s.types)) for s in self._bias.states]
        parts = [
            *(f":- dynamic(({quote(name)})/{arity})." for name, arity in states),
            self.writer.entry,
            "best_action([Action|_], Action).",
            self.writer.text,
        ]
        text = "\n".join(parts)
        return Policy.from_text(f"{text}\n{state_interface(self._bias, text)}\n", "<goal rules>")

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision | None:
        decision = self._policy.decide(state, actions)
        return None if decision.rule is None else decision

    def rule_texts(self) -> list[str]:
        return self.writer.rules

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation | None:
        return self._policy.explain(state, actions) if self.decide(state, actions) else None

    def follow(self, state: State, whole: Decider) -> Follower | None:
        """`whole` decides wherever the rules cannot do without the list of actions."""
        own = self._policy.follow(state)
        return own and _Following(own, state, whole)

    def add_to(self, program: ProgramText) -> None:
        program.put_first("best_action", [self.writer.entry])
        program.add_text(self.writer.text)


class _Following:
    def __init__(self, own: Follower, state: State, whole: Decider) -> None:
        self._own, self._state, self._whole = own, set(state), whole
        self.propose = own.propose

    def update(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> None:
        new, gone = list(added), list(deleted)
        self._own.update(new, gone)
        self._state.difference_update(gone)
        self._state.update(new)

    def decide(self, actions: Sequence[Atom]) -> Decision:
        return self._whole(frozenset(self._state), actions)
