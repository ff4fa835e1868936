"""Cases from the troubleshooting page, where the libraries fail or change scale between models."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import ensemble
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import threelenses as tl

CLASSIFIERS = [
    (ensemble.RandomForestClassifier(5, random_state=0), "probability"),
    (ensemble.GradientBoostingClassifier(n_estimators=5, random_state=0), "log-odds"),
    (LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1), "log-odds"),
]


@pytest.mark.parametrize(("model", "scale"), CLASSIFIERS)
def test_every_classifier_gives_one_shape_and_states_its_scale(model, scale, numbers):
    X, y = numbers
    e = tl.explain(model.fit(X, y > 2), X[:4])
    assert e.to_shap().shape == (4, 3)
    assert e.output == f"{scale} of class True"
    curve = tl.partial_dependence(model, X, "x0", grid=[1])
    assert curve.output == "probability of class True"
    assert_allclose(curve.mean, model.predict_proba(X.assign(x0=1))[:, 1].mean())


def test_a_probability_is_explained_afresh_and_not_converted(numbers):
    X, y = numbers
    model = LogisticRegression().fit(X, y > 2)
    assert_allclose(
        tl.explain(model, X[:1], background=X, scale="probability").baseline,
        model.predict_proba(X)[:, 1].mean(),
    )
    row = pd.DataFrame([[2, 2]])
    e = tl.explain(lambda rows: expit(rows.sum(axis=1)), row, background=0 * row)
    assert_allclose(e.contributions, [[0.241, 0.241]], atol=1e-3)


def test_indicators_that_cancel_have_no_importance():
    X = pd.DataFrame({"job": ["cook", "pilot"]})
    model = make_pipeline(OneHotEncoder(sparse_output=False), LinearRegression()).fit(X, [0, 1])
    model[-1].coef_ = np.array([1.0, 1.0])
    assert tl.explain(model, X[:1], background=X[1:]).importance().to_dict() == {"job": 0}


def test_histogram_boosting_is_sent_to_permutation_importance(numbers):
    X, y = numbers
    model = ensemble.HistGradientBoostingClassifier(max_iter=10).fit(X[:200], y[:200] > 2)
    with pytest.raises(ValueError, match="Use measure='permutation'"):
        tl.importance(model, X, measure="impurity")
    assert tl.importance(model, X[200:], y[200:] > 2).values.index.tolist() == ["x0", "x1", "x2"]


def test_rows_that_a_forest_never_saw_expose_noise():
    coins = np.random.default_rng(1).random((2000, 3))
    X = pd.DataFrame({"signal": coins[:, 0].round(), "noise": coins[:, 1]})
    y = (X.signal == 1) ^ (coins[:, 2] < 0.25)
    forest = ensemble.RandomForestClassifier(10, random_state=0).fit(X[:1000], y[:1000])
    assert tl.importance(forest, X, measure="impurity").values.index[0] == "noise"
    held_out = tl.importance(forest, X[1000:], y[1000:], scoring="accuracy").values
    assert abs(held_out.noise) < 0.03 < 0.08 < held_out.signal
