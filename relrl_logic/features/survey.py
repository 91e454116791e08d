"""Random walks in a world, and what they show of its predicates."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of
from relrl_logic.worlds.protocol import (
    Episode,
    NoActionAtStart,
    World,
    check_is_world,
    episode_seed,
    tasks_of,
)

WALKS = 60
WALK_STEPS = 80

_STATES_PER_WALK = 6
_MOST_TASKS = 30

Rows = set[tuple[Any, ...]]
"""The arguments of a predicate's facts in one state."""


class Survey:
    def __init__(self, world: World, seed: int) -> None:
        check_is_world(world)
        self.states: list[State] = []
        """A few from each walk."""
        self.atoms: list[set[Atom]] = []
        """For each walk, every fact in it."""
        self.offers: list[set[Atom]] = []
        self.changing: set[Predicate] = set()
        tasks = tasks_of(world)[:_MOST_TASKS] or [None]
        random = np.random.default_rng([seed, 2])
        for number in range(WALKS):
            # Mostly small tasks, where a random walk achieves some goals.
            task = tasks[int(len(tasks) * (number / WALKS) ** 2)]
            with contextlib.suppress(NoActionAtStart):
                self._walk(Episode(world, episode_seed(seed, number), WALK_STEPS, task), random)

    def _walk(self, episode: Episode, random: np.random.Generator) -> None:
        visited = {episode.state: None}
        offers: set[Atom] = set()
        taken: Counter[object] = Counter()
        while not episode.over:
            state, actions = episode.state, episode.actions
            for action in actions:
                atom_text(action)
            offers.update(actions)
            # Untried moves and rare kinds of action come first, to reach rare facts.
            use = [1000 * taken[state, action] + taken[action[0]] ** 0.5 for action in actions]
            action = actions[int(np.argmin(use + 3 * random.random(len(actions))))]
            taken.update([(state, action), action[0]])
            visited[episode.step(action).next_state] = None
        states = list(visited)
        atoms = set().union(*states)
        for atom in atoms:
            atom_text(atom)
        self.changing.update(map(predicate_of, atoms - frozenset.intersection(*states)))
        self.atoms.append(atoms)
        self.offers.append(offers)
        picks = np.linspace(0, len(states) - 1, _STATES_PER_WALK).round().astype(int)
        self.states += [states[pick] for pick in np.unique(picks)]

    @cached_property
    def facts(self) -> dict[Predicate, list[Rows]]:
        """Each predicate's rows in each of `states`."""
        predicates = sorted({predicate_of(atom) for atoms in self.atoms for atom in atoms})
        table: dict[Predicate, list[Rows]] = {p: [set() for _ in self.states] for p in predicates}
        for number, state in enumerate(self.states):
            for atom in state:
                table[predicate_of(atom)][number].add(atom[1:])
        return table


def is_single(extension: Iterable[Rows]) -> bool:
    """One fact at most in any state."""
    return max(map(len, extension), default=0) == 1


def is_functional(extension: Iterable[Rows], place: int) -> bool:
    """The argument at `place` determines the others."""
    return all(len({row[place] for row in rows}) == len(rows) for rows in extension)


def is_acyclic(extension: Iterable[Rows]) -> bool:
    for rows in extension:
        graph: TopologicalSorter[Any] = TopologicalSorter()
        for first, second in rows:
            graph.add(first, second)
        try:
            graph.prepare()
        except CycleError:
            return False
    return True


def is_transitive(extension: Iterable[Rows]) -> bool:
    """Also true where no object is both a first and a second argument."""
    for rows in set(map(frozenset, extension)):
        following: dict[Any, set[Any]] = {}
        for first, second in rows:
            following.setdefault(first, set()).add(second)
        if any(following.get(b, set()) - following[a] - {a} for a, b in rows):
            return False
    return True
