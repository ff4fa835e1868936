from urllib.parse import parse_qs, urlsplit

import pytest
from sphinx.errors import ConfigError

from helpers.support import run
from threelenses.book.site.launch import colab_address, find_repository, launch_address

BOOK = "https://github.com/owner/book"


@pytest.fixture(autouse=True)
def outside_actions(monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        (f"{BOOK}.git", BOOK),
        (f"{BOOK}/", BOOK),
        ("git@github.com:owner/book.git", BOOK),
        ("ssh://git@github.com:22/owner/book", BOOK),
        ("https://user:secret@github.com/owner/book.git", BOOK),
        ("git@gitlab.com:group/team/book.git", "https://gitlab.com/group/team/book"),
        ("https://git.example.invalid/owner/book", None),
        ("/home/owner/book", None),
    ],
)
def test_the_remote_gives_the_repository(tmp_path, remote, address):
    run("git", "init", cwd=tmp_path, check=True)
    run("git", "remote", "add", "origin", remote, cwd=tmp_path, check=True)
    assert find_repository(tmp_path, "") == address
    (tmp_path / "inside").mkdir()
    assert find_repository(tmp_path / "inside", "") is None


def test_the_setting_overrides_actions(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/book")
    assert find_repository(tmp_path, "") == BOOK
    assert find_repository(tmp_path, f"{BOOK}-fork") == f"{BOOK}-fork"
    with pytest.raises(ConfigError, match="should look like"):
        find_repository(tmp_path, "owner/book")


def test_other_hosts_launch_by_their_whole_address():
    address = launch_address("https://mybinder.org", "https://gitlab.com/a/b", "notebooks/x.ipynb")
    assert urlsplit(address).path == "/v2/git/https%3A%2F%2Fgitlab.com%2Fa%2Fb/HEAD"
    assert parse_qs(urlsplit(address).query) == {"urlpath": ["lab/tree/notebooks/x.ipynb"]}


def test_colab_is_offered_for_github_alone():
    assert colab_address(BOOK, "notebooks/x.ipynb").endswith("/book/blob/main/notebooks/x.ipynb")
    assert colab_address("https://gitlab.com/a/b", "notebooks/x.ipynb") is None
