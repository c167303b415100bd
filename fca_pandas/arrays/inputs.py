"""What users pass: names for its types, and the way from other libraries' tables to pandas.

A name that ends in `Like` stands for all the forms in which an argument is accepted. Nothing of
this package is imported at run time, so that any module may use them.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar, Union

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

if TYPE_CHECKING:
    from fca_pandas.arrays.graded_set import GradedSet


class ArrowData(Protocol):
    """A table or column of Polars, Arrow, DuckDB or another library with Arrow's stream protocol.

    `as_pandas` turns it into a pandas object.
    """

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        """Export the data as a stream of Arrow arrays."""


# Tables

Table: TypeAlias = pd.DataFrame | pd.Series
"""A cross table, or a Series of baskets."""

TableLike: TypeAlias = Table | ArrowData
"""A table of pandas or of another library."""

FrameLike: TypeAlias = pd.DataFrame | ArrowData
"""A frame of pandas or of another library, such as one of rules or of concepts."""

SameTable = TypeVar("SameTable", pd.DataFrame, pd.Series)
"""For overloads that answer a DataFrame with a DataFrame, and a Series with a Series."""


# Sets. Labels may be of any hashable type, and only the user knows which: hence `Any`.

Degree: TypeAlias = float | str
"""A number from 0 to 1, or the name of a level."""

OneSet: TypeAlias = Hashable | Iterable[Hashable] | Mapping[Any, Degree]
"""One label, a collection of labels, or a mapping from labels to degrees."""

SetsLike: TypeAlias = OneSet | TableLike | ExtensionArray
"""One set, or many: a column of sets, or a frame with one set in each row."""

Cell: TypeAlias = Union[frozenset[Any], "GradedSet"]
"""One set as a result: a `frozenset`, or a `GradedSet` if there are degrees."""


# Rows and columns of results

ConceptLike: TypeAlias = Hashable | pd.Series
"""One concept: an index label, or a row of any concept frame."""

ConceptsLike: TypeAlias = ConceptLike | Iterable[ConceptLike] | FrameLike
"""One concept or several, which may also come as a mask or as a concept frame."""

ColumnLike: TypeAlias = Hashable | pd.Series | Sequence[object] | NDArray[Any]
"""The name of a column, a Series that is aligned by label, or one value for each row."""

# Options

ChainLike: TypeAlias = int | Iterable[float]
"""A chain of degrees: the number of its even steps, or the degrees themselves."""

Seed: TypeAlias = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None
"""What `numpy.random.default_rng` takes."""


def as_pandas(value: Any) -> Any:
    """Turn a table of Polars, Arrow, DuckDB or the like into a DataFrame.

    A table is whatever offers Arrow's stream protocol, so none of those libraries is imported.
    A lone column of lists becomes a Series of baskets. Any other value is returned as it is,
    including a column of labels, which is a collection of labels like any other.
    """
    in_arrow = hasattr(value, "__arrow_c_stream__") or isinstance(value, pa.Array)
    if not in_arrow or isinstance(value, pd.DataFrame | pd.Series):
        return value
    stream = pa.chunked_array(value)
    if pa.types.is_struct(stream.type):
        if not stream.num_chunks:  # pyarrow 24 looks for the columns in the first chunk
            stream = pa.array([], stream.type)
        # Only a table carries the metadata that restores a pandas index.
        table = value if isinstance(value, pa.Table) else pa.Table.from_struct_array(stream)
        return table.to_pandas(types_mapper=_keep_in_arrow, date_as_object=False)
    storage = getattr(stream.type, "storage_type", stream.type)
    return stream.to_pandas(types_mapper=_keep_in_arrow) if _keep_in_arrow(storage) else value


def _keep_in_arrow(arrow_type: pa.DataType) -> pd.ArrowDtype | None:
    """Keep lists and maps in Arrow, because pandas would make a Python object of each cell."""
    return pd.ArrowDtype(arrow_type) if pa.types.is_nested(arrow_type) else None
