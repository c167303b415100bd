"""A list of subgroups, each the best for what those before it leave unexplained.

The subgroups taken so far cut the rows into *cells*, and a row's residual is its target less the
mean of its cell. docs/subgroups.md has the whole definition.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_hashable, is_list_like

from fca_pandas.arrays.inputs import ArrowData, as_pandas
from fca_pandas.arrays.labels import mention, positions, same
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import check_unique
from fca_pandas.core._jit import Flags, Floats
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.progress import Progress
from fca_pandas.scaling.axis import Numbers
from fca_pandas.scaling.choice import natural_axis
from fca_pandas.scaling.scale import as_listed, factorize, look_up, missing_cells
from fca_pandas.subgroups.binning import BinnedTable, Condition, expressions
from fca_pandas.subgroups.search import Description, Found, Search, objective_of

Target: TypeAlias = Hashable | pd.Series | ArrowData | NDArray[np.generic] | list[Hashable]
Direction = Literal["high", "low", "both"]
Cells = NDArray[np.unsignedinteger]  # for each row, the number of its cell

_SIGNS = {"high": (1,), "low": (-1,), "both": (1, -1)}

# For Newton's method in `log_tail_bound`
_MOST_STEPS = 30
_CLOSE_ENOUGH = 1e-3  # in the logarithm of the bound
_FLAT = 1e-12  # a curvature that is lost in rounding
_LARGEST_EXPONENT = 600  # so that a sum of powers stays a float


class _Subgroup(NamedTuple):
    description: Description
    rows: NDArray[np.int32]
    p_value: float


def subgroups(
    frame: pd.DataFrame,
    target: Floats | Flags,
    *,
    k: int,
    direction: Direction,
    max_len: int,
    cuts: int,
    alpha: float,
    min_count: int,
) -> pd.DataFrame:
    """Make the subgroup frame. See `df.fca.subgroups`."""
    check_unique(frame.index, "row")
    table = BinnedTable(frame, cuts, min_count)
    search = Search(table, max_len, k, "k")
    found: list[_Subgroup] = []
    with Progress("subgroups", k) as progress:
        for subgroup in islice(_in_turn(search, target, _SIGNS[direction], min_count), k):
            if subgroup.p_value > alpha:
                break
            found.append(subgroup)
            progress.show(len(found))

    chosen = [each.description for each in found]
    descriptions, queries = describe(chosen, table.conditions(chosen), frame.columns)
    extents = _sets([each.rows for each in found])
    means = np.array([target[each.rows].mean() for each in found], np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        lifts = means / target.mean()
    columns = {
        "description": descriptions,
        "count": extents.lengths,
        "support": extents.lengths / len(frame),
        "mean": means,
        "lift": lifts,
        "p_value": np.array([each.p_value for each in found], np.float64),
        "extent": SetArray(extents, SetDtype(frame.index, closed=True)),
        "expression": queries,
    }
    return pd.DataFrame(columns, copy=False)


def _in_turn(
    search: Search, target: Floats | Flags, signs: tuple[int, ...], min_count: int
) -> Iterator[_Subgroup]:
    """Yield the best subgroup for what is still unexplained, significant or not, while any is."""
    # Numbers are ranked, equal ones with their mean rank, so that a few outliers cannot win.
    values = target if target.dtype == bool else pd.Series(target, copy=False).rank().to_numpy()
    cells: Cells = np.zeros(len(target), np.uint8)
    while (residuals := _standard_residuals(values, cells)) is not None:
        best = _best(search, residuals, target, signs, min_count, is_first=not cells.any())
        if best is None:
            return
        inside = search.table.extent(best.description)
        # Each length and each direction gets an equal share of alpha, and so does each description.
        tests = search.counts[len(best.description) - 1] * len(search.counts) * len(signs)
        residuals *= signs[best.objective]
        log_p = log_tail_bound(residuals, cells, inside) + math.log(tests)
        rows = np.flatnonzero(inside).astype(np.int32)
        yield _Subgroup(best.description, rows, math.exp(min(log_p, 0)))
        cells = split_cells(cells, inside)


def split_cells(cells: Cells, inside: Flags) -> Cells:
    """Part each cell into its rows inside and outside, and number the parts that have rows."""
    parts = 2 * cells.astype(np.intp) + inside
    numbers = np.cumsum(np.bincount(parts) > 0) - 1
    return numbers.astype(np.min_scalar_type(numbers[-1]))[parts]


def _best(
    search: Search,
    residuals: Floats,
    target: Floats | Flags,
    signs: tuple[int, ...],
    min_count: int,
    is_first: bool,
) -> Found | None:
    """Find the description with the greatest z² / 2 whose mean is on the side of its residuals."""
    # At first, the residuals of flags are the flags less their mean, so the side follows from them.
    sides = None if is_first and target.dtype == bool else target - target.mean()
    objectives = [objective_of(residuals, sign=x, min_weight=min_count, sides=sides) for x in signs]
    del sides

    def price(description: Description) -> float:
        # Where a rare target is common it varies more, and so chance offers more to gain. Without
        # this, a planted subgroup of such a target got a needless condition one time in three.
        return max(float(residuals[search.table.extent(description)].var()), 1)

    return search.best(objectives, price)


def _standard_residuals(values: Floats | Flags, cells: Cells) -> Floats | None:
    """Return each value less its cell's mean, in standard deviations; None if all are zero."""
    residuals = (np.bincount(cells, values) / np.bincount(cells))[cells]
    np.subtract(values, residuals, out=residuals)
    if not residuals.any():
        return None
    residuals /= math.sqrt(residuals @ residuals / len(residuals))
    return residuals


def describe(
    descriptions: Sequence[Description], conditions: Mapping[int, Condition], columns: pd.Index
) -> tuple[SetArray, pd.Series]:
    """Return the descriptions as sets of labels, and as queries on a table with these columns.

    `conditions` is what `BinnedTable.conditions` returns for them.
    """
    labels = pd.Index([condition.label for condition in conditions.values()], dtype="str")
    if not labels.is_unique:
        raise ValueError(
            f"Different conditions have the label {mention(labels[labels.duplicated()])}. Rename a "
            "column, or convert values that print alike to one type."
        )
    ordered = [sorted(description) for description in descriptions]
    members = _sets([np.searchsorted(list(conditions), each) for each in ordered])
    queries = expressions([[conditions[number] for number in each] for each in ordered], columns)
    return SetArray(members, SetDtype(labels)), queries


def _sets(members: Sequence[NDArray[np.integer]]) -> Sets:
    return Sets.concat([Sets.single(each) for each in members])


# How likely a sum of residuals is by chance


def log_tail_bound(residuals: Floats, cells: NDArray[np.integer], inside: Flags) -> float:
    """Bound the log of the chance of as high a sum `inside`, if each cell's rows were shuffled.

    The bound is the least value of Σ n_c ln M_c(t) - t S, where S is the sum, n_c the number of
    rows inside from cell c, and M_c(t) that cell's mean of exp(t × residual). The function is
    convex, and any t > 0 gives a true bound, so Newton's method need not converge fully.

    This is Chernoff's bound for draws with replacement. It also holds for draws without, by theorem
    4 of W. Hoeffding, "Probability inequalities for sums of bounded random variables", Journal of
    the American Statistical Association 58 (1963). The normal approximation would be far too small
    for a small subgroup of a rare target.
    """
    sizes = np.bincount(cells)
    drawn = np.bincount(cells[inside], minlength=len(sizes))
    total = residuals[inside].sum()
    largest = _LARGEST_EXPONENT / np.abs(residuals).max()
    t, low, high, least = 0.0, 0.0, largest, 0.0
    terms = np.empty_like(residuals)
    for _ in range(_MOST_STEPS):
        np.exp(np.multiply(residuals, t, out=terms), out=terms)
        masses = np.bincount(cells, terms)
        means = np.bincount(cells, np.multiply(terms, residuals, out=terms)) / masses
        squares = np.bincount(cells, np.multiply(terms, residuals, out=terms)) / masses
        least = min(least, drawn @ np.log(masses / sizes) - t * total)
        slope = float(drawn @ means - total)
        curvature = max(float(drawn @ (squares - means**2)), _FLAT)
        if slope**2 < _CLOSE_ENOUGH * curvature:
            break
        low, high = (t, high) if slope < 0 else (low, t)
        t -= slope / curvature
        if not low < t < high:  # Newton overshoots far if the target is rare
            t = (low + high) / 2
    return float(least)


# Reading the target


def split_off(frame: pd.DataFrame, target: Target) -> tuple[pd.DataFrame, pd.Series]:
    """Return the columns that may explain the target, and the target in the frame's row order."""
    if isinstance(target, pd.Series):
        column = _aligned(target, frame.index)
    elif isinstance(foreign := as_pandas(target), pd.Series):  # it has no labels to match
        column = foreign.set_axis(frame.index) if len(foreign) == len(frame) else None
    elif is_hashable(target):
        if target not in frame.columns:
            raise KeyError(
                f"The target {target!r} is not among the columns: {mention(frame.columns)}."
            )
        column = frame[target]
    elif is_list_like(target) and np.asarray(target).shape == (len(frame),):
        column = pd.Series(target, frame.index)
    else:
        column = None
    if not isinstance(column, pd.Series):
        raise TypeError(
            "The target must be the name of one column, or hold one value for each of the "
            f"{len(frame):,} rows."
        )
    if column.name is not None and column.name in frame.columns:
        frame = frame.copy(deep=False)  # `drop` would copy the cells before pandas 3
        del frame[column.name]
    return frame, column


def _aligned(target: pd.Series, rows: pd.Index) -> pd.Series:
    if same(target.index, rows):
        return target
    places = positions(target.index, rows) if target.index.is_unique else None
    if places is None or (places < 0).any():
        raise ValueError(
            "The target's index does not have each of the table's row labels once. To match them "
            "by position, pass target.to_numpy()."
        )
    return target.take(places).set_axis(rows)


def read_target(column: pd.Series, value: Hashable | None) -> Floats | Flags:
    """Return the target as flags, or else as numbers, of which at least two differ."""
    if not len(column):
        raise ValueError("The table has no rows, so the target cannot be explained.")
    axis = natural_axis(column)
    if value is None and isinstance(axis, Numbers):
        target, missing = axis.read(column)
        _refuse_rows(column, missing, "missing", "Drop those rows, or fill them in")
        _refuse_rows(column, np.isinf(target), "infinite", "Drop those rows, or clip them")
        is_flag = ((target == 0) | (target == 1)).all()
        target = target == 1 if is_flag else np.asarray(target, np.float64)
    else:
        target = _has_value(column, value)
    if (target == target[0]).all():
        raise ValueError(
            f"The target is constant: it is {mention(column.array[:1])} in every row, so there is "
            "nothing to explain."
        )
    return target


def _has_value(column: pd.Series, value: Hashable | None) -> Flags:
    """Tell which rows have the value, by default the rarer of two."""
    _refuse_rows(column, missing_cells(column), "missing", "Drop those rows, or fill them in")
    codes, values = factorize(column)
    counts = np.bincount(codes, minlength=len(values))
    occurring = np.flatnonzero(counts)
    if value is not None:
        if not is_hashable(value):
            raise TypeError(
                f"value must be one value, not {value!r}. For several, pass column.isin([...]) as "
                "the target."
            )
        flags = look_up(column, as_listed(column, [value]), None) >= 0
        if not flags.any():
            raise ValueError(
                f"The target never has the value {value!r}, only {mention(values[occurring])}."
            )
        return flags
    rarest = occurring[counts[occurring].argmin()]
    if len(occurring) > 2 or 2 * counts[rarest] == len(column):
        raise ValueError(
            f"The target has the values {mention(values[occurring])}. Say which one to explain "
            "with value=, or convert the target to numbers."
        )
    return codes == rarest


def _refuse_rows(column: pd.Series, wrong: Flags, problem: str, advice: str) -> None:
    if wrong.any():
        raise ValueError(
            f"The target is {problem} in {np.count_nonzero(wrong):,} of {len(column):,} rows: "
            f"{mention(column.index[wrong])}. {advice}."
        )
