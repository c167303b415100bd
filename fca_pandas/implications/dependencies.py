"""Functional dependencies: finding exact and approximate ones, and judging them on any table.

A dependency holds if rows that agree on the columns of its premise agree on its conclusion too. The
rows that agree on the premise form a group. A row *violates* the dependency if its conclusion
differs from the commonest one in its group; among equally common ones, the first to occur counts.
These are the fewest rows whose removal makes it hold.

Their share of all rows is the *error*. It is the measure g3 of Kivinen and Mannila, "Approximate
inference of functional dependencies from relations", Theoretical Computer Science 149 (1995).

Exact and approximate dependencies have a search each. Both test premises on the partitions of
`_partitions`, and read the table as `cells`: for each column, a number for the value in each row.
"""

import functools
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import Context, supports
from fca_pandas.context.transforms import arrows
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Codes, Flags, Floats, Ints
from fca_pandas.core._sets import Sets, crosses, offsets_of, ranges
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.frames import schema
from fca_pandas.implications._partitions import Partitions, count_errors, grow_failing
from fca_pandas.implications.basis import PREMISE_ADVICE, gains, proper_premises
from fca_pandas.implications.rule_set import RulesLike, as_rules
from fca_pandas.runtime.limits import Budget, StepLimit, check_memory
from fca_pandas.runtime.parallel import FEWER_ROWS, batch_bytes, in_batches
from fca_pandas.runtime.progress import tracked

Missing: TypeAlias = Literal["equal", "distinct", "raise"]

_BYTES_PER_CELL = 12  # its number, and two copies while repeated rows are found
_BYTES_PER_TEST = 32  # of one premise with one target, and the two rows that refute it
_BYTES_PER_DEPENDENCY = 64  # in the result and while that is sorted, apart from its premise
_UNKNOWN = np.iinfo(np.int64).max  # as a number of repeats
_GUIDING_LENGTH = 3  # the premises of this length show which columns fail together
_LEAST_FAILING = 8  # the subsets of fewer columns are tested sooner than avoided


def dependencies(
    frame: pd.DataFrame, missing: Missing, max_len: int | None, max_error: float = 0
) -> pd.DataFrame:
    """Return the frame of minimal dependencies and keys, short premises first."""
    cells, width = _encode_cells(frame, missing), frame.shape[1]
    columns = np.argsort(-cells.max(axis=1, initial=0), kind="stable")  # small partitions early
    cells = cells[columns]
    agreements = {"distinct" if missing == "distinct" else "equal"}
    if max_error:
        premises, conclusions, is_key, errors = _approximate_dependencies(
            cells, max_error, max_len or width
        )
        others = {"key": is_key, "error": errors}
        agreements.add(schema.APPROXIMATE)
    else:
        premises, conclusions, is_key = _exact_dependencies(cells, max_len or width)
        others = {"key": is_key}
    premises, conclusions = premises.recode(columns), conclusions.recode(columns)
    order = np.lexsort((-set_keys.rank(conclusions), -set_keys.rank(premises), premises.lengths))
    dtype = SetDtype(frame.columns, closed=True).replace(agreements=frozenset(agreements))
    found = schema.rule_frame(SetArray(premises, dtype), SetArray(conclusions, dtype))
    found = found.assign(**others).take(order).reset_index(drop=True)
    return found.assign(missing=missing) if missing == "distinct" else found


def check_cells(height: int, width: int) -> None:
    """Refuse a table whose cells would not fit. Those that a sparse one leaves out count too."""
    what = f"Comparing all {height:,} × {width:,} cells"
    check_memory(_BYTES_PER_CELL * height * width, what, "Choose fewer columns or rows")


def _encode_cells(frame: pd.DataFrame, missing: Missing) -> Codes:
    """Return, column by column, a number for each cell's value, below the number of rows."""
    check_cells(*frame.shape)
    cells = np.empty(frame.shape[::-1], np.int32)
    for codes, (label, column) in zip(cells, frame.items(), strict=True):
        try:
            codes[:], values = column.array.factorize()
        except (TypeError, NotImplementedError) as error:
            raise TypeError(
                f"The values of column {mention([label])} cannot be compared ({error}). "
                "Convert lists with astype('set') or map(tuple)."
            ) from error
        gaps = np.flatnonzero(codes < 0)
        if len(gaps) and missing == "raise":
            raise ValueError(
                f"Column {mention([label])} has a missing value in row "
                f"{mention(frame.index[gaps])}. Pass missing='equal' or missing='distinct'."
            )
        codes[gaps] = len(values) + (np.arange(len(gaps)) if missing == "distinct" else 0)
    return cells


def _as_sets(premises: np.ndarray) -> Sets:
    """Return each row of a matrix as a set."""
    n, length = premises.shape
    return Sets.of(length * np.arange(n + 1), premises.ravel())


def _partitions_by_thread(cells: Codes, longest: int) -> Callable[[], Partitions]:
    """Return a function that gives each thread its own partitions, the same at each call."""
    of_thread = functools.cache(lambda _: Partitions.of(cells, longest))
    return lambda: of_thread(threading.get_ident())


# Exact dependencies


def _exact_dependencies(cells: Codes, max_len: int) -> tuple[Sets, Sets, Flags]:
    """Return the minimal premises, what each determines, and which of them are keys."""
    width, distinct = len(cells), _without_repeats(cells)
    search = _AgreeSetSearch(distinct, max_len)
    keys = search.premises([width])[width]  # first, since they spare the other targets much work
    premises, conclusions, _ = _merge(search.premises(range(width)))
    has_keys = distinct.shape == cells.shape
    determined = algebra.difference(Sets.single(np.arange(width)), keys)
    if not has_keys:  # what tells the distinct rows apart is a premise like any other
        determined = search.new_in(keys, determined)
        useful = determined.lengths > 0
        keys, determined = keys.select(useful), determined.select(useful)
    is_key = np.repeat([False, has_keys], [premises.n, keys.n])
    return Sets.concat([premises, keys]), Sets.concat([conclusions, determined]), is_key


def _without_repeats(cells: Codes) -> Codes:
    """Return the cells of the distinct rows."""
    firsts, _ = set_keys.classes(_as_sets(cells.T))
    return cells if len(firsts) == cells.shape[1] else cells.take(firsts, axis=1)


class _AgreeSetSearch:
    """The agree sets that are known of a table with distinct rows, and the search for more.

    The *agree set* of two rows has the columns on which they agree. The dependencies are the
    implications of a context of all agree sets (Ganter and Wille, "Formal Concept Analysis", 1999,
    section 2.4). Few pairs matter. So, as in attribute exploration, the implications of the pairs
    known so far are tested on the table, and the pairs that refute them are added.

    A *target* is a column to be determined, or the row's identity, on which no pair agrees and
    which has the code after the last column. The premises of the identity are the keys.
    """

    def __init__(self, cells: Codes, max_len: int) -> None:
        self.cells, self.width, self.max_len = cells, len(cells), max_len
        self.agreements = Sets.empty()

    def premises(self, targets: Iterable[int]) -> dict[int, Sets]:
        """Return the minimal premises of the identity or, after that, the others of each column.

        Longer premises are tried only as pairs come in: too few pairs allow very many false ones.
        """
        confirmed = dict.fromkeys(targets, Sets.empty())
        pending, longest = list(confirmed), 1
        while pending:
            candidates = self._candidates(pending, longest)
            unsure = {
                target: found.select(set_keys.find(found, confirmed[target]) < 0)
                for target, (found, _) in candidates.items()
            }
            refuted = self._test(unsure)
            for target, (_, complete) in candidates.items():
                holding = unsure[target].select(~refuted[target])
                confirmed[target] = Sets.concat([confirmed[target], holding])
                if not refuted[target].any() and (complete or longest == self.max_len):
                    pending.remove(target)
            step = 1 if any(flags.any() for flags in refuted.values()) else longest
            longest = min(longest + step, self.max_len)
        return confirmed

    def new_in(self, premises: Sets, conclusions: Sets) -> Sets:
        """Return of each conclusion what no part of its premise determines."""
        rows = self.agreements
        context = Context(pd.RangeIndex(rows.n), pd.RangeIndex(self.width), rows=rows)
        return gains(context.closures, premises, conclusions, self.width)

    def _candidates(self, targets: list[int], longest: int) -> dict[int, tuple[Sets, bool]]:
        """Return for each target the `proper_premises` that the known pairs allow."""
        maximal = arrows(self.agreements, self.width + 1)
        needed = np.flatnonzero(maximal.any(axis=1))  # the others are intersections of these
        self.agreements = rows = self.agreements.take(needed)
        maximal = maximal[needed]
        holders = InvertedIndex.of(rows.transpose(self.width), rows.n)
        candidates, budget = {}, Budget("possible dependencies", PREMISE_ADVICE)
        for target in tracked(targets, "columns"):
            lacking = rows.select(maximal[:, target])
            within = None if target == self.width else holders
            found, complete = proper_premises(lacking, target, self.width, longest, within)
            budget.spend(found.nbytes + _BYTES_PER_TEST * found.n, found.n)
            candidates[target] = found, complete
        return candidates

    def _test(self, premises_of: dict[int, Sets]) -> dict[int, Flags]:
        """Tell which premises fail for some target of theirs, and keep the pairs that show it."""
        cells, height = self.cells, self.cells.shape[1]
        premises, conclusions, places = _merge(premises_of)
        if self.width in premises_of:  # distinct rows differ in some other column
            what = f"Testing {premises.n:,} possible keys"
            check_memory(_BYTES_PER_TEST * premises.n * self.width, what, PREMISE_ADVICE)
            conclusions = algebra.difference(Sets.single(np.arange(self.width)), premises)
        witnesses = _find_witnesses(cells, premises, conclusions)
        found = witnesses[:, 0] >= 0
        pairs = pd.unique(witnesses[found, 0] * height + witnesses[found, 1])
        one, other = np.divmod(pairs, max(height, 1))
        learned = _agree_sets(cells, one, other)
        self.agreements = Sets.concat([self.agreements, set_keys.unique(learned)])
        refuted = (conclusions.where(found).lengths > 0)[places]
        ends = np.cumsum([sets.n for sets in premises_of.values()])
        return dict(zip(premises_of, np.split(refuted, ends[:-1]), strict=True))


def _agree_sets(cells: Codes, one: Ints, other: Ints) -> Sets:
    """Return the columns on which each pair of rows agrees, comparing some pairs at a time."""
    budget, parts = Budget("pairs of rows", PREMISE_ADVICE), []
    at_once = batch_bytes() // (8 * len(cells) + 1) + 1
    for start in range(0, len(one), at_once):
        pairs = slice(start, start + at_once)
        parts.append(crosses((cells[:, one[pairs]] == cells[:, other[pairs]]).T))
        budget.spend(parts[-1].nbytes, parts[-1].n)
    return Sets.concat(parts)


def _merge(premises_of: dict[int, Sets]) -> tuple[Sets, Sets, Ints]:
    """Return the distinct premises in listing order, their targets, and where each one went."""
    premises = Sets.concat(list(premises_of.values()))
    sizes = np.array([sets.n for sets in premises_of.values()], np.int64)
    targets = np.repeat(list(premises_of), sizes)
    _, firsts, places = np.unique(set_keys.rank(premises), return_index=True, return_inverse=True)
    return premises.take(firsts), Sets.from_pairs(places, targets, len(firsts)), places


def _find_witnesses(cells: Codes, premises: Sets, conclusions: Sets) -> Ints:
    """Return for each member of a conclusion two rows that refute it, or -1 twice."""
    partitions = _partitions_by_thread(cells, int(premises.lengths.max(initial=0)))

    def work(start: int, stop: int) -> Ints:
        return partitions().violations(premises.slice(start, stop), conclusions.slice(start, stop))

    return np.concatenate(in_batches(work, premises.n, "dependencies"))


# Approximate dependencies


class _Level(NamedTuple):
    """Premises of one length, with a row for each in every array."""

    premises: Codes  # the columns of each in rising order; the rows are sorted too
    wanted: Flags  # for each column, and last for being a key, whether no subset has achieved that
    repeats: Ints  # the fewest rows that repeat another on any subset

    def select(self, keep: Flags) -> "_Level":
        return _Level(self.premises[keep], self.wanted[keep], self.repeats[keep])


def _approximate_dependencies(
    cells: Codes, max_error: float, max_len: int
) -> tuple[Sets, Sets, Flags, Floats]:
    """Return premises, conclusions, which premises are keys, and errors.

    There is an entry for each column and each of its minimal premises, and for each minimal key
    and each other column. A key that has all columns gets one entry with an empty conclusion.

    One pair of rows refutes nothing here, so the exact search is of no use. But the error only
    falls as a premise grows. So premises are tried level by level, as in TANE, each only for the
    columns that none of its subsets determines.
    """
    width, height = cells.shape
    limit = _most_rows(max_error, height)
    step_limit = StepLimit(lambda: "The search for approximate dependencies", PREMISE_ADVICE)
    budget, steps = Budget("dependencies", PREMISE_ADVICE), 0
    level = _Level(np.empty((1, 0), np.int32), _attainable(cells, limit), np.array([height + 1]))
    found, failing = [], np.zeros((width, width + 1), np.bool_)
    while True:
        errors, repeats = _errors(cells, level.premises, level.wanted, limit)
        holds = level.wanted[:, :width] & (errors <= limit)
        is_key = level.wanted[:, width] & (repeats <= limit)
        listed = holds | (is_key[:, np.newaxis] & _outside(level.premises, width))
        n, length = int(listed.sum()), level.premises.shape[1]
        budget.spend(n * (_BYTES_PER_DEPENDENCY + 12 * length), n)
        found.append(_entries(cells, level.premises, listed, is_key, limit))
        wanted = level.wanted & ~np.column_stack([holds, is_key])
        # A premise with as many repeats as a subset has its partition, so one column of it is idle,
        # and is idle in every superset too.
        useful = wanted.any(axis=1) & (repeats < level.repeats)
        if length == max_len or not useful.any():
            break
        level = _Level(level.premises, wanted, repeats).select(useful)
        if length == _GUIDING_LENGTH and max_len > length + 1:
            failing = _failing_sets(cells, level, limit)
        level = _next_level(level, failing)
        steps += len(level.premises)
        step_limit.check(steps, "premises")
    premises, conclusions, keys, counts = zip(*found, strict=True)
    shares = np.concatenate(counts) / max(height, 1)
    return Sets.concat(premises), Sets.concat(conclusions), np.concatenate(keys), shares


def _most_rows(share: float, n: int) -> int:
    """Return the most of `n` rows that are at most a share of them, however floats round."""
    rows = math.floor(share * n) + 1
    while rows > 0 and rows / max(n, 1) > share:
        rows -= 1
    return rows


def _attainable(cells: Codes, limit: int) -> Flags:
    """Return `_Level.wanted` of the empty set: what the longest premises achieve.

    A column that not even all others determine would keep every premise in the search.
    """
    width = len(cells)
    others = ~np.eye(width, dtype=np.bool_)
    premises = np.nonzero(others)[1].reshape(width, max(width - 1, 0))
    errors, _ = _errors(cells, premises, ~others, limit)
    _, repeats = _errors(cells, np.arange(width)[np.newaxis], np.zeros((1, width), np.bool_), limit)
    least: Ints = np.append(errors.diagonal(), repeats)
    return (least <= limit)[np.newaxis]


def _errors(cells: Codes, premises: np.ndarray, wanted: Flags, limit: int) -> tuple[Codes, Ints]:
    """Run `count_errors` on all threads. An error that is not wanted is 0."""
    sets, partitions = _as_sets(premises), _partitions_by_thread(cells, premises.shape[1])
    errors, repeats = np.zeros((sets.n, len(cells)), np.int32), np.empty(sets.n, np.int64)
    wanted = np.ascontiguousarray(wanted)

    def work(start: int, stop: int) -> None:
        part, rows = sets.slice(start, stop), slice(start, stop)
        count_errors(partitions(), part, wanted[rows], limit, errors[rows], repeats[rows])

    in_batches(work, sets.n, "premises")
    return errors, repeats


def _entries(
    cells: Codes, premises: Codes, listed: Flags, is_key: Flags, limit: int
) -> tuple[Sets, Sets, Flags, Codes]:
    """Return the entries of one level, each with the number of rows that violate it."""
    if premises.shape[1] == len(cells):
        keys = _as_sets(premises[is_key])
        return keys, Sets.empty(keys.n), is_key[is_key], np.zeros(keys.n, np.int32)
    useful = listed.any(axis=1)
    premises, listed, is_key = premises[useful], listed[useful], is_key[useful]
    errors, _ = _errors(cells, premises, listed, limit)  # a key has columns that were not wanted
    rows, columns = np.nonzero(listed)
    return _as_sets(premises[rows]), Sets.singletons(columns), is_key[rows], errors[listed]


def _failing_sets(cells: Codes, level: _Level, limit: int) -> Flags:
    """Return as columns × targets a large set that fails for each target, or else an empty one.

    Many columns that say much the same, such as those of an address, fail together for most
    targets, and the levels would go through all their subsets. So once these sets are known, a
    level holds only the premises that are not within them.

    The columns that occur in most of the failing premises of the level are taken first.
    """
    width = len(cells)
    failing = np.zeros((width + 1, width), np.bool_)

    def work(start: int, stop: int) -> None:
        partitions = Partitions.of(cells, width)
        for target in range(start, stop):
            counts = np.bincount(level.premises[level.wanted[:, target]].ravel())
            columns = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            grow_failing(partitions, target, columns, limit, failing[target])

    in_batches(work, width + 1, "columns")
    failing[failing.sum(axis=1) < _LEAST_FAILING] = False
    return np.ascontiguousarray(failing.T)


def _strays(premises: Codes, failing: Flags) -> Codes:
    """Count for each premise and target the columns that are not in the target's failing set."""
    strays = np.zeros((len(premises), failing.shape[1]), np.int32)
    for columns in premises.T:
        strays += (~failing).take(columns, axis=0)
    return strays


def _next_level(level: _Level, failing: Flags) -> _Level:
    """Return the premises with one more column, all of whose subsets still want something.

    A subset of a target's `failing` set wants that target without being listed.
    """
    premises, skips = _extensions(level), failing.any()
    if skips:
        premises = np.concatenate([premises, _extensions_within(level, failing)])
        _, in_order = np.unique(-set_keys.rank(_as_sets(premises)), return_index=True)
        premises = premises.take(in_order, axis=0)
    wanted = np.ones((len(premises), level.wanted.shape[1]), np.bool_)
    wanted[:, :-1] = _outside(premises, wanted.shape[1] - 1)
    repeats = np.full(len(premises), _UNKNOWN)
    if skips:
        strays = _strays(premises, failing)
        wanted &= strays > 0
        has_one_stray = strays == 1
    # A subset that is not listed has the row -1, and so finds these last entries.
    wanted_by = np.vstack([level.wanted, np.zeros_like(level.wanted[0])])
    repeats_of, shorter = np.append(level.repeats, _UNKNOWN), _as_sets(level.premises)
    for member, columns in enumerate(premises.T):
        rows = set_keys.find(_as_sets(np.delete(premises, member, axis=1)), shorter)
        still_wanted = wanted_by.take(rows, axis=0)
        if skips:  # without its only stray, a premise is within the failing set
            still_wanted |= has_one_stray & (~failing).take(columns, axis=0)
        wanted &= still_wanted
        np.minimum(repeats, repeats_of[rows], out=repeats)
    useful = np.asarray(wanted.any(axis=1))
    return _Level(premises, wanted, repeats).select(useful)


def _extensions_within(level: _Level, failing: Flags) -> Codes:
    """Return the longer premises that `_extensions` misses, as one of the two is not listed.

    They have one column outside a failing set, and that is among their last two. So they come from
    a premise that ends in this column, with a member of the set as the other of the two.
    """
    before, last = level.premises[:, :-1], level.premises[:, -1]
    targets = level.wanted & (_strays(before, failing) == 0) & ~failing[last]
    columns = np.arange(len(failing))
    fits = (targets @ failing.T) & (columns > before[:, -1:]) & (columns != last[:, np.newaxis])
    _check_level(int(fits.sum()), level)
    rows, added = np.nonzero(fits)
    return np.sort(np.column_stack([level.premises[rows], added.astype(np.int32)]), axis=1)


def _check_level(total: int, level: _Level) -> None:
    """Refuse this many premises for the level after this one if they would not fit."""
    length, width = level.premises.shape[1], level.wanted.shape[1] - 1
    what = f"Testing {total:,} premises of {length + 1} columns"
    check_memory(total * (8 * width + 16 * length + 64), what, PREMISE_ADVICE)


def _extensions(level: _Level) -> Codes:
    """Join each premise with the later ones that differ from it only in their last column."""
    (n, length), width = level.premises.shape, level.wanted.shape[1] - 1
    if length == 0:
        return np.arange(width, dtype=np.int32)[:, np.newaxis]
    prefixes = set_keys.number(_as_sets(level.premises[:, :-1]))
    partners = prefixes.searchsorted(prefixes, side="right") - np.arange(n) - 1
    _check_level(int(partners.sum()), level)
    first, second = ranges(np.arange(n) + 1, partners)
    return np.column_stack([level.premises[first], level.premises[second, -1]])


def _outside(premises: Codes, width: int) -> Flags:
    """Tell for each premise which columns it lacks."""
    outside = np.ones((len(premises), width), np.bool_)
    np.put_along_axis(outside, premises, False, axis=1)
    return outside


# Judging dependencies on a table, which may be new data


def read_dependencies(rules: RulesLike, columns: pd.Index) -> pd.DataFrame:
    """Return any rules as dependencies between these columns, less their measures as rules."""
    check_unique(columns, "column")
    dtype = SetDtype(columns, closed=True)
    frame = as_rules(rules, lambda: dtype)
    if schema.are_dependencies(frame):
        return frame
    marked = dtype.replace(agreements=frozenset({"equal"}))
    left, right = (
        SetArray(x.recode(dtype, noun="column").sets, marked) for x in schema.sides(frame)
    )
    return frame.drop(columns=schema.derived_columns(frame)).assign(premise=left, conclusion=right)


def score_dependencies(table: pd.DataFrame, dependencies: pd.DataFrame) -> pd.DataFrame:
    """Return the dependencies with the number and the share of the rows that keep each."""
    cells, premises, conclusions = _read(table, dependencies)
    counts = np.full(premises.n, len(table))
    for dependency, rows in _each_violation(cells, premises, conclusions):
        counts[dependency] -= len(rows)
    if "key" in dependencies.columns:
        # A key is a premise that determines the last column of `cells`, the row's number.
        keys = np.flatnonzero(dependencies["key"].isin([True]))
        row_numbers = Sets.singletons(np.full(len(keys), len(cells) - 1))
        is_key = np.zeros(premises.n, np.bool_)
        is_key[keys] = ~_are_violated(cells, premises.take(keys), row_numbers)
        dependencies = dependencies.assign(key=is_key)
    if schema.are_approximate(dependencies):
        dependencies = dependencies.assign(error=supports(len(table) - counts, len(table)))
    shares = supports(counts, len(table))
    measures = {"count": counts, "support": shares, "confidence": shares.copy()}
    return schema.with_measures(schema.without_explanations(dependencies), measures)


def violating_rows(table: pd.DataFrame, dependencies: pd.DataFrame) -> SetArray:
    """Return for each dependency the labels of the rows that violate it."""
    check_unique(table.index, "row")
    cells, premises, conclusions = _read(table, dependencies)
    budget = Budget(f"of {premises.n:,} sets of counterexamples", FEWER_ROWS)
    lengths, members = np.zeros(premises.n, np.int64), [np.empty(0, np.int32)]
    for dependency, rows in _each_violation(cells, premises, conclusions):
        members.append(rows.astype(np.int32))
        budget.spend(members[-1].nbytes, 1)
        lengths[dependency] = len(rows)
    sets = Sets.of(offsets_of(lengths), np.concatenate(members))
    return SetArray(sets, SetDtype(table.index, closed=True))


def _read(table: pd.DataFrame, dependencies: pd.DataFrame) -> tuple[Codes, Sets, Sets]:
    """Return the values of the named columns as numbers, and both sides as rows of that array."""
    check_unique(table.columns, "column")
    columns = SetDtype(table.columns, closed=True)
    premises, conclusions = (
        x.recode(columns, noun="column").sets for x in schema.sides(dependencies)
    )
    named = np.union1d(premises.codes, conclusions.codes)
    places = np.full(table.shape[1], -1)
    places[named] = np.arange(len(named))
    cells = _encode_cells(table.iloc[:, named], _reading_of_missing(dependencies))
    cells = np.vstack([cells, np.arange(len(table), dtype=np.int32)])
    return cells, premises.recode(places), conclusions.recode(places)


def _reading_of_missing(dependencies: pd.DataFrame) -> Missing:
    """Return how missing cells were read when the dependencies were found."""
    if "missing" in dependencies.columns:
        distinct = dependencies["missing"].isin(["distinct"]).to_numpy()
    else:
        distinct = np.isin(
            list(schema.agreements_of(dependencies) - {schema.APPROXIMATE}), ["distinct"]
        )
    if distinct.any() and not distinct.all():
        raise ValueError(
            "Only some of these dependencies were found with missing='distinct'. Judge the two "
            "kinds separately, and keep their column 'missing'."
        )
    return "distinct" if distinct.any() else "equal"


def _are_violated(cells: Codes, premises: Sets, conclusions: Sets) -> Flags:
    refuted = _find_witnesses(cells, premises, conclusions)[:, 0] >= 0
    return conclusions.where(refuted).lengths > 0


def _each_violation(cells: Codes, premises: Sets, conclusions: Sets) -> Iterator[tuple[int, Ints]]:
    """Yield each dependency that fails with its violating rows. Those that hold cost little."""
    violated = np.flatnonzero(_are_violated(cells, premises, conclusions))
    everything = np.zeros(cells.shape[1], np.int64)
    for i in tracked(violated.tolist(), "dependencies"):
        groups = set_keys.refine(everything, *cells[premises.slice(i, i + 1).codes])
        variants = set_keys.refine(groups, *cells[conclusions.slice(i, i + 1).codes])
        # Variants are numbered as they occur, so this ranks them by size and then by age.
        merits = np.bincount(variants)[variants] * len(variants) - variants
        best = np.zeros(len(groups), np.int64)
        np.maximum.at(best, groups, merits)
        yield i, np.flatnonzero(merits < best[groups])
