"""Why an agent chose an action."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from relrl_logic.arrays import Floats
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.logic.terms import Atom, Term, show
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.logic.writing import Clause

MOST_RUNNERS_UP = 5


class Offer(NamedTuple):
    action: Atom
    standing: str
    """What counted for it, such as "rule 5" or "Q = 0.81". Empty where that is not known."""


def rule_name(rule: int | None) -> str:
    return "the last resort" if rule is None else f"rule {rule + 1}"


@dataclass(frozen=True)
class Explanation:
    """Why an agent chose an action. Printing it says so in words."""

    action: Atom
    """The choice."""
    clause: str
    """The clause of the exported program that fired."""
    bindings: dict[str, Term]
    """The value of each of the clause's variables."""
    value: float | None
    """The learned Q of the action, or None for a rule that a user wrote."""
    runners_up: list[tuple[Atom, float]]
    """The actions that would come next, each with its Q. Where rules choose, Q plays no part."""
    by_rules: bool = False
    """Whether a list of rules chose, and not the highest score."""
    rule: int | None = None
    """The position of the rule that chose, from 0, or None for the last resort."""
    offers: list[Offer] = field(default_factory=list, repr=False)
    """The actions that were weighed, the chosen one first, each with what counted for it."""
    path: Path | None = field(default=None, repr=False)
    """The tests that held on the way to a tree's leaf."""

    def __str__(self) -> str:
        if self.by_rules:
            reason = f"by {rule_name(self.rule)}"
        else:
            score = self.offers[0].standing if self.offers else f"Q = {self.value:.4g}"
            reason = f"with {score}, by the clause"
        lines = [f"{show(self.action)}, {reason}", self.clause]
        if self.bindings:
            lines.append("where " + ", ".join(f"{n} = {show(v)}" for n, v in self.bindings.items()))
        others = [
            f"{show(action)} ({standing})" if standing else show(action)
            for action, standing in self.offers[1 : MOST_RUNNERS_UP + 1]
        ]
        if (more := len(self.offers) - len(others) - 1) > 0:
            others.append(f"and {more:,} more")
        if others:
            lines.append(f"also on offer: {', '.join(others)}")
        return "\n".join(lines)


def explanation(
    theory: Theory,
    ranked: Sequence[Atom],
    values: Floats,
    clause: Clause,
    path: Path,
    example: Example,
) -> Explanation:
    """`ranked` has the chosen action first, and `values` the Q of each."""
    shown = [index for index, name in enumerate(clause.names) if name]
    wanted = [variable(index) for index in shown]
    found = solutions(theory, path.head, [*path.tests, Test(())], wanted, [example], 1)[0]
    bindings = (
        {clause.names[i]: value for i, value in zip(shown, found[0], strict=True)} if found else {}
    )
    scored = list(zip(ranked, values.tolist(), strict=True))
    return Explanation(
        *(ranked[0], clause.text, bindings, float(values[0]), scored[1 : MOST_RUNNERS_UP + 1]),
        offers=[Offer(action, f"Q = {q:.4g}") for action, q in scored],
        path=path,
    )
