import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import correlate2d

from threelenses.datasets import clothes, convnet


def test_a_convolution_slides_its_filter_as_scipy_does():
    random = np.random.default_rng(0)
    picture, weights = random.random((6, 6)), random.normal(size=(3, 3))
    found = convnet.convolve(picture[None, :, :, None], weights[:, :, None, None])
    assert_allclose(found[0, :, :, 0], correlate2d(picture, weights, "same"), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_stored_network_knows_most_of_the_test_pictures(seed):
    data = clothes.split()
    guesses = convnet.scores(convnet.load(f"clean-{seed}"), data.X_test).argmax(axis=1)
    assert (guesses == data.y_test).mean() > 0.8


def test_training_lowers_the_loss():
    X, y = (part[:200] for part in clothes.split()[:2])
    before, after = convnet.untrained(0), convnet.fit(X, y, seed=0, epochs=8)
    assert convnet.cross_entropy(after, X, y) < convnet.cross_entropy(before, X, y) / 2
