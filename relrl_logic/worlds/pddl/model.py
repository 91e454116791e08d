"""Domains and problems as plain data. An argument that starts with "?" is a variable."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from relrl_logic.logic.terms import Atom

ROOT_TYPE = "object"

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
    universal: bool
    parameters: Parameters
    body: "Condition"


Condition: TypeAlias = Literal | Connective | Quantified
"""Negations are pushed down to the literals."""


@dataclass(frozen=True)
class When:
    condition: Condition
    effects: tuple["Effect", ...]


@dataclass(frozen=True)
class ForEach:
    parameters: Parameters
    effects: tuple["Effect", ...]


@dataclass(frozen=True)
class Chance:
    """With the probability that the branches leave over, nothing happens."""

    branches: tuple[tuple[Fraction, tuple["Effect", ...]], ...]


Effect: TypeAlias = Literal | When | ForEach | Chance


@dataclass(frozen=True)
class Schema:
    name: str
    parameters: Parameters
    precondition: tuple[Condition, ...]
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Domain:
    name: str
    lineages: dict[str, tuple[str, ...]]
    """For each type: itself, its parent, and so on up to the root type."""
    constants: dict[str, str]
    predicates: dict[str, Parameters]
    schemas: dict[str, Schema]

    def common_type(self, types: tuple[str, ...]) -> str:
        """The narrowest type that covers all of these."""
        return next(
            wide
            for wide in self.lineages[types[0]]
            if all(wide in self.lineages[other] for other in types)
        )


@dataclass(frozen=True)
class Problem:
    objects: dict[str, str]
    """The type of each object, the domain's constants included."""
    initial: frozenset[Atom]
    goal: tuple[Literal, ...]


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    if isinstance(condition, Connective) and condition.conjunctive:
        return tuple(inner for part in condition.parts for inner in conjuncts(part))
    return (condition,)


def involves_chance(effects: tuple[Effect, ...]) -> bool:
    return any(
        isinstance(effect, Chance) or involves_chance(effect.effects)
        for effect in effects
        if not isinstance(effect, Literal)
    )
