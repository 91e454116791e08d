"""The text of an inferred bias."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.features.background import Background, declaration, variable_names
from relrl_logic.features.features import Feature, Features
from relrl_logic.features.schema import Schema, schema_of
from relrl_logic.features.survey import Rows, Survey, extensions, is_functional, is_single
from relrl_logic.logic.bias import Bias, Signature
from relrl_logic.logic.names import state_declaration
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import Head, Test, variable
from relrl_logic.logic.terms import quote
from relrl_logic.logic.theory import Example, Theory

_HEADER = """\
% A bias inferred by relrl-logic from the world's signature and from sampled states.
% It is an ordinary bias file: delete what does not matter, and add what you know."""

_MOST_DISTANCES = 8
_MOST_ROWS = 5000


def inferred_text(world: Any, seed: int) -> str:
    return _Writer(world, seed).text()


def _section(comment: str, lines: list[str]) -> str:
    return "\n".join([f"% {comment}", *lines]) if lines else ""


def _marked(feature: Feature) -> str:
    test = feature.about(
        *[f"+{name}" for name in ("X", "Y", "Z")], *[f"+X{n}" for n in range(4, 40)]
    )
    return f"rmode(({test}))." if len(feature.predicates) > 1 else f"rmode({test})."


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
        self._background = Background(self._schema, survey)
        nothing: list[Rows] = [set() for _ in survey.states]
        self._own = {s: survey.facts.get(s.predicate, nothing) for s in self._schema.states}
        sampled = extensions([sample.facts for sample in survey.samples])
        own = {s: sampled.get(s.predicate, nothing) for s in self._schema.states}
        self._features = Features(self._schema, own | self._derived_extensions(), survey.samples)

    def _derived_extensions(self) -> dict[Signature, list[Rows]]:
        theory = Theory(Bias.from_text(self._definitions()))
        examples = [Example.of((theory.store(s.facts),), ("s",)) for s in self._survey.samples]
        derived = {}
        for signature in self._background.relations:
            wanted = [variable(index) for index in range(len(signature.types))]
            query = [Test(((signature.name, *wanted),))]
            found = solutions(theory, Head("s", ()), query, wanted, examples, _MOST_ROWS)
            derived[signature] = [set(rows) for rows in found]
        return derived

    def _definitions(self) -> str:
        schema, same = self._schema, quote(self._background.same)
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
            *map(str, self._background.definitions),
        ]
        return "\n\n".join(filter(None, parts))

    def text(self) -> str:
        distances = list(self._distances())
        features, same = self._features, quote(self._background.same)
        constants = [name for names in self._schema.constants.values() for name in names]
        equalities = [f"rmode({same}(+X, +Y))."]
        equalities += [f"rmode({same}(+X, {quote(name)}))." for name in dict.fromkeys(constants)]
        parts = [
            _HEADER,
            self._definitions(),
            _section("Every state has one goal, so every test may use its objects.", self._root()),
            _section("Tests of one literal.", [*equalities, *map(_marked, features.literals)]),
            _section("Tests that name the one object that fits.", list(self._binders())),
            _section("Tests on a related object.", list(map(_marked, features.conjunctions))),
            _section("Tests on distances.", distances),
            _section("Tests on numbers.", list(self._numeric())),
            _section(
                "Tests that said nothing new of the sampled states, but may of others.",
                list(map(_marked, features.spare)),
            ),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _sole_goals(self) -> list[Signature]:
        return [
            signature
            for signature, extension in self._own.items()
            if signature.predicate in self._schema.markers and signature.types
            if all(len(rows) == 1 for rows in extension)
        ]

    def _root(self) -> list[str]:
        goals = [self._schema.call(goal, "_" * len(goal.types)) for goal in self._sole_goals()]
        return [f"root({goals[0]})."] if len(goals) == 1 else []

    def _binders(self) -> Iterator[str]:
        roots = self._sole_goals() if self._root() else []
        for signature, extension in self._own.items():
            size = len(signature.types)
            if not size or signature in roots or not any(extension):
                continue
            outputs = [f"-Y{place + 1}" if size > 2 else f"-{'XY'[place]}" for place in range(size)]
            if is_single(extension):
                yield f"rmode(1: {self._schema.call(signature, outputs)})."
                continue
            for place in range(size if size > 1 else 0):
                if (
                    is_functional(extension, place)
                    and signature.types[place] not in self._schema.numeric
                ):
                    arguments = [*outputs[:place], f"+{outputs[place][1:]}", *outputs[place + 1 :]]
                    yield f"rmode(2: {self._schema.call(signature, arguments)})."

    def _distances(self) -> Iterator[str]:
        maps = set(self._background.maps)
        wanted = {*self._background.pending}
        wanted.update(s for s in self._own if s.predicate in self._schema.markers)
        for along in self._background.maps:
            targets = [
                feature
                for feature in self._features.literals + self._features.conjunctions
                if len(feature.types) == 1
                and self._schema.compatible(feature.types[0], along.types[0])
                if feature.truth and maps.isdisjoint(feature.predicates)
                if self._background.chains.get(along) not in feature.predicates
                if "\\+" not in feature.text
            ]
            # Places that have to do with what is left of the goal come first.
            targets.sort(key=lambda feature: wanted.isdisjoint(feature.predicates))
            for target in targets[:_MOST_DISTANCES]:
                name = "_".join(predicate.name for predicate in target.predicates)
                steps = quote(self._background.distance(along, name, target.about("X")).name)
                yield f"rmode(({steps}(+X, Near), {steps}(+Y, Far), Near < Far))."
                yield f"rmode({steps}(+X, _))."

    def _rivals(self, signature: Signature, place: int) -> Iterator[str]:
        """A number about several objects, such as a road's length, against those of its like."""
        size = len(signature.types)
        owners = [p for p in range(size) if not self._schema.holds_numbers("state", signature, p)]
        if place in owners or len(owners) < 2:
            return
        names = variable_names(size)
        mine = ["N" if p == place else f"+{names[p]}" if p in owners else "_" for p in range(size)]
        own = self._schema.call(signature, mine)
        yield f"rmode(({own}, N > #))."
        for varied in owners:
            theirs = ["M" if p == place else "_" if p == varied else mine[p] for p in range(size)]
            for order in "<>":
                yield f"rmode(({own}, {self._schema.call(signature, theirs)}, M {order} N))."

    def _numeric(self) -> Iterator[str]:
        for signature in [*self._own, *self._background.measures]:
            counted = signature in self._background.measures
            for place in range(len(signature.types)):
                last = place == len(signature.types) - 1
                if not (
                    self._schema.holds_numbers("state", signature, place) or (counted and last)
                ):
                    continue
                owned = place > 0 and not self._schema.holds_numbers("state", signature, 0)
                blanks = ["_"] * len(signature.types)
                mine, theirs = list(blanks), list(blanks)
                mine[0] = "+X" if owned else "_"
                mine[place], theirs[place] = "N", "M"
                own, other = (
                    self._schema.call(signature, mine),
                    self._schema.call(signature, theirs),
                )
                yield f"rmode(({own}, N > {'#[1, 2, 3, 4, 6, 9]' if counted else '#'}))."
                if owned:
                    yield f"rmode(({own}, {other}, M > N))."
                    if not counted:
                        yield f"rmode(({own}, {other}, M < N))."
                yield from self._rivals(signature, place)
        if any(isinstance(value, Real) for own in self._schema.values.values() for value in own):
            yield "rmode(+N < +M)."
        if any(
            self._schema.holds_numbers("action", action, place)
            for action in self._schema.actions
            for place in range(len(action.types))
        ):
            yield "rmode(+N > #)."
