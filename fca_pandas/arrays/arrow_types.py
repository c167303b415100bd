"""The Arrow extension types of the two dtypes. docs/storage.md specifies the format.

The values mean the same without the metadata, which only says what a column could also hold.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import json
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import pandas as pd
import pyarrow as pa

from fca_pandas.arrays import arrow_values
from fca_pandas.arrays.chain import check_logic
from fca_pandas.arrays.compat import arrays_of, frame_of
from fca_pandas.arrays.degree_text import LevelsByLabel, Names
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.set_dtype import SetDtype

VERSION = 1

# A universe is repeated for each column, in the footer of each file.
_MAX_UNIVERSE_LABELS = 250_000
_MAX_UNIVERSE_BYTES = 1 << 20


class _Versioned(pa.ExtensionType):
    """Metadata is parsed only on the way to pandas, so Arrow itself can handle any version."""

    NAME: ClassVar[str]
    _MUST_AGREE: ClassVar[tuple[str, ...]]  # among the files of one data set

    def __init__(self, storage_type: pa.DataType, serialized: bytes) -> None:
        self._serialized = serialized
        super().__init__(storage_type, self.NAME)

    @classmethod
    def _with(cls, storage_type: pa.DataType, **metadata: Any) -> Self:
        return cls(storage_type, json.dumps({"version": VERSION, **metadata}).encode())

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
            if (version := self.metadata["version"]) <= VERSION:
                return self._dtype(**self.metadata)
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise ValueError(
                f"The metadata of a {self.NAME} column is damaged: {error!r}"
            ) from error
        raise ValueError(
            f"This data has version {version} of the {self.NAME} format, and this fca_pandas "
            f"reads versions up to {VERSION}. Upgrade fca_pandas."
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
    return (
        {"ipc": base64.b64encode(stream).decode()} if len(stream) <= _MAX_UNIVERSE_BYTES else None
    )


def _unpack_universe(stored: dict[str, Any]) -> pd.Index:
    if "range" in stored:
        return pd.RangeIndex(*stored["range"])
    table = pa.ipc.open_stream(base64.b64decode(stored["ipc"])).read_all()
    table.validate(full=True)
    return arrow_values.from_arrow(table["label"].combine_chunks())


def _pack_levels(dtype: SetDtype) -> list[dict[str, Any]]:
    """Return each list of level names, with the positions in the universe of those who have it."""
    positions: dict[Names, list[int]] = {}
    for position, label in enumerate(dtype.universe):
        if label in dtype.levels:
            positions.setdefault(dtype.levels[label], []).append(position)
    return [{"names": names, "positions": places} for names, places in positions.items()]


def _unpack_levels(stored: list[dict[str, Any]], universe: Any) -> LevelsByLabel:
    levels: dict[Hashable, Names] = {}
    for entry in stored if len(universe) else []:
        names = GradeDtype(entry["names"]).levels
        if names is None or not all(0 <= place < len(universe) for place in entry["positions"]):
            raise ValueError("The levels do not fit the universe.")
        levels |= dict.fromkeys(universe.take(entry["positions"]), names)
    return levels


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


pa.register_extension_type(GradeType(pa.float64(), b"{}"))
pa.register_extension_type(SetType(pa.large_list(pa.large_string()), b"{}"))
