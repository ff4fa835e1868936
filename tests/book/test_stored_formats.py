"""An author's page from an earlier release builds unchanged, and is upgraded when accepted."""

import json

import pytest


def read_format(book, page):
    return json.loads((book.directory / "results" / f"{page}.json").read_bytes()).get("format", 1)


@pytest.mark.parametrize(
    ("record_format", "page", "old", "new"),
    [(1, "my-sales", "175", "176"), (2, "my-rents", "620.0", "621.0")],
)
def test_stored_record_builds_and_still_binds(book, record_format, page, old, new):
    book.add_stored_page(f"format-{record_format}")
    assert book.build(check=True).ran == {page}
    assert read_format(book, page) == record_format
    book.edit(f"results/{page}.json", old, new)
    result = book.build()
    assert result.returncode != 0
    assert f"was {new}, is now {old}" in result.stdout


def test_accept_upgrades_an_unchanged_record(book):
    book.add_stored_page("format-1")
    book.build(check=True)
    assert "format: was 1, is now 3" in book.build(check=True, THREELENSES_ACCEPT=1).stdout
    assert read_format(book, "my-sales") == 3
    book.build(check=True)


def test_typed_numbers_are_traced_once_a_stored_page_is_accepted(book):
    book.add_stored_page("format-2")
    book.build(check=True, THREELENSES_ACCEPT=1, THREELENSES_PAGE="sums")
    assert read_format(book, "my-rents") == 2
    result = book.build(THREELENSES_ACCEPT=1)
    assert result.returncode != 0
    assert "The number 1987" in result.stdout
    book.edit("chapters/my-rents.md", "kernelspec", "given: {Year of the survey: 1987}\nkernelspec")
    book.build(check=True)
    assert read_format(book, "my-rents") == 3


def test_record_of_a_later_format_is_refused(book):
    book.edit("results/sums.json", '"format": 3', '"format": 4')
    assert "format must be from 1 to 3; got 4" in book.build().stdout
