"""Every page, as a reader meets it."""

import re

import pytest
from playwright.sync_api import expect

from helpers.browsing import DESK, PHONE, Reader, violations, wake_all
from helpers.parameters import mark_slow_except
from helpers.support import PAGES, SITE
from threelenses.book.browser import serve

HOUSE = "chapters/three-lenses.html"
ADDRESSES = [
    *(f"chapters/{page}.html" for page in PAGES),
    "search.html?q=baseline",
    "explorers/house-lenses.html",
]
# Checked by default: each kind of page, and lessons with formulas, images and word highlighting.
SAMPLE = [
    HOUSE,
    *(f"chapters/{page}.html" for page in ("index", "glossary", "api", "pixels", "attention")),
    *ADDRESSES[-2:],
]


@pytest.mark.parametrize(
    ("scheme", "viewport"),
    [pytest.param("light", DESK, marks=pytest.mark.slow), ("dark", PHONE)],
    ids=["light", "dark"],
)
@pytest.mark.parametrize("address", mark_slow_except(ADDRESSES, SAMPLE))
def test_a_page_is_accessible_and_fits_the_screen(navigate, address, scheme, viewport):
    page = navigate(address, viewport, color_scheme=scheme)
    wake_all(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert (
        page.evaluate(
            """Promise.all([...document.images].map(image => {
            image.loading = "eager";
            return image.decode();
        })).then(loaded => loaded.length)"""
        )
        == page.locator("img").count()
    )
    whole = ".tl-table, .equation" if viewport is DESK else ".equation"
    assert not page.locator(whole).evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    )
    assert violations(page) == []


def test_the_tables_of_the_guide_line_up(navigate):
    cells = navigate("chapters/index.html").locator("article th:last-child")
    edges = cells.evaluate_all("all => all.map(cell => Math.round(cell.offsetLeft))")
    assert len(edges) == 6 and len(set(edges)) == 1


def test_axe_can_fail(navigate):
    page = navigate("search.html")
    page.evaluate("document.querySelector('h1').style.color = '#eee'")
    assert any(found.startswith("color-contrast") for found in violations(page))


def test_axe_reports_low_contrast_in_highlighted_code(navigate):
    page = navigate(HOUSE)
    page.add_style_tag(content=".highlight .kn { color: #eee !important }")
    assert any(re.match(r'color-contrast.*class="kn"', line) for line in violations(page))


def test_reader_aborts_and_reports_request_to_other_origin(browser, site, tmp_path):
    (tmp_path / "data.txt").write_text("reachable")
    with serve(tmp_path) as other_origin:
        reader, url = Reader(browser, site), f"{other_origin}data.txt"
        page = reader.visit("explorers/house-lenses.html")
        script = "url => fetch(url, {mode: 'no-cors'}).then(() => 'loaded', () => 'aborted')"
        assert page.evaluate(script, url) == "aborted"
        assert f"asked for {url}" in reader.close()


def test_the_chosen_scheme_is_kept_from_page_to_page(visit):
    page = visit(HOUSE, color_scheme="light")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.locator("[rel=next]").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 30)")


def test_a_phone_gets_the_figure_drawn_for_it(visit):
    def shape(viewport):
        image = visit(f"{HOUSE}#fig-three-lenses", viewport).locator("#fig-three-lenses img")
        return image.evaluate("image => image.decode().then(() => image.width / image.height)")

    assert shape(PHONE) < 1 < shape(DESK)


@pytest.mark.parametrize("chapter", ["importance/shap", "heart-failure/shapley"])
def test_figures_fit_a_phone_with_their_type_legible(navigate, chapter):
    page = navigate(f"chapters/{chapter}.html", PHONE)
    wake_all(page)
    scales = page.locator("figure source").evaluate_all(
        "all => all.map(source => source.nextElementSibling.clientWidth / source.width)"
    )
    assert len(scales) == page.locator("figure").count()
    assert 0.72 < min(scales) <= max(scales) < 1.1


def test_figures_and_states_load_only_near_the_screen(visit):
    page = visit(HOUSE)
    late = (
        "performance.getEntriesByType('resource').filter(r => /explorers.|_figures/.test(r.name))"
    )
    page.wait_for_load_state("networkidle")
    at_first = page.evaluate(f"{late}.map(r => r.name)")
    assert not any(name.endswith(".json") for name in at_first)
    assert len(at_first) < page.locator("figure img").count()
    wake_all(page)
    assert page.evaluate(f"{late}.filter(r => r.name.endsWith('.json')).length") >= 2


@pytest.mark.parametrize("media", ["screen", "print"])
def test_pictures_are_crisp_files_that_wait_until_they_near_the_screen(navigate, media):
    page = navigate("chapters/pixels.html", PHONE)
    page.emulate_media(media=media)
    last = page.locator("figure .tl-tile img").last
    assert last.get_attribute("src").endswith(".png") and last.get_attribute("loading") == "lazy"
    last.scroll_into_view_if_needed()
    expect(last).to_have_js_property("naturalWidth", 28)
    expect(last).to_have_css("image-rendering", "pixelated")
    assert last.bounding_box()["width"] > 2 * 28


@pytest.mark.parametrize("way", ["no JavaScript", "print"])
def test_the_opening_state_shows(visit, way):
    page = visit(HOUSE, java_script_enabled=way == "print")
    page.emulate_media(media="print" if way == "print" else "screen")
    expect(page.locator("#house-lenses .tl-value").nth(4)).to_have_text("+75")
    expect(page.locator("#house-lenses .tl-flagged")).to_be_visible()


def test_the_opening_state_shows_from_disk(browser):
    reader = Reader(browser)
    page = reader.visit((SITE / HOUSE).as_uri())
    expect(page.locator("#house-lenses .tl-flagged")).to_be_visible()
    expect(page.locator("#house-lenses input").first).to_be_disabled()
    # A browser refuses modules from disk, and says so. Nothing else may go wrong.
    assert all("site.js" in fault or "ERR_FAILED" in fault for fault in reader.close())


def test_a_heading_link_is_copied(visit, site):
    page = visit(HOUSE, permissions=["clipboard-read", "clipboard-write"])
    page.locator("h2", has_text="Repair the").locator(".headerlink").click()
    expect(page.locator(".toast")).to_have_text("Link copied.")
    assert page.evaluate("navigator.clipboard.readText()") == f"{site}{HOUSE}#house-repair"
