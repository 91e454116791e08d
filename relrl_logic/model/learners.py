"""One tree of a model, learned from a stream of weighted examples."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Head, Path, Test, variable
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import Example
from relrl_logic.model.counting import Quantities
from relrl_logic.model.language import ModelLanguage, Reach
from relrl_logic.model.objects import ObjectIndex, Typed
from relrl_logic.model.pruning import Evidence, Pruned, shortest
from relrl_logic.serial import Kept, Stateful
from relrl_logic.trees.forest import Frame
from relrl_logic.trees.tg import OnlineTree, TGLimits
from relrl_logic.trees.tree import Node, Tree

MOST_EXAMPLES = 10_000
MOST_NAMES = 24

_WELL_SUPPORTED = 60
# A split is for ever, so it waits for several exceptions, and plain tests are much preferred.
_TG_LIMITS = TGLimits(
    min_samples=10, min_side=1, min_error=4, min_error_if_dear=20, repeats=True, cost_exponent=20
)
# Rewards and endings are rare, and often need a dear test, so their trees cannot wait as long.
_PAYOFF_LIMITS = replace(_TG_LIMITS, min_error=1.4, min_error_if_dear=1.4)


class Case(NamedTuple):
    frame: Frame
    atom: Atom
    target: float
    weight: float = 1.0
    """How many examples this one stands for."""


class Learner(Stateful, ABC):
    tree: Tree
    version = 0
    """Changes whenever the tree's tests or values do."""

    def leaves(self, frames: Sequence[Frame], atoms: Sequence[Atom]) -> list[Node]:
        leaves = self.tree.leaves
        if len(leaves) == 1:
            return leaves * len(atoms)
        numbers = self.tree.route(list(map(Example.of, frames, atoms)))
        return [leaves[number] for number in numbers.tolist()]

    def learn(self, cases: Sequence[Case], random: np.random.Generator) -> None:
        """Few of the cases that a well-supported leaf gets right are kept, with more weight."""
        leaves = self.leaves([case.frame for case in cases], [case.atom for case in cases])
        kept, wrong = [], False
        for case, leaf, draw in zip(cases, leaves, random.random(len(cases)), strict=True):
            right = math.isclose(case.target, leaf.value, rel_tol=1e-14)
            share = max(leaf.support / _WELL_SUPPORTED, 1) ** -2 if right else 1
            wrong |= not right
            if draw < share:
                kept.append(case._replace(weight=case.weight / share))
        if kept:
            self._absorb(kept, wrong)

    @abstractmethod
    def _absorb(self, cases: Sequence[Case], wrong: bool) -> None: ...

    def catch_up(self) -> None:
        """Makes the tree reflect every case so far."""

    def _restored(self) -> None:
        self.version += 1


class Incremental(Learner):
    """TG: keeps no examples, and never undoes a split."""

    _online: Kept[OnlineTree]

    def __init__(self, language: Language, head: Head, prior: float) -> None:
        limits = _PAYOFF_LIMITS if len(head.offsets) > 1 else _TG_LIMITS
        self._online = OnlineTree(language, head, limits)
        self.tree = self._online.tree
        for leaf in self.tree.leaves:
            leaf.value = prior

    def _absorb(self, cases: Sequence[Case], wrong: bool) -> None:
        frames, atoms, targets, weights = zip(*cases, strict=True)
        examples = list(map(Example.of, frames, atoms))
        update = self._online.prepare(examples, np.array(targets), np.array(weights))
        with uninterrupted:
            update()
            self.version += 1

    def _restored(self) -> None:
        self.tree = self._online.tree
        self.version += 1


class Languages:
    """The languages that the trees of one model share."""

    def __init__(self, base: Language, objects: ObjectIndex) -> None:
        self._base, self._objects = base, objects
        self.theory = base.theory
        self._made: dict[tuple[Reach, bool], tuple[object, ModelLanguage]] = {}

    def get(self, reach: Reach, rooted: bool) -> ModelLanguage:
        names = self._names() if Reach.NAMED in reach else []
        quantities = self._objects.quantities() if Reach.COUNTING in reach else Quantities()
        made = self._made.get((reach, rooted))
        if made is None or made[0] != (names, quantities):
            language = ModelLanguage(self._base, reach, names, quantities, rooted=rooted)
            made = self._made[reach, rooted] = (names, quantities), language
        return made[1]

    def _names(self) -> list[Typed]:
        seen = self._objects.everything()
        kinds = sorted({kind for kind, _ in seen.objects})
        # Of a type with too many objects to try, one is enough to show whether they are numbers.
        return [
            (kind, name)
            for kind in kinds
            for name in seen.of(kind)[: MOST_NAMES if len(seen.of(kind)) <= MOST_NAMES else 1]
        ]


class Refitted(Learner):
    """Keeps its examples and grows the tree anew, so a wrong split lasts until the next fit."""

    tree: Kept[Tree]
    _seen: Kept[int]
    _fitted_on: Kept[int]
    _fits: Kept[int]
    _wrong: Kept[bool]

    def __init__(
        self, languages: Languages, head: Head, prior: float, *, rooted: bool, fact_arity: int = 0
    ) -> None:
        """In an effect tree, the head has a fact's arguments and then the action's."""
        self._languages, self._rooted = languages, rooted
        self._prior, self._fact_arity = prior, fact_arity
        self.tree = Tree(languages.theory, head, Node(prior))
        self._seen = self._fitted_on = self._fits = 0
        self._wrong = False
        self._examples = []

    @property
    def _examples(self) -> Kept[list[tuple[Case, int]]]:
        return list(self._rows.values())

    @_examples.setter
    def _examples(self, rows: list[tuple[Case, int]]) -> None:
        self._rows: dict[tuple[Example, float], tuple[Case, int]] = {}
        self._tables: dict[Reach, Table] = {}
        for case, count in rows:
            self._add(case, count)

    def _add(self, case: Case, count: int) -> None:
        key = Example.of(case.frame, case.atom), case.target
        if key in self._rows:
            known, times = self._rows[key]
            case, count = known._replace(weight=known.weight + case.weight), times + count
        self._rows[key] = case, count

    def _absorb(self, cases: Sequence[Case], wrong: bool) -> None:
        with uninterrupted:
            for case in cases:
                self._add(case, 1)
            if len(self._rows) > MOST_EXAMPLES:
                self._examples = self._examples[-MOST_EXAMPLES // 2 :]
            self._seen += len(cases)
            self._wrong |= wrong
        # Errors bring a fit forward, but only so often: in a random world they never stop.
        urgent = self._wrong and self._fits < 1.5 * math.log2(self._seen + 1)
        if urgent or self._seen >= (1.25 if self._wrong else 2) * self._fitted_on:
            self.catch_up()

    def catch_up(self) -> None:
        if self._seen == self._fitted_on:
            return
        columns: Floats = np.array([(c.target, n, c.weight) for c, n in self._rows.values()]).T
        evidence = Evidence(*columns)
        best = self._grown(Reach.PLAIN, evidence)
        # More tests mean more ways to be right by accident, so they must earn their place.
        for reach, simple_enough in ((Reach.FULL, 7), (Reach.COUNTING, 9), (Reach.ALL, 40)):
            if best.length > simple_enough:
                rival = self._grown(reach, evidence)
                best = rival if rival.length < best.length - 1e-6 else best
        self._confine(best)
        tree = Tree(self.tree.theory, self.tree.head, best.root)
        with uninterrupted:
            self.tree, self._fitted_on, self._wrong = tree, self._seen, False
            self._fits += 1
            self.version += 1

    def _confine(self, grown: Pruned) -> None:
        """The frame assumption: a change seen only in the action's own objects is kept to them.

        In a small world only the robot that drops may ever be full, so no example asks for that.
        """
        head, bias = self.tree.head, self.tree.theory.bias
        atoms = [case.atom[1:] for case, _ in self._rows.values()]
        pairs = itertools.product(range(self._fact_arity), range(self._fact_arity, len(head.types)))
        fitting = [(a, b) for a, b in pairs if bias.compatible(head.types[a], head.types[b])]
        for node, path in list(grown.root.walk(Path(head))):
            if node.test is not None or node.value == self._prior:
                continue
            own = [atoms[member] for member in grown.members[node].tolist()]
            for a, b in fitting:
                test = Test((("=", variable(a), variable(b)),), cost=0.85)
                if test not in path.tests and all(atom[a] == atom[b] for atom in own):
                    node.split(test, replace(node), Node(self._prior))
                    node = node.children[0]

    def _grown(self, reach: Reach, evidence: Evidence) -> Pruned:
        language = self._languages.get(reach, self._rooted)
        table = self._tables.get(reach)
        if table is None or table.language is not language:
            table = self._tables[reach] = Table(language, self.tree.head)
        for example, _ in list(self._rows)[len(table) :]:
            table.add(example)
        return shortest(table, evidence)
