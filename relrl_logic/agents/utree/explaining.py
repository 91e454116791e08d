"""Why UTreeAgent chose an action, and what it remembered then."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from relrl_logic.agents.utree import program
from relrl_logic.agents.utree.events import readable
from relrl_logic.agents.utree.history import Window
from relrl_logic.agents.utree.memory import Memory
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.logic.query import AT, variable
from relrl_logic.logic.terms import Atom
from relrl_logic.policy.explanation import Explanation, explanation

_MOST_PRINTED = 12


@dataclass(frozen=True)
class Recollection(Explanation):
    """An explanation that also tells what the agent remembers."""

    remembered: list[str] = field(default_factory=list)
    """The ground goals about the past that hold, of the kinds that the trees ask about."""

    def __str__(self) -> str:
        shown, more = self.remembered[:_MOST_PRINTED], len(self.remembered) - _MOST_PRINTED
        goals = ", ".join([*shown, *[f"and {more:,} more"] * (more > 0)])
        return super().__str__() + (f"\nremembers: {goals}" if goals else "")


def explained(
    q: QTrees,
    window: Window,
    memory: Memory,
    actions: Sequence[Atom],
    leaves: Sequence[int],
    values: Sequence[float],
) -> Recollection:
    order = np.argsort(-np.array(values), kind="stable")
    ranked = [actions[place] for place in order]
    subject = q.history_language.subjects(ranked[:1])[0]
    tree, leaf = q.trees[q.history_language.tree_of(subject)], q.leaves[leaves[order[0]]]
    clause, path = program.leaf_clause(q, tree, leaf), tree.paths[tree.leaves.index(leaf)]
    example = q.recall.example(window, memory, subject)
    found = explanation(tree.theory, ranked, np.array(values)[order], clause, path, example)
    remembered = [*q.recall.statements(memory), *sorted(_at_fixed_lags(q, window))]
    return Recollection(**vars(found), remembered=list(dict.fromkeys(remembered)))


def _at_fixed_lags(q: QTrees, window: Window) -> Iterator[str]:
    events = q.recall.events
    lagged = {x for test in q.tests for x in test.literals if isinstance(x, tuple) and x[0] == AT}
    for _, offset, goal in lagged:
        pattern = events.pattern(goal)[0]
        (event,) = pattern.event.literals
        free = map(variable, pattern.event.variables)
        if events.is_about_state(goal) and events.is_enumerable(event, free):
            for answer in events.answers(pattern.event, [window[-offset]])[0]:
                yield readable(f"steps_ago({-offset}, {pattern.written(pattern.values(answer))})")
