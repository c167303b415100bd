"""The array beneath a column of sets.

The sets may be *pending*: known only as a function of other sets, as extents are of intents, and
computed when they are first needed. All extents of a tall table would often not fit in memory.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray, no_default, take
from pandas.api.types import is_integer, is_list_like, pandas_dtype

from fca_pandas.arrays import arrow_types, compat, labels, set_cells, set_keys, set_text
from fca_pandas.arrays.chain import format_degree
from fca_pandas.arrays.compat import CONTAINERS, as_key, check_writable
from fca_pandas.arrays.degree_text import LevelsByLabel
from fca_pandas.arrays.graded_set import GradedSet
from fca_pandas.arrays.set_cells import in_degrees
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._algebra import is_subset
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.parallel import check_union

_FAR_LARGER = 2  # results that pass their source by this factor are not worth storing in its place
_BATCH_SETS = 256
_BATCH_MEMBERS = 1 << 22


class Operator(Protocol):
    """A function from sets to sets, such as the derivation from intents to extents."""

    def __call__(self, sets: Sets) -> Sets: ...

    def directly(self, sets: Sets) -> Sets:
        """Compute the results on this thread alone, as one batch of a larger job."""

    def lengths(self, sets: Sets) -> Ints:
        """Return the lengths of the results, without keeping them."""

    def overlaps(self, sets: Sets, other: Sets) -> Ints:
        """Count the members that each crisp result shares with that of the one set `other`."""

    def restricted(self, sets: Sets) -> tuple[Operator, int]:
        """Return an operator that keeps only what these sets need, and how many members that is."""


class Pending(NamedTuple):
    """`operator(arguments)`, not yet computed.

    It may be replaced by its result at any time, so no answer may depend on finding one.
    """

    operator: Operator
    arguments: Sets

    @property
    def n(self) -> int:
        return self.arguments.n

    @property
    def nbytes(self) -> int:
        return self.arguments.nbytes

    @property
    def lengths(self) -> Ints:
        return self.operator.lengths(self.arguments)

    def slice(self, start: int, stop: int) -> Pending:
        return Pending(self.operator, self.arguments.slice(start, stop))

    def take(self, rows: Ints) -> Pending:
        return Pending(self.operator, self.arguments.take(rows))

    def detached(self) -> Pending | None:
        """Return the same sets without the parts of their source that they do not need.

        This is what a pickle carries. The result is None if the computed sets would not be far
        larger, for then they should travel themselves, and nothing of the source.
        """
        operator, source_members = self.operator.restricted(self.arguments)
        members = start = 0
        while start < self.n:  # in growing slices, as the first few of many sets mostly settle it
            stop = min(2 * start + 16, self.n)
            members += int(self.slice(start, stop).lengths.sum())
            if members > _FAR_LARGER * source_members:
                return Pending(operator, self.arguments)
            start = stop
        return None


class _Contents:
    """What views of one array share. Its fields are replaced, never changed in place."""

    def __init__(self, sets: Sets | Pending, dtype: SetDtype, missing: Flags | None) -> None:
        self.sets, self.dtype = sets, dtype
        self.missing = missing if missing is not None and missing.any() else None


class SetArray(ExtensionArray):
    """Sets as member codes into `dtype.universe`, with ranks exactly if the chain is graded."""

    _readonly = False

    def __init__(self, sets: Sets | Pending, dtype: SetDtype, missing: Flags | None = None) -> None:
        self._contents = _Contents(sets, dtype, missing)

    @classmethod
    def of(cls, cells: Any, levels: LevelsByLabel | None = None) -> SetArray:
        """Return a sequence of sets, lists or mappings as an array. An array is not copied.

        `levels` has the names that may stand for degrees in the mappings.
        """
        cells = getattr(cells, "array", cells)
        if set_cells.is_arrow_sets(getattr(cells, "dtype", None)):
            return cls.from_arrow(pa.array(cells), SetDtype())
        if isinstance(cells, cls):
            return cells
        if levels:
            cells = [in_degrees(x, levels) if isinstance(x, Mapping) else x for x in cells]
        return cls(*set_cells.encode(cells))

    @classmethod
    def from_arrow(cls, array: Any, dtype: SetDtype) -> SetArray:
        """Read our Arrow extension type in its own dtype, or plain lists or maps in `dtype`."""
        return cls(*arrow_types.sets_from_arrow(array, dtype))

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        own = self.dtype.arrow_type  # before any extent is computed, as it may refuse the labels
        storage = arrow_types.sets_to_arrow(self.sets, self.dtype, self.isna())
        return arrow_types.wrap(storage, own, type)

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> SetArray:
        dtype = None if dtype is None else pandas_dtype(dtype)
        levels = dtype.levels if isinstance(dtype, SetDtype) else None
        array = cls.of(scalars if hasattr(scalars, "__len__") else list(scalars), levels).copy()
        if not isinstance(dtype, SetDtype) or dtype.accepts(array.dtype):
            return array
        if not dtype.logics:  # only naming another logic changes that of the sets
            dtype = dtype.replace(logics=array.dtype.logics)
        return array.recode(dtype if dtype.closed else array._widen(dtype))

    @classmethod
    def _from_scalars(cls, scalars: Any, *, dtype: Any) -> SetArray:
        """Collect what a function made of each cell, in `dtype` if all of it fits there."""
        if not all(isinstance(x, set | frozenset | GradedSet) or x is pd.NA for x in scalars):
            raise TypeError("Not all values are sets.")
        array = cls.of(scalars)
        logics = dtype.logics | array.dtype.logics
        fitting = dtype if array._widen(dtype) == dtype else array.dtype
        return array.recode(fitting.replace(logics=logics))

    @property
    def dtype(self) -> SetDtype:
        return self._contents.dtype

    @property
    def sets(self) -> Sets:
        """The codes, computed now if they were pending. A missing cell is an empty set."""
        contents = self._contents
        sets = contents.sets
        if isinstance(sets, Pending):
            sets = sets.operator(sets.arguments)
            if contents.missing is not None:
                sets = sets.take(np.where(contents.missing, -1, np.arange(sets.n)))
            contents.sets = sets
        return sets

    @property
    def pending(self) -> Pending | None:
        """How the sets will be computed, if that has not happened yet."""
        sets = self._contents.sets
        return sets if isinstance(sets, Pending) else None

    @property
    def degrees(self) -> Floats:
        """The degree of each member in `sets.codes`."""
        sets = self.sets
        return self.dtype.chain.degrees[sets.ranks] if sets.graded else np.ones(len(sets.codes))

    @property
    def nbytes(self) -> int:
        return self._contents.sets.nbytes

    def __len__(self) -> int:
        return self._contents.sets.n

    def isna(self) -> Flags:
        missing = self._contents.missing
        return np.zeros(len(self), np.bool_) if missing is None else missing.copy()

    @property
    def lengths(self) -> Ints:
        """The number of members of each set. Pending sets stay pending."""
        return np.where(self.isna(), 0, self._contents.sets.lengths)

    def sizes(self) -> Ints | Floats:
        """Return the number of members of each set, or the sum of their degrees."""
        if not self.dtype.chain.graded:
            return self.lengths
        # Rounded, so that sums which are equal as fractions compare equal.
        return np.bincount(self.sets.owners, self.degrees, len(self)).astype(float).round(12)

    # Changing the dtype

    def recode(self, dtype: SetDtype, round_up: bool = False, noun: str = "label") -> SetArray:
        """Return the same sets in another dtype.

        A member outside its universe is an error, which calls it a `noun`. So is a degree off its
        chain, unless it is to be rounded up.
        """
        old = self.dtype
        if old.chain == dtype.chain and labels.same(old.universe, dtype.universe):
            return SetArray(self._contents.sets, dtype, self._contents.missing)
        sets = self.sets
        codes = labels.positions(dtype.universe, old.universe)
        if (codes < 0).any():
            unknown = old.universe[(codes < 0) & (sets.frequencies(len(codes)) > 0)]
            if len(unknown):
                raise KeyError(f"There is no {noun} {labels.mention(unknown)}.")
        if not round_up:
            held = dtype.chain.holds(old.chain.degrees)[sets.ranks]
            if not held.all():
                degree = format_degree(old.chain.degrees[sets.ranks[held.argmin()]])
                raise ValueError(
                    f"The degree {degree} is not on the chain {dtype.chain}. "
                    "Round it with .fca.quantize(n), or pass a chain that holds it."
                )
        sets = dtype.chain.adopt(sets, old.chain)
        return SetArray(sets.recode(codes), dtype, self._contents.missing)

    def _widen(self, dtype: SetDtype) -> SetDtype:
        """Return `dtype` with the labels and degrees of this array added."""
        return dtype.common(self.dtype.replace(logic=None, closed=False))

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        dtype = pandas_dtype(dtype)
        if isinstance(dtype, SetDtype):
            same = dtype == self.dtype and not copy
            return self if same else self._from_sequence(self, dtype=dtype)
        if isinstance(dtype, pd.StringDtype):
            return pd.array(self._texts(None), dtype)
        if dtype == np.dtype(str):  # what `str` stands for before pandas 3
            return self._texts(None)  # NumPy's own text would pad each cell to the longest
        return super().astype(dtype, copy)

    # Reading cells

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("Unable to avoid a copy while creating an array of sets.")
        if compat.pandas_is_printing():
            return self._texts(set_text.display_width())
        cells = set_cells.decode(self.sets, self.dtype)
        if self._contents.missing is not None:
            cells[self._contents.missing] = pd.NA
        return cells if dtype is None else cells.astype(dtype, copy=False)

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = no_default) -> Any:
        cells = np.asarray(self)
        if na_value is not no_default:
            cells[self.isna()] = na_value
        return np.asarray(cells, dtype)

    def __iter__(self) -> Iterator[Any]:
        for batch in self._batches():
            yield from np.asarray(batch)

    def _batches(self) -> Iterator[SetArray]:
        """Yield a few rows at a time, which leaves pending sets pending."""
        size = int(np.clip(_BATCH_MEMBERS // (len(self.dtype.universe) + 1), 1, _BATCH_SETS))
        size = size if self.pending else _BATCH_SETS
        for start in range(0, len(self), size):
            yield self._slice(start, min(start + size, len(self)))

    def tolist(self) -> list[Any]:
        return list(np.asarray(self))

    def _texts(self, width: int | None) -> NDArray[np.object_]:
        parts = (set_text.format_sets(batch.sets, self.dtype, width) for batch in self._batches())
        texts = labels.object_array(itertools.chain.from_iterable(parts), len(self))
        texts[self.isna()] = pd.NA
        return texts

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        width = set_text.display_width()
        return functools.partial(set_text.format_cell, dtype=self.dtype, width=width)

    def map(self, mapper: Any, na_action: Any = None) -> Any:
        if isinstance(mapper, Mapping | pd.Series):
            for key in mapper.keys():  # noqa: SIM118 (a Series iterates over its values)
                set_cells.check_not_label(key, self.dtype)
        mapped = pd.Series(np.asarray(self), copy=False).map(mapper, na_action=na_action)
        if len(mapped):  # otherwise nothing shows that the function gives sets
            with contextlib.suppress(TypeError):
                return self._from_scalars(mapped.to_numpy(), dtype=self.dtype)
        return mapped.array

    def _explode(self) -> tuple[Any, Ints]:
        return set_cells.explode(self.sets, self.dtype)

    # Selecting and setting

    def __getitem__(self, key: Any) -> Any:
        key = as_key(self, key)
        if is_integer(key):
            if not -len(self) <= key < len(self):
                raise IndexError(f"index {key} is out of bounds for axis 0 with size {len(self)}")
            return np.asarray(self._slice(key % len(self), key % len(self) + 1))[0]
        if isinstance(key, slice):
            start, stop, step = key.indices(len(self))
            if step != 1:
                return self.take(np.arange(start, stop, step))
            part = self._slice(start, max(start, stop))
            if len(part) == len(self):
                part._contents = self._contents
            part._readonly = self._readonly
            return part
        if not isinstance(key, np.ndarray):
            return np.empty(0)[key]  # NumPy words the error
        return self.take(np.flatnonzero(key) if key.dtype == np.bool_ else key)

    def _slice(self, start: int, stop: int) -> SetArray:
        sets, missing = self._contents.sets, self._contents.missing
        missing = None if missing is None else missing[start:stop]
        return SetArray(sets.slice(start, stop), self.dtype, missing)

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> SetArray:
        rows = np.asarray(indices, np.int64)
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            rows = take(np.arange(len(self)), rows, allow_fill=allow_fill, fill_value=-1)
        missing = rows < 0
        if self._contents.missing is not None:
            missing |= self._contents.missing[rows]
        taken = SetArray(self._contents.sets.take(rows), self.dtype, missing)
        if allow_fill and not set_cells.is_missing(fill_value):
            taken[rows < 0] = fill_value
        return taken

    def __setitem__(self, key: Any, value: Any) -> None:
        check_writable(self)
        key = as_key(self, key)
        if is_integer(key):
            set_cells.check_cell(value, self.dtype, len(self))
        one = is_integer(key) or set_cells.is_one_cell(value)
        set_cells.check_cells(value)
        new = SetArray.of([value] if one else value, self.dtype.levels)
        rows = np.arange(len(self))
        rows[key] = len(self) + (0 if one else np.arange(len(new)))
        if (rows >= len(self)).any():
            merged = self._concat_same_type([self, new]).take(rows)
            vars(self._contents).update(vars(merged._contents))

    def _putmask(self, mask: Flags, value: Any) -> None:
        """Set the flagged rows to one cell, or to their own among a cell for each row."""
        self[mask] = value if set_cells.is_one_cell(value) else self._one_for_each_row(value)[mask]

    def _where(self, mask: Flags, value: Any) -> SetArray:
        result = self.copy()
        result._putmask(~mask, value)
        return result

    def fillna(self, value: Any = None, limit: Any = None, copy: bool = True, **kwargs: Any) -> Any:
        if isinstance(value, dict) or kwargs.get("method"):  # an error; an option of pandas 2
            return super().fillna(value, limit=limit, copy=copy, **kwargs)
        gaps = self.isna()
        if limit is not None:
            gaps &= gaps.cumsum() <= limit
        result = self.copy() if copy else self[:]
        if gaps.any():
            set_cells.check_cells(value)
            if not set_cells.is_one_cell(value):
                value = SetArray.of(value)  # all must be sets, or they may be a dict's degrees
            result._putmask(gaps, value)
        return result

    def _one_for_each_row(self, cells: Any) -> Any:
        """Return the cells as an array that a mask can select from, if their number is right."""
        if len(cells) != len(self):
            raise ValueError(
                f"Length of 'value' does not match. Got ({len(cells)}) expected {len(self)}. "
                "Pass one set, or one for each row."
            )
        if isinstance(cells, SetArray):
            return cells
        cells = labels.object_array(cells, len(cells))
        cells[pd.isna(cells)] = None  # rows that a Series lacks, and not the remnant of a dict
        return cells

    def copy(self) -> SetArray:
        return SetArray(self._contents.sets, self.dtype, self._contents.missing)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> SetArray:
        return self.copy()  # all that the two share is never written to

    def __reduce__(self) -> tuple[Any, ...]:
        sets = self._contents.sets
        if isinstance(sets, Pending):
            sets = sets.detached() or self.copy().sets
        return SetArray, (sets, self.dtype, self._contents.missing)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[SetArray]) -> SetArray:
        arrays = align(*to_concat)
        missing = np.concatenate([array.isna() for array in arrays])
        pending = [array.pending for array in arrays if array.pending]
        if len(pending) == len(arrays) and all(p.operator == pending[0].operator for p in pending):
            arguments = Sets.concat([part.arguments for part in pending])
            return cls(Pending(pending[0].operator, arguments), arrays[0].dtype, missing)
        return cls(Sets.concat([array.sets for array in arrays]), arrays[0].dtype, missing)

    # Equality and order, on the codes

    def _numbers(self) -> Ints:
        """Number the cells in order of first appearance. Equal or missing ones share a number."""
        numbers = set_keys.number(self.sets)
        missing = self._contents.missing
        return numbers if missing is None else pd.factorize(np.where(missing, -1, numbers))[0]

    def factorize(self, use_na_sentinel: bool = True, **_: Any) -> tuple[Ints, SetArray]:
        """Number the cells on their codes. pandas then needs no `_from_factorized`."""
        numbers = self._numbers()
        if use_na_sentinel and self._contents.missing is not None:
            present = ~self._contents.missing
            numbers[present], numbers[~present] = pd.factorize(numbers[present])[0], -1
        return numbers, self.take(set_keys.first_appearances(numbers))

    def unique(self) -> SetArray:
        return self.factorize(use_na_sentinel=False)[1]

    def duplicated(self, keep: Any = "first") -> Flags:
        return pd.Index(self._numbers()).duplicated(keep)

    def value_counts(self, dropna: bool = True) -> pd.Series:
        numbers, distinct = self.factorize(use_na_sentinel=dropna)
        counts = np.bincount(numbers[numbers >= 0], minlength=len(distinct))
        return pd.Series(counts, pd.Index(distinct), name="count")

    def isin(self, values: Any) -> Flags:
        if not isinstance(values, SetArray):
            kinds = set_cells.CELL_TYPES
            cells = [x for x in values if isinstance(x, kinds) or set_cells.is_missing(x)]
            values = SetArray.of(cells, self.dtype.levels)
        mine, theirs = align(self, values)
        found = set_keys.find(mine.sets, theirs[~theirs.isna()].sets) >= 0
        return np.where(self.isna(), theirs.isna().any(), found)

    def _values_for_factorize(self) -> tuple[NDArray[np.object_], None]:
        """Return the keys that `merge` joins on. They can be compared only within one dtype."""
        keys = set_keys.keys(self.sets).to_numpy(zero_copy_only=False)
        keys[self.isna()] = None
        return keys, None

    def _hash_pandas_object(self, **options: Any) -> NDArray[np.uint64]:
        """Hash equal sets alike in any dtype, as Dask needs to bring them together."""
        codes, used = pd.factorize(self.sets.codes)
        texts = labels.object_array(map(str, self.dtype.universe.take(used)))
        members = pd.util.hash_array(texts, **options)[codes] ^ self.degrees.view(np.uint64)
        totals = np.append(np.uint64(0), pd.util.hash_array(members).cumsum())
        return np.diff(totals[self.sets.offsets]) + self.isna()

    def _values_for_argsort(self) -> Ints:
        return set_keys.rank(self.sets)

    def searchsorted(self, value: Any, side: Any = "left", sorter: Any = None) -> Any:
        one = isinstance(value, Set | Mapping)
        sought = SetArray.of([value] if one else value, self.dtype.levels)
        both = self._concat_same_type([self, sought])
        ranks = both._values_for_argsort()
        found = ranks[: len(self)].searchsorted(ranks[len(self) :], side, sorter)
        return found[0] if one else found

    def _beside(self, other: Any) -> list[SetArray]:
        """Return this array and the other operand, one set or one a row, in a common dtype."""
        if isinstance(other, Set | Mapping) or other is pd.NA:
            return align(self, SetArray.of([other], self.dtype.levels))
        if not is_list_like(other):
            raise TypeError(f"Expected a set, or one for each row, not {other!r}.")
        if len(other) != len(self):
            raise ValueError(f"Lengths must match: {len(self)} sets beside {len(other)}.")
        return align(self, SetArray.of(other, self.dtype.levels))

    def _compare(self, other: Any, test: Callable[[Sets, Sets], Flags]) -> Any:
        """Test each set against the other operand. A missing cell passes no test."""
        if isinstance(other, CONTAINERS):
            return NotImplemented
        left, right = self._beside(other)
        return test(left.sets, right.sets) & ~(left.isna() | right.isna())

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray) and other.ndim == 0:  # `replace` wraps a set of numbers
            other = other[()]
        set_cells.check_not_label(other, self.dtype)
        try:
            return self._compare(other, lambda a, b: is_subset(a, b) & is_subset(b, a))
        except TypeError:  # not all are sets
            if not is_list_like(other) or isinstance(other, Set | Mapping):
                return np.zeros(len(self), np.bool_)
            return self == [x if isinstance(x, Set | Mapping) else None for x in other]

    def __ne__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, CONTAINERS) else ~(self == other)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, is_subset)

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, lambda a, b: is_subset(b, a))

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, lambda a, b: is_subset(a, b) & ~is_subset(b, a))

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, lambda a, b: is_subset(b, a) & ~is_subset(a, b))

    def _combine(
        self, other: Any, operation: Callable[[Sets, Sets], Sets], grows: bool = False
    ) -> Any:
        """Apply an operation to each set. One that `grows` may copy `other` into every row."""
        if isinstance(other, CONTAINERS):
            return NotImplemented
        left, right = self._beside(other)
        if grows:
            check_union(left.sets, right.sets)
        sets, missing = operation(left.sets, right.sets), left.isna() | right.isna()
        if missing.any():
            sets = sets.take(np.where(missing, -1, np.arange(sets.n)))
        return SetArray(sets, left.dtype, missing)

    def __or__(self, other: Any) -> Any:
        return self._combine(other, algebra.union, grows=True)

    def __and__(self, other: Any) -> Any:
        return self._combine(other, algebra.intersection)

    def __sub__(self, other: Any) -> Any:
        return self._combine(other, algebra.difference)

    def __rsub__(self, other: Any) -> Any:
        return self._combine(other, lambda left, right: algebra.difference(right, left), grows=True)

    __ror__ = __or__
    __rand__ = __and__


def align(*arrays: SetArray) -> list[SetArray]:
    """Return the arrays in their common dtype, so that their codes and ranks can be compared."""
    dtype = functools.reduce(SetDtype.common, [array.dtype for array in arrays])
    return [array if array.dtype is dtype else array.recode(dtype) for array in arrays]
