"""An author's formulas, as Chromium draws them."""

import pytest

from helpers.browsing import Reader
from helpers.tiny_book import TinyBook
from threelenses.book.browser import serve

PAGES = {
    "index": r"""# Formulas

$$
\boxed{\boldsymbol{\beta} + \boldsymbol{x}^\top \mathbf{Ab}} = \beta + \cancel{xy} \mathrm{d}x
$$

$$
\begin{aligned} a + b + c &= d \\ e &= \frac{f}{2} + g + h \end{aligned}
$$

$$
f(x) = \begin{cases} 1 & x < 0 \\ x + 100 & \text{otherwise} \end{cases}
$$

$$
\begin{vmatrix} 1 & 2 \\ 3 & 4 \end{vmatrix}
= \left[ \begin{array}{l|r} 1 & 2 \\ \hline 3 & 4 \end{array} \right]
$$
""",
    "plain": "# Plain\n\nA line.\n\n$$\ny = \\beta x\n$$\n",
}


@pytest.fixture(scope="module")
def open_page(browser, tmp_path_factory):
    book = TinyBook.create(tmp_path_factory.mktemp("formulas"), PAGES)
    with serve(book.site) as url:
        reader = Reader(browser, url)
        yield lambda name: reader.visit(f"chapters/{name}.html")
        assert reader.close() == []


def get_left_edges(locator):
    return locator.evaluate_all("all => all.map(e => Math.round(e.getBoundingClientRect().left))")


def get_font_requests(page):
    script = (
        "document.fonts.ready.then(() => performance.getEntriesByType('resource').map(r => r.name))"
    )
    return [url for url in page.evaluate(script) if "maths-complete" in url]


def test_boxes_alignment_and_cases_are_drawn(open_page):
    page = open_page("index")
    boxed, aligned, cases, _ = page.locator(".equation").all()
    assert boxed.locator(".box").evaluate("e => getComputedStyle(e).borderTopWidth") == "1px"
    first, second = get_left_edges(aligned.locator("mo", has_text="="))
    assert first == second
    wide, narrow = get_left_edges(aligned.locator("mtd:first-child > :first-child"))
    assert wide < narrow
    first, second = get_left_edges(cases.locator("mtd:first-child > :first-child"))
    assert first == second
    brace = cases.locator("mo", has_text="{").bounding_box()
    assert brace["height"] > 0.8 * cases.locator("mtable").bounding_box()["height"]


def test_complete_font_is_fetched_only_for_a_rare_symbol(open_page):
    assert len(get_font_requests(open_page("index"))) == 1
    assert get_font_requests(open_page("plain")) == []
