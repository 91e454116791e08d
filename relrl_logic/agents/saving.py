"""The file format of a saved agent: JSON with a version and a checksum."""

import hashlib
import json
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, read_bytes, write_atomically

FORMAT = "relrl-logic agent"
VERSION = 3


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
    """Of any version, and whatever its checksum."""
    try:
        _document(path)
    except RelRLError:
        return False
    return True


def _document(path: StrPath) -> dict[str, Any]:
    try:
        document = json.loads(read_bytes(path))
    except (ValueError, RecursionError):
        raise RelRLError(f"{path} is damaged, or is not a saved agent: it is not JSON") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise RelRLError(f"{path} is damaged, or is not a saved agent")
    return document


def read_agent(path: StrPath) -> tuple[Any, int]:
    """The agent as it was written, and the version of its format."""
    document = _document(path)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise RelRLError(
            f"{path} has format version {version}, which is newer than this release's {VERSION}: "
            "upgrade relrl-logic"
        )
    is_whole = document.get("sha256") == _checksum(document.get("agent"))
    if not (isinstance(version, int) and version > 0 and is_whole):
        raise RelRLError(f"{path} is damaged: its content does not match its checksum")
    return document.get("agent"), version
