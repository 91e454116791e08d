"""A learned model for people: what each action needs, changes and pays."""

from typing import NamedTuple

from relrl_logic.logic.terms import indicator
from relrl_logic.model.export import Named, named_trees
from relrl_logic.model.world_model import WorldModel
from relrl_logic.trees.drawing import Outline, outline

_QUESTIONS = {
    "change_probability": "Precondition: the chance that {action} changes anything",
    "effect_probability": "Effect: the chance that {fact} holds after {action}",
    "dependent_probability": "Joint effect: the chance of {fact} after {action}, given the others",
    "expected_reward": "Reward for {action}",
    "end_probability": "The chance that {action} ends the episode",
    "offer_probability": "The chance that {action} is on offer",
}


class ActionModel(NamedTuple):
    name: str
    trees: list[tuple[str, Outline]]
    unchanged: list[str]
    """The predicates whose facts it leaves as they are."""


class Model(NamedTuple):
    transitions: int
    actions: list[ActionModel]
    is_conditional: bool


def described_model(model: WorldModel) -> Model:
    actions: dict[str, ActionModel] = {}
    order = list(_QUESTIONS)
    for named in sorted(named_trees(model.network), key=lambda each: order.index(each.predicate)):
        name = indicator(named.action.predicate)
        own = actions.setdefault(name, ActionModel(name, [], []))
        if not any(node.support for node, _ in named.tree.nodes()):
            continue
        drawn = outline(named.tree)
        subjects = _subjects(named, drawn)
        is_copy = drawn.root.text == subjects["fact"]
        if is_copy and [leaf.value for leaf in named.tree.leaves] == [1, 0]:
            own.unchanged.append(named.name)
        else:
            own.trees.append((_QUESTIONS[named.predicate].format(**subjects), drawn))
    return Model(model.transitions, list(actions.values()), model.network.dependencies)


def _subjects(named: Named, drawn: Outline) -> dict[str, str]:
    """The action and the fact, in the variables of the tree."""
    count = len(named.tree.head.types)
    names = drawn.head.removesuffix(")").rpartition("(")[2].split(", ") if count else []
    own = count - len(named.action.types)

    def term(name: str, arguments: list[str]) -> str:
        return f"{name}({', '.join(arguments)})" if arguments else name

    fact = term(named.name.rpartition("/")[0], names[:own])
    return {"fact": fact, "action": term(named.action.name, names[own:])}
