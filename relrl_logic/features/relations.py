"""What literals are about: the world's predicates, how its goals stand, and transitive closures."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from relrl_logic.features.rulebook import OWN, Rulebook, variable_names
from relrl_logic.features.schema import Schema, call
from relrl_logic.features.survey import Rows, is_acyclic, is_functional, is_transitive
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Predicate, quote

Facts = Mapping[Predicate, Rows]
"""One state."""


@dataclass(frozen=True)
class Fact:
    signature: Signature
    of_goal: bool
    changing: bool
    chains: bool = False
    """Following it for several steps says more than one step does."""
    forest: bool = False
    """One path at most joins two objects, so recursion along it needs no table."""

    @property
    def types(self) -> tuple[str, ...]:
        return self.signature.types

    @property
    def label(self) -> str:
        return self.signature.name

    def rows(self, facts: Facts) -> Rows:
        return facts.get(self.signature.predicate, set())

    def name(self, book: Rulebook) -> str:
        return book.schema.name(self.signature)


@dataclass(frozen=True)
class Progress:
    """The goals of one predicate that are met, or those that are not."""

    marker: Fact
    fact: Fact
    holds: bool
    met: bool

    of_goal = changing = True

    @property
    def types(self) -> tuple[str, ...]:
        return self.marker.types

    @property
    def label(self) -> str:
        negation = "" if self.holds else "not_"
        return f"{'achieved' if self.met else 'pending'}_{negation}{self.fact.label}"

    def rows(self, facts: Facts) -> Rows:
        asked, true = self.marker.rows(facts), self.fact.rows(facts)
        return asked & true if self.met == self.holds else asked - true

    def name(self, book: Rulebook) -> str:
        variables = variable_names(len(self.types))
        head = f"{OWN}({', '.join(variables)})" if variables else OWN
        asked, true = (call(side.name(book), variables) for side in (self.marker, self.fact))
        sign = "" if self.met == self.holds else "\\+ "
        comment = f"A goal that is {'met' if self.met else 'not met'}."
        return book.define(self.label, self.types, comment, f"{head} :- {asked}, {sign}{true}.")


@dataclass(frozen=True)
class Chain:
    """The transitive closure."""

    link: Fact

    of_goal = False

    @property
    def changing(self) -> bool:
        return self.link.changing

    @property
    def types(self) -> tuple[str, ...]:
        return self.link.types

    @property
    def label(self) -> str:
        return f"{self.link.label}_chain"

    def rows(self, facts: Facts) -> Rows:
        following: defaultdict[Any, set[Any]] = defaultdict(set)
        for first, second in self.link.rows(facts):
            following[first].add(second)
        rows: Rows = set()
        for start in list(following):
            reached, frontier = set(), following[start]
            while frontier:
                reached |= frontier
                frontier = set().union(*(following[each] for each in frontier)) - reached
            rows.update((start, end) for end in reached)
        return rows

    def name(self, book: Rulebook) -> str:
        link = quote(self.link.name(book))
        clauses = [f"{OWN}(X, Y) :- {link}(X, Z), ( Z = Y ; {OWN}(Z, Y) )."]
        if not self.link.forest:
            # Left recursion and a table cope with cycles and with many routes.
            clauses = [
                f":- table {OWN}/2.",
                f"{OWN}(X, Y) :- {link}(X, Y).",
                f"{OWN}(X, Y) :- {OWN}(X, Z), {link}(Z, Y).",
            ]
        comment = f"One or more steps of {link}/2 lead from X to Y."
        return book.define(self.label, self.types, comment, *clauses)


Relation = Fact | Progress | Chain


def relations_of(
    schema: Schema,
    extensions: Mapping[Predicate, list[Rows]],
    changing: Container[Predicate] | None,
) -> list[Relation]:
    """`changing` is None where no walks were taken. Then no relation is trusted to lack cycles."""
    facts = {}
    for signature in schema.states:
        extension = extensions.get(signature.predicate, [])
        changes = changing is not None and signature.predicate in changing
        links = (
            len(signature.types) == 2
            and schema.compatible(*signature.types)
            and not is_transitive(extension)
        )
        acyclic = links and is_acyclic(extension)
        facts[signature] = Fact(
            signature,
            signature.predicate in schema.markers,
            changes,
            chains=links and (changes or acyclic or changing is None),
            forest=changing is not None and acyclic and is_functional(extension, 0),
        )
    progress = [
        Progress(facts[goal], facts[target], holds, met)
        for goal, target, holds in schema.goals()
        for met in (False, True)
    ]
    chains = [Chain(fact) for fact in facts.values() if fact.chains and not fact.of_goal]
    return [*facts.values(), *progress, *chains]
