import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fca_pandas.core._sets import ranges


@given(st.lists(st.tuples(st.integers(-5, 20), st.integers(0, 4))))
def test_concatenated_ranges(pairs):
    starts, lengths = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = [(i, start + k) for i, (start, length) in enumerate(pairs) for k in range(length)]
    assert list(zip(*ranges(starts, lengths))) == expected
