"""Why `plan` chose an action."""

from dataclasses import dataclass, field, replace

import numpy as np

from relrl_logic.agents.lookahead.planning import Plan
from relrl_logic.agents.lookahead.search import Imagined
from relrl_logic.logic.terms import Atom, predicate_of, show
from relrl_logic.logic.theory import Example
from relrl_logic.policy.explanation import (
    MOST_RUNNERS_UP,
    Explanation,
    Offer,
    explanation,
    rule_name,
)
from relrl_logic.trees.clauses import calling, leaf_clause
from relrl_logic.trees.tree import Tree

_MOST_SHOWN = 12


@dataclass(frozen=True)
class PlanExplanation(Explanation):
    """Values are the search's. The clause is the policy's, or what values the line's last step."""

    line: list[Atom] = field(default_factory=list)
    """The choice, and the actions that are likeliest to follow it."""
    ends: bool = False
    """Whether the episode is expected to end with the line."""
    reason: str = ""
    """How the search came to it."""

    def __str__(self) -> str:
        steps = [show(action) for action in self.line[:_MOST_SHOWN]]
        if len(self.line) > _MOST_SHOWN:
            steps.append(f"{len(self.line) - _MOST_SHOWN:,} more")
        lines = [f"{show(self.action)}, {self.reason}"]
        if self.line:
            lines.append(f"expecting {', '.join(steps)}{', and the end' if self.ends else ''}")
        if self.by_rules:
            lines.append(f"the policy chooses it by {rule_name(self.rule)}")
        return "\n".join([*lines, *super().__str__().splitlines()[1:]])


def explained(plan: Plan) -> PlanExplanation:
    unpruned = plan.choices.unpruned
    if plan.leaves_it_to_the_policy:
        cause = "it could not be followed to an end" if plan.depth else "the depth is 0 here"
        return PlanExplanation(
            **vars(_by_policy(plan)), reason=f"left to the policy, since {cause}"
        )
    values, line = plan.values, plan.line()
    ranked = sorted(values, key=lambda action: (action != plan.action, -values[action]))
    scored = [(action, values[action]) for action in ranked]
    is_kept = plan.rollouts is not None and unpruned[plan.rollouts.favourite] == plan.action
    found = replace(
        _by_policy(plan) if is_kept else _last_leaf(plan, line),
        action=plan.action,
        value=values[plan.action],
        runners_up=scored[1 : MOST_RUNNERS_UP + 1],
        offers=[Offer(action, f"value {value:.4g}") for action, value in scored],
    )
    return PlanExplanation(
        **vars(found),
        line=[step.action for step in line],
        ends=bool(line) and line[-1].ends,
        reason=f"worth {found.value:.4g} {_grounds(plan, line)}",
    )


def _by_policy(plan: Plan) -> Explanation:
    state, _, unpruned = plan.choices
    return plan.policy.explain(state, unpruned, plan.planner.values.distilled().q)


def _grounds(plan: Plan, line: list[Imagined]) -> str:
    if not line and plan.rollouts is None:
        return "by Q(s, a), since no next state was imagined"
    if plan.rollouts is None:
        return f"by a search of depth {plan.depth}"
    own = plan.choices.unpruned[plan.rollouts.favourite]
    if own == plan.action:
        return "by rollouts, which find nothing clearly better than the policy's choice"
    return f"by rollouts, where the policy's {show(own)} is worth {plan.values[own]:.4g}"


def _last_leaf(plan: Plan, line: list[Imagined]) -> Explanation:
    direct, triple = plan.planner.values.latest
    if not line:
        example = Example.of((plan.choices.state,), plan.action)
        return _leaf(direct.trees[predicate_of(plan.action)], "q_value", example, plan.action)
    state, action, outcome = line[-1]
    example = Example.of((state, outcome.state), action)
    if line[-1].ends or plan.rollouts is not None:
        tree = plan.planner.network.parts[predicate_of(action)].reward.tree
        return _leaf(tree, "expected_reward", example, action)
    return _leaf(triple.trees[predicate_of(action)], "step_value", example, action, is_drawn=True)


def _leaf(
    tree: Tree, name: str, example: Example, action: Atom, *, is_drawn: bool = False
) -> Explanation:
    (number,) = tree.route([example]).tolist()
    leaf, path = tree.leaves[number], tree.paths[number]
    clause = leaf_clause(tree, leaf, calling(name))
    found = explanation(tree.theory, [action], np.array([leaf.value]), clause, path, example)
    return found if is_drawn else replace(found, path=None)
