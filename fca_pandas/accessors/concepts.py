"""The accessors of frames of itemsets, and of concepts, which are closed itemsets with extents."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

import numpy as np
import pandas as pd

from fca_pandas.accessors.base import ResultAccessor, check_rule_request
from fca_pandas.arrays.inputs import ColumnLike, ConceptLike, ConceptsLike, OneSet, as_pandas
from fca_pandas.arrays.labels import mention
from fca_pandas.association import exchange
from fca_pandas.association.constraints import Request
from fca_pandas.association.itemset_tables import ItemsetTable
from fca_pandas.association.rules import RuleKind, mine_rules
from fca_pandas.frames.schema import has_sets
from fca_pandas.io import arules
from fca_pandas.io.files import File
from fca_pandas.lattice import bounds
from fca_pandas.lattice.concepts import names_one, row_of, rows_of
from fca_pandas.lattice.measures import Method, similarities
from fca_pandas.lattice.order import Order, cover_frame, cover_graph, reduced_labels
from fca_pandas.plotting.diagram import MAX_CONCEPTS, Positions, Style, diagram
from fca_pandas.plotting.interactive import MAX_INTERACTIVE_CONCEPTS, check_interactive
from fca_pandas.plotting.latex import tikz_picture
from fca_pandas.plotting.scene import FONT_SIZE
from fca_pandas.runtime.checks import check_choice, check_optional_size, check_share

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

    from fca_pandas.plotting.widgets import Diagram


class ItemsetAccessor(ResultAccessor):
    """The methods of `df.fca` on a frame of itemsets.

    Editors and type checkers cannot see an accessor, but they check
    `fca.ItemsetAccessor(df).closed()`.

    Parameters
    ----------
    data : DataFrame
        A frame with a set in each cell of its column `itemset`.
    """

    _role = "an itemset frame"
    _example = "df.fca.itemsets()"
    _set_column = "itemset"

    def closed(self, *, max_len: int | None = None, relative: bool = False) -> pd.DataFrame:
        """Keep the rows whose set has no superset of the same support among the rows.

        Parameters
        ----------
        max_len : int, optional
            Keep only sets of at most this many members. If the miner stopped at `k` members, its
            longest sets all look closed; those that `max_len=k - 1` gives are closed in the data.
        relative : bool, default False
            Answer for these rows even if their supports show that longer sets are missing.

        Returns
        -------
        DataFrame
            Those rows, with their labels and all columns.

        Raises
        ------
        ValueError
            If the supports show that a length limit has cut closed sets short.

        See Also
        --------
        maximal : The sets without any superset.
        expand : The way back to all frequent sets.

        Examples
        --------
        >>> frequent = pd.Series([["tea", "milk"], ["tea"]]).fca.itemsets()
        >>> frequent.fca.closed()
               itemset  count  support
        0        {tea}      2      1.0
        2  {milk, tea}      1      0.5
        """
        return self._data[self._table().closed(check_optional_size("max_len", max_len), relative)]

    def maximal(self, *, max_len: int | None = None, relative: bool = False) -> pd.DataFrame:
        """Keep the rows whose set has no superset among the rows.

        Parameters
        ----------
        max_len : int, optional
            As in `closed`.
        relative : bool, default False
            As in `closed`.

        Returns
        -------
        DataFrame
            Those rows, with their labels and all columns.

        See Also
        --------
        closed : The sets that tell the supports of all others.

        Examples
        --------
        >>> frequent = pd.Series([["tea", "milk"], ["tea"]]).fca.itemsets()
        >>> frequent.fca.maximal()
               itemset  count  support
        2  {milk, tea}      1      0.5
        """
        counted = not {"count", "support"}.isdisjoint(self._data.columns)
        max_len = check_optional_size("max_len", max_len)
        return self._data[self._table(counted).maximal(max_len, relative)]

    def expand(
        self, given: Literal["closed"] | None = None, *, max_len: int | None = None
    ) -> pd.DataFrame:
        """List the frequent itemsets: all non-empty subsets of the sets, with their supports.

        Parameters
        ----------
        given : {"closed"}, optional
            `"closed"` says that the frame holds all frequent closed sets or concepts. A frame
            cannot show that itself, since maximal or filtered sets look the same and give wrong
            supports.
        max_len : int, optional
            Leave out the sets with more members. If the miner had a length limit, pass that.

        Returns
        -------
        DataFrame
            `itemset`, and `count` and `support` as far as the frame has them, most frequent first.
            Your own columns follow. They are missing for the sets that are new.

        Raises
        ------
        ValueError
            If a subset is missing and `given` is not set, or if the sets cannot be all closed sets.

        See Also
        --------
        closed : The way back to the closed sets.

        Examples
        --------
        >>> closed = pd.DataFrame({"itemset": [{"a"}, {"a", "b"}], "count": [3, 2]})
        >>> closed.fca.expand(given="closed")
          itemset  count
        0     {a}      3
        1     {b}      2
        2  {a, b}      2
        """
        check_choice("given", given, (None, "closed"))
        return self._table().expanded(given, check_optional_size("max_len", max_len))

    def rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float = 0.8,
        kind: RuleKind = "minmax",
        conclusion: OneSet | None = None,
        max_len: int | None = None,
        given: Literal["closed"] | None = None,
    ) -> pd.DataFrame:
        """Find the association rules among these itemsets or concepts, without the data.

        Parameters
        ----------
        min_support : float, optional
            A share of the rows above the one that the sets were mined with.
        min_count : int, optional
            The same threshold as a number of rows. Give at most one of the two.
        min_confidence : float, default 0.8
            As in `ContextAccessor.rules`.
        kind : {"minmax", "all", "luxenburger"}, default "minmax"
            As in `ContextAccessor.rules`.
        conclusion : label, collection or mapping, optional
            As in `ContextAccessor.rules`.
        max_len : int, optional
            The most members of a rule. If the miner had a length limit, pass that.
        given : {"closed"}, optional
            `"closed"` says that the frame holds all frequent closed sets or concepts. Otherwise it
            must hold every subset of its sets.

        Returns
        -------
        DataFrame
            A rule frame with the measures that the itemsets' `count` and `support` tell.

        Raises
        ------
        ValueError
            If the frame does not tell all the supports that the rules need.

        See Also
        --------
        ContextAccessor.rules : Mine the rules from the table.

        Examples
        --------
        >>> closed = pd.DataFrame({"itemset": [{"a"}, {"a", "b"}], "count": [3, 2]})
        >>> closed.fca.rules(min_confidence=0.5, given="closed")
          premise conclusion  count  confidence
        0     {a}        {b}      2    0.666667
        1     {b}        {a}      2    1.000000
        """
        max_len = check_optional_size("max_len", max_len)
        request = Request(min_confidence, max_len=max_len, conclusion=conclusion)
        check_rule_request(kind, request)
        check_choice("given", given, (None, "closed"))
        table = self._table()
        needs_closures = kind != "all" and conclusion is None
        source = table.source(given, max_len, needs_closures, table.least(min_support, min_count))
        return mine_rules(source, kind, request.read(source.dtype))

    def to_mlxtend(self, columns: Iterable[Hashable] | None = None) -> pd.DataFrame:
        """Convert the itemsets or intents to an mlxtend table.

        As in mlxtend, there is no empty set. `association_rules` needs every subset of each set, so
        call `expand(given="closed")` first on closed sets.

        Parameters
        ----------
        columns : list of labels, optional
            Give positions among these labels instead of names, as `use_colnames=False` does.

        Returns
        -------
        DataFrame
            `support`, `itemsets`, and then your own columns.

        See Also
        --------
        fca_pandas.from_mlxtend : The way back.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.concepts(min_count=6).fca.to_mlxtend()
            support           itemsets
        1  0.777778  frozenset({moon})
        """
        return exchange.itemset_table(self._data, columns)

    def to_arules(self, path: File, *, allow_formulas: bool = False) -> None:
        """Write the itemsets or intents as CSV in arules' notation, without the empty set.

        Where commas leave doubt about the labels, a last column `tabbed` repeats the sets with tabs
        between their items, so that they can be read back.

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
        >>> fca.load_dataset("planets").fca.concepts(min_count=6).fca.to_arules("sets.csv")
        >>> print(open("sets.csv").read())
        "items","support","count"
        "{moon}",0.7777777777777778,7
        """
        arules.write_arules(self._data, False, path, allow_formulas)

    def _table(self, counted: bool = True) -> ItemsetTable:
        """Read the itemsets or intents, with their frequencies if `counted`."""
        column = "intent" if has_sets(self._data, "intent") else "itemset"
        return ItemsetTable(self._data, column, counted)


class ConceptAccessor(ItemsetAccessor):
    """The methods of `df.fca` on a frame of concepts, which has those of itemsets too.

    Editors and type checkers cannot see an accessor, but they check
    `fca.ConceptAccessor(df).covers()`.

    Parameters
    ----------
    data : DataFrame
        A frame with a set in each cell of its column `intent`.
    """

    _role = "a concept frame"
    _example = "df.fca.concepts()"
    _set_column = "intent"

    def covers(self) -> pd.DataFrame:
        """List the edges of the diagram: the pairs of concepts with no row of this frame between.

        Returns
        -------
        DataFrame
            `upper` and `lower`, which hold index labels, in the order of the frame's rows.

        See Also
        --------
        to_networkx : The same edges as a graph.
        plot : Draw them.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.concepts(min_count=5).fca.covers()
           upper  lower
        0      0      1
        1      0      2
        2      1      3
        """
        return cover_frame(self._data)

    def top(self) -> pd.Series:
        """Find the row that is above all others.

        Returns
        -------
        Series
            The row, whose `name` is its index label.

        Raises
        ------
        ValueError
            If the frame has no such row.

        See Also
        --------
        bottom : The row below all others.

        Examples
        --------
        >>> int(fca.load_dataset("planets").fca.concepts().fca.top()["count"])
        9
        """
        order = Order.of_frame(self._data)
        if (row := order.top()) is None:
            raise ValueError(_no_end("top", "highest", self._data.index[order.highest()]))
        return self._data.iloc[row]

    def bottom(self) -> pd.Series:
        """Find the row that is below all others.

        A frame that was mined with a threshold seldom has one, and that raises a `ValueError`.

        Returns
        -------
        Series
            The row, whose `name` is its index label.

        See Also
        --------
        top : The row above all others.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.concepts().fca.bottom().extent
        frozenset()
        """
        order = Order.of_frame(self._data)
        if (row := order.bottom()) is None:
            raise ValueError(_no_end("bottom", "lowest", self._data.index[order.lowest()]))
        return self._data.iloc[row]

    def subconcepts(self, concept: ConceptLike) -> pd.DataFrame:
        """Select the rows at or below a concept: those whose intent includes its intent.

        Parameters
        ----------
        concept : label or Series
            An index label, or a row of any concept frame, which is found by its intent.

        Returns
        -------
        DataFrame
            Those rows.

        See Also
        --------
        superconcepts : The rows at or above it.
        lower_neighbors : Only the rows just below it.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts(min_count=5)
        >>> concepts.fca.subconcepts(1)[["intent"]]
                intent
        1       {moon}
        3  {far, moon}
        """
        return self._data[Order.of_frame(self._data).at_or_below(row_of(self._data, concept))]

    def superconcepts(self, concept: ConceptLike) -> pd.DataFrame:
        """Select the rows at or above a concept: those whose intent is part of its intent.

        Parameters
        ----------
        concept : label or Series
            An index label, or a row of any concept frame, which is found by its intent.

        Returns
        -------
        DataFrame
            Those rows.

        See Also
        --------
        subconcepts : The rows at or below it.
        upper_neighbors : Only the rows just above it.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts(min_count=5)
        >>> concepts.fca.superconcepts(3).index.tolist()
        [0, 1, 3]
        """
        return self._data[Order.of_frame(self._data).at_or_above(row_of(self._data, concept))]

    def upper_neighbors(self, concept: ConceptLike) -> pd.DataFrame:
        """Select the rows just above a concept, with no row of this frame in between.

        Parameters
        ----------
        concept : label or Series
            An index label, or a row of any concept frame, which is found by its intent.

        Returns
        -------
        DataFrame
            Those rows.

        See Also
        --------
        ContextAccessor.upper_neighbors : The neighbours in the whole lattice, from the table.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts(min_count=5)
        >>> concepts.fca.upper_neighbors(3).index.tolist()
        [1]
        >>> concepts.drop(1).fca.upper_neighbors(3).index.tolist()
        [0]
        """
        order = Order.of_frame(self._data)
        return self._data.iloc[order.upper_neighbors(row_of(self._data, concept))]

    def lower_neighbors(self, concept: ConceptLike) -> pd.DataFrame:
        """Select the rows just below a concept, with no row of this frame in between.

        Parameters
        ----------
        concept : label or Series
            An index label, or a row of any concept frame, which is found by its intent.

        Returns
        -------
        DataFrame
            Those rows.

        See Also
        --------
        ContextAccessor.lower_neighbors : The neighbours in the whole lattice, from the table.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> concepts.fca.lower_neighbors(concepts.fca.top())[["intent"]]
            intent
        1   {moon}
        2  {small}
        """
        order = Order.of_frame(self._data)
        return self._data.iloc[order.lower_neighbors(row_of(self._data, concept))]

    def supremum(self, concepts: ConceptsLike) -> pd.Series:
        """Find the join of some concepts: the lowest row that is at or above them all.

        Parameters
        ----------
        concepts : label, list of labels, Series or DataFrame
            Index labels, a boolean Series, or rows of any concept frame.

        Returns
        -------
        Series
            The row, whose `name` is its index label.

        Raises
        ------
        ValueError
            If the frame has no such row, which can happen only if it was filtered.

        See Also
        --------
        infimum : Their meet.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts(min_count=5)
        >>> concepts.fca.supremum([1, 3]).intent
        frozenset({'moon'})
        """
        order = Order.of_frame(self._data)
        return self._data.iloc[bounds.supremum(order, rows_of(self._data, concepts))]

    def infimum(self, concepts: ConceptsLike) -> pd.Series:
        """Find the meet of some concepts: the highest row that is at or below them all.

        A frame that was filtered or mined with a threshold may lack it, and that raises a
        `ValueError`.

        Parameters
        ----------
        concepts : label, list of labels, Series or DataFrame
            Index labels, a boolean Series, or rows of any concept frame.

        Returns
        -------
        Series
            The row, whose `name` is its index label.

        See Also
        --------
        supremum : Their join.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> sorted(concepts.fca.infimum([2, 3]).extent)
        ['Pluto']
        """
        order = Order.of_frame(self._data)
        return self._data.iloc[bounds.infimum(order, rows_of(self._data, concepts))]

    def sublattice(self, concepts: ConceptsLike) -> pd.DataFrame:
        """Select some concepts, and all that suprema and infima make of them.

        Parameters
        ----------
        concepts : label, list of labels, Series or DataFrame
            Index labels, a boolean Series, or rows of any concept frame.

        Returns
        -------
        DataFrame
            Those rows.

        See Also
        --------
        supremum : The join of some concepts.
        infimum : Their meet.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> concepts.fca.sublattice([1, 2])[["intent"]]
                  intent
        0             {}
        1         {moon}
        2        {small}
        5  {small, moon}
        """
        order = Order.of_frame(self._data)
        return self._data[bounds.sublattice(order, rows_of(self._data, concepts))]

    def meet_irreducibles(self) -> pd.DataFrame:
        """Select the rows that have exactly one upper neighbour.

        Returns
        -------
        DataFrame
            Those rows. In a lattice, all others are infima of them.

        See Also
        --------
        join_irreducibles : The rows with one lower neighbour.

        Examples
        --------
        >>> len(fca.load_dataset("planets").fca.concepts().fca.meet_irreducibles())
        7
        """
        return self._data[Order.of_frame(self._data).upper.lengths == 1]

    def join_irreducibles(self) -> pd.DataFrame:
        """Select the rows that have exactly one lower neighbour.

        Returns
        -------
        DataFrame
            Those rows. In a lattice, all others are suprema of them.

        See Also
        --------
        meet_irreducibles : The rows with one upper neighbour.

        Examples
        --------
        >>> len(fca.load_dataset("planets").fca.concepts().fca.join_irreducibles())
        5
        """
        return self._data[Order.of_frame(self._data).lower.lengths == 1]

    def decompose(self, concept: ConceptLike) -> pd.DataFrame:
        """Select the lowest meet-irreducible rows at or above a concept.

        Parameters
        ----------
        concept : label or Series
            An index label, or a row of any concept frame, which is found by its intent.

        Returns
        -------
        DataFrame
            Those rows. In a lattice, the concept is their infimum.

        See Also
        --------
        meet_irreducibles : All such rows.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> concepts.fca.decompose(concepts.fca.infimum([2, 3]))[["intent"]]
                intent
        2      {small}
        3  {far, moon}
        """
        return self._data.iloc[Order.of_frame(self._data).decompose(row_of(self._data, concept))]

    def labels(self) -> pd.DataFrame:
        """Find the reduced labels of the diagram.

        An attribute stands at the highest rows that have it, and an object at the lowest. So an
        intent is always all the attributes at or above its row, and an extent all the objects at or
        below. In a whole binary lattice each label stands once; in a filtered frame it may repeat.

        Returns
        -------
        DataFrame
            `objects` (if the frame has extents) and `attributes`, with the frame's index.

        See Also
        --------
        plot : Draw the diagram with these labels.

        Examples
        --------
        >>> fca.load_dataset("planets").fca.concepts(min_count=5).fca.labels()
                                             objects attributes
        0                                         {}         {}
        1                              {Earth, Mars}     {moon}
        2       {Mercury, Venus, Earth, Mars, Pluto}    {small}
        3  {Jupiter, Saturn, Uranus, Neptune, Pluto}      {far}
        """
        return reduced_labels(self._data, Order.of_frame(self._data))

    def is_distributive(self) -> bool:
        """Tell whether the rows form a distributive lattice.

        Returns
        -------
        bool
            Whether they form a lattice in which x ∧ (y ∨ z) = (x ∧ y) ∨ (x ∧ z).

        See Also
        --------
        is_modular : A weaker law.

        Examples
        --------
        >>> pd.DataFrame(np.eye(2)).fca.concepts().fca.is_distributive()
        True
        >>> pd.DataFrame(np.eye(3)).fca.concepts().fca.is_distributive()
        False
        """
        return bounds.is_distributive(Order.of_frame(self._data))

    def is_modular(self) -> bool:
        """Tell whether the rows form a modular lattice.

        Returns
        -------
        bool
            Whether they form a lattice in which x ≤ z implies x ∨ (y ∧ z) = (x ∨ y) ∧ z.

        See Also
        --------
        is_distributive : A stronger law.

        Examples
        --------
        >>> pd.DataFrame(np.eye(3)).fca.concepts().fca.is_modular()
        True
        """
        return bounds.is_modular(Order.of_frame(self._data))

    def to_networkx(self) -> nx.DiGraph:
        """Make a NetworkX graph of the diagram.

        The nodes are the index labels, and carry the frame's columns. Drop `extent` first if you do
        not need it: it is computed for every row.

        Returns
        -------
        networkx.DiGraph
            A graph with an edge from each row to each of its lower neighbours.

        See Also
        --------
        covers : The same edges as a frame.

        Examples
        --------
        >>> graph = fca.load_dataset("planets").fca.concepts().fca.to_networkx()
        >>> graph.number_of_nodes(), graph.number_of_edges(), graph.nodes[1]["intent"]
        (12, 18, frozenset({'moon'}))
        """
        return cover_graph(self._data)

    @overload
    def similarity(
        self,
        concepts: pd.DataFrame | pd.Index | list[Any] | None = ...,
        *,
        method: Method = ...,
        weight: float = ...,
    ) -> pd.DataFrame: ...
    @overload
    def similarity(
        self, concepts: int | str, *, method: Method = ..., weight: float = ...
    ) -> pd.Series: ...
    @overload
    def similarity(
        self, concepts: ConceptsLike, *, method: Method = ..., weight: float = ...
    ) -> pd.Series | pd.DataFrame: ...
    def similarity(
        self,
        concepts: ConceptsLike | None = None,
        *,
        method: Method = "jaccard",
        weight: float = 0.5,
    ) -> pd.Series | pd.DataFrame:
        """Measure how alike concepts are, as a weighted mean over their extents and intents.

        Parameters
        ----------
        concepts : label, list of labels, Series or DataFrame, optional
            What to compare every row with. One index label or row gives a Series, and several give
            a DataFrame with a column each. Default: all rows, which gives a square matrix.
        method : {"jaccard", "sorensen", "symmetric_difference"}, default "jaccard"
            For sets x and y, `"jaccard"` is |x ∩ y| / |x ∪ y| and `"sorensen"` is
            2 |x ∩ y| / (|x| + |y|). `"symmetric_difference"` is 1 − |x △ y| / |x ∪ y|, another name
            for Jaccard. Two empty sets score 1. The size of a graded set is its sum of degrees.
        weight : float, default 0.5
            The weight of the extents; the intents have the rest. At 0 no `extent` column is needed.

        Returns
        -------
        Series or DataFrame
            Numbers from 0 to 1, with the frame's index.

        See Also
        --------
        supremum : What concepts have in common.

        References
        ----------
        F. Alqadah and R. Bhatnagar, *Similarity measures in formal concept analysis*, Annals of
        Mathematics and Artificial Intelligence, 2011.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts(min_count=5)
        >>> concepts.fca.similarity(3).round(3).tolist()
        [0.278, 0.607, 0.056, 1.0]
        """
        check_choice("method", method, get_args(Method))
        frame, weight = self._data, check_share("weight", weight)
        concepts = as_pandas(concepts)
        rows = np.arange(len(frame)) if concepts is None else rows_of(frame, concepts)
        matrix = similarities(frame, rows, method, weight)
        if concepts is not None and names_one(concepts):
            return pd.Series(matrix[:, 0], frame.index, name="similarity", copy=False)
        return pd.DataFrame(matrix, frame.index, frame.index[rows], copy=False)

    def layout(
        self,
        *,
        labels: Literal["reduced", "full"] | None = "reduced",
        objects: ColumnLike | None = "auto",
        size: ColumnLike | None = None,
        max_lines: int | None = 4,
        max_concepts: int = MAX_CONCEPTS,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Compute where `plot` puts the nodes of the line diagram. Needs the extra `plot`.

        The keywords are those of `plot` that decide how much room a node needs.

        Parameters
        ----------
        labels : {"reduced", "full"} or None, default "reduced"
            Which names stand at a node.
        objects : label, Series or None, default "auto"
            What stands below a node.
        size : label, Series or sequence, optional
            The values that the sizes of the nodes show.
        max_lines : int or None, default 4
            The most lines of a label.
        max_concepts : int, default 300
            More concepts than this raise `ResultTooLargeError`.
        seed : int, default 0
            Another seed gives another arrangement.

        Returns
        -------
        DataFrame
            `x` and `y` in points, with the index of this frame. `y` grows towards the top.

        See Also
        --------
        plot : Draw the diagram, at these or any other positions.
        to_tikz : Write it for LaTeX.
        covers : The edges between the nodes.

        References
        ----------
        B. Ganter and R. Wille, *Formal Concept Analysis: Mathematical Foundations*, Springer, 1999,
        on additive line diagrams. R. Davidson and D. Harel, "Drawing graphs nicely using simulated
        annealing", ACM Transactions on Graphics 15(4), 1996.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> pos = concepts.fca.layout()
        >>> pos.loc[0, "y"] += 20
        >>> ax = concepts.fca.plot(pos=pos)
        """
        style = Style(
            labels, objects, size=size, max_lines=max_lines, max_concepts=max_concepts, seed=seed
        )
        return pd.DataFrame(diagram(self._data, style).nodes(), self._data.index, ["x", "y"])

    @overload
    def plot(
        self,
        *,
        interactive: Literal[False] = ...,
        pos: Positions | None = ...,
        labels: Literal["reduced", "full"] | None = ...,
        objects: ColumnLike | None = ...,
        color: ColumnLike | None = ...,
        size: ColumnLike | None = ...,
        cmap: str | Colormap | None = ...,
        highlight: ConceptsLike | None = ...,
        legend: bool = ...,
        max_lines: int | None = ...,
        max_concepts: int | None = ...,
        seed: int = ...,
        fontsize: float = ...,
        ax: Axes | None = ...,
    ) -> Axes: ...
    @overload
    def plot(
        self,
        *,
        interactive: Literal[True],
        pos: Positions | None = ...,
        labels: Literal["reduced", "full"] | None = ...,
        objects: ColumnLike | None = ...,
        color: ColumnLike | None = ...,
        size: ColumnLike | None = ...,
        cmap: str | Colormap | None = ...,
        highlight: ConceptsLike | None = ...,
        legend: bool = ...,
        max_lines: int | None = ...,
        max_concepts: int | None = ...,
        seed: int = ...,
    ) -> Diagram: ...
    def plot(
        self,
        *,
        interactive: bool = False,
        pos: Positions | None = None,
        labels: Literal["reduced", "full"] | None = "reduced",
        objects: ColumnLike | None = "auto",
        color: ColumnLike | None = None,
        size: ColumnLike | None = None,
        cmap: str | Colormap | None = None,
        highlight: ConceptsLike | None = None,
        legend: bool = True,
        max_lines: int | None = 4,
        max_concepts: int | None = None,
        seed: int = 0,
        fontsize: float = FONT_SIZE,
        ax: Axes | None = None,
    ) -> Axes | Diagram:
        """Draw the line (Hasse) diagram of the concepts in this frame. Needs the extra `plot`.

        No node lies on an edge that is not its own, and no label on another label or on a node.

        Parameters
        ----------
        interactive : bool, default False
            Make a notebook widget in which nodes can be pointed at, selected and dragged. It also
            needs the extra `browse`, and takes neither `ax` nor `fontsize`.
        pos : DataFrame or mapping, optional
            Where the nodes go: the columns `x` and `y`, as `layout` gives them, or a pair for each
            index label. A more general concept needs a greater `y`. The picture may be scaled as a
            whole to make room for labels, and a warning names the nodes that still overlap.
        labels : {"reduced", "full"}, default "reduced"
            `"reduced"` writes each attribute at the highest nodes that have it, and each object at
            the lowest. `"full"` writes whole intents and extents, and None nothing.
        objects : label, Series or array-like, default "auto"
            What stands below a node: `"names"`, a column such as `"count"` or `"support"`, a
            Series, or None. By default names, or counts if there would be many.
        color, size : label, Series or array-like, optional
            A column's name, a Series, or one value a row. Colours may stand for categories.
        cmap : str or Colormap, optional
            A matplotlib colour map or its name.
        highlight : label, list of labels, Series or DataFrame, optional
            Concepts to mark, with the edges between them: index labels, a mask, or a concept frame.
        legend : bool, default True
            Whether to say below the diagram how to read it.
        max_lines : int, default 4
            A longer label ends in the number of the names left out, as in `… +7`. None writes all.
        max_concepts : int, optional
            More concepts than this raise `ResultTooLargeError`. Default: 300, or 1,500 if
            `interactive`.
        seed : int, default 0
            Another seed gives another arrangement.
        fontsize : float, default 9
            In points. It sets the size of a new figure, since text and lines scale with the axes.
        ax : matplotlib.axes.Axes, optional
            The axes to fill. Default: those of a new figure that fits the diagram.

        Returns
        -------
        matplotlib.axes.Axes or Diagram
            The axes that hold the diagram, or the widget. That has `selection`, `selected`,
            `extent`, `pos` and `save`.

        See Also
        --------
        to_tikz : The same diagram for LaTeX.
        ContextAccessor.browse : Walk a lattice that is too large to draw.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> ax = concepts.fca.plot(color="support", highlight=concepts.intent >= {"far"})
        >>> ax.figure.savefig("planets.pdf")
        >>> concepts.fca.plot(interactive=True).save("planets.html")
        """
        if max_concepts is None:
            max_concepts = MAX_INTERACTIVE_CONCEPTS if interactive else MAX_CONCEPTS
        style = Style(
            labels, objects, color, size, cmap, highlight, legend, max_lines, max_concepts, seed
        )
        if not interactive:
            return diagram(self._data, style, pos).draw(ax, fontsize)
        check_interactive(ax=ax is not None, fontsize=fontsize != FONT_SIZE)
        from fca_pandas.plotting.widgets import Diagram

        return Diagram(self._data, style, pos)

    def to_tikz(
        self,
        path: File | None = None,
        *,
        standalone: bool = False,
        pos: Positions | None = None,
        labels: Literal["reduced", "full"] | None = "reduced",
        objects: ColumnLike | None = "auto",
        color: ColumnLike | None = None,
        size: ColumnLike | None = None,
        cmap: str | Colormap | None = None,
        highlight: ConceptsLike | None = None,
        legend: bool = True,
        max_lines: int | None = 4,
        max_concepts: int = MAX_CONCEPTS,
        seed: int = 0,
    ) -> str | None:
        r"""Write the diagram that `plot` draws as a TikZ picture. Needs the extra `plot`.

        Parameters
        ----------
        path : str, path or buffer, optional
            A file or buffer to write. Without it, the text is returned.
        standalone : bool, default False
            Make a whole document, and not a fragment for `\input`.
        pos : DataFrame or mapping, optional
            As in `plot`. Each position is written once, as a coordinate named `c` and the index
            label, or the row number if the labels are no integers.
        labels : {"reduced", "full"}, default "reduced"
            As in `plot`.
        objects : label, Series or array-like, default "auto"
            As in `plot`.
        color, size : label, Series or array-like, optional
            As in `plot`.
        cmap : str or Colormap, optional
            As in `plot`.
        highlight : label, list of labels, Series or DataFrame, optional
            As in `plot`.
        legend : bool, default True
            As in `plot`.
        max_lines : int, default 4
            As in `plot`.
        max_concepts : int, optional
            As in `plot`.
        seed : int, default 0
            As in `plot`.

        Returns
        -------
        str or None
            The text, if there is no `path`.

        See Also
        --------
        plot : Draw the diagram with matplotlib.

        Examples
        --------
        >>> print(fca.load_dataset("planets").fca.concepts().fca.to_tikz(legend=False))
        % Needs \usepackage{tikz}
        \begin{tikzpicture}...{no\_moon};...
        \end{tikzpicture}
        """
        style = Style(
            labels, objects, color, size, cmap, highlight, legend, max_lines, max_concepts, seed
        )
        return tikz_picture(diagram(self._data, style, pos), path, standalone)


def _no_end(end: str, extreme: str, rows: pd.Index) -> str:
    if not len(rows):
        return f"The frame is empty, so it has no {end}."
    return (
        f"The frame has no {end}: its {extreme} rows are {mention(rows)}. "
        "The whole lattice, mined without a threshold, has one."
    )
