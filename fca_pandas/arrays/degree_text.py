"""Degrees as text: flags, numbers, and the names that users give to the levels of a chain.

Files, frames, scales and the prompt of an exploration all ask here, so that a cell means the same
by whichever route it arrives.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Hashable, Mapping
from typing import Any, Self, TypeAlias

Names: TypeAlias = tuple[str, ...]  # of the degrees 0, 1/n, ..., 1
LevelsByLabel: TypeAlias = Mapping[Hashable, Names]

CROSSES = ("x", "X", "×", "✓", "✔")

_BLANKS = ("", ".", "-", "–")
_YES = "true t yes y ja oui si sí wahr vrai verdadero"
_NO = "false f no n nein non falsch faux falso"
_WORDS = {**dict.fromkeys([*_YES.split(), *CROSSES], 1.0), **dict.fromkeys(_NO.split(), 0.0)}

_DECIMAL = r"[-+]?(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?"
_NUMBER = re.compile(rf"(?P<number>{_DECIMAL}) *+(?:(?P<percent>%)|/ *(?P<divisor>[1-9]\d*))?")


def is_cross(text: str) -> bool:
    """Return whether the text is a mark such as `x` or `✓`, beside which a blank means no."""
    return text.strip() in CROSSES


def is_blank(text: str) -> bool:
    """Return whether the text is empty, or a dot or dash that was typed to fill an empty cell."""
    return text.strip() in _BLANKS


def parse_number(text: str) -> float:
    """Return the number that a decimal, a fraction or a percentage spells, or else NaN.

    >>> [parse_number(text) for text in ("0,5", " 1 / 4", "75%", "3", "yes")]
    [0.5, 0.25, 0.75, 3.0, nan]
    """
    match = _NUMBER.fullmatch(text.strip().lower().replace(",", "."))
    if match is None:
        return math.nan
    return float(match["number"]) / (100 if match["percent"] else float(match["divisor"] or 1))


def parse_degree(text: str) -> float:
    """Return the value of a number, a cross or a word for yes or no; NaN for any other text.

    A blank is NaN too, because only the cells around it can tell whether it means no. The number
    may lie outside [0, 1]: the caller refuses it, and can say where it stands.

    >>> [parse_degree(text) for text in ("50%", "✓", "No", "", "maybe")]
    [0.5, 1.0, 0.0, nan, nan]
    """
    word = text.strip().lower()
    return _WORDS[word] if word in _WORDS else parse_number(word)


# Named levels


class Level(float):
    """A degree that was taken from named levels, and remembers which of them it is.

    It is a float, which also equals its name and prints as it. Without the name, the top level of
    "1" to "5" could not be told from the level "1" when it is put back into a column.
    """

    __slots__ = ("names", "rank")
    names: Names
    rank: int

    def __new__(cls, names: Names, rank: int) -> Self:
        level = super().__new__(cls, rank / (len(names) - 1))
        level.names, level.rank = names, rank
        return level

    @property
    def name(self) -> str:
        return self.names[self.rank]

    def __eq__(self, other: object) -> bool:
        return other == self.name if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return other != self.name if isinstance(other, str) else super().__ne__(other)

    def __hash__(self) -> int:
        """Hash as the degree does, unless that number is the name of another level.

        Among "1" to "5", the key 1 of a dictionary, such as that of `get_group`, means the level
        "1". A lookup had better fail than find the top level under it.
        """
        namesake = levels_by_number(self.names).get(float(self), self)
        return super().__hash__() if namesake.rank == self.rank else hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return Level, (self.names, self.rank)


class BelowLevel(float):
    """A member's degree that lies between two levels, with the name of the higher one.

    Such degrees arise where the columns of a table have different numbers of levels.
    """

    next_name: str


@functools.lru_cache(maxsize=1024)
def levels_by_degree(names: Names) -> dict[float, Level]:
    """Return each of the levels under its plain degree, lowest first."""
    levels = [Level(names, rank) for rank in range(len(names))]
    return {float(level): level for level in levels}


def as_level(degree: float, names: Names | None) -> float:
    """Return the level that has this degree, or the degree itself if no name stands for it."""
    return degree if names is None else levels_by_degree(names).get(degree, degree)


def as_member_degree(degree: float, names: Names | None) -> float:
    """Return the degree of a set's member as its level, or else with the next level's name."""
    level = as_level(degree, names)
    if names is None or isinstance(level, Level):
        return level
    below = BelowLevel(degree)
    below.next_name = names[math.ceil(degree * (len(names) - 1))]
    return below


def find_level(text: str, names: Names) -> Level | None:
    """Return the level of this name, or the only one that differs just in case and spaces."""
    if text in names:
        return Level(names, names.index(text))
    alike = [rank for rank, name in enumerate(names) if _folded(name) == _folded(text)]
    return Level(names, alike[0]) if len(alike) == 1 else None


@functools.lru_cache(maxsize=1024)
def levels_by_number(names: Names) -> dict[float, Level]:
    """Return the levels whose names are numbers, such as "1" to "5", under those numbers."""
    numbered = [
        (parse_number(level.name), level)
        for level in levels_by_degree(names).values()
        if not {"%", "/"} & set(level.name)
    ]
    return {number: level for number, level in numbered if not math.isnan(number)}


# Two lists of names side by side


def share_a_name(left: Names | None, right: Names | None) -> bool:
    """Return whether two different lists of levels overlap, so that cells must go by name.

    Lists with no name in common are other words for the degrees, and cells go by degree.
    """
    if left is None or right is None or left == right:
        return False
    return not set(map(_folded, left)).isdisjoint(map(_folded, right))


def includes(longer: Names, shorter: Names) -> bool:
    """Return whether the longer list has all the levels of the shorter, in the same order."""
    rest = map(_folded, longer)
    return all(_folded(name) in rest for name in shorter)


def disagree(left: Names | None, right: Names | None) -> bool:
    """Return whether some name stands for one degree on the left, and another on the right."""
    if left is None or right is None or left == right:
        return False
    pairs = ((level, find_level(level.name, right)) for level in levels_by_degree(left).values())
    return any(other is not None and other != level for level, other in pairs)


def merge_levels(left: LevelsByLabel, right: LevelsByLabel) -> LevelsByLabel:
    """Return the names of both. A label that has two lists of names is left with its degrees."""
    both = {**left, **right}
    return {label: names for label, names in both.items() if left.get(label, names) == names}


def _folded(name: str) -> str:
    return name.strip().casefold()
