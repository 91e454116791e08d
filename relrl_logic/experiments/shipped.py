"""The experiments that come with the package."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relrl_logic import checks
from relrl_logic.files import StrPath, read_text, shipped_folder

if TYPE_CHECKING:
    from relrl_logic.experiments.results import Results


def _paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder("benchmarks").glob("*.toml"))}


def titles() -> dict[str, str]:
    return {
        name: tomllib.loads(read_text(path)).get("title", "") for name, path in _paths().items()
    }


def spec_path(name: str) -> Path:
    return _paths()[checks.one_of("experiment", name, _paths())]


def default_folder(name: str, quick: bool) -> Path:
    return Path("results", f"{name}-quick" if quick else name)


def reproduce(
    name: str, out: StrPath | None = None, *, quick: bool = False, **options: Any
) -> "Results":
    """`run_experiment` on a shipped spec."""
    from relrl_logic.experiments.runner import run_experiment

    folder = out or default_folder(name, quick)
    return run_experiment(spec_path(name), folder, quick=quick, **options)
