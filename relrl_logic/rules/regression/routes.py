"""Moves: operators that carry a fact along links, so that any number of them is one step.

A move needs p(Key, From) and adds p(Key, To). Its link is the part of its precondition that is
about From and To: a road, the next level of a counter, the block below.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from relrl_logic.model.operators.operator import ActionModel, Effect, Operator
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import (
    OBJECT,
    Conjunction,
    Kind,
    Literal,
    Variable,
    absent,
    bound_by,
    components,
    fact,
    is_variable,
    predicates_of,
    renamed,
    variable,
    variables_in_order,
    variables_of,
)


class Freedom(IntEnum):
    CHAIN = 0
    """It uses something up, so other steps come between two moves."""
    REPEATABLE = 1
    """It needs something that it leaves as it was, such as a driver."""
    FREE = 2
    """It needs nothing but its link."""


@dataclass(frozen=True, eq=False)
class Move:
    operator: Operator
    effect: Effect
    source: Literal
    position: int
    link: Conjunction
    others: Conjunction
    """The rest of the precondition that every move of a route shares."""
    freedom: Freedom

    @property
    def start(self) -> Variable:
        start: Variable = self.source.arguments[self.position]
        return start

    @property
    def end(self) -> Variable:
        end: Variable = self.effect.atom[1 + self.position]
        return end

    @property
    def subjects(self) -> tuple[Any, ...]:
        """What moves: the other arguments of the fact."""
        return tuple(t for place, t in enumerate(self.source.arguments) if place != self.position)

    @property
    def is_direct(self) -> bool:
        """Whether no link joins the two ends, so that a longer route never leads further."""
        joining = [literal for literal in self.link if literal.kind is not Kind.DIFFERENT]
        groups = components(joining, frozenset(filter(is_variable, self.subjects)))
        return not any({self.start, self.end} <= variables_of(group) for group in groups)

    @property
    def can_be_searched(self) -> bool:
        """Whether facts lead from either end of a link to the other."""
        facts = [literal for literal in self.link if literal.name != OBJECT]
        return len(facts) == len(self.link) and variables_of(facts) <= bound_by(facts)

    def standard(self, literals: Conjunction, keys: list[Variable]) -> Conjunction:
        first = [self.start, self.end, *keys]
        order = dict.fromkeys([*first, *variables_in_order(literals)])
        return renamed(literals, {term: variable(number) for number, term in enumerate(order)})


@dataclass(frozen=True, eq=False)
class Route:
    """The moves that share a map."""

    name: str
    """That of its map. Direct moves need none."""
    moves: tuple[Move, ...]
    keys: tuple[int, ...]
    """The positions among the subjects of those that the links depend on."""
    is_connected: bool
    """Whether everywhere could always be reached from everywhere."""


class Routes:
    def __init__(self, model: ActionModel) -> None:
        self._matcher = model.matcher
        groups: dict[object, list[Move]] = {}
        for operator in model.operators:
            moves = list(self._moves(operator))
            # Whatever else a free move shifts, such as the empty square, goes where it goes.
            for move in [move for move in moves if move.freedom is Freedom.FREE] or moves:
                if move.is_direct or move.can_be_searched:
                    groups.setdefault(self._group(move), []).append(move)
        self.all = [self._route(moves) for moves in groups.values()]
        self._by_operator: dict[Operator, list[tuple[Route, Move]]] = {}
        for route in self.all:
            for move in route.moves:
                self._by_operator.setdefault(move.operator, []).append((route, move))

    def of(self, operator: Operator) -> list[tuple[Route, Move]]:
        return self._by_operator.get(operator, [])

    def _moves(self, operator: Operator) -> Iterator[Move]:
        for effect in (effect for effect in operator.effects if effect.adds):
            target = fact(effect.atom)
            for source in operator.precondition:
                if source.kind is Kind.FACT and source.predicate == target.predicate:
                    pairs = list(zip(source.arguments, target.arguments, strict=True))
                    places = [place for place, (old, new) in enumerate(pairs) if old != new]
                    if len(places) == 1 and set(pairs[places[0]]) <= set(operator.variables):
                        yield self._move(operator, effect, source, places[0])

    def _move(self, operator: Operator, effect: Effect, source: Literal, position: int) -> Move:
        ends = {source.arguments[position], effect.atom[1 + position]}
        subjects = source.variables - ends
        rest = [x for x in operator.precondition if x not in (source, absent([fact(effect.atom)]))]
        link, others = self._divided(rest, source.arguments[position], ends, subjects)
        changing = self._matcher.changing
        deleted = {fact(each.atom) for each in operator.effects if not each.adds}
        keys = tuple(place for place in range(len(source.arguments)) if place != position)
        varying = [x for x in link if not predicates_of([x]).isdisjoint(changing)]
        if not (
            source in deleted
            and not effect.condition
            and self._matcher.statistics.is_key(source.predicate, keys)
            and deleted.isdisjoint(others)
            and variables_of(varying) <= ends | subjects
        ):
            freedom = Freedom.CHAIN
        elif predicates_of(others).isdisjoint(changing) and variables_of(others) <= subjects:
            freedom = Freedom.FREE
        else:
            freedom = Freedom.REPEATABLE
        return Move(operator, effect, source, position, link, others, freedom)

    def _divided(
        self,
        needs: list[Literal],
        start: Variable,
        ends: set[Variable],
        subjects: frozenset[Variable],
    ) -> tuple[Conjunction, Conjunction]:
        """The link, which is what is about the ends and the fixed facts on that; and the rest."""
        facts = [x for x in needs if x.kind is not Kind.DIFFERENT]
        link = [x for x in facts if x.variables & ends]
        for group in components((x for x in facts if x not in link), subjects):
            if (variables_of(group) - subjects) & variables_of(link) and self._matcher.is_fixed(
                group
            ):
                link += group
        inner = (variables_of(link) | ends) - subjects
        apart = [x for x in needs if x.kind is Kind.DIFFERENT and x.variables != ends]
        others = [x for x in facts if x not in link] + [x for x in apart if not x.variables & inner]
        link += [x for x in apart if x.variables & inner and x.variables <= inner | subjects]
        # These tie the rest to where the route starts: the crane that stands by the top crate.
        tied = variables_of(others) - subjects
        others += [x for x in link if x.variables & ends == {start} and x.variables & tied]
        return tuple(link), tuple(others)

    @staticmethod
    def _group(move: Move) -> object:
        subjects = list(filter(is_variable, move.subjects))
        shares_links = move.freedom is Freedom.FREE and not move.is_direct
        source, *rest = move.standard(
            (move.source, *(move.others if shares_links else move.link)), subjects
        )
        return (
            source,
            move.freedom,
            frozenset(rest),
            move.operator.action[0] if move.is_direct else "",
        )

    def _route(self, moves: list[Move]) -> Route:
        first = moves[0]
        if first.is_direct:
            return Route("", tuple(moves), (), is_connected=False)
        keys = tuple(
            place
            for place in range(len(first.subjects))
            if any(move.subjects[place] in variables_of(move.link) for move in moves)
        )
        links = [
            move.standard(move.link, [move.subjects[place] for place in keys]) for move in moves
        ]
        actions = dict.fromkeys(move.operator.action[0] for move in moves)
        name = "_or_".join(actions) if len(actions) <= 2 else first.source.name
        while name in self._matcher.maps:
            name += "_"
        self._matcher.add_map(name, len(keys), list(dict.fromkeys(links)))
        problems = {id(state.fixed): state for state in self._matcher.statistics.states}
        is_connected = (
            first.freedom is not Freedom.CHAIN
            and all(map(self._matcher.is_fixed, links))
            and all(self._connects(name, first, keys, state) for state in problems.values())
        )
        return Route(name, tuple(moves), keys, is_connected)

    def _connects(self, name: str, move: Move, keys: tuple[int, ...], state: Facts) -> bool:
        """Whether every mover can reach every place that is linked or has something at it."""
        matcher = self._matcher
        places = {row[move.position] for row in state.rows(move.source.predicate)}
        kind = [
            x for x in move.others if matcher.is_fixed([x]) and x.variables <= move.source.variables
        ]
        own_keys = [move.subjects[place] for place in keys]
        linked = matcher.query(move.link, own_keys, (move.start, move.end))
        for start, *own in set(
            matcher.query([move.source, *kind], (), [move.start, *own_keys])(state)
        ):
            everywhere = places.union(*linked(state, *own))
            for backward in (False, True):
                if not everywhere <= set(
                    matcher.graphs[name].connected(state, tuple(own), start, backward)
                ):
                    return False
        return True
