"""What one action does: a probability tree for each state predicate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.logic.bias import Signature
from relrl_logic.logic.query import Head
from relrl_logic.logic.terms import Atom, Predicate, State, predicate_of
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.learners import Case, Learner
from relrl_logic.model.matching import Scene
from relrl_logic.model.objects import Domain, ObjectIndex
from relrl_logic.model.relations import Query, Relation, holds_now, stratified
from relrl_logic.trees.tree import Node, Tree

# The most atoms of each kind that one transition gives to the trees of one predicate.
_CHANGED, _FORETOLD, _TRUE, _NEAR, _FAR = 32, 12, 6, 9, 4

MakeLearner = Callable[[Head, float, int], Learner]
"""From a head, the value of a tree that has seen nothing, and the arity of its facts."""


class Observed(NamedTuple):
    """A transition, with the changes that the trees thought possible beforehand."""

    query: Query
    following: StoredState
    foretold: dict[Atom, float]


def _head(fact: Signature, action: Signature) -> Head:
    return Head(f"{fact.name}_after_{action.name}", fact.types + action.types)


class Effects:
    """Each tree first asks whether the atom holds now, and its two branches are learned apart."""

    def __init__(self, action: Signature, facts: Sequence[Signature], make: MakeLearner) -> None:
        self._branches: dict[Predicate, list[Relation]] = {
            fact.predicate: [
                Relation(fact, make(_head(fact, action), usual, len(fact.types)), usual)
                for usual in (0.0, 1.0)
            ]
            for fact in facts
        }
        self._relations = [branch for pair in self._branches.values() for branch in pair]
        self.learners = [relation.learner for relation in self._relations]

    def tree(self, predicate: Predicate) -> Tree:
        absent, present = self._branches[predicate]
        no, yes = absent.learner.tree, present.learner.tree
        top = Node(test=holds_now(no.theory.bias, absent.signature), children=(yes.root, no.root))
        return Tree(no.theory, no.head, top)

    def changes(self, queries: Sequence[Query], *, exact: bool) -> list[dict[Atom, float]]:
        """For each query, the atoms that may change, with their chance of holding next."""
        found: list[dict[Atom, float]] = [{} for _ in queries]
        for relation in self._relations:
            if relation.patterns():
                for own, more in zip(found, relation.unusual(queries, exact=exact), strict=True):
                    own.update(more)
        return found

    def learn(
        self, steps: Sequence[Observed], objects: ObjectIndex, random: np.random.Generator
    ) -> None:
        cases: dict[Relation, list[Case]] = {relation: [] for relation in self._relations}
        for (scene, action), following, foretold in steps:
            changed = scene.facts ^ following.facts
            near = objects.nearby(changed, action)
            for branches in self._branches.values():
                signature = branches[0].signature
                for atom, weight in _sample(signature, scene, near, changed, foretold, random):
                    relation = branches[atom in scene.facts]
                    example, target = relation.example(atom, action), atom in following.facts
                    cases[relation].append(Case((scene.state,), example, float(target), weight))
        for relation, own in cases.items():
            relation.learner.learn(own, random)


def _sample(
    signature: Signature,
    scene: Scene,
    near: Domain,
    changed: State,
    foretold: dict[Atom, float],
    random: np.random.Generator,
) -> list[tuple[Atom, float]]:
    """The atoms that say most are taken most: those that changed, and their near misses."""
    predicate, (name, types) = signature.predicate, signature

    def is_near(atom: Atom) -> bool:
        return all(x in near.of(kind) for x, kind in zip(atom[1:], types, strict=True))

    strata = [
        ([atom for atom in changed if predicate_of(atom) == predicate], _CHANGED),
        ([atom for atom in foretold if predicate_of(atom) == predicate], _FORETOLD),
        (scene.lookup(predicate), _TRUE),
    ]
    draws = [
        (near.drawn(name, types, _NEAR, random), is_near),
        (scene.domain.drawn(name, types, _FAR, random), lambda _: True),
    ]
    return stratified(strata, draws, random)
