"""A reader changes a model and chooses Run All. The notebook runs, and what it says stays true."""

import re

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from helpers.notebook_edits import (
    ADULT_MODEL,
    EDITED_PAGES,
    EDITS,
    SHALLOW,
    WEIGHTS,
    edit_notebook,
    is_folded,
)
from helpers.notebook_running import execute_here

pytestmark = pytest.mark.slow


def errors(cell):
    return [f"{o.ename}: {o.evalue}" for o in cell.get("outputs", []) if o.output_type == "error"]


def assert_runs_without_errors(notebook, directory):
    execute_here(notebook, directory, allow_errors=True)
    assert [error for cell in notebook.cells for error in errors(cell)] == []


@pytest.fixture
def ask(tmp_path):
    """Run an edited notebook, which must not fail, and give each expression's value as text."""

    def run(page, old, new, *expressions):
        assert page in EDITED_PAGES
        notebook = edit_notebook(page, {old: new})
        answers = [nbformat.v4.new_code_cell(f"print({text})") for text in expressions]
        notebook.cells.extend(answers)
        assert_runs_without_errors(notebook, tmp_path)
        return ["".join(output.text for output in cell.outputs).strip() for cell in answers]

    return run


@pytest.mark.parametrize(("page", "replacements"), EDITS, ids=[page for page, _ in EDITS])
def test_run_all_survives_an_edit(page, replacements, tmp_path):
    assert_runs_without_errors(edit_notebook(page, replacements), tmp_path)


def test_a_feature_of_no_weight_is_never_the_advice(ask):
    edits = 'valid_edit(features, "L1").round(2).abs().tolist()'
    locked = 'repair("Valid", "L1", True, False, True)[1]'
    change, sentence = ask("three-lenses", WEIGHTS, "[15, 0, -5, 20]", edits, locked)
    assert change == "[3.0, 0.0, 0.0, 0.0]"
    assert "priced 455.00" in sentence and "No valid edit exists" in sentence


def test_an_approved_owner_is_told_to_change_nothing(ask):
    moved = "edit.any() or edits.any(axis=None) or np.any(list(moves.values()))"
    opening = 'repair("Closed form", "L2", False, False, False)[1]'
    changes, sentence = ask("three-lenses", WEIGHTS, "[25, -2, -5, 20]", moved, opening)
    assert changes == "False"
    assert "priced 695.00" in sentence and "needs no edit" in sentence


def test_a_forest_is_stopped_by_a_visible_cell_that_says_what_the_page_needs(tmp_path):
    notebook = edit_notebook("importance/shap", {ADULT_MODEL: f"model = adult.forest().{SHALLOW}"})
    with pytest.raises(CellExecutionError):
        execute_here(notebook, tmp_path)
    first = next(filter(errors, notebook.cells))
    assert not is_folded(first)
    assert re.search(r"This page needs LightGBM.*tl\.explain", errors(first)[0])


def test_the_people_on_offer_suit_their_labels_under_another_model(ask):
    weak = f"{ADULT_MODEL}.set_params(lgbmclassifier__n_estimators=5)"
    even, wrong, trees = ask(
        "importance/shap",
        ADULT_MODEL,
        weak,
        'chance[cases["Close to an even chance"]]',
        '"Confident and wrong" in cases',
        "refit[-1].n_estimators",
    )
    assert float(even) == pytest.approx(0.5, abs=0.03)
    assert (wrong, trees) == ("False", "5")


def test_the_truth_beside_the_curves_follows_the_formula(ask):
    sentence, row = ask(
        "ice", "10 * rows.x2", "30 * rows.x2", "mix(1)[1]", 'repeats.loc["Truth"].tolist()[:3]'
    )
    assert "the true mean +25.0" in sentence
    assert row == "[10.0, 25.0, -5.0]"


def test_the_slope_at_the_case_follows_the_model(ask):
    (sentence,) = ask("lime", "x + np.sin(3 * x)\n", "x + np.sin(5 * x)\n", "at_width(0.1, 0)[1]")
    assert "the model's slope at the case is +6.00" in sentence


def test_a_readers_own_model_leaves_the_lessons_on_the_census_true(ask):
    own = """options = {}
model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LGBMRegressor(verbose=-1))
X_test, y_test = census_X[["Occupation", "Education"]], census_X["Hours per week"]
model.fit(X_test, y_test)
report ="""
    subject, leak = ask(
        "your-model",
        "report =",
        f"from lightgbm import LGBMRegressor\n{own}",
        "report.subject",
        'blatant["leaks"].concerns[0].about',
    )
    assert "LGBMRegressor" in subject and leak == "('Tax band',)"
