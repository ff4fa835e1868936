"""Check the tables that users pass, and rearrange their rows without changing any dtype."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from scipy import sparse


def as_frame(X: Any, name: str = "X") -> pd.DataFrame:
    """Return `X` as a DataFrame of our own, or say why it cannot be used."""
    if is_foreign(X):
        X = _as_pandas(nw.from_native(X, allow_series=True))
    if isinstance(X, pd.Series):
        raise TypeError(
            f"{name} is a Series, but a DataFrame is needed. "
            f"Select a single row with double brackets: {name}.loc[[label]]."
        )
    if isinstance(X, np.ndarray) and X.ndim == 2:
        X = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame):
        raise TypeError(f"{name} must be a DataFrame or a 2-D array, not {type(X).__name__}.")
    if X.empty:
        raise ValueError(f"{name} is empty: it has {len(X)} rows and {X.shape[1]} columns.")
    if X.columns.nlevels > 1:
        raise ValueError(
            f"The columns of {name} have {X.columns.nlevels} levels. Give each one a single "
            f"name, such as with {name}.set_axis({name}.columns.to_flat_index(), axis=1)."
        )
    if X.columns.has_duplicates:
        repeated = X.columns[X.columns.duplicated()].unique()
        raise ValueError(f"{name} has more than one column named {listing(repeated)}.")
    return X.copy()


def is_foreign(X: Any) -> bool:
    """Whether this is a frame or a series from a library other than pandas, such as polars."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return False
    native = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    return isinstance(native, nw.DataFrame | nw.Series)


def _as_pandas(table: Any) -> Any:
    """Column by column, since converting the whole would need pyarrow."""
    if isinstance(table, nw.DataFrame):
        return pd.DataFrame({name: _as_pandas(table[name]) for name in table.columns})
    if table.dtype in (nw.Categorical, nw.Enum):
        values = table.to_list()
        listed = table.cat.get_categories().to_list() if table.dtype == nw.Enum else None
        return pd.Series(pd.Categorical(values, listed), name=table.name)
    column = pd.Series(table.to_numpy(), name=table.name)
    return column.where(column.notna(), np.nan) if column.dtype == object else column


def as_target(y: Any, X: pd.DataFrame) -> np.ndarray:
    """Return `y` as an array with one known outcome for each row of `X`."""
    if y is None:
        raise ValueError("This measure compares predictions with outcomes, so it needs y.")
    values = one_each(y, X, "y")
    if pd.isna(values).any():
        raise ValueError("y has missing values. Drop those rows from both X and y.")
    return values


def as_weights(
    weights: Any, X: pd.DataFrame, name: str = "sample_weight", table: str = "X"
) -> np.ndarray:
    """A weight for each row of `X`, with a mean of 1. With none given, they are equal."""
    if weights is None:
        return np.ones(len(X))
    values = one_each(weights, X, name, table)
    if values.dtype.kind not in "biuf" or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError(f"{name} must hold finite numbers, none of them negative.")
    if not values.any():
        raise ValueError(f"{name} is zero for every row.")
    values = values / values.max()
    return values / values.mean()


def one_each(given: Any, X: pd.DataFrame, name: str, table: str = "X") -> np.ndarray:
    """`given` as an array with one value for each row of `X`."""
    values = np.asarray(given)
    if values.shape not in {(len(X),), (len(X), 1)}:
        raise ValueError(
            f"{name} has shape {values.shape}, but {table} has {len(X)} rows: give one each."
        )
    # Matching by label and matching by position are both plausible, and one of them is wrong.
    if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(X.index):
        raise ValueError(
            f"The index of {name} differs from the index of {table}. Pass {name}.loc[{table}.index]"
            f" to match rows by label, or {name}.to_numpy() to match them by position."
        )
    return values.ravel()


def require_columns(X: pd.DataFrame, columns: Iterable[Hashable], name: str = "X") -> None:
    """Raise unless `X` has all these columns."""
    if missing := [column for column in columns if column not in X.columns]:
        raise ValueError(f"{name} has no column {listing(missing)}. It has {listing(X.columns)}.")


def select_columns(X: pd.DataFrame, columns: list[Hashable]) -> pd.DataFrame:
    """Return `X[columns]` for read-only use. If that selects all of `X` in order, return `X`."""
    return X if X.columns.tolist() == columns else X[columns]


def require_same_kinds(X: pd.DataFrame, other: pd.DataFrame, name: str) -> None:
    """Raise if a column holds text in one table only. To an encoder, "7" is not 7."""
    for column, dtype in other.dtypes.items():
        if dtype == X[column].dtype and not pd.api.types.is_object_dtype(dtype):
            continue
        values = [np.asarray(frame[column].dropna().unique()) for frame in (X, other)]
        kinds = [pd.api.types.infer_dtype(distinct) for distinct in values if len(distinct)]
        if len(set(kinds)) == 2 and "string" in kinds and not any("mixed" in k for k in kinds):
            raise ValueError(
                f"{column!r} holds {kinds[0]} values in X but {kinds[1]} values in {name}. "
                "Give it the same dtype in both."
            )


def require_choice(value: Any, choices: Collection[Any], name: str) -> None:
    """Raise unless an option has one of its allowed values."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}.")


def require_count(value: Any, name: str, least: int = 1) -> None:
    """Raise unless an option is a whole number, `least` or more."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def listing(items: Iterable[Any], limit: int = 12) -> str:
    """The first few items, for an error message."""
    shown = [repr(item.item() if isinstance(item, np.generic) else item) for item in items]
    rest = f" and {len(shown) - limit} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + rest


def batches(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into slices no longer than `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def stack(top: pd.DataFrame, bottom: pd.DataFrame) -> pd.DataFrame:
    """One frame above the other. A column that is categorical in either stays categorical."""
    both = pd.concat([top, bottom], ignore_index=True)
    for column in both:
        dtypes = [part[column].dtype for part in (top, bottom)]
        categorical = [dtype for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
        if categorical and not isinstance(both[column].dtype, pd.CategoricalDtype):
            known = categorical[0]
            levels = known.categories.union(both[column].dropna().unique(), sort=False)
            both[column] = pd.Categorical(both[column], levels, known.ordered)
        elif both[column].dtype == object and all(dtype.kind in "biuf" for dtype in dtypes):
            both[column] = both[column].astype("Float64").astype(float)  # Booleans met numbers
    return both


def row_groups(X: pd.DataFrame, columns: Iterable[Hashable]) -> np.ndarray:
    """Number the rows from 0, so that those which agree in all these columns share a number."""
    kind = np.zeros(len(X), dtype=np.int64)
    for column in columns:
        codes = pd.factorize(X[column])[0]
        if X[column].dtype == object and (gaps := codes < 0).any():
            # To pandas None equals NaN, but not to an encoder.
            codes[gaps] = codes.max() + 1 + pd.factorize(X[column][gaps].map(type))[0]
        kind = pd.factorize(kind * (len(X) + 1) + codes + 1)[0]
    return kind


def splice(X: pd.DataFrame, rows: Mapping[Hashable, np.ndarray]) -> pd.DataFrame:
    """Build new rows, taking each column of `X` at its own positions, `rows[column]`."""
    columns = {name: take_values(X[name], positions) for name, positions in rows.items()}
    return pd.DataFrame(columns, copy=False)


def take_values(column: pd.Series, indices: np.ndarray) -> pd.Series:
    """Return the values of `column` at `indices`, with the same dtype and a default index."""
    return pd.Series(column.array.take(indices), dtype=column.dtype, copy=False)


def as_floats(matrix: Any) -> np.ndarray:
    """A dense array of floats, from any table of numbers that a pipeline may produce."""
    if sparse.issparse(matrix):
        matrix = matrix.toarray()
    if isinstance(matrix, pd.DataFrame):
        return matrix.to_numpy(dtype=float, na_value=np.nan)
    return np.asarray(matrix, dtype=float)
