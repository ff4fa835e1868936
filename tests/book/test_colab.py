"""A page offers Colab only if its committed notebook installs the package."""

import json

from helpers.support import built
from helpers.tiny_book import PAGES, TinyBook
from threelenses.book.notebooks import install

ADDRESS = "https://github.com/owner/book"


def buttons(book, page):
    links = built(page, book.site).select(".tools > a")
    return {link.text: link["href"] for link in links}


def first_code(book, page):
    cells = json.loads((book.directory / "notebooks" / f"{page}.ipynb").read_bytes())["cells"]
    return "".join(next(cell["source"] for cell in cells if cell["cell_type"] == "code"))


def set_repository(book, address):
    settings = book.directory / "_config.yml"
    before, _, after = settings.read_text("utf-8").partition("book_repository: ")
    rest = after.partition("\n")[2]
    settings.write_text(f'{before}book_repository: "{address}"\n{rest}', "utf-8")


def test_only_the_committed_setting_changes_the_notebooks_and_brings_the_button(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(install, "HOME", tmp_path)  # as in a checkout
    book = TinyBook.write(tmp_path, {"index": "# A book\n", "sums": PAGES["sums"]})
    set_repository(book, "")
    book.build(check=True, THREELENSES_ACCEPT=1, GITHUB_REPOSITORY="owner/fork")
    assert list(buttons(book, "sums")) == ["Open on Binder", "Download the notebook"]
    assert "is not installed" in first_code(book, "sums")

    set_repository(book, ADDRESS)
    assert "differs from its notebook" in book.build().stdout
    assert "Open in Colab" not in buttons(book, "sums")
    book.build(check=True, THREELENSES_ACCEPT=1, GITHUB_REPOSITORY="owner/fork")
    colab = "https://colab.research.google.com/github/owner/book/blob/main/notebooks/sums.ipynb"
    assert buttons(book, "sums")["Open in Colab"] == colab
    assert f'"threelenses @ git+{ADDRESS}"' in first_code(book, "sums")
    assert "find_spec" not in built("sums", tmp_path / "_build" / "html").text


def test_a_notebook_of_the_first_format_is_kept_and_has_no_button(tmp_path):
    book = TinyBook.write(tmp_path, {"index": "# A book\n"})
    book.add_stored_page("format-1")
    set_repository(book, ADDRESS)
    book.build(check=True, THREELENSES_ACCEPT=1)
    assert first_code(book, "my-sales").startswith("import pandas")
    assert list(buttons(book, "my-sales")) == ["Open on Binder", "Download the notebook"]


def test_an_authors_repository_is_not_taken_for_the_packages(tmp_path):
    book = TinyBook.write(tmp_path, {"index": "# A book\n", "sums": PAGES["sums"]})
    set_repository(book, ADDRESS)
    book.build(check=True, THREELENSES_ACCEPT=1)
    assert "find_spec" in first_code(book, "sums")
    assert ADDRESS not in first_code(book, "sums")
