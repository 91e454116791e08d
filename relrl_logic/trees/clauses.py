"""Trees as ordered Prolog clauses, and standalone programs made of them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.terms import Term
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import CUT, Background, Clause, background_of, write_clause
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


class ProgramText:
    """Collects the predicates of an exported program, and adds the background they need."""

    def __init__(self, theory: Theory, header: str, paths: Iterable[Path]) -> None:
        self.background: Background = background_of(theory, [path.tests for path in paths])
        self._header = header
        self._sections: list[str] = []

    def add(self, modes: str, summary: str, clauses: Sequence[str]) -> None:
        """`modes` is the predicate's mode line, such as `q_value(+Action, -Q)`."""
        if self.background.tabled:
            name, arguments = modes.removesuffix(")").split("(")
            blanks = ", ".join("_" for _ in arguments.split(","))
            clauses = [
                f"% Tables made in another state would be stale.\n"
                f"{name}({blanks}) :-\n    abolish_all_tables,\n    fail.",
                *clauses,
            ]
        self._sections.append("\n".join([f"%!  {modes}\n%\n%   {summary}\n", *clauses]))

    def add_text(self, text: str) -> None:
        self._sections.append(text)

    def __str__(self) -> str:
        parts = [comment(self._header), self.background.declarations.strip(), *self._sections]
        if self.background.rules.strip():
            parts += [
                "% Background knowledge, from the bias.\n\n"
                ":- style_check(-singleton), style_check(-no_effect).",
                self.background.rules.strip(),
            ]
        text = "\n\n".join(part for part in parts if part) + "\n"
        return text if text.isascii() else f":- encoding(utf8).\n\n{text}"
