"""Accumulated local effects against closed forms, a plain loop and awkward columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import threelenses as tl
from threelenses.models import model as model_module

ale = tl.accumulated_local_effects


@pytest.fixture
def related():
    random = np.random.default_rng(0)
    shared = random.uniform(size=(203, 1))
    return pd.DataFrame(shared + random.normal(0, 0.05, (203, 2)), columns=["a", "b"])


def product(rows):
    return rows.a * rows.b


def test_an_additive_term_is_recovered_whatever_the_correlation(related):
    found = ale(lambda rows: rows.a**2 + np.exp(rows.b), related, "a")
    np.testing.assert_allclose(np.diff(found.curve), np.diff(found.grid**2))
    assert np.interp(related.a, found.grid, found.curve).mean() == pytest.approx(0)
    assert found.bins.spread.max() < 1e-12


@pytest.mark.parametrize("batch_rows", [1, 15, 1000])
def test_it_matches_the_definition_in_batches_of_any_size(related, monkeypatch, batch_rows):
    monkeypatch.setattr(model_module, "BATCH_ROWS", batch_rows)
    rows = related.iloc[:43]
    edges = np.quantile(rows.a, np.linspace(0, 1, 6), method="inverted_cdf")
    by_bin = rows.b.groupby(pd.cut(rows.a, edges, labels=False, include_lowest=True))
    found = ale(product, rows, "a", bins=5)
    np.testing.assert_array_equal(found.grid, edges)
    np.testing.assert_allclose(np.diff(found.curve), by_bin.mean() * np.diff(edges))
    assert list(found.bins.rows) == list(by_bin.size())


def test_behaviour_far_from_the_data_is_never_seen(related):
    found = ale(lambda rows: rows.a + 100 * ((rows.a - rows.b).abs() > 0.5), related, "a")
    np.testing.assert_allclose(found.curve, found.grid - related.a.mean())


def test_a_common_value_leaves_bins_for_the_rest():
    X = pd.DataFrame({"a": np.r_[np.zeros(960, int), 1:41], "b": 1})
    found = ale(product, X, "a")
    assert 5 < len(found.bins) <= 20
    assert found.bins.rows.sum() == len(X)
    np.testing.assert_allclose(found.curve, found.grid - X.a.mean())


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([3, 1, 2, 2]),
        pd.Series([3, 1, 2, None], dtype="Int64"),
        pd.Series([3, 1, 2, None], dtype=object),
        pd.Series([3, 1, 2, np.inf], dtype="float32"),
        pd.Series([True, False, True]),
        pd.Series(["yes", "no", None]),
        pd.Series(pd.Categorical(["S", "L", "M"], ["S", "M", "XM", "L"], ordered=True)),
        pd.Series(pd.to_datetime(["2020-03-01", "2020-01-01", None], utc=True)),
    ],
    ids=lambda column: str(column.dtype),
)
def test_the_model_sees_only_real_values_in_their_own_dtype(column):
    def model(rows):
        assert rows.a.dtype == column.dtype
        assert rows.a.isin(column.dropna()).all()
        return (rows.a == column[0]).to_numpy(dtype=float)

    X = column.to_frame("a").set_axis([7] * len(column))
    found = ale(model, X, "a")
    assert found.curve.idxmax() == column[0]
    assert np.ptp(found.curve) == pytest.approx(1)
    assert ("Left out: 1 row" in found.description) == (len(found.observed) < len(X))


def test_reversing_the_order_of_levels_changes_no_effect():
    X = pd.DataFrame({"a": list("SSMMML"), "b": [1, 2, 3, 4, 5, 9]})

    def model(rows):
        return rows.a.map({"S": 0, "M": 1, "L": 3}) * rows.b

    up, down = (ale(model, X, "a", order=list(order)).curve for order in ("SML", "LMS"))
    np.testing.assert_allclose(np.diff(up), [3, 2 * 21 / 4])
    np.testing.assert_allclose(up, down[up.index])


def test_a_pipeline_with_gaps_and_three_classes(related):
    X = related.assign(kind=np.resize(list("xyz"), 203), b=related.b.mask(related.a > 0.9))
    steps = make_column_transformer((SimpleImputer(), ["a", "b"]), (OneHotEncoder(), ["kind"]))
    model = make_pipeline(steps, LogisticRegression()).fit(X, np.digitize(X.a, [0.3, 0.6]))
    curves = [ale(model, X, "b", target_class=k).curve for k in range(3)]
    np.testing.assert_allclose(sum(curves), 0, atol=1e-12)
    score = ale(model, X, "a", target_class=2, scale="score")
    np.testing.assert_allclose(np.diff(score.curve) / np.diff(score.grid), model[-1].coef_[2, 0])
    with pytest.raises(ValueError, match="Choose a target_class"):
        ale(model, X, "a")


def test_a_sample_is_seeded_and_declared(related):
    first, again, other = (ale(product, related, "a", max_rows=50, seed=s) for s in (0, 0, 1))
    assert "a random 50 of 203 rows" in repr(first)
    assert first.curve.equals(again.curve)
    assert not first.curve.equals(other.curve)


@pytest.mark.parametrize(
    ("feature", "options", "message"),
    [
        ("kind", {}, "have no order"),
        ("kind", {"order": ["x", "y"]}, "leaves out 'z'"),
        ("kind", {"order": "xyz"}, "each level"),
        ("kind", {"order": list("xyzx")}, "each level"),
        ("same", {}, "fewer than two values"),
        ("empty", {}, "fewer than two values"),
        ("nowhere", {}, "has no column"),
        ("a", {"bins": 0}, "bins must be"),
        ("a", {"max_rows": 1}, "max_rows must be"),
    ],
)
def test_what_is_undefined_is_refused(related, feature, options, message):
    X = related.assign(kind=np.resize(list("xyz"), 203), same=1, empty=np.nan)
    with pytest.raises(ValueError, match=message):
        ale(product, X, feature, **options)
