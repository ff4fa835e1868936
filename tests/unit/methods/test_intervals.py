"""Intervals hold known truths about as often as they say, where the naive ones do not."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import make_scorer, mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from threelenses.methods.uncertainty.resampling import Sample, halving

pytestmark = pytest.mark.filterwarnings("error")
MSE = {"scoring": "neg_mean_squared_error"}


def draw(seed, n=200, copies=1):
    """y = a + b + noise. Shuffling `a` raises the true model's squared error by 2."""
    a, b, noise = np.random.default_rng(seed).normal(size=(3, n)).repeat(copies, axis=1)
    return pd.DataFrame({"a": a, "b": b}), a + b + noise


def truth(rows):
    return rows.a + rows.b


def holds(found, key, value):
    return found.low[key] <= value <= found.high[key]


def test_a_models_interval_covers_and_one_over_shuffles_does_not():
    ours, naive, errors = [], [], []
    for seed in range(100):
        found = tl.importance_intervals(truth, *draw(seed), about="model", **MSE)
        ours.append(holds(found, "a", 2))
        errors.append(found.standard_error["a"])
        shuffles = tl.importance(truth, *draw(seed), **MSE).repeats.loc["a"]
        naive.append(abs(shuffles.mean() - 2) <= stats.t.ppf(0.975, 9) * shuffles.sem())
    assert np.mean(ours) >= 0.89
    assert np.mean(naive) < 0.6
    # A row adds a variance of 12, and only 6 if its part as a donor is forgotten.
    assert np.mean(errors) == pytest.approx(np.sqrt(12.8 / 200), rel=0.08)


def test_copies_of_a_row_are_no_more_evidence_once_they_are_a_cluster():
    clustered, naive = [], []
    for seed in range(40):
        X, y = draw(seed, 60, copies=10)
        options = {"about": "model", "n_repeats": 2, **MSE}
        found = tl.importance_intervals(truth, X, y, clusters=np.arange(600) // 10, **options)
        clustered.append(holds(found, "a", 2))
        naive.append(holds(tl.importance_intervals(truth, X, y, **options), "a", 2))
    assert np.mean(clustered) >= 0.85
    assert np.mean(naive) < 0.7


def test_halving_covers_a_learners_importance_and_the_corrected_t_does_not():
    """Least squares on `a` alone is unbiased, so its mean importance is 2 at any size."""
    ours, corrected = [], []
    for seed in range(300):
        X, y = draw(seed)
        a = X.a.to_numpy()

        def importance(fit, held, a=a, y=y):
            slope = a[fit] @ y[fit] / (a[fit] @ a[fit])
            return 2 * slope * (a[held] @ y[held]) / len(held)

        def statistic(fold, seed):
            masks = [((fold >= 0) & (fold != k), fold == k) for k in range(5)]
            each = np.array([importance(*map(np.flatnonzero, pair)) for pair in masks])
            return np.append(each.mean(), (each.sum() - each) / 4)

        found = halving(Sample(X, None, None, "learner"), statistic, 10, seed)
        ours.append(abs(found.values - 2) <= stats.t.ppf(0.975, 9) * found.errors)
        random = np.random.default_rng(seed)
        refits = [importance(*np.split(random.permutation(200), [126])) for _ in range(15)]
        error = np.sqrt((1 / 15 + 74 / 126) * np.var(refits, ddof=1))
        corrected.append(abs(np.mean(refits) - 2) <= stats.t.ppf(0.975, 14) * error)
    assert 0.91 <= np.mean(ours) <= 0.98
    assert np.mean(corrected) < 0.85


def test_a_learners_standard_errors_are_those_of_theory():
    X, y = draw(0, 2000)
    model, options = LinearRegression().fit(X, y), {"about": "learner", "n_halves": 30}
    found = tl.importance_intervals(model, X, y, n_repeats=5, **options, **MSE)
    assert holds(found, "a", 2)
    assert found.standard_error.mean() == pytest.approx(np.sqrt(25.6 / 2000), rel=0.25)
    band = tl.partial_dependence_band(model, X, "a", y=y, grid=[0, 2], centred=True, **options)
    assert holds(band, 2, 2)
    assert band.standard_error[2] == pytest.approx(2 / np.sqrt(2000), rel=0.3)


def test_a_learner_that_cannot_split_half_the_rows_is_not_called_certain():
    X, y = draw(0)
    model = DecisionTreeRegressor(min_samples_leaf=50).fit(X, y)
    found = tl.importance_intervals(model, X, y, about="learner", n_halves=2)
    assert found.standard_error.iloc[0] > 0.01


def test_a_pointwise_band_covers_each_point_and_a_simultaneous_one_the_curve():
    grid, pointwise, together = np.linspace(-3, 3, 7), [], []
    for seed in range(150):
        band = tl.partial_dependence_band(
            lambda rows: np.sin(2 * rows.a * rows.b + rows.b),
            draw(seed)[0],
            "a",
            about="model",
            grid=grid,
        )
        pointwise.append([holds(band, value, 0) for value in grid])
        together.append(all(holds(band.simultaneous(), value, 0) for value in grid))
    assert 0.92 <= np.mean(pointwise) <= 0.98
    assert np.all(pointwise, axis=1).mean() < 0.85
    assert np.mean(together) >= 0.91


def test_a_small_samples_band_is_the_t_interval_of_its_curves():
    X, _ = draw(0, 30)
    band = tl.partial_dependence_band(lambda r: r.a * r.b, X, "a", about="model", level=0.9)
    curves = tl.partial_dependence(lambda r: r.a * r.b, X, "a").curves
    assert_allclose([band.low, band.high], stats.t.interval(0.9, 29, curves.mean(), curves.sem()))


def test_weights_choose_the_population():
    X, y = draw(0, 4000)
    weights = np.exp(-(X.a**2) / 2) * (X.b > 0)  # a's variance becomes a half
    options = {"about": "model", "sample_weight": weights}
    assert holds(tl.importance_intervals(truth, X, y, **options, **MSE), "a", 1)
    band = tl.partial_dependence_band(truth, X, "a", **options)
    assert_allclose(band.estimate, tl.partial_dependence(truth, X, "a", sample_weight=weights).mean)
    assert f"{(X.b > 0).sum():,} weighted rows" in band.description


def test_a_learner_is_refitted_with_the_weights_and_without_the_weightless_rows():
    X, y = draw(0)
    y = np.where(X.b > 0, X.a, -X.a)
    weights = np.select([X.b > 0, X.b > -1], [1, 1e-9], 0)
    options = {"about": "learner", "n_halves": 2, "grid": [0, 1], "centred": True}
    model = LinearRegression().fit(X, y)
    band = tl.partial_dependence_band(model, X, "a", y=y, sample_weight=weights, **options)
    assert_allclose(band.estimate, [0, 1], atol=1e-6)


def test_a_learner_cannot_recognise_a_cluster_that_is_held_out():
    X, _ = draw(0, 100, copies=5)
    y, model = draw(1, 100, copies=5)[1], KNeighborsRegressor(1)
    options = {"about": "learner", "n_halves": 4, "n_repeats": 2, "groups": [["a", "b"]]}
    leaky = tl.importance_intervals(model.fit(X, y), X, y, **options)
    honest = tl.importance_intervals(model, X, y, clusters=np.arange(500) // 5, **options)
    assert leaky.low["a + b"] > 0.5
    assert holds(honest, "a + b", 0)


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", "f1_macro"])
def test_a_models_estimates_are_close_to_those_of_importance(people, encoded, scoring):
    X, y = people
    model = encoded(LogisticRegression()).fit(X, y)
    X = X.assign(unused=1)
    found = tl.importance_intervals(model, X, y, about="model", scoring=scoring, n_repeats=3)
    plain = tl.importance(model, X, y, scoring=scoring, n_repeats=3)
    assert_allclose(found.estimate, plain.values[found.estimate.index], atol=0.01)
    assert found.estimate.is_monotonic_decreasing
    assert found.low["unused"] == found.high["unused"] == 0
    assert "about the fitted model" in repr(found)


def test_a_learner_may_have_categories_and_labels(people):
    X, y = people
    X = X.astype({"job": "category"})
    model = LGBMClassifier(n_estimators=5, min_child_samples=5, n_jobs=1, verbose=-1).fit(X, y)
    options = {"about": "learner", "n_halves": 2}
    assert tl.importance_intervals(model, X, y, **options).estimate.index[0] == "pay"
    band = tl.partial_dependence_band(model, X, "job", y=y, target_class="no", **options)
    assert band.estimate.idxmin() == "pilot"
    assert "about the learner" in band.description


def test_a_model_fitted_on_an_array_keeps_the_names_of_the_frame():
    X, y = draw(0)
    named, bare = LinearRegression().fit(X, y), LinearRegression().fit(X.to_numpy(), y)
    options = {"about": "learner", "n_halves": 2}
    squared = make_scorer(mean_squared_error, greater_is_better=False)
    pd.testing.assert_frame_equal(
        tl.importance_intervals(named, X, y, **options, **MSE).to_frame(),
        tl.importance_intervals(bare, X, y, scoring=squared, **options).to_frame(),
    )
    bands = [tl.partial_dependence_band(m, X, "b", y=y, **options) for m in (named, bare)]
    assert_allclose(bands[0].high, bands[1].high)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "about"),
        ({"about": "population"}, "about must be one of 'model', 'learner'"),
        ({"about": "model", "level": 95}, "level must be between 0 and 1"),
        ({"about": "model", "clusters": np.arange(200) % 9}, "at least 10 clusters"),
        ({"about": "model", "clusters": [1, 2]}, "give one each"),
        ({"about": "model", "clusters": [None, *range(199)]}, "clusters has missing"),
        ({"about": "model", "scoring": lambda model, X, y: 0}, "make_scorer"),
        ({"about": "learner", "n_halves": 1}, "n_halves must be"),
        ({"about": "learner"}, "cannot be fitted again"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tl.importance_intervals(truth, *draw(0), **options)


def test_a_band_is_refused_where_it_would_answer_another_question():
    X, y = draw(0)
    with pytest.raises(ValueError, match="needs the outcomes"):
        tl.partial_dependence_band(truth, X, "a", about="learner")
    with pytest.raises(ValueError, match="y does not apply"):
        tl.partial_dependence_band(truth, X, "a", about="model", y=y)
    with pytest.raises(ValueError, match="for one feature"):
        tl.partial_dependence_band(truth, X, ["a", "b"], about="model")


def test_a_class_too_rare_to_refit_on_is_named():
    X, _ = draw(0)
    y = np.where(np.arange(200) < 1, "rare", "usual")
    with pytest.raises(ValueError, match="none of class 'rare'"):
        tl.importance_intervals(LogisticRegression().fit(X, y), X, y, about="learner")
