"""Proofs hold at any scale, in 32 bits, and with hundreds of actions."""

import tracemalloc
from bisect import bisect_left
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, VotingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

import threelenses as tl
from threelenses import Action
from threelenses.methods.counterfactual import finite, pairs


def linear(weights, intercept=0.0):
    """A regression with exactly these weights."""
    model = LinearRegression().fit(np.eye(len(weights)), np.zeros(len(weights)))
    model.coef_, model.intercept_ = np.array(weights, dtype=float), intercept
    return model


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("mean", [1e-9, 1e7, 5e7, 1e18])
def test_a_slope_is_measured_truly_far_from_the_mean(mean, dtype):
    z = np.random.default_rng(0).normal(size=(400, 2))
    X = pd.DataFrame({"revenue": mean * (1 + z[:, 0] / 5), "b": z[:, 1]}).astype(dtype)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, z @ [3, 1] > 0)
    row = (0 * X[:1]).astype(dtype)
    c = tl.counterfactual(model, row, actions={"revenue": Action(low=0, high=4 * mean)})
    needed = -model.decision_function(row)[0] / model[1].coef_[0, 0] * model[0].scale_[0]
    assert c.optimal and c.cost == pytest.approx(needed, rel=1e-3, abs=0)
    assert model.predict(c.row)[0]


def test_no_proof_is_claimed_where_32_bits_are_too_coarse():
    model, row = linear([1, 0.5]), np.array([[2**26, 0]], "float32")
    actions = {0: Action(), 1: Action()}
    # The first column moves in steps of 8, so the second does the job for a cost of 2.
    c = tl.counterfactual(model, row, actions=actions, threshold=2**26 + 1)
    assert c.status == "found" and (c.cost < 2.01 or not c.optimal)


@pytest.mark.parametrize("seed", range(24))
def test_linear_proofs_match_exhaustive_search_at_any_scale(seed, monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK", 1 if seed % 3 else pairs.BLOCK)
    random, power = np.random.default_rng(seed), 1 + seed % 2
    size, dear = random.choice([1e-12, 1, 1e15]), random.choice([1e-25, 1, 1e20])
    model = linear(random.normal(size=3) * [0.05, 1, 1] * size)
    start = random.choice([0, 1_700_000_000])
    row = np.array([[start + random.integers(-20, 270), 0, 1]])
    grids = [range(start, start + (251 if seed % 3 else 150)), range(-3, 4), [-2, 3, 7]]
    scales = random.uniform(0.5, 2, 3) * [20, 1, 1] / dear
    actions = {j: Action(values=grids[j], scale=scales[j]) for j in (1, 2)}
    actions[0] = Action(low=start, high=grids[0][-1], scale=scales[0])
    rows = np.array(list(product(*([now, *grid] for now, grid in zip(row[0], grids, strict=True)))))
    outputs, costs = model.predict(rows), np.linalg.norm((rows - row) / scales, power, axis=1)
    threshold = outputs[0] + size * random.uniform(0, 6)
    c = tl.counterfactual(model, row, actions=actions, threshold=threshold, cost=f"l{power}")
    least = costs[outputs >= threshold].min(initial=np.inf)
    assert c.cost == pytest.approx(least, rel=1e-12, abs=0)
    assert c.optimal or c.status == "none exists"


@pytest.mark.parametrize(
    ("size", "shift", "dear"), [(1e-12, 0, 1e20), (1, 1e6, 1e-25), (1e12, 0, 1)]
)
@pytest.mark.parametrize("name", ["forest", "xgboost", "committee"])
def test_tree_proofs_match_exhaustive_search_at_any_scale(name, size, shift, dear, monkeypatch):
    monkeypatch.setattr(finite, "MAX_PREDICTED", 0)
    z = np.random.default_rng(0).integers(0, 12, (200, 2))
    stamps = 1_700_000_000 + 100 * z
    forest = RandomForestRegressor(4, max_depth=5, random_state=0)
    boosted = XGBRegressor(n_estimators=10, n_jobs=1)
    committee = VotingRegressor([("forest", forest), ("boosted", boosted)])
    model = {"forest": forest, "xgboost": boosted, "committee": committee}[name]
    model.fit(stamps, shift + max(size, 1e-7) * (z @ [3, 1]))
    values = np.unique(stamps)
    rows = np.array(list(product(values, values)))
    outputs, costs = model.predict(rows), dear * np.linalg.norm(rows - rows[0], axis=1)
    actions = dict.fromkeys([0, 1], Action(values=values, scale=1 / dear))
    for threshold in np.quantile(outputs, [0.3, 0.7, 1], method="lower"):
        c = tl.counterfactual(model, rows[:1], actions=actions, threshold=threshold, cost="l2")
        least = costs[outputs >= threshold].min()
        assert c.optimal and c.cost == pytest.approx(least, rel=1e-12, abs=0)


@pytest.mark.parametrize("cost", ["l1", "l2"])
@pytest.mark.parametrize("now", [0, 1_700_000_000_000])
def test_a_long_run_of_integers_is_right_to_the_last_unit(now, cost):
    goal, row = now + 1_700_000_003, np.array([[now]])
    for action in (Action(), Action(values=range(goal - 9, goal + 9))):
        options = {"actions": {0: action}, "threshold": goal - 0.5, "cost": cost}
        c = tl.counterfactual(linear([1]), row, **options)
        assert c.optimal and c.row[0].item() == goal


@pytest.mark.parametrize(("weights", "proved"), [([1, 1, 1], True), ([2, 4, 6], False)])
def test_equally_good_long_ranges_still_give_a_cheap_answer(weights, proved):
    actions = {j: Action(scale=1 / weight) for j, weight in enumerate(weights)}
    row, goal = np.zeros((1, 3), int), 6_000_000
    c = tl.counterfactual(linear(weights), row, actions=actions, threshold=goal - 0.5)
    assert c.cost == pytest.approx(goal, abs=0 if proved else 6) and c.optimal == proved


def test_a_refused_tie_does_not_spoil_the_proof():
    row = pd.DataFrame({0: [0], 1: [0.0]})
    actions = {0: Action(), 1: Action(low=-9, high=-5)}
    c = tl.counterfactual(linear([1, 1]), row, actions=actions, threshold=-2, direction="down")
    assert c.optimal and list(c.row.iloc[0]) == [-3, 0]


def fitted_on_timestamps(kind, per_second):
    """A classifier of late dates, an early row, and the first timestamp that it calls late."""
    seconds = 1_700_000_000 + np.random.default_rng(0).integers(30_000_000, size=400)
    X, late = pd.DataFrame({"t": seconds * per_second}), seconds > 1_715_000_000
    model = {
        "linear": make_pipeline(StandardScaler(), LogisticRegression()),
        "tree": DecisionTreeClassifier(),
        "forest": RandomForestClassifier(10, random_state=0),
    }[kind].fit(X, late)
    stamps = range(X.t.min(), X.t.max())
    first = bisect_left(stamps, True, key=lambda t: model.predict(pd.DataFrame({"t": [t]}))[0])
    return model, X[~late][:1], stamps[first]


@pytest.mark.parametrize("per_second", [1, 1000])
@pytest.mark.parametrize("kind", ["linear", "tree", "forest"])
def test_seconds_and_milliseconds_are_right_to_the_last_unit(kind, per_second):
    model, row, first = fitted_on_timestamps(kind, per_second)
    c = tl.counterfactual(model, row, actions={"t": Action()})
    assert (c.row.t.item(), c.cost) == (first, first - row.t.item())
    assert c.optimal == (kind == "linear")


@pytest.mark.parametrize("kind", ["linear", "tree", "forest"])
def test_a_range_of_nanoseconds_is_refused_with_advice_that_works(kind):
    model, row, first = fitted_on_timestamps(kind, 10**9)
    with pytest.raises(ValueError, match=r"values=range.*seconds"):
        tl.counterfactual(model, row, actions={"t": Action()})
    now = row.t.item()
    for stamps in (range(now, now + 3 * 10**16, 10**13 + 1), range(first - 999, first + 999)):
        c = tl.counterfactual(model, row, actions={"t": Action(values=stamps)})
        assert c.optimal and c.row.t.dtype == np.int64 and model.predict(c.row)[0]
        assert c.row.t.item() == stamps[bisect_left(stamps, first)]


def test_nanoseconds_are_counted_exactly_or_refused():
    now = 1_700_000_000_000_000_001
    row, late = pd.DataFrame({"t": [now]}), lambda rows: rows.t > now + 2
    c = tl.counterfactual(late, row, actions={"t": Action(values=range(now, now + 9))}, threshold=1)
    assert (c.row.t.item(), c.cost) == (now + 3, 3)
    with pytest.raises(ValueError, match="too large"):
        tl.counterfactual(late, 0 * row, actions={"t": Action(low=now)}, threshold=1)
    with pytest.raises(ValueError, match="too far from 1"):
        tl.counterfactual(late, row, actions={"t": Action(values=[0], scale=1e-200)}, threshold=1)
    beyond = tl.counterfactual(linear([1]), np.array([[0]]), actions={0: Action()}, threshold=now)
    assert beyond.status == "none found"


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("high", [10, 1000])
def test_200_integer_actions_match_dynamic_programming(high, power):
    random = np.random.default_rng(0)
    weights, scales, goal = random.integers(1, 60, 200), random.uniform(0.5, 2, 200), 9001
    least = np.r_[0, np.full(goal, np.inf)]  # the effort of gaining at least each amount
    for weight, scale in zip(weights, scales, strict=True):
        amounts = np.arange(min(high, 16 if power == 2 else 0) + 1 if high > 10 else 11)
        before = np.maximum(np.arange(goal + 1) - weight * amounts[:, None], 0)
        least = (least[before] + (amounts[:, None] / scale) ** power).min(axis=0)
    if (high, power) == (1000, 1):  # no bound is met, so any move can be repeated
        for gain in range(1, goal + 1):
            least[gain] = (least[np.maximum(gain - weights, 0)] + 1 / scales).min()
    actions = {j: Action(low=0, high=high, scale=scale) for j, scale in enumerate(scales)}
    options = {"actions": actions, "threshold": goal - 0.5, "cost": f"l{power}"}
    c = tl.counterfactual(linear(weights), np.zeros((1, 200), int), **options)
    assert c.optimal and c.cost**power == pytest.approx(least[goal])


def test_statsmodels_is_solved_from_its_coefficients(numbers):
    X, y = sm.add_constant(numbers[0]), numbers[1]
    for model, link in [
        (sm.OLS(y, X).fit(), float),
        (sm.Poisson(np.exp(y / 4), X).fit(disp=0), np.log),
    ]:
        c = tl.counterfactual(model, X[:1], actions={"x0": Action()}, threshold=9)
        needed = (link(9) - X.iloc[0] @ model.params) / model.params["x0"]
        assert c.optimal and c.cost == pytest.approx(needed, abs=2e-6)


@pytest.mark.parametrize("trees", [1, 3])
def test_70_binary_actions_on_trees(trees):
    X = np.random.default_rng(0).integers(0, 2, (600, 70))
    model = RandomForestRegressor(trees, random_state=0).fit(X, X.sum(axis=1))
    flips = np.vstack([np.zeros(70, int), np.eye(70, dtype=int)])
    rows = (flips[:, None] | flips).reshape(-1, 70)
    outputs, actions = model.predict(rows), dict.fromkeys(range(70), Action(values=[0, 1]))
    c = tl.counterfactual(model, rows[:1], actions=actions, threshold=outputs.max())
    assert c.optimal and c.cost == rows[outputs == outputs.max()].sum(axis=1).min() > 0
    if trees == 1:
        assert (
            tl.counterfactual(model, X[:1], actions=actions, threshold=99).status == "none exists"
        )
    else:
        with pytest.raises(ValueError, match=r"combinations.*Lock a column"):
            tl.counterfactual(model, rows[:1], actions=actions, threshold=99)


def test_500_actions_on_a_tree_take_little_memory():
    X = np.zeros((2, 500))
    X[1, 7] = 2
    model, actions = DecisionTreeRegressor().fit(X, [0, 1]), Action(values=np.linspace(0, 5, 201))
    tracemalloc.start()
    c = tl.counterfactual(model, X[:1], actions=dict.fromkeys(range(500), actions), threshold=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert c.optimal and c.cost == pytest.approx(1.025) and peak < 50e6
