"""The build fails when a course plan assigns a page before one that it builds on."""

import re

import pytest

from helpers.support import built
from helpers.tiny_book import TinyBook

LESSON = "({0})=\n# On {0}\n\n" + "word " * 1500
FORMAL = "\n\n:::{admonition} Proof\n:class: formal\n" + "word " * 1000 + "\n:::\n"
TEACHING = """# Teaching

:::{table}
:class: builds-on

| Page | Builds on |
|---|---|
| {ref}`sums` | Nothing |
| {ref}`means` | {ref}`sums` |
| {ref}`spreads` | {ref}`sums`; {ref}`means` |
:::
"""
SYLLABUS = """# Syllabus

## Short track

### Week 1

{reading}`sums`

### Week 2

{reading}`means mine`

Or more: {optional-reading}`spreads`

## Long track

### Week 1

{full-reading}`sums means`

### Week 2

{full-reading}`spreads`
"""
PAGES = {
    "index": "# A book\n",
    "sums": LESSON.format("sums") + FORMAL,
    **{name: LESSON.format(name) for name in ("means", "spreads", "mine")},
    "teaching": TEACHING,
    "syllabus": SYLLABUS,
}


@pytest.fixture(scope="module")
def planned_book(tmp_path_factory):
    return TinyBook.create(tmp_path_factory.mktemp("plans"), PAGES)


@pytest.fixture
def book(planned_book, tmp_path):
    return planned_book.copy_to(tmp_path / "book")


def faults(result):
    """Each complaint's plan, page and missing page."""
    complaint = r'The plan "(.+)" assigns chapters/(\w+) without first assigning chapters/(\w+),'
    found = re.findall(complaint, result.stdout)
    assert bool(result.returncode) == bool(found), result.stdout
    return found


def test_a_reading_links_its_pages_in_order_and_times_them(planned_book):
    page = built("syllabus", planned_book.site)
    short, _, _, long, _ = page.select("article section section section p")
    assert short.text == "On sums (10\N{NO-BREAK SPACE}minutes)"
    assert long.text == "On sums, then On means (40\N{NO-BREAK SPACE}minutes)"
    assert [link["href"] for link in long.select("a")] == ["sums.html", "means.html"]


def test_a_rebuild_notices_a_change_to_the_table_or_to_the_order_within_a_week(book):
    assert faults(book.build()) == []  # a copied book is read afresh, and later builds are not

    book.edit("chapters/teaching.md", "| Nothing |", "| {ref}`mine` |")
    result = book.build()
    assert result.read == {"teaching"}
    assert faults(result) == [("Short track", "sums", "mine"), ("Long track", "sums", "mine")]

    book.edit("chapters/teaching.md", "| {ref}`mine` |", "| Nothing |")
    book.edit("chapters/syllabus.md", "`sums means`", "`means sums`")
    result = book.build()
    assert "syllabus.md:19: WARNING: The plan" in result.stdout
    assert faults(result) == faults(book.build()) == [("Long track", "means", "sums")]

    book.edit("chapters/syllabus.md", "`means sums`", "`sums means`")
    assert faults(book.build()) == []


def test_a_page_counts_only_in_the_track_that_requires_it(book):
    """Each track lacks a page that the other assigns, and the short one has it as a choice."""
    book.edit("chapters/syllabus.md", "{reading}`sums`", "{optional-reading}`sums`")
    book.edit("chapters/syllabus.md", "`sums means`", "`sums`")
    assert faults(book.build()) == [
        ("Short track", "means", "sums"),
        ("Short track", "spreads", "sums"),
        ("Long track", "spreads", "means"),
    ]


def test_a_misspelt_page_is_named(book):
    book.edit("chapters/syllabus.md", "means mine", "means mien")
    result = book.build()
    assert result.returncode
    assert "syllabus.md:11: WARNING: There is no page chapters/mien" in result.stdout


def test_an_authors_older_teaching_page_and_own_plans_still_build(tmp_path):
    """The real package builds them, beside a syllabus that links to sections which they lack."""
    older = (
        "(teaching)=\n# Teaching\n\n(plan-one-week)=\n## One week\n\n"
        "| Chapter | Builds on |\n|---|---|\n| {ref}`sums` ({minutes}`sums`) | {ref}`mine` |\n"
    )
    own = "(plan-mine)=\n# My plan\n\n{ref}`spreads` ({minutes}`spreads`), then {ref}`sums`.\n"
    syllabus = SYLLABUS + "\nSee {ref}`teaching-assignments` and {ref}`builds-on`.\n"
    book = TinyBook.write(tmp_path, PAGES | {"teaching": older, "syllabus": syllabus, "own": own})
    assert faults(book.build(THREELENSES_ACCEPT=1)) == []
