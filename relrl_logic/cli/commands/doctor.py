import platform
import shutil
from importlib import metadata, util

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import complain, say, say_json
from relrl_logic.errors import RelRLError

_PACKAGES = ("relrl-logic", "pyswip", "numpy", "scipy", "gymnasium")
_EXTRAS = {"minigrid": "minigrid", "cluster": "distributed"}


def command(as_json: options.AsJson = False) -> None:
    """Check the installation, and print the versions in use."""
    from relrl_logic.logic import engine
    from relrl_logic.worlds import BlocksWorld

    found = {"Python": platform.python_version()} | {p: metadata.version(p) for p in _PACKAGES}
    problem = None
    try:
        found["SWI-Prolog"] = engine.prolog_version()
        BlocksWorld(3).reset(seed=0)
    except RelRLError as error:
        problem = str(error)
    found["Graphviz"] = shutil.which("dot") or "not installed (only pictures of trees need it)"
    for extra, module in _EXTRAS.items():
        found[f"extra {extra}"] = "installed" if util.find_spec(module) else "not installed"
    if as_json:
        say_json({"ok": problem is None, "problem": problem, "found": found})
    else:
        for name, version in found.items():
            say(f"{name:<16}{version}")
        if problem:
            complain(problem)
        else:
            say("All is well.")
    if problem:
        raise typer.Exit(1)
