"""More problems than were given: the same goals, from where a random walk in the model ends."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from relrl_logic.queries.facts import Facts
from relrl_logic.rules.regression.running import Problem

_LONGEST_WALK = 60
_MOST_CHOICES = 50


def variants_of(
    problems: Sequence[Problem], count: int, random: np.random.Generator
) -> Iterator[Problem]:
    """In order of size, and mostly small."""
    for number in range(count):
        problem = problems[int(len(problems) * (number / count) ** 1.5)]
        facts = problem.start.facts
        # Short walks seldom meet a dead end, and long ones mix well.
        for _ in range(int(_LONGEST_WALK ** random.random())):
            facts = _after_any_action(problem, facts, random)
        yield problem.starting_at(facts, int(random.integers(2**31)))


def _after_any_action(problem: Problem, facts: Facts, random: np.random.Generator) -> Facts:
    model = problem.model
    for number in random.permutation(len(model.operators)):
        operator = model.operators[number]
        query = model.matcher.query(operator.precondition, (), operator.variables)
        if choices := list(itertools.islice(query(facts), _MOST_CHOICES)):
            values = choices[random.integers(len(choices))]
            return Facts(model.applied(operator, facts, values), facts.fixed)
    return facts
