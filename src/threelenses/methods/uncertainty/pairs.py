"""Shuffles as pairs of a row and its donor, so that any subset can be scored without predicting."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

import numpy as np

from threelenses.methods.importance.donors import weighted_shuffles
from threelenses.methods.importance.permutation import MERGED_ROWS, Scorer, used_columns
from threelenses.methods.importance.scores import Answers, finite, subset_scores
from threelenses.methods.uncertainty.folds import Fold
from threelenses.methods.uncertainty.resampling import Sample


class Pairs:
    """Every shuffle of every fold, end to end. `hosts` and `donors` are positions in `X`.

    The folds are scored together, since R² is biased, and ROC AUC may be undefined, in a small one.
    """

    def __init__(
        self,
        folds: list[Fold],
        y: np.ndarray,
        sample: Sample,
        scoring: Any,
        shape: tuple[int, int],
        seed: int,
    ) -> None:
        """`shape` is the numbers of blocks and of shuffles."""
        self._model, self._scoring, self._parts = folds[0].model, scoring, []
        hosts, donors = [], []
        for k, fold in enumerate(folds):
            weights = sample.weights(fold.rows)
            orders = weighted_shuffles(len(fold.rows), weights, shape[1], seed + k)
            scorer = Scorer(fold.model, y[fold.rows], weights, scoring, shape[0] * shape[1])
            self._parts.append((fold, scorer, orders))
            hosts.append(np.tile(fold.rows, len(orders)))
            donors.append(fold.rows[orders].ravel())
        self.hosts, self.donors = np.concatenate(hosts), np.concatenate(donors)
        self._y, self._weights = y[self.hosts], sample.weights(self.hosts)
        # A value from a row's own cluster is no stranger's, and would understate the importance.
        own, other = sample.cluster[self.hosts], sample.cluster[self.donors]
        self._strangers = (own != other) & (own >= 0) & (other >= 0)
        self.blocks_per_call = MERGED_ROWS // max(orders.size for _, _, orders in self._parts)

    def scores(self, blocks: list[list[Hashable]]) -> list[Callable[[Any], float]]:
        """Shuffle each of `blocks`. Its function scores the pairs that a mask keeps."""

        @cache
        def predict_blocks(method: str) -> list[np.ndarray]:
            by_fold = []
            for fold, scorer, orders in self._parts:
                named = [[fold.names[c] for c in block if c in fold.names] for block in blocks]
                shuffles = [(columns, orders) for columns in used_columns(fold.model, named)]
                by_fold.append(scorer.answers(method, shuffles))
            return [
                np.concatenate([repeat for outputs in by_fold for repeat in outputs[index]])[None]
                for index in range(len(blocks))
            ]

        def get_answers(index: int, method: str) -> np.ndarray:
            return predict_blocks(method)[index]

        return [self._make_scorer(partial(get_answers, index)) for index in range(len(blocks))]

    def _make_scorer(self, answers: Answers) -> Callable[[Any], float]:
        score = subset_scores(self._model, self._scoring, self._y, self._weights, answers)

        def scored(mask: Any) -> float:
            kept = np.flatnonzero(self._strangers & mask)
            if not len(kept):
                raise ValueError("Nearly all the weight is in one row or cluster.")
            return float(finite(score(kept))[0])

        return scored
