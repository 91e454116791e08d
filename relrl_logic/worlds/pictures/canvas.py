"""Shapes and text on a sheet that grows to hold them, with a key below."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

TEXT_SIZE = 13

_THEME = {
    "paper": ("#ffffff", "#14181d"),
    "ink": ("#1b2127", "#e4e8ec"),
    "grey": ("#57616c", "#a3adb8"),
    "line": ("#c4cbd3", "#46505b"),
    "faint": ("#eef1f4", "#262d35"),
}
"""These follow the reader's light or dark style."""

_COLOURS = {
    "black": "#14181d",
    "white": "#ffffff",
    "red": "#e8805a",
    "green": "#4cc29f",
    "blue": "#6fb7e9",
    "yellow": "#f0d264",
    "purple": "#d9a0c6",
    "wood": "#deb877",
}
"""Black text can be read on all but the first."""

_MARGIN = 8
_KEY_ROW = 22
_KEY_WIDTH = 300
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Icon = Callable[[float, float], object]


class Svg(str):
    """SVG text, which a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """Of text in the canvas's fixed-width font."""
    return 0.61 * size * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _style() -> str:
    def rules(shade: int) -> str:
        return "".join(
            f".relrl-{part}-{name}{{{part}:{shades[shade]}}}"
            for name, shades in _THEME.items()
            for part in ("fill", "stroke")
        )

    return f"@media screen and (prefers-color-scheme:dark){{{rules(1)}}}"


class Canvas:
    """Coordinates are pixels, with y downwards, and may be negative.

    A colour is "paper", "ink", "grey", "line" or "faint", which follow the reader's light or dark
    style; "black", "white", "red", "green", "blue", "yellow", "purple" or "wood"; or any of SVG's.

    >>> canvas = Canvas("One lamp")
    >>> canvas.circle(0, 0, 20, fill="yellow")
    >>> canvas.key("a lamp that is on", lambda x, y: canvas.circle(x, y, 7, fill="yellow"))
    >>> canvas.svg().startswith("<svg")
    True

    Args:
        title: What the picture shows, for those who cannot see it.
    """

    def __init__(self, title: str) -> None:
        self._title = title
        self._shapes: list[Element] = []
        self._box = [math.inf, math.inf, -math.inf, -math.inf]
        self._keys: dict[str, Icon | None] = {}

    def _add(
        self, name: str, corners: Sequence[float], fill: str, stroke: str, /, **values: object
    ) -> Element:
        xs, ys, (left, top, right, bottom) = corners[::2], corners[1::2], self._box
        self._box = [min(left, *xs), min(top, *ys), max(right, *xs), max(bottom, *ys)]
        shape = Element(name)
        for key, value in values.items():
            if value is not None:
                text = f"{round(value, 1):.10g}" if isinstance(value, float) else str(value)
                shape.set(key.replace("_", "-"), text)
        paints = {"fill": fill, "stroke": stroke}
        for part, colour in paints.items():
            shape.set(part, _THEME[colour][0] if colour in _THEME else _COLOURS.get(colour, colour))
        if themed := [f"relrl-{part}-{c}" for part, c in paints.items() if c in _THEME]:
            shape.set("class", " ".join(themed))
        self._shapes.append(shape)
        return shape

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        *,
        fill: str = "none",
        stroke: str = "ink",
        thickness: float = 1,
        radius: float = 0,
        dashed: bool = False,
    ) -> None:
        """A rectangle, from its top left corner."""
        corners = (x, y, x + width, y + height)
        size = {"x": x, "y": y, "width": width, "height": height, "rx": radius or None}
        self._add("rect", corners, fill, stroke, **size, **_pen(thickness, dashed))

    def circle(
        self,
        x: float,
        y: float,
        radius: float,
        *,
        fill: str = "none",
        stroke: str = "ink",
        thickness: float = 1,
        dashed: bool = False,
    ) -> None:
        """A circle, from its centre."""
        corners = (x - radius, y - radius, x + radius, y + radius)
        self._add("circle", corners, fill, stroke, cx=x, cy=y, r=radius, **_pen(thickness, dashed))

    def line(
        self, *points: float, stroke: str = "ink", thickness: float = 1, dashed: bool = False
    ) -> None:
        """A line through x1, y1, x2, y2 and so on."""
        self._add("polyline", points, "none", stroke, **_through(points), **_pen(thickness, dashed))

    def polygon(self, *points: float, fill: str = "none", stroke: str = "ink") -> None:
        """A closed shape through x1, y1, x2, y2 and so on."""
        self._add("polygon", points, fill, stroke, **_through(points))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        fill: str = "ink",
        size: float = TEXT_SIZE,
        anchor: str = "middle",
        bold: bool = False,
    ) -> None:
        """One line, centred on y. Its "start", "middle" or "end" is at x."""
        width = text_width(text, size)
        left = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
        corners = (left, y - size * 0.6, left + width, y + size * 0.6)
        font = {"font_size": size, "text_anchor": anchor, "font_weight": "bold" if bold else None}
        shape = self._add("text", corners, fill, "none", x=x, y=y + size * 0.35, **font)
        shape.text = _NOT_XML.sub("\ufffd", text)

    def key(self, meaning: str, icon: Icon | None = None) -> None:
        """An entry of the key. `icon(x, y)` draws its sample around that point, 18 pixels wide."""
        self._keys[meaning] = icon

    def _draw_key(self) -> None:
        left, _, right, bottom = self._box
        x, y = left, bottom + _KEY_ROW
        for meaning, icon in self._keys.items():
            indent = 24 if icon else 0
            width = indent + text_width(meaning, 12)
            if x > left and x + width > max(right, left + _KEY_WIDTH):
                x, y = left, y + _KEY_ROW
            if icon:
                icon(x + 9, y)
            self.text(x + indent, y, meaning, fill="grey", size=12, anchor="start")
            x += width + 16
        self._keys = {}

    def svg(self) -> Svg:
        """The finished picture."""
        if not self._shapes:
            self._box = [0, 0, 0, 0]
        self._draw_key()
        left, top = (math.floor(edge) - _MARGIN for edge in self._box[:2])
        width = math.ceil(self._box[2]) + _MARGIN - left
        height = math.ceil(self._box[3]) + _MARGIN - top
        size = {"width": str(width), "height": str(height)}
        root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
        root.set("viewBox", f"{left} {top} {width} {height}")
        root.set("font-family", "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace")
        SubElement(root, "title").text = _NOT_XML.sub("\ufffd", self._title)
        SubElement(root, "style").text = _style()
        sheet = SubElement(root, "rect", size, x=str(left), y=str(top), fill=_THEME["paper"][0])
        sheet.set("class", "relrl-fill-paper")
        root.extend(self._shapes)
        return Svg(tostring(root, encoding="unicode"))


def _pen(thickness: float, dashed: bool) -> dict[str, object]:
    return {
        "stroke_width": None if thickness == 1 else thickness,
        "stroke_dasharray": "4 3" if dashed else None,
    }


def _through(points: Sequence[float]) -> dict[str, object]:
    return {"points": " ".join(f"{round(value, 1):.10g}" for value in points)}
