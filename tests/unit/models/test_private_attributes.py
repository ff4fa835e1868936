"""If scikit-learn renames what it keeps private, a model is called, or there is a clear error."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV

import threelenses as tl

random = np.random.default_rng(0)
X = pd.DataFrame({"a": random.normal(size=200), "b": random.integers(0, 4, 200)})
y = X.a + X.b % 2 + random.normal(size=200) / 2


def without(model, attribute):
    """A copy that still predicts, as it would if the attribute had only been renamed."""
    changed = deepcopy(model)
    changed.predict = model.predict
    delattr(changed, attribute)
    return changed


HISTOGRAM = ensemble.HistGradientBoostingRegressor(max_iter=3, categorical_features=["b"])


@pytest.mark.parametrize("attribute", ["_preprocessor", "_predictors", "_baseline_prediction"])
def test_histogram_boosting_is_called(attribute):
    model = HISTOGRAM.fit(X, y)
    read, called = (tl.explain(m, X[:3], background=X) for m in (model, without(model, attribute)))
    assert (read.method, called.method) == ("tree", "kernel")
    assert_allclose(called.contributions, read.contributions, atol=1e-9)


def test_a_tuned_threshold_still_decides():
    model = TunedThresholdClassifierCV(LogisticRegression(), cv=2).fit(X, y > 1.5)
    row, actions = X[~model.predict(X)][:1], {"a": tl.Action(low=-5, high=5)}
    read, called = (
        tl.counterfactual(m, row, actions=actions) for m in (model, without(model, "_curve_scorer"))
    )
    assert model.predict(called.row)[0]
    assert called.cost == pytest.approx(read.cost, abs=0.02)


def test_out_of_bag_importance_says_what_to_use_instead():
    forest = ensemble.RandomForestRegressor(3, random_state=0).fit(X, y)
    with pytest.raises(ValueError, match=r"does not record.*measure='permutation'"):
        tl.importance(without(forest, "_n_samples"), X, y, measure="out-of-bag")
