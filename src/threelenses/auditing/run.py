"""Run every step of an audit, and go on past any that cannot be done."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from threelenses.auditing.outline import STEPS
from threelenses.auditing.record import record
from threelenses.auditing.report import Audit
from threelenses.auditing.step import Step
from threelenses.auditing.study import Study
from threelenses.methods.counterfactual.actions import Action
from threelenses.methods.progress import progress
from threelenses.models.frames import require_choice, require_count


def audit(
    model: Any,
    X: Any,
    y: Any,
    *,
    train: tuple[Any, ...] | None = None,
    by: Any = None,
    actions: Mapping[Any, Action] | None = None,
    sample_weight: Any = None,
    target_class: Any = None,
    wanted: Any = None,
    threshold: float | None = None,
    steps: Collection[str] | None = None,
    seed: int = 0,
) -> "Audit":
    """Score a model, explain it, and point out what a careful reader would question.

    - `model`: a fitted estimator, a whole pipeline, or a function of a DataFrame.
    - `X`, `y`: rows that the model was not fitted on, and their outcomes.
    - `train`: the fitting rows, as `(X_train, y_train)`, or with their weights as a third item.
      Copies of the model are fitted to them five times, to see whether its ranking holds.
    - `by`: the groups to compare: a column's name, a list of names, or a label for each row. The
      model need not use them. More than 12 different numbers are cut at their quartiles.
    - `wanted`: the outcome that people want: a class, or for a regressor `"higher"` or `"lower"`.
      It is never guessed. Without it, there are no reasons and no recourse.
    - `actions`: an `Action` for each column that people may change, for recourse.
    - `sample_weight`: how much each row counts. A heavy row is still one observation.
    - `target_class`: the class whose probability is followed. Of two, the default is the second.
      Of more, it is the wanted class, or else the rarest. Scores and importance cover them all.
    - `threshold`: the prediction, or the probability of `target_class`, at which the decision
      turns. By default a classifier's `predict` decides, and a regressor makes no decision.
    - `steps`: the names of the steps to run, such as `["score", "groups"]`. The default is all of
      them. Without `"importance"`, features are ranked by how much a shuffle changes the output.
    - `seed`: for every sample and shuffle.

    Bad input raises an error at once. After that, a step that cannot be done is skipped with its
    reason, and the rest go on. Slow steps work on samples, and say so. The intervals treat the
    rows as independent, and are too narrow if one person or shop has several.
    """
    require_count(seed, "seed", least=0)
    if isinstance(steps, str):
        raise TypeError(f"steps must be a list of step names, such as [{steps!r}]; got a string.")
    selected = list(STEPS if steps is None else steps)
    for name in selected:
        require_choice(name, STEPS, "Each of steps")
    study = Study(
        model,
        X,
        y,
        train=train,
        by=by,
        actions=actions,
        sample_weight=sample_weight,
        target_class=target_class,
        wanted=wanted,
        threshold=threshold,
        seed=seed,
    )
    results = {name: Step(skipped="It is not listed in steps.") for name in STEPS}
    for name in progress([name for name in STEPS if name in selected], "Auditing"):
        results[name] = _attempt(STEPS[name].run, study)
    subject = (
        f"An audit of a model ({study.model.name}) and its {study.output.label}, on {study.words}."
    )
    return Audit(subject, results, record(study))


def _attempt(run: Callable[[Study], Step], study: Study) -> Step:
    try:
        return run(study)
    except ValueError as reason:
        return Step(skipped=str(reason))
    except Exception as error:  # each library has errors of its own, and a user's code has any
        return Step(skipped=f"It failed with {type(error).__name__}: {error}")
