"""Relational UTree (Dabney and McGovern, 2006)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from relrl_logic import checks
from relrl_logic.agents.base import Agent
from relrl_logic.agents.utree import diagnostics, program
from relrl_logic.agents.utree.acting import Chooser, Past
from relrl_logic.agents.utree.explaining import Recollection, explained
from relrl_logic.agents.utree.history import HistoryLanguage
from relrl_logic.agents.utree.instances import Decision, Instances, Record
from relrl_logic.agents.utree.learner import Learner
from relrl_logic.agents.utree.memory import Recall
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.agents.utree.schedule import Schedule
from relrl_logic.agents.utree.settings import PRESETS, Settings
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.serial import Added, Kept
from relrl_logic.trees.drawing import LeafLabel
from relrl_logic.trees.tree import Node, Tree

_FORMER_OPTIONS = {"optimism": 0, "recall": False}
"""How the agents behaved whose files lack these options."""


class UTreeAgent(Agent):
    """Learns which distinctions, about the present and the past, predict reward.

    An option that is None takes its value from the `preset`.

    Args:
        history: The longest fixed lag, as in `steps_ago(4, cue(left))`, up to 64. The candidate
            tests grow in proportion.
        recall: Whether distinctions may ask about the whole episode, with `earlier` and
            `when_last`. By default they may, unless `history` is 0.
        epsilon: The chance of a random action while learning.
        warmup: The steps over which curiosity gives way to epsilon-greedy control; by default
            5,000.
        lifted: Whether each action predicate has a tree whose tests may ask about its arguments,
            in place of the paper's Q for each ground action. By default an action is lifted if a
            mode of the bias can ask about them.
        memory: The most instances kept; by default 50,000. The oldest episodes go first.
        trace: Watkins's lambda: how far values follow real trajectories, not the leaves' model.
            By default 0.8.
        optimism: An action is worth 0 at least until it has been taken this often in a leaf.
            With the default of 0, one that was never taken there is worth the lowest Q of all.
        adapt: Whether to forget all that came before a change in the rewards, as by default.
        restructure: Whether tests in the tree are reviewed, pulled up and pruned.
        fringe_depth: The most tests that are tried together, up to 4.
        significance: The level of a split; by default 0.01 for all of a node's candidates.
        alpha: The chance that a node's sample of distinctions holds one of the best share `k`.
        k: See `alpha`. The defaults give a sample of 459, and the most allowed is 100,000.
        thinning: Temporal sampling: 0 for none, c to leave every cth instance out of the tests,
            or by default "auto", which follows the measured autocorrelation.
        preset: "default", or "paper" for the paper's own algorithm. That turns off `recall`,
            `warmup`, `lifted`, `trace` and `adapt`, and sets `memory` to a million, `optimism`
            to 25, `thinning` to 10 and `significance` to 0.001 for each candidate.
    """

    kind = "utree"
    _schedule: Kept[Schedule]
    _past_for_act: Past

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        gamma: float = 0.9,
        history: int = 4,
        recall: bool | None = None,
        epsilon: float = 0.1,
        warmup: int | None = None,
        lifted: bool | None = None,
        memory: int | None = None,
        trace: float | None = None,
        optimism: int | None = None,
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
        language = HistoryLanguage(bias, settings.history, settings.lifted, recall=settings.recalls)
        self._history_language = language
        super().__init__(language.bias, seed, gamma, **settings.model_dump())
        self.bias = bias  # What is saved is the user's own, without the past actions.
        self._recall = Recall(self.theory, language.memory)
        self._chooser = Chooser(self.theory)
        self._schedule = Schedule(settings.memory)
        blank = [Tree(self.theory, head, Node(())) for head in language.heads]
        self._start_from(Instances(language), blank)
        self._past = language.start(self.theory)
        self.reset()

    def _start_from(self, store: Instances, trees: list[Tree]) -> None:
        untried = 0.0 if self._settings.optimism else None
        q = QTrees(self._history_language, self._recall, trees, untried)
        outcomes = Outcomes(self._recall, store)
        self.learner = Learner(self.language, self._settings, self.gamma, outcomes, q)

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._past = self._history_language.start(self.theory)

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        # An episode may have no end, so learning cannot wait for one.
        self._learn_if_due()
        window = (state, *self._past)
        self._decision = self.learner.store.decision(window, actions, self.progress.episodes)
        if random.random() >= self._schedule.warmth(self.progress.steps, self._settings.warmup):
            self._place = self.learner.curiosity.choose(state, actions, random)
        elif self._has_no_policy or random.random() < self._settings.epsilon:
            self._place = int(random.integers(len(actions)))
        else:
            values = np.array(self.learner.q_values(self._decision, actions))
            best = np.flatnonzero(values == values.max())
            self._place = int(best[int(random.random() * len(best))])
        return actions[self._place]

    @property
    def _has_no_policy(self) -> bool:
        """The paper's pooled test needs varied actions to find its first distinction."""
        return self._settings.paper and not self.learner.q.has_distinctions

    def _record(self, step: Transition) -> None:
        remembered = self._history_language.step(self.theory, step.state, step.action)
        self._past = self._history_language.after(self._past, remembered)
        following = None if step.terminated else ((step.next_state, *self._past), step.next_actions)
        self._schedule.finds += step.terminated or step.reward > 0
        choice = self._decision, self._place
        self.learner.store.add(choice, remembered, step.reward, following, self.progress.episodes)

    def _end_episode(self, random: np.random.Generator) -> None:
        self._learn_if_due()

    def _learn_if_due(self) -> None:
        learner, schedule, now = self.learner, self._schedule, self.progress.steps
        often = self._settings.paper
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
                schedule.revised(now, len(learner.store), often=often)
        elif now >= schedule.next_values:
            values = learner.values()
            with uninterrupted:
                learner.assign(values)
                schedule.valued(now, len(learner.store), often=often)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        """The greedy action, which joins the history along with the state."""
        stored, offered = self._offer(state, actions)
        past, q = self._past_for_act, self.learner.q
        action = offered[self._chooser.best(q, (stored, *past.window), past.seen_by(q), offered)]
        self._past_for_act = past.after(q, self._history_language.step(self.theory, stored, action))
        return action

    def reset(self) -> None:
        """Starts an episode for `act`, which then remembers nothing."""
        self._past_for_act = Past(self._history_language.start(self.theory), {}, 0)

    def explain(self, state: State, actions: Sequence[Atom]) -> Recollection:
        """The clause behind `act`'s choice, and what is remembered. It adds nothing to that."""
        stored, offered = self._offer(state, actions)
        past, q = self._past_for_act, self.learner.q
        window, memory = (stored, *past.window), past.seen_by(q)
        leaves, values = self._chooser.scored(q, window, memory, offered)
        return explained(q, window, memory, offered, leaves, values)

    def to_prolog(self, *, values: bool = True) -> str:
        """Ordered clauses, with the definitions of `steps_ago/2`, `earlier/1` and `when_last/2`.

        Those read `past_steps/1`, a list of Facts-Action with the latest step first. Assert it
        yourself, or call `remember(Facts, Action)` after each step, which keeps only the steps that
        a test can still need.
        """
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

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        return super().from_json(data | {"options": _FORMER_OPTIONS | data["options"]}, trust=trust)

    @property
    def instance_count(self) -> int:
        """The steps that are remembered."""
        return len(self.learner.store)

    @property
    def _tells_actions_apart(self) -> bool:
        return self.learner.q.has_distinct_values

    @property
    def _prelude(self) -> Added[list[StoredState]]:
        return self.learner.store.prelude

    @_prelude.setter
    def _prelude(self, steps: list[StoredState]) -> None:
        self._start_from(Instances(self._history_language, steps), self.learner.q.trees)

    @property
    def _learned(self) -> Kept[tuple[list[Tree], list[Decision], list[Record]]]:
        return self.learner.q.trees, self.learner.store.decisions(), self.learner.store.records()

    @_learned.setter
    def _learned(self, saved: tuple[list[Tree], list[Decision], list[Record]]) -> None:
        store = Instances(self._history_language, self._prelude)
        store.extend(*saved[1:], self.theory)
        self._start_from(store, saved[0])
