"""The package as a user gets it, outside the checkout."""

import json
import shutil

import pytest

from helpers.notebook_edits import EDITED_PAGES
from helpers.notebook_running import assert_runs_cleanly
from helpers.support import EXECUTABLE, ROOT, SITE, built, run

pytestmark = pytest.mark.slow
LOCK = "--constraint", ROOT / "requirements.txt"
NEVER_EDITED = sorted(set(EXECUTABLE) - EDITED_PAGES)


@pytest.fixture(scope="module")
def plain(wheel, new_environment):
    # A notebook needs a kernel, and something to run it.
    return new_environment("--no-compile", wheel, "ipykernel", "nbclient", *LOCK)


@pytest.fixture(scope="module")
def notebooks(plain, tmp_path_factory):
    """With their solutions. test_oldest.py runs every student notebook from the wheel."""
    folder = tmp_path_factory.mktemp("notebooks")
    run(plain / "threelenses", "notebooks", folder, cwd=folder, check=True)
    return folder


@pytest.mark.xdist_group("wheel")
def test_the_plain_install_has_no_sphinx_and_says_how_to_get_it(plain, tmp_path):
    assert "sphinx" not in run(plain / "pip", "list", check=True).stdout.lower()
    result = run(plain / "threelenses", "build", tmp_path, cwd=tmp_path)
    assert result.returncode != 0
    assert "book extra" in result.stdout
    assert not any(tmp_path.iterdir())


@pytest.mark.xdist_group("wheel")
@pytest.mark.parametrize("page", NEVER_EDITED)
def test_a_notebook_runs_cleanly_from_any_folder(plain, notebooks, page):
    assert_runs_cleanly(plain, notebooks, page)


def test_a_git_install_builds_the_same_book_from_nothing(repository, new_environment, tmp_path):
    """Without the lock: the book extra alone must pin what the results depend on.

    The folder starts with what an author changed in one that the first release wrote.
    """
    stored = ROOT / "tests" / "fixtures" / "format-1"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    tools = new_environment(f"threelenses[book] @ git+file://localhost{repository}")
    run(tools / "threelenses", "build", tmp_path, cwd=tmp_path, check=True)
    assert "The busiest year was 2009" in built("my-sales", tmp_path / "_build" / "html").text
    for path in stored.rglob("[!.]*.*"):
        assert (tmp_path / path.relative_to(stored)).read_bytes() == path.read_bytes()
    for page in EXECUTABLE:
        again, first = (
            json.loads((build / "runs" / "chapters" / f"{page}.run.json").read_bytes())
            for build in (tmp_path / "_build", SITE.parent)
        )
        assert again["values"] == first["values"]
        assert shown_data(again) == shown_data(first)


def shown_data(page_run):
    return [output["data"] for outputs in page_run["outputs"].values() for output in outputs]
