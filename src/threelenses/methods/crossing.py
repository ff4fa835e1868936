"""The output for every row crossed with every donor's values of some columns."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import expit

from threelenses.methods.progress import progress
from threelenses.models.frames import batches, row_groups, splice, take_values
from threelenses.models.mixing import Mixer
from threelenses.models.output import Output
from threelenses.models.sums import Unreadable
from threelenses.models.tree_mixes import crossing

# Compiled code is deaf to Ctrl-C until it returns, so no call to a model may be long.
CALL_ROWS = 20_000
TABLE_CELLS = 2_000_000

# Gives the lines of the table for a slice of the rows.
Table = Callable[[slice], np.ndarray]


def crossed(
    output: Output, rows: pd.DataFrame, donors: pd.DataFrame, columns: Sequence[Hashable]
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield a slice of `rows` and their outputs, rows by donors, until the rows run out.

    Each output is for that row with `columns` taken from that donor, who needs no other columns.
    """
    # The rows' own values are never predicted, and may be ones that the model cannot take.
    hosts = _given(rows, donors.take(np.zeros(len(rows), int)), columns)
    guests = _given(rows.take(np.zeros(len(donors), int)), donors, columns)
    table, size = _quickest(output, hosts, guests, columns)
    for batch in progress(batches(len(rows), size), "Predicting"):
        yield batch, table(batch)


def _quickest(
    output: Output, hosts: pd.DataFrame, guests: pd.DataFrame, columns: Sequence[Hashable]
) -> tuple[Table, int]:
    """A way to fill the table, and how many of its lines to ask for at once."""
    with suppress(Unreadable):
        return _parallel(output, hosts, guests), CALL_ROWS // len(guests)
    with suppress(Unreadable):
        return crossing(output, hosts, guests, columns), min(4096, TABLE_CELLS // len(guests))
    return _predicted(output, hosts, guests, columns), CALL_ROWS // len(guests)


def distinct_hosts(
    output: Output, rows: pd.DataFrame, columns: Sequence[Hashable]
) -> tuple[pd.DataFrame, np.ndarray]:
    """One of each set of rows that differ only in `columns`, and the set that each row is in."""
    model = output.model
    if model.runs_user_code:  # it may tell apart values that pandas calls equal
        return rows, np.arange(len(rows))
    kind = row_groups(rows, [column for column in model.used if column not in columns])
    return rows.take(np.unique(kind, return_index=True)[1]), kind


def _given(rows: pd.DataFrame, donors: pd.DataFrame, columns: Sequence[Hashable]) -> pd.DataFrame:
    """Each row with the columns of the donor in the same position."""
    edited = rows.reset_index(drop=True)
    for name in columns:
        edited[name] = take_values(donors[name], np.arange(len(rows)))
    return edited


def _parallel(output: Output, hosts: pd.DataFrame, guests: pd.DataFrame) -> Table:
    """A sum of one term for each feature has parallel curves, so one gives the shape of all."""
    squashed = output.link == "logit" and output.scale == "probability"
    raw = Output(output.model, output.target_class, "log-odds") if squashed else output
    raw.require_additive()
    height, shape = raw(hosts)[:, None], raw(guests)

    def table(batch: slice) -> np.ndarray:
        sums = height[batch] + (shape - shape[0])
        return expit(sums) if squashed else sums

    return table


def _predicted(
    output: Output, hosts: pd.DataFrame, guests: pd.DataFrame, columns: Sequence[Hashable]
) -> Table:
    mix = Mixer(output.model, hosts, guests)

    def table(batch: slice) -> np.ndarray:
        values = np.empty((batch.stop - batch.start) * len(guests))
        for part in batches(len(values), min(mix.batch_rows, CALL_ROWS)):
            # A row's copies sit together. They take much the same path through a tree: it is fast.
            row, donor = np.divmod(np.arange(part.start, part.stop), len(guests))
            values[part] = output(mix(batch.start + row, dict.fromkeys(columns, donor)))
        return values.reshape(-1, len(guests))

    return table


def matched(
    output: Output, rows: pd.DataFrame, row: np.ndarray, donor: dict[Hashable, np.ndarray]
) -> np.ndarray:
    """The output for the rows at `row`, each with the columns of `donor` from one other row."""
    values = np.empty(len(row))
    for batch in progress(batches(len(row), min(output.model.batch_rows, CALL_ROWS)), "Predicting"):
        values[batch] = output(splice(rows, {c: donor.get(c, row)[batch] for c in rows.columns}))
    return values
