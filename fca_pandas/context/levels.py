"""Graded sets as crisp sets of levels, and a graded table as a binary one.

A *level* is an attribute with a degree; see `core._algebra`. `Levels` numbers them. Numbering all
is quickest, but there are attributes times degrees of them, and a few rows of a large table keep
all its labels and degrees in their dtype. So where most levels do not occur in the sets at hand,
only those that occur are numbered.

`binary_context` makes a binary table with the same lattice, so that one search serves every logic
(Bělohlávek 2001). Its columns are the levels. Under at_least its rows are the objects. Otherwise
there is a row for each object and degree a, which holds the intent of the graded set {object: a}.
For a below 1 that is a *helper row*: it shapes the lattice, but has weight 0 in every count.
"""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from fca_pandas.arrays.chain import MAX_STEPS
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._algebra import from_levels, to_levels, to_top_levels
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets, offsets_of
from fca_pandas.runtime.limits import ResultTooLargeError, check_memory
from fca_pandas.runtime.parallel import check_batch

_BYTES_PER_CROSS = 20  # the packed table and the copies on the way to it
_BYTES_PER_LEVEL = 48  # of an index and of one thread's working space
_BYTES_PER_MINED_LEVEL = 128  # a column of the packed table, and a search's records for it
_MOST_LEVELS = 1 << 30  # kernels number levels with 32 bits, and some put tags before them
_FEW_LEVELS = 1 << 12  # so few cost less to number than to select from
_RANK_BITS = 16
_ADVICE = "Round the degrees first, as with df.fca.quantize(4), select fewer rows"


def _check_levels(attributes: int, steps: int, bytes_per_level: int = _BYTES_PER_LEVEL) -> None:
    """Refuse work that numbers every level, unless there is room for that."""
    what = f"Working on {attributes:,} attributes with {steps + 1:,} distinct degrees"
    check_memory(bytes_per_level * attributes * steps, what, _ADVICE)
    if attributes * steps > _MOST_LEVELS:
        raise ResultTooLargeError(
            f"{what} needs more than {_MOST_LEVELS:,} pairs of the two. {_ADVICE}."
        )


def heights(sets: Sets) -> Ints:
    """Return the sum of the ranks of each set, which rises strictly with inclusion."""
    return np.diff(offsets_of(sets.ranks)[sets.offsets]) if sets.graded else sets.lengths


class Levels(abc.ABC):
    """A numbering of levels below `width`. Those of one attribute are adjacent, and rise."""

    width: int

    @staticmethod
    def of(families: Sequence[Sets], attributes: int, steps: int) -> Levels:
        """Choose a numbering that holds all members of the families, and is no larger."""
        members = sum(len(sets.codes) for sets in families)
        if steps == 1 or attributes * steps <= max(members, _FEW_LEVELS):
            return AllLevels(attributes, steps)
        return OccurringLevels(families)

    @property
    @abc.abstractmethod
    def lowest(self) -> Flags:
        """For each level, whether it is the lowest of its attribute."""

    @abc.abstractmethod
    def reached(self, sets: Sets) -> Sets:
        """Return all the levels that each set reaches."""

    @abc.abstractmethod
    def top(self, sets: Sets) -> Sets:
        """Return the highest level that each member reaches, if it reaches any."""

    @abc.abstractmethod
    def goals(self, wanted: Sets, given: Sets) -> Sets:
        """Return the top levels that each given set must reach to include the wanted one."""

    @abc.abstractmethod
    def raised(self, given: Sets, levels: Sets) -> Sets:
        """Return each given set, raised to some levels that include all it has `reached`."""

    @abc.abstractmethod
    def narrow(self, sets: Sets) -> Sets:
        """Return the sets with attributes and ranks counted among the numbered ones only."""


class AllLevels(Levels):
    """Numbers every attribute with every degree. A crisp set is its own set of levels."""

    def __init__(self, attributes: int, steps: int) -> None:
        if steps > 1:
            _check_levels(attributes, steps)
        self.steps, self.width = steps, attributes * steps

    @property
    def lowest(self) -> Flags:
        lowest = np.zeros(self.width, np.bool_)
        lowest[:: self.steps] = True
        return lowest

    def reached(self, sets: Sets) -> Sets:
        return _listed(sets, self.steps)

    def top(self, sets: Sets) -> Sets:
        return to_top_levels(sets, self.steps)

    def goals(self, wanted: Sets, given: Sets) -> Sets:
        return self.top(wanted)

    def raised(self, given: Sets, levels: Sets) -> Sets:
        return from_levels(levels, self.steps)

    def narrow(self, sets: Sets) -> Sets:
        return sets


class OccurringLevels(Levels):
    """Numbers only the levels that are members of some graded families.

    One more level comes last, which no set reaches. It stands for a goal above all the others.
    """

    def __init__(self, families: Sequence[Sets]) -> None:
        keys = np.unique(np.concatenate([_keys(sets) for sets in families]))
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        self.width = len(self._keys)
        self.codes, self.ranks = self._keys >> _RANK_BITS, self._keys.astype(np.uint16)
        self._firsts = self.codes.searchsorted(self.codes)  # the lowest level of each attribute

    @property
    def lowest(self) -> Flags:
        return self._firsts == np.arange(self.width)

    def reached(self, sets: Sets) -> Sets:
        top = self.top(sets)
        firsts = self._firsts[top.codes]
        return _listed(Sets.of(top.offsets, firsts, top.codes - firsts + 1), steps=1)

    def top(self, sets: Sets) -> Sets:
        levels = self._keys.searchsorted(_keys(sets), side="right") - 1
        return Sets.of(sets.offsets, levels).where(self.codes[levels] == sets.codes)

    def goals(self, wanted: Sets, given: Sets) -> Sets:
        lacking = algebra.difference(wanted, given)
        levels = self._keys.searchsorted(_keys(lacking))
        levels[self.codes[levels] != lacking.codes] = self.width - 1
        return Sets.of(lacking.offsets, levels)

    def raised(self, given: Sets, levels: Sets) -> Sets:
        # Levels come without gaps, so a top level is one that the next of its set does not follow.
        is_top = np.append(self.lowest[levels.codes[1:]], True)[: len(levels.codes)]
        return algebra.union(given, self._members(levels.where(is_top)))

    def _members(self, top: Sets) -> Sets:
        return Sets.of(top.offsets, self.codes[top.codes], self.ranks[top.codes])

    def narrow(self, sets: Sets) -> Sets:
        levels = self.top(sets).codes
        attributes = self.lowest.cumsum() - 1
        return Sets.of(sets.offsets, attributes[levels], levels - self._firsts[levels] + 1)

    def widen(self, narrow: Sets) -> Sets:
        """Undo `narrow`."""
        levels = np.flatnonzero(self.lowest)[narrow.codes] + narrow.ranks - 1
        return self._members(Sets.of(narrow.offsets, levels))


def _keys(sets: Sets) -> Ints:
    """Return a number for each member of graded sets, which sorts by attribute and then rank."""
    return (sets.codes.astype(np.int64) << _RANK_BITS) | sets.ranks


def _listed(sets: Sets, steps: int) -> Sets:
    """Return the levels that the sets reach, if there is room for them."""
    if sets.graded:
        check_batch(4 * int(sets.ranks.sum()), f"Comparing {sets.n:,} graded sets", _ADVICE)
    return to_levels(sets, steps)


def decoder(context: Context) -> Callable[[Sets], Sets]:
    """Return the function that turns sets of levels back into sets of attributes."""
    return functools.partial(from_levels, steps=context.chain.steps)


def binary_context(context: Context) -> Context:
    """Return a binary table with the same lattice and counts. Its attributes are the levels."""
    if not context.chain.graded:
        return context
    rows, weights = binary_rows(context)
    levels = pd.RangeIndex(len(context.attributes) * context.chain.steps)
    return Context(pd.RangeIndex(rows.n), levels, rows=rows, weights=weights)


def check_minable(context: Context, bytes_per_level: int = _BYTES_PER_MINED_LEVEL) -> None:
    """Refuse a table that has too many degrees, or too many levels, to be made binary."""
    steps = context.chain.steps
    if steps > MAX_STEPS:
        raise ValueError(
            f"The table has {steps + 1:,} distinct degrees, and at most {MAX_STEPS + 1} can be "
            "mined. Round them first, as with df.fca.quantize(4)."
        )
    if context.chain.graded:
        _check_levels(len(context.attributes), steps, bytes_per_level)


def binary_rows(
    context: Context, bytes_per_level: int = _BYTES_PER_MINED_LEVEL
) -> tuple[Sets, Ints | None]:
    """Return the rows of the binary table, and their weights unless all are 1.

    The objects come first, and then the helper rows.
    """
    steps, rows, weights = context.chain.steps, context.rows, context.weights
    check_minable(context, bytes_per_level)
    if context.chain.graded and context.semantics.helper_rows != "none":
        helpers = _helper_rows(context)
        weights = np.ones(rows.n, np.int64) if weights is None else weights
        rows, weights = Sets.concat([rows, helpers]), np.pad(weights, (0, helpers.n))
    _check_size(context, int(rows.ranks.sum()))
    return to_levels(rows, steps), weights


def rows_for_all_degrees(context: Context) -> tuple[Sets, Ints]:
    """Return the rows of the binary table object by object, and the object of each row.

    An object has one row for each degree above 0, in rising order. If extents are crisp, it has
    only that for degree 1.
    """
    n, steps = len(context.objects), context.chain.steps
    # `binary_rows` refuses too many steps.
    if not 1 < steps <= MAX_STEPS or context.semantics.crisp_extents:
        return binary_rows(context)[0], np.arange(n)
    _check_size(context, n * steps)  # even an empty row takes about as much as a cross
    owners, ranks = np.divmod(np.arange(n * steps), steps)
    rows = context.intents(Sets.singletons(owners, ranks + 1))
    plain = context.replace(
        objects=pd.RangeIndex(rows.n), rows=rows, logic="at_least", weights=None
    )
    return binary_rows(plain)[0], owners


def _helper_rows(context: Context) -> Sets:
    rows, steps = context.rows, context.chain.steps
    if context.semantics.helper_rows == "all degrees":
        _check_size(context, rows.n * (steps - 1) * len(context.attributes))
        objects, ranks = np.divmod(np.arange(rows.n * (steps - 1)), steps - 1)
        return context.intents(Sets.singletons(objects, ranks + 1))
    # Under Gödel logic only the degrees that an object has give it new rows.
    degrees = Sets.of(rows.offsets, rows.ranks).where(rows.ranks < steps).tidy()
    _check_size(context, int(degrees.lengths @ rows.lengths))
    return context.intents(Sets.singletons(degrees.owners, degrees.codes))


def _check_size(context: Context, n_crosses: int) -> None:
    check_memory(
        _BYTES_PER_CROSS * n_crosses,
        f"Mining {len(context.objects):,} rows with {context.chain.steps + 1} distinct degrees",
        "Round the degrees first, as with df.fca.quantize(4)",
    )
