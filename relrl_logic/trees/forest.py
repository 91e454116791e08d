"""One tree for each action predicate."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from relrl_logic import serial
from relrl_logic.arrays import Floats
from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.query import Head
from relrl_logic.logic.terms import Atom, Predicate, atom_text, indicator, predicate_of, show
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.trees.tree import Node, Tree

_Item = TypeVar("_Item")

Frame = tuple[StoredState, ...]
"""One state for each time offset of a head."""


def action_heads(bias: Bias, offsets: tuple[int, ...] = (0,)) -> list[Head]:
    if not bias.actions:
        raise RelRLError(
            f"{bias.name} declares no action: add one, as in action(move(block, block))."
        )
    return [Head(action.name, action.types, offsets) for action in bias.actions]


def by_predicate(
    atoms: Iterable[Atom], declared: Mapping[Predicate, _Item]
) -> list[tuple[_Item, list[int]]]:
    """The positions of the atoms, for each declared predicate that some of them have."""
    groups: dict[Predicate, list[int]] = {}
    for position, atom in enumerate(atoms):
        atom_text(atom)
        predicate = predicate_of(atom)
        if predicate not in declared:
            raise RelRLError(
                f"undeclared action {show(atom)}: the bias has no action/1 for "
                f"{indicator(predicate)}, only for {', '.join(map(indicator, declared))}"
            )
        groups.setdefault(predicate, []).append(position)
    return [(declared[predicate], positions) for predicate, positions in groups.items()]


class Forest:
    def __init__(self, trees: Iterable[Tree]) -> None:
        self.trees = {tree.head.predicate: tree for tree in trees}

    @classmethod
    def blank(cls, theory: Theory, heads: Iterable[Head]) -> "Forest":
        return cls(Tree(theory, head) for head in heads)

    @property
    def leaf_count(self) -> int:
        return sum(len(tree.leaves) for tree in self.trees.values())

    def leaves(self, frames: Sequence[Frame], atoms: Sequence[Atom]) -> list[Node]:
        """The leaf of each atom in the frame beside it."""
        found: list[Any] = [None] * len(atoms)
        for tree, positions in by_predicate(atoms, self.trees):
            numbers = tree.route([Example.of(frames[p], atoms[p]) for p in positions])
            for position, number in zip(positions, numbers.tolist(), strict=True):
                found[position] = tree.leaves[number]
        return found

    def values(self, frames: Sequence[Frame], atoms: Sequence[Atom]) -> Floats:
        return np.array([leaf.value for leaf in self.leaves(frames, atoms)], np.float64)

    def scores(self, state: StoredState, atoms: Sequence[Atom]) -> Floats:
        return self.values([(state,)] * len(atoms), atoms)


serial.stored_as(Forest, list[Tree], lambda forest: list(forest.trees.values()), Forest)
