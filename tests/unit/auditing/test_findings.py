"""The audit finds what was planted, and raises nothing where nothing was."""

import numpy as np
import pandas as pd
import polars
import pytest
from lightgbm import LGBMClassifier, LGBMRanker
from scipy import sparse
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import linear_model, metrics, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import threelenses as tl


def table(rows=1000, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd")), random


def loans(rows=1000, seed=0):
    X, random = table(rows, seed)
    return X, np.where(random.random(rows) < expit(2 * X.a + X.b - 1), "bad", "good")


def about(report, kind):
    return [set(concern.about) for concern in report.concerns if concern.kind == kind]


def test_a_true_model_raises_no_concern_and_its_numbers_are_right():
    X, random = table(3000)
    y = 2 * X.a + 1.5 * X.b + random.normal(size=3000)
    report = tl.audit(lambda r: 2 * r.a + 1.5 * r.b, X, y, by=random.choice(["x", "y"], 3000))
    assert report.concerns == []
    skill = report["score"].result.loc["Skill"]
    assert skill.low < 6.25 / 7.25 < skill.high < skill.low + 0.03
    assert report["importance"].result.estimate["a"] == pytest.approx(2 * 4 / 7.25, rel=0.05)
    assert "rises" in report["effects"].findings[0]
    assert "no interaction" in report["interactions"].description
    assert tl.audit is tl.audit and callable(tl.audit)


def test_it_finds_a_planted_leak_proxy_twin_and_interaction():
    X, random = table(4000)
    group = random.choice(["north", "south"], 4000)
    X["postcode"] = (group == "north") + random.normal(size=4000) / 3
    X["twin"] = X.c + random.normal(size=4000) / 10
    y = 1 * (2 * X.a * X.b + X.c + 2 * X.postcode + random.logistic(size=4000) / 2 > 1)

    def audited(X):
        model = LGBMClassifier(n_estimators=60, n_jobs=1, verbose=-1).fit(X[:3000], y[:3000])
        return tl.audit(model, X[3000:], y[3000:], by=group[3000:])

    report = audited(X)
    assert about(report, "interaction") == [{"a", "b"}]
    assert about(report, "proxy") == [{"postcode"}]
    assert about(report, "twins") == [{"c", "twin"}]
    assert about(report, "unequal rates") == [{"north", "south"}]
    assert about(report, "likely leak") == []
    leaky = audited(X.assign(letters=y * random.integers(1, 5, 4000)))
    assert about(leaky, "likely leak") == [{"letters"}]


def test_categories_that_share_their_main_split_are_twins():
    X, random = table()
    married = X.a > 0
    X["status"] = np.where(married, "married", random.choice(list("pqrs"), 1000))
    X["role"] = np.where(married, random.choice(list("hw"), 1000), random.choice(list("tu"), 1000))
    X["town"] = random.choice(list("xyz"), 1000)
    report = tl.audit(lambda r: 1.0 * (r.status == "married"), X[["status", "role", "town"]], X.a)
    assert about(report, "twins") == [{"status", "role"}]


def test_everyones_recourse_is_the_groups_weighted_by_size():
    X, y = loans(2000)
    model, by = linear_model.LogisticRegression().fit(X, y), np.where(X.b > 1, "high", "low")
    actions = {"a": tl.Action(values=[0.3])}
    step = tl.audit(model, X, y, by=by, wanted="good", actions=actions)["recourse"]
    sizes = pd.Series(by[model.predict(X) == "bad"]).value_counts(normalize=True)
    rate = sum(size * (step.result[g].status == "found").mean() for g, size in sizes.items())
    assert 0.1 < rate < 0.9 and f"outcome, {rate:.0%} (" in step.findings[0]


@pytest.mark.parametrize("weight", [None, "balanced"])
def test_class_weights_are_seen_as_poor_calibration(weight):
    model = linear_model.LogisticRegression(class_weight=weight).fit(*loans(3000))
    assert bool(about(tl.audit(model, *loans(2000, 1)), "poor calibration")) == bool(weight)


def test_overconfidence_is_seen_where_few_events_were_expected():
    model = linear_model.LogisticRegression().fit(*loans())
    model.coef_, model.intercept_ = 3 * model.coef_, 3 * model.intercept_
    assert about(tl.audit(model, *loans(300, 1)), "poor calibration")


def test_a_ranker_gets_no_score_but_its_features_are_still_put_in_order():
    X, _ = table(300)
    y = np.digitize(X.d, [-1, 0, 1])
    report = tl.audit(
        LGBMRanker(n_estimators=5, n_jobs=1, verbose=-1).fit(X, y, group=[30] * 10), X, y
    )
    assert "rank rows" in report.skipped["score"]
    assert next(iter(report["effects"].result)) == "d"


def test_a_curve_that_rests_on_impossible_rows_is_doubted():
    X, random = table()
    X["b"] = X.a + random.normal(size=1000) / 10
    report = tl.audit(lambda r: r.a + r.c + (r.a - r.b) ** 2, X, X.a + X.c)
    assert about(report, "doubtful curve") == [{"a", "b"}]


def test_a_curve_stops_short_of_a_lone_huge_value():
    X, random = table()
    X["gain"] = np.where(X.b > 1, random.integers(1, 20, 1000), 0)
    X.loc[0, "gain"] = 99_999
    step = tl.audit(lambda r: r.gain.clip(upper=20), X, X.gain.clip(upper=20) + X.a)["effects"]
    assert 15 < step.result["gain"].grid.max() < 20


def test_five_classes_are_all_scored_and_the_rarest_is_followed():
    X, random = table()
    y = np.array(list("vwxyz"))[np.digitize(X.a + random.normal(size=1000) / 2, [-1, 0, 0.6, 1.8])]
    model = linear_model.LogisticRegression().fit(X, y)
    report = tl.audit(model, X, y)
    assert "class “z”" in report.description
    actual = pd.get_dummies(y).astype(float)
    expected = metrics.r2_score(actual, model.predict_proba(X), multioutput="variance_weighted")
    assert report["score"].result.value["Skill"] == pytest.approx(expected)
    assert set(report.skipped) == {"stability", "groups", "proxies", "reasons", "recourse"}


def test_the_wanted_outcome_is_never_guessed():
    X, y = loans()
    model, actions = linear_model.LogisticRegression().fit(X, y), {"a": tl.Action(values=[-3.0])}
    assert "which outcome" in tl.audit(model, X, y, actions=actions).skipped["recourse"]
    for followed in ("good", "bad"):
        report = tl.audit(model, X, y, actions=actions, wanted="good", target_class=followed)
        found = report["recourse"].result["All"]
        assert set(model.predict(found.original)) == {"bad"}
        assert set(model.predict(found.rows)) == {"good"}
        assert "most often a (" in report["reasons"].description


def test_each_groups_rates_are_right_and_a_small_one_is_not_judged():
    X, y = loans()
    model = linear_model.LogisticRegression().fit(X, y)
    by = pd.Series(["few"] * 4 + [None] * 196 + ["many"] * 800, name="region")
    report = tl.audit(model, X, y, by=by, target_class="bad")
    missed = model.predict(X[200:])[y[200:] == "bad"] == "good"
    interval = binomtest(int(missed.sum()), len(missed)).proportion_ci(method="wilson")
    rates = report["groups"].result.loc["False negative rate"]
    assert list(rates.loc["many"]) == pytest.approx([missed.mean(), *interval])
    assert list(rates.index) == ["many", "(missing)"]
    assert about(report, "small group") == [{"few"}]
    assert "single rows" in tl.audit(model, X, y, by=X.index.map(str)).skipped["groups"]


def test_weights_count_and_a_weightless_row_does_not():
    X, y = loans()
    model, weights = linear_model.LogisticRegression().fit(X, y), np.arange(1000) % 3
    report = tl.audit(model, X, y, sample_weight=weights)
    expected = metrics.r2_score(y == "good", model.predict_proba(X)[:, 1], sample_weight=weights)
    assert report["score"].result.value["Skill"] == pytest.approx(expected)
    assert report.record["Rows audited"] == "666 weighted rows"


def test_what_cannot_be_done_truthfully_is_skipped():
    X, y = loans(300)
    frozen = CalibratedClassifierCV(FrozenEstimator(linear_model.LogisticRegression().fit(X, y)))
    assert "frozen" in tl.audit(frozen.fit(X, y), X, y, train=(X, y)).skipped["stability"]
    assert "no probabilities" in tl.audit(svm.LinearSVC().fit(X, y), X, y).skipped["calibration"]
    upper = linear_model.QuantileRegressor(quantile=0.9, alpha=0).fit(X[["a"]], X.a + X.b)
    report = tl.audit(upper, X, X.a + X.b)
    assert "quantile" in report.skipped["calibration"]
    expected = metrics.d2_pinball_score(X.a + X.b, upper.predict(X[["a"]]), alpha=0.9)
    assert report["score"].result.value["Skill"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, polars.DataFrame, "texts"])
def test_rows_may_come_in_any_form(form):
    X, y = loans(200)
    model = linear_model.LogisticRegression()
    if form == "texts":
        X, model = list(np.where(X.a > 0, "late", "paid")), make_pipeline(TfidfVectorizer(), model)
    else:
        X = form(X.to_dict("list") if form is polars.DataFrame else X.to_numpy())
    report = tl.audit(model.fit(X, y), X, y, train=(X, y), wanted="good")
    lone = {"interactions", "stability"} if form == "texts" else set()
    assert set(report.skipped) == {"groups", "proxies", "recourse", *lone}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "sex"}, "no column 'sex'"),
        ({"by": np.zeros(7)}, "give one each"),
        ({"wanted": "higher"}, "wanted must be one of 'bad', 'good'"),
        ({"train": 3}, "train must be"),
        ({"actions": {"e": tl.Action()}}, "no column 'e'"),
        ({"threshold": 50}, "from 0 to 1"),
    ],
)
def test_bad_input_is_refused_at_once(options, message):
    X, y = loans(50)
    with pytest.raises(ValueError, match=message):
        tl.audit(linear_model.LogisticRegression().fit(X, y), X, y, **options)
