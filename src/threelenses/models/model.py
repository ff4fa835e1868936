"""One way to call any model, shared by every method."""

import warnings
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from threelenses.models.adapters.wrappers import opened
from threelenses.models.frames import (
    batches,
    listing,
    require_columns,
    require_same_kinds,
    select_columns,
)
from threelenses.models.inputs import Form
from threelenses.models.pipelines import Sources, each_column, runs_user_code, trace

# Large enough that the fixed cost of a call vanishes, small enough to encode in memory.
BATCH_ROWS = 120_000
BATCH_CELLS = 10_000_000

# A frame has the model's original columns. A matrix is already encoded for the final step.
type Rows = pd.DataFrame | np.ndarray | sparse.csr_matrix | Encoded


class Model:
    """A fitted estimator, pipeline or function, matched with the columns of `X`.

    `data` is the checked `X`, and `columns` are those of its columns that the model takes, in
    the model's order. `steps` are the transformers, and `adapter` speaks for what follows them.
    `classes` is `None` unless the model is a classifier.
    """

    def __init__(self, fitted: Any, X: Any) -> None:
        _require_predictor(fitted)
        self.fitted = fitted
        self.steps, self.adapter = opened(fitted)
        self.classes = self.adapter.classes
        self.form = Form(X, self.steps or self.adapter.inner_steps)
        self.data = self.form.frame(X)

        if self.steps:
            names = list(getattr(self.steps[0], "feature_names_in_", [])) or None
            width = getattr(self.steps[0], "n_features_in_", None)
        else:
            names, width = self.adapter.names, self.adapter.width
        # A model that we do not know is never deprived of the names that its user gave.
        vouched = not runs_user_code(self.steps[0]) if self.steps else self.adapter.by_position
        unnamed = not self.form.has_names
        self._by_position = names is None and width is not None and (vouched or unnamed)
        if (self._by_position or unnamed) and width not in {None, self.data.shape[1]}:
            raise ValueError(
                f"X has {self.data.shape[1]} columns, but the model was fitted on {width}, "
                "and there are no names to match them by."
            )
        if names is not None and unnamed:
            self.data.columns = names
        self.columns = list(self.data.columns) if names is None else _matched(names, self.data)
        require_columns(self.data, self.columns)
        widest = max(len(self.columns), self.adapter.width or 0)
        self.batch_rows = max(1, min(BATCH_ROWS, BATCH_CELLS // widest))
        self._warn_of_unseen_levels(select_columns(self.data, self.columns), "X")
        if self.steps and names is None and self.adapter.names:
            self._require_fitted_order()

    @property
    def name(self) -> str:
        """What to call it in a message."""
        return type(getattr(self.adapter, "wrapper", self.adapter.estimator)).__name__

    @cached_property
    def runs_user_code(self) -> bool:
        """Whether any part of it is not a known library's own, and so might do anything."""
        return self._is_users_own or self.adapter.holds_user_code

    @cached_property
    def _is_users_own(self) -> bool:
        return not self.adapter.known or runs_user_code(self.fitted)

    def conform(self, other: Any, name: str) -> pd.DataFrame:
        """Check a second table, such as a background, and return the model's columns of it."""
        form = Form(other, self.steps or self.adapter.inner_steps)
        if self.adapter.sparse_is_missing and not self.steps and form.sparse != self.form.sparse:
            raise ValueError(
                f"{self.name} reads the zeros of a sparse matrix as missing. "
                f"Pass both X and {name} in the form that it was fitted on."
            )
        frame = form.frame(other, name)
        if not form.has_names and frame.shape[1] == self.data.shape[1]:
            frame.columns = self.data.columns
        require_columns(frame, self.columns, name)
        frame = frame[self.columns]
        require_same_kinds(self.data, frame, name)
        self._warn_of_unseen_levels(frame, name)
        own, theirs = (self._levels(rows, name) for rows in (self.data[self.columns], frame))
        if differing := [
            c for c in own if not pd.Index(own[c]).equals(pd.Index(theirs.get(c, [])))
        ]:
            raise ValueError(
                f"{self.name} reads {listing(differing)} by category codes, so X and {name} need "
                "the categories that it was fitted on, in the same order."
            )
        return frame

    def _levels(self, rows: pd.DataFrame, name: str) -> dict[Hashable, Any]:
        return {} if self.steps else self.adapter.levels(rows, name)

    def _warn_of_unseen_levels(self, rows: pd.DataFrame, name: str) -> None:
        for column, levels in self._levels(rows, name).items():
            known = set(levels)
            if unseen := [value for value in rows[column].dropna().unique() if value not in known]:
                warnings.warn(
                    f"In {name}, {column!r} holds {listing(unseen)}, which the model never saw and "
                    f"reads as missing. It was fitted on {listing(levels)}.",
                    stacklevel=4,
                )

    def _require_fitted_order(self) -> None:
        """Some libraries go by position, and never look at the names that they are given."""
        encoded = self.encode(self.data.iloc[:1])
        if isinstance(encoded, pd.DataFrame):
            names = _matched(self.adapter.names or [], encoded)
            if names != list(encoded.columns) and set(names) == set(encoded.columns):
                raise ValueError(
                    f"{self.name} was fitted on {listing(names)}, but the pipeline hands it "
                    f"{listing(encoded.columns)}. Put the columns of X in their fitting order."
                )

    def require_independent_rows(self, rows: pd.DataFrame | None = None) -> None:
        """Raise if a row's prediction is random, or depends on its label or on other rows.

        The methods predict many edited copies of the rows at once, which such a model would
        answer wrongly. Only a user's own code is tried, on the first few of `rows` or `data`.
        """
        if not self.runs_user_code:
            return
        method = next(filter(self.offers, ["predict_proba", "decision_function"]), "predict")
        rows = (self.data if rows is None else rows).iloc[:64]
        some = np.arange(len(rows))[::-2]
        together = self.respond(method, rows)
        apart = self.respond(method, rows.iloc[some].reset_index(drop=True))
        if together.dtype.kind != "f":
            same = np.array_equal(together[some], apart)
        else:  # 32-bit arithmetic may round differently in a batch of another size
            slack = 1e-4 * np.abs(together[np.isfinite(together)]).max(initial=0)
            same = np.allclose(together[some], apart, rtol=0, atol=slack, equal_nan=True)
        if not same:
            raise ValueError(
                "The model must give a row the same prediction every time, whatever its label "
                "and whatever rows come with it. Look for randomness, or for a step that takes "
                "a mean, a rank or a list of categories from the rows that it is given."
            )

    @cached_property
    def sources(self) -> Sources | None:
        """For each input of the final step, the positions in `columns` that it comes from.

        The inputs that a committee's members make for themselves are listed last.
        """
        if len(self.columns) == 1 and self.steps:  # whatever the steps do, there is nothing to mix
            sources: Sources | None = [frozenset([0])] * self.encode(self.data.iloc[:1]).shape[1]
        else:
            sources = trace(self.steps, each_column(len(self.columns)))
        return None if sources is None else self.adapter.with_derived(sources)

    @cached_property
    def used(self) -> list[Hashable]:
        """The columns that can affect a prediction: all but those the pipeline drops."""
        if self.sources is None:
            return self.columns
        return [self.columns[i] for i in sorted(frozenset().union(*self.sources))]

    @cached_property
    def owners(self) -> np.ndarray | None:
        """Each encoded column's place in `columns`, -1 for a constant. `None` if any are mixed."""
        if self.sources is None or any(len(source) > 1 for source in self.sources):
            return None
        return np.array([min(source, default=-1) for source in self.sources])

    @cached_property
    def ownership(self) -> sparse.csr_array | None:
        """A 0/1 matrix that sums encoded columns by original column, unless any are mixed."""
        if self.owners is None:
            return None
        owned = np.flatnonzero(self.owners >= 0)
        shape = len(self.owners), len(self.columns)
        return sparse.csr_array((np.ones(len(owned)), (owned, self.owners[owned])), shape)

    def encode(self, frame: pd.DataFrame) -> Any:
        """The rows as the final step receives them."""
        encoded = self.inputs(frame)
        for step in self.steps:
            encoded = step.transform(encoded)
        return encoded

    def inputs(self, frame: pd.DataFrame) -> Any:
        """The rows in the form that the model was fitted on."""
        # A step with copy=False writes into what it is given.
        frame = select_columns(frame, self.columns).copy()
        if self.steps or self.adapter.known:
            # scikit-learn's imputers and encoders know NaN, but fail on pd.NA among strings.
            for name, dtype in frame.dtypes.items():
                if isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
                    frame[name] = frame[name].astype(object).where(frame[name].notna(), np.nan)
        return self.form.restored(frame, self._by_position, own_code=self._is_users_own)

    def respond(self, method: str, frame: Rows) -> np.ndarray:
        """Call `predict`, `predict_proba` or `decision_function`, a batch of rows at a time."""
        parts = []
        for batch in batches(frame.shape[0], self.batch_rows):
            if isinstance(frame, pd.DataFrame):
                rows = self.encode(frame if len(frame) <= self.batch_rows else frame.iloc[batch])
            else:
                rows = frame[batch]
            answer, count = np.asarray(self.adapter.call(method, rows)), batch.stop - batch.start
            if answer.shape[:1] != (count,):
                raise ValueError(
                    f"The model returned shape {answer.shape} for {count} rows. "
                    "It must return one prediction a row."
                )
            parts.append(answer[:, 0] if answer.shape[1:] == (1,) else answer)
        return np.concatenate(parts)

    def offers(self, method: str) -> bool:
        """Whether `respond` can call this method."""
        return self.adapter.offers(method)


class Encoded:
    """Rows that are wanted more than once. If they fit one batch, they are encoded only once."""

    def __init__(self, model: Model, frame: pd.DataFrame) -> None:
        self.model, self.shape, self._frame = model, frame.shape, frame
        self._whole = model.encode(frame) if len(frame) <= model.batch_rows else None

    def __getitem__(self, batch: slice) -> Any:
        return self.model.encode(self._frame.iloc[batch]) if self._whole is None else self._whole


def _matched(names: list[Hashable], data: pd.DataFrame) -> list[Hashable]:
    """Some libraries store a name as text, and LightGBM with underscores for its spaces."""
    spelling = {text: c for c in data for text in (str(c).replace(" ", "_"), str(c))}
    return [name if name in data else spelling.get(str(name), name) for name in names]


def _require_predictor(model: Any) -> None:
    if isinstance(model, type):
        raise TypeError(f"{model.__name__} is a class. Pass a fitted instance of it.")
    if not (hasattr(model, "predict") or callable(model)):
        raise TypeError(
            "model must be a fitted estimator with a predict method, or a function of a "
            f"DataFrame. This {type(model).__name__} is neither."
        )
