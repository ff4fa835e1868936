"""The network's NumPy and fused JAX paths equal its layer-by-layer definition."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

from threelenses.datasets import convnet

IMAGE_COUNT = convnet.BATCH_SIZE + 3  # so that the last batch is incomplete


@pytest.fixture(scope="module")
def inputs():
    rng = np.random.default_rng(0)
    weights = {
        name: rng.normal(0, 0.1, array.shape) + array
        for name, array in convnet.untrained(0).items()
    }
    return weights, rng.random((IMAGE_COUNT, 28, 28))


@jax.jit
def compute_reference(weights, images):
    first = convnet.convolve(images[..., None], weights["conv1"]) + weights["conv1 bias"]
    second = convnet.convolve(convnet.shrink(jax.nn.relu(first)), weights["conv2"])
    maps = jax.nn.relu(second + weights["conv2 bias"])
    return maps, convnet.read_out(weights, convnet.hidden_units(weights, maps))


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["numpy", "jax"])
@pytest.mark.parametrize(
    "overrides", [{}, {"conv1 bias": 0.5, "conv2 bias": 1}], ids=["arrays", "scalars"]
)
def test_backend_matches_reference(inputs, transform, overrides):
    inputs = inputs[0] | overrides, inputs[1]
    expected_maps, expected_scores = compute_reference(*inputs)
    assert_allclose(transform(convnet.feature_maps)(*inputs), expected_maps, atol=1e-4)
    assert_allclose(transform(convnet.scores)(*inputs), expected_scores, atol=1e-3)


def test_jit_in_batches_compiles_once_for_any_image_count(inputs):
    traced_shapes = []

    @convnet.jit_in_batches
    def scale_sums(weights, images, factor):
        traced_shapes.append(images.shape)
        return factor * images.sum(axis=(1, 2))

    weights, images = inputs
    for count in (1, IMAGE_COUNT):
        expected = 2 * images[:count].sum(axis=(1, 2))
        assert_allclose(scale_sums(weights, images[:count], 2), expected, rtol=1e-5)
    assert traced_shapes == [(convnet.BATCH_SIZE, 28, 28)]
