"""Tests and clauses as Prolog text for people."""

from collections.abc import Sequence
from typing import NamedTuple

from relrl_logic.logic import engine
from relrl_logic.logic.query import Path, Test, listed
from relrl_logic.logic.terms import Term, list_text, quote, to_text
from relrl_logic.logic.theory import Theory

CUT = Test(("!",))


def named(name: str) -> Term:
    """A variable with a fixed name in a written clause."""
    return ("$name", name)


class Clause(NamedTuple):
    text: str
    names: list[str]
    """What each variable in scope is called, or "" if it is not shown."""


def write_clause(theory: Theory, head: Term, body: Sequence[Test], types: Sequence[str]) -> Clause:
    types_text = list_text(map(quote, types))
    return Clause(*theory.ask("relrl_clauses:clause_text", to_text(head), listed(body), types_text))


def write_tests(theory: Theory, path: Path, tests: Sequence[Test]) -> list[str]:
    """Variables in scope have the same names here at every node of a tree."""
    pairs = list_text(f"{test.text}-{list_text(map(quote, test.binds))}" for test in tests)
    return list(theory.ask("relrl_clauses:test_texts", list_text(map(quote, path.types)), pairs))


def write_head(path: Path) -> str:
    names = engine.ask(f"relrl_clauses:variable_names({list_text(map(quote, path.head.types))})")
    return f"{quote(path.head.name)}({', '.join(names)})" if names else quote(path.head.name)


class Background(NamedTuple):
    """What a standalone program needs of its bias."""

    declarations: str
    rules: str
    tabled: bool
    member: str
    """How to call the library's member/2, which the bias may have redefined."""

    def call_member(self, item: Term, items: Term) -> Term:
        goal = ("member", item, items)
        return goal if self.member == "member" else (":", "lists", goal)


def background_of(theory: Theory, bodies: Sequence[Sequence[Test]]) -> Background:
    declarations, rules, tabled, overridden = theory.ask(
        "relrl_export:background_text", list_text(map(listed, bodies))
    )
    return Background(declarations, rules, bool(tabled), "lists:member" if overridden else "member")
