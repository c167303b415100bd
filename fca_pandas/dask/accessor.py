"""The `.fca` accessor of Dask frames."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, get_args

import pandas as pd

from fca_pandas.accessors.base import Accessor
from fca_pandas.arrays.chain import Logic, check_logic
from fca_pandas.arrays.inputs import ChainLike
from fca_pandas.association.itemsets import ItemsetKind
from fca_pandas.context.context import Context, least_count
from fca_pandas.dask import mining
from fca_pandas.frames.schema import refuse_dependencies
from fca_pandas.implications import basis
from fca_pandas.implications.rule_set import RulesLike, as_rules
from fca_pandas.runtime.checks import check_choice, check_optional_size, require

if TYPE_CHECKING:
    import dask.dataframe as dd
    from dask.delayed import Delayed

dask = require("dask", "dask")


class DaskAccessor(Accessor["dd.DataFrame | dd.Series"]):
    """The methods of `ddf.fca` on a Dask frame, after `import fca_pandas.dask`.

    Their arguments are those of the pandas accessor. Each call reads the table once, except that
    `score` reads it twice if the rules are given as text or pairs.

    Parameters
    ----------
    data : dask.dataframe.DataFrame or dask.dataframe.Series
        A context, or baskets.
    """

    _role = "a Dask frame (for other methods, use compute() or map_partitions first)"

    def concepts(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> dd.DataFrame:
        """Find the formal concepts, as a Dask DataFrame.

        The call counts the concepts, to cut them into equal partitions. Those are mined when they
        are computed, and never pass through the client.

        Parameters
        ----------
        min_support : float, optional
            As in `ContextAccessor.concepts`.
        min_count : int, optional
            As in `ContextAccessor.concepts`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            As in `ContextAccessor.concepts`.
        chain : int or list of float, optional
            As in `ContextAccessor.concepts`.

        Returns
        -------
        dask.dataframe.DataFrame
            `intent`, `count` and `support`, in no fixed order.

        See Also
        --------
        fca_pandas.ContextAccessor.concepts : The same on a pandas table.

        Examples
        --------
        >>> import dask.dataframe as dd
        >>> planets = dd.from_pandas(fca.load_dataset("planets"), npartitions=2)
        >>> len(planets.fca.concepts(min_count=5).compute())
        4
        """
        context, least = self._reduce(min_support, min_count, logic, chain)
        return mining.concepts(context, least)

    def count_concepts(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        logic: Logic | None = None,
        chain: ChainLike | None = None,
    ) -> int:
        """Count the concepts on the workers.

        Parameters
        ----------
        min_support : float, optional
            As in `ContextAccessor.concepts`.
        min_count : int, optional
            As in `ContextAccessor.concepts`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            As in `ContextAccessor.concepts`.
        chain : int or list of float, optional
            As in `ContextAccessor.concepts`.

        Returns
        -------
        int
            The number of rows that `concepts` would give.

        See Also
        --------
        concepts : The concepts themselves.

        Examples
        --------
        >>> import dask.dataframe as dd
        >>> dd.from_pandas(fca.load_dataset("planets"), npartitions=2).fca.count_concepts()
        12
        """
        context, least = self._reduce(min_support, min_count, logic, chain)
        return mining.count_concepts(context, least)

    def itemsets(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        kind: ItemsetKind = "frequent",
        max_len: int | None = None,
    ) -> dd.DataFrame:
        """Find the frequent itemsets, as a Dask DataFrame that is made like that of `concepts`.

        Parameters
        ----------
        min_support : float, optional
            As in `ContextAccessor.itemsets`.
        min_count : int, optional
            As in `ContextAccessor.itemsets`.
        kind : {"frequent", "closed", "maximal", "generators"}, default "frequent"
            As in `ContextAccessor.itemsets`.
        max_len : int, optional
            As in `ContextAccessor.itemsets`.

        Returns
        -------
        dask.dataframe.DataFrame
            `itemset`, `count` and `support`, in no fixed order.

        See Also
        --------
        fca_pandas.ContextAccessor.itemsets : The same on a pandas table.

        Examples
        --------
        >>> import dask.dataframe as dd
        >>> planets = dd.from_pandas(fca.load_dataset("planets"), npartitions=2)
        >>> planets.fca.itemsets(min_count=6).compute()["itemset"].tolist()
        [frozenset({'moon'})]
        """
        check_choice("kind", kind, get_args(ItemsetKind))
        max_len = check_optional_size("max_len", max_len)
        context, least = self._reduce(min_support, min_count, "at_least")
        return mining.itemsets(context, least, kind, max_len)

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
        """Find the Duquenne-Guigues basis. The client mines it from the distinct rows.

        Parameters
        ----------
        min_support : float, optional
            As in `ContextAccessor.implications`.
        min_count : int, optional
            As in `ContextAccessor.implications`.
        kind : {"canonical", "direct"}, default "canonical"
            As in `ContextAccessor.implications`.
        background : DataFrame, str or list, optional
            As in `ContextAccessor.implications`.
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            As in `ContextAccessor.implications`.
        chain : int or list of float, optional
            As in `ContextAccessor.implications`.

        Returns
        -------
        pandas.DataFrame
            A rule frame.

        See Also
        --------
        fca_pandas.ContextAccessor.implications : The same on a pandas table.

        Examples
        --------
        >>> import dask.dataframe as dd
        >>> planets = dd.from_pandas(fca.load_dataset("planets"), npartitions=2)
        >>> planets.fca.implications(min_count=4)["count"].tolist()
        [5, 4]
        """
        context, least = self._reduce(min_support, min_count, logic, chain)
        table = context.compute()
        known = None if background is None else as_rules(background, lambda: table.intent_dtype)
        return basis.implications(table, least, known, kind)

    def score(self, rules: RulesLike) -> pd.DataFrame:
        """Measure any rules on all partitions together.

        Parameters
        ----------
        rules : DataFrame, str or list
            A rule frame of pandas.

        Returns
        -------
        pandas.DataFrame
            The rules with their measures on this table. A `p_value` becomes missing, since the
            partitions are not tested for significance.

        See Also
        --------
        fca_pandas.ContextAccessor.score : The same on a pandas table.

        Examples
        --------
        >>> import dask.dataframe as dd
        >>> planets = dd.from_pandas(fca.load_dataset("planets"), npartitions=2)
        >>> rules = pd.DataFrame({"premise": [{"far"}], "conclusion": [{"small"}]})
        >>> planets.fca.score(rules)["confidence"].tolist()
        [0.2]
        """
        rules = as_rules(rules, lambda: mining.distinct_rows(self._data).intent_dtype.compute())
        refuse_dependencies(rules, "be judged partition by partition; use compute() first")
        return mining.score(self._data, rules)

    def _reduce(
        self,
        min_support: float | None,
        min_count: int | None,
        logic: Logic | None,
        chain: ChainLike | None = None,
    ) -> tuple[Delayed, int]:
        """Return the distinct rows, which stay on the workers, and the threshold as a count."""
        least_count(0, min_support, min_count)  # refuse bad arguments before reading the table
        under = partial(Context.under, logic=logic and check_logic(logic), chain=chain)
        context = dask.delayed(under)(mining.distinct_rows(self._data)).persist()
        return context, least_count(context.n.compute(), min_support, min_count)
