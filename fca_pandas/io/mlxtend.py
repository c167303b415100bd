"""Tables of itemsets, rules or concepts that pandas saved as CSV, Excel, JSON or Parquet."""

import dataclasses
import re
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association.exchange import METRICS, OUR_SETS, SETS, from_mlxtend, set_names
from fca_pandas.core._jit import Ints
from fca_pandas.frames.plain_text import are_formulas
from fca_pandas.frames.schema import MEASURES, numbers
from fca_pandas.io import files, parquet, results
from fca_pandas.io.files import File
from fca_pandas.io.printed_sets import Notation, all_match, is_python, parse_python, refuse
from fca_pandas.io.texts import Texts, are_filled, matching, texts_of

_LAYOUTS = (["extent", "intent"], *SETS)
_POSITION = r"(0|[1-9][0-9]{0,8})"
_LEVEL = re.compile(r" \[[^\[\],]+\]$")
_MEASURES = (*METRICS, *MEASURES, "freq")


def read_mlxtend(
    path: File,
    columns: Iterable[Hashable] | None = None,
    *,
    n: int | None = None,
    items: Iterable[Hashable] | None = None,
    item_sep: str | None = None,
    sep: str | None = None,
    sheet: int | str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read saved itemsets or rules of mlxtend or Spark, or a saved frame of this package.

    Sets may be written as `frozenset({'a', 'b'})`, `['a', 'b']`, `['a' 'b']`, `[a, b]` or `a, b`.
    Nothing in the file is evaluated.

    Parameters
    ----------
    path : str, path or buffer
        Delimited text, an `.xlsx` workbook, JSON, Parquet or Feather. A path may also end in
        `.gz`, `.bz2` or `.xz`.
    columns : iterable of labels, optional
        The columns of the mined frame, if the sets hold positions.
    n : int, optional
        The number of rows that were mined. With it, the result has a column `count`.
    items : iterable of labels, optional
        All labels, if they were joined without quotes and some hold a comma or are not text.
    item_sep : str, optional
        The text between joined labels. By default it is a comma, with or without a space, and a
        comma that may be part of a label is refused.
    sep : str, optional
        The separator of columns. By default it is that of the header.
    sheet : int or str, optional
        The position or name of a worksheet. By default it is the first that holds a table.
    encoding : str, default "utf-8"
        The encoding of a text file.

    Returns
    -------
    DataFrame
        An itemset, rule or concept frame, with the index that was saved.

    See Also
    --------
    from_mlxtend : Convert a table that is in memory.
    read_arules : Read what R saved.

    Examples
    --------
    >>> pd.DataFrame({"support": [0.5], "itemsets": [frozenset({"007", "NA"})]}).to_csv("sets.csv")
    >>> fca.read_mlxtend("sets.csv")
         itemset  support
    0  {007, NA}      0.5
    """
    with files.reading(path) as data:
        frame, lines = _load(data, files.ending(path), sep, sheet, encoding)
        names = set_names(frame)
        printed = {
            name: results.texts_in(frame[name])
            for name, dtype in frame.dtypes.items()
            if dtype.kind in "OU" and pd.api.types.infer_dtype(frame[name]) == "string"
        }
        for name, texts in printed.items():
            if name == "extent" and names == ["intent"]:
                frame[name] = _extents(texts, lines, item_sep, frame.get("count"))
            elif name not in names and all_match([texts], r"^frozenset\("):
                (frame[name],) = parse_python([texts], lines)
        if set(names) <= set(printed):
            sets = _parse([printed[name] for name in names], names, lines, items, item_sep)
            if columns is not None and items is None:
                sets = list(map(_as_positions, sets))
            frame = frame.assign(**dict(zip(names, sets, strict=True)))
        try:
            return from_mlxtend(frame, columns, n=n)
        except TypeError as error:  # it is the file that is at fault, not the call
            raise ValueError(error) from None


def _load(
    data: bytes, ending: str, sep: str | None, sheet: int | str | None, encoding: str
) -> tuple[pd.DataFrame, Ints]:
    """Return the table in a file of any format, and the line or number of each row."""
    if ending in (".parquet", ".pq", ".feather") or data.startswith((b"PAR1", b"ARROW1")):
        frame = parquet.read_arrow(data)
    elif ending in (".json", ".jsonl") or (sep is None and re.match(rb'\s*(\[\s*)?\{\s*"', data)):
        frame = _read_json(files.decode(data, encoding))
    else:
        frame, _, lines = results.read_results(data, _LAYOUTS, _MEASURES, sep, encoding, sheet)
        return frame, lines
    return frame, np.arange(len(frame)) + 1


def _read_json(text: str) -> pd.DataFrame:
    """Read one record a line, or any `orient` of `to_json` that names the columns.

    `pd.read_json` would have to be told the orient, and took 1.4 times as long for records.
    """
    if re.match(r'\s*\{(.*\}\s*\n\s*\{|"(?!columns")[^"]*": ?[^{ ])', text):
        text = "[" + re.sub(r"\}(?=\s*\n\s*\{)", "},", text) + "]"
    data = files.parse_json(text)
    try:
        if isinstance(data, list):
            frame = pd.DataFrame(data)
        elif "data" in data:
            frame = pd.DataFrame(data["data"], data.get("index"), data.get("columns"))
            frame = frame.set_index("index").rename_axis(None) if "index" in frame else frame
        else:
            by_column = any(set(names) <= set(data) for names in SETS)
            frame = pd.DataFrame.from_dict(data, "columns" if by_column else "index")
            if frame.index.astype("str").str.fullmatch(_POSITION).all():  # keys are always text
                frame.index = frame.index.astype(np.int64)
        if {"conviction", "confidence"} <= set(frame.columns):  # JSON has null for infinity
            certain = frame.conviction.isna() & (numbers(frame, "confidence") == 1)
            frame["conviction"] = np.where(certain, np.inf, numbers(frame, "conviction"))
    except (TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"It is not a table as to_json saves one ({error}).") from None
    return frame


def _parse(
    columns: list[Texts],
    names: list[str],
    lines: Ints,
    items: Iterable[Hashable] | None,
    item_sep: str | None,
) -> list[SetArray]:
    """Return the sets in columns of text, which are all in one form."""
    if is_python(columns, joined=item_sep is not None):
        return parse_python(columns, lines)
    ours = names in OUR_SETS or names == ["extent"]
    start = end = ""
    items = None if items is None else list(items)
    if _are_wrapped(columns, "{", "}", items):  # as this package prints sets, always with a space
        start, end, item_sep = "{", "}", item_sep or (", " if ours else None)
    elif not ours and _are_wrapped(columns, "[", "]", items):  # as Spark does
        start, end = "[", "]"
    if ours:  # to_text puts a space before what a spreadsheet would run
        columns = [
            pc.if_else(are_formulas(x), pc.replace_substring_regex(x, r"(?s)^ (.*)", r"\1"), x)
            for x in columns
        ]
    elif not start:  # mlxtend has no empty sets
        for texts in columns:
            refuse(~are_filled(texts), texts, lines, "is no set. Fill it in, or remove the line")
    notation = Notation(start, end, item_sep, spaced=True, graded=ours)
    if names != ["extent"]:
        notation = dataclasses.replace(notation, mined="all" if names == ["itemsets"] else "closed")
    sets = notation.parse(columns, lines, items)
    labels = sets[0].dtype.universe
    if names in OUR_SETS and items is None and (named := [x for x in labels if _LEVEL.search(x)]):
        raise ValueError(
            f"The label {named[0]!r} may end in the name of a level, whose degree the file does "
            "not tell. Save the frame with to_csv alone, or pass the list of all labels as items=."
        )
    return sets


def _are_wrapped(columns: list[Texts], start: str, end: str, items: list[Hashable] | None) -> bool:
    """Tell whether the marks stand round each set, and not round each label as in `[a], [b]`."""
    if not all_match(columns, rf"(?s)^\{start}.*\{end}$"):
        return False
    is_label = items and np.any(pc.is_in(columns[0], texts_of(map(str, items))))
    return not is_label and not any(
        matching(texts, rf"\{end} *[,;|] *\{start}").any() for texts in columns
    )


def _extents(texts: Texts, lines: Ints, item_sep: str | None, counts: pd.Series | None) -> SetArray:
    """Return the extents. An object whose name was split at a comma shows in the count."""
    if is_python([texts], joined=item_sep is not None):
        return parse_python([texts], lines)[0]
    (extents,) = _parse([texts], ["extent"], lines, None, item_sep or ", ")
    if counts is not None and item_sep is None:
        whole = np.bincount(extents.sets.owners, extents.degrees == 1, len(extents))
        fault = (
            "has more objects than the count, so a name may hold a comma. Save the concepts with "
            "to_csv alone, or with to_text(sep='|') and pass item_sep='|' here"
        )
        refuse(whole > counts.to_numpy(), texts, lines, fault)
    return extents


def _as_positions(sets: SetArray) -> SetArray:
    """Turn joined digits into the positions that they stand for."""
    universe = sets.dtype.universe
    if all(isinstance(x, str) and re.fullmatch(_POSITION, x) for x in universe):
        return SetArray(sets.sets, SetDtype(universe.astype(np.int64)))
    return sets
