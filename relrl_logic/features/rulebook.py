"""The background rules of a bias, each under a name that nothing else has."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from relrl_logic.features.schema import Schema, call, identifier
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.names import spellings
from relrl_logic.logic.terms import quote

COUNT = "count"

OWN = "\0"
"""Stands for the name of the rule that is being defined. No quoted name holds it."""


def declaration(kind: str, signature: Signature) -> str:
    return f"{kind}({call(signature.name, [quote(each) for each in signature.types])})."


def variable_names(count: int) -> list[str]:
    return ["X", "Y", "Z", *(f"X{number}" for number in range(4, count + 1))][:count]


@dataclass(frozen=True)
class Definition:
    signature: Signature
    comment: str
    clauses: tuple[str, ...]

    def __str__(self) -> str:
        clauses = [clause.replace(OWN, quote(self.signature.name)) for clause in self.clauses]
        return "\n".join([f"% {self.comment}", declaration("type", self.signature), *clauses])


class Rulebook:
    """`taken` are the names in `earlier`, the text that these rules will follow."""

    def __init__(self, schema: Schema, taken: Iterable[str] = (), earlier: str = "") -> None:
        self.schema, self._earlier = schema, earlier
        self._taken = {*taken, *(s.name for s in schema.states), *schema.spellings.values()}
        self._names: dict[tuple[tuple[str, ...], ...], str] = {}
        self.definitions: list[Definition] = []

    def define(self, wanted: str, types: Sequence[str], comment: str, *clauses: str) -> str:
        """The name of the rule with these clauses, which is added if it is new."""
        key = (tuple(types), clauses)
        if key not in self._names:
            (stem,) = spellings([(identifier(wanted), len(types))]).values()
            for number in itertools.count(1):
                name = stem if number == 1 else f"{stem}_{number}"
                definition = Definition(Signature(name, tuple(types)), comment, clauses)
                if name not in self._taken:
                    self.definitions.append(definition)
                    break
                if f"{definition}\n\n" in self._earlier:
                    break
            self._taken.add(name)
            self._names[key] = name
        return self._names[key]

    def reserve(self, wanted: str) -> str:
        """A free name for a rule that the caller writes."""
        while wanted in self._taken:
            wanted += "_"
        self._taken.add(wanted)
        return wanted
