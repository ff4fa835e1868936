"""What every teaching page promises."""

import pytest

from helpers.support import LESSONS, built

each_lesson = pytest.mark.parametrize("page", LESSONS)


@each_lesson
def test_a_page_has_its_mathematics_a_summary_and_further_reading(page):
    html = built(page)
    statements = html.select("details.formal:not([open])")
    assert statements and all(each.select(".equation") for each in statements)
    assert html.select("details.formal .cell")
    assert 4 <= len(html.select(".admonition.summary li")) <= 6
    readings = html.select_one(".admonition.summary").find_next_sibling("ul").select("li")
    assert 2 <= len(readings) <= 3
    assert all(each.select("a[href*=bibliography]") for each in readings)
    assert "(derivation)" in html.select_one(".exercise.derivation .admonition-title").text


@each_lesson
def test_a_page_has_goals_solved_exercises_and_self_checks(page):
    html = built(page)
    assert html.select(".admonition.goals") and html.select(".admonition.report")
    assert len(html.select(".exercise")) == len(html.select("details.solution:not([open])")) >= 4
    assert html.select(".solution .cell_output")
    assert html.select("[data-question]")


def test_the_troubleshooting_index_lists_every_entry():
    html = built("troubleshooting")
    listed = [html.find(id=link["href"][1:]) for link in html.select("nav.contents li li a")]
    entries = [(target if target.h3 else target.parent).h3 for target in listed]
    assert entries == html.select("h3") != []
