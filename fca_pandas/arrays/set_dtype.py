"""The dtype of a column of sets."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionDtype, register_extension_dtype

from fca_pandas.arrays import labels
from fca_pandas.arrays.chain import BINARY, Chain, Logic, check_logic, denoise, is_degree
from fca_pandas.arrays.degree_text import LevelsByLabel, merge_levels
from fca_pandas.arrays.graded_set import GradedSet

if TYPE_CHECKING:
    from fca_pandas.arrays.arrow_types import SetType
    from fca_pandas.arrays.set_array import SetArray

_ANY_DEGREES = Chain([0.5])  # what the name "graded_set" asks for: some chain, at least this one


@register_extension_dtype
class SetDtype(ExtensionDtype):
    """The dtype of sets of labels. A cell is a `frozenset`, or a `GradedSet` if there are degrees.

    `astype("set")` converts a column of lists, sets or `{label: degree}` mappings.

    Parameters
    ----------
    universe : list of labels, optional
        The labels that may be members. Their order is that of printing and sorting.
    chain : list of float, optional
        The degrees that members may have, besides 0 and 1.
    logic : {"goedel", "lukasiewicz", "at_least"}, optional
        The logic under which graded sets were derived. A column that joins sets of several logics
        has them all in `logics`, and whatever needs its one `logic` raises a `ValueError`.
    closed : bool, default False
        Whether the universe is all there is, as for sets derived from a table, so that another
        label is a mistake. An open dtype grows to take in new labels and degrees.
    levels : mapping, optional
        For each label whose degrees have names, those names, as in `GradeDtype`.

    Examples
    --------
    >>> pd.Series([["tea", "milk"], []]).astype("set")
    0    {milk, tea}
    1             {}
    dtype: set
    """

    na_value = pd.NA
    _metadata = ("universe", "chain", "logics", "closed", "levels", "agreements")

    # Only in functional dependencies, whose members are columns on which rows agree: whether
    # missing cells were taken as "equal" or as "distinct". Concatenation can give both. With them
    # stands "approximate" if an error was allowed.
    agreements: frozenset[str] = frozenset()

    def __init__(
        self,
        universe: Iterable[Hashable] = (),
        chain: Chain | Sequence[float] = BINARY,
        logic: Logic | None = None,
        closed: bool = False,
        levels: LevelsByLabel | None = None,
    ) -> None:
        self.universe = labels.as_universe(universe)
        if not self.universe.is_unique:
            repeated = self.universe[self.universe.duplicated()].unique()
            raise ValueError(f"The universe repeats {labels.mention(repeated)}.")
        if not isinstance(chain, Chain):
            if not is_degree(degrees := denoise(chain)).all():
                raise ValueError(f"A chain holds degrees in [0, 1], not {labels.mention(chain)}.")
            chain = Chain(degrees)
        self.chain = chain
        self.logics = _as_logics(logic)
        self.closed = closed
        self.levels = {label: tuple(names) for label, names in (levels or {}).items()}

    @property
    def logic(self) -> Logic | None:
        """The logic under which the sets were derived, if any.

        It raises if there are several, so that no method can go on under a default instead.
        """
        self.check_one_logic()
        return next(iter(self.logics), None)

    def check_one_logic(self) -> None:
        """Raise a `ValueError` if the sets were derived under several logics."""
        if len(self.logics) > 1:
            raise ValueError(
                f"These sets mix the logics {' and '.join(map(repr, sorted(self.logics)))}, and "
                "mean something else under each. Select the rows of one logic and name it: pass "
                "logic=, or use column.astype(fca.SetDtype(logic=...))."
            )

    @property
    def name(self) -> str:
        return "graded_set" if self.chain.graded else "set"

    @property
    def type(self) -> type[Any]:
        return GradedSet if self.chain.graded else frozenset

    @functools.cached_property
    def objects(self) -> NDArray[np.object_]:
        """The universe as Python objects, which all cells then share."""
        return labels.object_array(self.universe, len(self.universe))

    @functools.cached_property
    def arrow_universe(self) -> pa.Array:
        """The universe in Arrow. It is kept, since a column is written in many parts."""
        from fca_pandas.arrays.arrow_types import labels_to_arrow

        return labels_to_arrow(self.universe)

    @functools.cached_property
    def arrow_type(self) -> SetType:
        from fca_pandas.arrays.arrow_types import SetType

        return SetType.of(self)

    def __from_arrow__(self, array: pa.Array | pa.ChunkedArray) -> SetArray:
        return self.construct_array_type().from_arrow(array, self)

    @classmethod
    def construct_array_type(cls) -> builtins.type[SetArray]:
        from fca_pandas.arrays.set_array import SetArray

        return SetArray

    @classmethod
    def construct_from_string(cls, string: str) -> SetDtype:
        if not isinstance(string, str):
            raise TypeError(f"'construct_from_string' expects a string, got {type(string)}")
        if string not in ("set", "graded_set"):
            raise TypeError(f"Cannot construct a 'SetDtype' from '{string}'")
        return cls(chain=BINARY if string == "set" else _ANY_DEGREES)

    def accepts(self, other: SetDtype) -> bool:
        """Return whether this is only the name "set" or "graded_set", and `other` answers to it."""
        if len(self.universe) or self.logics or self.closed:
            return False
        return not self.chain.graded or (self.chain is _ANY_DEGREES and other.chain.graded)

    def replace(self, **changes: Any) -> SetDtype:
        """Return a dtype with some parameters changed. The universe is not checked again."""
        if "logic" in changes:
            changes["logics"] = _as_logics(changes["logic"])
        changed = SetDtype.__new__(SetDtype)
        for name in self._metadata:
            setattr(changed, name, changes.get(name, getattr(self, name)))
        return changed

    def common(self, other: SetDtype) -> SetDtype:
        """Return the least dtype that holds the sets of both. It has the logics of both."""
        if self == other:
            return self
        universe, chain = labels.extend(self.universe, other.universe), self.chain | other.chain
        logics = self.logics | other.logics
        # What is known of a table holds only as long as nothing foreign has been added.
        sources = [d for d in (self, other) if d.closed and len(d.universe) == len(universe)]
        closed = len(logics) <= 1 and any(source.chain == chain for source in sources)
        levels = merge_levels(self.levels, other.levels)
        return self.replace(
            universe=universe,
            chain=chain,
            logics=logics,
            closed=closed,
            levels=levels,
            agreements=self.agreements | other.agreements,
        )

    def _get_common_dtype(self, dtypes: list[Any]) -> SetDtype | None:
        if all(isinstance(dtype, SetDtype) for dtype in dtypes):
            return functools.reduce(SetDtype.common, dtypes)
        return None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return other == self.name
        return self is other or (
            isinstance(other, SetDtype)
            and (self.chain, self.logics, self.closed) == (other.chain, other.logics, other.closed)
            and labels.same(self.universe, other.universe)
            and self.levels == other.levels
            and self.agreements == other.agreements
        )

    def __hash__(self) -> int:
        return hash((len(self.universe), self.chain, self.logics, self.closed))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.universe, self.chain, None, self.closed, self.levels)
        return SetDtype, arguments, {"logics": self.logics, "agreements": self.agreements}

    def __repr__(self) -> str:
        details = [f"[{labels.mention(self.universe)}]"]
        details += [f"chain={self.chain}"] if self.chain.graded else []
        details += [f"logic={' and '.join(map(repr, sorted(self.logics)))}"] if self.logics else []
        return f"SetDtype({', '.join(details)})"


def _as_logics(logic: Logic | None) -> frozenset[Logic]:
    return frozenset() if logic is None else frozenset([check_logic(logic)])
