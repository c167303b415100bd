"""Conceptual scaling as a scikit-learn transformer. Importing it imports scikit-learn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fca_pandas.arrays.arrow_types import restore_grades
from fca_pandas.arrays.chain import Logic
from fca_pandas.arrays.inputs import FrameLike, as_pandas
from fca_pandas.arrays.labels import object_array
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.core._jit import Floats
from fca_pandas.frames.schema import rule_frame, sides
from fca_pandas.runtime.checks import require
from fca_pandas.scaling.choice import Scaling
from fca_pandas.scaling.scale import Closed, ScaleLike, Scales, Settings

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class Scaler(TransformerMixin, BaseEstimator):
    """Scale tables as a scikit-learn transformer, so that new rows get the training cuts.

    A DataFrame, or a Polars or Arrow table, gives a DataFrame, and an array an array. A nominal
    value that was not seen in training has none of its column's attributes.

    Parameters
    ----------
    scales : str, tuple, DataFrame or mapping, optional
        As in `df.fca.scale`. The columns of an array are called `x0`, `x1` and so on.
    default : str, tuple or DataFrame, default "auto"
        As in `df.fca.scale`.
    steps : int, default 2
        As in `df.fca.scale`.
    closed : {"left", "right"}, default "left"
        As in `df.fca.scale`.
    ranges : bool, default False
        As in `df.fca.scale`.
    missing : bool, default False
        Whether each column that has missing cells in training gets the attribute `x is missing`.
    sparse : bool, default False
        As in `df.fca.scale`.

    Attributes
    ----------
    attributes_ : Index
        The labels of the context's columns. If some are text, all are: scikit-learn takes no mix.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray
        Their names, if all are text.

    See Also
    --------
    DataFrame.fca.scale : Fit and apply the scales in one step.

    Examples
    --------
    >>> scaler = fca.Scaler().fit(pd.DataFrame({"age": [20, 30, 40, 50, 60, 70]}))
    >>> scaler.transform(pd.DataFrame({"age": [45, 99]}))
       age=low  age=medium  age=high
    0    False        True     False
    1    False       False      True
    """

    def __init__(
        self,
        scales: Scales | None = None,
        *,
        default: ScaleLike = "auto",
        steps: int = 2,
        closed: Closed = "left",
        ranges: bool = False,
        missing: bool = False,
        sparse: bool = False,
    ) -> None:
        self.closed, self.ranges, self.missing = closed, ranges, missing
        self.scales, self.default, self.steps, self.sparse = scales, default, steps, sparse

    def fit(self, X: FrameLike | ArrayLike, y: object = None) -> Scaler:
        """Find the values and the cuts of each column.

        Parameters
        ----------
        X : DataFrame or array-like
            The training rows.
        y : object, optional
            Ignored.

        Returns
        -------
        Scaler
            This scaler, fitted.

        See Also
        --------
        transform : Apply the cuts.

        Examples
        --------
        >>> fca.Scaler().fit(pd.DataFrame({"size": ["s", "l"]})).n_features_in_
        1
        """
        frame = read_rows(self, as_pandas(X), None)
        settings = Settings(self.steps, self.closed, self.ranges, self.missing)
        self._scaling = Scaling(frame, self.scales, self.default, settings)
        self._columns, self.attributes_ = frame.columns, self._scaling.attributes
        if len({isinstance(label, str) for label in self.attributes_}) > 1:
            self.attributes_ = self.attributes_.map(str)  # a flag keeps its column's number
        return self

    def fit_transform(self, X: FrameLike | ArrayLike, y: object = None) -> pd.DataFrame | Floats:
        """Fit, and give the context of the same rows. An Arrow stream is read only once.

        Parameters
        ----------
        X : DataFrame or array-like
            The training rows.
        y : object, optional
            Ignored.

        Returns
        -------
        DataFrame or ndarray
            Their context.

        See Also
        --------
        transform : Apply the same cuts to other rows.

        Examples
        --------
        >>> fca.Scaler().fit_transform(pd.DataFrame({"size": ["s", "l"]})).shape
        (2, 2)
        """
        X = as_pandas(X)
        return self.fit(X).transform(X)

    def transform(self, X: FrameLike | ArrayLike) -> pd.DataFrame | Floats:
        """Make the context of some rows, with the cuts that were fitted.

        Parameters
        ----------
        X : DataFrame or array-like
            Rows with the columns of the training rows.

        Returns
        -------
        DataFrame or ndarray
            Their context.

        See Also
        --------
        fit : Find the cuts.

        Examples
        --------
        >>> scaler = fca.Scaler().fit(pd.DataFrame({"size": ["s", "l"]}))
        >>> scaler.transform(pd.DataFrame({"size": ["l"]}))["size=l"].tolist()
        [True]
        """
        check_is_fitted(self)
        X = as_pandas(X)
        context = self._scaling.apply(read_rows(self, X, self._columns), self.sparse)
        context = context.set_axis(self.attributes_, axis=1)
        if self.sparse:  # scikit-learn's estimators fail on sparse columns of bools
            context = context.astype(pd.SparseDtype(float, 0))
        if isinstance(X, pd.DataFrame):
            return context
        return context.sparse.to_coo().tocsr() if self.sparse else context.to_numpy(float)

    def rules(self, logic: Logic | None = None) -> pd.DataFrame:
        """List the implications that hold merely by the scales.

        Parameters
        ----------
        logic : {"goedel", "lukasiewicz", "at_least"}, optional
            The logic of the rules, if there are graded scales.

        Returns
        -------
        DataFrame
            A rule frame, for `implications(background=...)`.

        See Also
        --------
        ContextAccessor.implications : Leave these rules out of a basis.

        Examples
        --------
        >>> fca.Scaler(("ordinal", [40, 60])).fit(pd.DataFrame({"age": [25, 70]})).rules()
             premise conclusion
        0  {age>=60}  {age>=40}
        """
        check_is_fitted(self)
        premises, conclusions = sides(self._scaling.rules(logic))
        dtype = premises.dtype.replace(universe=self.attributes_)
        return rule_frame(SetArray(premises.sets, dtype), SetArray(conclusions.sets, dtype))

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> NDArray[np.object_]:
        """List the attributes that `transform` makes.

        Parameters
        ----------
        input_features : list of str, optional
            Other names for the columns of an array that was fitted.

        Returns
        -------
        ndarray
            The labels of the context's columns.

        See Also
        --------
        transform : Make those columns.

        Examples
        --------
        >>> fca.Scaler().fit(pd.DataFrame({"size": ["s", "l"]})).get_feature_names_out().tolist()
        ['size=l', 'size=s']
        """
        check_is_fitted(self)
        if input_features is None:
            return object_array(self.attributes_)
        check_input_features(self, input_features)
        names = dict(zip(self._columns, input_features, strict=True))
        sources = [old for old, scale in self._scaling.scales.items() for _ in scale.attributes]
        return object_array(
            label if names[old] == old else str(label).replace(str(old), str(names[old]), 1)
            for old, label in zip(sources, self.attributes_, strict=True)
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def read_rows(
    estimator: BaseEstimator, X: FrameLike | ArrayLike, fitted: pd.Index | None
) -> pd.DataFrame:
    """Check `X` as scikit-learn does, and return it as a frame with the `fitted` columns.

    In training there are none yet. The columns of an array are then called x0, x1 and so on.
    """
    reset = fitted is None
    if isinstance(X, pd.DataFrame):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        X = restore_grades(X)
        # Without the names that were fitted, scikit-learn goes by position.
        return X if reset or X.columns.isin(fitted).all() else X.set_axis(fitted, axis=1)
    cells = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(cells).add_prefix("x") if reset else pd.DataFrame(cells, columns=fitted)


def check_input_features(estimator: BaseEstimator, input_features: Sequence[str] | None) -> None:
    """Check the argument of `get_feature_names_out`, in the words that scikit-learn expects."""
    if input_features is None:
        return
    if list(input_features) != list(getattr(estimator, "feature_names_in_", input_features)):
        raise ValueError("input_features is not equal to feature_names_in_")
    if len(input_features) != estimator.n_features_in_:
        raise ValueError(
            "input_features should have length equal to number of features "
            f"({estimator.n_features_in_}), got {len(input_features)}"
        )
