"""What the interactive pictures show, as plain data for `diagram.js` and `scatter.js`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fca_pandas.arrays.set_text import format_sets
from fca_pandas.core._jit import Floats
from fca_pandas.frames.schema import set_column, sides
from fca_pandas.plotting.diagram import format_value
from fca_pandas.plotting.encoding import Encoding, merged, numbers_of, title_of
from fca_pandas.plotting.scene import ATTRIBUTE, Disc, Entry, Json, Scene, listings, printable
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import ResultTooLargeError

MAX_INTERACTIVE_CONCEPTS = 1500
_MAX_RULES = 20_000
_OBJECTS = 20  # that are named for each concept
_EXTENTS_AT_ONCE = 16
_PIXELS_PER_POINT = 1.4


def check_interactive(**given: bool) -> None:
    """Refuse the keywords of `plot` that are given though only a figure has a use for them."""
    if names := [name for name, is_given in given.items() if is_given]:
        raise ValueError(f"This {names[0]}= does not go with interactive=True. Leave out either.")
    require("anywidget", "browse")


def diagram_content(concepts: pd.DataFrame, scene: Scene) -> Json:
    """Return all of a diagram that stays the same when nodes move."""
    n = len(concepts)
    numeric = [c for name, c in concepts.items() if c.dtype.kind in "iuf" and name != "count"]
    objects = [""] * n
    counts: Sequence[int | None] = [None] * n
    if "extent" in concepts.columns:
        # The extents are listed a few at a time, since all of them may not fit into memory.
        sets, starts = set_column(concepts, "extent"), range(0, n, _EXTENTS_AT_ONCE)
        extents = [x for i in starts for x in listings(sets[i : i + _EXTENTS_AT_ONCE], _OBJECTS)]
        objects = [extent.joined() for extent in extents]
        counts = [extent.total for extent in extents]
    # A graded extent lists more objects than count as its own, so the frame's number comes first.
    if "count" in concepts.columns and concepts["count"].dtype.kind in "iuf":
        counts = concepts["count"].to_numpy(object, na_value=None).tolist()
    described = {
        "label": list(map(printable, concepts.index)),
        "intent": [listing.names for listing in listings(set_column(concepts, "intent"))],
        "count": counts,
        "objects": objects,
        "measures": _measures(numeric, n),
    }
    _, bottom, _, top = scene.bounds()
    return {
        "title": f"{n:,} concept{'s' * (n != 1)}",
        "height": int(np.clip(_PIXELS_PER_POINT * (top - bottom) + 60, 420, 720)),
        "key": _key(scene.key),
        "concepts": pd.DataFrame(described, dtype=object).to_dict("records"),
        "edges": [
            {"upper": int(upper), "lower": int(lower), "marked": bool(marked)}
            for upper, lower, marked in scene.lines
        ],
    }


def diagram_look(scene: Scene, xy: Floats, remark: str) -> Json:
    """Return the disc and the labels of each node, relative to its centre.

    A scene may have spread the positions `xy` to make room for labels. The page keeps the nodes
    where they were put and draws the rest smaller by `scale`, which is the same picture.
    """
    centres = scene.nodes()
    discs = scene.discs[: len(xy)]
    nodes: list[Json] = [_disc(x) | {"marked": bool(x.marked), "labels": []} for x in discs]
    for caption in scene.captions:
        if caption.disc is None:
            continue
        centre = centres[caption.disc]
        for text, at, box in zip(caption.lines, caption.anchors(), caption.boxes(), strict=True):
            label = {"text": text, "role": caption.role, "align": caption.align}
            label["at"] = (at - centre).round(2).tolist()
            label["box"] = (box - np.tile(centre, 2)).round(2).tolist()
            nodes[caption.disc]["labels"].append(label)
    drawn = np.ptp(centres, axis=0).max()
    scale = float(np.ptp(xy, axis=0).max() / drawn) if drawn else 1.0
    return {"nodes": nodes, "scale": scale, "line_width": scene.line_width, "remark": remark}


def scatter_content(
    rules: pd.DataFrame, x: pd.Series, y: pd.Series, look: Encoding, max_rules: int | None
) -> Json:
    """Return a dot for each place that has rules, and the text of each rule.

    A dot lists its rules by falling colour. It has the colour of the first and the greatest size.
    """
    n, max_rules = len(rules), max_rules or _MAX_RULES
    if n > max_rules:
        raise ResultTooLargeError(
            f"{n:,} rules are too many for an interactive plot, which holds the text of each. "
            "Choose fewer, as with .fca.prune() or .nlargest(5000, 'lift'), or raise "
            f"max_rules={max_rules}."
        )
    points = pd.DataFrame({"x": numbers_of(x, "x"), "y": numbers_of(y, "y")})
    places = len(points.dropna().drop_duplicates())
    if not places:
        raise ValueError("There are no rules to draw: none has a finite value on both axes.")
    radius = float(np.clip(24 / places**0.3, 2, 5))
    points["color"], color_key = look.colors(ATTRIBUTE)
    points["radius"], size_key = look.radii(radius, 0.6 * radius, 2.2 * radius)
    # An infinite value is drawn at the end of its axis, so the text tells such dots apart.
    points["where"] = _measures([x, y], n)
    if (shades := look.ramp()) is not None:
        points = points.iloc[np.argsort(-shades, kind="stable")]
    points = points.dropna(subset=["x", "y"]).rename_axis("rows").reset_index()
    summary = {"rows": list, "color": "first", "radius": "max", "where": _either}
    dots = points.groupby(["x", "y"], sort=False).agg(summary).reset_index()

    title = f"{len(points):,} rule{'s' * (len(points) != 1)} in {places:,} dot{'s' * (places != 1)}"
    if len(points) < n:
        title += f"; {n - len(points):,} more lack a value on an axis"
    labels = pd.Series(list(map(printable, rules.index)), name="row")
    shown = [labels, *(values for values in (look.color, look.size) if values is not None)]
    premises, conclusions = (format_sets(side.sets, side.dtype, None) for side in sides(rules))
    return {
        "title": title,
        "height": 520,
        "key": _key(merged(color_key, size_key)),
        "x": title_of(x),
        "y": title_of(y),
        "dots": dots[::-1].to_dict("records"),  # the strongest are drawn last
        "rules": list(map("{} → {}".format, premises, conclusions)),
        "measures": _measures(shown, n),
    }


def _measures(columns: Sequence[pd.Series], n: int) -> list[str]:
    """Return a text for each of `n` rows, such as `support 0.2, lift 3`."""
    texts = [
        [f"{name} {_number(value)}".lstrip() for value in column]
        for name, column in zip(map(title_of, columns), columns, strict=True)
    ]
    return list(map(", ".join, zip(*texts, strict=True))) if texts else [""] * n


def _number(value: object) -> str:
    """Return a short text, which is 1 only for 1: a confidence just below that has exceptions."""
    text = format_value(value, share=False)
    return f"{value:.12g}" if text == "1" and isinstance(value, float) else text


def _either(texts: pd.Series) -> str:
    return " or ".join(dict.fromkeys(texts))


def _disc(disc: Disc) -> Json:
    return {"radius": float(disc.radius), "top": disc.top, "bottom": disc.bottom}


def _key(rows: Sequence[Sequence[Entry]]) -> list[list[Json]]:
    return [
        [{"text": text, "sample": disc and _disc(disc)} for text, disc, _ in row]
        for row in rows
        if row
    ]
