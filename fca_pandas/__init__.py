"""Formal Concept Analysis as a part of pandas. Importing this package adds the `.fca` accessor."""

import importlib.util
from typing import TYPE_CHECKING

from fca_pandas.accessors.concepts import ConceptAccessor, ItemsetAccessor
from fca_pandas.accessors.context import ContextAccessor
from fca_pandas.accessors.rules import RuleAccessor, SubgroupAccessor
from fca_pandas.accessors.series import SeriesAccessor
from fca_pandas.arrays.grade_dtype import GradeDtype
from fca_pandas.arrays.graded_set import GradedSet
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.association.exchange import from_mlxtend
from fca_pandas.context.baskets import from_pairs
from fca_pandas.context.convert import from_relation
from fca_pandas.context.random import random_context
from fca_pandas.datasets import load_dataset
from fca_pandas.implications.exploration import Exploration
from fca_pandas.implications.simplification import equivalences, register_equivalence
from fca_pandas.io import (
    read_arules,
    read_context,
    read_implications,
    read_mlxtend,
    read_transactions,
)
from fca_pandas.runtime.limits import ResultTooLargeError
from fca_pandas.runtime.options import option_context, options

if TYPE_CHECKING:
    from fca_pandas.scaling.scaler import Scaler as Scaler
    from fca_pandas.subgroups.classifier import RuleClassifier as RuleClassifier

__version__ = "0.2.0"

__all__ = [
    "ConceptAccessor",
    "ContextAccessor",
    "Exploration",
    "GradeDtype",
    "GradedSet",
    "ItemsetAccessor",
    "ResultTooLargeError",
    "RuleAccessor",
    "SeriesAccessor",
    "SetDtype",
    "SubgroupAccessor",
    "equivalences",
    "from_mlxtend",
    "from_pairs",
    "from_relation",
    "load_dataset",
    "option_context",
    "options",
    "random_context",
    "read_arules",
    "read_context",
    "read_implications",
    "read_mlxtend",
    "read_transactions",
    "register_equivalence",
]


# These are imported on demand, because scikit-learn is optional and slow to import.
_ESTIMATORS = {
    "RuleClassifier": "fca_pandas.subgroups.classifier",
    "Scaler": "fca_pandas.scaling.scaler",
}


def __dir__() -> list[str]:
    # help() fetches every name that is listed, so those that would fail are left out.
    estimators = _ESTIMATORS if importlib.util.find_spec("sklearn") else ()
    return sorted([*globals(), *estimators])


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name):
        if name in _ESTIMATORS:
            return getattr(importlib.import_module(_ESTIMATORS[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
