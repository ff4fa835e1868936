"""Conditional and drop-and-refit importance, against closed forms and refits by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import threelenses as tl
from threelenses.datasets.penalty import logistic_regression
from threelenses.methods.importance import permutation
from threelenses.methods.importance.donors import donors

MSE = "neg_mean_squared_error"


def normals(n, seed, rho=0.8):
    covariance = [[1, rho, 0], [rho, 1, 0], [0, 0, 1]]
    values = np.random.default_rng(seed).multivariate_normal([0] * 3, covariance, n)
    X = pd.DataFrame(values, columns=list("abc"))
    return X, X.sum(axis=1)


def messy(n, seed):
    random = np.random.default_rng(seed)
    kind = random.choice(["p", "q", "r"], n)
    X = pd.DataFrame(
        {
            "kind": pd.Categorical(kind),
            "twin": pd.Categorical(np.char.upper(kind)),
            "body size": np.where(random.random(n) < 0.1, np.nan, random.normal(size=n)),
            "count": pd.array(random.integers(5, size=n), dtype="Int64"),
        },
        index=random.integers(50, size=n),
    )
    level = X["body size"].fillna(0) + (kind == "p") + random.normal(0, 0.5, n)
    return X, pd.cut(level, [-np.inf, -0.2, 0.8, np.inf], labels=["low", "mid", "high"])


def named_pipeline(categories=("kind", "twin")):
    encoder = make_column_transformer(
        (OneHotEncoder(), list(categories)), (SimpleImputer(add_indicator=True), ["body size"])
    )
    return make_pipeline(encoder, LogisticRegression())


def test_conditional_matches_twice_the_leftover_variance():
    X, y = normals(6000, 0)
    model = LinearRegression().fit(X, y)
    values = tl.importance(model, X, y, measure="conditional", scoring=MSE).values
    assert values[list("abc")].to_numpy() == pytest.approx([0.72, 0.72, 2], rel=0.08)


@pytest.mark.parametrize(("group", "expected"), [("ab", 7.2), ("abc", 9.2)])
def test_an_independent_group_is_shuffled_freely(group, expected):
    X, y = normals(4000, 0)
    options = {"measure": "conditional", "scoring": MSE, "groups": {"g": list(group)}}
    result = tl.importance(lambda rows: rows.sum(axis=1), X, y, **options)
    assert result.values["g"] == pytest.approx(expected, rel=0.08)


def test_donors_stay_in_their_leaf_and_never_give_to_themselves():
    leaves = np.array([5, 2, 5, 9, 2, 5, 5])
    order = donors(leaves, np.random.default_rng(0))
    assert sorted(order) == list(range(7))
    assert (leaves[order] == leaves).all()
    assert list(np.flatnonzero(order == np.arange(7))) == [3]


def test_a_column_that_the_model_drops_is_not_conditioned_on():
    X, y = messy(400, 0)
    values = tl.importance(named_pipeline(["kind"]).fit(X, y), X, y, measure="conditional").values
    assert values["twin"] == values["count"] == 0
    assert values["kind"] > 0.1


def test_refit_matches_the_leftover_variance():
    train, (X, y) = normals(5000, 0), normals(5000, 1)
    model = LinearRegression().fit(*train)
    result = tl.importance(model, X, y, measure="refit", train=train, scoring=MSE)
    assert result.values[list("abc")].to_numpy() == pytest.approx([0.36, 0.36, 1], rel=0.06)
    assert result.std is None


@pytest.mark.parametrize(
    "learner",
    [
        logistic_regression(alpha=0, solver="newton-cholesky"),
        QuadraticDiscriminantAnalysis(),
        make_pipeline(StandardScaler(), LogisticRegression()),
        LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1),
    ],
)
@pytest.mark.parametrize("arrays", [False, True])
def test_refit_equals_dropping_by_hand(learner, arrays):
    (A, a), (X, y) = normals(300, 0), normals(200, 1)
    a, y = (target + np.random.default_rng(2).normal(size=len(target)) > 0 for target in (a, y))
    model = clone(learner).fit(A, a)
    less = clone(learner).fit(A[["a", "b"]], a).predict_proba(X[["a", "b"]])
    expected = log_loss(y, less) - log_loss(y, model.predict_proba(X))
    if arrays:
        A, X, a, y = A.to_numpy(), X.to_numpy(), a.to_numpy(), y.to_numpy()
        model = clone(learner).fit(A, a)
    result = tl.importance(model, X, y, measure="refit", train=(A, a), scoring="neg_log_loss")
    assert result.values[2 if arrays else "c"] == pytest.approx(expected)


@pytest.mark.parametrize("measure", ["conditional", "refit"])
@pytest.mark.parametrize(
    "learner",
    [
        named_pipeline(),
        LGBMClassifier(n_estimators=20, num_leaves=5, n_jobs=1, verbose=-1),
        HistGradientBoostingClassifier(max_iter=15, max_depth=3, categorical_features=[0, 1]),
    ],
)
def test_twins_count_only_together_and_nothing_is_modified(learner, measure):
    train, (X, y) = messy(500, 0), messy(400, 1)
    model = clone(learner).fit(*train)
    before, copies = model.predict_proba(X), [part.copy() for part in (*train, X, y)]
    options = {"measure": measure} | ({"train": train} if measure == "refit" else {})
    alone = tl.importance(model, X, y, **options)
    paired = tl.importance(model, X, y, groups={"pair": ["kind", "twin"]}, **options)
    assert alone.unit == "rise in log loss"
    assert alone.values[["kind", "twin"]].abs().max() < 0.02
    assert paired.values["pair"] > 0.08
    assert paired.values["body size"] == alone.values["body size"]
    assert "together" in paired.description
    assert np.array_equal(model.predict_proba(X), before)
    assert all(a.equals(b) for a, b in zip(copies, (*train, X, y), strict=True))


def test_an_unseeded_model_is_refitted_repeatably_and_left_alone():
    train, (X, y) = normals(100, 0), normals(50, 1)
    model = RandomForestRegressor(3).fit(*train)
    before = pickle.dumps(model)
    first, second = (tl.importance(model, X, y, measure="refit", train=train) for _ in range(2))
    assert first.values.equals(second.values)
    assert pickle.dumps(model) == before


def test_what_cannot_be_done_is_refused():
    (A, a), (X, y) = normals(100, 0), normals(50, 1)
    model = LinearRegression().fit(A, a)
    for fitted, train, message in [
        (model, None, "needs train="),
        (model, (X, y), "same rows"),
        (model, (A, a[:5]), "In train"),
        (model, (A[["a"]], a), "train has no column"),
        (model, (A.assign(a=np.nan), a), "could not be refitted on train"),
        (model.predict, (A, a), "clone and fit"),
        (FrozenEstimator(model), (A, a), "frozen"),
        (make_pipeline(FrozenEstimator(model)), (A, a), "frozen"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            tl.importance(fitted, X, y, measure="refit", train=train)
    with pytest.raises(ValueError, match="at least 40 rows"):
        tl.importance(model, X[:20], y[:20], measure="conditional")
    with pytest.raises(ValueError, match="train does not apply"):
        tl.importance(model, X, y, train=(A, a))


def towns(levels, n, noise=0.0):
    """A size that the town fixes, but for some noise, and a model that reads both."""
    random = np.random.default_rng(0)
    town, sizes = random.integers(levels, size=n), random.normal(size=levels)
    X = pd.DataFrame({"town": town, "z": random.normal(size=n)})
    X["size"] = sizes[town] + noise * random.normal(size=n)
    return X, lambda rows: rows["size"] + rows.z + np.sin(rows.town.astype(int))


def conditional(model, X):
    return tl.importance(model, X, model(X), measure="conditional", scoring=MSE, n_repeats=3).values


@pytest.mark.parametrize(
    ("levels", "n"), [(50, 400), (500, 400), (500, 4000), (500, 150), (4000, 400)]
)
@pytest.mark.parametrize("dtype", [str, "category", int])
def test_columns_that_fix_each_other_get_nothing_however_many_their_levels(levels, n, dtype):
    X, model = towns(levels, n)
    values = conditional(model, X.astype({"town": dtype}))
    assert values["size"] == values["town"] == 0
    assert values["z"] == pytest.approx(2, rel=0.2)


def test_a_flag_is_fixed_by_a_category_whose_levels_are_mostly_single_rows():
    X, model = towns(1500, 400)
    assert conditional(model, X.assign(size=X["size"] > 0).astype({"town": str}))["size"] == 0


def test_a_link_that_shows_in_a_handful_of_levels_is_refused_with_advice_that_works():
    X, model = towns(15_000, 400)
    with pytest.raises(ValueError, match=r"too few to measure.*groups"):
        conditional(model, X)
    options = {"measure": "conditional", "scoring": MSE, "groups": {"place": ["town", "size"]}}
    values = tl.importance(model, X, model(X), **options).values
    assert values["place"] == pytest.approx(2 * (model(X) - X.z).var(), rel=0.15)


@pytest.mark.parametrize("levels", [1000, 15_000, 10**9])
@pytest.mark.parametrize("copies", [0, 20])
def test_an_unrelated_identifier_takes_nothing_from_the_other_columns(levels, copies):
    X, _ = normals(400, 0, rho=0)
    X["id"] = np.random.default_rng(1).integers(levels, size=len(X)).astype(str)
    values = conditional(lambda rows: rows.a + rows.b + rows.c, pd.concat([X, X[:copies]]))
    assert values[list("abc")].to_numpy() == pytest.approx(2, rel=0.25)


def test_rows_alone_in_their_level_do_not_dilute_the_leftover_variance():
    X, model = towns(3000, 3000, noise=0.3)
    assert conditional(model, X.astype({"town": str}))["size"] == pytest.approx(0.18, rel=0.12)


def test_many_levels_and_an_amount_are_conditioned_on_together():
    X, model = towns(200, 8000, noise=0.5)
    X = X.assign(size=X["size"] + X.z).astype({"town": str})
    # Conditioned on either alone, it would be 2.5.
    assert 0.5 < conditional(model, X)["size"] < 0.8


def test_copies_of_rows_do_not_make_one_measurement_fix_another():
    X, _ = normals(2000, 0)
    values = conditional(lambda rows: rows.sum(axis=1), pd.concat([X, X], ignore_index=True))
    assert values["c"] == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("measure", ["permutation", "conditional"])
def test_working_in_small_pieces_changes_no_value(measure, monkeypatch):
    X, y = normals(200, 0)
    model, sizes = LinearRegression().fit(X, y), []
    whole = tl.importance(model, X, y, measure=measure)
    monkeypatch.setattr(permutation, "HELD_ANSWERS", 1200)
    monkeypatch.setattr(permutation, "CALL_ROWS", 150)
    pieces = tl.importance(
        lambda rows: sizes.append(len(rows)) or model.predict(rows), X, y, measure=measure
    )
    assert pieces.repeats.to_numpy() == pytest.approx(whole.repeats.to_numpy())
    assert max(sizes) == 150
