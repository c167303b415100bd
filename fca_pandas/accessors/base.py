"""What the accessors share: their base classes, and the advice for a call on the wrong frame.

`Accessor` holds the data and explains a missing method. `TableAccessor` adds what every kind of
frame can do, and `ResultAccessor` what frames of itemsets, concepts, rules and subgroups can.
"""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, TypeVar, get_args

import pandas as pd
from pandas.api.extensions import ExtensionArray

from fca_pandas.arrays.chain import Logic
from fca_pandas.arrays.degree_text import CROSSES
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.inputs import ArrowData, ChainLike, TableLike, as_pandas
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.association.constraints import Request
from fca_pandas.association.rules import RuleKind
from fca_pandas.context import cells
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_baskets
from fca_pandas.frames import plain_text
from fca_pandas.frames.schema import MEASURES, has_sets, holds_numbers
from fca_pandas.io.files import File
from fca_pandas.io.parquet import is_sparse_context, one_column, write_parquet
from fca_pandas.plotting import latex
from fca_pandas.runtime.checks import check_choice, check_count

OtherSets: TypeAlias = ArrowData | ExtensionArray
"""Sets in a form whose type does not tell that of the answer."""

Data = TypeVar("Data")

_MLXTEND_SETS = {"itemsets", "antecedents", "consequents"}
# These methods chain rules, so they need rules that are exact.
_FOR_IMPLICATIONS = {
    *("closure", "residual", "entails", "equivalent", "simplify", "to_basis"),
    *("recommend", "explain", "next_questions"),
}
_FOR_DEGREES = {"tnorm", "residuum"}  # The other methods of a Series are for sets.


class Accessor(Generic[Data]):
    """A view of a frame or Series that keeps no state and never changes it.

    A method that takes a table passes it through `as_pandas`, so that it may come from Polars,
    Arrow or DuckDB.
    """

    _takes: ClassVar[tuple[type, ...]] = ()  # the types of data, if they are checked

    # For the error about a method that belongs to another kind of frame:
    _role: ClassVar[str]  # what this kind is called
    _example: ClassVar[str | None] = None  # an expression that makes one from the table `df`
    _set_column: ClassVar[str | None] = None  # its column that the methods of a Series suit

    def __init__(self, data: Data) -> None:
        self._data: Data = as_pandas(data)
        if self._takes and not isinstance(self._data, self._takes):
            wanted = " or ".join(kind.__name__ for kind in self._takes)
            raise TypeError(f"{type(self).__name__} takes a {wanted}, not {type(data).__name__}.")

    if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt method.

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            raise AttributeError(_misuse(self._data) or self._no_method(name))

    def _no_method(self, name: str) -> str:
        """Say that this kind of frame lacks a method, and what to call instead."""
        message = f"This is {self._role}, which has no method .fca.{name}."
        kinds = [kind for kind in _subclasses(Accessor) if kind._example and name in vars(kind)]
        if kinds:
            calls = " or ".join(sorted((self._call(kind, name) for kind in kinds), key=len))
            return f"{message} With df as your table, call {calls}."
        similar = difflib.get_close_matches(name, [x for x in dir(self) if x[0] != "_"], 1)
        return f"{message} Did you mean .fca.{similar[0]}?" if similar else message

    def _call(self, kind: type[Accessor[Any]], name: str) -> str:
        """Write a call of another kind's method, with the arguments that it needs."""
        _, *parameters = inspect.signature(getattr(kind, name)).parameters.values()
        required = [x.name for x in parameters if x.default is x.empty and x.kind != x.VAR_KEYWORD]
        return f"{self._receiver(str(kind._example), name)}.fca.{name}({', '.join(required)})"

    def _receiver(self, example: str, name: str) -> str:
        """Adapt the example of another kind of frame to its method, and to this frame."""
        if name in _FOR_DEGREES:
            return "df[column]"
        if name in _FOR_IMPLICATIONS and example == "df.fca.rules()":
            return "df.fca.implications()"
        if self._set_column and example == "df.fca.to_baskets()":
            return f"{self._example}[{self._set_column!r}]"
        return example


class TableAccessor(Accessor[Data]):
    """The methods that every kind of frame has."""

    _takes: ClassVar[tuple[type, ...]] = (pd.DataFrame, pd.Series)

    def to_text(self, sep: str = ", ", *, allow_formulas: bool = False) -> Data:
        """Give the frame or Series with its sets as plain text, for Excel, `.style` and SQL.

        A set becomes its members joined by `sep`, all of them and in the order in which they print.
        An empty set is the empty text. Lists and tuples keep their order and their repeats, and a
        dict that holds no degrees is written as `key: value`. Intervals and named grades become
        text too, and other grades floats. The text is for reading; `to_parquet` keeps a result for
        later work.

        Parameters
        ----------
        sep : str, default ", "
            What to put between two members.
        allow_formulas : bool, default False
            By default, a text that a spreadsheet would run, such as `=1+1` or `@SUM(A1)`, gets a
            space in front, in any column and in the labels. With True, all text stays exactly as it
            is.

        Returns
        -------
        DataFrame or Series
            The same rows and columns.

        See Also
        --------
        to_latex : A table for a paper.
        to_parquet : A file that gives the result back unchanged.

        Examples
        --------
        >>> rules = pd.DataFrame({"premise": [{"milk", "tea"}], "conclusion": [{"jam": 0.5}]})
        >>> rules.fca.to_text()
             premise conclusion
        0  milk, tea  jam [0.5]
        """
        if not isinstance(sep, str):
            raise TypeError(f"sep must be the text between two members, not {sep!r}.")
        text = plain_text.to_text(pd.DataFrame(self._data), sep, allow_formulas)
        return (
            text.iloc[:, 0].rename(self._data.name) if isinstance(self._data, pd.Series) else text
        )

    def to_parquet(self, path: File, index: bool | None = None, **options: Any) -> None:
        """Write a Parquet file or binary buffer, which `pd.read_parquet` reads back.

        Labels, degrees, chain and logic are kept. DuckDB, Polars and pandas without this package
        see lists of labels, maps from label to degree, and floats. Extents are computed a part at a
        time, so they need not fit into memory. If writing fails, an existing file is left as it
        was.

        A Series is stored as one column, named `basket` if it has no name. So is a sparse context.

        Parameters
        ----------
        path : str, path or buffer
            Where to write.
        index : bool, optional
            Whether to store the index. By default it is kept, a `RangeIndex` as metadata alone.
        **options
            For `pyarrow.parquet.ParquetWriter`, such as `compression="zstd"`.

        See Also
        --------
        to_text : Sets as plain text, for tools that have no lists.

        Examples
        --------
        >>> fca.load_dataset("table1").fca.concepts().fca.to_parquet("concepts.parquet")
        >>> pd.read_parquet("concepts.parquet")["intent"].head(2)
        0    {P2 [0.5], P4 [0.5]}
        1    {P2, P4}
        Name: intent, dtype: graded_set
        """
        data = self._data
        if isinstance(data, pd.DataFrame) and is_sparse_context(data):
            data = to_baskets(context_of(self))
        if isinstance(data, pd.Series):
            data = one_column(data)
        write_parquet(data, path, index, **options)


class ResultAccessor(TableAccessor[pd.DataFrame]):
    """The methods that frames of itemsets, concepts, rules and subgroups have in common."""

    _takes = (pd.DataFrame,)

    def to_latex(
        self,
        path: File | None = None,
        *,
        index: bool = True,
        precision: int = 2,
        max_members: int | None = 50,
        caption: str | None = None,
        label: str | None = None,
        longtable: bool | None = None,
        standalone: bool = False,
    ) -> str | None:
        r"""Write the concepts, itemsets or rules as a LaTeX table of the frame's columns.

        Parameters
        ----------
        path : str, path or buffer, optional
            A file or buffer to write. Without it, the text is returned.
        index : bool, default True
            Whether to print the row labels.
        precision : int, default 2
            The number of decimals.
        max_members : int, default 50
            A larger set ends in the number of the members left out, as in `… +7`. None prints all.
        caption, label : str, optional
            As for a context's `to_latex`.
        longtable : bool, optional
            As for a context's `to_latex`.
        standalone : bool, default False
            As for a context's `to_latex`.

        Returns
        -------
        str or None
            The text, if there is no `path`.

        See Also
        --------
        to_text : Sets as plain text.

        Examples
        --------
        >>> basis = fca.load_dataset("planets").fca.implications(min_count=5)
        >>> print(basis[["premise", "conclusion", "support"]].fca.to_latex(index=False))
        % Needs \usepackage{booktabs}
        \begin{tabular}{lclr}
        \toprule
        premise &  & conclusion & support \\
        \midrule
        \{far\} & $\Rightarrow$ & \{moon\} & 0.56 \\
        \bottomrule
        \end{tabular}
        """
        precision = check_count("precision", precision)
        max_members = None if max_members is None else check_count("max_members", max_members)
        columns = latex.result_columns(self._data, index, precision, max_members)
        return latex.table(columns, path, caption, label, longtable, standalone)


def context_of(
    table: Accessor[Any] | TableLike,
    logic: Logic | None = None,
    chain: ChainLike | None = None,
    *given: SetArray,
) -> Context:
    """Read a table, or that of an accessor, as `cells.context_of` does, unless it is a misuse."""
    table = table._data if isinstance(table, Accessor) else as_pandas(table)
    if message := _misuse(table):
        raise ValueError(message)
    return cells.context_of(table, logic, chain, *given)


def check_rule_request(kind: str, request: Request) -> None:
    """Refuse arguments of `rules` that do not go together, before any work is done."""
    check_choice("kind", kind, get_args(RuleKind))
    given = [name for name, value in vars(request).items() if value is not None]
    if kind == "luxenburger" and (barred := sorted(set(given) - {"min_confidence", "exclude"})):
        raise ValueError(
            f'The lattice fixes both sides of kind="luxenburger" rules, so {barred[0]} does not '
            'apply. Use kind="minmax", or filter the result.'
        )


def _subclasses(parent: type[Accessor[Any]]) -> Iterator[type[Accessor[Any]]]:
    for child in parent.__subclasses__():
        yield child
        yield from _subclasses(child)


def _misuse(data: object) -> str | None:
    """Say why a frame that is no result should not be read as a context either, if that is so."""
    if not isinstance(data, pd.DataFrame) or not 0 < data.shape[1] < 100:
        return None
    names = set(data.columns)
    if "support" in names and any(_holds_itemsets(data, x) for x in names & _MLXTEND_SETS):
        return "This is an mlxtend table. Convert it with fca.from_mlxtend(table) first."
    if {"premise", "conclusion"} <= names and _holds_words(data["premise"]):
        return "Premises and conclusions must be sets, not text. Write {'a'} for 'a'."
    is_described = has_sets(data, "intent") or has_sets(data, "description")
    if {"count", "support"} <= names and has_sets(data, "extent") and not is_described:
        return (
            "This frame has extents but no set column 'intent', like pattern concepts. For a "
            "table of those, use .fca.to_text(). To order or draw them, mine the same extents "
            "with df.fca.scale(('interordinal', 'all'), default='nominal').fca.concepts()."
        )
    if names <= set(MEASURES) and _holds_measures(data):
        return (
            "This frame has only the measures of a result. Keep the columns that hold its sets: "
            "'premise' and 'conclusion', or 'intent', or 'itemset'. If it is a table of degrees, "
            "say so with .astype('grade')."
        )
    return None


def _holds_itemsets(frame: pd.DataFrame, name: str) -> bool:
    """Tell whether a column holds sets, or the text that saving makes of them."""
    return has_sets(frame, name) or _holds_words(frame[name])


def _holds_measures(frame: pd.DataFrame) -> bool:
    """Tell whether all columns are plain numbers, and some of those are neither 0 nor 1."""
    if any(isinstance(dtype, GradeDtype) for dtype in frame.dtypes):
        return False
    are_numbers = all(holds_numbers(frame, name) for name in frame.columns)
    return are_numbers and not (frame.isin([0, 1]) | frame.isna()).all(axis=None)


def _holds_words(column: pd.Series) -> bool:
    return any(isinstance(x, str) and x.strip() not in (*CROSSES, "") for x in column[:1].values)
