"""Reading users' text, and writing files so that nothing is lost."""

import io
import os
import shutil
import uuid
from pathlib import Path

from relrl_logic.errors import RelRLError

StrPath = str | os.PathLike[str]


def shipped_folder(name: str) -> Path:
    """A wheel holds the folder inside the package; an editable install finds it beside it."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise RelRLError(f"expected the path of a file, not {path!r}")
    return Path(path)


def read_bytes(path: StrPath) -> bytes:
    try:
        return as_path(path).read_bytes()
    except OSError as error:
        raise RelRLError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: StrPath) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RelRLError(f"{path}:{line}: the file is not UTF-8 text; save it as UTF-8") from None


def write_atomically(path: StrPath, text: str) -> None:
    """After any failure the file is as it was, or wholly new."""
    target = as_path(path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        try:
            with draft.open("x", encoding="utf-8", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RelRLError(f"cannot write {path}: {error.strerror}") from None
