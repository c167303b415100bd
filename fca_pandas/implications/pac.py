"""Probably approximately correct bases (Borchmann, Hanika and Obiedkov 2017).

The rules are tested on a random sample of sets. Each rule holds in the table, so a set can only
be closed wrongly by being closed too little. Such sets are shrunk to new premises, and the test is
repeated until it is passed. The paper takes one counterexample at a time and compares it with
every premise, which is quadratic; shrinking serves the same end for many at once.

`minimal_parts` and `_random_parts` do the shrinking, for a whole family of sets at a time.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
import numbers
from collections.abc import Callable
from typing import Literal, TypeAlias, get_args

import numpy as np

from fca_pandas.arrays import set_keys
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets, crosses
from fca_pandas.implications.basis import to_basis
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet
from fca_pandas.runtime.checks import check_choice
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.progress import Progress

Sampling: TypeAlias = Literal["uniform", "rows"]

# Whether parts of the sets in these rows are enough. If a part is, so is each larger one.
_Enough: TypeAlias = Callable[[Sets, Ints], Flags]

_CELLS_PER_DRAW = 1 << 20
_CHERNOFF = (1 - math.log(2)) / 2  # P(X <= mean / 2) <= exp(-_CHERNOFF * mean)
_LEAST_DRAW = 32
_COPIES = 8  # of the rules, in the index and on the way to their basis


@dataclasses.dataclass(frozen=True)
class Tolerance:
    """With probability `1 - delta`, a share of at most `epsilon` of the sets is closed wrongly."""

    epsilon: float
    delta: float
    sampling: Sampling

    def __post_init__(self) -> None:
        for name, value in (("epsilon", self.epsilon), ("delta", self.delta)):
            if not (isinstance(value, numbers.Real) and 0 < float(value) < 1):
                raise ValueError(f"{name} must be above 0 and below 1, not {value!r}.")
        check_choice("sampling", self.sampling, get_args(Sampling))

    def for_attempt(self, attempt: int) -> Tolerance:
        """Return the share of attempt 1, 2, … in the risk. All of them add up to delta."""
        return dataclasses.replace(self, delta=self.delta / (attempt * (attempt + 1)))

    @property
    def samples(self) -> int:
        """The size of a sample in which an error above epsilon shows as at least half of that.

        By Chernoff's bound, it fails to do so with a chance below delta.
        """
        return math.ceil(-math.log(self.delta) / (_CHERNOFF * self.epsilon))


def learn(
    known: RuleSet, context: Context, tolerance: Tolerance, rng: np.random.Generator
) -> RuleSet:
    """Return a basis that meets the tolerance and entails the known rules, which must hold."""
    sampler, rules = _Sampler(context, tolerance.sampling, rng), known
    with Progress("rules") as progress:
        for attempt in itertools.count(1):
            close, samples = Closure(rules), max(tolerance.for_attempt(attempt).samples, rules.n)
            allowed = tolerance.epsilon * samples / 2
            # Many more at once would mostly repeat one another.
            wrong = sampler.counterexamples(close, samples, int(max(allowed, rules.n / 4)) + 1)
            premises = set_keys.unique(close(sampler.shrink(wrong)))
            closures = sampler.close_in_table(premises)
            rules = rules.followed_by(RuleSet.of(premises, closures, rules.dtype).reduced())
            if wrong.n <= allowed:
                break
            progress.show(rules.n)
            check_memory(
                _COPIES * (rules.premises.nbytes + rules.conclusions.nbytes),
                f"The first {rules.n:,} rules of the approximate basis",
                "Set a higher epsilon",
            )
    return to_basis(rules)


class _Sampler:
    """Draws random sets, and finds among them those that the rules close too little."""

    def __init__(self, context: Context, sampling: Sampling, rng: np.random.Generator) -> None:
        self.context, self.sampling, self.rng = context, sampling, rng
        self.close_in_table = context.closures

    def counterexamples(self, close: Closure, samples: int, at_most: int) -> Sets:
        """Return the wrong closures in a fresh sample, which ends once there are enough."""
        largest = max(_CELLS_PER_DRAW // max(len(self.context.attributes), 1), _LEAST_DRAW)
        found, size = Sets.empty(), min(at_most, largest)
        while samples > 0 and found.n < at_most:
            sets = close(self._draw(min(size, samples)))
            found = Sets.concat([found, sets.select(self._leave(sets, sets))])
            samples, size = samples - size, min(2 * size, largest)
        return found.slice(0, min(found.n, at_most))

    def shrink(self, sets: Sets) -> Sets:
        """Return a minimal part of each set whose closure in the table still leaves the set."""

        def enough(parts: Sets, rows: Ints) -> Flags:
            return self._leave(parts, sets.take(rows))

        return minimal_parts(_random_parts(sets, enough, self.rng), enough)

    def _leave(self, sets: Sets, bounds: Sets) -> Flags:
        """Tell which sets have a closure in the table that is not within their bound."""
        return ~algebra.is_subset(self.close_in_table(sets), bounds)

    def _draw(self, n: int) -> Sets:
        """Draw sets: each attribute, or each member of a random row, to a random degree."""
        rows, steps = self.context.rows, self.context.chain.steps
        if self.sampling == "uniform":
            cells = self.rng.integers(0, steps + 1, (n, len(self.context.attributes)), np.uint16)
            return crosses(cells > 0).with_ranks(cells[cells > 0], graded=steps > 1)
        sets = rows.take(self.rng.integers(0, rows.n, n)) if rows.n else Sets.empty(n)
        highest = sets.ranks if sets.graded else 1
        ranks = self.rng.integers(0, highest, len(sets.codes), np.uint16, endpoint=True)
        return sets.with_ranks(ranks, graded=sets.graded).where(ranks > 0)


# Making sets as small as a condition allows, a whole family at a time


def minimal_parts(sets: Sets, enough: _Enough) -> Sets:
    """Lower each member in turn, as far as what is left is enough.

    Most members can go altogether, so that is tried first. The rest is a bisection, since a chain
    may have thousands of degrees.
    """
    ranks = sets.ranks.copy() if sets.graded else np.ones(len(sets.codes), np.uint16)
    trial, lengths = sets._replace(ranks=ranks), sets.lengths

    def without_zeros(parts: Sets) -> Sets:
        kept = parts.where(parts.ranks > 0)
        return kept if sets.graded else kept.without_ranks()

    for member in range(lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > member)
        low = tried = np.zeros(len(rows), np.int64)  # all ranks below `low` are too little
        while len(rows):
            places = sets.offsets[rows] + member
            high = ranks[places]
            ranks[places] = tried
            holds = enough(without_zeros(trial.take(rows)), rows)
            low, high = np.where(holds, low, tried + 1), np.where(holds, tried, high)
            ranks[places] = high
            undecided = low < high
            tried = (low + high) // 2
            rows, low, tried = rows[undecided], low[undecided], tried[undecided]
    return without_zeros(trial)


def _random_parts(sets: Sets, enough: _Enough, rng: np.random.Generator) -> Sets:
    """Shuffle each set's members, and find by bisection how many from the front are enough."""
    owners, rows = sets.owners, np.arange(sets.n)
    places = np.lexsort((rng.random(len(owners)), owners)) - sets.offsets[owners]
    low, high = np.zeros(sets.n, np.int64), sets.lengths
    while (low < high).any():
        middle = (low + high) // 2
        holds = enough(sets.where(places < middle[owners]), rows)
        low, high = np.where(holds, low, middle + 1), np.where(holds, middle, high)
    return sets.where(places < high[owners])
