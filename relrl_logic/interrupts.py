"""Ctrl-C that never lands in the middle of an update."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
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
