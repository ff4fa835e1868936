"""Mixing encoded columns gives the predictions that mixing the original columns gives."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from sklearn import inspection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

ESTIMATORS = [
    LogisticRegression(),
    RandomForestClassifier(10, random_state=0),
    LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1),
]


def assert_agrees_with_scikit_learn(model, X, y, feature, grid, scoring):
    ours = tl.importance(model, X, y, scoring=scoring, n_repeats=2).values[X.columns]
    theirs = inspection.permutation_importance(
        model, X, y, scoring=scoring, n_repeats=2, random_state=0
    )
    assert_allclose(ours, theirs.importances_mean, atol=1e-10)
    predict = getattr(model, "predict_proba", model.predict)
    edited = [predict(X.assign(**{feature: value})).reshape(len(X), -1)[:, -1] for value in grid]
    assert_allclose(tl.partial_dependence(model, X, feature, grid=grid).curves.T, edited)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
@pytest.mark.parametrize(("feature", "grid"), [("age", [20.5, 70]), ("job", ["pilot", "cook"])])
def test_dense_and_sparse_encodings(feature, grid, estimator, sparse, people, encoded):
    X, y = people
    X = X.assign(pay=X.pay.round(), age=X.age // 30 * 30)  # so that many rows repeat
    model = encoded(estimator, sparse).fit(X, y)
    assert_agrees_with_scikit_learn(model, X, y, feature, grid, "neg_log_loss")


@pytest.mark.parametrize("step", [PolynomialFeatures(), Normalizer()], ids=str)
def test_a_step_that_combines_columns_is_run_again(step, numbers):
    X, y = numbers
    model = make_pipeline(step, LinearRegression()).fit(X, y)
    assert_agrees_with_scikit_learn(model, X, y, "x0", [-1, 2], "r2")


def test_none_and_nan_stay_apart():
    X = pd.DataFrame({"a": [0, 0, 1, 1], "b": pd.Series([None, np.nan] * 2, dtype=object)})
    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit(X, [1, 2, 3, 4])
    assert tl.partial_dependence(model, X, "a").curves[0].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("sparse", [False, True])
def test_a_search_through_the_encoder_matches_one_through_a_function(sparse, people, encoded):
    X, y = people
    model = encoded(KNeighborsClassifier(15), sparse).fit(X, y)
    actions = {"age": tl.Action(low=18, high=89, scale=10), "job": tl.Action(values=X.job.unique())}
    costs = [
        [
            tl.counterfactual(each, X.loc[[label]], actions=actions, threshold=0.5).cost
            for label in X.index[model.predict(X) == "no"][:6]
        ]
        for each in (model, lambda rows: model.predict_proba(rows)[:, 1])
    ]
    assert np.isfinite(costs[0]).any()
    assert_allclose(*costs)
