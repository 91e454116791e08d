"""Logs and demonstrations in JSON Lines: one object a line, and an atom a list.

    {"state": [["on", "a", "b"], ...], "actions": [...], "action": ["move", "a", "floor"],
     "reward": 0, "next_state": [...], "terminated": false, "next_actions": [...]}

A demonstration needs only the first three keys, and a transition all but the last.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from relrl_logic.data.records import Choice, Record, checked_choice, checked_record
from relrl_logic.errors import RelRLError, located
from relrl_logic.files import StrPath, read_text, write_atomically
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import atom_from_json, atom_text, plain

_Item = TypeVar("_Item")

_LISTS_OF_ATOMS = ("state", "actions", "next_state", "next_actions")


def read_log(path: StrPath, bias: Bias | None = None) -> list[Record]:
    """The transitions in a file. With a `bias`, an action that it does not declare is an error."""
    return _read(path, Record._fields, lambda fields: checked_record(fields, bias))


def read_choices(path: StrPath, bias: Bias | None = None) -> list[Choice]:
    """The demonstrations in a file, which may be a log."""
    return _read(path, Choice._fields, lambda fields: checked_choice(fields, bias))


def write_log(path: StrPath, transitions: Iterable[Any]) -> None:
    """Writes, atomically, any transitions that `FittedAgent.fit` takes."""
    lines = []
    for number, given in enumerate(transitions):
        with located(f"transition {number}"):
            record = checked_record(given, None)
        line = {
            "state": sorted(map(plain, record.state), key=atom_text),
            "actions": list(map(plain, record.actions)),
            "action": plain(record.action),
            "reward": record.reward,
            "next_state": sorted(map(plain, record.next_state), key=atom_text),
            "terminated": record.terminated,
        }
        if record.next_actions:
            line["next_actions"] = list(map(plain, record.next_actions))
        lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    write_atomically(path, "".join(lines))


def _read(path: StrPath, keys: Sequence[str], check: Callable[[Any], _Item]) -> list[_Item]:
    items = []
    # Not `splitlines`, which also splits at characters that JSON allows inside a string.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            with located(f"{path}:{number}"):
                items.append(check(_fields(line, keys)))
    if not items:
        raise RelRLError(f"{path} is empty")
    return items


def _fields(line: str, keys: Sequence[str]) -> list[Any]:
    try:
        given = json.loads(line)
        if not isinstance(given, dict):
            raise RelRLError("each line must be one JSON object")
        return [_field(given, key) for key in keys]
    except json.JSONDecodeError as error:
        raise RelRLError(f"not JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise RelRLError("a number is too long, or lists nest too deep") from None


def _field(given: dict[str, Any], key: str) -> Any:
    value = given.get(key)
    if value is None:
        if key == "next_actions":
            return None
        raise RelRLError(f'"{key}" is missing')
    if key in _LISTS_OF_ATOMS:
        if not isinstance(value, list) or not all(isinstance(atom, list) for atom in value):
            raise RelRLError(f'"{key}" must be a list of atoms, as in [["on", "a", "b"], ["dry"]]')
        return list(map(atom_from_json, value))
    return atom_from_json(value) if key == "action" and isinstance(value, list) else value
