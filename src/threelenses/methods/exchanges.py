"""The outputs of some rows when they take columns from each other, many times over."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from threelenses.methods.crossing import crossed, matched
from threelenses.models.output import Output
from threelenses.models.sums import Unreadable
from threelenses.models.tree_mixes import Shuffling

SMALL_TABLE = 60_000  # cells. A larger one repays the time that it takes to set up a crossing


class Exchanges:
    """`rows`, with their own `predictions`, to be predicted again about `versions` times.

    A tree model's rows are encoded and placed in its trees once, for all of those times.
    """

    def __init__(
        self, output: Output, rows: pd.DataFrame, predictions: np.ndarray, versions: int
    ) -> None:
        self.output, self.rows, self.predictions = output, rows, predictions
        self._versions, self._own = versions, np.arange(len(rows))

    def outputs(self, columns: Sequence[Hashable], orders: np.ndarray) -> np.ndarray:
        """A line for each list of donors in `orders`."""
        if self._shuffling is None:
            donors = [dict.fromkeys(columns, np.asarray(order)) for order in orders]
            return np.array([matched(self.output, self.rows, self._own, each) for each in donors])
        return self._add_change(self._shuffling, self._shuffling(columns, orders))

    def crossed(
        self, columns: Sequence[Hashable], donors: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield a slice of the rows and their outputs, rows by donors, until the rows run out."""
        if len(self.rows) * len(donors) > SMALL_TABLE or self._shuffling is None:
            yield from crossed(self.output, self.rows, self.rows.take(donors), columns)
        else:
            outputs = self._shuffling.predict_crossed(columns, donors)
            yield slice(0, len(self.rows)), self._add_change(self._shuffling, outputs).T

    def _add_change(self, shuffling: Shuffling, outputs: np.ndarray) -> np.ndarray:
        """Take only the change from the trees, since the model may round its own sums."""
        return self.predictions + (outputs - shuffling([], self._own[None]))

    @cached_property
    def _shuffling(self) -> Shuffling | None:
        try:
            return Shuffling(self.output, self.rows, self._versions)
        except Unreadable:
            return None
