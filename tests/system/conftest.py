import fcntl
import os
import shutil
import sys

import pytest

from helpers.support import BIN, ROOT, run

# The modules with the longest ungrouped tests, longest first.
LONGEST_MODULES = ["test_installed.py", "test_pdf.py", "test_edited_notebooks.py"]
DIRECTORY = ROOT / "tests" / "system"


def pytest_itemcollected(item):
    """Mark every test in this directory as slow."""
    item.add_marker(pytest.mark.slow)


def pytest_collection_modifyitems(items):
    """Schedule the longest tests first.

    xdist hands out groups first and then single tests in this order. A long test at the end would
    leave the other worker idle.
    """
    ranks = {DIRECTORY / name: rank for rank, name in enumerate(LONGEST_MODULES)}
    items.sort(key=lambda item: ranks.get(item.path, len(ranks)))


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree, committed to a new repository outside the checkout."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", check=True)
    for name in listed.stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = "-c", "user.name=Tests", "-c", "user.email=tests@example.invalid"
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run("git", *step, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    """Built once per run. xdist workers share the parent of their temporary directories."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "wheel"
    with directory.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not any(directory.glob("*.whl")):
            run(BIN / "pip", "wheel", "-q", "--no-deps", "-w", directory, repository, check=True)
    (path,) = directory.glob("*.whl")
    return path


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    """Make a virtual environment, pip-install into it, and give its bin folder."""

    def create(*arguments, python=sys.executable):
        folder = tmp_path_factory.mktemp("environment")
        run(python, "-m", "venv", folder, check=True)
        # After `pip install --no-compile`, a module is compiled on first import. An inherited
        # PYTHONDONTWRITEBYTECODE would make every later process compile it again.
        (site_packages,) = folder.glob("lib/python*/site-packages")
        (site_packages / "write_bytecode.pth").write_text(
            "import sys; sys.dont_write_bytecode = False\n"
        )
        run(folder / "bin" / "pip", "install", "-q", *arguments, cwd=folder, check=True)
        return folder / "bin"

    return create
