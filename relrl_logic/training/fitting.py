"""One refit: from all experience to a Q tree and a policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relrl_logic.data.experience import Experience
from relrl_logic.logic.query import Head
from relrl_logic.logic.theory import Theory
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.rules.rule_search import Effort
from relrl_logic.training.mending import Mender
from relrl_logic.trees.forest import Forest
from relrl_logic.trees.induction import Limits
from relrl_logic.values.fitted_q import (
    Graph,
    fit_forest,
    fit_idleness,
    fit_values,
    is_idle,
    routed,
)

# The policy search of a thorough fit examines this many test outcomes, about 10^8 a second.
_WORK = 1e8
_WORK_PER_PAIR = 1e5
_MOST_WORK = 1.5e9


@dataclass(frozen=True)
class Settings:
    gamma: float
    max_q_leaves: int
    beam_width: int
    max_rule_length: int


@dataclass
class Knowledge:
    steps: int
    """How much experience this was fitted on."""
    q: Forest
    idleness: Forest
    policy: DecisionList
    best_pairs: list[int]
    """The pair of the highest value in each situation known at the time."""
    promise: dict[int, list[float]] = field(default_factory=dict)
    """The explorer's cache."""

    @classmethod
    def none(cls, theory: Theory, heads: Sequence[Head]) -> "Knowledge":
        return cls(
            0,
            Forest.blank(theory, heads),
            Forest.blank(theory, heads),
            DecisionList(theory, heads),
            [],
        )

    def to_json(self) -> Any:
        return {
            "steps": self.steps,
            "q": self.q.to_json(),
            "idleness": self.idleness.to_json(),
            "policy": self.policy.to_json(),
            "best_pairs": self.best_pairs,
        }

    @classmethod
    def from_json(cls, theory: Theory, heads: Sequence[Head], data: Any) -> "Knowledge":
        return cls(
            int(data["steps"]),
            Forest.from_json(theory, data["q"]),
            Forest.from_json(theory, data["idleness"]),
            DecisionList.from_json(theory, heads, data["policy"]),
            [int(pair) for pair in data["best_pairs"]],
        )


def refit(
    experience: Experience, previous: Knowledge, settings: Settings, *, thorough: bool
) -> Knowledge:
    """A fit that only has to guide exploration need not be `thorough`."""
    graph = Graph(experience, settings.gamma)
    idleness = fit_idleness(experience, graph)
    fit = routed(experience, idleness)
    values = fit_values(
        experience,
        graph,
        fit.per_pair([is_idle(leaf) for leaf in fit.leaves]) > 0,
        previous.q if previous.policy.rules else None,
        rounds=4 if thorough else 2,
        limits=Limits(min_leaf=2, significance=0.01, max_leaves=settings.max_q_leaves),
    )
    work = min(_WORK + _WORK_PER_PAIR * len(graph.tried), _MOST_WORK) * (1 if thorough else 0.1)
    effort = Effort(settings.beam_width if thorough else 1, settings.max_rule_length, work)
    policy = Mender(experience, graph, values, effort, thorough=thorough).run(previous.policy)
    best = [
        s.first_pair + int(values.q[s.pairs.start : s.pairs.stop].argmax())
        for s in experience.situations
    ]
    forest = values.forest
    if thorough and not values.noise.any():
        # With no chance in the world, every difference in value is real.
        targets, exact = values.q[graph.tried], Limits(1, 1.0, settings.max_q_leaves)
        forest = fit_forest(experience, graph.tried, targets, np.ones_like(targets), exact)
    return Knowledge(int(np.sum(graph.tries)), forest, idleness, policy, best)
