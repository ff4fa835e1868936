"""Predict mixed rows from the patterns of the rows that they are mixed from, where that is faster.

A mix reaches a leaf when the donor meets its constraints on the donated columns, and the row meets
the rest. So no mixed row is built, and leaves that ignore those columns are never looked at.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from threelenses.models.adapters.base import RAW_SCALES
from threelenses.models.leaves import Grove, Sorted, readable_trees, shares_of_trees
from threelenses.models.model import Encoded
from threelenses.models.output import Output
from threelenses.models.sums import Unreadable

FEWEST_PREDICTIONS = 4_000  # fewer take less time than reading the trees
MOST_CELLS = 60_000_000
# Rough nanoseconds: to predict a row with one tree, to read a node, and to place a row at a node.
PREDICT, READ, PLACE = 35, 600, 2
UNDO: dict[tuple[str, str], Callable[[np.ndarray], np.ndarray]] = {
    ("logit", "probability"): expit,
    ("log", "prediction"): np.exp,
}


class Summed:
    """An output as a function of a sum of trees. Raises `Unreadable` unless that saves time.

    The work is to make so many `predictions` from the patterns of so many `rows`.
    """

    def __init__(self, output: Output, predictions: int, rows: int) -> None:
        model, key = output.model, (output.link, output.scale)
        if predictions < FEWEST_PREDICTIONS or model.runs_user_code:
            raise Unreadable
        self.finish = UNDO.get(key, np.asarray)
        self.raw = Output(model, output.target_class, RAW_SCALES[key[0]]) if key in UNDO else output
        self.trees = trees = readable_trees(self.raw)
        if len(trees.left) * (READ + PLACE * rows) > PREDICT * predictions * len(trees.roots):
            raise Unreadable
        assert model.owners is not None
        self.groves = [
            Grove(trees, roots, model.owners) for roots in shares_of_trees(trees, min(rows, 4096))
        ]

    def patterns(self, rows: pd.DataFrame) -> Iterator[np.ndarray]:
        """For each grove, a table of nodes by rows."""
        ranked = Sorted(self.trees, Encoded(self.raw.model, rows))
        return (grove.patterns(ranked, slice(0, len(rows))) for grove in self.groves)

    def leaves_on(self, columns: Sequence[Hashable]) -> list[tuple[np.ndarray, ...]]:
        """For each grove, the places and values of the leaves that constrain any of these columns,
        and the bits that stand for them."""
        wanted = np.array([column in columns for column in self.raw.model.columns])
        found: list[tuple[np.ndarray, ...]] = []
        for grove in self.groves:
            bits = [
                wanted[boxes.columns]
                @ (np.ones(1, grove.dtype) << np.arange(boxes.size).astype(grove.dtype))
                for boxes in grove.boxes
            ]
            masks = np.concatenate(bits).astype(grove.dtype)
            found.append(
                (grove.places[masks != 0], grove.values[masks != 0], masks[masks != 0, None])
            )
        return found

    def require_agreement(self, found: np.ndarray, rows: pd.DataFrame) -> None:
        """Never trust a reading that the model contradicts."""
        own = self.raw(rows)
        digits = 1e-5 if self.raw.model.adapter.precision is np.float32 else 1e-10
        if np.abs(found - own).max() > digits * (
            np.abs(own).max() + np.abs(self.trees.value).max()
        ):
            raise Unreadable


def crossing(
    output: Output, hosts: pd.DataFrame, guests: pd.DataFrame, columns: Sequence[Hashable]
) -> Callable[[slice], np.ndarray]:
    """Gives some hosts' outputs with each guest's `columns`. Every host holds the first guest's."""
    summed = Summed(output, len(hosts) * (len(guests) - 1), len(hosts) + len(guests))
    leaves = summed.leaves_on(columns)
    if 8 * len(guests) * sum(len(places) for places, _, _ in leaves) > MOST_CELLS:
        raise Unreadable
    changes = []
    for patterns, (places, values, masks) in zip(summed.patterns(guests), leaves, strict=True):
        gained = (patterns[places] & masks == 0) * values[:, None]
        changes.append(gained - gained[:, :1])

    def raw_table(rows: pd.DataFrame) -> np.ndarray:
        table = np.repeat(summed.raw(rows)[:, None], len(guests), axis=1)
        for patterns, (places, _, masks), change in zip(
            summed.patterns(rows), leaves, changes, strict=True
        ):
            table += (patterns[places] | masks == masks).astype(float).T @ change
        return table

    # Each guest is the first host, with its own values of the columns.
    summed.require_agreement(raw_table(hosts.iloc[:1])[0], guests)
    return lambda batch: summed.finish(raw_table(hosts.iloc[batch]))


class Shuffling:
    """The outputs of some rows when some of their columns are taken from each other."""

    def __init__(self, output: Output, rows: pd.DataFrame, versions: int) -> None:
        # Finding the leaves that a row can reach takes about as long as predicting it once.
        self._summed = summed = Summed(output, len(rows) * versions // 2, len(rows))
        if len(summed.trees.left) * len(rows) > MOST_CELLS:
            raise Unreadable
        self._patterns = list(summed.patterns(rows))
        self._intact = np.full(len(rows), summed.trees.offset)
        for grove, patterns in zip(summed.groves, self._patterns, strict=True):
            self._intact += grove.values @ (patterns[grove.places] == 0)
        summed.require_agreement(self._intact, rows)
        # Sums that differ only by their order of adding must tie, as they do in the model.
        self._step = 2.0 ** np.ceil(np.log2(np.abs(self._intact).max() or 1) - 42)

    def __call__(self, columns: Sequence[Hashable], orders: np.ndarray) -> np.ndarray:
        """A line for each list of donors in `orders`."""
        raw, size = np.tile(self._intact, (len(orders), 1)), len(self._intact)
        leaves = self._summed.leaves_on(columns)
        for patterns, (places, values, masks) in zip(self._patterns, leaves, strict=True):
            chosen = patterns[places]
            met, pairs = (chosen & masks == 0).ravel(), np.flatnonzero(chosen | masks == masks)
            leaf = pairs // size
            starts, worth = leaf * size, values[leaf]
            row = pairs - starts
            raw -= np.bincount(row, worth * met.take(pairs), size)
            for line, order in zip(raw, orders, strict=True):
                line += np.bincount(row, worth * met.take(order.take(row) + starts), size)
        return self._finish(raw)

    def predict_crossed(self, columns: Sequence[Hashable], donors: np.ndarray) -> np.ndarray:
        """Return every row's output with each donor's `columns`, with shape (donors, rows)."""
        raw = np.tile(self._intact, (len(donors), 1))
        leaves = self._summed.leaves_on(columns)
        for patterns, (places, values, masks) in zip(self._patterns, leaves, strict=True):
            chosen = patterns[places]
            met, reachable = chosen & masks == 0, chosen | masks == masks
            raw -= values @ (met & reachable)
            raw += (values[:, None] * met[:, donors]).T @ reachable
        return self._finish(raw)

    def _finish(self, raw: np.ndarray) -> np.ndarray:
        return self._summed.finish(np.round(raw / self._step) * self._step)
