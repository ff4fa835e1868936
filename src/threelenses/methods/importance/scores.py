"""Score a model from predictions already made, many sets of them at once."""

from collections.abc import Callable
from inspect import isfunction, signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer
from sklearn.utils import Tags

from threelenses.methods.importance.losses import loss_name, row_losses
from threelenses.models.adapters.base import Loss
from threelenses.models.model import Model

# Given a method's name, its answers for several versions of the rows: versions × rows (× classes).
Answers = Callable[[str], np.ndarray]

NAMES = {
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "f1": "F1 score",
    "neg_brier_score": "Brier score",
}
LOSSES = {"neg_mean_squared_error": Loss("squared"), "neg_mean_absolute_error": Loss("absolute")}
MADE_SCORER = type(get_scorer("r2"))  # what make_scorer returns


def chosen_scoring(model: Model, scoring: Any, *, weighted: bool) -> Any:
    """The user's scoring, checked, or else the model's own: a name, a scorer or a `Loss`."""
    if scoring is None:
        return default_scoring(model)
    if not isinstance(scoring, str) and not callable(scoring):
        raise TypeError(f"scoring must be one scorer or the name of one, not {scoring!r}.")
    if isfunction(scoring) and str(scoring.__module__).startswith("sklearn.metrics"):
        raise TypeError(
            f"{scoring.__name__} is a metric. Wrap it in make_scorer, or give its name."
        )
    if weighted and callable(scoring):
        try:
            signature(scoring).bind_partial(sample_weight=None)
        except TypeError:
            raise TypeError(
                "To weight the rows, scoring must take (model, X, y, sample_weight)."
            ) from None
    return scoring


def default_scoring(model: Model) -> str | Loss:
    """The loss that a regressor was fitted for, or a score that notices a rare class."""
    if model.classes is not None:
        probabilities = model.offers("predict_proba")
        if len(model.classes) == 2 and (probabilities or model.offers("decision_function")):
            return "roc_auc"
        return "neg_log_loss" if probabilities else "balanced_accuracy"
    loss = model.adapter.loss
    if loss.kind == "squared" or not model.adapter.known:
        return "r2"
    if loss.kind in {"ranking", "unknown"}:
        aim = "to rank rows" if loss.kind == "ranking" else "for a custom or unusual objective"
        raise ValueError(
            f"This {model.name} was fitted {aim}, so no default score suits it. Pass scoring: "
            "the name of a scikit-learn scorer, or a function of (model, X, y)."
        )
    return loss


def needs_only_answers(scoring: Any) -> bool:
    """Whether `score` can compute it. Any other scorer may look at the model and the rows."""
    return isinstance(scoring, str | Loss | MADE_SCORER)


def worsening(scoring: Any) -> str:
    """What it is called when this score gets worse, such as "drop in accuracy"."""
    if isinstance(scoring, Loss):
        return f"rise in {loss_name(scoring)}"
    if not isinstance(scoring, str):
        return "drop in score"
    name = NAMES.get(scoring, scoring.removeprefix("neg_").replace("_", " "))
    return f"{'rise' if scoring.startswith('neg_') else 'drop'} in {name}"


def score(
    model: Model,
    scoring: Any,
    y: np.ndarray,
    weights: np.ndarray | None,
    answers: Answers,
    versions: int,
) -> np.ndarray:
    """One score for each version of the rows. Higher is better, as in scikit-learn.

    On small data scikit-learn's input checks take longer than predicting, so the commonest
    scores are computed here. The rest go to its own scorers.
    """

    def mean(values: np.ndarray) -> np.ndarray:
        return np.average(values, axis=-1, weights=weights)

    if scoring in ("r2", "roc_auc"):
        _require_variety(y, weights, scoring)
    classes = model.classes or []
    if scoring == "accuracy" and classes:
        return mean(answers("predict") == y)
    if not classes and (isinstance(scoring, Loss) or scoring in ("r2", *LOSSES)):
        error = mean(_compute_row_losses(scoring, y, answers))
        y = y.astype(float)
        return 1 - error / mean((y - mean(y)) ** 2) if scoring == "r2" else -error
    if scoring == "roc_auc" and len(classes) == 2:
        lines = _rankable(model, answers)
        return np.array([_roc_auc(_ranks(each), y == classes[1], weights) for each in lines])
    if scoring == "neg_brier_score" and classes == [0, 1] and model.offers("predict_proba"):
        return -mean((answers("predict_proba")[:, :, 1] - y.astype(float)) ** 2)
    if scoring == "neg_log_loss" and classes and model.offers("predict_proba"):
        chances = answers("predict_proba")[:, y[:, None] == np.asarray(classes)]
        tiny = np.finfo(chances.dtype).eps
        return mean(np.log(chances.clip(tiny, 1 - tiny), dtype=float))
    return np.array(
        [_replayed(scoring, _Replay(model, answers, i), y, weights) for i in range(versions)]
    )


def subset_scores(
    model: Model, scoring: Any, y: np.ndarray, weights: np.ndarray | None, answers: Answers
) -> Callable[[np.ndarray], np.ndarray]:
    """`score` for one version of the rows, as a function of the positions that are kept."""
    classes = model.classes or []

    def weights_of(kept: np.ndarray) -> np.ndarray | None:
        return None if weights is None else weights[kept]

    if not classes and (isinstance(scoring, Loss) or scoring in tuple(LOSSES)):
        losses = _compute_row_losses(scoring, y, answers)
        return lambda kept: -np.average(losses.take(kept, axis=1), 1, weights_of(kept))
    if not (scoring == "roc_auc" and len(classes) == 2):
        return lambda kept: score(
            model, scoring, y[kept], weights_of(kept), lambda name: answers(name)[:, kept], 1
        )
    # Sorting is most of the work, and any subset keeps the order of the whole.
    rank, positive = _ranks(_rankable(model, answers)[0]), y == classes[1]

    def area(kept: np.ndarray) -> np.ndarray:
        sides, counts = positive[kept], weights_of(kept)
        _require_variety(sides, counts, scoring)
        return np.array([_roc_auc(rank[kept], sides, counts)])

    return area


def finite(scores: np.ndarray) -> np.ndarray:
    """The same scores, or an error if any is missing or infinite."""
    if not np.isfinite(scores).all():
        raise ValueError("The score is not finite. Look for missing values in the predictions.")
    return scores


def _compute_row_losses(scoring: str | Loss, y: np.ndarray, answers: Answers) -> np.ndarray:
    """Return a regressor's losses, with shape (versions, rows). R² uses the squared error."""
    if isinstance(y[0], str):
        raise ValueError("y holds labels, but the model gives amounts. Choose a scoring.")
    loss = LOSSES.get(scoring, Loss("squared")) if isinstance(scoring, str) else scoring
    return row_losses(loss, y.astype(float), _one_output(answers))


def _one_output(answers: Answers) -> np.ndarray:
    predictions = answers("predict")
    if predictions.ndim > 2:
        raise ValueError("The model has several outputs a row. Pass a function that picks one.")
    return predictions


def _require_variety(y: np.ndarray, weights: np.ndarray | None, scoring: str) -> None:
    counted = y if weights is None else y[weights > 0]
    if (counted == counted[0]).all():
        raise ValueError(f"Every row of y has the same value, so {scoring} is undefined.")


def _rankable(model: Model, answers: Answers) -> np.ndarray:
    raw = model.offers("decision_function")
    return answers("decision_function") if raw else answers("predict_proba")[:, :, 1]


def _ranks(scores: np.ndarray) -> np.ndarray:
    """Equal scores share a rank, and a missing one has −1."""
    return np.where(np.isnan(scores), -1, np.unique(scores, return_inverse=True)[1])


def _roc_auc(rank: np.ndarray, positive: np.ndarray, weights: np.ndarray | None) -> float:
    """The chance that a positive row outranks a negative one. A tie counts as half."""
    if rank.min() < 0:
        return np.nan
    tally = np.bincount(2 * rank + positive, weights, minlength=2 * rank.max() + 2)
    misses, hits = tally[::2], tally[1::2]
    return (hits * (misses.cumsum() - misses / 2)).sum() / (hits.sum() * misses.sum())


def _replayed(scoring: Any, replay: "_Replay", y: np.ndarray, weights: np.ndarray | None) -> float:
    options = {} if weights is None else {"sample_weight": weights}
    try:
        return get_scorer(scoring)(replay, replay.model.data, y, **options)
    except AttributeError as error:
        if replay.asked:
            raise
        raise ValueError(
            "This scoring needs a classifier with predict_proba or decision_function, and the "
            "model lacks the one that it asks for. A function is scored as a regressor: for one "
            "that returns probabilities, 'neg_mean_squared_error' gives the Brier score."
        ) from error
    except TypeError as error:
        if "sample_weight" not in str(error):
            raise
        raise TypeError(f"The scoring {scoring!r} cannot weight rows. Choose another.") from error


class _Replay(BaseEstimator):
    """Stands in for the model, and gives a scorer the stored answers for one version."""

    def __init__(self, model: Model, answers: Answers, version: int) -> None:
        self.model, self.answers, self.version = model, answers, version
        self.asked = False
        if model.classes is not None:
            self.classes_ = np.asarray(model.classes)
        methods = ["predict", *(["predict_proba", "decision_function"] if model.classes else [])]
        for method in filter(model.offers, methods):
            setattr(self, method, self._replay(method))

    def _replay(self, method: str) -> Callable[[Any], np.ndarray]:
        def replay(X: Any) -> np.ndarray:
            self.asked = True
            return self.answers(method)[self.version]

        replay.__name__ = method  # scikit-learn tells the methods apart by name
        return replay

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.model.classes is None else "classifier"
        return tags
