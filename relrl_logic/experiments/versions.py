"""The software and the machine behind a result."""

import os
import platform
from functools import cache
from importlib import metadata

from relrl_logic.logic import engine

_PACKAGES = ("relrl-logic", "numpy", "scipy", "gymnasium", "pyswip")


@cache
def versions() -> dict[str, str]:
    return {
        **{name: metadata.version(name) for name in _PACKAGES},
        "SWI-Prolog": engine.prolog_version(),
        "Python": platform.python_version(),
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
    }
