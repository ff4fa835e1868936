"""What a reader does, in Firefox and in WebKit."""

import pytest
from selenium.common.exceptions import (
    NoSuchElementException,
    NoSuchFrameException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from helpers.other_browsers import ENGINES, confined
from helpers.support import PAGES, SITE, built
from threelenses.book.browser import serve

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("selenium")]
HOUSE = "chapters/three-lenses.html"


class Reader:
    def __init__(self, driver, site):
        self.driver, self.site = driver, site
        # Each can be raised while one page gives way to the next.
        passing = NoSuchElementException, NoSuchFrameException, StaleElementReferenceException
        self.wait = WebDriverWait(driver, 30, 0.1, passing)

    def open(self, address, width=1366):
        self.driver.set_window_size(width, 900)
        self.driver.get("about:blank")
        self.driver.get(self.site + address)
        self.driver.execute_async_script("document.fonts.ready.then(() => arguments[0]())")

    def until(self, script):
        return self.wait.until(lambda _: self.driver.execute_script(f"return {script}"))

    def find(self, selector):
        found = self.wait.until(lambda _: self.driver.find_element("css selector", selector))
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        self.wait.until(lambda _: found.is_enabled())
        return found

    def sees(self, selector, words):
        self.wait.until(lambda _: words in self.driver.find_element("css selector", selector).text)


@pytest.fixture(scope="module", params=ENGINES)
def reader(request):
    with serve(SITE) as site, confined(request.param) as driver:
        yield Reader(driver, site)


def test_an_explorer_follows_its_controls_and_back_returns_to_it(reader):
    reader.open(HOUSE)
    reader.find("#house-lenses [name=size]").send_keys(Keys.ARROW_RIGHT)
    reader.sees("#house-lenses .tl-sentence", "Priced 460")
    reader.find("#house-lenses [name=renovated]").click()
    reader.sees("#house-lenses .tl-sentence", "Priced 440")
    reader.find("[rel=next]").click()
    reader.sees("h1", built("kinds-of-explanation").h1.text.rstrip("#"))
    reader.driver.back()
    reader.sees("h1", "One house")
    box = reader.find("#house-lenses [name=renovated]")
    reader.wait.until(lambda _: not box.is_selected())
    reader.sees("#house-lenses .tl-sentence", "Priced 440")
    reader.find("#house-lenses [data-preset='1']").click()
    reader.sees("#house-lenses .tl-sentence", "Priced 320")


def test_a_question_marks_itself(reader):
    reader.open(HOUSE)
    reader.find("[data-question] [type=text]").send_keys("-45k", Keys.ENTER)
    reader.sees(".tl-feedback", "Right. The answer is −45 thousand dollars.")


def test_a_search_arrives_at_marked_words_and_back_returns_to_it(reader):
    reader.open(HOUSE)
    reader.find(".book-contents input").send_keys("ice curve", Keys.ENTER)
    reader.find("#search-results a[href$='#ice-by-hand']").click()
    place = "document.querySelector('#ice-by-hand mark')?.getBoundingClientRect()"
    reader.until(f"{place}?.top > 0 && {place}.bottom < innerHeight")
    reader.driver.back()
    reader.sees("#search-results", "What an average hides")


def test_a_term_is_dotted_and_shows_its_definition(reader):
    reader.open(HOUSE)
    term = reader.find("a[aria-haspopup][href$=term-waterfall]")
    assert term.value_of_css_property("text-decoration-style") == "dotted"
    assert term.value_of_css_property("text-decoration-line") == "underline"
    term.click()
    reader.sees(".definition", "A chart that walks")


def test_the_menu_holds_the_focus_and_navigates(reader):
    reader.open("chapters/ale.html", width=500)
    reader.find(".menu-button").click()
    reader.until("document.activeElement.ariaCurrent")
    ActionChains(reader.driver).send_keys(Keys.TAB * 12).perform()
    assert reader.until("document.activeElement.closest('nav')?.id") == "contents"
    reader.find(".book-contents a[href='lime.html']").click()
    reader.sees("h1", "LIME")
    reader.driver.back()
    reader.sees("h1", "Accumulated")
    reader.until("!document.querySelector(':popover-open, [inert]')")


HAS_OVERFLOW_OR_BROKEN_NAME = """const root = document.documentElement;
    const lines = name => name.offsetHeight / parseFloat(getComputedStyle(name).fontSize);
    return root.scrollWidth > root.clientWidth || [...document.querySelectorAll(".tl-name")]
        .some(name => /^\\w+$/.test(name.textContent) && lines(name) > 1.5)"""
# No window can be as narrow as a phone, so the text is narrowed instead.
FIND_BAD_FORMULAS = """document.querySelectorAll("details").forEach(fold => fold.open = true);
    document.querySelector("article").style.maxWidth = "343px";
    const box = part => part.getBoundingClientRect();
    const wide = [...document.querySelectorAll(".equation")]
        .filter(line => line.scrollWidth > line.clientWidth + 1);
    const flat = [...document.querySelectorAll("mfrac")]
        .filter(({children: [over, under]}) => box(over).top >= box(under).top);
    return [...wide, ...flat].map(formula => formula.textContent)"""


@pytest.mark.parametrize(
    ("width", "checks"),
    [
        (500, [HAS_OVERFLOW_OR_BROKEN_NAME, FIND_BAD_FORMULAS]),
        (1366, [HAS_OVERFLOW_OR_BROKEN_NAME]),
    ],
    ids=["mobile", "desktop"],
)
def test_page_layout_fits_viewport(reader, width, checks):
    for page in PAGES:
        reader.open(f"chapters/{page}.html", width)
        for script in checks:
            assert not reader.driver.execute_script(script), page


def test_a_deck_runs_from_the_keyboard(reader):
    reader.open("slides/three-lenses.html")
    reader.until("window.Reveal?.isReady()")
    while not reader.driver.find_elements("css selector", ".present #house-lenses"):
        assert not reader.driver.execute_script("return Reveal.isLastSlide()")
        ActionChains(reader.driver).send_keys(Keys.ARROW_RIGHT).perform()
    reader.driver.find_element("css selector", ".present [name=size]").send_keys(Keys.ARROW_RIGHT)
    reader.sees(".present .tl-sentence", "Priced 460")
