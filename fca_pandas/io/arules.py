"""Files of rules and itemsets, as the R package arules writes them."""

import contextlib
import dataclasses
import io
import re
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association import exchange
from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames.consistency import StatedMeasures, shares
from fca_pandas.frames.measures import ARULES_PREFIX, FORMULAS, MLXTEND
from fca_pandas.frames.schema import MEASURES
from fca_pandas.io import files, results, texts, workbooks
from fca_pandas.io.files import File
from fca_pandas.io.printed_sets import Notation, refuse
from fca_pandas.io.texts import Texts

# Where labels hold commas, or seem to, we add a column in which nothing can be mistaken.
_EXACT, _TABBED = "tabbed", Notation(item_sep="\t", rule_sep="\t\t")
_LAYOUTS = (["rules"], ["rule"], ["LHS", "RHS"], ["items"])
_USUAL = ("support", "confidence", "coverage", "lift", "count")

# arules' names for our measures, and its measures that have no formula here. Those get a prefix,
# so that they cannot pass for fresh ones after `score`.
_FOREIGN = """allConfidence boost casualConfidence casualSupport centeredConfidence
    collectiveStrength confirmedConfidence counterexample crossSupportRatio doc hyperConfidence
    hyperLift implicationIndex importance improvement kappa lambda leastContradiction lerman LIC
    maxconfidence mutualInformation ralambondrainy RLD rulePowerFactor sebag stdLift table.n00
    table.n01 table.n10 table.n11 varyingLiaison"""
_OURS = {
    "coverage": "premise_support",
    "rhsSupport": "conclusion_support",
    **{re.sub("_(.)", lambda x: x[1].upper(), name): name for name in FORMULAS.keys() - MLXTEND},
    **{name: ARULES_PREFIX + name for name in _FOREIGN.split()},
}
_MEASURES = (*_USUAL, *MLXTEND, *(name for name, ours in _OURS.items() if ours in FORMULAS))


def read_arules(
    path: File,
    *,
    items: Iterable[Hashable] | None = None,
    sep: str | None = None,
    set_start: str = "{",
    set_end: str = "}",
    item_sep: str | None = None,
    rule_sep: str = " => ",
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read rules or itemsets that R saved with `write`, `write.csv` or `write.csv2`.

    Parameters
    ----------
    path : str, path or buffer
        Delimited text or a workbook. A path may end in `.gz`, `.bz2` or `.xz`.
    items : iterable of labels, optional
        All labels (`itemLabels` in R). They are needed only if some hold a comma outside an
        interval such as `[17,31)`, since arules does not escape it.
    sep : str, optional
        The separator of columns. By default it is that of the header.
    set_start, set_end, item_sep, rule_sep : str, optional
        The options of the same names that were given to `DATAFRAME`. Without `item_sep`, sets are
        split at commas, and a comma that may be part of a label is refused.
    encoding : str, default "utf-8"
        The encoding of the file.

    Returns
    -------
    DataFrame
        A rule frame or an itemset frame. Measures get this package's names, as `coverage` becomes
        `premise_support`, or the prefix `arules_` if it has none. `conclusion_support` is worked
        out from the lift, and other columns are kept.

    See Also
    --------
    read_mlxtend : Read what pandas saved.
    read_transactions : Read arules' baskets.

    Examples
    --------
    >>> _ = open("rules.csv", "w").write('"rules","support"\\n"{age=[17,31),tea} => {007}",0.25')
    >>> fca.read_arules("rules.csv")
                  premise conclusion  support
    0  {age=[17,31), tea}      {007}     0.25
    """
    with files.reading(path) as data:
        if not workbooks.is_workbook(data):
            text = files.decode(data, encoding)
            if len(text) < 9 and text.strip() == '""':  # all that `write` leaves of no rules
                empty = pd.DataFrame(dict.fromkeys(MEASURES, np.empty(0))).astype({"count": int})
                return exchange.result_frame([SetArray.of([])] * 2, empty)
            if re.search(r"(?m)^\[1\] +\{", text[:10_000]):
                raise ValueError(
                    "It holds what inspect() printed, which is rounded and wrapped for the screen. "
                    "In R, save the result with write(x, file)."
                )
            if '"{' not in text:
                data = files.Decoded(_quote_sets(text).encode())
        frame, names, lines = results.read_results(data, _LAYOUTS, _MEASURES, sep, encoding)
        # The table of inspect() numbers its rows as "[1]", has a column of arrows without a name,
        # and may put a space after each comma.
        inspected = bool(len(frame)) and re.search(r"\[\d+\]|=>", str(frame.index[0])) is not None
        notation = Notation(set_start, set_end, item_sep, rule_sep, spaced=inspected)
        if inspected or frame.index.dtype.kind == "i":  # R's row numbers
            frame = frame.reset_index(drop=True)
        sets = _pop_sets(frame, names, lines, notation, items)
        numeric = frame.select_dtypes("number").columns
        frame = frame.rename(columns={name: _OURS[name] for name in numeric if name in _OURS})
        return exchange.result_frame(sets, _complete(frame))


def _quote_sets(text: str) -> str:
    """Add the quotes that `quote=FALSE` left out: round each side, or round the whole rule."""
    two_columns = re.search(r"(?im)^[^{\n]*\brhs\b", text[:10_000])
    end = r"[\t;,| ](?:=>[\t;,| ])?\{|[^}\n]*$" if two_columns else r"[^}\n]*$"
    pattern = rf"(?m)(?<![^\t;,| \n])\{{.*?\}}(?={end})"
    return re.sub(pattern, lambda match: '"' + match[0].replace('"', '""') + '"', text)


def _pop_sets(
    frame: pd.DataFrame,
    names: list[str],
    lines: Ints,
    notation: Notation,
    items: Iterable[Hashable] | None,
) -> list[SetArray]:
    """Take the columns of printed sets out of the frame, and return the sets."""
    printed = [results.texts_in(frame.pop(name)) for name in names]
    itemsets = names == ["items"]
    if _EXACT in frame.columns:
        return _TABBED.parse(results.texts_in(frame.pop(_EXACT)), lines, items, not itemsets)
    notation = dataclasses.replace(notation, mined="closed" if itemsets else "all")
    sets = notation.parse(printed, lines, items, rules=not itemsets and len(names) == 1)
    if itemsets and items is None and notation.item_sep is None:
        fault = (
            "is listed twice, as when two sets print alike because a label holds a comma. In R, "
            "use write.csv(DATAFRAME(x, itemSep = '|'), file), and pass item_sep='|' here. If the "
            "repeat is meant, pass item_sep=','"
        )
        repeats = texts.index_of(printed[0]).duplicated() & (sets[0].lengths > 1)
        refuse(repeats, printed[0], lines, fault)
    return sets


def _complete(measures: pd.DataFrame) -> pd.DataFrame:
    """Add the supports of the sides, and restore from the counts what R cut to 15 digits."""
    with contextlib.suppress(ValueError):  # itemsets, or rules with few measures
        known = shares(measures)
        measures = measures.assign(
            premise_support=known.premise, conclusion_support=known.conclusion
        )
    n = StatedMeasures(measures).table_size()
    if n and n < 2**53 and np.allclose(measures.support, measures["count"] / n, 0, 1e-14):
        return exchange.with_counts(measures, n)
    return measures


def write_arules(frame: pd.DataFrame, rules: bool, path: File, allow_formulas: bool) -> None:
    """Write rules or itemsets as CSV in arules' notation, with its names for the measures."""
    workbooks.refuse(path, "to_arules")
    sets, others = exchange.result_sets(frame, rules, "arules")
    sets = texts.used_labels(*sets)
    labels = texts.spell(
        sets[0].dtype.universe, "arules' notation", r"^$|\t", "be empty or hold a tab"
    )
    measured = set(MEASURES) <= set(others.columns) and (others["count"] > 0).all()
    if measured and not StatedMeasures(others).are_rounded().any():
        others = others.drop(columns="conclusion_support")  # the lift tells it
    theirs = {ours: name for name, ours in _OURS.items()}
    others = others.set_axis(pd.Index([theirs.get(x, str(x)) for x in others], "str"), axis=1)
    reserved = others.columns.str.fullmatch(f"(?i)rules?|lhs|rhs|items|{_EXACT}")
    if taken := others.columns[reserved | others.columns.duplicated()].tolist():
        raise ValueError(f"The column {taken[0]!r} would be mistaken for another. Rename it.")

    printed = Notation().print(sets, labels)
    columns = {"rules" if rules else "items": printed}
    usual = [name for name in _USUAL if name in others.columns]
    for name in *usual, *others.columns.difference(usual, sort=False):
        if others[name].dtype.kind in "biuf":
            columns[name] = pa.array(others[name])
        else:
            columns[name] = results.texts_in(others[name].astype("string"))
            texts.check_formulas(columns[name], allow_formulas)
    texts.check_formulas(texts.texts_of(list(columns)), allow_formulas)
    if _is_doubtful(sets, labels, printed):
        columns[_EXACT] = _TABBED.print(sets, labels)
    csv.write_csv(pa.table(columns), buffer := io.BytesIO())
    files.write_bytes(path, buffer.getvalue())


def _is_doubtful(sets: list[SetArray], labels: Texts, printed: Texts) -> bool:
    """Tell whether R or `read_arules` could not read the printed sets back."""
    if texts.matching(labels, r",|[\[(][^\])]*$|\} => \{").any():
        return True
    itemsets, pieces = len(sets) == 1, Sets.concat([array.sets for array in sets])
    last_column = np.arange(pieces.n - len(printed), pieces.n)
    doubts = Notation(mined="closed" if itemsets else "all").doubts(
        pieces, labels, ",", last_column
    )
    repeats = itemsets and (sets[0].duplicated() & (sets[0].lengths > 1)).any()
    return bool(doubts.any() or repeats)
