"""Running tasks in this process, or in spawned ones."""

import os
import signal
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, NamedTuple

from joblib.externals import loky

from relrl_logic.errors import RelRLError
from relrl_logic.experiments.defaults import ONE_THREAD
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.training import perform

_ATTEMPTS = 2


class Failure(NamedTuple):
    message: str
    details: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        kind = "" if isinstance(error, RelRLError) else f"{type(error).__name__}: "
        return cls(f"{kind}{error}", "".join(traceback.format_exception(error)))


WORKER_DIED = Failure("its worker process died each time, perhaps for lack of memory")

Outcomes = Generator[tuple[Task, Failure | None], None, None]


def _attempt(task: Task, interval: float) -> Failure | None:
    try:
        task.store(perform(task.job, task.places, task.stored(), task.store, interval))
    except (Exception, SystemExit) as error:
        return Failure.of(error)
    return None


def in_this_process(tasks: Sequence[Task], interval: float) -> Outcomes:
    for task in tasks:
        yield task, _attempt(task, interval)


def _start_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a killed parent."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _new_worker() -> Any:
    return loky.ProcessPoolExecutor(
        1, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
    )


def in_processes(tasks: Sequence[Task], interval: float, count: int) -> Outcomes:
    """Each worker is a pool of its own, so that its death costs no other task anything."""
    waiting = deque(tasks)
    deaths: Counter[str] = Counter()
    idle: list[Any] = []
    busy: dict[Future[Failure | None], tuple[Task, Any]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _new_worker()
                try:
                    future = worker.submit(_attempt, waiting[0], interval)
                except BrokenExecutor:
                    continue
                busy[future] = waiting.popleft(), worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                task, worker = busy.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    idle.append(worker)
                    yield task, future.result()
                    continue
                deaths[task.name] += 1
                if deaths[task.name] < _ATTEMPTS:
                    waiting.appendleft(task)
                else:
                    yield task, WORKER_DIED
    finally:
        for worker in [*idle, *(worker for _, worker in busy.values())]:
            worker.shutdown(kill_workers=worker not in idle)
