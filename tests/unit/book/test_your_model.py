"""The audit notebook runs on a reader's own model, and says nothing of the census about it."""

from textwrap import dedent

import nbformat
import pytest

from helpers.notebook_running import execute_here
from helpers.support import ROOT

MARKER = "# Replace this cell"

# Text, gaps, a repeated index, a level seen once, and every option.
REGRESSION_PIPELINE = """
    import pandas as pd
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LinearRegression

    rng = np.random.default_rng(0)
    homes = pd.DataFrame({"area": rng.uniform(50, 150, 500), "noise": rng.normal(size=500)})
    homes["town"] = ["Crewe", *rng.choice(["Ayr", "Bath"], 499)]
    homes.loc[::7, "noise"] = np.nan
    homes.index %= 100
    price = 2000 * homes.area + 40_000 * (homes.town == "Bath") + rng.normal(0, 5000, 500)
    encode = make_column_transformer((OneHotEncoder(), ["town"]), remainder=SimpleImputer())
    model = make_pipeline(encode, LinearRegression()).fit(homes[:300], price[:300])
    X_test, y_test = homes[300:], price[300:]
    options = {
        "train": (homes[:300], price[:300]), "by": "town", "wanted": "higher",
        "threshold": 250_000, "actions": {"area": tl.Action(low=50, high=200)},
    }
"""

FIVE_CLASSES_IN_ARRAYS = """
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    birds = rng.uniform(size=(500, 3))
    kind = np.array(["wren", "tit", "jay", "crow", "kite"])[(5 * birds[:, 1] ** 2).astype(int)]
    model = LogisticRegression().fit(birds[:300], kind[:300])
    X_test, y_test, options = birds[300:], kind[300:], {}
"""

# It gives no probabilities, so there is no calibration to draw.
TWO_CLASSES_BY_ONE_FEATURE = """
    import pandas as pd
    from sklearn.svm import LinearSVC

    rng = np.random.default_rng(0)
    loans = pd.DataFrame({"savings": rng.uniform(0, 4, 400)})
    repaid = loans.savings + rng.logistic(size=400) > 2
    model = LinearSVC().fit(loans[:200], repaid[:200])
    X_test, y_test, options = loans[200:], repaid[200:], {"wanted": True}
"""

READERS = [
    (REGRESSION_PIPELINE, 3, ["when we shuffle area (", "by an allowed change to area"]),
    (FIVE_CLASSES_IN_ARRAYS, 3, ["probability of class “kite”", "No groups were named"]),
    (TWO_CLASSES_BY_ONE_FEATURE, 2, ["shuffle savings (", "Skipped. The model gives no probab"]),
]


def is_about_the_census(cell):
    return "census" in cell.source or "solution" in cell.metadata.get("tags", [])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each reader's outputs, from one kernel. The slow tests run the census's own cells too."""
    notebook = nbformat.read(ROOT / "notebooks" / "your-model.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    (at,) = (n for n, cell in enumerate(code) if cell.source.startswith(MARKER))
    rest = [cell.source for cell in code[at + 1 :] if not is_about_the_census(cell)]
    parts = {
        source: list(map(nbformat.v4.new_code_cell, [dedent(source), *rest]))
        for source, *_ in READERS
    }
    notebook.cells = code[:at] + [cell for cells in parts.values() for cell in cells]
    # On a busy machine, progress bars would reach stderr.
    folder = tmp_path_factory.mktemp("audit")
    execute_here(notebook, folder, allow_errors=True, THREELENSES_BUILD="1")
    assert not list(folder.glob("*.html"))
    return {source: [o for c in cells for o in c.outputs] for source, cells in parts.items()}


@pytest.mark.parametrize(("source", "figures", "phrases"), READERS, ids=["amounts", "five", "two"])
def test_every_step_is_shown_for_the_readers_model(runs, source, figures, phrases):
    outputs = runs[source]
    assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in data for data in shown) == figures
    assert sum("def " in data.get("text/markdown", "") for data in shown) == 13
    markup = "".join(data.get("text/html", "") for data in shown)
    assert "The worst miss, in row" in markup
    printed = "".join(output.get("text", "") for output in outputs)
    assert [phrase for phrase in [*phrases, "Wrote audit.html"] if phrase not in printed] == []
    assert "Marital status" not in printed + markup
