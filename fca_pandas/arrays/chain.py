"""Finite chains of truth degrees, and the three logics that compute on them.

This is the one place where floats become exact ranks, and the one where the logics are told apart.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fca_pandas.core._jit import Flags, Floats, Ranks
from fca_pandas.core._sets import CRISP, Sets
from fca_pandas.runtime.checks import check_choice

Logic: TypeAlias = Literal["goedel", "lukasiewicz", "at_least"]
_SignedRanks: TypeAlias = NDArray[np.int16]
_Connective: TypeAlias = Callable[[_SignedRanks, _SignedRanks, int], _SignedRanks]

MAX_STEPS = 254  # of a grade dtype, and of any chain that is mined
_MAX_RANK = 0xFFFE
NUMBERS = (numbers.Real, Decimal, np.bool_)
_NOISE = 1e-12
_FLOAT32_NOISE = 2.0**-22  # relative


@dataclasses.dataclass(frozen=True)
class Semantics:
    """All that differs between the logics. Other code asks this, and never compares their names.

    Attributes
    ----------
    name
        The logic as users, dtypes and files call it.
    tnorm, residuum
        Its "and" and its "implies". Each takes two arrays of ranks, and the rank of degree 1.
    does_arithmetic
        Whether it adds and subtracts degrees. If not, only their order matters.
    crisp_extents
        Whether an object is in an extent either fully or not at all.
    """

    name: Logic
    tnorm: _Connective
    residuum: _Connective
    does_arithmetic: bool = False
    crisp_extents: bool = False

    @staticmethod
    def of(logic: object) -> Semantics:
        """Look a logic up by its name, in any letter case and with or without its accents.

        None stands for the default, which is Gödel's.
        """
        if logic is None:
            return _SEMANTICS[0]
        name = logic.strip().lower().translate(_PLAIN_LETTERS) if isinstance(logic, str) else None
        if name == "product":
            raise ValueError(
                "Product logic is not supported: no finite chain with a degree between 0 and 1 is "
                "closed under it, so the lattice is infinite. Use 'goedel' or 'lukasiewicz'."
            )
        if name not in _BY_NAME:
            check_choice("logic", logic, tuple(known.name for known in _SEMANTICS))
        return _BY_NAME[str(name)]

    @property
    def needs_even_chain(self) -> bool:
        """Whether the chain must be evenly spaced, so that sums and differences stay on it."""
        return self.does_arithmetic

    @property
    def rounds_up(self) -> bool:
        """Whether a degree that is not on the chain has the same extent as the next one up."""
        return not self.does_arithmetic

    @property
    def helper_rows(self) -> Literal["none", "own degrees", "all degrees"]:
        """For which degrees an object needs a further row when a graded table is made binary.

        See `context.levels`. If only the order matters, a degree that the object does not have
        would give the same row as the next one that it has.
        """
        if self.crisp_extents:
            return "none"
        return "all degrees" if self.does_arithmetic else "own degrees"


_SEMANTICS = (
    Semantics(
        "goedel",
        tnorm=lambda a, b, one: np.minimum(a, b),
        residuum=lambda a, b, one: np.where(a <= b, one, b),
    ),
    Semantics(
        "lukasiewicz",
        tnorm=lambda a, b, one: np.maximum(a + b - one, 0),
        residuum=lambda a, b, one: np.minimum(one - a + b, one),
        does_arithmetic=True,
    ),
    Semantics(
        "at_least",
        tnorm=lambda a, b, one: np.minimum(a, b),
        residuum=lambda a, b, one: np.where(a <= b, one, 0),
        crisp_extents=True,
    ),
)
_BY_NAME: dict[str, Semantics] = {known.name: known for known in _SEMANTICS}
_BY_NAME["godel"] = _BY_NAME["goedel"]
# U+0308 is the two dots of an "ö" that was typed as two characters.
_PLAIN_LETTERS = str.maketrans({"ö": "o", "\u0308": "", "ł": "l", " ": "_", "-": "_"})


def check_logic(logic: object) -> Logic:
    """Return the standard name of the logic that a user named, or raise a ValueError."""
    return Semantics.of(logic).name


def denoise(values: Any) -> Floats:
    """Move each float onto the fraction or the short decimal that it misses only by rounding.

    >>> denoise([0.1 + 0.2, np.float32(1 / 3), 0.3333]).tolist()
    [0.3, 0.3333333333333333, 0.3333]
    """
    floats = np.asarray(values, np.float64)
    nearest = _simple_fractions()[_halfway_between_fractions().searchsorted(floats)]
    with np.errstate(all="ignore"):
        # A float32 may have been widened since, so go by the value and not by the dtype.
        single = floats == floats.astype(np.float32)
        decimal = np.where(single, floats.round(6), floats.round(9))
        noise = np.where(single, np.maximum(_FLOAT32_NOISE * np.minimum(floats, 1), _NOISE), _NOISE)
        clean = np.where(abs(decimal - floats) <= noise, decimal, floats)
        return np.where(abs(nearest - floats) <= noise, nearest, clean)


def is_degree(values: Floats) -> Flags:
    """Return which denoised values lie in [0, 1]."""
    return (values >= 0) & (values <= 1)


@functools.cache
def _simple_fractions() -> Floats:
    numerators, denominators = np.triu_indices(MAX_STEPS + 1)
    return np.unique(numerators[1:] / denominators[1:])


@functools.cache
def _halfway_between_fractions() -> Floats:
    return (_simple_fractions()[1:] + _simple_fractions()[:-1]) / 2


class Chain:
    """Rising degrees from 0 to 1. A degree's *rank* is its position, so 1 has rank `steps`."""

    def __init__(self, degrees: Any = ()) -> None:
        """Make the chain of 0, 1 and the given degrees, which have been through `denoise`."""
        rising = np.unique(np.concatenate([[0.0, 1.0], degrees]))
        self.degrees: Floats = rising[np.diff(rising, prepend=-1) > _NOISE]
        if self.steps > _MAX_RANK:
            raise ValueError(
                f"There are {self.steps + 1:,} distinct degrees, and at most {_MAX_RANK + 1:,} "
                "are supported. Round them with .fca.quantize(n)."
            )

    @staticmethod
    @functools.cache
    def even(steps: int) -> Chain:
        """Return the chain 0, 1/steps, ..., 1."""
        return Chain(np.arange(steps + 1) / steps)

    @property
    def steps(self) -> int:
        return len(self.degrees) - 1

    @property
    def graded(self) -> bool:
        return len(self.degrees) > 2

    @property
    def is_even(self) -> bool:
        return self == Chain.even(self.steps)

    def denominator(self) -> int | None:
        """Return the steps of the shortest even chain that holds this one, if not too many."""
        if self.steps > MAX_STEPS or not np.isin(self.degrees, _simple_fractions()).all():
            return None
        steps = math.lcm(*(_fraction(degree).denominator for degree in self.degrees))
        return steps if steps <= MAX_STEPS else None

    def round_up(self, degrees: Floats) -> Ranks:
        """Return the rank of the least degree of the chain at or above each denoised degree."""
        return np.searchsorted(self.degrees, degrees - _NOISE).astype(np.uint16)

    def holds(self, degrees: Floats) -> Flags:
        return abs(self.degrees[self.round_up(degrees)] - degrees) <= _NOISE

    def ranked(self, sets: Sets, ranks: NDArray[np.unsignedinteger]) -> Sets:
        """Give the members of the sets these ranks in this chain, and drop those of rank 0."""
        sets = sets.with_ranks(ranks, graded=self.graded)
        return sets if ranks.all() else sets.where(ranks > 0)

    def adopt(self, sets: Sets, source: Chain) -> Sets:
        """Convert sets with ranks in `source` to sets with ranks in this chain, rounding up."""
        if source == self:
            return sets
        if not self.graded:
            return sets._replace(ranks=CRISP)
        if not sets.graded:
            return sets._replace(ranks=np.full(len(sets.codes), self.steps, np.uint16))
        return sets._replace(ranks=self.round_up(source.degrees).take(sets.ranks))

    def __or__(self, other: Chain) -> Chain:
        return self if self == other else Chain(np.concatenate([self.degrees, other.degrees]))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Chain) and np.array_equal(self.degrees, other.degrees)
        )

    def __hash__(self) -> int:
        return hash(self.degrees.tobytes())

    def __repr__(self) -> str:
        shown = [format_degree(degree) for degree in self.degrees[:9]]
        return f"{{{', '.join(shown if self.steps < 9 else [*shown[:3], '…', '1'])}}}"


BINARY = Chain()


def rank_degrees(values: Any, complaint: Callable[[int], str]) -> tuple[Ranks, Chain]:
    """Return the rank of each number, and the chain that the numbers make.

    `complaint` words the error for the position of the first value that is no degree.
    """
    if (values := np.asarray(values)).dtype == object:
        values = as_numbers(values)
    elif values.dtype.kind not in "biuf":
        values = np.full(len(values), np.nan)
    codes, distinct = pd.factorize(values.astype(np.float64, copy=False), use_na_sentinel=False)
    degrees = denoise(distinct)
    if not (valid := is_degree(degrees)).all():
        raise ValueError(complaint(int(valid[codes].argmin())))
    chain = Chain(degrees)
    return chain.round_up(degrees).take(codes), chain


def as_numbers(values: Any) -> Floats:
    """Convert values to floats, with NaN for one that is no number, or too large for a float."""
    if all(issubclass(kind, NUMBERS) for kind in set(map(type, values))):
        with contextlib.suppress(OverflowError):
            return values.astype(np.float64)
    return np.array([float(x) if _is_small_number(x) else np.nan for x in values])


def _is_small_number(value: Any) -> bool:
    return issubclass(type(value), NUMBERS) and abs(value) < 2


def format_degree(degree: float) -> str:
    """Return the shortest exact spelling, so that different degrees never print alike.

    >>> [format_degree(degree) for degree in (1, 0.5, 1 / 3, 0.33)]
    ['1', '0.5', '1/3', '0.33']
    """
    decimal = np.format_float_positional(degree, trim="-")
    fraction = _fraction(degree)
    return str(fraction) if len(decimal) > 6 and float(fraction) == degree else decimal


def _fraction(degree: float) -> Fraction:
    return Fraction(degree).limit_denominator(MAX_STEPS)
