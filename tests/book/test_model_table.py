"""The table of which models get what, against what the public functions do with real models."""

import re
from functools import cache

import numpy as np
import pytest

import threelenses as tl
from helpers.model_cases import CASES, fitted, options, own_answer
from helpers.support import built
from threelenses.methods.counterfactual.finite import MAX_PREDICTED
from threelenses.models.adapters import scikit_learn_trees
from threelenses.models.adapters.wrappers import opened

# The cases that belong in each row. Those after the first are slow tests.
ROWS = {
    "scikit-learn: linear models, linear SVMs, linear discriminants": [
        "ridge",
        "logistic",
        "calibrated pipeline",
    ],
    "scikit-learn: forests": ["forest", "one-hot forest", "scaled target"],
    "scikit-learn: one tree, gradient boosting, AdaBoost classifier": [
        "boosting",
        "tree",
        "adaboost",
        "adaboost three",
    ],
    "scikit-learn: histogram gradient boosting": ["histogram", "calibrated boosting"],
    "scikit-learn: committees of tree models": [
        *["voting", "bagging", "stacking", "one each", "nested committees", "voting chances"],
        *["voting pipelines", "stacking pipelines", "bagging pipelines"],
    ],
    "scikit-learn: AdaBoost regressor": ["adaboost amount"],
    "LightGBM: estimators": [
        "lightgbm",
        "lightgbm forest",
        "lightgbm poisson",
        "threshold",
        "logged trees",
    ],
    "LightGBM: Booster": ["lgb.train", "lgb.train three"],
    "XGBoost: estimators": [name for name in CASES if name.startswith("xgboost")],
    "XGBoost: Booster": ["xgb.train", "xgb.train poisson"],
    "XGBoost: estimators with gblinear": ["gblinear", "gblinear three"],
    "CatBoost": [name for name in CASES if name.startswith("catboost")],
    "statsmodels: regressions and GLMs": ["logit", "wls", "glm"],
    "statsmodels: a formula with one column to a term": ["additive formula"],
    "statsmodels: any other formula": ["formula"],
    "Any other scikit-learn estimator": [
        "calibrated forest",
        "calibrated twice",
        "calibrated probability",
        "voting on mixtures",
    ],
    "A function, or anything else with predict": ["function", "unknown"],
}
# The page states each of these beneath the table.
EXCEPTIONS = {
    "adaboost": {"Proved counterfactuals": "Lists"},
    "catboost combinations": {"Exact SHAP": "Few features", "Proved counterfactuals": "Lists"},
    "gblinear three": {"Proved counterfactuals": "Lists"},
    "xgboost stopped": {"Refit": "No"},
    "scaled target": {"Further measures": "impurity"},
}
MEASURES = ["coefficient", "impurity", "out-of-bag", "gain", "splits"]
REFUSALS = (
    "limit for this model|cannot be fitted again|has no .* measure|needs a scikit-learn forest"
)


@cache
def table():
    lines = built("api").select("#api-models table tr")
    (_, *headings), *rows = ([cell.text for cell in line.select("th, td")] for line in lines)
    return {kind: dict(zip(headings, cells, strict=True)) for kind, *cells in rows}


def unless_refused(function, *arguments, **settings):
    try:
        return function(*arguments, **settings)
    except ValueError as error:
        assert re.search(REFUSALS, str(error))
        return None


def exact_shap(name):
    model, X, _ = fitted(name)
    asked = options(name)
    if CASES[name].exact:
        asked["scale"] = CASES[name].exact[0]
    method = tl.explain(model, X[:1], background=X[:3], **asked).method
    return "Few features" if method == "kernel" else method.capitalize()


def proved_counterfactuals(name):
    model, X, _ = fitted(name)
    X = X.dropna()
    answers = own_answer(name, model, X)
    row = X.iloc[[answers.argmin()]]
    goal = {"threshold": np.median(answers)} if CASES[name].target == "amount" else {}
    too_many = np.linspace(-3, 3, int(MAX_PREDICTED**0.5) + 2)
    for words, action in {
        "Any range": tl.Action(low=-30, high=30),
        "Long lists": tl.Action(values=too_many),
        "Lists": tl.Action(values=too_many[::100]),
    }.items():
        actions = dict.fromkeys(["a", "b b"], action)
        found = unless_refused(
            tl.counterfactual,
            model,
            row,
            actions=actions,
            target_class=options(name).get("target_class"),
            **goal,
        )
        if found and found.status == "found" and found.optimal:
            return words
    return "Never"


def refits(name):
    model, X, y = fitted(name)
    found = unless_refused(tl.importance, model, X[:50], y[:50], measure="refit", train=(X, y))
    return "Yes" if found else "No"


def further_measures(name):
    model, X, y = fitted(name)
    of_class = {"coefficient": options(name).get("target_class")}
    given = (
        measure
        for measure in MEASURES
        if unless_refused(
            tl.importance, model, X, y, measure=measure, target_class=of_class.get(measure)
        )
    )
    return ", ".join(given) or "None"


@pytest.mark.filterwarnings("ignore:Fitted again on train")
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, name, id=name, marks=[pytest.mark.slow] * (name != names[0]))
        for kind, names in ROWS.items()
        for name in names
    ],
)
def test_a_model_gets_what_its_row_says_and_no_more(kind, name):
    assert table()[kind] | EXCEPTIONS.get(name, {}) == {
        "Exact SHAP": exact_shap(name),
        "Proved counterfactuals": proved_counterfactuals(name),
        "Refit": refits(name),
        "Further measures": further_measures(name),
    }


def test_every_row_has_a_case_and_every_case_a_row():
    assert set(ROWS) == set(table())
    assert sorted(name for names in ROWS.values() for name in names) == sorted(CASES)


def test_every_adapter_for_scikit_learns_trees_is_in_a_row():
    names = [name for kind in ROWS if kind.startswith("scikit-learn") for name in ROWS[kind]]
    tried = {type(opened(fitted(name)[0])[1]) for name in names}
    assert set(scikit_learn_trees.ADAPTERS.values()) <= tried
