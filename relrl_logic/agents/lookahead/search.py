"""Sparse lookahead (Kearns, Mansour and Ng, 2002) by iterative deepening, on a graph of states.

This is the paper's search, and is used while learning and without `rollouts`. It deepens one level
at a time, best actions first, and expands a state once however many routes lead to it. Values are
averaged over next states and maximised over actions, and the last level uses Q(s, a, s'). With
`cautious`, an action replaces the policy's only if it is still better with every leaf of Q moved
against it by the leaf's spread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.lookahead.no_ops import NoOpPruning
from relrl_logic.agents.lookahead.sampler import ModelSampler, Sample
from relrl_logic.agents.lookahead.settings import Settings
from relrl_logic.arrays import Floats
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.matching import Scene
from relrl_logic.model.relations import Query
from relrl_logic.trees.forest import Forest

PROMISING = 3
"""Below the root, a selective search goes on from this many actions of each state."""
MOST_DEPTH = 200
CHUNK = 16
ATOMS_PER_NODE = 25


class Valued(NamedTuple):
    """For each action at the root: its value, and that with every guess lowered or raised."""

    q: Floats
    low: Floats
    high: Floats


class Imagined(NamedTuple):
    """One step of a line that a search has looked at."""

    state: StoredState
    action: Atom
    outcome: Sample

    @property
    def ends(self) -> bool:
        return self.outcome.step_value.end > 0.5


def likeliest(state: StoredState, action: Atom, outcomes: Sequence[Sample]) -> Imagined:
    return Imagined(state, action, max(outcomes, key=lambda outcome: outcome.weight))


def rounded(values: Floats) -> Floats:
    """Equal values tie, whatever the order in which they were summed."""
    unit = 10.0 ** np.floor(np.log10(np.abs(values).max(initial=0) or 1.0))
    found: Floats = (values / unit).round(13) * unit
    return found


class Spending:
    """Imagines steps for as long as one search's budget lasts."""

    def __init__(self, sampler: ModelSampler, settings: Settings) -> None:
        self._sampler, self._budget, self._width = sampler, settings.budget, settings.width
        self.spent = 0
        """Imagined states, and a share for the atoms and actions that had to be considered."""

    @property
    def is_over(self) -> bool:
        return self.spent >= self._budget

    def sample(self, queries: Sequence[Query], *, narrowing: bool = True) -> list[list[Sample]]:
        """The outcomes of each; none for those that the budget did not reach.

        With `narrowing`, each gets fewer outcomes if that lets the budget reach them all.
        """
        found: list[list[Sample]] = []
        sharing = max(len(queries), 1) if narrowing else 1
        width = max(1, min(self._width, (self._budget - self.spent * narrowing) // sharing))
        while len(found) < len(queries) and not self.is_over:
            size = min(CHUNK, max(1, (self._budget - self.spent) // width))
            forecasts = self._sampler.network.forecasts(queries[len(found) : len(found) + size])
            outcomes = self._sampler.outcomes(forecasts, width)
            self.spent += sum(max(len(own), 1) for own in outcomes)
            self.spent += sum(len(forecast.effects) // ATOMS_PER_NODE for forecast in forecasts)
            found += outcomes
        return found + [[] for _ in queries[len(found) :]]


class _Choice(NamedTuple):
    action: Atom
    outcomes: list[Sample]


class Search:
    """Each state is expanded once, however many routes lead to it."""

    def __init__(
        self, sampler: ModelSampler, no_ops: NoOpPruning, direct: Forest, settings: Settings
    ) -> None:
        self._sampler, self._no_ops, self._settings = sampler, no_ops, settings
        self._network, self._direct = sampler.network, direct
        self.spending = Spending(sampler, settings)
        self._reached = 0
        self._nodes: dict[State, int] = {}
        self._choices: list[_Choice] = []
        self._spans: list[range] = []

    def run(
        self, state: StoredState, offer: Sequence[Atom], unpruned: Sequence[Atom], depth: int
    ) -> Valued:
        """Values the `unpruned` actions. One that cannot be followed keeps its Q(s, a)."""
        outcomes: list[list[Sample]] = [[] for _ in unpruned]
        if depth:
            root = self._network.scene(state, offer)
            outcomes = self.spending.sample([Query(root, action) for action in unpruned])
        table = np.zeros((3, len(unpruned)))
        if blind := [place for place, own in enumerate(outcomes) if not own]:
            leaves = self._direct.leaves(
                [(state,)] * len(blind), [unpruned[place] for place in blind]
            )
            for place, leaf in zip(blind, leaves, strict=True):
                table[:, place] = leaf.value, leaf.value - leaf.spread, leaf.value + leaf.spread
        if len(blind) < len(unpruned):
            self._add(state.facts, unpruned, outcomes)
            self._reached = self._deepen(root, min(depth, MOST_DEPTH))
            seen = [place for place, own in enumerate(outcomes) if own]
            table[:, seen] = self._values(self._reached)[:, : len(seen)]
        return Valued(*rounded(table))

    def line(self, state: StoredState, action: Atom) -> list[Imagined]:
        """After `run`: the likeliest steps behind the value of an action at the root."""
        steps: list[Imagined] = []
        for left in range(self._reached, 0, -1):
            node = self._nodes.get(state.facts, -1)
            span = self._spans[node] if node >= 0 else ()
            own = [choice for choice in span if steps or self._choices[choice].action == action]
            if not own or (steps and steps[-1].ends):
                break
            best = own[int(self._values(left)[0, own].argmax())]
            steps.append(likeliest(state, *self._choices[best]))
            state = steps[-1].outcome.state
        return steps

    def _deepen(self, root: Scene, depth: int) -> int:
        """Returns the depth at which to back up."""
        for level in range(1, depth):
            frontier = self._frontier(self._values(level)[0])
            if not frontier:
                return depth
            for state in frontier:
                if self.spending.is_over:
                    return level + 1
                self._expand(self._network.scene_after(root, state))
        return depth

    def _frontier(self, q: Floats) -> list[StoredState]:
        """The unexpanded states behind the promising actions, the most promising first."""
        found: dict[State, StoredState] = {}
        waiting, visited = [0], {0}
        for node in waiting:
            ranked = sorted(self._spans[node], key=lambda choice: -q[choice])
            for choice in ranked[: PROMISING if node and self._settings.selective else None]:
                for _, state, step_value in self._choices[choice].outcomes:
                    number = self._nodes.get(state.facts)
                    if step_value.end >= 1 or number in visited:
                        continue
                    if number is None:
                        found[state.facts] = state
                    elif number >= 0:
                        visited.add(number)
                        waiting.append(number)
        return list(found.values())

    def _expand(self, scene: Scene) -> None:
        def imagined(scenes: Sequence[Scene]) -> list[tuple[list[Atom], list[list[Sample]]]]:
            offer = self._network.offers(scenes)[0]
            self.spending.spent += 1 + len(offer) // ATOMS_PER_NODE
            unpruned = self._no_ops.unpruned(scene.state, offer)
            return [(unpruned, self.spending.sample([Query(scene, a) for a in unpruned]))]

        actions, outcomes = self._sampler.guarded(imagined, [scene])[0] or ([], [])
        # The best of only some of a state's actions would make it look worse than it is.
        if any(outcomes) and (outcomes[-1] or not self.spending.is_over):
            self._add(scene.facts, actions, outcomes)
        else:
            self._nodes[scene.facts] = -1

    def _add(self, facts: State, actions: Sequence[Atom], outcomes: list[list[Sample]]) -> None:
        first = len(self._choices)
        self._nodes[facts] = len(self._spans)
        self._choices += [each for each in map(_Choice, actions, outcomes) if each.outcomes]
        self._spans.append(range(first, len(self._choices)))

    def _values(self, depth: int) -> Floats:
        """Averages over outcomes, then maximises over actions. Rows are as in `Valued`."""
        edges = [outcome for choice in self._choices for outcome in choice.outcomes]
        firsts = np.cumsum([0] + [len(choice.outcomes) for choice in self._choices[:-1]])
        weight = np.array([edge.weight for edge in edges])
        reward, end, value, spread = np.array([edge.step_value for edge in edges]).T
        guess = np.array([value, value - spread, value + spread])
        q: Floats = np.add.reduceat(weight * guess, firsts, axis=1)
        if depth > 1:
            child = np.array([self._nodes.get(edge.state.facts, -1) for edge in edges])
            starts = [span.start for span in self._spans]
            for _ in range(depth - 1):
                best = np.maximum.reduceat(q, starts, axis=1)
                backed_up = reward + self._settings.gamma * (1 - end) * best[:, child]
                q = np.add.reduceat(weight * np.where(child < 0, guess, backed_up), firsts, axis=1)
        return q
