"""The few concepts that explain a table, binary or graded.

A binary concept covers the crosses in its rows and columns. A graded one covers a cell if
`extent degree ⊗ intent degree` equals the cell's degree. That is decided in the binary table of
`context.levels`, so one search serves both; see `_factors`.
"""

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.context.context import Context, least_count
from fca_pandas.context.levels import decoder, rows_for_all_degrees
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.lattice._factors import Cover
from fca_pandas.lattice.concepts import concept_frame
from fca_pandas.runtime.limits import Budget, check_memory
from fca_pandas.runtime.progress import Progress

_BYTES_PER_CROSS = 16  # by rows, by columns, as bits, and whether it is covered
_BYTES_PER_GRADED_CROSS = 80  # while the cell of each is found
_ADVICE = "Select fewer rows or columns"


def factorize(context: Context, most: int | None, coverage: float) -> pd.DataFrame:
    """Return up to `most` factors in the order found, until they cover this share of the cells."""
    n_cells = len(context.rows.codes)
    wanted = least_count(n_cells, coverage, None) if n_cells else 0
    cover, budget = _prepare(context), Budget("factors", "Pass a lower n or coverage")
    intents: list[Sets] = []
    covered = [0]  # It begins with what no factors cover.
    with Progress("crosses", wanted) as progress:
        while covered[-1] < wanted and len(intents) != most:
            intent, gain = cover.next_factor()
            budget.spend(2 * intent.nbytes, 1)
            intents.append(Sets.single(intent))
            covered.append(covered[-1] + gain)
            progress.show(covered[-1])
    levels = Sets.concat(intents)
    factors = concept_frame(context, decoder(context)(levels))
    return factors.assign(covered=np.array(covered[1:], np.float64) / max(n_cells, 1))


def _prepare(context: Context) -> Cover:
    """Return the binary table with nothing covered yet."""
    graded, steps = context.chain.graded, context.chain.steps
    rows, owners = rows_for_all_degrees(context)
    size = _BYTES_PER_GRADED_CROSS if graded else _BYTES_PER_CROSS
    check_memory(size * len(rows.codes), f"Factorizing {len(rows.codes):,} crosses", _ADVICE)
    if graded:
        columns = rows.transpose(len(context.attributes) * steps)
        wanted = _stand_for_cells(context, columns, owners)
    else:
        columns, wanted = context.columns, np.ones(len(rows.codes), np.bool_)
    distinct, _ = set_keys.classes(columns)  # Equal columns would begin the same factor.
    rows_per_object = 1 if context.semantics.crisp_extents else steps
    return Cover.of(rows, columns, wanted, distinct, (rows_per_object, steps))


def _stand_for_cells(context: Context, columns: Sets, owners: Ints) -> Flags:
    """Flag the crosses of the binary table that stand for a cell of the graded one.

    The cross of (object, a) and (attribute, b) stands for their cell if a ⊗ b is the cell's degree,
    and would be less with a lower a or b. A concept covers a cell exactly if it has one of these
    crosses, and it never has two. `owners` has the object of each row.
    """
    steps, semantics, cells = context.chain.steps, context.semantics, context.columns
    if not len(cells.codes):
        return np.zeros(len(columns.codes), np.bool_)
    attributes, b = columns.owners // steps, (columns.owners % steps + 1).astype(np.int16)
    a = (columns.codes % steps + 1).astype(np.int16)
    if semantics.crisp_extents:
        a[:] = steps
    product = semantics.tnorm(a, b, steps)
    is_least = semantics.tnorm(a, b - 1, steps) < product
    if not semantics.crisp_extents:
        is_least &= semantics.tnorm(a - 1, b, steps) < product
    # A cross with a product above 0 lies on a cell that is not 0, so the search finds that cell.
    height = len(context.objects)
    keys = attributes * height + owners[columns.codes]
    positions = np.searchsorted(cells.owners * height + cells.codes, keys)
    return is_least & (product == cells.ranks.take(positions, mode="clip"))
