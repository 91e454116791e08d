"""Model-assisted learning: an agent that learns how its world works, and looks ahead."""

from relrl_logic.model.world_model import Logged, WorldModel

__all__ = ["Logged", "WorldModel"]
