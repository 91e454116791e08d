"""Regression: from a plan to one rule for each of its suffixes.

Going backward, a step's effects leave the condition and its precondition enters. Two variables
become one only where a step supplies what a later one needs, never because the example used an
object twice. A step adds nothing if the condition of a shorter suffix held before it. That is what
turns a run of moves into one route, and the laps of a chain into one lap.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.model.operators.operator import ActionModel, Effect
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    Literal,
    Variable,
    absent,
    bound_by,
    different,
    fact,
    filled,
    is_variable,
    matched,
    predicates_of,
    renamed,
    variable,
    variables_in_order,
    variables_of,
)
from relrl_logic.queries.matching import succeeds
from relrl_logic.queries.ordering import UnboundError
from relrl_logic.rules.regression.planning import PlanStep
from relrl_logic.rules.regression.routes import Freedom, Move, Route, Routes
from relrl_logic.rules.regression.rule import Choice, GoalRule, target_of

_Names = dict[Any, Any]


@dataclass(frozen=True)
class _Suffix:
    """What must hold for the rest of a plan to work, and the example's object for each variable."""

    goal: Literal
    condition: Conjunction
    objects: dict[Variable, Any]
    steps: int = 0
    achiever: str = ""
    links: frozenset[tuple[Route, Atom]] = frozenset()
    """The facts from which later steps followed one link of what may be a chain."""
    prepares: bool = False

    def ground(self, atom: Atom) -> Atom:
        return filled(atom, self.objects)

    def needing(self, literals: Iterable[Literal]) -> "_Suffix":
        return replace(self, condition=(*literals, *self.condition))

    def without(self, literals: Iterable[Literal]) -> "_Suffix":
        gone = set(literals)
        return replace(self, condition=tuple(x for x in self.condition if x not in gone))

    def equated(self, pairs: Iterable[tuple[Any, Any]]) -> tuple["_Suffix", _Names]:
        same: _Names = {}
        for pair in pairs:
            kept, lost = sorted((same.get(term, term) for term in pair), key=is_variable)
            if kept != lost:
                same = {term: kept if value == lost else value for term, value in same.items()}
                same[lost] = kept
        condition = tuple(dict.fromkeys(renamed(self.condition, same)))
        return replace(self, goal=self.goal.renamed(same), condition=condition), same

    def rule(self, choices: Iterable[Choice], moves: Literal | None = None) -> GoalRule:
        distinct = tuple(dict.fromkeys(choices))
        own = (self.steps, self.achiever, moves, self.prepares)
        return GoalRule(self.goal, self.condition, distinct, *own)


class _Supply(NamedTuple):
    """A literal of a condition that an effect made true."""

    literal: Literal
    effect: Effect
    objects: dict[Variable, Any]
    """For the effect's own variables."""


class Regressor:
    def __init__(self, model: ActionModel, routes: Routes) -> None:
        self._matcher, self._routes = model.matcher, routes
        self._numbers = itertools.count(100)
        self.chains: set[Route] = set()
        """The chains that some plan had to follow for two links or more."""

    def rules(
        self, goal: Literal, values: Sequence[Any], plan: Sequence[PlanStep]
    ) -> list[GoalRule]:
        """`goal` has distinct variables, and `values` are their objects."""
        chains, rules = len(self.chains), []
        for rule in self._regressed(goal, values, plan):
            if len(self.chains) > chains:
                # Known as a chain, it may explain what would otherwise look like more of them.
                return self.rules(goal, values, plan)
            rules.append(rule)
        return rules

    def _regressed(
        self, goal: Literal, values: Sequence[Any], plan: Sequence[PlanStep]
    ) -> Iterator[GoalRule]:
        # The same plan gets the same variables, so its queries are compiled once.
        self._numbers = itertools.count(100)
        objects = dict(zip(goal.arguments, values, strict=True))
        suffixes = [_Suffix(goal, (target_of(goal),), objects)]
        for position, step in reversed(list(enumerate(plan))):
            for number, suffix in enumerate(suffixes):
                if (holding := self._matched(suffix, step.before)) is not None:
                    suffixes[number:] = [holding]
                    break
            else:
                if (closed := self._closed_route(suffixes[-1], step.before)) is not None:
                    yield from self._opening(closed, plan[: position + 1])
                    return
                earlier, rules = self._one_step_back(suffixes[-1], step)
                if self._matched(earlier, step.before) is None:
                    return  # the step did more than its operator, or the planner, could express
                yield from rules
                suffixes.append(earlier)

    def _matched(self, suffix: _Suffix, state: Facts) -> _Suffix | None:
        """The suffix with objects for which its condition holds in a state, for the same goal."""
        given, sought = variables_in_order([suffix.goal]), variables_in_order(suffix.condition)
        try:
            query = self._matcher.first(suffix.condition, given, sought)
        except UnboundError:
            return None
        row = next(query(state, *(suffix.objects[term] for term in given)), None)
        if row is None:
            return None
        return replace(suffix, objects=suffix.objects | dict(zip(sought, row, strict=True)))

    def _supplied(self, suffix: _Suffix, step: PlanStep) -> Iterator[_Supply]:
        variables = step.operator.variables
        for effect in step.operator.effects:
            own = step.operator.own_variables(effect)
            query = self._matcher.query(effect.condition, variables, own)
            for row in query(step.before, *step.values):
                objects = dict(zip(own, row, strict=True))
                atom = filled(effect.atom, dict(zip(variables, step.values, strict=True)) | objects)
                for literal in suffix.condition if step.before.holds(atom) != effect.adds else ():
                    wanted = _fact_in(literal, holds=effect.adds)
                    if wanted and matched(suffix.ground(wanted.atom), atom, {}) is not None:
                        yield _Supply(literal, effect, objects)

    def _one_step_back(self, suffix: _Suffix, step: PlanStep) -> tuple[_Suffix, list[GoalRule]]:
        operator, supplies = step.operator, list(self._supplied(suffix, step))
        rest, names, needs = self._unified(suffix, step, supplies)
        for route, move in self._routes.of(operator):
            if (route, rest.ground(filled(move.effect.atom, names))) in rest.links:
                self.chains.add(route)
            if not _is_only_a_move(rest, move, names, supplies):
                continue
            if move.freedom is not Freedom.CHAIN or route in self.chains:
                earlier, rule = self._travel(rest, route, move, names)
                return self._with_routes(earlier, [rule], renamed(move.others, names), step.before)
            if not move.is_direct:
                link = (route, rest.ground(filled(move.source.atom, names)))
                rest = replace(rest, links=rest.links | {link})
        effects = [effect._replace(atom=filled(effect.atom, names)) for effect in operator.effects]
        earlier, same = self._merged(rest.needing([*needs, *_threats(rest, effects)]))
        rule = earlier.rule([Choice(filled(filled(operator.action, names), same))])
        return self._with_routes(earlier, [rule], renamed(needs, same), step.before)

    def _unified(
        self, suffix: _Suffix, step: PlanStep, supplies: Sequence[_Supply]
    ) -> tuple[_Suffix, _Names, Conjunction]:
        """The suffix less what a step supplies, the terms for its variables, and its needs."""
        operator, objects = step.operator, dict(suffix.objects)
        names = self._fresh(variables_in_order(operator.precondition))
        query = self._matcher.first(operator.precondition, operator.variables, list(names))
        objects.update(zip(names.values(), next(query(step.before, *step.values)), strict=True))
        pairs, needs = [], renamed(operator.precondition, names)
        for literal, effect, own_objects in supplies:
            own = self._fresh(own_objects)
            objects.update((own[term], value) for term, value in own_objects.items())
            needs += renamed(effect.condition, names | own)
            wanted = literal.parts[0] if literal.parts else literal
            terms = zip(wanted.arguments, filled(effect.atom, names | own)[1:], strict=True)
            pairs += [pair for pair in terms if pair[0] in objects or not is_variable(pair[0])]
        achiever = suffix.achiever or operator.action[0]
        rest = replace(suffix, objects=objects, steps=suffix.steps + 1, achiever=achiever)
        rest, same = rest.without(supply.literal for supply in supplies).equated(pairs)
        return rest, {old: same.get(new, new) for old, new in names.items()}, renamed(needs, same)

    def _fresh(self, variables: Iterable[Variable]) -> _Names:
        return {term: variable(next(self._numbers)) for term in variables}

    def _travel(
        self, rest: _Suffix, route: Route, move: Move, names: _Names
    ) -> tuple[_Suffix, GoalRule]:
        """`rest` lacks the fact that is moved. `names` are the terms for the move's variables."""
        start, end, source = names[move.start], names[move.end], move.source.renamed(names)
        subjects = [names.get(term, term) for term in move.subjects]
        ends = (*(subjects[place] for place in route.keys), start, end)
        rest = rest.without(literal for literal in rest.condition if start in literal.variables)
        if move.freedom is Freedom.CHAIN and rest.steps > 1:
            rest = replace(rest, prepares=True)
        before = rest.needing([source, *renamed(move.others, names)])
        onward = end if move.is_direct else variable(next(self._numbers))
        shared = {term: names[term] for term in variables_in_order(move.others)}
        choices = []
        for each in route.moves if move.freedom is Freedom.FREE else [move]:
            precondition = each.operator.precondition
            own = self._fresh(variables_in_order(precondition)) | (shared if each is move else {})
            own |= {
                old: new for old, new in zip(each.subjects, subjects, strict=True) if old in own
            }
            own |= {each.start: start, each.end: onward}
            needs = [x for x in precondition if x != each.source and x not in each.others]
            choices.append(Choice(filled(each.operator.action, own), renamed(needs, own)))
        if move.is_direct:
            way = renamed((x for x in move.link if x.kind is not Kind.DIFFERENT), names)
            first = different(start, end)
        else:
            # Where everywhere can be reached, a route is worth naming only for what it binds.
            is_loose = end in variables_of(rest.condition) - bound_by(
                [rest.goal, *before.condition]
            )
            is_given = route.is_connected and not is_loose
            way = () if is_given else (Literal(Kind.REACHES, route.name, ends),)
            first = Literal(Kind.TOWARD, route.name, (*ends, onward))
        return before.needing(way), before.needing([first]).rule(choices, source)

    def _with_routes(
        self, suffix: _Suffix, rules: list[GoalRule], needs: Conjunction, state: Facts
    ) -> tuple[_Suffix, list[GoalRule]]:
        """Puts a route before each need that a free move can meet, even if the example had none."""
        free = [route for route in self._routes.all if route.moves[0].freedom is Freedom.FREE]
        for literal, route in itertools.product(dict.fromkeys(needs), free):
            move = route.moves[0]
            binding = matched(move.effect.atom, literal.atom, {})
            if literal.kind is not Kind.FACT or literal not in suffix.condition or binding is None:
                continue
            link = [x for x in move.link if move.is_direct and x.kind is not Kind.DIFFERENT]
            known = {term: suffix.objects.get(own, own) for term, own in binding.items()}
            known[move.start] = known[move.end]
            names = self._fresh([move.start, *variables_in_order(link)]) | binding
            query = self._matcher.first([*move.others, *link], list(known), list(names))
            if (row := next(query(state, *known.values()), None)) is not None:
                objects = dict(zip(names.values(), row, strict=True)) | suffix.objects
                rest = replace(suffix.without([literal]), objects=objects, steps=suffix.steps + 1)
                suffix, rule = self._travel(rest, route, move, names)
                rules.append(rule)
        return suffix, rules

    def _merged(self, suffix: _Suffix) -> tuple[_Suffix, _Names]:
        """A thing is in one place at a time, so two facts that say where it is are the same."""
        facts = [literal for literal in suffix.condition if literal.kind is Kind.FACT]
        pairs: list[tuple[Any, Any]] = []
        for one, other in itertools.combinations(facts, 2):
            if suffix.ground(one.atom) == suffix.ground(other.atom):
                terms = list(zip(one.arguments, other.arguments, strict=True))
                known = tuple(place for place, pair in enumerate(terms) if pair[0] == pair[1])
                # That a problem has only one of something fixed is no law.
                is_law = known or one.predicate in self._matcher.changing
                if is_law and self._matcher.statistics.is_key(one.predicate, known):
                    pairs += terms
        return suffix.equated(pairs)

    def _closed_route(self, suffix: _Suffix, state: Facts) -> Route | None:
        for literal in (literal for literal in suffix.condition if literal.kind is Kind.REACHES):
            given = variables_in_order([literal])
            query = self._matcher.query([literal], given)
            if not succeeds(query(state, *(suffix.objects[term] for term in given))):
                return next(route for route in self._routes.all if route.name == literal.name)
        return None

    def _opening(self, route: Route, plan: Sequence[PlanStep]) -> Iterator[GoalRule]:
        """The last step opened a route, as unlocking a door does. Such facts become goals."""
        _, operator, values = plan[-1]
        if route.moves[0].freedom is Freedom.CHAIN or route in dict(self._routes.of(operator)):
            return
        binding = dict(zip(operator.variables, values, strict=True))
        links = [literal for move in route.moves for literal in move.link]
        for atom, adds, condition in operator.effects:
            wanted = fact((atom[0], *map(variable, range(len(atom) - 1))))
            opens = predicates_of(x for x in links if (x.kind is Kind.FACT) == adds)
            if predicate_of(atom) in opens and not condition:
                goal = absent([wanted]) if adds else wanted
                yield from self._regressed(goal, filled(atom, binding)[1:], plan)


def _is_only_a_move(rest: _Suffix, move: Move, names: _Names, supplies: Sequence[_Supply]) -> bool:
    """Whether a step is there for the move, and nothing after it cares where it came from."""
    later = [x for x in (rest.goal, *rest.condition) if x.kind is not Kind.DIFFERENT]
    others = [supply.effect for supply in supplies if supply.effect != move.effect]
    return (
        len(others) < len(supplies)
        # Later steps may clear up what a link leaves behind: the block that is in the hand.
        and all(move.freedom is Freedom.CHAIN and move.start in effect.atom for effect in others)
        and is_variable(names[move.start])
        and names[move.start] not in variables_in_order(later)
    )


def _threats(rest: _Suffix, effects: Sequence[Effect]) -> Iterator[Literal]:
    """Inequalities that keep a step from undoing what a later one needs."""
    for effect, literal in itertools.product(effects, rest.condition):
        wanted = _fact_in(literal, holds=not effect.adds)
        if wanted and not effect.condition and wanted.predicate == predicate_of(effect.atom):
            pairs = [
                pair
                for pair in zip(wanted.arguments, effect.atom[1:], strict=True)
                if all(term in rest.objects or not is_variable(term) for term in pair)
                and len({rest.objects.get(term, term) for term in pair}) == 2
            ]
            if pairs and all(any(map(is_variable, pair)) for pair in pairs):
                yield different(*pairs[0])


def _fact_in(literal: Literal, *, holds: bool) -> Literal | None:
    """The fact that a literal asks to hold, or not to hold."""
    if holds:
        return literal if literal.kind is Kind.FACT else None
    return literal.parts[0] if literal.kind is Kind.ABSENT and len(literal.parts) == 1 else None
