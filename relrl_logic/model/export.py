"""A model's trees as Prolog clauses."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias, Signature
from relrl_logic.logic.query import Head, Path, variable
from relrl_logic.logic.terms import Term, indicator
from relrl_logic.model.network import Network
from relrl_logic.trees.clauses import ClauseHead, ProgramText, calling, tree_clauses
from relrl_logic.trees.tree import Tree


class Named(NamedTuple):
    """A tree, under the name of its state predicate or of its job."""

    name: str
    action: Signature
    tree: Tree
    predicate: str
    """The exported predicate that it is part of."""
    clause_head: ClauseHead


_SECTIONS = {
    "change_probability": (
        "+Action, -P",
        "The chance that Action changes the state or ends the episode.",
    ),
    "effect_probability": (
        "+Fact, +Action, -P",
        "The chance that Fact holds next, by its own tree. See next_probability/3.",
    ),
    "dependent_probability": (
        "+Fact, +Action, -P",
        "The chance of an uncertain Fact, when next_fact/1 holds those decided before it.",
    ),
    "offer_probability": ("+Action, -P", "The chance that Action is on offer."),
    "expected_reward": ("+Action, -Reward", "The reward for reaching the state in next_fact/1."),
    "end_probability": (
        "+Action, -P",
        "The chance that reaching the state in next_fact/1 ends the episode.",
    ),
}


_AFTERWARDS = """\
%!  afterwards(:Goal)
%
%   Goal holds in the next state, whose facts are asserted as next_fact(Fact).

:- dynamic next_fact/1.

afterwards(Goal) :-
    findall(Fact, next_fact(Fact), Facts),
    relrl_in_state(Facts, Goal)."""


def _about(name: str, fact: Signature, action: Signature) -> ClauseHead:
    def clause_head(head: Head, value: Any) -> Term:
        arguments, width = list(map(variable, range(len(head.types)))), len(fact.types)
        return (name, (fact.name, *arguments[:width]), (action.name, *arguments[width:]), value)

    return clause_head


def check_names(bias: Bias) -> None:
    """A program would mix the clauses of a predicate that both the bias and the model define."""
    own = {(name, modes.count(",") + 1) for name, (modes, _) in _SECTIONS.items()}
    own |= {("next_probability", 3), ("afterwards", 1), ("next_fact", 1)}
    for predicate in bias.background:
        if predicate in own:
            raise RelRLError(
                f"{bias.name}: exported models define {indicator(predicate)}: choose another name"
            )


def named_trees(network: Network) -> Iterator[Named]:
    for part in network.parts.values():
        action = part.signature
        for name, learner, predicate in (
            ("precondition", part.precondition, "change_probability"),
            ("offer", part.offer.learner, "offer_probability"),
            ("reward", part.reward, "expected_reward"),
            ("termination", part.end, "end_probability"),
        ):
            yield Named(name, action, learner.tree, predicate, calling(predicate))
        for fact in network.theory.bias.states:
            trees = {"effect_probability": part.effects.tree(fact.predicate)}
            if fact.predicate in part.dependence.trees:
                trees["dependent_probability"] = part.dependence.trees[fact.predicate]
            for predicate, tree in trees.items():
                head = _about(predicate, fact, action)
                yield Named(indicator(fact.predicate), action, tree, predicate, head)


def paths_of(trees: Sequence[Named]) -> list[Path]:
    return [path for named in trees for path in named.tree.paths]


def add_trees(program: ProgramText, trees: Sequence[Named]) -> None:
    for predicate, (modes, summary) in _SECTIONS.items():
        clauses = [
            clause
            for named in trees
            if named.predicate == predicate
            for clause in tree_clauses([named.tree], named.clause_head)
        ]
        if clauses:
            program.add(f"{predicate}({modes})", summary, clauses)


def add_next_probability(program: ProgramText, network: Network) -> None:
    body = "effect_probability(Fact, Action, P)"
    if network.dependencies:
        body = (
            "change_probability(Action, Acts),\n"
            "    effect_probability(Fact, Action, Then),\n"
            "    ( relrl_goal(Fact, Goal), call(Goal) -> Now = 1 ; Now = 0 ),\n"
            "    P is Acts * Then + (1 - Acts) * Now"
        )
    program.add(
        "next_probability(+Fact, +Action, -P)",
        "The chance that Fact holds after Action.",
        [f"next_probability(Fact, Action, P) :-\n    {body}."],
    )


def add_afterwards(program: ProgramText, network: Network) -> None:
    program.add_text(_AFTERWARDS)
