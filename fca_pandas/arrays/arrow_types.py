"""The two dtypes in Arrow, and so in Parquet. docs/storage.md specifies the format.

Degrees are floats. A set is a list of its labels, or a map from them to their degrees. Strings,
numbers, dates and the like are Arrow's own types. Tuples, intervals and periods are structs, which
the names of their fields tell apart.

An extension type carries the dtype as metadata. The values mean the same without that, which only
says what a column could also hold, so other tools understand them.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import json
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fca_pandas.arrays import set_cells
from fca_pandas.arrays.chain import check_logic
from fca_pandas.arrays.compat import arrays_of, frame_of
from fca_pandas.arrays.degree_text import LevelsByLabel, Names
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.labels import as_universe, extend, in_order, mention, positions
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.arrays.set_keys import first_appearances, refine
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import check_memory

_VERSION = 1

# A universe is repeated for each column, in the footer of each file.
_MAX_UNIVERSE_LABELS = 250_000
_MAX_UNIVERSE_BYTES = 1 << 20

_RECORDS = {pd.Interval: ("left", "right", "closed"), pd.Period: ("start_time", "freqstr")}


class _Versioned(pa.ExtensionType):
    """Metadata is parsed only on the way to pandas, so Arrow itself can handle any version."""

    NAME: ClassVar[str]
    _MUST_AGREE: ClassVar[tuple[str, ...]]  # among the files of one data set

    def __init__(self, storage_type: pa.DataType, serialized: bytes) -> None:
        self._serialized = serialized
        super().__init__(storage_type, self.NAME)

    @classmethod
    def _with(cls, storage_type: pa.DataType, **metadata: Any) -> Self:
        return cls(storage_type, json.dumps({"version": _VERSION, **metadata}).encode())

    def __arrow_ext_serialize__(self) -> bytes:
        return self._serialized

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: pa.DataType, serialized: bytes) -> Self:
        return cls(storage_type, serialized)

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        with contextlib.suppress(ValueError):  # Arrow cannot pass on an error from __eq__
            if isinstance(metadata := json.loads(self._serialized), dict):
                return metadata
        return {}

    def to_pandas_dtype(self) -> Any:
        return self._checked_dtype

    @functools.cached_property
    def _checked_dtype(self) -> Any:
        try:
            if (version := self.metadata["version"]) <= _VERSION:
                return self._dtype(**self.metadata)
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise ValueError(
                f"The metadata of a {self.NAME} column is damaged: {error!r}"
            ) from error
        raise ValueError(
            f"This data has version {version} of the {self.NAME} format, and this fca_pandas "
            f"reads versions up to {_VERSION}. Upgrade fca_pandas."
        )

    def _dtype(self, **metadata: Any) -> Any:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and self.storage_type == other.storage_type
            and all(self.metadata.get(key) == other.metadata.get(key) for key in self._MUST_AGREE)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.NAME)


class GradeType(_Versioned):
    """Degrees as floats."""

    NAME = "fca_pandas.grade"
    _MUST_AGREE = ("version", "steps", "levels")

    @classmethod
    def of(cls, dtype: GradeDtype) -> Self:
        return cls._with(pa.float64(), steps=dtype.steps, levels=dtype.levels)

    def _dtype(self, **metadata: Any) -> GradeDtype:
        return GradeDtype(metadata["steps"], metadata["levels"])


class SetType(_Versioned):
    """Sets as lists of labels, or as maps from label to degree."""

    NAME = "fca_pandas.set"
    _MUST_AGREE = ("version", "logic")

    @classmethod
    def of(cls, dtype: SetDtype) -> Self:
        label = dtype.arrow_universe.type
        return cls._with(
            pa.map_(label, pa.float64()) if dtype.chain.graded else pa.large_list(label),
            chain=dtype.chain.degrees.tolist(),
            logic=sorted(dtype.logics) if len(dtype.logics) > 1 else dtype.logic,
            closed=dtype.closed,
            universe=_pack_universe(dtype),
            **({"levels": _pack_levels(dtype)} if dtype.levels else {}),
            **({"agreements": sorted(dtype.agreements)} if dtype.agreements else {}),
        )

    def _dtype(self, **metadata: Any) -> SetDtype:
        stored = metadata["universe"]
        universe = () if stored is None else _unpack_universe(stored)
        closed = metadata["closed"] and stored is not None
        levels = _unpack_levels(metadata.get("levels", []), universe)
        dtype = SetDtype(universe, metadata["chain"], closed=closed, levels=levels)
        dtype = dtype.replace(agreements=frozenset(metadata.get("agreements", [])))
        logic = metadata["logic"]
        if isinstance(logic, list):
            return dtype.replace(logics=frozenset(map(check_logic, logic)))
        return dtype.replace(logic=logic)


pa.register_extension_type(GradeType(pa.float64(), b"{}"))
pa.register_extension_type(SetType(pa.large_list(pa.large_string()), b"{}"))


def _pack_universe(dtype: SetDtype) -> dict[str, Any] | None:
    universe = dtype.universe
    if isinstance(universe, pd.RangeIndex):
        return {"range": [int(universe.start), int(universe.stop), int(universe.step)]}
    if len(universe) > _MAX_UNIVERSE_LABELS:
        return None
    table, sink = pa.table({"label": dtype.arrow_universe}), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    stream = sink.getvalue()
    if len(stream) > _MAX_UNIVERSE_BYTES:
        return None
    return {"ipc": base64.b64encode(stream).decode()}


def _unpack_universe(stored: dict[str, Any]) -> pd.Index:
    if "range" in stored:
        return pd.RangeIndex(*stored["range"])
    table = pa.ipc.open_stream(base64.b64decode(stored["ipc"])).read_all()
    table.validate(full=True)
    return _labels_from_arrow(table["label"].combine_chunks())


def _pack_levels(dtype: SetDtype) -> list[dict[str, Any]]:
    """Return each list of level names, with the positions in the universe of those who have it."""
    holders: dict[Names, list[int]] = {}
    for position, label in enumerate(dtype.universe):
        if label in dtype.levels:
            holders.setdefault(dtype.levels[label], []).append(position)
    return [{"names": names, "positions": places} for names, places in holders.items()]


def _unpack_levels(stored: list[dict[str, Any]], universe: Any) -> LevelsByLabel:
    levels: dict[Hashable, Names] = {}
    for entry in stored if len(universe) else []:
        names = GradeDtype(entry["names"]).levels
        if names is None or not all(0 <= place < len(universe) for place in entry["positions"]):
            raise ValueError("The levels do not fit the universe.")
        levels |= dict.fromkeys(universe.take(entry["positions"]), names)
    return levels


# Columns


def is_arrow_grades(dtype: Any) -> bool:
    """Return whether a dtype is what `dtype_backend="pyarrow"` makes of stored grades."""
    return isinstance(dtype, pd.ArrowDtype) and isinstance(dtype.pyarrow_dtype, GradeType)


def restore_grades(frame: pd.DataFrame) -> pd.DataFrame:
    """Give such columns their grade dtype again. A frame without any is returned as it is."""
    if not any(map(is_arrow_grades, frame.dtypes)):
        return frame
    arrays = [pd.array(x, "grade") if is_arrow_grades(x.dtype) else x for x in arrays_of(frame)]
    return frame_of(arrays, frame.index, frame.columns)


def storage_of(array: Any) -> pa.ChunkedArray:
    """Return the plain values of an Arrow array, which may be of an extension type."""
    chunked = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    if not isinstance(chunked.type, pa.BaseExtensionType):
        return chunked
    return pa.chunked_array([chunk.storage for chunk in chunked.chunks], chunked.type.storage_type)


def wrap(storage: Any, own: _Versioned, asked: pa.DataType | None) -> Any:
    """Return the values in their own extension type, or in the type that Arrow asked for."""
    if asked is None:
        asked = own
    if isinstance(asked, pa.BaseExtensionType):
        return asked.wrap_array(storage.cast(asked.storage_type))
    return storage.cast(asked)


def label_bytes(dtype: SetDtype) -> float:
    """Estimate how many bytes a member takes in Arrow."""
    return dtype.arrow_universe.nbytes / max(len(dtype.universe), 1) + 8 * dtype.chain.graded


def sets_to_arrow(sets: Sets, dtype: SetDtype, missing: Flags) -> pa.Array:
    """Convert crisp sets to lists of labels, and graded ones to maps from label to degree."""
    check_memory(
        len(sets.codes) * label_bytes(dtype),
        f"{sets.n:,} sets with {len(sets.codes):,} members as Arrow lists",
        "Select fewer rows first, use .fca.to_parquet(path)",
    )
    members = pc.take(dtype.arrow_universe, sets.codes, boundscheck=False)
    mask = pa.array(missing) if missing.any() else None
    if not dtype.chain.graded:
        return pa.LargeListArray.from_arrays(sets.offsets, members, mask=mask)
    offsets, degrees = pa.array(sets.offsets, pa.int32()), dtype.chain.degrees[sets.ranks]
    return pa.MapArray.from_arrays(offsets, members, degrees, mask=mask)


def sets_from_arrow(array: Any, dtype: SetDtype) -> tuple[Sets, SetDtype, Flags]:
    """Return the sets of an Arrow array, `dtype` widened to hold them, and the missing rows."""
    if isinstance(array.type, SetType):
        dtype = array.type.to_pandas_dtype()
    lists, degrees = storage_of(array), None
    if graded := pa.types.is_map(lists.type):
        lists = _as_entries(lists)
    members = pc.list_flatten(lists)
    if graded:
        members, values = members.flatten()
        degrees = values.to_numpy()
    codes, distinct = _factorize(members)
    found = _labels_from_arrow(distinct)
    universe = extend(dtype.universe, in_order(found))
    codes = np.append(positions(universe, found), -1).astype(np.int32)[codes]
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    sets, own = set_cells.from_codes(lengths, codes, universe, degrees)
    common = dtype.common(own)
    return common.chain.adopt(sets, own.chain), common, np.array(lists.is_null())


def _as_entries(maps: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return maps as the lists of pairs that they are, since Arrow's list functions take no map."""
    entries = pa.list_(maps.type.field(0))
    return pa.chunked_array([chunk.view(entries) for chunk in maps.chunks], entries)


# Labels


def labels_to_arrow(labels: pd.Index) -> pa.Array:
    """Convert labels to Arrow, and refuse those that would not come back as they are."""
    try:
        array = _convert(labels)
        if labels.dtype != object or _labels_from_arrow(array).tolist() == labels.tolist():
            return array
    except (TypeError, ValueError, OverflowError, pa.ArrowException):
        pass
    one_of_each = list({type(label): label for label in labels[::-1]}.values())
    raise TypeError(
        f"Arrow cannot hold the labels {mention(one_of_each if one_of_each[1:] else labels)}. "
        "They must be all strings, all integers, all dates or all of another simple type, and not "
        "missing. Rename them first, as with df.rename(index=str, columns=str)."
    )


def _convert(labels: pd.Index) -> pa.Array:
    if len(labels) == 0 and labels.dtype == object:
        return pa.array([], pa.large_string())
    if labels.hasnans or labels.inferred_type == "mixed-integer-float":
        raise TypeError("missing or mixed labels")
    if len(labels) and (fields := _fields(labels)):
        arrays = [_convert(as_universe(values)) for values in fields.values()]
        return pa.StructArray.from_arrays(arrays, list(fields))
    array = pa.chunked_array(pa.array(labels.to_series())).combine_chunks()
    if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
        if len(labels):
            raise TypeError("nested labels")
        return _convert(labels.astype(object))
    if pa.types.is_timestamp(array.type) and array.type.unit == "s":  # Parquet has no seconds
        return array.cast(pa.timestamp("ms", array.type.tz))
    return array.cast(pa.large_string()) if pa.types.is_string(array.type) else array


def _fields(labels: pd.Index) -> dict[str, Any]:
    kind = type(labels[0])
    if not issubclass(kind, (tuple, *_RECORDS)):
        return {}
    if not all(isinstance(label, kind) for label in labels):
        raise TypeError("mixed labels")
    if kind in _RECORDS:
        return {name: [getattr(label, name) for label in labels] for name in _RECORDS[kind]}
    return {str(i): values for i, values in enumerate(zip(*labels, strict=True))}


def _labels_from_arrow(array: pa.Array) -> pd.Index:
    """Return the labels that `labels_to_arrow` has converted."""
    if not pa.types.is_struct(array.type):
        return as_universe(pd.Index(array.to_pandas()))
    names = tuple(field.name for field in array.type)
    rows = zip(*map(_labels_from_arrow, array.flatten()), strict=True)
    for kind, fields in _RECORDS.items():
        if names == fields:
            return pd.Index([kind(*row) for row in rows])
    return as_universe(rows)


def _factorize(array: pa.ChunkedArray) -> tuple[Any, pa.Array]:
    """Return a code for each value, -1 where it is missing, and the distinct values."""
    if pa.types.is_dictionary(array.type):  # each chunk may have a dictionary of its own
        array = array.cast(array.type.value_type)
    if len(array) == 0:
        return np.empty(0, np.int32), pa.array([], array.type)
    if not pa.types.is_struct(array.type):
        encoded = pc.dictionary_encode(array).combine_chunks()
        return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary
    fields = [_factorize(field)[0] + 1 for field in array.flatten()]  # a missing one becomes 0
    codes, present = refine(np.zeros(len(array), np.int64), *fields), np.array(array.is_valid())
    return np.where(present, codes, -1), array.take(first_appearances(codes)).combine_chunks()
