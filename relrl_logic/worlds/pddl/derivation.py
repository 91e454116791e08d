"""Keeps derived predicates true to their rules, by semi-naive evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from relrl_logic.logic.terms import Atom
from relrl_logic.worlds.pddl import model
from relrl_logic.worlds.pddl.facts import Facts
from relrl_logic.worlds.pddl.matching import Query
from relrl_logic.worlds.pddl.model import Axiom, Condition, Literal, Parameters


class Stratum:
    """Predicates that may depend on each other, but not on each other's negation."""

    def __init__(self, axioms: Sequence[Axiom], facts: Facts) -> None:
        self._facts = facts
        self._predicates = {axiom.predicate for axiom in axioms}
        self.inputs = {each.predicate for axiom in axioms for each in model.literals(axiom.body)}
        self._first = [self._query(axiom, axiom.body) for axiom in axioms]
        self._later = [
            self._query(axiom, body) for axiom in axioms for body in self._using_news(axiom.body)
        ]

    def refresh(self) -> tuple[frozenset[Atom], frozenset[Atom]]:
        """Derives its atoms anew. Returns those that were added, and those that were deleted."""
        facts = self._facts
        before = facts.of(self._predicates)
        facts.update((), before)
        found = {atom for query in self._first for atom in query.matches()}
        while found:
            news = [(_newly(atom[0]), *atom[1:]) for atom in found]
            facts.update([*found, *news])
            found = {atom for query in self._later for atom in query.matches() if atom not in facts}
            facts.update((), news)
        after = facts.of(self._predicates)
        return after - before, before - after

    def _query(self, axiom: Axiom, body: Condition) -> Query:
        inner, parts = _without_exists(body)
        head = [axiom.predicate, *(name for name, _ in axiom.parameters)]
        condition = model.Connective(True, tuple(parts))
        return Query(self._facts, condition, axiom.parameters + inner, shown=head)

    def _using_news(self, condition: Condition) -> Iterator[Condition]:
        """Conditions that cover each way in which the last round's atoms can make it true."""
        if isinstance(condition, Literal):
            if condition.predicate in self._predicates:
                yield replace(condition, predicate=_newly(condition.predicate))
        elif isinstance(condition, model.Connective):
            for place, part in enumerate(condition.parts):
                others = condition.parts[:place] + condition.parts[place + 1 :]
                for variant in self._using_news(part):
                    yield model.Connective(True, (variant, *(others * condition.conjunctive)))
        elif not condition.universal:
            for variant in self._using_news(condition.body):
                yield replace(condition, body=variant)
        elif any(each.predicate in self._predicates for each in model.literals(condition)):
            yield condition


def _newly(predicate: str) -> str:
    return f"{predicate} new"


def _without_exists(condition: Condition) -> tuple[Parameters, list[Condition]]:
    """Lifts its outer `exists`, so that a join can start from any of the atoms."""
    parameters: Parameters = ()
    parts = []
    for part in model.conjuncts(condition):
        if isinstance(part, model.Quantified) and not part.universal:
            inner, body = _without_exists(part.body)
            parameters += part.parameters + inner
            parts += body
        else:
            parts.append(part)
    return parameters, parts
