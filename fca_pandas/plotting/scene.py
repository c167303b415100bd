"""What all pictures share: colours and fonts, labels as text, and the shapes of a scene.

A `Scene` is a finished picture of discs, lines, arrows and captions. `diagram.py` and `charts.py`
make scenes; `canvas.py` draws them with matplotlib, `latex.py` with TikZ, and `interactive.py`
hands them to a script. Lengths are in points.
"""

from __future__ import annotations

import dataclasses
import functools
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays.chain import Chain, format_degree
from fca_pandas.arrays.degree_text import Level, Names, as_level
from fca_pandas.arrays.graded_set import format_member
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import member_degrees
from fca_pandas.core._jit import Floats
from fca_pandas.runtime.checks import require
from fca_pandas.scaling.scale import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Role: TypeAlias = Literal["attribute", "object", "note"]
Json: TypeAlias = dict[str, Any]  # what a widget sends to its script

PAPER, INK, FAINT = "#ffffff", "#262626", "#8c8c8c"
ATTRIBUTE, OBJECT, ACCENT = "#1f5fa8", "#262626", "#d9480f"
ATTRIBUTE_FILL = "#6ba6e6"  # light, so that it differs from OBJECT in grey print too
TEXT_COLORS: dict[Role, str] = {"attribute": ATTRIBUTE, "object": OBJECT, "note": "#555555"}

FONT_SIZE = 9.0
LINE_HEIGHT = 10.5
LINE = 24  # characters in a line of a node's label
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # `$x$` is a label, not a formula
_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}  # the share of a line that lies there


class Disc(NamedTuple):
    """A node of a diagram, a rule in a graph, or a sample in the key."""

    x: float
    y: float
    radius: float
    top: str = PAPER  # the colours of its halves
    bottom: str = PAPER
    marked: bool = False


class Line(NamedTuple):
    """An edge of a diagram."""

    upper: int  # the numbers of the discs that it joins
    lower: int
    marked: bool = False


class Arrow(NamedTuple):
    """An edge of a rule graph."""

    controls: Floats  # of a chain of cubic Bézier curves
    tip: Floats


class Caption(NamedTuple):
    """Lines of text in a box around `x, y`."""

    x: float
    y: float
    lines: Sequence[str]
    role: Role
    align: Literal["left", "center", "right"] = "center"
    disc: int | None = None  # the number of the disc that it labels

    def anchors(self) -> list[tuple[float, float]]:
        """Return for each line the point of its baseline at which it is aligned."""
        width, height = text_size(self.lines)
        x = self.x + (_LEFT_OF_ANCHOR[self.align] - 0.5) * width
        first = self.y + height / 2 - 0.75 * LINE_HEIGHT
        return [(x, first - i * LINE_HEIGHT) for i in range(len(self.lines))]

    def boxes(self) -> list[tuple[float, float, float, float]]:
        """Return the left, bottom, right and top of each line."""
        share, widths = _LEFT_OF_ANCHOR[self.align], [text_size([line])[0] for line in self.lines]
        return [
            (x - share * w, y - 0.25 * LINE_HEIGHT, x + (1 - share) * w, y + 0.75 * LINE_HEIGHT)
            for (x, y), w in zip(self.anchors(), widths, strict=True)
        ]


class Entry(NamedTuple):
    """A part of the key: a text, after a sample disc if it has one."""

    text: str
    disc: Disc | None = None
    role: Role = "note"


@dataclasses.dataclass
class Scene:
    """A picture in which everything has its place."""

    discs: list[Disc]
    captions: list[Caption]
    lines: Sequence[Line] = ()
    arrows: Sequence[Arrow] = ()
    line_width: float = 0.8
    names: Sequence[str] = ()  # of the discs that are concepts
    key: Sequence[Sequence[Entry]] = ()  # the rows that the last discs and captions spell out

    def nodes(self) -> Floats:
        """Return the x and y of the discs that are concepts."""
        return np.array([(disc.x, disc.y) for disc in self.discs[: len(self.names)]])

    def bounds(self, margin: float = 6.0) -> tuple[float, float, float, float]:
        """Return the left, bottom, right and top of everything in the scene."""
        boxes = [(d.x, d.y, 2 * d.radius, 2 * d.radius) for d in self.discs]
        boxes += [(c.x, c.y, *text_size(c.lines)) for c in self.captions]
        boxes += [(x, y, 0, 0) for arrow in self.arrows for x, y in arrow.controls]
        centres, sizes = np.hsplit(np.array(boxes), 2)
        left, bottom = (centres - sizes / 2).min(axis=0) - margin
        right, top = (centres + sizes / 2).max(axis=0) + margin
        return left, bottom, right, top

    def draw(self, ax: Axes | None, fontsize: float = FONT_SIZE) -> Axes:
        """Draw on `ax`, or on a new figure of the size at which the text has `fontsize`."""
        from fca_pandas.plotting import canvas  # it imports matplotlib, which is optional

        return canvas.draw(self, ax, fontsize)


# Labels as text


class Listing(NamedTuple):
    """The first members of a set, as text, and how many there are in all."""

    names: list[str]
    total: int

    def joined(self) -> str:
        """Return the names as one text, such as `a, b, … +7`."""
        return ", ".join([*self.names, *rest(self.total - len(self.names))])


def rest(hidden: int) -> list[str]:
    """Return the ending of a list of names from which this many are left out."""
    return [f"… +{hidden:,}"] if hidden else []


def printable(label: object) -> str:
    """Return a label on one line, without control characters. A day is written without a time."""
    text = show(label) if isinstance(label, pd.Timestamp) else str(label)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def clipped(label: object, width: int = 40) -> str:
    """Return a label without its middle if it is long, since labels often differ at the end."""
    text = printable(label)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def degree_names(chain: Chain, names: Names | None) -> list[str]:
    """Return the text of each degree of a chain, which is its level's name if it has one."""
    levels = [as_level(degree, names) for degree in chain.degrees.tolist()]
    return [printable(x.name) if isinstance(x, Level) else format_degree(x) for x in levels]


def listings(array: SetArray, limit: int | None = None) -> list[Listing]:
    """Return the first `limit` members of each set, as `name` or `name [degree]`."""
    sets, dtype, found = array.sets, array.dtype, []
    for i in range(sets.n):
        one = sets.slice(i, i + 1)
        members = dtype.objects[one.codes[:limit]]
        labels = map(printable, members)
        if one.graded:
            degrees = member_degrees(one, dtype, members)
            labels = map(printable, map(format_member, labels, degrees))
        found.append(Listing(list(labels), len(one.codes)))
    return found


def wrap(listing: Listing, max_lines: int | None) -> list[str]:
    """Return as many names as fit into `max_lines` short lines, then the number of the others.

    >>> wrap(Listing(["Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus"], 9), 2)
    ['Mercury, Venus, Earth,', 'Mars, Jupiter, … +4']
    >>> wrap(Listing(["Uranus", "Neptune"], 2), 2)
    ['Uranus,', 'Neptune']
    """
    names, total = listing
    most = max_lines or total * LINE
    if len(names) == total:  # narrow labels make a narrow diagram, which prints larger
        for width, height in ((12, 2), (16, 2), (18, 3)):
            if len(lines := _fill(names, width)) <= min(height, most):
                return lines
    fitting = np.cumsum([len(name) + 1 for name in names]) <= most * (LINE + 5)
    for shown in range(len(names) if max_lines is None else fitting.sum(), 0, -1):
        lines = _fill([*names[:shown], *rest(total - shown)], LINE)
        if max_lines is None or len(lines) <= max_lines:
            return lines
    return [", ".join([clipped(names[0], LINE), *rest(total - 1)])] if names else []


def _fill(names: Sequence[str], width: int) -> list[str]:
    """Fill lines that break between names, and within a name only if it is long."""
    lines: list[str] = []
    for i, name in enumerate(names):
        name += "," if i < len(names) - 1 else ""
        if lines and len(lines[-1]) + len(name) < width:
            lines[-1] += f" {name}"
        elif len(name) <= width + 4:
            lines.append(name if name.strip() else repr(name))
        elif scaled := re.fullmatch(r"(\S{4,30}?(?:[<>]?=))(\S{1,30})", name):  # as in age=low
            lines += scaled.groups()
        else:
            unbroken = max(map(len, name.split()), default=0) <= 2 * LINE
            lines += textwrap.wrap(name, width + 4, break_long_words=not unbroken)
    return lines


# Figures and fonts, for which matplotlib is imported


def new_axes(width: float, height: float, pad: float = 0.05) -> Axes:
    """Return the axes of a new figure of this many inches, which makes room for a title."""
    figure = require("matplotlib.pyplot", "plot").figure(figsize=(width, height))
    figure.set_layout_engine("constrained", w_pad=pad, h_pad=pad)
    return figure.add_subplot()


def text_size(lines: Sequence[str]) -> tuple[float, float]:
    """Return the width and height of lines of text in matplotlib's current font."""
    if not lines:
        return 0.0, 0.0
    settings = require("matplotlib", "plot").rcParams
    families = [settings.get(f"font.{name}", [name]) for name in settings["font.family"]]
    advances = _advances(str((families, settings["font.weight"])))
    # On a screen, hinting makes text a little wider than its outline.
    width = 1.03 * max(sum(map(advances, line)) for line in lines) + 1
    return width, len(lines) * LINE_HEIGHT


@functools.cache
def _advances(_font: str) -> Callable[[str], float]:
    """Return a function that gives the width of a character, cached for each font.

    Measuring whole lines would take longer than the layout.
    """
    font = require("matplotlib.font_manager", "plot").FontProperties(size=FONT_SIZE)
    metrics = require("matplotlib.textpath", "plot").text_to_path

    def width(text: str) -> float:
        return metrics.get_text_width_height_descent(text, font, ismath=False)[0]

    bars = width("||")
    return functools.cache(lambda character: width(f"|{character}|") - bars)
