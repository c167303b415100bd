"""Charts of tables, rules and subgroups: heat map, scatter plot, rule graph and ranked bars."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fca_pandas.arrays.chain import format_degree
from fca_pandas.arrays.degree_text import Level, as_level
from fca_pandas.arrays.graded_set import format_member
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import named_degrees
from fca_pandas.context.context import Context
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.measures import as_merits
from fca_pandas.frames.schema import are_dependencies, measure, numbers, set_column, sides
from fca_pandas.plotting import encoding
from fca_pandas.plotting.encoding import numbers_of, title_of
from fca_pandas.plotting.layout import dot, route
from fca_pandas.plotting.scene import (
    ATTRIBUTE,
    FAINT,
    FONT_SIZE,
    OBJECT,
    PAPER,
    PLAIN,
    Arrow,
    Caption,
    Disc,
    Listing,
    Scene,
    clipped,
    listings,
    new_axes,
    text_size,
)
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import ResultTooLargeError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap


_MAX_NAMED = 64  # rows or columns that each get a name and a grid line
_MAX_PIXELS = 500  # along an axis; beyond that, neighbouring cells are averaged
_MAX_VECTOR = 5000  # points that a PDF or SVG holds one by one
_ARROWS_PER_RULE = 10  # on average, at the limit of rules


def heat_map(context: Context, ax: Axes | None, cmap: str | Colormap | None) -> Axes:
    """Draw a context as a grid of cells, each shaded by its degree."""
    height, width = len(context.objects), len(context.attributes)
    if not height or not width:
        raise ValueError(f"There is nothing to draw: the table is {height} × {width}.")
    colors = require("matplotlib.colors", "plot")
    rows, columns = _named(height), _named(width)
    objects, attributes = _names(context.objects, rows), _names(context.attributes, columns)
    cells = _cells(context)
    averaged = cells.shape != (height, width)
    shaded = context.chain.graded or averaged
    cell = 20 if max(height, width) <= 20 else 12  # points
    upright = width > _MAX_NAMED or text_size(attributes)[0] > cell - 2
    if ax is None:
        across = cell * (width if width <= _MAX_NAMED else 0.6 * _MAX_NAMED)
        down = cell * (height if height <= _MAX_NAMED else 0.6 * _MAX_NAMED)
        across += text_size(objects)[0] + (80 if shaded else 16)
        down += (text_size(attributes)[0] if upright else FONT_SIZE) + 16
        ax = new_axes(across / 72, down / 72)
    darkest = (cells.max() or 1) if averaged else 1
    image = ax.imshow(
        cells,
        cmap or colors.LinearSegmentedColormap.from_list("degree", ["#f7f9fc", ATTRIBUTE]),
        # On an even scale, a large sparse table would look blank.
        colors.PowerNorm(0.25 if averaged and cells.mean() < 0.02 else 1, 0, darkest),
        extent=(-0.5, width - 0.5, height - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    ax.xaxis.tick_top()
    ax.set_xticks(columns, attributes, rotation=90 * upright, size=FONT_SIZE, **PLAIN)
    ax.set_yticks(rows, objects, size=FONT_SIZE, **PLAIN)
    ax.tick_params(length=0)
    ax.spines[:].set(color=FAINT, linewidth=0.6)
    ax.grid(visible=False)
    for draw, n, span in ((ax.hlines, height, width), (ax.vlines, width, height)):
        if n <= _MAX_NAMED:
            draw(np.arange(1, n) - 0.5, -0.5, span - 0.5, color="#d5dbe3", linewidth=0.6)
    if shaded:
        bar = ax.figure.colorbar(
            image,
            ax=ax,
            label="mean of the cells" if averaged else "degree",
            aspect=max(height / 2, 8) if height < 60 else 30,
        )
        bar.ax.tick_params(labelsize=FONT_SIZE)
        if not averaged and context.chain.steps <= 10:
            degrees = context.chain.degrees.tolist()
            bar.set_ticks(degrees, labels=_degree_names(context), **PLAIN)
    return ax


def _degree_names(context: Context) -> list[str]:
    """Return the text of each degree: its level's name, if all attributes have the same levels."""
    names = {context.levels.get(attribute) for attribute in context.attributes}
    shared = names.pop() if len(names) == 1 else None
    levels = [as_level(degree, shared) for degree in context.chain.degrees.tolist()]
    return [clipped(x.name) if isinstance(x, Level) else format_degree(x) for x in levels]


def _named(n: int) -> Ints:
    """Return the positions of the rows or columns that get a name: all, or a dozen of many."""
    return np.arange(n) if n <= _MAX_NAMED else np.linspace(0, n - 1, 12).round().astype(np.int64)


def _names(labels: pd.Index, positions: Ints) -> list[str]:
    return [clipped(label) for label in labels[positions]]


def _cells(context: Context) -> Floats:
    """Return the degrees, or their means over blocks. A large table is never made dense."""
    rows, sizes = context.rows, (len(context.objects), len(context.attributes))
    down, across = (np.arange(n) * min(n, _MAX_PIXELS) // n for n in sizes)
    areas = np.outer(np.bincount(down), np.bincount(across))
    pixels = np.repeat(down * areas.shape[1], rows.lengths) + across[rows.codes]
    degrees = context.chain.degrees[rows.ranks] if rows.graded else None
    return np.bincount(pixels, degrees, areas.size).reshape(areas.shape) / areas


def scatter(
    x: pd.Series,
    y: pd.Series,
    color: pd.Series | None,
    size: pd.Series | None,
    cmap: str | Colormap | None,
    ax: Axes | None,
) -> Axes:
    """Draw each rule as a point, placed by two measures and coloured by a third.

    High values of `color` are drawn last, so that the strongest rules are never hidden.
    """
    across, up = encoding.numbers_of(x, "x"), encoding.numbers_of(y, "y")
    places = max(_visible(across, up).sum(), 1)
    radius = float(np.clip(16 / places**0.3, 1.2, 3.6))
    radii, key = np.full(len(x), radius), list[encoding.Entry]()
    if size is not None:
        radii, key = encoding.radii(size, radius * 0.6, radius * 2.2)
    order, ramp = np.arange(len(x)), color is not None and color.dtype.kind in "iuf"
    paint: dict[str, Any] = {"color": ATTRIBUTE}
    if color is not None and ramp:
        shades = encoding.numbers_of(color, "color")
        order = np.argsort(np.nan_to_num(shades, nan=-np.inf), kind="stable")
        order = order[_visible(across[order], up[order], radii[order])]
        paint = {"c": shades[order], "cmap": cmap or "viridis", "plotnonfinite": True}
    elif color is not None:
        fills, color_key = encoding.colors(color, cmap)
        paint, key = {"color": fills}, color_key + key
    ax = ax or new_axes(5.6, 4)
    points = ax.scatter(
        across[order],
        up[order],
        (2 * radii[order]) ** 2,
        edgecolors="white",
        linewidths=0.4 if places <= 500 else 0,
        rasterized=len(order) > _MAX_VECTOR,
        **paint,
    )
    ax.set_xlabel(encoding.title_of(x), **PLAIN)
    ax.set_ylabel(encoding.title_of(y), **PLAIN)
    ax.locator_params(axis="x", nbins=5)  # supports have many digits
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#ececec", linewidth=0.6)
    ax.set_axisbelow(True)
    if color is not None and ramp:
        points.set_cmap(points.get_cmap().with_extremes(bad=encoding.MISSING))
        bar = ax.figure.colorbar(points, ax=ax, aspect=30)
        bar.set_label(encoding.title_of(color), **PLAIN)
        bar.ax.spines[:].set_visible(False)
    if key:
        _legend(ax, key, beside=not ramp)
    return ax


def _visible(*coordinates: Floats) -> Flags:
    """Tell which points no later point covers exactly. Many rules share their measures."""
    return ~pd.DataFrame(dict(enumerate(coordinates))).duplicated(keep="last").to_numpy()


def _legend(ax: Axes, key: list[encoding.Entry], beside: bool) -> None:
    """Add the key beside the axes, or above them if a colour bar stands beside them."""
    handles = [
        ax.plot([], [], "o", ms=2 * disc.radius, mfc=disc.top, mec="#555555", mew=0.5)[0]
        if disc
        else ax.plot([], [], " ")[0]
        for _, disc, _ in key
    ]
    place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(key)}
    if beside:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    style: dict[str, Any] = {
        "fontsize": "small",
        "frameon": False,
        "handletextpad": 0.2,
        "columnspacing": 0.6,
    }
    legend = ax.legend(handles, ["-"] * len(key), **place, **style)  # it would drop a name like _x
    for text, entry in zip(legend.get_texts(), key, strict=True):
        text.set(text=entry.text, **PLAIN)


def rule_graph(
    rules: pd.DataFrame,
    color: pd.Series | None,
    size: pd.Series | None,
    cmap: str | Colormap | None,
    max_rules: int,
) -> Scene:
    """Lay out rules as discs, with arrows from the premise and to the conclusion."""
    n = len(rules)
    if not n:
        raise ValueError("There are no rules to draw.")
    premises, conclusions = sides(rules)
    arrows = len(premises.sets.codes) + len(conclusions.sets.codes)
    if n > max_rules or arrows > _ARROWS_PER_RULE * max_rules:
        raise ResultTooLargeError(
            f"{n:,} rules with {arrows:,} arrows are too many for a graph. Choose fewer, as with "
            ".fca.prune(), .query('support > 0') or .nlargest(20, 'lift'), or raise "
            f"max_rules={max_rules}."
        )
    members, items = _items(premises, conclusions)
    texts = [[item] for item in items]
    fills, color_key = ([PAPER] * n, []) if color is None else encoding.colors(color, cmap)
    radii, size_key = (np.full(n, 5.0), []) if size is None else encoding.radii(size, 4, 9)

    # Nodes are the rules, then the items.
    inward = len(premises.sets.codes)
    tails = np.concatenate([n + members[:inward], conclusions.sets.owners])
    heads = np.concatenate([premises.sets.owners, n + members[inward:]])
    sizes = [*((2 * r, 2 * r) for r in radii), *(np.add(text_size(text), (6, 3)) for text in texts)]
    centres, graph = dot(
        np.array(sizes), tails, heads, round_nodes=n, rankdir="LR", nodesep=0.14, ranksep=0.55
    )
    scene = Scene(
        discs=[Disc(x, y, radii[i], fills[i], fills[i]) for i, (x, y) in enumerate(centres[:n])],
        arrows=[Arrow(*route(graph, *ends)) for ends in zip(tails, heads, strict=True)],
        captions=[
            Caption(x, y, text, "attribute")
            for (x, y), text in zip(centres[n:], texts, strict=True)
        ],
    )
    reading = [encoding.Entry("a rule, from its premise to its conclusion", encoding.sample())]
    encoding.add_key(scene, [reading, *encoding.merged(color_key, size_key)])
    return scene


def _items(premises: SetArray, conclusions: SetArray) -> tuple[Ints, list[str]]:
    """Return a number for each member of both sides, and the name of each number.

    An attribute that occurs at several degrees is one item for each degree.
    """
    sets, dtype = Sets.concat([premises.sets, conclusions.sets]), premises.dtype
    ranks = sets.ranks if sets.graded else np.full(len(sets.codes), dtype.chain.steps)
    pairs, numbers = np.unique(np.column_stack([sets.codes, ranks]), axis=0, return_inverse=True)
    members = dtype.objects[pairs[:, 0]]
    levels = dtype.levels if sets.graded else {}
    degrees = named_degrees(members, dtype.chain.degrees[pairs[:, 1]], levels)
    names = list(map(format_member, map(clipped, members), degrees))
    return numbers.ravel(), names


RANKING_MEASURES = ("lift", "confidence", "support")  # by default, the first that rules have

_LINE = 56  # characters of a label on one line
_MOST_MEMBERS = 6  # that are named on one side of a rule
_MOST_SUBGROUPS = 200
_GREY = "#666666"
# Sizes in inches, for text of 10 points.
_BAR_WIDTH, _CHARACTER_WIDTH, _LINE_HEIGHT, _GAP = 3.6, 0.078, 0.17, 0.11
_NO_BREAK = "\N{NO-BREAK SPACE}"


def ranked_bars(
    labels: Sequence[str],
    values: ArrayLike,
    *,
    measure: str,
    notes: Sequence[str] | None = None,
    baseline: float | None = None,
    baseline_label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one horizontal bar for each label, from top to bottom in the order given.

    Each bar has its value at its end, and its note in a column on the right. `measure` names the
    values. A dashed line marks the `baseline`, the value that would say nothing.
    """
    values = np.asarray(values, np.float64)
    labels = [textwrap.fill(label, _LINE, break_on_hyphens=False) for label in labels]
    line_counts = np.array([label.count("\n") + 1 for label in labels])
    heights = _GAP + _LINE_HEIGHT * line_counts
    centres = np.cumsum(heights) - heights / 2
    text_width = _CHARACTER_WIDTH * (_longest_line(labels) + _longest_line(notes or []))
    ax = ax or new_axes(_BAR_WIDTH + text_width, 0.9 + max(heights.sum(), 0.6), pad=0.1)

    lengths = np.nan_to_num(numbers_of(pd.Series(values), "x"))
    bars = ax.barh(centres, lengths, _LINE_HEIGHT, color=ATTRIBUTE)
    behind = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}  # it hides the baseline
    ax.bar_label(bars, [_figure(value) for value in values], padding=3, size="small", bbox=behind)
    ax.set_yticks(centres, labels, **PLAIN)
    ax.set_ylim(max(heights.sum(), _LINE_HEIGHT), 0)
    ax.margins(x=0.14)
    ax.set_xlabel(measure, **PLAIN)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)
    if baseline is not None:
        _mark_baseline(ax, baseline, baseline_label)
    if notes is not None:
        right = ax.secondary_yaxis("right")
        right.set_yticks(centres, notes, color=_GREY, size="small", **PLAIN)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    return ax


def rule_bars(rules: pd.DataFrame, values: pd.Series, most: int, ax: Axes | None) -> Axes:
    """Chart the `most` rules with the best values, each with how often it holds."""
    name = title_of(values)
    merits = as_merits(numbers_of(values, "x"), name)
    best = np.argsort(-merits, kind="stable")[:most]
    shown = rules.take(best)
    premises, conclusions = sides(shown)
    labels = [
        f"{premise} →{_NO_BREAK}{conclusion}"
        for premise, conclusion in zip(_set_labels(premises), _set_labels(conclusions), strict=True)
    ]
    ax = ranked_bars(
        labels,
        values.to_numpy(np.float64, na_value=np.nan)[best],
        measure=name,
        notes=_reliability(shown),
        baseline=1.0 if name == "lift" else None,
        baseline_label="chance",
        ax=ax,
    )
    if len(shown) < len(rules):
        ax.set_xlabel(f"{name}: the best {len(shown):,} of {len(rules):,} rules", **PLAIN)
    return ax


def subgroup_bars(subgroups: pd.DataFrame, by: str | None, ax: Axes | None) -> Axes:
    """Chart the subgroups in their order, each with its size."""
    # Rules are drawn so with plot("bars"), which should not fail here.
    if by is None or (by == "bars" and by not in subgroups):
        by = "weight" if "weight" in subgroups and "mean" not in subgroups else "mean"
    if by not in subgroups:
        raise KeyError(f"The frame has no column {by!r} to draw. Name another with by=.")
    if len(subgroups) > _MOST_SUBGROUPS:
        raise ValueError(
            f"{len(subgroups):,} bars would not be legible. Select some, as with .head(20)."
        )
    labels = _set_labels(set_column(subgroups, "description"))
    if "class" in subgroups:
        labels = [f"{x} → {clipped(y)}" for x, y in zip(labels, subgroups["class"], strict=True)]
    counts = measure(subgroups, "count")
    baseline = 1.0 if by == "lift" else None
    if by == "mean":
        baseline = _overall_mean(subgroups)
    return ranked_bars(
        labels,
        numbers(subgroups, by),
        measure=clipped(by),
        notes=None if np.isnan(counts).any() else [f"{count:,.0f} rows" for count in counts],
        baseline=baseline,
        baseline_label=None if baseline is None else f"all rows: {_figure(baseline)}",
        ax=ax,
    )


def _overall_mean(subgroups: pd.DataFrame) -> float | None:
    """Return the mean of all rows, if the subgroups' means and lifts agree on it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        means = numbers(subgroups, "mean") / measure(subgroups, "lift")
    means = means[np.isfinite(means)]
    return float(means[0]) if len(means) and np.allclose(means, means[0], 0.01, 0) else None


def _set_labels(sets: SetArray) -> list[str]:
    """Return each set as text, with the spaces within a member such that no line breaks there."""
    texts = []
    for names, total in listings(sets, _MOST_MEMBERS):
        whole_names = [clipped(name, _LINE - 4).replace(" ", _NO_BREAK) for name in names]
        texts.append(Listing(whole_names, total).joined() or "{}")
    return texts


def _reliability(rules: pd.DataFrame) -> list[str] | None:
    """Return a note such as "43% of 1,072 rows" for each rule, as far as the frame tells it."""
    confidences: Floats = measure(rules, "confidence")
    if are_dependencies(rules) or not (confidences > 0).all():
        return None
    premise_counts = measure(rules, "count") / confidences
    # Rounding must not make a rule with exceptions look exact.
    shares = np.where(confidences < 1, np.minimum(confidences, 0.99), 1)
    if np.isnan(premise_counts).any():
        return [f"{share:.0%} of the time" for share in shares]
    return [
        f"{share:.0%} of {n:,.0f} rows" for share, n in zip(shares, premise_counts, strict=True)
    ]


def _mark_baseline(ax: Axes, baseline: float, label: str | None) -> None:
    ax.axvline(baseline, color=OBJECT, linewidth=0.8, linestyle=(0, (3, 3)))
    if label:
        ax.annotate(
            label,
            (baseline, 1),
            (0, 2),
            xycoords=ax.get_xaxis_transform(),
            textcoords="offset points",
            ha="center",
            va="bottom",
            color=_GREY,
            size="small",
            **PLAIN,
        )


def _longest_line(texts: Sequence[str]) -> int:
    return max((len(line) for text in texts for line in text.split("\n")), default=0)


def _figure(value: float) -> str:
    """Return a value with three digits, or as a whole number if it has more."""
    if np.isnan(value):
        return "unknown"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
