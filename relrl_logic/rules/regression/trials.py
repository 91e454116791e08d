"""Trying orders of the rules on problems, by one objective and within one budget.

Lists are compared by this, from left to right:

    (problems not solved, goals never met in those, steps taken in the others)

and among equals the shorter text wins.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from relrl_logic.rules.regression.rulebook import Order, Rulebook
from relrl_logic.rules.regression.running import End, Node, Problem, Run
from relrl_logic.settings import RegressionSettings

_MOST_STATES = 80_000
_GOALS_PLANNED_FOR = 8
# Halfway through the problems, a list that takes this many more steps is given up.
_CLEARLY_WORSE = 1.03


class Score(NamedTuple):
    unsolved: int = 0
    unmet: int = 0
    steps: int = 0

    @classmethod
    def of(cls, run: Run) -> "Score":
        return cls(steps=len(run.firings)) if run.end is End.SOLVED else cls(1, run.unmet)

    def plus(self, other: "Score") -> "Score":
        return Score(*map(sum, zip(self, other, strict=True)))


class Trials:
    def __init__(
        self, book: Rulebook, problems: Sequence[Problem], settings: RegressionSettings
    ) -> None:
        self.book, self._problems, self.settings = book, problems, settings
        self._steps = self._runs = 0

    @property
    def work(self) -> float:
        """In rules tried on new states, some 20,000 a second. A clock would make runs differ."""
        own = sum(problem.work + problem.planning_work for problem in self._problems)
        return own + self.book.work + self._steps / 10

    def has_work(self, share: float) -> bool:
        """Whether less than this share of the budget is spent."""
        return self.work < share * self.settings.work

    def run(self, order: Order, problem: Problem, *, planning: bool = False) -> Run:
        """With `planning`, a run that is stuck gets new rules and starts again."""
        self._runs += 1
        if not self._runs % 50 and sum(each.remembered for each in self._problems) > _MOST_STATES:
            for each in self._problems:
                each.forget()
        while True:
            run = problem.run(self.book.listed(order))
            self._steps += len(run.firings)
            if not (
                planning
                and self.work < self.settings.work
                and run.end is End.STUCK
                and self._unstuck(order, problem, run.last)
            ):
                return run

    def _unstuck(self, order: Order, problem: Problem, node: Node) -> bool:
        ready = self.book.ready_goals(problem, node, order)
        waiting = [goal for goal in problem.pending(node.facts) if goal not in ready]
        goals = [*ready[:_GOALS_PLANNED_FOR], *waiting[:_GOALS_PLANNED_FOR]]
        return any(self.book.learn(problem, node, *goal, order) for goal in goals)

    def total(self, order: Order, problems: Iterable[Problem], *, planning: bool = False) -> Score:
        total = Score()
        for problem in problems:
            total = total.plus(Score.of(self.run(order, problem, planning=planning)))
        return total

    def savings(
        self, order: Order, rival: Order, problems: Sequence[Problem]
    ) -> list[float] | None:
        """For each problem, the share of the steps that the rival saves. None if it is worse."""
        before = after = 0
        found = []
        for number, problem in enumerate(problems):
            old, new = (Score.of(self.run(each, problem)) for each in (order, rival))
            before, after = before + old.steps, after + (0 if old.unsolved else new.steps)
            is_behind = number == len(problems) // 2 > 3 and after > before * _CLEARLY_WORSE
            if new.unsolved > old.unsolved or is_behind:
                return None
            found.append(0 if old.unsolved else old.steps - new.steps)
        return [saved / max(before, 1) for saved in found]

    def gain(self, order: Order, rival: Order, problems: Sequence[Problem]) -> float:
        savings = self.savings(order, rival, problems)
        return -1.0 if savings is None else sum(savings)
