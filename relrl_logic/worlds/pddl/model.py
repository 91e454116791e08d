"""Domains and problems as plain data. An argument that starts with "?" is a variable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from relrl_logic.logic.terms import Atom, Predicate

ROOT_TYPE = "object"

Number: TypeAlias = int | Fraction

Parameters: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]
"""Each variable with the types that it may have: `either` gives several."""


@dataclass(frozen=True)
class Literal:
    """As a condition, what must hold; as an effect, what is added or deleted."""

    predicate: str
    arguments: tuple[str, ...]
    positive: bool = True


@dataclass(frozen=True)
class Connective:
    conjunctive: bool
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Quantified:
    """No variable has the name of one that is bound further out, or in a sibling."""

    universal: bool
    parameters: Parameters
    body: "Condition"


Condition: TypeAlias = Literal | Connective | Quantified
"""Negations are pushed down to the literals."""

TRUE = Connective(True, ())


@dataclass(frozen=True)
class Function:
    name: str
    arguments: tuple[str, ...]
    place: str = field(compare=False)


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: "Amount"
    right: "Amount"
    place: str = field(compare=False)


Amount: TypeAlias = Number | Function | Arithmetic


@dataclass(frozen=True)
class Increase:
    """A counter, such as `total-cost`, is a function that only the metric reads."""

    counter: Function
    amount: Amount


@dataclass(frozen=True)
class Whenever:
    """`forall` and `when`: the effects, for all values that meet the condition."""

    parameters: Parameters
    condition: Condition
    effects: tuple["Effect", ...]


@dataclass(frozen=True)
class Chance:
    """With the probability that the branches leave over, nothing happens."""

    branches: tuple[tuple[Number, tuple["Effect", ...]], ...]


Effect: TypeAlias = Literal | Increase | Whenever | Chance


@dataclass(frozen=True)
class Schema:
    name: str
    parameters: Parameters
    precondition: Condition
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Axiom:
    """One way in which a derived predicate comes to hold."""

    predicate: str
    parameters: Parameters
    body: Condition


@dataclass
class Domain:
    name: str
    parents: dict[str, tuple[str, ...]]
    lineages: dict[str, tuple[str, ...]]
    """For each type: itself, and then its ancestors, each before its own."""
    constants: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The types of each constant, with their ancestors."""
    predicates: dict[str, Parameters] = field(default_factory=dict)
    functions: dict[str, Parameters] = field(default_factory=dict)
    schemas: dict[Predicate, Schema] = field(default_factory=dict)
    strata: tuple[tuple[Axiom, ...], ...] = ()
    """Each needs only itself, without negation, and those before it."""
    borrowed: dict[str, str] = field(default_factory=dict, compare=False)
    """Objects that it names but leaves for problems to declare, and where it names them."""

    def common_type(self, types: tuple[str, ...]) -> str:
        """The narrowest type that covers all of these."""
        return next(
            wide
            for wide in self.lineages[types[0]]
            if all(wide in self.lineages[other] for other in types)
        )

    def effects(self) -> Iterator[Effect]:
        return nested(effect for schema in self.schemas.values() for effect in schema.effects)

    def increases(self) -> list[Increase]:
        return [effect for effect in self.effects() if isinstance(effect, Increase)]

    def counters(self) -> set[str]:
        return {increase.counter.name for increase in self.increases()}

    def derived(self) -> set[str]:
        return {axiom.predicate for stratum in self.strata for axiom in stratum}


@dataclass(frozen=True)
class Metric:
    """What is to be maximised, so that costs have negative weights."""

    weights: dict[Atom, Number]
    per_step: Number
    at_goal: Number


@dataclass(frozen=True)
class Problem:
    domain: Domain
    objects: dict[str, tuple[str, ...]]
    """The types of each object, with their ancestors. The domain's constants are included."""
    initial: frozenset[Atom]
    chances: tuple[Effect, ...]
    """The part of the initial state that is drawn."""
    values: dict[Atom, Number]
    goal: Condition | None
    metric: Metric

    def changing(self) -> set[str]:
        """The predicates that are not the same in every state."""
        effects = [*self.domain.effects(), *nested(self.chances)]
        return {e.predicate for e in effects if isinstance(e, Literal)} | self.domain.derived()

    def is_deterministic(self) -> bool:
        return not self.chances and not any(isinstance(e, Chance) for e in self.domain.effects())


def conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, Connective) and (condition.conjunctive or len(condition.parts) == 1):
        return [inner for part in condition.parts for inner in conjuncts(part)]
    return [condition]


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Literal):
        return Literal(condition.predicate, condition.arguments, not condition.positive)
    if isinstance(condition, Connective):
        return Connective(not condition.conjunctive, tuple(map(negated, condition.parts)))
    return Quantified(not condition.universal, condition.parameters, negated(condition.body))


def literals(condition: Condition) -> Iterator[Literal]:
    if isinstance(condition, Literal):
        yield condition
    elif isinstance(condition, Connective):
        for part in condition.parts:
            yield from literals(part)
    else:
        yield from literals(condition.body)


def terms(condition: Condition) -> set[str]:
    return {term for literal in literals(condition) for term in literal.arguments}


def nested(effects: Iterable[Effect]) -> Iterator[Effect]:
    """The effects, and all those inside them."""
    for effect in effects:
        yield effect
        if isinstance(effect, Whenever):
            yield from nested(effect.effects)
        elif isinstance(effect, Chance):
            for _, branch in effect.branches:
                yield from nested(branch)


def functions(amount: Amount) -> list[Function]:
    if isinstance(amount, Arithmetic):
        return functions(amount.left) + functions(amount.right)
    return [amount] if isinstance(amount, Function) else []
