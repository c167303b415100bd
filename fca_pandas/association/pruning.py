"""Redundant rules: finding them by any method, saying why, and bringing them back for `expand`.

A rule *subsumes* one with no less in its premise and no more in its conclusion. It *entails* it,
with the same support and confidence, if the exact rules also give both premises one closure, and
both unions of premise and conclusion one closure. The rules that no other entails are the minimal
non-redundant ones of Bastide, Pasquier, Taouil, Stumme and Lakhal, "Mining minimal non-redundant
association rules using frequent closed itemsets", Computational Logic (2000).

The result of pruning is an *explanation* for each rule: the position of a kept rule that makes it
redundant, or its own position if it is kept. Pruning by significance is the work of `tested_rules`.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association.background import Background, BackgroundLike
from fca_pandas.association.scoring import values_of
from fca_pandas.association.tested_rules import Grounds, TestedRules
from fca_pandas.context.context import FLOAT_NOISE
from fca_pandas.context.levels import Levels, heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._hash_index import lowered
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.core._sets import Sets
from fca_pandas.core._subset_index import SetTrie, tagged
from fca_pandas.frames import schema
from fca_pandas.frames.consistency import StatedMeasures, differ, mixed_tables, refuse_null_values
from fca_pandas.frames.measures import as_merits
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet
from fca_pandas.implications.simplification import dominating_rules, weakness
from fca_pandas.lattice.order import Order
from fca_pandas.runtime.limits import check_memory

_Criterion: TypeAlias = Literal["lossless", "subsumed", "arules"]
Method: TypeAlias = Literal["lossless", "subsumed", "arules", "significant"]

_BYTES_PER_RULE = 192  # of an expanded rule, and of what is needed on the way to it
_SIGNIFICANT_DIGITS = round(-np.log10(FLOAT_NOISE))
_BY_BACKGROUND = -1  # in place of the position of a rule that explains another

# What a kept rule is told, and what a dropped one. The first field is for the label of a kept rule.
_REASONS = {
    "lossless": (
        "follows from no other rule",
        "follows from rule {}, with the same support and confidence",
    ),
    "subsumed": (
        "no other rule says as much with the same support and confidence",
        "rule {} says as much, with the same support and confidence",
    ),
    "arules": (
        "has a better {measure} than every more general rule",
        "rule {} needs no more in its premise, and its {measure} is as good",
    ),
}


def significant(frame: pd.DataFrame, grounds: Grounds, alpha: float, explain: bool) -> pd.DataFrame:
    """Return the significant rules or, with `explain`, all rules and the reasons."""
    if not explain:
        tested = TestedRules(frame, grounds, alpha)
        return tested.to_frame(tested.in_frame_order(tested.kept))
    tested = TestedRules(_unexplained(frame), grounds, alpha, exact=True)
    rows = tested.in_frame_order(tested.kept | (np.arange(tested.rules.n) < len(frame)))
    reasons = pd.Series(tested.reasons(rows), dtype=str).array
    return tested.to_frame(rows).assign(redundant=~tested.kept[rows], reason=reasons)


def without_redundant(
    frame: pd.DataFrame,
    method: _Criterion,
    score: str,
    background: BackgroundLike | None,
    explain: bool,
) -> pd.DataFrame:
    """Return the rules that no other makes redundant or, with `explain`, all and the reasons."""
    if background is None:
        explainers = _explanations(frame, method, score)
    else:
        explainers = _explanations_given(background, frame, method, score)
    redundant = explainers != np.arange(len(frame))
    if not explain:
        return frame[~redundant]
    check_labels(frame)
    labels, by_background = frame.index.to_flat_index(), explainers == _BY_BACKGROUND
    explainers = np.where(by_background, np.arange(len(frame)), explainers)
    kept, dropped = _REASONS[method]
    named, numbers = np.unique(explainers[redundant], return_inverse=True)
    texts = [dropped.format(label, measure=score) for label in labels[named]]
    reasons = np.full(len(frame), kept.format(measure=score), object)
    reasons[redundant] = np.array(texts, object)[numbers]
    reasons[by_background] = "holds by the background"
    reason = pd.Series(reasons, dtype=str).array
    columns = {"redundant": redundant, "explained_by": labels[explainers], "reason": reason}
    return _unexplained(frame).assign(**columns)


def check_labels(frame: pd.DataFrame) -> None:
    """Refuse index labels by which rules cannot be named.

    Rules with one premise may share a label, as those do that were folded into one min-max rule.
    """
    if frame.index.is_unique:
        return
    premises = pd.Series(set_keys.number(schema.sides(frame)[0].sets))
    labels, _ = frame.index.factorize()
    if (premises.groupby(labels).nunique() > 1).any():
        raise ValueError("To be named, rules need distinct labels. Use reset_index(drop=True).")


def _unexplained(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame without earlier explanations. Refuse a user's columns of those names."""
    frame = schema.without_explanations(frame)
    if taken := [name for name in schema.EXPLANATIONS if name in frame.columns]:
        raise ValueError(f"explain=True would overwrite the column {taken[0]!r}. Rename it first.")
    return frame


# Finding the explanations


def _explanations(frame: pd.DataFrame, method: _Criterion, score: str) -> Ints:
    """Return for each rule the position of a kept rule that makes it redundant, or else its own.

    `score` names the measure by which the method "arules" compares rules.
    """
    stated = _checked_measures(frame)
    if method == "arules":
        return _improved_on(RuleSet.read(frame), as_merits(values_of(frame, score), score))
    claims = _Claims.read(stated)
    if method == "subsumed":
        return _subsumed(claims.rules, claims.strengths)
    return _entailed(claims, stated)


def _explanations_given(
    given: BackgroundLike, frame: pd.DataFrame, method: _Criterion, score: str
) -> Ints:
    """Return the explanations if each side of a rule stands for all that follows from it."""
    schema.refuse_dependencies(frame, "be pruned with a background")
    rules = RuleSet.read(frame)
    background = Background(given, rules.dtype)
    premises, conclusions = map(background.close, (rules.premises, rules.conclusions))
    closed = frame.assign(
        premise=SetArray(premises, rules.dtype), conclusion=SetArray(conclusions, rules.dtype)
    )
    rows = np.flatnonzero(~algebra.is_subset(conclusions, premises))
    # Of rules that have become equal the first stays, which should be the shortest.
    lengths = rules.premises.lengths + rules.conclusions.lengths
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    explainers = np.full(len(frame), _BY_BACKGROUND)
    explainers[rows] = rows[_explanations(closed.take(rows), method, score)]
    return explainers


def _checked_measures(frame: pd.DataFrame) -> StatedMeasures:
    """Return the measures of a frame, if those of different rules can be compared."""
    refuse_null_values(frame)
    stated = StatedMeasures(frame)
    stated.check_one_table()
    return stated


class _Claims(NamedTuple):
    """What the rules of a frame claim. Rules without any measures are implications."""

    rules: RuleSet  # without those members of a conclusion that the premise has already
    strengths: Ints  # the same number for rules that have the same confidence and support
    exact: Flags  # whether the confidence is 1

    @staticmethod
    def read(stated: StatedMeasures) -> "_Claims":
        rules, confidence = RuleSet.read(stated.frame).reduced(), _denoised(stated.confidences)
        strengths = set_keys.refine(_numbered(confidence), _numbered(_denoised(stated.frequencies)))
        return _Claims(rules, strengths, confidence == 1)


def _entailed(claims: _Claims, stated: StatedMeasures) -> Ints:
    """Return the explanations if a rule is redundant only when another entails it.

    Mostly the rule that subsumes it does. So we find those first, which leaves few exact rules to
    chain, and search again only for the rules where the closures do not bear it out.
    """
    rules, strengths, exact = claims
    reasons = _subsumed(rules, strengths)
    kept = reasons == np.arange(rules.n)
    closure = Closure(rules.take(kept & exact))  # the other exact rules add nothing
    sets = Sets.concat([rules.premises, rules.itemsets])
    numbers = set_keys.once_each(lambda distinct: set_keys.number(closure(distinct)), sets)
    classes = numbers.reshape(2, rules.n)  # of each premise, and of both sides together
    _support_of_classes(stated.frame, classes, _supports_of_sets(stated))
    unproved = (classes != classes.take(reasons, axis=1)).any(axis=0)
    if unproved.any():
        rows = np.flatnonzero(kept | unproved)
        groups = set_keys.refine(strengths[rows], *classes[:, rows])
        reasons[rows] = rows[_subsumed(rules.take(rows), groups)]
    return reasons


def _supports_of_sets(stated: StatedMeasures) -> Floats:
    """Return two rows: the support, or else the count, of each premise and of both sides.

    The support of a dependency is that of no set of attributes, so all are NaN for those.
    """
    both = stated.frequencies
    if schema.are_dependencies(stated.frame):
        return np.full((2, len(both)), np.nan)
    if "support" in stated and "premise_support" in stated:
        return np.array([stated["premise_support"], both])
    with np.errstate(divide="ignore", invalid="ignore"):
        supports = np.array([both / stated.confidences, both])
    return np.where(np.isfinite(supports), supports, np.nan)


def _support_of_classes(frame: pd.DataFrame, classes: Ints, supports: Floats) -> Floats:
    """Return the one support of each class of sets, or NaN. Refuse a class that has two.

    `classes` and `supports` have a column for each rule and a row for each of its sets, such as
    the premise. Sets are of one class if the exact rules give them one closure, for then the same
    objects have them.
    """
    known = ~np.isnan(supports)
    common = np.full(classes.max(initial=-1) + 1, np.nan)
    common[classes[known]] = supports[known]
    if (clashes := differ(supports, common[classes]).any(axis=0)).any():
        raise mixed_tables(
            f"The supports in row {mention(frame.index[clashes][:1])} differ from those that "
            "another rule gives for the same objects"
        )
    return common


def _subsumed(rules: RuleSet, groups: Ints) -> Ints:
    """Return the explanations if a rule is redundant when another of its group subsumes it."""
    return _dominated(rules, groups, np.lexsort([_narrowed(weakness(rules)), _narrowed(groups)]))


def _narrowed(keys: Ints) -> np.ndarray:
    """Return sort keys in the smallest type, since NumPy sorts 16 bits or fewer in linear time."""
    keys = keys - keys.min(initial=0)
    return keys.astype(np.min_scalar_type(keys.max(initial=0)))


def _improved_on(rules: RuleSet, scores: Floats) -> Ints:
    """Return the explanations if a rule must score better than all more general ones.

    A more general rule has the same conclusion and a smaller premise. This is the "improvement" of
    Bayardo, Agrawal and Gunopulos, "Constraint-based rule mining in large, dense databases", Data
    Mining and Knowledge Discovery 4 (2000).
    """
    groups = set_keys.number(rules.conclusions)
    unknown = np.flatnonzero(np.isnan(scores))
    groups[unknown] = rules.n + unknown  # these can be compared with no other
    sizes, groups = heights(rules.premises), _numbered(groups)
    return _dominated(rules, groups, np.lexsort([sizes, -_denoised(scores), groups]))


def _dominated(rules: RuleSet, groups: Ints, order: Ints) -> Ints:
    """Explain each rule by one of its group that subsumes it and comes before it in `order`."""
    n_groups = int(groups.max(initial=0)) + 1
    levels = Levels.of([rules.premises], rules.n_attributes, rules.steps)
    premises = tagged(levels.reached(rules.premises.take(order)), groups[order], n_groups)
    trie = SetTrie.of(premises, n_groups + levels.width)
    conclusions = rules.conclusions.take(order)
    found = dominating_rules(trie, premises.slice, conclusions, precedence=np.arange(rules.n))
    # The rule that was found may be dominated in its turn. Follow the chain to one that is kept.
    while not np.array_equal(found, found[found]):
        found = found[found]
    reasons = np.empty_like(found)
    reasons[order] = order[found]
    return reasons


def _numbered(values: Floats | Ints) -> Ints:
    """Number the distinct values from 0, in the order of first appearance. NaN is one of them."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def _denoised(values: Floats) -> Floats:
    """Round off the noise of arithmetic, so that equal fractions compare equal."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(fractions.round(_SIGNIFICANT_DIGITS), exponents)


# Bringing back the redundant rules


def expand(frame: pd.DataFrame, max_len: int | None) -> pd.DataFrame:
    """Return all rules that the given ones entail, in the order of those that they come from."""
    stated = _checked_measures(frame)
    claims = _Claims.read(stated)
    kept = _entailed(claims, stated) == np.arange(len(frame))
    closure = Closure(claims.rules.take(kept & claims.exact))
    if schema.has_measures(frame):
        _check_supports(frame[kept], closure)
    rules = _grow_premises(claims.rules.take(kept), closure, claims.strengths)
    rules = _shrink_conclusions(rules, closure)
    rules = _without_repeats(rules.take(np.argsort(rules.rows, kind="stable")), claims.strengths)
    if max_len is not None:
        rules = rules.take(rules.itemsets.lengths <= max_len)
    return rules.to_frame(frame).reset_index(drop=True)


def _check_supports(frame: pd.DataFrame, closure: Closure) -> None:
    """Refuse rules by which a set is more frequent than one that it implies.

    This can show two tables even if they are of one size, or if the rules have no counts.
    """
    rules, stated = RuleSet.read(frame), StatedMeasures(frame)
    supports = _supports_of_sets(stated)
    families = [rules.premises, rules.itemsets]
    if "support" in stated and "conclusion_support" in stated:
        families.append(rules.conclusions)
        supports = np.vstack([supports, stated["conclusion_support"]])
    closures = set_keys.once_each(closure, Sets.concat(families))
    classes = set_keys.number(closures)
    support = _support_of_classes(frame, classes.reshape(supports.shape), supports)
    closed = SetArray(closures.take(set_keys.first_appearances(classes)), rules.dtype)
    covers = Order.of(closed).upper
    larger, smaller = support[covers.owners], support[covers.codes]
    if (rising := (larger > smaller) & differ(larger, smaller)).any():
        rule = np.argmax(classes == covers.owners[rising.argmax()]) % rules.n
        raise mixed_tables(
            f"A set in row {mention(frame.index[[rule]])} is more frequent than one that it implies"
        )


def _grow_premises(rules: RuleSet, closure: Closure, strengths: Ints) -> RuleSet:
    """Repeat each rule with every premise between its own and the closure of that."""
    premises, sources = _descend(closure(rules.premises), rules.premises)
    grown = rules.take(sources).replace(premises=premises).reduced().informative()
    return _without_repeats(grown, strengths)


def _shrink_conclusions(rules: RuleSet, closure: Closure) -> RuleSet:
    """Repeat each rule with each part of its conclusion that, with its premise, gives the rest."""

    def implies_the_rest(unions: Sets, sources: Ints) -> Flags:
        closures = set_keys.once_each(closure, unions)
        return algebra.is_subset(rules.conclusions.take(sources), closures)

    unions, sources = _descend(rules.itemsets, rules.premises, keep=implies_the_rest)
    return rules.take(sources).replace(conclusions=unions).reduced().informative()


def _descend(
    tops: Sets, floors: Sets, keep: Callable[[Sets, Ints], Flags] | None = None
) -> tuple[Sets, Ints]:
    """Return the sets between each top and its floor, and the row that each comes from.

    Each round lowers one more member of the sets from the round before. A set that fails `keep` is
    dropped with all below it. Members are lowered in rising order, from `first_codes` on, so no set
    is reached twice.
    """
    sets, sources, first_codes = tops, np.arange(tops.n), np.zeros(tops.n, np.int32)
    found, all_sources, nbytes = [sets], [sources], 0
    while sets.n:
        owners = sets.owners
        above = algebra.difference(sets, floors.take(sources))
        # `owner * wide + code` rises along `sets.codes`, so a member is found by bisection.
        wide = int(sets.codes.max(initial=0)) + 1
        may_lower = above.codes >= np.repeat(first_codes, above.lengths)
        rows, first_codes = above.owners[may_lower], above.codes[may_lower]
        positions = np.searchsorted(owners * wide + sets.codes, rows * wide + first_codes)
        needed = _BYTES_PER_RULE * len(rows) + 12 * int(sets.lengths[rows].sum())
        check_memory(
            nbytes + needed,
            f"The first {sum(map(len, all_sources)) + len(rows):,} entailed rules alone",
            "Select fewer rules first",
        )
        sets, sources = lowered(sets, positions), sources[rows]
        if keep is not None:
            kept = np.flatnonzero(keep(sets, sources))
            sets, sources, first_codes = sets.take(kept), sources[kept], first_codes[kept]
        found.append(sets)
        all_sources.append(sources)
        nbytes += _BYTES_PER_RULE * sets.n + 12 * len(sets.codes)
    return Sets.concat(found), np.concatenate(all_sources)


def _without_repeats(rules: RuleSet, strengths: Ints) -> RuleSet:
    """Keep the first of the rules that have the same sides and the same strength."""
    left, right = set_keys.number(rules.premises), set_keys.number(rules.conclusions)
    kinds = set_keys.refine(left, right, strengths[rules.rows])
    return rules.take(set_keys.first_appearances(kinds))
