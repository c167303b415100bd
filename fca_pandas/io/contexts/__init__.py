"""The context files of other FCA tools. Each module reads a `Source` and writes lines or bytes."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_baskets, to_frame
from fca_pandas.io import files, texts
from fca_pandas.io.contexts import cross_table, json_formats, text_formats, xml_formats
from fca_pandas.io.files import File, Source
from fca_pandas.runtime.limits import check_memory


class Format(NamedTuple):
    """How a kind of file is named, read and written. A new one needs an entry in `FORMATS`."""

    endings: tuple[str, ...]
    read: Callable[[Source], Context]
    write: Callable[[Context], list[str] | bytes]  # gives the lines of a text, or the bytes
    start: bytes | None = None  # a pattern for how such a file starts, if that tells it from others
    holds_degrees: bool = False  # if not, a graded table is refused before `write` is called


FORMATS = {
    "cxt": Format(
        (".cxt",), text_formats.read_cxt, text_formats.write_cxt, rb"B\s+(.*\s+)?\d+\s+\d"
    ),
    "cex": Format(
        (".cex",), xml_formats.read_cex, xml_formats.write_cex, rb"<(?s:.*)ConceptualSystem"
    ),
    "slf": Format((".slf",), text_formats.read_slf, text_formats.write_slf, rb"\[Lattice\]"),
    "galicia": Format(
        (".xml",), xml_formats.read_galicia, xml_formats.write_galicia, rb"<(?s:.*)(Galicia_|OBJS>)"
    ),
    "colibri": Format((".con", ".bri"), text_formats.read_colibri, text_formats.write_colibri),
    "fimi": Format((".dat", ".fimi"), text_formats.read_fimi, text_formats.write_fimi),
    "fcar": Format(
        (".json",), json_formats.read, json_formats.write, rb'{\s*"[\w-]+"\s*:', holds_degrees=True
    ),
    "csv": Format(
        (".csv", ".txt"),
        cross_table.read,
        cross_table.write_csv,
        cross_table.BINARY_CSV,
        holds_degrees=True,
    ),
    "tsv": Format((".tsv", ".tab"), cross_table.read, cross_table.write_tsv, holds_degrees=True),
    "excel": Format(
        (".xlsx", ".xlsm"),
        cross_table.read_excel,
        cross_table.write_excel,
        rb"PK\x03\x04",
        holds_degrees=True,
    ),
}


def read_context(
    path: File,
    format: str | None = None,
    *,
    baskets: bool = False,
    sheet: int | str | None = None,
    sep: str | None = None,
    skip: int | None = None,
    header: bool | None = None,
    row_names: bool | None = None,
    blank: float | None = None,
    counts: bool = False,
    encoding: str = "utf-8",
) -> pd.DataFrame | pd.Series:
    """Read a context from the file of an FCA tool, or from a cross table in CSV or Excel.

    Parameters
    ----------
    path : str, path or buffer
        A local file, which may also end in `.gz`, `.bz2` or `.xz`, or an open file or buffer.
    format : str, optional
        `"cxt"` (Burmeister), `"cex"` (ConExp), `"slf"` and `"galicia"` (Galicia's `.bin.xml`),
        `"colibri"` (`.con`, `.bri`), `"fimi"` (`.dat`, FCAalgs too), `"fcar"` (`.json`,
        conexp-clj's too), `"csv"`, `"tsv"` or `"excel"`. Default: what the file's first line or
        its ending says, and `"csv"` for a buffer that says nothing.
    baskets : bool, default False
        Return a Series of baskets, the compact form for wide and sparse data.
    sheet : int or str, optional
        Which worksheet, or which context of an XML file. Default: the first.
    sep : str, optional
        The separator of a cross table. Default: the one that the file uses.
    skip : int, optional
        The number of lines above a cross table. Default: those of a title above the header.
    header : bool, optional
        Whether the first row of a cross table names the attributes, which are numbered from 0
        otherwise. Default: it does, and a row that could as well hold cells is refused.
    row_names : bool, optional
        Whether the first column of a cross table names the objects. Default: it does unless it
        holds cells, and a column that could be either is refused.
    blank : float, optional
        What a blank or missing cell means in a cross table that does not show it, such as 0.
    counts : bool, default False
        Read a pivot of quantities, in which any number above 0 means that the object has the
        attribute.
    encoding : str, default "utf-8"
        That of a text file. XML declares its own.

    Returns
    -------
    DataFrame or Series
        Bools, or floats if there are degrees. Names stay text, except FIMI's numbers.

    See Also
    --------
    read_transactions : Read a file that lists the items of each basket.
    DataFrame.fca.to_context_file : Write these formats.

    Examples
    --------
    >>> _ = open("pond.csv", "w").write("Pond life\\n;flies;swims\\nheron;x;\\nduck;x;x")
    >>> fca.read_context("pond.csv")
           flies  swims
    heron   True  False
    duck    True   True
    """
    if blank is not None and not 0 <= blank <= 1:
        raise ValueError(f"blank must be a degree in [0, 1], not {blank!r}.")
    with files.reading(path) as data:
        chosen = _format(path, format or _format_by_start(data, path))
        context = chosen.read(
            Source(data, encoding, sheet, sep, row_names, blank, skip, header, counts)
        )
        if baskets:
            check_unique(context.attributes, "column", "Baskets cannot tell them apart.")
            return to_baskets(context)
    height, width = len(context.objects), len(context.attributes)
    what = f"A dense table of {height:,} × {width:,} cells"
    check_memory(height * width * (8 if context.chain.graded else 1), what, "Pass baskets=True")
    return to_frame(context)


def write_context(context: Context, path: File, format: str | None, allow_formulas: bool) -> None:
    """Write the context in a format, which by default is that of the file's ending."""
    chosen = _format(path, format)
    if chosen in (FORMATS["csv"], FORMATS["tsv"]):
        for labels in context.objects, context.attributes:
            texts.check_formulas(texts.texts_of(list(map(str, labels))), allow_formulas)
    if context.chain.graded and not chosen.holds_degrees:
        raise ValueError(
            f"This table has degrees, which a {chosen.endings[0]} file cannot hold. "
            "Write a .csv, .xlsx or .json file, or make the table binary, as in (df >= 0.5)."
        )
    if isinstance(written := chosen.write(context), bytes):
        files.write_bytes(path, written)
    else:
        files.write_lines(path, written)


def _format_by_start(data: bytes, path: File) -> str | None:
    """Return the format that the start of a file shows, or None if only its ending can tell.

    The start counts for more, as ConExp saves under any name. Where two formats start alike, the
    ending decides between them.
    """
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    names = [name for name, x in FORMATS.items() if x.start and re.match(x.start, start)]
    if not names:
        return None if files.name_of(path) else "csv"
    return max(names, key=lambda name: files.ending(path) in FORMATS[name].endings)


def _format(path: File, name: str | None) -> Format:
    if name is not None and name not in FORMATS:
        raise ValueError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    ending = files.ending(path)
    for key, candidate in FORMATS.items():
        if key == name or (name is None and ending in candidate.endings):
            return candidate
    endings = ", ".join(candidate.endings[0] for candidate in FORMATS.values())
    raise ValueError(f"The ending {ending!r} is none of {endings}. Use one, or pass format=.")
