"""A concept frame as a line (Hasse) diagram."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays.inputs import ColumnLike, ConceptsLike, FrameLike, as_pandas
from fca_pandas.arrays.labels import mention
from fca_pandas.core._jit import Flags, Floats
from fca_pandas.frames.schema import set_column
from fca_pandas.lattice.concepts import names_one, rows_of
from fca_pandas.lattice.order import Order, reduced_labels
from fca_pandas.plotting._annealing import Graph
from fca_pandas.plotting.encoding import Encoding, add_key, aligned, column_of, merged, sample
from fca_pandas.plotting.layout import Layout, lay_out, lay_out_at
from fca_pandas.plotting.scene import (
    ATTRIBUTE_FILL,
    LINE,
    OBJECT,
    PAPER,
    Caption,
    Disc,
    Entry,
    Line,
    Role,
    Scene,
    clipped,
    listings,
    text_size,
    wrap,
)
from fca_pandas.runtime.checks import check_choice, check_optional_size
from fca_pandas.runtime.limits import ResultTooLargeError

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

Positions: TypeAlias = FrameLike | Mapping[Hashable, Sequence[float]]

MAX_CONCEPTS = 300
_EDGES_PER_CONCEPT = 6  # on average, at the limit of concepts
_MAX_NAMED, _MAX_NUMBERED = 200, 40  # objects that are worth listing, with names or just numbers
_ALIGNMENTS: dict[int, Literal["left", "center", "right"]] = {-1: "right", 0: "center", 1: "left"}


@dataclasses.dataclass(frozen=True)
class Style:
    """The keywords of `plot` and `to_tikz`, which document them, but for the positions."""

    labels: Literal["reduced", "full"] | None = "reduced"
    objects: ColumnLike | None = "auto"
    color: ColumnLike | None = None
    size: ColumnLike | None = None
    cmap: str | Colormap | None = None
    highlight: ConceptsLike | None = None
    legend: bool = True
    max_lines: int | None = 4
    max_concepts: int = MAX_CONCEPTS
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("labels", self.labels, ("reduced", "full", None))
        check_optional_size("max_lines", self.max_lines)

    @property
    def halved(self) -> bool:
        """Whether the halves of a disc show that an attribute or an object stands at it."""
        return self.labels == "reduced" and self.color is None


def diagram(concepts: pd.DataFrame, style: Style, pos: Positions | None = None) -> Scene:
    """Return the scene of a line diagram. Disc `i` stands for row `i`; those of the key follow."""
    n = len(concepts)
    if not n:
        raise ValueError("There are no concepts to draw.")
    _check_size(n > style.max_concepts, f"{n:,} concepts", style)
    order = Order.of_frame(concepts)
    upper, lower = order.covers()
    most_edges = _EDGES_PER_CONCEPT * style.max_concepts
    _check_size(len(upper) > most_edges, f"{len(upper):,} edges", style)

    marked = _marked(concepts, as_pandas(style.highlight))
    above, below, role, reading = _texts(concepts, order, style)
    look, radius = Encoding(concepts, style.color, style.size, style.cmap), 5.0 if n <= 80 else 3.5
    tops, color_key = look.colors(PAPER)
    radii, size_key = look.radii(radius, 0.6 * radius, 2 * radius)
    bottoms = tops
    if style.halved:
        tops = [ATTRIBUTE_FILL if text else PAPER for text in above]
        bottoms = [OBJECT if text and role == "object" else PAPER for text in below]

    texts = list(zip(above, below, strict=True))
    boxes = np.array([[text_size(text) for text in pair] for pair in texts])
    layout = _layout(Graph(upper, lower, radii, boxes), concepts.index, pos, style.seed)
    xy = layout.nodes.tolist()
    roles: tuple[Role, Role] = "attribute", role
    scene = Scene(
        discs=[Disc(x, y, radii[v], tops[v], bottoms[v], marked[v]) for v, (x, y) in enumerate(xy)],
        lines=[Line(a, b, marked[a] and marked[b]) for a, b in zip(upper, lower, strict=True)],
        captions=[
            Caption(x, y, texts[v][k], roles[k], _ALIGNMENTS[layout.sides[v, k]], v)
            for v in range(n)
            for k, (x, y) in enumerate(layout.labels[v])
            if texts[v][k]
        ],
        line_width=0.8 if len(upper) <= 200 else 0.5,
        names=_names(concepts.index),
    )
    if style.legend:
        add_key(scene, [*reading, *merged(color_key, size_key)])
    return scene


def _check_size(too_many: bool, what: str, style: Style) -> None:
    if too_many:
        raise ResultTooLargeError(
            f"{what} are too many for a readable diagram. Choose fewer concepts: the most frequent "
            "with .head(50) or concepts(min_support=...), or a part with .query(...) or "
            ".fca.subconcepts(label). df.fca.browse() walks a lattice of any size. To draw them "
            f"anyway, raise max_concepts={style.max_concepts}."
        )


def _given_positions(pos: Positions, index: pd.Index, graph: Graph) -> Floats:
    """Return the x and y that `pos` gives each row, if they make a line diagram."""
    if isinstance(pos, Mapping):
        if any(np.shape(point) != (2,) for point in pos.values()):
            raise ValueError("pos= must give each index label a pair (x, y).")
        labels = pd.Index(list(pos), tupleize_cols=isinstance(index, pd.MultiIndex))
        pos = pd.DataFrame(list(map(tuple, pos.values())), labels, ["x", "y"])
    if not isinstance(pos, pd.DataFrame) or [list(pos).count(name) for name in "xy"] != [1, 1]:
        raise TypeError(
            "pos= takes a DataFrame with the columns x and y, as .fca.layout() returns it, or a "
            "mapping from index labels to pairs (x, y)."
        )
    columns = [aligned(pos[name], index, "pos=") for name in "xy"]
    for column in columns:
        if column.dtype.kind not in "iuf":
            raise TypeError(f"pos= needs numbers, but {column.name} holds {column.dtype}.")
    xy = np.column_stack([column.to_numpy(float, na_value=np.nan) for column in columns])
    if len(unplaced := index[~np.isfinite(xy).all(axis=1)]):
        raise ValueError(f"pos= has no finite position for the rows {mention(unplaced)}.")
    if len(wrong := np.flatnonzero(xy[graph.upper, 1] <= xy[graph.lower, 1])):
        upper, lower = graph.upper[wrong[:1]], graph.lower[wrong[:1]]
        raise ValueError(
            f"pos= turns {len(wrong):,} of the edges upside down or level. Row "
            f"{mention(index[upper])} is more general than row {mention(index[lower])} and needs "
            f"the greater y, but they have {xy[upper[0], 1]:g} and {xy[lower[0], 1]:g}."
        )
    if len(stacked := index[pd.DataFrame(xy).duplicated(keep=False).to_numpy()]):
        raise ValueError(f"pos= puts nodes on top of each other: the rows {mention(stacked)}.")
    return xy


def _layout(graph: Graph, index: pd.Index, pos: Positions | None, seed: int) -> Layout:
    if pos is None:
        return lay_out(graph, seed)
    layout = lay_out_at(graph, _given_positions(as_pandas(pos), index, graph), seed)
    if len(layout.overlapping):
        warnings.warn(
            "With these positions a node lies on an edge that is not its own, or a label overlaps. "
            f"Move one of the rows {mention(index[layout.overlapping])}.",
            stacklevel=4,
        )
    return layout


def _names(index: pd.Index) -> list[str]:
    """Name the nodes after their index labels if those are integers, and else by position."""
    numbered = index.dtype.kind in "iu" and not index.hasnans
    return [f"c{number}" for number in (index if numbered else range(len(index)))]


def _marked(concepts: pd.DataFrame, highlight: Any) -> Flags:
    """Tell which rows to highlight, given a mask, a frame or row of concepts, or index labels."""
    marked = np.zeros(len(concepts), np.bool_)
    if highlight is None:
        return marked
    if isinstance(highlight, pd.DataFrame):  # it may hold more than is drawn
        return set_column(concepts, "intent").isin(set_column(highlight, "intent"))
    if isinstance(highlight, Iterator):
        highlight = list(highlight)
    if not names_one(highlight) and pd.api.types.infer_dtype(highlight) == "boolean":
        return column_of(concepts, highlight, "highlight").to_numpy(bool, na_value=False)
    marked[rows_of(concepts, highlight)] = True
    return marked


def _texts(
    concepts: pd.DataFrame, order: Order, style: Style
) -> tuple[list[list[str]], list[list[str]], Role, list[list[Entry]]]:
    """Return the lines above and below each node, the role of those below, and their key."""

    def lines(frame: pd.DataFrame, name: str) -> list[list[str]]:
        limit = style.max_lines and style.max_lines * LINE // 3
        return [wrap(x, style.max_lines) for x in listings(set_column(frame, name), limit)]

    above = below = [list[str]() for _ in range(order.n)]
    reduced = style.labels == "reduced"
    sets = reduced_labels(concepts, order) if reduced else concepts
    key: list[list[Entry]] = []
    role: Role = "note"
    if style.labels is not None:
        above = lines(sets, "attributes" if reduced else "intent")
        what = "attributes, held by all objects at or below it" if reduced else "all its attributes"
        if any(above):
            disc = sample(ATTRIBUTE_FILL, PAPER) if style.halved else None
            key.append([Entry(f"Above a node: {what}", disc, "attribute")])
    objects = _choose_objects(concepts, sets, style)
    if isinstance(objects, str) and objects == "names":
        set_column(concepts.iloc[:0], "extent")  # says so if there is none
        below, role = lines(sets, "objects" if reduced else "extent"), "object"
        what = "objects, with all attributes at or above it" if reduced else "all its objects"
        if any(below):
            disc = sample(PAPER, OBJECT) if style.halved else None
            key.append([Entry(f"Below a node: {what}", disc, "object")])
    elif objects is not None:
        values = column_of(concepts, objects, "objects")
        below = [[format_value(x, values.name == "support")] for x in values]
        meanings = {"count": "the number of its objects", "support": "its share of the objects"}
        if values.name is not None:
            meaning = meanings.get(str(values.name), clipped(values.name))
            key.append([Entry(f"Below a node: {meaning}")])
    return above, below, role, key


def _choose_objects(concepts: pd.DataFrame, sets: pd.DataFrame, style: Style) -> ColumnLike | None:
    """Decide what `objects="auto"` means: names if they are few, and otherwise a count."""
    if not (isinstance(style.objects, str) and style.objects == "auto"):
        return style.objects
    if style.labels is None:
        return None
    fallback = next((name for name in ("count", "support") if name in concepts.columns), None)
    if "extent" not in concepts.columns:
        return fallback
    objects = set_column(concepts, "extent").dtype.universe
    few = len(objects) <= (_MAX_NUMBERED if objects.dtype.kind in "iu" else _MAX_NAMED)
    if few and style.labels == "reduced":  # in an iceberg, each object is at many lowest nodes
        few = len(set_column(sets, "objects").sets.codes) <= _MAX_NAMED
    return "names" if few or fallback is None else fallback


def format_value(value: object, share: bool) -> str:
    """Return a cell as short text, and as a percentage if it is a `share`."""
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, float | np.floating):
        return f"{100 * value:.3g}%" if share else f"{value:.3g}"
    return f"{value:,}" if pd.api.types.is_integer(value) else clipped(value, LINE)
