import re
import tomllib

import nbformat
import pytest

from helpers.notebook_edits import EDITS, edit_notebook
from helpers.notebook_files import get_sources, read_notebook
from helpers.support import EXECUTABLE, ROOT
from threelenses.book.notebooks.install import LIBRARIES, library_cells
from threelenses.book.notebooks.student import for_students


def find_relative_links(notebook):
    return re.findall(r"[^\\]\]\(([^):]+)\)", "\n".join(get_sources(notebook, "markdown")))


@pytest.mark.parametrize("page", EXECUTABLE)
def test_a_notebook_is_valid_plain_and_free_of_outputs_and_checks(page):
    book = read_notebook(page)
    nbformat.validate(book)
    assert not any(cell.get("outputs") for cell in book["cells"])
    prose = "\n".join(get_sources(book, "markdown"))
    assert not re.search(r"\{[a-z:-]+\}`|```\{|^:::|^\(.*\)=$", prose, re.M)
    assert not any(re.search(r'^assert .*"$', code, re.M) for code in get_sources(book, "code"))
    assert "will not follow your edits" in get_sources(book, "markdown")[0]
    for version in (book, for_students(book)):
        assert 'find_spec("threelenses")' in get_sources(version, "code")[0]
    for link in find_relative_links(book):
        assert ((ROOT / "notebooks" / page).parent / link).resolve().is_file()


def test_notebooks_contain_relative_links():
    """Guards the link check above against a pattern that matches nothing."""
    assert any(find_relative_links(read_notebook(page)) for page in EXECUTABLE)


def test_a_notebook_installs_just_the_further_libraries_that_it_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = [line.partition(">")[0] for line in project["optional-dependencies"]["chapters"]]
    assert listed == list(LIBRARIES.values())
    assert library_cells(["import numpy  # not statsmodels", "interpret = 1"]) == []
    (cell,) = library_cells(["x = 1\nfrom interpret.glassbox import ExplainableBoostingRegressor"])
    assert "in [('interpret', 'interpret-core')]:" in "".join(cell["source"])


@pytest.mark.parametrize(("page", "replacements"), EDITS, ids=[page for page, _ in EDITS])
def test_edits_apply_to_current_notebooks(page, replacements):
    """Reports an outdated entry of EDITS without executing the notebook."""
    assert edit_notebook(page, replacements) != edit_notebook(page, {})
