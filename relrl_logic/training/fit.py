"""What one pass of the learning loop gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, NamedTuple

from relrl_logic import serial
from relrl_logic.logic.theory import Theory
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.trees.forest import Forest, action_heads


def _rebuilt(rules: list[Rule]) -> DecisionList:
    heads = action_heads(serial.theory().bias)
    if any(rule.path.head not in heads for rule in rules):
        raise ValueError("a rule is for an action that the bias does not declare")
    policy = DecisionList(serial.theory(), heads, rules)
    for tree in policy.forest.trees.values():
        tree.compile()  # A test that is malformed or unsafe is refused now, not at the first use.
    return policy


class Shortfall(NamedTuple):
    """The return of an episode that is given up, against always taking the highest value."""

    rules: float
    random: float
    """What choosing at random gives up."""

    def __str__(self) -> str:
        return (
            f"By the learned values, the rules give up {self.rules:.3g} of an episode's return, "
            f"and random choices {self.random:.3g}."
        )


@dataclass
class Fit:
    size: int
    """How many steps and demonstrations it rests on."""
    q: Forest
    no_ops: Forest
    policy: Annotated[DecisionList, serial.StoredAs(list[Rule], lambda p: p.rules, _rebuilt)]
    best_pairs: list[int] = field(default_factory=list)
    """Under chance: the pair of the highest value in each abstract state known at the time."""
    goals: GoalProgram = field(default_factory=GoalProgram)
    """The rules from regression, which come before the induced ones."""
    shortfall: Shortfall | None = None

    @classmethod
    def blank(cls, theory: Theory) -> "Fit":
        heads = action_heads(theory.bias)
        q, no_ops = Forest.blank(theory, heads), Forest.blank(theory, heads)
        return cls(0, q, no_ops, DecisionList(theory, heads))

    @property
    def has_values(self) -> bool:
        """Demonstrations give rules without any."""
        return any(tree.leaves[0].support for tree in self.q.trees.values())

    @cached_property
    def exploration_weights(self) -> dict[int, list[float]]:
        """The explorer's cache, by abstract state."""
        return {}

    @cached_property
    def exhausted(self) -> dict[int, int]:
        """The explorer's cache: states that led to nothing untried, and the graph's links then."""
        return {}

    @cached_property
    def choices(self) -> dict[int, tuple[set[int], int | None]]:
        """The explorer's cache of what the policy may take, by abstract state."""
        return {}
