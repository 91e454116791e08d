"""What agents that distil a policy share: a curriculum, and how they show themselves."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from relrl_logic.agents.base import Agent, EpisodeReport
from relrl_logic.logic.bias import Bias
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.serial import Kept
from relrl_logic.training.curriculum import Curriculum
from relrl_logic.trees.drawing import LeafLabel, value_label
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.tree import Tree
from relrl_logic.worlds.protocol import Step, World, tasks_of


class DistillingAgent(Agent):
    _curriculum: Kept[Curriculum]

    def __init__(self, bias: Bias, seed: int, gamma: float, **options: Any) -> None:
        super().__init__(bias, seed, gamma, **options)
        self._curriculum = Curriculum()
        self._task: int | None = None

    @property
    @abstractmethod
    def policy(self) -> DecisionList: ...

    @property
    @abstractmethod
    def q(self) -> Forest: ...

    def _choose_task(self, world: World, random: np.random.Generator) -> object:
        tasks = tasks_of(world)
        endless = not (self.progress.terminations or self.progress.cut_off)
        self._task = self._curriculum.choose(tasks, random, evenly=endless) if tasks else None
        return None if self._task is None else tasks[self._task]

    def _skip_task(self) -> None:
        if self._task is not None:
            self._curriculum.skip(self._task)

    def _note_ending(self, report: EpisodeReport, last: Step) -> None:
        """Unless the world says, a task counts as solved if it ends with the best reward seen."""
        if self._task is not None:
            best = last.terminated and last.reward == self.progress.highest_reward
            info = last.info if isinstance(last.info, Mapping) else {}
            # Where nothing ever ends, there is nothing to solve before moving on.
            lasted = not (self.progress.terminations or last.cut_off)
            solved = info.get("is_success", lasted or (best and self.progress.has_signal))
            self._curriculum.record(self._task, bool(solved))

    def trees(self, values: bool = False) -> tuple[list[Tree], LeafLabel]:
        if values:
            return list(self.q.trees.values()), value_label
        return list(self.policy.forest.trees.values()), self.policy.label

    @property
    def _tells_actions_apart(self) -> bool:
        return bool(self.policy.rules)
