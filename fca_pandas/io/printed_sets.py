"""Sets as text: printed by Python, or joined without escaping, as in `{a,b} => {c}` and `a, b`.

Python's text, such as `frozenset({'a'})`, is parsed and never evaluated. Joined labels cannot
always be told apart, so `Notation` refuses a comma that may be part of a label.
"""

import ast
import dataclasses
import functools
import re
import warnings
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fca_pandas.arrays.labels import as_universe, factorize, object_array
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import from_codes, from_members
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets, offsets_of
from fca_pandas.io.texts import Texts, are_filled, index_of, join, matching, paste, texts_of

_Known: TypeAlias = dict[str, Hashable] | None  # the caller's labels, by their text

_BOUND = r" *[-+]?(?:Inf|inf|[\d.]+(?:e[-+]?\d+)?)"
INTERVAL_START, INTERVAL_END = rf"[\[(]{_BOUND}", rf"{_BOUND} *[\])]"
_INTERVAL = f"({INTERVAL_START}),({INTERVAL_END})"
_DEGREE = r" \[(0\.\d+|\d+/[1-9]\d*|[\d.]+e-\d\d)\]$"
_OTHER_SEPARATORS = r" *[;|] *| [+&] "
_ADVICE = "Pass the list of all labels as items= (in R: itemLabels)"

_ATOM = r"""u?'(?:[^'\\\n]|\\.)*+'|u?"(?:[^"\\\n]|\\.)*+"|-?\d[\d.]*+(?:e[-+]?\d++)?+|True|False"""
_SCALAR = rf"(?:(?:np\.\w+|Timestamp)\((?:{_ATOM})\)|{_ATOM})"
_MEMBER = rf"{_SCALAR}|\((?:{_SCALAR},? ?)*+\)"
_MEMBERS = rf"\s*+(?:(?:{_MEMBER})(?:\s*+,\s*+|\s++|(?=[\])}}])))*+"  # NumPy prints no commas
_CRISP = re.compile(rf"(?:frozen)?set\((?:[{{\[]{_MEMBERS}[}}\]])?\)|[{{\[(]{_MEMBERS}[}}\])]")
_GRADED = re.compile(rf"GradedSet\(\{{(?:(?:{_MEMBER}): [\d.e-]++(?:, )?)*+\}}\)")
_members = re.compile(_MEMBER).findall
_unwrap = functools.partial(re.compile(rf"np\.\w+\(({_ATOM})\)|({_ATOM})").sub, r"\1\2")


@dataclasses.dataclass(frozen=True)
class Notation:
    """How sets were printed: arules' four options, and what else is known of the writer.

    Without `item_sep`, sets are split at commas, and a comma that may be in a label is refused.
    """

    set_start: str = "{"
    set_end: str = "}"
    item_sep: str | None = None
    rule_sep: str = " => "
    spaced: bool = False  # whether the writer may have put a space after each comma
    graded: bool = False  # whether `a [0.5]` is the label `a` with a degree
    mined: Literal["all", "closed"] | None = None  # which itemsets a miner listed, if one did

    @property
    def arrow(self) -> str:
        return self.set_end + self.rule_sep + self.set_start

    def print(self, sets: list[SetArray], spelled: Texts) -> Texts:
        """Return the text of one column of sets, or of the two sides of rules."""
        inner = [join(array.sets, spelled, self.item_sep or ",") for array in sets]
        return paste(self.set_start, paste(*inner, sep=self.arrow), self.set_end)

    def parse(
        self, texts: Texts, lines: Ints, items: Iterable[Hashable] | None, rules: bool = False
    ) -> list[SetArray]:
        """Return the sets in a column of text or a list of such, or the two sides of `rules`.

        `items`, the labels that may occur, settle where to split. `lines` are for messages.
        """
        known = None if items is None else {str(label): label for label in items}
        columns = texts if isinstance(texts, list) else [texts]
        sides = [self._unwrap(column, lines, rules) for column in columns]
        if rules:
            sides = self._sides(sides[0], lines, known)
        distinct, first_lines, rows = distinct_cells(sides, lines)
        if known is None:
            pieces, labels = self._split(distinct, first_lines, rows[-1])
        else:
            pieces, labels = self._match(distinct, first_lines, known)
        sets = self._sets(pieces, labels, known)
        return [sets.take(part) for part in rows]

    def _unwrap(self, texts: Texts, lines: Ints, rules: bool) -> Texts:
        """Take off the marks at both ends."""
        if not (self.set_start or self.set_end or rules):
            return texts
        if self.set_start.strip() and self.set_end.strip():
            texts = pc.utf8_trim_whitespace(texts)
        marks = [self.set_start, *([self.arrow] if rules else []), self.set_end]
        fault = (
            f"is not of the form {'...'.join(marks)}. If it was written with other marks, pass "
            "them as set_start=, set_end=, item_sep= and rule_sep="
        )
        refuse(~matching(texts, f"(?s)^{'.*'.join(map(re.escape, marks))}$"), texts, lines, fault)
        return pc.utf8_slice_codeunits(texts, len(self.set_start), -len(self.set_end) or None)

    def _sides(self, rules: Texts, lines: Ints, known: _Known) -> list[Texts]:
        """Cut each rule at its arrow: among several, at the one with labels on both sides."""
        arrow = self.arrow
        wrong = np.array(pc.count_substring(rules, arrow)) > 1
        if known is not None and wrong.any():
            readings = self._reader(known)
            marked = pc.replace_substring(rules, arrow, "\0").to_pylist()
            for row in np.flatnonzero(wrong):
                parts = marked[row].split("\0")
                cuts = [
                    (arrow.join(parts[:i]), arrow.join(parts[i:])) for i in range(1, len(parts))
                ]
                fit = [cut for cut in cuts if all(map(readings, cut))]
                if len(fit) == 1:
                    marked[row], wrong[row] = "\0".join(fit[0]), False
            refuse(wrong, rules, lines, "has no single reading with items=. Rename the labels")
            rules, arrow = texts_of(marked), "\0"
        refuse(wrong, rules, lines, f"holds {arrow!r} more than once. {_ADVICE}")
        halves = pc.split_pattern(rules, arrow)
        return [pc.list_element(halves, side) for side in (0, 1)]

    def _split(self, texts: Texts, lines: Ints, last_column: Ints) -> tuple[Sets, pd.Index]:
        """Split at each separator, but for the comma of an interval such as `[17,31)`."""
        marked = pc.replace_substring_regex(texts, _INTERVAL, "\\1\0\\2")  # no text holds a null
        sep = self.item_sep or (", " if self.spaced and matching(marked, ", ").any() else ",")
        parts = pc.split_pattern(pc.if_else(are_filled(marked), marked, None), sep)
        members = pc.dictionary_encode(parts.flatten())  # pandas 2 would compare only up to a null
        offsets = offsets_of(np.array(pc.list_value_length(parts).fill_null(0)))
        pieces = Sets.of(offsets, np.array(members.indices))
        if self.item_sep is None:
            doubts = self.doubts(pieces, members.dictionary, sep, last_column)
            first = marked[doubts.argmax()].as_py() if doubts.any() else ""
            other = re.search(_OTHER_SEPARATORS, first.partition(sep)[0])
            fault = (
                f"has a comma or separator that may be part of a label. {_ADVICE}, or else the "
                f"text that stands between labels, as in item_sep={other[0] if other else sep!r}"
            )
            refuse(doubts, texts, lines, fault)
        codes, labels = factorize(index_of(pc.replace_substring(members.dictionary, "\0", ",")))
        return Sets.of(offsets, codes[pieces.codes]), labels

    def doubts(self, pieces: Sets, labels: Texts, sep: str, last_column: Ints) -> Flags:
        """Tell which sets may have been split wrongly at `sep`.

        `pieces` has the members of each set in the order written, as positions in `labels`.
        `last_column` has the numbers of the sets that are conclusions or itemsets.
        """
        codes, owners = pieces.codes.astype(np.int64), pieces.owners
        commas = np.flatnonzero(owners[:-1] == owners[1:])
        left, right = codes[commas], codes[commas + 1]
        occurrences = np.bincount(codes, minlength=len(labels))
        ends_a_set = (occurrences > np.bincount(left, minlength=len(labels)))[left]
        starts_a_set = (occurrences > np.bincount(right, minlength=len(labels)))[right]
        proven = ends_a_set & starts_a_set  # other sets show that this comma parts two labels
        if self.graded:
            proven |= matching(labels, _DEGREE)[left]
        doubtful = np.zeros(pieces.n, bool)
        unproven = np.flatnonzero(~proven)
        odd = unproven[_reads_as_one(labels, left[unproven], right[unproven], sep)]
        doubtful[owners[commas[odd]]] = True
        if self.spaced:
            # Where no comma is seen to part two labels, any mark in a label may be the separator.
            marks = ""
            if not proven.any():
                marks = "," if len(commas) else r"[,;|]| \+ "
            doubtful[owners[_reads_as_several(labels, marks)[codes]]] = True

        # A miner lists each item alone too. If all in the last column do stand alone, but for a
        # run that is never parted, that run looks like one label. Among closed sets, `b` may well
        # come only after `a`, so there `a` must also come only before `b`.
        last = np.bincount(last_column, minlength=pieces.n) > 0
        if self.mined and len(unproven) and (pieces.lengths[last] == 1).any():
            leads = _one_partner(left, right) & ~ends_a_set
            follows = _one_partner(right, left) & ~starts_a_set
            tied = (leads | follows if self.mined == "all" else leads & follows) & ~proven
            runs = last & (np.bincount(owners[commas[~tied]], minlength=pieces.n) == 0)
            if np.isin(codes[last[owners]], codes[runs[owners]]).all():
                doubtful |= runs & (pieces.lengths > 1)
        return doubtful

    def _match(
        self, texts: Texts, lines: Ints, known: dict[str, Hashable]
    ) -> tuple[Sets, pd.Index]:
        """Split each text in the one way that gives known labels."""
        readings = list(map(self._reader(known), texts.to_pylist()))
        ways = np.array([len(found) for found in readings], np.int64)
        fault = "holds a label that is not in items=, or labels with an item_sep= between them"
        refuse(ways == 0, texts, lines, fault)
        fault = "can be read in two ways, even with items=. Pass item_sep= too, or use another one"
        refuse(ways > 1, texts, lines, fault)
        codes, labels = factorize(index_of(texts_of([x for found in readings for x in found[0]])))
        return Sets.of(offsets_of([len(found[0]) for found in readings]), codes), labels

    def _reader(self, known: dict[str, Hashable]) -> Callable[[str], list[list[str]]]:
        """Make a function that gives up to two ways to read a text as a row of known labels."""
        sep = re.compile(
            re.escape(self.item_sep) if self.item_sep else ", ?" if self.spaced else ","
        )
        longest = max((len(sep.split(label)) for label in known), default=1)

        def readings(text: str) -> list[list[str]]:
            gaps = [gap.span() for gap in sep.finditer(text)] + [(len(text), len(text))]
            # Where the next label may start, each with the ways to read all before it.
            starts: list[tuple[int, list[list[str]]]] = [(0, [[]])]
            for stop, resume in gaps if text else []:
                found = [
                    [*way, label]
                    for start, ways in starts
                    if (label := text[start:stop]) in known
                    or self._member(label, known)[0] in known
                    for way in ways
                ]
                starts = [*starts, (resume, found[:2])][-longest:]
            return starts[-1][1]

        return readings

    def _member(self, text: str, known: _Known) -> tuple[str, float]:
        """Return the text of a member's label, and its degree."""
        if self.graded and text not in (known or ()):
            return split_degree(text)
        return text, 1.0

    def _sets(self, pieces: Sets, texts: pd.Index, known: _Known) -> SetArray:
        """Turn the pieces into sets of labels, which have degrees if the pieces state any."""
        if known is None and not (self.graded and matching(texts_of(texts), _DEGREE).any()):
            return SetArray(*from_codes(pieces.lengths, pieces.codes, texts, None))
        members = [self._member(text, known) for text in texts]
        labels = object_array(text if known is None else known[text] for text, _ in members)
        degrees = np.array([degree for _, degree in members])
        sets = SetArray(*from_members(pieces.lengths, labels[pieces.codes], degrees[pieces.codes]))
        if known is None:
            return sets
        universe = as_universe(pd.Index(list(known.values()), object)).infer_objects()
        return sets.recode(sets.dtype.replace(universe=universe))


def split_degree(text: str) -> tuple[str, float]:
    """Return the label and the degree of a member that is printed as `a` or as `a [0.5]`."""
    if degree := re.search(_DEGREE, text):
        return text[: degree.start()], float(Fraction(degree[1]))
    return text, 1.0


def _reads_as_one(labels: Texts, left: Ints, right: Ints, sep: str) -> Flags:
    """Tell which pairs of neighbours are like `size (S,M)`, `nuts, salted` or `price=1,000`."""
    if not len(left):  # most files leave no pair to test, and the patterns take time to compile
        return np.zeros(0, bool)
    odd = matching(labels, r"^$|[\[(][^\])]*$")[left] | matching(labels, "^( |$)")[right]
    if sep != ",":
        return odd
    ends_in_number = matching(labels, r"(^|\D)([1-9]\d{0,3}|0)$")[left]
    starts_with_number = matching(labels, r"^\d{1,3}([^\d=]|$)")[right]
    is_number = matching(labels, r"^([1-9]\d*|0)$")  # as are the two labels in `17,204`
    return odd | (ends_in_number & starts_with_number & ~(is_number[left] & is_number[right]))


def _reads_as_several(labels: Texts, marks: str) -> Flags:
    """Tell which labels hold the pattern `marks`, or are other labels joined, as in `a|b`."""
    parts = pc.split_pattern_regex(labels, f" *, *|{_OTHER_SEPARATORS}")
    unknown = ~np.array(pc.is_in(parts.flatten(), labels), bool)
    strangers = np.bincount(np.array(pc.list_parent_indices(parts))[unknown], minlength=len(labels))
    made_of_labels = (np.array(pc.list_value_length(parts)) > 1) & (strangers == 0)
    return made_of_labels | matching(labels, marks) if marks else made_of_labels


def _one_partner(codes: Ints, partners: Ints) -> Flags:
    """Tell for each pair whether its code has that same partner in all pairs."""
    some_partner = np.empty(codes.max(initial=0) + 1, partners.dtype)
    some_partner[codes] = partners
    return ~np.isin(codes, codes[some_partner[codes] != partners])


def distinct_cells(columns: list[Texts], lines: Ints) -> tuple[Texts, Ints, list[Ints]]:
    """Return the distinct cells, a line for each, and each column as positions among them.

    Many rules share few sides, so each distinct one is parsed once.
    """
    encoded = pc.dictionary_encode(pa.concat_arrays(columns))
    numbers = np.array(encoded.indices, np.int64)
    first_lines = np.full(len(encoded.dictionary), lines.max(initial=0))
    np.minimum.at(first_lines, numbers, np.tile(lines, len(columns)))
    return encoded.dictionary, first_lines, np.split(numbers, len(columns))


def refuse(wrong: Flags, texts: Texts, lines: Ints, fault: str) -> None:
    """Raise an error that names the first wrong cell and its line, if there is one."""
    if wrong.any():
        row = np.flatnonzero(wrong)[lines[wrong].argmin()]
        raise ValueError(f"In line {lines[row]}, {texts[row].as_py()[:200]!r} {fault}.")


def is_python(columns: list[Texts], joined: bool = False) -> bool:
    """Tell whether the cells are Python's text, and not labels that were joined without quotes.

    If the caller says that they are `joined`, brackets alone do not outweigh that.
    """
    quoted = r"""^\s*((frozenset|GradedSet)\(|[\[{(]\(?(u?['"]|np\.))"""
    if joined:
        return all_match(columns, quoted)
    numbers = r"^(set\(\)|\[[-\d\s,.]*\]|\{[-\d\s,.]*\})$"
    tuples = r"(?s)^\(.*\)$"  # if they hold no numbers, they are refused as screen output
    has_quotes = any(matching(texts, quoted).any() for texts in columns)
    return has_quotes or all_match(columns, f"{numbers}|{tuples}")


def all_match(columns: list[Texts], pattern: str) -> bool:
    """Tell whether every cell has the pattern. Most often the first one says no."""
    return all(matching(texts, pattern).all() for texts in [columns[0][:1], *columns])


def parse_python(columns: list[Texts], lines: Ints) -> list[SetArray]:
    """Return the sets in some columns of text. `lines` are for messages."""
    distinct, first_lines, rows = distinct_cells(columns, lines)
    label, graded = functools.cache(_label), bool(matching(distinct, r"^GradedSet\(").any())
    with warnings.catch_warnings(action="ignore"):  # of odd escapes in a literal
        cells = [_cell(text.strip(), label, graded) for text in distinct.to_pylist()]
    fault = (
        "is not a set of text or numbers as pandas saves one, such as frozenset({'a'}). Screen "
        "output cannot be read back: save the table with to_csv or .fca.to_parquet"
    )
    refuse(np.array([cell is None for cell in cells], bool), distinct, first_lines, fault)
    sets = SetArray.of(cells)
    return [sets.take(part) for part in rows]


def _label(member: str) -> Hashable:
    if member.startswith("Timestamp("):
        return pd.Timestamp(ast.literal_eval(member.removeprefix("Timestamp")))
    return ast.literal_eval(_unwrap(member))


def _cell(
    text: str, label: Callable[[str], Hashable], graded: bool
) -> list[Hashable] | dict[Hashable, Hashable] | None:
    """Return the members of one set, with their degrees if it has any, or None if it is no set."""
    start = text.find("(") + 1 if text[:1].isalpha() else 1
    try:
        if _CRISP.fullmatch(text):
            return list(map(label, _members(text, start)))
        if _GRADED.fullmatch(text):
            values = list(map(label, _members(text, start)))
            return dict(zip(values[::2], values[1::2], strict=True))
    except (SyntaxError, ValueError):
        return None
    if graded and re.fullmatch(r"\{.*\}", text):  # a graded set of plain words has no quotes
        return dict(map(split_degree, text[1:-1].split(", ")))
    return None
