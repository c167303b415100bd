"""The columns of the frames that hold rules and itemsets: making them, and reading them back.

A frame that we are given may come from us, from another tool or from a user's hands, so whatever
reads a column here checks it. Whether the measures agree with each other is for `consistency`.
"""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from fca_pandas.arrays.compat import arrays_of
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray, align
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.context import SAVED_PRECISION, supports
from fca_pandas.core._jit import Floats, Ints
from fca_pandas.frames.measures import ARULES_PREFIX, FORMULAS, formula_named

# Numbers of rows as integers or, if those are not known, shares of the rows as floats.
Counts: TypeAlias = NDArray[Any]

APPROXIMATE = "approximate"  # in `SetDtype.agreements`, for dependencies that may have an error

MEASURES = ("count", "support", "confidence", "lift", "premise_support", "conclusion_support")
EXPLANATIONS = ("redundant", "explained_by", "reason")

_SETS = ("premise", "conclusion", "intent", "itemset")
_SHARES = ("support", "confidence", "premise_support", "conclusion_support")
_NUMERIC = ("floating", "integer", "mixed-integer-float", "decimal", "empty")  # by `infer_dtype`


def rule_frame(
    premises: SetArray, conclusions: SetArray, **measures: Ints | Floats
) -> pd.DataFrame:
    """Return the frame with these sets and measures as its columns, without copying them."""
    return pd.DataFrame({"premise": premises, "conclusion": conclusions, **measures}, copy=False)


def itemset_frame(itemsets: SetArray, counts: Ints, n: int) -> pd.DataFrame:
    """Return the frame of itemsets that were counted in a table of `n` rows."""
    columns = {"itemset": itemsets, "count": counts, "support": supports(counts, n)}
    return pd.DataFrame(columns, copy=False)


def basic_measures(
    counts: Ints, premise_counts: Ints, conclusion_counts: Ints, n: int, *, vacuous: float = np.nan
) -> dict[str, Ints | Floats]:
    """Compute the columns `MEASURES` from counts in a table of `n` rows.

    A rule whose premise no row has gets the confidence `vacuous`.
    """
    confidence = _quotients(counts, premise_counts, vacuous)
    conclusion_support = supports(conclusion_counts, n)
    return {
        "count": counts,
        "support": supports(counts, n),
        "confidence": confidence,
        "lift": _quotients(confidence, conclusion_support, np.nan),
        "premise_support": supports(premise_counts, n),
        "conclusion_support": conclusion_support,
    }


def _quotients(numerators: Counts, divisors: Counts, otherwise: float) -> Floats:
    """Divide, with `otherwise` as the result where the divisor is 0."""
    out = np.full(len(numerators), otherwise)
    return np.divide(numerators, divisors, out=out, where=divisors > 0)


def _stored_array(frame: pd.DataFrame, name: Hashable) -> object:
    """Return the array of the one column with this name, or None.

    Making a Series of each column took a quarter of the time of a single closure.
    """
    position = frame.columns.get_loc(name) if name in frame.columns else None
    return arrays_of(frame)[position] if isinstance(position, int) else None


def has_sets(frame: pd.DataFrame, name: Hashable) -> bool:
    """Tell whether the frame has one column of this name, and that holds sets.

    Without rows, the name of a result's column is enough, unless its dtype is one that somebody
    chose for crosses or grades: pandas makes floats, objects or text of an empty list.
    """
    if isinstance(_stored_array(frame, name), SetArray):
        return True
    column = frame[name] if name in frame.columns else None
    if not isinstance(column, pd.Series):
        return False
    if column.empty and name in _SETS and column.dtype.name in ("float64", "str", "string"):
        return True
    return holds_sets(column)


def set_column(frame: pd.DataFrame, name: str) -> SetArray:
    """Return a column of sets, or of plain Python sets, as an array. Refuse missing cells."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a DataFrame with a column {name!r}, not {type(frame).__name__}.")
    if name not in frame.columns:
        hint = " Use fca.from_mlxtend(...) first." if "antecedents" in frame.columns else ""
        raise ValueError(f"The frame has no column {name!r}.{hint}")
    stored = _stored_array(frame, name)
    array = SetArray.of(stored if isinstance(stored, SetArray) else frame[name])
    if (missing := array.isna()).any():
        raise ValueError(f"Column {name!r} has no set in row {mention(frame.index[missing])}.")
    return array


def sides(rules: pd.DataFrame) -> tuple[SetArray, SetArray]:
    """Return the premises and the conclusions of a rule frame, in one dtype."""
    premises, conclusions = align(set_column(rules, "premise"), set_column(rules, "conclusion"))
    return premises, conclusions


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    """Return a column as floats, with NaN where a cell is missing."""
    try:
        return frame[name].to_numpy(np.float64, na_value=np.nan).reshape(len(frame))
    except (TypeError, ValueError) as error:
        raise ValueError(f"Expected one column {name!r} that holds numbers: {error}.") from None


def measure(frame: pd.DataFrame, name: str) -> Floats:
    """Return one of `MEASURES`, checked. It is NaN throughout if the frame lacks it."""
    if name not in frame.columns:
        return np.full(len(frame), np.nan)
    values = _stored_array(frame, name)
    if isinstance(values, np.ndarray) and values.dtype.kind in "if":
        values = values.astype(np.float64, copy=False)
    else:
        values = numbers(frame, name)
    if name in _SHARES and (wrong := (values < 0) | (values > 1 + SAVED_PRECISION)).any():
        raise ValueError(
            f"Row {mention(frame.index[wrong][:1])} has the {name} {values[wrong][0]:g}, which is "
            "not a share from 0 to 1. If the column holds percentages, divide it by 100."
        )
    return values


def holds_numbers(frame: pd.DataFrame, name: Hashable) -> bool:
    """Tell whether the frame has one column of this name, and that holds nothing but numbers."""
    column = frame[name] if name in frame.columns else None
    return isinstance(column, pd.Series) and infer_dtype(column) in _NUMERIC


def has_measures(rules: pd.DataFrame) -> bool:
    """Tell whether any column may be a measure, in any tool's spelling."""
    for name in map(str, rules.columns):
        if name.lower() in MEASURES or name.startswith(ARULES_PREFIX):
            return True
        if formula_named(name) and holds_numbers(rules, name):
            return True
    return False


def derived_columns(rules: pd.DataFrame) -> list[Hashable]:
    """Return the columns that were computed from the rules. Any other is the user's own."""
    measures = [
        name
        for name in rules.columns
        if (name in ("count", "p_value") or name in FORMULAS or str(name).startswith(ARULES_PREFIX))
        and holds_numbers(rules, name)
    ]
    return [*measures, *explanation_columns(rules)]


def explanation_columns(rules: pd.DataFrame) -> list[Hashable]:
    """Return the columns that `prune(explain=True)` has added, if it has."""
    names: list[Hashable] = [name for name in EXPLANATIONS if name in rules.columns]
    has_verdict = "redundant" in names and pd.api.types.is_bool_dtype(rules["redundant"].dtype)
    # Users have columns of these names too, so ours are known by the evidence beside them.
    has_evidence = "explained_by" in names or holds_numbers(rules, "p_value")
    return names if has_evidence and (has_verdict or "reason" in names) else []


def without_explanations(rules: pd.DataFrame) -> pd.DataFrame:
    """Return the rules without those columns, which new measures or tests may make untrue."""
    names = explanation_columns(rules)
    return rules.drop(columns=names) if names else rules


def rows_or_blanks(own: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Return these rows of a user's own columns, numbered anew, with blanks where a row is -1."""
    own = own.reset_index(drop=True)
    if (rows < 0).any():  # blanks would turn NumPy's integers into floats, and flags into objects
        for i, dtype in enumerate(own.dtypes):
            if isinstance(dtype, np.dtype) and dtype.kind in "biu":
                own.isetitem(i, pd.array(own.iloc[:, i].to_numpy()))
    return own.reindex(rows).reset_index(drop=True)


def with_measures(rules: pd.DataFrame, measures: Mapping[str, Counts]) -> pd.DataFrame:
    """Return the rules with these columns, which may take the place of numbers only."""
    for name in measures:
        if name in rules.columns and not holds_numbers(rules, name):
            raise ValueError(
                f"The column {name!r} does not hold numbers, and the measure of that name would "
                "overwrite it. Rename it first."
            )
    return rules.assign(**measures)


def are_dependencies(rules: pd.DataFrame) -> bool:
    """Tell whether a rule frame holds functional dependencies, and not implications.

    The dtype of the sets says so for those that we have found. A column `key` of flags says so for
    those that were typed, or saved as text. Rules that have been measured as implications are no
    dependencies in either case.
    """
    if not isinstance(rules, pd.DataFrame):
        return False
    has_keys = "key" in rules.columns and infer_dtype(rules["key"]) == "boolean"
    if not has_keys and not agreements_of(rules):
        return False
    return not any(
        holds_numbers(rules, name) and rules[name].notna().any()
        for name in ("premise_support", "lift")
    )


def agreements_of(rules: pd.DataFrame) -> frozenset[str]:
    """Return `SetDtype.agreements` of the premises, which is empty except for dependencies."""
    dtype = getattr(rules.get("premise"), "dtype", None)
    return dtype.agreements if isinstance(dtype, SetDtype) else frozenset()


def are_approximate(rules: pd.DataFrame) -> bool:
    """Tell whether a frame holds dependencies that were found with an error allowed.

    For those that were saved as text, a column `error` of numbers says so.
    """
    if agreements := agreements_of(rules):
        return APPROXIMATE in agreements
    return holds_numbers(rules, "error") and are_dependencies(rules)


def refuse_dependencies(rules: pd.DataFrame, use: str) -> None:
    """Refuse functional dependencies for a `use` that would read them as implications."""
    if not are_dependencies(rules):
        return
    message = (
        "These are functional dependencies: they speak of rows that agree on columns, not of rows "
        f"that have attributes. So they cannot {use}."
    )
    if not agreements_of(rules):
        message += " Their column 'key' shows that. If it is a column of your own, rename it."
    raise ValueError(message)
