"""Worlds: the protocol, those that come with the package, and adapters."""

from typing import TYPE_CHECKING

from relrl_logic.lazy import lazy_attributes

if TYPE_CHECKING:
    from relrl_logic.worlds.blocks import BlocksWorld
    from relrl_logic.worlds.checking import check_world
    from relrl_logic.worlds.coloured_blocks import ColouredBlocks
    from relrl_logic.worlds.deictic import DeicticBlocks
    from relrl_logic.worlds.doorkey import DoorKey as DoorKey
    from relrl_logic.worlds.go.world import TsumeGo
    from relrl_logic.worlds.graphs import from_networkx, graph_bias
    from relrl_logic.worlds.gym import GymWorld
    from relrl_logic.worlds.logistics import Logistics
    from relrl_logic.worlds.pddl.world import PDDLWorld as PDDLWorld
    from relrl_logic.worlds.prolog import PrologWorld
    from relrl_logic.worlds.protocol import World
    from relrl_logic.worlds.rddl.world import RDDLWorld as RDDLWorld
    from relrl_logic.worlds.taxi import Taxi
    from relrl_logic.worlds.tmaze import TMaze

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
    "RDDLWorld": "rddl.world",
    "TMaze": "tmaze",
    "Taxi": "taxi",
    "TsumeGo": "go.world",
    "World": "protocol",
    "check_world": "checking",
    "from_networkx": "graphs",
    "graph_bias": "graphs",
}

# Without those that need an extra, so that `import *` always works.
__all__ = [
    "BlocksWorld",
    "ColouredBlocks",
    "DeicticBlocks",
    "GymWorld",
    "Logistics",
    "PrologWorld",
    "TMaze",
    "Taxi",
    "TsumeGo",
    "World",
    "check_world",
    "from_networkx",
    "graph_bias",
]


__getattr__ = lazy_attributes(__name__, _HOMES)
