"""Many rows' counterfactuals against the search for one row, and against brute force."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import threelenses as tl
from helpers.recourse_cases import CHOICES, CLASSIFIERS, QUIET, every_row, linear
from threelenses import Action
from threelenses.methods.counterfactual import many


def assert_as_alone(result, model, X, **options):
    assert len(result.answers) == len(X) > 0
    for i, answer in enumerate(result.answers):
        alone = tl.counterfactual(model, X.iloc[[i]], **options)
        assert (answer.status, answer.optimal) == (alone.status, alone.optimal)
        assert answer.cost == pytest.approx(alone.cost, rel=1e-12)
        assert answer.before == pytest.approx(alone.before)
        if answer.row is not None:
            assert answer.row.dtypes.equals(X.dtypes)
            assert list(answer.row.index) == [X.index[i]]


@pytest.fixture
def shared_only(monkeypatch):
    """Fail any row that falls back on a search of its own."""
    monkeypatch.setattr(many, "search", None)


@pytest.mark.parametrize(
    ("name", "wanted", "power"),
    [
        # By default each classifier gets one of the two requests, alternately.
        pytest.param(name, *request, marks=pytest.mark.slow if (index + offset) % 2 else ())
        for index, name in enumerate(CLASSIFIERS)
        for offset, request in enumerate([("yes", 1), ("no", 2)])
    ],
)
def test_each_row_matches_its_own_search_and_brute_force(
    name, wanted, power, people, encoded, monkeypatch
):
    monkeypatch.setattr(many, "POOL_ROWS", 7)
    X, y = people
    model, X = encoded(CLASSIFIERS[name]()).fit(X, y), X[:12]
    options = {"actions": CHOICES, "target_class": wanted, "cost": f"l{power}"}
    result = tl.counterfactuals(model, X, **options)
    assert_as_alone(result, model, X, **options)
    for i in range(len(X)):
        rows, costs, _ = every_row(X.iloc[[i]], CHOICES, power)
        least = costs[model.predict(rows) == wanted].min(initial=np.inf)
        assert result.cost.iloc[i] == pytest.approx(least)
    assert (model.predict(result.rows) == wanted).all()


@pytest.mark.parametrize(
    ("name", "sparse"),
    [*product(["logistic", "tree", "forest", "lightgbm"], [False, True]), ("histogram", False)],
)
def test_linear_and_tree_models_share_the_work(name, sparse, people, encoded, shared_only):
    X, y = people
    model = encoded(CLASSIFIERS[name](), sparse).fit(X, y)
    actions = {name: CHOICES[name] for name in ["age", "job"]}
    options = {"actions": actions, "target_class": "yes", "threshold": 0.62}
    result = tl.counterfactuals(model, X[:25], **options)
    assert set(result.status) == {"found", "already met", "none exists"}
    assert_as_alone(result, model, X[:25], **options)


@pytest.mark.parametrize("direction", ["up", "down"])
@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(), LGBMClassifier(**QUIET), RandomForestClassifier(5, random_state=0)],
)
def test_several_classes(estimator, direction, people, encoded):
    X, _ = people
    model = encoded(estimator).fit(X, pd.qcut(X.pay + X.age / 20, 5, labels=False))
    options = {"actions": CHOICES, "target_class": 2, "direction": direction}
    assert_as_alone(tl.counterfactuals(model, X[:10], **options), model, X[:10], **options)


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(**QUIET),
        HistGradientBoostingClassifier(max_iter=15, categorical_features="from_dtype"),
    ],
)
def test_native_categories_and_gaps(model, people, shared_only):
    X, y = people
    X = X.assign(job=X.job.mask(X.age % 5 == 0).astype("category"), pay=X.pay.mask(X.age % 4 == 0))
    options = {"actions": CHOICES, "target_class": "yes"}
    result = tl.counterfactuals(model.fit(X, y), X[:30], **options)
    assert_as_alone(result, model, X[:30], **options)


@pytest.mark.parametrize("direction", ["up", "down"])
def test_exact_ties_with_the_threshold(direction):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (30, 3)), columns=list("abc"))
    model = linear({"a": 0.1, "b": 0.2, "c": 0.3})
    actions = dict.fromkeys("ab", Action(low=0, high=9))
    options = {"actions": actions, "threshold": 2.4, "direction": direction}
    assert_as_alone(tl.counterfactuals(model, X, **options), model, X, **options)


def test_ranges_and_functions():
    X, model = pd.DataFrame({"a": [1.0, 4.0, 6.0], "b": [0.0, -9, 0]}), linear({"a": 2, "b": 1})
    options = {"actions": {"a": Action(low=0, high=8)}, "threshold": 10, "direction": "up"}
    for predictor, none in [(model, "none exists"), (lambda X: model.predict(X), "none found")]:
        result = tl.counterfactuals(predictor, X, **options)
        assert list(result.status) == ["found", none, "already met"]
        assert list(result.cost) == pytest.approx([4, np.inf, 0], rel=1e-3)


def test_a_row_that_the_model_refuses_stops_no_other():
    X = pd.DataFrame({"a": [1, 2, 9, 3], "b": [0, np.nan, 0, 0]}, index=list("xxyz"))
    given = X.copy()
    actions = {"a": Action(low=0, high=9)}
    result = tl.counterfactuals(
        linear({"a": 1, "b": 1}), X, actions=actions, threshold=4.5, direction="up"
    )
    table = result.to_frame()
    assert table.index.equals(X.index)
    assert list(table.Status) == ["found", "failed", "already met", "found"]
    assert list(table.Changes) == ["a: 1 → 5", "", "", "a: 3 → 5"]
    np.testing.assert_array_equal(table.Cost, [4, np.nan, 0, 2])
    assert ["NaN" in note for note in table.Note] == [False, True, False, False]
    assert "Of 4 rows: 1 already met, 1 failed, 2 found." in repr(result)
    pd.testing.assert_frame_equal(X, given)


def test_a_missing_value_with_no_up_or_down_is_locked_for_that_row():
    X = pd.DataFrame({"a": [1, np.nan, 1], "b": 0, "grade": ["low", "low", "odd"]})
    actions = {
        "a": Action(values=range(9), direction="up"),
        "b": Action(low=0, high=9, scale=0.5),
        "grade": Action(values=["low", "high"], ordered=True),
    }
    result = tl.counterfactuals(
        lambda X: X.a.fillna(0) + X.b, X, actions=actions, threshold=3, direction="up"
    )
    assert list(result.status) == ["found", "found", "failed"]
    assert list(result.changed) == [("a",), ("b",), ()]
    assert list(result.cost[:2]) == [2, 6]
    assert result.note[1] == "Missing, and so locked: 'a'."
    assert "must include 'odd'" in result.note[2]


def test_a_faulty_request_is_an_error(people, encoded):
    X, y = people
    model, sums = encoded(LogisticRegression()).fit(X, y), linear({"pay": 1})
    with pytest.raises(ValueError, match="which outcome people want: target_class"):
        tl.counterfactuals(model, X, actions=CHOICES)
    with pytest.raises(ValueError, match="which outcome people want: direction"):
        tl.counterfactuals(sums, X, actions={}, threshold=1)
    with pytest.raises(ValueError, match="never saw 'pilto'"):
        tl.counterfactuals(model, X, actions={"job": Action(values=["pilto"])}, target_class="yes")
    with pytest.raises(ValueError, match="NaN"):
        tl.counterfactuals(sums, X[:3].assign(pay=np.nan), actions={}, threshold=1, direction="up")


def test_nothing_to_change():
    X = pd.DataFrame({"a": [0.0, 2.0]})
    result = tl.counterfactuals(linear({"a": 1}), X, actions={}, threshold=1, direction="up")
    assert list(result.status) == ["none exists", "already met"]
    assert result.rows.empty
    assert "take the prediction to 1 or more" in result.description
