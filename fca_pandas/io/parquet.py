"""Parquet files and data sets that other tools, and pandas without this package, can read too."""

import contextlib
import datetime
import io
import itertools
import json
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fca_pandas.arrays.arrow_types import GradeType, SetType, label_bytes, labels_to_arrow
from fca_pandas.arrays.graded_set import GradedSet
from fca_pandas.arrays.labels import as_universe, mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.io.files import File, FilePath, replacing
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.options import options
from fca_pandas.runtime.progress import Progress

_GROUP_BYTES = 32 << 20
_GROUP_ROWS = 1 << 20
_BATCH_ROWS = 1 << 12
_BYTES_PER_VALUE = 16  # a cell or a member of a set, in Arrow and again in pandas
_PLAIN_DTYPES = {SetType.NAME: "object", GradeType.NAME: "float64"}

_PART = re.compile(r"part-\d{6,}\.parquet")


def read_arrow(data: bytes) -> pd.DataFrame:
    """Return the table in a Parquet or Feather file, unless it would unpack past `max_memory`."""
    import pyarrow.parquet as pq

    what, advice = (
        "The unpacked table",
        "Read a part of it with pandas, and pass that to from_mlxtend",
    )
    try:
        if data.startswith(b"PAR1"):
            file = pq.ParquetFile(io.BytesIO(data))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            chunks = [group.column(j) for group in groups for j in range(group.num_columns)]
            sizes = [
                max(x.total_uncompressed_size, _BYTES_PER_VALUE * x.num_values) for x in chunks
            ]
            check_memory(sum(sizes), what, advice)
            schema, batches = file.schema_arrow, file.iter_batches(_BATCH_ROWS)
        else:
            file = pa.ipc.open_file(data)
            schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        kept, size = [], 0
        for batch in batches:  # no header tells how long the repeated texts are
            size += batch.nbytes
            check_memory(size, what, advice)
            kept.append(batch)
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"It is damaged, or no Parquet or Feather file: {error}") from None
    lists = pa.ListType | pa.LargeListType | pa.MapType  # sets are made from these without a loop
    return pa.Table.from_batches(kept, schema).to_pandas(
        types_mapper=lambda kind: pd.ArrowDtype(kind) if isinstance(kind, lists) else None
    )


def write_parquet(
    frame: pd.DataFrame, path: File, index: bool | None = None, **writer_options: Any
) -> None:
    """Write one row group at a time, so that pending extents never exist all at once."""
    frame = _storable(frame, index)
    schema = _portable(pa.Schema.from_pandas(frame, preserve_index=index))
    if len(schema) > frame.shape[1]:  # the index is stored as columns
        index = True
    with (
        replacing(path) as draft,
        _open_writer(draft, schema, writer_options) as writer,
        Progress("rows", len(frame)) as progress,
    ):
        for start, stop in _row_groups(frame):
            group = pa.Table.from_pandas(frame.iloc[start:stop], preserve_index=bool(index))
            writer.write_table(_conform(group, schema))
            progress.show(stop)


def _open_writer(path: Path, schema: pa.Schema, options: dict[str, Any]) -> Any:
    import pyarrow.parquet as pq

    try:
        return pq.ParquetWriter(path, schema, **options)
    except TypeError as error:  # pyarrow's message names only a function of its own
        raise TypeError(
            f"to_parquet passes the options {list(options)} to pyarrow.parquet.ParquetWriter, "
            f"which refused them: {error}"
        ) from None


def _conform(group: pa.Table, schema: pa.Schema) -> pa.Table:
    """Object columns are typed by their cells, and a part may have fewer kinds than the whole."""
    columns = zip(group.columns, schema.types, strict=True)
    return pa.table([c if c.type == kind else c.cast(kind) for c, kind in columns], schema=schema)


def _row_groups(frame: pd.DataFrame) -> Iterator[tuple[int, int]]:
    size = min(_GROUP_BYTES, options.max_memory // 4)
    nbytes = np.full(len(frame), max(size / _GROUP_ROWS, frame.shape[1] / 8))
    for _, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        if isinstance(array := column.array, SetArray):
            nbytes += array.lengths * label_bytes(array.dtype)
    starts = np.flatnonzero(np.diff(nbytes.cumsum() // size, prepend=-1))
    return itertools.pairwise([*starts.tolist(), len(frame)])


def _storable(frame: pd.DataFrame, index: bool | None) -> pd.DataFrame:
    """Plain sets get the set dtype. Labels that would not come back are refused."""
    frame = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and _holds_plain_sets(column := frame.iloc[:, position]):
            frame.isetitem(position, SetArray.of(column))
        elif isinstance(dtype, pd.SparseDtype):
            frame.isetitem(position, frame.iloc[:, position].sparse.to_dense())
    frame.columns = _storable_columns(frame.columns)
    if index is not False:
        frame.index = _storable_axis(frame.index)
        # Without columns, only a stored index tells how many rows there are.
        if frame.shape[1] == 0 and isinstance(frame.index, pd.RangeIndex):
            frame.index = pd.Index(frame.index.to_numpy(), name=frame.index.name)
    return frame


def _holds_plain_sets(column: pd.Series) -> bool:
    """Lists in a column of the user's own may be meant as lists, so they stay as they are."""
    if isinstance(column.array, SetArray) or not holds_sets(column):
        return False
    named = column.name in ("extent", "intent", "itemset", "premise", "conclusion")
    return named or all(isinstance(x, set | frozenset | GradedSet) for x in column.dropna().head(1))


def _storable_axis(axis: pd.Index) -> pd.Index:
    if axis.dtype != object or isinstance(axis, pd.MultiIndex):
        return axis
    labels_to_arrow(as_universe(axis.dropna()))
    return _tuples_as_levels(axis)


def _tuples_as_levels(axis: pd.Index) -> pd.Index:
    lengths = {len(label) if isinstance(label, tuple) else 0 for label in axis}
    return pd.MultiIndex.from_tuples(axis) if len(lengths) == 1 and lengths != {0} else axis


def _storable_columns(columns: pd.Index) -> pd.Index:
    """Parquet names columns by strings, from which pandas restores only some kinds of label."""
    if columns.nlevels == 1 and (columns.dtype == object or columns.dtype == "category"):
        columns = _tuples_as_levels(as_universe(list(columns)).rename(columns.name))
    if columns.dtype == "str" or columns.dtype.kind in "iu" or len(columns) == 0:
        return columns
    if set(map(type, columns)) == {datetime.date}:  # see _portable
        return columns
    with (
        contextlib.suppress(TypeError, ValueError, OverflowError, SyntaxError),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        if pa.table(pd.DataFrame(columns=columns)).to_pandas().columns.tolist() == list(columns):
            return columns
    raise TypeError(
        f"Parquet cannot name columns {mention(columns)}. Rename them, as with "
        "df.rename(columns=str), or store a context as baskets: df.fca.to_baskets()."
    )


def _portable(schema: pa.Schema) -> pa.Schema:
    """pandas refuses a file that names a dtype it does not know; the Arrow types suffice."""
    metadata = schema.pandas_metadata
    kinds = {field.name: getattr(field.type, "extension_name", "") for field in schema}
    for column in metadata["columns"]:
        column["numpy_type"] = _PLAIN_DTYPES.get(kinds[column["field_name"]], column["numpy_type"])
    for level in metadata["column_indexes"]:
        if level["pandas_type"] == "date":  # pyarrow cannot read back what it writes for dates
            level.update(pandas_type="unicode", numpy_type="date32[pyarrow]")
    return schema.with_metadata({**schema.metadata, b"pandas": json.dumps(metadata)})


def is_sparse_context(frame: pd.DataFrame) -> bool:
    """Tell whether a frame has sparse columns and no sets. Such a frame is stored as baskets."""
    sparse = [isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes]
    others = frame.loc[:, [not is_sparse for is_sparse in sparse]]
    return any(sparse) and not any(holds_sets(column) for _, column in others.items())


def one_column(series: pd.Series) -> pd.DataFrame:
    """Return the frame that a Series is stored as. Without a name, its column is `basket`."""
    cells = SetArray.of(series) if holds_sets(series) else series.array
    return pd.DataFrame({"basket" if series.name is None else series.name: cells}, series.index)


def write_dataset(
    path: FilePath, frames: Iterable[pd.DataFrame], empty: pd.DataFrame, unit: str
) -> int:
    """Write one file a frame, or `empty` if there is none. Return the number of rows."""
    target, rows = Path(path).expanduser().resolve(), 0
    _check_replaceable(target)
    with (
        tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch,
        Progress(unit) as progress,
    ):
        draft = Path(scratch, "new")
        draft.mkdir()
        _write_part(empty, draft, 0)  # labels that Arrow cannot hold fail before the search
        for number, frame in enumerate(frames):
            _write_part(frame, draft, number)
            rows += len(frame)
            progress.show(rows)
        _check_replaceable(target)
        _swap(draft, target, Path(scratch, "old"))
    return rows


def _write_part(frame: pd.DataFrame, folder: Path, number: int) -> None:
    write_parquet(frame, folder / f"part-{number:06}.parquet", index=False)


def _check_replaceable(target: Path) -> None:
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target}: there is no folder {target.parent}.")
    if target.is_file():
        raise FileExistsError(
            f"{target} is a file, and a data set is a folder. Choose another name."
        )
    for entry in target.glob("*"):
        if not (entry.is_file() and _PART.fullmatch(entry.name)):
            raise FileExistsError(
                f"{target} holds {entry.name}, which is no part of a data set written by "
                "fca_pandas. Choose an empty or a new folder."
            )


def _swap(draft: Path, target: Path, old: Path) -> None:
    """A rename cannot replace a folder, so the old one steps aside, and returns after a failure."""
    try:
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
