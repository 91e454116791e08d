"""The files that a spec names: finding them, and taking them to another machine."""

import glob
import hashlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.experiments.design import Job, Training
from relrl_logic.files import read_text
from relrl_logic.worlds.registry import is_path

_PREFIXES = ("{here}", "{data}")
_INCLUDES = {
    ".pl": re.compile(r"^\s*:-(.*?)\.(?:\s|$)", re.MULTILINE | re.DOTALL),
    ".py": re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE),
}
_NAME = re.compile(r"""'([^'\n]{1,200})'|"([^"\n]{1,200})"|([\w/]{1,200})""")


def is_function(name: str) -> bool:
    return ".py:" in name


@dataclass(frozen=True)
class Places:
    here: Path
    """The spec's folder."""
    data: Path | None
    mirror: Path | None = None
    """On a cluster's worker, the folder that stands for the root of the file system."""

    def moved(self, path: Path) -> Path:
        return self.mirror / path.relative_to(path.anchor) if self.mirror else path

    def _split(self, text: str) -> tuple[Path, str]:
        if not text.startswith(_PREFIXES):
            return self.here, text
        folder = self.data if text.startswith("{data}") else self.here
        if folder is None:
            raise RelRLError(f"{text} is in a data folder: name that folder with --data")
        return folder, text.partition("}")[2].lstrip("/")

    def path(self, text: str) -> Path:
        path = self.moved(Path(os.path.normpath(Path(*self._split(text)))))
        if not path.exists():
            if path.parent.is_dir():
                names = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
                checks.one_of(f"file in {path.parent}:", path.name, names)
            raise RelRLError(f"cannot read {path}: there is no such file or folder")
        return path

    def paths(self, text: str) -> list[Path]:
        folder, pattern = self._split(text)
        if "*" not in pattern:
            return [self.path(text)]
        whole = os.path.normpath(Path(glob.escape(str(self.moved(folder))), pattern))
        found = sorted(map(Path, glob.glob(whole)))
        if not found:
            raise RelRLError(f"no file matches {folder / pattern}")
        return found

    def resolved(self, value: Any) -> Any:
        """Arguments with real paths in place of those under {here} and {data}."""
        if isinstance(value, dict):
            return {key: self.resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            groups = [self.resolved(v) if _is_pattern(v) else [self.resolved(v)] for v in value]
            return [item for group in groups for item in group]
        if _is_pattern(value):
            return list(map(str, self.paths(value)))
        return str(self.path(value)) if _is_placed(value) else value

    def function(self, name: str) -> Callable[..., Any]:
        file, _, attribute = name.rpartition(":")
        path = self.path(file)
        members = vars(_module(path, read_text(path)))
        functions = [key for key, item in members.items() if callable(item) and key[0] != "_"]
        found: Callable[..., Any] = members[checks.one_of("function", attribute, functions)]
        return found

    def files_of(self, job: Job) -> list[Path]:
        """Every file that the job names, and those that its Prolog files include."""
        found: dict[Path, None] = {}
        for text in dict.fromkeys(_named_paths(job)):
            for path in self.paths(text):
                found |= dict.fromkeys(_within(path))
        return list(found)


def _is_placed(value: object) -> bool:
    return isinstance(value, str) and value.startswith(_PREFIXES)


def _is_pattern(value: Any) -> bool:
    return _is_placed(value) and "*" in value


def _placed(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _placed(item)
    elif _is_placed(value):
        yield value


def _named_paths(job: Job) -> Iterator[str]:
    yield from job.files
    if isinstance(job.work, Training) and job.work.bias and is_path(job.work.bias):
        yield job.work.bias
    for part in job.parts():
        if is_path(part.name):
            yield part.name.rpartition(":")[0] if is_function(part.name) else part.name
        yield from _placed(part.arguments)


def _within(path: Path) -> Iterator[Path]:
    if path.is_dir():
        inside = sorted(path.rglob("*"))
        yield from (file for file in inside if file.is_file() and file.suffix != ".pyc")
        return
    found = [path]
    for file in found:  # It grows as includes are found.
        found += [other for other in _included(file) if other not in found]
    yield from found


def _included(path: Path) -> list[Path]:
    """The neighbours that a Python file imports, and any file that a Prolog directive names."""
    if path.suffix not in _INCLUDES:
        return []
    lines = " ".join(_INCLUDES[path.suffix].findall(read_text(path)))
    names = ["".join(groups) for groups in _NAME.findall(lines)]
    options = [path.parent / f"{name}{suffix}" for name in names for suffix in ("", path.suffix)]
    return [Path(os.path.normpath(option)) for option in options if option.is_file()]


def forget_modules(folder: Path) -> None:
    """A cluster's worker goes on to other experiments, whose files may have the same names."""
    _module.cache_clear()
    sys.path[:] = [entry for entry in sys.path if not Path(entry).is_relative_to(folder)]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(str(folder)):
            del sys.modules[name]


@cache
def _module(path: Path, source: str) -> ModuleType:
    """Keyed by the source, so that a notebook sees a file's edits."""
    name = f"relrl_spec_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    found = importlib.util.spec_from_file_location(name, path)
    assert found is not None
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise RelRLError(f"cannot import {path}: {type(error).__name__}: {error}") from error
    return module
