"""Exploring to learn what actions do: the least tried kind first, so that rare ones are reached."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from relrl_logic.data.transitions import Transition
from relrl_logic.data.walks import Walk
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.rules.regression.policy import GoalPolicy


def effective_tries(walks: Sequence[Walk]) -> Counter[str]:
    return Counter(stride.action[0] for walk in walks for stride in walk.strides if stride.changed)


class Walker:
    """The behaviour in one walk: the `script` while on offer, then the `rules` if they apply."""

    def __init__(
        self,
        walk: Walk,
        earlier: Sequence[Walk],
        random: np.random.Generator,
        script: Sequence[Atom] = (),
        rules: GoalPolicy | None = None,
    ) -> None:
        self.walk, self._random, self._rules = walk, random, rules
        self._tries = effective_tries(earlier)
        self._script = list(reversed(script))
        self._taken: Counter[tuple[State, Atom]] = Counter()

    def choose(self, state: StoredState, actions: Sequence[Atom]) -> Atom:
        if self._script and self._script[-1] in actions:
            return self._script.pop()
        self._script = []
        if self._rules and (decision := self._rules.decide(state.facts, actions)):
            return decision.action
        self.walk.is_guided = False
        return self._least_tried(state.facts, actions)

    def record(self, step: Transition) -> None:
        self.walk.add(step)

    def _least_tried(self, state: State, actions: Sequence[Atom]) -> Atom:
        kinds: dict[str, list[Atom]] = {}
        for action in actions:
            kinds.setdefault(action[0], []).append(action)
        draws = self._random.random(len(kinds)) ** 2 * [1 + self._tries[name] for name in kinds]
        alike = list(kinds.values())[int(draws.argmin())]
        drawn = [alike[number] for number in self._random.integers(len(alike), size=4)]
        chosen: Atom = min(drawn, key=lambda each: self._taken[state, each])
        self._taken[state, chosen] += 1
        self._tries[chosen[0]] += 1
        return chosen


def way_to_rarest(
    walks: Sequence[Walk], random: np.random.Generator
) -> tuple[int | None, list[Atom]]:
    """A task, and actions that led to a rare one in it. What is rarer still may lie just beyond."""
    tries = effective_tries(walks)
    places = [
        (walk, number)
        for walk in walks
        for number, stride in enumerate(walk.strides)
        if stride.changed
    ]
    if not places:
        return walks[0].task, []
    weights = np.array([tries[walk.strides[number].action[0]] ** -2.0 for walk, number in places])
    walk, number = places[random.choice(len(places), p=weights / weights.sum())]
    return walk.task, [stride.action for stride in walk.strides[: number + 1]]
