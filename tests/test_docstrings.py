"""Every public name has a complete docstring in the numpydoc format."""

import inspect
import pkgutil

import pytest

import fca_pandas as fca

validation = pytest.importorskip("numpydoc.validate")

# The checks are listed at https://numpydoc.readthedocs.io/en/latest/validation.html.
NEVER_CHECKED = {
    "GL01",  # A summary starts right after the quotes, as in PEP 257.
    "GL02",  # A docstring of one line ends on that line.
    "ES01",  # A summary may say all that there is to say.
}
ONLY_FOR_FUNCTIONS = {"SA01", "EX01"}  # See Also and Examples are present.

OUTSIDE_ALL = [
    *(f"fca_pandas.{name}" for name in fca._ESTIMATORS),
    "fca_pandas.dask.accessor.DaskAccessor",
    "fca_pandas.plotting.widgets.Browser",
    "fca_pandas.plotting.widgets.Diagram",
    "fca_pandas.plotting.widgets.Scatter",
]
# The members of these serve pandas, and users do not call them.
WITHOUT_MEMBERS = (fca.GradeDtype, fca.SetDtype)
FOR_PANDAS = {"toDict"}


def public_methods(cls):
    """Yield the names of the methods that this package defines for a class, or for its bases."""
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if name[0] != "_" and name not in FOR_PANDAS and method.__module__.startswith("fca_pandas"):
            yield name


def public_names():
    for path in [*(f"fca_pandas.{name}" for name in fca.__all__), *OUTSIDE_ALL]:
        value = pkgutil.resolve_name(path)
        if inspect.isfunction(value) or inspect.isclass(value):
            yield path
        if inspect.isclass(value) and value not in WITHOUT_MEMBERS:
            yield from (f"{path}.{name}" for name in public_methods(value))


@pytest.mark.parametrize("path", list(public_names()))
def test_docstring_is_complete(path):
    ignored = NEVER_CHECKED
    if inspect.isclass(pkgutil.resolve_name(path)):
        ignored = ignored | ONLY_FOR_FUNCTIONS
    errors = validation.validate(path)["errors"]
    problems = [f"{code}: {message}" for code, message in errors if code not in ignored]
    assert not problems, "\n".join(problems)
