"""Running tasks on a Dask cluster, whose workers share no disk with this process.

A worker gets a job's files with the job, and returns at its first checkpoint. This process stores
that, and sends the job out again.
"""

import tempfile
import threading
import uuid
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.local import WORKER_DIED, Failure, Outcomes
from relrl_logic.experiments.places import forget_modules
from relrl_logic.experiments.records import Record
from relrl_logic.experiments.training import perform
from relrl_logic.files import read_bytes

# Threads of one process would share its Prolog engine, its CPU clock and its memory.
_one_at_a_time = threading.Lock()


class _Paused(BaseException):
    """Carries a checkpoint out through the agent's training loop."""


def _pause(record: Record) -> NoReturn:
    raise _Paused(record.to_text())


def _stretch(
    task: Task, files: dict[Path, bytes], start: str | None, interval: float
) -> str | Failure:
    with _one_at_a_time, tempfile.TemporaryDirectory(prefix="relrl-") as mirror:
        places = replace(task.places, mirror=Path(mirror))
        for path, content in files.items():
            places.moved(path).parent.mkdir(parents=True, exist_ok=True)
            places.moved(path).write_bytes(content)
        try:
            record = Record.from_text(start) if start else None
            return perform(task.job, places, record, _pause, interval).to_text()
        except _Paused as paused:
            return str(paused)
        except (Exception, SystemExit) as error:
            return Failure(*(text.replace(mirror, "") for text in Failure.of(error)))
        finally:
            forget_modules(Path(mirror))


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise RelRLError("a scheduler needs Dask: pip install 'relrl-logic[cluster]'") from None
    return distributed


def on_cluster(tasks: Sequence[Task], interval: float, address: str) -> Outcomes:
    dask = _dask()
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RelRLError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    contents = {path: read_bytes(path) for path in {p for task in tasks for p in task.files}}
    running: dict[str, Task] = {}
    with client:
        if tasks and not client.nthreads():
            message = f"the scheduler at {address} has no workers yet: waiting for them"
            warnings.warn(message, RelRLWarning, stacklevel=2)
        futures = dask.as_completed(loop=client.loop)

        def send(task: Task, start: Record | None) -> None:
            files = {path: contents[path] for path in task.files}
            call = partial(_stretch, task, files, start.to_text() if start else None, interval)
            key = f"relrl-{uuid.uuid4().hex}"
            running[key] = task
            futures.add(client.submit(call, key=key))

        for task in tasks:
            send(task, task.stored())
        for future in futures:
            task = running.pop(future.key)
            if future.cancelled():
                raise RelRLError(f"lost the scheduler at {address}; the same command carries on")
            if (cause := future.exception()) is not None:
                died = isinstance(cause, dask.KilledWorker)
                yield task, WORKER_DIED if died else Failure.of(cause)
            elif isinstance(reply := future.result(), Failure):
                yield task, reply
            else:
                record = Record.from_text(reply)
                task.store(record)
                if record.done:
                    yield task, None
                else:
                    send(task, record)
