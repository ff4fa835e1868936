"""Whole builds by plain `jupyter-book build .`, in a checkout whose package the tests can edit."""

import hashlib
import re

import pytest

from helpers.tiny_book import TinyCheckout

DATA, LOADER = "data/heart-failure.csv", "src/threelenses/datasets/heart.py"


@pytest.fixture(scope="module")
def accepted_checkout(tmp_path_factory):
    return TinyCheckout.create(tmp_path_factory.mktemp("checkout"))


@pytest.fixture
def checkout(accepted_checkout, tmp_path):
    return accepted_checkout.copy_to(tmp_path / "book")


def assert_page_fails(result, cause):
    assert result.returncode != 0
    pattern = rf"ages\.md\S* WARNING: (?:(?!WARNING).)*{cause}"
    assert re.search(pattern, result.stdout, re.S), result.stdout


def test_edited_package_function_fails_only_the_page_that_imports_it(checkout):
    dropping_a_row = "\n_load = load\nload = lambda: _load().iloc[1:]\ndef cohort("
    checkout.edit(LOADER, "\ndef cohort(", dropping_a_row)
    for expected_runs in ({"ages"}, set()):
        result = checkout.build()
        assert_page_fails(result, r"value: age.mean\(\):.1f: was 60.83\d+, is now 60.78\d+")
        assert result.ran == expected_runs


def test_touched_or_unimported_modules_run_no_page(checkout):
    for path in checkout.directory.glob("src/**/*.py"):
        path.touch()
    checkout.edit("src/threelenses/datasets/ames.py", "\n", "\n\n")
    assert checkout.build(check=True).ran == set()


def test_recolored_package_plot_fails(checkout):
    checkout.edit(
        "src/threelenses/figures/plots.py", "if signed else BLUE", "if signed else ORANGE"
    )
    assert_page_fails(checkout.build(), "fig-ages.*facecolor: was #006bab, is now #bd4a00")


@pytest.mark.slow
def test_edited_data_fails_with_the_old_or_a_new_checksum(checkout):
    def compute_checksum():
        return hashlib.sha256((checkout.directory / DATA).read_bytes()).hexdigest()

    old_checksum = compute_checksum()
    checkout.edit(DATA, "75,0,582", "76,0,582")
    for _ in range(2):
        assert_page_fails(checkout.build(), "heart-failure.csv")
    sources = checkout.directory.glob("src/**/*.py")
    (path,) = (path for path in sources if old_checksum in path.read_text("utf-8"))
    checkout.edit(path, old_checksum, compute_checksum())
    for _ in range(2):
        assert_page_fails(checkout.build(), r"Stale.*was 60.8338\d+, is now 60.8372\d+")


@pytest.mark.slow
def test_unwritable_home_directory_fails_no_page(checkout):
    (checkout.directory / "_build" / "runs" / "chapters" / "ages.inputs.json").unlink()
    regular_file = checkout.directory / "requirements.txt"
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), regular_file)
    assert checkout.build(check=True, **homes).ran == {"ages"}
