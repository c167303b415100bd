"""What a caller asks of the rules: the attributes of each side, their lengths, their strength."""

from __future__ import annotations

import dataclasses
import numbers
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.inputs import OneSet
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import in_degrees
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association.background import Background, BackgroundLike
from fca_pandas.association.itemsets import Rules
from fca_pandas.context.context import Context
from fca_pandas.context.convert import as_cell
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets
from fca_pandas.implications.rule_set import flags_of, mentions, read_labels
from fca_pandas.runtime.checks import check_optional_size, check_share


@dataclasses.dataclass(frozen=True)
class Request:
    """The constraints as a user gave them. They are read once the attributes are known."""

    min_confidence: float = 0.0
    min_lift: float | None = None
    max_len: int | None = None
    max_conclusion: int | None = None
    premise: OneSet | None = None
    conclusion: OneSet | None = None
    exclude: OneSet | None = None
    background: BackgroundLike | None = None

    def read(self, dtype: SetDtype) -> Constraints:
        """Check each constraint, and put it in the terms of sets of `dtype`."""
        constraints = Constraints(
            min_confidence=check_share("min_confidence", self.min_confidence),
            min_lift=_check_lift(self.min_lift),
            max_len=check_optional_size("max_len", self.max_len),
            max_conclusion=check_optional_size("max_conclusion", self.max_conclusion),
            premise=None if self.premise is None else _read_premise(self.premise, dtype),
            conclusions=None if self.conclusion is None else _read_sets(self.conclusion, dtype),
            excluded=None if self.exclude is None else _read_flags(self.exclude, dtype),
            background=None if self.background is None else Background(self.background, dtype),
        )
        if constraints.excluded is not None:
            clashes = constraints.excluded & constraints.asked_for(len(dtype.universe))
            if clashes.any():
                label = dtype.objects[clashes.argmax()]
                raise ValueError(f"{label!r} is in exclude, and also in premise or conclusion.")
        return constraints

    def read_for(self, context: Context) -> Constraints:
        """Read the constraints for a search of a table, in which the background must hold."""
        constraints = self.read(context.intent_dtype)
        if constraints.background is not None:
            constraints.background.check_holds(context)
        return constraints


@dataclasses.dataclass(frozen=True)
class Constraints:
    """The conditions on a rule, with attributes as codes. None stands for no condition."""

    min_confidence: float = 0.0
    min_lift: float | None = None
    max_len: int | None = None  # of both sides together
    max_conclusion: int | None = None
    premise: Flags | None = None  # the attributes of which a premise must have one
    conclusions: Sets | None = None  # the sets of which a conclusion must be one
    excluded: Flags | None = None
    background: Background | None = None

    @property
    def select_rules(self) -> bool:
        """Whether `admit_sides` tests more than the length of the conclusion."""
        return any(x is not None for x in (self.premise, self.conclusions, self.min_lift))

    def required(self, width: int) -> list[Flags]:
        """Return groups of attributes, such that each admitted rule has one of every group."""
        groups = [] if self.premise is None else [self.premise]
        if self.conclusions is not None:
            groups.append(self.conclusions.frequencies(width) > 0)
        return groups

    def asked_for(self, width: int) -> Flags:
        """Tell for each attribute whether the caller has named it for either side."""
        return np.logical_or.reduce([np.zeros(width, np.bool_), *self.required(width)])

    def admit_itemsets(self, itemsets: Sets) -> Flags:
        """Tell which sets may be both sides of a rule together. All their subsets may too."""
        admitted = itemsets.lengths <= (self.max_len or np.inf)
        if self.excluded is not None:
            admitted &= ~mentions(itemsets, self.excluded)
        if self.background is not None:
            admitted &= self.background.are_independent(itemsets)
        return admitted

    def admit_sides(self, rules: Rules, n: int) -> Flags:
        """Tell which rules of a table of `n` rows divide their itemset as was asked.

        The confidence is not tested here, since the searches for rules test it as they go.
        """
        admitted = rules.conclusions.lengths <= (self.max_conclusion or np.inf)
        if self.premise is not None:
            admitted &= mentions(rules.premises, self.premise)
        if self.conclusions is not None:
            admitted &= set_keys.find(rules.conclusions, self.conclusions) >= 0
            admitted &= rules.have_disjoint_sides()
        if self.min_lift is not None:
            # One division of whole numbers, so that a lift exactly on the threshold is kept.
            expected = rules.premise_counts * rules.conclusion_counts.astype(np.float64)
            admitted &= rules.counts * float(n) / expected >= self.min_lift
        return admitted


def _check_lift(value: float | None) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or isinstance(value, bool) or not value >= 0:
        raise ValueError(f"min_lift must be a number, 0 or more, not {value!r}.")
    return float(value)


def _read_flags(attributes: OneSet, dtype: SetDtype) -> Flags:
    """Tell for each attribute of `dtype` whether it is among the given ones."""
    if isinstance(attributes, Mapping):
        raise TypeError("premise and exclude take labels, which stand for every degree.")
    return flags_of(read_labels(attributes, dtype), dtype)


def _read_premise(attributes: OneSet, dtype: SetDtype) -> Flags:
    if is_list_like(attributes) and not as_cell(attributes):
        raise ValueError("premise must name at least one attribute.")
    return _read_flags(attributes, dtype)


def _read_sets(value: Any, dtype: SetDtype) -> Sets:
    """Read one conclusion, or a list of them."""
    is_one = isinstance(value, Set | Mapping | tuple) or not is_list_like(value)
    cells = [value] if is_one else value
    sets = SetArray.of([in_degrees(as_cell(cell), dtype.levels) for cell in cells])
    if len(sets) == 0 or not sets.sets.lengths.all():
        raise ValueError("conclusion must name at least one attribute, and so must each of a list.")
    return sets.recode(dtype, round_up=True, noun="attribute").unique().sets
