"""Running and writing the rules that end in preferences; see `logic/quantities.py`."""

from collections.abc import Sequence

from relrl_logic.logic.packs import solutions
from relrl_logic.logic.quantities import GREATEST, split
from relrl_logic.logic.query import Path, Test, variable
from relrl_logic.logic.terms import Atom, Term
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.logic.writing import CUT, Clause, write_clause

_ALL = 10**9


def _orders(rule: Path) -> list[tuple[Term, bool]]:
    """The variable of each preference, and whether the greatest is preferred."""
    first = len(split(rule)[0].types)
    return [(variable(n), kind == GREATEST) for n, kind in enumerate(rule.types) if n >= first]


def in_order(theory: Theory, rule: Path, state: StoredState, actions: Sequence[Atom]) -> list[Atom]:
    """Those of the actions that satisfy the rule, the preferred first."""
    numbers, greatest = zip(*_orders(rule), strict=True)
    examples = [Example.of((state,), action) for action in actions]
    found = solutions(theory, rule.head, [*rule.tests, Test(())], numbers, examples, _ALL)
    keys = [
        (
            min([-n if down else n for n, down in zip(row, greatest, strict=True)] for row in rows),
            at,
        )
        for at, rows in enumerate(found)
        if rows
    ]
    return [actions[at] for _, at in sorted(keys)]


def write_rule(theory: Theory, head: Term, offered: Test, rule: Path) -> Clause:
    """`offered` binds the action. With preferences, order_by/2 is put round the whole body."""
    orders = _orders(rule)
    if not orders:
        return write_clause(theory, head, [offered, *rule.tests, CUT], rule.types)
    keys = ("[]", *(("desc" if greatest else "asc", number) for number, greatest in orders))
    body = [offered, *rule.tests, Test((("order_by", keys, "true"),))]
    clause = write_clause(theory, head, body, [*rule.types[: -len(orders)], *["any"] * len(orders)])
    neck, *goals, ordering = (line.strip() for line in clause.text.split("\n"))
    inner = "\n          ".join(goals).removesuffix(",")
    opening = ordering.removesuffix(" true).")
    return clause._replace(text=f"{neck}\n    {opening}\n        ( {inner}\n        )),\n    !.")
