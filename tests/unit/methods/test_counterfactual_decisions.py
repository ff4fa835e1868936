"""With no threshold, a counterfactual changes what `predict` says, in every library."""

from itertools import product

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import xgboost
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import threelenses as tl
from helpers.optional_libraries import create_catboost
from threelenses import Action
from threelenses.methods.counterfactual import finite

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(300, 3)), columns=list("abc"))
SCORE = 3 * X.a + X.b + 2 * random.normal(size=300)
TWO, FIVE = (SCORE > 1).astype(int), np.digitize(SCORE, [-3, -1, 1, 3])
VALUES = {"a": np.linspace(-1.5, 1.5, 13), "b": np.linspace(-2, 2, 7)}
ACTIONS = {name: Action(values=values) for name, values in VALUES.items()}
LIGHT = {"n_jobs": 1, "verbose": -1, "min_child_samples": 5}
SMALL = {"n_estimators": 8, "n_jobs": 1, "max_depth": 3}


class Strict(LogisticRegression):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.9).astype(int)


def cat(y, cut=None):
    model = create_catboost("CatBoostClassifier", iterations=10, learning_rate=0.5, depth=3)
    model.fit(X, y)
    if cut:
        model.set_probability_threshold(cut)
    return model


def voters(voting):
    members = [DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (2, 3, 4)]
    return ensemble.VotingClassifier(list(zip("xyz", members, strict=True)), voting=voting)


def fixed(model, **options):
    return FixedThresholdClassifier(model, **options).fit(X, TWO)


def forest():
    return ensemble.RandomForestClassifier(10, random_state=0)


# These are read, so they need no more than a few predictions.
READ = {
    "fixed": lambda: fixed(LogisticRegression(), threshold=0.8),
    "fixed on class 0": lambda: fixed(forest(), threshold=0.3, pos_label=0),
    "fixed score": lambda: fixed(
        LogisticRegression(), threshold=1.5, response_method="decision_function"
    ),
    "tuned": lambda: TunedThresholdClassifierCV(LogisticRegression(), cv=2).fit(X, TWO),
    "forest": lambda: forest().fit(X, TWO),
    "forest of five": lambda: forest().fit(X, FIVE),
    "tree of five": lambda: DecisionTreeClassifier(max_depth=5, random_state=0).fit(X, FIVE),
    "linear svc": lambda: SVC(kernel="linear", probability=True, class_weight={0: 5}).fit(X, TWO),
    "catboost": lambda: cat(TWO, 0.8),
    "catboost of five": lambda: cat(FIVE),
    "xgboost": lambda: xgboost.XGBClassifier(**SMALL).fit(X, TWO),
    "xgboost raw": lambda: xgboost.XGBClassifier(objective="binary:logitraw", **SMALL).fit(X, TWO),
    "xgboost of five": lambda: xgboost.XGBClassifier(**SMALL).fit(X, FIVE),
    "lightgbm of five": lambda: lightgbm.LGBMClassifier(n_estimators=8, **LIGHT).fit(X, FIVE),
    "histogram of five": lambda: ensemble.HistGradientBoostingClassifier(max_iter=5).fit(X, FIVE),
    "xgb.train": lambda: xgboost.train(
        {"objective": "binary:logistic", "nthread": 1}, xgboost.DMatrix(X, TWO), 8
    ),
    "lgb.train": lambda: lightgbm.train(
        {"objective": "binary"} | LIGHT, lightgbm.Dataset(X, TWO), 8
    ),
    "soft votes": lambda: voters("soft").fit(X, TWO),
    "bag": lambda: ensemble.BaggingClassifier(random_state=0).fit(X, TWO),
    "statsmodels": lambda: sm.Logit(TWO, X).fit(disp=0),
}
CALLED = {
    "svc": lambda: SVC(probability=True, class_weight={0: 5}, random_state=0).fit(X, TWO),
    "logistic of five": lambda: LogisticRegression().fit(X, FIVE),
    "hard votes": lambda: voters("hard").fit(X, TWO),
    "unknown": lambda: Strict().fit(X, TWO),
}


def predicted(model, rows):
    rows = xgboost.DMatrix(rows) if isinstance(model, xgboost.Booster) else rows
    return np.ravel(model.predict(rows)).round()


@pytest.mark.filterwarnings("ignore:.*probability.*:FutureWarning")
@pytest.mark.parametrize("name", READ | CALLED)
def test_the_cheapest_change_of_class_is_found(name, monkeypatch):
    if name in READ:
        monkeypatch.setattr(finite, "MAX_PREDICTED", 0)
    model, statuses = (READ | CALLED)[name](), set()
    targets = [0, 2, 3] if "five" in name else [0, 1]
    for i, target, direction in product(range(3), targets, ["up", "down"]):
        row = X.iloc[[i]]
        grid = product(*([row[c].item(), *VALUES.get(c, [])] for c in X))
        rows = pd.DataFrame(grid, columns=X.columns)
        costs = (rows - row.iloc[0]).abs().sum(axis=1).to_numpy()
        wanted = (predicted(model, rows) == target) == (direction == "up")
        c = tl.counterfactual(model, row, actions=ACTIONS, target_class=target, direction=direction)
        assert c.cost == pytest.approx(costs[wanted].min(initial=np.inf))
        assert c.status == (
            "already met" if wanted[0] else "found" if wanted.any() else "none exists"
        )
        if c.row is not None:
            assert c.optimal and (predicted(model, c.row) == target) == (direction == "up")
        statuses.add(c.status)
    assert {"found", "already met"} <= statuses


@pytest.mark.parametrize(("target", "direction", "turn"), [(1, "up", 0.8), (0, "down", 0.2)])
def test_a_range_stops_at_the_models_own_threshold(target, direction, turn):
    model = fixed(LogisticRegression(), threshold=0.8)
    chances = model.predict_proba(X)[:, 1]
    row = X.iloc[[np.abs(chances - 0.67).argmin()]]
    options = {"actions": {"a": Action()}, "target_class": target, "direction": direction}
    c = tl.counterfactual(model, row, **options)
    short = np.log(4) - model.estimator_.decision_function(row)[0]
    assert c.optimal and c.cost == pytest.approx(short / model.estimator_.coef_[0, 0], abs=2e-6)
    assert c.threshold == pytest.approx(turn) and model.predict(c.row)[0] == 1
    assert tl.counterfactual(model, row, threshold=0.5, **options).status == "already met"


def test_descriptions_are_true_of_a_tied_vote():
    tied = DecisionTreeClassifier().fit(pd.DataFrame({"x": [0, 1, 1]}), ["no", "no", "yes"])
    row, actions = pd.DataFrame({"x": [0]}), {"x": Action(values=[1])}
    c = tl.counterfactual(tied, row, actions=actions)
    assert c.description == "None exists: no allowed change makes the model predict class “yes”."
    assert tl.counterfactual(tied, row, actions=actions, threshold=0.5).prediction == 0.5
    c = tl.counterfactual(tied, row + 1, actions=actions, direction="down")
    assert c.description.endswith("already predicts a class other than “yes”.")


def test_no_threshold_is_reported_for_a_rule_that_we_cannot_see():
    c = tl.counterfactual(Strict().fit(X, TWO), X[:1], actions={"a": Action(low=-9, high=9)})
    assert np.isnan(c.threshold) and 0.9 < c.prediction < 0.901
    assert "makes the model predict class 1" in c.description


CODES = pd.DataFrame({"code": np.tile([10, 20, 30], 40)})


@pytest.mark.parametrize("kind", ["one-hot", "histogram", "lightgbm"])
def test_a_range_of_codes_holds_only_the_known_ones(kind):
    y, options = 1.0 * (CODES.code != 20), {}
    if kind == "one-hot":
        encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["code"]))
        model = make_pipeline(encoder, forest().set_params(n_estimators=3))
    elif kind == "histogram":
        model = ensemble.HistGradientBoostingClassifier(max_iter=9, categorical_features=["code"])
    else:
        model, options = lightgbm.LGBMClassifier(**LIGHT), {"categorical_feature": ["code"]}
    model.fit(CODES, y, **options)
    c = tl.counterfactual(model, CODES[1:2], actions={"code": Action(low=10, high=30)})
    assert c.optimal and (c.row.code.item(), c.cost) == (10, 10)
    with pytest.raises(ValueError, match="never saw 19 in 'code'"):
        tl.counterfactual(model, CODES[1:2], actions={"code": Action(values=[19])})


@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMRegressor(n_estimators=8, min_data_per_group=5, **LIGHT),
        xgboost.XGBRegressor(enable_categorical=True, **SMALL),
        ensemble.HistGradientBoostingRegressor(max_iter=8),
    ],
)
def test_native_categories_are_screened_and_unseen_ones_refused(model, monkeypatch):
    monkeypatch.setattr(finite, "MAX_PREDICTED", 0)
    data = X.assign(c=pd.cut(X.c, [-9, -1, 0, 1, 9], labels=list("wxyz"), ordered=False))
    model.fit(data, X.a + 2 * data.c.isin(["w", "y"]))
    row = data[data.c == "x"][:1]
    grid = product([row.a.item(), *VALUES["a"]], row.b, "xwyz")
    rows = pd.DataFrame(grid, columns=X.columns).astype(data.dtypes)
    outputs, costs = model.predict(rows), (rows.a - row.a.item()).abs() + (rows.c != "x")
    actions = {"a": ACTIONS["a"], "c": Action(values=list("zyxw"))}
    for threshold in np.quantile(outputs, [0.6, 0.8, 1], method="lower"):
        c = tl.counterfactual(model, row, actions=actions, threshold=threshold)
        assert c.optimal and c.cost == pytest.approx(costs[outputs >= threshold].min())
    if isinstance(model, xgboost.XGBModel) and not hasattr(xgboost.Booster, "get_categories"):
        return  # before version 3.1 it keeps no levels
    wider = row.assign(c=row.c.cat.add_categories("v"))
    with pytest.raises(ValueError, match="never saw 'v' in 'c'"):
        tl.counterfactual(model, wider, actions={"c": Action(values=["v"])}, threshold=9)
