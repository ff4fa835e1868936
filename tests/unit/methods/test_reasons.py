"""Principal reasons against a scorecard's gaps, and against Shapley values by definition."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.linear_model import LinearRegression

import threelenses as tl

NAMES = ["Debt", "Card use", "History"]
GROUP = pd.DataFrame([[30, 40, 30], [38, 36, 30]], columns=NAMES)
PEOPLE = pd.DataFrame([[20, 15, 20], [60, 5, 30], [50, 40, 35]], list("aab"), NAMES)


def points(rows):
    return rows.sum(axis=1, skipna=False)


def test_a_scorecards_reasons_are_its_largest_gaps():
    result = tl.reasons(points, PEOPLE, background=GROUP, direction="up", threshold=100, top=2)
    assert result.to_frame().to_numpy().tolist() == [
        ["found", "Card use", "Debt", ""],
        ["found", "Card use", "", ""],
        ["already met", "", "", ""],
    ]
    assert result.long().to_dict("list") == {
        "case": ["a", "a", "a"],
        "rank": [1, 2, 1],
        "feature": ["Card use", "Debt", "Card use"],
        "value": [15, 20, 5],
        "contribution": pytest.approx([-23, -14, -33]),
    }
    assert "Of 3 rows: 1 already met, 2 found." in repr(result)


def test_wanting_less_turns_the_reasons_round():
    result = tl.reasons(points, PEOPLE, background=GROUP, direction="down")
    assert list(result.listed) == [(), ("Debt",), ("Debt", "History", "Card use")]
    assert list(result.status) == ["none found", "found", "found"]


def test_rounding_error_is_no_reason():
    group = pd.DataFrame(np.random.default_rng(0).random((7, 3)), columns=NAMES)
    for direction in ["up", "down"]:
        result = tl.reasons(
            points, group.mean().to_frame().T, background=group, direction=direction
        )
        assert list(result.status) == ["none found"]


def test_weights_choose_the_reference_group():
    result = tl.reasons(points, PEOPLE, background=GROUP, direction="up", sample_weight=[0, 1])
    np.testing.assert_allclose(result.contributions, PEOPLE - GROUP.iloc[1], atol=1e-9)


@pytest.mark.parametrize(("wanted", "sign"), [("yes", 1), ("no", -1)])
def test_a_classifiers_reasons_follow_the_wanted_class(wanted, sign, people, encoded, brute_force):
    X, y = people
    model = encoded(LGBMClassifier(n_estimators=15, n_jobs=1, verbose=-1)).fit(X, y)
    rows, background = X[:8], X[100:120]
    result = tl.reasons(model, rows, background=background, target_class=wanted)
    refused = model.predict(rows) != wanted
    assert list(result.status == "already met") == list(~refused)
    values = sign * brute_force(
        lambda rows: model.predict(rows, raw_score=True), rows[refused], background
    )
    np.testing.assert_allclose(result.contributions[refused], values, atol=1e-9)
    expected = [tuple(X.columns[i] for i in v.argsort() if v[i] < -1e-9) for v in values]
    assert list(result.listed[refused]) == expected


def test_sampling_lists_no_feature_that_does_nothing():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(22, 14)))
    X.iloc[:2, :2] = -3, 2
    result = tl.reasons(lambda X: X[0] - X[1], X[:2], background=X[2:], direction="up")
    assert not result.exact
    assert list(result.listed) == [(0, 1), (0, 1)]


def test_an_awkward_row_stops_no_other():
    rows = PEOPLE.assign(History=[20, np.nan, 35])
    result = tl.reasons(points, rows, background=GROUP, direction="up", threshold=100)
    assert list(result.status) == ["found", "failed", "already met"]
    assert "not finite" in result.note.iloc[1]


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_matrix])
def test_tables_without_names(form):
    model = LinearRegression().fit(np.eye(4, 3), [1, 1, 1, 0])
    rows, group = form(PEOPLE.to_numpy()), form(GROUP.to_numpy())
    result = tl.reasons(model, rows, background=group, direction="up", threshold=100)
    assert list(result.listed) == [(1, 0, 2), (1,), ()]


def test_a_faulty_request_is_an_error(people, encoded):
    X, y = people
    model = encoded(LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1)).fit(X, y)
    with pytest.raises(ValueError, match="which outcome people want: target_class"):
        tl.reasons(model, X, background=X)
    with pytest.raises(ValueError, match="which outcome people want: direction"):
        tl.reasons(points, PEOPLE, background=GROUP)
    with pytest.raises(ValueError, match="not finite"):
        tl.reasons(points, PEOPLE, background=GROUP * np.nan, direction="up", threshold=100)
    with pytest.raises(ValueError, match="top must be"):
        tl.reasons(points, PEOPLE, background=GROUP, direction="up", top=0)
