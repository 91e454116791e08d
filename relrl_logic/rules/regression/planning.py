"""A short plan for one goal of a small problem, in the learned model.

The problem is grounded by relaxed reachability, states are bit sets, and the search is weighted A*
with the FF heuristic (Hoffmann and Nebel, 2001).
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relrl_logic.logic.terms import Atom, State, atom_text
from relrl_logic.model.operators.operator import ActionModel, Operator
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    Variable,
    filled,
    nested,
    predicates_of,
    variables_in_order,
)
from relrl_logic.queries.matching import succeeds

MOST_ACTIONS = 30_000
_MOST_STATES = 1500
_WEIGHT = 1.5
# An action outside the relaxed plan is looked at only when the others have not helped for this
# long.
_UNHELPFUL = 2.0


_Relaxed = list[tuple[int, int, int]]
"""For each effect: what it needs, what it supplies, and the number of its action."""


class PlanStep(NamedTuple):
    before: Facts
    operator: Operator
    values: Row


class _Effect(NamedTuple):
    """In a condition, the upper half of the bits stands for the atoms being false."""

    condition: int
    added: int
    deleted: int


class _Action(NamedTuple):
    operator: Operator
    values: Row
    precondition: int
    effects: tuple[_Effect, ...]


class Planner:
    """For the states that can be reached from `start`."""

    def __init__(self, model: ActionModel, start: Facts) -> None:
        self._model = model
        self.work = 0
        """Actions examined."""
        self.reachable = self._relaxed_closure(start)
        atoms = sorted(self.reachable.atoms, key=atom_text)
        self._bits = {atom: 1 << number for number, atom in enumerate(atoms)}
        self._size = len(atoms)
        # Of two actions that serve alike, the one that needs less gives the more general rule.
        simplest = sorted(model.operators, key=lambda o: (-o.probability, len(o.precondition)))
        self._actions = [action for operator in simplest for action in self._grounded(operator)]
        self._relaxed = [
            (action.precondition | effect.condition, effect.added | effect.deleted << self._size, n)
            for n, action in enumerate(self._actions)
            for effect in action.effects
        ]

    def _changes(self, literal: Literal) -> bool:
        return not predicates_of([literal]).isdisjoint(self._model.matcher.changing)

    def _solutions(
        self, facts: Facts, condition: Conjunction, given: dict[Variable, object]
    ) -> Iterator[dict[Variable, object]]:
        """With negations of what may change taken to hold."""
        relaxed = [x for x in condition if x.kind is not Kind.ABSENT or not self._changes(x)]
        sought = variables_in_order(condition)
        rows = self._model.matcher.query(relaxed, list(given), sought)(facts, *given.values())
        for row in itertools.islice(rows, MOST_ACTIONS):
            self.work += 30
            yield given | dict(zip(sought, row, strict=True))

    def _relaxed_closure(self, start: Facts) -> Facts:
        facts, done = start, -1
        while len(facts.atoms) > done and self.work < 300 * MOST_ACTIONS:
            done = len(facts.atoms)
            added = {
                filled(effect.atom, inner)
                for operator in self._model.operators
                for binding in self._solutions(facts, operator.precondition, {})
                for effect in operator.effects
                if effect.adds
                for inner in (
                    self._solutions(facts, effect.condition, binding)
                    if effect.condition
                    else [binding]
                )
            }
            facts = Facts(facts.atoms | added, start.fixed)
        return facts

    def _grounded(self, operator: Operator) -> Iterator[_Action]:
        for binding in self._solutions(self.reachable, operator.precondition, {}):
            effects: dict[int, list[int]] = {}
            for atom, adds, condition in operator.effects:
                ways = (
                    self._solutions(self.reachable, condition, binding) if condition else [binding]
                )
                for inner in ways:
                    masks = effects.setdefault(self._mask(condition, inner), [0, 0])
                    masks[not adds] |= self._bits.get(filled(atom, inner), 0)
            yield _Action(
                operator,
                tuple(binding[term] for term in operator.variables),
                self._mask(operator.precondition, binding),
                tuple(_Effect(condition, *masks) for condition, masks in effects.items()),
            )

    def _mask(self, condition: Conjunction, binding: dict[Variable, object]) -> int:
        mask = 0
        for literal in condition:
            if literal.kind is Kind.FACT:
                mask |= self._bits.get(filled(literal.atom, binding), 0)
            elif literal.kind is Kind.ABSENT:
                varying = [part for part in nested(literal.parts) if self._changes(part)]
                # Two facts that must not hold together are more than a mask can say.
                if len(varying) == 1:
                    query = self._model.matcher.query(
                        literal.parts, literal.arguments, varying[0].arguments
                    )
                    rows = query(self.reachable, *[binding[term] for term in literal.arguments])
                    mask |= self._state((varying[0].name, *row) for row in rows) << self._size
        return mask

    def _state(self, atoms: Iterable[Atom]) -> int:
        return sum({self._bits.get(atom, 0) for atom in atoms})

    def _truths(self, state: int) -> int:
        return state | (~state & ((1 << self._size) - 1)) << self._size

    def _goal(self, atom: Atom, holds: bool) -> int | None:
        bit = self._bits.get(atom)
        return None if bit is None else bit if holds else bit << self._size

    def _layers(self, reached: int, goal: int, waiting: _Relaxed) -> tuple[int, _Relaxed]:
        """What can be reached if nothing is ever lost, and who first supplies each atom."""
        suppliers = []
        while reached & goal != goal:
            self.work += len(waiting)
            missing, wider, later = ~reached, reached, []
            for entry in waiting:
                if entry[0] & missing:
                    later.append(entry)
                elif new := entry[1] & ~wider:
                    wider |= new
                    suppliers.append((entry[0], new, entry[2]))
            if wider == reached:
                break
            waiting, reached = later, wider
        return reached, suppliers

    def _relaxed_plan(self, truths: int, goal: int, relaxed: _Relaxed) -> set[int] | None:
        reached, suppliers = self._layers(truths, goal, relaxed)
        if not reached & goal:
            return None
        plan = set()
        for needs, supplies, number in reversed(suppliers):
            if supplies & goal:
                goal |= needs
                plan.add(number)
        return plan

    def is_lost(self, atoms: State, atom: Atom, holds: bool) -> bool:
        """True only if no plan can achieve the goal."""
        goal = self._goal(atom, holds)
        return (
            goal is None
            or not self._layers(self._truths(self._state(atoms)), goal, self._relaxed)[0] & goal
        )

    def plan(
        self, facts: Facts, atom: Atom, holds: bool, keeping: Iterable[Atom] = ()
    ) -> list[PlanStep] | None:
        """No step deletes one of the atoms that it is `keeping`."""
        goal = self._goal(atom, holds)
        numbers = (
            None
            if goal is None
            else self._search(self._state(facts.atoms), goal, self._state(keeping))
        )
        if numbers is None:
            return None
        steps = []
        for operator, values, _, _ in map(self._actions.__getitem__, numbers):
            allowed = self._model.matcher.query(operator.precondition, operator.variables)
            if not succeeds(allowed(facts, *values)):
                return None  # it breaks a negation that no mask could express
            steps.append(PlanStep(facts, operator, values))
            facts = Facts(self._model.applied(operator, facts, values), facts.fixed)
        return steps

    def _search(self, start: int, goal: int, kept: int) -> list[int] | None:
        relaxed = [entry for entry in self._relaxed if not entry[1] >> self._size & kept]
        order = itertools.count()
        frontier: list[tuple[float, float, int, int, tuple[int, ...], set[int] | None]] = [
            (0, 0, next(order), start, (), None)
        ]
        depths = {start: 0}
        estimates = 0
        while frontier and estimates < _MOST_STATES:
            *_, state, path, helpful = heapq.heappop(frontier)
            truths = self._truths(state)
            if helpful is None:
                estimates += 1
                helpful = self._relaxed_plan(truths, goal, relaxed)
            if helpful is None or depths[state] < len(path):
                continue
            missing, depth = ~truths, len(path) + 1
            self.work += len(self._actions)
            for number, action in enumerate(self._actions):
                if action.precondition & missing:
                    continue
                self.work += 30
                following = _applied(action, state, missing)
                if kept & ~following or depths.get(following, depth + 1) <= depth:
                    continue
                depths[following] = depth
                if self._truths(following) & goal:
                    return [*path, number]
                own, distance = None, len(helpful) + _UNHELPFUL
                if number in helpful:
                    estimates += 1
                    if (own := self._relaxed_plan(self._truths(following), goal, relaxed)) is None:
                        continue
                    distance = len(own)
                entry = (depth + _WEIGHT * distance, distance, next(order))
                heapq.heappush(frontier, (*entry, following, (*path, number), own))
        return None


def _applied(action: _Action, state: int, missing: int) -> int:
    added = deleted = 0
    for effect in action.effects:
        if not effect.condition & missing:
            added |= effect.added
            deleted |= effect.deleted
    return state & ~deleted | added
