"""The scalar of a graded set column."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fca_pandas.arrays.chain import Logic, as_numbers, denoise, format_degree, is_degree
from fca_pandas.arrays.degree_text import BelowLevel, Level
from fca_pandas.arrays.labels import object_array

_Result = TypeVar("_Result")

_PLAIN_WORDS = re.compile(r"(?!True$|False$)[^\W\d][-\w .=<>≤≥%/]*")


def _set_operator(
    method: Callable[[GradedSet, GradedSet], _Result],
) -> Callable[[GradedSet, object], _Result]:
    """Let an operator of two graded sets take any set or mapping, and decline other values."""

    @functools.wraps(method)
    def operator(self: GradedSet, other: object) -> _Result:
        if not isinstance(other, Mapping | Set):
            return NotImplemented
        return method(self, other if isinstance(other, GradedSet) else GradedSet(other))

    return operator


class GradedSet(Mapping[Any, float]):
    """An immutable fuzzy set: a mapping from its members to their degrees in (0, 1].

    `|`, `&`, `-`, `<=` and `>=` work as on sets, also beside a plain set. A graded set whose
    degrees are all 1 equals the plain set of its members.

    A set that was derived from a table remembers the logic, as its column does, so that later
    steps use the same one. That plays no part in comparisons, and `dict(cell)` forgets it.

    Parameters
    ----------
    members : mapping or collection, optional
        The degree of each label, or labels that all have the degree 1.

    Examples
    --------
    >>> fever = fca.GradedSet({"fever": 0.5, "cough": 1, "rash": 0})
    >>> fever
    {fever [0.5], cough}
    >>> fever["fever"], fever.degree("rash"), fever.size, fever <= {"fever", "cough"}
    (0.5, 0.0, 1.5, True)
    """

    __slots__ = ("_degrees", "_logics")
    _degrees: dict[Hashable, float]
    _logics: frozenset[Logic]

    def __init__(self, members: Any = ()) -> None:
        if isinstance(members, str):
            members = [members]
        given = dict(members) if hasattr(members, "keys") else dict.fromkeys(members, 1)
        degrees = denoise(as_numbers(object_array(given.values())))
        for label, valid in zip(given, is_degree(degrees), strict=True):
            if not valid:
                raise ValueError(
                    f"{label!r} has {given[label]!r}, which is not a degree in [0, 1]."
                )
        self._degrees = {
            label: given[label] if isinstance(given[label], Level) else degree
            for label, degree in zip(given, degrees.tolist(), strict=True)
            if degree
        }
        self._logics = members._logics if isinstance(members, GradedSet) else frozenset()

    @classmethod
    def _exact(cls, logics: frozenset[Logic], pairs: Iterable[tuple[Hashable, float]]) -> GradedSet:
        """Make a set of degrees that are known to be positive and free of noise."""
        graded = cls.__new__(cls)
        graded._degrees = dict(pairs)
        graded._logics = logics
        return graded

    def degree(self, label: Hashable) -> float:
        """Look up the degree of a label.

        Parameters
        ----------
        label : label
            Any label, whether it is a member or not.

        Returns
        -------
        float
            Its degree, which is 0 if it is no member.

        See Also
        --------
        size : The sum of all degrees.

        Examples
        --------
        >>> fca.GradedSet({"fever": 0.5}).degree("rash")
        0.0
        """
        return self._degrees.get(label, 0.0)

    @property
    def size(self) -> float:
        """The sum of the degrees."""
        return sum(self._degrees.values(), 0.0)

    def __getitem__(self, label: Hashable) -> float:
        return self._degrees[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._degrees)

    def __len__(self) -> int:
        return len(self._degrees)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.object_]:
        """Stay one cell. NumPy would otherwise take the members for a row, without degrees."""
        return object_array([self]).reshape(())

    def toDict(self) -> dict[Hashable, float]:
        """Return a dict for pandas' JSON writer, which would otherwise write the attributes."""
        return dict(self._degrees)

    def __hash__(self) -> int:
        crisp = all(degree == 1 for degree in self._degrees.values())
        pairs = zip(self._degrees, map(float, self._degrees.values()), strict=True)
        return hash(frozenset(self._degrees if crisp else pairs))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GradedSet):
            return self._degrees == other._degrees
        if isinstance(other, Set):
            return self._degrees == dict.fromkeys(other, 1)
        if isinstance(other, Mapping):
            return self._degrees == {label: degree for label, degree in other.items() if degree}
        return NotImplemented

    @_set_operator
    def __le__(self, other: GradedSet) -> bool:
        return all(degree <= other.degree(label) for label, degree in self.items())

    @_set_operator
    def __ge__(self, other: GradedSet) -> bool:
        return other <= self

    @_set_operator
    def __lt__(self, other: GradedSet) -> bool:
        return self <= other and self != other

    @_set_operator
    def __gt__(self, other: GradedSet) -> bool:
        return other < self

    @_set_operator
    def __or__(self, other: GradedSet) -> GradedSet:
        pairs = ((k, max(self.degree(k), other.degree(k))) for k in (*self, *other))
        return self._exact(self._logics | other._logics, pairs)

    @_set_operator
    def __and__(self, other: GradedSet) -> GradedSet:
        pairs = ((k, min(v, other[k])) for k, v in self.items() if k in other)
        return self._exact(self._logics | other._logics, pairs)

    @_set_operator
    def __sub__(self, other: GradedSet) -> GradedSet:
        pairs = ((k, v) for k, v in self.items() if v > other.degree(k))
        return self._exact(self._logics | other._logics, pairs)

    @_set_operator
    def __rsub__(self, other: GradedSet) -> GradedSet:
        return other - self

    __ror__ = __or__
    __rand__ = __and__

    def __repr__(self) -> str:
        return "{" + ", ".join(format_member(*member) for member in self.items()) + "}"

    def __str__(self) -> str:
        """Return the text that `to_csv` writes, which `read_mlxtend` can always read back."""
        plain = all(isinstance(label, str) and _PLAIN_WORDS.fullmatch(label) for label in self)
        if plain and not any(isinstance(degree, Level) for degree in self.values()):
            return repr(self)
        return f"GradedSet({ {label: float(degree) for label, degree in self.items()} })"


def format_member(label: Hashable, degree: float = 1.0) -> str:
    """Return `label [level]`, or without a name `label [degree]`; a degree of 1 goes unsaid."""
    if isinstance(degree, Level):
        return f"{label} [{degree.name}]"
    if isinstance(degree, BelowLevel):
        return f"{label} [{format_degree(degree)} < {degree.next_name}]"
    return str(label) if degree == 1 else f"{label} [{format_degree(degree)}]"
