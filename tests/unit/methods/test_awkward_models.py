"""Models and tables that invite a silent wrong answer get the right one, or a reason."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    IsolationForest,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, r2_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PolynomialFeatures

import threelenses as tl
from threelenses.models import model as adapter

pytestmark = pytest.mark.filterwarnings("error")

SMALL = {"n_estimators": 5, "n_jobs": 1, "verbose": -1}
BOOSTERS = [LGBMRegressor(**SMALL), HistGradientBoostingRegressor(max_iter=5)]


@pytest.fixture
def jobs(people):
    X = people[0][["pay", "job"]].astype({"job": "category"})
    return X, X.pay + 3 * (X.job == "pilot")


@pytest.mark.parametrize("model", BOOSTERS)
def test_the_order_of_categories_does_not_matter(model, jobs):
    X, y = jobs
    expected = tl.explain(model.fit(X, y), X[:3], background=X[:9]).contributions
    backwards = X.assign(job=X.job.cat.reorder_categories(["pilot", "nurse", "cook"]))
    assert_allclose(tl.explain(model, X[:3], background=backwards[:9]).contributions, expected)


def test_a_model_of_category_codes_needs_one_order(jobs):
    X, _ = jobs
    backwards = X.assign(job=X.job.cat.reorder_categories(["pilot", "nurse", "cook"]))
    with pytest.raises(ArithmeticError, match="same categories in one order"):
        tl.explain(lambda rows: rows.job.cat.codes, X[:9], background=backwards[:9])


@pytest.mark.parametrize("model", BOOSTERS)
def test_an_unseen_category_is_named(model, jobs):
    X, y = jobs
    misspelt = X.assign(job=X.job.cat.rename_categories({"pilot": "Pilot"}))
    with pytest.warns(UserWarning, match="In X, 'job' holds 'Pilot'"):
        tl.importance(model.fit(X, y), misspelt, y)
    with pytest.warns(UserWarning, match="In background, 'job' holds 'Pilot'"):
        tl.explain(model, X[:1], background=misspelt[:20])


def test_lightgbm_needs_the_categorical_columns_it_was_fitted_on(jobs):
    X, y = jobs
    with pytest.raises(ValueError, match="dtype it had in fitting"):
        tl.explain(LGBMRegressor(**SMALL).fit(X, y), X.astype({"job": str}))
    on_codes = LGBMRegressor(**SMALL).fit(np.c_[X.pay, X.job.cat.codes], y)
    with pytest.raises(ValueError, match="dtype it had in fitting"):
        tl.explain(on_codes, X)


def test_a_background_may_differ_in_dtype_but_not_in_kind(people):
    X = people[0][["pay", "owner"]]
    model = LGBMRegressor(**SMALL).fit(X, X.pay * X.owner)
    expected = tl.explain(model, X[:2], background=X[:9]).contributions
    found = tl.explain(model, X[:2], background=X[:9].astype({"owner": int}), method="kernel")
    assert_allclose(found.contributions, expected, atol=1e-6)
    with pytest.raises(ValueError, match="boolean values in X but string values in background"):
        tl.explain(model, X[:2], background=X[:9].astype({"owner": str}))


@pytest.mark.parametrize(
    "options",
    [
        {"boosting_type": "dart"},
        {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1},
        {"linear_tree": True},
        {"zero_as_missing": True},
        {"sigmoid": 2},
        {"class_weight": "balanced"},
    ],
    ids=str,
)
def test_lightgbms_modes_match_the_definition(options, numbers, brute_force):
    X, y = numbers
    X = X.mask(X.abs() < 0.3, 0)
    model = LGBMClassifier(**SMALL, **options).fit(X, y > 1)

    def log_odds(rows):
        return np.log(model.predict_proba(rows)) @ [-1, 1]

    found = tl.explain(model, X[:2], background=X[:9], scale="log-odds").contributions
    assert_allclose(found, brute_force(log_odds, X[:2], X[:9]), atol=1e-5)


def test_early_stopping_and_weights_are_respected(numbers, brute_force):
    X, y = numbers
    model = LGBMRegressor(learning_rate=0.9, n_jobs=1, verbose=-1)
    stopping = {
        "eval_set": [(X[200:], y[200:])],
        "callbacks": [early_stopping(3, verbose=False)],
    }
    with warnings.catch_warnings(action="ignore"):  # LightGBM 4.7 prefers eval_X, which 4.6 lacks
        model.fit(X[:200], y[:200], sample_weight=X.x2[:200].abs(), **stopping)
    assert model.best_iteration_ < 100
    found = tl.explain(model, X[:2], background=X[:9]).contributions
    assert_allclose(found, brute_force(model.predict, X[:2], X[:9]), atol=1e-5)


def test_a_custom_objective_has_scores_and_nothing_else(numbers):
    X, y = numbers
    model = LGBMClassifier(**SMALL, objective=lambda y, raw: (raw - y, np.ones(len(y))))
    explanation = tl.explain(model.fit(X, y > 0), X[:3])
    assert explanation.scale == "score"
    assert_allclose(explanation.predictions, model.predict(X[:3], raw_score=True))
    with pytest.raises(ValueError, match="custom objective"):
        tl.importance(model, X, y > 0, scoring="accuracy")


@pytest.mark.parametrize("wrap", [CalibratedClassifierCV, FixedThresholdClassifier])
def test_a_wrapper_is_explained_and_not_what_it_wraps(wrap, numbers, brute_force):
    X, y = numbers
    X = X.rename(columns={"x0": "weekly pay"})
    model = wrap(LGBMClassifier(**SMALL)).fit(X, y > 1)
    found = tl.explain(model, X[:1].iloc[:, ::-1], background=X[:5], scale="probability")
    found = found.contributions[X.columns]
    expected = brute_force(lambda rows: model.predict_proba(rows)[:, 1], X[:1], X[:5])
    assert_allclose(found, expected, atol=1e-9)


class Unchanged(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X


def test_reordered_columns_cannot_slip_past_a_custom_step(numbers):
    X, y = numbers
    model = make_pipeline(Unchanged(), LGBMRegressor(**SMALL)).fit(X, y)
    assert tl.importance(model, X, y).values.index[0] == "x0"
    with pytest.raises(ValueError, match="fitting order"):
        tl.importance(model, X.iloc[:, ::-1], y)


def test_a_model_that_looks_at_other_rows_is_refused(numbers):
    X, y = numbers
    centred = make_pipeline(FunctionTransformer(lambda rows: rows - rows.mean()), Ridge())
    for model in [centred.fit(X, y), lambda rows: rows.x0 + y.to_numpy()[rows.index]]:
        with pytest.raises(ValueError, match="same prediction every time"):
            tl.partial_dependence(model, X, "x0")
        with pytest.raises(ValueError, match="same prediction every time"):
            tl.importance(model, X, y)


def test_a_step_that_looks_at_other_rows_is_not_explained_as_a_curve(numbers):
    X, y = numbers
    centre = make_column_transformer((FunctionTransformer(lambda c: c - c.mean()), ["x0"]))
    with pytest.raises(ValueError, match="same prediction every time"):
        tl.explain(make_pipeline(centre, Ridge()).fit(X, y), X[:1], background=X)


def test_a_function_is_scored_as_a_regressor(numbers):
    X, y = numbers
    model = Ridge().fit(X, y)
    found = tl.importance(model.predict, X, y, scoring=make_scorer(r2_score))
    assert_allclose(found.values, tl.importance(model, X, y).values)
    with pytest.raises(ValueError, match="needs a classifier"):
        tl.importance(model.predict, X, y > 0, scoring="roc_auc")
    with pytest.raises(TypeError, match="Wrap it in make_scorer"):
        tl.importance(model, X, y, scoring=r2_score)


def test_outlier_labels_are_not_amounts(numbers):
    X, _ = numbers
    model = IsolationForest(n_estimators=3, random_state=0).fit(X)
    with pytest.raises(TypeError, match="decision_function"):
        tl.explain(model, X[:1], background=X[:5])
    assert tl.explain(model.decision_function, X[:1], background=X[:5]).exact


def test_columns_need_not_be_named_by_strings(numbers):
    X, y = numbers
    expected = tl.explain(Ridge().fit(X, y), X[:2], background=X).contributions
    pairs = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)])
    for names in [[2, 0, 1], pairs.to_flat_index()]:
        named = X.set_axis(names, axis=1)
        found = tl.explain(Ridge().fit(named, y), named[:2], background=named.iloc[:, ::-1])
        assert_allclose(found.contributions, expected)
        assert len(found.case(0)) == 3
    with pytest.raises(ValueError, match="2 levels"):
        tl.explain(Ridge().fit(X, y), X.set_axis(pairs, axis=1), background=X)


def test_y_may_be_a_column_of_equal_labels(numbers):
    X, y = numbers
    model = LogisticRegression().fit(X, y > 0)
    expected = tl.importance(model, X, y > 0).values
    assert_allclose(tl.importance(model, X, (y > 0).astype(float).to_frame()).values, expected)


@pytest.mark.parametrize("zone", [None, "Europe/London"])
def test_dates_get_a_short_grid_and_accept_any_date(zone):
    X = pd.DataFrame({"sold": pd.date_range("2020-01-01", periods=2000, tz=zone)})

    def year(rows):
        return rows.sold.dt.year

    default = tl.partial_dependence(year, X, "sold")
    assert len(default.grid) == 50
    assert default.mean.tolist() == default.grid.year.tolist()
    assert tl.partial_dependence(year, X, "sold", grid=["2031-06-01"]).mean.tolist() == [2031]
    with pytest.raises(ValueError, match="grid holds 2021"):
        tl.partial_dependence(year, X, "sold", grid=[2021])


@pytest.mark.parametrize("dtype", [int, float, object, "Int64"])
def test_the_default_grid_invents_no_codes(dtype):
    X = pd.DataFrame({"postcode": np.arange(200) ** 2}).astype(dtype)
    grid = tl.partial_dependence(lambda rows: rows.postcode, X, "postcode").grid
    assert 40 < len(grid) <= 50
    assert grid.isin(X.postcode).all()


def test_an_identifier_needs_a_grid_of_its_own():
    X = pd.DataFrame({"id": [f"no. {i}" for i in range(1001)]})
    with pytest.raises(ValueError, match="1,001 different values"):
        tl.partial_dependence(lambda rows: rows.id.str.len(), X, "id")


@pytest.mark.parametrize("feature", ["x0", "x2"])
@pytest.mark.parametrize("steps", [[], [PolynomialFeatures(2)]], ids=["additive", "products"])
def test_a_linear_models_curves_are_its_predictions(steps, feature, numbers):
    X, y = numbers
    line = make_pipeline(*steps, Ridge()).fit(X, y)
    logistic = make_pipeline(*steps, LogisticRegression()).fit(X, y > 0)
    for model, predict, options in [
        (line, line.predict, {}),
        (logistic, lambda rows: logistic.predict_proba(rows)[:, 0], {"target_class": False}),
    ]:
        found = tl.partial_dependence(model, X, feature, grid=[2, -1, 0], **options).curves
        assert sorted(found) == [-1, 0, 2]
        for value in found:
            assert_allclose(found[value], predict(X.assign(**{feature: value})), atol=1e-12)


@pytest.mark.parametrize("class_weight", [None, "balanced", "balanced_subsample"])
def test_out_of_bag_accepts_a_weighted_forest(class_weight, numbers):
    X, y = numbers
    forest = RandomForestClassifier(10, class_weight=class_weight, max_samples=0.9, random_state=0)
    forest.fit(X, y > 2, sample_weight=np.arange(len(X)) % 3)
    assert tl.importance(forest, X, y > 2, measure="out-of-bag").values.index[0] == "x0"


def test_out_of_bag_is_the_same_sparse_and_in_batches(people, encoded, monkeypatch):
    X, y = people
    model = encoded(RandomForestClassifier(3, random_state=0)).fit(X, y)
    expected = tl.importance(model, X, y, measure="out-of-bag").repeats
    model[0].sparse_output_ = True
    monkeypatch.setattr(adapter, "BATCH_ROWS", 17)
    assert_allclose(tl.importance(model, X, y, measure="out-of-bag").repeats, expected, atol=1e-12)


def test_a_wide_encoding_is_never_made_dense(monkeypatch):
    X = pd.DataFrame({"shop": np.arange(6000) % 3000, "pay": np.arange(6000.0)})
    encoder = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    model = make_pipeline(encoder, RandomForestRegressor(1, max_depth=3, random_state=0))
    model.fit(X, X.pay)
    monkeypatch.setattr(adapter, "BATCH_CELLS", 600_000)
    tracemalloc.start()
    tl.importance(model, X, X.pay, measure="out-of-bag")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 3000  # a quarter of the dense matrix in 32 bits
