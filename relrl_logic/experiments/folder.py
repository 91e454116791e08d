"""An experiment's output folder. A job's files are named by all that decides its result."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from relrl_logic.agents.saving import write_agent
from relrl_logic.errors import RelRLError, located
from relrl_logic.experiments.design import Job, Spec
from relrl_logic.experiments.places import Places
from relrl_logic.experiments.records import Record
from relrl_logic.experiments.versions import versions
from relrl_logic.files import read_bytes, read_text, write_atomically

_MANIFEST = "experiment.json"
_FORMAT = "relrl-logic experiment"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:80]


@dataclass(frozen=True)
class Task:
    """A job, the files that it reads, and where its results go."""

    job: Job
    places: Places
    files: tuple[Path, ...]
    name: str
    out: Path

    @property
    def record_path(self) -> Path:
        return self.out / "runs" / f"{self.name}.json"

    @property
    def agent_path(self) -> Path:
        return self.out / "agents" / f"{self.name}.relrl"

    def stored(self) -> Record | None:
        if not self.record_path.exists():
            return None
        try:
            with located(str(self.record_path)):
                return Record.from_text(read_text(self.record_path))
        except (ValueError, TypeError, LookupError):
            raise RelRLError(f"{self.record_path} is damaged: delete it to run it anew") from None

    def store(self, record: Record) -> None:
        if record.done and record.agent is not None:
            write_agent(self.agent_path, record.agent)
            record.agent = None
        write_atomically(self.record_path, record.to_text())


def tasks_of(spec: Spec, places: Places, out: Path) -> list[Task]:
    inputs: dict[tuple[str, str, str], tuple[tuple[Path, ...], list[str]]] = {}
    tasks = []
    for job in spec.jobs:
        if job.labels not in inputs:
            with located(str(spec.path)):
                files = tuple(places.files_of(job))
            inputs[job.labels] = files, [_digest(read_bytes(file)) for file in files]
        files, digests = inputs[job.labels]
        identity = json.dumps(
            [asdict(job, dict_factory=_in_use), digests], sort_keys=True, default=str
        )
        name = f"{slug(' '.join(job.labels))}-seed{job.seed}-{_digest(identity.encode())}"
        tasks.append(Task(job, places, files, name.lstrip("-"), out))
    return tasks


def _in_use(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """So that a release with more options, all unset, still knows its folders."""
    return {name: value for name, value in fields if value}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def check_is_ours(out: Path, tasks: Sequence[Task]) -> None:
    """A folder may be carried on by any spec that still asks for every run in it."""
    if out.exists() and not out.is_dir():
        raise RelRLError(f"{out} is a file, not a folder")
    if not any(out.glob("[!.]*")):
        return
    manifest = out / _MANIFEST
    if not (manifest.is_file() and _FORMAT.encode() in read_bytes(manifest)[:100]):
        raise RelRLError(f"{out} holds files that are not an experiment's: choose another folder")
    ours = {task.name for task in tasks}
    others = sorted({path.stem for path in out.glob("runs/*.json")} - ours)
    if others:
        raise RelRLError(
            f"{out} holds the results of another experiment, or of this one before its settings "
            f"or files changed (such as {others[0]}): choose another folder"
        )


def prepare(out: Path, spec: Spec, tasks: Sequence[Task]) -> None:
    manifest = {
        "format": _FORMAT,
        "title": spec.title,
        "quick": spec.quick,
        "versions": versions(),
        "runs": {
            task.name: asdict(task.job) | {"files": list(map(str, task.files))} for task in tasks
        },
    }
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_atomically(out / _MANIFEST, json.dumps(manifest, indent=1, default=str) + "\n")
        for name in ("runs", "agents"):
            (out / name).mkdir(exist_ok=True)
    except OSError as error:
        raise RelRLError(f"cannot write in {out}: {error.strerror}") from None
    write_atomically(out / "spec.toml", spec.text)
