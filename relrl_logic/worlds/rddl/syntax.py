"""Reads a file with pyRDDLGym's grammar, and keeps the place of each part for error messages.

pyRDDLGym's own reader joins the files and drops their blank lines, and its parser writes tables
into site-packages.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from relrl_logic.errors import RelRLError
from relrl_logic.files import read_bytes
from relrl_logic.worlds.rddl.repository import INSTALL

try:
    from ply import yacc
    from pyRDDLGym.core.parser.expr import Expression
    from pyRDDLGym.core.parser.parser import RDDLlex, RDDLParser
except ImportError:
    raise RelRLError(f"RDDLWorld needs pyRDDLGym: {INSTALL}") from None


class Setting(NamedTuple):
    """A line of an init-state or non-fluents section."""

    name: str
    arguments: list[str]
    value: Any
    place: str


@dataclass(frozen=True)
class Block:
    kind: str
    """domain, instance, non-fluents or policy."""
    name: str
    sections: dict[str, Any]
    place: str

    def error(self, message: str) -> RelRLError:
        return RelRLError(f"{self.place}: {message}")


def read_blocks(path: Path) -> list[Block]:
    # Published domains have comments in Latin-1. Outside a comment such a byte is refused.
    text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig", "replace").read()
    rules = RDDLlex()
    rules.build()
    lexer = rules._lexer
    lexer.path, lexer.lexerrorf = path, _stray_character
    try:
        blocks: list[Block] = _parser().parse(text, lexer=lexer, tracking=True)
    except EOFError:
        last = text.rstrip().count("\n") + 1
        raise RelRLError(f"{path}:{last}: the file ends inside a block; is a }} missing?") from None
    return blocks


def parts_of(expression: Any) -> Iterator[Any]:
    """An expression and all those inside it."""
    waiting = [expression]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Expression):
            yield part
            waiting.append(part[1])
        elif isinstance(part, tuple | list):
            waiting.extend(part)


def names_in(expression: Any) -> set[str]:
    return {part.args[0] for part in parts_of(expression) if part.is_pvariable_expression()}


@cache
def _parser() -> Any:
    parser = yacc.yacc(
        module=RDDLParser(), debug=False, write_tables=False, errorlog=yacc.NullLogger()
    )
    parser.errorfunc = _stray_token
    for rule in parser.productions:
        if rule.name in _REPLACED:
            rule.callable = _REPLACED[rule.name]
        elif rule.name in ("expr", "pvar_def", "cpf_def"):
            rule.callable = partial(_placed, rule.callable)
        elif rule.name == "pvar_inst_def":
            rule.callable = partial(_setting, rule.callable)
    return parser


def _place(match: Any) -> str:
    return f"{match.lexer.path}:{match.lineno(1)}"


def _placed(build: Callable[[Any], None], match: Any) -> None:
    build(match)
    match[0].place = _place(match)


def _setting(build: Callable[[Any], None], match: Any) -> None:
    build(match)
    (name, arguments), value = match[0]
    match[0] = Setting(name, arguments or [], value, _place(match))


def _block(match: Any) -> None:
    match[0] = Block(match[1], match[2], match[len(match) - 2], _place(match))


def _blocks(match: Any) -> None:
    match[0] = [*match[1], match[2]] if len(match) == 3 else match[1] or []


_REPLACED = {
    **dict.fromkeys(("rddl", "rddl_block"), _blocks),
    **dict.fromkeys(("domain_block", "instance_block", "nonfluent_block", "policy_block"), _block),
}


def _stray_character(token: Any) -> None:
    character = token.value[0]
    if not character.isspace():
        cause = f"RDDL has no use for the character {character!r}"
        if character in "\ufffd\0":
            cause = "the file is not UTF-8 text; save it as UTF-8"
        raise RelRLError(f"{token.lexer.path}:{token.lineno}: {cause}")
    token.lexer.skip(1)


def _stray_token(token: Any) -> NoReturn:
    if token is None:
        raise EOFError
    raise RelRLError(f"{token.lexer.path}:{token.lineno}: syntax error at {str(token.value)!r}")
