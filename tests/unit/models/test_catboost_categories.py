"""CatBoost keeps only hashes of its levels, and accepts any other level in silence."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import VotingRegressor
from sklearn.pipeline import make_pipeline

import threelenses as tl
from helpers.brute_force import shapley

catboost = pytest.importorskip("catboost")
random = np.random.default_rng(0)
CODES = random.choice(4, 300, p=[0.1, 0.2, 0.3, 0.4])
AMOUNTS = random.normal(size=300)
CAT = {"iterations": 30, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
NAMES = ["low", "mid", "élevé", "top"]


def fitted(levels, **options):
    X = pd.DataFrame({"a": AMOUNTS, "c": np.array(levels)[CODES]})
    model = catboost.CatBoostRegressor(**CAT, cat_features=["c"], **options)
    return model.fit(X, AMOUNTS + 3 * CODES), X


def changed(model, row, action):
    goal = model.predict(row)[0] + 1
    return tl.counterfactual(model, row, actions={"c": action}, threshold=goal).row.c.item()


@pytest.mark.parametrize("options", [{}, {"simple_ctr": "Counter"}, {"one_hot_max_size": 9}])
@pytest.mark.parametrize(
    ("levels", "new"), [(NAMES, "new"), ([-3, 0, 7, 10**10], 5), ([False, False, True, True], True)]
)
def test_levels_old_and_new_go_the_way_that_the_model_sends_them(levels, new, options):
    model, X = fitted(levels, **options)
    rows = X[:2].assign(c=[new, levels[0]])
    found = tl.explain(model, rows, background=X[:20])
    assert found.method == "tree"
    assert_allclose(found.contributions, shapley(model.predict, rows, X[:20]), atol=1e-6)


def test_a_statistic_of_two_columns_is_not_read_as_a_split_on_one():
    X = pd.DataFrame({"b": 1 * (AMOUNTS > 0) + (AMOUNTS > 1), "c": CODES})
    model = catboost.CatBoostRegressor(**CAT, cat_features=["b", "c"], max_ctr_complexity=2)
    model.fit(X, (X.b + X.c) % 2)
    with pytest.raises(ValueError, match="combine several features"):
        tl.explain(model, X[:2], background=X, method="tree")


@pytest.mark.parametrize("kind", [object, pd.CategoricalDtype([*NAMES, "tpo"])])
def test_a_level_that_its_statistics_lack_is_refused(kind):
    model, X = fitted(NAMES)
    row = X[CODES == 0][:1].astype({"c": kind})
    assert changed(model, row, tl.Action(values=["top"])) == "top"
    with pytest.raises(ValueError, match="no record of 'tpo' in 'c'"):
        changed(model, row, tl.Action(values=["top", "tpo"]))


def test_a_committee_refuses_what_its_members_never_saw():
    _, X = fitted(NAMES)
    member = make_pipeline(catboost.CatBoostRegressor(**CAT, cat_features=("c",)))
    model, row = VotingRegressor([("only", member)]).fit(X, 3 * CODES), X[CODES == 0][:1]
    assert changed(model, row, tl.Action(values=["top"])) == "top"
    with pytest.raises(ValueError, match="no record of 'tpo'"):
        changed(model, row, tl.Action(values=["tpo"]))


def test_a_range_may_hold_only_fitted_levels():
    model, X = fitted([0, 1, 2, 5])
    row = X[CODES == 0][:1]
    assert changed(model, row, tl.Action(low=0, high=2)) == 1
    with pytest.raises(ValueError, match="no record of 3"):
        changed(model, row, tl.Action(low=0, high=5))


def test_a_level_that_no_split_mentions_must_be_declared():
    model, X = fitted(["no", "no", "yes", "yes"])
    row = X[CODES == 0][:1]
    declared = row.astype({"c": pd.CategoricalDtype(["no", "yes"])})
    assert changed(model, declared, tl.Action(values=["yes"])) == "yes"
    with pytest.raises(ValueError, match=r"no record of 'yse'.*Categorical"):
        changed(model, row, tl.Action(values=["yse"]))
