"""One small fitted model for each adapter and each of its variants."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from sklearn import compose, ensemble, linear_model, model_selection, multiclass, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from helpers.optional_libraries import create_catboost

LIGHT = {"n_estimators": 6, "n_jobs": 1, "verbose": -1, "min_data_per_group": 5}
EXTREME = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1, "enable_categorical": True}
LINEAR = {"n_estimators": 6, "n_jobs": 1, "booster": "gblinear"}


KEEPS_LEVELS = hasattr(xgboost.Booster, "get_categories")


def reads_codes(name):
    """Before version 3.1, XGBoost predicts from the codes that a frame happens to have."""
    return name.startswith("xgb") and CASES[name].categories and not KEEPS_LEVELS


@dataclass
class Case:
    """`fit` takes X, y and weights. `exact` lists the scales on which the model is a sum, and
    `method` is the algorithm that `explain` must choose on those scales."""

    fit: Any
    target: str = "amount"
    exact: tuple = ("prediction",)
    categories: bool = False
    gaps: bool = True
    predict: Any = None
    method: str = "tree"


def estimator(model, **options):
    return lambda X, y, w: model.fit(X, y, sample_weight=w, **options)


def light_booster(objective, **options):
    settings = {"objective": objective, "verbose": -1, "num_threads": 1, **options}
    return lambda X, y, w: lightgbm.train(settings, lightgbm.Dataset(X, y, weight=w), 6)


def extreme_booster(objective, **options):
    settings = {"objective": objective, "max_depth": 3, "nthread": 1, **options}
    return lambda X, y, w: xgboost.train(
        settings, xgboost.DMatrix(X, y, weight=w, enable_categorical=True), 6
    )


def through_matrix(model, X):
    return model.predict(xgboost.DMatrix(X, enable_categorical=True))


def stopped_early(X, y, w):
    model = xgboost.XGBRegressor(early_stopping_rounds=3, learning_rate=1, n_jobs=1)
    return model.fit(
        X[:200], y[:200], sample_weight=w[:200], eval_set=[(X[200:], y[200:])], verbose=0
    )


def encoding(last):
    encoder = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(), ["c"]), remainder="passthrough"
    )
    return make_pipeline(encoder, last)


def unweighted(model):
    return lambda X, y, w: model.fit(X, y)


def defer_catboost(class_name, **options):
    """Return a `fit` function that imports CatBoost only when called."""
    settings = {"iterations": 6, "depth": 3} | options
    return lambda X, y, w: create_catboost(class_name, **settings).fit(X, y, sample_weight=w)


def on_categories(class_name, **options):
    return defer_catboost(class_name, iterations=30, cat_features=["c"], **options)


def calibrated(inner, **options):
    settings = {"cv": 2, "ensemble": False} | options
    return lambda X, y, w: CalibratedClassifierCV(inner, **settings).fit(X, y)


def logged(regressor):
    return compose.TransformedTargetRegressor(regressor, func=np.log, inverse_func=np.exp)


class Unknown:
    """It goes by names, and records none."""

    n_features_in_ = 3

    def predict(self, rows):
        return rows["a"] * np.sin(rows["b b"]) + rows["c"]


ODDS, LOGS = {"target": "yes", "exact": ("log-odds",)}, {"exact": ("log-prediction",)}
THREE, CODED = {"target": "three", "exact": ("score",)}, {"categories": True}
FOREST = ensemble.RandomForestRegressor(3, random_state=0)
MEMBERS = [("f", FOREST), ("l", lightgbm.LGBMRegressor(**LIGHT))]
SCALED = make_pipeline(preprocessing.StandardScaler(), FOREST)
ENCODING = [("f", encoding(FOREST)), ("l", lightgbm.LGBMRegressor(**LIGHT))]
CHANCES = [(str(n), encoding(ensemble.RandomForestClassifier(n, random_state=0))) for n in (2, 3)]
WHOLE = {"categories": True, "gaps": False}
ALONE = {"max_ctr_complexity": 1}
CASES = {
    "function": Case(
        lambda *_: lambda rows: rows.a * rows["b b"],
        exact=(),
        gaps=False,
        predict=lambda f, X: f(X),
    ),
    "unknown": Case(lambda *_: Unknown(), exact=(), gaps=False),
    "ridge": Case(estimator(linear_model.Ridge()), gaps=False, method="linear"),
    "logistic": Case(
        estimator(linear_model.LogisticRegression()), **ODDS, gaps=False, method="linear"
    ),
    "forest": Case(
        estimator(ensemble.RandomForestClassifier(3, random_state=0)), "three", ("probability",)
    ),
    "tree": Case(estimator(DecisionTreeRegressor(max_depth=4, random_state=0))),
    "one-hot forest": Case(unweighted(encoding(FOREST)), **CODED, gaps=False),
    "boosting": Case(
        estimator(ensemble.GradientBoostingClassifier(n_estimators=5)), **THREE, gaps=False
    ),
    "histogram": Case(
        estimator(ensemble.HistGradientBoostingClassifier(max_iter=5)), **ODDS, **CODED
    ),
    "adaboost": Case(
        estimator(ensemble.AdaBoostClassifier(n_estimators=5)), "yes", ("score",), gaps=False
    ),
    "adaboost three": Case(
        estimator(ensemble.AdaBoostClassifier(n_estimators=5)), **THREE, gaps=False
    ),
    "adaboost amount": Case(
        estimator(ensemble.AdaBoostRegressor(n_estimators=5, random_state=0)), exact=(), gaps=False
    ),
    "one each": Case(
        lambda X, y, w: multiclass.OneVsRestClassifier(
            ensemble.HistGradientBoostingClassifier(max_iter=3)
        ).fit(X, y),
        **THREE,
    ),
    "lightgbm forest": Case(
        estimator(
            lightgbm.LGBMClassifier(**LIGHT, boosting_type="rf", subsample=0.7, subsample_freq=1)
        ),
        **ODDS,
    ),
    "bagging": Case(
        estimator(ensemble.BaggingRegressor(n_estimators=3, max_features=2, random_state=0))
    ),
    "voting": Case(estimator(ensemble.VotingRegressor(MEMBERS, weights=[1, 3]))),
    "stacking": Case(estimator(ensemble.StackingRegressor(MEMBERS, cv=2))),
    "voting pipelines": Case(unweighted(ensemble.VotingRegressor(ENCODING)), **WHOLE),
    "voting chances": Case(
        unweighted(ensemble.VotingClassifier(CHANCES, voting="soft")),
        "three",
        ("probability",),
        **WHOLE,
    ),
    "stacking pipelines": Case(unweighted(ensemble.StackingRegressor(ENCODING, cv=2)), **WHOLE),
    "bagging pipelines": Case(
        unweighted(ensemble.BaggingRegressor(SCALED, 3, max_features=2, random_state=0))
    ),
    "nested committees": Case(
        unweighted(
            encoding(
                ensemble.VotingRegressor(
                    [("s", SCALED), ("b", ensemble.BaggingRegressor(SCALED, 2, random_state=0))]
                )
            )
        ),
        **WHOLE,
    ),
    "voting on mixtures": Case(
        unweighted(
            ensemble.VotingRegressor(
                [("f", FOREST), ("m", make_pipeline(preprocessing.Normalizer(), FOREST))]
            )
        ),
        exact=(),
        gaps=False,
    ),
    "threshold": Case(
        lambda X, y, w: model_selection.FixedThresholdClassifier(
            lightgbm.LGBMClassifier(**LIGHT), threshold=0.7
        ).fit(X, y),
        **ODDS,
    ),
    "calibrated boosting": Case(
        calibrated(ensemble.HistGradientBoostingClassifier(max_iter=5)), **ODDS, **CODED
    ),
    "calibrated forest": Case(
        calibrated(ensemble.RandomForestClassifier(3, random_state=0)), "yes", ()
    ),
    "calibrated pipeline": Case(
        calibrated(make_pipeline(preprocessing.StandardScaler(), linear_model.RidgeClassifier())),
        **ODDS,
        gaps=False,
        method="linear",
    ),
    "calibrated twice": Case(
        calibrated(linear_model.RidgeClassifier(), ensemble=True), "yes", (), gaps=False
    ),
    "calibrated probability": Case(calibrated(xgboost.XGBClassifier(**EXTREME)), "yes", ()),
    "logged trees": Case(estimator(logged(lightgbm.LGBMRegressor(**LIGHT))), **LOGS),
    "scaled target": Case(
        estimator(
            compose.TransformedTargetRegressor(FOREST, transformer=preprocessing.StandardScaler())
        )
    ),
    "lightgbm": Case(estimator(lightgbm.LGBMClassifier(**LIGHT)), **THREE, **CODED),
    "lightgbm poisson": Case(
        estimator(lightgbm.LGBMRegressor(**LIGHT, objective="poisson")), **LOGS
    ),
    "lgb.train": Case(light_booster("binary", min_data_per_group=5), **ODDS, **CODED),
    "lgb.train three": Case(light_booster("multiclass", num_class=3), **THREE),
    "xgboost": Case(estimator(xgboost.XGBClassifier(**EXTREME)), **ODDS, **CODED),
    "xgboost three": Case(estimator(xgboost.XGBClassifier(**EXTREME)), **THREE),
    "xgboost sets": Case(estimator(xgboost.XGBRegressor(**EXTREME, max_cat_to_onehot=1)), **CODED),
    "xgboost dart": Case(estimator(xgboost.XGBRegressor(**EXTREME, booster="dart", rate_drop=0.5))),
    "xgboost stopped": Case(stopped_early),
    "xgboost forest": Case(estimator(xgboost.XGBRFRegressor(**EXTREME))),
    "gblinear": Case(estimator(xgboost.XGBClassifier(**LINEAR)), **ODDS, method="linear"),
    "gblinear three": Case(estimator(xgboost.XGBClassifier(**LINEAR)), **THREE, method="linear"),
    "xgb.train": Case(extreme_booster("binary:logistic"), **ODDS, **CODED, predict=through_matrix),
    "xgb.train poisson": Case(extreme_booster("count:poisson"), **LOGS, predict=through_matrix),
    "catboost": Case(defer_catboost("CatBoostClassifier"), **ODDS),
    "catboost three": Case(defer_catboost("CatBoostClassifier"), **THREE),
    "catboost amount": Case(defer_catboost("CatBoostRegressor", nan_mode="Max")),
    "catboost uneven": Case(
        defer_catboost("CatBoostRegressor", grow_policy="Depthwise", loss_function="Poisson"),
        **LOGS,
    ),
    "catboost statistics": Case(on_categories("CatBoostRegressor", **ALONE), **WHOLE),
    "catboost one-hot": Case(
        on_categories("CatBoostClassifier", one_hot_max_size=9), **ODDS, **WHOLE
    ),
    "catboost buckets": Case(
        on_categories("CatBoostClassifier", **ALONE, simple_ctr=["Buckets", "Borders"]),
        **THREE,
        **WHOLE,
    ),
    "catboost counts": Case(
        on_categories("CatBoostRegressor", **ALONE, simple_ctr="Counter", grow_policy="Lossguide"),
        **WHOLE,
    ),
    # With the default model_size_reg, no split on a combination is worth its size on these rows.
    "catboost combinations": Case(
        on_categories("CatBoostRegressor", max_ctr_complexity=3, model_size_reg=0),
        exact=(),
        **WHOLE,
    ),
    "wls": Case(lambda X, y, w: sm.WLS(y, X, weights=w).fit(), gaps=False, method="linear"),
    "logit": Case(lambda X, y, w: sm.Logit(y, X).fit(disp=0), **ODDS, gaps=False, method="linear"),
    "glm": Case(
        lambda X, y, w: sm.GLM(y, X, sm.families.Poisson(), var_weights=w).fit(),
        **LOGS,
        gaps=False,
        method="linear",
    ),
    "additive formula": Case(
        lambda X, y, w: smf.logit("y ~ a + I(a**2) + np.tanh(Q('b b')) + C(c)", X.assign(y=y)).fit(
            disp=0
        ),
        **ODDS,
        **WHOLE,
        method="additive",
    ),
    "formula": Case(
        lambda X, y, w: smf.poisson("y ~ a * Q('b b') + c", X.assign(y=y.round(), other=1)).fit(
            disp=0
        ),
        exact=(),
        **CODED,
        gaps=False,
    ),
}


@cache
def fitted(name):
    case, random = CASES[name], np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 2)), columns=["a", "b b"])
    X["c"] = random.integers(0, 5, 300)
    signal = X.a + X["b b"] * X.c.isin([1, 4]) + X.c % 2 + random.normal(size=300) / 2
    y = {
        "amount": np.exp(signal / 3),
        "yes": 1 * (signal > 0.4),
        "three": pd.qcut(signal, 3, False),
    }
    if case.gaps:
        X = X.mask(random.random(X.shape) < 0.1)
    if case.categories:
        X["c"] = pd.Categorical(X.c.map(dict(enumerate("vwxyz"))), list("zyxwv"))
    return case.fit(X, y[case.target], random.uniform(1, 3, 300)), X, y[case.target]


def own_answer(name, model, rows):
    """As the model's user would get it: a prediction, or the probability of class 1."""
    case = CASES[name]
    if case.predict:
        found = case.predict(model, rows)
    else:
        found = getattr(model, "predict_proba", model.predict)(rows)
    found = np.asarray(found, float)
    return found[:, 1] if found.ndim == 2 else found


def options(name):
    if CASES[name].target == "amount":
        return {"scale": "prediction"}
    return {"scale": "probability", "target_class": 1}
