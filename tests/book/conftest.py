import shutil

import pytest

from helpers.tiny_book import TinyBook


@pytest.fixture(scope="session")
def accepted_book(tmp_path_factory):
    return TinyBook.create(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def working_directory(accepted_book, tmp_path_factory):
    """One path for every test's book, because Sphinx reads all pages again after a move."""
    book = accepted_book.copy_to(tmp_path_factory.mktemp("working") / "book")
    book.build(check=True)
    shutil.copytree(book.directory, book.directory.with_name("original"))
    return book.directory


@pytest.fixture
def book(working_directory):
    """The tiny book as it stands after a build that passed."""
    shutil.rmtree(working_directory)
    return TinyBook(working_directory.with_name("original")).copy_to(working_directory)
