"""Which scale each column of a table gets. The scales are fitted once, and applied to any rows.

A *request* is what a user asks for a column: the name of a scale, a tuple of a name and arguments,
or a scale table. `Scaling` finds the request of each column, and fits it as `_KINDS`, at the end of
this file, says.
"""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_integer, is_list_like

from fca_pandas.arrays.chain import BINARY, MAX_STEPS, Chain, Logic, Semantics, check_logic
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.labels import as_universe, mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import Context
from fca_pandas.core._sets import Sets
from fca_pandas.frames.schema import rule_frame, sides
from fca_pandas.implications.basis import implications
from fca_pandas.runtime.checks import check_choice
from fca_pandas.runtime.limits import check_memory
from fca_pandas.scaling import ordered, unordered
from fca_pandas.scaling.axis import Axis, Categories, axis_of
from fca_pandas.scaling.scale import (
    Argument,
    Closed,
    Scale,
    ScaleLike,
    Scales,
    Settings,
    distinct_values,
    has_a_set,
    in_order,
    missing_cells,
    naming,
)

_MANY_VALUES = 20  # a column with more, most of which occur once, is taken for an id
_TOO_MANY_VALUES = 1000
_FRAGMENTED = 100  # pandas warns about a frame of more blocks


class Scaling:
    """Holds a fitted scale for each column that is not dropped.

    The arguments are those of `df.fca.scale`.
    """

    def __init__(
        self, frame: pd.DataFrame, scales: Scales | None, default: ScaleLike, settings: Settings
    ) -> None:
        check_choice("closed", settings.closed, ("left", "right"))
        steps = settings.steps
        if not is_integer(steps) or not 1 <= steps <= MAX_STEPS:
            raise ValueError(f"steps must be a whole number from 1 to {MAX_STEPS}, not {steps!r}.")
        requests = _requests(frame, scales, default)
        self.scales: dict[Hashable, Scale] = {}
        for label, column in frame.items():
            with naming(label, "scaled"):
                if (scale := _choose(column, requests[label], settings)) is not None:
                    self.scales[label] = scale
        self.attributes = as_universe(x for s in self.scales.values() for x in s.attributes)
        if not self.attributes.is_unique:
            repeated = mention(self.attributes[self.attributes.duplicated()].unique())
            raise ValueError(
                f"Scaling gives more than one attribute the label {repeated}. "
                "Rename a column, or convert values that print alike to one type."
            )

    def apply(self, frame: pd.DataFrame, sparse: bool = False) -> pd.DataFrame:
        """Return the context of these rows, with their index."""
        _check_columns(frame, self.scales)
        if not sparse:
            check_memory(
                len(frame) * len(self.attributes),
                f"A dense table of {len(frame):,} × {len(self.attributes):,} cells",
                "Pass sparse=True, drop the columns with many values",
            )
        parts = [pd.DataFrame(index=pd.RangeIndex(len(frame)))]
        for label, scale in self.scales.items():
            with naming(label, "scaled"):
                parts.append(scale.apply(frame[label], sparse))
        table = pd.concat(parts, axis=1, ignore_index=True)
        table = table.copy() if len(parts) > _FRAGMENTED else table
        return table.set_axis(frame.index).set_axis(self.attributes, axis=1)

    def rules(self, logic: Logic | None = None) -> pd.DataFrame:
        """Return a complete set of the implications that hold whatever the rows are."""
        logic = None if logic is None else check_logic(logic)
        possible = (scale.possible_rows() for scale in self.scales.values())
        tables = [table for table in possible if table is not None]
        chain = functools.reduce(operator.or_, [table.chain for table in tables], BINARY)
        if Semantics.of(logic).needs_even_chain:
            chain = Chain.even(chain.denominator() or 1) | chain
        dtype = SetDtype(self.attributes, chain, logic if chain.graded else None)
        pairs = [pair for table in tables for pair in _rules_of(table, dtype)]
        premises, conclusions = (Sets.concat([pair[side] for pair in pairs]) for side in (0, 1))
        return rule_frame(SetArray(premises, dtype), SetArray(conclusions, dtype))


def fit_and_apply(
    frame: pd.DataFrame, scales: Scales | None, default: ScaleLike, settings: Settings, sparse: bool
) -> tuple[Scaling, pd.DataFrame]:
    """Fit the scales to a frame, and return them with the context of the same rows."""
    requests, frame = _requests(frame, scales, default), frame.copy(deep=False)
    for position, (label, column) in enumerate(list(frame.items())):
        if (categories := _as_categories(column, requests[label])) is not None:
            frame.isetitem(position, categories)
    scaling = Scaling(frame, requests, default, settings)
    return scaling, scaling.apply(frame, sparse)


def _as_categories(column: pd.Series, request: ScaleLike) -> pd.Categorical | None:
    """Return nominal text as categories, so that fitting and applying do not each hash it.

    The result is None for any other column.
    """
    nominal = isinstance(request, str) and request in ("auto", "nominal")
    if not nominal or infer_dtype(column.iloc[: unordered.FIRST_ROWS]) != "string":
        return None
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # fitting will say which column it is
        return None
    if len(values) > _TOO_MANY_VALUES or infer_dtype(values) != "string":
        return None
    categories = pd.Categorical.from_codes(codes, values, validate=False)
    return categories.reorder_categories(values.sort_values())


def _rules_of(table: Context, dtype: SetDtype) -> Iterator[tuple[Sets, Sets]]:
    """Yield the premises and conclusions of the implications that one scale makes true.

    They are the basis of the `table` of its possible rows. If no row has all the scale's
    attributes, then together these imply those of every other scale as well.
    """
    context = table.under(dtype.logic, dtype.chain)
    if len(table.attributes) > 1 or dtype.chain.graded:
        premises, conclusions = sides(implications(context, 0))
        yield premises.recode(dtype).sets, conclusions.recode(dtype).sets
    own = dtype.universe.isin(table.attributes)
    if not own.all() and not context.extents(context.all_attributes()).lengths.any():
        impossible, rest = (Sets.single(np.flatnonzero(side)) for side in (own, ~own))
        yield dtype.chain.adopt(impossible, BINARY), dtype.chain.adopt(rest, BINARY)


# Which request applies to a column


def _requests(
    frame: pd.DataFrame, scales: Scales | None, default: ScaleLike
) -> dict[Hashable, ScaleLike]:
    """Return the request that applies to each column."""
    named, for_all = (scales, None) if isinstance(scales, Mapping) else ({}, scales)
    _check_columns(frame, named)
    requests = {}
    for label, column in frame.items():
        if label in named:
            requests[label] = named[label]
        elif for_all is not None and _suits(column, for_all):
            requests[label] = for_all
        else:
            requests[label] = _as_default(column, default)
    return requests


def _check_columns(frame: pd.DataFrame, needed: Iterable[Hashable]) -> None:
    check_unique(frame.columns, "column")
    if unknown := [label for label in needed if label not in frame.columns]:
        raise KeyError(f"There is no column {mention(unknown)}.")


def _suits(column: pd.Series, request: ScaleLike) -> bool:
    """Tell whether a scale that is meant for a whole table goes to this column.

    One that needs an order does not go to mere flags, nor to text unless it lists that text. The
    dichotomic scale goes to flags and to columns of two values.
    """
    name, *arguments = _parts(request)
    if not isinstance(name, str) or name not in _KINDS:  # a scale table, or a name to be refused
        return True
    kind = _KINDS[name]
    if not kind.takes_sets and has_a_set(column):
        return False
    if name == "dichotomic":
        return unordered.is_flag(column) or len(distinct_values(column)) == 2
    if not kind.needs_order and name != "drop":
        return True
    if holds_sets(column) or unordered.is_flag(column):
        return False
    if natural_axis(column) is not None:
        return True
    return _lists_values(kind, arguments) and bool(column.isin(_listed(arguments)).any())


def _as_default(column: pd.Series, request: ScaleLike) -> ScaleLike:
    """Return the default request, or "auto" for a column that it cannot be fitted to."""
    name = _parts(request)[0]
    if not isinstance(name, str) or name == "drop" or _suits(column, request):
        return request
    # Flags and unordered categories of numbers can take an ordered scale, if it is asked for.
    can_be_ordered = _KINDS[name].needs_order and axis_of(column) is not None
    return request if can_be_ordered else "auto"


def _parts(request: ScaleLike) -> list[Argument]:
    """Return a request as a list of its name and its arguments."""
    return list(request) if isinstance(request, tuple | list) and request else [request]


def _lists_values(kind: Kind, arguments: list[Argument]) -> bool:
    """Tell whether the arguments could be the values of a text column, in their order."""
    return 1 <= len(arguments) <= kind.value_lists and all(map(is_list_like, arguments))


def _listed(arguments: list[Argument]) -> list[Argument]:
    """Return the values of the one or two lists, each once."""
    return list(dict.fromkeys(value for values in arguments for value in values))


# Fitting a request


def _choose(column: pd.Series, request: ScaleLike, settings: Settings) -> Scale | None:
    """Fit the requested scale to a column. Returns None if the column is to be dropped."""
    scale = _fit(column, request, settings)
    if scale is None or not settings.missing or not missing_cells(column).any():
        return scale
    if isinstance(scale, unordered.Flag | unordered.Dichotomic) and unordered.holds_crosses(column):
        return scale
    return unordered.WithMissing(column, scale)


def _fit(column: pd.Series, request: ScaleLike, settings: Settings) -> Scale | None:
    if isinstance(request, pd.DataFrame):
        return unordered.Tabulated(column, request)
    name, *arguments = _parts(request)
    if not isinstance(name, str) or name not in _KINDS:
        raise ValueError(
            f"{request!r} is not a scale. Give a scale table, or one of {', '.join(_KINDS)}: "
            "alone, or with arguments as in ('ordinal', [40, 60])"
        )
    fit, given = _KINDS[name].fit, [column]
    if _KINDS[name].needs_order:
        axis, arguments = _axis(column, name, arguments)
        given.append(axis)
    parameters = inspect.signature(fit).parameters
    keywords = {key: value for key, value in settings._asdict().items() if key in parameters}
    if len(arguments) > (most := len(parameters) - len(given) - len(keywords)):
        raise TypeError(f"{name!r} takes at most {most} arguments. Put several values in a list")
    return fit(*given, *arguments, **keywords)


def _axis(column: pd.Series, name: str, arguments: list[Argument]) -> tuple[Axis, list[Argument]]:
    """Return the column's axis and the arguments, less a lone list that gave text its order."""
    if (axis := axis_of(column)) is not None:
        return axis, arguments
    if _lists_values(_KINDS[name], arguments):
        if len(arguments) == 1:
            return Categories(arguments[0]), []
        return Categories(_listed(arguments)), arguments
    raise TypeError(
        f"its values have no order, which {name!r} needs. Make it an ordered Categorical, or list "
        "all values in order, as in ('ordinal', ['S', 'M', 'L'])"
    )


def natural_axis(column: pd.Series) -> Axis | None:
    """Return the column's axis, unless it is a categorical that declares itself unordered."""
    unordered_categories = isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered
    return None if unordered_categories else axis_of(column)


def _auto(column: pd.Series, *, closed: Closed, ranges: bool) -> Scale:
    """Fit the scale that suits the column's dtype and values."""
    if holds_sets(column) and column.notna().any():
        return _members(column)
    if isinstance(column.dtype, GradeDtype) or unordered.is_flag(column):
        return unordered.keep(column)
    if (axis := natural_axis(column)) is not None:
        if isinstance(axis, Categories):
            return ordered.ordinal(column, axis)
        return ordered.intervals(column, axis, closed=closed, ranges=ranges)
    values = distinct_values(column)
    if len(values) > _MANY_VALUES and looks_like_id(len(values), column.count()):
        raise ValueError(
            f"it has {len(values):,} different values in {len(column):,} rows, like an id, and "
            f"each would become an attribute. Use set_index({column.name!r}), or give it the "
            "scale 'drop', or 'nominal' if you mean that. Numbers or dates that are held as text "
            "need pd.to_numeric or pd.to_datetime"
        )
    return unordered.Nominal(column, in_order(column, values))


def _members(column: pd.Series) -> Scale:
    scale = unordered.Members(column)
    if len(scale.attributes) > _TOO_MANY_VALUES:
        raise ValueError(
            f"its sets have {len(scale.attributes):,} different members, and each would become an "
            "attribute. Give it the scale 'drop', or 'nominal' if you mean that"
        )
    return scale


def looks_like_id(n_values: int, n_filled: int) -> bool:
    """Tell whether so many different values, in so many cells, are too many to be categories."""
    return n_values > _TOO_MANY_VALUES or (n_values > _MANY_VALUES and 2 * n_values > n_filled)


class Kind(NamedTuple):
    """A scale that users ask for by name.

    `fit` takes the column, then its axis if the scale `needs_order`, and then the user's arguments.
    It also gets those of the `Settings` that it has as keywords.
    """

    fit: Callable[..., Scale | None]
    needs_order: bool = False
    value_lists: int = 0  # how many lists of values, at most, may give a text column its order
    takes_sets: bool = True  # whether it suits a column of sets, if it needs no order


_KINDS = {
    "auto": Kind(_auto),
    "nominal": Kind(unordered.nominal),
    "contranominal": Kind(unordered.Contranominal, takes_sets=False),
    "dichotomic": Kind(unordered.dichotomic, takes_sets=False),
    "keep": Kind(unordered.keep),
    "ordinal": Kind(ordered.ordinal, needs_order=True, value_lists=1),
    "reverse_ordinal": Kind(ordered.reverse_ordinal, needs_order=True, value_lists=1),
    "interordinal": Kind(ordered.interordinal, needs_order=True, value_lists=1),
    "biordinal": Kind(ordered.biordinal, needs_order=True, value_lists=2),
    "intervals": Kind(ordered.intervals, needs_order=True),
    "rank": Kind(ordered.rank, needs_order=True),
    "minmax": Kind(ordered.minmax, needs_order=True),
    "triangular": Kind(ordered.triangular, needs_order=True),
    "trapezoidal": Kind(ordered.trapezoidal, needs_order=True),
    "drop": Kind(lambda column: None),
}
