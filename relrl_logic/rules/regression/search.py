"""From problems and a model to a list of goal rules.

Plans for single goals give the first rules. The list is then run. Where it is stuck, a plan from
there gives more; where it cycles or meets a dead end, repairs are tried. Then its plans are
shortened, and last its text. trials.py states the objective.
"""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from relrl_logic.model.operators.operator import ActionModel
from relrl_logic.rules.regression.program import GoalProgram
from relrl_logic.rules.regression.pruning import pruned
from relrl_logic.rules.regression.repairs import goals_of, repairs, tier_moves
from relrl_logic.rules.regression.rulebook import Order, Rulebook
from relrl_logic.rules.regression.running import End, Node, Problem, Run
from relrl_logic.rules.regression.shortening import shortened
from relrl_logic.rules.regression.trials import Score, Trials
from relrl_logic.rules.regression.variants import variants_of
from relrl_logic.sampling import spread
from relrl_logic.settings import RegressionSettings

log = logging.getLogger(__name__)


class Found(NamedTuple):
    program: GoalProgram
    solved: int
    """Of the problems given, in the model."""
    unsolvable: list[Problem]
    """Those in which some goal is out of reach from the start."""


def find_program(
    model: ActionModel,
    problems: Sequence[Problem],
    settings: RegressionSettings,
    random: np.random.Generator,
) -> Found:
    """The problems are in order of size."""
    # Each stage may go on until a share of the budget is spent, so that the later ones get some.
    variants = list(variants_of(problems, settings, random))
    trials = Trials(Rulebook(model), [*problems, *variants], settings)
    mender = _Repairer(trials, random)

    def reported(stage: str, order: Order) -> Score:
        score = trials.total(order, problems)
        log.info(
            "goal rules, %s: %d rules solve %d of %d problems in %d steps (work %d)",
            *(stage, len(trials.book.listed(order)), len(problems) - score.unsolved),
            *(len(problems), score.steps, trials.work),
        )
        return score

    mender.seed(problems, variants)
    order = mender.repaired(Order(), problems, 0.45)
    cases = list(problems)
    if reported("repaired", order).unsolved <= len(problems) / 2:
        cases += mender.solvable(order, variants)
        order = mender.repaired(order, cases, 0.6)
        enough = len(problems) >= settings.panel
        shorter = shortened(
            trials,
            order,
            problems if enough else spread(cases, 3 * settings.panel),
            are_given=enough,
        )
        if shorter is not order:
            shorter = mender.repaired(shorter, cases, 0.85)
            order = min(shorter, order, key=lambda each: trials.total(each, cases))
        reported("shortened", order)
    order = pruned(trials, order, cases)
    solved = len(problems) - reported("pruned", order).unsolved
    failed = (p for p in problems if trials.run(order, p).end is not End.SOLVED)
    unsolvable = [p for p in failed if p.lost_goals(p.start)] if solved >= len(problems) / 2 else []
    return Found(trials.book.program(order), solved, unsolvable)


class _Repairer:
    def __init__(self, trials: Trials, random: np.random.Generator) -> None:
        self._trials, self._book, self._random = trials, trials.book, random
        self._settings = trials.settings
        self._given_up: list[Problem] = []

    def seed(self, problems: Sequence[Problem], variants: Sequence[Problem]) -> None:
        order = Order()
        for problem in spread(
            problems[: max(self._settings.seed_problems, len(problems) // 2)],
            self._settings.seed_problems,
        ):
            if self._trials.has_work(0.15):
                self._cover(order, problem, [problem.start], served_too=True)
                self._cover(
                    order, problem, _states(self._trials.run(order, problem, planning=True))
                )
        for variant in variants[: len(variants) // 2]:
            if self._trials.has_work(0.05):
                self._cover(order, variant, [variant.start])

    def _cover(
        self, order: Order, problem: Problem, nodes: Iterable[Node], *, served_too: bool = False
    ) -> bool:
        """Plans for a few of the goals that no rule serves. True if that gave new rules."""
        book, learned = self._book, False
        for node in nodes:
            goals = book.ready_goals(problem, node, order)
            for goal, row in map(goals.__getitem__, self._random.permutation(len(goals))[:3]):
                rules = (r.rule for r in book.listed(order) if r.rule.goal.name == goal.name)
                if served_too or not any(book.serves(rule, node.facts, row) for rule in rules):
                    learned |= book.learn(problem, node, goal, row, order)
        return learned

    def _go_round(self, order: Order, problem: Problem, run: Run) -> bool:
        """Where a step undid a goal, seeks a plan that does not. True if that gave new rules."""
        after = [*(firing.node for firing in run.firings[1:]), run.last]
        pairs = zip(run.firings, after, strict=False)
        undoing = [firing for firing, node in pairs if problem.met(firing.node) - node.facts.atoms]
        return any(
            self._book.learn(problem, firing.node, *goal, order, careful=True)
            for firing in undoing[-2:]
            for goal in goals_of(self._book, problem, firing)[:1]
        )

    def solvable(self, order: Order, variants: Sequence[Problem]) -> list[Problem]:
        """A walk may have ended in a dead end, so to meet one is not held against the rules."""
        affordable = itertools.takewhile(lambda _: self._trials.has_work(0.5), variants)
        runs = ((each, self._trials.run(order, each, planning=True)) for each in affordable)
        return [v for v, run in runs if run.end is End.SOLVED or not v.lost_goals(run.last)]

    def repaired(self, order: Order, problems: Sequence[Problem], share: float) -> Order:
        """Takes the smallest problem that fails, until none can be mended or `share` is spent."""
        trials, limit = self._trials, share * self._settings.work
        mended: list[Problem] = []
        given_up = 0
        while given_up < self._settings.max_given_up and trials.work < limit:
            rules = list(self._book.rules)
            failure = self._first_failure(order, problems)
            if failure is None:
                if rules == self._book.rules:
                    break
            elif not (
                self._cover(order, failure[0], _states(failure[1]))
                or self._go_round(order, *failure)
            ):
                size = self._settings.panel
                near = spread(problems[: max(2 * problems.index(failure[0]), 3 * size)], size)
                panel = list(dict.fromkeys([failure[0], *mended[-size:], *near]))
                better = self._best_repair(order, *failure, panel, limit)
                (mended if better else self._given_up).append(failure[0])
                order, given_up = better or order, given_up + (better is None)
        return order

    def _first_failure(
        self, order: Order, problems: Sequence[Problem]
    ) -> tuple[Problem, Run] | None:
        for problem in (problem for problem in problems if problem not in self._given_up):
            if (run := self._trials.run(order, problem, planning=True)).end is not End.SOLVED:
                return problem, run
        return None

    def _best_repair(
        self, order: Order, problem: Problem, run: Run, panel: Sequence[Problem], limit: float
    ) -> Order | None:
        trials = self._trials
        own = Score.of(run)
        hopeful = list(self._helping(order, problem, run, own, limit))
        if not hopeful:
            # A right order of goals may only bring the next fault to light.
            for first, later in self._other_failures(order, problem, run):
                self._go_round(first, problem, later)
                hopeful += self._helping(first, problem, later, own, limit)
        best, to_beat = None, trials.total(order, panel, planning=True)[:2]
        for rival in itertools.takewhile(lambda _: trials.work < limit, hopeful):
            total = Score()
            for each in panel:
                total = total.plus(trials.total(rival, [each], planning=True))
                if total[:2] >= to_beat:
                    break
            else:
                best, to_beat = rival, total[:2]
        return best

    def _helping(
        self, order: Order, problem: Problem, run: Run, to_beat: Score, limit: float
    ) -> Iterator[Order]:
        for rival in repairs(self._book, order, problem, run):
            if self._trials.work >= limit:
                return
            if Score.of(self._trials.run(rival, problem, planning=True)) < to_beat:
                yield rival

    def _other_failures(self, order: Order, problem: Problem, run: Run) -> list[tuple[Order, Run]]:
        """A few orders of the goals that each fail in a state of their own."""
        found = {run.last.facts.atoms: (order, run)}
        for rival in tier_moves(self._book, order):
            later = self._trials.run(rival, problem, planning=True)
            found.setdefault(later.last.facts.atoms, (rival, later))
        return list(found.values())[1:4]


def _states(run: Run) -> list[Node]:
    return [firing.node for firing in spread(run.firings, 4)]
