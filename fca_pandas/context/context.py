"""A formal context, its derivation operators, and the supports and thresholds of its sets.

A `Context` is a private snapshot of a user's table that never changes. The operators work on whole
families of sets at once: from attributes to extents, and from objects to intents.
"""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable, Iterable
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from fca_pandas.arrays.chain import BINARY, MAX_STEPS, Chain, Logic, Semantics
from fca_pandas.arrays.degree_text import LevelsByLabel
from fca_pandas.arrays.inputs import ChainLike
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import check_agreement
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context._residuation import GradedIndex
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Floats, Ints
from fca_pandas.core._sets import Sets, weigh
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.runtime import parallel
from fca_pandas.runtime.checks import check_count, check_share
from fca_pandas.runtime.limits import Budget

# By how much two shares that stand for the same fraction may differ, by where they have been.
FLOAT_NOISE = 1e-12  # through a few steps of arithmetic
PRINTED_PRECISION = 1e-10  # through a text file: JSON keeps 10 decimals
SAVED_PRECISION = 1e-7  # through float32, or R's seven digits
COMBINED_PRECISION = 1e-6  # as a product or quotient of two saved shares

_MAX_INFERRED_STEPS = 60
_MAX_LINES = 2**31 - 1  # kernels number rows and columns with 32 bits


class _Fields(TypedDict, total=False):
    """The arguments of `Context`, for `Context.replace`."""

    objects: pd.Index
    attributes: pd.Index
    rows: Sets | None
    columns: Sets | None
    chain: Chain
    logic: Logic
    declared_steps: int
    weights: Ints | None
    levels: LevelsByLabel | None


class Context:
    """Objects, attributes, and which object has which attribute to which degree.

    The crosses are given as `rows` (a set of attributes for each object) or as `columns` (a set of
    objects for each attribute), and the other view is made when it is needed. Both are called
    *lines*. They have ranks in `chain` exactly if that is graded.
    """

    def __init__(
        self,
        objects: pd.Index,
        attributes: pd.Index,
        *,
        rows: Sets | None = None,
        columns: Sets | None = None,
        chain: Chain = BINARY,
        logic: Logic = "goedel",
        declared_steps: int = 1,
        weights: Ints | None = None,
        levels: LevelsByLabel | None = None,
    ) -> None:
        if max(len(objects), len(attributes)) > _MAX_LINES:
            raise ValueError(
                f"A table may have at most {_MAX_LINES:,} rows and as many columns, and this one "
                f"has {len(objects):,} × {len(attributes):,}. Use a Dask frame for more rows."
            )
        if weights is not None and len(weights) != len(objects):
            raise ValueError(f"There are {len(weights):,} weights for {len(objects):,} objects.")
        self.objects, self.attributes = objects, attributes
        self._rows, self._columns = rows, columns
        self.chain, self.logic = chain, logic
        self.declared_steps = declared_steps  # of the even chain that the dtypes promise
        self.weights = weights  # how many objects each row stands for, if not 1
        self.levels = levels or {}  # the names of the degrees, for attributes that have them

    def replace(self, **changes: Unpack[_Fields]) -> Context:
        """Return a copy with some fields changed, and all others as they are.

        New `rows` or `columns` take the place of both. If the objects of a weighted table change,
        pass their `weights` too.
        """
        kept = _Fields.__annotations__.keys() - {"rows", "columns"}
        fields = {name: getattr(self, name) for name in kept}
        if "rows" not in changes and "columns" not in changes:
            fields.update(rows=self._rows, columns=self._columns)
        return Context(**{**fields, **changes})

    @property
    def rows(self) -> Sets:
        if self._rows is None:
            self._rows = self.columns.transpose(len(self.objects))
        return self._rows

    @property
    def columns(self) -> Sets:
        if self._columns is None:
            self._columns = self.rows.transpose(len(self.attributes))
        return self._columns

    @property
    def n(self) -> int:
        """The number of objects, which is what a support is a share of."""
        return len(self.objects) if self.weights is None else int(self.weights.sum())

    # Logic

    @property
    def semantics(self) -> Semantics:
        """The operations and properties of the table's logic."""
        return Semantics.of(self.logic)

    def under(self, logic: Logic | None, chain: ChainLike | Chain | None = None) -> Context:
        """Return the same table under a logic, on that logic's chain or on the user's."""
        semantics = Semantics.of(logic)
        if chain is not None:
            chain = _given_chain(chain)
        elif semantics.needs_even_chain:
            chain = Chain.even(self._even_steps())
        else:
            chain = self.chain
        if semantics.needs_even_chain and not chain.is_even:
            raise ValueError(f"Łukasiewicz logic needs an evenly spaced chain, not {chain}.")
        if not chain.holds(self.chain.degrees).all():
            raise ValueError(
                f"The table has the degrees {self.chain}, which are not all on the chain {chain}. "
                "Round them with .fca.quantize(n)."
            )
        return self.replace(
            rows=None if self._rows is None else chain.adopt(self._rows, self.chain),
            columns=None if self._columns is None else chain.adopt(self._columns, self.chain),
            chain=chain,
            logic=semantics.name,
        )

    def _even_steps(self) -> int:
        """Return the steps of the shortest even chain that holds all declared and used degrees."""
        steps = math.lcm(self.chain.denominator() or MAX_STEPS + 1, self.declared_steps)
        if steps > min(max(_MAX_INFERRED_STEPS, self.declared_steps), MAX_STEPS):
            raise ValueError(
                "Łukasiewicz logic needs a short, evenly spaced chain, and none holds the degrees "
                f"{self.chain}. Choose one with .fca.quantize(n), or pass chain=n."
            )
        return steps

    # Between labelled sets and codes

    @functools.cached_property
    def intent_dtype(self) -> SetDtype:
        logic = self.logic if self.chain.graded else None
        return SetDtype(self.attributes, self.chain, logic, closed=True, levels=self.levels)

    @functools.cached_property
    def extent_dtype(self) -> SetDtype:
        chain = BINARY if self.semantics.crisp_extents else self.chain
        return SetDtype(self.objects, chain, self.intent_dtype.logic, closed=True)

    def attribute_codes(self, sets: SetArray) -> Sets:
        """Return sets of attributes in this table's codes and ranks.

        A degree that is not on the chain is rounded up, if that changes no extent under the logic.
        """
        check_agreement(sets.dtype.levels, self.levels)
        return sets.recode(self.intent_dtype, self.semantics.rounds_up, "attribute").sets

    def object_codes(self, sets: SetArray) -> Sets:
        """Return sets of objects in this table's codes and ranks."""
        dtype = self.extent_dtype.replace(chain=self.chain)
        return sets.recode(dtype, self.semantics.rounds_up, "object").sets

    def all_attributes(self) -> Sets:
        """Return one set, which has every attribute to degree 1."""
        return self.chain.adopt(Sets.single(np.arange(len(self.attributes))), BINARY)

    # Derivation

    @property
    def extents(self) -> Derivation:
        """A new operator from attributes to extents. Keep it, since it builds an index."""
        return Derivation(self, to_objects=True)

    @property
    def intents(self) -> Derivation:
        """A new operator from objects to intents. Keep it, since it builds an index."""
        return Derivation(self, to_objects=False)

    @property
    def closures(self) -> Callable[[Sets], Sets]:
        """A new operator from sets of attributes to the intents of their extents."""
        intents = self.intents
        extent_chain = BINARY if self.semantics.crisp_extents else self.chain

        def intents_of(extents: Sets) -> Sets:
            return intents.directly(self.chain.adopt(extents, extent_chain))

        return functools.partial(self.extents.then, intents_of)

    def object_closures(self, objects: Sets) -> Sets:
        """Return the extent of the intent of each set of objects."""
        return self.intents.then(self.extents.directly, objects)

    def counts(self, attributes: Sets) -> Ints:
        """Return how many objects have each set in full."""
        return self.counter()(attributes)

    def counter(self) -> Callable[[Sets], Ints]:
        """Return `counts` as a function that keeps its index, for repeated calls."""
        # Under at_least, an extent holds just the objects that have the set in full.
        extents = (self.under("at_least") if self.chain.graded else self).extents
        if (weights := self.weights) is None:
            return extents.lengths

        def count(batch: Sets) -> Ints:
            return weigh(extents.directly(batch), weights)

        return functools.partial(parallel.per_set, count, unit="sets")


def _given_chain(chain: ChainLike | Chain) -> Chain:
    if isinstance(chain, numbers.Integral):
        if not 1 <= int(chain) <= MAX_STEPS:
            raise ValueError(f"chain must be 1 to {MAX_STEPS} steps or a list, not {chain}.")
        return Chain.even(int(chain))
    if isinstance(chain, Chain):
        return chain
    if not isinstance(chain, Iterable) or not pd.api.types.is_list_like(chain):
        raise TypeError(f"chain must be a number of steps or a list of degrees, not {chain!r}.")
    return SetDtype(chain=list(chain)).chain


class Derivation:
    """Maps sets of attributes to their extents, or sets of objects to their intents."""

    def __init__(self, context: Context, to_objects: bool) -> None:
        self.context, self.to_objects = context, to_objects
        self._unit = "extents" if to_objects else "intents"
        self._crisp = not context.chain.graded or (to_objects and context.semantics.crisp_extents)

    @functools.cached_property
    def _index(self) -> InvertedIndex | GradedIndex:
        context = self.context
        lists = context.columns if self.to_objects else context.rows
        width = len(context.objects if self.to_objects else context.attributes)
        if not context.chain.graded:
            return InvertedIndex.of(lists, width)
        lukasiewicz = context.semantics.does_arithmetic
        return GradedIndex.of(lists, width, context.chain.steps, lukasiewicz, self._crisp)

    def __call__(self, sets: Sets) -> Sets:
        """Derive on all threads. Measuring first allows an exact allocation or a quick refusal."""
        index, budget = self._index, Budget(f"of {sets.n:,} {self._unit}", parallel.FEWER_ROWS)

        def measure(batch: Sets) -> Ints:
            lengths = index.measure(batch)
            budget.spend((4 if self._crisp else 6) * lengths.sum(), len(lengths))
            return lengths

        def fill(start: int, stop: int) -> None:
            part = result._replace(offsets=result.offsets[start : stop + 1])
            index.measure(sets.slice(start, stop), into=part)

        lengths = parallel.per_set(measure, sets, self._unit)
        result = Sets.allocate(lengths, graded=not self._crisp)
        parallel.in_batches(fill, sets.n, self._unit)
        return result

    def directly(self, sets: Sets) -> Sets:
        """Derive on this thread alone: for a few sets, or one batch of many."""
        return parallel.derive(self._index, sets, graded=not self._crisp)

    def lengths(self, sets: Sets) -> Ints:
        """Return the number of members of each derived set, without listing them."""
        return parallel.per_set(self._index.measure, sets, self._unit)

    def overlaps(self, sets: Sets, other: Sets) -> Ints:
        """Return how many members each derived set shares with that of the one set `other`.

        Two extents share the objects that have both intents, so neither extent has to be listed.
        """
        measure = self._index.measure

        def count(batch: Sets) -> Ints:
            parallel.check_union(batch, other)
            return measure(algebra.union(batch, other))

        return parallel.per_set(count, sets, self._unit)

    def then(self, step: Callable[[Sets], Sets], sets: Sets) -> Sets:
        """Return `step(self(sets))` in batches, so that the derived sets are never all held."""

        def work(start: int, stop: int) -> Sets:
            return step(self.directly(sets.slice(start, stop)))

        return parallel.sets_in_batches(work, sets.n, "closures")

    def restricted(self, sets: Sets) -> tuple[Derivation, int]:
        """Return an operator that is right for these sets only, and how many crosses it keeps.

        It has none of the table's labels, and none of the lines that the sets do not name.
        """
        context = self.context
        lines = context.columns if self.to_objects else context.rows
        named = sets.frequencies(lines.n) > 0
        kept = lines.take(np.where(named, np.arange(lines.n), -1))
        part = Context(
            pd.RangeIndex(len(context.objects)),
            pd.RangeIndex(len(context.attributes)),
            rows=None if self.to_objects else kept,
            columns=kept if self.to_objects else None,
            chain=context.chain,
            logic=context.logic,
        )
        return Derivation(part, self.to_objects), len(kept.codes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Derivation) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def __reduce__(self) -> tuple[Any, ...]:
        return Derivation, (self.context, self.to_objects)


# Thresholds and supports


def check_min_support(min_support: float) -> float:
    """Return a user's share of the rows. The integer 1 could as well mean one row."""
    if isinstance(min_support, numbers.Integral) and min_support is not True and min_support == 1:
        raise ValueError(
            "min_support=1 could mean all rows or one row. Write min_support=1.0 for all rows, "
            "or min_count=1 for one."
        )
    return check_share("min_support", min_support, " For a number of rows, use min_count.")


def least_count(n: int, min_support: float | None, min_count: int | None) -> int:
    """Return the fewest of `n` objects that meet the threshold, or 0 if none is given."""
    if min_support is not None and min_count is not None:
        raise ValueError("Give min_support or min_count, not both.")
    if min_count is not None:
        advice = " For a share of the rows, use min_support."
        return min(check_count("min_count", min_count, advice), n + 1)
    if min_support is None:
        return 0
    share = check_min_support(min_support)
    if n == 0:
        return int(share > 0)
    count = math.floor(share * n)
    return count if count / n >= share else count + 1


def supports(counts: Ints, n: int) -> Floats:
    """Return counts as shares of `n` objects. They are NaN if there are no objects."""
    return counts / (n or np.nan)
