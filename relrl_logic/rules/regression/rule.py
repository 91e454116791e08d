"""A goal rule: this goal is pending and these facts hold, so take the first step of its plan."""

from dataclasses import dataclass
from typing import NamedTuple

from relrl_logic.logic.bias import Goal
from relrl_logic.logic.terms import Atom
from relrl_logic.queries.literals import Conjunction, Kind, Literal, absent, fact


class Choice(NamedTuple):
    """An action, and what it needs besides its rule's body. A route may have several."""

    action: Atom
    condition: Conjunction = ()


class Purpose(NamedTuple):
    """Goals are put in order by this: what is wanted, and the action that brings it about."""

    goal: str
    achiever: str


@dataclass(frozen=True, eq=False)
class GoalRule:
    goal: Literal
    """PENDING, or what is to be changed because it closes a route or endangers a goal."""
    body: Conjunction
    choices: tuple[Choice, ...]
    steps: int
    """In the plan that is left, a route counting as one."""
    achiever: str
    moves: Literal | None = None
    """If the first step is along a route, the fact that moves."""
    prepares: bool = False
    """Whether it works along a chain that is in the goal's way, which need not wait its turn."""

    @property
    def purpose(self) -> Purpose:
        return Purpose(goal_name(self.goal), self.achiever)


def goal_name(goal: Literal) -> str:
    return goal.name or goal.parts[0].name


def pending(goal: Goal, arguments: tuple[object, ...]) -> Literal:
    met = fact((goal.fact[0], *arguments))
    return Literal(Kind.PENDING, goal.marker[0], arguments, (absent([met]) if goal.holds else met,))


def target_of(goal: Literal) -> Literal:
    """What holds once the goal is met."""
    unmet = goal.parts[0] if goal.kind is Kind.PENDING else goal
    return unmet.parts[0] if unmet.kind is Kind.ABSENT else absent([unmet])
