"""Trees as ordered Prolog clauses, and standalone programs made of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from relrl_logic.logic.interface import state_interface
from relrl_logic.logic.query import Head, Path, Test, listed
from relrl_logic.logic.terms import Term, list_text, quote, to_text
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import CUT, Clause, background_of, library_of
from relrl_logic.trees.tree import Node, Tree

_RULE_NUMBER = re.compile(r"\A% Rule \d+\n")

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
    return path_clause(tree.theory, path, clause_head(tree.head, leaf.value), body)


def path_clause(theory: Theory, path: Path, head: Term, body: Sequence[Test]) -> Clause:
    """A leaf's clause. Its variables are called as `node_text` calls them on the way there."""
    arity, types = len(path.head.types), list_text(map(quote, path.types))
    return Clause(*theory.ask("relrl_clauses:leaf_text", arity, to_text(head), listed(body), types))


def node_text(theory: Theory, path: Path, test: Test) -> str:
    """A node's test, below the yes-tests of `path`."""
    whole = path.then(test)
    arity, types = len(path.head.types), list_text(map(quote, whole.types))
    return str(theory.ask("relrl_clauses:node_text", arity, listed(whole.tests), types))


def tree_clauses(trees: Iterable[Tree], clause_head: ClauseHead) -> list[str]:
    return [
        f"% {counted(leaf.support, 'example')}\n{leaf_clause(tree, leaf, clause_head).text}"
        for tree in trees
        for leaf in tree.leaves
    ]


def comment(text: str) -> str:
    return "\n".join(f"% {line}".rstrip() for line in text.splitlines())


def find_clauses(program: str, clauses: Iterable[str]) -> list[tuple[int, int] | None]:
    """Where each stands in the program, with the comment above it. Twins are found in turn."""
    spans: list[tuple[int, int] | None] = []
    text, starts = f"\n{program}", dict[str, int]()
    for clause in clauses:
        start = text.find(f"\n{clause}", starts.get(clause, 0))
        if start < 0:
            spans.append(None)
            continue
        end = starts[clause] = start + len(clause)
        while start and program.startswith("%", above := text.rfind("\n", 0, start)):
            start = above
        spans.append((start, end))
    return spans


def _numbered(program: str, rules: Sequence[str]) -> str:
    found = [(span, n) for n, span in enumerate(find_clauses(program, rules), 1) if span]
    for (start, _), number in sorted(found, reverse=True):
        # A rule that was kept from an exported program comes with its old number.
        rest = _RULE_NUMBER.sub("", program[start:])
        program = f"{program[:start]}% Rule {number}\n{rest}"
    return program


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
        self._rules: list[str] = []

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

    def number(self, rules: Sequence[str]) -> None:
        """Heads each of these clauses with its place in the list, as drawings and reports do."""
        self._rules = list(rules)

    @property
    def sections(self) -> list[str]:
        return [section.text(tabled=False) for section in self._sections]

    def __str__(self) -> str:
        interface = state_interface(self.theory.bias, "\n".join(self.sections))
        background = background_of(self.theory, self._bodies, [*self.sections, interface])
        sections = [section.text(tabled=background.tabled) for section in self._sections]
        own = _numbered("\n\n".join(sections), self._rules)
        parts = [comment(self._header), background.declarations.strip(), own]
        if background.rules.strip():
            parts += [
                "% Background knowledge, from the bias.\n\n"
                ":- style_check(-singleton), style_check(-no_effect).",
                background.rules.strip(),
            ]
        text = "\n\n".join(part for part in [*parts, interface] if part) + "\n"
        return text if text.isascii() else f":- encoding(utf8).\n\n{text}"
