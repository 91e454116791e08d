"""Measures what it costs to finish a problem, which sets the scale of its rewards."""

import heapq
import itertools
import random
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds.pddl.goals import Goal
from relrl_logic.worlds.pddl.model import Number, Problem
from relrl_logic.worlds.pddl.situation import Situation

MOST_STEPS = 20_000

_MOST_FLUENTS = 500
_DRAWS = 16


class Costs(NamedTuple):
    finishing: Number
    least_step: Number


def measure(problem: Problem, goal: Goal) -> Costs | None:
    """None if a search of bounded size finds no way to the goal."""
    search = _Search(problem, goal)
    if len(search.states[0]) > _MOST_FLUENTS:
        return None
    complete = search.run()
    distances = search.distances()
    if 0 not in distances:
        return None
    if complete:
        return Costs(max(distances.values()), min(search.step_costs, default=0))
    # The rest of the graph may hold dearer states, and cheaper steps.
    return Costs(2 * distances[0], 0)


class _Search:
    """Goes cheapest first, from the states that have met most of the goal. The start is state 0."""

    def __init__(self, problem: Problem, goal: Goal) -> None:
        self._situation = Situation(problem, goal)
        self._random = random.Random(0)
        self._draws = 1 if problem.is_deterministic() else _DRAWS
        self._situation.restart(self._random.random)
        self.states = [self._situation.fluents()]
        self.step_costs: set[Number] = set()
        self._numbers = {self.states[0]: 0}
        self._arrivals: dict[int, list[tuple[int, Number]]] = defaultdict(list)
        self._goals: list[int] = []

    def run(self) -> bool:
        """Whether it went through all the states that it could reach."""
        situation, budget = self._situation, MOST_STEPS // self._draws
        frontier: list[tuple[int, Number, int]] = [(0, 0, 0)]
        for _ in range(self._draws - 1):
            situation.restart(self._random.random)
            heapq.heappush(frontier, (0, 0, self._number(situation.fluents())))
        expanded = set()
        while frontier:
            _, spent, number = heapq.heappop(frontier)
            if number in expanded:
                continue
            expanded.add(number)
            situation.restore(self.states[number])
            if situation.at_goal():
                self._goals.append(number)
                continue
            actions = list(itertools.islice(situation.unordered_actions(), budget + 1))
            if (budget := budget - len(actions)) < 0:
                return False
            for action in sorted(actions):
                for successor, cost in self._outcomes(self.states[number], action):
                    self._arrivals[successor].append((number, cost))
                    heapq.heappush(frontier, (situation.unmet, spent + cost, successor))
        return True

    def distances(self) -> dict[int, Number]:
        """Dijkstra's algorithm, backward from the goal states."""
        distances: dict[int, Number] = {}
        frontier: list[tuple[Number, int]] = [(0, goal) for goal in sorted(self._goals)]
        while frontier:
            distance, state = heapq.heappop(frontier)
            if state not in distances:
                distances[state] = distance
                for source, cost in self._arrivals[state]:
                    heapq.heappush(frontier, (distance + cost, source))
        return distances

    def _outcomes(self, state: State, action: Atom) -> list[tuple[int, Number]]:
        """Each outcome costs as much as trying until it comes up."""
        times: Counter[int] = Counter()
        total: Number = 0
        for _ in range(self._draws):
            added, deleted, gain = self._situation.take(action, self._random.random)
            self._situation.undo(added, deleted)
            times[self._number((state - deleted) | added)] += 1
            total -= gain
            self.step_costs.add(-gain)
        return [(to, total if n == 1 else Fraction(total, n)) for to, n in times.items()]

    def _number(self, state: State) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]
