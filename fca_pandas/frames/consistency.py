"""What the measures in a frame of results tell, and whether they can be trusted.

A frame may have been rounded, edited, or concatenated from the results of several tables. It keeps
no record of that. But its measures overlap: the support is the count over the number of rows, the
confidence is the support over that of the premise, and so on. So they usually contradict one
another then, and we can refuse to compute with them. The tolerances are in `context.context`.
"""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from fca_pandas.arrays.labels import mention
from fca_pandas.context.context import COMBINED_PRECISION, SAVED_PRECISION
from fca_pandas.core._jit import Flags, Floats
from fca_pandas.frames import schema
from fca_pandas.frames.measures import Shares

_SIDE_SUPPORTS = ("premise_support", "conclusion_support")

# A missing measure is the first of its two divided by the second. Later ones may use earlier ones.
_QUOTIENTS = {
    "premise_support": ("support", "confidence"),
    "confidence": ("support", "premise_support"),
    "conclusion_support": ("confidence", "lift"),
}


class StatedMeasures:
    """The columns `MEASURES` of a frame, and what follows from them.

    `stated["support"]` is an array of floats, all NaN if the frame lacks that column, and
    `"support" in stated` tells whether it has it. Each column is read and checked only once, since
    on a few hundred rules reading takes longer than reasoning. So make one instance for a call,
    and pass it on.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self._columns: dict[str, Floats] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.frame.columns

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = schema.measure(self.frame, name)
        return self._columns[name]

    def _first_row(self, rows: Flags) -> str:
        """Return the label of the first flagged row, for a message."""
        return mention(self.frame.index[rows][:1])

    @property
    def frequencies(self) -> Floats:
        """The supports or, if the frame has none, the counts. Either can rank the results."""
        return self["support" if "support" in self else "count"]

    # Which rules are exact

    @cached_property
    def confidences(self) -> Floats:
        """The confidence of each rule. Rules without any measures are implications, and have 1.

        Where a confidence was rounded up to 1, it is restored from the supports.
        """
        if "confidence" not in self:
            if schema.are_approximate(self.frame):
                return 1 - self._errors()
            if not schema.has_measures(self.frame):
                return np.ones(len(self.frame))
            raise ValueError(
                "The rules have measures but no column 'confidence', so it is not known which are "
                "exact. Keep that column, or measure them with df.fca.score(rules). If all are "
                "implications, say so with .assign(confidence=1.0)."
            )
        stated, support = self["confidence"], self["support"]
        premise_support = self["premise_support"]
        rounded = (stated >= 1) & (support < premise_support * (1 - SAVED_PRECISION))
        return np.divide(support, premise_support, out=np.minimum(stated, 1), where=rounded)

    def _errors(self) -> Floats:
        """Return the errors of approximate dependencies."""
        if "error" not in self:
            raise ValueError(
                "These dependencies were found with max_error, and without their column 'error' it "
                "is not known which are exact. Keep it, or measure them with df.fca.score(rules)."
            )
        return schema.numbers(self.frame, "error")

    def are_inexact(self) -> Flags:
        """Tell which rules may have exceptions.

        A rule with a blank confidence counts as exact only if no row supports it.
        """
        unknown = np.isnan(self.confidences)
        if unknown.any():
            unknown &= (self["support"] > 0) | (self["count"] > 0)
        return unknown | (self.confidences < 1)

    def may_be_rounded_to_exact(self) -> bool:
        """Tell whether rounding may have turned the confidence of a rule with exceptions into 1.

        Such a rule has at most the confidence count / (count + 1), which rounds to 1 only at few
        digits. So there is doubt only if the supports were rounded to as few.
        """
        if "count" not in self or "support" not in self:
            return False
        largest = np.fmax.reduce(self["count"], initial=1)
        digits = int(math.log10((largest + 1) / 2))
        has_more_digits = abs(self["support"] - self["support"].round(digits)) > 0
        return not has_more_digits.any() and bool(self._misfits_of_one_table.any())

    # How many rows were mined

    @cached_property
    def implied_size(self) -> float:
        """The number of rows that the most frequent result was mined from, or NaN.

        That result is asked because rounding leaves its support the most digits.
        """
        return implied_size(self["count"], self["support"])

    def table_size(self) -> int | None:
        """Return the one number of rows that all counts and supports fit, if there is one."""
        if np.isnan(self.implied_size) or self._misfits_of_one_table.any():
            return None
        return int(self.implied_size)

    def rows_mined(self) -> Floats:
        """Return for each result how many rows its own table had, or NaN.

        If any support has been rounded or edited, all are NaN.
        """
        counts, support = self["count"], self["support"]
        n = np.full(len(counts), np.nan)
        telling = (counts > 0) & (support > 0)
        np.rint(np.divide(counts, support, out=n, where=telling), out=n)
        if telling.any() and np.ptp(n[telling]) == 0:
            n[counts == 0] = n[telling.argmax()]
        if any(misfits(self[name], n).any() for name in ("support", *_SIDE_SUPPORTS)):
            return np.full(len(counts), np.nan)
        return n

    @cached_property
    def _misfits_of_one_table(self) -> Flags:
        return self._misfit_rows(self.implied_size)

    def _misfit_rows(self, n: Floats | float) -> Flags:
        """Tell which results have a support that cannot be a share of `n` rows."""
        wrong = misfits(self["support"], n, self["count"])
        for name in _SIDE_SUPPORTS:
            if name in self:
                wrong |= misfits(self[name], n)
        return wrong

    # Whether the measures agree

    def are_rounded(self, confidence: Floats | None = None) -> Flags:
        """Tell which rules have measures that contradict each other, whatever their table.

        A `confidence` that is given is used in place of the stated one.
        """
        count, support, lift = self["count"], self["support"], self["lift"]
        confidence = self["confidence"] if confidence is None else confidence
        with np.errstate(divide="ignore", invalid="ignore"):
            rounded = differ(confidence * self["premise_support"], support)
            lift_error = abs(lift * self["conclusion_support"] - confidence)
            rounded |= lift_error > COMBINED_PRECISION * (1 + lift)
            rounded |= differ(count / np.rint(count / confidence), confidence)
            if self.table_size() is None:
                rounded |= (count > 0) & (support == 0)
                rounded |= self._misfit_rows(np.rint(count / support))
        return rounded

    def check_unrounded(self, confidence: Floats | None = None) -> None:
        """Refuse rules that `are_rounded`, since no other measure can be computed from theirs."""
        if (rounded := self.are_rounded(confidence)).any():
            raise ValueError(
                f"The measures in row {self._first_row(rounded)} contradict each other, so they "
                "were rounded or edited. Round last, or measure them anew with "
                "df.fca.score(rules)."
            )

    def check_one_table(self) -> None:
        """Refuse rules whose measures cannot be compared with those of the other rules."""
        if self.are_rounded().any():  # a confidence that alone was rounded up to 1 can be restored
            self.check_unrounded(self.confidences)
        if (foreign := self._misfits_of_one_table).any():
            raise mixed_tables(
                f"The count and support in row {self._first_row(foreign)} do not fit a table of "
                f"{self.implied_size:,.0f} rows, as others do"
            )


def implied_size(counts: Floats, supports: Floats) -> float:
    """Return the number of rows that the greatest count and its support tell, or NaN."""
    telling = np.where((counts > 0) & (supports > 0), counts, 0)
    if not telling.any():
        return np.nan
    top = telling.argmax()
    return float(np.rint(counts[top] / supports[top]))


def misfits(shares: Floats, n: Floats | float, counts: Floats | None = None) -> Flags:
    """Tell which shares of `n` rows are not these counts or, without counts, no whole numbers."""
    rows = shares * n
    counts = np.rint(rows) if counts is None else counts
    return abs(counts - rows) > SAVED_PRECISION * n


def differ(left: Floats, right: Floats) -> Flags:
    """Tell which shares or counts differ by more than saving explains. NaN differs from nothing."""
    return abs(left - right) > COMBINED_PRECISION * np.maximum(right, 1)


def mix_tables(results: pd.DataFrame) -> bool:
    """Tell whether counts and supports show tables of several sizes, and not merely rounding."""
    if "count" not in results.columns or "support" not in results.columns:
        return False
    counts, support = schema.numbers(results, "count"), schema.numbers(results, "support")
    if not misfits(support, implied_size(counts, support), counts).any():
        return False
    telling = (counts > 0) & ~np.isnan(support)
    counts, support = counts[telling], support[telling]
    digits = next((d for d in range(1, 7) if np.array_equal(support, support.round(d))), 7)
    # Each rounded support leaves a range of sizes. One table's size lies in all of them.
    error = 0.5 * 10.0**-digits * (1 + SAVED_PRECISION)
    least = np.ceil(counts / (support + error)).max()
    return bool((counts / least < support - error).any())


def mixed_tables(evidence: str) -> ValueError:
    """Return the error for rules that no single table can have. `evidence` opens its message."""
    return ValueError(
        f"{evidence}. So the rules come from several tables, or their measures were rounded or "
        "edited. Work on each table's rules before you concatenate or round them, or measure "
        "them all on one table with df.fca.score(rules)."
    )


def refuse_null_values(rules: pd.DataFrame) -> None:
    """Refuse rules that mlxtend measured each on other rows, those without missing cells."""
    if (
        "representativity" in rules.columns
        and (schema.numbers(rules, "representativity") < 1).any()
    ):
        raise ValueError(
            "These rules were mined with mlxtend's null_values=True (their representativity is "
            "below 1), so their supports are shares of different rows and cannot be combined. "
            "Measure them anew with df.fillna(False).fca.score(rules)."
        )


def shares(rules: pd.DataFrame, n: int | None = None) -> Shares:
    """Return the three supports of each rule, from which all other measures are computed.

    Those that the frame lacks are derived from the confidence and the lift, or from the count and
    `n`, the number of rows that were mined.
    """
    schema.refuse_dependencies(rules, "have the measures of association rules")
    refuse_null_values(rules)
    stated = StatedMeasures(rules)
    stated.check_unrounded()
    known = {name: stated[name] for name in schema.MEASURES if name in stated}
    with np.errstate(divide="ignore", invalid="ignore"):
        if n is not None and "count" in known:
            known.setdefault("support", known["count"] / n)
        for name, (numerator, divisor) in _QUOTIENTS.items():
            if name not in known and numerator in known and divisor in known:
                known[name] = known[numerator] / known[divisor]
    for name in ("support", *_QUOTIENTS):
        if name not in known:
            raise ValueError(
                f"The rules have no column {name!r}, and their other columns do not tell it. "
                "Use df.fca.score(rules) to measure them on the data."
            )
    return Shares(
        known["support"],
        known["premise_support"],
        known["conclusion_support"],
        known_confidence=known["confidence"],
        n=stated.rows_mined() if n is None else n,
    )
