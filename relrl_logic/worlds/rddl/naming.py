"""How fluents, types and choices appear as atoms."""

from collections.abc import Iterable, Iterator
from itertools import compress, product
from typing import Any

import numpy as np

from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Atom


class Naming:
    """Names depend on the domain alone, so that they mean the same in all its instances."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._number = "number"
        while self._number in model.type_to_objects:
            self._number += "_"
        self._taken = {self._signature(name, name).predicate for name in model.variable_types}
        self.noop = self._claim(Signature("noop", ()))
        self.types = {
            kind: self._claim(
                Signature(f"type_{kind}" if (kind, 1) in self._taken else kind, (kind,))
            )
            for kind in model.type_to_objects
            if kind not in model.enum_types
        }
        self.actions = {
            name: self._claim(self._signature(f"not_{name}", name))
            if model.variable_defaults[name] is True
            else self._signature(name, name)
            for name in model.action_fluents
        }
        self.chosen = {
            action.name: self._claim(Signature(f"chosen_{action.name}", action.types))
            for action in self.actions.values()
        }

    def signatures(self, fluents: Iterable[str]) -> list[Signature]:
        return [self._signature(name, name) for name in fluents]

    def marker(self, action: Atom) -> Atom:
        """The fact that the action has been chosen for the step under way."""
        return self.chosen[action[0]].name, *action[1:]

    def _signature(self, name: str, fluent: str) -> Signature:
        kind = self._model.variable_ranges[fluent]
        value = {"bool": (), "int": (self._number,), "real": (self._number,)}.get(kind, (kind,))
        return Signature(name, (*self._model.variable_params[fluent], *value))

    def _claim(self, signature: Signature) -> Signature:
        while signature.predicate in self._taken:
            signature = signature._replace(name=signature.name + "_")
        self._taken.add(signature.predicate)
        return signature


def groundings(model: Any, fluent: str) -> Iterator[tuple[str, ...]]:
    """Its arguments, in the order of pyRDDLGym's flattened arrays."""
    return product(*(model.type_to_objects[kind] for kind in model.variable_params[fluent]))


class Reader:
    """Turns the arrays of some fluents into facts."""

    def __init__(self, model: Any, fluents: Iterable[str]) -> None:
        self._objects, self._kinds = model.type_to_objects, model.variable_ranges
        self._atoms = {
            name: [(name, *arguments) for arguments in groundings(model, name)] for name in fluents
        }

    def facts(self, arrays: dict[str, Any]) -> list[Atom]:
        facts: list[Atom] = []
        for name, atoms in self._atoms.items():
            kind = self._kinds[name]
            # A formula for a real may well give a bool, and 1 is not 1.0 in Prolog.
            dtype = {"bool": bool, "real": float}.get(kind, int)
            values = np.asarray(arrays[name], dtype).ravel().tolist()
            if kind == "bool":
                facts += compress(atoms, values)
                continue
            if kind in self._objects:
                values = map(self._objects[kind].__getitem__, values)
            facts += [(*atom, value) for atom, value in zip(atoms, values, strict=True)]
        return facts
