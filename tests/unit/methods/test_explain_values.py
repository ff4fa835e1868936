"""Shapley values equal their definition, whichever algorithm computes them."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from threelenses.methods.shapley.library import import_shap

pytestmark = pytest.mark.filterwarnings("error")

light_classifier = partial(LGBMClassifier, n_estimators=15, n_jobs=1, verbose=-1)
light_regressor = partial(LGBMRegressor, n_estimators=15, n_jobs=1, verbose=-1)
forest = partial(ensemble.RandomForestClassifier, 8, random_state=0)
boosting = partial(ensemble.GradientBoostingClassifier, n_estimators=10, random_state=0)
histogram = partial(ensemble.HistGradientBoostingClassifier, max_iter=10)


def ridge_after(*steps):
    return make_pipeline(*steps, linear_model.Ridge())


REGRESSORS = {
    "ridge": (linear_model.Ridge(), "linear"),
    "linear svm": (svm.SVR(kernel="linear"), "linear"),
    "selected": (ridge_after(SelectKBest(f_regression, k=2)), "linear"),
    "splines": (ridge_after(preprocessing.SplineTransformer()), "additive"),
    "union": (ridge_after(make_union(preprocessing.KBinsDiscretizer(), "passthrough")), "additive"),
    "products": (ridge_after(preprocessing.PolynomialFeatures()), "kernel"),
    "normalised": (ridge_after(preprocessing.Normalizer()), "kernel"),
    "rotated": (ridge_after(PCA(2)), "kernel"),
    "tree": (DecisionTreeRegressor(random_state=0), "tree"),
    "extra trees": (ensemble.ExtraTreesRegressor(5, random_state=0), "tree"),
    "boosting": (ensemble.GradientBoostingRegressor(n_estimators=10), "tree"),
    "histogram": (ensemble.HistGradientBoostingRegressor(max_iter=10), "tree"),
    "lightgbm": (light_regressor(), "tree"),
    "search": (GridSearchCV(light_regressor(), {"num_leaves": [3, 5]}, cv=2), "tree"),
    "linear leaves": (light_regressor(linear_tree=True), "kernel"),
    "zero as missing": (light_regressor(zero_as_missing=True), "tree"),
    "square root": (light_regressor(reg_sqrt=True), "kernel"),
    "averaged": (light_regressor(boosting_type="rf", subsample=0.5, subsample_freq=1), "tree"),
    "poisson": (light_regressor(objective="poisson"), "kernel"),
    "gamma": (linear_model.GammaRegressor(), "kernel"),
    "logged": (
        TransformedTargetRegressor(linear_model.Ridge(), func=np.log, inverse_func=np.exp),
        "kernel",
    ),
    "neighbours": (KNeighborsRegressor(), "kernel"),
}


@pytest.mark.parametrize("name", REGRESSORS)
def test_regressors_match_the_definition(name, numbers, brute_force):
    X, y = numbers
    model, method = REGRESSORS[name]
    model.fit(X, y + 20)
    e = tl.explain(model, X[:2], background=X[10:30])
    assert (e.method, e.scale, e.exact) == (method, "prediction", True)
    assert_allclose(e.contributions, brute_force(model.predict, X[:2], X[10:30]), atol=1e-5)


@pytest.mark.parametrize("target", [False, True])
@pytest.mark.parametrize(
    ("make", "scale", "method"),
    [
        (linear_model.LogisticRegression, "log-odds", "linear"),
        (forest, "probability", "tree"),
        (boosting, "log-odds", "tree"),
        (histogram, "log-odds", "tree"),
        (light_classifier, "log-odds", "tree"),
        (partial(light_classifier, sigmoid=0.5), "probability", "kernel"),
        (KNeighborsClassifier, "probability", "kernel"),
        (partial(MLPClassifier, 3, tol=1, random_state=0), "probability", "kernel"),
    ],
)
def test_either_class_matches_the_definition(make, scale, method, target, numbers, brute_force):
    X, y = numbers
    model = make().fit(X, y > 2)

    def predict(rows):
        probability = model.predict_proba(rows)[:, int(target)]
        return logit(probability) if scale == "log-odds" else probability

    e = tl.explain(model, X[:2], background=X[10:30], target_class=target)
    assert (e.scale, e.method) == (scale, method)
    assert_allclose(e.contributions, brute_force(predict, X[:2], X[10:30]), atol=1e-6)
    if method == "tree":
        assert_allclose(tl.explain(model, X, target_class=target).predictions, predict(X))


@pytest.mark.parametrize(
    "make", [linear_model.LogisticRegression, boosting, histogram, light_classifier]
)
def test_a_softmax_score_is_not_called_log_odds(make, numbers, brute_force):
    X, y = numbers
    model = make().fit(X, pd.qcut(y, 3, labels=["a", "b", "c"]))
    explain = partial(tl.explain, model, X[:1], background=X[10:30], target_class="b")
    assert explain().scale == "probability"
    assert_allclose(explain(scale="log-odds").predictions, logit(model.predict_proba(X[:1])[:, 1]))
    fast = explain(scale="score")
    assert fast.method != "kernel"
    assert_allclose(
        fast.contributions, explain(scale="score", method="kernel").contributions, atol=1e-6
    )


def test_two_classes_with_a_score_each_use_their_own(numbers):
    X, y = numbers
    model = light_classifier(objective="multiclass", num_class=2).fit(X, y > 2)
    e = tl.explain(model, X, scale="score")
    assert_allclose(e.predictions, model.predict(X, raw_score=True)[:, 1])


@pytest.mark.parametrize(
    "model",
    [
        light_regressor(objective="tweedie"),
        ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=10),
        linear_model.TweedieRegressor(power=1.5),
    ],
)
def test_a_log_link_is_exact_on_the_log_scale(model, numbers):
    X, y = numbers
    e = tl.explain(model.fit(X, y + 20), X[:5], background=X, scale="log-prediction")
    assert e.method != "kernel"
    assert_allclose(np.exp(e.baseline + e.contributions.sum(axis=1)), model.predict(X[:5]), 1e-6)


def test_every_background_row_is_used(numbers):
    X, y = numbers
    model = light_classifier().fit(X, y > 2)
    e = tl.explain(model, X[:3], background=X)
    assert e.background_rows == 300
    assert e.baseline == pytest.approx(model.predict(X, raw_score=True).mean())


def test_the_result_says_how_absent_features_were_treated():
    X = pd.DataFrame(np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [40, 10, 10, 40], axis=0))
    model = DecisionTreeRegressor(random_state=0).fit(X, X[0] * (2 + 8 * X[1]))
    alone, compared = tl.explain(model, X[-1:]), tl.explain(model, X[-1:], background=X)
    assert (alone.absent, compared.absent) == ("path-dependent", "interventional")
    assert_allclose(alone.contributions, [[4.6, 1.2]])
    assert_allclose(compared.contributions, [[3.4, 2.4]], 1e-6)


def test_path_dependent_values_are_the_libraries_own(numbers):
    X, y = numbers
    trees, light = forest().fit(X, y > 2), light_classifier().fit(X, y > 2)
    theirs = import_shap().TreeExplainer(trees).shap_values(X)[..., 1]
    assert_allclose(tl.explain(trees, X).contributions, theirs, atol=1e-12)
    assert_allclose(tl.explain(light, X).contributions, light.predict(X, pred_contrib=True)[:, :-1])


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("make", [light_classifier, histogram])
def test_native_categories_match_the_definition(make, ordered, people, brute_force):
    X, y = people
    X = X.astype({"job": pd.CategoricalDtype(["pilot", "cook", "nurse"], ordered)})
    model = make().fit(X.rename(columns={"pay": "net pay"}), y)
    X = X.rename(columns={"pay": "net pay"})
    rows = X[X.job == "pilot"][:2]
    expected = brute_force(lambda r: logit(model.predict_proba(r)[:, 1]), rows, X[:20])
    # The rows explained know fewer categories than the background does.
    rows = rows.assign(job=rows.job.cat.remove_unused_categories())
    assert_allclose(tl.explain(model, rows, background=X[:20]).contributions, expected, atol=1e-6)


def test_integer_codes_declared_categorical_add_up_to_the_probability():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"code": random.integers(0, 6, 600), "x": random.normal(size=600)})
    y = 3 * X.code.isin([0, 2, 5]) + X.x > 1.5
    model = light_classifier(min_data_per_group=5).fit(X, y, categorical_feature=["code"])
    e = tl.explain(model, X[:8], background=X[:40], scale="probability")
    assert_allclose(e.baseline + e.contributions.sum(axis=1), model.predict_proba(X[:8])[:, 1])
    assert tl.explain(model, X, background=X[:40]).method == "tree"


@pytest.mark.parametrize("fitted_with_gaps", [False, True])
@pytest.mark.parametrize("name", ["tree", "histogram", "lightgbm"])
def test_missing_values_go_the_models_way(name, fitted_with_gaps, numbers, brute_force):
    X, y = numbers
    gaps = X.mask(np.random.default_rng(0).random(X.shape) < 0.3).astype("Float64")
    model = REGRESSORS[name][0].fit(gaps if fitted_with_gaps else X, y)
    e = tl.explain(model, gaps[:4], background=gaps[10:30])
    assert_allclose(e.contributions, brute_force(model.predict, gaps[:4], gaps[10:30]), atol=1e-5)


@pytest.mark.parametrize(
    ("imputer", "method"), [(SimpleImputer(add_indicator=True), "linear"), (KNNImputer(), "kernel")]
)
def test_imputed_values_are_credited_to_their_sources(imputer, method, numbers, brute_force):
    X, y = numbers
    X = X.assign(x1=X.x1.mask(X.index % 3 == 0))
    model = ridge_after(imputer).fit(X, y)
    e = tl.explain(model, X[:1], background=X[10:20])
    assert e.method == method
    assert_allclose(e.contributions, brute_force(model.predict, X[:1], X[10:20]))


def test_thresholds_finer_than_32_bits_are_respected(numbers, brute_force):
    X, y = numbers
    X = X + 1e9
    model = light_regressor().fit(X, y + 1e6)
    e = tl.explain(model, X[:2], background=X[10:30])
    assert_allclose(e.contributions, brute_force(model.predict, X[:2], X[10:30]), atol=1e-5)


@pytest.mark.parametrize("max_leaves", [None, 20_000])
def test_a_very_large_tree_is_still_exact(max_leaves, brute_force):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(22_000, 3)))
    model = DecisionTreeRegressor(max_leaf_nodes=max_leaves, random_state=0)
    model.fit(X, X.sum(axis=1) + random.normal(size=len(X)))
    assert model.tree_.node_count > 2**15
    e = tl.explain(model, X[:3], background=X[10:40])
    assert e.method == "tree"
    assert_allclose(e.contributions, brute_force(model.predict, X[:3], X[10:40]), atol=1e-5)


@pytest.mark.parametrize("model", [DecisionTreeRegressor(), light_regressor()])
@pytest.mark.parametrize("rows", [None, 5])
def test_a_tree_without_splits_credits_nothing(model, rows, numbers):
    X, _ = numbers
    e = tl.explain(model.fit(X, np.full(300, 7.0)), X[:2], background=rows and X[:rows])
    assert e.baseline == 7
    assert not e.contributions.to_numpy().any()


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("make", [forest, light_classifier])
def test_a_one_hot_column_is_one_player_in_trees(make, sparse, people, encoded, brute_force):
    X, y = people
    model = encoded(make(), sparse).fit(X, y)
    e = tl.explain(model, X[:3], background=X[:20])
    link = logit if e.scale == "log-odds" else np.asarray
    with warnings.catch_warnings(action="ignore"):  # LightGBM 4.6 misses names that it made up
        expected = brute_force(lambda rows: link(model.predict_proba(rows)[:, 1]), X[:3], X[:20])
    assert e.method == "tree"
    assert_allclose(e.contributions, expected, atol=1e-9)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("method", ["linear", "kernel"])
def test_a_category_can_be_one_player(method, sparse, people, encoded, brute_force):
    X, y = people
    model = encoded(linear_model.LogisticRegression(), sparse).fit(X, y)
    e = tl.explain(model, X[:1], background=X[10:30], method=method)
    assert e.encoding == "one player"
    assert_allclose(e.contributions, brute_force(model.decision_function, X[:1], X[10:30]))


def test_one_player_gets_half_of_a_product():
    row, reference = pd.DataFrame({"c": ["a"], "z": [1]}), pd.DataFrame({"c": ["b"], "z": [0]})
    e = tl.explain(lambda rows: (rows.c == "a") * rows.z, row, background=reference)
    assert_allclose(e.contributions, [[0.5, 0.5]])


def test_any_function_of_one_column_keeps_a_model_additive(numbers):
    X, y = numbers
    square = preprocessing.FunctionTransformer(lambda column: np.c_[column, column**2])
    model = ridge_after(make_column_transformer((square, ["x1"]), ("passthrough", [0]))).fit(X, y)
    e = tl.explain(model, X, background=X)
    assert e.method == "additive"
    assert not e.contributions.x2.any()


def test_kernel_shap_keeps_more_than_ten_features():
    row = pd.DataFrame([np.arange(1.0, 16)])
    e = tl.explain(lambda rows: rows.sum(axis=1), row, background=0 * row, method="kernel")
    assert_allclose(e.contributions, row)
    assert not e.exact
    assert "estimated" in e.description


@pytest.mark.parametrize("method", ["auto", "kernel"])
def test_sampling_follows_the_seed_and_spares_the_global_generator(method):
    row = pd.DataFrame([np.linspace(1, 2, 8)])
    explain = partial(
        tl.explain, lambda r: r.prod(axis=1), row, background=row / 2, n_subsets=60, method=method
    )
    before = np.random.get_state()[1:3]
    assert explain(seed=1).contributions.equals(explain(seed=1).contributions)
    assert not explain(seed=1).contributions.equals(explain(seed=2).contributions)
    np.testing.assert_equal(np.random.get_state()[1:3], before)
    assert explain(n_subsets=254).exact


def test_contributions_that_miss_the_prediction_are_refused(numbers):
    X, y = numbers
    model = linear_model.Ridge().fit(X, y)
    model.predict = lambda rows: np.maximum(linear_model.Ridge.predict(model, rows), 0)
    with pytest.raises(ArithmeticError, match="miss the model's output"):
        tl.explain(model, X, background=X)
    with pytest.raises(ArithmeticError, match="same prediction every time"):
        tl.explain(lambda rows: rows.x0 - rows.x0.mean(), X[:2], background=X)


def test_the_table_agrees_with_what_explain_does(numbers):
    X, y = numbers
    stacked = ensemble.StackingClassifier([("forest", forest())], cv=2)
    models = {"linear": svm.SVC(kernel="linear"), "rbf": svm.SVC(), "stacked": stacked}
    table = tl.estimator_table({name: model.fit(X, y > 2) for name, model in models.items()}, X)
    assert list(table.Estimator) == ["Linear SHAP", "Kernel SHAP", "Kernel SHAP"]
    for name, model in models.items():
        e = tl.explain(model, X[:1], background=X[:5])
        assert (table.Scale[name], table.Exact[name]) == (e.scale, e.exact)
        assert table.Why[name].startswith(e.why)
