"""The rules found so far, and the orders in which they can be listed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from relrl_logic.model.operators.operator import ActionModel
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    matched,
    nested,
)
from relrl_logic.queries.matching import succeeds
from relrl_logic.queries.ordering import UnboundError
from relrl_logic.rules.regression.planning import PlanStep
from relrl_logic.rules.regression.program import GoalProgram, clause_of
from relrl_logic.rules.regression.regress import Regressor
from relrl_logic.rules.regression.routes import Routes
from relrl_logic.rules.regression.rule import GoalRule, Purpose
from relrl_logic.rules.regression.running import Node, Problem, Runnable
from relrl_logic.rules.regression.simplify import covers, simplified

MOST_RULES = 200

_LAST = 1000.0


@dataclass(frozen=True, eq=False)
class Order:
    """Rules are listed by the tier of their purpose, and within it by the steps that are left.

    In that order a rule's successor comes before it, so that following the list makes progress.
    """

    tiers: Mapping[Purpose, float] = field(default_factory=dict)
    promoted: Mapping[GoalRule, float] = field(default_factory=dict)
    """What counts in place of a rule's steps."""
    guards: Mapping[str, Conjunction] = field(default_factory=dict)
    """What must hold before a goal of this name is taken up."""
    dropped: frozenset[GoalRule] = frozenset()
    added: tuple[GoalRule, ...] = ()
    """Rules that no plan gave: preferences, and generalisations of dropped ones."""

    def tier(self, rule: GoalRule) -> float:
        return self.tiers.get(rule.purpose, 0.0 if rule.goal.kind is Kind.PENDING else _LAST)

    def level(self, rule: GoalRule) -> float:
        return self.promoted.get(rule, rule.steps)


class Rulebook:
    def __init__(self, model: ActionModel) -> None:
        self.model, self._matcher = model, model.matcher
        self.routes = Routes(model)
        self._regressor = Regressor(model, self.routes)
        self.rules: list[GoalRule] = []
        self.work = 0
        """For making and compiling rules, in the units of `Trials.work`."""
        self._runnable: dict[tuple[GoalRule, Conjunction], Runnable] = {}
        self._plans: list[tuple[Literal, Row, list[PlanStep]]] = []
        self._lists: WeakKeyDictionary[Order, list[Runnable]] = WeakKeyDictionary()

    def listed(self, order: Order) -> list[Runnable]:
        if order not in self._lists:
            self._lists[order] = self._listed(order)
        return self._lists[order]

    def _listed(self, order: Order) -> list[Runnable]:
        rules = [rule for rule in (*self.rules, *order.added) if rule not in order.dropped]
        rules.sort(key=lambda r: (order.tier(r), order.level(r), r.steps, r.moves is not None))
        return [
            self._compiled(rule, () if rule.prepares else order.guards.get(rule.purpose.goal, ()))
            for rule in rules
        ]

    def _compiled(self, rule: GoalRule, guards: Conjunction) -> Runnable:
        if (rule, guards) not in self._runnable:
            self.work += 2 * len(rule.body)
            clause = clause_of(rule, guards, self._matcher.statistics)
            self._runnable[rule, guards] = Runnable(rule, clause, self.model)
        return self._runnable[rule, guards]

    def program(self, order: Order) -> GoalProgram:
        clauses = tuple(each.clause for each in self.listed(order))
        kinds = (Kind.REACHES, Kind.TOWARD, Kind.NEAREST)
        names = {x.name for clause in clauses for x in nested(clause.body) if x.kind in kinds}
        maps = [(name, plan) for name, plan in self._matcher.maps.items() if name in names]
        return GoalProgram(clauses, tuple(maps), tuple(order.guards.items()))

    def learn(
        self,
        problem: Problem,
        node: Node,
        goal: Literal,
        row: Row,
        order: Order,
        *,
        careful: bool = False,
    ) -> bool:
        """Plans for a goal and regresses it. True if that gave a new rule."""
        if (goal.name, row, careful) in node.planned or len(self.rules) >= MOST_RULES:
            return False
        node.planned.add((goal.name, row, careful))
        plan = problem.plan(node, goal, row, careful=careful)
        chains = len(self._regressor.chains)
        is_new = self._regress(goal, row, plan, order)
        if len(self._regressor.chains) > chains:
            # Earlier plans followed one link of the chain, and their rules can now say more.
            self.rules = []
            for each in (*self._plans, (goal, row, plan)):
                is_new |= self._regress(*each, order)
        if is_new:
            self._plans.append((goal, row, plan))
        return is_new

    def rules_for(self, problem: Problem, node: Node, goal: Literal, row: Row) -> list[GoalRule]:
        """From a new plan. They are neither simplified nor added."""
        return self._regressor.rules(goal, row, problem.plan(node, goal, row))

    def _regress(self, goal: Literal, row: Row, plan: Sequence[PlanStep], order: Order) -> bool:
        found = [simplified(rule, self._matcher) for rule in self._regressor.rules(goal, row, plan)]
        self.work += sum(5 * len(rule.body) + len(self.rules) for rule in found if rule)
        return sum(self.add(rule, order) for rule in found if rule is not None) > 0

    def add(self, rule: GoalRule, order: Order) -> bool:
        for known in self.rules:
            is_same = known.choices[0].action[0] == rule.choices[0].action[0]
            if covers(known, rule) and (known not in order.dropped or is_same):
                return False
        if not self.can_run(rule):
            return False
        self.rules = [r for r in self.rules if r in order.promoted or not covers(rule, r)] + [rule]
        self._lists.clear()
        return True

    def can_run(self, rule: GoalRule) -> bool:
        """Whether some order of its literals binds every variable in time."""
        try:
            self._compiled(rule, ())
        except UnboundError:
            return False
        return True

    def ready_goals(self, problem: Problem, node: Node, order: Order) -> list[tuple[Literal, Row]]:
        def is_ready(goal: Literal, row: Row) -> bool:
            ready = Literal(Kind.READY, goal.name, goal.arguments, order.guards.get(goal.name, ()))
            query = self._matcher.query([ready], goal.arguments)
            return succeeds(query(node.facts, *row))

        return [each for each in problem.pending(node.facts) if is_ready(*each)]

    def serves(self, rule: GoalRule, facts: Facts, row: Row) -> bool:
        """Whether a rule applies to the goal with these arguments."""
        binding = matched(("", *rule.goal.arguments), ("", *row), {})
        return binding is not None and succeeds(
            self._matcher.query([rule.goal, *rule.body], list(binding))(facts, *binding.values())
        )

    def served(self, rule: GoalRule, facts: Facts, action: tuple[object, ...]) -> Iterator[Row]:
        """The arguments of the goals for which a rule would take this action."""
        for pattern, condition in rule.choices:
            if (binding := matched(pattern, action, {})) is not None:
                body = [rule.goal, *rule.body, *condition]
                query = self._matcher.query(body, list(binding), rule.goal.arguments)
                yield from query(facts, *binding.values())
