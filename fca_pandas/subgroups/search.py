"""The exact search for the description with the best score.

A description is a tuple of condition numbers, in column order. If its rows have the gradients G > 0
and the weights H in all, it scores G² / (2 (H + ridge)).

The lengths are searched in turn, and a longer description must pay a price to replace a shorter.
Up to three conditions come straight from the cubes of `_cubes`. For more, each choice of the first
few selects its rows, and the last three are then sought in those.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fca_pandas.core._jit import Floats, Ints, plain
from fca_pandas.runtime.limits import ResultTooLargeError, check_memory
from fca_pandas.runtime.options import options
from fca_pandas.runtime.parallel import in_batches
from fca_pandas.runtime.progress import Progress
from fca_pandas.subgroups._cubes import Bins, Objective, Workspace, best_triple
from fca_pandas.subgroups.binning import BinnedTable

Description = tuple[int, ...]

_CUBE = 3  # the conditions that one cube decides
_BLOCK = 1024  # rows
_SUM_BITS = 61  # of a word; the others are for the sign, and for rounding up
_FLOAT_BITS = 48  # a sum with so few bits has a unit well above the rounding errors of floats
_BOUND_PRECISION = 2**20  # parts of one point of score
_NO_SIDES: Ints = np.empty(0, np.int64)
_LEAST_SCORE = 1e-6  # less may be nothing but the rounding of the gradients
_JUST_UNDER = 1 - 1e-12
_ROUNDING_MARGIN = 1 + 1e-6  # covers the error of a sum of floats over all rows
# The work of a search is counted in additions, which take about a nanosecond each.
_ADDITIONS_A_STEP = 10_000
_ADDITIONS_A_SELECTION = 200_000


class Found(NamedTuple):
    description: Description
    score: float
    objective: int  # the position of the objective for which it has that score


def objective_of(
    gradients: Floats,
    weights: Floats | None = None,
    *,
    sign: int,
    min_weight: float,
    ridge: float = 0.0,
    sides: Floats | None = None,
) -> Objective:
    """Round the rows' gradients, not all zero, and their weights, by default 1, to whole numbers.

    With `sides`, only descriptions count over whose rows these have a positive sum. The `sign`
    -1 negates both the gradients and the sides.
    """
    if weights is None:
        weight_scale, shift = 1.0, len(gradients).bit_length()
        whole_weights: Ints | int = 1
    else:
        weight_scale = 2 ** (_SUM_BITS // 2) / weights.sum()
        whole_weights = np.ceil(weights * weight_scale).astype(np.int64).clip(1)
        shift = int(np.sum(whole_weights)).bit_length()
    scale = 2.0 ** (_SUM_BITS - shift) / np.abs(gradients).sum()
    words = _rounded(gradients, sign * scale)
    words <<= shift
    words += whole_weights
    whole_sides = _NO_SIDES
    if sides is not None:
        whole_sides = _rounded(sides, sign * 2.0**_FLOAT_BITS / np.abs(sides).sum())
        whole_sides -= 1  # so that rounding never makes a sum of zero positive
    unit = weight_scale / scale**2 / 2  # the score that one unit of gain is worth
    return Objective(
        words=words,
        sides=whole_sides,
        shift=shift,
        min_weight=max(math.ceil(min_weight * weight_scale), 1),
        ridge=ridge * weight_scale,
        bound_scale=unit * _BOUND_PRECISION,
    )


def _rounded(values: Floats, scale: float) -> Ints:
    """Scale the values and round them towards zero, without a copy of them as floats."""
    return np.multiply(values, scale, out=np.empty(len(values), np.int64), casting="unsafe")


class Search:
    """The descriptions of a table with up to `max_len` conditions, to be searched `times` times.

    Attributes
    ----------
    counts
        For each length from 1 on, the number of descriptions that are at most so long.
    """

    def __init__(self, table: BinnedTable, max_len: int, times: int, times_name: str) -> None:
        self.table = table
        self.counts = list(itertools.accumulate(_count_by_length(table, max_len)))
        # A column with several cuts may come twice in a description, as an interval.
        repeats = np.array([False, *(binning.n_cuts > 1 for binning in table.binnings)])
        self._followers = np.where(repeats, np.arange(len(repeats)), table.next_columns)
        self._side = int(table.bins.widths.max()) + 1
        padding = max(_CUBE - len(self.counts), 0)
        self._cube_size = self._side ** (_CUBE - padding) * 2**padding
        check_memory(24 * self._cube_size * options.threads, "The search's sums", "Lower cuts")
        if times * self._additions() > options.max_steps * _ADDITIONS_A_STEP:
            raise ResultTooLargeError(
                f"Searching about 10^{math.log10(self.counts[-1]):.0f} descriptions of "
                f"{table.bins.cells.shape[1]:,} rows would take too long. Lower max_len (now "
                f"{max_len}), cuts or {times_name} (now {times}), select fewer columns or rows, "
                "or raise fca.options.max_steps."
            )

    def _additions(self) -> int:
        """Estimate the work of one search in which nothing can be pruned."""
        if not self.counts:
            return 0
        binnings, length = self.table.binnings, len(self.counts)
        met_by_a_row = round(np.mean([max(binning.n_cuts, 1) for binning in binnings]))
        passes = sum(
            math.comb(len(binnings), k) * met_by_a_row ** max(k - _CUBE, 0)
            for k in range(1, length + 1)
        )
        selections = self.counts[length - _CUBE - 1] if length > _CUBE else 0
        rows = self.table.bins.cells.shape[1]
        return self.counts[-1] + rows * passes + _ADDITIONS_A_SELECTION * selections

    def best(
        self, objectives: Sequence[Objective], price: Callable[[Description], float]
    ) -> Found | None:
        """Return the best description for any objective, or None if no gradients sum above 0.

        The best of a greater length takes over only if it scores higher by ln C for each further
        condition, times the `price` of the description that it replaces. C is the number of single
        conditions. Of several with the same score, the one on the earliest columns wins.
        """
        best = None
        for length in range(1, len(self.counts) + 1):
            least = _LEAST_SCORE
            if best is not None:
                further = length - len(best.description)
                least = best.score + further * price(best.description) * math.log(self.counts[0])
            for number, objective in enumerate(objectives):
                unit = objective.bound_scale / _BOUND_PRECISION
                with Progress("selections of rows") as progress:
                    branch = _Branch(self, progress, least / unit / _JUST_UNDER)
                    branch.extend((), self.table.bins, objective, length)
                if branch.description:
                    least = branch.gain * unit
                    best = Found(branch.description, least, number)
        return best

    def tasks(self, after: Description, length: int) -> Ints:
        """List the pairs of columns that may come next, each with the first that may follow it."""
        start, stop = self.first_column(after), len(self._followers)
        if length == 1:
            return np.array([[0, 0, start]], np.int64)
        if length == 2:
            seconds = np.arange(start, stop)
            firsts = np.zeros_like(seconds)
        else:
            firsts, seconds = np.nonzero(self._followers[start:, None] <= np.arange(stop))
            firsts = firsts + start
        thirds = np.where(firsts == seconds, seconds + 1, self._followers[seconds])
        return plain(np.column_stack([firsts, seconds, thirds])[thirds < stop], np.int64)

    def first_column(self, after: Description) -> int:
        """Return the first column on which a description may go on."""
        return int(self._followers[self.table.column_of(after[-1])]) if after else 1

    def workspace(self) -> Workspace:
        return Workspace(
            places=np.empty(_BLOCK, np.int32),
            cube=np.empty(self._cube_size, np.int64),
            bundle_cube=np.empty(self._cube_size, np.int64),
            side_cube=np.empty(self._cube_size, np.int64),
            line=np.zeros(self._side, np.int64),
            best=np.zeros(_CUBE, np.int64),
        )


class _Branch:
    """The search among the descriptions of one length, and the best that it has found so far."""

    def __init__(self, search: Search, progress: Progress, to_beat: float) -> None:
        self.gain = to_beat
        self.description: Description = ()
        self._search, self._progress, self._selections = search, progress, 0

    def extend(self, start: Description, bins: Bins, objective: Objective, more: int) -> None:
        """Try `start` with `more` further conditions. `bins` and `objective` hold only its rows."""
        if more <= _CUBE:
            self._finish(start, bins, objective, more)
            return
        words, sides = objective.words, objective.sides
        # The bound that prunes the lines of a cube, with single rows as the parts.
        gradients, weights = np.divmod(words, 1 << objective.shift)
        bounds = gradients.clip(0).astype(np.float64) ** 2 / weights
        for number in range(bins.offsets[self._search.first_column(start)], len(bins.low)):
            inside = self._search.table.extent((number,), bins.cells)
            if bounds[inside].sum() > self.gain * _JUST_UNDER:
                selected = bins._replace(cells=bins.cells.compress(inside, axis=1))
                own_sides = sides[inside] if len(sides) else sides
                own = objective._replace(words=words[inside], sides=own_sides)
                self.extend((*start, number), selected, own, more - 1)
                self._selections += 1
                self._progress.show(self._selections)

    def _finish(self, start: Description, bins: Bins, objective: Objective, more: int) -> None:
        numbers = np.arange(len(bins.low))
        # Without a ridge the bound is too loose to pay, and shorter descriptions are quickly tried.
        if objective.ridge and more == _CUBE:
            numbers = np.flatnonzero(_bounds(bins, objective) > self.gain)
            if len(numbers) <= _CUBE:  # the first is the condition that always holds
                return
            # The kernel gets only these conditions, and so numbers them afresh.
            offsets = plain(numbers.searchsorted(bins.offsets), np.int64)
            bins = bins._replace(offsets=offsets, low=bins.low[numbers], high=bins.high[numbers])
        tasks, gains = self._search.tasks(start, more), [self.gain]

        def scan(first: int, stop: int) -> tuple[float, Description]:
            # A tie with another batch is kept, so that the order of the threads cannot matter.
            work, to_beat = self._search.workspace(), max(gains) * _JUST_UNDER
            gain = best_triple(bins, objective, work, tasks[first:stop], to_beat)
            if gain > to_beat:
                gains.append(gain)
            return gain, tuple(number for number in numbers[work.best].tolist() if number)

        for gain, rest in in_batches(scan, len(tasks), "pairs of columns"):
            if rest and gain > self.gain:
                self.gain, self.description = gain, (*start, *rest)


def _bounds(bins: Bins, objective: Objective) -> Floats:
    """Bound for each condition the gain of every description that has it.

    Of its rows with g > 0, let P be the sum of g, and B that of g² / h. Any of its rows together
    have G ≤ P and, by the Cauchy-Schwarz inequality, H ≥ G² / B. So they gain at most
    P² / (P² / B + ridge). This rules out the conditions that lose much of a small class.
    """
    rows = np.flatnonzero(objective.words >> objective.shift > 0)
    gradients, weights = np.divmod(objective.words[rows], 1 << objective.shift)
    gradients = gradients.astype(np.float64)
    own_gains = gradients**2 / weights
    sums = np.empty((2, len(bins.low)))
    for column, (start, stop) in enumerate(itertools.pairwise(bins.offsets)):
        cells, each_bin = bins.cells[column, rows], np.arange(bins.widths[column])[:, np.newaxis]
        by_bin = [np.bincount(cells, values, len(each_bin)) for values in (gradients, own_gains)]
        inside = (bins.low[start:stop] <= each_bin) & (each_bin < bins.high[start:stop])
        sums[:, start:stop] = np.dot(by_bin, inside)
    squares, gains = sums[0] ** 2, sums[1]
    bounds = np.zeros(len(gains))
    np.divide(squares * gains, squares + objective.ridge * gains, out=bounds, where=gains > 0)
    return bounds * _ROUNDING_MARGIN


def _count_by_length(table: BinnedTable, max_len: int) -> list[int]:
    """Count the descriptions with 1, 2, ... conditions, as far as there are any.

    A raw column gives a description nothing, one condition, or the two of an interval.
    """
    counts = [1]
    sources = zip(table.next_columns[1:], table.binnings, strict=True)
    for _, group in itertools.groupby(sources, key=lambda source: source[0]):
        binnings = [binning for _, binning in group]
        singles = sum(len(binning.ranges) for binning in binnings)
        intervals = math.comb(binnings[0].n_cuts, 2)
        shifted = zip([*counts, 0, 0], [0, *counts, 0], [0, 0, *counts], strict=True)
        counts = [none + singles * one + intervals * two for none, one, two in shifted]
        del counts[max_len + 1 :]
    return [count for count in counts[1:] if count]
