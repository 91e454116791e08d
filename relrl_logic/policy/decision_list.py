"""A policy tree in the form of a decision list: the first rule that some action satisfies wins."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relrl_logic.logic.quantities import split
from relrl_logic.logic.query import Head, Path, Test, joined
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.logic.writing import Clause, library_goal, named
from relrl_logic.policy.decision import Decision
from relrl_logic.policy.explanation import Explanation, Offer, explanation, rule_name
from relrl_logic.policy.preferences import in_order, write_rule
from relrl_logic.policy.shortlist import Shortlist
from relrl_logic.trees.clauses import ProgramText, counted
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tree import Node, Tree

_MANY_ACTIONS = 200
_FALLBACK = "best_action([Action|_], Action)."


class Rule(NamedTuple):
    path: Path
    support: int
    """The training situations in which this rule chose."""


class DecisionList:
    def __init__(self, theory: Theory, heads: Sequence[Head], rules: Sequence[Rule] = ()) -> None:
        self._theory = theory
        self.rules = list(rules)
        self._preferring = {at for at, rule in enumerate(rules) if split(rule.path)[1]}
        self.forest = Forest(self._tree(head) for head in heads)
        """A leaf's value is the position of its rule, so the lowest wins."""

    def _tree(self, head: Head) -> Tree:
        node = Node(len(self.rules))
        for position, (path, support) in reversed(list(enumerate(self.rules))):
            if path.head == head:
                leaf = Node(position, support)
                node = Node(test=joined(path.tests), children=(leaf, node)) if path.tests else leaf
        return Tree(self._theory, head, node)

    @property
    def paths(self) -> list[Path]:
        return [rule.path for rule in self.rules]

    def prefers(self, rule: int) -> bool:
        """Whether the rule at this position ends in preferences."""
        return rule in self._preferring

    def choose(self, state: StoredState, actions: Sequence[Atom]) -> int:
        """The position of the action that the earliest rule prefers, or else of its first."""
        return actions.index(self.decide(state, actions).action)

    def decide(self, state: StoredState, actions: Sequence[Atom]) -> Decision:
        """What `choose` picks, and by which rule."""
        is_long = len(actions) > _MANY_ACTIONS
        tried = [self._shortlist.choose(state, actions)] if is_long else actions
        positions = self.forest.scores(state, tried)
        first = int(positions.min())
        if first == len(self.rules):
            return Decision(tried[0], None)
        rule, rivals = (
            self.rules[first].path,
            [tried[n] for n in np.flatnonzero(positions == first).tolist()],
        )
        if self.prefers(first):
            if is_long:
                rivals = [each for each in actions if predicate_of(each) == rule.head.predicate]
            if len(rivals) > 1:
                rivals = in_order(self._theory, rule, state, rivals)
        return Decision(rivals[0], first)

    def rule_texts(self) -> list[str]:
        return [self._clause(path).text for path in self.paths]

    @cached_property
    def _shortlist(self) -> Shortlist:
        heads = [tree.head for tree in self.forest.trees.values()]
        return Shortlist(self._theory, heads, self.paths)

    def explain(
        self, state: StoredState, actions: Sequence[Atom], q: Forest, before: int = 0
    ) -> Explanation:
        """`before` counts the rules that are tried ahead of these."""
        positions = self.forest.scores(state, actions)
        ranked = [actions[index] for index in np.argsort(positions, kind="stable")]
        first = int(positions.min())
        if first < len(self.rules):
            path = self.rules[first].path
            clause = self._clause(path)
            if self.prefers(first):
                rivals = int((positions == first).sum())
                ranked[:rivals] = in_order(self._theory, path, state, ranked[:rivals])
        else:
            path = Path(self.forest.trees[predicate_of(ranked[0])].head)
            clause = Clause(_FALLBACK, [])
        example = Example.of((state,), ranked[0])
        found = explanation(self._theory, ranked, q.scores(state, ranked), clause, path, example)
        rules = [before + int(n) if n < len(self.rules) else None for n in np.sort(positions)]
        offers = [
            Offer(action, "no rule" if rule is None else rule_name(rule))
            for action, rule in zip(ranked, rules, strict=True)
        ]
        return replace(found, by_rules=True, rule=rules[0], offers=offers, path=None)

    def _clause(self, path: Path) -> Clause:
        action, offer = path.head.term, named("Actions")
        offered = Test((library_goal(self._theory, "member", action, offer),))
        return write_rule(self._theory, ("best_action", offer, action), offered, path)

    def add_to(self, program: ProgramText, first: Sequence[str] = ()) -> None:
        """`first` has clauses of best_action/2 that come before the rules."""
        clauses = [
            f"% {counted(support, 'situation')}\n{self._clause(path).text}"
            for path, support in self.rules
        ]
        program.add(
            "best_action(+Actions, -Action)",
            "The policy. The first clause that holds for some action chooses.",
            [*first, *clauses, f"% otherwise\n{_FALLBACK}"],
        )
        program.number(self.rule_texts())

    def label(self, leaf: Node) -> str:
        if leaf.value == len(self.rules):
            return "last resort"
        return f"choice {leaf.value + 1}  ({counted(leaf.support, 'situation')})"
