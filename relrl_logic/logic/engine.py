"""The embedded SWI-Prolog: the only module that calls it."""

import ctypes
import functools
import json
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from relrl_logic.errors import PrologError, RelRLError
from relrl_logic.files import shipped_folder
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic import installation
from relrl_logic.logic.terms import quote

STACK_BYTES = 256 * 2**20
OLDEST_VERSION = 90000

PROLOG_FOLDER = shipped_folder("prolog")

# A forked child would wait for that thread in vain.
_NO_COLLECTOR_THREAD = "set_prolog_gc_thread(false)"
_INTERNALS = re.compile(r"relrl_(?:theory|world|policy)_\d+:")

# From SWI-Prolog.h.
_CVT_STRING = 0x2
_REP_UTF8 = 0x100000
_QUERY_FLAGS = 0x4 | 0x8  # PL_Q_NODEBUG | PL_Q_CATCH_EXCEPTION


class _ThreadEngine:
    """Flags, tables and the random generator belong to an engine, so ours are apart from those of
    the caller's pyswip session. An engine knows its thread's C stack, so each thread has its own.
    """

    def __init__(self, bridge: "_Bridge") -> None:
        self._destroy = bridge.destroy_engine
        self.handle = bridge.create_engine(None)
        if not self.handle:
            raise RelRLError("SWI-Prolog could not give this thread an engine")
        self._owner = threading.get_ident()

    def __del__(self) -> None:
        if self.handle and not sys.is_finalizing() and self._owner == threading.get_ident():
            with lock:
                self._destroy(self.handle)


class _Bridge:
    """Requests go through here one at a time, under the lock."""

    def __init__(self) -> None:
        core = installation.load_pyswip_core()
        self._library = ctypes.CDLL(core._lib._name)
        # c_bool reads the low byte, which is right for version 9's int and version 10's bool.
        declare = self._declare
        self._open_frame = declare("PL_open_foreign_frame", c_size_t)
        self._discard_frame = declare("PL_discard_foreign_frame", None, c_size_t)
        self._new_terms = declare("PL_new_term_refs", c_size_t, c_size_t)
        self._put = declare("PL_put_chars", c_bool, c_size_t, c_int, c_size_t, c_char_p)
        self._get = declare(
            "PL_get_nchars", c_bool, c_size_t, POINTER(c_size_t), POINTER(c_void_p), c_int
        )
        self._call = declare("PL_call_predicate", c_bool, c_void_p, c_int, c_void_p, c_size_t)
        self._mark = declare("PL_mark_string_buffers", None, POINTER(c_size_t))
        self._release = declare("PL_release_string_buffers_from_mark", None, c_size_t)
        self._predicate = declare("PL_predicate", c_void_p, c_char_p, c_int, c_char_p)
        self.create_engine = declare("PL_create_engine", c_void_p, c_void_p)
        self.destroy_engine = declare("PL_destroy_engine", c_bool, c_void_p)
        self._set_engine = declare("PL_set_engine", c_int, c_void_p, POINTER(c_void_p))
        self._string_type = core.PL_STRING | _REP_UTF8
        self._threads = threading.local()
        self._start(core._lib._name, core.SWI_HOME_DIR)

    def _declare(self, name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(self._library, name)
        function.restype, function.argtypes = result, arguments
        return function

    def _start(self, library: str, home: str | None) -> None:
        flags = ["relrl", "-q", "--no-signals", "--no-tty", "--no-packs", "-f", "none"]
        if home:
            flags.append(f"--home={home}")
        self.shared = self._declare("PL_is_initialised", c_bool, c_void_p, c_void_p)(None, None)
        """Whether the caller had started Prolog before we did."""
        if not self.shared:
            installation.check_starts(library, flags)
        # Prolog keeps these pointers.
        self._arguments = (c_char_p * (len(flags) + 1))(*map(os.fsencode, flags), None)
        if not self._declare("PL_initialise", c_bool, c_int, c_void_p)(len(flags), self._arguments):
            raise installation.missing("it did not start")
        with self._own_engine():
            self._load()

    def _load(self) -> None:
        self._require(
            f"current_prolog_flag(version, V), V >= {OLDEST_VERSION}", "this one is older"
        )
        if not self.shared:
            self._require(_NO_COLLECTOR_THREAD, "it did not start")
        bridge = quote((PROLOG_FOLDER / "bridge.pl").as_posix())
        # Opened as a stream, because load_files/2 takes brackets in a path for wildcards.
        self._require(
            f"open({bridge}, read, In), load_files({bridge}, [stream(In), imports([])]), close(In)",
            "it could not load the package's Prolog files",
        )
        self._serve = self._predicate(b"serve", 2, b"relrl_bridge")

    def _require(self, goal: str, cause: str) -> None:
        frame = self._open_frame()
        try:
            terms, text = self._new_terms(2), goal.encode()
            self._put(terms + 1, self._string_type, len(text), text)
            parse = self._predicate(b"term_string", 2, b"system")
            run = self._predicate(b"call", 1, b"system")
            if not all(self._call(None, _QUERY_FLAGS, step, terms) for step in (parse, run)):
                raise installation.missing(cause)
        finally:
            self._discard_frame(frame)

    @contextmanager
    def _own_engine(self) -> Iterator[None]:
        if not hasattr(self._threads, "engine"):
            self._threads.engine, self._threads.configured = _ThreadEngine(self), False
        callers = c_void_p()
        if self._set_engine(self._threads.engine.handle, byref(callers)):
            raise RelRLError("SWI-Prolog could not give this thread an engine")
        try:
            yield
        finally:
            self._set_engine(callers, None)

    def prepare_to_fork(self) -> None:
        if self.shared:
            with self._own_engine():
                self._require(_NO_COLLECTOR_THREAD, "it could not stop its threads")

    def exchange(self, request: bytes) -> bytes:
        with self._own_engine():
            if not self._threads.configured:
                self._threads.configured = True
                self._served(f"configure({STACK_BYTES})".encode())
            return self._served(request)

    def _served(self, request: bytes) -> bytes:
        mark, size, text = c_size_t(), c_size_t(), c_void_p()
        frame = self._open_frame()
        self._mark(byref(mark))
        try:
            terms = self._new_terms(2)
            if (
                self._put(terms, self._string_type, len(request), request)
                and self._call(None, _QUERY_FLAGS, self._serve, terms)
                and self._get(terms + 1, byref(size), byref(text), _CVT_STRING | _REP_UTF8)
            ):
                return ctypes.string_at(text, size.value)
            return b"EProlog aborted the request"
        finally:
            self._release(mark)
            self._discard_frame(frame)


lock = threading.RLock()
_bridge: _Bridge | None = None
_postponed: deque[str] = deque()


def postpone(goal: str) -> None:
    """Runs a goal before the next request. Finalizers use this: they may fire inside one."""
    _postponed.append(goal)


def _exchange(goal: str) -> bytes:
    global _bridge
    with lock, uninterrupted:
        if _bridge is None:
            _bridge = _Bridge()
        while _postponed:
            _bridge.exchange(_postponed.popleft().encode())
        answer = _bridge.exchange(goal.encode())
    if answer[:1] == b"E":
        raise PrologError(_INTERNALS.sub("", answer[1:].decode()))
    return answer[1:]


def ask(goal: str) -> Any:
    """Calls a goal with one more argument, and returns that argument as JSON gives it."""
    return json.loads(_exchange(goal), strict=False)


def ask_bytes(goal: str) -> bytes:
    return _exchange(goal)


@functools.cache
def load_part(name: str) -> None:
    """Loads prolog/NAME.pl, once."""
    ask(f"load_part({quote(name)})")


def prolog_version() -> str:
    version = ask("prolog_version")
    return f"{version // 10000}.{version // 100 % 100}.{version % 100}"


def _before_fork() -> None:
    """A child must not inherit the engine in the middle of another thread's request."""
    lock.acquire()
    if _bridge is not None:
        _bridge.prepare_to_fork()


if sys.platform != "win32":
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=lock.release,
        after_in_child=lock._at_fork_reinit,  # type: ignore[attr-defined]
    )
