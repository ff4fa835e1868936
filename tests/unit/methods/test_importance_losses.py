"""Every library's models are scored by what they were fitted for, and read or refitted rightly."""

from functools import partial

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost as xgb
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model, metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline

import threelenses as tl
from helpers.optional_libraries import create_catboost

LightGBM = partial(lgb.LGBMRegressor, n_estimators=8, n_jobs=1, verbose=-1)
XGBoost = partial(xgb.XGBRegressor, n_estimators=8, max_depth=3, n_jobs=1)
CatBoost = partial(create_catboost, "CatBoostRegressor", iterations=8, depth=3)
PINBALL = partial(metrics.mean_pinball_loss, alpha=0.9)


@pytest.mark.parametrize(
    ("model", "metric", "name"),
    [
        (LightGBM(objective="quantile", alpha=0.9), PINBALL, "pinball loss at the 0.9 quantile"),
        (
            TransformedTargetRegressor(
                LightGBM(objective="quantile", alpha=0.1),
                func=np.negative,
                inverse_func=np.negative,
            ),
            PINBALL,
            "pinball loss at the 0.9 quantile",
        ),
        (
            VotingRegressor([("only", make_pipeline(LightGBM(objective="quantile", alpha=0.9)))]),
            PINBALL,
            "pinball loss at the 0.9 quantile",
        ),
        (XGBoost(objective="reg:absoluteerror"), metrics.mean_absolute_error, "absolute error"),
        (linear_model.PoissonRegressor(), metrics.mean_poisson_deviance, "Poisson deviance"),
        (linear_model.GammaRegressor(), metrics.mean_gamma_deviance, "gamma deviance"),
        (
            LightGBM(objective="tweedie", tweedie_variance_power=1.3),
            partial(metrics.mean_tweedie_deviance, power=1.3),
            "Tweedie deviance of power 1.3",
        ),
    ],
)
def test_the_default_score_is_the_fitted_loss(model, metric, name, numbers):
    X, y = numbers[0], np.exp(numbers[1] / 4)
    ours = tl.importance(model.fit(X, y), X, y, n_repeats=2)
    theirs = permutation_importance(
        model, X, y, scoring=lambda m, X, y: -metric(y, m.predict(X)), n_repeats=2, random_state=0
    )
    assert_allclose(ours.repeats.loc[X.columns], theirs.importances, atol=1e-6)
    assert ours.unit.startswith("rise") and ours.unit.endswith(name) and name in ours.statement


def test_a_high_quantile_depends_most_on_the_spread():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((3000, 2)), columns=["level", "spread"])
    y = 2 * X.level + 4 * X.spread * random.normal(size=3000)
    model = LightGBM(objective="quantile", alpha=0.95, n_estimators=50, num_leaves=6).fit(X, y)
    assert tl.importance(model, X, y, n_repeats=2).values.index[0] == "spread"
    assert tl.importance(model, X, y, n_repeats=2, scoring="r2").values.index[0] == "level"


def test_a_forest_is_tested_out_of_bag_by_its_own_loss(numbers):
    X = numbers[0].assign(coin=np.arange(300) % 2)
    forest = RandomForestRegressor(20, criterion="absolute_error", random_state=0)
    result = tl.importance(forest.fit(X, 4 * X.coin), X, 4 * X.coin, measure="out-of-bag")
    assert result.unit == "rise in mean absolute error"
    assert result.values.coin == pytest.approx(2, rel=0.1)


def test_without_a_suitable_default_a_scoring_is_asked_for(numbers):
    X, y = numbers
    ranker = lgb.LGBMRanker(n_estimators=2, n_jobs=1, verbose=-1).fit(X, 1 * (y > 0), group=[300])
    custom = XGBoost(objective=lambda y, guess: (guess - y, np.ones(len(y)))).fit(X, y)
    counts = linear_model.PoissonRegressor().fit(X, y.abs())
    for model, message in [(ranker, "to rank"), (custom, "custom"), (counts, "negative values")]:
        with pytest.raises(ValueError, match=f"{message}.*scoring"):
            tl.importance(model, X, y)
    assert tl.importance(custom, X, y, scoring="r2", n_repeats=1).values.index[0] == "x0"


def test_models_with_only_predict_are_scored_as_classifiers(numbers):
    X, y = numbers[0], (numbers[1] > 0).astype(int)
    light = lgb.train({"objective": "binary", "verbose": -1}, lgb.Dataset(X, y), 5)
    extreme = xgb.train({"objective": "binary:logistic"}, xgb.DMatrix(X, y), 5)
    logit = sm.Logit(y, X).fit(disp=0)
    for model, rows in [(light, X), (extreme, xgb.DMatrix(X)), (logit, X)]:
        chances, call = model.predict(rows), partial(tl.importance, model, X, y, n_repeats=1)
        assert call().score == pytest.approx(metrics.roc_auc_score(y, chances))
        brier = call(scoring=metrics.get_scorer("neg_brier_score"))
        assert brier.score == pytest.approx(-metrics.brier_score_loss(y, chances))
    gains = tl.importance(extreme, X, measure="gain").values
    assert gains.to_dict() == extreme.get_score(importance_type="total_gain")
    splits = tl.importance(light, X, measure="splits").values
    assert list(splits[X.columns]) == list(light.feature_importance())


def test_statsmodels_coefficients_go_by_its_own_terms(numbers):
    X, y = numbers
    formula = smf.logit("z ~ x0 * x2", X.assign(z=1 * (y > 0))).fit(disp=0)
    found = tl.importance(formula, X, measure="coefficient", target_class=0)
    assert found.unit == "log-odds per unit"
    assert found.values.to_dict() == dict(-formula.params.rename({"Intercept": "(intercept)"}))
    X = sm.add_constant(X)
    found = tl.importance(sm.OLS(5 + 2 * X.x1, X).fit(), X, measure="coefficient").values
    assert dict(found) == pytest.approx({"(intercept)": 5, "x1": 2, "x0": 0, "x2": 0}, abs=1e-9)


@pytest.mark.parametrize(
    ("build", "options"),
    [
        (XGBoost, {}),
        (partial(LightGBM, min_data_per_group=5), {"categorical_feature": [0]}),
        (partial(CatBoost, cat_features=["kind"]), {}),
        (CatBoost, {"cat_features": ["kind"]}),
    ],
)
@pytest.mark.parametrize("piped", [False, True])
def test_boosters_are_refitted_as_they_were_fitted(build, options, piped, numbers):
    X, y = numbers
    X.insert(0, "kind", np.arange(300) % 12)
    y = y + 6 * (X.kind % 2)
    if build.func is create_catboost:
        X["kind"] = "kind " + X.kind.astype(str)
    A, a, X, y = X[:200], y[:200], X[200:], y[200:]
    model = build().fit(A, a, **options)
    less = build().fit(A.assign(x0=0.0), a, **options).predict(X.assign(x0=0.0))
    whole = make_pipeline("passthrough", model) if piped else model
    result = tl.importance(whole, X, y, measure="refit", train=(A, a))
    assert result.score == pytest.approx(metrics.r2_score(y, model.predict(X)))
    assert result.values.x0 == pytest.approx(result.score - metrics.r2_score(y, less))


@pytest.mark.filterwarnings("ignore:The argument .eval_set")
def test_a_refit_that_cannot_be_repeated_gives_the_reason(numbers):
    A, a, X, y = (part[rows] for rows in (slice(200), slice(200, 300)) for part in numbers)
    light = lgb.train(
        {"verbose": -1, "early_stopping_round": 2}, lgb.Dataset(A, a), 2, [lgb.Dataset(X, y)]
    )
    stop = [lgb.early_stopping(2, verbose=False)]
    for model, reason in [
        (LightGBM().fit(A, a, eval_set=[(X, y)], callbacks=stop), "early stopping"),
        (XGBoost(early_stopping_rounds=2).fit(A, a, eval_set=[(X, y)]), "early stopping"),
        (light, "a Booster is not"),
        (sm.OLS(a, A).fit(), "clone and fit"),
    ]:
        with pytest.raises(ValueError, match=reason):
            tl.importance(model, X, y, measure="refit", train=(A, a))


def test_refit_rejects_catboost_with_early_stopping(numbers):
    X, y = numbers
    train, test = (X[:200], y[:200]), (X[200:], y[200:])
    model = CatBoost().fit(*train, eval_set=test)
    with pytest.raises(ValueError, match="early stopping"):
        tl.importance(model, *test, measure="refit", train=train)


@pytest.mark.parametrize("measure", ["permutation", "conditional", "refit"])
def test_polars_and_sparse_rows_are_scored_as_they_came(measure, numbers):
    X, y = numbers[0].clip(lower=0), numbers[1].to_numpy()

    def run(form, build):
        train, rows = (form(X[:200]), y[:200]), form(X[200:])
        model = build().fit(*train)
        options = {"train": train} if measure == "refit" else {"n_repeats": 2}
        result = tl.importance(model, rows, y[200:], measure=measure, **options)
        assert result.score == pytest.approx(metrics.r2_score(y[200:], model.predict(rows)))
        return result.values

    polar = run(lambda rows: pl.DataFrame(rows.to_dict("list")), linear_model.Ridge)
    assert_allclose(polar[X.columns], run(pd.DataFrame, linear_model.Ridge)[X.columns])
    assert run(sparse.csr_matrix, XGBoost).index[0] == 0  # to it, a zero left out is missing


def test_texts_are_one_feature_with_a_coefficient_for_each_word():
    y = np.arange(400) % 2
    texts = [f"{['dull', 'fine'][label]} film {i % 7}th" for i, label in enumerate(y)]
    model = make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression()).fit(texts, y)
    for measure in ["permutation", "conditional"]:
        found = tl.importance(model, texts, y, measure=measure)
        assert found.values.text == pytest.approx(0.5, abs=0.04)
    refit = tl.importance(model, texts[:50], y[:50], measure="refit", train=(texts, y))
    assert refit.values.text == 0.5
    assert set(tl.importance(model, texts, measure="coefficient").values.index[:2]) == {
        "dull",
        "fine",
    }
