"""The accessors of frames of rules, and of subgroups, which are rules with one fixed target."""

# Without pandas-stubs, a DataFrame is `Any`, so the first overload seems to cover the others.
# mypy: disable-error-code="overload-cannot-match"

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, get_args, overload

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_list_like

from fca_pandas.accessors.base import OtherSets, ResultAccessor, context_of
from fca_pandas.arrays.inputs import (
    Cell,
    ColumnLike,
    FrameLike,
    OneSet,
    SameTable,
    SetsLike,
    Table,
    TableLike,
    as_pandas,
)
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association import exchange, pruning, scoring, shortlist, suggestions
from fca_pandas.association.background import BackgroundLike
from fca_pandas.association.constraints import Request
from fca_pandas.association.tested_rules import Grounds
from fca_pandas.context.context import Context
from fca_pandas.context.convert import is_partitioned
from fca_pandas.frames.measures import FORMULAS, formula_named
from fca_pandas.frames.schema import refuse_dependencies
from fca_pandas.implications import advice, rule_set, simplification
from fca_pandas.implications.advice import Evidence, Target
from fca_pandas.implications.basis import to_basis
from fca_pandas.implications.closure import as_known, close_cases, close_known_labels, entails
from fca_pandas.implications.rule_set import OneRule, RuleSet, RulesLike, read_case, read_labels
from fca_pandas.implications.simplification import Rewrite, Schedule
from fca_pandas.io import arules
from fca_pandas.io.files import File
from fca_pandas.plotting import charts
from fca_pandas.plotting.encoding import Encoding, column_of
from fca_pandas.plotting.interactive import check_interactive, scatter_content
from fca_pandas.runtime.checks import check_choice, check_optional_size, check_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

    from fca_pandas.plotting.widgets import Scatter


class Partitioned(Protocol):
    """A Dask frame or Series."""

    def map_partitions(self, func: Any, *args: Any, **kwargs: Any) -> Any:
        """Apply a function to each partition."""


class RuleAccessor(ResultAccessor):
    """The methods of `df.fca` on a frame of rules.

    Editors and type checkers cannot see an accessor, but they check `fca.RuleAccessor(df).prune()`.

    Parameters
    ----------
    data : DataFrame
        A frame with a set in each cell of its columns `premise` and `conclusion`.
    """

    _role = "a rule frame"
    _example = "df.fca.rules()"
    _set_column = "premise"

    @overload
    def closure(self, attributes: SameTable) -> SameTable: ...
    @overload
    def closure(self, attributes: OtherSets | Partitioned) -> Any: ...
    @overload
    def closure(self, attributes: OneSet) -> Cell: ...
    def closure(
        self, attributes: SetsLike | Partitioned
    ) -> Cell | Table | ExtensionArray | Partitioned:
        """Find all that follows from the attributes, by firing rules until none adds anything.

        This is the mathematical closure: it uses rules of support 0 too, so a case that no row has
        may imply everything. For advice, use `recommend`.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            The form of the argument decides that of the result. One label, a collection of labels
            or a `{label: degree}` mapping gives a set. A Series of bools or degrees, indexed by
            label, gives such a Series. A column of sets gives a column of sets, and a DataFrame
            with one case a row gives a DataFrame, in pandas or in Dask.

        Returns
        -------
        frozenset, GradedSet, Series or DataFrame
            The closures, in the form of the argument.

        Raises
        ------
        ValueError
            If a rule has a confidence below 1, or other measures but no confidence. So does every
            method that chains rules.

        See Also
        --------
        recommend : What follows, with the evidence for it.
        explain : The rules that derive one attribute.

        Notes
        -----
        Mined rules know their table: another label is an error, and a degree is rounded up to the
        table's chain (under Łukasiewicz logic it must be on it). Typed and imported rules fire on
        degrees as given, and other labels pass through.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications()
        >>> sorted(basis.fca.closure("large"))
        ['far', 'large', 'moon']
        >>> basis.fca.closure(pd.Series([{"near"}, {"medium"}]))
        0          {small, near}
        1    {medium, far, moon}
        dtype: set
        """
        if is_partitioned(attributes):
            return _partitionwise(self.closure, attributes)
        rules, attributes = RuleSet.exact(self._data), as_pandas(attributes)
        if (closed := close_known_labels(rules, attributes)) is not None:
            return closed
        given = rule_set.read_cases(attributes, rules.dtype)
        closures = close_cases(rules, given.sets)
        return given.answer(closures, _labelled_like(attributes, closures.dtype.universe))

    def residual(self, attributes: SetsLike) -> pd.DataFrame:
        """Find the rules that are left once the closure of one case is known.

        Whatever is added to the case later, these rules draw the same conclusions as all of them.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One case, in any form that `closure` takes.

        Returns
        -------
        DataFrame
            `premise` and `conclusion`, without what is known, with the index labels and your own
            columns of the rules that they came from. They hold only for this case, so the measures
            are dropped.

        See Also
        --------
        closure : What follows from the case.

        References
        ----------
        P. Cordero, M. Enciso, D. López-Rodríguez and Á. Mora, *fcaR, Formal Concept Analysis with
        R*, The R Journal, 2022.

        Examples
        --------
        >>> fca.load_dataset("table1").fca.implications().fca.simplify().fca.residual({"P2": 1})
                  premise conclusion
        4      {P3 [0.5]}       {P3}
        5  {P1 [0.5], P3}       {P1}
        """
        rules = RuleSet.exact(self._data)
        known = as_known(read_case(attributes, rules.dtype).sets, rules.dtype)
        return simplification.residual(rules, known).to_frame(self._data, keep=())

    @overload
    def entails(self, rules: OneRule, conclusion: None = ...) -> bool: ...

    @overload
    def entails(self, rules: FrameLike | list[Any], conclusion: None = ...) -> pd.Series: ...
    @overload
    def entails(self, rules: OneSet, conclusion: OneSet) -> bool: ...
    def entails(
        self, rules: RulesLike | OneSet, conclusion: OneSet | None = None
    ) -> pd.Series | bool:
        """Tell whether other rules follow from these.

        Parameters
        ----------
        rules : DataFrame, str, list, label, collection or mapping
            A rule frame, text such as `"a, b -> c"`, or a list of texts or of pairs of premise and
            conclusion. With `conclusion`, the premise of one rule.
        conclusion : label, collection or mapping, optional
            The conclusion of that one rule.

        Returns
        -------
        Series or bool
            A bool for each rule of a frame or list. For one rule or one text, a single bool.

        See Also
        --------
        equivalent : Test both directions at once.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications()
        >>> basis.fca.entails("large -> far, moon"), basis.fca.entails("large", ["far", "moon"])
        (True, True)
        >>> basis.fca.entails([({"far"}, {"moon"}), ({"moon"}, {"far"})])
        0     True
        1    False
        dtype: bool
        """
        rules = as_pandas(rules)
        own = RuleSet.exact(self._data)
        single = conclusion is not None or rule_set.is_one_rule(rules)
        if conclusion is not None:
            cells = [read_case(side, own.dtype).sets for side in (rules, conclusion)]
            rules = pd.DataFrame({"premise": cells[0], "conclusion": cells[1]})
        rules = rule_set.as_rules(rules, lambda: own.dtype)
        others = RuleSet.read(rules)
        rule_set.check_comparable(self._data, rules)
        if own.dtype.closed:
            others.recode(own.dtype, round_up=True)  # refuses labels that the table lacks
        follows = entails(own, others)
        return bool(follows.all()) if single else pd.Series(follows, rules.index)

    def equivalent(self, rules: RulesLike) -> bool:
        """Tell whether these rules and some others say the same.

        Parameters
        ----------
        rules : DataFrame, str or list
            The other rules, in any form that `entails` takes.

        Returns
        -------
        bool
            Whether each of the two sets follows from the other.

        See Also
        --------
        entails : Test one direction, rule by rule.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications()
        >>> basis.fca.equivalent(basis.fca.simplify()), basis.fca.equivalent(basis.head(3))
        (True, False)
        """
        own = RuleSet.exact(self._data)
        rules = rule_set.as_rules(rules, lambda: own.dtype)
        others = RuleSet.exact(rules)
        rule_set.check_comparable(self._data, rules)
        return bool(entails(own, others).all() and entails(others, own).all())

    def recommend(
        self,
        attributes: SetsLike,
        among: OneSet | None = None,
        *,
        context: TableLike | None = None,
        unsupported: bool = False,
    ) -> pd.DataFrame:
        """Find what follows from a case, with the evidence for it.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One case, or many, in any form that `closure` takes.
        among : label, collection or mapping, optional
            The attributes to advise on. Each gets a row, with degree 0 if it does not follow.
            Default: all that the rules add to the case, best supported first.
        context : DataFrame or Series, optional
            The table to count matches in. A case that none of its rows holds gets no rows of
            advice: such a case often implies everything at once, even by rules that are each
            supported.
        unsupported : bool, default False
            Also use rules of support 0, and advise on cases without a match, as fcaR does.

        Returns
        -------
        DataFrame
            `attribute`; `degree`; `rule_support`, the least support among the rules used, in the
            derivation where that is highest; and `matches`, the rows of `context` that hold the
            case. The last two are missing where unknown. For many cases, the index names the case.

        See Also
        --------
        explain : The rules behind one piece of advice.
        next_questions : What to ask if nothing follows yet.
        suggest : Rank items by rules that have exceptions.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> planets.fca.implications().fca.recommend("large", ["moon", "near"], context=planets)
          attribute  degree  rule_support  matches
        0      moon     1.0      0.222222        2
        1      near     0.0           NaN        2
        """
        evidence, attributes = Evidence(self._data, unsupported), as_pandas(attributes)
        dtype = evidence.rules.dtype
        given = rule_set.read_cases(attributes, dtype)
        asked = None if among is None else read_labels(among, dtype)
        table = _read_context(context, given.sets, self._data)
        found = advice.recommend(evidence, given.sets, asked, table, unsupported)
        if given.single:
            return found.reset_index(drop=True)
        if isinstance(attributes, pd.Series | pd.DataFrame):
            return found.set_axis(attributes.index.take(found.index))
        return found

    def suggest(self, baskets: SetsLike, k: int = 5, by: str = "confidence") -> pd.DataFrame:
        """Suggest the best items for each basket, from rules of any confidence.

        A rule applies to a basket that holds its premise. An item scores as the best such rule
        that concludes it; among equals, the more frequent rule wins. What a basket holds is never
        suggested, and its items that the rules do not know are ignored.

        Parameters
        ----------
        baskets : Series, DataFrame, list, dict or set
            A column, list or dict of baskets, a table with a basket in each row, or one basket.
        k : int, default 5
            The most suggestions for one basket.
        by : str, default "confidence"
            The column or measure that says how good a rule is. `"confidence"` finds what is most
            likely to be bought, and `"lift"` what is most particular to the basket.

        Returns
        -------
        DataFrame
            A row for each suggestion: the index label of the `basket`, the `item`, its `rank` from
            1, its `score`, and the index label of the `rule` behind it. A basket to which no rule
            applies has no rows.

        See Also
        --------
        recommend : All that follows for certain, by chaining exact rules.

        Examples
        --------
        >>> rules = fca.load_dataset("planets").fca.rules(min_count=2, min_confidence=0.5)
        >>> rules.fca.suggest(pd.Series({"new": {"large", "rings"}}), k=2)
          basket  item  rank  score  rule
        0    new   far     1    1.0     9
        1    new  moon     2    1.0     9
        """
        return suggestions.suggest(self._data, as_pandas(baskets), check_size("k", k), by)

    def explain(self, attributes: SetsLike, target: OneSet) -> pd.DataFrame:
        """Find a chain of rules that derives the target from a case, with no rule to spare.

        The chain's least support is as high as can be, so it is the `rule_support` of `recommend`.
        Rules of support 0 appear only if there is no other way.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One case.
        target : label, collection or mapping
            A label or several, each to whatever degree follows; or a `{label: degree}` mapping.

        Returns
        -------
        DataFrame
            Rows of this frame in the order in which they fire; none if the case holds the target.

        Raises
        ------
        ValueError
            If the target does not follow.

        See Also
        --------
        recommend : All that follows from the case.

        Examples
        --------
        >>> rules = fca.load_dataset("planets").fca.implications().fca.simplify()
        >>> rules.fca.explain("large", "moon")[["premise", "conclusion", "support"]]
           premise conclusion   support
        3  {large}      {far}  0.222222
        0    {far}     {moon}  0.555556
        """
        evidence = Evidence(self._data, unsupported=True)
        dtype = evidence.rules.dtype
        case = read_case(attributes, dtype).sets
        return self._data.take(advice.explain_target(evidence, case, _read_target(target, dtype)))

    def next_questions(
        self,
        attributes: SetsLike,
        target: OneSet,
        *,
        exclude: OneSet | None = None,
        context: TableLike | None = None,
        unsupported: bool = False,
    ) -> pd.DataFrame:
        """Find the unknown attributes that would settle a target, the most promising first.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One case. Its attributes are not asked about, nor those that a mapping gives as 0 or
            False.
        target : label, collection or mapping
            A label or several, any one of which is to follow to any degree; or a `{label: degree}`
            mapping. Those that follow already are left aside.
        exclude : label, collection or mapping, optional
            More attributes not to ask about.
        context : DataFrame or Series, optional
            The table to count matches in. Answers that would leave no match are not proposed.
        unsupported : bool, default False
            As in `recommend`.

        Returns
        -------
        DataFrame
            A row for each `attribute`, with the `degree` that it must reach, the answers needed
            `along_with` it, and the target that this `settles`. `rule_support` and `matches` are
            what `recommend` would then report. Fewest answers first, then most matches, then best
            support.

        See Also
        --------
        recommend : What follows from the answers so far.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> basis = planets.fca.implications()
        >>> basis.fca.next_questions({"medium": False}, "moon", context=planets)
          attribute  degree along_with settles  rule_support  matches
        0       far     1.0         {}    moon      0.555556        5
        1     large     1.0         {}    moon      0.222222        2
        """
        evidence = Evidence(self._data, unsupported)
        dtype = evidence.rules.dtype
        case, wanted = read_case(attributes, dtype).sets, _read_target(target, dtype)
        answered = read_labels(attributes if isinstance(attributes, Mapping) else case[0], dtype)
        excluded = read_labels([] if exclude is None else exclude, dtype)
        table = _read_context(context, case, self._data)
        return advice.next_questions(
            evidence, case, wanted, [answered, excluded], table, unsupported
        )

    def simplify(
        self,
        rules: str | Rewrite | Iterable[str | Rewrite] | None = None,
        *,
        schedule: Schedule = "sweep",
    ) -> pd.DataFrame:
        """Make the rules shorter, so that every set keeps its closure.

        Parameters
        ----------
        rules : str, callable or list of these, optional
            The equivalence rules to apply in turn, as names from `fca.equivalences()` or as
            functions (see `fca.register_equivalence`). Default: reduction, composition,
            generalization, simplification, right_simplification, and composition again.
        schedule : {"sweep", "paper"}, default "sweep"
            The order of work in the two simplifications, on which the form of the result depends.
            `"sweep"` repeats until nothing changes, in linear memory. `"paper"` makes the one pass
            that gives the figures of the fcaR paper, with a bit for each pair of rules.

        Returns
        -------
        DataFrame
            Each rule with the index label and your own columns of the one that it came from.
            `count`, `support`, `confidence` and `premise_support` stay true and are kept, unless
            they show several tables. Other measures are dropped when sets are rewritten, and a rule
            of your own drops all.

        See Also
        --------
        to_basis : The fewest rules that say the same.

        References
        ----------
        P. Cordero, M. Enciso, D. López-Rodríguez and Á. Mora, *fcaR, Formal Concept Analysis with
        R*, The R Journal, 2022.

        Examples
        --------
        >>> rules = [({"a"}, {"b"}), ({"a", "b"}, {"b", "c"})]
        >>> pd.DataFrame(rules, columns=["premise", "conclusion"]).fca.simplify()
          premise conclusion
        0     {a}     {b, c}
        """
        if rules is None:
            rules = simplification.DEFAULT
        names = [rules] if isinstance(rules, str) or callable(rules) else rules
        return simplification.simplify(self._data, names, schedule)

    def to_basis(self) -> pd.DataFrame:
        """Find the Duquenne-Guigues basis of these rules: the fewest that say the same.

        Equivalent rule sets have the same basis, but for its order.

        Returns
        -------
        DataFrame
            Each rule under the index label of one whose premise has the same closure, with that
            one's `count`, `support`, `confidence` and `premise_support`, unless those show several
            tables, and with your own columns.

        See Also
        --------
        simplify : Shorter rules that say the same.

        References
        ----------
        J.-L. Guigues and V. Duquenne, *Familles minimales d'implications informatives résultant
        d'un tableau de données binaires*, Mathématiques et Sciences Humaines 95, 1986.

        Examples
        --------
        >>> rules = [({"a"}, {"b"}), ({"b"}, {"c"}), ({"a"}, {"c"})]
        >>> pd.DataFrame(rules, columns=["premise", "conclusion"]).fca.to_basis()
          premise conclusion
        0     {a}     {b, c}
        1     {b}        {c}
        """
        frame = self._data
        return to_basis(RuleSet.exact(frame)).to_frame(frame, rule_set.lasting_measures(frame))

    def filter(
        self,
        *,
        premise: OneSet | None = None,
        conclusion: OneSet | None = None,
        not_premise: OneSet | None = None,
        not_conclusion: OneSet | None = None,
        drop: bool | OneSet = False,
    ) -> pd.DataFrame:
        """Select the rules that mention some attributes, to whatever degree.

        This selects among the rows of the frame. To get every association rule of a table that
        meets the conditions, filter `rules(kind="all")` or the result of `expand()`, and prune
        afterwards.

        Parameters
        ----------
        premise, conclusion : label or collection, optional
            A label or several: keep the rules with any of them on that side.
        not_premise, not_conclusion : label or collection, optional
            Remove the rules with any of these on that side.
        drop : bool, label or collection, default False
            `True` cuts the conclusions down to the attributes in `conclusion`; labels cut them down
            to those. The measures that this would make stale are dropped.

        Returns
        -------
        DataFrame
            Those rules, with their labels. They may be of any confidence.

        See Also
        --------
        prune : Drop the redundant rules.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications(min_count=1)
        >>> basis.fca.filter(conclusion="far", not_premise="medium", drop=True)
           premise conclusion  count   support  confidence  premise_support
        3  {large}      {far}      2  0.222222         1.0         0.222222
        """
        if isinstance(drop, bool | np.bool_):
            if drop and conclusion is None:
                raise ValueError(
                    "drop=True needs conclusion=, the attributes to cut conclusions to."
                )
            drop = conclusion if drop else None
        required, forbidden = (premise, conclusion), (not_premise, not_conclusion)
        return rule_set.filter_rules(self._data, required, forbidden, drop)

    def expand(self, *, max_len: int | None = None) -> pd.DataFrame:
        """Add all rules that follow from one of these with the same support and confidence.

        This undoes `prune()`, and turns `kind="minmax"` into `kind="all"`. The exact rules in the
        frame tell how far a premise can grow and a conclusion shrink, so do not filter them out
        first.

        Parameters
        ----------
        max_len : int, optional
            Leave out the rules whose two sides have more members together.

        Returns
        -------
        DataFrame
            A rule frame with those of `count`, `support`, `confidence` and `premise_support` that
            this one has. The others need the support of each new conclusion, which the rules do not
            tell: `df.fca.score(expanded)` adds them, as `to_mlxtend` needs. Each rule has your own
            columns of the one that it follows from.

        Raises
        ------
        ValueError
            If the measures show that the rules come from several tables, or were rounded.

        See Also
        --------
        prune : The way back.

        Examples
        --------
        >>> rules = pd.DataFrame({"premise": [{"a"}], "conclusion": [{"b", "c"}]})
        >>> rules.fca.expand()
          premise conclusion
        0  {a, c}        {b}
        1  {a, b}        {c}
        2     {a}     {b, c}
        3     {a}        {c}
        4     {a}        {b}
        """
        return pruning.expand(self._data, check_optional_size("max_len", max_len))

    def prune(
        self,
        method: pruning.Method = "lossless",
        *,
        measure: str = "confidence",
        explain: bool = False,
        alpha: float = 0.05,
        context: TableLike | None = None,
        n: int | None = None,
        background: BackgroundLike | None = None,
    ) -> pd.DataFrame:
        """Drop the rules that follow from others, or that chance could explain.

        Parameters
        ----------
        method : {"lossless", "subsumed", "arules", "significant"}, default "lossless"
            `"subsumed"` drops a rule if another has the same support and confidence, no more in its
            premise and no less in its conclusion. `"lossless"` does so only where the exact rules
            in the frame prove that these must be the same, so that `expand()` restores every
            dropped rule. On mlxtend's full output the two agree. `"arules"` is that package's
            `is.redundant`: it drops a rule if one with the same conclusion and a smaller premise is
            at least as confident. Of repeated rules, the first stays.

            `"significant"` keeps a rule only if, by Fisher's exact test, it beats independence and
            each rule with one member less on either side. It adds `p_value`, which is corrected for
            all rules that could have been found. A rule such as {chips} → {cola, drinks} may stand
            for a shorter one with the same count, {chips} → {cola}. That is tested too, and if it
            passes it joins the result, with the label and your own columns of the longer one.
        measure : str, default "confidence"
            For `"arules"`: the column or measure to compare in place of confidence. Less is better
            for `fishers_exact_test`, `imbalance` and a column `p_value`, and more for all others.
        explain : bool, default False
            Return all rules, with the columns `redundant`, which marks those to drop, and `reason`,
            which says why in words. All methods but `"significant"` also add `explained_by`, the
            index label of a kept rule that makes this one redundant, or else the rule's own.
        alpha : float, default 0.05
            For `"significant"`: the most that the chance of keeping even one false rule may be.
        context : DataFrame or Series, optional
            For `"significant"`: the table that was mined. Without it, counts come from the frame's
            supports, and a rule that passes all tests that those allow, but needs a count that they
            do not tell, is kept with a missing `p_value`.
        n : int, optional
            For `"significant"`: the number of rows that were mined, if there is no `context` and
            the rules have no `count` that tells it.
        background : DataFrame or mapping, optional
            What holds anyway: exact rules, such as `Scaler.rules()`, or a dict from each item to
            its category. Rules that only state it are dropped, and `calls>=7` counts as narrower
            than `calls>=5`.

        Returns
        -------
        DataFrame
            The rules that stay, with their labels and all columns, or with `explain` all rules.

        Raises
        ------
        ValueError
            If the measures show that the rules come from several tables, or were rounded. For
            `"significant"`, also if the number of rows is not known, or the measures are not those
            of `context`.

        See Also
        --------
        expand : Restore the rules that `"lossless"` has dropped.
        top_rules : The few best of the significant rules.

        References
        ----------
        Y. Bastide, N. Pasquier, R. Taouil, G. Stumme and L. Lakhal, *Mining minimal non-redundant
        association rules using frequent closed itemsets*, Computational Logic (CL), 2000.

        R. J. Bayardo, R. Agrawal and D. Gunopulos, *Constraint-based rule mining in large, dense
        databases*, Data Mining and Knowledge Discovery 4, 2000.

        G. I. Webb, *Discovering significant patterns*, Machine Learning 68, 2007.

        G. I. Webb, *Layered critical values: a powerful direct-adjustment approach to discovering
        significant patterns*, Machine Learning 71, 2008.

        Examples
        --------
        >>> baskets = pd.Series([set("abc"), set("abc"), {"b"}, {"c"}])
        >>> rules = baskets.fca.rules(min_confidence=1, kind="all")
        >>> rules.fca.prune()[["premise", "conclusion", "count"]]
          premise conclusion  count
        3     {a}     {b, c}      2
        5  {b, c}        {a}      2
        >>> rules.fca.prune(explain=True)[["premise", "conclusion", "redundant", "explained_by"]]
          premise conclusion  redundant  explained_by
        0     {a}        {b}       True             3
        1     {a}        {c}       True             3
        2  {a, b}        {c}       True             3
        3     {a}     {b, c}      False             3
        4  {a, c}        {b}       True             3
        5  {b, c}        {a}      False             5
        >>> many = pd.Series([set("ab"), set("abc")] * 20 + [set(), {"c"}] * 20)
        >>> rules = many.fca.rules(min_confidence=0.5, conclusion="b")
        >>> rules.fca.prune("significant", context=many, explain=True)[["premise", "reason"]]
          premise                                            reason
        0     {a}      beats every simpler rule by more than chance
        1     {c}               its sides may go together by chance
        2  {a, c}  not clearly better than without c in the premise
        """
        check_choice("method", method, get_args(pruning.Method))
        if measure != "confidence" and method != "arules":
            raise ValueError(f'measure={measure!r} applies only to method="arules".')
        if method == "significant":
            grounds = _read_grounds(context, n, background)
            return pruning.significant(self._data, grounds, alpha, explain)
        if alpha != 0.05 or context is not None or n is not None:
            raise ValueError('alpha, context and n apply only to method="significant".')
        return pruning.without_redundant(self._data, method, measure, background, explain)

    def top_rules(
        self,
        k: int = 20,
        *,
        by: str = "information",
        max_len: int = 3,
        max_per_item: int | None = 2,
        alpha: float = 0.05,
        min_support: float | None = None,
        min_count: int | None = None,
        min_confidence: float = 0.0,
        conclusion: OneSet | None = None,
        premise: OneSet | None = None,
        exclude: OneSet | None = None,
        max_conclusion: int | None = None,
        min_lift: float | None = None,
        background: BackgroundLike | None = None,
        context: TableLike | None = None,
        n: int | None = None,
    ) -> pd.DataFrame:
        """Choose the few of these rules that are most worth reading.

        These are the most informative of the rules that `prune("significant")` keeps. Going down
        that ranking, a rule is skipped if it has the attributes of one above it, or one that
        `max_per_item` of those have.

        Parameters
        ----------
        k : int, default 20
            The most rules to return. There are fewer, or none, if too few are significant.
        by : str, default "information"
            What to rank by: a column, or any of `measures`. The default is the mutual information
            of the two sides.
        max_len : int, default 3
            The most members that premise and conclusion may have together.
        max_per_item : int or None, default 2
            In how many rules of the list an attribute may be. None is no limit. Those named in
            `premise` or `conclusion` have no limit either.
        alpha : float, default 0.05
            The most that the chance of even one false rule may be; see `RuleAccessor.prune`.
        min_support : float, optional
            The share of the rows that must have both sides.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        min_confidence : float, default 0
            The share of the rows with the premise that must have the conclusion too.
        conclusion : label, collection or mapping, optional
            Only rules with this conclusion, or with one of a list, as in `ContextAccessor.rules`.
        premise : label or collection, optional
            Only rules whose premise has at least one of these attributes, to any degree.
        exclude : label or collection, optional
            Attributes that may be on neither side.
        max_conclusion : int, optional
            The most members that a conclusion may have. Default: one, unless `conclusion` is given.
        min_lift : float, optional
            The least lift, which is the confidence divided by the support of the conclusion.
        background : DataFrame or mapping, optional
            What holds anyway: exact rules, such as `Scaler.rules()`, or a dict from each item to
            its category. A rule is left out if one of its attributes follows from the others.
        context : DataFrame or Series, optional
            The table that was mined. Without it, counts come from the frame's
            supports, and a rule that passes all tests that those allow, but needs a count that they
            do not tell, is kept with a missing `p_value`.
        n : int, optional
            The number of rows that were mined, if there is no `context` and
            the rules have no `count` that tells it.

        Returns
        -------
        DataFrame
            The chosen rules with their labels and columns, best first, and with the measure `by`,
            `information` in nats, and `p_value`.

        See Also
        --------
        prune : All significant rules.
        ContextAccessor.top_rules : The same list among all rules of a table.

        Examples
        --------
        >>> baskets = pd.Series([{"gin", "tonic"}] * 20 + [{"gin"}] * 5 + [{"tea"}, set()] * 30)
        >>> rules = baskets.fca.rules(min_confidence=0.5)
        >>> rules.fca.top_rules()[["premise", "conclusion", "count", "confidence", "lift"]]
           premise conclusion  count  confidence  lift
        1  {tonic}      {gin}     20         1.0   3.4
        """
        wishes = shortlist.Wishes(k, by, max_per_item, alpha, min_support, min_count)
        request = Request(
            min_confidence=min_confidence,
            min_lift=min_lift,
            max_len=max_len,
            max_conclusion=max_conclusion,
            premise=premise,
            conclusion=conclusion,
            exclude=exclude,
        )
        grounds = _read_grounds(context, n, background)
        return shortlist.top_of_frame(self._data, wishes, request, grounds)

    def measures(
        self, names: str | Iterable[str] | None = None, *, n: int | None = None
    ) -> pd.DataFrame:
        """Add measures of interest, computed from the supports that the rules have.

        Parameters
        ----------
        names : str or list of str, optional
            Which to add. Default: mlxtend's twelve (`premise_support`, `conclusion_support`,
            `support`, `confidence`, `lift`, `representativity`, `leverage`, `conviction`,
            `zhangs_metric`, `jaccard`, `certainty`, `kulczynski`); arules' `added_value`, `cosine`,
            `imbalance`, `phi`, `odds_ratio`, `relative_risk`, `yule_q`, `yule_y`, `gini` and
            `j_measure`; `information`, the mutual information of the two sides; and if the number
            of rows is known, `laplace`, `chi_squared` and `fishers_exact_test`, the one-sided
            p-value. The spellings of both tools work too.
        n : int, optional
            The number of rows that were mined, if the rules have no `count` that tells it.

        Returns
        -------
        DataFrame
            The rules with a column for each measure.

        See Also
        --------
        ContextAccessor.score : Measure the rules on a table.

        Examples
        --------
        >>> rules = fca.load_dataset("planets").fca.rules(min_count=5, min_confidence=1)
        >>> rules.fca.measures(["leverage", "fishers_exact_test"]).iloc[:, [0, 1, -2, -1]]
          premise conclusion  leverage  fishers_exact_test
        0   {far}     {moon}  0.123457            0.166667
        """
        if names is not None:
            names = [_measure(name) for name in (names if is_list_like(names) else [names])]
        return scoring.measured(self._data, names, check_optional_size("n", n))

    @overload
    def plot(
        self,
        kind: Literal["scatter", "graph", "bars"] = ...,
        *,
        interactive: Literal[False] = ...,
        x: ColumnLike = ...,
        y: ColumnLike = ...,
        color: ColumnLike | None = ...,
        size: ColumnLike | None = ...,
        cmap: str | Colormap | None = ...,
        max_rules: int | None = ...,
        ax: Axes | None = ...,
    ) -> Axes: ...
    @overload
    def plot(
        self,
        kind: Literal["scatter"] = ...,
        *,
        interactive: Literal[True],
        x: ColumnLike = ...,
        y: ColumnLike = ...,
        color: ColumnLike | None = ...,
        size: ColumnLike | None = ...,
        cmap: str | Colormap | None = ...,
        max_rules: int | None = ...,
    ) -> Scatter: ...
    def plot(
        self,
        kind: Literal["scatter", "graph", "bars"] = "scatter",
        *,
        interactive: bool = False,
        x: ColumnLike = "auto",
        y: ColumnLike = "confidence",
        color: ColumnLike | None = "auto",
        size: ColumnLike | None = "auto",
        cmap: str | Colormap | None = None,
        max_rules: int | None = None,
        ax: Axes | None = None,
    ) -> Axes | Scatter:
        """Draw the rules. Needs the extra `plot`.

        Parameters
        ----------
        kind : {"scatter", "graph", "bars"}, default "scatter"
            `"scatter"` makes each rule a point. `"graph"` makes it a disc, with arrows from the
            attributes of its premise and to those of its conclusion. `"bars"` ranks the best rules
            by `x`, each with its name and how often it holds.
        interactive : bool, default False
            Make the scatter plot a notebook widget, in which pointing at a dot names its rules. It
            also needs the extra `browse`.
        x : label, Series or array-like, default "auto"
            The horizontal axis, or the length of the bars: a column's name, a Series, or one value
            a row. By default it is `support`, and for bars the first there is of `lift`,
            `confidence` and `support`.
        y : label, Series or array-like, default "confidence"
            The vertical axis of a scatter plot, given likewise.
        color, size : label, Series or array-like, default "auto"
            Likewise, or None. By default colour shows `lift`, and in a graph size shows `support`,
            if the frame has them.
        cmap : str or Colormap, optional
            A matplotlib colour map or its name.
        max_rules : int, optional
            Bars show at most this many rules, by default 20. A graph of more, by default more than
            50, raises `ResultTooLargeError`, as does an interactive plot of more than 20,000.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. Default: those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes or Scatter
            The axes that hold the picture, or the widget. That has `selection`, `selected` and
            `save`.

        See Also
        --------
        measures : Add more columns to draw.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications(min_count=1)
        >>> basis.fca.plot(y="lift", color=None).figure.savefig("measures.pdf")
        >>> basis.fca.plot("graph").figure.savefig("rules.pdf")
        >>> basis.fca.plot("bars").figure.savefig("slide.png")
        >>> basis.fca.plot(interactive=True).save("rules.html")
        """
        rules = self._data
        check_choice("kind", kind, ("scatter", "graph", "bars"))
        max_rules = check_optional_size("max_rules", max_rules)
        if interactive:
            check_interactive(ax=ax is not None, kind=kind != "scatter")
        color = _unless_auto(color, "lift", rules)
        size = _unless_auto(size, "support" if kind == "graph" else None, rules)
        look = Encoding(rules, color, size, cmap)
        if kind == "graph":
            return charts.rule_graph(rules, look, max_rules or 50).draw(ax)
        if kind == "bars":
            return charts.rule_bars(rules, x, max_rules or 20, ax)
        across, up = charts.horizontal(rules, x, ["support"]), column_of(rules, y, "y")
        if not interactive:
            return charts.scatter(across, up, look, ax)
        from fca_pandas.plotting.widgets import Scatter

        return Scatter(rules, scatter_content(rules, across, up, look, max_rules))

    def to_mlxtend(
        self,
        columns: Iterable[Hashable] | None = None,
        *,
        metrics: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Convert the rules to the table that mlxtend's `association_rules` would return.

        Parameters
        ----------
        columns : list of labels, optional
            Give positions among these labels instead of names, as `use_colnames=False` does.
        metrics : list of str, optional
            Which of mlxtend's twelve metrics to give, by its names. Default: all.

        Returns
        -------
        DataFrame
            `antecedents`, `consequents`, the metrics, and then your own columns.

        See Also
        --------
        fca_pandas.from_mlxtend : The way back.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications(min_count=5)
        >>> basis.fca.to_mlxtend(metrics=["confidence", "conviction"])
                antecedents        consequents  confidence  conviction
        0  frozenset({far})  frozenset({moon})         1.0         inf
        """
        return exchange.rule_table(self._data, columns, metrics)

    def to_arules(self, path: File, *, allow_formulas: bool = False) -> None:
        """Write the rules as CSV in arules' notation, with its column names and then your own.

        Where commas leave doubt about the labels, a last column `tabbed` repeats the rules with
        tabs between their items, so that they can be read back.

        Parameters
        ----------
        path : str, path or buffer
            Where to write. A path may end in `.gz`, `.bz2` or `.xz`.
        allow_formulas : bool, default False
            Whether to write text that a spreadsheet would run, such as `=1+1`, and not refuse it.

        See Also
        --------
        fca_pandas.read_arules : Read the file back.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.implications(min_count=5).fca.to_arules("rules.csv")
        >>> print(open("rules.csv").read())
        "rules","support","confidence","coverage","lift","count"
        "{far} => {moon}",0.5555555555555556,1,0.5555555555555556,1.2857142857142856,5
        """
        arules.write_arules(self._data, True, path, allow_formulas)


def _unless_auto(given: ColumnLike, usual: str | None, rules: pd.DataFrame) -> ColumnLike:
    """Replace "auto" by the usual column, or by None if the rules lack it."""
    if isinstance(given, str) and given == "auto":
        return usual if usual in rules.columns else None
    return given


def _measure(name: object) -> str:
    if (formula := formula_named(name)) is None:
        raise ValueError(f"There is no measure {name!r}. Choose from {', '.join(FORMULAS)}.")
    return formula


def _read_context(table: TableLike | None, cases: SetArray, rules: pd.DataFrame) -> Context | None:
    """Read `context=`. Baskets may lack a label of the cases, but a DataFrame may not."""
    if table is None:
        return None
    refuse_dependencies(rules, "be matched with the rows of context=")
    table = _as_table(table)
    context = context_of(table)
    if isinstance(table, pd.DataFrame):
        cases.recode(context.intent_dtype, round_up=True, noun="column of context named")
    else:
        rule_set.check_spelling(cases.dtype.universe, context.intent_dtype.universe)
    return context


def _read_grounds(
    table: TableLike | None, n: int | None, background: BackgroundLike | None
) -> Grounds:
    """Read what a test of significance is told beside the rules."""
    n = check_optional_size("n", n)
    if table is None:
        return Grounds(n=n, background=background)
    table = _as_table(table)
    return Grounds(context_of(table, "at_least"), isinstance(table, pd.Series), n, background)


def _as_table(table: TableLike) -> Table:
    """Return `context=` as a pandas object."""
    table = as_pandas(table)
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise TypeError(f"context must be a table of cases, not {type(table).__name__}.")
    return table


def _labelled_like(cases: object, labels: pd.Index) -> pd.Index:
    """Return the labels as a MultiIndex, if the cases have one and all of them fit it."""
    own = cases.axes[-1] if isinstance(cases, pd.DataFrame | pd.Series) else None
    if isinstance(own, pd.MultiIndex) and all(
        isinstance(label, tuple) and len(label) == own.nlevels for label in labels
    ):
        return pd.MultiIndex.from_tuples(labels, names=own.names)
    return labels


def _read_target(target: OneSet, dtype: SetDtype) -> Target:
    has_degrees = isinstance(target, Mapping | pd.Series)
    return Target.of(read_case(target, dtype).sets, has_degrees, dtype)


def _partitionwise(function: Callable[[Any], Any], cases: Any) -> Any:
    """Apply a like-in-like-out function to each partition of a Dask frame or Series."""
    meta = function(cases._meta)
    if meta.ndim == 1:
        return cases.map_partitions(function, meta=meta)
    # One partition of floats may happen to hold no degree between 0 and 1.
    if any(dtype.kind == "f" for dtype in cases.dtypes) and meta.dtypes.eq(bool).all():
        meta = meta.astype(float)
    return cases.map_partitions(lambda part: function(part).astype(meta.dtypes), meta=meta)


class SubgroupAccessor(ResultAccessor):
    """`df.fca` on a frame with a set-valued column `description`.

    Parameters
    ----------
    data : DataFrame
        The frame on which `.fca` was called.
    """

    _role = "a subgroup frame"
    _example = "df.fca.subgroups(target)"
    _set_column = "description"

    def plot(self, by: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw a bar for each subgroup, in the frame's order, against the overall mean.

        Parameters
        ----------
        by : str, optional
            The column of numbers to draw. By default it is `mean`, or `weight` for the rules of a
            `RuleClassifier`.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure that fits the descriptions.

        Returns
        -------
        matplotlib.axes.Axes
            The chart.

        See Also
        --------
        to_text : The frame as plain text, for a slide or a spreadsheet.

        Examples
        --------
        >>> found = fca.load_dataset("census").fca.subgroups("income", k=3)
        >>> found.fca.plot().get_xlabel()
        'mean'
        """
        return charts.subgroup_bars(self._data, by, ax)
