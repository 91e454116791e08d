"""Dependencies within the next state, by the chain rule over its uncertain atoms.

Those atoms are decided one after another. A subtree is grafted onto each uncertain leaf, and sees,
as `afterwards(Fact)`, the certain atoms and the uncertain ones that have come true so far.

More than 12 uncertain atoms in a step are drawn independently.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.query import listed
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.model.effects import Effects
from relrl_logic.model.language import Reach
from relrl_logic.model.learners import Languages
from relrl_logic.model.matching import Scene
from relrl_logic.model.objects import ObjectIndex
from relrl_logic.model.pruning import Evidence, shortest
from relrl_logic.model.relations import Query
from relrl_logic.serial import Kept, Stateful
from relrl_logic.trees.forest import Frame
from relrl_logic.trees.tree import Listing, Node, Tree, from_listing, listing

MOST_DEPENDENT = 12
"""More uncertain atoms than this are drawn independently."""
MOST_TRANSITIONS = 1000


class Spread(NamedTuple):
    """A next state: the facts that are sure, and in order the others with their chances."""

    certain: State
    uncertain: dict[Atom, float]


class Dependence(Stateful):
    _log: Kept[deque[tuple[Frame, Atom]]]
    _seen: Kept[int]
    _fitted_on: Kept[int]
    _shape: Kept[list[str]]
    """The uncertain leaves at the last fit. The grafts hold only while those stay."""
    _grafts: Kept[list[Listing | None]]

    def __init__(self, effects: Effects, languages: Languages) -> None:
        self._effects, self._theory = effects, languages.theory
        self._language = languages.get(Reach.PLAIN, rooted=False)
        self._rank = {fact.predicate: rank for rank, fact in enumerate(self._theory.bias.states)}
        self._log = deque(maxlen=MOST_TRANSITIONS)
        self._seen = self._fitted_on = 0
        self._shape, self._grafts = [], []
        self._composed: tuple[list[int], dict[Predicate, Tree]] = [], {}

    def _uncertain_leaves(self) -> tuple[dict[Predicate, Tree], dict[str, Node]]:
        """Copies of the effect trees that can see the next state, and their leaves by name."""
        trees, leaves = {}, {}
        for predicate in self._rank:
            own = self._effects.tree(predicate)
            head, top = replace(own.head, offsets=(0, 1)), from_listing(listing(own.root))
            trees[predicate] = tree = Tree(self._theory, head, top)
            for number, (leaf, path) in enumerate(zip(tree.leaves, tree.paths, strict=True)):
                if 0 < leaf.value < 1:
                    leaves[f"{self._rank[predicate]} {number} {listed(path.tests)}"] = leaf
        return trees, leaves

    @property
    def trees(self) -> dict[Predicate, Tree]:
        """For the predicates whose atoms were found to depend on earlier ones."""
        versions = [self._fitted_on, *(learner.version for learner in self._effects.learners)]
        if self._composed[0] != versions:
            trees, leaves = self._uncertain_leaves() if any(self._grafts) else ({}, {})
            grafts = self._grafts if list(leaves) == self._shape else []
            for leaf, graft in zip(leaves.values(), grafts, strict=False):
                if graft:
                    top = from_listing(graft)
                    leaf.test, leaf.children = top.test, top.children
            grown = {p: tree for p, tree in trees.items() if any(x.test for x in tree.leaves)}
            for tree in grown.values():
                tree.reshaped()
            self._composed = versions, grown
        return self._composed[1]

    def spread(self, query: Query, changes: dict[Atom, float]) -> Spread:
        """Atoms go by predicate, then by the action's arguments: names only break ties."""
        arguments = query.action[1:]

        def order(atom: Atom) -> tuple[Any, ...]:
            places = [arguments.index(x) if x in arguments else len(arguments) for x in atom[1:]]
            return self._rank[predicate_of(atom)], places, atom_text(atom)

        certain = query.scene.facts.difference(changes).union(
            [atom for atom, chance in changes.items() if chance >= 1]
        )
        uncertain = sorted((atom for atom, chance in changes.items() if 0 < chance < 1), key=order)
        return Spread(certain, {atom: changes[atom] for atom in uncertain})

    def chances(
        self, query: Query, atom: Atom, spread: Spread, so_far: Sequence[State]
    ) -> list[float]:
        tree = self.trees.get(predicate_of(atom))
        if tree is None or not 1 < len(spread.uncertain) <= MOST_DEPENDENT:
            return [spread.uncertain[atom]] * len(so_far)
        examples = [self._example(tree, query, atom, facts) for facts in so_far]
        return [tree.leaves[number].value for number in tree.route(examples).tolist()]

    def _example(self, tree: Tree, query: Query, atom: Atom, so_far: State) -> Example:
        frame = query.scene.state, self._theory.store(so_far)
        return Example.of(frame, (tree.head.name, *atom[1:], *query.action[1:]))

    def record(self, state: StoredState, action: Atom, following: StoredState) -> None:
        with uninterrupted:
            self._log.append(((state, following), action))
            self._seen += 1

    def revise(self, objects: ObjectIndex, growth: float) -> None:
        """Refits if the uncertain leaves have changed, or the log has grown by this factor."""
        trees, leaves = self._uncertain_leaves()
        if list(leaves) == self._shape and self._seen < growth * self._fitted_on:
            return
        cases = self._cases(trees, objects) if leaves else {}
        grafts = [self._graft(*cases[leaf]) if leaf in cases else None for leaf in leaves.values()]
        with uninterrupted:
            self._shape, self._grafts, self._fitted_on = list(leaves), grafts, self._seen
            self._composed = [], {}

    def _cases(
        self, trees: dict[Predicate, Tree], objects: ObjectIndex
    ) -> dict[Node, tuple[Table, list[bool]]]:
        queries = [
            Query(Scene(now, objects.domain(now.facts, [action])), action)
            for (now, _), action in self._log
        ]
        found: dict[Tree, list[tuple[Example, bool]]] = {tree: [] for tree in trees.values()}
        foretold = self._effects.changes(queries, exact=False)
        for ((_, following), _), query, changes in zip(self._log, queries, foretold, strict=True):
            facts, uncertain = self.spread(query, changes)
            for atom in uncertain if 1 < len(uncertain) <= MOST_DEPENDENT else ():
                tree, holds = trees[predicate_of(atom)], atom in following.facts
                found[tree].append((self._example(tree, query, atom, facts), holds))
                facts = facts | {atom} if holds else facts
        cases: dict[Node, tuple[Table, list[bool]]] = {}
        for tree, own in found.items():
            numbers = tree.route([example for example, _ in own]).tolist()
            for number, (example, holds) in zip(numbers, own, strict=True):
                if tree.leaves[number] not in cases:
                    cases[tree.leaves[number]] = Table(self._language, tree.head), []
                table, targets = cases[tree.leaves[number]]
                table.add(example)
                targets.append(holds)
        return cases

    def _graft(self, table: Table, targets: list[bool]) -> Listing | None:
        ones = np.ones(len(targets))
        top = shortest(table, Evidence(np.array(targets, np.float64), ones, ones)).root
        return listing(top) if top.test else None


def independent(spread: Spread, count: int, random: np.random.Generator) -> dict[State, float]:
    """The paper's sampling: `count` next states, in which each atom is drawn by itself."""
    atoms = list(spread.uncertain)
    found: dict[State, float] = {}
    for row in random.random((count, len(atoms))) < list(spread.uncertain.values()):
        facts = spread.certain.union([atoms[index] for index in np.flatnonzero(row).tolist()])
        found[facts] = found.get(facts, 0) + 1 / count
    return found


def chained(
    query: Query, spread: Spread, dependence: Dependence, most: int, random: np.random.Generator
) -> dict[State, float]:
    """Next states with their probabilities: exact up to `most` of them, and sampled beyond."""
    found = {spread.certain: 1.0}
    for atom in spread.uncertain:
        before, found = found, {}
        chances = dependence.chances(query, atom, spread, list(before))
        room = most - len(before)
        for (facts, weight), chance in zip(before.items(), chances, strict=True):
            if 0 < chance < 1 and room > 0:
                room -= 1
                found[facts | {atom}], found[facts] = weight * chance, weight * (1 - chance)
            else:
                found[facts | {atom} if random.random() < chance else facts] = weight
    return found
