"""Edits that a reader might make to a notebook."""

import nbformat

from helpers.support import ROOT

WEIGHTS = "[15, -2, -5, 20]"
ADULT_MODEL = "model = adult.lightgbm()"
SHALLOW = "set_params(randomforestclassifier__max_depth=4)"
HEART_FOREST = "forest = heart.forest().fit(X, y)"
# (page, {old: new}). Each entry is one execution of the page's notebook.
EDITS = [
    ("three-lenses", {WEIGHTS: "[15, 0, 0, 20]"}),
    ("three-lenses", {"[25, 5, 8, 1]": "[17, 7, 9, 0]"}),
    ("importance/index", {"ames.ridge()": "ames.ridge().set_params(ridge__alpha=1)"}),
    (
        "importance/coefficients",
        {"ames.ridge().fit": "ames.ridge().set_params(ridge__alpha=1).fit"},
    ),
    ("importance/trees", {"adult.forest()": f"adult.forest().{SHALLOW}"}),
    ("heart-failure/index", {"n_bins=5": "n_bins=10"}),
    ("heart-failure/partial-dependence", {HEART_FOREST: "forest = heart.lightgbm().fit(X, y)"}),
    ("heart-failure/shapley", {"who = 1 ": "who = 200 "}),
    ("shapley-by-hand", {"pd.Series([0, 0, 0, 1]": "pd.Series([1, 1, 0, 0]"}),
    ("impurity-bias", {"(2, 4, 10, 20)": "(2, 4, 10, 20, 50)"}),
    ("correlated-features", {"[1, 1, 1, 1, 1, 0,": "[2, 1, 0, 1, 1, 0,"}),
    ("not-causes", {"n=10_000": "n=4000"}),
    (
        "reasons",
        {
            '"n_estimators": 150': '"n_estimators": 50',
            "fit(X_past, y_past), 0.8": "fit(X_past, y_past), 0.6",
        },
    ),
    ("ale", {"PolynomialFeatures(3)": "PolynomialFeatures(5)"}),
    ("many-good-models", {'"Forest": small_forest}': "}"}),
    ("recourse", {"lightgbm().fit": "lightgbm().set_params(lgbmclassifier__n_estimators=20).fit"}),
    (
        "your-model",
        {"LGBMClassifier(deterministic": "LGBMClassifier(n_estimators=5, deterministic"},
    ),
]
# The last three are edited by tests that also check the resulting values.
EDITED_PAGES = {page for page, _ in EDITS} | {"importance/shap", "ice", "lime"}


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def edit_notebook(page, replacements):
    """Return the notebook of `page` with `replacements` applied, each to one visible code cell."""
    notebook = nbformat.read(ROOT / "notebooks" / f"{page}.ipynb", as_version=4)
    visible = [cell for cell in notebook.cells if cell.cell_type == "code" and not is_folded(cell)]
    for old, new in replacements.items():
        matches = [cell for cell in visible if old in cell.source]
        assert len(matches) == 1, f"{old!r} is in {len(matches)} visible cells of {page}, not 1."
        matches[0].source = matches[0].source.replace(old, new)
    return notebook
