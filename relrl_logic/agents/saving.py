"""The file format of a saved agent: JSON with a version and a checksum."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, read_bytes, write_atomically
from relrl_logic.logic.terms import Atom, State, atom_text, from_json, plain

FORMAT = "relrl-logic agent"
VERSION = 1


def _checksum(content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def write_agent(path: StrPath, content: Any) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "sha256": _checksum(content),
        "agent": content,
    }
    write_atomically(path, json.dumps(document, separators=(",", ":")) + "\n")


def is_saved_agent(path: StrPath) -> bool:
    return FORMAT.encode() in read_bytes(path)[:100]


def read_agent(path: StrPath) -> Any:
    try:
        document = json.loads(read_bytes(path))
    except (ValueError, RecursionError):
        raise RelRLError(f"{path} is damaged, or is not a saved agent: it is not JSON") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise RelRLError(f"{path} is damaged, or is not a saved agent")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise RelRLError(
            f"{path} has format version {version}, which is newer than this release's {VERSION}: "
            "upgrade relrl-logic"
        )
    if version != VERSION or document.get("sha256") != _checksum(document.get("agent")):
        raise RelRLError(f"{path} is damaged: its content does not match its checksum")
    return document["agent"]


class AtomIndex:
    """Writes each atom once, however many states hold it."""

    def __init__(self, saved: Iterable[Any] = ()) -> None:
        self.atoms: list[Atom] = [from_json(atom) for atom in saved]
        self._numbers: dict[str, int] = {}

    def number(self, atom: Atom) -> int:
        number = self._numbers.setdefault(atom_text(atom), len(self.atoms))
        if number == len(self.atoms):
            self.atoms.append(plain(atom))
        return number

    def numbers(self, atoms: Iterable[Atom]) -> list[int]:
        return [self.number(atom) for atom in atoms]

    def of_state(self, state: State) -> list[int]:
        return self.numbers(sorted(state, key=atom_text))

    def listed(self, numbers: Iterable[int]) -> list[Atom]:
        return [self.atoms[number] for number in numbers]

    def state(self, numbers: Iterable[int]) -> State:
        return frozenset(self.listed(numbers))
