"""Worlds by name, for the command line and for experiment specs."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relrl_logic import checks, worlds
from relrl_logic.errors import RelRLError
from relrl_logic.worlds.rddl import repository

if TYPE_CHECKING:
    from relrl_logic.worlds.protocol import World

# A world's name is also that of its built-in bias, if it has one.
WORLDS = {
    "blocks": "BlocksWorld",
    "logistics": "Logistics",
    "deictic": "DeicticBlocks",
    "coloured_blocks": "ColouredBlocks",
    "tmaze": "TMaze",
    "taxi": "Taxi",
    "doorkey": "DoorKey",
    "tsumego": "TsumeGo",
    "pddl": "PDDLWorld",
    "rddl": "RDDLWorld",
}


def is_path(name: str) -> bool:
    return Path(name).suffix != "" or len(Path(name).parts) > 1


def class_of(name: str) -> str:
    """`name` is one of `WORLDS`, the path of a world or a domain, or a name in rddlrepository."""
    if name in WORLDS:
        return WORLDS[name]
    if is_path(name) or Path(name).is_file():
        return {"pddl": "PDDLWorld", "rddl": "RDDLWorld"}.get(name.lower()[-4:], "PrologWorld")
    if name in repository.domains():
        return "RDDLWorld"
    try:
        return WORLDS[checks.one_of("world", name, WORLDS)]
    except RelRLError as error:
        more = repository.hint(name) if repository.domains() else f" ({repository.INSTALL})"
        raise RelRLError(f"{error}, or a domain of rddlrepository{more}") from None


def make_world(name: str, /, **parameters: Any) -> "World":
    """A PDDL domain takes `problems=`, and an RDDL domain `instances=`."""
    factory = worlds.__getattr__(class_of(name))
    arguments = () if name in WORLDS else (name,)
    checks.keywords(factory, parameters)
    try:
        inspect.signature(factory).bind(*arguments, **parameters)
    except TypeError as error:
        raise RelRLError(f"the world {name}: {error}") from None
    world: World = factory(*arguments, **parameters)
    return world
