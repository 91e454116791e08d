"""Rules that keep a goal that is met from being undone by a conditional effect.

No plan for one goal takes a book out of the case once it has arrived, yet the next move would carry
it off again. So the effect's condition becomes something to change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl_logic.logic.terms import predicate_of
from relrl_logic.model.operators.operator import Effect
from relrl_logic.queries.literals import (
    Kind,
    Literal,
    fact,
    filled,
    matched,
    variable,
    variables_in_order,
)
from relrl_logic.rules.regression.rule import GoalRule, target_of
from relrl_logic.rules.regression.rulebook import Rulebook
from relrl_logic.rules.regression.running import Firing, Problem
from relrl_logic.rules.regression.simplify import simplified

# Beyond the variables of any rule.
_FIRST_UNUSED = 10_000


def protections(
    book: Rulebook, problem: Problem, firings: Sequence[Firing]
) -> Iterator[list[GoalRule]]:
    done = set()
    for firing in firings:
        for goal, effect, cause, row in _undoings(problem, firing):
            if (goal, effect, cause) not in done:
                done.add((goal, effect, cause))
                changed = fact((cause.name, *map(variable, range(len(row)))))
                rules = book.rules_for(problem, firing.node, changed, row)
                found = [
                    simplified(_only_for(r, goal, effect, cause), book.model.matcher) for r in rules
                ]
                yield [rule for rule in found if rule is not None and book.can_run(rule)]


def _undoings(
    problem: Problem, firing: Firing
) -> Iterator[tuple[Literal, Effect, Literal, tuple[object, ...]]]:
    """A kind of goal, an effect that deleted one, and a fact that made it, with its arguments."""
    matcher, facts = problem.model.matcher, firing.node.facts
    for operator in problem.model.operators:
        binding = matched(operator.action, firing.action, {})
        for effect in operator.effects if binding is not None else ():
            goals = [
                g for g in problem.goals if target_of(g).predicate == predicate_of(effect.atom)
            ]
            causes = [
                x for x in effect.condition if x.kind is Kind.FACT and not matcher.is_fixed([x])
            ]
            for goal, cause in ((g, c) for g in goals for c in causes if not effect.adds):
                marker = fact((goal.name, *effect.atom[1:]))
                body = [*operator.precondition, *effect.condition, fact(effect.atom), marker]
                query = matcher.first(body, list(binding or {}), cause.arguments)
                if (row := next(query(facts, *(binding or {}).values()), None)) is not None:
                    yield goal, effect, cause, row


def _only_for(rule: GoalRule, goal: Literal, effect: Effect, cause: Literal) -> GoalRule:
    """The rule, for where the cause is about a goal that is met."""
    own = variables_in_order([fact(effect.atom)])
    names = {term: variable(_FIRST_UNUSED + number) for number, term in enumerate(own)}
    met = filled(effect.atom, names | dict(zip(cause.arguments, rule.goal.arguments, strict=True)))
    return replace(rule, body=(*rule.body, fact((goal.name, *met[1:])), fact(met)))
