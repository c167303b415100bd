"""Drawing a scene on matplotlib axes. Importing this module imports matplotlib."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import TransformedPatchPath

from fca_pandas.plotting.scene import (
    ACCENT,
    FAINT,
    FONT_SIZE,
    INK,
    PAPER,
    PLAIN,
    TEXT_COLORS,
    Arrow,
    Disc,
    Scene,
    new_axes,
)

_MAX_INCHES = 40


def draw(scene: Scene, ax: Axes | None, fontsize: float) -> Axes:
    """Draw on `ax`, or on a new figure of the size at which the text has `fontsize`."""
    if not (isinstance(fontsize, Real) and fontsize > 0):
        raise ValueError(f"fontsize must be a number of points above 0, not {fontsize!r}.")
    left, bottom, right, top = scene.bounds()
    if ax is None:
        inches = np.array([right - left, top - bottom]) / 72 * fontsize / FONT_SIZE
        width, height = inches * min(1, _MAX_INCHES / inches.max())
        ax = new_axes(width, height, pad=0)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", facecolor=PAPER)
    for part in (ax.xaxis, ax.yaxis, *ax.spines.values()):
        part.set_visible(False)
    strokes = [_lines(scene), _backgrounds(scene), *_discs(scene), *_arrows(scene.arrows)]
    for collection in strokes:
        collection.set_transform(ax.transData)
        ax.add_collection(collection, autolim=False)
    ax.add_artist(_Rescaler(strokes, _captions(scene, ax)))
    return ax


class _Rescaler(Artist):
    """Scales text and strokes with the axes, so that nothing collides at any size or zoom."""

    zorder = -1  # drawn first

    def __init__(self, strokes: list[Any], texts: list[Text]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._strokes = [(stroke, np.array(stroke.get_linewidth())) for stroke in strokes]
        self._texts = texts

    def draw(self, renderer: Any) -> None:
        assert self.axes
        scale = abs(self.axes.transData.get_matrix()[0, 0]) / renderer.points_to_pixels(1)
        size = max(FONT_SIZE * scale, 1 / renderer.points_to_pixels(1))  # FreeType needs a pixel
        for text in self._texts:
            text.set_fontsize(size)
        for stroke, widths in self._strokes:
            stroke.set_linewidth(widths * scale)


def _lines(scene: Scene) -> LineCollection:
    lines = sorted(scene.lines, key=lambda line: line.marked)
    centres = [(disc.x, disc.y) for disc in scene.discs]
    return LineCollection(
        [[centres[line.upper], centres[line.lower]] for line in lines],
        colors=[ACCENT if line.marked else FAINT for line in lines],
        linewidths=[1.8 if line.marked else scene.line_width for line in lines] or [0],
        zorder=1,
        snap=False,
        gid="edges",
    )


def _backgrounds(scene: Scene) -> PolyCollection:
    """Return translucent boxes that keep a label readable where an edge passes behind it."""
    boxes = np.array([box for caption in scene.captions for box in caption.boxes()]).reshape(-1, 4)
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    return PolyCollection(list(corners), facecolors=PAPER, alpha=0.75, linewidths=0, zorder=2)


def _discs(scene: Scene) -> list[PathCollection]:
    """Return the fills of the discs, their upper halves, and their outlines."""

    def shapes(unit: Path, discs: list[Disc], **style: Any) -> PathCollection:
        paths = [Path(np.asarray(unit.vertices) * d.radius + (d.x, d.y), unit.codes) for d in discs]
        return PathCollection(paths, zorder=3, snap=False, **style)

    discs, circle = scene.discs, Path.unit_circle()
    halved = [disc for disc in discs if disc.top != disc.bottom]
    inks = [ACCENT if disc.marked else INK for disc in discs]
    widths = [1.8 if disc.marked else 0.8 for disc in discs]
    return [
        shapes(circle, discs, facecolors=[disc.bottom for disc in discs], linewidths=0),
        shapes(Path.wedge(0, 180), halved, facecolors=[disc.top for disc in halved], linewidths=0),
        shapes(circle, discs, facecolors="none", edgecolors=inks, linewidths=widths, gid="nodes"),
    ]


def _arrows(arrows: Sequence[Arrow]) -> list[PathCollection]:
    """Return the shafts and the heads, if there are any arrows."""
    if not arrows:
        return []
    shafts, heads = [], []
    for controls, tip in arrows:
        shafts.append(Path(controls, [Path.MOVETO] + [Path.CURVE4] * (len(controls) - 1)))
        end = controls[-1]
        across = (tip - end)[::-1] * (0.35, -0.35)
        heads.append(Path([tip, end + across, end - across, tip], closed=True))
    return [
        PathCollection(shafts, facecolors="none", edgecolors=FAINT, linewidths=0.8, gid="arrows"),
        PathCollection(heads, facecolors=FAINT, linewidths=0),
    ]


def _captions(scene: Scene, ax: Axes) -> list[Text]:
    """Add one text for each line, since line spacing differs between versions of matplotlib."""
    # `ax.text` would parse keywords and make a clip path for each line, which is slow.
    clip = TransformedPatchPath(ax.patch)
    texts = []
    for caption in scene.captions:
        color, slanted = TEXT_COLORS[caption.role], caption.role == "object"
        font = FontProperties(size=FONT_SIZE, style="italic" if slanted else "normal")
        for (x, y), line in zip(caption.anchors(), caption.lines, strict=True):
            text = Text(x, y, line, color=color, fontproperties=font, **PLAIN)
            text.set_horizontalalignment(caption.align)
            text.set_zorder(2.5)
            text.set_gid(caption.role)
            text.set_clip_path(clip)
            text.set_in_layout(False)
            texts.append(text)
            ax.add_artist(text)
    return texts
