"""States as SVG pictures. A world draws its current state with a `picture()` method."""

from relrl_logic.worlds.pictures.canvas import Canvas, Svg

__all__ = ["Canvas", "Svg"]
