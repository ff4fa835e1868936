"""A row with a weight counts as that many rows: in the score, as a donor, and in a refit."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from packaging.version import Version
from sklearn import config_context, metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import threelenses as tl
from threelenses.methods.importance.donors import weighted_donors

MSE = "neg_mean_squared_error"


@pytest.mark.parametrize("measure", ["permutation", "conditional", "out-of-bag"])
@pytest.mark.parametrize("fitted_with_weights", [False, True])
def test_donors_are_weighted_too(measure, fitted_with_weights):
    X = pd.DataFrame({"flag": 1.0 * (np.arange(2000) % 5 == 0)})
    X["x"] = np.random.default_rng(0).normal(size=2000)
    # With no weights the flag would get 0.32, and with unweighted donors 0.65.
    weights, share = 1 + 11 * X.flag, 0.75
    forest = RandomForestRegressor(20, random_state=0)
    forest.fit(X, X.flag, 1 + 2 * X.flag if fitted_with_weights else None)
    options = {} if measure == "out-of-bag" else {"scoring": MSE}
    result = tl.importance(forest, X, X.flag, measure=measure, sample_weight=weights, **options)
    assert result.values.flag == pytest.approx(2 * share * (1 - share), rel=0.06)
    assert "weighted" in result.statement


@pytest.mark.parametrize(
    "scoring",
    [
        *["roc_auc", "accuracy", "neg_log_loss", "f1", "r2"],
        lambda model, X, y, sample_weight=None: model.score(X, y, sample_weight),
    ],
)
def test_whole_weights_equal_repeated_rows(scoring, numbers):
    X, y = numbers[0].round(), 1 * (numbers[1] > 0)
    weights = np.where(X.x0 > 0, 5, X.index % 2)
    model = (LinearRegression() if scoring == "r2" else LogisticRegression()).fit(X, y)
    rows, options = X.index.repeat(weights), {"scoring": scoring, "n_repeats": 40}
    weighted = tl.importance(model, X, y, sample_weight=weights, **options)
    repeated = tl.importance(model, X.loc[rows], y[rows], **options)
    assert weighted.score == pytest.approx(repeated.score)
    assert_allclose(weighted.values, repeated.values, atol=0.12 * repeated.values.max())


@pytest.mark.parametrize("measure", ["permutation", "conditional"])
def test_equal_weights_change_nothing(measure, numbers):
    model = LinearRegression().fit(*numbers)
    plain = tl.importance(model, *numbers, measure=measure)
    equal = tl.importance(model, *numbers, measure=measure, sample_weight=np.full(300, 0.1))
    assert_allclose(equal.repeats, plain.repeats, atol=1e-12)


def test_a_weighted_donor_is_another_row_of_the_leaf():
    leaves, weights = np.array([4, 1, 4, 4]), np.array([1.0, 5, 1, 3])
    random = np.random.default_rng(0)
    drawn = np.array([weighted_donors(leaves, weights, random) for _ in range(1000)])
    chances = [[0, 0, 0.25, 0.75], [0, 1, 0, 0], [0.25, 0, 0, 0.75], [0.5, 0, 0.5, 0]]
    assert_allclose(np.eye(4)[drawn].mean(axis=0), chances, atol=0.05)


def piped(last):
    return Pipeline([("scale", StandardScaler()), ("last", last)])


@pytest.mark.parametrize(
    ("model", "argument"),
    [
        (Ridge(500), "sample_weight"),
        (piped(piped(Ridge(500))), "last__last__sample_weight"),
        (GridSearchCV(piped(Ridge()), {"last__alpha": [500]}, cv=2), "last__sample_weight"),
        (TransformedTargetRegressor(piped(Ridge(500))), "last__sample_weight"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*sample_weight")
def test_a_refit_keeps_the_weights_at_their_own_size(model, argument, numbers):
    X, y = numbers
    weights = np.where(np.arange(300) % 2, 19, 1)
    y = y.where(weights > 1, -y)
    (A, a, w), (X, y, v) = ((X[s], y[s], weights[s]) for s in (slice(200), slice(200, 300)))
    less = model.fit(A.assign(x0=0), a, **{argument: w}).predict(X.assign(x0=0))
    full = model.fit(A, a, **{argument: w}).predict(X)
    full, less = (metrics.r2_score(y, guess, sample_weight=v) for guess in (full, less))
    result = tl.importance(model, X, y, measure="refit", train=(A, a, w), sample_weight=v)
    assert (result.score, result.values.x0) == pytest.approx((full, full - less))
    with pytest.warns(UserWarning, match="with any weights"):
        tl.importance(model, X, y, measure="refit", train=(A, a), sample_weight=v)


def test_weights_are_routed_through_a_threshold(numbers):
    X, y = numbers[0], numbers[1] > 0
    train = X[:200], y[:200], 1 + 18 * y[:200]
    with config_context(enable_metadata_routing=True):
        inner = LogisticRegression().set_fit_request(sample_weight=True)
        model = FixedThresholdClassifier(inner).fit(*train[:2], sample_weight=train[2])
    options = {"measure": "refit", "train": train, "scoring": "neg_log_loss"}
    found = tl.importance(model, X[200:], y[200:], **options).score
    assert found == pytest.approx(-metrics.log_loss(y[200:], model.predict_proba(X[200:])))


def test_weights_that_cannot_be_used_are_refused(numbers):
    X, y = numbers
    model, ones = LinearRegression().fit(X, y), np.ones(300)
    for options, message in [
        ({"sample_weight": -ones}, "negative"),
        ({"sample_weight": ones, "measure": "coefficient"}, "does not apply"),
        ({"sample_weight": ones, "scoring": lambda model, X, y: 0}, "must take"),
        ({"sample_weight": ones, "scoring": "neg_max_error"}, "cannot weight"),
        ({"sample_weight": 1e3 ** (X.index < 9), "measure": "conditional"}, "unequal weights"),
        ({"train": (X[:9], y[:9], ones), "measure": "refit"}, "In train: weights"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            tl.importance(model, X, y, **options)


@pytest.mark.skipif(
    Version(sklearn.__version__) < Version("1.9"),
    reason="Before scikit-learn 1.9, a forest's bootstrap ignores sample_weight.",
)
def test_rows_that_are_never_out_of_bag_are_not_passed_over(numbers):
    X, y = numbers
    forest = RandomForestRegressor(5, random_state=0).fit(X, y, np.where(X.index < 3, 100, 1))
    assert [{0, 1, 2} <= set(bag) for bag in forest.estimators_samples_] == [True] * 5
    with pytest.raises(ValueError, match="hardly ever out of bag"):
        tl.importance(forest, X, y, measure="out-of-bag")
