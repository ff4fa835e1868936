"""The H statistic against closed forms, and against scikit-learn's partial dependence."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBRegressor

import threelenses as tl
from threelenses.methods import interactions
from threelenses.models import model as model_module

CORNERS = pd.DataFrame(product([-1, 1], repeat=4), columns=list("abcd"))


@pytest.mark.parametrize("batch_rows", [1, 7, 1000])
def test_it_matches_the_closed_form_in_batches_of_any_size(monkeypatch, batch_rows):
    monkeypatch.setattr(model_module, "BATCH_ROWS", batch_rows)
    found = tl.interaction_strength(lambda r: 4 * r.a + 3 * r.a * r.b + 12 * r.c, CORNERS)
    np.testing.assert_allclose(found.pairs.loc[("a", "b")], [3, 3 / 5])
    np.testing.assert_allclose(found.features.H, [3 / 13, 3 / 13, 0, 0])
    assert list(found.features.index) == list("abcd")
    assert (found.pairs["size"].iloc[1:] == 0).all()
    assert np.isnan(found.pairs.H["b", "d"])


def test_size_tells_a_weak_pair_from_a_strong_one():
    found = tl.interaction_strength(lambda r: r.a * (4 + 3 * r.b) + r.c * r.d / 1000, CORNERS)
    assert found.pairs.index[0] == ("a", "b")
    np.testing.assert_allclose(found.pairs.loc[("c", "d")], [0.001, 1])


def test_a_three_way_interaction_shows_only_against_the_rest():
    found = tl.interaction_strength(lambda r: r.a * r.b * r.c, CORNERS)
    np.testing.assert_allclose(found.features.H, [1, 1, 1, 0])
    assert (found.pairs["size"] == 0).all()


def test_it_matches_scikit_learns_partial_dependence_with_ties():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (30, 3)) / 2, columns=list("abc"))
    model = RandomForestRegressor(3, random_state=0).fit(X, X.a * X.b + X.c)

    def at_rows(*names):
        found = partial_dependence(model, X, list(names), method="brute")
        grids = zip(found["grid_values"], names, strict=True)
        values = found["average"][0][tuple(np.searchsorted(g, X[n]) for g, n in grids)]
        return values - values.mean()

    def h(joint, separate):
        return np.sqrt(((joint - separate) ** 2).sum() / (joint**2).sum())

    found = tl.interaction_strength(model, X, features=["a"], pairs=[("a", "b")])
    a = at_rows("a")
    assert found.pairs.H["a", "b"] == pytest.approx(h(at_rows("a", "b"), a + at_rows("b")))
    assert found.features.H["a"] == pytest.approx(h(at_rows(*"abc"), a + at_rows("b", "c")))


def test_missing_is_one_more_value():
    X = pd.DataFrame({"a": pd.Categorical(["x", "x", None, None]), "b": [-1, 1, -1, 1]}, [0] * 4)
    found = tl.interaction_strength(lambda r: np.where(r.a.isna(), r.b, -r.b), X)
    np.testing.assert_allclose(found.to_frame(), 1)


@pytest.mark.parametrize(("classes", "additive"), [(2, None), (3, "score")])
def test_a_logistic_pipeline_interacts_only_as_a_probability(classes, additive):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.normal(size=40), "kind": random.choice(list("xyz"), 40), "id": 1})
    y = np.digitize(X.a + (X.kind == "x"), [0, 1][: classes - 1])
    X.loc[0, "a"] = np.nan
    steps = make_column_transformer((SimpleImputer(), ["a"]), (OneHotEncoder(), ["kind"]))
    model = make_pipeline(steps, LogisticRegression()).fit(X, y)
    found = tl.interaction_strength(model, X, target_class=1, scale=additive)
    assert list(found.features.index) == ["a", "kind"]
    assert (found.to_frame() == 0).all(axis=None)
    assert tl.interaction_strength(model, X, target_class=1, scale="probability").pairs.H.min() > 0


def test_the_default_sample_keeps_to_its_budget_and_is_declared(monkeypatch):
    monkeypatch.setattr(interactions, "PREDICTIONS", 50_000)
    X, asked = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 10))), []

    def model(rows):
        asked.append(len(rows))
        return rows[7] * rows[9]

    found = tl.interaction_strength(model, X)
    assert sum(asked) < (10 + 3 * 10) * 50**2 + (3 * 10 + 2) * len(X)
    assert found.pairs.index[0] == (7, 9)
    assert "samples of 50 from 500 rows, for 10 pairs" in repr(found)
    assert found.pairs.equals(tl.interaction_strength(model, X).pairs)
    assert not found.pairs.equals(tl.interaction_strength(model, X, seed=1).pairs)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "rare",
    [lambda r: r.flag, lambda r: r.u.between(0.5, 0.503)],
    ids=["flag", "narrow range"],
)
def test_an_interaction_in_a_few_rows_is_not_missed_beside_a_larger_one(rare, seed):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(20_000, 3)), columns=["x", "a", "b"])
    X = X.assign(u=random.random(len(X)), flag=np.arange(len(X)) < 60)
    on = rare(X)
    truth = np.std(100 * (on - on.mean()) * (X.x - X.x.mean()))
    name = "flag" if on.equals(X.flag) else "u"
    found = tl.interaction_strength(
        lambda r: 100 * rare(r) * r.x + 1000 * r.a * r.b, X, pairs=[(name, "x")], seed=seed
    )
    np.testing.assert_allclose(found.to_frame().Size, truth, rtol=0.15)


@pytest.mark.parametrize("learner", [LGBMRegressor(verbose=-1), XGBRegressor(max_depth=4)])
def test_reading_the_trees_gives_the_sizes_that_predicting_gives(learner):
    X = pd.DataFrame(np.random.default_rng(0).integers(9, size=(2000, 3)), columns=list("abc"))
    X["flag"] = 1 * (np.arange(len(X)) < 30)
    model = learner.set_params(n_jobs=1).fit(X.assign(c=0), X.a * X.b + 20 * X.flag * X.a)
    options = {"pairs": [("a", "b"), ("a", "flag"), ("a", "c")], "max_rows": 200}
    read, predicted = (tl.interaction_strength(m, X, **options) for m in (model, model.predict))
    np.testing.assert_allclose(read.to_frame().Size, predicted.to_frame().Size, rtol=1e-4)
    assert read.features["size"]["c"] == read.pairs["size"]["a", "c"] == 0


def test_the_standard_error_is_the_scatter_between_samples():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=["a", "b"])
    weights = np.exp(X.a)
    a, b = (X[name] - np.average(X[name], weights=weights) for name in X)
    truth = np.sqrt(np.cov(a * b, aweights=weights, ddof=0))
    options = {"features": ["a"], "pairs": [], "max_rows": 80, "sample_weight": weights}
    runs = [tl.interaction_strength(lambda r: r.a * r.b, X, seed=s, **options) for s in range(30)]
    misses = np.array([run.features["size"]["a"] - truth for run in runs])
    stated = np.mean([run.feature_errors["a"] for run in runs])
    assert 0.5 * stated < np.sqrt(np.mean(misses**2)) < 1.3 * stated < 0.2 * truth
    assert tl.interaction_strength(lambda r: r.a * r.b, CORNERS).pair_errors.max() == 0


def test_a_result_with_no_pairs_still_prints():
    assert "a with the rest" in repr(tl.interaction_strength(lambda r: r.a, CORNERS[["a"]]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "ab"}, "features must list"),
        ({"features": []}, "features must list"),
        ({"features": ["z"]}, "has no column 'z'"),
        ({"pairs": ("a", "b")}, "pairs must list"),
        ({"pairs": [("a", "a")]}, "pairs must list"),
        ({"pairs": [("a", "z")]}, "has no column 'z'"),
        ({"max_rows": 1}, "max_rows must be"),
        ({"X": CORNERS.iloc[:1]}, "one row"),
    ],
)
def test_what_is_undefined_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        tl.interaction_strength(lambda r: r.a, **{"X": CORNERS} | options)


def test_the_rows_that_were_used_are_named():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), range(10, 100), ["a", "b"])
    found = tl.interaction_strength(lambda r: r.a * r.b, X, features=["a"], pairs=[], max_rows=20)
    assert len(found.rows) == found.sample_size == 20
    assert found.rows.isin(X.index).all()
