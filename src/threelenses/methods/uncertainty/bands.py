"""Confidence bands for partial dependence."""

from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd

from threelenses.methods.crossing import crossed
from threelenses.methods.grids import by_feature, labels, one_or_two
from threelenses.methods.importance.measures import checked_outcomes
from threelenses.methods.partial_dependence import feature_grids
from threelenses.methods.uncertainty.folds import Fold, refitted, whole
from threelenses.methods.uncertainty.intervals import Intervals, require_question
from threelenses.methods.uncertainty.resampling import Sample, halving, jackknife
from threelenses.methods.weighting import weighted_rows
from threelenses.models.frames import select_columns
from threelenses.models.model import Model
from threelenses.models.output import Output


def partial_dependence_band(
    model: Any,
    X: Any,
    feature: Hashable,
    *,
    about: Literal["model", "learner"],
    y: Any = None,
    centred: bool = False,
    level: float = 0.95,
    clusters: Any = None,
    sample_weight: Any = None,
    grid: Any = None,
    target_class: Any = None,
    scale: str | None = None,
    n_halves: int = 10,
    seed: int = 0,
) -> Intervals:
    """Partial dependence on one feature, with a confidence interval at each value of the grid.

    - `about="model"`: where would *this fitted model's* curve lie, if it were averaged over the
      whole population? The band knows nothing of the outcomes, so it can be narrow round a curve
      that is all noise. Pass rows that the model was not fitted on.
    - `about="learner"`: where is the mean curve of *models fitted in this way*, to samples four
      fifths the size of `X`? Pass all your rows, and their outcomes as `y`. If the learner
      flattens the true curve, so does its band.

    The other options are:

    - `centred`: measure the change from the first value of the grid. Use this to judge a shape,
      since much of a plain band is doubt about the height of the whole curve.
    - `level`, `clusters`, `sample_weight`, `n_halves`, `seed`: as for `importance_intervals`,
      which says how each standard error is found.
    - `grid`, `target_class`, `scale`: as for `partial_dependence`.

    The band is pointwise. For one that holds the whole curve, call the result's `simultaneous()`.

    In simulations with 200 rows, a learner's 95% band covered 94% to 98% at each value, for least
    squares and a tree. Near the ends of the data, trees fitted on fewer rows may all be flat, which
    makes the band too narrow.
    """
    require_question(about, level)
    if about == "learner" and y is None:
        raise ValueError("about='learner' fits the model again, so it needs the outcomes, y.")
    if about == "model" and y is not None:
        raise ValueError("y does not apply to about='model', which never fits the model again.")
    wrapped = Model(model, X)
    output, names = Output(wrapped, target_class, scale), one_or_two(wrapped, feature)
    if len(names) > 1:
        raise ValueError(f"A band is for one feature, not {names!r}.")
    sample = Sample(wrapped.data, sample_weight, clusters, about)
    rows, copies = weighted_rows(wrapped, sample_weight)
    (values,) = feature_grids(wrapped, rows, copies, names, by_feature(grid, names, "grid"))
    wrapped.require_independent_rows(rows)

    def totals(fold: Fold, part: np.ndarray) -> np.ndarray:
        """For each part of the fold's rows: its weight, then the weighted sum of its curves."""
        name, kept = fold.names[names[0]], np.flatnonzero(part >= 0)
        hosts, part = select_columns(fold.model.data, fold.model.columns).take(kept), part[kept]
        given = sample.weights(fold.rows[kept])
        weights = np.ones(len(kept)) if given is None else given
        own = Output(fold.model, output.target_class, output.scale)
        sums = np.zeros((part.max() + 1, len(values)))
        for batch, table in crossed(own, hosts, values.to_frame(name), [name]):
            curves = table - table[:, :1] if centred else table
            np.add.at(sums, part[batch], weights[batch, None] * curves)
        return np.column_stack([np.bincount(part, weights), sums])

    if about == "learner":
        target = checked_outcomes(wrapped, y)

        def cross_validated(fold: np.ndarray, seed: int) -> np.ndarray:
            folds = refitted(wrapped, target, sample, fold, seed)
            return _means(np.vstack([totals(each, np.zeros_like(each.rows)) for each in folds]))

        found = halving(sample, cross_validated, n_halves, seed)
    else:
        found = jackknife(sample, _means(totals(whole(wrapped), sample.jackknife_parts(seed))))

    index = labels(values)
    unit = f"{'change in ' * centred}mean {output.label}"
    since = f" from its value at {index[0]}" * centred
    return Intervals(
        estimate=pd.Series(found.values, index, name=unit),
        standard_error=pd.Series(found.errors, index, name="Standard error"),
        about=about,
        unit=unit,
        level=level,
        degrees_of_freedom=found.degrees_of_freedom,
        statement=f"Partial dependence on {names[0]}: the {unit}{since}. {found.source}",
        observed=rows[names[0]],
    )


def _means(totals: np.ndarray) -> np.ndarray:
    """From each part's totals, the mean curve of them all, and then without each in turn."""
    sums = np.vstack([np.ones(len(totals)), 1 - np.eye(len(totals))]) @ totals
    return sums[:, 1:] / sums[:, :1]
