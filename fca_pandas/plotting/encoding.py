"""Showing a column as the colour or the size of discs, with the key that explains it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fca_pandas.arrays.inputs import ColumnLike, SameTable
from fca_pandas.arrays.labels import mention, positions, same
from fca_pandas.core._jit import Floats, Ints
from fca_pandas.plotting.scene import (
    LINE_HEIGHT,
    PAPER,
    Caption,
    Disc,
    Entry,
    Scene,
    clipped,
    text_size,
)
from fca_pandas.runtime.checks import require

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

MISSING = "#d9d9d9"
_MAX_CATEGORIES = 20
_SAMPLE = 4.5  # the radius of a disc in the key


class Encoding:
    """The columns, if any, that give each row of a frame its colour and its size."""

    def __init__(
        self, frame: pd.DataFrame, color: ColumnLike, size: ColumnLike, cmap: str | Colormap | None
    ) -> None:
        self.n, self.cmap = len(frame), cmap
        self.color = None if color is None else column_of(frame, color, "color")
        self.size = None if size is None else column_of(frame, size, "size")

    def ramp(self) -> Floats | None:
        """Return the numbers that the colours show, or None if they show no numbers."""
        if self.color is None or self.color.dtype.kind not in "iuf":
            return None
        return numbers_of(self.color, "color")

    def colors(self, plain: str) -> tuple[list[str], list[Entry]]:
        """Return a colour for each row, and the key. Without a column, all are `plain`.

        Numbers are coloured on a ramp, and anything else from a palette.
        """
        if self.color is None:
            return [plain] * self.n, []
        mpl = require("matplotlib", "plot")
        # The shades of the key's samples are computed after those of the rows.
        if (numbers := self.ramp()) is not None:
            ticks, names = _ticks(numbers)
            ramp, missing = mpl.colormaps.get_cmap(self.cmap or "viridis"), np.isnan(numbers)
            shades = ramp(_shares(np.append(numbers, ticks), numbers))
        else:
            codes, names = _categories(self.color)
            default, missing = "tab10" if len(names) <= 10 else "tab20", codes < 0
            palette = mpl.colormaps.get_cmap(self.cmap or default)
            step = 1 if palette.N <= _MAX_CATEGORIES else (palette.N - 1) // max(len(names) - 1, 1)
            shades = palette(np.append(codes, np.arange(len(names))) * step % palette.N)
        found = [mpl.colors.to_hex(shade) for shade in shades]
        key = [Entry(name, sample(x)) for name, x in zip(names, found[self.n :], strict=True)]
        key += [Entry("missing", sample(MISSING))] if missing.any() else []
        return np.where(missing, MISSING, found[: self.n]).tolist(), _titled(self.color, key)

    def radii(self, plain: float, least: float, most: float) -> tuple[Floats, list[Entry]]:
        """Return a radius for each row, and the key. Without a column, all are `plain`.

        The areas of the discs grow evenly with the values.
        """
        if self.size is None:
            return np.full(self.n, plain), []
        numbers = numbers_of(self.size, "size")
        ticks, names = _ticks(numbers)
        shares = np.nan_to_num(_shares(np.append(numbers, ticks), numbers))
        radii, samples = np.split(np.sqrt(least**2 + shares * (most**2 - least**2)), [self.n])
        key = [Entry(name, sample(radius=x)) for name, x in zip(names, samples, strict=True)]
        return radii, _titled(self.size, key)


def column_of(frame: pd.DataFrame, given: Any, argument: str) -> pd.Series:
    """Return the values that an argument stands for: a column, a Series, or one value a row."""
    if isinstance(given, pd.Series):
        return aligned(given, frame.index, f"The Series for {argument}=")
    if pd.api.types.is_hashable(given):
        if given not in frame.columns:
            raise KeyError(
                f"{argument}={given!r} is not a column. The frame has {mention(frame.columns)}."
            )
        return frame[given]
    if len(given) != len(frame):
        raise ValueError(f"{argument}= has {len(given)} values for {len(frame)} rows.")
    return pd.Series(given, frame.index)


def aligned(given: SameTable, index: pd.Index, what: str) -> SameTable:
    """Return the row of `given` for each label of the index. Errors call it `what`."""
    if same(given.index, index):
        return given
    if not given.index.is_unique:
        raise ValueError(f"{what} repeats row labels. It needs one row for each label.")
    rows = positions(given.index, index)
    if len(absent := index[rows < 0]):
        raise ValueError(f"{what} has no row {mention(absent)}.")
    return given.take(rows)


def title_of(values: pd.Series) -> str:
    """Return the name of a column as short text for an axis or a key, or "" if it has none."""
    return "" if values.name is None else clipped(values.name)


def numbers_of(values: pd.Series, argument: str) -> Floats:
    """Return the values as floats, with infinite ones moved to the ends of the finite range."""
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{argument}= needs numbers, but {values.name!r} holds {values.dtype}.")
    numbers = values.to_numpy(float, na_value=np.nan)
    finite = numbers[np.isfinite(numbers)]
    return numbers.clip(finite.min(), finite.max()) if len(finite) else numbers * np.nan


def sample(top: str = PAPER, bottom: str | None = None, radius: float = _SAMPLE) -> Disc:
    """Return a disc for the key, with these colours of its halves."""
    return Disc(0, 0, radius, top, bottom or top)


def merged(color_key: list[Entry], size_key: list[Entry]) -> list[list[Entry]]:
    """Return two rows of a key, or one row if both explain the same values."""
    if [entry.text for entry in color_key] != [entry.text for entry in size_key]:
        return [color_key, size_key]
    row = []
    for colored, sized in zip(color_key, size_key, strict=True):
        if colored.disc and sized.disc:
            row.append(Entry(colored.text, colored.disc._replace(radius=sized.disc.radius)))
        else:
            row.append(colored)
    return [row]


def add_key(scene: Scene, rows: Sequence[Sequence[Entry]]) -> None:
    """Write the rows below the picture, as one centred block."""
    scene.key = rows
    left, bottom, right, _ = scene.bounds(margin=0)
    key, y, limit = Scene([], []), bottom - 14, max(right - left, 330)
    for row in filter(None, rows):
        step = max([LINE_HEIGHT, *(2 * entry.disc.radius for entry in row if entry.disc)]) + 3
        x, y = 0.0, y - step
        for text, disc, role in row:
            width, indent = text_size([text])[0], 2 * disc.radius + 4 if disc else 0
            if x and x + indent + width > limit:
                x, y = 0.0, y - step
            if disc:
                key.discs.append(disc._replace(x=x + disc.radius, y=y + step / 2))
            key.captions.append(Caption(x + indent + width / 2, y + step / 2, [text], role, "left"))
            x += indent + width + 9
    if key.captions:
        shift = (left + right - key.bounds(margin=0)[2]) / 2
        scene.discs += [disc._replace(x=disc.x + shift) for disc in key.discs]
        scene.captions += [caption._replace(x=caption.x + shift) for caption in key.captions]


def _categories(values: pd.Series) -> tuple[Ints, list[str]]:
    """Return the number of each value's category, or -1 if it is missing, and their names."""
    in_order = values.dtype.kind == "b" or values.dtype == "category"
    codes, distinct = pd.factorize(values, sort=in_order)
    if len(distinct) > _MAX_CATEGORIES:
        raise ValueError(
            f"color= has {len(distinct):,} different values that are not numbers, and at most "
            f"{_MAX_CATEGORIES} can be told apart."
        )
    return codes, [clipped(value) for value in distinct]


def _titled(values: pd.Series, key: list[Entry]) -> list[Entry]:
    return key if values.name is None or not key else [Entry(f"{title_of(values)}:"), *key]


def _shares(values: Floats, numbers: Floats) -> Floats:
    """Return where each value lies between the least (0) and the greatest (1) of `numbers`."""
    low, high = pd.Series(numbers).agg(["min", "max"])
    return (values - low) / (high - low) if high > low else values * 0 + 0.5


def _ticks(numbers: Floats) -> tuple[Floats, list[str]]:
    """Return a few round values within the range of `numbers`, and their texts."""
    ticks = np.unique(numbers[~np.isnan(numbers)])
    # Values that differ only by a rounding error would each be written with sixteen digits.
    ticks = ticks[~np.isclose(ticks, np.append(np.nan, ticks)[:-1], rtol=1e-14, atol=0)]
    if len(ticks) > 4:
        whole = bool((ticks % 1 == 0).all())
        locator = require("matplotlib.ticker", "plot").MaxNLocator(
            5, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3
        )
        round_ = locator.tick_values(ticks[0], ticks[-1]).round(12)
        ticks = round_[(round_ >= ticks[0]) & (round_ <= ticks[-1])]
    for digits in range(3, 17):  # as many as it takes to tell them apart
        names = [f"{tick:,.0f}" if tick % 1 == 0 else f"{tick:.{digits}g}" for tick in ticks]
        if len(set(names)) == len(names):
            break
    return ticks, names
