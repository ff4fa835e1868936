"""Counterfactuals against exhaustive search, closed forms and the book's house."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.optimize import minimize
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from helpers.recourse_cases import CHOICES, CLASSIFIERS, QUIET, every_row, linear
from threelenses import Action
from threelenses.methods.counterfactual import pairs


def one(**values):
    return pd.DataFrame([values], index=["case"])


def assert_cheapest(c, costs, accepted):
    assert c.cost == pytest.approx(costs[accepted].min(initial=np.inf), rel=1e-6)
    assert c.optimal == accepted.any()
    assert (c.status == "none exists") == (c.row is None) == (not accepted.any())


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_finite_choices_match_exhaustive_search(name, people, encoded, monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK", 60 if name != "logistic" else 1000)
    monkeypatch.setattr(pairs, "CORNER", 2)
    X, y = people
    model = encoded(CLASSIFIERS[name]()).fit(X, y)
    for i, (power, target) in enumerate(product([1, 2], ["no", "yes", "yes"])):
        row = X.iloc[[i]]
        actions = {name: a for j, (name, a) in enumerate(CHOICES.items()) if j != i}
        rows, costs, _ = every_row(row, actions, power)
        chances = model.predict_proba(rows)[:, int(target == "yes")]
        threshold = [0.5, 0.25, 0.75][i % 3]
        up = chances[0] < threshold
        c = tl.counterfactual(
            model,
            row,
            actions=actions,
            threshold=threshold,
            cost=f"l{power}",
            target_class=target,
            direction="up" if up else "down",
        )
        assert_cheapest(c, costs, (chances >= threshold) == up)
        if c.row is not None:
            assert c.row.dtypes.equals(row.dtypes) and c.row.index.equals(row.index)
            assert (rows == c.row.iloc[0]).all(axis=1).any()
            assert c.prediction == model.predict_proba(c.row)[0, int(target == "yes")]


@pytest.mark.parametrize("seed", range(16))
def test_integer_programme_matches_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    model = linear(dict(zip("abc", random.normal(size=3) * [0.05, 1, 1], strict=True)))
    row = one(a=int(random.integers(-40, 290)), b=0, c=0.5)
    actions = {
        "a": Action(low=0, high=250, scale=random.uniform(5, 40)),
        "b": Action(low=-3, high=3),
        "c": Action(values=[-2.0, 1.0, 2.5], scale=2),
    }
    power, up = 1 + seed % 2, seed % 4 < 2
    rows, costs, _ = every_row(row, actions, power)
    outputs = model.predict(rows)
    threshold = outputs[0] + random.uniform(0, 6) * (1 if up else -1)
    c = tl.counterfactual(
        model,
        row,
        actions=actions,
        threshold=threshold,
        cost=f"l{power}",
        direction="up" if up else "down",
    )
    assert_cheapest(c, costs, (outputs >= threshold) == up)


@pytest.mark.parametrize("seed", range(10))
def test_mixed_actions_match_an_optimiser_run_on_every_choice(seed):
    random = np.random.default_rng(seed)
    w, scales, power = random.uniform(0.5, 2, 3), random.uniform(0.5, 2, 3), 1 + seed % 2
    actions = {
        "a": Action(low=0, high=1.5, scale=scales[0]),
        "b": Action(low=1, high=4, scale=scales[1]),  # the present value is outside
        "c": Action(values=[0, 1, 3], scale=scales[2]),
    }
    threshold, best = random.uniform(0.2, 4), np.inf
    for b, c in product([(0, 0), (1, 4)], [0, 1, 3]):
        run = minimize(
            lambda x: ((x / scales) ** power).sum(),
            [1.5, b[1], c],
            bounds=[(0, 1.5), b, (c, c)],
            constraints={"type": "ineq", "fun": lambda x: x @ w - threshold},
            tol=1e-10,
        )
        if run.x @ w > threshold - 1e-7:
            best = min(best, run.fun ** (1 / power))
    model, row = linear(dict(zip("abc", w, strict=True))), one(a=0.0, b=0.0, c=0)
    found = tl.counterfactual(model, row, actions=actions, threshold=threshold, cost=f"l{power}")
    assert found.optimal and found.cost == pytest.approx(best, abs=1e-5)


def test_the_valid_edits_of_the_house_chapter():
    model = linear({"size": 15, "age": -2, "distance": -5, "renovated": 20}, 100)
    house = one(size=25.0, age=5.0, distance=8.0, renovated=1)
    free = dict.fromkeys(["size", "age", "distance"], Action(low=0))
    free["renovated"] = Action(values=[0, 1])

    def edit(cost, *locked, row=house):
        actions = {name: action for name, action in free.items() if name not in locked}
        c = tl.counterfactual(model, row, actions=actions, threshold=500, cost=cost)
        return (c.row - row).iloc[0].to_numpy() if c.optimal else c.status

    assert edit("l2") == pytest.approx(np.array([15, -2, -5, 0]) * 55 / 254, abs=1e-5)
    assert edit("l2", "age") == pytest.approx([3.3, 0, -1.1, 0], abs=1e-5)
    assert edit("l1") == pytest.approx([55 / 15, 0, 0, 0], abs=1e-5)
    assert list(edit("l2", "age", "distance", row=house.astype(int))) == [4, 0, 0, 0]
    assert edit("l2", "size") == "none exists"


@pytest.mark.parametrize("name", ["logistic", "lightgbm"])
def test_alternatives_are_the_cheapest_with_other_features(name, people, encoded):
    X, y = people
    model = encoded(CLASSIFIERS[name]()).fit(X, y)
    row = X[model.predict(X) == "no"].iloc[[0]]
    rows, costs, changed = every_row(row, CHOICES)
    left = model.predict_proba(rows)[:, 1] >= 0.5
    c = tl.counterfactual(model, row, actions=CHOICES, alternatives=10)
    assert c.alternatives
    for answer in (c, *c.alternatives):
        assert_cheapest(answer, costs, left)
        left &= ~changed[:, np.isin(list(CHOICES), answer.changed)].all(axis=1)
    assert not left.any()


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64"])
@pytest.mark.parametrize("threshold", [0.504, 1 / 3, 1e-9 / 3])
@pytest.mark.parametrize("model", [linear({"x": 1}), lambda rows: rows.x])
def test_the_row_shown_is_the_row_verified(model, threshold, dtype):
    row = one(x=0.0).astype(dtype)
    c = tl.counterfactual(model, row, actions={"x": Action(low=0, high=1)}, threshold=threshold)
    shown = c.preview().loc["x", "Change to"]
    assert shown in repr(c) and shown in c._repr_html_() and c.row.x.dtype == dtype
    assert threshold <= float(one(x=float(shown)).astype(dtype).x.iloc[0]) < threshold + 1e-4


def test_locks_bounds_and_directions_hold_whatever_the_model_rewards():
    weights = {"age": 5, "income": 1, "school": -9}
    row = one(age=30, income=20.0, school=12)
    actions = {"income": Action(high=70), "school": Action(low=0, high=20, direction="up")}
    for model in (linear(weights), lambda rows: rows @ pd.Series(weights)):
        c = tl.counterfactual(model, row, actions=actions, threshold=100)
        assert list(c.row.iloc[0]) == pytest.approx([30, 58, 12], abs=1e-3)
        c = tl.counterfactual(model, row, actions=actions, threshold=113)
        assert c.row is None and c.status == ("none found" if callable(model) else "none exists")
    assert row.equals(one(age=30, income=20.0, school=12))


@pytest.mark.parametrize("action", [Action(), Action(low=0, high=10)])
def test_a_stump_is_crossed_just_past_its_split(action):
    stump = DecisionTreeRegressor().fit(pd.DataFrame({"x": [4.0, 6.0]}), [0, 1])
    c = tl.counterfactual(stump, one(x=2.0), actions={"x": action}, threshold=1)
    assert 5 < c.row.x.iloc[0] < 5.001 and not c.optimal


def test_many_continuous_features_get_close_to_the_optimum():
    row = pd.DataFrame(np.zeros((1, 12)))
    actions = dict.fromkeys(row, Action(low=-1, high=1))
    c = tl.counterfactual(lambda X: X.sum(axis=1), row, actions=actions, threshold=9, cost="l2")
    assert c.cost < 1.05 * 9 / 12**0.5 and c.row.abs().max(axis=None) <= 1


def test_linearity_comes_from_the_structure(numbers):
    X, y = numbers
    options = {"actions": dict.fromkeys(X, Action(low=-9, high=9)), "threshold": 8}
    for step, proved in [(StandardScaler(), True), (PCA(), True), (MinMaxScaler(clip=True), False)]:
        model = make_pipeline(step, LinearRegression()).fit(X, y)
        assert tl.counterfactual(model, X[:1], **options).optimal == proved
    assert tl.counterfactual(PoissonRegressor().fit(X, np.exp(y / 4)), X[:1], **options).optimal
    assert tl.counterfactual(LinearSVC().fit(X, y > 0), X[:1], **options).optimal


def test_a_missing_value_may_be_kept_or_filled(numbers):
    X, y = numbers
    model = LGBMRegressor(**QUIET).fit(X.mask(X.abs() < 0.2), y)
    row = one(x0=np.nan, x1=0.5, x2=np.nan)
    actions = dict.fromkeys(["x0", "x1"], Action(values=[-1.0, 1.0, 2.0]))
    rows, costs, _ = every_row(row, actions)
    outputs = model.predict(rows)
    for threshold in np.unique(outputs):
        c = tl.counterfactual(model, row, actions=actions, threshold=threshold)
        assert_cheapest(c, costs, outputs >= threshold)


def test_categorical_columns_and_several_classes(people):
    X = people[0].astype({"job": "category"})
    model = LGBMClassifier(**QUIET).fit(X, np.digitize(X.pay + (X.job == "pilot"), [0, 1]))
    row = X[X.pay < -1].iloc[[0]]
    rows, costs, _ = every_row(row, CHOICES)
    c = tl.counterfactual(model, row, actions=CHOICES, target_class=2)
    assert_cheapest(c, costs, model.predict_proba(rows.astype(X.dtypes))[:, 2] >= 0.5)
    assert c.row.dtypes.equals(X.dtypes)


def test_ordered_categories_cost_by_the_rung():
    actions = {"grade": Action(values=list("abcd"), ordered=True, direction="up", scale=2)}
    c = tl.counterfactual(
        lambda rows: rows.grade.isin(["a", "d"]), one(grade="b"), actions=actions, threshold=1
    )
    assert (c.row.grade.iloc[0], c.cost) == ("d", 1)


def test_huge_searches_are_solved_from_structure_or_refused(numbers):
    X, y = numbers
    options = {"actions": dict.fromkeys(X, Action(values=np.linspace(-3, 3, 601))), "threshold": 5}
    for model in (LinearRegression().fit(X, y), LGBMRegressor(**QUIET).fit(X, y)):
        assert tl.counterfactual(model, X[:1], **options).optimal
        with pytest.raises(ValueError, match=r"combinations.*Lock a column"):
            tl.counterfactual(model.predict, X[:1], **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": {"wage": Action()}}, "no column 'wage'"),
        ({"actions": {"age": [20, 30]}}, "must be an Action"),
        ({"actions": {"age": Action(values=[20.5])}}, "cannot hold 20.5"),
        ({"actions": {"job": Action(low=0)}}, "does not hold numbers"),
        ({"actions": {"job": Action(values=["piolt"])}}, "never saw 'piolt'"),
        ({"actions": {"pay": Action(values=[np.nan])}}, "missing value"),
        ({"actions": ["age"]}, "must be a dict"),
        ({"threshold": 50}, "from 0 to 1"),
        ({"cost": "l3"}, "cost must be one of"),
        ({"row": pd.Series([1])}, "double brackets"),
        ({"row": pd.DataFrame(0, [1, 2], list(CHOICES))}, "one row, not 2"),
    ],
)
def test_bad_requests_are_explained(options, message, people, encoded):
    X, y = people
    request = {"model": encoded(LogisticRegression()).fit(X, y), "row": X[:1], "actions": CHOICES}
    with pytest.raises((TypeError, ValueError), match=message):
        tl.counterfactual(**request | options)


@pytest.mark.parametrize(
    "options",
    [
        {"scale": 0},
        {"low": 2, "high": 1},
        {"values": []},
        {"values": "Sales"},
        {"direction": "+"},
        {"values": [1], "low": 0},
        {"values": range(10**12)},
        {"low": np.nan},
    ],
)
def test_bad_actions_are_refused(options):
    with pytest.raises((TypeError, ValueError)):
        Action(**options)


@pytest.mark.parametrize(
    ("now", "dtype", "action", "expected"),
    [
        (None, "Int64", Action(low=0, high=3), 3),
        (None, "float64", Action(low=0, high=3), 3),
        (1, "uint8", Action(), 3),
        (1, "object", Action(low=0, high=9), 3),
        (1, "category", Action(values=[1]), None),
        (1.0, "float64", Action(low=5, high=5), 5),
        (1.0, "float64", Action(low=2, direction="down"), None),
    ],
)
def test_unusual_columns_keep_their_dtype(now, dtype, action, expected):
    row = one(x=now).astype(dtype)
    model = make_pipeline(SimpleImputer(), linear({"x": 1})).set_output(transform="pandas")
    model[0].fit(one(x=0.0))
    c = tl.counterfactual(model, row, actions={"x": action}, threshold=3)
    if expected is None:
        assert c.status == "none exists" and "None exists" in repr(c)
    else:
        assert c.optimal and c.row.x.iloc[0] == expected and c.row.dtypes.equals(row.dtypes)


def test_nothing_to_change_and_nothing_to_gain(numbers):
    X, y = numbers[0].to_numpy(), numbers[1]
    flat = LGBMRegressor(**QUIET).fit(X, 0 * y)
    for actions in ({}, {0: Action(values=[1.0, 2.0])}):
        assert tl.counterfactual(flat, X[:1], actions=actions, threshold=1).status == "none exists"
        assert tl.counterfactual(flat, X[:1], actions=actions, threshold=0).status == "already met"
