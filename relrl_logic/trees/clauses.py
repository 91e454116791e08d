"""Trees as ordered Prolog clauses, and standalone programs made of them."""

from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from relrl_logic.logic.interface import state_interface
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.terms import Term
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import CUT, Clause, background_of, library_of, write_clause
from relrl_logic.trees.tree import Node, Tree

ClauseHead = Callable[[Head, Any], Term]
"""Makes a clause's head from a tree's head and a leaf's value."""


def calling(name: str) -> ClauseHead:
    return lambda head, value: (name, head.term, value)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def leaf_clause(tree: Tree, leaf: Node, clause_head: ClauseHead) -> Clause:
    """The cut stands for the no-tests of the clauses that follow."""
    path = tree.paths[tree.leaves.index(leaf)]
    body = path.tests if leaf is tree.leaves[-1] else (*path.tests, CUT)
    return write_clause(tree.theory, clause_head(tree.head, leaf.value), body, path.types)


def tree_clauses(trees: Iterable[Tree], clause_head: ClauseHead) -> list[str]:
    return [
        f"% {counted(leaf.support, 'example')}\n{leaf_clause(tree, leaf, clause_head).text}"
        for tree in trees
        for leaf in tree.leaves
    ]


def comment(text: str) -> str:
    return "\n".join(f"% {line}".rstrip() for line in text.splitlines())


class _Section(NamedTuple):
    text: str
    with_tables: str
    """The text for a program that has tables."""


class ProgramText:
    """Collects the predicates of an exported program, and adds the background they need."""

    def __init__(self, theory: Theory, header: str, paths: Iterable[Path] = ()) -> None:
        self.theory = theory
        self._bodies = [path.tests for path in paths]
        self._header = header
        self._sections: list[_Section] = []

    def library(self, name: str, arity: int) -> str:
        """How to call a predicate of Prolog's, such as member/2, even if the bias has its own."""
        module = library_of(self.theory, name, arity)
        return f"{module}:{name}" if module else name

    @property
    def background(self) -> Any:
        return SimpleNamespace(member=self.library("member", 2))

    def add(self, modes: str, summary: str, clauses: Sequence[str]) -> None:
        """A predicate that users ask, so it clears the tables of earlier states first.

        `modes` is its mode line, such as `q_value(+Action, -Q)`.
        """
        name, arguments = modes.removesuffix(")").split("(")
        blanks = ", ".join("_" for _ in arguments.split(","))
        heading = f"%!  {modes}\n%\n%   {summary}\n"
        clearing = (
            "% Tables made in another state would be stale.\n"
            f"{name}({blanks}) :-\n    abolish_all_tables,\n    fail."
        )
        self._sections.append(
            _Section("\n".join([heading, *clauses]), "\n".join([heading, clearing, *clauses]))
        )

    def add_text(self, text: str) -> None:
        """Any clauses and directives. The background that they call is exported with them."""
        self._sections.append(_Section(text, text))

    def __str__(self) -> str:
        plain = [section.text for section in self._sections]
        interface = state_interface(self.theory.bias, "\n".join(plain))
        background = background_of(self.theory, self._bodies, [*plain, interface])
        sections = [s.with_tables for s in self._sections] if background.tabled else plain
        parts = [comment(self._header), background.declarations.strip(), *sections]
        if background.rules.strip():
            parts += [
                "% Background knowledge, from the bias.\n\n"
                ":- style_check(-singleton), style_check(-no_effect).",
                background.rules.strip(),
            ]
        text = "\n\n".join(part for part in [*parts, interface] if part) + "\n"
        return text if text.isascii() else f":- encoding(utf8).\n\n{text}"
