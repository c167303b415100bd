"""The accessor of a table whose rows are objects and whose columns are attributes."""

# Without pandas-stubs, a DataFrame is `Any`, so the first overload seems to cover the others.
# mypy: disable-error-code="overload-cannot-match"

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, get_args, overload

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from fca_pandas.accessors.base import OtherSets, TableAccessor, check_rule_request, context_of
from fca_pandas.arrays.arrow_types import restore_grades
from fca_pandas.arrays.chain import Logic
from fca_pandas.arrays.grade_cells import Rounding
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import (
    Cell,
    ChainLike,
    FrameLike,
    OneSet,
    SameTable,
    Seed,
    SetsLike,
    Table,
    TableLike,
    as_pandas,
)
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import levels_of
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association import scoring, shortlist
from fca_pandas.association.background import BackgroundLike
from fca_pandas.association.constraints import Request
from fca_pandas.association.itemsets import ItemsetKind, itemsets
from fca_pandas.association.rules import RuleKind, mine_rules
from fca_pandas.association.sources import DataSource
from fca_pandas.context import baskets, convert, networks, transforms
from fca_pandas.context.cells import check_unique
from fca_pandas.context.context import Context, least_count
from fca_pandas.context.convert import Given, check_named, read_sets
from fca_pandas.context.random import scatter, swap
from fca_pandas.context.transforms import Naming
from fca_pandas.frames.schema import are_dependencies, itemset_frame, set_column, sides
from fca_pandas.implications import basis, dependencies, experts, pac
from fca_pandas.implications.dependencies import Missing
from fca_pandas.implications.experts import ExpertLike
from fca_pandas.implications.exploration import Exploration, Explorer, read_rules, split_unknown
from fca_pandas.implications.rule_set import RulesLike, as_rules
from fca_pandas.io import contexts, transactions
from fca_pandas.io.files import File, FilePath
from fca_pandas.io.parquet import write_dataset
from fca_pandas.lattice import factors, measures, order
from fca_pandas.lattice.concepts import (
    add_objects,
    count_concepts,
    intent_if_row,
    iter_concepts,
    mine_concepts,
    no_concepts,
    with_own_columns,
    with_rows,
)
from fca_pandas.plotting import latex
from fca_pandas.plotting.charts import heat_map
from fca_pandas.plotting.walk import Walk
from fca_pandas.runtime.checks import (
    check_choice,
    check_count,
    check_optional_size,
    check_share,
    check_size,
    require,
)
from fca_pandas.scaling import patterns
from fca_pandas.scaling.choice import fit_and_apply
from fca_pandas.scaling.scale import Closed, ScaleLike, Scales, Settings
from fca_pandas.subgroups import discovery
from fca_pandas.subgroups.binning import check_cuts
from fca_pandas.subgroups.discovery import Target, read_target, split_off

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

    from fca_pandas.plotting.widgets import Browser


OwnTable = TypeVar("OwnTable", bound=Table)

Axis: TypeAlias = Literal[0, "index", "rows", "objects", 1, "columns", "attributes"]


class ContextAccessor(TableAccessor[OwnTable]):
    """The methods of `df.fca` on a table whose rows are objects and whose columns are attributes.

    Editors and type checkers cannot see an accessor, but they check
    `fca.ContextAccessor(df).concepts()`.

    Parameters
    ----------
    data : DataFrame or Series
        A cross table of bools or degrees, a Series of baskets, or a raw table to scale.
    """

    _role = "a context (it has no set-valued 'intent', 'itemset', or 'premise' and 'conclusion')"
    _example = "df"

    @overload
    def intent(
        self, objects: SameTable, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> SameTable: ...
    @overload
    def intent(
        self, objects: OtherSets, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Any: ...
    @overload
    def intent(
        self, objects: OneSet, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Cell: ...
    def intent(
        self, objects: SetsLike, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> Cell | Table | ExtensionArray:
        """Find the attributes that all of the objects have.

        Parameters
        ----------
        objects : label, collection, mapping, Series or DataFrame
            One set of objects, or many, in any form that `extent` takes.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        frozenset, GradedSet, Series or DataFrame
            The attributes, in the form of the argument.

        See Also
        --------
        extent : The way back, from attributes to objects.

        Examples
        --------
        >>> sorted(fca.load_dataset("planets").fca.intent(["Earth", "Pluto"]))
        ['moon', 'small']
        """
        context, given = self._read_objects(objects, logic, chain)
        intents = context.intents(context.object_codes(given.sets))
        return given.answer(SetArray(intents, context.intent_dtype), context.attributes)

    @overload
    def extent(
        self, attributes: SameTable, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> SameTable: ...
    @overload
    def extent(
        self, attributes: OtherSets, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Any: ...
    @overload
    def extent(
        self, attributes: OneSet, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Cell: ...
    def extent(
        self, attributes: SetsLike, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> Cell | Table | ExtensionArray:
        """Find the objects that have all of the attributes.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            The form of the argument decides that of the result. One label, a collection of labels
            or a `{label: degree}` mapping gives a set. A Series of bools or degrees, indexed by
            label, gives such a Series. A column of sets gives a column of sets, and a DataFrame
            with one set a row gives a DataFrame.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How degrees are read; see `concepts`. The default is the logic of the sets passed in.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        frozenset, GradedSet, Series or DataFrame
            The objects, in the form of the argument.

        See Also
        --------
        intent : The way back, from objects to attributes.
        closure : The intent of this extent.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> sorted(planets.fca.extent(["small", "moon"]))
        ['Earth', 'Mars', 'Pluto']
        >>> planets.fca.extent(pd.Series([{"large"}, {"small", "far"}]))
        0    {Jupiter, Saturn}
        1              {Pluto}
        dtype: set
        """
        context, given = self._read_attributes(attributes, logic, chain)
        extents = context.extents(context.attribute_codes(given.sets))
        return given.answer(SetArray(extents, context.extent_dtype), context.objects)

    @overload
    def closure(
        self, attributes: SameTable, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> SameTable: ...
    @overload
    def closure(
        self, attributes: OtherSets, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Any: ...
    @overload
    def closure(
        self, attributes: OneSet, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Cell: ...
    def closure(
        self, attributes: SetsLike, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> Cell | Table | ExtensionArray:
        """Find all that the attributes imply, which is the intent of their extent.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One set of attributes, or many, in any form that `extent` takes.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        frozenset, GradedSet, Series or DataFrame
            The closures, in the form of the argument.

        See Also
        --------
        object_closure : The same for objects.
        RuleAccessor.closure : The closure under rules, without the table.

        Examples
        --------
        >>> sorted(fca.load_dataset("planets").fca.closure("large"))
        ['far', 'large', 'moon']
        >>> fca.load_dataset("table1").fca.closure({"P1": 0.5})
        {P1 [0.5], P2, P4}
        """
        context, given = self._read_attributes(attributes, logic, chain)
        closures = context.closures(context.attribute_codes(given.sets))
        return given.answer(SetArray(closures, context.intent_dtype), context.attributes)

    @overload
    def object_closure(
        self, objects: SameTable, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> SameTable: ...
    @overload
    def object_closure(
        self, objects: OtherSets, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Any: ...
    @overload
    def object_closure(
        self, objects: OneSet, *, logic: Logic | None = ..., chain: ChainLike | None = ...
    ) -> Cell: ...
    def object_closure(
        self, objects: SetsLike, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> Cell | Table | ExtensionArray:
        """Find the objects that have all that these objects share.

        Parameters
        ----------
        objects : label, collection, mapping, Series or DataFrame
            One set of objects, or many, in any form that `extent` takes.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        frozenset, GradedSet, Series or DataFrame
            The closures, in the form of the argument.

        See Also
        --------
        closure : The same for attributes.

        Examples
        --------
        >>> sorted(fca.load_dataset("planets").fca.object_closure("Earth"))
        ['Earth', 'Mars']
        """
        context, given = self._read_objects(objects, logic, chain)
        closures = context.object_closures(context.object_codes(given.sets))
        return given.answer(SetArray(closures, context.extent_dtype), context.objects)

    def concepts(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find the formal concepts: groups of objects, with all the attributes that they share.

        Parameters
        ----------
        min_support : float, optional
            Keep only the concepts whose intent this share of the rows has. Without a threshold, the
            result is the whole lattice, with its top and bottom.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How degrees are read. The default is `"goedel"`.
        chain : int or list of float, optional
            The degrees to work with, as a list or as a number of even steps. Default: those that
            occur, or under `"lukasiewicz"` the even chain of the dtypes.

        Returns
        -------
        DataFrame
            `extent`, `intent`, `count` and `support`, most frequent first. No concept comes before
            a more general one. Extents are computed when they are first read.

        Raises
        ------
        ResultTooLargeError
            If the result would pass `fca.options.max_memory`.

        See Also
        --------
        count_concepts : Only their number.
        iter_concepts : The concepts in batches, if they do not fit into memory.
        ConceptAccessor.plot : Draw their diagram.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        J. Outrata and V. Vychodil, *Fast algorithm for computing fixpoints of Galois connections
        induced by object-attribute relational data*, Information Sciences 185, 2012.

        R. Bělohlávek, *Fuzzy Relational Systems: Foundations and Principles*, Kluwer, 2002.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.concepts(min_count=5)[["intent", "count"]]
                intent  count
        0           {}      9
        1       {moon}      7
        2      {small}      5
        3  {far, moon}      5
        """
        context = context_of(self, logic, chain)
        return mine_concepts(context, least_count(context.n, min_support, min_count))

    def count_concepts(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> int:
        """Count the concepts without storing them, so that no limit applies.

        Parameters
        ----------
        min_support : float, optional
            The share of the rows that must have an intent; see `concepts`.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        int
            The number of rows that `concepts` would give.

        See Also
        --------
        concepts : The concepts themselves.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.count_concepts()
        12
        """
        context = context_of(self, logic, chain)
        return count_concepts(context, least_count(context.n, min_support, min_count))

    def implications(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        kind: basis.Kind = "canonical",
        background: RulesLike | None = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find the Duquenne-Guigues basis: the fewest exact rules from which all others follow.

        Parameters
        ----------
        min_support : float, optional
            Keep only the implications whose premise this share of the rows has. Without a
            threshold, those that no row supports are included: they say which attributes never
            meet.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        kind : {"canonical", "direct"}, default "canonical"
            `"direct"` gives the canonical direct basis instead. It is larger, but its premises are
            minimal, and one pass over it closes any set.
        background : DataFrame, str or list, optional
            What is known already: a rule frame, text such as `"a, b -> c"`, or pairs of premise and
            conclusion. It must hold in the table; the result is what must be added to it.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            `premise`, `conclusion`, `count`, `support`, `confidence` (always 1), `lift`,
            `premise_support` and `conclusion_support`, most frequent first.

        Raises
        ------
        ResultTooLargeError
            If the result would pass `fca.options.max_memory`, or the search
            `fca.options.max_steps`.

        See Also
        --------
        rules : Rules that may have exceptions.
        pac_implications : An approximate basis, where the exact one is out of reach.

        References
        ----------
        J.-L. Guigues and V. Duquenne, *Familles minimales d'implications informatives résultant
        d'un tableau de données binaires*, Mathématiques et Sciences Humaines 95, 1986.

        R. Janostik, J. Konecny and P. Krajča, *LinCbO: Fast algorithm for computation of the
        Duquenne-Guigues basis*, Information Sciences 572, 2021.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications(min_count=4)
        >>> basis[["premise", "conclusion", "count"]]
          premise conclusion  count
        0   {far}     {moon}      5
        1  {near}    {small}      4
        """
        known = _known_rules(background, self._data)
        context = context_of(self, logic, chain, *(() if known is None else sides(known)))
        least = least_count(context.n, min_support, min_count)
        return basis.implications(context, least, known, kind)

    def to_frame(self, sparse: bool = False) -> pd.DataFrame:
        """Make a cross table of the context.

        Parameters
        ----------
        sparse : bool, default False
            Whether to return sparse columns.

        Returns
        -------
        DataFrame
            A row for each object and a column for each attribute, with bools or degrees.

        See Also
        --------
        to_baskets : A set for each row instead.

        Examples
        --------
        >>> pd.Series([["tea", "milk"], ["tea"]]).fca.to_frame()
            milk   tea
        0   True  True
        1  False  True
        """
        return convert.to_frame(context_of(self), sparse)

    def to_baskets(
        self,
        cells: Literal["flags", "items", "quantities"] | None = None,
        *,
        item_sep: str | None = None,
    ) -> pd.Series:
        """Make a Series with the set of each row's items, from a table with a row for each basket.

        Parameters
        ----------
        cells : {"flags", "items", "quantities"}, optional
            What the cells hold. With `"flags"`, the default, the table is a context already. With
            `"items"`, each cell names an item, and missing or blank cells are padding. With
            `"quantities"`, a basket holds the columns in which it has a number above 0.
        item_sep : str, optional
            What stands between the items, if a cell holds several; `" "` means any white space.
            It implies `cells="items"`.

        Returns
        -------
        Series
            A set for each row, with the table's index. Items that were read from cells have no
            white space at either end, and a row without any is an empty basket.

        See Also
        --------
        from_pairs : Baskets from a table that has one row for each item.
        to_frame : The way back to a cross table.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.to_baskets().head(2)
        Mercury    {small, near, no_moon}
        Venus      {small, near, no_moon}
        dtype: set
        >>> pd.DataFrame([["tea", "milk"], ["jam", None]]).fca.to_baskets(cells="items")
        0    {milk, tea}
        1          {jam}
        dtype: set
        >>> pd.Series(["tea, milk", "jam"]).fca.to_baskets(item_sep=",")
        0    {milk, tea}
        1          {jam}
        dtype: set
        """
        if cells is None:
            cells = "flags" if item_sep is None else "items"
        check_choice("cells", cells, ("flags", "items", "quantities"))
        if cells == "items":
            return baskets.from_items(pd.DataFrame(self._data), item_sep)
        if item_sep is not None:
            raise ValueError(
                f"item_sep splits cells that hold items, so it cannot go with {cells!r}."
            )
        if cells == "flags":
            return convert.to_baskets(context_of(self))
        if isinstance(self._data, pd.Series):
            raise ValueError("Quantities need a column for each item. Use unstack() first.")
        return baskets.from_quantities(self._data)

    def iter_concepts(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        batch_size: int = 100_000,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> Iterator[pd.DataFrame]:
        """Find the concepts a batch at a time, in no fixed order.

        Memory depends on the batch and not on the lattice, and the search only runs when the next
        batch is asked for.

        Parameters
        ----------
        min_support : float, optional
            The share of the rows that must have an intent; see `concepts`.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        batch_size : int, default 100000
            The number of rows in each frame but the last.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        iterator of DataFrame
            Frames with the columns of `concepts`.

        See Also
        --------
        write_concepts : Write the batches to Parquet files.

        Examples
        --------
        >>> [len(batch) for batch in fca.load_dataset("planets").fca.iter_concepts(batch_size=5)]
        [5, 5, 2]
        """
        context = context_of(self, logic, chain)
        least = least_count(context.n, min_support, min_count)
        return iter_concepts(context, least, check_size("batch_size", batch_size))

    def write_concepts(
        self,
        path: FilePath,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        extents: bool = False,
        batch_size: int = 250_000,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> int:
        """Write the concepts to a folder of Parquet files, in bounded memory.

        The folder appears only when it is complete. It replaces an earlier data set of that name,
        but never a folder that holds anything else.

        Parameters
        ----------
        path : str or path
            The folder, which `pd.read_parquet` reads back.
        min_support : float, optional
            The share of the rows that must have an intent; see `concepts`.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        extents : bool, default False
            Whether to write the column `extent`, which is usually by far the largest.
            `df.fca.extent(concepts["intent"])` computes it later for the rows that need it.
        batch_size : int, default 250000
            The rows of one file.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        int
            The number of concepts.

        See Also
        --------
        iter_concepts : The same batches as frames.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.write_concepts("lattice")
        12
        >>> pd.read_parquet("lattice", filters=[("count", ">=", 5)]).shape
        (4, 3)
        """
        context = context_of(self, logic, chain)
        least = least_count(context.n, min_support, min_count)
        batches = iter_concepts(context, least, check_size("batch_size", batch_size))
        empty = no_concepts(context).drop(columns=[] if extents else ["extent"])
        return write_dataset(path, (batch[empty.columns] for batch in batches), empty, "concepts")

    def itemsets(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        kind: ItemsetKind = "frequent",
        max_len: int | None = None,
    ) -> pd.DataFrame:
        """Find the sets of attributes that occur together often enough.

        Degrees are read as "at least".

        Parameters
        ----------
        min_support : float, optional
            The share of the rows that must have a set. Without a threshold, one row is enough.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        kind : {"frequent", "closed", "maximal", "generators"}, default "frequent"
            `"frequent"` for all such sets; `"closed"` for those without a superset of the same
            support, which tell the support of all others; `"maximal"` for those without a frequent
            superset; `"generators"` for those without a subset of the same support.
        max_len : int, optional
            Leave out the sets with more members. It never makes a set closed or maximal.

        Returns
        -------
        DataFrame
            `itemset`, `count` and `support`, most frequent first, without the empty set.

        Raises
        ------
        ResultTooLargeError
            If the result would pass `fca.options.max_memory`.

        See Also
        --------
        rules : The association rules among these sets.
        concepts : The closed sets together with their rows.

        References
        ----------
        T. Uno, M. Kiyomi and H. Arimura, *LCM ver. 2: Efficient mining algorithms for
        frequent/closed/maximal itemsets*, FIMI workshop, 2004.

        Examples
        --------
        >>> baskets = pd.Series([["tea", "milk"], ["tea", "milk"], ["tea"], ["jam"]])
        >>> baskets.fca.itemsets(0.5)
               itemset  count  support
        0        {tea}      3     0.75
        1       {milk}      2     0.50
        2  {milk, tea}      2     0.50
        >>> baskets.fca.itemsets(0.5, kind="closed")
               itemset  count  support
        0        {tea}      3     0.75
        1  {milk, tea}      2     0.50
        """
        check_choice("kind", kind, get_args(ItemsetKind))
        context = context_of(self, "at_least")
        least = least_count(context.n, min_support, min_count)
        found = itemsets(context, least, kind, check_optional_size("max_len", max_len))
        return itemset_frame(SetArray(found.sets, found.dtype), found.counts, context.n)

    def rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float = 0.8,
        kind: RuleKind = "minmax",
        conclusion: OneSet | None = None,
        max_len: int | None = None,
        premise: OneSet | None = None,
        exclude: OneSet | None = None,
        max_conclusion: int | None = None,
        min_lift: float | None = None,
        background: BackgroundLike | None = None,
    ) -> pd.DataFrame:
        """Find the association rules, by default only those from which all others follow.

        Degrees are read as "at least". The constraints apply before redundant rules are left out,
        so no rule that meets them is lost inside a larger one that does not.

        Parameters
        ----------
        min_support : float, optional
            The share of the rows that must have both sides. Without a threshold, one row is enough.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        min_confidence : float, default 0.8
            The share of the rows with the premise that must have the conclusion too.
        kind : {"minmax", "all", "luxenburger"}, default "minmax"
            `"minmax"`: the rules with the smallest premise and the largest conclusion for their
            support and confidence; `expand()` gives back the others. `"all"`: every rule, as in
            mlxtend. `"luxenburger"`: a rule for each edge of the concept lattice. These are never
            exact, and complement `implications()`; only they can have an empty premise.
        conclusion : label, collection or mapping, optional
            Mine only the rules with this conclusion: a label, a set of labels or a
            `{label: degree}` mapping. With a list of these, each is a conclusion of its own. No
            premise then has an attribute of its conclusion, not even to a lower degree.
        max_len : int, optional
            The most members that premise and conclusion may have together.
        premise : label or collection, optional
            Only rules whose premise has at least one of these attributes, to any degree.
        exclude : label or collection, optional
            Attributes that may be on neither side.
        max_conclusion : int, optional
            The most members that a conclusion may have.
        min_lift : float, optional
            The least lift, which is the confidence divided by the support of the conclusion.
        background : DataFrame or mapping, optional
            What holds anyway: exact rules, such as `Scaler.rules()`, or a dict from each item to
            its category. A rule is left out if one of its attributes follows from the others.

        Returns
        -------
        DataFrame
            `premise`, `conclusion`, `count`, `support`, `confidence`, `lift`, `premise_support` and
            `conclusion_support`, most frequent first.

        Raises
        ------
        ResultTooLargeError
            If the result would pass `fca.options.max_memory`.

        See Also
        --------
        top_rules : The few best rules, with no threshold to choose.
        implications : The fewest exact rules.
        RuleAccessor.prune : Drop the redundant ones among any rules.

        References
        ----------
        Y. Bastide, N. Pasquier, R. Taouil, G. Stumme and L. Lakhal, *Mining minimal non-redundant
        association rules using frequent closed itemsets*, Computational Logic (CL), 2000.

        M. Luxenburger, *Implications partielles dans un contexte*, Mathématiques, Informatique et
        Sciences Humaines 113, 1991.

        Examples
        --------
        >>> baskets = pd.Series([set("abc"), set("abc"), {"b"}, {"c"}])
        >>> baskets.fca.rules(min_confidence=1)[["premise", "conclusion", "count"]]
          premise conclusion  count
        0  {b, c}        {a}      2
        1     {a}     {b, c}      2
        >>> baskets.fca.rules(min_confidence=1, conclusion="c")[["premise", "conclusion", "count"]]
          premise conclusion  count
        0     {a}        {c}      2
        """
        request = Request(
            min_confidence=min_confidence,
            min_lift=min_lift,
            max_len=max_len,
            max_conclusion=max_conclusion,
            premise=premise,
            conclusion=conclusion,
            exclude=exclude,
            background=background,
        )
        check_rule_request(kind, request)
        context = context_of(self, "at_least")
        constraints = request.read_for(context)
        source = DataSource(context, least_count(context.n, min_support, min_count), constraints)
        return mine_rules(source, kind, constraints)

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
    ) -> pd.DataFrame:
        """Find the few rules that are most worth reading, with no threshold to choose.

        These are the most informative of the significant rules. Going down that ranking, a rule is
        skipped if it has the attributes of one above it, or one that `max_per_item` of those have.
        The list is exact: the search lowers its own threshold until no other rule could enter.
        Degrees are read as "at least".

        Parameters
        ----------
        k : int, default 20
            The most rules to return. There are fewer, or none, if too few are significant.
        by : str, default "information"
            The measure to rank by: any of `RuleAccessor.measures`. The default is the mutual
            information of the two sides. All but that, `leverage`, `support`, `gini` and
            `j_measure` can be best on a handful of rows, and so need `min_count` or `min_support`.
        max_len : int, default 3
            The most members that premise and conclusion may have together.
        max_per_item : int or None, default 2
            In how many rules of the list an attribute may be. None is no limit. Those named in
            `premise` or `conclusion` have no limit either.
        alpha : float, default 0.05
            The most that the chance of even one false rule may be; see `RuleAccessor.prune`.
        min_support : float, optional
            The share of the rows that must have both sides. By default there is no threshold.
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

        Returns
        -------
        DataFrame
            A rule frame, best first, with the columns of `rules`, the measure `by`, `information`
            in nats, and `p_value`, which is corrected for the whole search.

        Raises
        ------
        ValueError
            If the degrees are too fine to be told apart, or a row contradicts the background.
        ResultTooLargeError
            If the itemsets that could enter the list would pass `fca.options.max_memory`.

        See Also
        --------
        rules : All rules above a threshold.
        RuleAccessor.top_rules : The same list among rules that were mined already.

        References
        ----------
        G. I. Webb, *Discovering significant patterns*, Machine Learning 68, 2007.

        G. I. Webb, *Layered critical values: a powerful direct-adjustment approach to discovering
        significant patterns*, Machine Learning 71, 2008.

        Examples
        --------
        >>> baskets = pd.Series([{"gin", "tonic"}] * 20 + [{"gin"}] * 5 + [{"tea"}, set()] * 30)
        >>> baskets.fca.top_rules()[["premise", "conclusion", "count", "confidence", "lift"]]
           premise conclusion  count  confidence  lift
        0  {tonic}      {gin}     20         1.0   3.4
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
            background=background,
        )
        return shortlist.top_of_table(context_of(self, "at_least"), wishes, request)

    def score(self, rules: RulesLike, *, as_dependencies: bool = False) -> pd.DataFrame:
        """Measure any rules on this table, which may be new data.

        Degrees are read as "at least". In a Series of baskets, an item that none holds has count 0.

        Parameters
        ----------
        rules : DataFrame, str or list
            A rule frame, text such as `"a, b -> c"`, or pairs of premise and conclusion.
        as_dependencies : bool, default False
            Read the rules as functional dependencies between columns, such as `"zip -> city"`.
            Those that `dependencies` found are always read so.

        Returns
        -------
        DataFrame
            `rules` with `count`, `support`, `confidence`, `lift`, `premise_support` and
            `conclusion_support` as they are here. Any other column of numbers that has the exact
            name of one of the `measures` is computed anew. So is a `p_value`, as
            `prune("significant")` gives it for this table without a background. The columns that
            `prune(explain=True)` added are dropped, since they spoke of the old measures. All else
            is kept as it is. A rule that never fires has confidence NaN.

            For functional dependencies, `count` is the number of rows that are no
            `counterexamples`, `support` and `confidence` are their share, any `error` is that of
            the others, and `key` stays true where the premise tells all these rows apart.

        See Also
        --------
        counterexamples : The rows that break each rule.
        RuleAccessor.measures : More measures, without the table.

        Examples
        --------
        >>> baskets = pd.Series([{"a", "b"}, {"a"}, {"b"}, {"c"}])
        >>> rules = pd.DataFrame({"premise": [{"a"}], "conclusion": [{"b"}]})
        >>> baskets.fca.score(rules)[["premise", "conclusion", "count", "confidence", "lift"]]
          premise conclusion  count  confidence  lift
        0     {a}        {b}      1         0.5   1.0
        """
        rules = self._rules_to_judge(rules, as_dependencies)
        if are_dependencies(rules):
            return dependencies.score_dependencies(_values_of(self._data), rules)
        context = context_of(self, "at_least")
        return scoring.score(context, rules, isinstance(self._data, pd.Series))

    def counterexamples(self, rules: RulesLike, *, as_dependencies: bool = False) -> pd.Series:
        """Find for each rule the rows that have its premise but not all of its conclusion.

        For a functional dependency, they are the rows whose conclusion is not the commonest among
        those with the same values in the premise.

        Parameters
        ----------
        rules : DataFrame, str or list
            A rule frame, text such as `"a, b -> c"`, or pairs of premise and conclusion.
        as_dependencies : bool, default False
            Read the rules as functional dependencies between columns, such as `"zip -> city"`.
            Those that `dependencies` found are always read so.

        Returns
        -------
        Series
            Sets of row labels, aligned with `rules`. The rows on which a rule fires are
            `extent(rules.premise)`.

        See Also
        --------
        score : Count how often the rules hold.

        Examples
        --------
        >>> baskets = pd.Series([{"a", "b"}, {"a"}, {"b"}, {"c"}])
        >>> baskets.fca.counterexamples("a -> b")
        0    {1}
        Name: counterexamples, dtype: set
        """
        rules = self._rules_to_judge(rules, as_dependencies)
        if are_dependencies(rules):
            rows = dependencies.violating_rows(_values_of(self._data), rules)
        else:
            context = context_of(self, "at_least")
            rows = scoring.counterexamples(context, rules, isinstance(self._data, pd.Series))
        return pd.Series(rows, rules.index, name="counterexamples", copy=False)

    def upper_neighbors(
        self, attributes: SetsLike, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> pd.DataFrame:
        """Find the concepts just above the one that the attributes generate.

        The lattice is not built, so this walks a table with any number of concepts.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame
            One set, in any form that `extent` takes, or a row of a concept frame.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame of the least generalisations.

        See Also
        --------
        lower_neighbors : The concepts just below.

        References
        ----------
        C. Lindig, *Fast concept analysis*, Working with Conceptual Structures (ICCS), 2000.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.upper_neighbors(["far", "small"])[["intent", "count"]]
                  intent  count
        0    {far, moon}      5
        1  {small, moon}      3
        """
        context, start = self._read_start(attributes, logic, chain)
        return order.Navigator(context).upper_neighbors(context.attribute_codes(start))

    def lower_neighbors(
        self,
        attributes: SetsLike = frozenset(),
        *,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find the concepts just below the one that the attributes generate.

        The lattice is not built, so this walks a table with any number of concepts.

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame, optional
            One set, in any form that `extent` takes, or a row of a concept frame. It need not be
            closed. Default: the empty set, which generates the top.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame of the least refinements, most frequent first.

        See Also
        --------
        upper_neighbors : The concepts just above.
        browse : Take such steps in a notebook widget.

        References
        ----------
        C. Lindig, *Fast concept analysis*, Working with Conceptual Structures (ICCS), 2000.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.lower_neighbors("moon")[["intent", "count"]]
                  intent  count
        0    {far, moon}      5
        1  {small, moon}      3
        """
        context, start = self._read_start(attributes, logic, chain)
        return order.Navigator(context).lower_neighbors(context.attribute_codes(start))

    def object_concepts(
        self, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> pd.DataFrame:
        """Find for each object the most specific concept that holds it, to degree 1.

        Parameters
        ----------
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame with the table's row labels. Equal rows have the same concept.

        See Also
        --------
        attribute_concepts : The same for attributes.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.object_concepts().loc[["Earth", "Pluto"], ["extent"]]
                      extent
        Earth  {Earth, Mars}
        Pluto        {Pluto}
        """
        return order.object_concepts(context_of(self, logic, chain))

    def attribute_concepts(
        self, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> pd.DataFrame:
        """Find for each attribute the most general concept that has it, to degree 1.

        Parameters
        ----------
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame whose row labels are the attributes.

        See Also
        --------
        object_concepts : The same for objects.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.attribute_concepts().loc[["large", "far"], ["intent"]]
                           intent
        large  {large, far, moon}
        far           {far, moon}
        """
        return order.attribute_concepts(context_of(self, logic, chain))

    def aoc_poset(
        self, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> pd.DataFrame:
        """Find the object concepts and the attribute concepts, which make the AOC-poset.

        These are the concepts that carry a label in the line diagram. There are no more of them
        than rows and columns, however large the lattice is. A graded table has such concepts for
        each degree of each object and attribute.

        Parameters
        ----------
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame that has each of them once, most frequent first.

        See Also
        --------
        object_concepts : The concept of each object, by its label.
        attribute_concepts : The concept of each attribute, by its label.

        References
        ----------
        R. Godin and H. Mili, *Building and maintaining analysis-level class hierarchies using
        Galois lattices*, OOPSLA, 1993.

        Examples
        --------
        >>> poset = fca.load_dataset("planets").fca.aoc_poset()
        >>> len(poset), len(poset.fca.covers())
        (9, 9)
        """
        return order.aoc_poset(context_of(self, logic, chain))

    def factorize(
        self,
        n: int | None = None,
        *,
        coverage: float = 1.0,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find a few concepts that together cover the crosses of the table.

        The table is then the Boolean product of `factors.extent.fca.to_frame().T` and
        `factors.intent.fca.to_frame()`. With degrees, each cell is the highest
        `extent degree ⊗ intent degree` among the factors. The search is greedy (GreConD), so the
        first factors cover the most, but fewer factors might do.

        Parameters
        ----------
        n : int, optional
            The most factors to find.
        coverage : float, default 1.0
            Stop once this share of the crosses is covered.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A concept frame in the order found. `covered` is the share of the crosses that the
            factors so far cover. A graded cell counts once they give it its full degree.

        See Also
        --------
        concepts : All concepts.

        References
        ----------
        R. Bělohlávek and V. Vychodil, *Discovery of optimal factors in binary data via a novel
        method of matrix decomposition*, Journal of Computer and System Sciences 76(1), 2010.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.factorize(2)[["intent", "count", "covered"]]
                  intent  count   covered
        0    {far, moon}      5  0.370370
        1  {small, near}      4  0.666667
        """
        n, coverage = check_optional_size("n", n), check_share("coverage", coverage)
        return factors.factorize(context_of(self, logic, chain), n, coverage)

    def add_objects(
        self,
        concepts: FrameLike,
        rows: TableLike,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        given: Literal["complete"] | None = None,
        ignore_index: bool = False,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find the concepts of this table with more rows below it, as if they were mined again.

        A frame cannot show that it holds all concepts, so by default the longer table is mined.
        With `given="complete"`, only the concepts that the new rows touch are computed. The result
        is the same either way, except for the order of concepts with equal counts.

        Parameters
        ----------
        concepts : DataFrame
            The concepts of this table, without the new rows.
        rows : DataFrame or Series
            A DataFrame with the table's columns, a Series of baskets, or one row such as
            `df.loc[label]`. Baskets that are added to baskets may bring new items.
        min_support : float, optional
            The threshold of the result; see `concepts`. Without one, it is the whole lattice.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        given : {"complete"}, optional
            Your word that `concepts` holds all concepts of this table that meet the threshold, in
            any order, with the counts that they were mined with.
        ignore_index : bool, default False
            Whether to number all objects from 0, as in `pd.concat`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How degrees are read. Default: as in the frame `concepts`.
        chain : int or list of float, optional
            The degrees to work with. Default: those of the frame `concepts`.

        Returns
        -------
        DataFrame
            The concept frame of the longer table, numbered anew. Your own columns stay with their
            intents, and are missing for new concepts. Measures such as `stability` are dropped.

        See Also
        --------
        concepts : Mine a table from the start.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> eight = planets.drop("Pluto")
        >>> before = eight.fca.concepts()
        >>> len(before), len(eight.fca.add_objects(before, planets.loc[["Pluto"]]))
        (9, 12)
        """
        check_choice("given", given, (None, "complete"))
        concepts, rows = as_pandas(concepts), as_pandas(rows)
        old = context_of(self, logic, chain, set_column(concepts, "intent"))
        if not isinstance(rows, pd.DataFrame | pd.Series):
            raise TypeError(f"rows must be a DataFrame or a Series, not {type(rows).__name__}.")
        is_frame = isinstance(self._data, pd.DataFrame)
        new = with_rows(old, rows, fixed_columns=is_frame, ignore_index=ignore_index)
        new = new.under(old.logic, chain)
        least = least_count(new.n, min_support, min_count)
        updated = add_objects(concepts, old, new, least) if given else mine_concepts(new, least)
        return with_own_columns(updated, concepts)

    def stability(
        self, concepts: FrameLike, method: Literal["exact", "log", "delta"] = "exact"
    ) -> pd.Series:
        """Compute the share of the subsets of each extent that have the same intent.

        This is defined for binary tables only.

        A stable concept does not depend on a few particular rows.

        Parameters
        ----------
        concepts : DataFrame
            Any concepts of this table. The result does not depend on which others the frame holds.
        method : {"exact", "log", "delta"}, default "exact"
            `"exact"` rounds to 1 on large extents. `"log"` is `-log2(1 - stability)`, which does
            not. `"delta"` is the fewest objects that any further attribute loses: an upper bound of
            `"log"` that needs no subconcepts. Both are infinite for the bottom.

        Returns
        -------
        Series
            With the index of `concepts`.

        See Also
        --------
        robustness : The same for any chance that a row is kept.

        References
        ----------
        S. O. Kuznetsov, *On stability of a formal concept*, Annals of Mathematics and Artificial
        Intelligence 49, 2007.

        A. Buzmakov, S. O. Kuznetsov and A. Napoli, *Scalable estimates of concept stability*,
        Formal Concept Analysis (ICFCA), 2014.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> concepts = planets.fca.concepts(min_count=5)
        >>> planets.fca.stability(concepts).round(3).tolist()
        [0.703, 0.703, 0.375, 0.75]
        >>> planets.fca.stability(concepts, "delta").tolist()
        [2.0, 2.0, 1.0, 3.0]
        """
        check_choice("method", method, ("exact", "log", "delta"))
        context, concepts = context_of(self), as_pandas(concepts)
        if method == "delta":
            deltas = measures.delta(
                context, measures.binary_intents(context, concepts, "stability")
            )
            measures.check_closed(concepts, deltas > 0)
            return pd.Series(deltas, concepts.index, name="delta")
        intents, counts = measures.counted_intents(context, concepts, "stability")
        if method == "log":
            logs = measures.log_stability(context, intents, counts)
            return pd.Series(logs, concepts.index, name="log_stability")
        shares = measures.robustness(context, intents, counts, 0.5)
        return pd.Series(shares, concepts.index, name="stability")

    def robustness(self, concepts: FrameLike, alpha: float) -> pd.Series:
        """Compute the chance that each intent stays closed if rows are dropped at random.

        At 0.5 this is `stability`. Binary tables only.

        Parameters
        ----------
        concepts : DataFrame
            Any concepts of this table.
        alpha : float
            The probability with which each row is kept.

        Returns
        -------
        Series
            The chances, with the index of `concepts`.

        See Also
        --------
        stability : The case of 0.5, with forms that suit large extents.

        References
        ----------
        N. Tatti, F. Moerchen and T. Calders, *Finding robust itemsets under subsampling*, ACM
        Transactions on Database Systems 39(3), 2014.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> planets.fca.robustness(planets.fca.concepts(min_count=5), 0.8).round(3).tolist()
        [0.958, 0.958, 0.768, 0.983]
        """
        alpha = check_share("alpha", alpha)
        context, concepts = context_of(self), as_pandas(concepts)
        intents, counts = measures.counted_intents(context, concepts, "robustness")
        chances = measures.robustness(context, intents, counts, alpha)
        return pd.Series(chances, concepts.index, name="robustness")

    def probability(self, concepts: FrameLike) -> pd.Series:
        """Compute the chance that each intent is closed in a random binary table.

        That table has as many rows, and independent columns with the same frequencies. A frequent
        concept of low probability is not explained by the frequencies of its attributes.

        Parameters
        ----------
        concepts : DataFrame
            Any concepts of this table, which must be binary.

        Returns
        -------
        Series
            The chances, with the index of `concepts`.

        See Also
        --------
        stability : How little a concept depends on particular rows.

        References
        ----------
        M. Klimushkin, S. Obiedkov and C. Roth, *Approaches to the selection of relevant concepts in
        the case of noisy data*, Formal Concept Analysis (ICFCA), 2010.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> planets.fca.probability(planets.fca.concepts(min_count=5)).round(3).tolist()
        [0.886, 0.951, 0.63, 0.775]
        """
        context, concepts = context_of(self), as_pandas(concepts)
        intents, _ = measures.counted_intents(context, concepts, "probability")
        return pd.Series(measures.probability(context, intents), concepts.index, name="probability")

    def separation(
        self, concepts: FrameLike, method: Literal["share", "objects"] = "share"
    ) -> pd.Series:
        """Compute the share that each concept covers of the crosses in its rows and columns.

        It is 1 for a block that stands alone, and NaN if there are no such crosses. Binary tables
        only.

        Parameters
        ----------
        concepts : DataFrame
            Any concepts of this table.
        method : {"share", "objects"}, default "share"
            `"share"` is conexp-clj's measure. `"objects"` is what fcaR calls separation: the number
            of the concept's objects that are in none of its subconcepts.

        Returns
        -------
        Series
            The shares or numbers, with the index of `concepts`.

        See Also
        --------
        stability : How little a concept depends on particular rows.

        References
        ----------
        M. Klimushkin, S. Obiedkov and C. Roth, *Approaches to the selection of relevant concepts in
        the case of noisy data*, Formal Concept Analysis (ICFCA), 2010.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> planets.fca.separation(planets.fca.concepts(min_count=5)).round(3).tolist()
        [0.0, 0.333, 0.333, 0.588]
        """
        check_choice("method", method, ("share", "objects"))
        context, concepts = context_of(self), as_pandas(concepts)
        intents, counts = measures.counted_intents(context, concepts, "separation")
        if method == "objects":
            own = measures.own_objects(context, intents)
            return pd.Series(own, concepts.index, name="separation")
        shares = measures.separation(context, intents, counts)
        return pd.Series(shares, concepts.index, name="separation")

    @overload
    def scale(
        self,
        scales: Scales | None = ...,
        *,
        default: ScaleLike = ...,
        steps: int = ...,
        closed: Closed = ...,
        ranges: bool = ...,
        missing: bool = ...,
        sparse: bool = ...,
        return_rules: Literal[False] = ...,
        logic: Logic | None = ...,
    ) -> pd.DataFrame: ...
    @overload
    def scale(
        self,
        scales: Scales | None = ...,
        *,
        default: ScaleLike = ...,
        steps: int = ...,
        closed: Closed = ...,
        ranges: bool = ...,
        missing: bool = ...,
        sparse: bool = ...,
        return_rules: Literal[True],
        logic: Logic | None = ...,
    ) -> tuple[pd.DataFrame, pd.DataFrame]: ...
    @overload
    def scale(
        self,
        scales: Scales | None = ...,
        *,
        default: ScaleLike = ...,
        steps: int = ...,
        closed: Closed = ...,
        ranges: bool = ...,
        missing: bool = ...,
        sparse: bool = ...,
        return_rules: bool,
        logic: Logic | None = ...,
    ) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]: ...
    def scale(
        self,
        scales: Scales | None = None,
        *,
        default: ScaleLike = "auto",
        steps: int = 2,
        closed: Closed = "left",
        ranges: bool = False,
        missing: bool = False,
        sparse: bool = False,
        return_rules: bool = False,
        logic: Logic | None = None,
    ) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
        """Turn a table of numbers, categories and dates into a context.

        Without arguments, flags and grades stay, text and categories are nominal, ordered
        categories are ordinal, and numbers and dates are cut at their terciles. A missing cell has
        none of its column's attributes. To give new rows the same cuts, use `fca.Scaler`.

        Parameters
        ----------
        scales : str, tuple, DataFrame or mapping, optional
            `{column: scale}`, or one scale for all the columns that it suits. A scale is a name, a
            tuple of a name and arguments, or a DataFrame with a row of flags or degrees for each
            value. Below, `at` is a number of equally large groups or a list of values. The ordinal
            scales also take `"all"`, which cuts at every value.

            - `"nominal"`, `("nominal", values)`: `color=red`.
            - `"contranominal"`, `("contranominal", values)`: `color!=red`.
            - `"dichotomic"`: `retired` and `not retired`; nominal for any other two values.
            - `"ordinal"`, `("ordinal", at)`: `age>=40`. For text, list all values in order.
            - `"reverse_ordinal"`, `"interordinal"`, `"biordinal"`, likewise: `age<=40`; both
              directions; `<=` in the lower half and `>=` in the upper one.
            - `"intervals"`, `("intervals", at)`, `("intervals", at, names)`: `age=low`,
              `18<=age<65`.
            - `"rank"`, `"minmax"`, `("minmax", [zero, one])`: one graded attribute.
            - `"triangular"`, `("triangular", at, names)`, `("triangular", {name: (a, b, c)})`,
              `"trapezoidal"`, `("trapezoidal", {name: (a, b, c, d)})`: graded groups that overlap.
            - `"keep"` for flags and degrees, `"drop"`, and `"auto"`.
        default : str, tuple or DataFrame, default "auto"
            The scale of the other columns. Those that it cannot be fitted to get `"auto"`.
        steps : int, default 2
            Graded scales round to the degrees 0, 1/steps, ..., 1. Lattices grow fast with it.
        closed : {"left", "right"}, default "left"
            Whether `"intervals"` gives `18<=age<65`, or `18<age<=65` as `pd.cut` and fcaR do.
        ranges : bool, default False
            Whether to show the cuts: `age>=60` in place of `age=high`. Names that you give stay.
        missing : bool, default False
            Whether each column that has missing cells gets the attribute `age is missing`.
        sparse : bool, default False
            Whether to return sparse columns.
        return_rules : bool, default False
            Whether to return the implications that hold merely by the scales too, which
            `implications(background=rules)` leaves out.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            The logic of those rules, if there are graded scales; see `concepts`.

        Returns
        -------
        DataFrame, or tuple of two
            The context, with the same index; and the rule frame, if it was asked for.

        See Also
        --------
        fca_pandas.Scaler : Learn the cuts from some rows, and apply them to others.
        quantize : Round degrees that the table has already.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        Examples
        --------
        >>> people = pd.DataFrame({"age": [25, 45, 65, 70], "retired": [False, False, True, True]})
        >>> people.fca.scale().columns.tolist()
        ['age=low', 'age=medium', 'age=high', 'retired']
        >>> context, rules = people.fca.scale({"age": ("ordinal", [40, 60])}, return_rules=True)
        >>> context
           age>=40  age>=60  retired
        0    False    False    False
        1     True    False    False
        2     True     True     True
        3     True     True     True
        >>> rules
             premise conclusion
        0  {age>=60}  {age>=40}
        """
        frame, scales, default = _raw_frame(self._data), as_pandas(scales), as_pandas(default)
        if isinstance(self._data, pd.Series) and not isinstance(scales, Mapping | None):
            # With its column named, a scale that does not suit is an error and is not skipped.
            scales = {frame.columns[0]: scales}
        settings = Settings(steps, closed, ranges, missing)
        scaling, context = fit_and_apply(frame, scales, default, settings, sparse)
        return (context, scaling.rules(logic)) if return_rules else context

    def pattern_concepts(
        self, min_support: float | None = None, *, min_count: int | None = None
    ) -> pd.DataFrame:
        """Find the concepts of a raw table, described by one interval for each numeric column.

        Some rows are an extent if no other row lies within their least and greatest values and has
        the text that they share. The number of concepts grows fast with the columns and their
        distinct values, so round measurements first.

        Parameters
        ----------
        min_support : float, optional
            The least share of the rows in a concept.
        min_count : int, optional
            The least number of rows in a concept. Without either, the result is the whole lattice.

        Returns
        -------
        DataFrame
            `extent`, `count` and `support`, most frequent first, and then the table's columns.
            Numbers, dates and durations give a closed `pd.Interval`. Text, flags, categories and
            named levels give the value that all rows share, if there is one. A cell is missing if
            a row of the extent is blank there, or if the extent is empty.

        See Also
        --------
        scale : With `("interordinal", "all")`, a context that has the same extents.

        References
        ----------
        M. Kaytoue, S. O. Kuznetsov, A. Napoli and S. Duplessis, *Mining gene expression data with
        pattern structures in formal concept analysis*, Information Sciences, 2011.

        Examples
        --------
        >>> raw = pd.DataFrame({"x": [5, 6, 4, 4], "y": [7, 8, 8, 9]})
        >>> raw.fca.pattern_concepts(min_count=4)
                 extent  count  support           x           y
        0  {0, 1, 2, 3}      4      1.0  [4.0, 6.0]  [7.0, 9.0]
        """
        frame = _raw_frame(self._data)
        return patterns.pattern_concepts(frame, least_count(len(frame), min_support, min_count))

    def subgroups(
        self,
        target: Target,
        k: int = 10,
        *,
        value: Hashable | None = None,
        direction: discovery.Direction = "high",
        max_len: int = 3,
        cuts: int = 15,
        alpha: float = 0.05,
        min_count: int = 10,
    ) -> pd.DataFrame:
        """Find the groups of rows in a raw table in which a target is unusually high or low.

        A subgroup is described by a few conditions on numbers, text, categories, flags, dates,
        grades and blanks. Each is exactly the best for what those before it leave unexplained, has
        no condition that does not matter, and is significant allowing for the whole search. The
        list ends before the first that is not significant, so it may be empty.

        Parameters
        ----------
        target : label, Series or array
            A column's name, or a value for each row: flags, numbers, or text. The column with the
            target's name is not used in descriptions. Numbers enter by their ranks, so that
            outliers cannot decide.
        k : int, default 10
            The most subgroups to find.
        value : optional
            Explain where the target has this value. For text with two values, it is by default the
            rarer one.
        direction : {"high", "low", "both"}, default "high"
            On which side of the overall mean a subgroup's mean must lie.
        max_len : int, default 3
            The most conditions in a description. An interval takes two. Each further condition
            makes the search about a hundred times longer.
        cuts : int, default 15
            At how many quantiles an ordered column may be cut, at most 254.
        alpha : float, default 0.05
            The largest `p_value`. With 1, nothing is left out for being insignificant.
        min_count : int, default 10
            The fewest rows in a subgroup.

        Returns
        -------
        DataFrame
            A subgroup frame, in the order found. `description` is a set of conditions. `count` and
            `support` are the number and the share of the rows that meet them, and `extent` is their
            labels. `mean` is their mean target, and `lift` that over the mean of all rows.
            `p_value` bounds the chance that the search finds as much in noise. `expression` selects
            the same rows in `DataFrame.query`.

        Raises
        ------
        ValueError
            If the target has blanks or is constant, or if a column looks like an id.
        ResultTooLargeError
            If the search would take hours.

        See Also
        --------
        fca_pandas.RuleClassifier : Predict with a few such descriptions.
        scale : Turn a raw table into a context, for concepts and rules.

        References
        ----------
        W. Hoeffding, *Probability inequalities for sums of bounded random variables*, Journal of
        the American Statistical Association 58, 1963.

        Examples
        --------
        >>> census = fca.load_dataset("census")
        >>> found = census.fca.subgroups("income", k=2, value="large", max_len=2)
        >>> print(found[["description", "count", "mean"]].round(2).to_string())
                                                     description  count  mean
        0  {education-num>10, marital-status=Married-civ-spouse}   2787  0.68
        1                                    {capital-gain>7000}    708  0.99
        >>> len(census.query(found.expression[0]))
        2787
        """
        check_choice("direction", direction, get_args(discovery.Direction))
        if not isinstance(self._data, pd.DataFrame):
            raise TypeError("Subgroups need a DataFrame. For baskets, call .fca.to_frame() first.")
        frame, column = split_off(restore_grades(self._data), target)
        return discovery.subgroups(
            frame,
            read_target(column, value),
            k=check_size("k", k),
            direction=direction,
            max_len=check_size("max_len", max_len),
            cuts=check_cuts(cuts),
            alpha=check_share("alpha", alpha),
            min_count=check_size("min_count", min_count),
        )

    def quantize(self, n: int | Sequence[str] | GradeDtype, how: Rounding = "nearest") -> OwnTable:
        """Round every degree to one of 0, 1/n, ..., 1.

        Columns get the dtype `grade[n]`, and missing cells stay missing. Sparse columns stay sparse
        floats. A column of sets stays one, on the new chain.

        Parameters
        ----------
        n : int, list of str or GradeDtype
            The number of steps, from 1 to 254; or a list of level names, or a `GradeDtype`.
        how : {"nearest", "down", "up"}, default "nearest"
            `"nearest"` (halfway goes up), `"down"` or `"up"`. After `"down"`, an object that has at
            least a degree had at least that degree before.

        Returns
        -------
        DataFrame or Series
            The rounded table, with the same labels.

        See Also
        --------
        scale : Make degrees of numbers that are none yet.

        Examples
        --------
        >>> pd.DataFrame({"fever": [0.1, 0.37, 0.9], "cough": [0.6, 0.7, 0.5]}).fca.quantize(4)
           fever  cough
        0    0.0    0.5
        1   0.25   0.75
        2    1.0    0.5
        >>> pd.Series([0.1, 0.37, 0.9]).fca.quantize(["low", "medium", "high"], how="up")
        0    medium
        1    medium
        2      high
        dtype: grade[low, medium, high]
        """
        dtype = n if isinstance(n, GradeDtype) else GradeDtype(n)
        if not dtype.steps:
            raise ValueError("Say how many steps the chain has, as in quantize(4).")
        return convert.quantize(self._data, dtype, how)

    def clarify(self, axis: Axis | None = None, *, labels: Naming = "join") -> pd.DataFrame:
        """Merge equal rows, and equal columns.

        The lattice stays the same, but the counts do not.

        Parameters
        ----------
        axis : {"index", "columns"}, optional
            `"index"` or `"columns"` to merge only those.
        labels : {"join", "tuple", "first"}, default "join"
            What a group is called: `"join"` gives the text `[O2, O3]` and `"tuple"` a tuple of the
            labels, and groups then come last. `"first"` keeps the first label, in its place.

        Returns
        -------
        DataFrame
            The table with a row for each group of rows, and a column for each group of columns.

        See Also
        --------
        reduce : Also drop what the lattice does not need.

        Examples
        --------
        >>> fca.load_dataset("table1").fca.clarify()
                   P1   P3  [P2, P4]
        O1        0.0  0.5       0.5
        O4        0.0  1.0       0.5
        [O2, O3]  0.5  0.0       1.0
        """
        context = context_of(self)
        groups = transforms.clarify(context, *_sides(axis, labels))
        return transforms.merged_frame(self._data, context, groups, labels)

    def reduce(
        self,
        axis: Axis | None = None,
        *,
        labels: Naming = "join",
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Clarify, and drop the rows and columns that the lattice does not need.

        In a binary table these are the rows that are intersections of other rows, and the columns
        that are intersections of other columns. The lattice is not built.

        Parameters
        ----------
        axis : {"index", "columns"}, optional
            As in `clarify`.
        labels : {"join", "tuple", "first"}, default "join"
            As in `clarify`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            For a graded table, the logic of the lattice that is to stay the same; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            The rows and columns that are left.

        See Also
        --------
        clarify : Only merge equal rows and columns.
        standardize : The smallest binary table with the same lattice.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        Examples
        --------
        >>> pd.DataFrame({"a": [1, 1, 0], "b": [1, 0, 1], "both": [1, 0, 0]}).fca.reduce()
           a  b
        1  1  0
        2  0  1
        """
        context = context_of(self, logic, chain)
        groups = transforms.reduce(context, *_sides(axis, labels))
        return transforms.merged_frame(self._data, context, groups, labels)

    def standardize(
        self, *, logic: Logic | None = None, chain: ChainLike | None = None
    ) -> pd.DataFrame:
        """Make the standard context: the smallest binary table with the same lattice.

        Its rows `J1`, `J2`, ... are the join-irreducible concepts and its columns `M1`, `M2`, ...
        the meet-irreducible ones, each in the order of `sort_values("intent")`. A cross means that
        the row is a subconcept of the column. The lattice is not built.

        Parameters
        ----------
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            A cross table of bools.

        See Also
        --------
        reduce : A small table that keeps the labels.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        Examples
        --------
        >>> fca.load_dataset("table1").fca.standardize().astype(int)
            M1  M2  M3  M4  M5
        J1   1   0   0   0   0
        J2   1   1   0   0   0
        J3   1   1   1   0   0
        J4   0   0   1   1   0
        J5   0   0   1   1   1
        """
        standard = transforms.standardize(context_of(self, logic, chain))
        return convert.to_frame_like(standard, self._data)

    def arrows(self, kind: Literal["down", "up", "double"] | None = None) -> pd.DataFrame:
        """Find the arrow relations of a binary table.

        Where an object lacks an attribute, `↙` says that its row is maximal among the rows that
        lack the attribute, `↗` that the column is maximal among those that lack the object, and `↕`
        both.

        Parameters
        ----------
        kind : {"down", "up", "double"}, optional
            One relation, as bools; `"down"` and `"up"` include the double arrows. By default the
            cells are the categories `↙`, `↗`, `↕`, `×` for a cross, and blank.

        Returns
        -------
        DataFrame
            Bools or symbols, with the table's labels.

        See Also
        --------
        reduce : Keep the rows and columns that have a double arrow.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        Examples
        --------
        >>> pd.DataFrame({"a": [1, 1, 0], "b": [1, 0, 0], "c": [0, 0, 1]}).fca.arrows()
           a  b  c
        0  ×  ×  ↕
        1  ×  ↕  ↗
        2  ↕  ↙  ×
        """
        check_choice("kind", kind, (None, "down", "up", "double"))
        return transforms.arrow_frame(context_of(self), kind)

    def randomize(
        self,
        keep: Literal["sums", "density"] = "sums",
        *,
        seed: Seed = None,
        rounds: int = 50,
    ) -> pd.DataFrame:
        """Make a random table with the same labels, to see what chance alone would give.

        Parameters
        ----------
        keep : {"sums", "density"}, default "sums"
            `"sums"` keeps the sum of every row and of every column, and is for binary tables.
            `"density"` shuffles all cells, and so keeps only how often each degree occurs.
        seed : int or numpy.random.Generator, optional
            Anything that `numpy.random.default_rng` takes.
        rounds : int, default 50
            For `"sums"`: how often each row, or each column, trades crosses with another.

        Returns
        -------
        DataFrame
            A cross table of the same shape.

        See Also
        --------
        fca_pandas.random_context : A random table of any size.

        References
        ----------
        G. Strona, D. Nappo, F. Boccacci, S. Fattorini and J. San-Miguel-Ayanz, *A fast and unbiased
        procedure to randomize ecological binary matrices with fixed row and column totals*, Nature
        Communications 5, 2014.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> shuffled = planets.fca.randomize(seed=0)
        >>> shuffled.equals(planets), shuffled.sum().equals(planets.sum())
        (False, True)
        """
        check_choice("keep", keep, ("sums", "density"))
        check_count("rounds", rounds)
        context, rng = context_of(self), np.random.default_rng(seed)
        if keep == "density":
            return convert.to_frame_like(scatter(context, rng), self._data)
        return convert.to_frame_like(swap(context, rounds, rng), self._data)

    def explore(
        self,
        expert: ExpertLike | None = None,
        *,
        background: RulesLike | None = None,
        accepted: RulesLike | None = None,
        checkpoint: FilePath | None = None,
        epsilon: float | None = None,
        delta: float = 0.05,
        sampling: pac.Sampling = "uniform",
        seed: Seed = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> Exploration:
        """Find the rules of a whole domain, of which this table is a sample, by asking an expert.

        This is attribute exploration. The expert is asked whether each rule that the table suggests
        holds in general, and accepts it or gives a counterexample. Ctrl-C, or the end of the input,
        stops and returns all answers so far. An error is raised with the same result as its
        attribute `exploration`.

        Parameters
        ----------
        expert : callable, DataFrame or Series, optional
            Default: the person at the prompt. A function gets the premise and the conclusion as
            sets. It returns `True`, or all attributes of a counterexample: as a set, a mapping, a
            pair `(name, set)`, or one or more rows of a table. A missing value, there or in this
            table, leaves a binary attribute unknown. A table answers from its own rows.
        background : DataFrame, str or list, optional
            What is known already: a rule frame, text such as `"a, b -> c"`, or pairs of premise and
            conclusion. It is not asked about, and not in the result.
        accepted : DataFrame, str or list, optional
            The `basis` of an earlier exploration, to go on from there.
        checkpoint : str or path, optional
            A file to which each answer is added at once. The answers in it are not asked again.
        epsilon : float, optional
            Ask only for an approximate basis of the domain, with this error.
        delta : float, default 0.05
            For an approximate basis; see `pac_implications`.
        sampling : {"uniform", "rows"}, default "uniform"
            For an approximate basis; see `pac_implications`.
        seed : int or numpy.random.Generator, optional
            For an approximate basis; see `pac_implications`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`. Counterexamples must keep to them.

        Returns
        -------
        Exploration
            `basis`, `table` and `finished`.

        See Also
        --------
        implications : The rules of this table alone.

        References
        ----------
        B. Ganter and S. Obiedkov, *Conceptual Exploration*, Springer, 2016.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> basis, table = planets.loc[["Earth"]].fca.explore(planets)
        >>> list(table.index), basis.fca.equivalent(planets.fca.implications())
        (['Earth', 'Mercury', 'Jupiter', 'Pluto', 'Uranus'], True)
        """
        expert, table, unknown = as_pandas(expert), self._data, None
        if isinstance(table, pd.DataFrame):
            table, unknown = split_unknown(table)
        background, accepted = _known_rules(background, table), _known_rules(accepted, table)
        tolerance = None if epsilon is None else pac.Tolerance(epsilon, delta, sampling)
        known = [rules for rules in (background, accepted) if rules is not None]
        start = context_of(table, logic, chain, *(side for rules in known for side in sides(rules)))
        if isinstance(expert, pd.DataFrame | pd.Series) and chain is None:
            # The expert's rows may have degrees that this table lacks.
            start = start.under(start.logic, start.chain | context_of(expert, start.logic).chain)
        explorer = Explorer(start, read_rules(background, start), unknown)
        explorer.add(read_rules(accepted, start), for_good=True)
        ask = experts.read_expert(expert, explorer)
        if checkpoint is not None:
            experts.resume(explorer, Path(checkpoint).expanduser())
        return explorer.run(ask, tolerance, seed, as_baskets=isinstance(self._data, pd.Series))

    def pac_implications(
        self,
        epsilon: float,
        delta: float = 0.05,
        *,
        sampling: pac.Sampling = "uniform",
        seed: Seed = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> pd.DataFrame:
        """Find a probably approximately correct basis, where the exact one is out of reach.

        Every rule holds in the table, but some may be missing. With probability at least
        `1 - delta`, the rules and the table give different closures for a share of at most
        `epsilon` of the sets.

        Parameters
        ----------
        epsilon : float
            The error that is allowed, between 0 and 1.
        delta : float, default 0.05
            The risk that the error is larger, between 0 and 1.
        sampling : {"uniform", "rows"}, default "uniform"
            Which sets that share is of. `"uniform"`: all sets of attributes alike, of which in a
            sparse table almost none occurs. `"rows"`: a random part of a random row.
        seed : int or numpy.random.Generator, optional
            For `numpy.random.default_rng`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            How the degrees of a graded table are read; see `concepts`.
        chain : int or list of float, optional
            The degrees to work with; see `concepts`.

        Returns
        -------
        DataFrame
            As from `implications`.

        See Also
        --------
        implications : The exact basis.

        References
        ----------
        D. Borchmann, T. Hanika and S. Obiedkov, *On the usability of probably approximately correct
        implication bases*, arXiv:1701.00877, 2017.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> rules = planets.fca.pac_implications(0.01, 0.01, sampling="rows", seed=0)
        >>> sorted(rules.fca.closure("large"))
        ['far', 'large', 'moon']
        """
        tolerance = pac.Tolerance(epsilon, delta, sampling)
        context, rng = context_of(self, logic, chain), np.random.default_rng(seed)
        return pac.learn(read_rules(None, context), context, tolerance, rng).measured_on(context)

    def dependencies(
        self, *, missing: Missing = "equal", max_len: int | None = None, max_error: float = 0
    ) -> pd.DataFrame:
        """Find the minimal functional dependencies and keys of any table, without scaling.

        A premise determines a column if rows that agree on the premise agree on that column too.
        The index is not looked at; `reset_index()` makes it a column.

        Parameters
        ----------
        missing : {"equal", "distinct", "raise"}, default "equal"
            `"equal"`: missing cells agree with each other, as in `df.duplicated()`. `"distinct"`:
            they agree with nothing. `"raise"`: they are an error.
        max_len : int, optional
            The most columns in a premise. Set it for wide tables.
        max_error : float, default 0
            The share of the rows that may have to be removed for a dependency or a key to hold.

        Returns
        -------
        DataFrame
            A rule frame, shortest premises first. `conclusion` holds the columns that `premise`
            determines and no part of it does. `key` marks the minimal sets of columns that tell all
            rows apart; their conclusion is all other columns. With repeated rows there is no key.
            With `missing="distinct"`, a column `missing` says so.

            With `max_error`, there is a row for each concluded column, and `error` is the share of
            the rows that are its `counterexamples`.

        See Also
        --------
        counterexamples : The rows that break a dependency.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999.

        J. Kivinen and H. Mannila, *Approximate inference of functional dependencies from
        relations*, Theoretical Computer Science 149, 1995.

        Y. Huhtala, J. Kärkkäinen, P. Porkka and H. Toivonen, *TANE: An efficient algorithm for
        discovering functional and approximate dependencies*, The Computer Journal 42(2), 1999.

        Examples
        --------
        >>> staff = pd.DataFrame({"id": [1, 2, 3, 4], "zip": [10, 10, 11, 20]})
        >>> staff["city"] = ["Ulm", "Ulm", "Ulm", "Hof"]
        >>> staff.fca.dependencies()
          premise   conclusion    key
        0    {id}  {zip, city}   True
        1   {zip}       {city}  False
        """
        check_choice("missing", missing, get_args(Missing))
        max_len = check_optional_size("max_len", max_len)
        frame = _values_of(self._data)
        check_unique(frame.columns, "column")
        max_error = check_share("max_error", max_error)
        return dependencies.dependencies(frame, missing, max_len, max_error)

    def to_networkx(
        self, projection: Literal["objects", "attributes"] | None = None, *, min_weight: float = 0
    ) -> nx.Graph:
        """Make a NetworkX graph of the context: the bipartite one, or one of its two projections.

        In the bipartite graph each cross is an edge, whose `weight` is its degree. Nodes are the
        labels, with the data `label`, `kind` and `bipartite` (0 for objects). If some label is both
        an object and an attribute, all nodes are pairs instead: `("object", label)` or
        `("attribute", label)`.

        Parameters
        ----------
        projection : {"objects", "attributes"}, optional
            `"objects"` links the objects that share an attribute, and `"attributes"` the attributes
            that share an object. `weight` is how many they share; with degrees, the sum of the
            lesser.
        min_weight : float, default 0
            Leave out lighter edges.

        Returns
        -------
        networkx.Graph
            An undirected graph with weighted edges.

        See Also
        --------
        network_summary : Statistics of these graphs.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> list(planets.fca.to_networkx()["Earth"])
        ['small', 'near', 'moon']
        >>> planets.fca.to_networkx("attributes")["far"]["moon"]
        {'weight': 5}
        """
        return networks.graph_named(context_of(self), projection or "bipartite", min_weight)

    def network_summary(
        self,
        graphs: str | Sequence[str] = networks.GRAPHS,
        *,
        sample: int | None = None,
        seed: Seed = None,
    ) -> pd.DataFrame:
        """Describe the graphs of `to_networkx`, without regard to their weights.

        Parameters
        ----------
        graphs : str or list of str, optional
            Which of `"bipartite"`, `"objects"` and `"attributes"` to describe.
        sample : int, optional
            Estimate paths and clustering from this many random nodes, for large graphs.
        seed : int or numpy.random.Generator, optional
            The same seed gives the same result.

        Returns
        -------
        DataFrame
            A row for each graph: `nodes`, `edges`, `components`, `average_shortest_path` over the
            pairs that are connected, `clustering`, `average_degree`, and `degree_distribution` as
            `{degree: nodes}`. The bipartite graph has no triangles, so its clustering is that of
            Latapy, Magnien and Del Vecchio (2008).

        See Also
        --------
        to_networkx : The graphs themselves.

        References
        ----------
        M. Latapy, C. Magnien and N. Del Vecchio, *Basic notions for the analysis of large two-mode
        networks*, Social Networks 30(1), 2008.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.network_summary()[["nodes", "edges", "components"]]
                    nodes  edges  components
        bipartite      16     27           1
        objects         9     28           1
        attributes      7     11           1
        """
        sample = check_optional_size("sample", sample)
        names = [graphs] if isinstance(graphs, str) else list(graphs)
        return networks.summary_frame(context_of(self), names, sample, seed)

    def plot(self, *, cmap: str | Colormap | None = None, ax: Axes | None = None) -> Axes:
        """Draw the table as a heat map of its crosses or degrees. Needs the extra `plot`.

        Beyond 500 rows or columns, neighbouring cells are averaged.

        Parameters
        ----------
        cmap : str or Colormap, optional
            A matplotlib colour map or its name.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. Default: those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the picture.

        See Also
        --------
        ConceptAccessor.plot : Draw the diagram of the concepts.

        Examples
        --------
        >>> fca.load_dataset("table1").fca.plot().figure.savefig("table1.pdf")
        """
        return heat_map(context_of(self), ax, cmap)

    def browse(
        self,
        attributes: SetsLike = frozenset(),
        *,
        data: FrameLike | None = None,
        min_confidence: float = 0.9,
    ) -> Browser:
        """Make a notebook widget that walks the lattice, however large. Needs the extra `browse`.

        It shows one concept with its neighbours, rows and rules, and computes each step on demand.
        Degrees are read as "at least".

        Parameters
        ----------
        attributes : label, collection, mapping, Series or DataFrame, optional
            Where to start: attributes, or a row of a concept frame. Default: at the top.
        data : DataFrame, optional
            A frame with the same row labels whose rows are shown, such as the table before scaling.
        min_confidence : float, default 0.9
            The share of the matching rows that must have an attribute for a near-implication.

        Returns
        -------
        Browser
            Its `selection` holds the chosen attributes and can be set. `intent` adds what they
            imply, and `rows` and `extent` are the matching rows and their labels.

        See Also
        --------
        lower_neighbors : One such step as a frame.

        Examples
        --------
        >>> browser = fca.load_dataset("planets").fca.browse("large")
        >>> sorted(browser.intent), browser.extent.tolist()
        (['far', 'large', 'moon'], ['Jupiter', 'Saturn'])
        >>> browser.selection = ["small", "far"]
        >>> browser
        <Browser at {small, far}: 1 of 9 objects>
        """
        require("anywidget", "browse")
        from fca_pandas.plotting.widgets import Browser

        context = context_of(self, "at_least")
        if not check_share("min_confidence", min_confidence):
            raise ValueError("min_confidence must be above 0.")
        shown = None if data is None else pd.DataFrame(as_pandas(data))
        return Browser(self._data, Walk(context, shown, min_confidence), attributes)

    def to_latex(
        self,
        path: File | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
        longtable: bool | None = None,
        standalone: bool = False,
    ) -> str | None:
        r"""Write the context as a LaTeX table of crosses or degrees.

        Parameters
        ----------
        path : str, path or buffer, optional
            A file or buffer to write. Without it, the text is returned.
        caption : str, optional
            Make a numbered table with this caption, which is plain text.
        label : str, optional
            The key for `\ref`.
        longtable : bool, optional
            Whether the table may run over several pages. Default: if it has more than 45 rows.
        standalone : bool, default False
            Make a whole document, and not a fragment for `\input`.

        Returns
        -------
        str or None
            The text, if there is no `path`.

        See Also
        --------
        to_context_file : A file for other FCA tools.

        Examples
        --------
        >>> print(fca.load_dataset("planets").loc[["Mars"], ["moon", "no_moon"]].fca.to_latex())
        % Needs \usepackage{booktabs}
        \begin{tabular}{lcc}
        \toprule
         & moon & no\_moon \\
        \midrule
        Mars & $\times$ &  \\
        \bottomrule
        \end{tabular}
        """
        columns = latex.context_columns(context_of(self))
        return latex.table(columns, path, caption, label, longtable, standalone)

    def to_transactions(
        self,
        path: File,
        format: transactions.Format = "basket",
        sep: str | None = None,
        *,
        ids: bool = False,
        allow_formulas: bool = False,
    ) -> None:
        """Write the rows for arules' `read.transactions`: UTF-8, with every label in quotes.

        A warning names the labels that arules would drop or change, such as `NA`.

        Parameters
        ----------
        path : path or file object
            A path is compressed if it ends in `.gz`, `.bz2` or `.xz`.
        format : {"basket", "single"}
            `"basket"`: one row a line. `"single"`: one row label and one item a line, which has no
            place for empty rows.
        sep : str, optional
            Default: a comma, or a tab in a `.tsv` file. Pass the same to R.
        ids : bool, default False
            Start each basket with its row label (`cols = 1` in R, `id_column=0` here).
        allow_formulas : bool, default False
            Write labels such as `=1+1`, which a spreadsheet would run. Otherwise they are refused.

        See Also
        --------
        read_transactions : Read such a file.

        Examples
        --------
        >>> fca.load_dataset("planets").head(2).fca.to_transactions("planets.csv", ids=True)
        >>> print(open("planets.csv").read())
        "Mercury","small","near","no_moon"
        "Venus","small","near","no_moon"
        """
        transactions.write_transactions(context_of(self), path, format, sep, ids, allow_formulas)

    def to_context_file(
        self, path: File, format: str | None = None, *, allow_formulas: bool = False
    ) -> None:
        """Write the table for another FCA tool, or as a cross table.

        Labels are written as text. A format that cannot hold the degrees or a label refuses the
        table, and an existing file then stays as it was.

        Parameters
        ----------
        path : str, path or buffer
            A local file that ends in `.cxt`, `.cex`, `.slf`, `.bin.xml`, `.con`, `.bri`, `.dat`,
            `.json`, `.csv`, `.tsv` or `.xlsx`, and then perhaps in `.gz`, `.bz2` or `.xz`.
        format : str, optional
            One of those of `read_context`, for a buffer or a file with another ending.
        allow_formulas : bool, default False
            Write to CSV even the labels that a spreadsheet would run, such as `=1+1` or `@A1`.

        See Also
        --------
        read_context : Read these formats.

        Examples
        --------
        >>> planets = fca.load_dataset("planets")
        >>> planets.fca.to_context_file("planets.cxt")
        >>> fca.read_context("planets.cxt").equals(planets)
        True
        """
        contexts.write_context(context_of(self), path, format, allow_formulas)

    def _rules_to_judge(self, rules: RulesLike, as_dependencies: bool) -> pd.DataFrame:
        """Return the rule frame, whose sets are of columns if the rules are dependencies."""
        if as_dependencies:
            return dependencies.read_dependencies(rules, _values_of(self._data).columns)

        def attributes() -> SetDtype:
            try:
                return context_of(self).intent_dtype
            except ValueError as error:
                raise ValueError(
                    "Rules need a table of flags or degrees. To check that some columns determine "
                    f"others, pass as_dependencies=True. {error}"
                ) from None

        return as_rules(rules, attributes)

    def _read_attributes(
        self, attributes: SetsLike, logic: Logic | None, chain: ChainLike | None
    ) -> tuple[Context, Given]:
        """Return the table under the logic that applies, and sets of its attributes."""
        attributes = as_pandas(attributes)
        has_degrees = hasattr(attributes, "keys")  # others are spared the look at every dtype
        given = read_sets(attributes, levels_of(self._data) if has_degrees else None)
        context = context_of(self, logic, chain, given.sets)
        check_named(attributes, given, context.intent_dtype.universe, "attribute")
        return context, given

    def _read_objects(
        self, objects: SetsLike, logic: Logic | None, chain: ChainLike | None
    ) -> tuple[Context, Given]:
        """Return the table under the logic that applies, and sets of its objects."""
        given = read_sets(objects)
        context = context_of(self, logic, chain, given.sets)
        check_named(objects, given, context.extent_dtype.universe, "object")
        return context, given

    def _read_start(
        self, attributes: SetsLike, logic: Logic | None, chain: ChainLike | None
    ) -> tuple[Context, SetArray]:
        """Return the table and one set of its attributes, which may come as a concept's row."""
        context, given = self._read_attributes(intent_if_row(attributes), logic, chain)
        if len(given.sets) != 1:
            raise ValueError(
                f"Expected one set of attributes, not {len(given.sets):,}. "
                "For the neighbours of many concepts, use concepts.fca.covers()."
            )
        return context, given.sets


def _known_rules(rules: RulesLike | None, table: Table) -> pd.DataFrame | None:
    """Return a rule frame or None as it is, and read typed rules in terms of the table."""
    return None if rules is None else as_rules(rules, lambda: context_of(table).intent_dtype)


def _sides(axis: Axis | None, labels: Naming) -> tuple[bool, bool]:
    """Tell whether to work on the objects, and whether on the attributes."""
    only_objects = axis in (0, "index", "rows", "objects")
    only_attributes = axis in (1, "columns", "attributes")
    if not only_objects and not only_attributes:
        check_choice("axis", axis, (None, "index", "columns"))
    check_choice("labels", labels, get_args(Naming))
    return not only_attributes, not only_objects


def _values_of(table: Table) -> pd.DataFrame:
    """Return the table with its cells as they are. Baskets become one column of flags per item."""
    if not isinstance(table, pd.Series):
        return restore_grades(table)
    context = context_of(table)
    dependencies.check_cells(len(context.objects), len(context.attributes))
    return convert.to_frame(context)


def _raw_frame(table: Table) -> pd.DataFrame:
    """Return a raw table as a frame, in which a Series is the only column."""
    if isinstance(table, pd.Series):
        return restore_grades(table.to_frame("value" if table.name is None else table.name))
    return restore_grades(table)
