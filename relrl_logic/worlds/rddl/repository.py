"""The domains of rddlrepository, by name.

Its own manager writes a manifest into site-packages, so the archive is read directly.
"""

import difflib
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

INSTALL = "pip install 'relrl-logic[rddl]'"


@cache
def domains() -> dict[str, Path]:
    """Each domain's file. There are none if the package is not installed."""
    package = find_spec("rddlrepository")
    if package is None or package.origin is None:
        return {}
    found = {}
    for path in Path(package.origin).with_name("archive").rglob("domain.rddl"):
        if (description := path.with_name("__init__.py")).is_file():
            info = runpy.run_path(str(description))["info"]
            found["_".join(filter(None, (info["name"], info["context"])))] = path
    return dict(sorted(found.items()))


def instances(domain: Path) -> dict[str, Path]:
    found = {p.stem.removeprefix("instance"): p for p in domain.parent.glob("instance*.rddl")}
    return {name: found[name] for name in sorted(found, key=lambda name: (len(name), name))}


def hint(name: str) -> str:
    """For the end of a message about an unknown name."""
    near = [known for known in domains() if name and known.lower().startswith(name.lower())]
    near = near or difflib.get_close_matches(name, domains(), n=1, cutoff=0.7)
    return f" (did you mean {' or '.join(near[:6])}?)" if near else ""
