"""Each way of computing tree values equals the enumerated game; sampled ones know their error."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from helpers.brute_force import interaction_of, shapley, worths
from threelenses.methods.shapley import descent, trees
from threelenses.methods.shapley.library import import_shap
from threelenses.models import leaves

WAYS = {
    "descent": {},
    "tables": {},
    "pairs": {"LARGEST_TABLE": 0},
    "distinct pairs": {"LARGEST_TABLE": 0, "MANY_PAIRS": 0, "PAIRS": 200},
}


def deep_forest(seed, width=5):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(150, width)).round(1))
    return ExtraTreesRegressor(3, random_state=seed).fit(X, X[0] * X[1] + X.sum(axis=1)), X


@cache
def compute_reference_values(seed):
    """Return a forest, its rows, and brute-force Shapley values for the first two rows."""
    model, X = deep_forest(seed)
    return model, X, shapley(model.predict, X[:2], X)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(3))
def test_every_way_matches_the_definition(way, seed, monkeypatch):
    model, X, expected = compute_reference_values(seed)
    for name, value in WAYS[way].items():
        monkeypatch.setattr(trees, name, value)
    monkeypatch.setattr(descent, "is_quicker", lambda *_: way == "descent")
    monkeypatch.setattr(leaves, "CELLS", [10, 10**7][seed % 2])  # many blocks, or one
    monkeypatch.setattr(descent, "VISITS_AT_ONCE", [10**4, 10**7][seed % 2])
    for size in (2, 20, 150):
        assert_allclose(
            tl.explain(model, X[:size], background=X).contributions[:2], expected, atol=1e-12
        )


def test_the_largest_tables_agree_with_the_pairs(monkeypatch):
    X = pd.DataFrame(np.random.default_rng(0).random((900, 30)))
    model = ExtraTreesRegressor(1, max_features=1, max_depth=16, random_state=0).fit(
        X[:60], X[0][:60]
    )
    monkeypatch.setattr(descent, "is_quicker", lambda *_: False)
    by_tables = tl.explain(model, X, background=X).contributions
    monkeypatch.setattr(trees, "LARGEST_TABLE", 0)
    assert_allclose(by_tables, tl.explain(model, X, background=X).contributions, atol=1e-12)


@pytest.mark.parametrize("width", [20, 40, 64, 70])
def test_a_path_may_hold_any_number_of_columns(width):
    """The tree asks of each column in turn whether it is the row's one 1."""
    X = pd.DataFrame(np.eye(width))
    model = DecisionTreeRegressor().fit(X, np.arange(width) ** 2 / width**2)
    assert model.get_depth() == width - 1
    found = tl.explain(model, X[:1], background=X[1:]).contributions
    # Two rows differ in two columns, so each pair is a game of two players.
    pairs = tl.explain(model, X[:1], background=X[1:], method="sampled").contributions
    assert_allclose(found, pairs, atol=1e-12)
    by_paths = tl.explain(model, X[:3]).contributions  # which checks its own totals
    if width < 50:  # on longer paths shap loses its digits
        assert_allclose(by_paths, import_shap().TreeExplainer(model).shap_values(X[:3]), atol=1e-9)


def test_interaction_values_match_the_definition_and_add_up():
    model, X = deep_forest(0, width=4)
    found = tl.explain(model, X[:2], background=X[:30], interactions=True)
    game, table = worths(model.predict, X[1:2], X[:30]), found.interactions.loc[1]
    for first, second in [(0, 1), (1, 0), (2, 3), (0, 3)]:
        assert 2 * table.at[first, second] == pytest.approx(
            interaction_of(game, X.columns, first, second)
        )
    assert_allclose(table.sum(axis=1), found.contributions.loc[1])


def test_path_dependent_interaction_values_are_shaps():
    model, X = deep_forest(1)
    theirs = import_shap().TreeExplainer(model).shap_interaction_values(X[:4])
    assert_allclose(
        tl.explain(model, X[:4], interactions=True).interactions, np.vstack(theirs), atol=1e-10
    )


def test_a_sum_of_terms_has_no_interactions_and_a_function_is_refused():
    _, X = deep_forest(0)
    found = tl.explain(Ridge().fit(X, X[0] * X[1]), X[:1], background=X, interactions=True)
    assert_allclose(found.interactions, np.diag(found.contributions.iloc[0]))
    with pytest.raises(ValueError, match="interaction_strength"):
        tl.explain(lambda rows: rows[0], X[:1], background=X, interactions=True)


def test_sampling_is_exact_for_pairs_of_features():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 14)))
    found = tl.explain(lambda r: r[0] * r[1] + r.sum(axis=1), X[:1], background=X[1:], n_subsets=60)
    assert (found.method, found.exact) == ("sampled", False)
    assert_allclose(found.contributions[5], X[5][0] - X[5][1:].mean())
    assert found.standard_error.max(axis=None) < 1e-12


def test_standard_errors_are_the_spread_over_seeds():
    model, X = deep_forest(2, width=7)
    exact = tl.explain(model, X[:1], background=X[1:21])
    assert not exact.standard_error.any(axis=None)
    sample = partial(tl.explain, model, X[:1], background=X[1:21], method="sampled", n_subsets=48)
    runs = [sample(seed=seed) for seed in range(60)]
    scores = np.vstack(
        [(run.contributions - exact.contributions) / run.standard_error for run in runs]
    )
    assert abs(scores.mean()) < 0.15
    assert 0.85 < scores.std() < 1.2


@pytest.mark.parametrize("method", ["auto", "kernel", "sampled"])
@pytest.mark.parametrize("unit", [1e-12, 1e20])
def test_values_scale_with_the_output(method, unit):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 13)))
    explain = partial(tl.explain, X=X[:1], background=X[1:], method=method, n_subsets=100)
    found, plain = (explain(lambda rows, u=u: u * np.tanh(rows.sum(axis=1))) for u in (unit, 1))
    assert_allclose(found.contributions / unit, plain.contributions, atol=1e-9)


def test_integer_timestamps_keep_their_last_digit():
    start = 1_700_000_000_000_000_000
    X = pd.DataFrame({"time": [start + 1, start], "x": [0.5, 0.25]})
    found = tl.explain(lambda rows: rows.time - start + rows.x, X[:1], background=X[1:])
    assert_allclose(found.contributions, [[1, 0.25]])


def test_none_and_nan_are_told_apart_if_the_model_does():
    row, background = (
        pd.DataFrame({"job": pd.Series([gap], dtype=object), "x": 1}) for gap in (None, np.nan)
    )
    found = tl.explain(
        lambda rows: [3.0 * (job is None) for job in rows.job], row, background=background
    )
    assert_allclose(found.contributions, [[3, 0]])


def test_a_large_background_gives_the_mean_of_its_parts():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(70_000, 4)))
    model = LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1).fit(X[:2000], (X[0] * X[1])[:2000])
    halves = [tl.explain(model, X[:3], background=X[start::2]).contributions for start in (0, 1)]
    assert_allclose(
        tl.explain(model, X[:3], background=X).contributions, sum(halves) / 2, atol=1e-12
    )
