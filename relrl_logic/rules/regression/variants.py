"""More problems than were given: from where a random walk ends, and to where another ends."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from relrl_logic.queries.facts import Facts, access
from relrl_logic.queries.literals import Literal
from relrl_logic.rules.regression.rule import target_of
from relrl_logic.rules.regression.running import Problem
from relrl_logic.settings import RegressionSettings

_LONGEST_WALK = 60
_MOST_CHOICES = 50
_TINY = 100


def variants_of(
    problems: Sequence[Problem], settings: RegressionSettings, random: np.random.Generator
) -> Iterator[Problem]:
    """In order of size."""
    fitting = settings.variant_facts * len(problems) // sum(problem.size for problem in problems)
    count = int(np.clip(fitting, *settings.variants))
    # A larger problem has more cases in it, and gets more variants where they cost little.
    tilt = settings.variants[0] / max(count, 1)
    for number in range(count):
        problem = problems[int(len(problems) * (number / count) ** tilt)]
        start, is_aimed_anew = problem.start.facts, random.random() < settings.other_goals
        can_plan = sum(each.planning_work for each in problems) < 0.05 * settings.work
        is_scattered = is_aimed_anew and problem.size <= _TINY and can_plan
        start = _scattered(problem, start, random) if is_scattered else start
        # Short walks seldom meet a dead end, and long ones mix well.
        start = _walk(problem, start, int(_LONGEST_WALK ** random.random()), random)
        if is_aimed_anew:
            end = _walk(problem, start, _LONGEST_WALK // 2, random)
            start = _aimed_at(
                problem, start, _scattered(problem, end, random) if is_scattered else end
            )
        yield problem.starting_at(start, int(random.integers(2**31)))


def _scattered(problem: Problem, facts: Facts, random: np.random.Generator) -> Facts:
    """Plans take a few of the goals' objects anywhere, which is further than a walk would."""
    placed = [
        (goal, row)
        for goal in problem.goals
        if _is_a_place(problem, goal)
        for row in facts.rows(goal.predicate)
    ]
    for number in random.permutation(len(placed))[:2]:
        goal, row = placed[number]
        name, arity = target_of(goal).predicate
        if places := problem.planner.reachable[access((name, arity), (0,))].get(row[:1]):
            atom = (name, row[0], *places[random.integers(len(places))])
            for _, operator, values in (
                [] if facts.holds(atom) else problem.planner.plan(facts, atom, True) or []
            ):
                facts = Facts(problem.model.applied(operator, facts, values), facts.fixed)
    return facts


def _is_a_place(problem: Problem, goal: Literal) -> bool:
    """Whether the goal says where its first argument is to be."""
    target, statistics = target_of(goal), problem.model.matcher.statistics
    return (
        not target.parts and len(target.arguments) > 1 and statistics.is_key(target.predicate, (0,))
    )


def _walk(problem: Problem, facts: Facts, steps: int, random: np.random.Generator) -> Facts:
    model = problem.model
    for _ in range(steps):
        for operator in map(model.operators.__getitem__, random.permutation(len(model.operators))):
            query = model.matcher.query(operator.precondition, (), operator.variables)
            if choices := list(itertools.islice(query(facts), _MOST_CHOICES)):
                values = choices[random.integers(len(choices))]
                facts = Facts(model.applied(operator, facts, values), facts.fixed)
                break
    return facts


def _aimed_at(problem: Problem, start: Facts, end: Facts) -> Facts:
    """The start, with goals that the end meets: each object is to be where it is there."""
    assert start.fixed is not None
    atoms = set(start.fixed.atoms)
    for goal in (goal for goal in problem.goals if _is_a_place(problem, goal)):
        for row in start.fixed.rows(goal.predicate):
            atoms.remove((goal.name, *row))
            found = end[access(target_of(goal).predicate, (0,))].get(row[:1], ())
            atoms.update((goal.name, row[0], *rest) for rest in found)
    # Any other goal stays only if the end meets it, so that all can be met together.
    markers = Facts(end.atoms, Facts(frozenset(atoms)))
    unmet = {(goal.name, *row) for goal, row in problem.pending(markers)}
    return Facts(start.atoms, Facts(frozenset(atoms - unmet)))
