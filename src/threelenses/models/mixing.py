"""Make rows that take some columns from one row and the rest from another, ready to predict."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from threelenses.models.frames import take_values
from threelenses.models.model import Model, Rows

# Without a pipeline's fixed cost, a smaller batch is as fast and takes less memory.
ENCODED_BATCH_SHARE = 8


class Mixer:
    """Mixes `rows` with `donors`, which have the same columns and are by default the same rows.

    Encoding often takes longer than predicting. So where a pipeline encodes each column by
    itself, both tables are encoded once, and it is their encoded columns that are mixed.
    """

    def __init__(
        self, model: Model, rows: pd.DataFrame, donors: pd.DataFrame | None = None
    ) -> None:
        self.model, self.rows = model, rows
        self.donors = rows if donors is None else donors
        self.batch_rows = model.batch_rows
        self._encoded: tuple[Any, Any] | None = None
        small = max(len(rows), len(self.donors)) <= model.batch_rows
        known = model.steps and not model.runs_user_code and model.ownership is not None
        if small and known and (own := self._matrix(rows)) is not None:
            self._encoded = own, own if donors is None else self._matrix(donors)
            self.batch_rows = max(1, model.batch_rows // ENCODED_BATCH_SHARE)

    def __call__(self, row: np.ndarray, donor: Mapping[Hashable, np.ndarray]) -> Rows:
        """The rows at the positions `row`, with each column of `donor` from those donors."""
        if self._encoded is None:
            return self.frame(row, donor)
        own, given = self._encoded
        assert self.model.owners is not None
        owners = self.model.owners[: own.shape[1]]
        owned = {c: np.flatnonzero(owners == self.model.columns.index(c)) for c in donor}
        if sparse.issparse(own):
            kept = np.setdiff1d(np.arange(own.shape[1]), [i for at in owned.values() for i in at])
            parts = [own[:, kept][row], *(given[:, at][donor[c]] for c, at in owned.items())]
            order = np.argsort(np.concatenate([kept, *owned.values()]))
            return sparse.hstack(parts, format="csr")[:, order].sorted_indices()
        mixed = own[row].astype(np.result_type(own, given), copy=False)
        for column, at in owned.items():
            # Neighbouring columns are written much faster as a slice.
            adjacent = len(at) and at[-1] - at[0] < len(at)
            mixed[:, slice(at[0], at[-1] + 1) if adjacent else at] = given[:, at][donor[column]]
        return mixed

    def frame(self, row: np.ndarray, donor: Mapping[Hashable, np.ndarray]) -> pd.DataFrame:
        """The same rows, always in their original columns."""
        mixed = self.rows.take(row)
        mixed.index = pd.RangeIndex(len(mixed))
        for name, indices in donor.items():
            mixed[name] = take_values(self.donors[name], indices)
        return mixed

    def _matrix(self, rows: pd.DataFrame) -> np.ndarray | sparse.csr_matrix | None:
        encoded = self.model.encode(rows)
        if sparse.issparse(encoded):
            return sparse.csr_matrix(encoded)
        return np.ascontiguousarray(encoded) if isinstance(encoded, np.ndarray) else None
