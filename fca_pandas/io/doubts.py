"""The four questions that a file of baskets must answer before it is read without arguments.

Is the first line data? Does each column hold items? Are the cells items, and is each just one?
Baskets have no fixed width or type that would expose a wrong reading, so a doubt never changes how
a file is read. Each function returns nothing, or its doubt with the arguments that settle it.
"""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fca_pandas.arrays.set_array import SetArray
from fca_pandas.io.delimited import TOP_ROWS
from fca_pandas.io.records import Records

Rows: TypeAlias = list[list[str]]

SAMPLE = 1000  # the lines whose labels are looked at
_MISSED_RECURRENCES = 6  # so many labels that keep to one column are hardly ever chance

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"-?\d[\d.]*")
_FLAG = re.compile(r"(?i)[01](\.0)?|true|false|x")
_LIST = re.compile(r"[,;|]|^[-\d.]+( +[-\d.]+)+$")
_PRINTED = re.compile(r"""(frozenset\()?[\[{(]['"].*['"][\]})]\)?|\[\d+(, \d+)+\]""")


def shape(cell: str) -> str:
    """Return the cell with a 9 for each run of digits, so that `T7` and `T12` have one shape."""
    return _DIGITS.sub("9", cell)


def count_up(cells: list[str]) -> bool:
    """Tell whether the cells are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(all(x == str(i) for i, x in enumerate(cells, start)) for start in (0, 1))


def _are_codes(cells: list[str]) -> bool:
    """Tell whether there are several cells, which have digits and differ in nothing else."""
    distinct = set(cells)
    first = shape(distinct.pop()) if distinct else ""
    return bool(distinct) and all(shape(cell) == first for cell in distinct)


def _cell(row: list[str], j: int) -> str:
    return row[j] if j < len(row) else ""


def _have_one_width(rows: Rows) -> bool:
    return len(rows) > 1 and len(set(map(len, rows))) == 1


def _heads_codes(column: list[str]) -> bool:
    """Tell whether the first cell of a column is the only one that is no code of their shape."""
    return len(column) > 2 and shape(column[0]) != shape(column[1]) and _are_codes(column[1:])


def first_line(
    rows: Rows, line: int, key: int | None, shares: bool, any_share: bool, quoted: bool
) -> str:
    """Doubt a first line that names the columns, or that is a stranger among the other lines.

    `key` is the column of ids. The line `shares` an item with another or not, and `any_share` says
    whether any two lines do. Lines that are all `quoted` and yet differ in width come from a writer
    of baskets, such as arules, and not of tables. Those write no header, so a stranger is let pass.
    """
    first, leads = rows[0], [_cell(row, key or 0) for row in rows]
    numbers = _DIGITS.findall(" ".join(first))
    is_numbered = len(numbers) > 1 and count_up(numbers)  # as `Item 1, Item 2` is
    # pandas numbers the columns from 0, and leaves the corner above its index blank.
    from_pandas = (first[0] == "0" and count_up(first)) or (not first[0] and all(leads[1:]))
    is_header = (from_pandas and _have_one_width(rows)) or _heads_codes(leads)

    starts_anew = shape(leads[0]) not in map(shape, leads[1:])
    is_remark = starts_anew and first[0].startswith(("#", "@", "%"))
    is_stranger = not shares and (any_share or is_numbered if key is None else starts_anew)
    has_no_header = quoted and not _have_one_width(rows)
    if len(rows) < 2 or not (is_header or ((is_remark or is_stranger) and not has_no_header)):
        return ""
    about_ids = "" if key is None else f" Unless the ids are in column {key}, pass id_column= too."
    return (
        f"Line {line} may be a title or a header: {first[:6]}. Pass header=True if the file has a "
        "header and header=False if not, and skip= with the number of lines above the header or "
        f"the data, as in skip={line} for this one.{about_ids}"
    )


def title_as_header(names: list[str], below: list[str], line: int) -> str:
    """Doubt a header of one cell, if the wider row `below` it, in `line`, could be a header too."""
    if any(names[1:]) or not any(below[1:]):
        return ""
    return (
        f"The header {names[0]!r} may be a title, with the true header in line {line}. If so, pass "
        f"skip={line - 1}, and otherwise skip=0."
    )


def below_header(ids: list[str], line: int) -> str:
    """Doubt a first id without digits above codes, as in a row of units below a header."""
    if not _heads_codes(ids) or _DIGITS.search(ids[0]):
        return ""
    return (
        f"Line {line} may belong to the header, since its id is {ids[0]!r}. If so, pass "
        f"skip={line} and header=False, and choose the columns by position. If it is data, pass "
        "skip= with the number of lines above the header, even if that is 0."
    )


def columns(rows: Rows, positions: list[int], nameless: bool, items: Records) -> str:
    """Doubt a column that numbers or names the lines, or counts their items.

    `positions` gives the place of each column in the file. The header may leave the first one
    `nameless`, as it does above an index. `items` are the cells of all lines, without blanks.
    """
    found = [0] if nameless and rows else []
    for part in rows, rows[1:]:  # the first line may be a header
        if len(part) > 1 and all(part) and any(any(row[1:]) for row in part):
            numbered = len(part) > 2 and count_up([row[0] for row in part])
            found += [0] if numbered or _starts_with_keys(part) else []
            found += _sizes(part)
    apart = _columns_apart(items)
    if 0 in apart and all(row[0] for row in rows if row):
        found.append(0)
    # Padding ends a basket, so a column that is filled beyond it holds something else.
    last_is_full = _have_one_width(rows) and all(row and row[-1] for row in rows)
    if last_is_full and (-1 in apart or any("" in row[1:] for row in rows[1:])):
        found.append(-1)
    if not found:
        return ""
    cells = [_cell(row, found[0]) for row in rows[:4] if row]
    return (
        f"Column {positions[found[0]]} may hold no items: {cells}. Pass the columns of ids as "
        "id_column=, with format='single' and item_column= if each line holds one item, and all "
        "other columns without items as ignore_columns=. If there are none, pass ignore_columns=[]."
    )


def one_item_a_line(ids: pd.Index, baskets: SetArray) -> str:
    """Doubt baskets of one item each whose ids repeat, which are most likely a long table."""
    if baskets.lengths.max(initial=0) != 1 or ids.is_unique:
        return ""
    return (
        "Its ids repeat, and each line holds one item. Pass format='single' to gather the items of "
        "each id, or ignore_columns=[] if each line is a basket."
    )


def _starts_with_keys(rows: Rows) -> bool:
    """Tell whether the first column has codes, other than `age=3`, and some items are unlike it."""
    first = [row[0] for row in rows]
    if not _are_codes(first) or "=" in first[0]:
        return False
    key_shape, labels = shape(first[0]), set().union(*rows) - {""}
    return any(shape(label) != key_shape for label in labels)


def _columns_apart(items: Records) -> list[int]:
    """Return 0 if the first cells of the lines have labels of their own, and -1 if the last have.

    An item that starts one basket stands further on in another, but a name or an id never does.
    That counts only if labels recur so often that several of these should have, and not for labels
    such as `age=3`, which keep to their column by nature. A last column must not repeat a label.
    """
    offsets = np.unique(items.offsets[: SAMPLE + 1])  # an empty line repeats an offset
    has_several = np.diff(offsets) > 1
    if has_several.sum() < _MISSED_RECURRENCES:
        return []
    encoded = pc.dictionary_encode(items.texts[: offsets[-1]])
    codes = encoded.indices.to_numpy()
    counts = np.bincount(codes)
    share_recurring = np.mean(counts[codes] > 1)
    first, last = codes[offsets[:-1]], codes[offsets[1:] - 1]
    found = []
    for column, cells, counts_here in (0, first, np.bincount(first)[first]), (-1, last, 1):
        is_apart = (counts[cells] == counts_here).all()
        is_telling = len(np.unique(cells[has_several])) * share_recurring >= _MISSED_RECURRENCES
        if is_apart and is_telling and "=" not in encoded.dictionary[cells[0]].as_py():
            found.append(column)
    return found


def _sizes(rows: Rows) -> list[int]:
    """Return the columns that count items: the first two those after, the last those before."""
    width = min(map(len, rows))
    counted = {0: slice(1, None), 1: slice(2, None), width - 1: slice(width - 1)}
    return [
        j
        for j, cells in counted.items()
        if j < width
        and all(row[j] == str(sum(map(bool, row[cells]))) for row in rows)
        and (len(rows) > 3 or len({row[j] for row in rows}) > 1)  # not by mere chance
    ]


def cells(rows: Rows) -> str:
    """Doubt lines of one width that repeat a cell, or hold only flags, or numbers with gaps."""
    if not _have_one_width(rows) or len(rows[0]) < 2:
        return ""
    # The first row and the first column may hold names.
    body = [row[1:] if len(row) > 2 else row for row in (rows[1:] if len(rows) > 2 else rows)]
    filled = [cell for row in body for cell in row if cell]
    numbers = all(map(_NUMBER.fullmatch, filled))
    flags = len(filled) > 2 and all(map(_FLAG.fullmatch, filled))
    repeats = any(len(set(row) - {""}) < len(row) - row.count("") for row in rows)
    gaps = any(any(row[row.index("") :]) for row in body if "" in row)
    if flags or repeats or (numbers and gaps):
        return (
            f"Its cells may be no items, as in {rows[-1][:6]}. If it has a column for each item, "
            "use fca.read_context(path, baskets=True), with counts=True for quantities. Otherwise "
            "pass the word that pads its lines as na_values=, or na_values=[] if there is none."
        )
    if numbers and rows[-1][0].isdecimal() and any(cell.endswith(".0") for cell in filled):
        return (
            "Its padded columns have 7.0 for the item 7, which would be two labels. Save the table "
            "with to_csv(float_format='%.0f'), or pass na_values=[] to keep the cells as they are."
        )
    return ""


def joined(baskets: SetArray, spaces: bool) -> str:
    """Doubt baskets of one cell each, if a cell holds a separator, which `spaces` may be too."""
    if baskets.lengths.max(initial=0) != 1:
        return ""
    labels = baskets.dtype.universe[np.unique(baskets[:SAMPLE].sets.codes)].tolist()
    found = next((x for x in labels if _LIST.search(x) or (spaces and " " in x)), None)
    if found is None:
        return ""
    mark = next(mark for mark in ",;| " if mark in found)
    return (
        f"Each basket is a single cell, and {found[:80]!r} may be a list of items. Pass what "
        f"stands between the items, as in item_sep={mark!r}. If each cell is one label, pass "
        "item_sep=False."
    )


def python_lists(items: Records) -> str:
    """Doubt lines of one cell each, if a cell is a list as Python prints it."""
    if items.lengths.max(initial=0) != 1:
        return ""
    found = next(filter(_PRINTED.fullmatch, items.texts[:TOP_ROWS].to_pylist()), None)
    if found is None:
        return ""
    return (
        f"The cell {found[:80]!r} is a list as Python prints it. Such lists are read if every "
        "line holds one, so pass header=True for a header, and no other format= or item_sep=. If "
        "each cell is one label, pass item_sep=False."
    )
