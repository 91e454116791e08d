"""Random walks in a world, and what they show of its predicates.

There are 60 walks of up to 80 steps, mostly in the smallest tasks. Work is bounded, so large
problems get fewer and shorter walks. A world that has `some_actions(most)` is asked for that in
place of `actions()`.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from relrl_logic.errors import RelRLError
from relrl_logic.features.excerpts import Sample, excerpt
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

_SMALL_TASKS = 30
_LARGER_TASKS = 8
_STATES_PER_WALK = 6
_FACTS_PER_WALK = 20_000
_ACTIONS_OF_A_KIND = 500

# Work is counted in facts and actions met, so that the bias does not depend on a clock.
_WORK = 15_000_000
_WORK_PER_WALK = 1_000_000
_FACT_WORK = 3
_ACTION_WORK = 50
_WALK_WORK = 300

Rows = set[tuple[Any, ...]]
"""The arguments of a predicate's facts in one state."""


class _Glimpsed:
    """A world that lists only some of its actions, if it can: there may be millions."""

    def __init__(self, world: Any) -> None:
        self.reset, self.step, self.actions = world.reset, world.step, world.actions
        if hasattr(world, "some_actions"):
            self.actions = functools.partial(world.some_actions, _ACTIONS_OF_A_KIND)


class Survey:
    def __init__(self, world: World, seed: int) -> None:
        check_is_world(world)
        self.states: list[State] = []
        """A few from each walk."""
        self.samples: list[Sample] = []
        """The same with their offers, but only a part of each large one."""
        self.atoms: list[set[Atom]] = []
        """For each walk, every fact in it."""
        self.offers: list[set[Atom]] = []
        self.changing: set[Predicate] = set()
        self._sampled: set[Predicate] = set()
        self._random = np.random.default_rng([seed, 2])
        glimpsed, work = _Glimpsed(world), 0
        for number, (task, steps) in enumerate(_itinerary(tasks_of(world) or [None])):
            try:
                work += self._walk(Episode(glimpsed, episode_seed(seed, number), steps, task))
            except NoActionAtStart:
                continue
            if work > _WORK:
                break
        if not self.states:
            raise RelRLError("no bias can be inferred: the world offers no action at any start")
        self.facts = extensions(self.states)
        """Each predicate's rows in each of `states`."""

    def _walk(self, episode: Episode) -> int:
        """Returns the work done."""
        visited: dict[State, Sequence[Atom]] = {episode.state: episode.actions}
        offers: set[Atom] = set()
        taken: Counter[object] = Counter()
        work = 0
        while not episode.over and work < _WORK_PER_WALK:
            state, actions = episode.state, episode.actions
            for action in actions:
                atom_text(action)
            offers.update(actions)
            # Untried moves and rare kinds of action come first, to reach rare facts.
            use = [1000 * taken[state, action] + taken[action[0]] ** 0.5 for action in actions]
            action = actions[int(np.argmin(use + 3 * self._random.random(len(actions))))]
            taken.update([(state, action), action[0]])
            step = episode.step(action)
            visited.setdefault(step.next_state, step.next_actions)
            work += _FACT_WORK * len(state) + _ACTION_WORK * len(actions)
        offers.update(episode.actions)
        states = list(visited)
        atoms = set().union(*states)
        for atom in atoms:
            atom_text(atom)
        self.changing.update(map(predicate_of, atoms - frozenset.intersection(*states)))
        self.atoms.append(atoms)
        self.offers.append(offers)
        for state in self._chosen(states, set(map(predicate_of, atoms))):
            self.states.append(state)
            self.samples.append(excerpt(state, visited[state], self._random))
        return work + _WALK_WORK * len(states[0])

    def _chosen(self, states: list[State], predicates: set[Predicate]) -> list[State]:
        """Some at even intervals, and one for each predicate that no sample has shown yet."""
        count = min(_STATES_PER_WALK, 1 + _FACTS_PER_WALK // (len(states[0]) + 1))
        picks = np.linspace(len(states) - 1, 0, count).round().astype(int)
        chosen = [states[pick] for pick in np.unique(picks)]
        for state in chosen:
            self._sampled.update(map(predicate_of, state))
        for state in states:
            if predicates <= self._sampled:
                break
            if new := set(map(predicate_of, state)) - self._sampled:
                self._sampled |= new
                chosen.append(state)
        return chosen


def _itinerary(tasks: list[Any]) -> list[tuple[Any, int]]:
    """Mostly small tasks, where a random walk achieves some goals, and a look at larger ones."""
    small, larger = tasks[:_SMALL_TASKS], tasks[_SMALL_TASKS:]
    walks = [(small[int(len(small) * (n / WALKS) ** 2)], WALK_STEPS) for n in range(WALKS)]
    stride = len(larger) // _LARGER_TASKS + 1
    return walks + [(task, _STATES_PER_WALK) for task in larger[::-stride][::-1]]


def extensions(states: Sequence[State]) -> dict[Predicate, list[Rows]]:
    table: dict[Predicate, list[Rows]] = {}
    for number, state in enumerate(states):
        for atom in state:
            predicate = predicate_of(atom)
            if predicate not in table:
                table[predicate] = [set() for _ in states]
            table[predicate][number].add(atom[1:])
    return dict(sorted(table.items()))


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
