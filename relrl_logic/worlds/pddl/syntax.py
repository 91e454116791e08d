"""From a file to nested lists of words, with errors that name the file and line."""

import io
import itertools
import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, read_bytes
from relrl_logic.worlds.pddl.model import ROOT_TYPE, Number

MAX_NESTING = 100

_TOKEN = re.compile(r"[()]|[^\s()]+")
# Most of a large file is lists without lists inside, which are split in one go.
_FLAT_LIST_OR_TOKEN = re.compile(r"\(([^()]*)\)|[()]|[^\s()]+")
_NOT_IN_A_NAME = re.compile(r"^[-=]|[,:?\"`#$\\|{}\[\]\x00-\x1f\x7f\u200b\ufeff]")
_NUMBER = re.compile(
    r"[-+]?(\d{1,50}/0*[1-9]\d{0,50}|(\d{1,50}\.?\d{0,99}|\.\d{1,99})(e[-+]?\d\d?)?)"
)


class Source(NamedTuple):
    path: str
    text: str

    def place(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.path}:{line}"

    def error(self, offset: int, message: str) -> RelRLError:
        return RelRLError(f"{self.place(offset)}: {message}")


class Form(list[Any]):
    """Words and forms in brackets. Lines are counted only when something is wrong."""

    __slots__ = ("source", "start")
    source: Source
    start: int

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def place(self, index: int | None = None) -> str:
        """The file and line of the form, or of one of its items."""
        offsets = () if index is None else itertools.islice(self._offsets(), index, None)
        return self.source.place(next(iter(offsets), self.start))

    def error(self, message: str, index: int | None = None) -> RelRLError:
        return RelRLError(f"{self.place(index)}: {message}")

    def unsupported(self, feature: str) -> RelRLError:
        return self.error(f"{feature} ({self.head}) are not supported")

    def unexpected(self, index: int, wanted: str) -> RelRLError:
        if index >= len(self):
            return self.error(f"{wanted} is missing in ({self.head} ...)")
        item = self[index]
        found = repr(item[:40]) if isinstance(item, str) else f"({item.head[:40]} ...)"
        return self.error(f"unexpected {found}: expected {wanted}", index)

    def expect(self, count: int) -> None:
        """That the head has so many items after it."""
        if len(self) != count + 1:
            things = "1 argument" if count == 1 else f"{count} arguments"
            raise self.error(f"{self.head} takes {things}, not {len(self) - 1}")

    def form(self, index: int, wanted: str) -> "Form":
        item = self[index] if index < len(self) else None
        if not isinstance(item, Form):
            raise self.unexpected(index, wanted)
        return item

    def call(self, index: int, wanted: str) -> "Form":
        """Like `form`, but PPDDL lets `done` stand for `(done)`."""
        if index < len(self) and isinstance(self[index], str):
            start = next(itertools.islice(self._offsets(), index, None))
            return _form([self[index]], self.source, start)
        return self.form(index, wanted)

    def name(self, index: int, wanted: str = "a name") -> str:
        item = self[index] if index < len(self) else None
        if not isinstance(item, str) or _NOT_IN_A_NAME.search(item):
            raise self.unexpected(index, wanted)
        return item

    def _offsets(self) -> Iterator[int]:
        depth = 0
        for token in _TOKEN.finditer(self.source.text, self.start):
            if depth == 1 and token[0] != ")":
                yield token.start()
            depth += (token[0] == "(") - (token[0] == ")")
            if not depth:
                return


def _form(items: list[Any], source: Source, start: int) -> Form:
    form = Form(items)
    form.source, form.start = source, start
    return form


def number(word: object) -> Number | None:
    if not isinstance(word, str) or not _NUMBER.fullmatch(word):
        return None
    value = int(word) if word.isdigit() else Fraction(word)
    return int(value) if value.denominator == 1 else value


class Typed(NamedTuple):
    name: str
    types: tuple[str, ...]
    name_at: int
    types_at: int


def typed_list(
    form: Form, start: int, known: Collection[str] = (), variables: bool = False
) -> list[Typed]:
    """The items of `a b - t c - (either t u) d`.

    The hyphen may touch a neighbour. But names may end in one, so `a- t` needs `t` to be `known`.
    """
    typed: list[Typed] = []
    waiting: list[tuple[str, int]] = []
    index = start
    while index < len(form):
        word = form[index]
        if not isinstance(word, str):
            raise form.unexpected(index, "a variable" if variables else "a name")
        glued = word[1:] if word[0] == "-" else ""
        if word[0] != "-":
            ends_names = word[-1] == "-" and any(
                form[index + 1 : index + 2] == [kind] and form[index + 2 : index + 3] != ["-"]
                for kind in known
            )
            name = word[:-1] if ends_names else word
            bare = name[1:] if variables else name
            if (name[0] == "?") != variables or not bare or _NOT_IN_A_NAME.search(bare):
                raise form.unexpected(index, "a variable" if variables else "a name")
            waiting.append((name, index))
            if not ends_names:
                index += 1
                continue
        index += not glued
        types = (glued,) if glued else _types(form, index)
        typed += [Typed(name, types, position, index) for name, position in waiting]
        waiting = []
        index += 1
    return typed + [Typed(name, (ROOT_TYPE,), position, position) for name, position in waiting]


def _types(form: Form, index: int) -> tuple[str, ...]:
    item = form[index] if index < len(form) else None
    if isinstance(item, Form) and item.head == "either" and len(item) > 1:
        return tuple(item.name(position, "a type") for position in range(1, len(item)))
    return (form.name(index, "a type"),)


class Definitions(NamedTuple):
    """PPDDL files often hold a domain and its problems."""

    domains: list[Form]
    problems: list[Form]


def read_definitions(path: StrPath) -> Definitions:
    definitions = Definitions([], [])
    for form in _forms(_source(path)):
        if form.head == "in-package":
            continue
        if form.head != "define":
            raise form.error(f"unexpected ({form.head[:40]} outside (define ...)")
        title = form.form(1, "(domain NAME) or (problem NAME)")
        if title.head not in ("domain", "problem") or len(title) != 2:
            raise title.error("expected (domain NAME) or (problem NAME)")
        if not isinstance(title[1], str):
            raise title.unexpected(1, "a name")
        (definitions.domains if title.head == "domain" else definitions.problems).append(form)
    return definitions


def _source(path: StrPath) -> Source:
    # Comments may be in any encoding, so bad bytes are judged once the comments are gone.
    file = io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig", "surrogateescape")
    source = Source(str(path), re.sub(r";.*", "", file.read()).lower().replace("?", " ?"))
    if bad := re.search("[\0\udc80-\udcff]", source.text):
        raise source.error(bad.start(), "the file is not UTF-8 text; save it as UTF-8")
    return source


def _forms(source: Source) -> list[Form]:
    unclosed = [_form([], source, 0)]
    for token in _FLAT_LIST_OR_TOKEN.finditer(source.text):
        if token[1] is not None:
            unclosed[-1].append(_form(token[1].split(), source, token.start()))
        elif token[0] == "(":
            if len(unclosed) >= MAX_NESTING:
                raise source.error(token.start(), f"brackets nest {MAX_NESTING} deep at most")
            unclosed.append(_form([], source, token.start()))
            unclosed[-2].append(unclosed[-1])
        elif len(unclosed) == 1:
            raise source.error(token.start(), f"unexpected {token[0][:40]!r} outside (define ...)")
        elif token[0] == ")":
            unclosed.pop()
        else:
            unclosed[-1].append(token[0])
    if len(unclosed) > 1:
        raise unclosed[-1].error("this '(' is never closed")
    return unclosed[0]


_UNSUPPORTED_SECTIONS = {
    ":axiom": "axioms in the style of PDDL 1.2",
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
}


def sections(definition: Form, known: tuple[str, ...]) -> dict[str, list[Form]]:
    """The parts of a definition by their keywords, in whatever order they were written."""
    found: dict[str, list[Form]] = {keyword: [] for keyword in known}
    for index in range(2, len(definition)):
        section = definition.form(index, f"a section, such as ({known[0]} ...)")
        if section.head in _UNSUPPORTED_SECTIONS:
            raise section.unsupported(_UNSUPPORTED_SECTIONS[section.head])
        if section.head in known:
            found[section.head].append(section)
        # What a file uses is judged, not what it announces. `:length` is a hint for planners.
        elif section.head not in (":requirements", ":length"):
            raise definition.unexpected(index, f"one of {', '.join(known)}")
    return found
