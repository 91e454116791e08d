"""Tests and clauses as Prolog text for people."""

from collections.abc import Sequence
from typing import NamedTuple

from relrl_logic.logic import engine
from relrl_logic.logic.query import Path, Test, listed
from relrl_logic.logic.terms import Term, list_text, quote, string_text, to_text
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


def library_of(theory: Theory, name: str, arity: int) -> str:
    """The module to name when calling a predicate of Prolog's, or "" unless the bias hides it."""
    return str(theory.ask("relrl_export:qualifier", quote(name), arity))


def library_goal(theory: Theory, name: str, *arguments: Term) -> Term:
    module = library_of(theory, name, len(arguments))
    return (":", module, (name, *arguments)) if module else (name, *arguments)


class Background(NamedTuple):
    """What a standalone program needs of its bias."""

    declarations: str
    rules: str
    tabled: bool
    """Whether these rules, or those that need them, have tables."""


def background_of(
    theory: Theory, bodies: Sequence[Sequence[Test]], sections: Sequence[str] = ()
) -> Background:
    """For clauses with these bodies, and for `sections` of Prolog text."""
    declarations, rules, tabled = theory.ask(
        "relrl_export:background_text",
        list_text(map(listed, bodies)),
        list_text(map(string_text, sections)),
    )
    return Background(declarations, rules, bool(tabled))
