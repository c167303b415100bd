"""The dtype of a column of degrees, and the index that pandas makes of such a column."""

from __future__ import annotations

import builtins
import csv
import itertools
import math
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionDtype, register_extension_dtype
from pandas.api.types import is_integer, is_list_like

from fca_pandas.arrays import compat
from fca_pandas.arrays.chain import MAX_STEPS, Chain
from fca_pandas.arrays.degree_text import Level, disagree, includes, levels_by_number, share_a_name
from fca_pandas.arrays.labels import mention
from fca_pandas.core._jit import Ints

if TYPE_CHECKING:
    from fca_pandas.arrays.grade_array import GradeArray


@register_extension_dtype
class GradeDtype(ExtensionDtype):
    """The dtype of the degrees 0, 1/n, ..., 1, held exactly in one byte each.

    A cell is a float, and NaN if it is missing. `&`, `|` and `~` are minimum, maximum and
    complement; arithmetic gives plain floats. A value off the chain is an error: to round, use
    `.fca.quantize(n)`.

    `astype` also takes the names `"grade[6]"` and `"grade[low, medium, high]"`. Plain `"grade"`
    takes the levels of an ordered Categorical, or the shortest chain that holds the numbers.

    Parameters
    ----------
    steps : int or list of str, optional
        The n above, from 1 to 254. The levels may be given in its place.
    levels : list of str or CategoricalDtype, optional
        A name for each degree from 0 to 1: strings, or an ordered `CategoricalDtype`. A name is
        taken wherever a cell value is, also in the sets that are given to `.fca` methods, and is
        shown in their results. Among levels such as "1" to "5", a number is the level that it
        spells; a float that could also be a degree, such as 1.0, is refused.

    Examples
    --------
    >>> pd.Series([0, "1/3", 0.5]).astype("grade[6]")
    0         0.0
    1    0.333333
    2         0.5
    dtype: grade[6]
    >>> pain = pd.Series(["severe", "mild"], dtype=fca.GradeDtype(["absent", "mild", "severe"]))
    >>> pain.tolist(), (pain > "mild").tolist()
    ([1.0, 0.5], [True, False])
    """

    type = float
    kind = "f"
    na_value = np.nan
    itemsize = 1
    _metadata = ("steps", "levels")

    def __init__(self, steps: Any = None, levels: Iterable[str] | None = None) -> None:
        if levels is None and (is_list_like(steps) or isinstance(steps, pd.CategoricalDtype)):
            steps, levels = None, steps
        self.levels = None if levels is None else _check_levels(levels)
        if self.levels is not None:
            if steps not in (None, len(self.levels) - 1):
                raise ValueError(f"{steps} steps need {steps + 1} levels, not {len(self.levels)}.")
            steps = len(self.levels) - 1
        if steps is not None and not (is_integer(steps) and 1 <= steps <= MAX_STEPS):
            raise ValueError(
                f"A chain has a whole number of steps, 1 to {MAX_STEPS}, not {steps!r}."
            )
        self.steps = int(steps or 0)  # 0 in plain "grade", which no array has

    @property
    def name(self) -> str:
        if self.levels is not None:
            return f"grade[{', '.join(map(_quote, self.levels))}]"
        return f"grade[{self.steps}]" if self.steps else "grade"

    @property
    def chain(self) -> Chain:
        return Chain.even(self.steps)

    @property
    def is_numbered(self) -> bool:
        """Whether a level's name is a number, as in "1" to "5", which could pass for a degree."""
        return self.levels is not None and bool(levels_by_number(self.levels))

    @property
    def _is_numeric(self) -> bool:
        return self.levels is None or not compat.pandas_is_replacing()

    @property
    def index_class(self) -> builtins.type[pd.Index]:
        return GradeIndex if self.levels else pd.Index

    @classmethod
    def construct_array_type(cls) -> builtins.type[GradeArray]:
        from fca_pandas.arrays.grade_array import GradeArray

        return GradeArray

    @classmethod
    def construct_from_string(cls, string: str) -> GradeDtype:
        if not isinstance(string, str):
            raise TypeError(f"'construct_from_string' expects a string, got {type(string)}")
        if not (match := re.fullmatch(r"grade(?:\[(.+)\])?", string, re.DOTALL)):
            raise TypeError(f"Cannot construct a 'GradeDtype' from '{string}'")
        if match[1] is None:
            return cls()
        if match[1].strip().isdecimal():
            return cls(int(match[1]))
        return cls(next(csv.reader([match[1]], skipinitialspace=True)))

    def __from_arrow__(self, array: pa.Array | pa.ChunkedArray) -> GradeArray:
        return self.construct_array_type().from_arrow(array, self)

    def _get_common_dtype(self, dtypes: list[Any]) -> Any:
        """Return the dtype in which pandas joins these columns; None is `object`."""
        if not all(dtype.kind in "biuf" for dtype in dtypes):
            return None
        common = self._dtype_for_all(dtypes)
        if not compat.pandas_is_merging():
            return common
        # `merge` can match unlike keys only as plain numbers, which would lose the names.
        left, right = (getattr(dtype, "levels", None) for dtype in dtypes)
        if common is None or isinstance(common, JointDtype) or share_a_name(left, right):
            raise _unlike_keys(*dtypes)
        return np.dtype(np.float64)

    def _dtype_for_all(self, dtypes: list[Any]) -> Any:
        """Return the shortest chain that holds all these numeric dtypes; failing that, floats.

        No name may turn into another. So a list of levels that includes the others is kept, plain
        numbers beside numbered levels are read as those levels, and None says that nothing fits.
        """
        others = {dtype for dtype in dtypes if dtype.kind != "b"}
        if len(others) == 1:
            return self
        grades = [dtype for dtype in others if isinstance(dtype, GradeDtype)]
        named = [dtype.levels for dtype in grades if dtype.levels]
        numbered = any(dtype.is_numbered for dtype in grades)
        if len(grades) < len(others):
            if not numbered:
                return np.dtype(np.float64)
            return JointDtype(self.levels) if len(grades) == 1 else None
        longest = max(named, key=len, default=())
        if len(named) == len(grades) and all(includes(longest, names) for names in named):
            return JointDtype(longest)
        if any(itertools.starmap(disagree, itertools.combinations(named, 2))):
            return None
        if (steps := math.lcm(*(dtype.steps for dtype in grades))) > MAX_STEPS:
            return None if numbered else np.dtype(np.float64)
        return JointDtype(steps) if numbered else GradeDtype(steps)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GradeDtype):
            return self.steps == other.steps and self.levels == other.levels
        return isinstance(other, str) and other == self.name

    def __hash__(self) -> int:
        return hash((self.steps, self.levels))

    def __repr__(self) -> str:
        return self.name


class JointDtype(GradeDtype):
    """The common dtype of unlike columns whose cells must not lose their names. No array has it.

    pandas asks for one common dtype both to join whole columns and to make a row. Columns are cast
    to it as to any `GradeDtype`. A row comes as objects and stays so, because an age of 30 beside
    an answer from "1" to "5" is no level.
    """


def _unlike_keys(left: object, right: object) -> ValueError:
    return ValueError(
        f"The keys {left} and {right} could be matched by name or by degree. To go by name, "
        "convert one column to the dtype of the other, or both to a dtype that has all the levels."
    )


def _check_levels(levels: Any) -> tuple[str, ...]:
    if isinstance(levels, set | frozenset) or not getattr(levels, "ordered", True):
        raise ValueError("Levels need an order: pass a list, or an ordered Categorical.")
    if hasattr(levels, "categories"):
        levels = map(str, levels.categories)
    names = tuple(levels)
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise TypeError(f"The names of levels are strings and not blank, unlike {mention(names)}.")
    if len(set(names)) < len(names) or len(names) < 2:
        raise ValueError(f"There must be two or more levels, all different, not {mention(names)}.")
    return tuple(map(str, names))


def _quote(level: str) -> str:
    return '"' + level.replace('"', '""') + '"' if re.search(r'[,"\r\n]|^ ', level) else level


class GradeIndex(pd.Index):
    """An Index of named levels, in which a label may be given by its name or by its degree.

    A plain Index turns its labels into Python objects and hashes those, so it would not find
    "mild", and would take the label 1 for the top degree. For a subclass, pandas compares and
    orders with the array's own methods.
    """

    _can_use_libjoin = False  # pandas' quick join needs a NumPy array

    def get_indexer(self, target: Any, *arguments: Any, **options: Any) -> Ints:
        """Return the position of each label of `target`, or -1, as `Index.get_indexer` does."""
        return self._degrees_of(self).get_indexer(self._degrees_of(target), *arguments, **options)

    def get_indexer_non_unique(self, target: Any) -> tuple[Ints, Ints]:
        """Do the same for an index with repeated labels."""
        return self._degrees_of(self).get_indexer_non_unique(self._degrees_of(target))

    def _find_common_type_compat(self, target: Any) -> Any:
        """Return the dtype in which pandas pairs these labels with others, to join or align.

        Where two lists of levels share a name and neither includes the other, pandas would pair by
        degree: "mild" with "severe". `merge` comes here too if its keys are sorted.
        """
        common = super()._find_common_type_compat(target)
        by_degree = isinstance(target, GradeIndex) and not isinstance(common, JointDtype)
        if by_degree and share_a_name(self.dtype.levels, target.dtype.levels):
            raise _unlike_keys(self.dtype, target.dtype)
        return common

    def _degrees_of(self, labels: Any) -> pd.Index:
        """Return the degrees that labels stand for. pandas would match no text with numbers."""
        if not isinstance(labels, pd.Index):
            labels = pd.Index(labels, getattr(labels, "dtype", object), tupleize_cols=False)
        codes, distinct = labels.factorize(use_na_sentinel=False)
        return pd.Index(self.array.as_keys(distinct)[codes])

    @property
    def _formatter_func(self) -> Callable[[Any], str]:
        return lambda label: repr(label.name) if isinstance(label, Level) else str(label)
