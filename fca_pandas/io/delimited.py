"""The one way to read a table from delimited text or a worksheet, with every cell as text.

The layout is what the caller says. Where the caller is silent, the separator, the title and the
header are each found by one rule, and what the rule does not settle is refused.
"""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fca_pandas.core._jit import Ints
from fca_pandas.io import files, records, workbooks
from fca_pandas.io.records import Records
from fca_pandas.io.texts import Texts, are_filled, offsets_in
from fca_pandas.runtime.limits import check_memory

_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_PADDING = re.compile(r"(?m)^[ \t]+|[ \t]+(?=[,;|]|$)|(?<=[,;|])[ \t]+")
_EXCEL_HINT = re.compile(r"sep=([^\w\n])\n")
_SAMPLE = 1 << 14  # the characters in which the separator is looked for first
TOP_ROWS = 50  # the lines in which the layout of a file is looked for
_TITLE_ROWS = 20  # the most rows that a title may have
_TOP = re.compile(rf'[\s,;|"]*+(?:.*\n){{0,{TOP_ROWS}}}')
_BYTES_PER_CELL = 16
_BLANK = pa.scalar("", pa.large_string())


class Table(NamedTuple):
    """Columns of text. A column without a name, such as R's row names, is called `""`."""

    names: list[str]
    columns: list[Texts]
    lines: Ints  # where each row starts in the file, counted from 1
    header_line: int  # 0 if there is no header
    quoted: list[bool]  # which cells of the first row stand in quotes
    blank_lines: Ints  # rows of nothing but separators, which are not among the rows
    short_lines: Ints  # rows that `pad` filled up


class _Cells(NamedTuple):
    """Rows as the file has them: row `i` has `lengths[i]` fields, and blank cells after those."""

    columns: list[Texts]
    lengths: Ints
    lines: Ints


class Page(NamedTuple):
    """A text or a worksheet, of which enough is split to find the table in it."""

    top: Records  # the first lines below those that are skipped, or all of them
    sep: str = ""  # a worksheet has neither a separator nor a text
    text: str = ""

    def header(self, titled: bool = True) -> int | None:
        """Return the position of the first filled row, below the title if the page may have one."""
        rows, places = self.top.head(_TITLE_ROWS)
        if not rows:
            return None
        # R's header above one column has one cell, as a title has, but quotes like the names below.
        first_two = list(map(self.top.quotes, places[:2]))
        from_r = list(map(len, first_two)) == [1, 2] and all(row[0] for row in first_two)
        return places[title_rows(rows, places) if titled and not from_r else 0]

    def table(
        self, header: int | None, start: int = 0, pad: bool = False, trim: bool = True
    ) -> Table:
        """Read the table below the row at the position `header`, or else from `start` on.

        A row that lacks fields is refused, unless `pad`. Blanks around a cell without quotes are
        padding, which standard CSV keeps without `trim`.
        """
        names, header_line = [], 0
        if header is not None:
            names, header_line = self.top.row(header), int(self.top.lines[header])
            start = header + 1
        below = self.top.after(start)
        quoted = [flag for place in below.head(1)[1] for flag in below.quotes(place)]
        if not self.text:  # a worksheet, whose names have no quotes that could keep their spaces
            names, body = [name.strip() for name in names], _columns(below)
        elif header is None:
            body = self._split_from(self.top.lines[start], len(quoted), trim)
        else:
            header_lines = 1 + "".join(names).count("\n")
            body = self._split_from(header_line + header_lines, len(quoted), trim)
        return _table(names, header_line, body, quoted, pad)

    def _split_from(self, line: int, width: int, trim: bool) -> _Cells:
        """Split from a line on, with Arrow unless rows are ragged, padded or quoted R's way."""
        data, start = self.text.encode(), 0
        for _ in range(line - self.top.lines[0]):
            start = data.index(b"\n", start) + 1
        rest = memoryview(data)[start:]  # a large table is not copied
        marks = (' \t"' if trim else '"').replace(self.sep, "").encode()
        is_bare = self.sep != " " and all(data.find(mark, start) < 0 for mark in marks)
        if rest and width and (is_bare or _is_standard(rest, self.sep, trim)):
            with contextlib.suppress(pa.ArrowInvalid):  # not all rows have this width
                return _split_with_arrow(rest, self.sep, line, width)
        return _columns(records.split(str(rest, "utf-8"), self.sep, line))


def open_page(
    data: bytes,
    sep: str | None,
    skip: int | None,
    encoding: str,
    sheet: int | str | None = None,
    *,
    find: Callable[[str], str] | None = None,
    ragged: bool = False,
    trim: bool = True,
) -> Page:
    """Open the bytes of a text file or a workbook, without its first `skip` lines.

    The separator is `sep`, or the one in Excel's first line `sep=;`, or the one that `find` gives.
    Lines that are `ragged` make no table, so all of them are split at once.
    """
    if skip is not None and skip < 0:
        raise ValueError(f"skip must be a number of lines, not {skip!r}.")
    if workbooks.is_workbook(data):
        return Page(Records.of(workbooks.read_rows(data, sheet, trim)).after(skip or 0))
    text = files.decode(data, encoding)
    if skip != 0 and (hint := _EXCEL_HINT.match(text)) and sep in (None, hint[1]):
        sep, skip = hint[1], skip or 1
    text, line = text.split("\n", skip or 0)[-1], (skip or 0) + 1
    sep = (find or find_separator)(text) if sep is None else records.check_separator(sep or " ")
    if not ragged and (first_lines := _TOP.match(text)):
        with contextlib.suppress(ValueError):  # they may end within quotes
            return Page(records.split(first_lines[0], sep, line), sep, text)
    return Page(records.split(text, sep, line, raw_quotes=ragged), sep, text)


def find_separator(text: str, ragged: bool = False, decimals: bool = True) -> str:
    """Return whichever of tab, semicolon, comma and bar stands outside quotes in the most lines.

    A tie is refused. A `ragged` line may have no separator at all, so there a majority proves
    nothing, except for the tab, which no label holds. With none of the four, the result is `" "`.
    Where a table may hold `decimals`, a comma between digits beside a tab or `;` does not count.
    """
    for part in opening(text), text:
        bare = records.outside_quotes(part)
        if ragged and "\t" in bare:
            bare = _PADDING.sub("", bare)
        if marks := [mark for mark in "\t,;|" if mark in bare]:
            break
    if len(marks) < 2:
        return marks[0] if marks else " "
    lines = bare.split("\n")
    if decimals and not ragged:
        lines = [_DECIMAL_COMMA.sub("", x) if ";" in x or "\t" in x else x for x in lines]
    counts = {mark: sum(mark in line for line in lines) for mark in marks}
    best, second = sorted(marks, key=lambda mark: -counts[mark])[:2]
    settled = best == "\t" if ragged else counts[best] > counts[second]
    if not settled:
        raise ValueError(
            f"Both {best!r} and {second!r} may be the separator. "
            f"Pass sep={best!r} or sep={second!r}."
        )
    return best


def opening(text: str) -> str:
    """Return the first lines of a text, which most often settle how all of it is written."""
    return text[: text.find("\n", _SAMPLE) + 1 or None]


def title_rows(rows: list[list[str]], places: Ints) -> int:
    """Return how many of the first filled rows are a title. A gap in their `places` is a blank row.

    A title fills one cell, and not in the last column. It may fill more, as when it has a comma,
    if the row below it is wider and is set off by a blank row or an empty corner.
    """
    filled = [[j for j, cell in enumerate(row) if cell] for row in rows]
    last_column = max(cells[-1] for cells in filled)
    for i, (cells, below) in enumerate(itertools.pairwise(filled)):
        alone = len(cells) == 1 and cells[0] < last_column
        narrower = cells[-1] < below[-1] and len(cells) <= len(below)
        set_off = places[i + 1] > places[i] + 1 or below[0] > cells[0]
        if not (alone or (narrower and set_off)):
            return i
    return len(rows) - 1


def _columns(rows: Records) -> _Cells:
    width = int(rows.lengths.max(initial=0))
    check_memory(_BYTES_PER_CELL * rows.n * width, "The table", "Even out its rows")
    return _Cells([rows.column(j) for j in range(width)], rows.lengths, rows.lines)


def _is_standard(data: memoryview, sep: str, trim: bool) -> bool:
    """Tell whether quotes enclose whole fields and are doubled within, and no field is padded."""
    mark = rf"\x{ord(sep):02x}"
    bare = rf'[^{mark}\n \t"](?:[^{mark}\n"]*[^{mark}\n \t"])?'
    if not trim and sep != " ":
        bare = rf" *(?:{bare} *)?"
    field = rf'(?:"(?:[^"]|"")*"|{bare}){"" if sep == " " else "?"}'
    pattern = rf"^(?:(?:{field}(?:{mark}{field})*)?\n)*$"
    return pc.match_substring_regex(pa.array([data], pa.large_binary()), pattern)[0].as_py()


def _split_with_arrow(data: memoryview, sep: str, first_line: int, width: int) -> _Cells:
    names = [str(j) for j in range(width)]
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    check_memory(_BYTES_PER_CELL * len(breaks) * width, "The table", "Split the file")
    block = max(1 << 20, min(width << 12, 1 << 30))  # many rows, and yet within the cache
    reader = arrow_csv.open_csv(  # read_csv would start a thread, which is slow for a small file
        pa.py_buffer(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
        arrow_csv.ParseOptions(delimiter=sep, newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
    table = reader.read_all()
    columns = [x.chunk(0) if x.num_chunks == 1 else x.combine_chunks() for x in table.columns]
    starts = np.arange(len(table))
    if len(breaks) > len(table):  # some cells hold line breaks
        inner = sum(np.asarray(pc.count_substring(column, "\n")) for column in columns)
        starts = starts + np.cumsum(inner) - inner
    is_empty_line = np.diff(breaks, prepend=-1)[starts] == 1
    return _Cells(columns, np.where(is_empty_line, 0, width), starts + first_line)


def _table(
    names: list[str], header_line: int, body: _Cells, quoted: list[bool], pad: bool
) -> Table:
    """Match the header with the columns, and leave out blank rows and columns."""
    (columns, lengths, lines), blank_lines = _without_blank_rows(body)
    width = int(lengths.max(initial=0))
    filled = [offsets[-1] > offsets[0] for offsets in map(offsets_in, columns)]
    # R writes no cell above its row names. A separator at the end of each row looks alike.
    one_more = any(names[:1]) and lengths.min(initial=width) == width == len(names) + 1
    if one_more and (filled[width - 1] or any(quoted[width - 1 :])):
        names = ["", *names]
    elif not header_line:
        names = [""] * width
    for column in itertools.compress(columns[len(names) :], filled[len(names) :]):
        _refuse_row(body, lines[are_filled(column).argmax()], len(names))
    used = [j for j, pair in enumerate(itertools.zip_longest(names, filled)) if any(pair)]
    needed = max(used, default=-1) + 1
    if len(short_lines := lines[lengths < needed]) and not pad:
        _refuse_row(body, short_lines[0], needed)
    if not header_line:  # columns are known by their positions alone
        used = list(range(width))
    elif used and used[0] and not len(lines):  # no row shows that the corner heads a column
        used.insert(0, used[0] - 1)
    columns = columns + [pa.repeat(_BLANK, len(lines))] * (needed - len(columns))
    quoted = [j < len(quoted) and quoted[j] for j in used]
    names, columns = [names[j] for j in used], [columns[j] for j in used]
    return Table(names, columns, lines, header_line, quoted, blank_lines, short_lines)


def _without_blank_rows(body: _Cells) -> tuple[_Cells, Ints]:
    """Return the filled rows, and the lines of the blank ones that have cells, as objects do."""
    columns, lengths, lines = body
    kept = np.zeros(len(lines), bool)
    for column in columns:
        kept |= are_filled(column)
        if kept.all():
            return body, lines[:0]
    blank_lines = lines[~kept & ((lengths > 1) | (len(columns) == 1))]
    return _Cells([x.filter(kept) for x in columns], lengths[kept], lines[kept]), blank_lines


def _refuse_row(body: _Cells, line: int, width: int) -> None:
    row = int(body.lines.searchsorted(line))
    cells = [column[row].as_py() for column in body.columns[: min(body.lengths[row], 8)]]
    raise ValueError(
        f"Line {line} has {body.lengths[row]} fields, not {width}: {cells}. Complete or remove "
        "the line, and put quotes around any text that holds the separator."
    )
