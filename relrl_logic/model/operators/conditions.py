"""Learns a condition from examples: what held in all of them, and no more than is needed.

It starts from the facts common to the positive examples. While that admits wrong ones, it adds what
tells them apart: an inequality, a negation, or a short chain of facts through other objects. If
none does, it splits the examples into cases. Last, it drops each literal that excludes nothing.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from relrl_logic.logic.terms import Atom, Predicate
from relrl_logic.queries.facts import Facts, Row
from relrl_logic.queries.literals import (
    OBJECT,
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
    predicates_of,
    renamed,
    variable,
    variables_of,
)
from relrl_logic.queries.matching import Matcher, succeeds
from relrl_logic.sampling import spread

_MOST_MISTAKES = 60
_MOST_CANDIDATES = 400
_MOST_CASES = 4
_MOST_ADDED = 5
# Roughly in examples tried: some ten seconds. A clock would make runs differ.
_MOST_WORK = 3_000_000
_LARGEST_LIMIT = 4
# Where outcomes may be chance, a literal must separate them better than luck would this often.
_SIGNIFICANCE = 1e-5


class Example(NamedTuple):
    facts: Facts
    values: Row


class Trial(NamedTuple):
    """A state in which a condition is tried, with the verdict on each solution."""

    facts: Facts
    given: Row
    is_wrong: Callable[[Row], bool]
    by_chance: bool = False
    """Whether a wrong solution may only have been unlucky."""


@dataclass(frozen=True)
class Concept:
    """The first variables are given in each trial, and the condition must bind the rest."""

    variables: tuple[Variable, ...]
    given: int
    positives: Sequence[Example]
    trials: Sequence[Trial]
    required: Collection[Literal] = ()
    """Literals that stay if they always held, such as the facts that an action deletes."""


class ConditionLearner:
    def __init__(
        self, matcher: Matcher, constants: Collection[Any], markers: Collection[Predicate]
    ) -> None:
        """Conditions may mention `constants`, and avoid the goal `markers` where they can."""
        self._matcher, self._constants, self._markers = matcher, constants, markers
        self._work = 0

    @property
    def _is_spent(self) -> bool:
        """From then on a condition is only what its examples have in common."""
        return self._work > _MOST_WORK

    def cases(self, concept: Concept, most: int = _MOST_CASES) -> list[Conjunction]:
        """Conjunctions, one of which holds in each positive example."""
        literals = self._common(concept)
        for _ in range(_MOST_ADDED):
            if self._is_spent or not (addition := self._separating(concept, literals)):
                break
            literals += addition
        if most > 1 and not self._is_spent and (halves := self._split(concept, literals)):
            return [case for half in halves for case in self.cases(half, most // 2)]
        return [self._pruned(concept, literals)]

    def mistakes(
        self, concept: Concept, literals: Conjunction, most: int = _MOST_MISTAKES
    ) -> list[tuple[Example, bool]]:
        """Wrong solutions, a few from each trial, and whether each may be chance."""
        query = self._matcher.query(literals, concept.variables[: concept.given], concept.variables)
        found: list[tuple[Example, bool]] = []
        for facts, given, is_wrong, by_chance in concept.trials:
            wrong = list(itertools.islice(filter(is_wrong, query(facts, *given)), _MOST_MISTAKES))
            picks = spread(wrong, 1 if by_chance else 3)
            found += [(Example(facts, values), by_chance) for values in picks]
            if len(found) >= most:
                break
        return found

    def _admits_more(self, concept: Concept, fewer: Conjunction, literals: Conjunction) -> bool:
        """Whether some wrong solution gets in that all the literals kept out."""
        query = self._matcher.query(fewer, concept.variables[: concept.given], concept.variables)
        self._work += 5 * len(concept.trials) + 5 * len(fewer) ** 2
        was_admitted = self._holds(concept, literals)
        return any(
            not was_admitted(Example(facts, values))
            for facts, given, is_wrong, _ in concept.trials
            for values in itertools.islice(filter(is_wrong, query(facts, *given)), _MOST_MISTAKES)
        )

    def liftings(self, atom: Atom, variables: Sequence[Variable], values: Row) -> list[Atom]:
        """The ways to write an atom with the variables, and constants."""
        options = [
            [term for term, own in zip(variables, values, strict=True) if own == value]
            + ([value] if value in self._constants else [])
            for value in atom[1:]
        ]
        return [(atom[0], *terms) for terms in itertools.product(*options)]

    def _true_of(self, concept: Concept, example: Example) -> list[Literal]:
        known = {*example.values, *self._constants}
        pairs = zip(concept.variables, example.values, strict=True)
        return [
            fact(pattern)
            for atom in example.facts.listed()
            if known.issuperset(atom[1:])
            for pattern in self.liftings(atom, concept.variables, example.values)
        ] + [Literal(Kind.EQUAL, "", pair) for pair in pairs if pair[1] in self._constants]

    def _holds(self, concept: Concept, literals: Conjunction) -> Callable[[Example], bool]:
        self._work += 20 * len(literals) + len(concept.positives) // 8
        if (
            len(literals) == 1
            and literals[0].kind is Kind.FACT
            and literals[0].variables <= set(concept.variables)
        ):
            atom, variables = literals[0].atom, concept.variables
            return lambda e: e.facts.holds(
                filled(atom, dict(zip(variables, e.values, strict=True)))
            )
        query = self._matcher.query(literals, concept.variables)
        return lambda example: succeeds(query(example.facts, *example.values))

    def _common(self, concept: Concept) -> Conjunction:
        first = self._true_of(concept, concept.positives[0])
        return tuple(x for x in first if all(map(self._holds(concept, (x,)), concept.positives)))

    def _separating(self, concept: Concept, literals: Conjunction) -> Conjunction:
        mistakes = self.mistakes(concept, literals)
        if not mistakes:
            return ()
        wrong = [example for example, _ in mistakes]
        first_new = len(concept.variables) + len(variables_of(literals))
        candidates = [
            *(
                c
                for example in spread(wrong, 5)
                for c in self._denials(concept, example, first_new)
            ),
            *self._descriptions(concept, concept.positives[0], first_new),
        ]
        best: Conjunction = ()
        merit = (0, 0)
        for candidate in dict.fromkeys(candidates):
            size = len(candidate) + sum(len(literal.parts) for literal in candidate)
            holds = self._holds(concept, candidate)
            if merit < (len(wrong), -size) and all(map(holds, concept.positives)):
                excluded = [by_chance for example, by_chance in mistakes if not holds(example)]
                is_real = not all(excluded) or _is_significant(
                    len(concept.positives), len(excluded)
                )
                if is_real and (len(excluded), -size) > merit:
                    best, merit = candidate, (len(excluded), -size)
        return best

    def _denials(self, concept: Concept, wrong: Example, first_new: int) -> Iterator[Conjunction]:
        pairs = list(zip(concept.variables, wrong.values, strict=True))
        for (one, value), (other, same) in itertools.combinations(pairs, 2):
            if value == same:
                yield (different(one, other),)
        for literal in self._true_of(concept, wrong):
            is_equality = literal.kind is Kind.EQUAL
            yield (different(*literal.arguments) if is_equality else absent([literal]),)
        for description in self._descriptions(concept, wrong, first_new):
            yield (absent(description, concept.variables),)
            if len(description) == 1:
                yield from _limits(description[0], concept.variables, first_new)

    def _descriptions(
        self, concept: Concept, example: Example, first_new: int
    ) -> list[Conjunction]:
        """Chains of up to three facts that lead through objects which are not among the values."""
        known = {*example.values, *self._constants}
        strangers: dict[Any, list[Atom]] = {}
        starts = []
        for atom in example.facts.listed():
            others = [value for value in dict.fromkeys(atom[1:]) if value not in known]
            if atom[0] != OBJECT and others:
                for value in others:
                    strangers.setdefault(value, []).append(atom)
                if not set(example.values).isdisjoint(atom[1:]) or len(atom) == 2:
                    starts.append(atom)

        def longer(chain: tuple[Atom, ...], closing: bool) -> Iterator[tuple[Atom, ...]]:
            inside = known.union(*(atom[1:] for atom in chain))
            for value in dict.fromkeys(chain[-1][1:]):
                for atom in strangers.get(value, ()):
                    if atom not in chain and inside.issuperset(atom[1:]) == closing:
                        yield (*chain, atom)

        chains = itertools.chain(
            ((atom,) for atom in starts),
            (chain for atom in starts for chain in longer((atom,), True)),
            (
                c
                for atom in starts
                for middle in longer((atom,), False)
                for c in longer(middle, True)
            ),
        )
        found: dict[Conjunction, None] = {}
        for chain in itertools.islice(chains, 10 * _MOST_CANDIDATES):
            new = [v for v in dict.fromkeys(v for a in chain for v in a[1:]) if v not in known]
            variables = (*concept.variables, *(variable(first_new + n) for n in range(len(new))))
            ways = [self.liftings(atom, variables, (*example.values, *new)) for atom in chain]
            found.update(dict.fromkeys(tuple(map(fact, way)) for way in itertools.product(*ways)))
        self._work += 10 * len(found) + len(strangers)
        return list(found)[:_MOST_CANDIDATES]

    def _split(self, concept: Concept, literals: Conjunction) -> list[Concept]:
        """Two cases whose common facts keep out a good share of the mistakes."""
        mistakes = self.mistakes(concept, literals)
        if not mistakes:
            return []
        seeds = concept.positives[:: len(concept.positives) // 8 + 1]
        tests = dict.fromkeys(test for seed in seeds for test in self._true_of(concept, seed))
        best: list[Concept] = []
        fewest = len(mistakes) * 3 // 4 + 1
        for test in (test for test in tests if test not in literals and not self._is_spent):
            passes = list(map(self._holds(concept, (test,)), concept.positives))
            halves = [
                replace(concept, positives=own)
                for side in (True, False)
                if (own := [e for e, p in zip(concept.positives, passes, strict=True) if p == side])
            ]
            admits = [self._holds(concept, self._common(half)) for half in halves]
            left = sum(any(holds(example) for holds in admits) for example, _ in mistakes)
            least = min(len(half.positives) for half in halves)
            is_real = not mistakes[0][1] or _is_significant(least, len(mistakes) - left)
            if left < fewest and is_real:
                best, fewest = halves, left
        return best

    def _pruned(self, concept: Concept, literals: Conjunction) -> Conjunction:
        given = frozenset(concept.variables[: concept.given])
        for literal in sorted(literals, key=self._need):
            rest = tuple(other for other in literals if other != literal)
            if (
                not self._is_spent
                and literal not in concept.required
                and variables_of(rest).union(concept.variables) <= bound_by(rest) | given
                and not self._admits_more(concept, rest, literals)
            ):
                literals = rest
        return literals

    def _need(self, literal: Literal) -> tuple[Any, ...]:
        """Of literals that could stand in for each other, the one that sorts last stays."""
        predicates = predicates_of([literal])
        changes = not predicates.isdisjoint(self._matcher.changing)
        numbers = [term[1] for term in literal.arguments if is_variable(term)]
        return (
            literal.name != OBJECT,
            predicates.isdisjoint(self._markers),
            literal.kind is Kind.FACT,
            len(literal.arguments),
            not changes,
            numbers == sorted(numbers),
        )


def _limits(literal: Literal, known: Sequence[Variable], first_new: int) -> Iterator[Conjunction]:
    """That fewer than two, three or four objects fit a fact, as when a load is below capacity."""
    own = [term for term in literal.arguments if is_variable(term) and term not in known]
    for count in range(2, _LARGEST_LIMIT + 1) if len(own) == 1 else ():
        others = [variable(first_new + number) for number in range(count)]
        facts = [literal.renamed({own[0]: other}) for other in others]
        apart = itertools.starmap(different, itertools.combinations(others, 2))
        yield (absent([*facts, *apart], known),)


def _is_significant(positives: int, excluded: int) -> bool:
    """Whether luck would seldom leave no positive among the examples that a literal excludes."""
    chance = 1.0
    for drawn in range(excluded):
        chance *= (drawn + 1) / (positives + drawn + 1)
    return chance < _SIGNIFICANCE


def without_equalities(literals: Conjunction) -> tuple[Conjunction, dict[Any, Any]]:
    """The other literals with constants put in, and the variables that these replace."""
    values = dict(each.arguments for each in literals if each.kind is Kind.EQUAL)
    return renamed((each for each in literals if each.kind is not Kind.EQUAL), values), values
