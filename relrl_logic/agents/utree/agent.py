"""Relational UTree (Dabney and McGovern, 2006)."""

from collections.abc import Sequence

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.base import Agent
from relrl_logic.agents.utree import diagnostics, program
from relrl_logic.agents.utree.history import HistoryLanguage, Window
from relrl_logic.agents.utree.instances import TERMINAL, Decision, Instances, Record
from relrl_logic.agents.utree.learner import Learner
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.agents.utree.schedule import Schedule
from relrl_logic.agents.utree.settings import PRESETS, Settings
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.policy.explanation import Explanation, explanation
from relrl_logic.serial import Kept
from relrl_logic.trees.drawing import LeafLabel
from relrl_logic.trees.forest import by_predicate
from relrl_logic.trees.tree import Node, Tree


class UTreeAgent(Agent):
    """Learns which distinctions, about the present and the past, predict reward.

    An option that is None takes its value from the `preset`.

    Args:
        history: How many steps back a distinction may look.
        epsilon: The chance of a random action while learning.
        warmup: The steps over which curiosity gives way to epsilon-greedy control.
        lifted: Whether tests may ask about an action's arguments, in place of a Q for each ground
            action. By default an action is lifted if a mode of the bias can ask about them.
        memory: The most instances kept; the oldest episodes go first.
        trace: Watkins's lambda: how far values follow real trajectories, not the leaves' model.
        adapt: Whether to forget, too, all that came before a change in the rewards.
        restructure: Whether tests in the tree are reviewed, pulled up and pruned.
        fringe_depth: The most tests that are tried together.
        significance: The level of the Kolmogorov-Smirnov test.
        alpha: The chance that a node's sample of distinctions holds one of the best share `k`.
        k: See `alpha`.
        thinning: Temporal sampling: "auto", 0 for none, or c to leave out every cth instance.
        preset: "default", or "paper" to judge distinctions by the paper's equations.
    """

    kind = "utree"
    _schedule: Kept[Schedule]

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        gamma: float = 0.9,
        history: int = 4,
        epsilon: float = 0.1,
        warmup: int | None = None,
        lifted: bool | None = None,
        memory: int = 50_000,
        trace: float | None = None,
        adapt: bool | None = None,
        restructure: bool = True,
        fringe_depth: int = 2,
        significance: float | None = None,
        alpha: float = 0.99,
        k: float = 0.01,
        thinning: int | str | None = None,
        preset: str = "default",
    ) -> None:
        self._settings = settings = Settings.from_preset(PRESETS, locals())
        self._history_language = language = HistoryLanguage(bias, settings.history, settings.lifted)
        super().__init__(language.bias, seed, gamma, **settings.model_dump())
        self.bias = bias  # What is saved is the user's own, without the past actions.
        self._schedule = Schedule(settings.memory)
        blank = QTrees.grown(language, self.theory, [Node() for _ in language.heads])
        self._start_from(Instances(language), blank)
        self._past = self._past_for_act = language.start(self.theory)

    def _start_from(self, store: Instances, q: QTrees) -> None:
        outcomes = Outcomes(self.theory, store)
        self.learner = Learner(self.language, self._settings, self.gamma, outcomes, q)

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._past = self._history_language.start(self.theory)

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        # An episode may have no end, so learning cannot wait for one.
        self._learn_if_due()
        self._decision = self.learner.store.decision((state, *self._past), actions)
        if random.random() >= self._schedule.warmth(self.progress.steps, self._settings.warmup):
            self._place = self.learner.curiosity.choose(state, actions, random)
        elif random.random() < self._settings.epsilon:
            self._place = int(random.integers(len(actions)))
        else:
            values = np.array(self.learner.q_values(self._decision, actions))
            best = np.flatnonzero(values == values.max())
            self._place = int(best[int(random.random() * len(best))])
        return actions[self._place]

    def _record(self, step: Transition) -> None:
        store, following = self.learner.store, TERMINAL
        if not step.terminated:
            self._past = self._history_language.after(
                self.theory, (step.state, *self._past), step.action
            )
            following = store.decision((step.next_state, *self._past), step.next_actions)
        self._schedule.finds += step.terminated or step.reward > 0
        store.add(self._decision, self._place, step.reward, following, self.progress.episodes)

    def _end_episode(self, random: np.random.Generator) -> None:
        self._learn_if_due()

    def _learn_if_due(self) -> None:
        learner, schedule, now = self.learner, self._schedule, self.progress.steps
        if now >= schedule.next_revision:
            random = np.random.default_rng([self.seed, now, 2])
            first_new = len(learner.store) - (now - schedule.last_revision)
            if first := schedule.first_kept(learner.outcomes.catch_up().episodes):
                learner, first_new = learner.since(first), 0
            learner, values = learner.revised(first_new, random)
            if self._settings.adapt and (first := learner.change_point(random)):
                learner, values = learner.since(first).revised(0, random)
            with uninterrupted:
                learner.assign(values)
                self.learner = learner
                schedule.revised(now, len(learner.store))
        elif now >= schedule.next_values:
            values = learner.values()
            with uninterrupted:
                learner.assign(values)
                schedule.valued(now, len(learner.store))

    def _scored(
        self, state: State, actions: Sequence[Atom]
    ) -> tuple[Window, list[Atom], list[int], list[float]]:
        stored, offered = self._offer(state, actions)
        by_predicate(offered, self._declared)
        window, q = (stored, *self._past_for_act), self.learner.q
        leaves = q.leaves_of(window, offered)
        return window, offered, leaves, q.q_values(leaves, offered)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        """The greedy action, which joins the history along with the state."""
        window, offered, _, values = self._scored(state, actions)
        action = offered[values.index(max(values))]
        self._past_for_act = self._history_language.after(self.theory, window, action)
        return action

    def reset(self) -> None:
        self._past_for_act = self._history_language.start(self.theory)

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        window, offered, leaves, values = self._scored(state, actions)
        order = np.argsort(-np.array(values), kind="stable")
        ranked, q = [offered[place] for place in order], self.learner.q
        subject = self._history_language.subjects(ranked)[0]
        tree, leaf = q.trees[self._history_language.tree_of(subject)], q.leaves[leaves[order[0]]]
        clause, path = program.leaf_clause(q, tree, leaf), tree.paths[tree.leaves.index(leaf)]
        example = Example.of(window, subject)
        return explanation(self.theory, ranked, np.array(values)[order], clause, path, example)

    def to_prolog(self, *, values: bool = True) -> str:
        return program.program_text(self.learner.q, self.theory, self._header())

    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        return self.learner.q.trees, lambda leaf: program.leaf_label(leaf, values)

    def effective_sample_sizes(self, *, randomisations: int = 10_000) -> dict[str, float]:
        """For each of the trees' uppermost tests, what the stored instances are worth to it.

        This is the randomisation test of the paper's section 3.3, on the last 2,000 instances.
        The result is a share of their number: near 1, they are as good as independent.
        """
        checks.whole("randomisations", randomisations, 1)
        return diagnostics.effective_shares(self.learner, randomisations, self.seed)

    @property
    def instance_count(self) -> int:
        """The steps that are remembered."""
        return len(self.learner.store)

    @property
    def _tells_actions_apart(self) -> bool:
        return self.learner.q.has_distinct_values

    @property
    def _learned(self) -> Kept[tuple[list[Tree], list[Decision], list[Record]]]:
        return self.learner.q.trees, self.learner.store.decisions(), self.learner.store.records()

    @_learned.setter
    def _learned(self, saved: tuple[list[Tree], list[Decision], list[Record]]) -> None:
        store = Instances(self._history_language)
        store.extend(*saved[1:])
        self._start_from(store, QTrees(self._history_language, saved[0]))
