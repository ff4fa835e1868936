"""Find rows that are alike, as the leaves of a tree that predicts some columns from the rest."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from threelenses.models.frames import batches

LEAF_ROWS = 10
TREE_ROWS = 10_000  # the most that one tree is fitted on
LEVELS = 32  # how many of a category's levels get an indicator each
SIGNS = 8  # how many random signs tell the rarer levels apart
FOLDS = 5
LEAST_EXPLAINED = 0.05  # the share of variance that makes a level's mean worth showing the tree


class Column:
    """Any column as numbers whose variances sum to one: ranks for amounts, else indicators.

    `codes` numbers its distinct values. Their numbers are kept once each, not once a row.
    """

    def __init__(self, column: pd.Series) -> None:
        self.name, column = column.name, column.infer_objects()
        self.codes = pd.factorize(column, use_na_sentinel=False)[0].astype(np.int32)
        self.is_amount = column.dtype.kind in "biufmM"
        counts = np.bincount(self.codes)
        self.has_rare_levels = not self.is_amount and len(counts) > LEVELS
        # Text or integers, with few rows to a value.
        self.is_like_identifier = column.dtype.kind not in "fmM" and len(counts) > len(column) / 2
        # Each value's place in the table. Rare levels, which may be one a row, share 2**SIGNS.
        self._place = None
        if self.is_amount:
            ranks = np.empty(len(counts))
            ranks[self.codes] = column.rank(pct=True).to_numpy(dtype=float, na_value=np.nan)
            missing = np.isnan(ranks)
            parts = [np.where(missing, 0.5, ranks), *([missing] if missing.any() else [])]
            table = np.column_stack(parts)
        else:
            self._place = np.argsort(np.argsort(-counts, kind="stable"))
            rare = self._place >= LEVELS
            self._place[rare] = LEVELS + np.random.default_rng(0).integers(
                2**SIGNS, size=rare.sum()
            )
            table = self._indicators(len(counts))
            counts = np.bincount(self._place, counts, len(table)).astype(int)
        self._width = min(table.shape[1], LEVELS)
        spread = np.average((table - np.average(table, 0, counts)) ** 2, 0, counts).sum()
        self._table = (table / (np.sqrt(spread) or 1)).astype(np.float32)

    def _indicators(self, levels: int) -> np.ndarray:
        if not self.has_rare_levels:
            return np.eye(levels)
        bits = np.arange(2**SIGNS)[:, None] >> np.arange(SIGNS) & 1
        table = np.zeros((LEVELS + 2**SIGNS, LEVELS + SIGNS))
        table[:LEVELS, :LEVELS] = np.eye(LEVELS)
        table[LEVELS:, LEVELS:] = (2 * bits - 1) / np.sqrt(SIGNS)
        return table

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """Numbers that differ between rows about as much as the values do."""
        codes = self.codes[rows]
        return self._table[codes if self._place is None else self._place[codes]]

    def predictors(self, rows: np.ndarray) -> np.ndarray:
        """The same without the random signs, on which a split would mean nothing."""
        return self.numbers(rows)[:, : self._width]


def numbers(block: list[Column], rows: np.ndarray) -> np.ndarray:
    return np.hstack([column.numbers(rows) for column in block])


def effective_rows(weights: np.ndarray) -> float:
    """How many equally weighted rows would give a mean as precise."""
    return weights.sum() ** 2 / (weights**2).sum()


def similar_rows(
    block: list[Column], others: list[Column], weights: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Label each row with its leaf in a tree that predicts `block` from `others`.

    Each half of the rows is sorted by a tree fitted on the other half. On its own
    rows a tree gathers similar values by luck, which would understate every feature.
    """
    halves = np.array_split(random.permutation(len(weights)), 2)
    leaves = np.empty(len(weights), dtype=np.int64)
    for side, (fitting, sorting) in enumerate([halves, halves[::-1]]):
        leaves[sorting] = 2 * _leaves(block, others, weights, fitting[:TREE_ROWS], sorting) + side
    return leaves


def _leaves(
    block: list[Column],
    others: list[Column],
    weights: np.ndarray,
    fitting: np.ndarray,
    sorting: np.ndarray,
) -> np.ndarray:
    if not others:
        return np.zeros(len(sorting), int)
    target, weights = numbers(block, fitting), weights[fitting]
    centred = target - target.mean(axis=0)
    inputs, means = [column.predictors(fitting) for column in others], []
    # A tree cannot split off hundreds of levels one by one, but can split on their means.
    for column in (column for column in others if column.has_rare_levels):
        held_out, table = _level_means(column.codes[fitting], centred, column.codes.max() + 1)
        if ((centred - held_out) ** 2).sum() < (1 - LEAST_EXPLAINED) * (centred**2).sum():
            inputs.append(held_out)
            means.append((column.codes, table))
    # One heavy row with nine light ones would be a leaf of one. The half allows for rounding.
    least = min((LEAF_ROWS - 0.5) / effective_rows(weights), 0.5)
    tree = DecisionTreeRegressor(
        min_samples_leaf=LEAF_ROWS, min_weight_fraction_leaf=least, random_state=0
    )
    tree.fit(np.hstack(inputs), target, sample_weight=weights)
    found = []
    for rows in (sorting[batch] for batch in batches(len(sorting), TREE_ROWS)):
        inputs = [column.predictors(rows) for column in others]
        found.append(tree.apply(np.hstack(inputs + [table[codes[rows]] for codes, table in means])))
    return np.concatenate(found)


def _level_means(
    codes: np.ndarray, centred: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its level's mean in the other folds. Then each level's mean in them all."""

    def means(rows: np.ndarray) -> np.ndarray:
        sums = np.zeros((levels, centred.shape[1]), np.float32)
        np.add.at(sums, codes[rows], centred[rows])
        # As if each level had one more row, at the overall mean.
        sums /= np.bincount(codes[rows], minlength=levels)[:, None] + 1
        return sums

    folds, held_out = np.arange(len(codes)) % FOLDS, np.empty_like(centred)
    for fold in range(FOLDS):
        in_fold = folds == fold
        training_means = means(~in_fold)
        held_out[in_fold] = training_means[codes[in_fold]]
    return held_out, means(folds >= 0)
