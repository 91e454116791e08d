"""Why an agent chose an action."""

from collections.abc import Sequence
from dataclasses import dataclass

from relrl_logic.arrays import Floats
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.logic.terms import Atom, Term, show
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.logic.writing import Clause

MOST_RUNNERS_UP = 5


@dataclass(frozen=True)
class Explanation:
    action: Atom
    clause: str
    """The clause of the exported program that fired."""
    bindings: dict[str, Term]
    value: float | None
    """The learned Q of the action, or None for a rule that a user wrote."""
    runners_up: list[tuple[Atom, float]]
    """The actions that would come next, each with its Q."""

    def __str__(self) -> str:
        worth = "" if self.value is None else f", with Q = {self.value:.4g}"
        lines = [f"{show(self.action)}{worth}, by the clause", self.clause]
        if self.bindings:
            lines.append("where " + ", ".join(f"{n} = {show(v)}" for n, v in self.bindings.items()))
        if self.runners_up:
            others = ", ".join(f"{show(action)} ({q:.4g})" for action, q in self.runners_up)
            lines.append(f"runners-up: {others}")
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
    others = list(zip(ranked, values.tolist(), strict=True))[1 : MOST_RUNNERS_UP + 1]
    return Explanation(ranked[0], clause.text, bindings, float(values[0]), others)
