"""What the chapters say of networks holds on another processor, and for networks trained there."""

import re
import shutil
import sys

import pytest

from helpers.support import EXECUTABLE, ROOT, run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("networks")]
OLDER_PROCESSOR = {
    "OPENBLAS_CORETYPE": "Sandybridge",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
}


def pages_with(pattern):
    sources = {page: (ROOT / "chapters" / f"{page}.md").read_text("utf-8") for page in EXECUTABLE}
    return [page for page, source in sources.items() if re.search(pattern, source)]


def run_in(folder, *command, **settings):
    return run(
        *command, cwd=folder, check=True, PYTHONPATH=folder / "src", **OLDER_PROCESSOR, **settings
    )


def build(folder, page, **settings):
    command = sys.executable, "-m", "threelenses.book.jupyter_book_cli", "build", "."
    built = run_in(folder, *command, THREELENSES_PAGE=page, **settings)
    assert f"ran chapters/{page}" in built.stdout


@pytest.fixture(scope="module")
def book(repository, tmp_path_factory):
    return shutil.copytree(repository, tmp_path_factory.mktemp("networks") / "book")


@pytest.fixture(scope="module")
def retrained(repository, tmp_path_factory):
    folder = shutil.copytree(repository, tmp_path_factory.mktemp("retrained") / "book")
    stored = {path: path.read_bytes() for path in (folder / "data" / "networks").iterdir()}
    for path in stored:
        path.unlink()
    for script in sorted((folder / "tools" / "networks").glob("*.py")):
        run_in(folder, sys.executable, script)
    # Every file has its script, and the other arithmetic really does give other weights.
    assert any([path.read_bytes() != content for path, content in stored.items()])  # noqa: C419
    return folder


@pytest.mark.parametrize("page", pages_with(r"import .*\b(jax|convnet)\b"))
def test_the_record_holds_on_another_processor(book, page):
    build(book, page)


@pytest.mark.parametrize("page", pages_with(r"convnet\.load\("))
def test_the_claims_hold_for_networks_trained_again(retrained, page):
    build(retrained, page, THREELENSES_ACCEPT=1)
