"""A named level means the same to every pandas verb, by whichever route it arrives."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fca_pandas as fca
from fca_pandas.arrays.compat import BEFORE_PANDAS_3

LIKERT = fca.GradeDtype(list("12345"))
THREE = fca.GradeDtype(["absent", "mild", "severe"])
FIVE = fca.GradeDtype(["absent", "mild", "moderate", "severe", "critical"])


def names(column):
    return [None if pd.isna(cell) else str(cell) for cell in column]


@pytest.fixture
def answers():
    return pd.Series([1, 2, 5, None]).astype(LIKERT)


@pytest.fixture
def pain():
    return pd.Series(["absent", "mild", "severe"], dtype=THREE)


@pytest.mark.parametrize("dtype", [float, "float32", "Int64", "Float64", object, "category", str])
def test_a_blank_does_not_change_the_other_answers(dtype):
    column = pd.Series([1, 2, None]).astype(dtype).where([True, True, False])
    assert names(column.astype(LIKERT)) == ["1", "2", None]


@pytest.mark.parametrize("cells", [[1, 1, None], [1.0], [0, 1], [0, 1, None], [2, 0.5], [1, 6]])
def test_numbers_with_two_readings_or_none_are_refused(cells):
    with pytest.raises(ValueError, match=r"could be the level|is not a level"):
        pd.Series(cells).astype(LIKERT)


def test_the_advice_settles_the_reading():
    column = pd.Series([1, 1, None])
    assert names(column.astype("Int64").astype(LIKERT)) == ["1", "1", None]
    assert names(column.astype("grade").astype(LIKERT)) == ["5", "5", None]
    assert names(pd.read_csv(io.StringIO("q,r\n1,1\n,1"), dtype=LIKERT)["q"]) == ["1", None]


def test_values_taken_from_a_column_keep_their_level(answers):
    frame = pd.DataFrame({"q": answers, "age": 30})
    taken = [answers[2], answers.max(), answers.tolist()[2], frame.loc[2]["q"], frame.max()["q"]]
    for top in [*taken, pickle.loads(pickle.dumps(answers[2]))]:
        assert top == 1.0
        assert names(answers.fillna(top))[3] == "5"
        assert (answers == top).tolist() == [False, False, True, False]
    assert names(answers[2:3].to_frame().T[2]) == ["5"]
    assert names(pd.Series(answers[2:3].to_numpy(), dtype=LIKERT)) == ["5"]
    assert names(answers[2:].mode()) == ["5"]
    assert frame[["q"]].agg(["min", "max"])["q"].tolist() == [0, 1]


def test_a_key_names_one_level(answers):
    assert names(answers.map({1: "low", 2: "fair"})) == ["low", "fair", None, None]
    assert names(answers.map(answers.value_counts())) == ["1.0", "1.0", "1.0", None]
    assert names(answers.replace({1: 5, 5: 1})) == ["5", "2", "1", None]
    with pytest.raises(ValueError, match="both name the level '2'"):
        answers.map({2: "a", "2": "b"})
    with pytest.raises(ValueError, match="0 is not a level"):
        answers.replace(0, np.nan)
    assert pd.Series([10, 20, 50, 0], pd.Index(answers)).loc[1] == 10
    with pytest.raises(KeyError):
        answers.groupby(answers).get_group(1)


def test_names_are_honoured(pain):
    assert names(pain.replace("mild", "absent")) == ["absent", "absent", "severe"]
    assert names(pain.astype(FIVE)) == names(pain.fca.quantize(FIVE)) == names(pain)
    assert (pain == pain.astype(FIVE)).all()
    assert pain.value_counts().loc["mild"] == 1
    with pytest.raises(ValueError, match="'moderate' is not a level"):
        pd.Series(["moderate"], dtype=FIVE).astype(THREE)


def test_an_index_is_ordered_by_degree_and_takes_names_and_degrees():
    column = pd.Series([4, 1, 3], pd.Index(["critical", "mild", "severe"], dtype=FIVE))
    assert column.sort_index().tolist() == [1, 3, 4]
    assert column.sort_index().loc["mild":"severe"].tolist() == [1, 3]
    assert column.loc["mild"] == column.loc[0.25] == 1
    assert column.reindex(["severe", "mild"]).tolist() == [3, 1]
    assert (column + column[::-1]).sort_index().tolist() == [2, 6, 8]


def test_levels_with_no_name_in_common_are_other_words_for_the_degrees(answers):
    assert names(answers.astype(FIVE)) == ["absent", "mild", "critical", None]


def test_clip_does_not_go_by_the_alphabet(pain):
    with pytest.raises(ValueError, match=r"clip\(lower='mild'\)\.clip\(upper='critical'\)"):
        pain.astype(FIVE).clip("mild", "critical")


def test_joined_columns_keep_their_names_and_rows_their_degrees(pain, answers):
    wider = pd.Series(["moderate", "mild", "absent"], dtype=FIVE)
    joined = pd.concat([pain, wider])
    assert (names(joined), type(joined.dtype)) == (names(pain) + names(wider), fca.GradeDtype)
    reverse = pain.astype(fca.GradeDtype(THREE.levels[::-1]))
    assert names(pd.concat([pain, reverse]).astype(THREE)) == 2 * names(pain)
    assert names(pd.concat([answers[:1], pd.Series([1, 2])])) == ["1", "1", "2"]
    both = pd.DataFrame({"a": pain, "b": wider})
    assert both.to_numpy().tolist() == both.astype(float).to_numpy().tolist()
    assert both.loc[1].tolist() == [0.5, 0.25]


def test_merge_matches_names_or_fails(pain):
    wider = pd.DataFrame({"k": pd.Series(["moderate", "mild"], dtype=FIVE)})
    assert names(pain.astype(FIVE).to_frame("k").merge(wider)["k"]) == ["mild"]
    with pytest.raises(ValueError, match="convert one column"):
        pain.to_frame("k").merge(wider)


def assign(column, value):
    column = column.copy()
    column.iloc[0] = value
    return column


def update(column, value):
    frame = column.to_frame("q").copy()
    # pandas 2 pads the new column with NaN, which would make a float of an integer.
    frame.update(pd.DataFrame({"q": [value]}, dtype=object if BEFORE_PANDAS_3 else None))
    return frame["q"]


def filled(cells, level):
    return [level if cell is None else cell for cell in cells]


def replaced(cells, old, new):
    return [new if cell == old else cell for cell in cells]


# Each verb on a column with the values v and w, beside the same on a list with the ranks a and b.
VERBS = [
    (lambda s, v, w: assign(s, v), lambda x, a, b: [a, *x[1:]]),
    (lambda s, v, w: update(s, v), lambda x, a, b: [a, *x[1:]]),
    (lambda s, v, w: s.fillna(v), lambda x, a, b: filled(x, a)),
    (lambda s, v, w: s.combine_first(pd.Series(v, s.index)), lambda x, a, b: filled(x, a)),
    (lambda s, v, w: s.replace(v, w), replaced),
    (lambda s, v, w: s.to_frame("q").replace({"q": {v: w}})["q"], replaced),
    (lambda s, v, w: s.mask(s == v, w), replaced),
    (lambda s, v, w: s.where(~s.isin([v]), w), replaced),
    (lambda s, v, w: s.mask(s.map({v: True}).notna(), w), replaced),
    (lambda s, v, w: s.shift(fill_value=v), lambda x, a, b: [a, *x[:-1]]),
    (lambda s, v, w: s.reindex(range(len(s) + 1), fill_value=v), lambda x, a, b: [*x, a]),
    (lambda s, v, w: pd.Series(s.array.insert(0, v)), lambda x, a, b: [a, *x]),
    (lambda s, v, w: s.clip(lower=v), lambda x, a, b: [c if c is None else max(c, a) for c in x]),
    (lambda s, v, w: s.where(s < v), lambda x, a, b: [c if (c or 0) < a else None for c in x]),
    (
        lambda s, v, w: pd.concat([s, pd.Series([v], dtype=s.dtype)], ignore_index=True),
        lambda x, a, b: [*x, a],
    ),
    (lambda s, v, w: pd.Series(s.tolist(), dtype=s.dtype), lambda x, a, b: x),
    (lambda s, v, w: s.to_frame().T.T.iloc[:, 0], lambda x, a, b: x),
]


@st.composite
def spellings(draw, dtype):
    """A rank, a way to write it, and whether that way is beyond doubt."""
    rank = draw(st.integers(0, dtype.steps))
    name = dtype.levels[rank]
    ways = [(name, True), (pd.array([name], dtype)[0], True), (name.upper(), True)]
    if dtype.is_numbered:
        ways += [(int(name), True), (float(name), False)]
    return rank, *draw(st.sampled_from([*ways, (rank / dtype.steps, not dtype.is_numbered)]))


@given(st.data(), st.sampled_from([LIKERT, FIVE, fca.GradeDtype(["-1", "0", "1"])]))
def test_verbs_agree_with_plain_lists_or_refuse(data, dtype):
    ranks = data.draw(st.lists(st.none() | st.integers(0, dtype.steps), min_size=1, max_size=4))
    column = pd.Series(
        [rank if rank is None else dtype.levels[rank] for rank in ranks], dtype=dtype
    )
    for verb, plain in data.draw(st.lists(st.sampled_from(VERBS), max_size=5)):
        (a, v, v_is_clear), (b, w, w_is_clear) = (data.draw(spellings(dtype)) for _ in range(2))
        try:
            column = verb(column, v, w).astype(dtype)
        except ValueError:
            # A Series that is made of one cell holds a plain float, which may be refused.
            assert not (v_is_clear and w_is_clear) or (dtype.is_numbered and isinstance(v, float))
            continue
        ranks = plain(ranks, a, b)
        assert names(column) == [rank if rank is None else dtype.levels[rank] for rank in ranks]


@pytest.mark.parametrize("levels", [["high", "low"], ["low", "high", "extreme"]])
def test_merging_unlike_levels_is_refused_with_advice_that_works(levels):
    names = pd.Series(["high", "low", "high"])
    left = pd.DataFrame({"key": names.astype(fca.GradeDtype(levels=["low", "high"])), "a": names})
    right = pd.DataFrame({"key": names.astype(fca.GradeDtype(levels=levels)), "b": names})
    with pytest.raises(ValueError, match="convert one column"):
        left.merge(right)
    merged = left.merge(right.astype({"key": left["key"].dtype}))
    assert len(merged) == 5
    assert merged["a"].tolist() == merged["b"].tolist()


def test_two_names_for_one_degree_are_not_merged():
    left, right = (
        pd.DataFrame({"key": pd.array([middle, "no"] * 2, fca.GradeDtype(["no", middle, "yes"]))})
        for middle in ("maybe", "seldom")
    )
    with pytest.raises(ValueError, match="by name or by degree"):
        left.merge(right)
    survey = pd.DataFrame({"a": left["key"], "b": right["key"]})
    assert survey.mean(axis=1).nlargest(1).tolist() == [0.5]


def by_level(levels):
    """Return each name under its own level, sorted and distinct as `groupby` leaves them."""
    return pd.Series(levels, pd.Index(pd.array(levels, fca.GradeDtype(levels)), name="key"))


PAIRINGS = {
    "merge": lambda a, b: a.reset_index(name="a").merge(b.reset_index(name="b"), how="outer"),
    "join": lambda a, b: a.to_frame("a").join(b.rename("b"), how="outer"),
    "align": lambda a, b: pd.DataFrame(dict(zip("ab", (x.array for x in a.align(b))))),
    "concat": lambda a, b: pd.concat({"a": a, "b": b}, axis=1, sort=False),
}


@pytest.mark.parametrize("pair", PAIRINGS.values(), ids=PAIRINGS)
@pytest.mark.parametrize(
    "levels",
    [["high", "mid", "low"], ["high", "low"], ["mid", "high", "top"], ["low", "mid", "top"]],
)
def test_sorted_labels_of_contradicting_levels_are_refused_with_advice_that_works(pair, levels):
    left, right = by_level(["low", "mid", "high"]), by_level(levels)
    with pytest.raises(ValueError, match="a dtype that has all the levels"):
        pair(left, right)
    both = fca.GradeDtype(["low", "mid", "high", "top"])
    left, right = (x.set_axis(x.index.astype(both)) for x in (left, right))
    paired = pair(left, right)[["a", "b"]]
    assert len(paired) == len({*left, *right})
    assert paired.dropna()["a"].tolist() == paired.dropna()["b"].tolist()
    assert set(paired.dropna()["a"]) == set(left) & set(right)


@pytest.mark.parametrize("degrees", [[0, 0.5, 1], [0.5, 1, 0]])
def test_merging_different_chains_goes_by_degree(degrees):
    halves = pd.DataFrame({"key": pd.array(degrees, fca.GradeDtype(2)), "a": degrees})
    quarters = pd.DataFrame({"key": pd.array(degrees, fca.GradeDtype(4)), "b": degrees})
    merged = halves.merge(quarters)
    assert merged["a"].tolist() == merged["b"].tolist() == degrees
