"""Each measure of importance equals its definition, or the library's own."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.svm import SVC

import threelenses as tl
from threelenses.datasets.penalty import logistic_regression

pytestmark = pytest.mark.filterwarnings("error")


def compare(model, X, y, scoring):
    ours = tl.importance(model, X, y, scoring=scoring, n_repeats=3, seed=123)
    theirs = permutation_importance(model, X, y, scoring=scoring, n_repeats=3, random_state=123)
    assert_allclose(ours.repeats.loc[X.columns], theirs.importances, atol=1e-12)
    assert_allclose(ours.std[X.columns], theirs.importances_std, atol=1e-12)
    assert ours.values.is_monotonic_decreasing
    return ours.values[X.columns], theirs.importances_mean


def test_accuracy_gives_scikit_learns_very_numbers(people, encoded):
    model = encoded(RandomForestClassifier(5, random_state=0)).fit(*people)
    assert_array_equal(*compare(model, *people, "accuracy"))


@pytest.mark.parametrize(
    "scoring", ["roc_auc", "neg_log_loss", "f1_macro", make_scorer(f1_score, pos_label="yes")]
)
@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RandomForestClassifier(3, random_state=0)]
)
def test_other_scores_match_scikit_learn(estimator, scoring, people, encoded):
    compare(encoded(estimator).fit(*people), *people, scoring)


@pytest.mark.parametrize("scoring", ["neg_brier_score", "average_precision"])
def test_scorers_of_probabilities_match_scikit_learn(scoring, numbers):
    X, y = numbers
    compare(LogisticRegression().fit(X, y > 2), X, y > 2, scoring)


@pytest.mark.parametrize("scoring", ["r2", "neg_mean_squared_error", "neg_mean_absolute_error"])
def test_regression_with_gaps_matches_scikit_learn(scoring, numbers):
    X, y = numbers
    X = X.round().mask(X > 1)
    compare(RandomForestRegressor(3, random_state=0).fit(X, y), X, y, scoring)


def test_the_default_score_sees_a_rare_class(numbers):
    X, y = numbers
    rare = y > y.quantile(0.97)
    model = logistic_regression(alpha=100).fit(X, rare)
    assert not tl.importance(model, X, rare, scoring="accuracy").values.any()
    assert tl.importance(model, X, rare).values.x0 > 0.1


@pytest.mark.parametrize(
    ("model", "unit"),
    [
        (HistGradientBoostingClassifier(max_iter=5), "rise in log loss"),
        (SVC(), "drop in balanced accuracy"),
    ],
)
def test_three_classes_have_a_default_score(model, unit, numbers):
    X, y = numbers
    y = pd.qcut(y, 3, labels=["a", "b", "c"])
    result = tl.importance(model.fit(X, y), X, y, n_repeats=2)
    assert (result.unit, result.values.index[0]) == (unit, "x0")


def test_copies_hide_each_other_until_shuffled_together():
    y = np.arange(400) % 2
    X = pd.DataFrame(dict.fromkeys("abcde", y))
    model = LogisticRegression().fit(X, y)
    assert not tl.importance(model, X, y, scoring="accuracy").values.any()
    together = tl.importance(model, X, y, scoring="accuracy", groups={"all": list(X)})
    assert together.values.to_dict() == {"all": pytest.approx(0.5, abs=0.03)}


def test_gain_finds_the_signal_where_splits_prefer_noise():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"signal": random.integers(0, 2, 500), "noise": random.normal(size=500)})
    model = LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1)
    model.fit(X, X.signal ^ (random.random(500) < 0.1))
    assert tl.importance(model, X, measure="gain").values.index[0] == "signal"
    splits = tl.importance(model, X, measure="splits").values
    assert list(splits.index) == ["noise", "signal"]
    assert_array_equal(splits[X.columns], model.feature_importances_)


def test_impurity_is_summed_by_original_column_unless_asked(people, encoded):
    X, y = people
    model = encoded(RandomForestClassifier(5, random_state=0)).fit(X, y)
    parts = tl.importance(model, X, measure="impurity", encoded=True).values
    assert_array_equal(parts[model[0].get_feature_names_out()], model[1].feature_importances_)
    summed = tl.importance(model, X, measure="impurity").values
    assert summed.job == pytest.approx(parts.filter(like="job").sum())


def test_coefficients_are_per_unit_with_the_intercept(numbers):
    X, _ = numbers
    line = LinearRegression().fit(X, 1 + 2 * X.x0 - 3 * X.x1)
    result = tl.importance(line, X[["x2", "x1", "x0"]], measure="coefficient")
    assert list(result.values.index) == ["x1", "x0", "(intercept)", "x2"]
    assert_allclose(result.values, [-3, 2, 1, 0], atol=1e-12)

    logistic = LogisticRegression().fit(X, X.x0 > 0)
    result = tl.importance(logistic, X, measure="coefficient", target_class=False)
    assert (result.unit, result.values.x0) == ("log-odds per unit", -logistic.coef_[0, 0])


@pytest.mark.parametrize(
    ("forest", "expected"),
    [(RandomForestClassifier(40, max_features=None), 0.5), (RandomForestRegressor(40), 0.5)],
)
def test_shuffling_a_decisive_coin_costs_half_out_of_bag(forest, expected, numbers):
    X, _ = numbers
    X = X.assign(coin=np.arange(300) % 2)
    forest.set_params(random_state=0).fit(X, X.coin)
    values = tl.importance(forest, X, X.coin, measure="out-of-bag").values
    assert values.coin == pytest.approx(expected, abs=0.03)
    assert not values.drop("coin").any()


def test_out_of_bag_shuffles_a_category_whole(people, encoded):
    X, _ = people
    model = encoded(RandomForestRegressor(40, random_state=0)).fit(X, y := X.job.str.len() % 2)
    values = tl.importance(model, X, y, measure="out-of-bag").values
    assert values.job == pytest.approx(2 * y.var(), abs=0.04)


def test_out_of_bag_refuses_rows_that_were_not_fitted(people, encoded):
    X, y = people
    model = encoded(RandomForestClassifier(10, class_weight="balanced", random_state=0)).fit(X, y)
    tl.importance(model, X, y, measure="out-of-bag")
    for rows, labels in [(X[:99], y[:99]), (X[::-1], y[::-1]), (X, y.to_numpy()[::-1])]:
        with pytest.raises(ValueError, match="rows that the forest was fitted on"):
            tl.importance(model, rows, labels, measure="out-of-bag")


def test_requests_that_cannot_be_met_name_the_cause(people, encoded):
    X, y = people
    model = encoded(HistGradientBoostingClassifier(max_iter=2)).fit(X, y)
    for labels, options, message in [
        (y, {"measure": "impurity"}, "Use measure='permutation'"),
        (y, {"measure": "coefficient"}, "no 'coefficient' measure"),
        (y, {"measure": "out-of-bag"}, "needs a scikit-learn forest"),
        (y, {"measure": "magic"}, "must be one of"),
        (y, {"measure": "gain", "scoring": "r2"}, "does not apply"),
        (y, {"n_repeats": 0}, "n_repeats"),
        (y, {"groups": ["pay", "age"]}, "list of columns"),
        (y, {"groups": [["wage"]]}, "no column 'wage'"),
        (y, {"groups": {"pay": ["age"]}}, "name of a column"),
        (None, {}, "needs y"),
        (y[:5], {}, "240 rows"),
        (y.sort_index(), {}, "index of y differs"),
        (y.where(y == "no"), {}, "missing values"),
        (y == "yes", {}, "model's classes"),
        (y.replace("yes", "no"), {}, "same value"),
    ]:
        with pytest.raises(ValueError, match=message):
            tl.importance(model, X, labels, **options)
