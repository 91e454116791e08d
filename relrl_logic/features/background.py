"""Background rules that suit the shape of a world's predicates, whatever they are called."""

from collections.abc import Sequence
from dataclasses import dataclass

from relrl_logic.features.schema import Schema, call, identifier
from relrl_logic.features.survey import Rows, Survey, is_acyclic, is_functional, is_transitive
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.names import spellings
from relrl_logic.logic.terms import quote

COUNT = "count"

_MOST_COUNTS = 4


def declaration(kind: str, signature: Signature) -> str:
    return f"{kind}({call(signature.name, [quote(each) for each in signature.types])})."


@dataclass(frozen=True)
class Definition:
    signature: Signature
    comment: str
    clauses: list[str]

    def __str__(self) -> str:
        return "\n".join([f"% {self.comment}", declaration("type", self.signature), *self.clauses])


class Background:
    def __init__(self, schema: Schema, survey: Survey) -> None:
        self._schema, self._survey = schema, survey
        self._taken = {signature.name for signature in schema.states} | {*schema.spellings.values()}
        self.definitions: list[Definition] = []
        self.same = self._fresh("same", 2)
        self.relations: list[Signature] = []
        """Derived predicates that tests use as they do the world's own."""
        self.measures: list[Signature] = []
        """Derived predicates whose last argument is a count."""
        self.chains: dict[Signature, Signature] = {}
        """The transitive closure of each relation that has one."""
        self.maps: list[Signature] = []
        """Fixed relations along which there are distances."""
        self.pending = [self._goal(*goal) for goal in schema.goals()]
        for signature in schema.states:
            if len(signature.types) == 2 and schema.compatible(*signature.types):
                self._links(signature)
        self._counts()

    def _extension(self, signature: Signature) -> list[Rows]:
        return self._survey.facts.get(signature.predicate, [])

    def _fresh(self, wanted: str, arity: int) -> str:
        (name,) = spellings([(identifier(wanted), arity)]).values()
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _define(self, wanted: str, types: Sequence[str], comment: str, *clauses: str) -> Signature:
        """In the clauses, a NUL character stands for the new predicate's name."""
        signature = Signature(self._fresh(wanted, len(types)), tuple(types))
        texts = [clause.replace("\0", quote(signature.name)) for clause in clauses]
        self.definitions.append(Definition(signature, comment, texts))
        return signature

    def _goal(self, goal: Signature, target: Signature, wanted: bool) -> Signature:
        variables = variable_names(len(goal.types))
        head = f"\0({', '.join(variables)})" if variables else "\0"
        asked, holds = (self._schema.call(side, variables) for side in (goal, target))
        met, unmet = (holds, f"\\+ {holds}") if wanted else (f"\\+ {holds}", holds)
        stem = target.name if wanted else f"not_{target.name}"
        pending = self._define(
            f"pending_{stem}", goal.types, "A goal that is not met.", f"{head} :- {asked}, {unmet}."
        )
        achieved = self._define(
            f"achieved_{stem}", goal.types, "A goal that is met.", f"{head} :- {asked}, {met}."
        )
        self.relations += [pending, achieved]
        return pending

    def _links(self, signature: Signature) -> None:
        extension, link = self._extension(signature), quote(self._schema.name(signature))
        if signature.predicate in self._schema.markers or is_transitive(extension):
            return
        forest = is_functional(extension, 0) and is_acyclic(extension)
        changing = signature.predicate in self._survey.changing
        clause = f"\0(X, Y) :- {link}(X, Z), ( Z = Y ; \0(Z, Y) )."
        if not forest:
            # Left recursion and a table cope with cycles and with many routes.
            clause = (
                f":- table \0/2.\n\0(X, Y) :- {link}(X, Y).\n\0(X, Y) :- \0(X, Z), {link}(Z, Y)."
            )
        if changing or is_acyclic(extension):
            comment = f"One or more steps of {link}/2 lead from X to Y."
            chain = self._define(f"{signature.name}_chain", signature.types, comment, clause)
            self.relations.append(chain)
            self.chains[signature] = chain
        if not changing:
            self.maps.append(signature)
        elif forest:
            self._stacks(signature)

    def _stacks(self, signature: Signature) -> None:
        link, kind = quote(self._schema.name(signature)), signature.types[0]
        goal = next(
            (g for g, target, yes in self._schema.goals() if target == signature and yes), None
        )
        depth = f"\0(X, N) :- {link}(X, Y), ( \0(Y, M) -> N is M + 1 ; N = 1 )."
        comment = f"The length of the chain of {link}/2 that starts at X."
        self.measures.append(self._define(f"{signature.name}_depth", (kind, COUNT), comment, depth))
        if goal is None:
            return
        own = [
            f"\0(X) :- {call(pending.name, ['X', *'_' * (len(pending.types) - 1)])}."
            for pending in self.pending
            if pending.types and self._schema.compatible(pending.types[0], kind)
        ]
        # Many things may rest on a constant, such as a table, without being in each other's way.
        hubs = self._schema.constants.get(signature.types[1], [])
        if is_functional(
            [{r for r in rows if r[1] not in hubs} for rows in self._extension(signature)], 1
        ):
            apart = "".join(f"Y \\== {quote(hub)}, " for hub in hubs)
            own.append(f"\0(X) :- {link}(X, Y), {apart}{self._schema.call(goal, 'ZY')}, Z \\== X.")
        self.relations.append(
            self._define(
                "out_of_place",
                (kind,),
                "Fails if X, and all that it rests on, is as the goal wants.",
                *own,
                f"\0(X) :- {link}(X, Y), \0(Y).",
            )
        )

    def _counts(self) -> None:
        if self.pending:
            goals = " ; ".join(call(p.name, "_" * len(p.types)) for p in self.pending)
            clause = f"\0(N) :- aggregate_all(count, ( {goals} ), N)."
            self.measures.append(
                self._define("goals_left", (COUNT,), "How many goals are not met.", clause)
            )
            return
        varying = [
            signature
            for signature in self._schema.states
            if signature.predicate in self._survey.changing
            and len(set(map(len, self._extension(signature)))) > 2
        ]
        for signature in varying[:_MOST_COUNTS]:
            facts = self._schema.call(signature, "_" * len(signature.types))
            clause = f"\0(N) :- aggregate_all(count, {facts}, N)."
            comment = f"How many facts {quote(signature.name)}/{len(signature.types)} has."
            self.measures.append(self._define(f"{signature.name}_count", (COUNT,), comment, clause))

    def distance(self, along: Signature, name: str, target: str) -> Signature:
        """`target` is a goal about the variable X."""
        link = quote(self._schema.name(along))
        return self._define(
            f"steps_to_{name}",
            (along.types[0], COUNT),
            f"The fewest steps along {link}/2 to a place X where {target}.",
            ":- table \0(_, min).",
            f"\0(X, 0) :- {target}.",
            f"\0(X, N) :- \0(Y, M), {link}(X, Y), N is M + 1.",
        )


def variable_names(count: int) -> list[str]:
    return ["X", "Y", "Z", *(f"X{number}" for number in range(4, count + 1))][:count]
