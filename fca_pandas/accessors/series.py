"""The accessor of a Series."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import pandas as pd

from fca_pandas.accessors.context import ContextAccessor
from fca_pandas.arrays.chain import Logic
from fca_pandas.arrays.grade_array import GradeArray
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import Degree, SetsLike, as_pandas
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import levels_of
from fca_pandas.context.convert import check_named, read_operand, read_sets


class SeriesAccessor(ContextAccessor[pd.Series]):
    """The methods of `series.fca` on baskets, on a column of sets, or on a column of degrees.

    A Series of baskets or sets is a context, and has the methods of `ContextAccessor` too.

    Parameters
    ----------
    data : Series
        A list, set or mapping in each cell, or a degree.
    """

    _takes = (pd.Series,)
    _role = "a Series"
    _example = "df.fca.to_baskets()"

    def size(self) -> pd.Series:
        """Count the members of each set, or add up their degrees if it is graded.

        Returns
        -------
        Series
            The sizes, which are missing where the set is.

        See Also
        --------
        contains : Test for particular members.

        Examples
        --------
        >>> pd.Series([{"a", "b"}, set()]).fca.size().tolist()
        [2, 0]
        """
        sets = SetArray.of(self._data)
        sizes = pd.Series(sets.sizes(), self._data.index, name=self._data.name, copy=False)
        return sizes.mask(sets.isna())

    def contains(self, members: SetsLike) -> pd.Series:
        """Tell whether each set holds some members.

        In a graded set a bare label counts at any degree above 0. A label that the table behind a
        mined column does not have is an error.

        Parameters
        ----------
        members : label, collection, mapping, Series or DataFrame
            One label, several that must all be there, or a `{label: degree}` mapping.

        Returns
        -------
        Series
            A bool for each set.

        See Also
        --------
        intersection : The members that are shared.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> int(concepts["intent"].fca.contains(["small", "moon"]).sum())
        4
        """
        members = as_pandas(members)
        sets = SetArray.of(self._data)
        given = read_sets(members, sets.dtype.levels)
        if sets.dtype.closed:
            check_named(members, given, sets.dtype.universe, "label")
        if given.single and not hasattr(members, "keys"):
            sets = sets.recode(sets.dtype.replace(chain=given.sets.dtype.chain), round_up=True)
        return _beside(
            pd.Series(sets, self._data.index, name=self._data.name), members, operator.ge
        )

    def union(self, other: SetsLike) -> pd.Series:
        """Add to each set the members of another.

        Parameters
        ----------
        other : label, collection, mapping, Series or DataFrame
            One set, or a column of sets whose rows are paired with these by label.

        Returns
        -------
        Series
            The unions, as `|` gives them.

        See Also
        --------
        intersection : The members that both sets have.

        Examples
        --------
        >>> pd.Series([{"a"}, {"b"}]).fca.union("c")
        0    {a, c}
        1    {b, c}
        dtype: set
        """
        return _beside(self._data, other, operator.or_)

    def intersection(self, other: SetsLike) -> pd.Series:
        """Keep of each set the members that another has too.

        Parameters
        ----------
        other : label, collection, mapping, Series or DataFrame
            One set, or a column of sets whose rows are paired with these by label.

        Returns
        -------
        Series
            The intersections, as `&` gives them.

        See Also
        --------
        union : The members that either set has.

        Examples
        --------
        >>> pd.Series([{"a", "b"}, {"c"}]).fca.intersection({"b", "c"}).tolist()
        [frozenset({'b'}), frozenset({'c'})]
        """
        return _beside(self._data, other, operator.and_)

    def difference(self, other: SetsLike) -> pd.Series:
        """Remove from each set the members of another.

        A graded member stays, at its full degree, where that exceeds its degree in `other`.

        Parameters
        ----------
        other : label, collection, mapping, Series or DataFrame
            One set, or a column of sets whose rows are paired with these by label.

        Returns
        -------
        Series
            The differences, as `-` gives them.

        See Also
        --------
        intersection : The members that both sets have.

        Examples
        --------
        >>> pd.Series([{"a", "b"}, {"c"}]).fca.difference("b").tolist()
        [frozenset({'a'}), frozenset({'c'})]
        """
        return _beside(self._data, other, operator.sub)

    def tnorm(self, other: Degree | pd.Series, logic: Logic = "goedel") -> pd.Series:
        """Compute the degree of "this and `other`", exactly.

        It is `min(a, b)` under `"goedel"` and `"at_least"`, and `max(0, a + b - 1)` under
        `"lukasiewicz"`.

        Parameters
        ----------
        other : float, str or Series
            A degree, a level, or a Series of degrees, which is aligned by label.
        logic : {"goedel", "lukasiewicz", "at_least"}, default "goedel"
            The logic whose conjunction is meant.

        Returns
        -------
        Series
            The degrees, of a grade dtype.

        See Also
        --------
        residuum : The implication of the same logic.

        References
        ----------
        R. Bělohlávek, *Fuzzy Relational Systems: Foundations and Principles*, Kluwer, 2002.

        Examples
        --------
        >>> fever = pd.Series([0.25, 0.5, 1], dtype="grade[4]")
        >>> fever.fca.tnorm(0.75).tolist(), fever.fca.tnorm(0.75, logic="lukasiewicz").tolist()
        ([0.25, 0.5, 0.75], [0.0, 0.25, 0.75])
        """
        return _connect(GradeArray.tnorm, self._data, other, logic)

    def residuum(self, other: Degree | pd.Series, logic: Logic = "goedel") -> pd.Series:
        """Compute the degree of "this implies `other`", exactly.

        It is 1 where `a <= b`. Elsewhere it is `b` under `"goedel"`, `1 - a + b` under
        `"lukasiewicz"`, and 0 under `"at_least"`.

        Parameters
        ----------
        other : float, str or Series
            A degree, a level, or a Series of degrees, which is aligned by label.
        logic : {"goedel", "lukasiewicz", "at_least"}, default "goedel"
            The logic whose implication is meant.

        Returns
        -------
        Series
            The degrees, of a grade dtype.

        See Also
        --------
        tnorm : The conjunction of the same logic.

        References
        ----------
        R. Bělohlávek, *Fuzzy Relational Systems: Foundations and Principles*, Kluwer, 2002.

        Examples
        --------
        >>> fever = pd.Series([0.25, 0.5, 1], dtype="grade[4]")
        >>> fever.fca.residuum(0.25).tolist()
        [1.0, 0.25, 0.25]
        >>> fever.fca.residuum(0.25, logic="lukasiewicz").tolist()
        [1.0, 0.75, 0.25]
        """
        return _connect(GradeArray.residuum, self._data, other, logic)


class ColumnAccessor(SeriesAccessor):
    """`df.fca` on a frame that is one column of sets, as a file gives a Series back."""

    def to_text(self, sep: str = ", ", *, allow_formulas: bool = False) -> pd.DataFrame:
        """Give the frame with its sets as plain text. See `ContextAccessor.to_text`."""
        return ContextAccessor(self._data.to_frame()).to_text(sep, allow_formulas=allow_formulas)


def _connect(
    connective: Callable[..., GradeArray], left: pd.Series, right: Degree | pd.Series, logic: Logic
) -> pd.Series:
    if isinstance(right, pd.Series):
        left, right = left.align(right)
    right = getattr(right, "array", right)
    if not isinstance(left.dtype, GradeDtype) and not isinstance(right, GradeArray):
        # Plain floats declare no chain, so that of one side does not bind the other.
        right = pd.array(
            right if pd.api.types.is_list_like(right) else [right] * len(left), "grade"
        )
    result = connective(pd.array(left.array, "grade", copy=False), right, logic)
    return pd.Series(result, left.index, name=left.name, copy=False)


def _beside(
    column: pd.Series, other: SetsLike, operation: Callable[[SetArray, Any], object]
) -> pd.Series:
    """Combine each set of a column with one other set, or with the set in the same row."""
    operand = read_operand(other, column.index, levels_of(column))
    result = operation(SetArray.of(column), operand)
    return pd.Series(result, column.index, name=column.name, copy=False)
