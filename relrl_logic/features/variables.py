"""The variables that a rule can have: its action's arguments, the root's, and those of binders."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from relrl_logic.features.schema import Schema
from relrl_logic.features.survey import Rows, is_functional, is_single
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Predicate


class Binder(NamedTuple):
    """A predicate with one fact at most: in a state, or for each value of the argument `given`."""

    signature: Signature
    given: int | None

    @property
    def needs(self) -> list[str]:
        return [] if self.given is None else [self.signature.types[self.given]]

    @property
    def binds(self) -> list[str]:
        return [kind for place, kind in enumerate(self.signature.types) if place != self.given]


class Variables:
    def __init__(
        self,
        schema: Schema,
        extensions: Mapping[Signature, list[Rows]],
        changing: Container[Predicate],
    ) -> None:
        self._schema = schema
        sole = [
            signature
            for signature, extension in extensions.items()
            if signature.predicate in schema.markers and signature.types
            if all(len(rows) == 1 for rows in extension)
        ]
        self.root = sole[0] if len(sole) == 1 else None
        """The goal, if every state has just one."""
        # A fixed number is worth a name only if there may be another to compare it with.
        varying = {kind for s in schema.states if s.predicate in changing for kind in s.types}
        idle = schema.numeric - varying - {kind for a in schema.actions for kind in a.types}
        two_owners = bool(self.root) or any(len(a.types) > 1 for a in schema.actions)
        binders = [
            binder
            for binder in self._binders(extensions)
            if (binder.needs and two_owners) or not idle.issuperset(binder.binds)
        ]
        self._scopes = [self._widest(action, binders) for action in schema.actions]
        self.binders = [binder for binder in binders if self.cover(binder.needs)]

    def cover(self, types: Iterable[str]) -> bool:
        """Whether some rule can have a variable for each."""
        wanted = list(types)
        return any(all(self._fitting(scope, kind) for kind in wanted) for scope in self._scopes)

    def are_arguments(self, types: Sequence[str]) -> bool:
        """Whether some action has an argument for each."""
        return any(
            all(self._fitting(a.types, kind) for kind in types) for a in self._schema.actions
        )

    def have_two(self, kind: str) -> bool:
        return any(self._fitting(scope, kind) > 1 for scope in self._scopes)

    def can_be_equal(self) -> bool:
        return any(self._fitting(scope, kind) > 1 for scope in self._scopes for kind in scope)

    def _fitting(self, scope: Sequence[str], kind: str) -> int:
        return sum(self._schema.compatible(own, kind) for own in scope)

    def _binders(self, extensions: Mapping[Signature, list[Rows]]) -> Iterator[Binder]:
        for signature, extension in extensions.items():
            if not signature.types or signature == self.root or not any(extension):
                continue
            if is_single(extension):
                yield Binder(signature, None)
            elif len(signature.types) > 1:
                for place, kind in enumerate(signature.types):
                    if kind not in self._schema.numeric and is_functional(extension, place):
                        yield Binder(signature, place)

    def _widest(self, action: Signature, binders: list[Binder]) -> list[str]:
        scope, waiting = [*action.types, *(self.root.types if self.root else ())], binders
        while ready := [b for b in waiting if all(self._fitting(scope, k) for k in b.needs)]:
            waiting = [binder for binder in waiting if binder not in ready]
            for binder in ready:
                # One with an input may be used twice.
                scope += binder.binds * (1 + len(binder.needs))
        return scope
