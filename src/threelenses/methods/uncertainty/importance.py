"""Confidence intervals for permutation importance."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from threelenses.methods.importance.measures import Groups, checked_outcomes, column_blocks
from threelenses.methods.importance.scores import chosen_scoring, needs_only_answers, worsening
from threelenses.methods.progress import progress
from threelenses.methods.uncertainty.folds import refitted, whole
from threelenses.methods.uncertainty.intervals import Intervals, require_question
from threelenses.methods.uncertainty.pairs import Pairs
from threelenses.methods.uncertainty.resampling import Sample, halving, jackknife
from threelenses.models.frames import batches, require_count
from threelenses.models.model import Model


def importance_intervals(
    model: Any,
    X: Any,
    y: Any,
    *,
    about: Literal["model", "learner"],
    level: float = 0.95,
    clusters: Any = None,
    sample_weight: Any = None,
    scoring: str | Callable[..., float] | None = None,
    groups: Groups | None = None,
    n_repeats: int = 10,
    n_halves: int = 10,
    seed: int = 0,
) -> Intervals:
    """Permutation importance, with a confidence interval for each feature.

    - `about="model"`: how much does *this fitted model* rely on the feature, in the population
      that the rows came from? Pass rows that it was not fitted on. The standard error is a
      jackknife's: each of up to 50 parts of the rows is left out in turn, both from being scored
      and from giving its values to others. That takes no further predictions.
    - `about="learner"`: how much do *models fitted in this way* rely on it, on average over
      samples four fifths the size of `X`? Pass all your rows. `model` is only the pattern for
      fresh copies. The estimate is from five-fold cross-validation, and the standard error is its
      standard deviation when repeated inside `n_halves` random halves of the rows. By default
      that is 55 fits. It is never less than Nadeau and Bengio's, from the five folds.

    The other options are:

    - `level`: the share of samples in which an interval should hold the truth.
    - `clusters`: a label for each row, if rows come in sets that are alike, such as one patient's
      visits or one month's days. A cluster is never split. A model needs 10, and a learner 20.
    - `sample_weight`: how much each row counts, as for `importance`, and in a learner's refits too.
      A row of weight 3 is still one observation, so it is less evidence than three rows.
    - `scoring`, `groups`, `n_repeats`, `seed`: as for `importance`, but a scorer must be a name or
      come from `make_scorer`. One that hangs on a few rows, such as a median or a maximum, gets
      no reliable interval.

    No row takes a value from itself or its own cluster, so with n rows the estimates differ from
    those of `importance` by about one part in n. With k clusters, it can be one part in k.

    In simulations of a linear truth, a model's 95% intervals covered about 90% with 20 rows,
    93% with 50 and 95% with 200. With 200 rows, a learner's covered 94% to 99% for least squares
    and a tree, and 100% for a useless feature. They can be too narrow if the learner behaves quite
    differently on half the rows. Neither kind allows for a learner's bias, so neither is an
    interval for the feature's importance in the world.
    """
    require_question(about, level)
    require_count(n_repeats, "n_repeats")
    wrapped = Model(model, X)
    target, blocks = checked_outcomes(wrapped, y), column_blocks(wrapped.data, groups)
    sample = Sample(wrapped.data, sample_weight, clusters, about)
    scoring = chosen_scoring(wrapped, scoring, weighted=sample_weight is not None)
    if not needs_only_answers(scoring):
        raise TypeError(
            "An interval scores stored predictions many times, so scoring must be the name of a "
            "scorer, or a function of (y, predictions) wrapped in make_scorer."
        )
    wrapped.require_independent_rows()
    shape = len(blocks), n_repeats

    def drops(pairs: Pairs, part: np.ndarray) -> np.ndarray:
        """A line of importances from all the pairs, then one without each `part` of the rows."""
        hosts, donors = part[pairs.hosts], part[pairs.donors]
        masks = [True, *((hosts != k) & (donors != k) for k in range(part.max() + 1))]
        shuffled = [[], *blocks.values()]
        steps = progress(batches(len(shuffled), pairs.blocks_per_call), "Shuffling features")
        scorers = (scorer for batch in steps for scorer in pairs.scores(shuffled[batch]))
        scores = np.array([list(map(scorer, masks)) for scorer in scorers])
        return (scores[0] - scores[1:]).T

    def cross_validated(fold: np.ndarray, seed: int) -> np.ndarray:
        folds = refitted(wrapped, target, sample, fold, seed)
        return drops(Pairs(folds, target, sample, scoring, shape, seed), fold)

    if about == "learner":
        found = halving(sample, cross_validated, n_halves, seed)
    else:
        pairs = Pairs([whole(wrapped)], target, sample, scoring, shape, seed)
        found = jackknife(sample, drops(pairs, sample.jackknife_parts(seed)))

    unit, order = worsening(scoring), np.argsort(-found.values, kind="stable")
    index = pd.Index(list(blocks), name="Feature", tupleize_cols=False)
    return Intervals(
        estimate=pd.Series(found.values, index, name=unit).take(order),
        standard_error=pd.Series(found.errors, index, name="Standard error").take(order),
        about=about,
        unit=unit,
        level=level,
        degrees_of_freedom=found.degrees_of_freedom,
        statement=f"Permutation importance: the {unit} when a feature is shuffled. {found.source}",
    )
