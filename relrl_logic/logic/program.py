"""A user's Prolog source with the files that it includes, and the module it is loaded into."""

import itertools
import os
import weakref
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, as_path, read_text
from relrl_logic.logic import engine
from relrl_logic.logic.terms import list_text, quote, string_text

_module_numbers = itertools.count()


@dataclass
class Source:
    name: str
    text: str
    includes: dict[str, str] = field(default_factory=dict)
    """The name of the source behind each path that this one includes."""


@dataclass
class Program:
    """The main source comes first. Once loaded, a program needs no file."""

    sources: list[Source]
    reads_files: bool = False

    @classmethod
    def from_file(cls, path: StrPath) -> "Program":
        return cls([Source(str(as_path(path)), read_text(path))], reads_files=True)

    @classmethod
    def from_json(cls, data: Any) -> "Program":
        return cls([Source(**source) for source in data])

    def to_json(self) -> Any:
        """Names are made relative: a saved file does not tell where its author keeps things."""
        folder = Path(self.sources[0].name).absolute().parent
        short = {s.name: os.path.relpath(Path(s.name).absolute(), folder) for s in self.sources}
        return [
            asdict(Source(short[s.name], s.text, {p: short[n] for p, n in s.includes.items()}))
            for s in self.sources
        ]

    def text_of(self, name: str) -> str:
        return next(source.text for source in self.sources if source.name == name)

    def load(self, kind: str, request: Callable[[str, str], str]) -> tuple["Module", Any]:
        """Loads into a new module. `request(module, sources)` makes the goal that does it."""
        while True:
            module = Module(kind)
            status, *reply = engine.ask(request(module.name, self._text()))
            if status == "loaded":
                self.reads_files = False
                return module, reply[0]
            self._include(*reply)

    def _text(self) -> str:
        try:
            return list_text(
                f"source({quote(source.name)},{string_text(source.text)},"
                f"{list_text(f'{quote(a)} - {quote(b)}' for a, b in source.includes.items())})"
                for source in self.sources
            )
        except ValueError:
            raise RelRLError(f"{self.sources[0].name!r}: not valid Unicode") from None

    def _include(self, written: str, parent: str, line: int) -> None:
        if not self.reads_files:
            raise RelRLError(f"{parent}:{line}: the included file {written} is not at hand")
        path = Path(parent).parent / written
        if not path.is_file() and path.suffix != ".pl":
            path = path.with_name(f"{path.name}.pl")
        known = [s for s in self.sources if Path(s.name).resolve() == path.resolve()]
        if not known:
            try:
                known = [Source(str(path), read_text(path))]
            except RelRLError as error:
                raise RelRLError(f"{parent}:{line}: {error}") from None
            self.sources += known
        next(s for s in self.sources if s.name == parent).includes[written] = known[0].name


class Module:
    """A Prolog module, wiped when this object is collected."""

    def __init__(self, kind: str) -> None:
        self.name = f"relrl_{kind}_{next(_module_numbers)}"
        weakref.finalize(self, engine.postpone, f"relrl_notes:discard_module({self.name})")
