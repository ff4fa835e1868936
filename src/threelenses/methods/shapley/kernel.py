"""Kernel SHAP, for any model: exact from every subset, or shap's regression on a sample of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from scipy.special import beta

from threelenses.methods.progress import progress
from threelenses.methods.shapley.blends import Blends
from threelenses.methods.shapley.library import import_shap
from threelenses.models.frames import batches
from threelenses.models.leaves import bits_of


def subset_budget(players: int, n_subsets: int | None) -> int:
    """How many subsets may be tried. The default is shap's."""
    return 2 * players + 2048 if n_subsets is None else n_subsets


def enumerates(players: int, n_subsets: int | None) -> bool:
    """Whether the budget covers every subset, besides the empty and the full one."""
    return 2**players - 2 <= subset_budget(players, n_subsets)


def kernel_shap(blends: Blends, n_subsets: int | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Values for the columns that the model uses, and errors: zero if exact, and else unknown."""
    shape = len(blends.of_rows), len(blends.columns)
    values, errors = np.zeros(shape), np.zeros(shape)
    for row in progress(range(shape[0]), "Explaining rows"):
        players = np.flatnonzero(blends.differences(row).any(axis=0))
        if enumerates(len(players), n_subsets):
            values[row, players] = _from_every_subset(blends, row, players)
            continue
        game = partial(_worth, blends, row, players)
        # shap sees only switches, 1 for present and 0 for absent, so it never handles our strings
        # or categories. It takes any value under 1e-10 for zero, so the game is rescaled.
        unit = np.ptp(np.append(blends.of_background, blends.of_rows[row])) or 1
        explainer = import_shap().KernelExplainer(
            lambda subsets: game(subsets == 1) / unit,  # noqa: B023 (used before the next row)
            np.zeros((1, len(players))),
        )
        with _seeded(seed):
            values[row, players] = unit * explainer.shap_values(
                np.ones(len(players)),
                nsamples=subset_budget(len(players), n_subsets),
                l1_reg=False,  # the default keeps ten features and hands them the others' credit
            )
        errors[row, players] = np.nan
    return values, errors


def _from_every_subset(blends: Blends, row: int, players: np.ndarray) -> np.ndarray:
    """With every subset in it, the regression's answer is Shapley's formula."""
    if not len(players):
        return np.zeros(0)
    subsets = np.arange(2 ** len(players))
    present = bits_of(subsets, len(players)) == 1
    worth, sizes = _compute_all_worths(blends, row, players, present), present.sum(axis=1)
    return np.array(
        [
            beta(sizes[has], len(players) - sizes[has] + 1)
            @ (worth[has] - worth[subsets[has] ^ 1 << bit])
            for bit, has in enumerate(present.T)
        ]
    )


def _compute_all_worths(
    blends: Blends, row: int, players: np.ndarray, subsets: np.ndarray
) -> np.ndarray:
    """Return `_worth` for all `subsets`, in binary order, predicting each distinct row once.

    Where a background row already has the row's value, a player's presence changes nothing. So a
    subset has the same output as its intersection with the players that differ.
    """
    present = np.zeros((len(subsets), len(blends.columns)), bool)
    present[:, players] = subsets
    codes = np.arange(len(subsets))
    difference_masks = blends.differences(row)[:, players] @ 2 ** np.arange(len(players))
    worth = np.zeros(len(subsets))
    donors_per_batch = max(1, blends.batch_rows // len(subsets))
    for donors in progress(batches(blends.size, donors_per_batch), "Trying subsets"):
        intersections = codes & difference_masks[donors, None]
        donor, subset = np.nonzero(intersections == codes)
        outputs = np.zeros(intersections.shape)
        for batch in batches(len(donor), blends.batch_rows):
            predictions = blends.predict(row, donors.start + donor[batch], present[subset[batch]])
            outputs[donor[batch], subset[batch]] = predictions
        worth += blends.weights[donors] @ np.take_along_axis(outputs, intersections, axis=1)
    return worth


def _worth(blends: Blends, row: int, players: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """The mean output when each subset of a row's features replaces those of the background."""
    present = np.zeros((len(subsets), len(blends.columns)), bool)
    present[:, players] = subsets
    worth = np.zeros(len(subsets))
    # Copies of a background row sit together, since trees predict similar rows faster.
    for batch in progress(batches(blends.size * len(subsets), blends.batch_rows), "Trying subsets"):
        donor, subset = np.divmod(np.arange(batch.start, batch.stop), len(subsets))
        found = blends.predict(row, donor, present[subset])
        worth += np.bincount(subset, found * blends.weights[donor], len(subsets))
    return worth


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed NumPy's global generator, which shap draws from, and put it back afterwards."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
