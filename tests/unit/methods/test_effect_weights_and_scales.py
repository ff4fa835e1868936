"""Effects and interactions take a weight as copies of a row, and hold at any scale."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import threelenses as tl
from threelenses.methods.weighting import draw

ale = tl.accumulated_local_effects
METHODS = {
    "curve": lambda *given, **options: tl.partial_dependence(*given, "a", **options),
    "surface": lambda *given, **options: tl.partial_dependence(*given, ["a", "b"], **options),
    "local curve": lambda *given, **options: ale(*given, "a", **options),
    "local surface": lambda *given, **options: ale(*given, ["a", "b"], **options),
    "interactions": tl.interaction_strength,
}
each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@pytest.fixture
def X():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100, 3)), columns=list("abc"))
    return table.assign(b=random.integers(0, 500, 100))


def tangled(rows):
    return np.sin(rows.a) * rows.b * (1 + rows.c) + rows.c**2


@each_method
def test_a_whole_weight_is_that_many_copies(method, X):
    weights = np.random.default_rng(1).integers(0, 5, len(X))
    weighted = method(tangled, X, sample_weight=weights)
    assert_frame_equal(
        weighted.to_frame(), method(tangled, X.loc[X.index.repeat(weights)]).to_frame(), rtol=1e-9
    )
    assert "weighted" in weighted.description


@each_method
def test_equal_small_weights_change_nothing(method, X):
    weighted = method(tangled, X, sample_weight=np.full(len(X), 1e-30))
    assert_frame_equal(weighted.to_frame(), method(tangled, X).to_frame(), rtol=1e-9)


def test_weights_of_19_to_1_turn_a_flat_curve_into_a_rising_one():
    X = pd.DataFrame({"a": np.linspace(-1, 1, 2000), "sign": [1, -1] * 1000})
    weights = np.where(X.sign > 0, 19, 1)
    given = (lambda rows: rows.a * rows.sign), X, "a"
    mean = tl.partial_dependence(*given, sample_weight=weights).mean
    assert_allclose(mean, 0.9 * mean.index)
    for max_rows in (None, 400):
        curve = ale(*given, sample_weight=weights, max_rows=max_rows).curve
        assert_allclose(curve, 0.9 * curve.index, atol=0.08)


def test_each_row_is_drawn_as_often_as_its_stated_chance():
    priority, random = np.array([1, 100, 2, 3, 4, 20.0]), np.random.default_rng(0)
    expected, times = np.array([0.2, 1, 0.4, 0.6, 0.8, 1]), np.zeros(6)
    for _ in range(1000):
        drawn, chances = draw(priority, 4, random)
        assert_allclose(chances, expected[drawn])
        times[drawn] += 1
    assert_allclose(times / 1000, expected, atol=0.05)


@each_method
@pytest.mark.parametrize("unit", [1e-15, 1e20])
def test_the_unit_of_the_output_does_not_matter(method, unit, X):
    scaled = method(lambda rows: unit * tangled(rows), X).to_frame()
    plain = method(tangled, X).to_frame()
    sizes = [column for column in plain if column != "H"]
    assert_allclose(scaled[sizes] / unit, plain[sizes], atol=1e-9)


@each_method
@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "datetime64[ns]"])
def test_neighbouring_timestamps_stay_apart(method, dtype, X):
    start = 1_700_000_000_000_000_001
    X = X.assign(a=np.arange(100))

    def stamped(rows):
        return tangled(rows.assign(a=rows.a.astype("int64") - start))

    found = method(stamped, X.assign(a=(X.a + start).astype(dtype)))
    assert_allclose(found.to_frame(), method(tangled, X).to_frame())
