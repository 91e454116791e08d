"""The text of an inferred bias."""

import itertools
import operator
from collections.abc import Iterator
from numbers import Real
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.features import modes
from relrl_logic.features.expressions import Count, Distance, Literal
from relrl_logic.features.literals import Literals
from relrl_logic.features.pool import pool_of
from relrl_logic.features.relations import Fact, Progress, relations_of
from relrl_logic.features.rulebook import COUNT, OWN, Rulebook, declaration, variable_names
from relrl_logic.features.sampled import Sampled
from relrl_logic.features.schema import Schema, call, schema_of
from relrl_logic.features.survey import Rows, Survey
from relrl_logic.features.variables import Variables
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.names import state_declaration
from relrl_logic.logic.terms import quote

_HEADER = """\
% A bias inferred by relrl-logic from the world's signature and from sampled states.
% It is an ordinary bias file: delete what does not matter, and add what you know."""

_CUTS = [1, 2, 3, 4, 6, 9]
_FEWEST_SETTINGS = 5

_size = operator.attrgetter("size")


def inferred_text(world: Any, seed: int) -> str:
    return _Writer(world, seed).text()


def _section(comment: str, lines: list[str]) -> str:
    return "\n".join([f"% {comment}", *dict.fromkeys(lines)]) if lines else ""


def _regress(schema: Schema, goal: Signature, target: Signature, wanted: bool) -> str:
    variables = variable_names(len(goal.types))
    sign = "" if wanted else "\\+ "
    return f"regress({schema.call(goal, variables)}, {sign}{schema.call(target, variables)})."


class _Writer:
    def __init__(self, world: Any, seed: int) -> None:
        self._survey = survey = Survey(world, seed)
        self._schema: Schema = schema_of(world, survey)
        if not self._schema.states:
            raise RelRLError("no bias can be inferred: the world's states hold no facts")
        nothing: list[Rows] = [set() for _ in survey.states]
        self._own = {s: survey.facts.get(s.predicate, nothing) for s in self._schema.states}
        self._relations = relations_of(self._schema, survey.facts, survey.changing)
        self._sampled = Sampled(self._schema, list(dict.fromkeys(survey.samples)))
        self._variables = Variables(self._schema, self._own, survey.changing)
        self._book = Rulebook(self._schema)
        self._same = quote(self._book.reserve("same"))

    def _definitions(self) -> str:
        schema, same = self._schema, self._same
        parts = [
            _section(
                "What the world supplies.",
                [state_declaration(s, schema.name(s)) for s in schema.states],
            ),
            _section("What the agent can do.", [declaration("action", a) for a in schema.actions]),
            _section(
                "The hierarchy of types.",
                [f"subtype({quote(narrow)}, {quote(wide)})." for narrow, wide in schema.subtypes],
            ),
            _section(
                "Goals, each with the fact that meets it. Learners may plan backward from them.",
                [_regress(schema, *goal) for goal in schema.goals()],
            ),
            _section("Equality.", [f"type({same}(T, T)).", f"{same}(X, X)."]),
            *map(str, self._book.definitions),
        ]
        return "\n\n".join(filter(None, parts))

    def text(self) -> str:
        book, literals = self._book, Literals(self._sampled, self._relations)
        pool = pool_of(self._sampled, literals, self._variables)
        plain = [*self._equalities(), *self._literals(literals.useful)]
        spare = self._literals(literals.spare)
        tests = [
            _section("Every state has one goal, so every test may use its objects.", self._root()),
            _section("Tests of one literal.", plain),
            _section("Tests that name the one object that fits.", list(self._binder_modes())),
            *(
                _section(
                    f"Composed tests of size {size}.", [modes.concept_mode(book, c) for c in own]
                )
                for size, own in itertools.groupby(sorted(pool.concepts, key=_size), key=_size)
            ),
            _section(
                "Tests that two objects are related to a third.",
                [modes.meeting_mode(book, meeting) for meeting in pool.meetings],
            ),
            _section("Tests on distances.", list(self._distances(pool.distances))),
            _section("Tests on counts.", [*map(self._count, pool.counts), *self._totals()]),
            _section("Tests on numbers.", list(self._numeric())),
            _section(
                "Tests that said nothing new of the sampled states, but may of others.",
                [line for line in spare if line not in plain],
            ),
            _section(
                "Where these cannot tell a good action from a bad one, a learner may compose more.",
                ["max_new_tests(12)."],
            ),
        ]
        return "\n\n".join(filter(None, [_HEADER, self._definitions(), *tests])) + "\n"

    def _equalities(self) -> Iterator[str]:
        if self._variables.can_be_equal():
            yield f"rmode({self._same}(+X, +Y))."
        constants = self._schema.constants
        names = [name for k in constants if self._variables.cover([k]) for name in constants[k]]
        yield from (f"rmode({self._same}(+X, {quote(name)}))." for name in dict.fromkeys(names))

    def _literals(self, literals: list[Literal]) -> list[str]:
        return [
            modes.literal_mode(self._book, literal)
            for literal in literals
            if self._variables.cover(itertools.chain(*literal.sorts))
        ]

    def _root(self) -> list[str]:
        goal = self._variables.root
        return [f"root({self._schema.call(goal, '_' * len(goal.types))})."] if goal else []

    def _binder_modes(self) -> Iterator[str]:
        for signature, given in self._variables.binders:
            size = len(signature.types)
            names = [f"Y{place + 1}" for place in range(size)] if size > 2 else "XY"[:size]
            marked = [f"{'+' if p == given else '-'}{name}" for p, name in enumerate(names)]
            yield f"rmode({1 if given is None else 2}: {self._schema.call(signature, marked)})."

    def _distances(self, distances: list[Distance]) -> Iterator[str]:
        for distance in distances:
            if all(map(self._variables.have_two, distance.sort)):
                yield modes.comparison_mode(self._book, distance)
            if self._variables.are_arguments(distance.sort):
                yield modes.threshold_mode(self._book, distance, [1, 2])
            # Where the relation has a closure, a concept says whether there is a way at all.
            if not (isinstance(link := distance.role.relation, Fact) and link.chains):
                yield modes.defined_mode(self._book, distance)

    def _count(self, count: Count) -> str:
        greatest = self._sampled.of(count).max()
        return modes.threshold_mode(self._book, count, [cut for cut in _CUTS if cut < greatest])

    def _totals(self) -> Iterator[str]:
        """Counts over the whole state: of unmet goals, or else of each predicate's facts."""
        book = self._book
        pending = [r for r in self._relations if isinstance(r, Progress) and not r.met]
        goals = " ; ".join(call(each.name(book), "_" * len(each.types)) for each in pending)
        totals = [("goals_left", "How many goals are not met.", f"( {goals} )")] if pending else []
        totals = totals or [
            (
                f"{signature.name}_count",
                f"How many facts {quote(signature.name)}/{len(signature.types)} has.",
                self._schema.call(signature, "_" * len(signature.types)),
            )
            for signature, extension in self._own.items()
            if signature.predicate in self._survey.changing and len(set(map(len, extension))) > 2
        ]
        for wanted, comment, goal in totals:
            clause = f"{OWN}(N) :- aggregate_all(count, {goal}, N)."
            name = book.define(wanted, (COUNT,), comment, clause)
            yield modes.mode(call(name, ["N"]), f"N > #{_CUTS}")

    def _rivals(self, signature: Signature, place: int) -> Iterator[str]:
        """A number about several objects, such as a road's length, against those of its like."""
        size = len(signature.types)
        owners = [p for p in range(size) if not self._schema.holds_numbers("state", signature, p)]
        kinds = [signature.types[owner] for owner in owners]
        if place in owners or len(owners) < 2 or not self._variables.cover(kinds):
            return
        names = variable_names(size)
        mine = ["N" if p == place else f"+{names[p]}" if p in owners else "_" for p in range(size)]
        own = self._schema.call(signature, mine)
        yield f"rmode(({own}, N > #))."
        for varied in owners:
            theirs = ["M" if p == place else "_" if p == varied else mine[p] for p in range(size)]
            for order in "<>":
                yield f"rmode(({own}, {self._schema.call(signature, theirs)}, M {order} N))."

    def _is_setting(self, signature: Signature, place: int) -> bool:
        """A threshold on a number that only tells a few problems apart learns them by heart."""
        values = self._schema.values.get(("state", signature.predicate, place), ())
        fixed = signature.predicate not in self._survey.changing
        return fixed and len(values) < (_FEWEST_SETTINGS if len(signature.types) == 1 else 2)

    def _numeric(self) -> Iterator[str]:
        for signature in self._own:
            for place in range(len(signature.types)):
                if not self._schema.holds_numbers("state", signature, place):
                    continue
                if self._is_setting(signature, place):
                    continue
                owned = (
                    place > 0
                    and not self._schema.holds_numbers("state", signature, 0)
                    and self._variables.cover(signature.types[:1])
                )
                blanks = ["_"] * len(signature.types)
                mine, theirs = list(blanks), list(blanks)
                mine[0] = "+X" if owned else "_"
                mine[place], theirs[place] = "N", "M"
                own, other = (
                    self._schema.call(signature, mine),
                    self._schema.call(signature, theirs),
                )
                yield f"rmode(({own}, N > #))."
                if owned:
                    yield f"rmode(({own}, {other}, M > N))."
                    yield f"rmode(({own}, {other}, M < N))."
                yield from self._rivals(signature, place)
        if any(map(self._variables.have_two, self._types_with_numbers())):
            yield "rmode(+N < +M)."
        if any(
            self._schema.holds_numbers("action", action, place)
            for action in self._schema.actions
            for place in range(len(action.types))
        ):
            yield "rmode(+N > #)."

    def _types_with_numbers(self) -> Iterator[str]:
        schema = self._schema
        for role, signatures in (("state", schema.states), ("action", schema.actions)):
            for signature in signatures:
                for place, kind in enumerate(signature.types):
                    seen = schema.values.get((role, signature.predicate, place), ())
                    if any(isinstance(value, Real) for value in seen):
                        yield kind
