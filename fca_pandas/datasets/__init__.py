"""The built-in tables."""

from importlib import resources

import pandas as pd

_NAMES = ("planets", "countries8", "table1", "wine", "orders", "census")


def load_dataset(name: str) -> pd.DataFrame:
    """Load a built-in table.

    Parameters
    ----------
    name : str
        One of these:

        - `"planets"`: 9 planets × 7 attributes, after R. Wille, *Restructuring lattice theory*,
          1982.
        - `"countries8"`: 8 developing countries × 6 groups that they belong to, reconstructed
          from an extract of a 130-country table that is a standard example in FCA.
        - `"table1"`: 4 × 4 degrees; Table 1 of P. Cordero, M. Enciso, D. López-Rodríguez and
          Á. Mora, *fcaR, Formal Concept Analysis with R*, The R Journal, 2022.
        - `"wine"`: 178 Italian wines × 42 attributes, which are 13 chemical measurements cut at
          their terciles, and the cultivar. From M. Forina and others (PARVUS, Genoa), through
          the UCI Machine Learning Repository and scikit-learn.
        - `"orders"`: 24,000 supermarket orders, with a row for each `order` and `product`, and the
          `category` in which that product is most often sold. A random sample of *The Complete
          Journey* by 84.51°, through the R package completejourney (CC0).
        - `"census"`: a raw table of 16,000 adults in the US census of 1994, whose `income` is
          `"large"` above $50,000. A random sample of *Adult* by B. Becker and R. Kohavi, 1996 (UCI
          Machine Learning Repository, CC BY 4.0), as the R package arules spells it, without the
          sampling weight `fnlwgt`.

    Returns
    -------
    DataFrame
        A new copy of the table.

    See Also
    --------
    from_pairs : Turn the rows of `"orders"` into baskets.

    Examples
    --------
    >>> fca.load_dataset("planets").shape
    (9, 7)
    >>> len(fca.from_pairs(fca.load_dataset("orders"), "order", "product"))
    24000
    """
    if name not in _NAMES:
        raise ValueError(f"There is no dataset {name!r}. Choose from {', '.join(_NAMES)}.")
    if name in ("orders", "census"):
        with (resources.files(__name__) / f"{name}.parquet").open("rb") as file:
            table = pd.read_parquet(file)
        if name == "orders":  # The file is sorted by product, which makes it small.
            table = table.sort_values("order", kind="stable", ignore_index=True)
        return table
    with (resources.files(__name__) / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file, index_col=0).rename_axis(None)
    return table.astype(float if name == "table1" else bool)
