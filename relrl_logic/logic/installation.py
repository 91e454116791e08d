"""Finding SWI-Prolog through pyswip, and saying what is wrong where that fails."""

import atexit
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from relrl_logic.errors import RelRLError

_CORE = "pyswip.core"
_INSTALL = {"darwin": "brew install swi-prolog", "win32": "winget install SWI-Prolog.SWI-Prolog"}
_VARIABLES = {
    "LIBSWIPL_PATH": "the library file, such as libswipl.so",
    "SWI_HOME_DIR": "the folder of the same installation that holds boot.prc",
}
_TRIAL = """\
import ctypes, os, sys
flags = [os.fsencode(flag) for flag in sys.argv[2:]]
arguments = (ctypes.c_char_p * (len(flags) + 1))(*flags, None)
library = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
os._exit(0 if library.PL_initialise(len(flags), arguments) & 0xFF else 1)"""


def _overrides() -> dict[str, str]:
    return {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}


def missing(cause: str) -> RelRLError:
    problem = f"SWI-Prolog 9.0 or later is needed, but {cause}"
    if overrides := _overrides():
        absent = {name: path for name, path in overrides.items() if not Path(path).exists()}
        settings = "; ".join(
            f"{name} is {path}{', which does not exist' * bool(absent)}, "
            f"and must name {_VARIABLES[name]}"
            for name, path in (absent or overrides).items()
        )
        return RelRLError(f"{problem}. {settings}. Correct or unset that")
    command = _INSTALL.get(sys.platform, "sudo apt-get install swi-prolog-nox")
    return RelRLError(f"{problem}. Install it with: {command}")


def load_pyswip_core() -> Any:
    """`import pyswip` would start Prolog with the user's init.pl, so its core is loaded alone."""
    if _CORE not in sys.modules:
        package = importlib.util.find_spec("pyswip")
        if package is None or package.origin is None:
            raise RelRLError("the Python package pyswip is not installed")
        spec = importlib.util.spec_from_file_location(
            _CORE, Path(package.origin).with_name("core.py")
        )
        assert spec is not None
        assert spec.loader is not None
        module = importlib.util.module_from_spec(spec)
        python_exit = sys.exit
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            raise missing("it was not found") from error
        finally:
            sys.exit = python_exit
        # A later `import pyswip` shares this copy, and takes the name `core` with all the others.
        sys.modules[_CORE] = vars(module)["core"] = module
    core = sys.modules[_CORE]
    # Its exit hook crashes once halt/1 is wrapped, and the process is ending anyway.
    atexit.unregister(core.cleanupProlog)
    return core


def check_starts(library: str, flags: list[str]) -> None:
    """Prolog aborts a process whose home folder is wrong, so a chosen one is tried in another."""
    if _overrides():
        command = [sys.executable, "-I", "-S", "-c", _TRIAL, library, *flags]
        trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if trial.returncode:
            raise missing("it did not start")
