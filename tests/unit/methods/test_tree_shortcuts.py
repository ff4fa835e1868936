"""Curves, interactions and shuffles read from the trees equal those from plain predictions."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor
from xgboost import XGBClassifier

import threelenses as tl
from threelenses.models import tree_mixes
from threelenses.models.model import Model

SMALL = {"n_estimators": 8, "num_leaves": 8, "n_jobs": 1, "verbose": -1}
MODELS = {
    "lightgbm": LGBMClassifier(**SMALL),
    "poisson": LGBMRegressor(**SMALL, objective="poisson"),
    "histogram": HistGradientBoostingRegressor(max_iter=8, max_leaf_nodes=8),
    "xgboost": XGBClassifier(n_estimators=8, max_depth=3, n_jobs=1, enable_categorical=True),
}
METHODS = {
    "curves": lambda m, X, y: tl.partial_dependence(m, X, "pay").curves,
    "surface": lambda m, X, y: tl.partial_dependence(m, X, ["job", "age"]).mean,
    "interactions": lambda m, X, y: (
        tl.interaction_strength(m, X, features=["pay"], pairs=[]).features
    ),
    "shuffles": lambda m, X, y: (
        tl.importance(m, X, y, n_repeats=12, groups=[["job", "owner"]]).repeats
    ),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", MODELS)
def test_the_shortcut_changes_nothing_but_the_number_of_predictions(
    name, method, people, monkeypatch
):
    X, y = people[0].astype({"job": "category"}), 1 * (people[1] == "yes")
    X["pay"] = X.pay.mask(np.arange(len(X)) % 9 == 0)
    model, counts, respond = MODELS[name].fit(X, y), [], Model.respond

    def counted(self, call, rows):
        counts[-1] += rows.shape[0]
        return respond(self, call, rows)

    monkeypatch.setattr(Model, "respond", counted)
    found = []
    for fewest in (tree_mixes.FEWEST_PREDICTIONS, np.inf):
        monkeypatch.setattr(tree_mixes, "FEWEST_PREDICTIONS", fewest)
        counts.append(0)
        found.append(pd.DataFrame(METHODS[method](model, X, y)))
    assert_allclose(*found, atol=1e-6 if name == "xgboost" else 1e-10)
    assert counts[0] < counts[1] / 3
