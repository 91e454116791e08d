"""Ctrl-C that never lands in the middle of an update."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType


class _Guard(threading.local):
    """`with uninterrupted:` postpones Ctrl-C to the end of a short block."""

    depth = 0
    pending = False

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        if self.pending and not self.depth:
            self.pending = False
            raise KeyboardInterrupt


uninterrupted = _Guard()


def _on_interrupt(_number: int, _frame: FrameType | None) -> None:
    if not uninterrupted.depth:
        raise KeyboardInterrupt
    uninterrupted.pending = True


@contextmanager
def orderly_interrupts() -> Iterator[None]:
    """Gives `uninterrupted` its effect, unless the program has a handler of its own."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    report = sys.unraisablehook

    def rescue(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops what a finalizer raises, and Ctrl-C can land in one."""
        if dropped.exc_type is KeyboardInterrupt:
            uninterrupted.pending = True
        else:
            report(dropped)

    try:
        sys.unraisablehook = rescue
        signal.signal(signal.SIGINT, _on_interrupt)
        yield
        with uninterrupted:
            pass  # raises an interrupt that is still pending
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = report
        uninterrupted.pending = False


@dataclass
class Stop:
    requested: int | None = None
    """SIGTERM or SIGHUP, once one has come."""

    @property
    def status(self) -> int:
        """What a shell reports for a process that the signal ended."""
        return 128 + (self.requested or signal.SIGINT)


@contextmanager
def stop_requests() -> Iterator[Stop]:
    """For a main program: SIGTERM and SIGHUP act as Ctrl-C does, unless `nohup` ignores one."""
    stop = Stop()

    def on_request(number: int, frame: FrameType | None) -> None:
        # A closing terminal sends SIGHUP more than once, which must not cut the saving short.
        if stop.requested is None:
            stop.requested = number
            _on_interrupt(number, frame)

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    taken = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, on_request)
        with orderly_interrupts():
            yield stop
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
