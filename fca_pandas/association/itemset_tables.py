"""Reading a user's itemset or concept frame, and refusing what it cannot answer."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_keys import first_appearances
from fca_pandas.association import itemsets
from fca_pandas.association.itemsets import Family
from fca_pandas.association.sources import AllSubsets, ClosedSets, Source
from fca_pandas.context.context import FLOAT_NOISE, check_min_support, least_count
from fca_pandas.core._hash_index import lowered
from fca_pandas.core._jit import Flags, Floats
from fca_pandas.frames.consistency import implied_size, misfits, mix_tables
from fca_pandas.frames.schema import Counts, measure, numbers, rows_or_blanks, set_column
from fca_pandas.search._close_by_one import CLOSED
from fca_pandas.search.buffers import Found


class ItemsetTable:
    """The distinct sets in the column `name` of a frame, with their counts or else supports.

    `n` is the number of rows that were mined. It is 1 if there are only supports, and NaN if there
    are only counts. Unless `counted`, the frame needs neither.
    """

    def __init__(self, frame: pd.DataFrame, name: str, counted: bool = True) -> None:
        array = set_column(frame, name)
        dtype = array.dtype.replace(logic="at_least" if array.dtype.logic else None)
        counts, self.n = _counts(frame) if counted else (np.zeros(len(frame)), np.nan)
        self._frame, self._name = frame, name
        family = Family(array.sets, counts, dtype)
        firsts = family.order.table.firsts
        clashes = np.flatnonzero(counts != counts[firsts])
        if len(clashes):
            raise ValueError(
                f"The rows {mention(frame.index[[firsts[clashes[0]], clashes[0]]])} give the same "
                "set different supports. Keep the itemsets of different tables apart."
            )
        is_first = firsts == np.arange(family.n)
        self.family = family.where(is_first)
        self._rows = (np.cumsum(is_first) - 1)[firsts]  # where each row's set is in `family`

    def closed(self, max_len: int | None, relative: bool) -> Flags:
        """Tell which rows of the frame have no superset with the same support.

        Unless `relative`, the answer must be true of the data too, and not only among these rows.
        """
        self._check_one_table(allow_rounding=True)
        self._check_falling()
        if not relative:
            self._check_uncut("closed", max_len)
        return self._for_each_row(self.family.closed(), max_len)

    def maximal(self, max_len: int | None, relative: bool) -> Flags:
        """Tell which rows of the frame have no superset. `relative` is as in `closed`."""
        if not relative and self.family.counts.any():
            self._check_one_table(allow_rounding=True)
            self._check_uncut("maximal", max_len)
        return self._for_each_row(self.family.maximal(), max_len)

    def least(self, min_support: float | None, min_count: int | None) -> float:
        """Return a user's threshold in the unit of the family's counts."""
        counted = self.family.counts.dtype.kind == "i"
        if min_count is not None and not counted:
            raise ValueError("min_count needs a column 'count'. Use min_support instead.")
        if min_support is not None and np.isnan(self.n):
            raise ValueError("min_support needs a column 'support'. Use min_count instead.")
        if counted:
            return least_count(int(np.nan_to_num(self.n, nan=2**62)), min_support, min_count)
        return check_min_support(min_support or 0) * (1 - FLOAT_NOISE)

    def source(
        self, given: str | None, max_len: int | None, needs_closures: bool, least: float = 0
    ) -> Source:
        """Return the frequent itemsets that the frame stands for, if it tells them all.

        `given="closed"` is the user's word that the frame has all frequent closed sets. Otherwise
        it must have every subset of its sets. Sets with a count below `least` are left out.
        """
        self._check_one_table()
        self._check_falling()
        family = self.family
        frequent = (family.counts > 0) & (family.counts >= least)
        family = family.where(frequent & (family.sets.lengths > 0))
        source: Source
        if given == "closed":
            source = ClosedSets(family.where(family.closed()).most_frequent_first(), self.n)
            if max_len is None or max_len > self._longest:
                _check_intersections(source)
        elif len(family.gaps):
            subset = family.describe(lowered(family.sets, family.gaps[:1]))
            raise ValueError(
                f"The table lacks {subset}, a subset of one of its sets, so not all supports are "
                "known. If it holds all frequent closed sets or concepts, unfiltered, pass "
                'given="closed". From maximal or filtered sets the supports cannot be recovered: '
                "mine the data instead."
            )
        else:
            source = AllSubsets(family.most_frequent_first(), self.n)
        if needs_closures and (cut := self._evidence_of_cut(max_len, margin=0)):
            raise ValueError(
                f"{cut}, and conclusions would be cut short with them. For the rules within that "
                f'length, pass max_len={self._longest} or kind="all".'
            )
        return source

    def expanded(self, given: str | None, max_len: int | None) -> pd.DataFrame:
        """Return the frame of all frequent itemsets that these stand for."""
        source = self.source(given, max_len, needs_closures=False)
        family = source.frequent(max_len)
        measures = {"count": family.counts, "support": family.counts / self.n}
        columns = {
            "itemset": SetArray(family.sets, family.dtype),
            **source.known_measures(measures),
        }
        replaced = ["itemset", "count", "support"]
        replaced += ["intent", "extent"] if self._name == "intent" else []
        if self._frame.columns.isin(replaced).all():
            return pd.DataFrame(columns)
        own = self._frame.drop(columns=replaced, errors="ignore")
        return pd.concat([pd.DataFrame(columns), self._cells_for(family, own)], axis=1)

    def _cells_for(self, family: Family, own: pd.DataFrame) -> pd.DataFrame:
        """Return the row of `own` for each set, which is blank if the frame lacks that set.

        What a user has noted of a set, such as its length or price, need not hold of its subsets.
        """
        distinct = own.take(first_appearances(self._rows))
        return rows_or_blanks(distinct, self.family.find(family.sets))

    @property
    def _longest(self) -> int:
        return int(self.family.sets.lengths.max(initial=0))

    def _for_each_row(self, flags: Flags, max_len: int | None) -> Flags:
        """Turn flags of the distinct sets into flags of the frame's rows, false for long sets."""
        is_short = self.family.sets.lengths <= (max_len or np.inf)
        return (flags & is_short)[self._rows]

    def _evidence_of_cut(self, max_len: int | None, margin: int) -> str | None:
        """Return a sentence that shows that a miner's length limit hid some sets, or None.

        Such a limit does no harm if `max_len` stays at least `margin` below it.
        """
        if max_len is not None and max_len + margin <= self._longest:
            return None
        rows = np.flatnonzero(self.family.cut_short())
        if len(rows) == 0:
            return None
        return (
            f"The table ends at sets of {self._longest} items, as after mlxtend's max_len or "
            f"arules' maxlen, although {self.family.describe(self.family.sets.take(rows[:1]))} has "
            "a superset with the same support. Its closed sets are cut short"
        )

    def _check_uncut(self, kind: str, max_len: int | None) -> None:
        """Refuse to call sets closed or maximal if their supersets may have been cut off."""
        if cut := self._evidence_of_cut(max_len, margin=1):
            raise ValueError(
                f"{cut}. Use {kind}(max_len={self._longest - 1}) for the sets that are {kind} in "
                f"the data, or {kind}(relative=True) for those that are {kind} among these rows."
            )

    def _check_one_table(self, allow_rounding: bool = False) -> None:
        """Refuse counts and supports that do not fit one number of rows."""
        frame, counts = self._frame, self.family.counts[self._rows]
        if counts.dtype.kind != "i" or "support" not in frame.columns:
            return
        wrong = misfits(numbers(frame, "support"), self.n, counts)
        if wrong.any() and (not allow_rounding or mix_tables(frame)):
            raise ValueError(
                f"The count and support in row {mention(frame.index[wrong])} do not fit a table of "
                f"{self.n:,.0f} rows. If the supports were rounded or edited, drop that column. "
                "Keep the itemsets of different tables apart."
            )

    def _check_falling(self) -> None:
        """Refuse a set that is more frequent than one of its subsets."""
        family = self.family
        rising = family.counts[family.below] < family.for_each_member(family.counts)
        positions = np.flatnonzero(rising & (family.below >= 0))
        if len(positions):
            raise ValueError(
                f"{family.describe(lowered(family.sets, positions[:1]))} has a lower support than "
                "a superset, so the supports are not shares of the same rows, as happens with "
                "mlxtend's null_values=True. Mine df.fillna(False) instead."
            )


def _counts(frame: pd.DataFrame) -> tuple[Counts, float]:
    """Return the counts and the number of rows that were mined, or else the supports and 1."""
    if {"count", "support"}.isdisjoint(frame.columns):
        raise ValueError("The frame needs a column 'count' or 'support'. Keep one with the sets.")
    name = "support" if "support" in frame.columns else "count"
    counts, values = measure(frame, "count"), numbers(frame, name)
    if "count" in frame.columns and _are_whole(counts).all():
        if name != "support":
            return counts.astype(np.int64), np.nan
        return counts.astype(np.int64), implied_size(counts, values) if counts.any() else 1
    valid = (values >= 0) & (values <= 1) if name == "support" else _are_whole(values)
    if not valid.all():
        raise ValueError(
            f"Row {mention(frame.index[~valid][:1])} has the {name} {values[~valid][0]}. A count "
            "is a whole number of rows, and a support a share from 0 to 1."
        )
    return values, 1


def _are_whole(values: Floats) -> Flags:
    return (values >= 0) & (values == np.rint(values))


def _check_intersections(source: ClosedSets) -> None:
    """Refuse closed sets that lack one of their intersections, which is closed too."""
    family = source.family

    def check(found: Found) -> None:
        (sets,) = found.families
        missing = np.flatnonzero((family.find(sets) < 0) & (sets.lengths > 0))
        if len(missing):
            raise ValueError(
                f"These are not all the closed sets: {family.describe(sets.take(missing[:1]))}, "
                "which some of them have in common, is missing. From maximal or filtered sets the "
                "supports cannot be recovered. If the miner had a length limit, pass it as max_len."
            )

    itemsets.plan_itemsets(source.context, 1, CLOSED).run(check, "closed sets")
