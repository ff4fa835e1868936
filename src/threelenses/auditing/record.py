"""What someone would need to know to run the same audit again."""

import platform
import sys
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version

from threelenses.auditing.study import Study
from threelenses.auditing.wording import joined
from threelenses.methods.counterfactual.actions import Action

LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "lightgbm",
    "xgboost",
    "catboost",
    "statsmodels",
)


def record(study: Study) -> dict[str, str]:
    """The settings, row counts and versions, in words. What was not given is left out."""
    facts = {
        "Model": study.model.name,
        "Output followed": study.output.label,
        "Classes": study.classes and joined(study.classes, 20),
        "Rows audited": study.words,
        "Rows of no weight, left out": len(study.model.data) - len(study.y) or None,
        "Fitting rows": study.train and study.train.words,
        "Features": len(study.model.used),
        "Groups": study.groups and study.groups.name,
        "Wanted outcome": study.wanted,
        "Threshold": study.threshold,
        "Actions": study.actions
        and "; ".join(f"{k}: {_limits(v)}" for k, v in study.actions.items()),
        "Seed": study.seed,
        "Date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "Versions": ", ".join(f"{name} {number}" for name, number in _versions().items()),
    }
    return {name: str(value) for name, value in facts.items() if value is not None}


def _limits(action: Action) -> str:
    given = {
        f.name: value for f in fields(action) if (value := getattr(action, f.name)) != f.default
    }
    if values := given.get("values"):
        given["values"] = joined(values, 20)
    return ", ".join(f"{name} {value}" for name, value in given.items()) or "any change"


def _versions() -> dict[str, str]:
    try:
        own = version("threelenses")
    except PackageNotFoundError:
        own = "(not installed)"
    loaded = {name: sys.modules[name].__version__ for name in LIBRARIES if sys.modules.get(name)}
    return {"threelenses": own, "Python": platform.python_version(), **loaded}
