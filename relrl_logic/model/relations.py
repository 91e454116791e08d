"""Trees that say, for each ground atom of a predicate, how likely it is."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias, Signature
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.logic.terms import Atom, atom_text, indicator
from relrl_logic.model.learners import Learner
from relrl_logic.model.matching import Pattern, Scene, pattern_of

MOST_ATOMS = 250_000
"""For one leaf, when a user asks."""
MOST_IMAGINED_ATOMS = 5000
"""While learning and searching, a leaf that is vaguer than this is taken to change nothing."""


class Query(NamedTuple):
    scene: Scene
    action: Atom


def holds_now(bias: Bias, signature: Signature) -> Test:
    arguments = map(variable, range(len(signature.types)))
    return Test(((bias.spelling(signature.predicate), *arguments),))


class Relation:
    """One tree, whose head is an atom's arguments and then an action's.

    Only the atoms whose probability differs from the `usual` one are ever listed. Where that is
    1, the tree is about the atoms that hold now.
    """

    def __init__(self, signature: Signature, learner: Learner, usual: float) -> None:
        self.signature, self.learner, self.usual = signature, learner, usual
        self._version = -1
        self._patterns: list[Pattern] = []

    def example(self, atom: Atom, action: Atom) -> Atom:
        return (self.learner.tree.head.name, *atom[1:], *action[1:])

    def patterns(self) -> list[Pattern]:
        if self._version != self.learner.version:
            tree, width = self.learner.tree, len(self.signature.types)
            bias = tree.theory.bias
            facts = {(bias.spelling(s.predicate), len(s.types)): s.predicate for s in bias.states}
            above = (holds_now(bias, self.signature),) if self.usual else ()
            patterns = [
                pattern_of(Path(tree.head, (*path.tests, *above)), width, facts)
                for leaf, path in zip(tree.leaves, tree.paths, strict=True)
                if leaf.value != self.usual
            ]
            self._patterns, self._version = list(dict.fromkeys(patterns)), self.learner.version
        return self._patterns

    def unusual(
        self, queries: Sequence[Query], *, exact: bool, of_facts: bool = True
    ) -> list[dict[Atom, float]]:
        """For each query, the atoms with another probability than the usual, in no fixed order."""
        found: list[dict[Atom, float]] = [{} for _ in queries]
        patterns, name = self.patterns(), self.signature.name
        answers, frames, atoms, examples = [], [], [], []
        for own, (scene, action) in zip(found, queries, strict=True) if patterns else ():
            candidates = {
                (name, *arguments)
                for pattern in patterns
                if self._affordable(pattern, scene, exact)
                for arguments in pattern.arguments(scene, action[1:])
            }
            for atom in candidates:
                if not of_facts or (atom in scene.facts) == bool(self.usual):
                    answers.append(own)
                    frames.append((scene.state,))
                    atoms.append(atom)
                    examples.append(self.example(atom, action))
        leaves = self.learner.leaves(frames, examples)
        for own, atom, leaf in zip(answers, atoms, leaves, strict=True):
            if leaf.value != self.usual:
                own[atom] = leaf.value
        return found

    def _affordable(self, pattern: Pattern, scene: Scene, exact: bool) -> bool:
        breadth = pattern.breadth(scene.domain)
        if exact and breadth > MOST_ATOMS:
            raise RelRLError(
                f"the model gives {breadth:,} atoms of {indicator(self.signature.predicate)} a "
                f"chance, and lists {MOST_ATOMS:,} at most: train it for longer, in a small world"
            )
        return exact or breadth <= MOST_IMAGINED_ATOMS


def stratified(
    strata: Sequence[tuple[Collection[Atom], int]],
    draws: Sequence[tuple[Sequence[tuple[Atom, float]], Callable[[Atom], bool]]],
    random: np.random.Generator,
) -> list[tuple[Atom, float]]:
    """A sample in which every atom has an expected weight of 1.

    Each stratum is a set, with the most to take from it. Each draw is a weighted sample of some
    larger set, with the test for being in that set. An atom belongs to the first that holds it.
    """
    sample: list[tuple[Atom, float]] = []
    covered: set[Atom] = set()
    for atoms, most in strata:
        own = sorted(set(atoms) - covered, key=atom_text)
        covered.update(own)
        weight = max(len(own) / most, 1.0)
        if len(own) > most:
            own = [own[index] for index in random.permutation(len(own))[:most].tolist()]
        sample += [(atom, weight) for atom in own]
    for position, (drawn, _) in enumerate(draws):
        earlier = [holds for _, holds in draws[:position]]
        sample += [
            (atom, weight)
            for atom, weight in drawn
            if atom not in covered and not any(holds(atom) for holds in earlier)
        ]
    return sample
