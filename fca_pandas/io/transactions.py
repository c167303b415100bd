"""Files of transactions: one basket a line, or a long table of ids and items."""

import dataclasses
import functools
import re
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import from_members
from fca_pandas.context.baskets import split_items
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_baskets
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets
from fca_pandas.io import delimited, doubts, files, records, texts, workbooks
from fca_pandas.io.delimited import TOP_ROWS, Page
from fca_pandas.io.doubts import Rows
from fca_pandas.io.files import File
from fca_pandas.io.printed_sets import INTERVAL_END, INTERVAL_START, Notation, parse_python
from fca_pandas.io.records import Records
from fca_pandas.io.texts import Texts
from fca_pandas.runtime.checks import check_choice

Format: TypeAlias = Literal["basket", "single"]
Columns: TypeAlias = int | str | Sequence[int | str] | None

# A file in which each cell is in quotes and has a separator after it, even the last of a line, is
# read as it stands. That is how `to_transactions` marks a file that would otherwise be doubted.
_CELL = rb'"(?:""|[^"])*+"'
_LITERAL = re.compile(rb'[\r\n]*+%b([^"\w\r\n])(?:%b\1|[\r\n])*+' % (_CELL, _CELL))

_FEWEST_NUMBERED = 8  # fewer lines of numbers may start with 1, 2, 3 by chance

# The one header that is known by its words: that of a long table, as in `order,item`.
_OWNERS = "order|transaction|basket|invoice|receipt|customer|member|user|session|object"
_USUAL_HEADER = re.compile(
    rf"(t?id|({_OWNERS})(id|no|number)?),(item|product|attribute)(s|id|name|description)?"
)


@dataclasses.dataclass(frozen=True)
class _Layout:
    """The arguments of `read_transactions`, in which None leaves a matter open."""

    format: Format
    sep: str | None = None
    header: bool | None = None
    skip: int | None = None
    id_column: Columns = None
    item_column: int | str | None = None
    item_sep: str | Literal[False] | None = None
    ignore_columns: Columns = None
    na_values: str | Sequence[str] | None = None
    items: Iterable[Hashable] | None = None
    encoding: str = "utf-8"
    ending: str = ""

    @property
    def names(self) -> set[str]:
        """The columns that are chosen by name, as names are compared."""
        chosen = map(_as_list, (self.id_column, self.item_column, self.ignore_columns))
        return {texts.plain_name(x) for part in chosen for x in part if isinstance(x, str)}

    @property
    def is_table(self) -> bool:
        """Whether one column holds all the items, so that the lines have one width."""
        return self.format == "single" or self.item_column is not None

    def literal(self, sep: str) -> "_Layout":
        """Settle each open matter so that every cell of the file counts as it stands."""
        return dataclasses.replace(
            self,
            sep=sep if self.sep is None else self.sep,
            header=bool(self.header or self.names),
            item_sep=self.item_sep or False,
            ignore_columns=_as_list(self.ignore_columns),
            na_values=[] if self.na_values is None else self.na_values,
        )


class _Lines(NamedTuple):
    """The lines below the header, sorted into ids and cells of items."""

    ids: list[Texts]
    items: Records
    keys: list[int]  # the positions of the ids
    columns: list[int]  # the positions of the items
    names: list[str]
    padded_by_r: bool = False  # whether a bare NA is no item


def read_transactions(
    path: File,
    format: Format = "basket",
    sep: str | None = None,
    *,
    header: bool | None = None,
    skip: int | None = None,
    id_column: Columns = None,
    item_column: int | str | None = None,
    item_sep: str | Literal[False] | None = None,
    ignore_columns: Columns = None,
    na_values: str | Sequence[str] | None = None,
    items: Iterable[Hashable] | None = None,
    encoding: str = "utf-8",
) -> pd.Series:
    """Read a file of transactions as a Series of baskets.

    A file that can be read in two ways is refused, and the error names the arguments to pass.

    Parameters
    ----------
    path : path or file object
        Text, which may end in `.gz`, `.bz2` or `.xz`, or an Excel workbook.
    format : {"basket", "single"}
        One transaction a line, where a blank line is an empty one; or one id and one item a line.
    sep : str, optional
        The separator, where `" "` stands for any white space. Default: the one that the file uses.
    header : bool, optional
        Whether the first line names the columns. It does if a column is chosen by name, or if a
        `"single"` file starts with a line such as `order,item`.
    skip : int, optional
        How many lines stand above the header or the data.
    id_column : int, str or list of these, optional
        The column of ids, by name or by position from 0. Several columns make a MultiIndex.
    item_column : int or str, optional
        The one column that holds items. A `"single"` file of two columns needs neither.
    item_sep : str or False, optional
        What stands between the items within a cell, or False if each cell is one label.
    ignore_columns : int, str or list of these, optional
        Columns to leave out, such as the size of the basket. An empty list says there are none.
    na_values : str or list of str, optional
        Cells that stand for no item, as blank ones do. An empty list says there are none.
    items : iterable, optional
        All labels, for arules' `as(x, "data.frame")` where some labels hold a comma.
    encoding : str, default "utf-8"
        The encoding of the file.

    Returns
    -------
    Series
        The baskets in the order of the file. Labels and ids stay text, `007` and `NA` too, but
        for the numbers in a set or list that Python has printed.

    See Also
    --------
    read_context : Read a table with a column for each item.
    DataFrame.fca.to_transactions : Write such a file.

    Examples
    --------
    >>> _ = open("baskets.csv", "w").write('tea,"nuts, salted"\\n\\n007,tea')
    >>> fca.read_transactions("baskets.csv")
    0    {nuts, salted, tea}
    1                     {}
    2             {007, tea}
    dtype: set
    """
    check_choice("format", format, ("basket", "single"))
    if item_column is not None and format == "basket" and item_sep is None:
        raise ValueError(
            "item_column= needs format='single' if each line holds one item, or item_sep= if "
            "each cell holds a basket."
        )
    layout = _Layout(
        format, sep, header, skip, id_column, item_column, item_sep, ignore_columns, na_values,
        items, encoding, files.ending(path),
    )  # fmt: skip
    if layout.names and header is False:
        raise ValueError("With header=False the columns have no names. Choose them by position.")
    with files.reading(path) as data:
        if marked := _LITERAL.fullmatch(data):
            layout = layout.literal(marked[1].decode())
        return _read(data, layout)


def _read(data: bytes, layout: _Layout) -> pd.Series:
    """Read the baskets, unless there is a doubt about a matter that the layout leaves open."""
    page = _open(data, layout)
    if b"{" in data and _is_printed(page.top.head(3)[0], layout):
        return _read_printed(data, layout)
    # We and arules put every cell in quotes, and write no blank cells.
    quoted = bool(page.top.quoted.all() and texts.are_filled(page.top.texts).all())
    header, start = _find_header(page, layout)
    found = (_split_table if layout.is_table else _split_lines)(page, header, start, layout)
    about_lists = "" if layout.item_sep is False else doubts.python_lists(found.items)
    parsed = _python_sets(found.items, layout) if about_lists else None
    by_line = _sets_by_line(found.items, layout.item_sep) if parsed is None else parsed
    baskets, index = by_line, _index(found)
    if layout.format == "single" and index is not None:
        owners, distinct = index.factorize()
        sets = Sets.from_pairs(owners[by_line.sets.owners], by_line.sets.codes, len(distinct))
        baskets, index = SetArray(sets, by_line.dtype), distinct.set_names(index.names)

    doubted = list(_layout_doubts(page, start, found, by_line, layout, quoted))
    if layout.format == "basket" and layout.ignore_columns is None and index is not None:
        doubted.append(doubts.one_item_a_line(index, baskets))
    if about_lists and parsed is None:
        doubted.append(about_lists)
    if not about_lists and layout.item_sep is None:
        doubted.append(_item_doubt(data, found.items, baskets, layout, quoted))
    if any(doubted):
        raise ValueError(" ".join(filter(None, doubted)))
    for column in found.ids:
        if not (filled := texts.are_filled(column)).all():
            line = found.items.lines[filled.argmin()]
            raise ValueError(f"Line {line} has no id. Fill it in, or remove it.")
    return pd.Series(baskets, index, copy=False)


def _open(data: bytes, layout: _Layout) -> Page:
    """Open the file, and find its separator by the rule for tables or that for ragged lines."""
    if layout.is_table or layout.names:
        # `1,36;38` is an id and two items if the caller says that items are joined.
        find = functools.partial(delimited.find_separator, decimals=not layout.item_sep)
    else:
        find = functools.partial(_separator, ending=layout.ending)
    return delimited.open_page(
        data, layout.sep, layout.skip, layout.encoding, find=find, ragged=not layout.is_table
    )


def _python_sets(cells: Records, layout: _Layout) -> SetArray | None:
    """Return the baskets if each line is one set or list, as `to_csv` saves a column of these."""
    is_one_list_a_line = layout.format == "basket" and cells.lengths.all()
    if not is_one_list_a_line or layout.item_sep not in (None, ",", ", "):
        return None
    try:
        return parse_python([cells.texts], cells.lines)[0]
    except ValueError:  # most often a header, of which the doubts will tell
        return None


def _sets_by_line(cells: Records, item_sep: str | Literal[False] | None) -> SetArray:
    """Return the items of each line, with its cells split at `item_sep`."""
    lengths, labels = cells.lengths, cells.texts
    if item_sep:
        positions, labels = split_items(labels, item_sep)
        lengths = np.bincount(cells.owners[positions], minlength=len(lengths))
    return SetArray(*from_members(lengths, texts.index_of(labels)))


def _layout_doubts(
    page: Page, start: int, found: _Lines, by_line: SetArray, layout: _Layout, quoted: bool
) -> Iterator[str]:
    """Ask of the lines from `start` on each question about them that no argument answers."""
    cells = page.top.after(start)
    top, places = cells.head(TOP_ROWS)
    if not top:
        return
    line, key = cells.lines[places[0]], found.keys[0] if found.keys else None
    is_fimi = page.sep == " " and key is None and _are_fimi(top)
    has_header = any(found.names)
    may_be_header = not has_header and layout.header is None and not is_fimi
    header_may_be_misplaced = has_header and layout.skip is None
    if may_be_header or header_may_be_misplaced:
        recurs = by_line.sets.frequencies(len(by_line.dtype.universe)) > 1
        shares = recurs[by_line.sets.take(np.flatnonzero(found.items.lines == line)).codes].any()
        about_line = doubts.first_line(top, line, key, bool(shares), bool(recurs.any()), quoted)
        if may_be_header:
            yield about_line
        elif layout.format == "single" and not shares:
            yield doubts.below_header(found.ids[0][:TOP_ROWS].to_pylist(), line)
        elif about_line and not layout.names:
            yield doubts.title_as_header(found.names, top[0], line)
    if not layout.is_table:
        missing = ["NA"] if found.padded_by_r else _as_list(layout.na_values)
        kept = set(found.columns)
        rows = [["" if x in missing else x for j, x in enumerate(r) if j in kept] for r in top]
        if layout.ignore_columns is None and not is_fimi:
            nameless = found.names[:1] == [""] and 0 in kept
            yield doubts.columns(rows, found.columns, nameless, found.items)
        if layout.na_values is None:
            yield doubts.cells(rows)


def _item_doubt(
    data: bytes, items: Records, baskets: SetArray, layout: _Layout, quoted: bool
) -> str:
    """Ask whether each cell is one label."""
    if not quoted and (b"[" in data or b"(" in data):
        _check_intervals(items, baskets)
    spaces_in_labels = layout.format == "single" or quoted or layout.sep
    return doubts.joined(baskets, spaces=not spaces_in_labels)


def _are_fimi(rows: Rows) -> bool:
    """Tell whether lines hold only numbers of items. FIMI's files have neither a header nor ids."""
    are_numbered = len(rows) >= _FEWEST_NUMBERED and doubts.count_up([row[0] for row in rows])
    return not are_numbered and all("".join(row).isdecimal() for row in rows)


def _find_header(page: Page, layout: _Layout) -> tuple[int | None, int]:
    """Return the position of the header if there is one, and that of the first line of data.

    Without `skip`, a title may stand above a header that is chosen by name, and above any table.
    """
    if layout.header is False or not (layout.header or layout.names or layout.is_table):
        return None, 0
    rows, places = page.top.head(TOP_ROWS)
    if not rows:
        return None, 0
    titled = layout.skip is None
    if layout.names:
        has_names = [layout.names <= set(map(texts.plain_name, row)) for row in rows]
        at = int(np.argmax(has_names)) if titled else 0
    else:
        at = delimited.title_rows(rows, places) if titled and layout.is_table else 0
    ids = [row[0] for row in rows]
    is_usual = _is_usual_header(rows[at]) and ids[at] not in ids[at + 1 :]
    if layout.header or layout.names or is_usual:
        return places[at], places[at] + 1
    # Above data, only a line without a separator can be a title, and only if it is unlike an id.
    titles = (len(row) == 1 and doubts.shape(row[0]) != doubts.shape(ids[at]) for row in rows[:at])
    return None, places[at] if at and all(titles) else 0


def _is_usual_header(names: list[str]) -> bool:
    return bool(_USUAL_HEADER.fullmatch(",".join(map(texts.plain_name, filter(None, names)))))


def _split_table(page: Page, header: int | None, start: int, layout: _Layout) -> _Lines:
    """Read a table in which one column holds the items, and others may hold ids."""
    table = page.table(header, start, pad=header is None)
    if not (height := len(table.lines)):
        return _Lines([texts.texts_of([])], Records.of([]), [0], [], table.names)
    keys, item = _table_columns(table, layout)
    if len(short := table.short_lines):
        raise ValueError(
            f"Line {short[0]} lacks a field. Complete or remove it, or if it is a title, pass "
            "skip= with the number of lines above the table."
        )
    cells = Records(table.columns[item], np.ones(height, bool), np.arange(height + 1), table.lines)
    items = cells.only_fields(_are_items(cells, layout.na_values))
    return _Lines([table.columns[j] for j in keys], items, keys, [item], table.names)


def _table_columns(table: delimited.Table, layout: _Layout) -> tuple[list[int], int]:
    """Find the columns of ids and of items. What is not chosen must be all that is left."""
    width = len(table.columns)
    keys, items, ignored = (
        _positions(chosen, table.names, width)
        for chosen in (layout.id_column, layout.item_column, layout.ignore_columns)
    )
    left = [j for j in range(width) if j not in keys + items + ignored]
    if len(left) > 2:  # there may be a margin, or each line may end in a separator
        left = [j for j in left if table.names[j] or texts.are_filled(table.columns[j]).any()]
    lacks_keys = layout.format == "single" and not keys
    if (unchosen := lacks_keys + (not items)) and len(left) != unchosen:
        line, cells = table.header_line, table.names
        if not line:
            row = int(texts.are_filled(table.columns[-1]).argmax())
            line, cells = table.lines[row], [column[row].as_py() for column in table.columns]
        raise ValueError(
            f"Line {line} is not one id and one item: "
            f"{cells[:10]}. Choose with id_column= and item_column=, or quote labels that hold "
            "the separator."
        )
    if _is_usual_header([table.names[j] for j in reversed(left)]):  # as in `item,order`
        left.reverse()
    keys, item = left[:1] if lacks_keys else keys, (items or left)[-1]
    if item in keys:
        raise ValueError("The ids and the items are the same column. Name both columns.")
    return keys, item


def _separator(text: str, ending: str) -> str:
    """Return the only separator that lines of any length can have."""
    if found := re.match(rf'(?:{records.QUOTED}?\n)*+{records.QUOTED}([^\w\n"])"', text):
        return found[1]
    if ending == ".tsv" and '"' not in text:
        return "\t"
    text = re.sub(r"\A(?:[#@%].*\n)++(?=.)", "", text)  # remarks are refused by their own sign
    if (sep := delimited.find_separator(text, ragged=True)) != " ":
        return sep
    bare = records.outside_quotes(text)
    if spaced := re.search(r"(?m)^.*\S +\S.*", bare):
        words = delimited.opening(bare) + spaced[0]
        if re.search('" | "', words) or not re.search(r"(?<!\S)[^\d\s]+(?!\S)", words):
            return " "  # it stands beside quotes, or every word is a number or a code
        if "," not in text and "\t" not in bare:
            raise ValueError(
                f"It has spaces but no other separator, as in {spaced[0][:80]!r}. Pass sep=' ' if "
                "each word is an item, or sep=',' if each line is one item."
            )
    return "\t" if "\t" in bare else ","


def _split_lines(page: Page, header: int | None, start: int, layout: _Layout) -> _Lines:
    """Take the ids and the ignored columns from lines of any length."""
    names, cells = [] if header is None else page.top.row(header), page.top.after(start)
    top = cells.head(TOP_ROWS)[0] if names else []
    if set(map(len, top)) == {len(names) + 1} and doubts.count_up([row[0] for row in top]):
        names = ["", *names]  # R writes no cell above its row names
    width = max(len(names), int(cells.lengths.max(initial=0)))
    keys = _positions(layout.id_column, names, width)
    left_out = keys + _positions(layout.ignore_columns, names, width)
    held = _are_items(cells, layout.na_values)
    if by_r := layout.na_values is None and _is_padded_by_r(cells):
        held &= cells.quoted | _are_items(cells, "NA")
    for j in left_out:
        held[cells.offsets[:-1][cells.lengths > j] + j] = False
    items, ids = cells.only_fields(held), [cells.column(j) for j in keys]
    if keys:  # a blank line has no id, so it is no basket
        used = np.any([items.lengths > 0, *map(texts.are_filled, ids)], axis=0)
        offsets = np.append(0, items.offsets[1:][used])
        items = items._replace(offsets=offsets, lines=cells.lines[used])
        ids = [column.filter(used) for column in ids]
    return _Lines(ids, items, keys, [j for j in range(width) if j not in left_out], names, by_r)


def _is_padded_by_r(cells: Records) -> bool:
    """R puts all text in quotes, even where there is no need, and writes a bare NA for none."""
    if cells.quoted.all() or not cells.quoted.any():
        return False
    bare, quoted = (pc.unique(cells.texts.filter(x)) for x in (~cells.quoted, cells.quoted))
    no_bare_text = texts.matching(bare, r"^(NA|[-+.\de]*)$").all()
    return bool(no_bare_text and texts.matching(quoted, r"^[^\s,;|\"]+$").any())


def _check_intervals(items: Records, baskets: SetArray) -> None:
    """Refuse a label such as `age=[17,31)` that was written without quotes, and so is cut."""
    if not baskets.dtype.universe.str.contains(f"{INTERVAL_START}$").any():
        return
    opened = texts.matching(items.texts, f"{INTERVAL_START}$") & ~items.quoted
    if (cut := opened[:-1] & texts.matching(items.texts, f"^{INTERVAL_END}")[1:]).any():
        field = int(cut.argmax())
        label = ",".join(items.texts[field : field + 2].to_pylist())
        raise ValueError(
            f"In line {items.lines[items.owners[field]]}, the label {label!r} has a comma but no "
            "quotes, so labels cannot be told apart. In R, write the file with quote = TRUE. "
            "If each cell is one label, pass item_sep=False."
        )


def _is_printed(top: Rows, layout: _Layout) -> bool:
    """Tell whether this is arules' `as(x, "data.frame")`, whose baskets are in braces."""
    said = layout.id_column, layout.item_sep, layout.ignore_columns
    if layout.is_table or layout.header is False or any(x is not None for x in said):
        return False
    braced = [any(x.startswith("{") and x.endswith("}") for x in row) for row in top[1:]]
    return bool(braced) and all(braced) and "items" in top[0]


def _read_printed(data: bytes, layout: _Layout) -> pd.Series:
    """Read the column `items` of arules' table, and its ids if it has any."""
    page = delimited.open_page(data, layout.sep, layout.skip, layout.encoding)
    table = page.table(page.header(titled=False))
    columns = dict(zip(table.names, table.columns, strict=True))
    (baskets,) = Notation().parse(columns["items"], table.lines, layout.items)
    ids = columns.get("transactionID")
    return pd.Series(baskets, None if ids is None else texts.index_of(ids), copy=False)


def _as_list(value: Columns) -> list[int | str]:
    if value is None:
        return []
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def _positions(chosen: Columns, names: list[str], width: int) -> list[int]:
    """Find the chosen columns. A name that is not there exactly may differ in case."""
    positions, plain = [], list(map(texts.plain_name, names))
    for column in _as_list(chosen):
        if not isinstance(column, str):
            if width and not 0 <= column < width:
                raise ValueError(f"It has no column {column}. Positions are counted from 0.")
            positions.append(column)
            continue
        among, name = (names, column) if column in names else (plain, texts.plain_name(column))
        if among.count(name) != 1:
            raise ValueError(
                f"It has {'more than one' if name in among else 'no'} column {column!r}: its "
                f"header is {names[:10]}. Choose by position, or pass skip= if it is further down."
            )
        positions.append(among.index(name))
    return positions


def _index(found: _Lines) -> pd.Index | None:
    """Return a label for each line, if there are ids. Several columns of them make a MultiIndex."""
    levels = list(map(texts.index_of, found.ids))
    if len(levels) < 2:
        return levels[0] if levels else None
    names = dict(enumerate(found.names))
    return pd.MultiIndex.from_arrays(levels, names=[names.get(j) or None for j in found.keys])


def _are_items(cells: Records, na_values: str | Sequence[str] | None) -> Flags:
    """Tell which cells are neither blank nor among the `na_values`."""
    filled = texts.are_filled(cells.texts)
    if missing := _as_list(na_values):
        filled &= ~np.asarray(pc.is_in(cells.texts, texts.texts_of(map(str, missing))))
    return filled


def write_transactions(
    context: Context, path: File, format: Format, sep: str | None, ids: bool, allow_formulas: bool
) -> None:
    """Write standard CSV with every label in quotes, which is what arules reads best."""
    check_choice("format", format, ("basket", "single"))
    workbooks.refuse(path, "to_transactions")
    sep = records.check_separator(sep or ("\t" if files.ending(path) == ".tsv" else ","))
    if context.chain.graded:
        raise ValueError(
            "This table has degrees, which transactions cannot hold. Make it binary, as in "
            "(df >= 0.5), or use .fca.to_context_file() with a .csv, .xlsx or .json file."
        )
    (baskets,) = texts.used_labels(SetArray.of(to_baskets(context)))
    labels, rows = baskets.dtype.universe, baskets.sets
    spelled = texts.spell(labels, "a transaction file", "^$", "be empty")
    texts.check_formulas(spelled, allow_formulas)
    if format == "single" or ids:
        names = texts.spell(context.objects, "a transaction file", "^$", "be empty")
        texts.check_formulas(names, allow_formulas)
        names = texts.quote(names)
    if format == "single":
        lines = texts.paste(names.take(rows.owners), texts.quote(spelled).take(rows.codes), sep=sep)
        if len(empty := context.objects[rows.lengths == 0]):
            _warn(f"The single format loses the empty rows {mention(empty)}, so supports change.")
    else:
        lines = texts.join(rows, texts.quote(spelled), sep)
        if ids:
            lines = pc.if_else(rows.lengths > 0, texts.paste(names, lines, sep=sep), names)
    misread = r"^NA$|\n" if format == "single" else r"^NA$|\n|^\s|\s$"
    if len(awkward := labels[texts.matching(spelled, misread)]):
        _warn(f"arules' read.transactions drops or changes the labels {mention(awkward)}.")
    written = lines.to_pylist()
    layout = _Layout(format, id_column=0 if ids else None, ending=files.ending(path))
    if not _opens_unaided(written[: doubts.SAMPLE], layout):
        written = [line and line + sep for line in written]  # see _LITERAL; arules ignores it
    files.write_lines(path, written)


def _opens_unaided(lines: list[str], layout: _Layout) -> bool:
    """Tell whether our lines raise no doubt, and the first does not pass for a header."""
    if layout.is_table and lines and _is_usual_header(re.findall('"(.*?)"', lines[0])):
        return False
    try:
        _read("\n".join(lines).encode(), layout)
    except ValueError:
        return False
    return True


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
