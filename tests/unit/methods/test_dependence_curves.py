"""Partial dependence follows the brute definition, for every kind of column."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose
from sklearn import inspection
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from threelenses.methods import partial_dependence as module

pytestmark = pytest.mark.filterwarnings("error")


def test_boosting_gives_scikit_learns_brute_probabilities(numbers):
    X, y = numbers
    model = GradientBoostingClassifier(n_estimators=10).fit(X, y > 2)
    ours = tl.partial_dependence(model, X, "x0")
    on_grid = X.assign(x0=np.resize(ours.grid, len(X)))
    theirs = inspection.partial_dependence(
        model, on_grid, ["x0"], grid_resolution=len(X), method="brute", kind="both"
    )
    assert ours.scale == "probability"
    assert_allclose(ours.mean, theirs.average[0])
    assert_allclose(ours.curves, theirs.individual[0])


def test_correlated_features_do_not_reweight_the_average():
    X = pd.DataFrame(np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [40, 10, 10, 40], axis=0))
    model = DecisionTreeRegressor().fit(X, X[0] * (2 + 8 * X[1]))
    assert tl.partial_dependence(model, X, 0).mean.to_dict() == {0: 0, 1: 6}


@pytest.mark.parametrize("nullable", [False, True])
@pytest.mark.parametrize("feature", ["pay", "age", "job", "owner"])
def test_each_curve_is_the_prediction_for_an_edited_row(feature, nullable, people, encoded):
    X, y = people
    model = encoded(LogisticRegression()).fit(X, y)
    table = X.convert_dtypes() if nullable else X
    result = tl.partial_dependence(model, table, feature, target_class="no")
    edited = X.assign(**{feature: result.grid[-1]})
    assert_allclose(result.curves.iloc[:, -1], model.predict_proba(edited)[:, 0])
    assert result.curves.index.equals(X.index)
    assert result.observed.equals(table[feature])


def test_an_integer_column_neither_gains_nor_loses_fractions(people):
    X, _ = people
    assert tl.partial_dependence(lambda rows: rows.age, X, "age").grid.dtype.kind == "i"
    assert tl.partial_dependence(lambda rows: rows.age, X, "age", grid=[2.5]).mean[2.5] == 2.5


def test_categories_keep_their_order_and_dtype():
    X = pd.DataFrame({"size": pd.Categorical(["L", "S", None], ["S", "M", "L"])})
    result = tl.partial_dependence(lambda rows: rows["size"].cat.codes, X, "size")
    assert list(result.mean.items()) == [("S", 0), ("L", 2)]


def test_a_mostly_constant_column_still_gets_a_range():
    X = pd.DataFrame({"loss": np.r_[np.zeros(2000), 1:61, np.nan]})
    grid = tl.partial_dependence(lambda rows: rows.loss, X, "loss").grid
    assert (grid[0], grid[-1]) == (0, 60)


@pytest.mark.parametrize(
    ("feature", "grid", "message"),
    [
        ("wage", None, "no column 'wage'"),
        ("note", None, "not fitted on 'note'"),
        ("job", ["pilto"], "grid holds 'pilto'"),
        ("owner", [np.nan], "grid holds nan"),
        ("age", ["old"], "is numeric"),
        ("age", [1, 1], "repeats 1"),
        ("age", [], "one or more"),
        ("age", 20, "one or more"),
    ],
)
def test_a_grid_that_makes_no_sense_is_refused(feature, grid, message, people, encoded):
    X, y = people
    model = encoded(LogisticRegression()).fit(X, y)
    with pytest.raises(ValueError, match=message):
        tl.partial_dependence(model, X.assign(note=1), feature, grid=grid)


def test_a_level_that_an_encoder_never_saw_is_not_tried():
    X = pd.DataFrame({"x": [0.0, 1, 2, 4], "code": [10, 20, 30, 10]})
    encoder = make_pipeline(
        SimpleImputer(add_indicator=True), OneHotEncoder(handle_unknown="ignore")
    )
    steps = make_column_transformer((encoder, ["code"]), remainder="passthrough")
    model = make_pipeline(steps, LinearRegression()).fit(X, X.code + X.x)
    with pytest.raises(ValueError, match="19, which the model never saw"):
        tl.partial_dependence(model, X, "code", grid=[10, 19])
    assert list(tl.partial_dependence(model, X.assign(code=[10, 20, 40, 10]), "code").grid) == [
        10,
        20,
    ]
    assert tl.partial_dependence(model, X, "x", grid=[3]).mean[3] == pytest.approx(20.5)


def test_a_category_that_the_trees_never_saw_is_refused():
    X = pd.DataFrame({"kind": pd.Categorical(list("ab") * 30)})
    model = LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1).fit(X, X.kind.cat.codes)
    with pytest.raises(ValueError, match="'c', which the model never saw"):
        tl.partial_dependence(
            model, X.assign(kind=X.kind.cat.add_categories("c")), "kind", grid=["c"]
        )


def test_many_rows_keep_some_curves_and_the_mean_of_all(monkeypatch):
    monkeypatch.setattr(module, "MOST_CURVE_VALUES", 10_000)
    X, calls = pd.DataFrame({"a": 0, "b": np.arange(10_000.0) ** 2}), []

    def model(rows):
        calls.append(len(rows))
        return rows.a + rows.b

    tracemalloc.start()
    found = tl.partial_dependence(model, X, "a", grid=range(500))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 500 * 8 / 4
    assert max(calls) <= 20_000
    assert_allclose(found.mean, found.grid + X.b.mean())
    assert_allclose(found.curves[7], 7 + X.b[found.curves.index])
    assert "a random 20 rows" in found.description
