"""Each shortcut in the search gives what the long way round does."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import threelenses as tl
from threelenses.methods.counterfactual import leaf_sums, pairs
from threelenses.methods.counterfactual.goal import set_goal
from threelenses.models.frames import as_floats
from threelenses.models.model import Model
from threelenses.models.settling import encode_settling


@pytest.mark.parametrize("moves_down", [[0], [0, 2], [0, 1, 2]])
def test_merged_leaves_add_up_as_single_ones_do(moves_down, monkeypatch):
    monkeypatch.setattr(leaf_sums, "LEAVES_AT_ONCE", 70)
    random, counts = np.random.default_rng(0), [3, 80, 2]
    values, masks = random.normal(size=200), [random.random((n, 200)) < 0.7 for n in counts]
    down, across = (
        np.array(
            [
                *product(
                    *(range(n if (i in moves_down) == side else 1) for i, n in enumerate(counts))
                )
            ]
        )
        for side in (True, False)
    )
    plans = down[1:, None] + across
    reached = np.logical_and.reduce([mask[plans[..., i]] for i, mask in enumerate(masks)])
    table = leaf_sums.leaf_sums(values, masks, down, across)
    np.testing.assert_allclose(table(slice(1, None), slice(None)), reached @ values, atol=1e-12)


@pytest.mark.parametrize("corner", [4, 200])
def test_tiles_find_the_cheapest_plan_of_a_forest(corner, monkeypatch):
    monkeypatch.setattr(pairs, "CORNER", corner)
    every = pd.DataFrame(product(range(6), repeat=4), columns=list("abcd"))
    noise = np.random.default_rng(0).normal(size=len(every))
    model = RandomForestClassifier(4, random_state=0).fit(every, every.sum(axis=1) + noise > 14)
    scales, accepted = [1, 1.7, 2.9, 0.6], every[model.predict(every)]
    actions = {c: tl.Action(low=0, high=5, scale=s) for c, s in zip(every, scales, strict=True)}
    for label in [0, 50, 300, 700]:
        costs = ((accepted - every.loc[label]).abs() / scales).sum(axis=1)
        found = tl.counterfactual(model, every.loc[[label]], actions=actions)
        assert found.optimal and found.cost == pytest.approx(costs.min())


@pytest.mark.parametrize("threshold", [None, 0.8])
def test_a_forest_is_judged_as_it_predicts_even_at_a_tie(threshold):
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(80, 2))), random.integers(2, size=80)
    model = RandomForestClassifier(4, random_state=0)
    model = (FixedThresholdClassifier(model, threshold=threshold) if threshold else model).fit(X, y)
    tied = model.predict_proba(X)[:, 1] == 0.5
    assert 0 < tied.sum() < len(X)
    for rows, target, sign in product([X[tied], X[~tied]], [0, 1], [1, -1]):
        met = set_goal(Model(model, X), target, None, sign).judge(rows)[1]
        assert (met == ((model.predict(rows) == target) == (sign > 0))).all()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"remainder": "passthrough"},
        {"sparse_threshold": 1.0},
        {"transformer_weights": {"standardscaler": 3}},
    ],
)
@pytest.mark.parametrize("frames", [False, True])
def test_settled_columns_are_encoded_as_the_pipeline_does(options, frames):
    rows = pd.DataFrame({"n": np.arange(6.0), "kind": list("abcccc"), "fixed": 7.0, "rest": 1})
    encoder = make_column_transformer(
        (OneHotEncoder(sparse_output=not frames), ["kind"]), (StandardScaler(), [2, 0])
    ).set_params(**options)
    encoder.set_output(transform="pandas" if frames else "default")
    model = Model(make_pipeline(encoder, DecisionTreeClassifier()).fit(rows, [0, 1] * 3), rows)
    found, expected = encode_settling(model, rows, {"n": 6, "kind": 3}), model.encode(rows)
    assert type(found) is type(expected)
    np.testing.assert_array_equal(as_floats(found), as_floats(expected))
