"""The plans cover the book, and each week's work comes from its reading. The build checks order."""

import re
from urllib.parse import urldefrag

import pytest

from helpers.support import LESSONS, built

each_track = pytest.mark.parametrize("track", ["introductory", "graduate"])


def links(part):
    """The page and the anchor of each link."""
    addresses = (urldefrag(link["href"]) for link in part.select("a.reference"))
    return [(page.removesuffix(".html"), anchor) for page, anchor in addresses]


def pages(part):
    return [page for page, _ in links(part)]


def weeks(track):
    """Each week's items, by their first word."""
    syllabus = built("syllabus")
    sections = (syllabus.find(id=f"{track}-week-{number}") for number in range(1, 14))
    return [{re.match(r"\w+", li.text)[0]: li for li in week.select("li")} for week in sections]


def test_every_lesson_says_what_it_builds_on():
    rows = built("teaching").select("table.builds-on tbody tr")
    assert sorted(pages(row)[0] for row in rows) == LESSONS


def test_the_graduate_track_reads_every_lesson_once():
    assert sorted(page for week in weeks("graduate") for page in pages(week["Read"])) == LESSONS


@pytest.mark.parametrize("track, least, most", [("introductory", 30, 80), ("graduate", 80, 140)])
def test_no_week_has_much_more_reading_than_another(track, least, most):
    for week in weeks(track):
        assert least <= int(re.search(r"\((\d+)\sminutes\)", week["Read"].text)[1]) <= most


@each_track
def test_a_weeks_work_comes_from_its_reading(track):
    for week in weeks(track):
        work = {page for item in {"In", "Derive", "Lab"} & set(week) for page in pages(week[item])}
        assert work and work - {"teaching"} <= set(pages(week["Read"]))


def test_graduates_derive_what_is_marked_so_and_read_a_further_reading():
    for week in weeks("graduate"):
        lessons = {page: built(page) for page in pages(week["Read"])}
        assert links(week["Derive"])
        for page, anchor in links(week["Derive"]):
            assert "derivation" in lessons[page].find(id=anchor)["class"]
        further = (html.select_one(".summary").find_next_sibling("ul") for html in lessons.values())
        [(_, paper)] = set(links(week["Paper"]))
        assert paper in {anchor for readings in further for _, anchor in links(readings)}


@each_track
def test_an_assignment_is_set_after_its_page(track):
    rows = built("teaching").select("#teaching-assignments tbody tr")
    follows = {row.code.text: pages(row)[0] for row in rows}
    read, assigned = set(), []
    for week in weeks(track):
        read.update(pages(week["Read"]))
        if "Set" in week and week["Set"].code:
            assigned.append(week["Set"].code.text)
            assert follows[assigned[-1]] in read
    assert len(assigned) >= 4
