"""Random contexts: new ones, and ones that keep the density or the margins of a given table."""

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_float, is_integer

from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import Seed
from fca_pandas.context._random import draw_subsets, trade
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_frame
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.checks import check_choice, check_count, check_share
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.parallel import in_batches
from fca_pandas.runtime.progress import tracked

_BYTES_PER_CROSS = 20


def random_context(
    n_objects: int,
    n_attributes: int,
    density: float | None = None,
    *,
    distribution: Literal["uniform", "dirichlet"] = "uniform",
    alpha: float | None = None,
    steps: int = 1,
    sparse: bool = False,
    seed: Seed = None,
) -> pd.DataFrame:
    """Make a random cross table, with numbered rows and the columns `m0`, `m1` and so on.

    Parameters
    ----------
    n_objects, n_attributes : int
        The numbers of rows and columns.
    density : float, optional
        For `"uniform"`: the chance of a cross in each cell. Default: 0.5.
    distribution : {"uniform", "dirichlet"}, default "uniform"
        With `"uniform"` all rows are of about the same size. `"dirichlet"` first draws how likely
        each row size is, which gives far more varied lattices (Felde and Hanika 2018).
    alpha : float, optional
        For `"dirichlet"`: the parameter of each row size. The smaller it is, the fewer different
        sizes occur. Default: 0.1.
    steps : int, default 1
        If above 1, each cross gets one of the degrees 1/steps, ..., 1.
    sparse : bool, default False
        Whether to return sparse columns. The cells are the same either way.
    seed : int or numpy.random.Generator, optional
        Anything that `numpy.random.default_rng` takes.

    Returns
    -------
    DataFrame
        A cross table of bools, or of degrees.

    See Also
    --------
    ContextAccessor.randomize : A random table that is like a given one.

    References
    ----------
    M. Felde and T. Hanika, *Formal context generation using Dirichlet distributions*,
    arXiv:1809.11160, 2018.

    Examples
    --------
    >>> table = fca.random_context(1000, 20, density=0.2, seed=0)
    >>> table.shape, round(float(table.mean(axis=None)), 1)
    ((1000, 20), 0.2)
    """
    check_count("n_objects", n_objects)
    check_count("n_attributes", n_attributes)
    chain, rng = GradeDtype(steps).chain, np.random.default_rng(seed)
    what, advice = f"A table of {n_objects:,} × {n_attributes:,} cells", "Ask for a smaller one"
    check_memory(_BYTES_PER_CROSS * (n_objects + n_attributes), what, advice)
    sizes = _row_sizes(n_objects, n_attributes, distribution, density, alpha, rng)
    check_memory(_BYTES_PER_CROSS * int(sizes.sum()), what, advice)
    columns = _random_columns(sizes, n_attributes, rng)
    if chain.graded:
        columns = columns.with_ranks(rng.integers(1, steps + 1, len(columns.codes), np.uint16))
    objects, attributes = pd.RangeIndex(n_objects), "m" + pd.RangeIndex(n_attributes).astype("str")
    context = Context(objects, attributes, columns=columns, chain=chain, declared_steps=steps)
    return to_frame(context, sparse)


def _row_sizes(
    height: int,
    width: int,
    distribution: str,
    density: float | None,
    alpha: float | None,
    rng: np.random.Generator,
) -> Ints:
    """Check the user's arguments, and draw the number of crosses in each row."""
    check_choice("distribution", distribution, ("uniform", "dirichlet"))
    if distribution == "uniform":
        if alpha is not None:
            raise ValueError("alpha belongs to distribution='dirichlet'.")
        density = 0.5 if density is None else check_share("density", density)
        return rng.binomial(width, density, height)
    if density is not None:
        raise ValueError("A Dirichlet context draws its own density. Leave out density=.")
    alpha = 0.1 if alpha is None else alpha
    if not (is_integer(alpha) or is_float(alpha)) or not 0 < alpha < np.inf:
        raise ValueError(f"alpha must be a number above 0, not {alpha!r}.")
    return rng.choice(width + 1, height, p=rng.dirichlet(np.full(width + 1, alpha)))


def _random_columns(sizes: Ints, width: int, rng: np.random.Generator) -> Sets:
    rows = Sets.allocate(sizes)
    draw_subsets(rows, rng.random(len(rows.codes)), np.zeros(width, np.bool_))
    return rows.transpose(width)


def scatter(context: Context, rng: np.random.Generator) -> Context:
    """Move the crosses, with their degrees, to cells that are chosen uniformly at random."""
    height, width, old = len(context.objects), len(context.attributes), context.columns
    cells = np.sort(rng.choice(height * width, len(old.codes), replace=False, shuffle=False))
    offsets = cells.searchsorted(height * np.arange(width + 1))
    return context.replace(
        columns=Sets.of(offsets, cells % max(height, 1), rng.permutation(old.ranks))
    )


def swap(context: Context, rounds: int, rng: np.random.Generator) -> Context:
    """Return a random table with the same row and column sums, by the Curveball algorithm.

    In each round all rows, or all columns, are paired at random, and each pair trades members.
    """
    if context.chain.graded:
        raise ValueError(
            "Row and column sums can be kept for binary tables only. Pass keep='density'."
        )
    height, width = len(context.objects), len(context.attributes)
    # A line that is far longer than its partners would change only slowly.
    row_skew = context.rows.lengths.max(initial=0) * height
    by_rows = row_skew <= context.columns.lengths.max(initial=0) * width
    lines, across = (context.rows, width) if by_rows else (context.columns, height)
    lines = lines._replace(codes=lines.codes.copy())

    def work(start: int, stop: int) -> None:
        marks, pool = np.zeros(across, np.bool_), np.empty(across + 1, np.int32)
        trade(lines, pairs[start:stop], chances, marks, pool)

    unpaired = lines.n % 2
    for _ in tracked(range(rounds), "rounds"):
        pairs = rng.permutation(lines.n)[unpaired:].reshape(-1, 2)
        chances = rng.random(len(lines.codes))
        in_batches(work, len(pairs), "trades")
    crossing = lines.transpose(across)
    return context.replace(columns=crossing if by_rows else crossing.transpose(width))
