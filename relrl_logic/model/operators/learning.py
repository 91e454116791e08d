"""Operators from experience.

For each action: find the objects that it affects without naming them, cover the changes with
effects and learn their conditions, group the effects that are left to chance into outcomes, and
learn the precondition from where the action was on offer and did something.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of
from relrl_logic.model.operators.conditions import (
    Concept,
    ConditionLearner,
    Example,
    Trial,
    without_equalities,
)
from relrl_logic.model.operators.operator import ActionModel, Effect, Operator
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import (
    OBJECT,
    Conjunction,
    Literal,
    Variable,
    fact,
    filled,
    matched,
    renamed,
    variable,
    variables_in_order,
)
from relrl_logic.queries.matching import Matcher

_MOST_UNNAMED = 4
_MOST_EFFECTS = 16
_MOST_OUTCOMES = 4
_OFFERS_PER_STATE = 3


class Change(NamedTuple):
    """An action that was taken. `after` holds the changing facts."""

    before: Facts
    action: Atom
    after: State


class Offer(NamedTuple):
    facts: Facts
    actions: frozenset[Atom]


class _Step(NamedTuple):
    facts: Facts
    values: Row
    after: State

    @property
    def changes(self) -> list[tuple[Atom, bool]]:
        changed = sorted(self.facts.atoms ^ self.after, key=atom_text)
        return [(atom, atom in self.after) for atom in changed]


def learn_operators(
    changes: Sequence[Change],
    offers: Sequence[Offer],
    matcher: Matcher,
    conditions: ConditionLearner,
) -> ActionModel:
    by_action: dict[Predicate, list[Change]] = {}
    for change in changes:
        by_action.setdefault(predicate_of(change.action), []).append(change)
    operators = [
        operator
        for action, own in sorted(by_action.items())
        for operator in _ActionLearner(action, own, matcher, conditions).operators(offers)
    ]
    return ActionModel(operators, matcher)


class _ActionLearner:
    def __init__(
        self,
        action: Predicate,
        changes: Sequence[Change],
        matcher: Matcher,
        conditions: ConditionLearner,
    ) -> None:
        self._matcher, self._conditions = matcher, conditions
        self._name, self._arity = action
        self._variables = tuple(map(variable, range(self._arity)))
        self._anchors: list[Literal] = []
        steps = [_Step(before, taken[1:], after) for before, taken, after in changes]
        self._steps = [step for step in steps if step.after != step.facts.atoms]
        self._idle = [step for step in steps if step.after == step.facts.atoms]

    def operators(self, offers: Sequence[Offer]) -> Iterator[Operator]:
        if not self._steps:
            return
        while len(self._variables) < self._arity + _MOST_UNNAMED and self._name_an_object():
            pass
        sure, chancy = self._effects()
        outcomes = self._outcomes(sure, chancy)
        failures = self._failures(sure + chancy)
        concept = self._precondition(offers, sure, failures)
        for case in self._conditions.cases(concept):
            unlucky = Concept(concept.variables, 0, (), failures)
            tries = sum(count for _, count in outcomes)
            tries += len(self._conditions.mistakes(unlucky, case, len(failures)))
            precondition, values = without_equalities(case)
            for own, count in outcomes:
                yield Operator(
                    filled((self._name, *self._variables[: self._arity]), values),
                    tuple(term for term in self._variables if term not in values),
                    precondition,
                    tuple(
                        Effect(filled(atom, values), adds, renamed(condition, values))
                        for atom, adds, condition in (*sure, *own)
                    ),
                    count / tries,
                )

    def _patterns(self, atom: Atom, step: _Step) -> list[Atom]:
        """The ways to write an atom, with new variables for objects that have no other name."""
        new = [
            value
            for value in dict.fromkeys(atom[1:])
            if value not in step.values  # a constant gets one too, as it may be a coincidence
        ]
        first = len(self._variables)
        variables = (*self._variables, *(variable(first + n) for n in range(len(new))))
        patterns = self._conditions.liftings(atom, variables, (*step.values, *new))
        return [self._renumbered(pattern) for pattern in patterns]

    def _own(self, pattern: Atom) -> list[Variable]:
        return [term for term in variables_in_order([fact(pattern)]) if term not in self._variables]

    def _renumbered(self, pattern: Atom) -> Atom:
        first = len(self._variables)
        return filled(pattern, {t: variable(first + n) for n, t in enumerate(self._own(pattern))})

    def _name_an_object(self) -> bool:
        """Adds the objects that one fact always picks out, if many steps change their facts."""
        unnamed = [
            {v for atom, _ in step.changes if not self._is_named(atom, step) for v in atom[1:]}
            - set(step.values)
            for step in self._steps
        ]
        seeds = [pair for pair in zip(self._steps, unnamed, strict=True) if pair[1]][:5]
        anchors = dict.fromkeys(
            pattern
            for step, objects in seeds
            for atom in step.facts.listed()
            if atom[0] != OBJECT and not objects.isdisjoint(atom[1:])
            for pattern in self._patterns(atom, step)
        )
        best: tuple[Atom, list[Row]] | None = None
        merit = (len(self._steps) / 4, 0, False)
        for anchor in filter(self._own, anchors):
            if (rows := self._only_solutions(anchor)) is not None:
                hits = sum(objects >= set(row) for objects, row in zip(unnamed, rows, strict=True))
                named = len(set(anchor[1:]).intersection(self._variables))
                own = (hits, named, predicate_of(anchor) in self._matcher.changing)
                if own > merit:
                    best, merit = (anchor, rows), own
        if best is not None:
            self._anchors.append(fact(best[0]))
            self._variables += tuple(self._own(best[0]))
            pairs = zip(self._steps, best[1], strict=True)
            self._steps = [step._replace(values=step.values + row) for step, row in pairs]
        return best is not None

    def _is_named(self, atom: Atom, step: _Step) -> bool:
        return bool(self._conditions.liftings(atom, self._variables, step.values))

    def _only_solutions(self, anchor: Atom) -> list[Row] | None:
        query = self._matcher.query([fact(anchor)], self._variables, self._own(anchor))
        rows = []
        for step in self._steps:
            match list(query(step.facts, *step.values)):
                case [row]:
                    rows.append(row)
                case _:
                    return None
        return rows

    def _effects(self) -> tuple[list[Effect], list[Effect]]:
        """Those that always happen when their conditions hold, and the others."""
        found: list[tuple[Effect, bool]] = []
        # Additions come first, since an atom that is both added and deleted stays.
        for adds in (True, False):
            added = [self._predicted([effect for effect, _ in found], step) for step in self._steps]
            found += self._covering(added, adds=adds)
        return [e for e, is_chance in found if not is_chance], [
            e for e, is_chance in found if is_chance
        ]

    def _covering(self, added: list[set[Atom]], *, adds: bool) -> Iterator[tuple[Effect, bool]]:
        """Effects for the changes of one sign, each with whether it is left to chance."""
        left = [[atom for atom, sign in step.changes if sign == adds] for step in self._steps]
        refused: set[Atom] = set()
        for _ in range(_MOST_EFFECTS):
            patterns = [each for each in self._likeliest_patterns(left) if each not in refused]
            if not patterns:
                return
            concepts = {each: self._concept(each, adds, left, added) for each in patterns}
            pattern = max(concepts, key=lambda each: self._merit(each, concepts[each]))
            concept, always = concepts[pattern], self._merit(pattern, concepts[pattern])[0]
            cases = [()] if always else self._conditions.cases(concept)
            by_chance = [bool(self._conditions.mistakes(concept, case, 1)) for case in cases]
            if self._own(pattern) and any(by_chance):
                refused.add(pattern)  # an effect on any of many objects is nothing to plan with
                continue
            yield from zip((Effect(pattern, adds, case) for case in cases), by_chance, strict=True)
            left = [
                [atom for atom in atoms if matched(pattern, atom, self._binding(step)) is None]
                for step, atoms in zip(self._steps, left, strict=True)
            ]

    def _binding(self, step: _Step) -> dict[Variable, Any]:
        return dict(zip(self._variables, step.values, strict=True))

    def _likeliest_patterns(self, left: list[list[Atom]]) -> list[Atom]:
        counts = Counter(
            pattern
            for step, atoms in zip(self._steps, left, strict=True)
            for atom in atoms
            for pattern in self._patterns(atom, step)
        )
        return [pattern for pattern, _ in counts.most_common(_MOST_EFFECTS)]

    def _merit(self, pattern: Atom, concept: Concept) -> tuple[bool, int, int]:
        own = self._own(pattern)
        always = not own and not self._conditions.mistakes(concept, (), 1)
        return always, len(concept.positives), -len(own)

    def _concept(
        self, pattern: Atom, adds: bool, left: list[list[Atom]], added: list[set[Atom]]
    ) -> Concept:
        variables = (*self._variables, *self._own(pattern))

        def verdict(step: _Step, restored: set[Atom]) -> Callable[[Row], bool]:
            def is_wrong(values: Row) -> bool:
                atom = filled(pattern, dict(zip(variables, values, strict=True)))
                return (atom in step.after) != adds and (adds or atom not in restored)

            return is_wrong

        positives = [
            Example(step.facts, tuple(binding[term] for term in variables))
            for step, atoms in zip(self._steps, left, strict=True)
            for atom in atoms
            if (binding := matched(pattern, atom, self._binding(step))) is not None
        ]
        trials = [
            Trial(step.facts, step.values, verdict(step, restored), by_chance=True)
            for step, restored in zip(self._steps, added, strict=True)
        ]
        return Concept(variables, len(self._variables), positives, trials)

    def _instances(self, effect: Effect, step: _Step) -> list[Atom]:
        query = self._matcher.query(effect.condition, self._variables, effect.atom[1:])
        return [(effect.atom[0], *row) for row in query(step.facts, *step.values)]

    def _predicted(self, effects: Sequence[Effect], step: _Step, adds: bool = True) -> set[Atom]:
        return {
            a for effect in effects if effect.adds == adds for a in self._instances(effect, step)
        }

    def _outcomes(
        self, sure: list[Effect], chancy: list[Effect]
    ) -> list[tuple[tuple[Effect, ...], int]]:
        """Sets of effects that happened together, each with how many more steps it explains."""
        together = Counter(
            tuple(
                effect
                for effect in chancy
                if any((a, effect.adds) in step.changes for a in self._instances(effect, step))
            )
            for step in self._steps
        )
        explained = {
            own: {
                n
                for n, step in enumerate(self._steps)
                if self._after([*sure, *own], step) == step.after
            }
            for own, _ in together.most_common(4 * _MOST_OUTCOMES)
        }
        outcomes: list[tuple[tuple[Effect, ...], int]] = []
        while len(outcomes) < _MOST_OUTCOMES and any(explained.values()):
            best = max(explained, key=lambda own: len(explained[own]))
            outcomes.append((best, len(explained[best])))
            explained = {own: steps - explained[best] for own, steps in explained.items()}
        return outcomes or [((), len(self._steps))]

    def _after(self, effects: Sequence[Effect], step: _Step) -> State:
        kept = step.facts.atoms - self._predicted(effects, step, adds=False)
        return kept | self._predicted(effects, step)

    def _failures(self, effects: list[Effect]) -> list[Trial]:
        """The steps in which nothing happened, where something was to be expected."""

        def verdict(idle: _Step) -> Callable[[Row], bool]:
            def is_wrong(values: Row) -> bool:
                if values[: self._arity] != idle.values:
                    return False
                return self._after(effects, idle._replace(values=values)) != idle.after

            return is_wrong

        return [Trial(step.facts, (), verdict(step), by_chance=True) for step in self._idle]

    def _precondition(
        self, offers: Sequence[Offer], sure: list[Effect], failures: list[Trial]
    ) -> Concept:
        def verdict(offer: Offer) -> Callable[[Row], bool]:
            return lambda values: (self._name, *values[: self._arity]) not in offer.actions

        positives = [Example(step.facts, step.values) for step in self._steps]
        required = [*self._anchors, *(fact(e.atom) for e in sure if not (e.adds or e.condition))]
        trials = [Trial(offer.facts, (), verdict(offer)) for offer in offers]
        concept = Concept(self._variables, 0, positives, trials + failures, required)
        # Where it always works, an action that is on offer is as good as one that was taken.
        if not self._can_fail(concept, failures):
            positives += [example for offer in offers for example in self._offered(offer)]
        return concept

    def _can_fail(self, concept: Concept, failures: list[Trial]) -> bool:
        anchors: Conjunction = tuple(self._anchors)
        query = self._matcher.query(anchors, self._variables[: self._arity], self._variables)
        return any(
            all(map(trial.is_wrong, query(step.facts, *step.values)))
            for step, trial in zip(self._idle, failures, strict=True)
        )

    def _offered(self, offer: Offer) -> Iterator[Example]:
        own = [a for a in offer.actions if predicate_of(a) == (self._name, self._arity)]
        own.sort(key=atom_text)
        query = self._matcher.query(self._anchors, self._variables[: self._arity], self._variables)
        for action in own[:: len(own) // _OFFERS_PER_STATE + 1]:
            if (values := next(query(offer.facts, *action[1:]), None)) is not None:
                yield Example(offer.facts, values)
