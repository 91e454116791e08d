"""The facts that hold in a problem now: which actions apply, and what they change.

Nothing is grounded in advance, so a step costs about as much as the change that it makes.
"""

from collections.abc import Iterable, Iterator, Set

from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.pddl.derivation import Stratum
from relrl_logic.worlds.pddl.facts import Facts
from relrl_logic.worlds.pddl.goals import Goal
from relrl_logic.worlds.pddl.matching import Query
from relrl_logic.worlds.pddl.model import Number, Problem
from relrl_logic.worlds.pddl.operators import Draw, Effects, Operator, Outcome, has_value


class Situation:
    def __init__(self, problem: Problem, goal: Goal) -> None:
        self._problem, self._needed = problem, goal.needed
        self._facts = facts = Facts(problem)
        facts.update((has_value(term[0], ()).predicate, *term[1:]) for term in problem.values)
        self._strata = []
        for axioms in problem.domain.strata:
            self._strata.append(Stratum(axioms, facts))
            self._strata[-1].refresh()
        self._changing = problem.changing()
        self._start = self.fluents()
        self._chances = Effects(problem.chances, (), facts, problem)
        self._operators = {
            key: Operator(schema, facts, problem) for key, schema in problem.domain.schemas.items()
        }
        self._rest_of_goal = [Query(facts, part) for part in goal.rest]
        self.unmet = sum((atom in facts) != wanted for atom, wanted in goal.needed)
        self._witness: Atom | None = None
        self._likeliest = list(self._operators.values())

    def fluents(self) -> State:
        """The facts whose predicates can change."""
        return self._facts.of(self._changing)

    def restore(self, fluents: State) -> None:
        now = self.fluents()
        self._update(fluents - now, now - fluents)

    def restart(self, draw: Draw) -> None:
        self.restore(self._start)
        outcome = Outcome()
        self._chances.collect((), draw, outcome)
        self._apply(outcome.added, set())

    def at_goal(self) -> bool:
        if self.unmet or self._problem.goal is None:
            return False
        return all(query.holds() for query in self._rest_of_goal)

    def actions(self) -> list[Atom]:
        """In the domain's order of schemas, then alphabetical."""
        return [action for each in self._operators.values() for action in sorted(each.instances())]

    def some_actions(self, most: int) -> list[Atom]:
        return [action for each in self._operators.values() for action in each.sample(most)]

    def unordered_actions(self) -> Iterator[Atom]:
        return (action for each in self._operators.values() for action in each.instances())

    def offers(self, action: Atom) -> bool:
        operator = self._operators.get((action[0], len(action) - 1))
        return operator is not None and operator.applies(action[1:])

    def is_dead_end(self) -> bool:
        """Tries the action that was found last time, and then its schema first."""
        if self._witness is not None and self.offers(self._witness):
            return False
        for place, operator in enumerate(self._likeliest):
            self._witness = operator.some_instance()
            if self._witness is not None:
                self._likeliest = self._likeliest[place:] + self._likeliest[:place]
                return False
        return True

    def take(self, action: Atom, draw: Draw) -> tuple[State, State, Number]:
        """What became true, what became false, and what the metric gained."""
        outcome = Outcome(gain=self._problem.metric.per_step)
        values = tuple(map(str, action[1:]))
        self._operators[action[0], len(values)].effects.collect(values, draw, outcome)
        return *self._apply(outcome.added, outcome.deleted), outcome.gain

    def undo(self, added: State, deleted: State) -> None:
        self._update(deleted, added)

    def _apply(self, true: Set[Atom], false: Set[Atom]) -> tuple[State, State]:
        """An atom that is both added and deleted ends up true."""
        facts = self._facts
        added = frozenset([atom for atom in true if atom not in facts])
        deleted = frozenset([atom for atom in false - true if atom in facts])
        facts.update(added, deleted)
        for stratum in self._strata:
            if any(atom[0] in stratum.inputs for atom in added | deleted):
                gained, lost = stratum.refresh()
                added, deleted = added | gained, deleted | lost
        self._count(added, deleted)
        return added, deleted

    def _update(self, added: State, deleted: State) -> None:
        self._facts.update(added, deleted)
        self._count(added, deleted)

    def _count(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> None:
        needed = self._needed
        for atoms, true in ((added, True), (deleted, False)):
            for atom in atoms:
                self.unmet += ((atom, not true) in needed) - ((atom, true) in needed)
