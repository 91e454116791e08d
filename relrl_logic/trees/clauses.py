"""Trees as ordered Prolog clauses, and standalone programs made of them."""

from collections.abc import Callable, Iterable, Sequence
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
    clauses: list[str]
    modes: str = ""
    summary: str = ""

    def text(self, *, tabled: bool) -> str:
        if not self.modes:
            return "\n".join(self.clauses)
        name, arguments = self.modes.removesuffix(")").split("(")
        blanks = ", ".join("_" for _ in arguments.split(","))
        clearing = (
            "% Tables made in another state would be stale.\n"
            f"{name}({blanks}) :-\n    abolish_all_tables,\n    fail."
        )
        heading = f"%!  {self.modes}\n%\n%   {self.summary}\n"
        return "\n".join([heading, *[clearing] * tabled, *self.clauses])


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

    def add(self, modes: str, summary: str, clauses: Sequence[str]) -> None:
        """A predicate that users ask, so it clears the tables of earlier states first.

        `modes` is its mode line, such as `q_value(+Action, -Q)`.
        """
        self._sections.append(_Section(list(clauses), modes, summary))

    def add_text(self, text: str) -> None:
        """Any clauses and directives. The background that they call is exported with them."""
        self._sections.append(_Section([text]))

    def put_first(self, name: str, clauses: Sequence[str]) -> None:
        """More clauses for a predicate that has been added, in front of those that it has."""
        section = next(each for each in self._sections if each.modes.startswith(f"{name}("))
        section.clauses[:0] = clauses

    @property
    def sections(self) -> list[str]:
        return [section.text(tabled=False) for section in self._sections]

    def __str__(self) -> str:
        interface = state_interface(self.theory.bias, "\n".join(self.sections))
        background = background_of(self.theory, self._bodies, [*self.sections, interface])
        sections = [section.text(tabled=background.tabled) for section in self._sections]
        parts = [comment(self._header), background.declarations.strip(), *sections]
        if background.rules.strip():
            parts += [
                "% Background knowledge, from the bias.\n\n"
                ":- style_check(-singleton), style_check(-no_effect).",
                background.rules.strip(),
            ]
        text = "\n\n".join(part for part in [*parts, interface] if part) + "\n"
        return text if text.isascii() else f":- encoding(utf8).\n\n{text}"
