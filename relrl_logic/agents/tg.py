"""RRL-TG: Q-learning on the incremental TG tree, with Boltzmann exploration."""

from collections.abc import Sequence

import numpy as np

from relrl_logic import checks, serial
from relrl_logic.agents.base import Agent
from relrl_logic.data.transitions import Transition
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State
from relrl_logic.logic.theory import StoredState
from relrl_logic.policy import qvalues
from relrl_logic.policy.explanation import Explanation
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.trees.drawing import LeafLabel, value_label
from relrl_logic.trees.tg import OnlineForest, TGLimits
from relrl_logic.trees.tree import Tree
from relrl_logic.values.offsets import Restarts


class TGAgent(Agent):
    """The papers' baseline. It keeps no experience, and never undoes a split.

    Args:
        temperature: Of Boltzmann exploration, as a share of the largest reward seen.
        min_samples: The examples that a leaf sees before it may split.
        significance: The level of the F-test for a split.
        memory: A leaf's value follows about this many of its latest targets.
    """

    kind = "tg"
    q: serial.Kept[OnlineForest]
    _restarts: serial.Kept[Restarts]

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
        )
        self.q = OnlineForest.start(self.language, self.heads, limits)
        self._restarts = Restarts()
        self._episode: list[Transition] = []
        self._best: list[float] = []

    def _begin_episode(self, random: np.random.Generator) -> None:
        self._episode, self._best = [], []

    def _explore(
        self, state: StoredState, actions: Sequence[Atom], random: np.random.Generator
    ) -> Atom:
        values = self.q.scores(state, actions)
        self._best.append(values.max())
        temperature = self._temperature * self.progress.reward_scale
        return actions[qvalues.boltzmann(values, temperature, random)]

    def _record(self, step: Transition) -> None:
        self._episode.append(step)

    def _end_episode(self, random: np.random.Generator) -> None:
        steps, last = self._episode, self._episode[-1]
        # The tree does not change within an episode, so each step's max Q is already known.
        final = 0 if last.terminated else self.q.scores(last.next_state, last.next_actions).max()
        following = np.array([*self._best[1:], final])
        targets = np.array([step.reward for step in steps]) + self.gamma * following
        steps = steps[::-1]
        self.q.learn([(s.state,) for s in steps], [s.action for s in steps], targets[::-1])
        self._episode = []
        if (shift := self._restarts.after(steps[::-1], self.q, self.gamma)) is not None:
            self.q.restart(shift)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        offered = self._offered(actions)
        with self._viewer.showing(state) as stored:
            return offered[int(self.q.scores(stored, offered).argmax())]

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        return qvalues.explain_greedy(self.q, *self._offer(state, actions))

    def to_prolog(self, *, values: bool = True) -> str:
        program = ProgramText(self.theory, self._header(), qvalues.paths_of(self.q))
        qvalues.add_greedy_choice(program)
        qvalues.add_q_value(program, self.q)
        return str(program)

    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        return list(self.q.trees.values()), value_label

    @property
    def _tells_actions_apart(self) -> bool:
        return qvalues.has_distinct_values(self.q)
