"""Itemset and rule frames on their way to or from another tool, such as mlxtend or arules."""

import contextlib
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fca_pandas.arrays import labels
from fca_pandas.arrays.inputs import as_pandas
from fca_pandas.arrays.set_array import SetArray, align
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import PRINTED_PRECISION
from fca_pandas.core._jit import Floats
from fca_pandas.frames.consistency import shares
from fca_pandas.frames.measures import MLXTEND, compute
from fca_pandas.frames.schema import MEASURES, numbers, set_column, sides

# The names of mlxtend's measures and columns of sets, and ours.
_OURS = {"antecedent support": "premise_support", "consequent support": "conclusion_support"}
_THEIRS = {ours: theirs for theirs, ours in _OURS.items()}
METRICS = tuple(_THEIRS.get(name, name) for name in MLXTEND)

OUR_SETS = (["premise", "conclusion"], ["itemset"], ["intent"])
SETS = (
    ["antecedents", "consequents"],
    ["antecedants", "consequents"],  # as early versions of mlxtend spelt it
    ["itemsets"],
    *OUR_SETS,
    ["antecedent", "consequent"],  # Spark's names
    ["items"],
)


def result_frame(sets: list[SetArray], others: pd.DataFrame) -> pd.DataFrame:
    """Return an itemset frame from one column of sets, or a rule frame from two."""
    names = ["itemset"] if len(sets) == 1 else ["premise", "conclusion"]
    if taken := [name for name in names if name in others.columns]:
        raise ValueError(f"The table has a column {taken[0]!r} already. Rename or drop it.")
    known = [name for name in MEASURES if name in others.columns]
    rest = others.loc[:, ~others.columns.isin(known)]
    front = pd.DataFrame(dict(zip(names, align(*sets), strict=True)), others.index, copy=False)
    return pd.concat([front, others[known], rest], axis=1)


def result_sets(frame: pd.DataFrame, rules: bool, tool: str) -> tuple[list[SetArray], pd.DataFrame]:
    """Return the crisp sets of a rule, concept or itemset frame, and its other columns."""
    if rules:
        sets, names = list(sides(frame)), ["premise", "conclusion"]
    else:
        names = ["intent", "extent"] if "intent" in frame.columns else ["itemset"]
        sets = [set_column(frame, names[0])]
    others = frame.drop(columns=names, errors="ignore")
    if not rules:  # neither tool lists the empty set
        filled = sets[0].sets.lengths > 0
        sets, others = [sets[0][filled]], others[filled]
    return [_crisp(array, tool) for array in sets], others


def _crisp(array: SetArray, tool: str) -> SetArray:
    if not array.dtype.chain.graded:
        return array
    if (array.degrees < 1).any():
        raise ValueError(
            f"These sets have degrees, which {tool} cannot hold. Make the table binary before "
            "mining, as in (df >= 0.5) or df.fca.scale(), or save them with .fca.to_parquet()."
        )
    return array.recode(SetDtype(array.dtype.universe))


def _are_counts(shares: Floats, n: int) -> bool:
    """Tell whether all shares are whole numbers of `n` rows, apart from rounding."""
    return bool((abs(np.rint(shares * n) / n - shares) <= PRINTED_PRECISION).all())


def with_counts(frame: pd.DataFrame, n: int) -> pd.DataFrame:
    """Add `count`, and give back to the measures the digits that saving them has cut."""
    saved = {name: numbers(frame, name) for name in MEASURES if name in frame.columns}
    supports = [name for name in saved if name.endswith("support") and _are_counts(saved[name], n)]
    counts = {name: np.rint(saved[name] * n) for name in supports}
    exact = {name: count / n for name, count in counts.items()}
    with np.errstate(divide="ignore", invalid="ignore"):
        if "premise_support" in counts:
            exact["confidence"] = counts["support"] / counts["premise_support"]
            if "conclusion_support" in counts:
                exact["lift"] = exact["confidence"] / exact["conclusion_support"]
    restored = {
        name: np.where(np.isclose(x, saved[name], 1e-9, PRINTED_PRECISION), x, saved[name])
        for name, x in exact.items()
        if name in saved
    }
    return frame.assign(count=counts["support"].astype(np.int64), **restored)


# The tables of mlxtend and of Spark


def from_mlxtend(
    table: pd.DataFrame, columns: Iterable[Hashable] | None = None, *, n: int | None = None
) -> pd.DataFrame:
    """Convert an itemset table or a rule table of mlxtend, or of Spark's `FPGrowth`.

    Parameters
    ----------
    table : DataFrame
        What `apriori`, `fpgrowth`, `fpmax`, `hmine` or `association_rules` returned. It may also
        be a Polars or Arrow table with lists for sets.
    columns : iterable of labels, optional
        The columns of the mined frame, if the sets hold positions (`use_colnames=False`).
    n : int, optional
        The number of rows of the mined frame. mlxtend does not record it; with it, the result
        has a column `count`.

    Returns
    -------
    DataFrame
        An itemset frame or a rule frame with the same index. `antecedent support` and
        `consequent support` become `premise_support` and `conclusion_support`, and Spark's `freq`
        becomes `count`. Other columns are kept, except those that `support_only=True` left blank.

    See Also
    --------
    read_mlxtend : Read such a table from a file.

    Examples
    --------
    >>> found = pd.DataFrame({"support": [0.75, 0.5], "itemsets": [{0}, {0, 1}]})
    >>> fca.from_mlxtend(found, columns=["tea", "milk"], n=4)
           itemset  count  support
    0        {tea}      3     0.75
    1  {tea, milk}      2     0.50
    """
    table = as_pandas(table)
    names = set_names(table)
    sets = [_encode(table, name) for name in names]
    if columns is not None:
        universe = SetDtype(getattr(columns, "columns", columns))
        sets = [_name_positions(array, universe) for array in sets]
    if names in OUR_SETS:
        ours = table.assign(**dict(zip(names, align(*sets), strict=True)))
        return ours if n is None else _counted(ours, n)
    others, dtypes = table.drop(columns=names), table.dtypes
    for name in others.columns.intersection(METRICS):
        values = numbers(others, name)
        if len(values) and np.isnan(values).all():
            del others[name]
        elif dtypes[name] != np.float64:
            others[name] = values
    renamed = _OURS | {"freq": "count"} if names == ["items"] else _OURS
    others = others.rename(columns=renamed)
    check_unique(others.columns, "column", "Drop it under one of its two names.")
    return result_frame(sets, others if n is None else _counted(others, n))


def set_names(table: pd.DataFrame) -> list[str]:
    """Return the columns that hold the rules or itemsets of a table."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"Expected a DataFrame, not {type(table).__name__}. Files: read_mlxtend.")
    check_unique(table.columns, "column")
    for names in SETS:
        if set(names) <= set(table.columns):
            return names
    raise ValueError(
        "An mlxtend table has a column 'itemsets', or 'antecedents' and 'consequents'. "
        f"This one has {labels.mention(table.columns) or 'none'}."
    )


def _encode(table: pd.DataFrame, name: str) -> SetArray:
    cells = table[name]
    if len(cells) and isinstance(cells.iloc[0], str):
        raise TypeError(
            f"Column {name!r} holds text such as {cells.iloc[0]!r}, not sets. "
            "Read a saved table with fca.read_mlxtend(path)."
        )
    # Many rules share few sides, so each distinct one is read once. Lists cannot be hashed.
    with contextlib.suppress(TypeError):
        if cells.dtype == object and [name] not in SETS:
            codes, distinct = pd.factorize(cells.to_numpy())
            if (codes >= 0).all():
                return SetArray.of(distinct).take(codes)
    return set_column(table, name)


def _name_positions(array: SetArray, dtype: SetDtype) -> SetArray:
    positions = array.dtype.universe
    known = pd.RangeIndex(len(dtype.universe)).get_indexer(positions)
    if (known < 0).any():
        raise ValueError(
            f"The sets hold {labels.mention(positions[known < 0])}, where a position among "
            f"{len(dtype.universe)} columns was expected. If they hold names, leave out columns=."
        )
    return SetArray(array.sets.recode(known), dtype)


def _counted(measures: pd.DataFrame, n: int) -> pd.DataFrame:
    if not pd.api.types.is_integer(n) or n < 1:
        raise ValueError(f"n must be the number of rows that were mined, not {n!r}.")
    if "support" not in measures.columns and "count" in measures.columns:
        measures = measures.assign(support=numbers(measures, "count") / n)
    if "support" not in measures.columns:
        raise ValueError("Counts need the column 'support'. Leave out n=.")
    partial = "representativity" in measures.columns and (measures.representativity < 1).any()
    if partial or not _are_counts(numbers(measures, "support"), n):
        raise ValueError(
            f"The supports are not shares of {n:,} rows. Check n, or leave it out if the table "
            "was rounded or was mined with null_values=True."
        )
    counted = with_counts(measures, n)
    if "count" in measures.columns and (measures["count"] != counted["count"]).any():
        raise ValueError(
            f"The column 'count' is not the support times {n:,}. Check n, or rename it."
        )
    return counted


def itemset_table(frame: pd.DataFrame, columns: Iterable[Hashable] | None = None) -> pd.DataFrame:
    """Return itemsets or intents as mlxtend's miners would, followed by the other columns."""
    (itemsets,), others = result_sets(frame, False, "mlxtend")
    if "support" not in others.columns:
        raise ValueError("mlxtend needs a column 'support', and these itemsets have none.")
    own = {"support": numbers(others, "support"), "itemsets": _frozensets(itemsets, columns)}
    return _with_extras(own, others)


def rule_table(
    frame: pd.DataFrame,
    columns: Iterable[Hashable] | None = None,
    metrics: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Return rules as `association_rules` would, followed by the other columns."""
    (premises, conclusions), others = result_sets(frame, True, "mlxtend")
    names = METRICS if metrics is None else [metrics] if isinstance(metrics, str) else metrics
    if unknown := [name for name in names if name not in METRICS]:
        raise ValueError(f"mlxtend has no metric {unknown[0]!r}. Choose from {list(METRICS)}.")
    values = _metrics(others, [_OURS.get(name, name) for name in names])
    own = {
        "antecedents": _frozensets(premises, columns),
        "consequents": _frozensets(conclusions, columns),
        **{_THEIRS.get(name, name): column for name, column in values.items()},
    }
    return _with_extras(own, others)


def _metrics(measures: pd.DataFrame, names: list[str]) -> dict[str, Floats]:
    """Values that the frame holds are kept. The formulas fill gaps, such as arules' NA."""
    held = {name: numbers(measures, name) for name in measures.columns.intersection(MLXTEND)}
    blank = np.full(len(measures), np.nan)
    if list(held) == ["support"]:  # mlxtend's own form for support_only=True
        return {name: held.get(name, blank) for name in names}
    absent = [name for name in names if name not in held]
    if gaps := absent + [name for name in names if name in held and np.isnan(held[name]).any()]:
        try:
            for name, values in compute(shares(measures), gaps).items():
                held[name] = np.where(np.isnan(held.get(name, blank)), values, held.get(name, 0))
        except ValueError as error:
            if absent:
                raise ValueError(f"{error} Or choose fewer columns with metrics=[...].") from None
    return {name: held[name] for name in names}


def _frozensets(array: SetArray, columns: Iterable[Hashable] | None) -> NDArray[np.object_]:
    if columns is None:  # association_rules would turn every NumPy scalar into an int
        plain = [x.item() if isinstance(x, np.generic) else x for x in array.dtype.objects]
    else:
        array = array.recode(SetDtype(getattr(columns, "columns", columns)), noun="column")
        plain = list(range(len(array.dtype.universe)))
    codes, distinct = array.factorize()  # each is built once, and rows share it
    return np.asarray(SetArray(distinct.sets, SetDtype(plain)))[codes]


def _with_extras(own: Mapping[str, ArrayLike], others: pd.DataFrame) -> pd.DataFrame:
    extras = others.drop(columns=["count", *MLXTEND, *own], errors="ignore")
    return pd.concat([pd.DataFrame(own, others.index), extras], axis=1)
