"""Effects of two features, against scikit-learn and closed forms."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import inspection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import threelenses as tl

ale = tl.accumulated_local_effects
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def related():
    random = np.random.default_rng(0)
    shared = random.uniform(size=(500, 1))
    return pd.DataFrame(shared + random.normal(0, 0.05, (500, 3)), columns=list("abc"))


@pytest.mark.parametrize("estimator", [LogisticRegression(), RandomForestClassifier(3)], ids=str)
@pytest.mark.parametrize("names", [["job", "pay"], ["owner", "job"]], ids=str)
def test_a_dependence_surface_is_scikit_learns(estimator, names, people, encoded):
    X, y = people
    model, weights = encoded(estimator).fit(X, y), X.age.to_numpy()
    X = X.assign(pay=np.sign(X.pay))  # so that scikit-learn's grid is its two values, as ours is
    ours = tl.partial_dependence(model, X, names, sample_weight=weights).mean
    options = {
        "sample_weight": weights,
        "method": "brute",
        "categorical_features": ["job", "owner"],
    }
    theirs = inspection.partial_dependence(model, X, names, **options)
    assert_allclose(ours, theirs.average[0])


def test_a_default_surface_is_small_and_describes_itself(related):
    found = tl.partial_dependence(lambda r: r.a * r.b + r.c, related, ["a", "b"])
    assert_allclose(found.mean, np.outer(*found.mean.axes) + related.c.mean())
    assert "20 values of a by 20 of b" in repr(found)


def test_an_additive_model_has_no_second_order_effect(related):
    found = ale(lambda r: np.exp(r.a) * r.c + r.b**2 * r.c, related, ["a", "b"])
    assert found.surface.abs().max(axis=None) == 0


def test_a_product_of_independent_features_gives_the_centred_product():
    X = pd.DataFrame(product(np.arange(30.0) ** 2, np.sqrt(np.arange(25))), columns=["a", "b"])
    found = ale(lambda r: r.a * r.b + r.a**2, X, ["a", "b"], bins=4).surface
    assert found.shape == (5, 5)
    assert_allclose(found, np.outer(found.index - X.a.mean(), found.columns - X.b.mean()))


def test_a_category_and_a_flag_give_the_centred_product():
    X = pd.DataFrame(product("SMML", [True, False, False]), columns=["a", "b"])
    sizes = {"S": 0, "M": 1, "L": 6}
    found = ale(lambda r: r.a.map(sizes) * r.b, X, ["a", "b"], order={"a": list(sizes)})
    assert_allclose(found.surface, np.outer([-2, -1, 4], [-1 / 3, 2 / 3]))


def test_empty_cells_are_declared_and_never_predicted(related):
    def model(rows):
        assert (rows.a - rows.b).abs().max() < 0.6
        return rows.a * rows.b

    found = ale(model, related, ["a", "b"])
    empty = found.cells.to_numpy() == 0
    assert f"No rows lie in {empty.sum()} of the cells" in repr(found)
    assert np.isnan(found.surface.iloc[0, -1])
    areas = np.outer(*(np.diff(axis) for axis in found.surface.axes))
    assert_allclose(np.diff(np.diff(found.surface), axis=0)[~empty], areas[~empty])


def test_related_features_leave_no_first_order_effect_in_the_surface():
    # The mean of b is 1/4 where a is 0 and 3/4 where it is 1, so a's own step is 1/2, as is b's.
    X = pd.DataFrame(np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [3, 1, 1, 3], axis=0))
    found = ale(lambda r: r[0] * r[1], X, [0, 1])
    assert_allclose(found.surface, np.array([[1, -3], [-3, 1]]) / 8)


@pytest.mark.parametrize(("method", "option"), [(tl.partial_dependence, "grid"), (ale, "order")])
def test_what_is_no_surface_is_refused(method, option, related):
    for names in (["a", "b", "c"], ["a", "a"], []):
        with pytest.raises(ValueError, match="two different ones"):
            method(lambda r: r.a, related, names)
    with pytest.raises(ValueError, match="must be a dict"):
        method(lambda r: r.a, related, ["a", "b"], **{option: [0, 1]})
    with pytest.raises(ValueError, match="names 'c'"):
        method(lambda r: r.a, related, ["a", "b"], **{option: {"c": [0, 1]}})


def test_two_columns_of_many_levels_need_a_grid():
    X = pd.DataFrame(dict.fromkeys("ab", np.arange(200).astype(str)))
    with pytest.raises(ValueError, match="40,000 pairs"):
        tl.partial_dependence(lambda r: r.a == r.b, X, ["a", "b"])
