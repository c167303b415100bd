"""What there is to see at one concept, as plain data for `browser.js`. No lattice is built.

A `Walk` is a table to walk in, and a `Place` is one concept of it. `widgets.Browser` goes from
place to place.
"""

import itertools
import re
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays.degree_text import as_member_degree
from fca_pandas.arrays.graded_set import format_member
from fca_pandas.arrays.inputs import SetsLike
from fca_pandas.context.context import Context
from fca_pandas.context.convert import check_named, read_sets
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import CRISP, Sets
from fca_pandas.frames.schema import set_column
from fca_pandas.lattice.concepts import intent_if_row
from fca_pandas.lattice.order import Navigator
from fca_pandas.plotting.encoding import aligned
from fca_pandas.plotting.scene import Json, clipped, rest

Members: TypeAlias = dict[int, int]  # from an attribute's code to its rank, which is 1 if crisp

STEPS = 40  # neighbours, or results of a search, that are sent at first
_ROWS = 8  # on a page
_RULES = 12
_NAMES = 40  # in one list
_COLUMNS = 200
_TRIALS = 500  # of dropping an attribute from a premise, which bounds the time of a step


class Walk:
    """A table to walk in. Degrees are read as "at least", so that a row matches or does not."""

    def __init__(self, context: Context, data: pd.DataFrame | None, min_confidence: float) -> None:
        self.context, self.min_confidence = context, min_confidence
        self.data = None if data is None else aligned(data, context.objects, "data=").copy()
        self.navigator = Navigator(context)
        self.labels = [clipped(label, 200) for label in context.attributes]
        self.folded = pd.Series([label.casefold() for label in self.labels], dtype=str)

    def read(self, value: SetsLike) -> Members:
        """Read one set of attributes as a user gives it, or the intent of a concept's row."""
        value = intent_if_row(value)
        given = read_sets(value, self.context.levels)
        if len(given.sets) != 1:
            raise ValueError(f"Expected one set of attributes, not {len(given.sets):,}.")
        check_named(value, given, self.context.attributes, "attribute")
        return _members(self.context.attribute_codes(given.sets), 0)

    def sets(self, members: Members) -> Sets:
        """Return the members as a family of one set."""
        codes = sorted(members)
        ranks = [members[code] for code in codes] if self.context.chain.graded else CRISP
        return Sets.single(codes, ranks)

    def closeness(self, query: str, codes: Ints) -> Ints:
        """Rate names: 3 for the query itself, 2 in another case, 1 if they hold it as a word."""
        query, folded = query.strip(), query.strip().casefold()
        word = re.compile(rf"(?<![^\W_]){re.escape(folded)}(?![^\W_])")
        points = [
            (name == query) + (name.casefold() == folded) + bool(word.search(name.casefold()))
            for name in (self.labels[code] for code in codes)
        ]
        return np.array(points, np.int64)

    def name(self, code: int, rank: int) -> str:
        """Return the text of one member, with its degree or level."""
        context = self.context
        names = context.levels.get(context.attributes[code]) if context.chain.graded else None
        degree = as_member_degree(context.chain.degrees[rank], names)
        return format_member(self.labels[code], degree)

    def names(self, members: Members) -> list[str]:
        """Return the texts of the first members, and then the number of the others."""
        names = [self.name(code, members[code]) for code in sorted(members)[:_NAMES]]
        return names + rest(len(members) - len(names))


class Place:
    """The concept that the `chosen` attributes generate."""

    def __init__(self, walk: Walk, chosen: Members) -> None:
        self.walk, self.chosen, context = walk, chosen, walk.context
        sets, steps = walk.sets(chosen), context.chain.steps
        self.extent = context.extents.directly(sets).codes
        self.count = len(self.extent)
        rows = context.rows.take(self.extent)
        cells = rows.codes.astype(np.int64) * steps + (rows.ranks - 1 if rows.graded else 0)
        exact = np.bincount(cells, minlength=len(context.attributes) * steps).reshape(-1, steps)
        # counts[code, rank - 1]: the objects here that have the attribute to at least that rank
        self.counts = exact[:, ::-1].cumsum(axis=1)[:, ::-1]
        self.intent = _highest(self.counts == self.count)
        self._upper = walk.navigator.upper_neighbors(sets)
        self._lower = walk.navigator.lower_neighbors(sets)

    def view(self, shown: int) -> Json:
        """Return all but the rows and the search, with at most `shown` steps in each direction."""
        walk, chosen, further = self.walk, self.chosen, self._further()
        # Where no objects are left, all attributes are implied, but saying so would only mislead.
        return {
            "total": walk.context.n,
            "count": self.count,
            "chosen": [self._step_without(code) for code in chosen],
            "implied": walk.names(_minus(self.intent, chosen)) if self.count else [],
            "upper": [self._step_up(*above) for above in _neighbors(self._upper, shown)],
            "lower": [self._step_down(*below) for below in _neighbors(self._lower, shown)],
            "further": self._ranked(further, shown),
            "further_total": len(further),
            "upper_total": len(self._upper),
            "lower_total": len(self._lower),
            "implications": self._implications() if self.count else [],
            "near": self._near_implications(),
            "min_confidence": walk.min_confidence,
        }

    def _count(self, chosen: Members) -> int:
        return int(self.walk.context.extents.directly(self.walk.sets(chosen)).lengths[0])

    def _step_without(self, code: int) -> Json:
        """Take back one choice, which changes nothing if the others imply it."""
        kept = {other: rank for other, rank in self.chosen.items() if other != code}
        return _step([self.walk.name(code, self.chosen[code])], self._count(kept), kept)

    def _further(self) -> Ints:
        """Return each next (code, rank) that some objects here have but no lower neighbour adds."""
        ranks = (self.counts == self.count).sum(axis=1)
        open_ = (self.counts > 0).sum(axis=1) > ranks
        below = set_column(self._lower, "intent").sets
        added = (below.ranks if below.graded else 1) > ranks[below.codes]
        open_[below.codes[added]] = False
        return np.column_stack([np.flatnonzero(open_), ranks[open_] + 1])

    def _step_up(self, intent: Members, count: int) -> Json:
        """Keep what was chosen as far as that suffices, and otherwise choose the whole intent."""
        kept = {
            code: min(rank, intent[code]) for code, rank in self.chosen.items() if code in intent
        }
        if self._count(kept) != count:
            kept |= intent
        lost = self.walk.names(_minus(self.intent, intent))
        return _step(lost, count, kept) | {"shared": self.walk.names(intent)}

    def _step_down(self, intent: Members, count: int) -> Json:
        """Any one of the added attributes leads there."""
        added = _minus(intent, self.intent)
        to = self.chosen | dict(itertools.islice(added.items(), 1))
        return _step(self.walk.names(added), count, to)

    def _implications(self) -> list[Json]:
        """Return what the choice implies, then what some least parts of the intent do."""
        premises = [self.chosen, *self._generators()]
        distinct = {frozenset(premise.items()): premise for premise in premises}.values()
        rules = [(premise, _minus(self.intent, premise)) for premise in distinct]
        names = self.walk.names
        return [{"premise": names(p), "conclusion": names(c)} for p, c in rules if c][:_RULES]

    def _generators(self) -> Iterator[Members]:
        """Yield parts of the intent that imply it and can spare no attribute.

        A part implies it exactly if, for each upper neighbour, it has something that this lacks.
        """
        above, codes = set_column(self._upper, "intent").sets, sorted(self.intent)
        ranks = np.array([self.intent[code] for code in codes], np.int64)
        places = np.searchsorted(codes, above.codes)
        lacks = np.ones((len(codes), above.n), np.bool_)
        lacks[places, above.owners] = above.ranks < ranks[places] if above.graded else False
        useful = np.flatnonzero(lacks.any(axis=1))
        for start in range(max(1, min(len(useful), _TRIALS // max(len(useful), 1)))):
            hits, kept = lacks.sum(axis=0), {}
            for i in np.roll(useful, -start):
                if (hits > lacks[i]).all():
                    hits -= lacks[i]
                else:
                    kept[codes[i]] = self.intent[codes[i]]
            yield kept

    def _near_implications(self) -> list[Json]:
        """Return the attributes that nearly all objects here have."""
        nearly = self.counts / max(self.count, 1) >= self.walk.min_confidence
        pairs = _minus(_highest(nearly), self.intent).items()
        return self._ranked(np.array(list(pairs), np.int64).reshape(-1, 2), _RULES)

    def search(self, query: str) -> Json:
        """Find the attributes that could be added and whose names hold all words, in any case.

        A name that is the query comes first, then names that hold it as a whole word.
        """
        found = np.full(len(self.counts), bool(query.strip()))
        for word in query.casefold().split():
            found &= self.walk.folded.str.contains(word, regex=False).to_numpy(bool)
        free = np.repeat(found[:, None], self.counts.shape[1], axis=1)
        for code, rank in self.chosen.items():
            free[code, :rank] = False
        pairs = np.argwhere(free) + np.array([0, 1])
        steps = self._ranked(pairs, STEPS, self.walk.closeness(query, pairs[:, 0]))
        return {"query": query, "total": len(pairs), "steps": steps}

    def _ranked(self, pairs: Ints, limit: int, priority: Ints | int = 0) -> list[Json]:
        """Return steps that add one (code, rank) each, by `priority` and then by their count."""
        counts = self.counts[pairs[:, 0], pairs[:, 1] - 1]
        best = np.argsort(-(priority * (self.count + 1) + counts), kind="stable")[:limit]
        return [
            _step([self.walk.name(code, rank)], count, self.chosen | {code: rank})
            for (code, rank), count in zip(pairs[best].tolist(), counts[best].tolist(), strict=True)
        ]

    def page(self, start: int) -> Json:
        """Return some matching rows: those of the user's data, or what else each object has."""
        walk, start = self.walk, max(0, min(start, self.count - 1)) // _ROWS * _ROWS
        rows = self.extent[start : start + _ROWS]
        if walk.data is None:
            columns, sets = ["other attributes"], walk.context.rows.take(rows)
            others = (_minus(_members(sets, i), self.intent) for i in range(sets.n))
            cells = [[", ".join(walk.names(other))] for other in others]
        else:
            part = walk.data.iloc[rows, :_COLUMNS]
            columns = [clipped(name) for name in part.columns]
            cells = [[_cell(x) for x in row] for row in part.astype(object).to_numpy()]
        labels = [clipped(label, 60) for label in walk.context.objects[rows]]
        return {
            "start": start,
            "size": _ROWS,
            "columns": columns,
            "hidden_columns": 0 if walk.data is None else walk.data.shape[1] - len(columns),
            "labels": labels,
            "cells": cells,
        }


def _members(sets: Sets, i: int) -> Members:
    one = sets.slice(i, i + 1)
    ranks = one.ranks.tolist() if one.graded else [1] * len(one.codes)
    return dict(zip(one.codes.tolist(), ranks, strict=True))


def _neighbors(neighbors: pd.DataFrame, shown: int) -> list[tuple[Members, int]]:
    """Return the intent and the count of the first concepts in a frame."""
    intents, counts = set_column(neighbors, "intent").sets, neighbors["count"].tolist()
    return [(_members(intents, i), count) for i, count in enumerate(counts[:shown])]


def _highest(levels: Flags) -> Members:
    """Return for each attribute with any the number of its levels that are set."""
    ranks = levels.sum(axis=1)
    codes = np.flatnonzero(ranks)
    return dict(zip(codes.tolist(), ranks[codes].tolist(), strict=True))


def _minus(left: Members, right: Members) -> Members:
    return {code: rank for code, rank in left.items() if rank > right.get(code, 0)}


def _step(names: list[str], count: int, to: Members) -> Json:
    """Return a step for the page: its text, the objects where it leads, and the choice there."""
    return {"names": names, "count": count, "to": [list(pair) for pair in to.items()]}


def _cell(value: object) -> str:
    if pd.isna(value) is True:
        return ""
    return f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e6 else clipped(value, 60)
