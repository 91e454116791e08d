"""Worlds by name, for the command line and for experiment specs."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relrl_logic import checks, worlds
from relrl_logic.errors import RelRLError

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
    "pddl": "PDDLWorld",
}


def is_path(name: str) -> bool:
    return Path(name).suffix != "" or len(Path(name).parts) > 1


def make_world(name: str, /, **parameters: Any) -> "World":
    """`name` is one of `WORLDS`, a Prolog world's path, or a PDDL domain's with `problems=`."""
    arguments: tuple[str, ...] = ()
    if name not in WORLDS and (is_path(name) or Path(name).is_file()):
        factory = worlds.__getattr__(
            "PDDLWorld" if name.lower().endswith("pddl") else "PrologWorld"
        )
        arguments = (name,)
    else:
        factory = worlds.__getattr__(WORLDS[checks.one_of("world", name, WORLDS)])
    checks.keywords(factory, parameters)
    try:
        inspect.signature(factory).bind(*arguments, **parameters)
    except TypeError as error:
        raise RelRLError(f"the world {name}: {error}") from None
    world: World = factory(*arguments, **parameters)
    return world
