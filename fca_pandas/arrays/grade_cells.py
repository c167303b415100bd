"""From numbers, text and categories to ranks on an even chain."""

import contextlib
import math
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_integer, is_list_like

from fca_pandas.arrays.chain import MAX_STEPS, NUMBERS, Chain, as_numbers, denoise, is_degree
from fca_pandas.arrays.degree_text import (
    Level,
    find_level,
    levels_by_number,
    parse_degree,
    parse_number,
    share_a_name,
)
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.labels import mention, object_array
from fca_pandas.core._jit import Floats
from fca_pandas.runtime.checks import check_choice

Grades: TypeAlias = NDArray[np.uint8]
Rounding: TypeAlias = Literal["nearest", "down", "up"]

MISSING = 255
_NO_DEGREE = -1.0  # what a value that names no cell is compared as


class TwoReadingsError(ValueError):
    """A number could be meant as a level or as a degree. Even `==` must not pass over it."""


def encode(values: Any, dtype: GradeDtype) -> tuple[Grades, GradeDtype]:
    """Return the exact ranks of the values, and their dtype, which plain "grade" leaves open."""
    if isinstance(values, pd.Categorical) and _has_levels(values.dtype, dtype):
        if not dtype.steps:
            numbered = values.categories.dtype.kind in "iuf"
            dtype = GradeDtype(len(values.categories) - 1 if numbered else values.dtype)
        return values.codes.astype(np.uint8), dtype  # -1 becomes MISSING
    return encode_degrees(as_floats(values, dtype), dtype)


def encode_degrees(floats: Floats, dtype: GradeDtype) -> tuple[Grades, GradeDtype]:
    """Do the same for floats that are known to be degrees, whatever the levels are called."""
    dtype = dtype if dtype.steps else _shortest(floats)
    ranks = np.rint(floats.clip(0, 1) * dtype.steps)
    if (inexact := ranks / dtype.steps != floats).any():
        suspects = floats[inexact]
        off = (denoise(suspects) != ranks[inexact] / dtype.steps) & ~np.isnan(suspects)
        if off.any():
            _check_range(suspects[off])
            raise ValueError(
                f"{suspects[off][0]} is not on the chain of {dtype}, which is {dtype.chain}. "
                f"To round, use .fca.quantize({dtype.steps})."
            )
    return np.fmin(ranks, MISSING).astype(np.uint8), dtype


def round_ranks(floats: Floats, steps: int, how: Rounding) -> Grades:
    """Round degrees to ranks. Halfway between two ranks, the higher counts as the nearest."""
    check_choice("how", how, get_args(Rounding))
    if (outside := (floats < 0) | (floats > 1)).any():
        _check_range(floats[outside])
    halves = floats * (2 * steps)
    # Noise matters only next to a degree of the chain, or to a point halfway between two.
    near = np.flatnonzero((abs(halves - np.rint(halves)) < 1e-3) & (halves % 1 != 0))
    if len(near):
        halves[near] = (denoise(floats[near]) * (2 * steps)).round(9)
    ranks = np.ceil(halves / 2) if how == "up" else np.floor((halves + (how == "nearest")) / 2)
    return np.fmin(ranks, MISSING).astype(np.uint8)


def as_floats(values: Any, dtype: GradeDtype) -> Floats:
    """Return the degree that each number, text or level stands for, and NaN where it is missing.

    The degrees need not be on the chain. This is the one place where cell values are read, so
    that a value means the same to every pandas verb.
    """
    if not hasattr(values, "dtype"):
        values = object_array(values)
    if values.ndim != 1:
        raise ValueError(f"Degrees must come in one dimension, not in {values.ndim}.")
    if isinstance(values.dtype, GradeDtype):
        if not share_a_name(values.dtype.levels, dtype.levels):
            return np.asarray(values, np.float64)
    elif values.dtype.kind in ("b" if dtype.is_numbered else "biuf"):
        if isinstance(values, np.ndarray):
            return np.asarray(values, np.float64)
        return values.to_numpy(np.float64, na_value=np.nan)
    elif _are_plainly_degrees(values, dtype):
        return np.asarray(values)
    elif values.dtype == object and dtype.levels:
        values = _with_levels_as_text(values, dtype)
    elif values.dtype == object and infer_dtype(values, skipna=False) == "floating":
        return np.asarray(values, np.float64)
    codes, distinct = pd.factorize(values)
    return np.append(_read_together(list(distinct), dtype), np.nan)[codes]


def _are_plainly_degrees(values: Any, dtype: GradeDtype) -> bool:
    """Tell, without hashing all of them, that floats cannot be meant as numbered levels.

    One fraction that is no level settles that, and the first cells nearly always have one.
    """
    if not isinstance(values, np.ndarray) or values.dtype != np.float64:
        return False
    first = denoise(values[:32])
    fractions = set(first[(first > 0) & (first < 1)].tolist())
    if fractions <= levels_by_number(dtype.levels).keys():
        return False
    return not ((values < 0) | (values > 1)).any()


def as_float(value: Any, dtype: GradeDtype) -> float:
    """Return the degree that one value stands for."""
    return _read_together([value], dtype)[0]


def as_keys(values: Iterable[Any], dtype: GradeDtype) -> Floats:
    """Return the degrees of values that are looked for, and `_NO_DEGREE` for those that name none.

    Looking for what no cell can hold is no error: it finds nothing.
    """
    keys = object_array(values)
    numbers = np.array([_spelt_number(key) for key in keys], np.float64)
    foreign = np.array([not _can_be_read(key, dtype) for key in keys], np.bool_)
    if dtype.is_numbered:
        spelt = np.isin(denoise(numbers), list(levels_by_number(dtype.levels)))
        foreign |= ~spelt & ((numbers < 0) | (numbers > 1))
        if spelt.any() and not (numbers % 1 > 0).any():  # the 0 in [0, 1, 2] is no degree
            foreign |= ~spelt & (numbers == 0)
    degrees = np.full(len(keys), _NO_DEGREE)
    degrees[~foreign] = _read_together(keys[~foreign].tolist(), dtype)
    return denoise(degrees)


def _can_be_read(value: Any, dtype: GradeDtype) -> bool:
    with contextlib.suppress(TypeError, ValueError):
        _read_alone(value, dtype)
        return True
    return False


def _with_levels_as_text(values: Any, dtype: GradeDtype) -> NDArray[np.object_]:
    """Keep `pd.factorize` from taking a level for the plain number that it equals."""
    cells = np.asarray(values, object)
    if Level not in set(map(type, cells)):
        return cells
    # The degree is spelt as a fraction, which no level can pass for.
    return object_array(f"{_read_alone(x, dtype)!r}/1" if type(x) is Level else x for x in cells)


def _read_together(values: list[Any], dtype: GradeDtype) -> Floats:
    """Return the degrees of distinct values, whose numbers are all levels or all degrees.

    Among levels such as "1" to "5", an integer or an exact name is the level that it spells. A
    float may be either, since one blank cell makes floats of a column of integers. The other
    values then have to settle it.
    """
    degrees = np.array([_read_alone(value, dtype) for value in values], np.float64)
    if not dtype.is_numbered:
        return degrees
    numbers = denoise([_spelt_number(value) for value in values])
    places = np.flatnonzero(np.isfinite(numbers))
    numbers, by_number = numbers[places], levels_by_number(dtype.levels)
    levels = np.array([by_number.get(number, np.nan) for number in numbers], np.float64)
    are_names = any(is_integer(values[i]) or values[i] in (dtype.levels or ()) for i in places)
    disputed = numbers[~np.isnan(levels) & (levels != numbers)]

    if not np.isnan(levels).any():
        if len(disputed) and not are_names and _are_on_chain(numbers, dtype):
            raise _two_readings(disputed[0], dtype)
        degrees[places] = levels
        return degrees
    # Some number spells no level, so all of them have to be degrees.
    has_fractions = (numbers % 1 != 0).any()
    if not is_degree(numbers).all() or (not has_fractions and (are_names or len(disputed))):
        strays = numbers[np.isnan(levels)]
        error = TwoReadingsError if is_degree(strays).all() else ValueError
        stray = strays[is_degree(strays).argmin()]
        raise error(
            f"{stray:.15g} is not a level of {dtype}. Name a level, or for no answer use None."
        )
    if len(disputed) and are_names:
        raise _two_readings(disputed[0], dtype)
    return degrees


def _are_on_chain(numbers: Floats, dtype: GradeDtype) -> bool:
    return bool(is_degree(numbers).all() and dtype.chain.holds(numbers).all())


def _two_readings(number: float, dtype: GradeDtype) -> TwoReadingsError:
    name = levels_by_number(dtype.levels)[number].name
    return TwoReadingsError(
        f"{number} could be the level {name!r} of {dtype}, or the degree {number:g}. Write the "
        "name of the level that you mean. Convert a column first: with .astype('Int64') or "
        ".astype('string') if it holds levels, and with .astype('grade') if it holds degrees."
    )


def _spelt_number(value: Any) -> float:
    """Return the number that a value is or spells, if it could be a level's name; else NaN."""
    if isinstance(value, str):
        return math.nan if "/" in value or "%" in value else parse_number(value)
    if isinstance(value, bool | np.bool_ | Level) or not isinstance(value, NUMBERS):
        return math.nan
    return float(value)


def _read_alone(value: Any, dtype: GradeDtype) -> float:
    """Return the degree of a value, taking every number for a degree."""
    if isinstance(value, Level) and dtype.levels and share_a_name(value.names, dtype.levels):
        if (level := find_level(value.name, dtype.levels)) is None:
            raise ValueError(
                f"{value.name!r} is not a level of {dtype}. Rename it with .map(), or to go by "
                "degrees and not by names, convert with .astype(float).astype('grade') first."
            )
        return level
    if isinstance(value, NUMBERS):
        return float(value)
    if isinstance(value, str | pd.Interval):
        return _read_text(str(value), dtype)
    if not is_list_like(value) and pd.isna(value):
        return np.nan
    raise TypeError(f"{value!r} is not a degree: {dtype} takes numbers and text.")


def _read_text(text: str, dtype: GradeDtype) -> float:
    if dtype.levels and (level := find_level(text, dtype.levels)) is not None:
        return level
    if not text.strip():
        return np.nan
    # Beside names, a word such as "no" or "x" is more likely another answer than a degree.
    words_count = not dtype.levels or text.strip().casefold() in ("true", "false")
    if not math.isnan(degree := parse_degree(text) if words_count else parse_number(text)):
        return degree
    if text.strip().casefold() == "nan":
        return np.nan
    if dtype.levels:
        raise ValueError(f"{text!r} is neither a degree nor a level of {dtype}.")
    raise ValueError(
        f"{text!r} is not a degree. To name the levels, lowest first, use a dtype such as "
        "fca.GradeDtype(['absent', 'mild', 'severe'])."
    )


def _has_levels(categorical: pd.CategoricalDtype, dtype: GradeDtype) -> bool:
    """Return whether categories stand for degrees by their order, and not by name or value."""
    categories = categorical.categories
    if not categorical.ordered or dtype.levels or dtype.steps not in (0, len(categories) - 1):
        return False
    # Words count as names here: "no" and "yes" may be two levels among several.
    numbers = [parse_number(x) if isinstance(x, str) else x for x in categories]
    return not is_degree(denoise(as_numbers(object_array(numbers)))).all()


def _shortest(floats: Floats) -> GradeDtype:
    distinct = pd.unique(floats[~np.isnan(floats)])
    _check_range(distinct)
    degrees = np.unique(denoise(distinct))
    if (steps := Chain(degrees[: MAX_STEPS + 2]).denominator()) is None:
        raise ValueError(
            f"No chain of up to {MAX_STEPS} even steps holds the degrees {mention(degrees)}. "
            "Round them with .fca.quantize(n)."
        )
    return GradeDtype(steps)


def _check_range(floats: Floats) -> None:
    if not (valid := is_degree(denoise(floats))).all():
        raise ValueError(
            f"{floats[valid.argmin()]:.15g} is not a degree in [0, 1]. "
            "Divide by the highest possible value, or use df.fca.scale()."
        )
