"""A logistic model of a few boosted rules, as a scikit-learn classifier.

A class's score in a row is its intercept, plus the weights of its rules that hold there. The
probabilities are the softmax of the scores. `RuleClassifier` is the interface, and `_boost` below
it finds the rules, after M. Boley, S. Teshuva, P. Le Bodic and G. I. Webb, "Better short than
greedy: interpretable models through optimal rule boosting", SIAM International Conference on Data
Mining, 2021.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from fca_pandas.arrays.inputs import FrameLike, as_pandas
from fca_pandas.arrays.labels import mention, object_array
from fca_pandas.core._jit import Flags, Floats, Ints
from fca_pandas.runtime.checks import check_size, require
from fca_pandas.runtime.progress import Progress
from fca_pandas.scaling.scale import naming
from fca_pandas.scaling.scaler import check_input_features, read_rows
from fca_pandas.subgroups.binning import BinnedTable, check_cuts
from fca_pandas.subgroups.discovery import Cells, describe, split_cells
from fca_pandas.subgroups.search import Description, Search, objective_of

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

# These were chosen by cross-validation on five tables of 400 to 7,000 rows.
_RIDGE = 2.0  # the penalty on a weight w is this times w² / 2
_PRICE = 0.4  # of a further condition; a subgroup, which must hold up alone, pays at least 1

_LEAST_WEIGHT = 0.005  # a rule with less would print as 0.00


class RuleClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):
    """A classifier of a few rules on a raw table, which a person can apply by hand.

    Each rule is a description, as of a subgroup, and a weight. With two classes, the intercept and
    the weights of the rules that hold add up to the log-odds of the second class. With more, each
    rule adds to the score of one class, and the highest score wins. `print` shows the whole model.

    The columns may hold numbers, text, categories, flags, dates, grades and blanks. A value that
    was not seen in training equals none that was, and a blank meets only `is missing`.

    Parameters
    ----------
    n_rules : int, default 10
        The most rules. It stops earlier if the best next rule would add nothing new.
    max_len : int, default 3
        The most conditions in a rule. An interval takes two.
    cuts : int, default 15
        At how many quantiles an ordered column may be cut, at most 254.

    Attributes
    ----------
    rules_ : DataFrame
        A subgroup frame in the order found, with `description`, `weight`, the `count` of training
        rows, and an `expression` for `DataFrame.query`. With more than two classes, `class` says
        whose score a rule adds to. The columns of an array are called `x0`, `x1` and so on.
    intercept_ : ndarray
        The score where no rule holds: one for each class or, with two classes, only the second's.
    classes_ : ndarray
        The classes, sorted.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray
        Their names, if all are text.

    See Also
    --------
    fca_pandas.ContextAccessor.subgroups : Explain a target, with a test of significance.

    References
    ----------
    M. Boley, S. Teshuva, P. Le Bodic and G. I. Webb, *Better short than greedy: interpretable
    models through optimal rule boosting*, SIAM International Conference on Data Mining, 2021.

    Examples
    --------
    >>> census = fca.load_dataset("census")
    >>> rich = census.pop("income") == "large"
    >>> print(fca.RuleClassifier(n_rules=3, max_len=2).fit(census, rich))
    The log-odds of True are the sum of:
      -2.83  always
      +3.00  if education-num>9 and marital-status=Married-civ-spouse
      +3.60  if capital-gain>4650
      +1.88  if education=HS-grad and marital-status=Married-civ-spouse
    """

    def __init__(self, n_rules: int = 10, max_len: int = 3, *, cuts: int = 15) -> None:
        self.n_rules, self.max_len, self.cuts = n_rules, max_len, cuts

    def fit(self, X: FrameLike | ArrayLike, y: ArrayLike) -> RuleClassifier:
        """Find the rules one by one, and refit all weights after each.

        Parameters
        ----------
        X : DataFrame or array-like
            The training rows. A column that looks like an id is refused.
        y : array-like
            The class of each row, in the same order.

        Returns
        -------
        RuleClassifier
            This classifier, fitted.

        See Also
        --------
        predict_proba : Apply the rules.

        Examples
        --------
        >>> sizes = pd.DataFrame({"size": [1, 2, 3, 7, 8, 9]})
        >>> fca.RuleClassifier(1).fit(sizes, list("sssLLL")).rules_.expression[0]
        'size <= 3'
        """
        n_rules, max_len = check_size("n_rules", self.n_rules), check_size("max_len", self.max_len)
        frame = read_rows(self, as_pandas(X), None)
        classes, labels = np.unique(_read_classes(frame, y), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y needs two classes or more, but has {len(classes)} class.")
        table = BinnedTable(frame, check_cuts(self.cuts), min_count=1)
        searches_a_rule = 2 if len(classes) == 2 else 2 * len(classes)
        search = Search(table, max_len, n_rules * searches_a_rule, "n_rules")
        found, self._model = _boost(search, labels, n_rules)

        self.classes_, self._columns = classes, frame.columns
        self._rules, self._conditions = found, table.conditions(found)
        self.intercept_ = self._model.intercepts[1 if len(classes) == 2 else 0 :]
        descriptions, expressions = describe(found, self._conditions, frame.columns)
        self.rules_ = pd.DataFrame(
            {
                "description": descriptions,
                "weight": self._model.weights,
                "count": np.array([table.extent(each).sum() for each in found], np.int64),
                "expression": expressions,
            }
        )
        if len(classes) > 2:
            self.rules_.insert(1, "class", classes[self._model.classes])
        return self

    def decision_function(self, X: FrameLike | ArrayLike) -> Floats:
        """Add up the intercept and the weights of the rules that hold.

        Parameters
        ----------
        X : DataFrame or array-like
            Rows with the columns of the training rows.

        Returns
        -------
        ndarray
            The log-odds of the second of two classes, or else a column of scores for each class.

        See Also
        --------
        predict_proba : The scores as probabilities.

        Examples
        --------
        >>> model = fca.RuleClassifier(1).fit([[1], [2], [8], [9]], list("aabb"))
        >>> model.decision_function([[0], [10]]) > 0
        array([False,  True])
        """
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: FrameLike | ArrayLike) -> Floats:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : DataFrame or array-like
            Rows with the columns of the training rows.

        Returns
        -------
        ndarray
            A row for each row, and a column for each of `classes_`.

        See Also
        --------
        predict : The most probable class.

        Examples
        --------
        >>> model = fca.RuleClassifier(1).fit([[1], [2], [8], [9]] * 9, list("aabb") * 9)
        >>> model.predict_proba([[0], [10]]).round(1)
        array([[0.8, 0.2],
               [0.2, 0.8]])
        """
        return softmax(self._scores(X), axis=1)

    def predict(self, X: FrameLike | ArrayLike) -> NDArray[np.generic]:
        """Choose the most probable class.

        Parameters
        ----------
        X : DataFrame or array-like
            Rows with the columns of the training rows.

        Returns
        -------
        ndarray
            One of `classes_` for each row.

        See Also
        --------
        predict_proba : The probability of each class.

        Examples
        --------
        >>> model = fca.RuleClassifier(1).fit([[1], [2], [8], [9]], list("aabb"))
        >>> model.predict([[0], [10]]).tolist()
        ['a', 'b']
        """
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def transform(self, X: FrameLike | ArrayLike) -> pd.DataFrame | Floats:
        """Tell which rules hold in which row.

        Parameters
        ----------
        X : DataFrame or array-like
            Rows with the columns of the training rows.

        Returns
        -------
        DataFrame or ndarray
            A column for each rule. A table gives a context of flags, and an array 0 and 1.

        See Also
        --------
        get_feature_names_out : The names of those columns.

        Examples
        --------
        >>> sizes = pd.DataFrame({"size": [1, 2, 3, 7, 8, 9]})
        >>> fca.RuleClassifier(1).fit(sizes, list("sssLLL")).transform(sizes.iloc[2:4])
           size<=3
        2     True
        3    False
        """
        X = as_pandas(X)
        holds = self._holds(X)
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(holds, X.index, self.get_feature_names_out())
        return holds.astype(np.float64)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> NDArray[np.object_]:
        """Name each rule by its conditions and, if there are more than two classes, by its class.

        Parameters
        ----------
        input_features : array-like of str, optional
            The columns' names, which scikit-learn passes on in a pipeline. They are only checked.

        Returns
        -------
        ndarray
            The names of the columns of `transform`.

        See Also
        --------
        transform : The rules as flags.

        Examples
        --------
        >>> fca.RuleClassifier(1).fit([[1], [2], [8], [9]], list("aabb")).get_feature_names_out()
        array(['x0>2'], dtype=object)
        """
        check_is_fitted(self)
        check_input_features(self, input_features)
        names = self._descriptions()
        if len(self.classes_) > 2:
            classes = self.classes_[self._model.classes]
            names = [f"{name} → {label}" for name, label in zip(names, classes, strict=True)]
        return object_array(names)

    def _descriptions(self) -> list[str]:
        return [" and ".join(self._conditions[i].label for i in rule) for rule in self._rules]

    def _holds(self, X: FrameLike | ArrayLike) -> Flags:
        check_is_fitted(self)
        frame = read_rows(self, as_pandas(X), self._columns)
        holds = np.ones((len(self._rules), len(frame)), bool)
        for number, condition in self._conditions.items():
            with naming(condition.column, "used"):
                passes = condition.holds(frame[condition.column])
            holds[np.array([number in rule for rule in self._rules])] &= passes
        return holds.T

    def _scores(self, X: FrameLike | ArrayLike) -> Floats:
        holds = self._holds(X)
        return self._model.scores(holds)

    def __str__(self) -> str:
        if not hasattr(self, "rules_"):
            return repr(self)
        intercepts, rule_classes, weights = self._model
        if len(self.classes_) == 2:
            lines = [f"The log-odds of {mention(self.classes_[1:])} are the sum of:"]
        else:
            lines = ["The class with the highest sum wins."]
        for own_class in range(len(intercepts) - len(self.intercept_), len(intercepts)):
            if len(self.classes_) > 2:
                lines.append(f"{mention(self.classes_[[own_class]])}:")
            lines.append(f"{intercepts[own_class]:+7.2f}  always")
            rules = zip(rule_classes, weights, self._descriptions(), strict=True)
            lines += [f"{weight:+7.2f}  if {text}" for c, weight, text in rules if c == own_class]
        return "\n".join(lines)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _read_classes(frame: pd.DataFrame, y: ArrayLike) -> NDArray[np.generic]:
    if y is None:
        raise ValueError("RuleClassifier requires y to be passed, but the target y is None.")
    y = as_pandas(y)
    if isinstance(y, pd.Series):  # scikit-learn would turn nullable flags and integers into floats
        y = y.to_numpy()
    classes = column_or_1d(y, warn=True)
    check_consistent_length(frame, classes)
    if (missing := pd.isna(classes)).any():
        raise ValueError(f"y is missing (NaN) in row {mention(frame.index[missing])}.")
    check_classification_targets(classes)
    return classes


# Boosting


class _Rule(NamedTuple):
    description: Description
    own_class: int


class _RuleModel(NamedTuple):
    """The parameters of the model. The first class has the intercept 0."""

    intercepts: Floats
    classes: Ints  # for each rule, the class to whose score it adds
    weights: Floats

    def scores(self, holds: Flags) -> Floats:
        """Return the scores as rows × classes, given which rules hold in which row."""
        by_class = np.zeros((len(self.weights), len(self.intercepts)))
        by_class[np.arange(len(self.weights)), self.classes] = self.weights
        return holds @ by_class + self.intercepts


def _boost(search: Search, labels: Ints, n_rules: int) -> tuple[list[Description], _RuleModel]:
    """Add the best rule, and refit all weights, until there are enough rules or none helps.

    The `labels` number the classes from 0, and each class occurs.
    """
    rules: list[_Rule] = []
    holds = np.zeros((len(labels), 0), bool)
    cells: Cells = np.zeros(len(labels), np.uint8)
    model = _fit_weights(holds, cells, labels, rules)
    with Progress("rules", n_rules) as progress:
        while len(rules) < n_rules:
            rule = _next_rule(search, labels, softmax(model.scores(holds), axis=1))
            if rule is None or rule in rules:
                break
            holds = np.column_stack([holds, search.table.extent(rule.description)])
            cells = split_cells(cells, holds[:, -1])
            larger = _fit_weights(holds, cells, labels, [*rules, rule])
            if abs(larger.weights[-1]) < _LEAST_WEIGHT:
                break
            rules, model = [*rules, rule], larger
            progress.show(len(rules))
    return [rule.description for rule in rules], model


def _next_rule(search: Search, labels: Ints, probabilities: Floats) -> _Rule | None:
    """Return the rule that would help most, for or against any class.

    With the gradients and the second derivatives of the log-likelihood as the rows' gradients and
    weights, the score of a description is about what a rule for it would add to the log-likelihood.
    """
    n_classes = probabilities.shape[1]
    objectives, classes = [], []
    # Of two classes, a rule for the first is one against the second.
    for own_class in range(1 if n_classes == 2 else 0, n_classes):
        chances = probabilities[:, own_class]
        gradients, weights = (labels == own_class) - chances, chances * (1 - chances)
        # This ridge favours broad rules, which serve new rows better when there are only a few.
        ridge = float(np.sqrt(weights.sum()))
        for sign in (1, -1):
            objectives.append(
                objective_of(gradients, weights, sign=sign, min_weight=0, ridge=ridge)
            )
            classes.append(own_class)
    best = search.best(objectives, lambda _: _PRICE)
    return None if best is None else _Rule(best.description, classes[best.objective])


def _fit_weights(holds: Flags, cells: Cells, labels: Ints, rules: list[_Rule]) -> _RuleModel:
    """Maximise the log-likelihood, less a ridge penalty on the weights."""
    n_classes = int(labels.max()) + 1
    classes = np.array([rule.own_class for rule in rules], np.int64)
    patterns, observed = _tally(holds, cells, labels, n_classes)
    sizes = observed.sum(axis=1, keepdims=True)

    def model_of(parameters: Floats) -> _RuleModel:
        intercepts, weights = np.split(parameters, [n_classes - 1])
        return _RuleModel(np.append(0, intercepts), classes, weights)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        model = model_of(parameters)
        logs = log_softmax(model.scores(patterns), axis=1)
        errors = sizes * np.exp(logs) - observed
        loss = _RIDGE / 2 * model.weights @ model.weights - (observed * logs).sum()
        by_weight = (patterns * errors[:, classes]).sum(axis=0) + _RIDGE * model.weights
        return loss, np.concatenate([errors.sum(axis=0)[1:], by_weight])

    start = np.zeros(n_classes - 1 + len(classes))
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-12})
    return model_of(fit.x)


def _tally(holds: Flags, cells: Cells, labels: Ints, n_classes: int) -> tuple[Flags, Floats]:
    """Return the distinct rows of `holds`, which `cells` numbers, and their counts by class."""
    groups = cells.astype(np.intp)
    patterns = np.zeros((groups.max() + 1, holds.shape[1]), bool)
    patterns[groups] = holds
    counts = np.bincount(groups * n_classes + labels, minlength=len(patterns) * n_classes)
    return patterns, counts.reshape(-1, n_classes).astype(float)
