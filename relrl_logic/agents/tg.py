"""RRL-TG: Q-learning on the incremental TG tree, with a P-tree of its choices.

After each episode the Q tree learns the targets r + gamma * max Q(s', a'), last step first. A
truncated episode is backed up from its last state, and a terminated one is not. In each of the
latest 500 states, the actions with the highest Q are labelled best. The P-tree is induced from
those labels by information gain and a G-test, and a program has it as `p_value/2`.

The original's settings could not be checked, so the defaults are ours. These are the departures:

- A leaf's value is a moving mean. With a plain mean, a leaf that never splits is held back by the
  targets that it saw before any reward was known.
- Leaves are tried for a split once an episode, which makes an episode one batch for Prolog.
- Constants for `#` join a leaf's tests as they turn up, each with its own counts.
- Where the two largest rewards are within a tenth of each other, the climb of Q from 0 would swamp
  their gap. The sums then start afresh whenever the steps have doubled, and if no episode has
  terminated, Q jumps to where its mean TD error is 0.
- The P-tree is induced anew from the present Q when it is needed, and plays no part in exploring.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from relrl_logic import checks, serial
from relrl_logic.agents.base import Agent
from relrl_logic.arrays import Floats
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy import qvalues
from relrl_logic.policy.explanation import Explanation
from relrl_logic.policy.ptree import p_forest
from relrl_logic.policy.sieve import Sieve
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.drawing import LeafLabel, value_label
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tg import OnlineForest, Preview, TGLimits
from relrl_logic.trees.tree import Node, Tree
from relrl_logic.values.offsets import Restarts

_MOST_VISITS = 500
_VISITS_PER_EPISODE = 25
"""So that one long episode does not crowd the others out of the P-trees' examples."""


class _Leaves(NamedTuple):
    """Of the Q trees, in one state."""

    offered: set[Node]
    taken: Node


class TGAgent(Agent):
    """The papers' baseline. Its Q tree keeps no examples, and never undoes a split.

    Args:
        temperature: Of Boltzmann exploration, as a share of the largest reward seen.
        min_samples: The examples that a leaf sees before it may split.
        significance: The level of the F-test for a split.
        memory: A leaf's value follows about this many of its latest targets.
        p_tree: Acts by a second tree, which classifies actions as best or not. Otherwise by Q.
    """

    kind = "tg"
    q: serial.Kept[OnlineForest]
    _restarts: serial.Kept[Restarts]
    _visits: serial.Added[deque[tuple[StoredState, serial.Offer]]]

    def __init__(
        self,
        bias: Bias,
        *,
        seed: int = 0,
        gamma: float = 0.9,
        temperature: float = 0.2,
        min_samples: int = 50,
        significance: float = 0.001,
        memory: int = 50,
        p_tree: bool = True,
    ) -> None:
        self._temperature = checks.number("temperature", temperature, 1e-100)
        self._limits = limits = TGLimits(
            min_samples=checks.whole("min_samples", min_samples, 3),
            significance=checks.number("significance", significance, 0, 1, ends="(]"),
            memory=checks.whole("memory", memory, 1),
        )
        super().__init__(
            bias,
            seed,
            gamma,
            temperature=self._temperature,
            min_samples=limits.min_samples,
            significance=limits.significance,
            memory=limits.memory,
            p_tree=checks.flag("p_tree", p_tree),
        )
        self.q = OnlineForest.start(self.language, self.heads, limits)
        self._restarts = Restarts()
        self._visits = deque(maxlen=_MOST_VISITS if p_tree else 0)
        self._p: Forest | None = None
        self._p_steps, self._p_is_stale = 0, False
        self._sieve = Sieve(self.theory)
        self._episode: list[Transition] = []
        self._leaves: list[_Leaves] = []

    @property
    def p(self) -> serial.Added[Forest | None]:
        """The P-trees. There are none without `p_tree`, or while Q prefers no action."""
        if self._p_is_stale:
            self.p = p_forest(self.language, self.q, reversed(self._visits))
        return self._p

    @p.setter
    def p(self, forest: Forest | None) -> None:
        self._p, self._p_steps, self._p_is_stale = forest, self.progress.steps, False

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._episode, self._leaves = [], []

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        leaves = self.q.leaves([(state,)] * len(actions), actions)
        values = np.array([leaf.value for leaf in leaves])
        chosen = qvalues.boltzmann(values, self._temperature * self.progress.reward_scale, random)
        self._leaves.append(_Leaves(set(leaves), leaves[chosen]))
        return actions[chosen]

    def _record(self, step: Transition) -> None:
        self._episode.append(step)

    def _end_episode(self, random: np.random.Generator) -> None:
        steps, self._episode = self._episode[::-1], []
        spaced = steps[:: math.ceil(len(steps) / _VISITS_PER_EPISODE)]
        with uninterrupted:
            self._visits.extend((step.state, step.actions) for step in reversed(spaced))
            self._p_is_stale = True
        self.q.learn([(s.state,) for s in steps], [s.action for s in steps], self._targets(steps))
        if (shift := self._restarts.after(steps[::-1], self.q, self.gamma)) is not None:
            self.q.restart(shift)

    def _targets(self, steps: Sequence[Transition]) -> Floats:
        """The last step comes first, and each target sees what the later steps have taught."""
        last, preview, targets = steps[0], Preview(self._limits), []
        best = 0 if last.terminated else self.q.scores(last.next_state, last.next_actions).max()
        for step, leaves in zip(steps, reversed(self._leaves), strict=True):
            targets.append(step.reward + self.gamma * best)
            preview.learn(leaves.taken, targets[-1])
            best = max(map(preview.value, leaves.offered))
        return np.array(targets)

    def _finish_learning(self) -> None:
        """After a short call the P-trees wait until they are asked for, so many calls are cheap."""
        if self.progress.steps >= 2 * self._p_steps:
            self.p = self.p

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        offered, forest = self._offered(actions), self.p or self.q
        with self._viewer.showing(state) as stored:
            return offered[self._sieve.best(forest, stored, offered)]

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        return qvalues.explain_greedy(self.q, *self._offer(state, actions), self.p)

    def to_prolog(self, *, values: bool = True) -> str:
        p, q = self.p, self.q if values or self.p is None else None
        paths = [path for forest in (p, q) if forest for path in qvalues.paths_of(forest)]
        program = ProgramText(self.theory, self._header(), paths)
        qvalues.add_greedy_choice(program, "P" if p else "Q")
        if p:
            qvalues.add_p_value(program, p)
        if q:
            qvalues.add_q_value(program, q)
        return str(program)

    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        forest = self.q if values else self.p or self.q
        return list(forest.trees.values()), value_label

    @property
    def _tells_actions_apart(self) -> bool:
        return qvalues.has_distinct_values(self.q)

    @classmethod
    def from_json(cls, data: Any, *, trust: bool | None) -> Self:
        """An agent that was saved before there were P-trees goes on acting by Q."""
        options = {"p_tree": False} | data["options"]
        return super().from_json(data | {"options": options}, trust=trust)
