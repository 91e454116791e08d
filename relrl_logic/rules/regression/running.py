"""Running goal rules in the learned model. States remember what each rule does in them."""

import random
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from relrl_logic.logic.terms import Atom, State
from relrl_logic.model.operators.operator import ActionModel
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import Literal
from relrl_logic.queries.matching import compiled
from relrl_logic.rules.regression.planning import Planner, PlanStep
from relrl_logic.rules.regression.program import GoalClause
from relrl_logic.rules.regression.rule import GoalRule, target_of


class Runnable:
    def __init__(self, rule: GoalRule, clause: GoalClause, model: ActionModel) -> None:
        self.rule, self.clause, self._graphs = rule, clause, model.matcher.graphs
        self._queries = [
            (action[0], compiled((*clause.body, *condition), (), action[1:], self._graphs))
            for action, condition in clause.choices
        ]

    def action(self, facts: Facts) -> Atom | None:
        for name, query in self._queries:
            for row in query(facts):
                return (name, *row)
        return None


class Node:
    __slots__ = ("actions", "facts", "outcomes", "planned", "unmet")

    def __init__(self, facts: Facts, unmet: int) -> None:
        self.facts, self.unmet = facts, unmet
        self.actions: dict[Runnable, Atom | None] = {}
        self.outcomes: dict[Atom, list[tuple[float, Node]]] = {}
        self.planned: set[tuple[str, Row, bool]] = set()
        """The goals that a plan has been sought for."""


class End(Enum):
    SOLVED = auto()
    STUCK = auto()
    CYCLE = auto()


class Firing(NamedTuple):
    node: Node
    by: Runnable
    action: Atom


class Run(NamedTuple):
    firings: list[Firing]
    last: Node
    end: End

    @property
    def unmet(self) -> int:
        """The fewest goals that were ever left."""
        return min(node.unmet for node in (self.last, *(each.node for each in self.firings)))


def _wanted(goal: Literal, row: Row) -> tuple[Atom, bool]:
    target = target_of(goal)
    return ((target.parts[0] if target.parts else target).name, *row), not target.parts


class Problem:
    def __init__(
        self, model: ActionModel, goals: Sequence[Literal], start: Facts, seed: int
    ) -> None:
        """`seed` draws the outcomes that are left to chance."""
        self.model, self._seed, self._fixed = model, seed, start.fixed
        self.goals = goals
        self._goals = [(goal, model.matcher.query([goal], (), goal.arguments)) for goal in goals]
        self._nodes: dict[State, Node] = {}
        self._start = start.atoms
        self._origin = self
        self._planner: Planner | None = None
        self.work = 0
        """Rules tried on states that were new to them."""
        self.size = len(start.listed())

    @property
    def start(self) -> Node:
        return self.node(self._start)

    @property
    def planner(self) -> Planner:
        origin = self._origin
        origin._planner = origin._planner or Planner(self.model, origin.start.facts)
        return origin._planner

    def plan(self, node: Node, goal: Literal, row: Row, *, careful: bool = False) -> list[PlanStep]:
        """Empty if none is found. A `careful` plan undoes no goal that is met."""
        return (
            self.planner.plan(node.facts, *_wanted(goal, row), self.met(node) if careful else ())
            or []
        )

    def met(self, node: Node) -> set[Atom]:
        """The facts that hold and are asked for."""
        asked = (
            _wanted(goal, row) for goal in self.goals for row in node.facts.rows(goal.predicate)
        )
        return {atom for atom, holds in asked if holds and atom in node.facts.atoms}

    def lost_goals(self, node: Node) -> list[tuple[Literal, Row]]:
        """Those that no plan can reach any more."""
        is_lost, atoms = self.planner.is_lost, node.facts.atoms
        return [each for each in self.pending(node.facts) if is_lost(atoms, *_wanted(*each))]

    @property
    def planning_work(self) -> float:
        """In the units of `work`."""
        return self._planner.work / 200 if self._planner else 0

    def starting_at(self, later: Facts, seed: int) -> "Problem":
        variant = Problem(self.model, self.goals, later, seed)
        variant._origin = self
        return variant

    @property
    def remembered(self) -> int:
        return len(self._nodes)

    def forget(self) -> None:
        self._nodes.clear()

    def pending(self, facts: Facts) -> list[tuple[Literal, Row]]:
        return [(goal, row) for goal, query in self._goals for row in query(facts)]

    def node(self, atoms: State) -> Node:
        if atoms not in self._nodes:
            facts = Facts(atoms, self._fixed)
            self._nodes[atoms] = Node(facts, len(self.pending(facts)))
            self.work += 4
        return self._nodes[atoms]

    def outcomes(self, node: Node, action: Atom) -> list[tuple[float, Node]]:
        if action not in node.outcomes:
            found = self.model.outcomes(node.facts, action)
            node.outcomes[action] = [(chance, self.node(atoms)) for chance, atoms in found]
        return node.outcomes[action]

    def action(self, node: Node, rule: Runnable) -> Atom | None:
        if rule not in node.actions:
            self.work += 1
            node.actions[rule] = rule.action(node.facts)
        return node.actions[rule]

    def run(self, rules: Sequence[Runnable]) -> Run:
        node = self.start
        firings: list[Firing] = []
        chance: random.Random | None = None
        since_chance: set[Node] = set()
        while node.unmet:
            if node in since_chance or len(firings) > 200 + 10 * self.size:
                return Run(firings, node, End.CYCLE)
            since_chance.add(node)
            known = node.actions
            for rule in rules:
                action = known[rule] if rule in known else self.action(node, rule)
                if action is not None and (outcomes := self.outcomes(node, action)):
                    break
            else:
                return Run(firings, node, End.STUCK)
            firings.append(Firing(node, rule, action))
            node = outcomes[0][1]
            if len(outcomes) > 1:
                chance = chance or random.Random(self._seed)
                (node,) = chance.choices([n for _, n in outcomes], [p for p, _ in outcomes])
                since_chance.clear()
        return Run(firings, node, End.SOLVED)
