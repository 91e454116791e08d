"""Choosing, explaining and exporting by the values of a Q forest."""

from collections.abc import Sequence

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.policy.explanation import Explanation, explanation
from relrl_logic.trees.clauses import ProgramText, calling, leaf_clause, tree_clauses
from relrl_logic.trees.forest import Forest

_Q_VALUE = calling("q_value")


def boltzmann(values: Floats, temperature: float, random: np.random.Generator) -> int:
    """Adding Gumbel noise and taking the largest draws from the softmax, without overflow."""
    return int(np.argmax(values / temperature + random.gumbel(size=len(values))))


def paths_of(forest: Forest) -> list[Path]:
    return [path for tree in forest.trees.values() for path in tree.paths]


def has_distinct_values(forest: Forest) -> bool:
    """Leaves that no example has reached do not count."""
    nodes = [node for tree in forest.trees.values() for node, _ in tree.nodes()]
    return len({node.value for node in nodes if node.support}) > 1


def add_q_value(program: ProgramText, forest: Forest) -> None:
    clauses = tree_clauses(forest.trees.values(), _Q_VALUE)
    summary = "The learned discounted return. The first clause that holds answers."
    program.add("q_value(+Action, -Q)", summary, clauses)


def add_greedy_choice(program: ProgramText) -> None:
    member, sort = program.library("member", 2), program.library("sort", 4)
    clause = (
        "best_action(Actions, Best) :-\n"
        f"    findall(Q-Action, ({member}(Action, Actions), q_value(Action, Q)), Scored),\n"
        f"    {sort}(1, @>=, Scored, [_-Best|_])."
    )
    program.add("best_action(+Actions, -Action)", "The first action with the highest Q.", [clause])


def explain_greedy(forest: Forest, state: StoredState, actions: Sequence[Atom]) -> Explanation:
    leaves = forest.leaves([(state,)] * len(actions), actions)
    values = np.array([leaf.value for leaf in leaves])
    order = np.argsort(-values, kind="stable")
    ranked, leaf = [actions[index] for index in order], leaves[order[0]]
    tree = forest.trees[predicate_of(ranked[0])]
    path = tree.paths[tree.leaves.index(leaf)]
    clause = leaf_clause(tree, leaf, _Q_VALUE)
    return explanation(
        tree.theory, ranked, values[order], clause, path, Example.of((state,), ranked[0])
    )
