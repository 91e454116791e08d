"""Worlds: the protocol, those that come with the package, and adapters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relrl_logic.worlds.blocks import BlocksWorld
    from relrl_logic.worlds.prolog import PrologWorld
    from relrl_logic.worlds.protocol import World

# Imported on first use, because some need an extra.
_HOMES = {
    "BlocksWorld": "blocks",
    "ColouredBlocks": "coloured_blocks",
    "DeicticBlocks": "deictic",
    "DoorKey": "doorkey",
    "GymWorld": "gym",
    "Logistics": "logistics",
    "PDDLWorld": "pddl.world",
    "PrologWorld": "prolog",
    "TMaze": "tmaze",
    "Taxi": "taxi",
    "World": "protocol",
    "check_world": "checking",
}

__all__ = ["BlocksWorld", "PrologWorld", "World"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
