"""Choosing, explaining and exporting by the values of a Q forest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.policy.explanation import Explanation, Offer, explanation
from relrl_logic.trees.clauses import ProgramText, calling, leaf_clause, tree_clauses
from relrl_logic.trees.forest import Forest

_Q_VALUE, _P_VALUE = calling("q_value"), calling("p_value")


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


def add_p_value(program: ProgramText, forest: Forest) -> None:
    clauses = tree_clauses(forest.trees.values(), _P_VALUE)
    summary = "The chance that the action is the best. The first clause that holds answers."
    program.add("p_value(+Action, -P)", summary, clauses)


def add_greedy_choice(program: ProgramText, letter: str = "Q") -> None:
    """By q_value/2, or with the letter P by p_value/2."""
    member, sort = program.library("member", 2), program.library("sort", 4)
    scoring = f"{member}(Action, Actions), {letter.lower()}_value(Action, {letter})"
    clause = (
        "best_action(Actions, Best) :-\n"
        f"    findall({letter}-Action, ({scoring}), Scored),\n"
        f"    {sort}(1, @>=, Scored, [_-Best|_])."
    )
    summary = f"The first action with the highest {letter}."
    program.add("best_action(+Actions, -Action)", summary, [clause])


def explain_greedy(
    q: Forest, state: StoredState, actions: Sequence[Atom], p: Forest | None = None
) -> Explanation:
    """Actions are ranked by the P-trees if there are any, and are shown with their Q."""
    forest = p or q
    leaves = forest.leaves([(state,)] * len(actions), actions)
    order = np.argsort([-leaf.value for leaf in leaves], kind="stable")
    ranked, leaf = [actions[index] for index in order], leaves[order[0]]
    tree = forest.trees[predicate_of(ranked[0])]
    path = tree.paths[tree.leaves.index(leaf)]
    clause = leaf_clause(tree, leaf, _Q_VALUE if p is None else _P_VALUE)
    example = Example.of((state,), ranked[0])
    found = explanation(tree.theory, ranked, q.scores(state, ranked), clause, path, example)
    if p is None:
        return found
    offers = [Offer(actions[index], f"P = {leaves[index].value:.4g}") for index in order]
    return replace(found, offers=offers)
