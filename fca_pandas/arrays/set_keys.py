"""Hashing and ordering sets as byte strings, which Arrow does at full speed."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.parallel import check_sets

Result = TypeVar("Result", Sets, np.ndarray)


def keys(sets: Sets) -> pa.Array:
    """Return byte strings that compare as the degree vectors do, the first label counting most."""
    words = ~sets.codes  # at the first difference, the set with the smaller code is the greater
    if sets.graded:
        words = words.astype(np.int64) << 16 | sets.ranks
    data = words.astype(words.dtype.newbyteorder(">"))
    buffers = [None, pa.py_buffer(sets.offsets * data.itemsize), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), sets.n, buffers)


def number(sets: Sets) -> Ints:
    """Number the sets from 0 in order of first appearance, with one number for equal sets."""
    return np.array(pc.dictionary_encode(keys(sets)).indices, np.int64)


def classes(sets: Sets) -> tuple[Ints, Ints]:
    """Return where each class of equal sets first stands, and the class of each set."""
    numbers = number(sets)
    return first_appearances(numbers), numbers


def distinct(sets: Sets) -> tuple[Sets, Ints]:
    """Return each set once, and where each of the given ones is among those."""
    firsts, numbers = classes(sets)
    return sets.take(firsts), numbers


def unique(sets: Sets) -> Sets:
    """Return each set once, in order of first appearance."""
    return distinct(sets)[0]


def once_each(function: Callable[[Sets], Result], sets: Sets) -> Result:
    """Return `function(sets)`, which has an entry for each set, but work on no set twice."""
    different, numbers = distinct(sets)
    results = function(different)
    if isinstance(results, Sets):
        check_sets(results.lengths[numbers], results.graded)
    return results.take(numbers)


def rank(sets: Sets) -> Ints:
    """Number the sets in the order of `keys`, with one number for equal sets."""
    return np.array(pc.rank(keys(sets), tiebreaker="dense"), np.int64)


def find(sets: Sets, among: Sets) -> Ints:
    """Return the first position of each set in `among`, or -1."""
    return np.array(pc.index_in(keys(sets), keys(among)).fill_null(-1), np.int64)


def first_appearances(numbers: Ints) -> Ints:
    """Return where each number first stands, given that they first appear in rising order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def refine(groups: Ints, *columns: np.ndarray) -> Ints:
    """Split numbered groups of rows by some columns of such numbers, none of them negative.

    Rows get the same number if they agree in all. The numbers first appear in rising order.
    """
    keys = groups.astype(np.int64)
    for values in columns:
        base = int(values.max(initial=0)) + 1
        # Hashing takes most of the time, so it waits until one more digit would not fit in the key.
        if (int(keys.max(initial=0)) + 1) * base >= 1 << 63:
            keys = pd.factorize(keys)[0]
        keys = keys * base + values
    return pd.factorize(keys)[0]
