"""The default values: FittedAgent's refits, on the live actions only, and a Q(s, a, s') besides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.agents.base import Transition
from relrl_logic.agents.fitted.experience import END, Experience
from relrl_logic.agents.fitted.exploration import Explorer
from relrl_logic.agents.fitted.fitting import Knowledge, Settings, refit
from relrl_logic.agents.fitted.values import Graph, routed
from relrl_logic.agents.lookahead.archive import Archive
from relrl_logic.agents.lookahead.values import (
    Distilled,
    Estimates,
    LookAhead,
    Menu,
    Survey,
    ValueLearner,
)
from relrl_logic.agents.qvalues import boltzmann
from relrl_logic.logic.language import Language
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example
from relrl_logic.trees.forest import Forest, action_heads
from relrl_logic.trees.induction import Limits, Variance, induce

_FIRST_REFIT = 60
_GROWTH = 1.6
_SEARCHING_EPISODES = 0.5
_MOST_FITTED = 5000
_LIMITS = Limits(min_leaf=2, significance=0.01, max_leaves=48)


class _Fit(NamedTuple):
    knowledge: Knowledge
    triple: Forest
    steps: int


class _Edge(NamedTuple):
    """The first step seen from a pair to a situation, in which objects keep their names."""

    example: Example
    action: Atom
    row: int


class FittedValues(ValueLearner):
    def __init__(
        self,
        language: Language,
        gamma: float,
        survey: Survey,
        look_ahead: LookAhead,
        temperature: Callable[[], float],
    ) -> None:
        self._survey, self._look_ahead, self._temperature = survey, look_ahead, temperature
        self._theory, bias = language.theory, language.theory.bias
        self._heads, triples = action_heads(bias), action_heads(bias, (0, 1))
        self._settings = Settings(gamma, max_q_leaves=48, beam_width=3, max_rule_length=6)
        self._experience = Experience(language, self._heads)
        self._tables = {head.predicate: Table(language, head) for head in triples}
        self._edges: dict[tuple[int, int], _Edge] = {}
        self._steps = 0
        self._guide = self._latest = _Fit(
            Knowledge.none(self._theory, self._heads), Forest.blank(self._theory, triples), 0
        )

    @property
    def guide(self) -> Estimates:
        return Estimates(self._guide.knowledge.q, self._guide.triple)

    @property
    def latest(self) -> Estimates:
        return Estimates(self._latest.knowledge.q, self._latest.triple)

    def distilled(self) -> Distilled:
        return Distilled(self._latest.knowledge.policy, self._latest.knowledge.q)

    def begin_episode(self, random: np.random.Generator) -> None:
        self._explorer = Explorer(self._experience, self._guide.knowledge, random)
        self._searching = random.random() < _SEARCHING_EPISODES

    def choose(self, menu: Menu, random: np.random.Generator) -> Atom:
        """Some episodes follow the lookahead, and the others seek what has not been tried."""
        if self._searching:
            values = self._look_ahead(menu, random)
            if np.ptp(values):
                return menu.live[boltzmann(values, self._temperature(), random)]
        return self._explorer.choose(menu.state, menu.live)

    def record(self, step: Transition) -> None:
        live = self._survey(step.state, step.actions).live
        if step.action not in live:
            if step.state.facts == step.next_state.facts and not step.terminated:
                return
            live = [*live, step.action]
        pair = self._experience.locate(step.state, live).pairs[live.index(step.action)]
        target = END
        if not step.terminated:
            onward = self._survey(step.next_state, step.next_actions)
            target = self._experience.locate(onward.state, onward.live).situation
        self._experience.record(pair, step.reward, target)
        self._steps += 1
        if (pair, target) not in self._edges:
            self._add(
                pair, target, Example.of((step.state, step.next_state), step.action), step.action
            )

    def _add(self, pair: int, target: int, example: Example, action: Atom) -> None:
        row = self._tables[predicate_of(action)].add(example)
        self._edges[pair, target] = _Edge(example, action, row)

    def end_episode(self, steps: Sequence[Transition], random: np.random.Generator) -> None:
        if self._steps >= max(_FIRST_REFIT, _GROWTH * self._guide.steps):
            self._guide = self._latest = self._refit(thorough=False)

    def finish(self) -> None:
        if self._steps and (self._latest is self._guide or self._latest.steps < self._steps):
            self._latest = self._refit(thorough=True)

    def _refit(self, *, thorough: bool) -> _Fit:
        experience = self._experience
        knowledge = refit(experience, self._guide.knowledge, self._settings, thorough=thorough)
        graph, fit = Graph(experience, self._settings.gamma), routed(experience, knowledge.q)
        guesses = fit.per_pair([leaf.value - leaf.spread for leaf in fit.leaves])
        sure = np.ones(len(graph.tried))
        start = np.full(len(graph.starts), min(guesses.min(), 0))
        values = np.append(graph.solve(guesses, 0 * sure, sure, start), 0)
        trees = []
        for predicate, table in self._tables.items():
            keys = [key for key, e in self._edges.items() if predicate_of(e.action) == predicate]
            keys = keys[:: -(-len(keys) // _MOST_FITTED) or 1]
            rows = np.array([self._edges[key].row for key in keys], np.intp)
            rewards = np.array([experience.outcomes[pair][to].reward for pair, to in keys])
            targets = rewards + self._settings.gamma * values[[to for _, to in keys]]
            trees.append(induce(table, rows, Variance(targets), _LIMITS).tree)
        return _Fit(knowledge, Forest(trees), self._steps)

    def to_json(self) -> Any:
        archive = Archive(self._theory)
        fits = [self._guide] if self._latest is self._guide else [self._guide, self._latest]
        return {
            "experience": self._experience.to_json(),
            "steps": self._steps,
            "fits": [[fit.knowledge.to_json(), fit.triple.to_json(), fit.steps] for fit in fits],
            "edges": [
                [*key, archive.of_example(edge.example.states, edge.action)]
                for key, edge in self._edges.items()
            ],
            "archive": archive.to_json(),
        }

    def restore(self, data: Any) -> None:
        theory, archive = self._theory, Archive(self._theory, data["archive"])
        self._experience.restore(data["experience"])
        self._steps = int(data["steps"])
        fits = [
            _Fit(Knowledge.from_json(theory, self._heads, own), Forest.from_json(theory, q), steps)
            for own, q, steps in data["fits"]
        ]
        self._guide, self._latest = fits[0], fits[-1]
        for pair, target, numbers in data["edges"]:
            frame, action = archive.example(numbers)
            self._add(pair, target, Example.of(frame, action), action)
