"""Approximate dependencies, against counting the rows of every group."""

import io
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import fca_pandas as fca
from fca_pandas.implications import dependencies
from tests.implications.test_dependencies import frames, subsets
from tests.support import shared

PRICES = pd.DataFrame({"item": list("aaaaabbbcc"), "price": [1, 1, 1, 1, 9, 2, 2, 2, 3, 3]})


def brute_force(frame, max_error, missing="equal"):
    """Return {(premise, conclusion): (is a key, error)}."""
    rows = [dict(zip(frame, row)) for row in frame.to_numpy()]
    for i, row in enumerate(rows):
        blank = -1 - i if missing == "distinct" else -1
        row.update({x: blank for x in row if pd.isna(row[x])}, identity=i)

    def error(premise, column):
        groups = defaultdict(Counter)
        for row in rows:
            groups[tuple(row[x] for x in premise)][row[column]] += 1
        return sum(x.total() - max(x.values()) for x in groups.values()) / max(len(rows), 1)

    def is_minimal(premise, column):
        return error(premise, column) <= max_error and all(
            error(premise - {x}, column) > max_error for x in premise
        )

    found = {}
    for premise in subsets(list(frame)):
        is_key = is_minimal(premise, "identity")
        for column in set(frame) - premise:
            if is_key or is_minimal(premise, column):
                found[premise, frozenset([column])] = is_key, error(premise, column)
        if is_key and premise == set(frame):
            found[premise, frozenset()] = True, 0
    return found


def as_dict(found):
    rules = dict(zip(zip(found.premise, found.conclusion), zip(found.key, found.error)))
    assert len(rules) == len(found)
    return rules


@given(
    frames(),
    st.sampled_from([0.01, 0.125, 0.2, 1 / 3, 0.5, 1.0]),
    st.sampled_from(["equal", "distinct"]),
    st.sampled_from([None, 1, 2]),
)
def test_equals_brute_force(frame, max_error, missing, max_len):
    found = frame.fca.dependencies(max_error=max_error, missing=missing, max_len=max_len)
    expected = brute_force(frame, max_error, missing)
    assert as_dict(found) == {x: y for x, y in expected.items() if len(x[0]) <= (max_len or 9)}
    repairs = frame.fca.counterexamples(found)
    assert (repairs.fca.size() / max(len(frame), 1)).tolist() == found.error.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_larger_tables(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, rng.integers(2, 12, 6), (200, 6)))
    frame[6] = np.where(rng.random(200) < 0.04, 7, (frame[0] + frame[1] * frame[2]) % 5)
    frame[7] = frame[3] // 2
    found = frame.fca.dependencies(max_error=0.06)
    assert as_dict(found) == brute_force(frame, 0.06)
    with fca.option_context(threads=1):
        shuffled = frame.sample(frac=1, random_state=0)
        assert_frame_equal(shuffled.fca.dependencies(max_error=0.06), found)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("guiding_length", [2, 3])
def test_skipping_the_subsets_of_failing_sets_loses_nothing(seed, guiding_length, monkeypatch):
    """Most columns are noisy facts about a few shops, so together they still determine little."""
    monkeypatch.setattr(dependencies, "_LEAST_FAILING", 3)
    monkeypatch.setattr(dependencies, "_GUIDING_LENGTH", guiding_length)
    rng = np.random.default_rng(seed)
    facts = rng.integers(0, 3, (12, 6))[rng.integers(0, 12, 50)]
    facts[rng.random(facts.shape) < 0.04] = 3
    frame = pd.DataFrame(np.column_stack([facts, rng.integers(0, [2, 3], (50, 2))]))
    max_error = [0.02, 0.1, 0.25][seed % 3]
    found = frame.fca.dependencies(max_error=max_error)
    assert as_dict(found) == brute_force(frame, max_error)


@pytest.mark.slow
def test_columns_that_fail_together_are_not_tried_in_every_combination():
    """Each of 20 columns names a row's shop, but for one typing error. None tells the shift."""
    shops = np.arange(100) // 2
    frame = pd.DataFrame({j: np.where(np.arange(100) == 2 * j, -1, shops) for j in range(20)})
    frame["shift"] = np.arange(100) % 2
    frame["sale"] = np.arange(100)
    with fca.option_context(max_steps=20_000):
        found = frame.fca.dependencies(max_error=0.1)
    keys = {frozenset({"shift", j}) for j in range(20)}
    assert set(found.premise[found.key]) == {frozenset({"sale"}), *keys}


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (1, 1), (3, 3)])
def test_edge_tables(shape):
    frame = pd.DataFrame(np.ones(shape))
    found = frame.fca.dependencies(max_error=0.1)
    assert as_dict(found) == brute_force(frame, 0.1)
    assert list(map(str, found.dtypes)) == ["set", "set", "bool", "float64"]


def test_an_error_on_the_threshold_is_allowed():
    frame = pd.DataFrame({"a": [0] * 71 + list(range(1, 30))})  # 0.29 * 100 is below 29
    assert frame.fca.dependencies(max_error=0.29).error.tolist() == [0.29]
    assert frame.fca.dependencies(max_error=0.2899).empty


def test_without_an_error_nothing_changes():
    assert_frame_equal(PRICES.fca.dependencies(max_error=0), PRICES.fca.dependencies())


def test_the_dirty_hospitals():
    clean, dirty = (
        pd.read_csv(shared(f"tables/hospital_{name}.csv"), dtype=str) for name in ("clean", "dirty")
    )
    dirty = dirty.set_axis(clean.columns, axis=1)
    true = clean.fca.dependencies(max_len=1)
    true = [(x, a) for x, y in zip(true.premise, true.conclusion) for a in y if len(x) == 1]
    found = dirty.fca.dependencies(max_error=0.05)
    assert len(true) == 53
    for premise, column in true:
        assert any(x <= premise and column in y for x, y in zip(found.premise, found.conclusion))


@pytest.mark.parametrize(
    "carry",
    [
        lambda found: found,
        lambda found: found.drop(columns="key"),
        lambda found: found.astype({"premise": object, "conclusion": object}),
        lambda found: pd.read_parquet(io.BytesIO(found.to_parquet())),
        lambda found: pd.concat([PRICES.fca.dependencies(), found], ignore_index=True),
        lambda found: PRICES.fca.score(found),
    ],
)
def test_reasoning_refuses_errors(carry):
    found = carry(PRICES.fca.dependencies(max_error=0.1))
    for call in (lambda: found.fca.closure("item"), found.fca.simplify, found.fca.to_basis):
        with pytest.raises(ValueError, match="error == 0"):
            call()
    assert found.query("error == 0").fca.closure("price") == {"item", "price"}


def test_dropping_the_errors_does_not_make_them_exact():
    found = PRICES.fca.dependencies(max_error=0.1)[["premise", "conclusion"]]
    with pytest.raises(ValueError, match="not known which are exact"):
        found.fca.closure("item")
    assert PRICES.fca.counterexamples(found).tolist() == [{4}, set()]


def test_scoring_renews_the_errors():
    found = PRICES.fca.dependencies(max_error=0.1)
    assert found.error.tolist() == [0.1, 0]
    assert PRICES.head(5).fca.score(found).error.tolist() == [0.2, 0]


def test_refusals():
    for bad in (5, -0.1, "0.1", None, np.nan):
        with pytest.raises(ValueError, match="max_error must be"):
            PRICES.fca.dependencies(max_error=bad)
    wide = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 40)))
    for limit in ({"max_steps": 20_000}, {"max_memory": 1 << 20}):
        with fca.option_context(**limit):
            with pytest.raises(fca.ResultTooLargeError, match="max_len"):
                wide.fca.dependencies(max_error=0.05)
            assert wide.fca.dependencies(max_error=0.05, max_len=2).empty


def test_filtering_keeps_the_errors():
    found = PRICES.fca.dependencies(max_error=0.1)
    assert_frame_equal(found.fca.filter(conclusion="price", drop=True), found.head(1))
