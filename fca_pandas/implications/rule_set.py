"""Rules as codes: the way there from a rule frame or from typed text, and the way back.

`RuleSet` is what all reasoning works on. After it come the functions that select from a rule frame,
those that read the cases and labels which a user brings, and last the reader of typed rules.

Rules that were mined know all attributes of their table, so any other label is an error. Rules that
were written by hand know only the labels that they mention, so another label is refused only if it
looks like a misspelling. A *case* is a set of attributes: what is known about one object.
"""

from __future__ import annotations

import csv
import dataclasses
import math
import re
from collections.abc import Callable, Container, Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fca_pandas.arrays.degree_text import parse_degree
from fca_pandas.arrays.inputs import FrameLike, OneSet, SetsLike, as_pandas
from fca_pandas.arrays.labels import as_universe, mention, positions
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import in_degrees
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.arrays.set_text import format_cell
from fca_pandas.context.context import Context
from fca_pandas.context.convert import Given, as_cell, check_named, read_sets
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Flags, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.frames import schema
from fca_pandas.frames.consistency import StatedMeasures, mix_tables

OneRule: TypeAlias = str | tuple[OneSet, OneSet]
"""A rule as text, or as a pair of premise and conclusion."""

RulesLike: TypeAlias = FrameLike | OneRule | Iterable[OneRule]
"""A rule frame, one typed rule, or several. A text may hold one rule on each line."""

_ForEachSide: TypeAlias = tuple[OneSet | None, OneSet | None]  # the premise's, the conclusion's

# For an exact rule these depend only on the closure of its premise.
_LASTING_MEASURES = ("count", "support", "confidence", "premise_support")

_ARROW = "(?:->|=>|→|⇒)"
_QUOTED = re.compile(r'"[^"]*"')
# Labels such as "income=>50K" hold arrows, so one that stands apart is looked for first.
_ARROWS = (re.compile(rf"(?<!\S){_ARROW}(?!\S)"), re.compile(_ARROW))
_FORMS = "Pass a rule frame, text such as 'a, b -> c', or a list of (premise, conclusion) pairs."


@dataclasses.dataclass(frozen=True)
class RuleSet:
    """Rules whose sides are sets of codes and ranks, which `dtype` turns into labels."""

    premises: Sets
    conclusions: Sets
    dtype: SetDtype
    rows: Ints  # for each rule, the position in the frame of the rule that it came from

    @staticmethod
    def of(premises: Sets, conclusions: Sets, dtype: SetDtype) -> RuleSet:
        """Make rules that come from no frame, and so are numbered in order."""
        return RuleSet(premises, conclusions, dtype, np.arange(premises.n))

    @staticmethod
    def read(frame: pd.DataFrame) -> RuleSet:
        """Return the rules of a frame, whatever their confidence."""
        premises, conclusions = schema.sides(frame)
        return RuleSet.of(premises.sets, conclusions.sets, premises.dtype)

    @staticmethod
    def exact(frame: pd.DataFrame) -> RuleSet:
        """Return the rules of a frame, or refuse them if chaining them would be unsound."""
        rules = RuleSet.read(frame)
        rules.dtype.check_one_logic()
        stated = StatedMeasures(frame)
        inexact = stated.are_inexact()
        if inexact.any() and "error" in stated and schema.are_approximate(frame):
            raise ValueError(
                f"The error is above 0 in row {mention(frame.index[inexact])}. Errors add up, so "
                "chaining such dependencies is unsound. Select the exact ones with "
                '.query("error == 0").'
            )
        if inexact.any():
            shown = (stated["confidence"][inexact] != 1).all()
            exact = "confidence == 1" if shown else "support == premise_support"
            raise ValueError(
                f"The confidence is below 1 or unknown in row {mention(frame.index[inexact])}, and "
                f'chaining such rules is unsound. Select the exact ones with .query("{exact}"), '
                "or use .fca.suggest(baskets), which takes rules of any confidence."
            )
        if stated.may_be_rounded_to_exact():
            raise ValueError(
                "The measures were rounded so far that a rule with exceptions may show the "
                "confidence 1. Round last, or measure the rules anew with df.fca.score(rules)."
            )
        return rules

    @property
    def n(self) -> int:
        return self.premises.n

    @property
    def n_attributes(self) -> int:
        return len(self.dtype.universe)

    @property
    def steps(self) -> int:
        return self.dtype.chain.steps

    @property
    def itemsets(self) -> Sets:
        """Both sides of each rule together."""
        return algebra.union(self.premises, self.conclusions)

    def replace(self, **changes: Any) -> RuleSet:
        return dataclasses.replace(self, **changes)

    def take(self, rules: ArrayLike) -> RuleSet:
        """Return the rules at some positions, or where a mask is true."""
        rules = np.asarray(rules)
        rules = np.flatnonzero(rules) if rules.dtype == np.bool_ else rules.astype(np.int64)
        return RuleSet(
            self.premises.take(rules), self.conclusions.take(rules), self.dtype, self.rows[rules]
        )

    def followed_by(self, *others: RuleSet) -> RuleSet:
        """Return these rules and then others of the same dtype, numbered anew."""
        premises = Sets.concat([rules.premises for rules in (self, *others)])
        conclusions = Sets.concat([rules.conclusions for rules in (self, *others)])
        return RuleSet.of(premises, conclusions, self.dtype)

    def informative(self) -> RuleSet:
        """Return the rules whose conclusion is not empty."""
        concluding = self.conclusions.lengths > 0
        return self if concluding.all() else self.take(concluding)

    def reduced(self) -> RuleSet:
        """Return the rules without those members of a conclusion that its premise has already."""
        return self.replace(conclusions=algebra.difference(self.conclusions, self.premises))

    def recode(self, dtype: SetDtype, round_up: bool = False) -> RuleSet:
        """Return the same rules in the codes and ranks of another dtype."""
        premises, conclusions = (x.recode(dtype, round_up, "attribute").sets for x in self.sides())
        return RuleSet(premises, conclusions, dtype, self.rows)

    def sides(self) -> tuple[SetArray, SetArray]:
        """Return the premises and the conclusions with their labels."""
        return SetArray(self.premises, self.dtype), SetArray(self.conclusions, self.dtype)

    def describe(self, rule: int | np.integer) -> str:
        """Return one rule as text, for a message."""
        return " ⇒ ".join(format_cell(side[rule], self.dtype, None) for side in self.sides())

    def to_frame(
        self, source: pd.DataFrame, keep: Container[Hashable] = _LASTING_MEASURES
    ) -> pd.DataFrame:
        """Return the rules as a frame, each with the label and the cells of its row in `source`.

        Of the measures, only those in `keep` stay. A user's own columns always do.
        """
        stale = [name for name in schema.derived_columns(source) if name not in keep]
        names = source.columns[~source.columns.isin(stale)]
        dropped = source.columns.isin([*stale, "premise", "conclusion"])
        frame = source.loc[:, ~dropped].take(self.rows)
        sets = dict(zip(("premise", "conclusion"), self.sides(), strict=True))
        for position in np.flatnonzero(names.isin(list(sets))).tolist():
            frame.insert(position, names[position], sets[names[position]])
        return frame

    def measured_on(self, context: Context) -> pd.DataFrame:
        """Return rules that hold in a context as the frame that `implications` would give."""
        counts = context.counts(self.premises)
        order = np.argsort(-counts, kind="stable")
        rules = self.take(order)
        return implication_frame(context, rules.premises, rules.conclusions, counts[order])


def implication_frame(
    context: Context, premises: Sets, conclusions: Sets, counts: Ints
) -> pd.DataFrame:
    """Return the frame of rules that hold in a context, where their premises have these counts."""
    measures = schema.basic_measures(
        counts, counts, context.counts(conclusions), context.n, vacuous=1.0
    )
    dtype = context.intent_dtype
    return schema.rule_frame(SetArray(premises, dtype), SetArray(conclusions, dtype), **measures)


def lasting_measures(frame: pd.DataFrame) -> tuple[str, ...]:
    """Return the measures that stay true when the frame's exact rules rewrite one another.

    None does if a rule may be rewritten by one that holds only in another table.
    """
    return () if mix_tables(frame) else _LASTING_MEASURES


def check_comparable(first: pd.DataFrame, second: pd.DataFrame) -> None:
    """Refuse dependencies beside measured implications. Typed rules can be of either kind."""
    for rules, others in ((first, second), (second, first)):
        if (
            schema.are_dependencies(rules)
            and schema.has_measures(others)
            and not schema.are_dependencies(others)
        ):
            schema.refuse_dependencies(rules, "be compared with implications")


# Selecting rules by their attributes


def flags_of(labels: pd.Index, dtype: SetDtype) -> Flags:
    """Tell for each attribute of `dtype` whether it is among the labels."""
    return positions(labels, dtype.universe) >= 0


def mentions(sets: Sets, attributes: Flags) -> Flags:
    """Tell whether each set has any of the flagged attributes, to whatever degree."""
    return sets.where(attributes[sets.codes]).lengths > 0


def _cut_conclusions(frame: pd.DataFrame, rules: RuleSet, attributes: Flags) -> pd.DataFrame:
    """Return the rules with only these attributes in their conclusions, and what measures last."""
    cut = rules.replace(conclusions=rules.conclusions.where(attributes[rules.conclusions.codes]))
    cut = cut.informative()
    # A dependency with an error has a single conclusion, which stays or goes.
    if schema.are_approximate(frame):
        return cut.to_frame(frame)
    exactness_is_known = "confidence" in frame.columns or not schema.has_measures(frame)
    if exactness_is_known and not StatedMeasures(frame).are_inexact()[cut.rows].any():
        return cut.to_frame(frame)
    # This column stays even if it is blank, or the rules would be taken for implications.
    premise_supports = schema.measure(frame, "premise_support")[cut.rows]
    return cut.to_frame(frame, keep=()).assign(premise_support=premise_supports)


def filter_rules(
    frame: pd.DataFrame, required: _ForEachSide, forbidden: _ForEachSide, cut_to: OneSet | None
) -> pd.DataFrame:
    """Return the rows whose sides have any of their `required` attributes, and no `forbidden` one.

    A condition that is None keeps every row. With `cut_to`, the conclusions lose all other
    attributes.
    """
    rules, keep = RuleSet.read(frame), np.ones(len(frame), np.bool_)

    def flags(labels: OneSet) -> Flags:
        return flags_of(read_labels(labels, rules.dtype), rules.dtype)

    for conditions, is_required in ((required, True), (forbidden, False)):
        for side, labels in zip((rules.premises, rules.conclusions), conditions, strict=True):
            if labels is not None:
                keep &= mentions(side, flags(labels)) == is_required
    if cut_to is None:
        return frame[keep]
    return _cut_conclusions(frame, rules.take(keep), flags(cut_to))


# The cases and labels that a user brings to the rules


def check_spelling(own: pd.Index, given: pd.Index) -> None:
    """Refuse labels that are numbers in the rules and text elsewhere, or the other way round."""
    if {own.inferred_type, given.inferred_type} != {"integer", "string"}:
        return
    alike = own[own.astype(str).isin(given.astype(str))]
    if len(alike):
        ours, convert = ("text", "str") if own.inferred_type == "string" else ("numbers", "int")
        raise ValueError(
            f"The rules have labels such as {mention(alike[:1])} as {ours}, and the data do not, "
            f"so no rule would fire. Convert the labels of the data with {convert}()."
        )


def read_cases(attributes: SetsLike, dtype: SetDtype) -> Given:
    """Read one case or many, and check them against what rules of this dtype know."""
    attributes = as_pandas(attributes)
    given = read_sets(attributes, dtype.levels)
    dtype.check_one_logic()
    logic = None if given.single else given.sets.dtype.logic  # one case takes that of the rules
    if logic and dtype.logic and logic != dtype.logic:
        raise ValueError(
            f"The sets were derived under the logic {logic!r} and the rules under {dtype.logic!r}. "
            "Sets mean something else under each: derive both under the same."
        )
    if dtype.closed:
        check_named(attributes, given, dtype.universe, "attribute")
    else:
        check_spelling(dtype.universe, given.sets.dtype.universe)
    return given


def read_case(attributes: SetsLike, dtype: SetDtype) -> Given:
    """Read exactly one case, as `read_cases` does."""
    given = read_cases(attributes, dtype)
    if len(given.sets) != 1:
        raise ValueError(f"This takes one set of attributes, not {len(given.sets):,}.")
    return given


def read_labels(attributes: OneSet, dtype: SetDtype) -> pd.Index:
    """Read one label or several, each once and in the order given. Mined rules must know them."""
    labels = as_universe(list(as_cell(attributes))).unique()
    if dtype.closed:
        SetArray.of([labels]).recode(dtype, noun="attribute")
    return labels


# Typed rules


def as_rules(rules: RulesLike, dtype: Callable[[], SetDtype]) -> pd.DataFrame:
    """Return a rule frame as it is, and make one of typed rules.

    `dtype` returns the labels and named levels that the rules may speak of. It is called only for
    typed rules. A label that it lacks is kept, for the caller to allow or refuse.
    """
    given = as_pandas(rules)
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, str):
        given = [line for line in given.splitlines() if line.strip()] or [given]
    elif is_one_rule(given):
        given = [given]
    elif isinstance(given, dict) or not isinstance(given, Iterable):
        raise TypeError(f"Expected rules, not {type(given).__name__}. {_FORMS}")
    vocabulary = Vocabulary(dtype())
    pairs = [vocabulary.rule(rule) for rule in given]
    premises, conclusions = (SetArray.of([pair[side] for pair in pairs]) for side in (0, 1))
    frame = schema.rule_frame(premises, conclusions)
    return frame.set_axis(given.index) if isinstance(given, pd.Series) else frame


def is_one_rule(rules: object) -> bool:
    """Tell whether this is a text or one pair, as opposed to a collection of rules."""
    if not isinstance(rules, tuple):
        return isinstance(rules, str)
    are_rules = [
        isinstance(x, tuple) or (isinstance(x, str) and _ARROWS[0].search(x)) for x in rules
    ]
    return len(rules) == 2 and not all(are_rules)


def split_members(text: str) -> list[str]:
    """Split text at the commas that are outside double quotes, and leave out blank parts."""
    parts = next(csv.reader([text], skipinitialspace=True), [])
    return [part.strip() for part in parts if part.strip()]


class Vocabulary:
    """The labels of a dtype, by the way in which they are spelt."""

    def __init__(self, dtype: SetDtype, *, ignore_case: bool = False) -> None:
        self._levels, self._ignore_case = dtype.levels, ignore_case
        self._labels: dict[str, list[Hashable]] = {}
        for label in dtype.universe:
            self._labels.setdefault(str(label).casefold(), []).append(label)

    def label(self, text: str) -> Hashable | None:
        """Return the label that is spelt so, or None."""
        similar = self._labels.get(text.casefold(), [])
        if not (self._ignore_case and len(similar) == 1):
            similar = [label for label in similar if str(label) == text]
        if len(similar) > 1:
            raise ValueError(f"{text!r} could be any of the labels {similar}. Rename all but one.")
        return similar[0] if similar else None

    def member(self, text: str) -> tuple[Hashable, float] | None:
        """Return the label and degree in `name`, `name=degree` or `name [degree]`, or None."""
        if (label := self.label(text)) is not None:
            return label, 1
        for separator in re.finditer(r"=|\[(?=.*\]$)", text):
            name = text[: separator.start()].strip()
            degree = text[separator.end() : -1 if separator[0] == "[" else None].strip()
            if (label := self.label(name)) is None:
                continue
            if label in self._levels:
                return label, in_degrees({label: degree}, self._levels)[label]
            if math.isnan(value := parse_degree(degree)):
                raise ValueError(f"In {text!r}, {degree!r} is not a degree, such as 0.5 or 1/3.")
            return label, value
        return None

    def rule(self, rule: object) -> list[object]:
        """Return the premise and the conclusion of one typed rule, as cells for a set array."""
        if isinstance(rule, str):
            return [self._side_of_text(side) for side in _split_at_arrow(rule)]
        if isinstance(rule, tuple | list) and len(rule) == 2:
            return [self._side_of_pair(side) for side in rule]
        raise TypeError(f"{rule!r} is not a rule. {_FORMS}")

    def _side_of_pair(self, side: OneSet) -> object:
        if isinstance(side, tuple) and self.label(str(side)) is None:
            raise ValueError(
                f"A tuple is one label, and there is no {side!r}. Write a set or list."
            )
        return in_degrees(as_cell(side), self._levels)

    def _side_of_text(self, text: str) -> dict[Hashable, float]:
        text = text.strip()
        if text.startswith("{") and text.endswith("}") and self.label(text) is None:
            text = text[1:-1]
        self._refuse_split_labels(_QUOTED.sub('"', text))
        members: dict[Hashable, float] = {}
        for part in split_members(text):
            label, degree = self.member(part) or (part, 1)
            members[label] = max(degree, members.get(label, degree))
        return members

    def _refuse_split_labels(self, text: str) -> None:
        """Refuse unquoted text in which a comma may be part of a label."""
        parts = text.split(",")
        for start in range(len(parts)):
            for stop in range(start + 2, len(parts) + 1):
                joined = ",".join(parts[start:stop]).strip()
                if self.label(joined) is not None:
                    raise ValueError(
                        f'The label {joined!r} has a comma. Write "{joined}" in double quotes, or '
                        "if several labels are meant, each of them."
                    )


def _split_at_arrow(rule: str) -> tuple[str, str]:
    """Return the text before and after the one arrow that is outside double quotes."""
    masked = _QUOTED.sub(lambda match: "_" * len(match[0]), rule)
    arrows = list(_ARROWS[0].finditer(masked)) or list(_ARROWS[1].finditer(masked))
    if len(arrows) != 1 or '"' in masked:
        raise ValueError(
            f"{rule!r} is not a rule with one arrow, such as 'a, b -> c'. Put a label that has a "
            'comma or an arrow in double quotes, and write "" for a quote within those.'
        )
    return rule[: arrows[0].start()], rule[arrows[0].end() :]
