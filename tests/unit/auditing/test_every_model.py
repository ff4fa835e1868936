"""The audit finishes on every adapter, and skips only what it should."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

import threelenses as tl
from helpers.model_cases import CASES, fitted, own_answer
from helpers.parameters import mark_slow_except

CANNOT_BE_REFITTED = "This model cannot be fitted again"
NO_REFIT = {
    *("function", "unknown", "xgboost stopped"),
    *("lgb.train", "lgb.train three", "xgb.train", "xgb.train poisson"),
    *("wls", "logit", "glm", "additive formula", "formula"),
}
POISSON_LOSS = {"lightgbm poisson", "xgb.train poisson", "catboost uneven", "glm", "formula"}
# Audited by default: each library, kind of target, and way of wrapping a model.
SAMPLE = [
    *("function", "ridge", "logistic", "forest", "histogram", "voting pipelines", "threshold"),
    *("calibrated pipeline", "logged trees", "lightgbm", "lgb.train", "xgboost"),
    *("xgb.train poisson", "catboost one-hot", "glm", "additive formula"),
]


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    """Every line still runs, with less repetition."""
    for name, value in [
        ("stability.REFITS", 1),
        ("features.SHUFFLES", 1),
        ("effects.CURVES", 1),
        ("effects.PAIR_ROWS", 10),
        ("refusals.PEOPLE", 10),
        ("refusals.FEWEST_A_GROUP", 2),
        ("cases.BACKGROUND_ROWS", 5),
        ("refusals.BACKGROUND_ROWS", 5),
    ]:
        monkeypatch.setattr(f"threelenses.auditing.steps.{name}", value)


@pytest.mark.parametrize("name", mark_slow_except(CASES, SAMPLE))
def test_every_step_is_done_and_the_score_is_the_models_own(name):
    model, X, y = fitted(name)
    answer, target = own_answer(name, model, X), CASES[name].target
    aim = {"wanted": 1}
    if target == "amount":
        aim = {"wanted": "higher", "threshold": float(np.median(answer))}
    actions = {"a": tl.Action(values=[-2.0, 0.5, 2.0])}
    report = tl.audit(model, X, y, train=(X, y), by=np.zeros(300), actions=actions, **aim)

    skipped = report.skipped
    if name in NO_REFIT:
        assert skipped.pop("stability").startswith(CANNOT_BE_REFITTED)
    assert list(skipped) == ["proxies"]  # there is only one group
    assert "seen rows" in [concern.kind for concern in report.concerns]
    bands = report["calibration"].result
    assert bands.share @ bands.output == pytest.approx(answer.mean(), abs=1e-5)
    if target == "yes" or (target == "amount" and name not in POISSON_LOSS):
        skill = report["score"].result.value["Skill"]
        assert skill == pytest.approx(r2_score(y, answer), abs=1e-5)
