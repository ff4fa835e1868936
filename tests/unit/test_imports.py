"""Imports run one way, and the heavy libraries load only when they are used."""

import ast
import sys

import pytest

from helpers.support import ROOT, run

PACKAGE = ROOT / "src" / "threelenses"
SPHINX = {"sphinx", "docutils", "myst_nb", "jupyter_book"}
MODEL_LIBRARIES = {"lightgbm", "xgboost", "catboost", "statsmodels"}
FORBIDDEN = {
    "datasets": {"models", "methods", "figures", "book", "matplotlib", *SPHINX},
    "models": {"methods", "datasets", "figures", "book", "matplotlib", *SPHINX},
    "methods": {"datasets", "figures", "book", "matplotlib", *SPHINX, *MODEL_LIBRARIES},
    "auditing": {"datasets", "book", *SPHINX, *MODEL_LIBRARIES},
    "figures": {"datasets", "book", *SPHINX},
    "assignments": {"datasets", "figures", "auditing", "matplotlib", *SPHINX},
}
# A result's `plot` imports the figures when it is called.
ON_DEMAND = {PACKAGE / "methods" / "result.py": {"figures", "matplotlib"}}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                dotted = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".")
                yield dotted.removeprefix("threelenses.").split(".")[0]


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    used = {
        name
        for path in (PACKAGE / layer).rglob("*.py")
        for name in set(imported_names(path)) - ON_DEMAND.get(path, set())
    }
    assert "pandas" in used
    assert not used & FORBIDDEN[layer]
    assert "assignments" not in used


def test_the_assignments_need_nothing_from_the_book_extra():
    extra = {"yaml", "nbformat", "bs4", *SPHINX}
    code = (
        "import sys, threelenses.book.cli, threelenses.assignments.course, "
        f"threelenses.assignments.marking; print({extra} & {{*sys.modules}})"
    )
    result = run(sys.executable, "-c", code, check=True, PYTHONPATH=ROOT / "src")
    assert result.stdout.strip() == "set()"
