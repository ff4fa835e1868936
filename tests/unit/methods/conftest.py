"""A small mixed table, and Shapley values by their definition, to test the methods against."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from helpers.brute_force import shapley


@pytest.fixture
def numbers():
    """Three standard normals, and 3 x0 + 2 x1 with an interaction and noise."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 3)), columns=["x0", "x1", "x2"])
    return X, 3 * X.x0 + 2 * X.x1 + X.x0 * X.x2 + random.normal(size=300)


@pytest.fixture
def people():
    """Float, integer, string and Boolean columns, string labels, and an index out of order."""
    random = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "pay": random.normal(size=240),
            "age": random.integers(18, 90, 240),
            "job": random.choice(["cook", "nurse", "pilot"], 240),
            "owner": random.random(240) < 0.4,
        },
        index=random.permutation(240) + 1000,
    )
    score = X.pay + 2 * (X.job == "pilot") * X.owner + X.age / 40 + random.normal(size=240)
    return X, pd.Series(np.where(score > 2, "yes", "no"), X.index)


@pytest.fixture
def encoded():
    """Put an estimator behind an encoder for `people`."""

    def build(estimator, sparse=False):
        encoder = make_column_transformer(
            (OneHotEncoder(), ["job"]),
            (StandardScaler(), ["pay", "age"]),
            remainder="passthrough",
            sparse_threshold=float(sparse),
        )
        return make_pipeline(encoder, estimator)

    return build


@pytest.fixture
def brute_force():
    """Interventional Shapley values, from every subset of the columns."""

    return shapley
