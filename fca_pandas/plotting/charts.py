"""Charts of tables, rules and subgroups: heat map, scatter plot, rule graph and ranked bars.

The rule graph is a `Scene`, like a line diagram. The others are ordinary matplotlib charts.
"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fca_pandas.arrays.graded_set import format_member
from fca_pandas.arrays.inputs import ColumnLike
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import named_degrees
from fca_pandas.context.context import Context
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.measures import as_merits
from fca_pandas.frames.schema import are_dependencies, measure, numbers, set_column, sides
from fca_pandas.plotting import encoding
from fca_pandas.plotting.encoding import Encoding, column_of, numbers_of, title_of
from fca_pandas.plotting.layout import arrow_of, dot
from fca_pandas.plotting.scene import (
    ATTRIBUTE,
    FAINT,
    FONT_SIZE,
    OBJECT,
    PAPER,
    PLAIN,
    Caption,
    Disc,
    Entry,
    Listing,
    Scene,
    clipped,
    degree_names,
    listings,
    new_axes,
    text_size,
)
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import ResultTooLargeError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap


# Of the heat map:
_MAX_NAMED = 64  # rows or columns that each get a name and a grid line
_MAX_PIXELS = 500  # along an axis; beyond that, neighbouring cells are averaged

# Of the scatter plot and the graph:
_MAX_VECTOR = 5000  # points that a PDF or SVG holds one by one
_ARROWS_PER_RULE = 10  # on average, at the limit of rules

# Of the ranked bars:
_LINE = 56  # characters of a label on one line
_MOST_MEMBERS = 6  # that are named on one side of a rule
_MOST_SUBGROUPS = 200
_GREY = "#666666"
# Sizes in inches, for text of 10 points.
_BAR_WIDTH, _CHARACTER_WIDTH, _LINE_HEIGHT, _GAP = 3.6, 0.078, 0.17, 0.11
_NO_BREAK = "\N{NO-BREAK SPACE}"


# The heat map of a table


def heat_map(context: Context, ax: Axes | None, cmap: str | Colormap | None) -> Axes:
    """Draw a context as a grid of cells, each shaded by its degree."""
    height, width = len(context.objects), len(context.attributes)
    if not height or not width:
        raise ValueError(f"There is nothing to draw: the table is {height} × {width}.")
    colors = require("matplotlib.colors", "plot")
    (rows, objects), (columns, attributes) = _named(context.objects), _named(context.attributes)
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
        meaning = "mean of the cells" if averaged else "degree"
        slimness = max(height / 2, 8) if height < 60 else 30
        bar = ax.figure.colorbar(image, ax=ax, label=meaning, aspect=slimness)
        bar.ax.tick_params(labelsize=FONT_SIZE)
        if not averaged and context.chain.steps <= 10:
            # The ticks bear the names of levels only if all attributes have the same.
            levels = {context.levels.get(attribute) for attribute in context.attributes}
            names = degree_names(context.chain, levels.pop() if len(levels) == 1 else None)
            bar.set_ticks(list(context.chain.degrees), labels=[*map(clipped, names)], **PLAIN)
    return ax


def _named(labels: pd.Index) -> tuple[Ints, list[str]]:
    """Return which rows or columns get a name (all, or a dozen of many), and those names."""
    n = len(labels)
    chosen = np.arange(n) if n <= _MAX_NAMED else np.linspace(0, n - 1, 12).round().astype(np.int64)
    return chosen, [clipped(label) for label in labels[chosen]]


def _cells(context: Context) -> Floats:
    """Return the degrees, or their means over blocks. A large table is never made dense."""
    rows, sizes = context.rows, (len(context.objects), len(context.attributes))
    down, across = (np.arange(n) * min(n, _MAX_PIXELS) // n for n in sizes)
    areas = np.outer(np.bincount(down), np.bincount(across))
    pixels = np.repeat(down * areas.shape[1], rows.lengths) + across[rows.codes]
    degrees = context.chain.degrees[rows.ranks] if rows.graded else None
    return np.bincount(pixels, degrees, areas.size).reshape(areas.shape) / areas


# Rules as a scatter plot and as a graph


def horizontal(rules: pd.DataFrame, x: ColumnLike, usual: Sequence[str]) -> pd.Series:
    """Return the values of `x=`, where "auto" is the first of the `usual` columns that there is."""
    if isinstance(x, str) and x == "auto":
        x = next((name for name in usual if name in rules.columns), None)
        if x is None:
            raise ValueError(
                f"These rules have no {usual[0]!r}. Measure them with df.fca.score(rules), or "
                "draw them with kind='graph'."
            )
    return column_of(rules, x, "x")


def scatter(x: pd.Series, y: pd.Series, look: Encoding, ax: Axes | None) -> Axes:
    """Draw each rule as a point, placed by two measures and coloured by a third.

    High values of the colour are drawn last, so that the strongest rules are never hidden.
    """
    across, up = numbers_of(x, "x"), numbers_of(y, "y")
    places = max(_visible(across, up).sum(), 1)
    radius = float(np.clip(16 / places**0.3, 1.2, 3.6))
    radii, key = look.radii(radius, radius * 0.6, radius * 2.2)
    order, shades = np.arange(len(x)), look.ramp()
    paint: dict[str, Any] = {"color": ATTRIBUTE}
    if shades is not None:
        order = np.argsort(np.nan_to_num(shades, nan=-np.inf), kind="stable")
        order = order[_visible(across[order], up[order], radii[order])]
        paint = {"c": shades[order], "cmap": look.cmap or "viridis", "plotnonfinite": True}
    elif look.color is not None:
        paint["color"], color_key = look.colors(ATTRIBUTE)
        key = color_key + key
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
    ax.set_xlabel(title_of(x), **PLAIN)
    ax.set_ylabel(title_of(y), **PLAIN)
    ax.locator_params(axis="x", nbins=5)  # supports have many digits
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#ececec", linewidth=0.6)
    ax.set_axisbelow(True)
    if shades is not None:
        points.set_cmap(points.get_cmap().with_extremes(bad=encoding.MISSING))
        bar = ax.figure.colorbar(points, ax=ax, aspect=30)
        bar.set_label(title_of(look.color), **PLAIN)
        bar.ax.spines[:].set_visible(False)
    if key:
        _legend(ax, key, beside=shades is None)
    return ax


def _visible(*coordinates: Floats) -> Flags:
    """Tell which points no later point covers exactly. Many rules share their measures."""
    return ~pd.DataFrame(dict(enumerate(coordinates))).duplicated(keep="last").to_numpy()


def _legend(ax: Axes, key: list[Entry], beside: bool) -> None:
    """Add the key beside the axes, or above them if a colour bar stands beside them."""
    handles = [
        ax.plot([], [], "o", ms=2 * disc.radius, mfc=disc.top, mec="#555555", mew=0.5)[0]
        if disc
        else ax.plot([], [], " ")[0]
        for _, disc, _ in key
    ]
    style: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(key)}
    if beside:
        style = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    style |= {"fontsize": "small", "frameon": False, "handletextpad": 0.2, "columnspacing": 0.6}
    legend = ax.legend(handles, ["-"] * len(key), **style)  # it would drop a name like _x
    for text, entry in zip(legend.get_texts(), key, strict=True):
        text.set(text=entry.text, **PLAIN)


def rule_graph(rules: pd.DataFrame, look: Encoding, max_rules: int) -> Scene:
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
    fills, color_key = look.colors(PAPER)
    radii, size_key = look.radii(5.0, 4, 9)

    # Nodes are the rules, then the items.
    inward = len(premises.sets.codes)
    tails = np.concatenate([n + members[:inward], conclusions.sets.owners])
    heads = np.concatenate([premises.sets.owners, n + members[inward:]])
    sizes = [*((2 * r, 2 * r) for r in radii), *(np.add(text_size([x]), (6, 3)) for x in items)]
    xy, graph = dot(
        np.array(sizes), tails, heads, round_nodes=n, rankdir="LR", nodesep=0.14, ranksep=0.55
    )
    scene = Scene(
        [Disc(x, y, radii[i], fills[i], fills[i]) for i, (x, y) in enumerate(xy[:n])],
        [Caption(x, y, [items[i]], "attribute") for i, (x, y) in enumerate(xy[n:])],
        arrows=[arrow_of(graph, *ends) for ends in zip(tails, heads, strict=True)],
    )
    reading = [Entry("a rule, from its premise to its conclusion", encoding.sample())]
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


# Ranked bars of rules and of subgroups


def rule_bars(rules: pd.DataFrame, x: ColumnLike, most: int, ax: Axes | None) -> Axes:
    """Chart the `most` rules with the best values of `x`, each with how often it holds."""
    values = horizontal(rules, x, ["lift", "confidence", "support"])
    name = title_of(values)
    merits = as_merits(numbers_of(values, "x"), name)
    best = np.argsort(-merits, kind="stable")[:most]
    shown = rules.take(best)
    premises, conclusions = sides(shown)
    labels = [
        f"{premise} →{_NO_BREAK}{conclusion}"
        for premise, conclusion in zip(_set_labels(premises), _set_labels(conclusions), strict=True)
    ]
    lengths = values.to_numpy(np.float64, na_value=np.nan)[best]
    ax = _ranked_bars(labels, lengths, _reliability(shown), ax)
    choice = f": the best {len(shown):,} of {len(rules):,} rules" if len(shown) < len(rules) else ""
    ax.set_xlabel(name + choice, **PLAIN)
    if name == "lift":
        _mark_baseline(ax, 1.0, "chance")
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
    notes = None if np.isnan(counts).any() else [f"{count:,.0f} rows" for count in counts]
    ax = _ranked_bars(labels, numbers(subgroups, by), notes, ax)
    ax.set_xlabel(clipped(by), **PLAIN)
    if by == "lift":
        _mark_baseline(ax, 1.0, "all rows: 1")
    elif by == "mean" and (mean := _overall_mean(subgroups)) is not None:
        _mark_baseline(ax, mean, f"all rows: {_figure(mean)}")
    return ax


def _ranked_bars(
    labels: Sequence[str], values: Floats, notes: Sequence[str] | None, ax: Axes | None
) -> Axes:
    """Draw one horizontal bar for each label, from top to bottom in the order given.

    Each bar has its value at its end, and its note in a column on the right.
    """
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
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)
    if notes is not None:
        right = ax.secondary_yaxis("right")
        right.set_yticks(centres, notes, color=_GREY, size="small", **PLAIN)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    return ax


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


def _mark_baseline(ax: Axes, baseline: float, label: str) -> None:
    """Draw a dashed line at the value that would say nothing, with a label just above the chart."""
    ax.axvline(baseline, color=OBJECT, linewidth=0.8, linestyle=(0, (3, 3)))
    top = ax.get_xaxis_transform()  # x is a value, and y a share of the height
    note = ax.annotate(label, (baseline, 1), (0, 2), xycoords=top, textcoords="offset points")
    note.set(ha="center", va="bottom", color=_GREY, size="small", **PLAIN)


def _longest_line(texts: Sequence[str]) -> int:
    return max((len(line) for text in texts for line in text.split("\n")), default=0)


def _figure(value: float) -> str:
    """Return a value with three digits, or as a whole number if it has more."""
    if np.isnan(value):
        return "unknown"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
