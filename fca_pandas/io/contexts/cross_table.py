"""Cross tables in CSV and Excel: where their labels stand, and what their cells mean."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fca_pandas.arrays.chain import BINARY, Chain, rank_degrees
from fca_pandas.arrays.degree_text import is_blank, is_cross, parse_degree
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_frame
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets, crosses
from fca_pandas.io import texts, workbooks
from fca_pandas.io.delimited import Table, open_page
from fca_pandas.io.files import Source
from fca_pandas.io.texts import Texts, are_filled, bytes_in

BINARY_CSV = rb"binary CSV[\r\n]"  # conexp-clj's first line above rows without any labels

_FEWEST_ROWS = 8  # in fewer, quantities may look like ids or totals by chance
_SUMMED_ROWS = 100  # those in which a column is compared with the sum of the others

OTHER_READER = "If each line lists the items of a basket, use fca.read_transactions()."


def read_excel(source: Source) -> Context:
    """Read a cross table from a file that must be a workbook."""
    if not workbooks.is_workbook(source.data):
        raise ValueError("It is no .xlsx workbook. If it is text, pass format='csv'.")
    return read(source)


def read(source: Source) -> Context:
    """Read a cross table from delimited text or a worksheet."""
    if re.match(BINARY_CSV, source.data) and source.skip is None:
        source = source._replace(
            skip=1, header=bool(source.header), row_names=bool(source.row_names)
        )
    page = open_page(source.data, source.sep, source.skip, source.encoding, source.sheet)
    header = None if source.header is False else page.header(titled=source.skip is None)
    try:
        table = page.table(header, pad=True)
    except ValueError as error:
        raise ValueError(f"{error} {OTHER_READER}") from None
    _check_shape(table, source, page.sep)
    _check_header(table, source)
    named = _has_row_names(table, source) if source.row_names is None else source.row_names
    first = int(named)
    if not table.header_line:
        attributes = pd.RangeIndex(len(table.names) - first)
    elif "" in table.names[first:]:
        raise ValueError(
            f"Column {table.names.index('', first) + 1} has cells but no name in line "
            f"{table.header_line}. Name it, or pass header=False if that line holds cells."
        )
    else:
        attributes = texts.index_of(table.names[first:])
    cells = Cells(table.columns[first:], attributes, table.lines)
    if named and source.skip is None:
        _check_index_name(table)
    columns, chain = cells.columns(source.blank, source.counts)
    if source.counts:
        cells.check_quantities()
    if page.sep == " " and source.sep is None and cells.texts and all(map(is_cross, cells.texts)):
        raise ValueError(
            "It has only crosses and white space, which does not show the blank cells. Put a dot "
            "in each of those, or pass sep=' ' if there are none."
        )
    if named:
        if source.blank is None:
            _check_notes(table, cells)
        return Context(_objects(table), attributes, columns=columns, chain=chain)
    lines = table.lines
    if len(table.blank_lines) and 0 not in cells.values:
        # Without names or zeros, an object that has no attribute is a row of blank cells.
        if source.blank != 0:
            raise ValueError(
                f"Line {table.blank_lines[0]} has only blank cells. Remove it, or pass blank=0 if "
                "it is an object without attributes."
            )
        lines = np.union1d(lines, table.blank_lines)
        places = lines.searchsorted(table.lines).astype(np.int32)
        columns = columns._replace(codes=places[columns.codes])
    return Context(pd.RangeIndex(len(lines)), attributes, columns=columns, chain=chain)


def _check_shape(table: Table, source: Source, sep: str) -> None:
    if not table.names:
        raise ValueError("It is empty.")
    if len(table.names) == 1 and source.row_names is not False:
        raise ValueError(
            "Each line has one field. Pass sep=, or row_names=False if the table has one "
            f"attribute and no names of objects. {OTHER_READER}"
        )
    # White space does not show which cell of a short row was left blank.
    if len(table.short_lines) and (source.blank is None or sep == " "):
        remedy = "pass sep=" if sep == " " else "pass blank=0 if the missing cells mean no"
        raise ValueError(
            f"Line {table.short_lines[0]} has fewer fields than the table, so it may be cut off. "
            f"Complete or remove it, or {remedy}. {OTHER_READER}"
        )


def _check_header(table: Table, source: Source) -> None:
    """Refuse a header that could as well be the first object, unless the caller vouches for it."""
    if not table.header_line or not are_cells(table.names[1:] or table.names, source.counts):
        return
    line = table.header_line
    if source.header and (source.skip is not None or line == 1):
        return
    only_names_quoted = table.quoted[0] and not table.quoted[-1]
    # No object is without a name, so a blank corner above names marks the header.
    below_crosses = line > 1 and any(map(is_cross, table.names))  # the title may be a row too
    doubtful = below_crosses or _repeats_cells(table, source)
    if not table.names[0] and (only_names_quoted or not doubtful):
        return
    above = " With either, pass skip= with the number of lines above the table." if line > 1 else ""
    raise ValueError(
        f"Line {line} holds cells, so it may be no header: {table.names[:8]}. Pass header=True if "
        f"it names the attributes, or header=False if no line does.{above}"
    )


def _repeats_cells(table: Table, source: Source) -> bool:
    """Tell whether a text that occurs more than once in the first column could be a cell."""
    found = pc.value_counts(table.columns[0])
    repeated = found.field("values").filter(pc.greater(found.field("counts"), 1))
    return any(are_cells([text.as_py()], source.counts) for text in repeated)


def _has_row_names(table: Table, source: Source) -> bool:
    """Names are not cells, and cells repeat or are degrees. Anything between is refused."""
    if table.header_line and not table.names[0]:
        return True
    column = table.columns[0]
    if not are_cells(column[:1].to_pylist(), source.counts):
        return True
    distinct = pc.unique(column)
    if are_cells((text.as_py() for text in distinct), source.counts):
        if source.counts:  # the numbers of objects may repeat too, so only zeros are telling
            repeats = texts.matching(column, r"^0([.,]0*)?$").sum() > 1
        else:
            repeats = len(distinct) < len(column)
        if repeats or texts.matching(distinct, r"^$|^0[.,]\d*[1-9]").any():
            return False
    elif len(distinct) == len(column) or not _repeats_cells(table, source):
        return True
    raise ValueError(
        f"Its first column may hold names or cells: {column[:5].to_pylist()}. Pass row_names=True "
        "if it names the objects, or row_names=False if it is an attribute."
    )


def _objects(table: Table) -> pd.Index:
    if (nameless := ~are_filled(table.columns[0])).any():
        raise ValueError(
            f"Line {table.lines[nameless.argmax()]} has cells but names no object. Name it, or "
            "pass row_names=False if the first column is an attribute."
        )
    return texts.index_of(table.columns[0])


def _check_index_name(table: Table) -> None:
    """Refuse a first row without cells below two rows of names, where pandas names the index."""
    if table.header_line < 2 or not (table.names[0] and len(table.lines)):
        return
    if not any(column[0].as_py() for column in table.columns[1:]):
        raise ValueError(
            f"Line {table.lines[0]} has no cells, and may be the name of the index below a header "
            "of two rows. Remove it, or save the table with one row of names, as after "
            f"droplevel(0, axis=1). If it is an object, pass skip={table.header_line - 1}."
        )


def _check_notes(table: Table, cells: Cells) -> None:
    """Refuse the last rows if they have no cells and may be notes, and not objects.

    A note is set apart by a blank row, or is prose: it has a colon or more words than any name.
    """
    if "" not in cells.texts or (cells.codes[:, -1] != cells.texts.index("")).any():
        return
    typed = np.flatnonzero((cells.codes != cells.texts.index("")).any(axis=0))
    if not len(typed):
        if table.names[0]:
            raise ValueError(
                f"All its cells are blank. Pass blank=0 if they mean no. {OTHER_READER}"
            )
        return
    names, end = table.columns[0], typed[-1] + 1
    breaks = np.asarray(pc.count_substring(names, "\n"))[:-1]
    below_gap = np.append(0, np.diff(table.lines) - breaks > 1)
    for sign in below_gap, *(np.asarray(pc.count_substring(names, mark)) for mark in ": "):
        if (notes := sign[end:] > sign[:end].max()).any():
            raise ValueError(
                f"Line {table.lines[end + notes.argmax()]} may be a note below the table. "
                "Remove it, or pass blank=0 if it is an object without attributes."
            )


def write_csv(context: Context, sep: str = ",") -> list[str]:
    """Write zeros and ones, which pandas, fcaR and conexp-clj all read."""
    objects, attributes = map(texts.quote, _labels(context, "a CSV file"))
    degrees, width = context.chain.degrees, len(attributes)
    spelled = texts.texts_of([np.format_float_positional(x, trim="-") for x in degrees])
    ranks = context.chain.round_up(to_frame(context).to_numpy(float).ravel())
    cells = texts.join(Sets.of(np.arange(len(objects) + 1) * width, ranks), spelled, sep)
    return [
        sep.join(["", *attributes.to_pylist()]),
        *texts.paste(objects, cells, sep=sep).to_pylist(),
    ]


def write_tsv(context: Context) -> list[str]:
    """Write as `write_csv` does, with tabs."""
    return write_csv(context, "\t")


def _labels(
    context: Context, target: str, forbidden: str = "^$", rule: str = ""
) -> list[texts.Texts]:
    if not len(context.attributes):
        raise ValueError(f"A table without attributes cannot be {target}. Write a .cxt file.")
    labels = context.objects, context.attributes
    return [texts.spell(axis, target, f"^$|{forbidden}", f"be blank{rule}") for axis in labels]


def write_excel(context: Context) -> bytes:
    """Write a workbook of crosses and blanks, or of degrees."""
    forbidden = (
        r"^[\s\pZ\x{85}]|[\s\pZ\x{85}]$|[\x01-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x[0-9a-fA-F]{4}_"
    )
    rule = ", start or end with a space, or hold a control character or its _x0000_ escape"
    objects, attributes = (x.to_pylist() for x in _labels(context, "a workbook", forbidden, rule))
    cells = to_frame(context).to_numpy(float)
    shown = cells if context.chain.graded else np.array([None, "X"])[cells.astype(int)]
    if len(cells) and not context.chain.graded and not cells[-1].any():
        shown[-1] = "."  # a last row without any cell could be taken for a note
    rows = ([name, *row.tolist()] for name, row in zip(objects, shown, strict=True))
    return workbooks.workbook([[None, *attributes], *rows])


def are_cells(texts: Iterable[str], counts: bool) -> bool:
    """Tell whether all the texts could be cells of a cross table, or with `counts` of a pivot."""
    most = math.inf if counts else 1
    return all(is_blank(text) or 0 <= parse_degree(text) <= most for text in texts)


class Cells:
    """The cells of the attributes `names`, so held that each distinct text is read only once.

    `codes` has a row for each attribute, and holds positions in `texts` and their `values`.
    """

    def __init__(self, columns: list[Texts], names: pd.Index, lines: Ints) -> None:
        self.names, self.lines = names, lines
        self.codes, self.texts = _encode(columns, len(lines))
        self.values = np.array(list(map(parse_degree, self.texts)), float)

    def columns(self, blank: float | None, counts: bool) -> tuple[Sets, Chain]:
        """Return the extent of each attribute, given the options of `read_context`."""
        degrees = np.sign(self.values) if counts else self.values.copy()
        degrees[list(map(is_blank, self.texts))] = blank or 0
        if set(degrees.tolist()) <= {0, 1}:
            ranks, chain = degrees.astype(np.uint8), BINARY
        else:
            ranks, chain = rank_degrees(degrees, lambda code: self._complaint(code, counts))
        self._check_initials()
        if blank is None and 0 in self.values and any(map(is_blank, self.texts)):
            self._check_blanks()
        present = self._having(ranks > 0)
        sets = crosses(present)
        return sets._replace(ranks=ranks[self.codes[present]]) if chain.graded else sets, chain

    def check_quantities(self) -> None:
        """Refuse a first column of a pivot that may be further ids, and a last one of totals."""
        if len(self.names) < 2 or len(self.lines) < _FEWEST_ROWS:
            return
        quantities = np.nan_to_num(self.values)
        first, top = quantities[self.codes[0]], quantities[self.codes[:, :_SUMMED_ROWS]]
        if len(np.unique(first)) == len(first) and (first % 1 == 0).all():
            doubt = f"Column {self.names[0]!r} may hold ids"
        elif len(top) > 2 and top[-1].all() and np.allclose(top[-1], top[:-1].sum(axis=0)):
            doubt = f"Column {self.names[-1]!r} may hold totals"
        else:
            return
        raise ValueError(
            f"{doubt}, and not quantities. Load the file with pandas, move ids to the index, drop "
            "any column and row of totals, and use .fca.to_baskets(cells='quantities')."
        )

    def holding(self, test: Callable[[str], bool]) -> Flags:
        """Tell which cells have a text that passes the test."""
        return self._having(np.array(list(map(test, self.texts)), bool))

    def _having(self, chosen: Flags) -> Flags:
        """Tell which cells have one of the chosen texts. For one, comparing beats looking up."""
        return self.codes == int(chosen.argmax()) if chosen.sum() == 1 else chosen[self.codes]

    def _complaint(self, code: int, counts: bool) -> str:
        if counts:
            problem = "which is not a quantity. Correct it."
        elif self.values[code] > 1:
            problem = (
                "which is above 1. Remove it if it is a total, or pass counts=True if the cells "
                "are quantities, of which any above 0 means yes."
            )
        else:
            problem = (
                "which is not a flag or a degree in [0, 1]. Correct it, or if that line is the "
                f"header, pass skip= with the number of lines above it. {OTHER_READER}"
            )
        name, line = self._first(self.codes == code)
        return (
            f"Column {name!r} holds {self.texts[code]!r} in line {line}, {problem} "
            "For a many-valued table, load it with pandas and use .fca.scale()."
        )

    def _check_initials(self) -> None:
        """A column of flags has T and F, or Y and N. One that mixes the pairs holds categories."""
        if {"t", "f", "y", "n"}.isdisjoint(map(str.lower, self.texts)):
            return
        true_false = self.holding(lambda text: text.lower() in ("t", "f")).any(1, keepdims=True)
        mixed = self.holding(lambda text: text.lower() in ("y", "n")) & true_false
        if mixed.any():
            name, line = self._first(mixed)
            raise ValueError(
                f"Column {name!r} holds Y or N in line {line}, beside T or F, so it may hold "
                "categories. Use one pair of flags, or load it with pandas and use .fca.scale()."
            )

    def _check_blanks(self) -> None:
        """Beside zeros, a blank means no only in a column of crosses."""
        blanks, crossed = self.holding(is_blank), self.holding(is_cross).any(1, keepdims=True)
        missing = blanks & ~(crossed | (blanks.all(1, keepdims=True) & crossed.any()))
        if missing.any():
            name, line = self._first(missing)
            raise ValueError(
                f"Column {name!r} has a missing value in line {line}. "
                "Fill it in, or pass blank=0 if blank cells mean no."
            )

    def _first(self, cells: Flags) -> tuple[str, int]:
        """Return the column and line of the first of some cells, in the order of reading."""
        row, column = divmod(int(cells.T.argmax()), len(cells))
        return self.names[column], self.lines[row]


def _encode(columns: list[Texts], height: int) -> tuple[NDArray[np.integer], list[str]]:
    """Return the position of each cell among the distinct texts, and those texts."""
    if not (height and columns):
        return np.zeros((len(columns), height), np.int32), []
    # Most large tables hold zeros and ones, or one mark and blanks. These need no hashing.
    if len(bytes_in(columns[0])) <= height:
        filled = np.array(list(map(are_filled, columns)))
        marks = np.concatenate(list(map(bytes_in, columns)))
        if 0 < len(marks) == np.count_nonzero(filled):
            low, high = chr(marks.min()), chr(marks.max())
            if low == high and len(marks) < filled.size:
                return filled.view(np.uint8), ["", low]
            if (low, high) == ("0", "1") and len(marks) == filled.size:
                return (marks - ord("0")).reshape(filled.shape), ["0", "1"]
    encoded = pc.dictionary_encode(pa.chunked_array(columns)).chunks
    return np.array([x.indices.to_numpy() for x in encoded]), encoded[-1].dictionary.to_pylist()
