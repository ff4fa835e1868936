"""A page runs again exactly when something that it depends on has changed."""

import os
import shutil

import pytest
from bs4 import BeautifulSoup

from helpers.support import built
from helpers.tiny_book import FRONT, TinyBook
from threelenses.book.checks import distributions


def test_nothing_runs_when_files_are_only_touched(book):
    for path in book.directory.glob("[cr]*/*"):
        path.touch()
    assert book.build(check=True).ran == set()


@pytest.mark.parametrize(
    ("path", "pages"),
    [
        ("chapters/sums.md", {"sums"}),
        ("chapters/index.md", set()),
        ("results/ages.json", {"ages"}),
        ("requirements.txt", {"ages", "sums"}),
    ],
)
def test_an_edit_runs_only_the_pages_that_depend_on_it(book, path, pages):
    with (book.directory / path).open("a") as file:
        file.write("\n")
    assert book.build(check=True).ran == pages


def test_accepting_says_what_moved_and_needs_no_second_run(book):
    book.edit("chapters/ages.md", "print(len(age))", "print(len(age) + 1)")
    assert book.build().returncode != 0
    accepted = book.build(check=True, THREELENSES_ACCEPT=1)
    assert "was 299, is now 300" in accepted.stdout
    assert accepted.ran == book.build(check=True).ran == set()


def test_two_clean_builds_give_the_same_results_and_pages(book):
    def snapshot():
        files = [*book.directory.glob("results/*"), *book.directory.glob("_build/html/[_c][fh]*/*")]
        return {path: path.read_bytes() for path in files}

    first = snapshot()
    for folder in ("_build", "results"):
        shutil.rmtree(book.directory / folder)
    assert book.build(check=True, THREELENSES_ACCEPT=1).ran == {"ages", "sums"}
    assert any(path.suffix == ".svg" for path in first)
    assert snapshot() == first


def test_values_are_filled_in_and_checks_are_unseen(accepted_book):
    text = built("ages", accepted_book.site).get_text()
    assert "The mean age is 60.8," in text
    assert "assert" not in text


def test_with_no_known_repository_a_page_has_no_dead_link(accepted_book):
    tools = built("ages", accepted_book.site).select_one(".tools")
    assert [link["href"] for link in tools.select("a")] == ["../notebooks/ages.ipynb"]
    assert not tools.button
    assert "make lab" in tools.text


def test_one_page_can_be_built_while_another_is_broken(book):
    book.edit("chapters/sums.md", "Two and", "{ref}`nowhere` and")
    book.edit("chapters/ages.md", "Most patients are over fifty.", "Most patients are over fifty!")
    assert book.build(check=True, THREELENSES_PAGE="ages", THREELENSES_ACCEPT=1).ran == {"ages"}
    assert "nowhere" in book.build(THREELENSES_PAGE="sums").stdout


READERS = {
    "cell.py": "```{code-cell}\n:load: ../elsewhere/cell.py\n```",
    "notes.txt": "{eval}`len(open(FOLDER + '/notes.txt').read())`",
    "helper.py": "```{code-cell}\nsys.path.append(FOLDER)\nfrom helper import x\nx\n```",
    "new-file": "{eval}`len(os.listdir(FOLDER))`",
}


@pytest.mark.parametrize("name", READERS)
def test_a_page_runs_again_when_anything_that_it_read_changes(book, name):
    folder = book.directory / "elsewhere"
    folder.mkdir()
    for existing in list(READERS)[:-1]:
        (folder / existing).write_text("x = 1\nprint(x) if __name__ == '__main__' else None")
    start = f"```{{code-cell}}\nimport os, sys\nFOLDER = {str(folder)!r}\n```"
    (book.directory / "chapters" / "sums.md").write_text(
        f"{FRONT}# Sums\n\n{start}\n\n{READERS[name]}\n"
    )
    book.build(check=True, THREELENSES_ACCEPT=1)
    (folder / name).write_text("x = 22\nprint(x) if __name__ == '__main__' else None")
    result = book.build()
    assert result.ran == {"sums"}
    assert "Stale" in result.stdout


def test_any_kind_of_data_file_counts(book):
    (book.directory / "data").mkdir()
    (book.directory / "data" / "weights.bin").write_bytes(b"1")
    assert book.build(check=True).ran == {"ages", "sums"}


def test_run_with_a_problem_is_not_cached(book):
    book.edit(
        "chapters/ages.md",
        "print(len(age))",
        "print(len(age)); import os, warnings\nif 'NOISY' in os.environ: warnings.warn('!')",
    )
    assert book.build(THREELENSES_ACCEPT=1, NOISY=1).returncode != 0
    assert book.build(check=True).ran == {"ages"}


def test_only_the_pages_that_show_an_edit_are_written(book):
    assert book.build(check=True).written == set()
    book.edit("chapters/sums.md", "Two and", "(adding)=\n## Adding\n\nTwo and")
    # Sphinx always writes the front page too.
    assert book.build(check=True, THREELENSES_ACCEPT=1).written == {"sums", "index"}


def test_an_edit_is_seen_whatever_its_date(book):
    book.edit("chapters/index.md", "See", "{ref}`nowhere`")
    os.utime(book.directory / "chapters" / "index.md", (0, 0))
    assert "nowhere" in book.build().stdout


def test_a_series_of_rebuilds_leaves_the_site_that_a_clean_build_makes(book):
    site = book.site

    def snapshot():
        files = [path for path in site.rglob("*") if path.is_file() and path.name[0] != "."]
        return {path.relative_to(site): path.read_bytes() for path in files}

    links = "(adding)=\n## Adding\n\n{numref}`fig-ages`, {cite:p}`apley2020`. Two and"
    for path, old, new in [
        ("sums", "Two and", links),
        ("ages", "Most patients", "(part)=\n## Old\n\n{ref}`adding`. Most patients"),
        ("sums", "## Adding", "## Adding up"),
        ("ages", "head(3)", "head(4)"),
    ]:
        book.edit(f"chapters/{path}.md", old, new)
        book.build(check=True, THREELENSES_ACCEPT=1)
    (site / "notebooks" / "sums.ipynb").unlink()
    book.build(check=True)
    rebuilt = snapshot()
    for folder in ("html", ".doctrees", "sections"):
        shutil.rmtree(book.directory / "_build" / folder)
    book.build(check=True)
    assert "Adding up" in built("ages", site).text
    clean = snapshot()
    assert [path for path in rebuilt | clean if rebuilt.get(path) != clean.get(path)] == []


def test_second_build_of_one_page_reads_no_other(tmp_path, accepted_book):
    book = accepted_book.copy_to(tmp_path / "book")
    shutil.rmtree(book.directory / "_build")
    assert book.build(check=True, THREELENSES_PAGE="sums").ran == {"sums"}
    second = book.build(check=True, THREELENSES_PAGE="sums")
    assert (second.ran, second.read) == (set(), {"sums"})
    # The pages that were not checked are still owed to a full build.
    full = book.build(check=True)
    assert (full.ran, full.read) == ({"ages"}, {"index", "sums", "ages", "bibliography"})


@pytest.fixture
def install_distribution(tmp_path, monkeypatch):
    """Make the build see one more distribution, which provides the named module."""
    installed = dict(distributions._list_metadata_directories())
    monkeypatch.setattr(distributions, "_list_metadata_directories", lambda: installed)

    def install(name, version):
        for older in [key for key in installed if key.startswith(f"{name}-")]:
            del installed[older]
        directory = tmp_path / f"{name}-{version}.dist-info"
        directory.mkdir()
        (directory / "RECORD").write_text(f"{name}/__init__.py,,\n")
        installed[directory.name] = directory

    return install


def test_installing_an_unused_distribution_invalidates_nothing(book, install_distribution):
    install_distribution("a_linter", "1.0")
    result = book.build(check=True)
    assert result.ran == result.read == set()


def test_upgrading_a_distribution_invalidates_what_imported_it(book, install_distribution):
    install_distribution("pandas", "99.0")
    assert book.build(check=True).ran == {"ages", "sums"}
    install_distribution("sphinx", "99.0")
    result = book.build(check=True)
    assert (result.ran, result.read) == (set(), {"index", "sums", "ages", "bibliography"})


def test_changing_the_instruction_set_runs_every_page(book):
    assert book.build(check=True, XLA_FLAGS="--xla_cpu_max_isa=AVX").ran == {"ages", "sums"}


def test_newer_pages_can_point_into_files_that_an_author_has_kept(tmp_path):
    """Built by the real package, whose own `ale`, glossary and references are the newer ones."""
    newer = "# New\n\n{ref}`ale-bins`, {term}`base value`, {cite:p}`apley2020,mine`.\n"
    pages = {"index": newer, "ale": "# My ALE\n", "glossary": "# My terms\n"}
    book = TinyBook.write(tmp_path, pages)
    (tmp_path / "references.bib").write_text("@misc{mine, author={Me}, title={T}, year={2020}}")
    book.build(check=True, THREELENSES_ACCEPT=1)
    links = built("index", tmp_path / "_build" / "html").select("article p a")
    assert [link["href"] for link in links[:2]] == ["ale.html", "glossary.html"]
    assert "Apley" in links[2].parent.text
    book.edit("chapters/index.md", "ale-bins", "ale-nowhere")
    assert "undefined label" in book.build().stdout


def test_kept_contents_gain_the_newer_pages_and_a_kept_page_need_not_have_newer_links(tmp_path):
    pages = {"index": "# Mine\n\nSee {ref}`fairness`.\n", "ale": "# My ALE\n"}
    book = TinyBook.write(tmp_path, pages)
    for name in ("fairness", "draft"):
        (tmp_path / "chapters" / f"{name}.md").write_text(f"({name})=\n# {name.title()}\n")
    (tmp_path / "links.txt").write_text("chapters/ale.html#ale-bins\n")
    book.build(check=True, THREELENSES_ACCEPT=1)
    contents = built("index", tmp_path / "_build" / "html").select("#contents a")
    assert [link.text for link in contents] == ["My ALE", "Bibliography", "Fairness"]
    book.edit("links.txt", "#ale-bins", "#my-own")
    assert "#my-own has vanished" in book.build().stdout


def test_a_deck_comes_changes_and_goes_with_its_page(book):
    deck = book.site / "slides" / "sums.html"
    goals = ":::{admonition} Goals\n:class: goals\nTo count to {eval}`2 + 3`.\n:::\n\n"
    for old, new, shown in [("Two and", f"{goals}Two and", "to 5."), ("2 + 3", "2 + 4", "to 6.")]:
        book.edit("chapters/sums.md", old, new)
        book.build(check=True, THREELENSES_ACCEPT=1)
        assert shown in BeautifulSoup(deck.read_text("utf-8"), "html.parser").text
    book.edit("chapters/sums.md", ":class: goals", ":class: report")
    book.build(check=True, THREELENSES_ACCEPT=1)
    assert not deck.exists()
