"""Search, definitions and the contents: every way of getting to a term."""

import pytest
from playwright.sync_api import expect

from helpers.browsing import PHONE
from helpers.parameters import mark_slow_except
from helpers.support import built

LAPTOP = {"width": 1280, "height": 560}
HOUSE = "chapters/three-lenses.html"


def results(navigate, query):
    page = navigate("search.html")
    page.locator("main").get_by_role("searchbox").fill(query)
    expect(page.locator("#search-results a").first).to_be_visible()
    return page, page.locator("#search-results li")


ANCHORS = {
    "ICE": "ice-by-hand",
    "ice curve": "ice-by-hand",
    "PDP": "partial-dependence-by-hand",
    "base value": "shap-team",
    "what is leakage?": "heart-leak",
    "LOCO": "drop-and-refit",
}


@pytest.mark.parametrize("query", mark_slow_except(ANCHORS, ["ICE", "what is leakage?"]))
def test_a_term_leads_to_its_section_with_the_words_marked(navigate, query):
    anchor = ANCHORS[query]
    page, found = results(navigate, query)
    (place,) = (
        at
        for at in range(min(found.count(), 4))
        if found.nth(at).locator("a").get_attribute("href").endswith(f"#{anchor}")
    )
    word = query.rstrip("?").split()[-1]
    expect(found.nth(place).locator("p mark", has_text=word).first).to_be_visible()
    found.nth(place).locator("a").click()
    expect(page.locator(f"#{anchor} mark").first).to_be_in_viewport()
    assert all(text.lower()[:3] in query.lower() for text in page.locator("mark").all_inner_texts())
    page.go_back()
    expect(page.locator("main").get_by_role("searchbox")).to_have_value(query)
    expect(found.nth(place)).to_be_visible()


# The id of the section that prints each error message.
ERROR_ENTRIES = {
    printed.text: printed.find_parent("section")["id"]
    for printed in built("troubleshooting").select("pre.printed")
    if printed.text.partition(":")[0].endswith(("Error", "Exception"))
}
assert ERROR_ENTRIES, "troubleshooting.html prints no error message."


@pytest.mark.parametrize(
    "error", mark_slow_except(ERROR_ENTRIES, list(ERROR_ENTRIES)[::4]), ids=lambda error: error[:50]
)
def test_a_pasted_error_reaches_its_entry(navigate, error):
    entry = ERROR_ENTRIES[error]
    trace = (
        'Traceback (most recent call last): File "/home/me/churn.py", line 12, in <module> run()'
    )
    mine = error.replace("x0", "tenure").replace("5", "7")
    _, found = results(navigate, f"{trace} shap.utils._exceptions.{mine}")
    assert found.first.locator("a").get_attribute("href").endswith(f"#{entry}")


@pytest.mark.parametrize(
    "message",
    [
        "Additivity check failed in TreeExplainer!",
        "The passed model is not callable and cannot be analyzed directly with the given masker!",
        "The beeswarm plot does not support plotting explanations with instances that have more "
        "than one dimension!",
    ],
)
def test_shaps_commonest_errors_have_entries(navigate, message):
    _, found = results(navigate, message)
    assert "troubleshooting.html" in found.first.locator("a").get_attribute("href")


def test_search_shows_no_code_and_says_when_it_finds_nothing(navigate):
    page = navigate('search.html?q="import numpy as np"')
    expect(page.locator(".search-status")).to_contain_text("No section has those words")


def test_a_query_stays_text(navigate):
    page, _ = results(navigate, "<img src=x> baseline background")
    assert page.locator("main img").count() == 0
    expect(navigate(f"{HOUSE}?mark=(+<b>+saliency#saliency").locator("mark").first).to_have_text(
        "Saliency"
    )


def test_the_index_and_the_glossary_load_only_when_used(visit):
    page = visit(HOUSE)
    page.wait_for_load_state("networkidle")
    assert not page.evaluate("performance.getEntries().some(e => /pagefind|glossary/.test(e.name))")


def test_a_definition_shows_on_hover_and_goes_again(navigate):
    page = navigate(HOUSE)
    page.locator("a[aria-haspopup]", has_text="waterfall").hover()
    expect(page.get_by_role("dialog")).to_contain_text("A chart that walks from the baseline")
    page.mouse.move(0, 0)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_definition_shows_on_a_tap_and_leads_on_to_the_section(visit, site):
    page = visit("chapters/importance/shap.html", PHONE, has_touch=True)
    page.locator("a[aria-haspopup]", has_text="log-odds").first.tap()
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    assert page.url == f"{site}chapters/importance/shap.html"
    page.get_by_role("dialog").get_by_role("link").last.tap()
    page.wait_for_url(f"{site}chapters/importance/coefficients.html#*")


def test_a_definition_works_by_keyboard(navigate):
    page = navigate(HOUSE)
    term = page.locator("a[aria-haspopup]", has_text="waterfall")
    term.press("Enter")
    expect(page.get_by_role("dialog")).to_be_focused()
    page.keyboard.press("Escape")
    expect(term).to_be_focused()


def test_the_sidebar_shows_the_current_page_and_folds_the_other_parts(navigate):
    page = navigate("chapters/not-causes.html", LAPTOP)
    contents = page.get_by_role("navigation", name="Book")
    expect(contents.locator("[aria-current]")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    expect(contents.get_by_role("link", name="ICE curves")).to_be_visible()
    expect(contents.get_by_role("link", name="One house")).to_be_hidden()
    contents.locator("summary").first.click()
    expect(contents.get_by_role("link", name="One house")).to_be_visible()


def test_the_phone_menu_holds_the_focus_and_closes_on_the_current_page(navigate):
    page = navigate("chapters/glossary.html", PHONE)
    menu = page.get_by_role("navigation", name="Book")
    page.get_by_role("button", name="Contents").click()
    expect(menu.locator("[aria-current]")).to_be_focused()
    for key in ["Tab"] * 20 + ["Shift+Tab"] * 20:
        page.keyboard.press(key)
        assert menu.locator(":focus").count() == 1
    menu.locator("[aria-current]").click()
    expect(menu).to_be_hidden()
    page.get_by_role("button", name="Contents").click()
    menu.get_by_role("searchbox").fill("renovated")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("One house")


def test_the_root_leads_to_the_front_page_and_keeps_the_place(navigate):
    expect(navigate("index.html#which-method").locator("#which-method h2")).to_be_in_viewport()
