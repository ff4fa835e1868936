"""The small convolutional network that the chapters explain, and its stored weights. Needs JAX.

`feature_maps` and `scores` run in NumPy when every argument is a NumPy value, which avoids one
XLA compilation per input shape. Under a JAX transformation, or with a custom `relu`, they use JAX.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries.optimizers import adam

from threelenses.datasets import _files

Weights = dict[str, Any]
Loss = Callable[..., Any]
SHAPES = {"conv1": (3, 3, 1, 8), "conv2": (3, 3, 8, 16), "dense": (784, 32), "output": (32, 10)}
BATCH_SIZE = 8  # images per forward pass: the intermediate arrays then fit in the L2 cache


@jax.jit
def convolve(maps: Any, filters: Any) -> Any:
    """Slide each 3 × 3 filter over pictures × rows × columns × channels, padding with zeros."""
    # As one matrix product, which in 64 bits takes a third of the time of JAX's own convolution.
    _, rows, columns, _ = maps.shape
    padded = jnp.pad(maps, [(0, 0), (1, 1), (1, 1), (0, 0)])
    around = [padded[:, i : i + rows, j : j + columns] for i, j in np.ndindex(3, 3)]
    return jnp.concatenate(around, axis=3) @ filters.reshape(-1, filters.shape[3])


def shrink(maps: Any) -> Any:
    """The mean of each block of two by two."""
    if isinstance(maps, np.ndarray):  # NumPy's mean is slow over short axes
        row_sums = maps[:, ::2] + maps[:, 1::2]
        return (row_sums[:, :, ::2] + row_sums[:, :, 1::2]) / 4
    n, rows, columns, channels = maps.shape
    return maps.reshape(n, rows // 2, 2, columns // 2, 2, channels).mean(axis=(2, 4))


def _apply_pooled_layer(w: Weights, layer: str, maps: Any, relu: Any) -> Any:
    """Return `shrink(relu(convolve(maps, filters) + bias))` for `layer`, computed in JAX.

    The four outputs in each 2 × 2 pooling block read the same 4 × 4 input window. One matrix
    product over those windows copies 16 values per block and channel, where `convolve` copies 36.
    """
    image_count, rows, columns, channels = maps.shape
    rows, columns = rows // 2, columns // 2
    padded = jnp.pad(maps, [(0, 0), (1, 1), (1, 1), (0, 0)])
    blocks = padded.reshape(image_count, rows + 1, 2, columns + 1, 2 * channels).swapaxes(2, 3)
    blocks = blocks.reshape(image_count, rows + 1, columns + 1, 4 * channels)
    offsets = list(np.ndindex(2, 2))
    windows = jnp.concatenate([blocks[:, i : i + rows, j : j + columns] for i, j in offsets], 3)
    # Pad each filter to 4 × 4 at each offset, then order its entries like those of a window.
    shifted = [jnp.pad(w[layer], [(i, 1 - i), (j, 1 - j), (0, 0), (0, 0)]) for i, j in offsets]
    filters = jnp.stack(shifted, axis=3).reshape(2, 2, 2, 2, channels, -1).swapaxes(1, 2)
    sums = windows.reshape(-1, 16 * channels) @ filters.reshape(16 * channels, -1)
    biases = jnp.broadcast_to(w[f"{layer} bias"], w[layer].shape[-1:])
    outputs = relu(sums + jnp.tile(biases, 4))
    pooled: Any = sum(jnp.split(outputs, 4, axis=1)) / 4
    return pooled.reshape(image_count, rows, columns, -1)


def _can_use_numpy(w: Weights, images: Any, relu: Any) -> bool:
    """Return True if `relu` is the default and no argument is a JAX array or tracer."""
    has_jax_value = any(isinstance(value, jax.Array) for value in (images, *w.values()))
    return relu is jax.nn.relu and not has_jax_value


def _split_batches(images: np.ndarray) -> list[np.ndarray]:
    """Split `images` into consecutive batches of at most `BATCH_SIZE`."""
    return [images[start : start + BATCH_SIZE] for start in range(0, len(images), BATCH_SIZE)]


def _apply_conv_layer(w: Weights, layer: str, maps: np.ndarray) -> np.ndarray:
    """Apply convolution, bias and ReLU to `maps` of shape (channels, rows, columns, images)."""
    # With images on the last axis, each window is copied in long contiguous runs.
    channels, rows, columns, image_count = maps.shape
    padded = np.zeros((channels, rows + 2, columns + 2, image_count))
    padded[:, 1:-1, 1:-1] = maps
    strides = (*padded.strides[1:3], *padded.strides)
    windows = np.ndarray((3, 3, *maps.shape), float, buffer=padded, strides=strides)
    output = w[layer].reshape(9 * channels, -1).T @ windows.reshape(9 * channels, -1)
    output += np.reshape(w[f"{layer} bias"], (-1, 1))
    return np.maximum(output, 0, out=output).reshape(-1, rows, columns, image_count)


def _compute_batch_maps(w: Weights, images: np.ndarray) -> np.ndarray:
    """Return the feature maps of `images`, with shape (channels, rows, columns, images)."""
    first = _apply_conv_layer(w, "conv1", images.transpose(1, 2, 0)[None])
    return _apply_conv_layer(w, "conv2", shrink(first))


def _compute_batch_scores(w: Weights, images: np.ndarray) -> np.ndarray:
    pooled = shrink(_compute_batch_maps(w, images)).swapaxes(0, 3).reshape(len(images), -1)
    return read_out(w, np.maximum(pooled @ w["dense"] + w["dense bias"], 0))


def feature_maps(w: Weights, pictures: Any, relu: Any = jax.nn.relu) -> Any:
    """The last convolution's output: 16 maps of 14 by 14 for each picture."""
    if _can_use_numpy(w, pictures, relu):
        batches = _split_batches(pictures)
        return np.concatenate([_compute_batch_maps(w, batch).swapaxes(0, 3) for batch in batches])
    first = _apply_pooled_layer(w, "conv1", pictures[..., None], relu)
    return relu(convolve(first, w["conv2"]) + w["conv2 bias"])


def hidden_units(w: Weights, maps: Any, relu: Any = jax.nn.relu) -> Any:
    """The 32 units of the last hidden layer."""
    return relu(shrink(maps).reshape(len(maps), -1) @ w["dense"] + w["dense bias"])


def read_out(w: Weights, hidden: Any) -> Any:
    return hidden @ w["output"] + w["output bias"]


def scores(w: Weights, pictures: Any, relu: Any = jax.nn.relu) -> Any:
    """A score for each kind. Their softmax gives the probabilities."""
    if _can_use_numpy(w, pictures, relu):
        batches = _split_batches(pictures)
        return np.concatenate([_compute_batch_scores(w, batch) for batch in batches])
    first = _apply_pooled_layer(w, "conv1", pictures[..., None], relu)
    second = _apply_pooled_layer(w, "conv2", first, relu).reshape(len(pictures), -1)
    return read_out(w, relu(second @ w["dense"] + w["dense bias"]))


def jit_in_batches(function: Callable[..., Any]) -> Callable[..., np.ndarray]:
    """Like `jax.jit`, but compile `function(w, images, *args)` once for any number of images.

    Row i of the output must depend only on image i. Every batch receives the same `args`.
    """
    compiled = jax.jit(function)

    @wraps(function)
    def run_batches(w: Weights, images: np.ndarray, *args: Any) -> np.ndarray:
        # np.asarray gives Python and NumPy scalars the same type, and so the same compilation.
        arrays = [np.asarray(arg) for arg in args]
        padding = np.zeros((-len(images) % BATCH_SIZE, *images.shape[1:]))
        batches = _split_batches(np.concatenate([images, padding]))
        return np.concatenate([compiled(w, batch, *arrays) for batch in batches])[: len(images)]

    return run_batches


def untrained(seed: int) -> Weights:
    """Random weights, of a size that keeps each layer's outputs near 1."""
    random, weights = np.random.default_rng(seed), {}
    for name, shape in SHAPES.items():
        weights[name] = random.normal(0, np.sqrt(2 / np.prod(shape[:-1])), shape)
        weights[f"{name} bias"] = np.zeros(shape[-1])
    return weights


def cross_entropy(w: Weights, pictures: Any, kinds: Any) -> Any:
    chances = jax.nn.log_softmax(scores(w, pictures))
    return -chances[jnp.arange(len(kinds)), kinds].mean()


def fit(*arrays: np.ndarray, seed: int, epochs: int = 15, loss: Loss = cross_entropy) -> Weights:
    """Train by Adam in batches of 50. `loss` takes the weights, then a batch of each array."""
    start, update, current = adam(0.003)

    @jax.jit
    def step(number: int, state: Any, *batch: Any) -> Any:
        return update(number, jax.grad(loss)(current(state), *batch), state)

    random, state, n = np.random.default_rng(seed), start(untrained(seed)), len(arrays[0])
    order = np.concatenate([random.permutation(n) for _ in range(epochs)])
    for number, rows in enumerate(np.array_split(order, len(order) // 50)):
        state = step(number, state, *(array[rows] for array in arrays))
    return current(state)


def save(name: str, weights: Weights) -> None:
    """In 16 bits, which halves the file and costs no accuracy."""
    arrays: Any = {part: np.asarray(array, np.float16) for part, array in weights.items()}
    np.savez_compressed(_files.FOLDER / "networks" / f"{name}.npz", **arrays)


def load(name: str) -> Weights:
    """Stored weights, such as those of ``"clean-0"``, in 64 bits."""
    with np.load(_files.FOLDER / "networks" / f"{name}.npz") as file:
        return {part: array.astype(float) for part, array in file.items()}
