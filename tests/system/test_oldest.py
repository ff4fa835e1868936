"""The package where the oldest libraries that it allows are already in place, as on Colab."""

import json

import pytest

from helpers.notebook_running import ONE_THREAD, assert_runs_cleanly, execute
from helpers.support import EXECUTABLE, ROOT, run
from threelenses.book.notebooks.install import CELL_ID, install_cell

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("oldest")]
FOLDERS = ["assignments", "auditing", "datasets", "figures", "methods", "models"]


def versions(tools):
    listed = run(tools / "pip", "freeze", "--all", "--disable-pip-version-check", check=True)
    return set(listed.stdout.splitlines())


def changes(tools, before):
    return [line.split()[0] for line in versions(tools) ^ before]


@pytest.fixture(scope="module")
def libraries(new_environment):
    """An environment, and what it held before the package came."""
    lock = ROOT / "tests" / "oldest-requirements.txt"
    tools = new_environment("--no-compile", "-r", lock, python="python3.12")
    return tools, versions(tools)


@pytest.fixture(scope="module")
def oldest(libraries, wheel):
    tools, _ = libraries
    run(tools / "pip", "install", "-q", wheel, check=True)
    return tools


def test_installing_the_wheel_changes_no_version(oldest, libraries):
    assert changes(*libraries) == ["threelenses"]
    run(oldest / "pip", "check", check=True)


def test_the_packages_tests_pass(oldest, repository):
    directories = [f"tests/unit/{name}" for name in FOLDERS]
    # Without `src` on the path, so that they meet the installed wheel.
    command = oldest / "pytest", "-q", "--tb=short", "-o", "pythonpath=tests", *directories
    # Includes the slow cases of the model sweeps, whose outcome depends on library versions.
    command += "-m", "", "-k", "not (assignments and slow)"
    # Or else importing the old ipykernel, as ipywidgets 7 does, warns about Jupyter's paths.
    run(*command, cwd=repository, check=True, JUPYTER_PLATFORM_DIRS=1, **ONE_THREAD)


@pytest.fixture(scope="module")
def notebooks(oldest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    run(oldest / "threelenses", "notebooks", folder, "--student", cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("page", EXECUTABLE)
def test_a_student_notebook_runs_cleanly(oldest, notebooks, page):
    assert_runs_cleanly(oldest, notebooks, page)


@pytest.fixture
def bare(oldest, wheel):
    """The same environment, without the package for the length of one test."""
    run(oldest / "pip", "uninstall", "-qy", "threelenses", check=True)
    yield oldest
    run(oldest / "pip", "install", "-q", "--no-deps", wheel, check=True)


def chapter_from(source, folder):
    """The first chapter's notebook, alone in a folder, as a book at `source` would write it."""
    notebook = json.loads((ROOT / "notebooks" / "three-lenses.ipynb").read_bytes())
    place = [cell["id"] for cell in notebook["cells"]].index(CELL_ID)
    notebook["cells"][place] = install_cell(source and f"file://localhost{source}")
    path = folder / "chapter.ipynb"
    path.write_text(json.dumps(notebook))
    return path


def test_a_notebook_installs_the_package_only_when_it_is_missing(
    bare, libraries, repository, tmp_path
):
    (tmp_path / "threelenses").mkdir()  # as a clone beside the notebook might be named
    first, *rest = execute(bare, chapter_from(repository, tmp_path))
    assert first["text"] == ["Installed the book's package.\n"]
    assert changes(*libraries) == ["threelenses"]
    # pip would fail on this address, were it called.
    assert len(execute(bare, chapter_from(tmp_path / "nowhere", tmp_path))) == len(rest)


def test_a_notebook_that_cannot_install_the_package_stops_and_says_why(bare, tmp_path):
    for source, reason in (
        (None, "RuntimeError: The book's package, threelenses, is not installed"),
        (tmp_path / "nowhere", "does not appear to be a git repository"),
    ):
        result = run(bare / "jupyter-execute", chapter_from(source, tmp_path), LC_ALL="C.UTF-8")
        assert result.returncode != 0
        assert reason in result.stdout
