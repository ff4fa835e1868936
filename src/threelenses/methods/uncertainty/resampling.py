"""Standard errors from parts of a sample. A cluster of rows is never split between parts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from threelenses.methods.importance.ranking import counted
from threelenses.methods.progress import progress
from threelenses.methods.result import count
from threelenses.models.frames import as_weights, one_each, require_count

FOLDS = 5
JACKKNIFE_PARTS = 50
# A learner's rows are halved and then folded, and each fold needs two clusters to shuffle between.
LEAST_CLUSTERS = {"model": 10, "learner": 2 * FOLDS * 2}

# Given each row's fold, or −1, and a seed: a line of values, then a line without each fold.
CrossValidated = Callable[[np.ndarray, int], np.ndarray]


class Estimates(NamedTuple):
    """Some values, their standard errors, and in words where those came from."""

    values: np.ndarray
    errors: np.ndarray
    degrees_of_freedom: int
    source: str


class Sample:
    """The rows of `X`, with their weights and the independent clusters that they came in.

    `cluster` numbers the clusters from 0. A row of weight 0 is in none, and has −1.
    """

    def __init__(self, X: pd.DataFrame, sample_weight: Any, clusters: Any, about: str) -> None:
        kept = np.flatnonzero(as_weights(sample_weight, X))
        # Not rescaled, since in a refit their size sets the strength of a penalty.
        self._weights = None if sample_weight is None else np.asarray(sample_weight, float).ravel()
        names = np.arange(len(X)) if clusters is None else one_each(clusters, X, "clusters")
        if pd.isna(names[kept]).any():
            raise ValueError("clusters has missing values. Give a lone row a label of its own.")
        self.cluster = np.full(len(X), -1)
        self.cluster[kept] = pd.factorize(names[kept])[0]
        self.size = int(self.cluster.max()) + 1
        self.words = counted(len(kept), self._weights)
        if clusters is not None:
            self.words += f" in {count(self.size, 'cluster')}"
        if self.size < LEAST_CLUSTERS[about]:
            raise ValueError(
                f"An interval about the {about} needs at least {LEAST_CLUSTERS[about]} "
                f"{'rows' if clusters is None else 'clusters'}, but X has {self.words}."
            )

    def weights(self, rows: np.ndarray) -> np.ndarray | None:
        """The weights at these positions, if there are any."""
        return None if self._weights is None else self._weights[rows]

    def dealt(self, clusters: np.ndarray, parts: int) -> np.ndarray:
        """Deal these clusters into parts, and give each row its part. Other rows get −1."""
        part = np.full(self.size + 1, -1)  # the last is for the rows in no cluster
        part[clusters] = np.arange(len(clusters)) % parts
        return part[self.cluster]

    def jackknife_parts(self, seed: int) -> np.ndarray:
        """For each row, the part that it is left out with."""
        return self.dealt(np.random.default_rng(seed).permutation(self.size), JACKKNIFE_PARTS)


def jackknife(sample: Sample, lines: np.ndarray) -> Estimates:
    """For a fixed model, from a line of values and then a line without each part of the rows."""
    values, without = lines[0], lines[1:]
    freedom = len(without) - 1
    source = (
        f"This is about the fitted model, on {sample.words}. It allows for which rows were "
        "drawn, but not for fitting the model again."
    )
    return Estimates(values, np.sqrt(freedom * without.var(axis=0)), freedom, source)


def halving(sample: Sample, statistic: CrossValidated, n_halves: int, seed: int) -> Estimates:
    """For a learner: cross-validate on all the rows, then again inside random halves of them.

    A mean over a random half varies about the sample's mean as much as that varies about the
    truth. Every row of a half is both fitted on and held out, as in the estimate itself.
    Nadeau and Bengio's correction uses splits that give a row one role or the other, and so comes
    out too narrow when a row pushes the estimate the same way in both.

    Their standard error is still the least that is given. A tree with large leaves may be unable
    to make a split in any half, and the halves would then agree perfectly.
    """
    require_count(n_halves, "n_halves", 2)
    random, found = np.random.default_rng(seed), []
    for size in progress([sample.size, *[sample.size // 2] * n_halves], "Refitting"):
        fold = sample.dealt(random.permutation(sample.size)[:size], FOLDS)
        found.append(statistic(fold, int(random.integers(2**30))))
    values, without = found[0][0], found[0][1:]
    between_folds = (FOLDS - 1) * without.std(axis=0, ddof=1)
    least = np.sqrt(1 / FOLDS + 1 / (FOLDS - 1)) * between_folds
    half_estimates = np.array([lines[0] for lines in found[1:]])
    errors = np.maximum(half_estimates.std(axis=0, ddof=1), least)
    source = (
        f"This is about the learner, by {FOLDS}-fold cross-validation on {sample.words}. It "
        "allows for which rows were drawn, and for fitting the model again."
    )
    return Estimates(values, errors, n_halves - 1, source)
