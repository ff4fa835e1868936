"""A deck holds what its page holds."""

from functools import cache
from itertools import takewhile

import pytest

from helpers.support import LESSONS, PAGES, SITE, built, parse_html

each_lesson = pytest.mark.parametrize("lesson", LESSONS)


@cache
def deck_of(lesson):
    return parse_html(SITE / "slides" / f"{lesson}.html")


def words(blocks):
    return "".join("".join(block.text for block in blocks).split())


def test_lessons_have_decks_and_other_pages_do_not():
    assert [page for page in PAGES if (SITE / "slides" / f"{page}.html").exists()] == LESSONS


@each_lesson
def test_a_deck_has_its_pages_words_and_pictures_in_order(lesson):
    page, deck = built(lesson), deck_of(lesson)
    for kind in ("goals", "predict", "summary"):
        shown = deck.select(f"[data-kind={kind}] .content")
        assert words(shown) == words(page.select(f".{kind} > :not(.admonition-title)")) != ""
    statements = page.select(".formal > :not(summary, .cell)")
    assert words(deck.select("[data-kind=statement] .content")) == words(statements)
    pictures = page.select(":is(figure, .explorer):not(details *)")
    assert [each["id"] for each in deck.select("figure, .explorer")] == [
        each["id"] for each in pictures
    ]
    assert deck.select_one("[data-kind=opening] p").text == page.select_one("h1 ~ p").text
    assert len(deck.select("[data-kind=room] [data-question]")) == 1


def find_predicted_explorers(lesson):
    """Return, for each prediction, the id of the explorer directly after it, or None."""
    explorer_ids = []
    for prediction in built(lesson).find_all(class_="predict"):
        cell = prediction.find_next_sibling()
        explorer = cell and cell.find(class_="explorer")
        explorer_ids.append(explorer["id"] if explorer else None)
    return explorer_ids


@each_lesson
def test_a_prediction_is_followed_by_the_explorer_that_tests_it(lesson):
    """Or by a figure or an output, if the page has no explorer directly after the prediction."""
    slides = deck_of(lesson).find_all(attrs={"data-kind": True})
    indices = [index for index, slide in enumerate(slides) if slide["data-kind"] == "predict"]
    assert indices
    for index, explorer_id in zip(indices, find_predicted_explorers(lesson), strict=True):
        if explorer_id:
            assert slides[index + 1].find(id=explorer_id)
        else:
            later = takewhile(lambda s: s["data-kind"] != "predict", slides[index + 1 :])
            assert any(s["data-kind"].startswith(("result", "figure", "panels")) for s in later)


def test_predictions_include_one_directly_before_an_explorer():
    assert any(any(find_predicted_explorers(lesson)) for lesson in LESSONS)
