"""The `.fca` accessor. Its methods check arguments, call one function and label the result."""

from typing import Any

import pandas as pd

from fca_pandas.accessors.base import Accessor
from fca_pandas.accessors.concepts import ConceptAccessor, ItemsetAccessor
from fca_pandas.accessors.context import ContextAccessor
from fca_pandas.accessors.rules import RuleAccessor, SubgroupAccessor
from fca_pandas.accessors.series import ColumnAccessor, SeriesAccessor
from fca_pandas.arrays.set_text import register_with_notebook
from fca_pandas.frames.schema import has_sets


def accessor_for(frame: pd.DataFrame) -> Accessor[Any]:
    """Formal Concept Analysis on a table, or on its concepts, itemsets, rules or subgroups."""
    if has_sets(frame, "premise") and has_sets(frame, "conclusion"):
        return RuleAccessor(frame)
    if has_sets(frame, "intent"):
        return ConceptAccessor(frame)
    if has_sets(frame, "itemset"):
        return ItemsetAccessor(frame)
    if has_sets(frame, "description"):
        return SubgroupAccessor(frame)
    if frame.shape[1] == 1 and has_sets(frame, frame.columns[0]):  # baskets from a file
        return ColumnAccessor(frame.iloc[:, 0])
    return ContextAccessor(frame)


pd.api.extensions.register_dataframe_accessor("fca")(accessor_for)
pd.api.extensions.register_series_accessor("fca")(SeriesAccessor)
register_with_notebook()
