"""The relational dynamic Bayesian network: all of a model's trees, asked and taught in batches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Head
from relrl_logic.logic.terms import Atom, Predicate, State, atom_text
from relrl_logic.logic.theory import StoredState
from relrl_logic.model.cycles import Acyclic
from relrl_logic.model.dependence import Dependence, chained, independent
from relrl_logic.model.effects import Effects, Observed
from relrl_logic.model.language import Reach
from relrl_logic.model.learners import (
    Case,
    Incremental,
    Languages,
    Learner,
    Refitted,
)
from relrl_logic.model.matching import Scene
from relrl_logic.model.objects import ObjectIndex
from relrl_logic.model.relations import Query, Relation, stratified
from relrl_logic.model.scores import Score, add_scores, blank_scores
from relrl_logic.serial import Kept, Stateful
from relrl_logic.trees.forest import Frame, action_heads, by_predicate
from relrl_logic.trees.tree import Node

_OFFERS_SAMPLED = 4


class ActionModel(Stateful):
    """The trees of one action predicate."""

    learners: Kept[list[Learner]]
    dependence: Kept[Dependence]
    endings: Kept[set[bool | None]]
    """What its steps have said of ending the episode; None for nothing."""

    def __init__(self, action: Signature, languages: Languages, *, refit: bool) -> None:
        def make(head: Head, prior: float, fact_arity: int = 0, *, rooted: bool = False) -> Learner:
            if refit:
                return Refitted(languages, head, prior, rooted=rooted, fact_arity=fact_arity)
            return Incremental(languages.get(Reach.FULL, rooted), head, prior)

        self.signature = action
        self.precondition = make(Head(*action), 1.0)
        self.offer = Relation(action, make(Head(*action), 1.0), usual=0.0)
        self.reward = make(Head(*action, (0, 1)), 0.0, rooted=True)
        self.end = make(Head(*action, (0, 1)), 0.0, rooted=True)
        self.effects = Effects(action, languages.theory.bias.states, make)
        self.dependence = Dependence(self.effects, languages)
        self.learners = [self.precondition, self.offer.learner, self.reward, self.end]
        self.learners += self.effects.learners
        self.endings = set()

    @property
    def knows_endings(self) -> bool:
        """Steps that end, among others that do not say, would make every step seem to end."""
        return False in self.endings or self.endings == {True}


class Forecast(NamedTuple):
    query: Query
    acts: float
    """The chance that the effect trees apply; otherwise the state stays as it is."""
    effects: dict[Atom, float]

    def changes(self) -> dict[Atom, float]:
        """The marginal chance of holding next, of every atom that may change."""
        facts, acts = self.query.scene.facts, self.acts
        return {
            atom: acts * chance + (1 - acts) * (atom in facts)
            for atom, chance in (self.effects.items() if acts else ())
        }


class Network(Stateful):
    """With `dependencies`, the effect trees are conditional on the precondition tree, and atoms
    on earlier atoms. Without, every atom depends on the state and the action alone."""

    parts: Kept[dict[Predicate, ActionModel]]
    objects: Kept[ObjectIndex]
    acyclic: Kept[Acyclic]
    scores: Kept[dict[str, Score]]
    knows_offers: Kept[bool] = False

    def __init__(self, language: Language, *, refit: bool, dependencies: bool) -> None:
        self.theory, bias = language.theory, language.theory.bias
        self.dependencies = dependencies
        self.objects, self.acyclic = ObjectIndex(bias), Acyclic(bias)
        languages = Languages(language, self.objects)
        self.parts = {
            head.predicate: ActionModel(Signature(head.name, head.types), languages, refit=refit)
            for head in action_heads(bias)
        }
        self.scores = blank_scores(bias.states)

    def scene(self, state: StoredState, actions: Sequence[Atom]) -> Scene:
        return Scene(state, self.objects.domain(state.facts, actions))

    def scene_after(self, start: Scene, state: StoredState) -> Scene:
        """An imagined state, which has the objects of the one that it came from."""
        return Scene(state, self.objects.stepped(start.domain, state.facts))

    def leaves(
        self, tree: Callable[[ActionModel], Learner], frames: Sequence[Frame], acts: Sequence[Atom]
    ) -> list[Node]:
        found: list[Any] = [None] * len(acts)
        for part, own in by_predicate(acts, self.parts):
            leaves = tree(part).leaves([frames[p] for p in own], [acts[p] for p in own])
            for position, leaf in zip(own, leaves, strict=True):
                found[position] = leaf
        return found

    def preconditions(self, state: StoredState, actions: Sequence[Atom]) -> list[Node]:
        """A leaf's value is the chance that the action changes the state or ends the episode."""
        return self.leaves(lambda part: part.precondition, [(state,)] * len(actions), actions)

    def payoffs(
        self, frames: Sequence[Frame], actions: Sequence[Atom]
    ) -> list[tuple[float, float]]:
        """For each step, its expected reward and the chance that it ends the episode."""
        rewards = self.leaves(lambda part: part.reward, frames, actions)
        ends = self.leaves(lambda part: part.end, frames, actions)
        return [(reward.value, end.value) for reward, end in zip(rewards, ends, strict=True)]

    def offers(self, scenes: Sequence[Scene], *, exact: bool = False) -> list[list[Atom]]:
        found: list[list[Atom]] = [[] for _ in scenes]
        queries = [Query(scene, ("none",)) for scene in scenes]
        for part in self.parts.values():
            chances = part.offer.unusual(queries, exact=exact, of_facts=False)
            for own, more in zip(found, chances, strict=True):
                own += sorted((atom for atom in more if more[atom] >= 0.5), key=atom_text)
        return found

    def forecasts(self, queries: Sequence[Query], *, exact: bool = False) -> list[Forecast]:
        found: list[Any] = [None] * len(queries)
        for part, positions in by_predicate([query.action for query in queries], self.parts):
            own = [queries[position] for position in positions]
            acts = [1.0] * len(own)
            if self.dependencies:
                frames = [(query.scene.state,) for query in own]
                leaves = part.precondition.leaves(frames, [query.action for query in own])
                acts = [leaf.value for leaf in leaves]
            acting = [query for query, chance in zip(own, acts, strict=True) if chance]
            effects = iter(part.effects.changes(acting, exact=exact))
            for position, query, chance in zip(positions, own, acts, strict=True):
                found[position] = Forecast(query, chance, next(effects) if chance else {})
        return found

    def successors(
        self, forecast: Forecast, width: int, random: np.random.Generator
    ) -> dict[State, float]:
        """Up to `width` next states, with weights that are their probabilities on average."""
        query, acts, effects = forecast
        action, facts = query.action, query.scene.facts
        if 0 < acts < 1 and width == 1:
            acts = float(random.random() < acts)
        if not acts:
            return {facts: 1.0}
        dependence = self.parts[action[0], len(action) - 1].dependence
        spread = dependence.spread(query, effects)
        if not spread.uncertain:
            found = {spread.certain: 1.0}
        elif self.dependencies:
            found = chained(query, spread, dependence, width - (acts < 1), random)
        else:
            found = independent(spread, width, random)
        if acts < 1:
            found = {state: acts * weight for state, weight in found.items()}
            found[facts] = found.get(facts, 0) + 1 - acts
        return found

    def foresee(self, steps: Sequence[Transition], *, exact: bool = False) -> list[Forecast]:
        return self.forecasts(
            [Query(self.scene(s.state, s.actions or [s.action]), s.action) for s in steps],
            exact=exact,
        )

    def learn(
        self,
        forecasts: Sequence[Forecast],
        steps: Sequence[Transition],
        random: np.random.Generator,
        endings: Sequence[bool | None] = (),
    ) -> None:
        """Scores the `forecasts` of the steps, then learns. Empty `actions` mean unknown ones.

        `endings` stand in for the steps' `terminated`, where some of those are unknown.
        """
        endings = endings or [step.terminated for step in steps]
        for forecast, step in zip(forecasts, steps, strict=True):
            facts, following = step.state.facts, step.next_state.facts
            with uninterrupted:
                add_scores(self.scores, facts, forecast.changes(), following)
                self.objects.observe(facts, step.actions or [step.action], following)
                self.acyclic.observe(facts)
        for part, positions in by_predicate([step.action for step in steps], self.parts):
            self._teach(part, [(forecasts[p], steps[p], endings[p]) for p in positions], random)
        offers = {
            step.state: (f.query.scene, step.actions)
            for f, step in zip(forecasts, steps, strict=True)
        }
        known = [(scene, actions) for scene, actions in offers.values() if actions]
        self.knows_offers |= bool(known)
        for part in self.parts.values():
            _teach_offer(part.offer, known, random)

    def _teach(
        self,
        part: ActionModel,
        steps: Sequence[tuple[Forecast, Transition, bool | None]],
        random: np.random.Generator,
    ) -> None:
        preconditions, rewards, ends, observed = [], [], [], []
        for forecast, step, ended in steps:
            frame = (step.state, step.next_state)
            acted = step.terminated or step.state.facts != step.next_state.facts
            preconditions.append(Case(frame[:1], step.action, float(acted)))
            rewards.append(Case(frame, step.action, step.reward))
            part.endings.add(ended)
            if ended is not None:
                ends.append(Case(frame, step.action, float(ended)))
            if acted or not self.dependencies:
                observed.append(Observed(forecast.query, step.next_state, forecast.effects))
            if acted and self.dependencies:
                part.dependence.record(step.state, step.action, step.next_state)
        part.precondition.learn(preconditions, random)
        part.reward.learn(rewards, random)
        part.end.learn(ends, random)
        before = [learner.version for learner in part.effects.learners]
        part.effects.learn(observed, self.objects, random)
        if self.dependencies and before != [learner.version for learner in part.effects.learners]:
            part.dependence.revise(self.objects, growth=2)

    def catch_up(self) -> None:
        for part in self.parts.values():
            for learner in part.learners:
                learner.catch_up()
            if self.dependencies:
                part.dependence.revise(self.objects, growth=1.1)


def _teach_offer(
    offer: Relation, seen: Sequence[tuple[Scene, Sequence[Atom]]], random: np.random.Generator
) -> None:
    """The ground actions that were not on offer are the negative examples."""
    queries = [Query(scene, ("none",)) for scene, _ in seen]
    cases = []
    name, types = offer.signature
    foretold = offer.unusual(queries, exact=False, of_facts=False)
    for (scene, actions), chances in zip(seen, foretold, strict=True):
        offered = {a for a in actions if a[0] == name and len(a) == len(types) + 1}
        wrong = offered.symmetric_difference([a for a in chances if chances[a] >= 0.5])
        strata = [(wrong, 2 * _OFFERS_SAMPLED), (offered, _OFFERS_SAMPLED)]
        drawn = scene.domain.drawn(name, types, _OFFERS_SAMPLED, random)
        for atom, weight in stratified(strata, [(drawn, lambda _: True)], random):
            cases.append(Case((scene.state,), atom, float(atom in offered), weight))
    offer.learner.learn(cases, random)
