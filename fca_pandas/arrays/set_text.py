"""Sets as text: `{a, b [0.5], … +7}`, with the members in the universe's order."""

import contextlib
import contextvars
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fca_pandas.arrays import labels, set_cells
from fca_pandas.arrays.graded_set import GradedSet, format_member
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.progress import notebook_shell

_ESCAPES = str.maketrans({"\n": "\\n", "\t": "\\t", "\r": "\\r"})
_PANDAS_WIDTH = 50  # the default of display.max_colwidth
_LONGEST_CELL = 400  # in a notebook's tables

# If this width is set, only the first `_SMALL` members of a set may take up more.
_SMALL = 8
_width_of_large_sets = contextvars.ContextVar[int | None]("width_of_large_sets", default=None)


def display_width() -> int | None:
    """Return how many characters pandas prints of a cell, or None if it prints all."""
    width = pd.get_option("display.max_colwidth")
    return width and max(width - 2, 1)


def format_sets(sets: Sets, dtype: SetDtype, width: int | None) -> list[str]:
    """Return each set as text, with as many members as fit into `width`."""
    lengths = sets.lengths.tolist()
    if width is not None:
        shown = width // 2 + 1  # no more can fit, as each has a comma and a space after it
        parts = (sets.slice(i, i + 1) for i in range(sets.n))
        sets = Sets.concat([Sets.single(part.codes[:shown], part.ranks[:shown]) for part in parts])
    texts = set_cells.member_texts(sets, dtype)
    spans = zip(itertools.pairwise(sets.offsets), lengths, strict=True)
    return [_abbreviate(texts[start:stop], total, width) for (start, stop), total in spans]


def format_cell(cell: Any, dtype: SetDtype, width: int | None) -> str:
    """Return one set as `format_sets` would, for a cell that has become a Python object."""
    if not isinstance(cell, frozenset | GradedSet):
        return str(cell)
    if isinstance(cell, GradedSet):
        texts = [format_member(*member) for member in itertools.islice(cell.items(), width)]
    else:
        codes = np.sort(labels.positions(dtype.universe, labels.as_universe(cell)))
        texts = [str(label) for label in dtype.universe.take(codes[:width])]
    return _abbreviate(texts, len(cell), width)


def _abbreviate(texts: Sequence[str], total: int, width: int | None) -> str:
    narrow = _width_of_large_sets.get() or width
    for shown in range(len(texts), -1, -1):
        rest = [f"… +{total - shown:,}"] if shown < total else []
        text = ("{" + ", ".join([*texts[:shown], *rest]) + "}").translate(_ESCAPES)
        room = width if shown <= _SMALL else narrow
        if room is None or len(text) <= room or shown <= 1:
            break
    return text


# In a notebook's tables. A frame without a column of sets is left alone.


def register_with_notebook() -> None:
    """Wrap whatever makes the HTML of frames in the running notebook, if there is one."""
    if (shell := notebook_shell()) is None:
        return
    formatter = shell.display_formatter.formatters["text/html"]
    try:
        usual = formatter.lookup_by_type(pd.DataFrame)
    except KeyError:
        usual = _own_html
    formatter.for_type(pd.DataFrame, functools.partial(frame_html, usual=usual))


def _own_html(frame: pd.DataFrame) -> str | None:
    return frame._repr_html_()


def frame_html(
    frame: pd.DataFrame, usual: Callable[[pd.DataFrame], str | None] = _own_html
) -> str | None:
    """Return the usual HTML, but with small sets whole and with labels that stay text."""
    with contextlib.ExitStack() as settings:
        if any(isinstance(dtype, SetDtype) for dtype in frame.dtypes):
            # What lies between the dollar signs of two labels would be typeset as a formula.
            settings.enter_context(pd.option_context("display.html.use_mathjax", False))
            # A cell of an HTML table wraps, so it has room. A width that the user has set holds.
            if pd.get_option("display.max_colwidth") == _PANDAS_WIDTH:
                settings.enter_context(pd.option_context("display.max_colwidth", _LONGEST_CELL))
                token = _width_of_large_sets.set(_PANDAS_WIDTH - 2)
                settings.callback(_width_of_large_sets.reset, token)
        return usual(frame)
